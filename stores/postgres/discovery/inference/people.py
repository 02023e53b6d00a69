"""The people of a database, and whose a sampled value is."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import asyncpg

from delenda.database.sql import identifier
from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import (
    INTEGER,
    TEXT,
    Evidence,
)
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.id_types import type_of
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.rules.tokens import Token

EMAIL = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

URL = "url"
"""The identifier that is the address of a profile, by which federated software knows a person."""

_LONG_STRING = re.compile(r'[^\s"\\,:{}\[\]]{10,}')
_LONGEST_VALUE = 254


@dataclass(frozen=True)
class Person:
    id: str
    names: list[str] = field(repr=False)

    @cached_property
    def spellings(self) -> set[str]:
        """Their names, together and apart, in folded case."""
        return {name.casefold() for name in (" ".join(self.names), *self.names)}

    def is_named_in(self, cell: str) -> bool:
        """Whether a text holds their full name."""
        folded = cell.casefold() if " " in cell else ""
        return any(name in folded and " " in name.strip() for name in self.spellings)


class Addresses(NamedTuple):
    """A table that holds people's own email addresses, apart from their rows."""

    table: Table
    column: str
    user: str


@dataclass
class People:
    table: Table
    key: str
    """The column that holds a person's ID."""
    identifiers: dict[str, str]
    """Each identifier's name, with its column."""
    others: list[Table]
    """Tables that seem to hold another kind of people."""
    addresses: list[Addresses] = field(default_factory=list)
    naming: set[str] = field(default_factory=set, repr=False)
    """The sampled cells that may name one of them. All others need no closer look."""
    found: dict[tuple[str | None, str], Person] = field(default_factory=dict, repr=False)
    """The people that the sample names: by an identifier's name, or None for the ID, and value."""

    @property
    def numbered(self) -> bool:
        return self.table.columns[self.key].type in INTEGER

    @property
    def has_email(self) -> bool:
        return "email" in self.identifiers or bool(self.addresses)

    def who(self, value: str, identifier: str | None = None) -> Person | None:
        return self.found.get((identifier, value.lower() if identifier == "email" else value))

    def among(self, values: Iterable[str], identifier: str | None = None) -> list[str]:
        """Those of the values that are someone's ID, or that identifier."""
        if identifier == "email":
            return [value for value in values if ("email", value.lower()) in self.found]
        return [value for value in values if (identifier, value) in self.found]

    def named_in(self, cell: str) -> Iterator[Person]:
        """Those whose address a text holds, or an ID or username that cannot be there by chance."""
        for value in _pieces(cell) if cell in self.naming else ():
            for name in (None, "email" if "@" in value else "username", "phone", URL):
                if (person := self.who(value, name)) and Token.of(value, name or "").distinctive:
                    yield person


def identity(evidence: Evidence, table: Table) -> str | None:
    """The one column that tells the table's rows apart, within a tenant."""
    whole = evidence.survey.primary_key(table)
    key = [column for column in whole if plain(column) not in clues.TENANT] or whole
    key = key or [name for name, column in table.columns.items() if column.unique][:1]
    type_ = type_of(table.columns[key[0]]) if len(key) == 1 else None
    return key[0] if type_ and type_.owns else None


async def found_in(evidence: Evidence, table: Table, column: str, values: Collection[str]) -> int:
    """Count the values that the column has."""
    if not values or (type_ := type_of(table.columns[column])) is None:
        return 0
    rows = await evidence.ask(
        f"SELECT count(DISTINCT v) FROM unnest($1::text[]) AS v "
        f"JOIN {table.sql} AS r ON r.{identifier(column)} = ({type_.parse('v')})",
        list(values),
    )
    return rows[0][0] if rows else 0


def holds_emails(evidence: Evidence, table: Table, column: str) -> bool:
    values = evidence.values(table.oid, column)
    return 2 * sum(bool(EMAIL.fullmatch(value)) for value in values if "@" in value) > len(values)


def _pieces(cell: str) -> list[str]:
    """The parts of a cell that could be someone's ID or identifier."""
    found = [cell] if len(cell) <= _LONGEST_VALUE and " " not in cell else []
    if "@" in cell:
        found += EMAIL.findall(cell)
    if cell[0] in "[{":
        found += _LONG_STRING.findall(cell)
    if cell.count("-") >= 4:
        found += UUID.findall(cell)
    return found


async def look_up(evidence: Evidence, people: People) -> None:
    """Find the people whom the sample names, by their table's indexes."""
    values: set[str] = set()
    pieces: dict[str, list[str]] = {}
    for table in evidence.tables:
        for name in table.columns:
            pieces |= {cell: _pieces(cell) for cell in evidence.values(table.oid, name)}
            values.update(*evidence.nested(table.oid, name).values())
    values.update(*pieces.values())
    values = {v for v in values if len(v) <= _LONGEST_VALUE and " " not in v and v.isprintable()}
    emails = {each for value in values if "@" in value for each in (value, value.lower())}
    owners: list[asyncpg.Record] = []
    for table, column, user in people.addresses:
        rows = await rows_with(evidence, table, column, emails, [user, column])
        values.update(id_ for id_, _ in rows if id_)
        owners += rows
    table, columns = people.table, list(people.identifiers.values())
    names = [
        name
        for name, column in table.columns.items()
        if column.type in TEXT and words.ends_in(name, words.NAME) and name not in columns
    ]
    for column in dict.fromkeys([people.key, *columns]):
        sought = emails if column == people.identifiers.get("email") else values
        read = [people.key, *columns, *names]
        for id_, *cells in await rows_with(evidence, table, column, sought, read):
            person = people.found[None, id_] = Person(id_, [c for c in cells[len(columns) :] if c])
            for name, value in zip(people.identifiers, cells, strict=False):
                if value:
                    people.found[name, value.lower() if name == "email" else value] = person
    for id_, email in owners:
        if owner := people.who(id_):
            people.found["email", email.lower()] = owner
    known = {value.lower() for _, value in people.found}
    people.naming = {c for c, own in pieces.items() if not known.isdisjoint(map(str.lower, own))}


async def rows_with(
    evidence: Evidence, table: Table, column: str, values: Collection[str], read: list[str]
) -> list[asyncpg.Record]:
    type_ = type_of(table.columns[column])
    assert type_ is not None
    return await evidence.ask(
        f"SELECT {', '.join(f'r.{identifier(name)}::text' for name in read)} FROM {table.sql} AS r "
        f"WHERE r.{identifier(column)} IN (SELECT {type_.parse('v')} FROM unnest($1::text[]) AS v)",
        list(values),
    )
