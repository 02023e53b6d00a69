"""The guard's part in a store's steps, besides the fences on IDs and parent keys.

A person's identifiers are fenced under a claim of their own, so that they can be lifted when the
request completes while the ID stays fenced. No fence is lifted under a statement that is still
running, and a guard that is weaker than usual is stated on the receipt.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar
from uuid import UUID

from delenda.database.guard import fences, triggers
from delenda.database.guard.fences import Fence
from delenda.model.statement import Statement
from delenda.stores.base import FenceLost, Job, Results, StillDraining
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.guard.host_effects import NOT_ALWAYS
from delenda.stores.postgres.guard.tables import identifier_fences, unfenced
from delenda.stores.postgres.plan_cache import CachedPlan, PlanCache

T = TypeVar("T")

Step = Callable[[], Awaitable[Results[T]]]


class Fencing:
    """Wraps each step of some jobs: `await Fencing(plans, now, jobs).drain(batch.drain)`."""

    def __init__(self, plans: PlanCache, now: CachedPlan, jobs: Sequence[Job]) -> None:
        self._plans = plans
        self._now = now
        self._jobs = jobs
        self._ids = [fences.identifiers_claim_id(j.request_id, plans.store, j.run) for j in jobs]

    async def fence(self, step: Step[None]) -> Results[None]:
        """Fence the identifiers too, of the jobs that `step` has no objection to."""
        results, claims = await step(), await self._claims()
        sound = [id for id, result in zip(self._ids, results, strict=True) if result is None]
        if wanted := {id: claims[id] for id in sound if id in claims}:
            await fences.raise_fences(self._plans.database, wanted)
        return results

    async def drain(self, step: Step[None]) -> Results[None]:
        """Wait for the identifiers' writers first, since `step` notes the keys of their rows."""
        if not (claims := await self._claims()):
            return await step()
        # Identifiers may have been found since the fence.
        if lacking := await self._lacking(claims):
            await fences.raise_fences(self._plans.database, {id: claims[id] for id in lacking})
        waiting = await fences.drain(self._plans.database, claims)
        return [
            StillDraining(waiting[id]) if id in waiting else result
            for id, result in zip(self._ids, await step(), strict=True)
        ]

    async def readback(self, step: Step[T]) -> Results[T]:
        """Check that the identifiers' fences have outlasted the count, and state weaker guards."""
        results = await step()
        lacking = await self._lacking(await self._claims())
        async with self._plans.database.connection() as connection:
            weaker = await triggers.skipped_by_replicas(connection, self._plans.store)
        for job in self._jobs:
            job.statements.extend(
                Statement(kind="weaker", subject=table, text=NOT_ALWAYS) for table in weaker
            )
            job.statements.extend(unfenced(self._now.plan, job.target))
        return [
            FenceLost() if id in lacking and not isinstance(result, Exception) else result
            for id, result in zip(self._ids, results, strict=True)
        ]

    async def _claims(self) -> dict[UUID, list[Fence]]:
        targets = [job.target for job in self._jobs]
        if not any(target.identifiers for target in targets):
            return {}
        async with self._plans.database.connection() as connection:
            found = await identifier_fences(
                connection, self._now.plan, self._plans.options, targets
            )
        return {id: own for id, own in zip(self._ids, found, strict=True) if own}

    async def _lacking(self, claims: fences.Claims) -> set[UUID]:
        if not claims:
            return set()
        async with self._plans.database.connection() as connection:
            return claims.keys() - await fences.standing(connection, claims)


async def lift(plans: PlanCache, jobs: Sequence[Job], *, only_identifiers: bool) -> Results[None]:
    """Release the jobs' claims, except while a statement could still write what they deleted."""
    try:
        with translated():
            return await _lift(plans, jobs, only_identifiers)
    except Exception as error:
        return [error for _ in jobs]


async def _lift(plans: PlanCache, jobs: Sequence[Job], only_identifiers: bool) -> Results[None]:
    async with plans.database.connection() as connection:
        # Where nothing was ever set up, nothing was ever fenced.
        if not await connection.fetchval("SELECT to_regnamespace('delenda_guard')"):
            return [None for _ in jobs]
    own = [fences.claim_id(job.request_id, plans.store) for job in jobs]
    waiting = await fences.outlast_statements(plans.database, triggers.label(plans.store), own)
    released = [
        claim
        for job, id in zip(jobs, own, strict=True)
        for claim in fences.claim_ids(job.request_id, plans.store, job.run)
        if id not in waiting and not (only_identifiers and claim == id)
    ]
    await fences.lift(plans.database, released)
    return [StillDraining(waiting[id]) if id in waiting else None for id in own]
