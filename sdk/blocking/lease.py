"""A lease for a thread: a task on the client's loop holds and renews it meanwhile."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from typing import Any

from delenda.blocking.loop import ClientLoop
from delenda.lease import Lease, held_by_caller
from delenda.model.errors import LeaseLost, WrongState


class _Holder:
    def __init__(self, leasing: AbstractAsyncContextManager[Lease]) -> None:
        self._leasing = leasing

    async def take(self) -> Lease:
        self._taken: asyncio.Future[Lease] = asyncio.Future()
        self._leave = asyncio.Event()
        self._task = asyncio.create_task(self._hold())
        either: list[asyncio.Future[Any]] = [self._taken, self._task]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self._leave.set()
            raise
        if self._task.done():
            await self._task
        return self._taken.result()

    async def give_back(self) -> None:
        self._leave.set()
        await self._task

    async def _hold(self) -> None:
        async with self._leasing as lease:
            self._taken.set_result(lease)
            await self._leave.wait()


@contextmanager
def hold_lease(loop: ClientLoop, leasing: AbstractAsyncContextManager[Lease]) -> Iterator[Lease]:
    holder = _Holder(leasing)
    lease = loop.run(holder.take())
    try:
        with held_by_caller(lease):
            yield lease
    except BaseException:
        with suppress(LeaseLost, WrongState):  # the caller's own error says more
            loop.run(holder.give_back())
        raise
    if loop.is_ours:
        loop.run(holder.give_back())
