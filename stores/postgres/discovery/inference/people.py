"""The people's table, the columns that identify a person, and whose a sampled value is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import asyncpg

from delenda.database.sql import identifier
from delenda.model.errors import InvalidInput
from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import (
    INTEGER,
    TEXT,
    Evidence,
    elements,
    leaves,
    parsed,
)
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.id_types import type_of
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.rules.mapping import TableName
from delenda.stores.rules.tokens import Token

EMAIL = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

URL = "url"
"""The identifier that is the address of a profile, by which federated software knows a person."""

_LONG_STRING = re.compile(r'[^\s"\\,:{}\[\]]{10,}')
_PUBLIC = "customer member person profile client patient student player subscriber account"
_STAFF = ("staff", "admin", "adminuser", "administrator", "employee", "operator", "staffuser")
_ENOUGH_POINTS = 3
_LONGEST_VALUE = 254


@dataclass(frozen=True)
class Person:
    id: str
    names: list[str] = field(repr=False)

    def is_named_in(self, cell: str) -> bool:
        """Whether a text holds their full name."""
        whole = (" ".join(self.names), *self.names)
        return any(" " in name.strip() and name.casefold() in cell.casefold() for name in whole)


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

    def named_in(self, cell: str) -> Iterator[Person]:
        """Those whose address a text holds, or an ID or username that cannot be there by chance."""
        for value in _pieces(cell) if cell else ():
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


async def find_people(
    evidence: Evidence, tables: Collection[Table], chosen: str | None
) -> People | None:
    """Raises InvalidInput, with the question, where the database does not show who they are."""
    points = {t.oid: _points(evidence, t) for t in tables if identity(evidence, t)}
    ranked = sorted((t for t in tables if t.oid in points), key=lambda t: -points[t.oid])
    likely = [table for table in ranked if points[table.oid] >= _ENOUGH_POINTS]
    if chosen:
        table = next((t for t in ranked if t.relation == TableName.parse(chosen)), None)
        if table is None:
            some = ", ".join(str(table.relation) for table in likely[:3]) or "schema.table"
            raise InvalidInput(f"--people needs a table with a key of one column, such as {some}")
    elif not likely:
        return None
    else:
        table, *rest = likely
        if rival := next((t for t in rest if _rivals(evidence, t, table, points)), None):
            raise InvalidInput(
                f"are the people who ask for deletion in {table.relation} or in "
                f"{rival.relation}? Say which, with --people"
            )
    others = [t for t in likely if t is not table and _has_accounts(evidence, t, table)]
    people = People(table, await _key(evidence, table), _identifiers(evidence, table), others)
    people.addresses = list(_addresses(evidence, people, tables))
    await _look_up(evidence, people)
    return people if chosen or _has_the_user_ids(evidence, people) else None


def _rivals(evidence: Evidence, table: Table, best: Table, points: Mapping[int, float]) -> bool:
    """Users who have no rows may be the staff, who look after people that do."""

    def has_rows(people: Table) -> bool:
        noun = words.noun(people.name)
        return any(
            any(key.parent == people.oid for key in other.references)
            or (people is best and any(words.surely_a_person(c, [noun]) for c in other.columns))
            for other in evidence.tables
            if other is not people and words.kind_of(other.name) is not Kind.TRANSIENT
        )

    return points[table.oid] == points[best.oid] or (
        _has_accounts(evidence, table, best) and has_rows(table) and not has_rows(best)
    )


def _points(evidence: Evidence, table: Table) -> float:
    """How much the table looks like the one with a row for each of the application's users."""
    name, columns = words.noun(table.name), table.columns
    nouns = [name] if words.ends_in(name, _PUBLIC) else []
    referring = Counter(
        words.role_of(own, nouns)
        for other in evidence.tables
        for key in other.references
        if key.parent == table.oid and other is not table
        for own in key.on
        if words.surely_a_person(own, nouns)
    )
    is_users = name.endswith(("user", "useraccount", "userprofile", "userentity"))
    signs = (
        (6, name in ("user", "authuser", "appuser")),
        (2, is_users),
        (3, bool(nouns) and not is_users),
        (-3, name.endswith(_STAFF)),
        (-6, words.kind_of(table.name) not in (Kind.PROFILE, Kind.MEMBERSHIP, Kind.OTHER)),
        (2, "email" in _identifiers(evidence, table)),
        (2, any(words.ends_in(column, words.SECRET) for column in columns)),
        (1, any(words.ends_in(c, f"firstname lastname {words.USERNAME}") for c in columns)),
        (3, Role.USER in referring),
        (min(referring.total(), 12) / 4, True),
        (-7, _has_an_owner(evidence, table)),
        (0.1, table.schema_name == "public"),
    )
    return sum(points for points, present in signs if present)


def _has_an_owner(evidence: Evidence, table: Table) -> bool:
    own = identity(evidence, table)
    keyed = (c for key in table.references if key.parent != table.oid for c in key.on)
    if any(column == own or plain(column) in clues.USER for column in keyed):
        return True
    named = any(plain(column) in clues.SURELY_USER and column != own for column in table.columns)
    return named and words.noun(table.name) != "user"


def _has_accounts(evidence: Evidence, table: Table, people: Table) -> bool:
    """Whether its rows are people in their own right, and no part of the people's rows."""
    linked = any(key.parent == table.oid for key in people.references)
    signs = f"{words.SECRET} {words.EMAIL}"
    return not (linked or _has_an_owner(evidence, table)) and (
        words.noun(table.name) == "user" or any(words.ends_in(c, signs) for c in table.columns)
    )


async def _key(evidence: Evidence, table: Table) -> str:
    """The column whose values other tables' user IDs hold."""
    own = identity(evidence, table) or ""
    referred = {
        other
        for each in evidence.tables
        for key in each.references
        for column, other in key.on.items()
        if key.parent == table.oid and plain(column) in clues.SURELY_USER
    }
    if len(referred) == 1:
        return referred.pop()
    rival = next((c for c in table.columns if plain(c) in clues.SURELY_USER and c != own), None)
    if referred or rival is None:
        return own
    values = _loose_user_ids(evidence, table)
    fitting = [column for column in (own, rival) if await found_in(evidence, table, column, values)]
    if len(fitting) != 1:
        raise InvalidInput(
            f"is a user's ID {table.relation}.{own} or {table.relation}.{rival}? Neither the "
            "foreign keys nor the data show it; run this on a database with rows, or add a key"
        )
    return fitting[0]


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


def _loose_user_ids(evidence: Evidence, people: Table) -> list[str]:
    return [
        value
        for table, column in _loose_user_columns(evidence, people)
        for value in evidence.values(table.oid, column)
    ]


def _loose_user_columns(evidence: Evidence, people: Table) -> Iterator[tuple[Table, str]]:
    others = (table for table in evidence.tables if table is not people)
    return ((t, column) for t in others for column in t.columns if _is_loose_user_id(t, column))


def _is_loose_user_id(table: Table, column: str) -> bool:
    return plain(column) in clues.SURELY_USER and not any(column in k.on for k in table.references)


def _has_the_user_ids(evidence: Evidence, people: People) -> bool:
    """Customers and the like are the users only if nothing shows that user IDs are of others."""
    table = people.table
    if "user" in words.noun(table.name) or not any(_loose_user_columns(evidence, table)):
        return True
    if any(k.parent == table.oid and plain(c) in clues.SURELY_USER
           for t in evidence.tables for k in t.references for c in k.on):  # fmt: skip
        return True
    signs_in = any(words.ends_in(column, words.SECRET) for column in table.columns)
    values = _loose_user_ids(evidence, table)
    agreeing = sum(people.who(value) is not None for value in values)
    return 2 * agreeing >= len(values) and (signs_in or bool(values and not people.numbered))


def _identifiers(evidence: Evidence, table: Table) -> dict[str, str]:
    texts = [name for name, column in table.columns.items() if column.type in TEXT]

    def first(names: str) -> str | None:
        exact = (column for column in texts if words.is_one_of(column, names))
        prefixed = (c for c in texts if plain(c).removeprefix("user") in names.split())
        return next(exact, None) or next(prefixed, None)

    def repeats(column: str) -> bool:
        filled = sum(column in row for row in evidence.rows[table.oid])
        return len(evidence.values(table.oid, column)) < filled

    by_content = (column for column in texts if holds_emails(evidence, table, column))
    by_ending = (column for column in texts if words.ends_in(column, words.EMAIL))
    email = first(words.EMAIL) or next(by_content, None) or next(by_ending, None)
    username, phone = first(words.USERNAME), first(words.PHONE)
    if not username and (name := first("name")) and first("displayname fullname realname"):
        values = evidence.values(table.oid, name)
        username = name if values and not any(" " in value for value in values) else None
    found = {
        "email": email,
        "username": username if username != email and username and not repeats(username) else None,
        # A household shares a number, and an identifier that two accounts share blocks.
        "phone": phone if phone and evidence.is_unique(table, phone) else None,
        URL: next((column for column in texts if _holds_own_url(evidence, table, column)), None),
    }
    return {name: column for name, column in found.items() if column}


def _holds_own_url(evidence: Evidence, table: Table, column: str) -> bool:
    """Whether it names a person by a URL. A picture's or a home page's could be another's too."""
    values = evidence.values(table.oid, column)
    return (
        (words.names_an_id(column) or plain(column) == "uri")
        and evidence.is_unique(table, column)
        and bool(values)
        and all(value.startswith(("http://", "https://")) for value in values)
    )


def _addresses(
    evidence: Evidence, people: People, tables: Collection[Table]
) -> Iterator[Addresses]:
    """A table of users' addresses; or, if their own rows have none, one that they sign in with."""
    for table in tables:
        keyed = (
            column
            for key in table.references
            for column, other in key.on.items()
            if key.parent == people.table.oid and other == people.key
        )
        loose = (column for column in table.columns if _is_loose_user_id(table, column))
        nouns = [words.noun(people.table.name)]
        user = next(
            (
                c
                for c in (*keyed, *loose)
                if not words.stem(c) or words.role_of(c, nouns) is Role.USER
            ),
            None,
        )
        if user is None or table is people.table:
            continue
        name = words.noun(table.name)
        letters = any(words.is_one_of(column, f"subject {words.BODY}") for column in table.columns)
        listing = name.endswith(("useremail", "emailaddress")) or name == "email"
        personal = evidence.is_unique(table, user) or name.startswith(nouns[0])
        fits = words.kind_of(table.name) in (Kind.OTHER, Kind.PROFILE, Kind.MEMBERSHIP)
        column = _identifiers(evidence, table).get("email")
        if (
            column
            and fits
            and not letters
            and (listing or (personal and "email" not in people.identifiers))
        ):
            yield Addresses(table, column, user)


def holds_emails(evidence: Evidence, table: Table, column: str) -> bool:
    values = evidence.values(table.oid, column)
    return 2 * sum(bool(EMAIL.fullmatch(value)) for value in values) > len(values)


def _pieces(cell: str) -> list[str]:
    """The parts of a cell that could be someone's ID or identifier."""
    found = [cell, *(EMAIL.findall(cell) if "@" in cell else ())]
    if cell[0] in "[{":
        found += _LONG_STRING.findall(cell)
    if cell.count("-") >= 4:
        found += UUID.findall(cell)
    return [piece for piece in found if len(piece) <= _LONGEST_VALUE and " " not in piece]


async def _look_up(evidence: Evidence, people: People) -> None:
    """Find the people whom the sample names, by their table's indexes."""
    values: set[str] = set()
    for table in evidence.tables:
        for name, facts in table.columns.items():
            for cell in evidence.values(table.oid, name):
                values.update(_pieces(cell))
                if cell[0] in "[{":
                    inside = [*leaves(parsed(cell)), *elements(facts, cell)]
                    values.update(value for _, value in inside)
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
