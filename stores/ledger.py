"""The memory ledger as a store. Every request has it, and it sees only blinded IDs."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar
from uuid import UUID

import asyncpg

from delenda.ledger import leases
from delenda.ledger.database import Connection, Database
from delenda.ledger.guard import fences, triggers
from delenda.ledger.handle import Ledger
from delenda.ledger.memory.guards import GUARDS
from delenda.ledger.memory.place import SURVIVORS
from delenda.ledger.sql import queries
from delenda.model.config import LEDGER
from delenda.model.scope import Target
from delenda.model.status import Finding, StorePreview
from delenda.stores.base import (
    Counts,
    FenceLost,
    Job,
    Purged,
    Results,
    StillDraining,
    Store,
    StoreBlocked,
    StoreSettings,
    StoreUnavailable,
    only,
)

SQL = queries(__file__)

T = TypeVar("T")

_UNGUARDED = "a guard on the ledger's memory tables is missing or disabled; run `delenda setup`"


class LedgerStore(Store[StoreSettings]):
    Settings = StoreSettings
    fence_kind = "enforced"
    remembers_rounds = True

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(LEDGER, StoreSettings())
        self._ledger = ledger
        self._database = ledger.database

    def guarded_database(self) -> Database:
        return self._database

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

    async def preview(self, target: Target) -> StorePreview:
        async with self._database.connection() as connection:
            (row,) = await connection.fetch(SQL["readback"], [self._ledger.path(target)])
        return StorePreview(name=self.name, counts=_counts(row))

    async def check(self) -> list[Finding]:
        async with self._database.connection() as connection:
            unguarded = await triggers.missing(connection, GUARDS)
            dead = await connection.fetchval(SQL["dead_letters"])
        findings = []
        if unguarded:
            findings.append(
                Finding(level="error", code="GUARD_MISSING", store=self.name, message=_UNGUARDED)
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
                raise StoreBlocked("GUARD_MISSING", _UNGUARDED)
        return [None] * len(jobs)

    async def _drain(self, jobs: Sequence[Job]) -> Results[None]:
        waiting = await fences.drain(self._database, self._claims(jobs))
        # After the drain, which has waited for every lease and job that was being taken.
        paths = [self._ledger.path(job.target) for job in jobs]
        held = await leases.live(self._ledger, paths)
        async with self._database.connection() as connection:
            await connection.execute(SQL["park"], *self._job_filter(jobs))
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
            paths = [self._ledger.path(by_claim[claim].target) for claim in purge.todo]
            purge.results |= {claim: {"records": 0, "sources": 0} for claim in purge.todo}
            for row in await purge.connection.fetch(SQL["purge"], paths):
                purge.results[purge.todo[row["place"] - 1]] = _counts(row)
        return [
            Purged(purge.results[claim]) if claim in purge.results else FenceLost()
            for claim in map(self._claim, jobs)
        ]

    async def _readback(self, jobs: Sequence[Job]) -> Results[Counts]:
        paths = [self._ledger.path(job.target) for job in jobs]
        async with self._database.connection() as connection:
            rows = await connection.fetch(SQL["readback"], paths)
            fenced = await self._still_fenced(connection, jobs)
        return [
            _counts(row) | ({"look-ups": row["other"]} if row["other"] else {})
            if self._claim(job) in fenced
            else FenceLost()
            for job, row in zip(jobs, rows, strict=True)
        ]

    async def _lift(self, jobs: Sequence[Job]) -> Results[None]:
        await fences.lift(self._database, [self._claim(job) for job in jobs])
        async with self._database.connection() as connection:
            await connection.execute(SQL["resume"], *self._job_filter(jobs))
        return [None] * len(jobs)

    async def _still_fenced(self, connection: Connection, jobs: Sequence[Job]) -> set[UUID]:
        if await triggers.missing(connection, GUARDS):
            raise FenceLost(_UNGUARDED)
        return await fences.standing(connection, self._claims(jobs))

    def _claim(self, job: Job) -> UUID:
        return fences.claim_id(job.request_id, self.name)

    def _claims(self, jobs: Sequence[Job]) -> fences.Claims:
        blind = self._ledger.keys.blind_target
        return {self._claim(job): [fences.owner_fence(blind(job.target))] for job in jobs}

    def _scope_path(self, target: Target) -> str:
        return self._ledger.path(Target.for_scope(target.scope) if target.source else target)

    def _job_filter(self, jobs: Sequence[Job]) -> tuple[list[str], list[str | None]]:
        blind = self._ledger.keys.blind
        return (
            [self._scope_path(job.target) for job in jobs],
            [job.target.source and blind("source", job.target.source) for job in jobs],
        )


def _counts(row: asyncpg.Record) -> Counts:
    return {"records": row["records"], "sources": row["sources"]}


async def _together(
    jobs: Sequence[Job], step: Callable[[Sequence[Job]], Awaitable[Results[T]]]
) -> Results[T]:
    """Take a step for all of the jobs at once. If PostgreSQL refuses, find out for which."""
    try:
        return await step(jobs) if jobs else []
    except asyncpg.InsufficientPrivilegeError:
        hint = "this role may not use all of the ledger; run the worker as the ledger's owner"
        return [StoreBlocked("PERMISSION_DENIED", hint)] * len(jobs)
    except asyncpg.PostgresError as error:
        if len(jobs) > 1:
            half = len(jobs) // 2
            return await _together(jobs[:half], step) + await _together(jobs[half:], step)
        if error.sqlstate == SURVIVORS:
            return [StoreBlocked("NO_PROGRESS", error.args[0])]
        if isinstance(error, asyncpg.LockNotAvailableError | asyncpg.DeadlockDetectedError):
            return [StoreUnavailable("another transaction has locked this part of the ledger")]
        return [error]
    except Exception as error:
        return [error] * len(jobs)
