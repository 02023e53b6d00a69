"""Finding requests for an operator."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import get_args

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.keys import Keys
from delenda.ledger.ledger import EVERY_TENANT, Ledger
from delenda.ledger.requests import repository
from delenda.model.errors import InvalidInput
from delenda.model.request import Request
from delenda.model.status import RequestState
from delenda.model.target import Target, check_id

SQL = queries(__file__)

MAX_PAGE = 1000
MAX_DUE_DAYS = 3650
STATES = (*get_args(RequestState), "open")


@dataclass(frozen=True)
class Clue:
    """What someone typed, as everything that it may be: an operation ID, or a person's key."""

    spellings: list[str] = field(repr=False)
    user_keys: list[str]
    identifier_keys: list[str]

    @classmethod
    def of(cls, keys: Keys, text: str, identifiers: Collection[str]) -> Clue:
        """An ID may end in a space, but one that was pasted is likelier, so both are tried."""
        spellings = [check_id("ID", each) for each in dict.fromkeys([text, text.strip()])]
        identifier_keys = []
        for name in identifiers:
            for spelling in spellings:
                with suppress(InvalidInput):
                    identifier_keys.append(_identifier_key(keys, name, spelling))
        return cls(spellings, [keys.blind("user", each) for each in spellings], identifier_keys)


@dataclass(frozen=True, kw_only=True)
class Filters:
    state: str | None = None
    tenant: str | None = field(default=None, repr=False)
    user: str | None = field(default=None, repr=False)
    identifier: tuple[str, str] | None = field(default=None, repr=False)
    clue: Clue | None = None
    store: str | None = None
    """With `code`, the store that reports it; alone, one that has any trouble."""
    code: str | None = None
    overdue: bool = False
    due_within: float | None = None
    """Days. It takes those that are overdue too."""
    import_id: str | None = None
    whole_tenants: bool = False
    """Only the requests for a whole tenant, unless cancelled."""

    @property
    def by_urgency(self) -> bool:
        """Whether the list starts with what is due first, and not with the newest."""
        return self.overdue or self.due_within is not None or self.code is not None


async def search(
    ledger: Ledger,
    within: str,
    filters: Filters,
    limit: int,
    *,
    after: str | None = None,
    skip: int = 0,
) -> list[Request]:
    """One page, which begins after that operation ID, or after skipping so many."""
    async with ledger.database.connection() as connection:
        return await fetch(connection, ledger.keys, within, filters, limit, after=after, skip=skip)


async def fetch(
    connection: Connection,
    keys: Keys,
    within: str,
    filters: Filters,
    limit: int,
    *,
    after: str | None = None,
    skip: int = 0,
) -> list[Request]:
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"the limit must be from 1 to {MAX_PAGE}")
    where = _Where(keys, within, filters)
    key, later = ("due_at, number", ">") if filters.by_urgency else ("number", "<")
    if after is not None:
        last = await repository.find(connection, after, within)
        where.add(f"({key}) {later} (SELECT {key} FROM delenda.requests WHERE id = %)", last.id)
    order = key if filters.by_urgency else "number DESC"
    sql = f"{repository.SQL['select']} {where} ORDER BY {order} LIMIT {limit:d} OFFSET {skip:d}"
    return [repository.from_row(row) for row in await connection.fetch(sql, *where.arguments)]


async def count(connection: Connection, keys: Keys, within: str, filters: Filters) -> int:
    where = _Where(keys, within, filters)
    sql = f"SELECT count(*) FROM delenda.requests {where}"
    return int(await connection.fetchval(sql, *where.arguments))


class _Where:
    """A WHERE clause with only the conditions in use, so that each can use its index.

    WHERE (state = $1) AND (delenda.within(path, $2))
    """

    def __init__(self, keys: Keys, within: str, filters: Filters) -> None:
        self._conditions: list[str] = []
        self.arguments: list[object] = []
        if within:
            self.add("delenda.within(path, %)", within)
        self._by_progress(filters)
        self._by_target(keys, filters)

    def __str__(self) -> str:
        return f"WHERE {' AND '.join(self._conditions) or 'true'}"

    def add(self, condition: str, *arguments: object) -> None:
        """Each `%` takes the next argument."""
        for argument in arguments:
            self.arguments.append(argument)
            condition = condition.replace("%", f"${len(self.arguments)}", 1)
        self._conditions.append(f"({condition})")

    def _by_progress(self, filters: Filters) -> None:
        state, days = filters.state, 0 if filters.overdue else filters.due_within
        if state is not None and state not in STATES:
            raise InvalidInput(f"the state must be one of {', '.join(STATES)}")
        if days is not None or state not in (None, "completed", "cancelled", "blocked"):
            self.add(SQL["is_open"])
        if days is not None:
            if not 0 <= days <= MAX_DUE_DAYS:
                raise InvalidInput(f"due within must be from 0 to {MAX_DUE_DAYS:,} days")
            self.add("due_at < now() + %::interval AND completed_at IS NULL", timedelta(days=days))
        if state == "blocked":
            self.add(SQL["is_blocked"])
        elif state not in (None, "open"):
            self.add("state = %", state)
        store = None if filters.store is None else check_id("store", filters.store)
        if filters.code is not None:
            self.add(
                f"id IN (SELECT id FROM ({SQL['obstacles']}) AS met "
                "WHERE store IS NOT DISTINCT FROM %::text AND code = %)",
                *(store, check_id("code", filters.code)),
            )
        elif store is not None:
            self.add("stores -> %::text ? 'trouble'", store)
        if filters.import_id is not None:
            self.add("import_id = %", check_id("import ID", filters.import_id))

    def _by_target(self, keys: Keys, filters: Filters) -> None:
        clue, users = filters.clue, []
        if filters.user is not None:
            users = [keys.blind("user", check_id("user ID", filters.user))]
            self.add("split_part(path, '/', 2) = %", users[0])
        if filters.tenant is not None:
            path = keys.blind("tenant", check_id("tenant", filters.tenant)) + "/"
            below = f"{users[0]}/" if users else ""
            # A person who was deleted in every tenant was deleted in this one.
            everywhere = f"{EVERY_TENANT}/{below}" if users or clue or filters.identifier else path
            self.add("delenda.within(path, %) OR delenda.within(path, %)", path + below, everywhere)
        if filters.identifier is not None:
            key = _identifier_key(keys, *filters.identifier)
            self.add("identifier_keys <> '{}' AND identifier_keys @> ARRAY[%::text]", key)
        if clue is not None:
            self.add(SQL["fits_clue"], clue.spellings, clue.user_keys, clue.identifier_keys)
        if filters.whole_tenants:
            self.add("kind = 'tenant' AND state <> 'cancelled'")


def _identifier_key(keys: Keys, name: str, value: str) -> str:
    return keys.blind_identifier(Target.for_identifier(name, value).identifiers[0])
