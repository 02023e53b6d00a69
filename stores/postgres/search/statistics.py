"""Traces in the planner's statistics, which keep sampled values readable by SQL after a delete."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from delenda.database.pool import Connection, Database
from delenda.database.sql import queries
from delenda.stores.postgres.schema.catalog import quoted
from delenda.stores.postgres.search.sieve import Sieve
from delenda.stores.postgres.settings import OUR_SCHEMAS
from delenda.stores.rules.mapping import TableName
from delenda.stores.rules.tokens import Token

SQL = queries(__file__)

STATISTICS = TableName("public", "pg_stats")
"""Stands for all statistics, in traces and in the configuration."""

# Waiting for ANALYZE's lock, like holding it, stops no reader or writer.
_LIMITS = "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '20s'"


class Sampled(NamedTuple):
    table: TableName
    root: TableName
    """Of a partition, the name under which its hits are reported and allowed."""


async def sampled(database: Database, tokens: Collection[Token]) -> dict[Sampled, set[Token]]:
    """Find the tables whose statistics, or whose indexes' statistics, hold some of the tokens."""
    sieve, found = Sieve(tokens), defaultdict[Sampled, set[Token]](set)
    async with database.transaction() as connection:
        await connection.execute(f"{_LIMITS}; SET LOCAL bytea_output = 'escape'")
        async for *names, values in connection.cursor(SQL["samples"], OUR_SCHEMAS):
            if some := sieve.tokens_in(values.encode(), binary=False):
                found[Sampled(TableName(*names[:2]), TableName(*names[2:]))].update(some)
    return dict(found)


async def refresh(database: Database, table: TableName) -> bool:
    """Sample the table again, if this role may. Returns whether it is empty.

    ANALYZE leaves an empty table's statistics as they were. PostgreSQL 18 can clear them.
    """
    async with database.transaction() as connection:
        await connection.execute(f"{_LIMITS}; ANALYZE {quoted(table)}")
        empty = bool(await connection.fetchval(SQL["is_empty"], quoted(table)))
        if empty and await _may_clear(connection, table):
            await connection.execute(SQL["clear"], table.schema, table.table)
        return empty


async def _may_clear(connection: Connection, table: TableName) -> bool:
    if connection.get_server_version().major < 18:
        return False
    return bool(await connection.fetchval(SQL["may_maintain"], quoted(table)))
