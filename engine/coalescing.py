"""Lets requests that reach a step together take it as one batch, as a group commit does.

It saves the worker and PostgreSQL much of their work under load; a lone request waits for nobody.
`benchmarks/deletions.py coalescing` measures a worker with it against one without.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from delenda.model.steps import StepResult

StepResults = Mapping[UUID, StepResult]

PATIENCE_SECONDS = 0.25
"""How long a group waits for the one before it, which a large target may be holding up."""


@dataclass
class _Group:
    ids: list[UUID] = field(default_factory=list)
    results: StepResults = field(default_factory=dict)
    done: asyncio.Event = field(default_factory=asyncio.Event)


class SharedStep:
    """The first to arrive does the work. Those who arrive while it waits its turn go with it."""

    def __init__(self, work: Callable[[Sequence[UUID]], Awaitable[StepResults]]) -> None:
        self._work = work
        self._forming: _Group | None = None
        self._latest: _Group | None = None

    async def take(self, batch_id: UUID) -> StepResult:
        """If the work fails, it is cut short for the others, and each tries again by itself."""
        if group := self._forming:
            group.ids.append(batch_id)
            await group.done.wait()
        else:
            group = _Group([batch_id])
            try:
                await self._wait_turn(group)
                group.results = await self._work(group.ids)
            finally:
                group.done.set()
        return group.results.get(batch_id, StepResult(cut_short=True))

    async def _wait_turn(self, group: _Group) -> None:
        before, self._latest, self._forming = self._latest, group, group
        try:
            if before:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await before.done.wait()
        except TimeoutError:
            pass
        finally:
            self._forming = None
