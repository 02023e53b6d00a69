"""The four steps, as Temporal activities. Each reads its work from the ledger."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from uuid import UUID

from temporalio import activity

from delenda.activities import fence, purge, reconcile
from delenda.activities.batch import Batch
from delenda.activities.metrics import STEP_SECONDS
from delenda.activities.runtime import Runtime
from delenda.ledger import requests
from delenda.model import steps
from delenda.model.errors import ConfigError
from delenda.model.status import Blocked
from delenda.model.steps import Step, StepResult

QUICK_SECONDS = 2
_HEARTBEAT_SECONDS = 1
_CONFIG_PAUSE_SECONDS = 15


class DeletionActivities:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def all(self) -> list[Callable[[Step], Awaitable[StepResult]]]:
        return [self.fence, self.drain, self.purge, self.reconcile]

    @activity.defn(name=steps.FENCE)
    async def fence(self, step: Step) -> StepResult:
        async def work(batch: Batch) -> StepResult:
            await fence.fence(batch)
            return StepResult()

        return await self._take("fence", step, work)

    @activity.defn(name=steps.DRAIN)
    async def drain(self, step: Step) -> StepResult:
        async def work(batch: Batch) -> StepResult:
            await fence.drain(batch)
            return StepResult()

        return await self._take("drain", step, work)

    @activity.defn(name=steps.PURGE)
    async def purge(self, step: Step) -> StepResult:
        async def work(batch: Batch) -> StepResult:
            return StepResult(cut_short=not await purge.purge(batch, quick=step.quick))

        return await self._take("purge", step, work)

    @activity.defn(name=steps.RECONCILE)
    async def reconcile(self, step: Step) -> StepResult:
        async def work(batch: Batch) -> StepResult:
            return StepResult(pause_seconds=await reconcile.reconcile(batch))

        return await self._take("reconcile", step, work)

    async def _take(
        self, name: str, step: Step, work: Callable[[Batch], Awaitable[StepResult]]
    ) -> StepResult:
        batch_id = UUID(step.batch_id)
        limit = asyncio.timeout(QUICK_SECONDS if step.quick else None)
        try:
            with STEP_SECONDS.labels(name).time():
                async with limit, heartbeating():
                    return await work(await self._load(batch_id))
        except ConfigError as error:
            return await self._block_all(batch_id, error)
        except TimeoutError:
            if limit.expired():
                return StepResult(cut_short=True)
            raise

    async def _load(self, batch_id: UUID) -> Batch:
        async with self._runtime.ledger.database.connection() as connection:
            loaded = await requests.with_work(connection, batch_id)
        return Batch(self._runtime, self._runtime.registry.current(), batch_id, loaded)

    async def _block_all(self, batch_id: UUID, error: ConfigError) -> StepResult:
        """With a broken file or keys nothing can be done, except to say so."""
        ledger = self._runtime.ledger
        async with ledger.database.connection() as connection:
            loaded = await requests.with_work(connection, batch_id)
            for request in loaded:
                request.pause = _CONFIG_PAUSE_SECONDS
                if request.is_open and request.state != "held":
                    request.block(
                        Blocked(code=error.code, store=None, hint=f"a worker says: {error}")
                    )
            await requests.save(connection, ledger.keys, loaded)
        return StepResult(pause_seconds=_CONFIG_PAUSE_SECONDS if loaded else None)


@asynccontextmanager
async def heartbeating() -> AsyncIterator[None]:
    """Tell Temporal that this activity is alive, and learn when another has taken its place."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            activity.heartbeat()

    beating = None if activity.info().is_local else asyncio.create_task(beat())
    try:
        yield
    finally:
        if beating:
            beating.cancel()
