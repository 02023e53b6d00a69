"""Leases: the fence for writes that no trigger can see. All times are the database's."""

from __future__ import annotations

from collections.abc import Sequence
from uuid import UUID, uuid4

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger, refusals
from delenda.model.target import MemoryScope

SQL = queries(__file__)


async def take(
    ledger: Ledger, scope: MemoryScope, seconds: float, generation: int | None = None
) -> tuple[UUID, int]:
    """The new lease's ID, and the scope's generation. Refused once the scope is fenced."""
    lease_id = uuid4()
    with refusals():
        async with ledger.database.connection() as connection:
            present = await connection.fetchval(
                SQL["take"], lease_id, *ledger.scope_keys(scope), generation, seconds
            )
    return lease_id, present


async def renew(ledger: Ledger, lease_id: UUID, seconds: float, within: str = "") -> bool:
    """Extend a lease that has not expired. `within` confines the caller to one tenant's path."""
    async with ledger.database.connection() as connection:
        return bool(await connection.fetchval(SQL["renew"], lease_id, seconds, within))


async def give_back(ledger: Ledger, lease_id: UUID, within: str = "") -> bool:
    async with ledger.database.connection() as connection:
        return bool(await connection.fetchval(SQL["give_back"], lease_id, within))


async def live(ledger: Ledger, paths: Sequence[str]) -> dict[str, int]:
    """How many leases overlap each path that has any. A source waits for its scope's leases.

    Expired ones are deleted rather than overlooked, so that a late renewal cannot revive them.
    """
    async with ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["held"], paths)
        if rows:
            await connection.execute(SQL["drop_expired"])
            rows = await connection.fetch(SQL["held"], paths)
    return {row["path"]: row["leases"] for row in rows}


async def drop_expired(ledger: Ledger) -> None:
    async with ledger.database.connection() as connection:
        await connection.execute(SQL["drop_expired"])
