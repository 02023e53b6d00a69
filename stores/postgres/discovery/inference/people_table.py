"""Finds the people's table, its key, and the columns that identify a person."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from delenda.model.errors import InvalidInput
from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import (
    TEXT,
    Evidence,
)
from delenda.stores.postgres.discovery.inference.people import (
    URL,
    Addresses,
    People,
    found_in,
    holds_emails,
    identity,
    look_up,
)
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.rules.mapping import TableName

_PUBLIC = "customer member person profile client patient student player subscriber account"
_STAFF = ("staff", "admin", "adminuser", "administrator", "employee", "operator", "staffuser")
_ENOUGH_POINTS = 3


async def find_people(
    evidence: Evidence, tables: Collection[Table], chosen: str | None
) -> People | None:
    """Raises InvalidInput, with the question, where the database does not show who they are."""
    keyed: dict[int, list[str]] = defaultdict(list)
    for other in evidence.tables:
        for key in other.references:
            keyed[key.parent] += key.on if key.parent != other.oid else ()
    points = {t.oid: _points(evidence, t, keyed[t.oid]) for t in tables if identity(evidence, t)}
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
    await look_up(evidence, people)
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


def _points(evidence: Evidence, table: Table, keyed: list[str]) -> float:
    """How much it looks like the users' table. `keyed` are the columns of the keys to it."""
    name, columns = words.noun(table.name), table.columns
    nouns = [name] if words.ends_in(name, _PUBLIC) else []
    referring = Counter(
        words.role_of(own, nouns) for own in keyed if words.surely_a_person(own, nouns)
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
        # Their login at another service, such as `wiki_username`, may be a whole household's.
        signs_in = column and (
            words.is_one_of(column, words.USERNAME) or not words.ends_in(column, words.USERNAME)
        )
        if (
            column
            and fits
            and not letters
            and (listing or (personal and signs_in and "email" not in people.identifiers))
        ):
            yield Addresses(table, column, user)
