"""The parent keys that some jobs have noted, held in bounded memory."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial

from delenda.ledger.database import Connection
from delenda.stores.base import Job
from delenda.stores.postgres.plan import Bound
from delenda.stores.postgres.rows import Query

IN_MEMORY = 20_000
"""More keys than this are streamed from the notes, through a temporary table."""
PAGE = 2_000
_AT_ONCE = 4

Key = list[str]
"""The key as its fence names it, then the spelling of each of its columns."""


class Keys:
    def __init__(self, jobs: Sequence[Job], tables: Sequence[Bound]) -> None:
        self.jobs = jobs
        self.spaces = {bound.key_space: bound for bound in tables if bound.parent}
        self.in_memory = True
        self._held: dict[str, dict[tuple[int, str], Key]] = {space: {} for space in self.spaces}

    async def load(self) -> Keys:
        numbers = range(1, len(self.jobs) + 1)
        await _all(partial(self._load, space, job) for space in self.spaces for job in numbers)
        return self

    async def note(self, space: str, pages: Mapping[int, Sequence[Key]]) -> None:
        await _all(
            partial(self.jobs[job - 1].notes.add, space, [json.dumps(key) for key in keys])
            for job, keys in pages.items()
        )
        for job, keys in pages.items():
            self._hold(space, job, keys)

    async def pages(self, space: str) -> AsyncIterator[list[tuple[int, Key]]]:
        if self.in_memory:
            if self._held[space]:
                yield [(job, key) for (job, _), key in self._held[space].items()]
            return
        for number, job in enumerate(self.jobs, 1):
            async for page in job.notes.pages(space):
                yield [(number, json.loads(value)) for value in page]

    async def stage(self, connection: Connection) -> None:
        """Make the keys usable by this transaction's statements."""
        if self.in_memory:
            return
        for space, bound in self.spaces.items():
            table, columns = _table(space), ", ".join(f"{c} text" for c in _columns(bound))
            await connection.execute(
                f"CREATE TEMPORARY TABLE {table} (job integer, {columns}) ON COMMIT DROP"
            )
            async for page in self.pages(space):
                records = [(job, *key) for job, key in page]
                await connection.copy_records_to_table(
                    table, schema_name="pg_temp", records=records
                )
            await connection.execute(f"ANALYZE pg_temp.{table}")

    def source(self) -> _Held | _Staged:
        """The keys as they now are, for `Query`. Later notes do not change it."""
        if not self.in_memory:
            return _Staged()
        return _Held({space: list(held.items()) for space, held in self._held.items()})

    async def _load(self, space: str, job: int) -> None:
        if self.in_memory:
            async for page in self.jobs[job - 1].notes.pages(space):
                self._hold(space, job, [json.loads(value) for value in page])
                if not self.in_memory:
                    return

    def _hold(self, space: str, job: int, keys: Sequence[Key]) -> None:
        if self.in_memory:
            self._held[space].update(((job, key[0]), key) for key in keys)
            if sum(map(len, self._held.values())) > IN_MEMORY:
                self.in_memory, self._held = False, {}


class _Held:
    def __init__(self, held: dict[str, list[tuple[tuple[int, str], Key]]]) -> None:
        self._held = held

    def relation(self, query: Query, bound: Bound) -> str:
        space, columns = bound.key_space, _columns(bound)
        held = self._held[space]
        arrays = [query.parameter((space, "job"), [job for (job, _), _ in held], "integer[]")]
        for n, column in enumerate(columns):
            arrays.append(query.parameter((space, column), [key[n] for _, key in held], "text[]"))
        return f"(SELECT * FROM unnest({', '.join(arrays)}) AS k (job, {', '.join(columns)}))"


class _Staged:
    def relation(self, query: Query, bound: Bound) -> str:
        # Two workers may have noted the same key in different pages.
        return f"(SELECT DISTINCT * FROM pg_temp.{_table(bound.key_space)})"


async def _all(calls: Iterable[Callable[[], Awaitable[None]]]) -> None:
    """Make the calls, a few at a time."""
    waiting = iter(calls)

    async def work() -> None:
        for call in waiting:
            await call()

    for error in await asyncio.gather(*(work() for _ in range(_AT_ONCE)), return_exceptions=True):
        if error:
            raise error


def _columns(bound: Bound) -> list[str]:
    return ["member", *(f"part{n}" for n in range(len(bound.link)))]


def _table(space: str) -> str:
    return "delenda_" + space.replace(" ", "_")
