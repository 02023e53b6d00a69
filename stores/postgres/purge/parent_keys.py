"""The keys of the targets' parent rows, by which their `via` children are found.

The drain writes each key to its job's notes, sealed in the ledger. Children can then be purged and
read back after their parent has gone, and by another worker.

Up to IN_MEMORY keys are passed to a statement as arrays. Past that, each transaction copies them
page by page into a temporary table, so a worker's memory does not grow with the target.
"""

from __future__ import annotations

import asyncio
import json
from collections import defaultdict
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Collection,
    Iterable,
    Sequence,
)
from functools import partial

from delenda.database.pool import Connection
from delenda.model.statement import Statement
from delenda.stores.base import Job
from delenda.stores.kit.carrying import carried, dropped
from delenda.stores.postgres.schema.plan import KEYS, BoundTable, Plan
from delenda.stores.postgres.schema.rows import Query

IN_MEMORY = 20_000
"""More keys than this are streamed from the notes, through a temporary table."""
PAGE = 2_000
_AT_ONCE = 4
_DROPPED = (
    "the parent keys that an earlier mapping found were dropped, so rows under them may remain, "
    "and are not fenced"
)

Key = list[str]
"""The key as its fence names it, then the spelling of each of its columns."""


class ParentKeys:
    """The noted keys of some jobs, by key space. Jobs are numbered from 1."""

    def __init__(self, jobs: Sequence[Job], tables: Sequence[BoundTable]) -> None:
        self.jobs = jobs
        self.spaces = {bound.key_space: bound for bound in tables if bound.parent}
        self.in_memory = True
        self.jobs_in: dict[str, set[int]] = {space: set() for space in self.spaces}
        """By key space, the jobs that have keys in it."""
        self._held: dict[str, dict[tuple[int, str], Key]] = {space: {} for space in self.spaces}
        self._names: dict[int, set[str]] = {}

    async def load(self) -> ParentKeys:
        """Read the jobs' notes, stopping once they are too many to hold."""
        numbers = range(1, len(self.jobs) + 1)
        await _all(partial(self._list, job) for job in numbers if self.spaces)
        await _all(
            partial(self._load, space, job) for space, jobs in self.jobs_in.items() for job in jobs
        )
        return self

    async def note(
        self,
        connection: Connection,
        bound: BoundTable,
        jobs: Collection[int],
        sql: str,
        arguments: Sequence[object],
    ) -> None:
        """Add the keys that a query finds to these jobs' notes, which outlast this worker."""
        space, key = bound.key_space, f"json_build_array({', '.join(_columns(bound))})::text"
        cursor = await connection.cursor(f"SELECT job, {key} FROM ({sql}) AS k", *arguments)
        while rows := await cursor.fetch(PAGE):
            pages = defaultdict(list)
            for job, found in rows:
                if job in jobs:
                    pages[job].append(found)
            await _all(partial(self.jobs[job - 1].notes.add, space, p) for job, p in pages.items())
            for job, page in pages.items():
                self._hold(space, job, page)

    async def pages(self, space: str) -> AsyncIterator[tuple[int, list[Key]]]:
        """Yield a key space's keys, a job's at a time, from memory or else from the notes."""
        if self.in_memory:
            by_job = defaultdict(list)
            for (job, _), key in self._held[space].items():
                by_job[job].append(key)
            for job, keys in by_job.items():
                yield job, keys
            return
        for number in sorted(self.jobs_in[space]):
            async for page in self.jobs[number - 1].notes.pages(space):
                yield number, _parsed(page)

    async def stage(self, connection: Connection) -> None:
        """Copy the keys into this transaction's temporary tables, unless they are in memory."""
        if self.in_memory:
            return
        for space, bound in self.spaces.items():
            table, columns = _table(space), ", ".join(f"{c} text" for c in _columns(bound))
            await connection.execute(
                f"CREATE TEMPORARY TABLE {table} (job integer, {columns}) ON COMMIT DROP"
            )
            async for job, page in self.pages(space):
                records = [(job, *key) for key in page]
                await connection.copy_records_to_table(
                    table, schema_name="pg_temp", records=records
                )
            await connection.execute(f"ANALYZE pg_temp.{table}")

    def source(self) -> _Held | _Staged:
        """Return the keys as they now are, for `Query`. Later notes do not change the result."""
        if not self.in_memory:
            return _Staged({space for space, jobs in self.jobs_in.items() if jobs})
        return _Held({space: list(held.items()) for space, held in self._held.items()})

    async def lost(self, job: int, plan: Plan) -> list[Statement]:
        """State the job's keys that `setup` dropped, or that an edit left behind without it."""
        names, notes = self._names.get(job, set()), self.jobs[job - 1].notes
        subjects: set[str] = set()
        for space in (name for name in names if name.startswith(KEYS)):
            followed = any(bound.parent and bound.key_space == space for bound in plan.tables)
            if dropped(space) in names or not (followed or carried(space) in names):
                tables = [table async for page in notes.pages(dropped(space)) for table in page]
                subjects.update(tables or ["the tables mapped with via"])
        return [Statement(kind="dropped", subject=s, text=_DROPPED) for s in sorted(subjects)]

    async def _list(self, job: int) -> None:
        self._names[job] = await self.jobs[job - 1].notes.names()
        for space in self.spaces.keys() & self._names[job]:
            self.jobs_in[space].add(job)

    async def _load(self, space: str, job: int) -> None:
        if self.in_memory:
            async for page in self.jobs[job - 1].notes.pages(space):
                self._hold(space, job, page)
                if not self.in_memory:
                    return

    def _hold(self, space: str, job: int, page: Sequence[str]) -> None:
        self.jobs_in[space].add(job)
        if self.in_memory:
            self._held[space].update(((job, key[0]), key) for key in _parsed(page))
            if sum(map(len, self._held.values())) > IN_MEMORY:
                self.in_memory, self._held = False, {}


class _Held:
    def __init__(self, held: dict[str, list[tuple[tuple[int, str], Key]]]) -> None:
        self._held = held

    def relation(self, query: Query, bound: BoundTable) -> str:
        """Build `(SELECT * FROM unnest($1::integer[], …) AS k (job, member, part0))`."""
        space, columns = bound.key_space, _columns(bound)
        held = self._held[space]
        arrays = [query.parameter((space, "job"), [job for (job, _), _ in held], "integer[]")]
        for n, column in enumerate(columns):
            arrays.append(query.parameter((space, column), [key[n] for _, key in held], "text[]"))
        return f"(SELECT * FROM unnest({', '.join(arrays)}) AS k (job, {', '.join(columns)}))"

    def has(self, bound: BoundTable) -> bool:
        return bool(self._held[bound.key_space])


class _Staged:
    def __init__(self, spaces: set[str]) -> None:
        self._spaces = spaces

    def relation(self, query: Query, bound: BoundTable) -> str:
        # A key that two workers noted comes twice, which can only raise a readback's count.
        return f"pg_temp.{_table(bound.key_space)}"

    def has(self, bound: BoundTable) -> bool:
        return bound.key_space in self._spaces


def _parsed(page: Sequence[str]) -> list[Key]:
    keys: list[Key] = json.loads(f"[{','.join(page)}]")
    return keys


async def _all(calls: Iterable[Callable[[], Awaitable[None]]]) -> None:
    """Make the calls, a few at a time."""
    waiting = iter(calls)

    async def work() -> None:
        for call in waiting:
            await call()

    for error in await asyncio.gather(*(work() for _ in range(_AT_ONCE)), return_exceptions=True):
        if error:
            raise error


def _columns(bound: BoundTable) -> list[str]:
    return ["member", *(f"part{n}" for n in range(len(bound.link)))]


def _table(space: str) -> str:
    return "delenda_" + space.replace(" ", "_")
