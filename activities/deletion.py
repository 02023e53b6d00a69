"""The four steps, as Temporal activities. Each reads its work from the ledger."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from uuid import UUID

from temporalio import activity

from delenda.activities import fence, purge, reconcile
from delenda.activities.batch import Batch
from delenda.activities.metrics import STEP_SECONDS
from delenda.activities.redaction import error_code
from delenda.activities.runtime import Runtime
from delenda.activities.sharing import Results, SharedStep
from delenda.ledger import requests
from delenda.model import steps
from delenda.model.errors import ConfigError, Unavailable
from delenda.model.status import Blocked
from delenda.model.steps import Step, StepResult

QUICK_SECONDS = 2
WORKER_ERROR = "WORKER_ERROR"

_HEARTBEAT_SECONDS = 1
_BLOCKED_PAUSE_SECONDS = 15
_ATTEMPTS_BEFORE_BLOCKING = 4


class DeletionActivities:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._shared = {name: SharedStep(partial(self._quickly, name)) for name in _STEPS}

    def all(self) -> list[Callable[[Step], Awaitable[StepResult]]]:
        return [self.fence, self.drain, self.purge, self.reconcile]

    @activity.defn(name=steps.FENCE)
    async def fence(self, step: Step) -> StepResult:
        return await self._take("fence", step)

    @activity.defn(name=steps.DRAIN)
    async def drain(self, step: Step) -> StepResult:
        return await self._take("drain", step)

    @activity.defn(name=steps.PURGE)
    async def purge(self, step: Step) -> StepResult:
        return await self._take("purge", step)

    @activity.defn(name=steps.RECONCILE)
    async def reconcile(self, step: Step) -> StepResult:
        return await self._take("reconcile", step)

    async def _take(self, name: str, step: Step) -> StepResult:
        batch_id = UUID(step.batch_id)
        with STEP_SECONDS.labels(name).time():
            if step.quick:
                return await self._shared[name].take(batch_id)
            try:
                async with heartbeating():
                    return (await self._run(name, [batch_id], quick=False))[batch_id]
            except ConfigError as error:
                return await self._block_all(batch_id, error.code, f"a worker says: {error}")
            except Unavailable:
                raise
            except Exception as error:
                if activity.info().attempt < _ATTEMPTS_BEFORE_BLOCKING:
                    raise
                hint = f"a worker keeps meeting {error_code(error)} in the {name}; see its log"
                return await self._block_all(batch_id, WORKER_ERROR, hint)

    async def _quickly(self, name: str, ids: Sequence[UUID]) -> Results:
        """What goes wrong here is met again, and dealt with, in each batch's own full attempt."""
        with suppress(TimeoutError, ConfigError):
            async with asyncio.timeout(QUICK_SECONDS):
                return await self._run(name, ids, quick=True)
        return {}

    async def _run(self, name: str, ids: Sequence[UUID], *, quick: bool) -> Results:
        async with self._runtime.ledger.database.connection() as connection:
            loaded = await requests.with_work(connection, ids)
        batch = Batch(self._runtime, self._runtime.registry.current(), ids, loaded, quick=quick)
        return await _STEPS[name](batch) or dict.fromkeys(ids, StepResult())

    async def _block_all(self, batch_id: UUID, code: str, hint: str) -> StepResult:
        """With a broken file, keys or worker nothing can be done, except to say so."""
        ledger = self._runtime.ledger
        async with ledger.database.connection() as connection:
            loaded = await requests.with_work(connection, [batch_id])
            for request in loaded:
                request.pause = _BLOCKED_PAUSE_SECONDS
                if request.is_open and request.state != "held":
                    request.block(Blocked(code=code, store=None, hint=hint))
                for store in request.stores.values():
                    if request.lifting and not store.lifted:
                        store.report("fault", code, hint)
            await requests.save(connection, ledger.keys, loaded)
        return StepResult(pause_seconds=_BLOCKED_PAUSE_SECONDS if loaded else None)


async def _purge(batch: Batch) -> Results:
    return dict.fromkeys(batch.ids, StepResult(cut_short=not await purge.purge(batch)))


async def _reconcile(batch: Batch) -> Results:
    pauses = await reconcile.reconcile(batch)
    return {id: StepResult(pause_seconds=pauses.get(id)) for id in batch.ids}


_STEPS: dict[str, Callable[[Batch], Awaitable[Results | None]]] = {
    "fence": fence.fence,
    "drain": fence.drain,
    "purge": _purge,
    "reconcile": _reconcile,
}


@asynccontextmanager
async def heartbeating() -> AsyncIterator[None]:
    """Tell Temporal that this activity is alive, and learn when another has taken its place."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            activity.heartbeat()

    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        beating.cancel()
