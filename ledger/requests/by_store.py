"""Going through all the requests and notes of one store, as `setup` does after a change to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import AsyncGenerator, Collection, Sequence
from datetime import datetime
from uuid import UUID

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import repository
from delenda.model.request import Request

SQL = queries(__file__)

_PAGE = 500


async def pages(
    ledger: Ledger, store: str, *, open_since: datetime | None = None
) -> AsyncGenerator[list[Request], None]:
    """Yield the requests that list the store: all, or those that have been open since a time."""
    after = UUID(int=0)
    while True:
        async with ledger.database.connection() as connection:
            rows = await connection.fetch(SQL["page"], store, after, open_since, _PAGE)
            requests = await repository.with_ids(connection, [id for (id,) in rows])
        if not rows:
            return
        yield requests
        after = rows[-1]["id"]


async def note_names(
    ledger: Ledger, store: str, requests: Sequence[Request]
) -> dict[UUID, set[str]]:
    names = defaultdict(set)
    async with ledger.database.connection() as connection:
        for id, name in await connection.fetch(SQL["names"], store, [r.id for r in requests]):
            names[id].add(name)
    return dict(names)


async def names_in_use(ledger: Ledger, store: str, names: Collection[str]) -> set[str]:
    """Return those of the names under which some request has notes."""
    async with ledger.database.connection() as connection:
        return {name for (name,) in await connection.fetch(SQL["in_use"], store, list(names))}


async def rename(ledger: Ledger, requests: Sequence[Request], old: str, new: str) -> None:
    """Move the requests' progress to a store's new name, and drop their notes under the old."""
    ids = [request.id for request in requests]
    async with ledger.database.transaction() as connection:
        locked = [r for r in await repository.lock_with_ids(connection, ids) if old in r.stores]
        for request in locked:
            request.stores[new] = request.stores.pop(old)
            request.stores[new].renamed_from = old
        await repository.save(connection, ledger.keys, locked)
        await connection.execute(SQL["drop_notes"], old, ids)
