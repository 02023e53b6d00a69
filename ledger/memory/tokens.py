"""The short-lived tokens that lead from a hit of recall to its evidence."""

from __future__ import annotations

import base64
import json
import time
from contextlib import suppress
from dataclasses import replace

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.memory import jobs, records
from delenda.ledger.memory.pinned_scope import PinnedScope, transaction
from delenda.ledger.memory.sources import BETWEEN_PASSAGES
from delenda.model.errors import ConfigError, InvalidToken, StaleGeneration

SQL = queries(__file__)

_LONGEST_TOKEN = 256


def mint(reader: PinnedScope, home: PinnedScope, number: int, expires: float) -> str:
    """A token with which `reader` reads a record of `home`: its scope, or one of its threads."""
    claims: list[object] = [number, reader.generation, expires]
    if home.path != reader.path:
        claims += [home.path.split("/")[2], home.generation]
    return _spell(reader.ledger.keys.seal(json.dumps(claims).encode(), f"read/{reader.path}"))


async def read(reader: PinnedScope, token: str, whole_source: bool) -> str:
    place, number = _open(reader, token)
    async with transaction(place.ledger) as db:
        await db.execute(jobs.SQL["admit"], place.path, place.generation, [])
        scope = await db.fetchrow(SQL["scope"], place.path, place.generation)
        if scope and scope["withheld"] is not None and number not in scope["withheld"]:
            text = await _text(db, place, scope["id"], number, scope["withheld"], whole_source)
            if text is not None:
                return text
    raise InvalidToken("this token's record is no longer active, or was deleted; recall again")


async def _text(
    db: Connection,
    place: PinnedScope,
    scope: int,
    number: int,
    withheld: list[int],
    whole_source: bool,
) -> str | None:
    row = await db.fetchrow(SQL["record"], scope, number, withheld)
    if row is None or not records.decode(place, row).verified:
        return None
    if row["spans"] is not None:
        source = BETWEEN_PASSAGES.join(text for _, text in row["spans"])
        return source if whole_source else source[row["span_start"] : row["span_end"]]
    if not whole_source:
        return str(row["content"])
    siblings = await db.fetch(SQL["siblings"], scope, row["source_key"], place.generation, withheld)
    decoded = (records.decode(place, sibling) for sibling in siblings)
    return BETWEEN_PASSAGES.join(record.content for record in decoded if record.verified)


def _open(reader: PinnedScope, token: str) -> tuple[PinnedScope, int]:
    claims = None
    if isinstance(token, str) and len(token) <= _LONGEST_TOKEN:
        with suppress(ValueError, ConfigError):
            sealed = base64.urlsafe_b64decode(token + "==")
            # The decoder overlooks some changes, such as to the last character's spare bits.
            if _spell(sealed) == token:
                claims = json.loads(reader.ledger.keys.unseal(sealed, f"read/{reader.path}"))
    if claims is None:
        raise InvalidToken("this token was altered, or is for another scope; recall again")
    number, generation, expires, *thread = claims
    if generation != reader.generation:
        raise StaleGeneration("this scope was deleted meanwhile; recall again with a new writer")
    if time.time() >= expires:
        raise InvalidToken("this token has expired; recall again")
    if thread:
        key, generation = thread
        return replace(reader, path=f"{reader.path[:-1]}{key}/", generation=generation), number
    return reader, number


def _spell(sealed: bytes) -> str:
    return base64.urlsafe_b64encode(sealed).rstrip(b"=").decode()
