"""The memory ledger as a store. Every request has it, and it sees only blinded IDs."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar
from uuid import UUID

import asyncpg

from delenda.database.guard import fences, triggers
from delenda.database.lock_timeout import patience
from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger import leases
from delenda.ledger.ledger import Ledger
from delenda.ledger.memory.guards import GUARDS
from delenda.ledger.memory.pinned_scope import SURVIVORS
from delenda.model.codes import Code
from delenda.model.config_file import LEDGER
from delenda.model.status import Finding, StorePreview
from delenda.model.target import Target
from delenda.stores.base import (
    Counts,
    FenceLost,
    Job,
    Purged,
    Remembered,
    Results,
    StillDraining,
    Store,
    StoreBlocked,
    StoreSettings,
    StoreUnavailable,
    only,
)
from delenda.stores.kit.batching import Blame, bisecting
from delenda.stores.kit.guard_claims import recall_claims

SQL = queries(__file__)

T = TypeVar("T")

_UNGUARDED = "a guard on the ledger's memory tables is missing or disabled; run `delenda setup`"
_LOCKED = (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError)


class LedgerStore(Store[StoreSettings]):
    Settings = StoreSettings
    fence_kind = "enforced"
    remembers_rounds = True
    remembers_requests = True
    purges_atomically = True
    spans_tenants = True

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(LEDGER, StoreSettings())
        self._ledger = ledger
        self._database = ledger.database

    async def fence(self, job: Job) -> None:
        only(await self.fence_many([job]))

    async def drain(self, job: Job) -> None:
        only(await self.drain_many([job]))

    async def purge(self, job: Job) -> Purged:
        return only(await self.purge_many([job]))

    async def readback(self, job: Job) -> Counts:
        return only(await self.readback_many([job]))

    async def lift(self, job: Job) -> None:
        only(await self.lift_many([job]))

    async def fence_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await _together(jobs, self._fence)

    async def drain_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await _together(jobs, self._drain)

    async def purge_many(self, jobs: Sequence[Job]) -> Results[Purged]:
        return await _together(jobs, self._purge)

    async def readback_many(self, jobs: Sequence[Job]) -> Results[Counts]:
        return await _together(jobs, self._readback)

    async def lift_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await _together(jobs, self._lift)

    async def recall(self, jobs: Sequence[Job]) -> list[Remembered | None]:
        return await recall_claims(self._database, self.name, jobs)

    async def preview(self, target: Target) -> StorePreview:
        if not self.applies(target):
            return StorePreview(name=self.name)
        async with self._database.connection() as connection:
            (rows,) = await self._read(connection, [target])
        return StorePreview(name=self.name, counts=_counts(rows))

    async def check(self) -> list[Finding]:
        async with self._database.connection() as connection:
            unguarded = await triggers.missing(connection, GUARDS)
            dead = await connection.fetchval(SQL["dead_letters"])
        findings = []
        if unguarded:
            findings.append(
                Finding(level="error", code=Code.GUARD_MISSING, store=self.name, message=_UNGUARDED)
            )
        if dead:
            message = f"{dead} ingest job(s) ran out of attempts; see `delenda jobs list`"
            findings.append(
                Finding(level="warning", code="DEAD_LETTERS", store=self.name, message=message)
            )
        return findings

    async def setup(self) -> list[str]:
        async with self._database.connection() as connection:
            await triggers.install(connection, GUARDS)
        return [guard.table for guard in GUARDS]

    async def setup_sql(self) -> str:
        return "".join(guard.script() for guard in GUARDS)

    async def _fence(self, jobs: Sequence[Job]) -> Results[None]:
        # Fence first: the writer obeys it even while a guard is missing.
        await fences.raise_fences(self._database, self._claims(jobs))
        async with self._database.connection() as connection:
            if await triggers.missing(connection, GUARDS):
                raise StoreBlocked(Code.GUARD_MISSING, _UNGUARDED)
        return [None] * len(jobs)

    async def _drain(self, jobs: Sequence[Job]) -> Results[None]:
        waiting = await fences.drain(self._database, self._claims(jobs), ledger=True)
        # After the drain, which has waited for every lease and job that was being taken.
        paths = [self._ledger.path(job.target) for job in jobs]
        held = await leases.live(self._ledger, paths)
        async with self._database.connection() as connection:
            await connection.execute(SQL["park"], *await self._job_filter(connection, jobs))
        results: Results[None] = []
        for job, path in zip(jobs, paths, strict=True):
            hint = waiting.get(self._claim(job))
            if hint is None and path in held:
                hint = f"waiting for {held[path]} lease(s) to be given back, or to expire"
            results.append(None if hint is None else StillDraining(hint))
        return results

    async def _purge(self, jobs: Sequence[Job]) -> Results[Purged]:
        by_claim = {self._claim(job): job for job in jobs}
        rounds = {claim: job.round for claim, job in by_claim.items()}
        async with fences.purging(self._database, self._claims(jobs), rounds) as purge:
            targets = [by_claim[claim].target for claim in purge.todo]
            owners, paths = await self._paths(purge.connection, targets)
            purged: list[list[asyncpg.Record]] = [[] for _ in targets]
            for row in await purge.connection.fetch(SQL["purge"], paths):
                purged[owners[row["place"] - 1]].append(row)
            purge.results.update(zip(purge.todo, map(_counts, purged), strict=True))
        return [
            Purged(purge.results[claim]) if claim in purge.results else FenceLost()
            for claim in map(self._claim, jobs)
        ]

    async def _readback(self, jobs: Sequence[Job]) -> Results[Counts]:
        async with self._database.connection() as connection:
            found = await self._read(connection, [job.target for job in jobs])
            fenced = await self._still_fenced(connection, jobs)
        return [
            _counts(rows) | ({"look-ups": n} if (n := sum(row["other"] for row in rows)) else {})
            if self._claim(job) in fenced
            else FenceLost()
            for job, rows in zip(jobs, found, strict=True)
        ]

    async def _lift(self, jobs: Sequence[Job]) -> Results[None]:
        await fences.lift(self._database, [self._claim(job) for job in jobs])
        # A guest has no ingest jobs, and once their request has ended, no path either.
        scoped = [job for job in jobs if self.applies(job.target)]
        async with self._database.connection() as connection:
            await connection.execute(SQL["resume"], *await self._job_filter(connection, scoped))
        return [None] * len(jobs)

    async def _still_fenced(self, connection: Connection, jobs: Sequence[Job]) -> set[UUID]:
        if await triggers.missing(connection, GUARDS):
            raise FenceLost(_UNGUARDED)
        return await fences.standing(connection, self._claims(jobs))

    def _claim(self, job: Job) -> UUID:
        return fences.claim_id(job.request_id, self.name)

    def _claims(self, jobs: Sequence[Job]) -> fences.Claims:
        return {self._claim(job): [self._fence_of(job.target)] for job in jobs}

    def _fence_of(self, target: Target) -> fences.Fence:
        blind = self._ledger.keys.blind_target(target)
        if target.every_tenant and blind.user:
            return fences.person_fence(None, blind.user)
        return fences.owner_fence(blind)

    async def _paths(
        self, connection: Connection, targets: Sequence[Target]
    ) -> tuple[list[int], list[str]]:
        """The targets' paths, each after its target's index. A person may have one a tenant."""
        owners, paths = [], []
        for n, target in enumerate(targets):
            own = [self._ledger.path(target)]
            if target.every_tenant:
                own = [path for (path,) in await connection.fetch(SQL["in_every_tenant"], *own)]
            owners += [n] * len(own)
            paths += own
        return owners, paths

    async def _read(
        self, connection: Connection, targets: Sequence[Target]
    ) -> list[list[asyncpg.Record]]:
        """Each target's readbacks, one for each of its paths."""
        owners, paths = await self._paths(connection, targets)
        found: list[list[asyncpg.Record]] = [[] for _ in targets]
        for n, row in zip(owners, await connection.fetch(SQL["readback"], paths), strict=True):
            found[n].append(row)
        return found

    async def _job_filter(
        self, connection: Connection, jobs: Sequence[Job]
    ) -> tuple[list[str], list[str | None]]:
        """The paths of the scopes whose ingest jobs are meant, each with a source's key or None."""
        targets = [job.target for job in jobs]
        scopes = [Target.for_scope(t.scope) if t.source else t for t in targets]
        owners, paths = await self._paths(connection, scopes)
        sources = [t.source and self._ledger.keys.blind("source", t.source) for t in targets]
        return paths, [sources[n] for n in owners]


def _counts(rows: Sequence[asyncpg.Record]) -> Counts:
    return {name: sum(row[name] for row in rows) for name in ("records", "sources")}


async def _together(
    jobs: Sequence[Job], step: Callable[[Sequence[Job]], Awaitable[Results[T]]]
) -> Results[T]:
    """Take a step for all of the jobs at once. If PostgreSQL refuses, find out for which."""

    async def attempt(some: Sequence[Job], patient: bool) -> Results[T]:
        with patience(patient):
            return await step(some)

    results = await bisecting(jobs, attempt, _blame)
    return [_translate(each) if isinstance(each, Exception) else each for each in results]


def _blame(error: Exception) -> Blame:
    if isinstance(error, _LOCKED):
        return "a_lock"
    if isinstance(error, asyncpg.InsufficientPrivilegeError):
        return "the_store"
    return "a_job" if isinstance(error, asyncpg.PostgresError) else "the_store"


def _translate(error: Exception) -> Exception:
    if isinstance(error, asyncpg.InsufficientPrivilegeError):
        hint = "this role may not use all of the ledger; run the worker as the ledger's owner"
        return StoreBlocked(Code.PERMISSION_DENIED, hint)
    if isinstance(error, asyncpg.PostgresError) and error.sqlstate == SURVIVORS:
        return StoreBlocked(Code.NO_PROGRESS, error.args[0])
    if isinstance(error, _LOCKED):
        return StoreUnavailable("another transaction has locked this part of the ledger")
    return error
