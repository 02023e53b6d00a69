"""The values of `set`, as SQL: what is written, and how a readback knows it again.

`{unique}` is random, so it shows nothing of the person. It ends in a checksum, so that a readback
can tell it from a value of the host's that only has the same shape, such as an API key.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from delenda.database.sql import identifier, literal
from delenda.stores.postgres.schema.catalog import Column
from delenda.stores.rules.sections import UNIQUE, Constant

_RANDOM, _CHECKSUM = 14, 6
_TEXT = ("text", "varchar", "bpchar", "citext")
_TIMES = ("date", "time", "timetz", "timestamp", "timestamptz")


@dataclass(frozen=True)
class Replacement:
    """One column of `set`. Raises ValueError if the column could not take the value."""

    name: str
    column: Column
    value: Constant

    def __post_init__(self) -> None:
        column, text = self.column, self._text
        if self.unique and text.count(UNIQUE) > 1:
            raise ValueError(f"takes {UNIQUE} only once")
        if self.unique and column.type not in _TEXT and (column.type, text) != ("uuid", UNIQUE):
            raise ValueError(f"is of type {column.type}, and {UNIQUE} needs text or a UUID")
        if not self.unique and column.unique:
            raise ValueError(f"is unique, so only one row could take this value; use {UNIQUE}")
        length = len(text.replace(UNIQUE, "0" * (_RANDOM + _CHECKSUM)))
        if column.max_length is not None and length > column.max_length:
            raise ValueError(f"holds {column.max_length} characters, and this value has {length}")
        if column.type in _TIMES and re.search("now|today|tomorrow|yesterday", text.lower()):
            raise ValueError("must be set to a fixed time, or it could not be read back")
        if "\0" in text:
            raise ValueError("cannot hold a NUL character")

    @property
    def unique(self) -> bool:
        return UNIQUE in self._text

    def written(self) -> str:
        """Build the value: `E'Deleted'::text`, or `(<a new token> || E'@deleted.invalid')`."""
        if not self.unique:
            return f"{literal(self._text)}::{self.column.declared}"
        before, after = map(literal, self._text.split(UNIQUE))
        # The reference to `r` has the subquery run again for each row.
        fresh = "(SELECT md5(gen_random_uuid()::text || r.ctid::text) AS hex OFFSET 0) AS fresh"
        if self.column.type == "uuid":
            # Marked as version 4, since hosts' libraries check that.
            head = "overlay(overlay(left(hex, 26) PLACING '4' FROM 13) PLACING '8' FROM 17)"
        else:
            head = f"left(hex, {_RANDOM})"
        token = f"(SELECT {head} || {_checksum(head)} FROM {fresh})"
        return f"({before} || {token} || {after})::{self.column.declared}"

    def is_written(self, row: str) -> str:
        """Build the condition, never NULL, that a row has the value: `r.name::text = 'Gone'`."""
        text = f'({row}.{identifier(self.name)}::text COLLATE "C")'
        if not self.unique:
            return f"({text} IS NOT DISTINCT FROM ({self.written()})::text)"
        before, after = self._text.split(UNIQUE)
        if self.column.type == "uuid":
            text, length = f"replace({text}, '-', '')", 32 - _CHECKSUM
        else:
            length = _RANDOM
        head = f"substr({text}, {len(before) + 1}, {length})"
        whole = f"{literal(before)} || {head} || {_checksum(head)} || {literal(after)}"
        return f"coalesce({text} = {whole}, false)"

    @property
    def _text(self) -> str:
        """The value as PostgreSQL reads it. A string is the column's own literal, JSON included."""
        value = self.value
        if isinstance(value, list) and self.column.type.startswith("_"):
            items = (re.sub(r'(["\\])', r"\\\1", _plain(item)) for item in value)
            return "{" + ",".join(f'"{item}"' for item in items) + "}"
        return _plain(value)


def _plain(value: object) -> str:
    return json.dumps(value, default=str) if isinstance(value, bool | list | dict) else str(value)


def _checksum(head: str) -> str:
    return f"left(md5('delenda ' || {head}), {_CHECKSUM})"
