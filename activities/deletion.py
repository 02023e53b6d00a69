"""The four steps, as Temporal activities. Each reads its work from the ledger.

A pass takes only those of a batch's requests that are due. Each leaves the pass with a time for its
next, so one request's acknowledgement or retry does not touch the others.

A single request tries each step first as a local activity, coalesced with its neighbours. Whatever
cuts that short is met again in a full attempt, which heartbeats and which Temporal retries.

A store's trouble is recorded by the step. Any other error that lasts is a failure, and so is a step
that keeps killing its worker. It blocks the requests that cause it and takes them out of the pass,
and is cleared when they get to the end of a later one.
"""

from __future__ import annotations

import asyncio
import logging
import random
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from uuid import UUID

from temporalio import activity

from delenda.activities import drain, fence, purge, reconcile, search
from delenda.activities.heartbeat import counting_deaths
from delenda.engine import parking
from delenda.engine.batch import RequestBatch
from delenda.engine.coalescing import SharedStep, StepResults
from delenda.engine.metrics import STEP_SECONDS
from delenda.engine.redaction import describe_failure, error_code
from delenda.engine.runtime import Runtime
from delenda.ledger.requests import repository, waits
from delenda.model import steps
from delenda.model.backoff import IDLE_SECONDS, Backoff
from delenda.model.batch_status import batch_status
from delenda.model.codes import Code
from delenda.model.deletion import now
from delenda.model.errors import ConfigError, Unavailable
from delenda.model.request import Request
from delenda.model.steps import Step, StepResult

log = logging.getLogger("delenda.steps")

QUICK_SECONDS = 2

Blocker = tuple[str, str]
"""A code and its hint."""

_ATTEMPTS_BEFORE_BLOCKING = 4
_DEATHS_BEFORE_BLOCKING = 3
_WAKES_OF_A_STALLED_PASS = 4
_AFTER_DEATHS = Backoff(first=15, longest=3600, factor=4)
_AFTER_FAILURE = Backoff(first=1, longest=15)
"""Not from the configuration, which may be what is broken."""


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
            if not step.quick:
                began = time.monotonic()
                async with counting_deaths() as deaths:
                    result = await self._in_full(name, batch_id, step, deaths)
                return replace(result, slow=time.monotonic() - began > QUICK_SECONDS)
            # A failing step would only fail the others in its group. And a local activity that
            # kills its worker is begun again without a count, so only the sweeper's wakes tell.
            failing = step.failed or step.failed_passes or step.wakes >= _WAKES_OF_A_STALLED_PASS
            if failing or step.slow:
                return StepResult(cut_short=True)
            return await self._shared[name].take(batch_id)

    async def _quickly(self, name: str, ids: Sequence[UUID]) -> StepResults:
        """What goes wrong here is met again, and dealt with, in each batch's own full attempt."""
        with suppress(TimeoutError, ConfigError, search.NeedsFullAttempt):
            async with asyncio.timeout(QUICK_SECONDS):
                batch = await self._load(name, ids, quick=True)
                if await _STEPS[name](batch) is not False:
                    return await self._results(name, ids, batch.requests)
        return {}

    async def _in_full(self, name: str, batch_id: UUID, step: Step, deaths: int) -> StepResult:
        if deaths >= _DEATHS_BEFORE_BLOCKING:
            hint = f"workers keep dying or stalling in the {name}; see their memory and logs"
            # Apart, or others that merely died along with the culprit would meet it again.
            wait = _AFTER_DEATHS.after(step.failed_passes + 1) * random.uniform(1, 2)
            return await self._fail(name, batch_id, lambda _: (Code.WORKER_ERROR, hint), wait)
        wait = _AFTER_FAILURE.after(step.failed_passes + 1)
        try:
            batch = await self._load(name, [batch_id], quick=False)
            await _STEPS[name](batch)
        except ConfigError as error:
            cause = _blocker(name, error)
            return await self._fail(name, batch_id, lambda _: cause, wait)
        except Unavailable:
            raise
        except Exception as error:
            failing = step.failed or step.failed_passes
            if not failing and activity.info().attempt < _ATTEMPTS_BEFORE_BLOCKING:
                raise
            log.warning("a step keeps failing", extra={"step": name, **describe_failure(error)})
            async with self._runtime.ledger.database.connection() as connection:
                due = await repository.due(connection, [batch_id])
            causes = await self._blame(name, batch_id, [request.id for request in due], error)
            return await self._fail(name, batch_id, causes.get, wait)
        return (await self._results(name, [batch_id], batch.requests))[batch_id]

    async def _load(self, name: str, ids: Sequence[UUID], *, quick: bool) -> RequestBatch:
        if name == "fence":
            async with self._runtime.ledger.database.connection() as connection:
                await waits.rouse(connection, ids)
        return await RequestBatch.load(self._runtime, ids, quick=quick)

    async def _blame(
        self, name: str, batch_id: UUID, suspects: list[UUID], error: Exception
    ) -> dict[UUID, Blocker]:
        """Bisect the requests that failed a step together, taking it for those that are sound."""
        middle, causes = len(suspects) // 2, dict[UUID, Blocker]()
        if not middle:
            return dict.fromkeys(suspects, _blocker(name, error))
        for half in (suspects[:middle], suspects[middle:]):
            try:
                batch = await RequestBatch.load(self._runtime, [batch_id], quick=False, only=half)
                await _STEPS[name](batch)
            except Unavailable:
                raise
            except Exception as again:
                causes |= await self._blame(name, batch_id, half, again)
        return causes

    async def _fail(
        self, name: str, batch_id: UUID, cause: Callable[[UUID], Blocker | None], wait: float
    ) -> StepResult:
        """Block the due requests that have a cause. This must work with a broken file or keys."""
        ledger, failed = self._runtime.ledger, list[Request]()
        async with ledger.database.connection() as connection:
            for request in await repository.due(connection, [batch_id]):
                if blocker := cause(request.id):
                    request.fail(*blocker)
                    request.pause = wait
                    failed.append(request)
        await parking.park(ledger, failed, parking.NO_RULES, now(), lambda _: IDLE_SECONDS)
        async with ledger.database.connection() as connection:
            saved = await repository.save(connection, ledger.keys, failed)
        results = await self._results(name, [batch_id], saved)
        return replace(results[batch_id], failed=bool(failed))

    async def _results(
        self, name: str, ids: Sequence[UUID], at_hand: Sequence[Request]
    ) -> StepResults:
        """Each batch's status and, after the last step, its pause. It reads what is not at hand."""
        batches = defaultdict[UUID, list[Request]](list)
        for request in at_hand:
            batches[request.batch_id].append(request)
        singles = {request.id for request in at_hand if not request.is_bulk}
        unread = [id for id in ids if id not in singles]
        pauses = dict.fromkeys(ids, 0.0)
        if unread or name == "reconcile":
            async with self._runtime.ledger.database.connection() as connection:
                known = [request.id for request in at_hand]
                for request in await repository.in_batches(connection, unread, but=known):
                    batches[request.batch_id].append(request)
                if name == "reconcile":
                    pauses = await waits.pauses(connection, ids)
        return {
            id: StepResult(pause_seconds=pauses.get(id), status=batch_status(batches[id]))
            for id in ids
        }


def _blocker(step: str, error: Exception) -> Blocker:
    if isinstance(error, ConfigError):
        return error.code, f"a worker says: {error}"
    return (
        Code.WORKER_ERROR,
        f"a worker keeps meeting {error_code(error)} in the {step}; see its log",
    )


_STEPS: dict[str, Callable[[RequestBatch], Awaitable[bool | None]]] = {
    "fence": fence.fence,
    "drain": drain.drain,
    "purge": purge.purge,
    "reconcile": reconcile.reconcile,
}
"""A step returns False if a quick attempt must leave it to a full one."""
