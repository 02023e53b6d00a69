"""Raising, draining, checking and lifting fences in one guarded database.

A fence is a row of `delenda_guard.fences`, keyed by the hash of a name such as (user, tenant, user
ID). It lists its claims, one for each request and store that needs it, and goes with the last.

1. `raise_fences` commits those rows. From then on the guard refuses the target's writes.
2. `drain` waits for the writes that missed them. A writer first takes a shared advisory lock and
   then looks for the fence, so each of those holds a lock that `pg_locks` shows.
3. `purging` is the one transaction that the guard lets through. It commits its counts with its
   deletes, which makes a retry idempotent.
4. `outlast_statements` waits for the statements that are still running, since a guard looks at a
   statement's rows only once it has written them all.
5. `lift` releases the claims. A released claim stays on record, so a stalled worker can neither
   raise its fences again nor purge.

The writer's half of this is in `gates` and `triggers`.
"""

from __future__ import annotations

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID, uuid5

from delenda.database.guard.schema import GUARD_SCHEMA
from delenda.database.lock_timeout import lock_timeout
from delenda.database.pool import Connection, Database
from delenda.database.sql import queries
from delenda.model.failpoints import failpoint
from delenda.model.target import Target

SQL = queries(__file__)

SEPARATOR = "\x1f"
ANY_TENANT = "\x1e"
"""Stands in for the tenant under `any_tenant`. No real tenant has a control character."""

_DRAIN_PAUSES = (0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32)


@dataclass(frozen=True, slots=True)
class Fence:
    """A fence's name, and the advisory lock (space, member) that writers who missed it hold.

    The lock is a tenant and a user, or a key space and a parent key.
    """

    name: str
    space: str | None
    """None: every tenant."""
    member: str | None
    """None: every member of the space."""
    of_owner: bool = False

    @property
    def mark(self) -> tuple[str | None, str | None]:
        """The parts that are hashed for the guard's filter, as in `gates`.

        A user's mark leaves out the tenant, so that one look-up also finds a fence in all tenants.
        """
        return None if self.of_owner and self.member is not None else self.space, self.member


Claims = Mapping[UUID, Sequence[Fence]]


@lru_cache(maxsize=4096)
def claim_id(request_id: UUID, store: str) -> UUID:
    """Name a request's claim on one store's fences.

    Two stores may share a database, and one's lift must not release the other's fences.
    """
    return uuid5(request_id, store)


@lru_cache(maxsize=4096)
def identifiers_claim_id(request_id: UUID, store: str, run: int) -> UUID:
    """Name the claim on a person's identifiers, which ends with the run that made it."""
    return uuid5(claim_id(request_id, store), f"identifiers {run}")


def claim_ids(request_id: UUID, store: str, run: int) -> list[UUID]:
    """List all the claims that a request can have made on a store so far, its own first."""
    runs = range(1, run + 1)
    return [
        claim_id(request_id, store),
        *(identifiers_claim_id(request_id, store, n) for n in runs),
    ]


def person_fence(tenant: str | None, member: str, *, folding: str = "") -> Fence:
    """Return the fence on a user or an identifier, in one tenant or with None in all of them."""
    parts = (f"person{folding}", member) if tenant is None else ("user", tenant, member)
    return Fence(SEPARATOR.join(parts), tenant, member, of_owner=True)


def owner_fence(target: Target, *, any_tenant: bool = False) -> Fence:
    """Return the fence that covers a target: `user`, `acme` and `u1`, joined by SEPARATOR.

    `gates.Gate.fences` builds the same names in SQL. Hosts' databases hold their hashes, so a
    change to either would silently drop every standing fence.
    """
    tenant = ANY_TENANT if any_tenant else target.tenant
    user, thread = target.user or "", target.thread or ""
    parts = {
        "tenant": ("tenant", tenant),
        "user": ("user", tenant, user),
        "thread": ("scope", tenant, user, thread),
        "scope": ("scope", tenant, user, thread),
        "source": ("source", tenant, user, thread, target.source or ""),
    }[target.kind]
    member = None if target.kind == "tenant" else user
    return Fence(SEPARATOR.join(parts), tenant, member, of_owner=True)


async def is_ready(connection: Connection) -> bool:
    """Say whether the guard's schema is current, and has its rows. A schema-only copy has none."""
    return await GUARD_SCHEMA.is_current(connection) and bool(
        await connection.fetchval("SELECT EXISTS (SELECT FROM delenda_guard.secret)")
    )


async def raise_fences(database: Database, claims: Claims) -> None:
    """Commit the fences, except a released claim's. A claim may gain more later."""
    async with database.transaction() as connection:
        await connection.execute(lock_timeout())
        standing = [row["id"] for row in await connection.fetch(SQL["claim"], list(claims))]
        wanted = {id: claims[id] for id in standing}
        marks = [fence.mark for fences in wanted.values() for fence in fences]
        await connection.execute(
            SQL["raise"],
            *_names(wanted),
            [space for space, _ in marks],
            [member for _, member in marks],
        )


async def drain(database: Database, claims: Claims, *, ledger: bool = False) -> dict[UUID, str]:
    """Wait briefly for the writers that missed these fences.

    Returns what each undrained claim still waits for. Called again with the same fences, and no
    `raise_fences` between, it waits only for those: so a stream of neighbours' writes cannot starve
    it. The lock is never taken exclusively, as others would queue behind it.

    The `ledger` has writers besides its guards, whose locks `delenda_guard.announce` names.
    """
    async with database.connection() as connection:
        holders = await _holders(connection, claims, ledger)
        if not holders:
            return {}
        # The list must be taken after the claim's latest fence, hence the version.
        versions = await connection.fetch(SQL["claim_versions"], list(holders))
        holders = await _holders(connection, {id: claims[id] for id in holders}, ledger)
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
            holders = await _holders(connection, {id: claims[id] for id in holders}, ledger)
    return {id: _describe(pids.values()) for id, pids in holders.items()}


async def outlast_statements(
    database: Database, guards: str, claims: Collection[UUID]
) -> dict[UUID, str]:
    """Wait briefly for the statements that are writing to the tables whose guards have this label.

    A slow `INSERT … SELECT` or COPY may hold data from before the purge, and meets the fence only
    at its end. Returns what each claim still waits for. Called again, it waits only for those. A
    claim that never purged waits for nothing.
    """
    waiting: dict[UUID, list[int | None]] = {}
    for pause in (0, *_DRAIN_PAUSES):
        await asyncio.sleep(pause)
        async with database.connection() as connection:
            rows = await connection.fetch(SQL["running_statements"], list(claims), guards)
        claims = waiting = {claim: pids for claim, pids in rows if pids}
        if not waiting:
            break
    return {id: _describe(pids) for id, pids in waiting.items()}


async def lift(database: Database, claims: Collection[UUID]) -> None:
    """Release the claims for good, and delete each fence that has no other claim."""
    async with database.transaction() as connection:
        await connection.execute(lock_timeout())
        for step in ("release", "lock_fences", "lift_last", "lift_shared"):
            await connection.execute(SQL[step], list(claims))


async def standing(connection: Connection, claims: Claims) -> set[UUID]:
    """Return the claims whose fences are all up. A guest's claim needs none, having no ID."""
    rows = await connection.fetch(SQL["standing"], *_names(claims))
    return {row["claim"] for row in rows} | {id for id, fences in claims.items() if not fences}


async def stages(database: Database, rounds: Mapping[UUID, int]) -> dict[UUID, str]:
    """Return how far this database remembers each claim having come: fenced, purged or released.

    A stage earlier than the ledger's shows that the database was restored from a backup.
    """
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
    """Open a purge's transaction, and commit the caller's counts with its deletes.

    It locks the claims, so that no fence is lifted meanwhile, and takes a pass through the guard. A
    claim that has already purged in this round gets its stored counts back, which answers a retry
    after a lost reply.
    """
    async with database.transaction() as connection:
        await connection.execute(f"{lock_timeout()}; SET LOCAL row_security = off")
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
        failpoint("store_purge:before_commit")
    failpoint("store_purge:after_commit")


def _names(claims: Claims) -> tuple[list[UUID], list[str]]:
    pairs = [(id, fence.name) for id, fences in claims.items() for fence in fences]
    return [id for id, _ in pairs], [name for _, name in pairs]


def _digest(fences: Sequence[Fence]) -> str:
    """Identify a list of fences, so that remembered writers are reused only for that list."""
    return hashlib.sha256("\0".join(fence.name for fence in fences).encode()).hexdigest()


async def _holders(
    connection: Connection, claims: Claims, ledger: bool
) -> dict[UUID, dict[str, int | None]]:
    """Return the transactions that each claim must wait for, with their process IDs.

    A prepared transaction has no process. A claim with nothing to wait for is left out.
    """
    locks = [(id, fence) for id, fences in claims.items() for fence in fences]
    rows = await connection.fetch(
        SQL["holders"],
        [id for id, _ in locks],
        [fence.space for _, fence in locks],
        [fence.member for _, fence in locks],
        list(claims),
        [_digest(fences) for fences in claims.values()],
        ledger,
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
