"""Raising, draining, checking and lifting fences in one guarded database.

A writer first takes a shared advisory lock and then looks for the fence. So once the fence has
committed, any write that missed it holds the lock, and the drain waits for exactly those.
"""

from __future__ import annotations

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from uuid import UUID, uuid5

from delenda.ledger.database import Connection, Database
from delenda.ledger.sql import queries
from delenda.model.faults import reach
from delenda.model.scope import Target

SQL = queries(__file__)

SEPARATOR = "\x1f"
ANY_TENANT = "\x1e"
"""Stands in for the tenant under `any_tenant`. No real tenant has a control character."""

LOCK_TIMEOUT = "SET LOCAL lock_timeout = '5s'"

_DRAIN_PAUSES = (0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32)


@dataclass(frozen=True, slots=True)
class Fence:
    """One fence, and the lock that writers who missed it hold."""

    name: str
    space: str
    member: str | None
    """None: every member of the space."""


Claims = Mapping[UUID, Sequence[Fence]]


def claim_id(request_id: UUID, store: str) -> UUID:
    """Two stores may share a database, so each has a claim of its own."""
    return uuid5(request_id, store)


def owner_fence(target: Target, *, any_tenant: bool = False) -> Fence:
    """The target's fence, named as the guard names it."""
    tenant = ANY_TENANT if any_tenant else target.tenant
    user, thread = target.user or "", target.thread or ""
    parts = {
        "tenant": ("tenant", tenant),
        "user": ("user", tenant, user),
        "thread": ("scope", tenant, user, thread),
        "scope": ("scope", tenant, user, thread),
        "source": ("source", tenant, user, thread, target.source or ""),
    }[target.kind]
    return Fence(SEPARATOR.join(parts), tenant, None if target.kind == "tenant" else user)


async def raise_fences(database: Database, claims: Claims) -> None:
    """Commit the fences, except a released claim's. A claim may gain more later."""
    async with database.transaction() as connection:
        await connection.execute(LOCK_TIMEOUT)
        standing = [row["id"] for row in await connection.fetch(SQL["claim"], list(claims))]
        await connection.execute(SQL["raise"], *_names({id: claims[id] for id in standing}))


async def drain(database: Database, claims: Claims) -> dict[UUID, str]:
    """Wait briefly for the writers that missed these fences.

    Returns what each undrained claim still waits for. Called again with the same fences, and no
    `raise_fences` between, it waits only for those: so a stream of neighbours' writes cannot starve
    it. The lock is never taken exclusively, as others would queue behind it.
    """
    async with database.connection() as connection:
        holders = await _holders(connection, claims)
        if not holders:
            return {}
        # The list must be taken after the claim's latest fence, hence the version.
        versions = await connection.fetch(SQL["claim_versions"], list(holders))
        holders = await _holders(connection, {id: claims[id] for id in holders})
        await connection.executemany(
            SQL["remember_holders"],
            [
                (id, list(holders[id]), _digest(claims[id]), version)
                for id, version in versions
                if id in holders
            ],
        )
    for pause in _DRAIN_PAUSES:
        if not holders:
            break
        await asyncio.sleep(pause)
        async with database.connection() as connection:
            holders = await _holders(connection, {id: claims[id] for id in holders})
    return {id: _describe(pids.values()) for id, pids in holders.items()}


async def lift(database: Database, claims: Collection[UUID]) -> None:
    """Release the claims for good. A fence goes with the last of its claims."""
    async with database.transaction() as connection:
        await connection.execute(LOCK_TIMEOUT)
        for step in ("release", "lock_fences", "lift_last", "lift_shared"):
            await connection.execute(SQL[step], list(claims))


async def standing(connection: Connection, claims: Claims) -> set[UUID]:
    """The claims whose fences are all up."""
    return {row["claim"] for row in await connection.fetch(SQL["standing"], *_names(claims))}


async def stages(database: Database, rounds: Mapping[UUID, int]) -> dict[UUID, str]:
    """How far this database remembers each claim having come: fenced, purged or released."""
    async with database.connection() as connection:
        if not await connection.fetchval("SELECT to_regclass('delenda_guard.claims')"):
            return {}
        rows = await connection.fetch(SQL["stages"], list(rounds), list(rounds.values()))
    return {row["id"]: row["stage"] for row in rows}


class Purge:
    """A purge's transaction. Delete for the claims in `todo`, and put their counts in `results`."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.todo: list[UUID] = []
        self.results: dict[UUID, dict[str, int]] = {}
        """Starts with the stored results of this round. A claim without a fence never gets one."""


@asynccontextmanager
async def purging(
    database: Database, claims: Claims, rounds: Mapping[UUID, int]
) -> AsyncIterator[Purge]:
    """A transaction that holds its fences up, passes the guard, and commits its counts."""
    async with database.transaction() as connection:
        await connection.execute(f"{LOCK_TIMEOUT}; SET LOCAL row_security = off")
        purge = Purge(connection)
        locked = [row["id"] for row in await connection.fetch(SQL["lock_claims"], list(claims))]
        fenced = list(await standing(connection, {id: claims[id] for id in locked}))
        stored = await connection.fetch(
            SQL["stored_results"], fenced, [rounds[id] for id in fenced]
        )
        purge.results = {row["claim"]: row["counts"] for row in stored}
        purge.todo = [id for id in fenced if id not in purge.results]
        await connection.execute("INSERT INTO delenda_guard.passes DEFAULT VALUES")
        yield purge
        # The host's deferred triggers run while the pass still holds.
        await connection.execute("SET CONSTRAINTS ALL IMMEDIATE; DELETE FROM delenda_guard.passes")
        await connection.execute(
            SQL["store_results"],
            [
                {"claim": str(id), "round": rounds[id], "counts": purge.results[id]}
                for id in purge.todo
            ],
        )
        reach("store_purge:before_commit")
    reach("store_purge:after_commit")


def _names(claims: Claims) -> tuple[list[UUID], list[str]]:
    pairs = [(id, fence.name) for id, fences in claims.items() for fence in fences]
    return [id for id, _ in pairs], [name for _, name in pairs]


def _digest(fences: Sequence[Fence]) -> str:
    return hashlib.sha256("\0".join(fence.name for fence in fences).encode()).hexdigest()


async def _holders(connection: Connection, claims: Claims) -> dict[UUID, dict[str, int | None]]:
    locks = [(id, fence) for id, fences in claims.items() for fence in fences]
    rows = await connection.fetch(
        SQL["holders"],
        [id for id, _ in locks],
        [fence.space for _, fence in locks],
        [fence.member for _, fence in locks],
        list(claims),
        [_digest(fences) for fences in claims.values()],
    )
    holders: dict[UUID, dict[str, int | None]] = defaultdict(dict)
    for claim, transaction, pid in rows:
        holders[claim][transaction] = pid
    return dict(holders)


def _describe(pids: Collection[int | None]) -> str:
    backends = sorted(pid for pid in pids if pid is not None)
    listed = ", ".join(map(str, backends[:10]))
    if not backends:
        return (
            "waiting for a prepared transaction; see pg_prepared_xacts, and commit or roll it back"
        )
    return (
        f"waiting for the open transaction of PostgreSQL process {listed}; "
        "let it finish, or end it with pg_terminate_backend"
    )
