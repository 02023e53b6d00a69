"""The deletion workflow. The ledger knows what is left to do; this knows the order, and waits."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError

with workflow.unsafe.imports_passed_through():
    from delenda.model import steps
    from delenda.model.steps import Order, Step, StepResult

PASSES_PER_RUN = 100

_ONCE = RetryPolicy(maximum_attempts=1)
_WITHOUT_END = RetryPolicy(
    initial_interval=timedelta(milliseconds=250), maximum_interval=timedelta(seconds=5)
)


@workflow.defn(name=steps.DELETION_WORKFLOW)
class DeletionWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.run
    async def run(self, order: Order) -> None:
        for _ in range(PASSES_PER_RUN):
            self._woken = False
            await self._step(steps.FENCE, order)
            await self._step(steps.DRAIN, order)
            await self._step(steps.PURGE, order)
            # The reconcile sees what an earlier signal meant, so that alone prolongs no workflow.
            woken_earlier, self._woken = self._woken, False
            pause = (await self._step(steps.RECONCILE, order)).pause_seconds
            if pause is None and not self._woken:
                return
            if pause and not woken_earlier:
                with suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._woken, timeout=pause)
            if workflow.info().is_continue_as_new_suggested():
                break
        workflow.continue_as_new(order)

    @workflow.signal(name=steps.WAKE_SIGNAL)
    def wake(self) -> None:
        """Something changed in the ledger: a retry, an acknowledgement, a cancel, a release."""
        self._woken = True

    async def _step(self, name: str, order: Order) -> StepResult:
        """Most steps take milliseconds, so try one locally before paying for a scheduled task."""
        if not order.bulk:
            with suppress(ActivityError, ApplicationError):
                quick: StepResult = await workflow.execute_local_activity(
                    name,
                    Step(order.batch_id, quick=True),
                    result_type=StepResult,
                    start_to_close_timeout=timedelta(seconds=30),
                    retry_policy=_ONCE,
                )
                if not quick.cut_short:
                    return quick
        queue = workflow.info().task_queue
        result: StepResult = await workflow.execute_activity(
            name,
            Step(order.batch_id),
            result_type=StepResult,
            task_queue=steps.bulk_queue(queue) if order.bulk else queue,
            start_to_close_timeout=timedelta(days=7),
            heartbeat_timeout=timedelta(seconds=8),
            retry_policy=_WITHOUT_END,
        )
        return result
