"""What `setup` does to standing fences when their names, or their store's, have changed."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from uuid import UUID

from delenda.database.guard.triggers import label
from delenda.database.lock_timeout import lock_timeout
from delenda.database.pool import Connection, Database
from delenda.database.sql import queries

SQL = queries(__file__)


async def has_unmarked(connection: Connection) -> bool:
    """Say whether an earlier release's fences still keep every write off the guard's fast path."""
    return bool(await connection.fetchval(SQL["unmarked"]))


async def mark_the_rest(database: Database, claims: Collection[UUID]) -> None:
    """Give a mark to these claims' other fences, once all that a guard looks for have theirs."""
    async with database.connection() as connection:
        await connection.execute(SQL["mark_the_rest"], list(claims))


async def unreleased(database: Database, claims: Collection[UUID]) -> list[UUID]:
    async with database.connection() as connection:
        return [id for (id,) in await connection.fetch(SQL["unreleased"], list(claims))]


async def move_claims(database: Database, old: Sequence[UUID], new: Sequence[UUID]) -> None:
    """Give each new claim its old one's state, counts and fences, and release the old one."""
    async with database.transaction() as connection:
        await connection.execute(lock_timeout())
        for step in ("copy_claims", "copy_counts", "move_fences"):
            await connection.execute(SQL[step], old, new)
        await connection.execute(SQL["release"], old)


async def key_spaces(connection: Connection, store: str) -> list[str]:
    """List the key spaces that a store's installed guards look in."""
    return [space for (space,) in await connection.fetch(SQL["key_spaces"], label(store))]


async def missing_columns(
    connection: Connection, columns: Collection[tuple[str, str, str]]
) -> set[tuple[str, ...]]:
    """Return those of the columns, each with its schema and table, that do not exist."""
    parts = ([column[n] for column in columns] for n in range(3))
    return {tuple(row) for row in await connection.fetch(SQL["missing_columns"], *parts)}
