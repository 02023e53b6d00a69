"""One scheduled pass over the recently completed requests."""

from __future__ import annotations

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from delenda.model import steps

_PAGES_PER_RUN = 200


@workflow.defn(name=steps.RECHECK_WORKFLOW)
class RecheckWorkflow:
    @workflow.run
    async def run(self, after: str) -> None:
        """`after` is the last request ID checked, or empty at the start."""
        for _ in range(_PAGES_PER_RUN):
            after = await workflow.execute_activity(
                steps.RECHECK_PAGE,
                after,
                result_type=str,
                task_queue=steps.bulk_queue(workflow.info().task_queue),
                start_to_close_timeout=timedelta(hours=6),
                heartbeat_timeout=timedelta(seconds=30),
                retry_policy=RetryPolicy(maximum_interval=timedelta(minutes=5)),
            )
            if not after:
                return
        workflow.continue_as_new(after)
