"""Fence, drain, purge and readback, for jobs whose targets have one shape."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from uuid import UUID

from delenda.ledger.database import Connection, Database
from delenda.ledger.guard import fences
from delenda.ledger.guard.fences import Fence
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
from delenda.stores.postgres import doubts
from delenda.stores.postgres.guards import key_fence, owner_fences
from delenda.stores.postgres.keys import PAGE, Keys
from delenda.stores.postgres.layout import Layout, Reading
from delenda.stores.postgres.plan import Bound
from delenda.stores.postgres.purge import purge_group
from delenda.stores.postgres.rows import KeySource, Query, applies

# A plan must suit the number of keys in hand. And a time limit that the database sets for its
# application would stop a large purge every time.
TUNING = """
SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL statement_timeout = 0;
SELECT set_config('transaction_timeout', '0', true)  -- from PostgreSQL 17
WHERE current_setting('transaction_timeout', true) <> '0'
"""
# The guard's and the catalog's queries take longer to plan than to run.
_KEEP_PLANS = "SET LOCAL plan_cache_mode = auto"

Troubles = dict[int, StoreError]
"""By the job's number, which counts from 1."""


@asynccontextmanager
async def reading(database: Database) -> AsyncIterator[Connection]:
    """A transaction in which a policy gives an error, never fewer rows."""
    async with database.transaction() as connection:
        await connection.execute(f"{fences.LOCK_TIMEOUT}; SET LOCAL row_security = off; {TUNING}")
        yield connection


class Batch:
    """A step returns a result for each job, or raises for all of them."""

    def __init__(self, layout: Layout, now: Reading, jobs: Sequence[Job]) -> None:
        self._layout = layout
        self._database = layout.database
        self._now = now
        self._jobs = jobs
        self._targets = [job.target for job in jobs]
        self._claims = [fences.claim_id(job.request_id, layout.store) for job in jobs]
        self._tables = [bound for bound in now.plan.purged if applies(bound, jobs[0].target)]
        self._cascades = now.cascades(jobs[0].target)
        for problem in (*now.access_problems, *self._cascades.problems):
            raise problem

    async def fence(self) -> Results[None]:
        troubles = self._respelled()
        async with self._database.connection() as connection:
            await self._layout.require_guards(connection, self._now)
            claims = await self._owner_fences(connection)
        query = Query(self._targets)
        if look_alikes := list(doubts.look_alikes(query, self._tables)):
            async with reading(self._database) as connection:
                troubles = dict(await doubts.find(connection, query, look_alikes)) | troubles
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
        keys = await Keys(self._jobs, self._tables).load()
        async with self._database.connection() as connection:
            owners = await self._owner_fences(connection)
        troubles: Troubles = {}
        while True:
            claims = await self._fence_keys(keys, owners)
            pending = {id: claims[id] for n, id in enumerate(self._claims, 1) if n not in troubles}
            waiting = await fences.drain(self._database, pending)
            for n, id in enumerate(self._claims, 1):
                if id in waiting:
                    troubles[n] = StillDraining(waiting[id])
            if len(troubles) == len(self._jobs) or not await self._note_keys(keys, troubles):
                return [troubles.get(n) for n in self._numbers]

    async def purge(self) -> Results[Purged]:
        for trouble in self._respelled().values():
            raise trouble
        async with self._database.connection() as connection:
            claims = await self._owner_fences(connection)
        rounds = {id: job.round for id, job in zip(self._claims, self._jobs, strict=True)}
        async with fences.purging(self._database, claims, rounds) as purge:
            jobs = dict(zip(self._claims, self._jobs, strict=True))
            if purge.todo:
                todo = Batch(self._layout, self._now, [jobs[id] for id in purge.todo])
                counts = await todo._delete(purge.connection)
                purge.results.update(zip(purge.todo, counts, strict=True))
        return [
            Purged(purge.results[id]) if id in purge.results else FenceLost() for id in self._claims
        ]

    async def readback(self) -> Results[Counts]:
        keys = await Keys(self._jobs, self._tables).load()
        async with reading(self._database) as connection:
            await keys.stage(connection)
            counts = await self.count(connection, keys.source())
            troubles = dict(reversed(await self._doubts(connection, keys.source())))
            await connection.execute(_KEEP_PLANS)
            # Last, so that the fences and guards are known to have outlasted the count.
            standing = await fences.standing(connection, await self._owner_fences(connection))
            async for claims in self._key_fences(keys):
                standing -= set(claims) - await fences.standing(connection, claims)
            await self._require_unchanged(connection)
            await self._layout.require_guards(connection, self._now)
        troubles |= self._respelled()
        return [
            troubles.get(n) or (counts[n - 1] if id in standing else FenceLost())
            for n, id in enumerate(self._claims, 1)
        ]

    async def count(self, connection: Connection, keys: KeySource | None) -> list[Counts]:
        query = Query(self._targets, keys)
        branches = []
        for n, bound in enumerate(self._tables):
            rows = query.pending(bound, "r")
            # Followed live, a row is met once for each of its parents.
            once = "*" if keys or not bound.parent else "DISTINCT (r.tableoid, r.ctid)"
            source = rows.sql(f"{bound.sql} AS r")
            branches.append(f"SELECT {n}, {rows.job}, count({once}) FROM {source} GROUP BY 2")
        counts = self._zeros()
        if branches:
            found = await connection.fetch(" UNION ALL ".join(branches), *query.arguments)
            for n, job, count in found:
                counts[job - 1][self._tables[n].name] += count
        return counts

    async def objections(self, connection: Connection) -> list[StoreError]:
        """What would block these jobs, as far as can be seen without fencing them."""
        found = await self._doubts(connection, None)
        return [*self._respelled().values(), *(trouble for _, trouble in found)]

    @property
    def _numbers(self) -> range:
        return range(1, len(self._jobs) + 1)

    def _zeros(self) -> list[Counts]:
        return [{bound.name: 0 for bound in self._tables} for _ in self._jobs]

    def _respelled(self) -> Troubles:
        found = (doubts.respelled(self._tables, target) for target in self._targets)
        return {n: trouble for n, trouble in enumerate(found, 1) if trouble}

    async def _owner_fences(self, connection: Connection) -> dict[UUID, list[Fence]]:
        found = await owner_fences(connection, self._now.plan, self._targets)
        return dict(zip(self._claims, found, strict=True))

    async def _key_fences(self, keys: Keys) -> AsyncIterator[dict[UUID, list[Fence]]]:
        for space, bound in keys.spaces.items():
            async for page in keys.pages(space):
                claims = defaultdict(list)
                for job, key in page:
                    fence = key_fence(bound, self._targets[job - 1], key[0])
                    claims[self._claims[job - 1]].append(fence)
                yield claims

    async def _fence_keys(
        self, keys: Keys, owners: dict[UUID, list[Fence]]
    ) -> dict[UUID, list[Fence]]:
        """Raise what is not yet up, and return all that a drain must wait for."""
        waits = {id: set(own) for id, own in owners.items()}
        async for claims in self._key_fences(keys):
            async with self._database.connection() as connection:
                standing = await fences.standing(connection, claims)
            if lacking := {id: claims[id] for id in claims.keys() - standing}:
                await fences.raise_fences(self._database, lacking)
            for id, page in claims.items():
                # With too many keys to list, wait for every writer of their tables.
                space = page[0].space
                waits[id].update(page if keys.in_memory else [Fence(space, space, None)])
        return {id: sorted(own, key=lambda fence: fence.name) for id, own in waits.items()}

    async def _note_keys(self, keys: Keys, troubles: Troubles) -> bool:
        """Note the next level of keys, and say whether there were any. Adds to `troubles`."""
        if not (keys.spaces or self._cascades or self._possible_doubts(Query(self._targets))):
            return False
        async with reading(self._database) as connection:
            await keys.stage(connection)
            source = keys.source()
            unnoted: dict[Bound, set[int]] = defaultdict(set)
            for job, trouble in await self._doubts(connection, source):
                if not isinstance(trouble, doubts.UnnotedKeys):
                    troubles.setdefault(job, trouble)
                elif job not in troubles:
                    unnoted[trouble.bound].add(job)
            for bound, jobs in unnoted.items():
                query = Query(self._targets, source)
                sql = f"{doubts.new_keys(query, bound)} ORDER BY 1, 2"
                cursor = await connection.cursor(sql, *query.arguments)
                while rows := await cursor.fetch(PAGE):
                    pages = defaultdict(list)
                    for job, *key in rows:
                        if job in jobs:
                            pages[job].append(key)
                    await keys.note(bound.key_space, pages)
            if not unnoted:
                for taken in await self._cascades.find(connection, self._targets, source):
                    if taken.refusal:
                        troubles.setdefault(taken.job, taken.refusal)
        return bool(unnoted)

    async def _doubts(
        self, connection: Connection, keys: KeySource | None
    ) -> list[tuple[int, StoreError]]:
        query = Query(self._targets, keys)
        return await doubts.find(connection, query, self._possible_doubts(query))

    def _possible_doubts(self, query: Query) -> list[doubts.Doubt]:
        return [
            *doubts.look_alikes(query, self._tables),
            *doubts.orphans(query, self._now.plan.purged),
            *doubts.about_keys(query, self._tables),
        ]

    async def _delete(self, connection: Connection) -> list[Counts]:
        keys = await Keys(self._jobs, self._tables).load()
        await connection.execute(TUNING)
        await keys.stage(connection)
        source = keys.source()
        for _, trouble in await self._doubts(connection, source):
            raise trouble
        for taken in await self._cascades.find(connection, self._targets, source, lock=True):
            if taken.refusal:
                raise taken.refusal
        counts = self._zeros()
        for group in self._now.plan.order:
            if tables := [bound for bound in group if bound in self._tables]:
                make_query = partial(Query, self._targets, source)
                for bound, job, count in await purge_group(
                    connection, self._now.plan.catalog, make_query, tables
                ):
                    counts[job - 1][bound.name] += count
        await connection.execute(_KEEP_PLANS)
        # The deletes now hold their locks, so no foreign key can be added behind this check.
        await self._require_unchanged(connection)
        return counts

    async def _require_unchanged(self, connection: Connection) -> None:
        if await self._layout.read(connection) is not self._now:
            raise StoreUnavailable("the tables were altered during this step; it is run again")
