"""The requests that wait for a store's search, their answers, and the lease on its passes.

The lease only saves work. Two passes at once would both give true answers.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from delenda.database.pool import Database
from delenda.database.sql import queries
from delenda.model.errors import Unavailable
from delenda.model.statement import Statement
from delenda.model.status import Value

SQL = queries(__file__)

LEASE = timedelta(seconds=15)

_MOST_IN_A_PASS = 20_000


class Answer(Value):
    statements: tuple[Statement, ...] = ()
    code: str | None = None
    """With `hint`, why the request cannot be signed."""
    hint: str = ""


@dataclass(frozen=True)
class Queued:
    rules: str
    progress: str
    answer: Answer | None
    age: float | None
    """Seconds since it was answered."""


class NextPass(NamedTuple):
    running_for: float | None = None
    """Seconds since the pass that now runs began."""
    due_in: float = 0


@dataclass
class Turn:
    """The right to run a pass. Only one that is `finished` postpones the next."""

    finished: bool = False


class SearchQueue:
    def __init__(self, database: Database, store: str, rules: str, every_seconds: float) -> None:
        self._database = database
        self._store = store
        self.rules = rules
        self._every = every_seconds

    async def entries(self, ids: Sequence[UUID]) -> dict[UUID, Queued]:
        async with self._database.connection() as connection:
            rows = await connection.fetch(SQL["entries"], self._store, ids)
        return {
            id: Queued(rules, progress, None if answer is None else Answer(**answer), age)
            for id, rules, progress, answer, age in rows
        }

    async def join(self, progress: Mapping[UUID, str]) -> None:
        """Queue these requests for a pass that has yet to begin, and drop their earlier answers."""
        await self._execute("join", self.rules, [*progress], [*progress.values()])

    async def waiting(self) -> dict[UUID, UUID]:
        """The tickets of the unanswered requests that queued under these rules, by request."""
        await self._execute("forget_ended")
        async with self._database.connection() as connection:
            rows = await connection.fetch(SQL["waiting"], self._store, self.rules, _MOST_IN_A_PASS)
        return {row["request_id"]: row["ticket"] for row in rows}

    async def answer(self, tickets: Mapping[UUID, UUID], answers: Mapping[UUID, Answer]) -> None:
        texts = [answer.model_dump_json() for answer in answers.values()]
        await self._execute("answer", [*answers], [tickets[id] for id in answers], texts)

    async def next_pass(self) -> NextPass:
        async with self._database.connection() as connection:
            row = await connection.fetchrow(SQL["next_pass"], self._store, self._every)
        return NextPass(*row) if row else NextPass()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[Turn | None]:
        """Hold the lease; or give None if a pass is running, or the last began too recently."""
        runner, turn = uuid4(), Turn()
        async with self._database.connection() as connection:
            claimed = await connection.fetchval(
                SQL["claim"], self._store, runner, LEASE, timedelta(seconds=self._every)
            )
        if not claimed:
            yield None
            return
        renewing = asyncio.create_task(self._renew(runner))
        try:
            yield turn
        finally:
            renewing.cancel()
            await self._execute("release", runner, turn.finished)

    async def _renew(self, runner: UUID) -> None:
        while True:
            await asyncio.sleep(LEASE.total_seconds() / 3)
            with suppress(Unavailable):
                await self._execute("renew", runner, LEASE)

    async def _execute(self, query: str, *arguments: object) -> None:
        async with self._database.connection() as connection:
            await connection.execute(SQL[query], self._store, *arguments)
