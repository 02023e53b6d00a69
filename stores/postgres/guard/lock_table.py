"""Keeping requests from filling PostgreSQL's lock table, which would fail everyone's statements.

A step locks every mapped table, partition and index in one transaction, and all sessions share one
table of locks. So steps that need much of it take turns, and one that needs most of it blocks.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from delenda.database.lock_timeout import lock_timeout
from delenda.database.pool import Connection, Database
from delenda.database.sql import queries
from delenda.model.codes import Code
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.schema.catalog import Catalog

SQL = queries(__file__)

_FEW_TABLES = 32
_MOST, _ALONE = 3 / 4, 1 / 8
"""Shares of the lock table: the most that a step may take, and above which it runs alone."""


async def share(connection: Connection, catalog: Catalog) -> float:
    """Return how much of the lock table a step needs. Raises StoreBlocked if that is too much."""
    (row,) = await connection.fetch(SQL["locks"], list(catalog.tables))
    needed, sessions, each = row
    if needed > _MOST * sessions * each:
        raise StoreBlocked(
            Code.LOCK_TABLE_SMALL,
            f"a deletion locks {needed} tables, partitions and indexes, and the server has room "
            f"for about {sessions * each} locks in all; set max_locks_per_transaction = "
            f"{2 * needed // sessions + 1} and restart it",
        )
    return float(needed / (sessions * each))


class Turns:
    """Lets one step at a time, of all workers', take a large share of a database's lock table."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._here = asyncio.Lock()  # Or waiting steps could hold every connection of the pool.

    @asynccontextmanager
    async def take(self, catalog: Catalog) -> AsyncIterator[None]:
        alone = False
        if len(catalog.tables) > _FEW_TABLES:
            async with self._database.connection() as connection:
                alone = await share(connection, catalog) > _ALONE
        if not alone:
            yield
            return
        async with self._here, self._database.transaction() as connection:
            await connection.execute(f"{lock_timeout()}; {SQL['turn']}")
            yield
