"""The deletion workflow. The ledger knows what is left to do; this knows the order, and waits.

A pass takes the four steps in turn, and passes repeat until no request of the batch has work left.
A store's trouble is no failure of a step: it is saved in the ledger, and the next pass tries again.
So each step returns the batch's status, and Temporal shows that as the current details, in the
summaries of later steps and waits, through a query, and at the end as the result.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError

with workflow.unsafe.imports_passed_through():
    from delenda.model import steps
    from delenda.model.steps import BatchStatus, DeletionInput, Step, StepResult

PASSES_PER_RUN = 100

_ONCE = RetryPolicy(maximum_attempts=1)
_WITHOUT_END = RetryPolicy(
    initial_interval=timedelta(milliseconds=250), maximum_interval=timedelta(seconds=5)
)
_LONGEST_SUMMARY = 200


@workflow.defn(name=steps.DELETION_WORKFLOW)
class DeletionWorkflow:
    def __init__(self) -> None:
        self._woken = False
        self._wakes = 0
        self._status = BatchStatus()
        self._failed = False
        self._failed_passes = 0
        self._slow = False

    @workflow.run
    async def run(self, order: DeletionInput) -> str:
        """Returns how the requests ended: `completed`, `cancelled`, or a count of each."""
        for _ in range(PASSES_PER_RUN):
            self._woken = self._failed = self._slow = False
            await self._step(steps.FENCE, order)
            await self._step(steps.DRAIN, order)
            await self._step(steps.PURGE, order)
            # The reconcile sees what an earlier signal meant, so that alone prolongs no workflow.
            woken_earlier, self._woken = self._woken, False
            pause = (await self._step(steps.RECONCILE, order)).pause_seconds
            self._wakes = 0
            self._failed_passes = self._failed_passes + 1 if self._failed else 0
            if pause is None and not self._woken:
                return self._status.state
            if pause and not woken_earlier:
                with suppress(TimeoutError):
                    await workflow.wait_condition(
                        lambda: self._woken, timeout=pause, timeout_summary=self._summary()
                    )
            if workflow.info().is_continue_as_new_suggested():
                break
        return workflow.continue_as_new(order)

    @workflow.signal(name=steps.WAKE_SIGNAL)
    def wake(self) -> None:
        """Something changed in the ledger: a retry, an acknowledgement, a cancel, a release."""
        self._woken = True
        self._wakes += 1

    @workflow.query(name=steps.STATUS_QUERY)
    def status(self) -> BatchStatus:
        """The states, codes and counts that the latest step reported."""
        return self._status

    async def _step(self, name: str, order: DeletionInput) -> StepResult:
        """Take a step, and show what it reports."""
        step = Step(
            order.batch_id,
            failed=self._failed,
            failed_passes=self._failed_passes,
            wakes=self._wakes,
            slow=self._slow,
        )
        result = await self._execute(name, step, bulk=order.bulk)
        self._failed |= result.failed
        self._slow |= result.slow
        # A worker of an older release reports no status, and the one before would be stale.
        self._status = result.status or BatchStatus()
        workflow.set_current_details(self._status.details())
        return result

    async def _execute(self, name: str, step: Step, *, bulk: bool) -> StepResult:
        """Most steps take milliseconds, so try one locally before paying for a scheduled task."""
        if not bulk:
            with suppress(ActivityError, ApplicationError):
                quick: StepResult = await workflow.execute_local_activity(
                    name,
                    replace(step, quick=True),
                    result_type=StepResult,
                    start_to_close_timeout=timedelta(seconds=30),
                    retry_policy=_ONCE,
                    summary=self._summary(),
                )
                if not quick.cut_short:
                    return quick
        queue = workflow.info().task_queue
        result: StepResult = await workflow.execute_activity(
            name,
            step,
            result_type=StepResult,
            task_queue=steps.bulk_queue(queue) if bulk else queue,
            start_to_close_timeout=timedelta(days=7),
            heartbeat_timeout=timedelta(seconds=8),
            retry_policy=_WITHOUT_END,
            summary=self._summary(),
        )
        return result

    def _summary(self) -> str | None:
        """The label of a step or a wait in the timeline. Temporal refuses a long one."""
        if not self._status.requests:
            return None
        label = f"while {self._status.headline()}"
        return label.encode("ascii", "replace")[:_LONGEST_SUMMARY].decode()
