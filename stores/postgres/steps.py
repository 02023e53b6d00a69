"""Fence, drain, purge and readback, for jobs whose targets have one shape.

0. `screen` waits for the rows that a `block` rule selects to be handed over.
1. `fence` commits each target's owner fences, unless its ID is in doubt.
2. `drain` waits for the writers that missed them. It then notes and fences the keys of the target's
   parent rows, and waits again, one level of `via` at a time.
3. `purge` repeats the safety checks and deletes, in one transaction with its counts. Once that has
   committed, it deletes the objects that the rows named, and refreshes views.
4. `readback` counts what is left, and then checks that the fences and guards still stand.

Nothing is kept in memory from one step to the next. Fences and counts are in the host's database
and parent keys in the job's notes, so any worker can take or repeat any step.

docs/mapping-to-delete.md follows one request through these, with its SQL.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from uuid import UUID

from delenda.database.guard import fences
from delenda.database.guard.fences import Fence
from delenda.database.lock_timeout import lock_timeout
from delenda.database.pool import Connection, Database
from delenda.model.status import Blocked, StorePreview
from delenda.stores.base import (
    Counts,
    FenceLost,
    Job,
    Purged,
    Results,
    StillDraining,
    StoreError,
    StoreUnavailable,
)
from delenda.stores.postgres.guard.tables import key_fences, owner_fences
from delenda.stores.postgres.plan_cache import CachedPlan, PlanCache
from delenda.stores.postgres.purge import key_checks, safety_checks, shared, views
from delenda.stores.postgres.purge.advice import together
from delenda.stores.postgres.purge.decoded import DecodedRows
from delenda.stores.postgres.purge.holds import Holds
from delenda.stores.postgres.purge.inspection import Found, Inspection
from delenda.stores.postgres.purge.objects import RowObjects
from delenda.stores.postgres.purge.parent_keys import ParentKeys
from delenda.stores.postgres.purge.planning import KEPT_PLANS, TUNING
from delenda.stores.postgres.purge.statements import lock_writable, purge_tables
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import Query
from delenda.stores.postgres.search import names

_FENCES_AT_ONCE = 10_000

Watching = Callable[[Connection, Plan, Sequence[Job]], AbstractAsyncContextManager[None]]
"""Surrounds a purge's statements, inside its transaction."""

Troubles = dict[int, StoreError]
"""By the job's number, which counts from 1."""


@asynccontextmanager
async def reading(database: Database) -> AsyncIterator[Connection]:
    """Open a transaction in which row-level security raises an error, rather than hide rows."""
    async with database.transaction() as connection:
        await connection.execute(f"{lock_timeout()}; SET LOCAL row_security = off; {TUNING}")
        yield connection


class JobBatch:
    """Jobs that take each step together. A step returns a result for each, or raises for all."""

    def __init__(
        self, plans: PlanCache, now: CachedPlan, jobs: Sequence[Job], peers: Mapping[str, object]
    ) -> None:
        self._plans = plans
        self._database = plans.database
        self._now = now
        self._jobs = jobs
        self._peers = peers
        self._targets = [job.target for job in jobs]
        self._claims = [fences.claim_id(job.request_id, plans.store) for job in jobs]
        cascades = now.cascades(jobs[0].target)
        self._inspection = Inspection(now.plan, cascades, self._targets)
        self._tables = self._inspection.tables
        self._objects = RowObjects(self._database, now.plan, self._tables, peers)
        self._decoded = DecodedRows(now.plan, self._targets)
        for problem in (*now.access_problems, *cascades.problems, *self._objects.problems()):
            raise problem

    @property
    def jobs(self) -> Sequence[Job]:
        return self._jobs

    @property
    def plan(self) -> Plan:
        return self._now.plan

    async def preview(self) -> StorePreview:
        """Say what a purge would do for the one job, and all that would block it."""
        (job,), holds = self._jobs, await self._holds()
        async with reading(self._database) as connection:
            look = await self._inspection.look(connection, None)
            (counts,) = await look.count()
            counts |= (await self._decoded.count(connection))[0]
            (statements,) = await look.statements()
            cascades, objections = await look.forecast(holds)
            await self._objects.note(connection, partial(Query, self._targets), self._jobs)
            objections += await self._plans.guard_problems(connection, self._now)
            objections += await self._plans.unmapped_guards(connection, self._now)
        waiting = {bound.name for bound in self._inspection.blocking}
        found = self._purged({name: n for name, n in counts.items() if name not in waiting})
        problem = together(objections) if objections else None
        return StorePreview(
            name=self._plans.store,
            counts=found.counts | await self._objects.count(job, rows_gone=False),
            anonymised=found.anonymised,
            cascades=cascades,
            statements=statements,
            blocked=problem
            and Blocked(code=problem.reason, store=self._plans.store, hint=problem.hint),
        )

    async def screen(self) -> Results[None]:
        """Block each job for which a `block` rule selects rows."""
        troubles: Troubles = {}
        if self._inspection.blocking:
            async with reading(self._database) as connection:
                troubles = _by_job(await self._inspection.waits(connection))
        return [troubles.get(n) for n in self._numbers]

    async def fence(self) -> Results[None]:
        """Raise each job's owner fences, or give the reason why its ID cannot be trusted."""
        async with self._database.connection() as connection:
            await self._plans.require_guards(connection, self._now)
            claims = await self._owner_fences(connection)
        found = self._inspection.respelled()
        if any(safety_checks.look_alikes(Query(self._targets), self._tables)):
            async with reading(self._database) as connection:
                found += await self._inspection.look_alikes(connection)
        troubles = _by_job(found)
        # A fence on a doubtful ID could refuse a bystander's writes.
        sound = {id: claims[id] for n, id in enumerate(self._claims, 1) if n not in troubles}
        if sound:
            await fences.raise_fences(self._database, sound)
        return [troubles.get(n) for n in self._numbers]

    async def drain(self) -> Results[None]:
        """Fence the noted keys, wait, and note the keys that this brings into view, until none are.

        Each wait is for all the fences so far. So a drain that is called again asks for the same
        set as before, and waits only for the writers that it first saw.
        """
        keys = await ParentKeys(self._jobs, self._inspection.keyed).load()
        async with self._database.connection() as connection:
            owners = await self._owner_fences(connection)
            # A replay cannot see lost owner fences once the keys' fences have made a claim.
            standing = await fences.standing(connection, owners)
        holds = await self._holds()
        troubles: Troubles = {
            n: FenceLost() for n, id in enumerate(self._claims, 1) if id not in standing
        }
        await self._fence_keys(keys, keys.spaces)
        while True:
            claims = await self._awaited(keys, owners)
            pending = {id: claims[id] for n, id in enumerate(self._claims, 1) if n not in troubles}
            waiting = await fences.drain(self._database, pending)
            for n, id in enumerate(self._claims, 1):
                if id in waiting:
                    troubles[n] = StillDraining(waiting[id])
            if len(troubles) == len(self._jobs):
                break
            known = {space for space, jobs in keys.jobs_in.items() if jobs}
            if not (grown := await self._note_keys(keys, holds, troubles)):
                break
            await self._fence_keys(keys, grown & known)
            await self._fence_keys(keys, grown - known, all_new=True)
        for n, job in enumerate(self._jobs, 1):
            if n not in troubles:
                # What the bucket objects to is met now, while the request can be cancelled.
                await self._objects.count(job, rows_gone=False)
        return [troubles.get(n) for n in self._numbers]

    async def purge(self, watching: Watching) -> Results[Purged]:
        """Delete the jobs' rows in one transaction, and return their counts.

        A job that has already purged in this round gets its stored counts, and one whose fence is
        gone gets FenceLost.
        """
        for _, trouble in self._inspection.respelled():
            raise trouble
        async with self._database.connection() as connection:
            claims = await self._owner_fences(connection)
        jobs = dict(zip(self._claims, self._jobs, strict=True))
        rounds = {id: job.round for id, job in jobs.items()}
        async with fences.purging(self._database, claims, rounds) as purge:
            if purge.todo:
                todo = await self._with_names([jobs[id] for id in purge.todo])
                async with watching(purge.connection, self.plan, todo.jobs):
                    counts = await todo._delete(purge.connection)
                purge.results.update(zip(purge.todo, counts, strict=True))
        # Also for a job with stored counts, whose worker may have died just here.
        if purge.results and self._now.plan.refreshed:
            async with reading(self._database) as connection:
                await views.refresh(connection, self._now.plan.refreshed)
        return [
            self._purged(purge.results[id] | await self._objects.delete(job))
            if id in purge.results
            else FenceLost()
            for id, job in zip(self._claims, self._jobs, strict=True)
        ]

    async def readback(self) -> Results[Counts]:
        """Count each job's remaining rows, or give the reason why a count would prove nothing."""
        keys = await ParentKeys(self._jobs, self._inspection.keyed).load()
        named = await self._with_names(self._jobs)
        async with reading(self._database) as connection:
            await keys.stage(connection)
            look = await named._inspection.look(connection, keys.source())
            counts = await look.count()
            _merge(counts, await self._decoded.count(connection))
            statements = await look.statements()
            troubles = dict(reversed(await look.failed_checks(None)))
            await connection.execute(KEPT_PLANS)
            # Last, so that the fences and guards are known to have outlasted the count.
            standing = await fences.standing(connection, await self._owner_fences(connection))
            async for claims in self._key_fences(keys, keys.spaces):
                standing -= set(claims) - await fences.standing(connection, claims)
            await self._require_unchanged(connection)
            await self._plans.require_guards(connection, self._now)
        troubles |= dict(self._inspection.respelled())
        for n, (job, own, said) in enumerate(zip(self._jobs, counts, statements, strict=True), 1):
            own |= await self._objects.count(job)
            lost = await keys.lost(n, self.plan)
            job.statements.extend([*said, *self._decoded.statements, *lost])
        return [
            troubles.get(n) or (counts[n - 1] if id in standing else FenceLost())
            for n, id in enumerate(self._claims, 1)
        ]

    @property
    def _numbers(self) -> range:
        return range(1, len(self._jobs) + 1)

    async def _with_names(self, jobs: Sequence[Job]) -> JobBatch:
        """A batch of these jobs that knows the people's names, if a rule would redact them."""
        if any(bound.mapping.redact for bound in self._tables):
            jobs = [await names.recalled(job) for job in jobs]
        elif jobs is self._jobs:
            return self
        return JobBatch(self._plans, self._now, jobs, self._peers)

    def _purged(self, counts: Counts) -> Purged:
        """Tell the rules that anonymise from those that delete."""
        updates = {bound.name for bound in self._now.plan.purged if bound.mapping.changed}
        return Purged(
            {name: n for name, n in counts.items() if name not in updates},
            anonymised={name: n for name, n in counts.items() if name in updates},
        )

    async def _holds(self) -> Holds:
        return Holds(self._now.plan, await self._jobs[0].held())

    async def _owner_fences(self, connection: Connection) -> dict[UUID, list[Fence]]:
        found = await owner_fences(connection, self._now.plan, self._targets)
        return dict(zip(self._claims, found, strict=True))

    async def _key_fences(
        self, keys: ParentKeys, spaces: Collection[str]
    ) -> AsyncIterator[dict[UUID, list[Fence]]]:
        """Yield the fences on these spaces' noted keys, by claim, some thousands at a time."""
        claims: dict[UUID, list[Fence]] = defaultdict(list)
        size = 0
        for space, bound in keys.spaces.items():
            if space not in spaces or bound.mapping.keep_shared:
                continue
            async for job, page in keys.pages(space):
                members = (key[0] for key in page)
                claims[self._claims[job - 1]] += key_fences(bound, self._targets[job - 1], members)
                if (size := size + len(page)) >= _FENCES_AT_ONCE:
                    yield claims
                    claims, size = defaultdict(list), 0
        if claims:
            yield claims

    async def _fence_keys(
        self, keys: ParentKeys, spaces: Collection[str], *, all_new: bool = False
    ) -> None:
        """Raise the missing fences on noted keys. Raising one again would restart its drain."""
        async for claims in self._key_fences(keys, spaces):
            standing: set[UUID] = set()
            if not all_new:
                async with self._database.connection() as connection:
                    standing = await fences.standing(connection, claims)
            if lacking := {id: claims[id] for id in claims.keys() - standing}:
                await fences.raise_fences(self._database, lacking)

    async def _awaited(
        self, keys: ParentKeys, owners: dict[UUID, list[Fence]]
    ) -> dict[UUID, list[Fence]]:
        """Return all the fences whose earlier writers a drain must wait for."""
        waits = {id: set(own) for id, own in owners.items()}
        if keys.in_memory:
            async for claims in self._key_fences(keys, keys.spaces):
                for id, page in claims.items():
                    waits[id].update(page)
        else:
            # With too many keys to list, wait for every writer of their tables.
            for space, bound in keys.spaces.items():
                for job in () if bound.mapping.keep_shared else keys.jobs_in[space]:
                    waits[self._claims[job - 1]].add(Fence(space, space, None))
        return {id: sorted(own, key=lambda fence: fence.name) for id, own in waits.items()}

    async def _note_keys(self, keys: ParentKeys, holds: Holds, troubles: Troubles) -> set[str]:
        """Note the next level of keys, and return the key spaces that gained some.

        A job that something blocks gets all that does, at once, in `troubles`.
        """
        async with reading(self._database) as connection:
            await keys.stage(connection)
            source = keys.source()
            look = await self._inspection.look(connection, source)
            blocks: Found = []
            unnoted: dict[BoundTable, set[int]] = defaultdict(set)
            for job, trouble in await look.failed_checks(holds):
                if not isinstance(trouble, key_checks.UnnotedKeys):
                    blocks.append((job, trouble))
                elif job not in troubles and job not in dict(blocks):
                    unnoted[trouble.bound].add(job)
            if blocks:
                # Such a job's keys are not all noted, so its other troubles are looked for live.
                live = await self._inspection.look(connection, None)
                found = await live.failed_checks(holds) + await live.foreign_keys(holds)
                troubles |= (
                    _by_job(blocks) | _by_job([f for f in found if f[0] in dict(blocks)]) | troubles
                )
            for bound, jobs in unnoted.items():
                query = Query(self._targets, source)
                new = key_checks.new_keys(query, self.plan, bound)
                await keys.note(connection, bound, jobs, new, query.arguments)
            if not unnoted and len(troubles) < len(self._jobs):
                troubles |= _by_job(await look.foreign_keys(holds)) | troubles
                make_query = partial(Query, self._targets, source)
                await self._objects.note(connection, make_query, self._jobs)
        return {bound.key_space for bound in unnoted}

    async def _delete(self, connection: Connection) -> list[Counts]:
        """Check and delete in the purge's transaction. One failed check raises for all jobs."""
        keys = await ParentKeys(self._jobs, self._inspection.keyed).load()
        await connection.execute(TUNING)
        await keys.stage(connection)
        source = keys.source()
        look = await self._inspection.look(connection, source)
        make_query = partial(Query, self._targets, source)
        await shared.lock(connection, make_query, look.tables)
        await lock_writable(connection, make_query, look.tables)
        holds = await self._holds()
        for _, trouble in await look.failed_checks(holds):
            raise trouble
        for _, trouble in await look.foreign_keys(holds, lock=True):
            raise trouble
        make_query = partial(make_query, await shared.unshared(connection, make_query, look.tables))
        await self._objects.note(connection, make_query, self._jobs)
        counts = self._inspection.zeros()
        for bound, job, count in await purge_tables(
            connection, self.plan, make_query, self._tables, look.tables
        ):
            counts[job - 1][bound.name] += count
        _merge(counts, await self._decoded.delete(connection))
        await connection.execute(KEPT_PLANS)
        # The deletes now hold their locks, so no foreign key can be added behind this check.
        await self._require_unchanged(connection)
        return counts

    async def _require_unchanged(self, connection: Connection) -> None:
        """Raise StoreUnavailable if the tables have changed since this step was planned."""
        if await self._plans.read(connection) is not self._now:
            raise StoreUnavailable("the tables were altered during this step; it is run again")


def _merge(counts: list[Counts], more: list[Counts]) -> None:
    for own, others in zip(counts, more, strict=True):
        own |= others


def _by_job(found: Found) -> Troubles:
    """Give each job one block, which names all of its troubles."""
    troubles = defaultdict(list)
    for job, trouble in found:
        troubles[job].append(trouble)
    return {job: together(own) for job, own in troubles.items()}
