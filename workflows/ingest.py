"""One ingest job. The ledger has its text and counts its attempts; this only waits between them."""

from __future__ import annotations

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from delenda.model import ingest
    from delenda.model.backoff import Backoff
    from delenda.model.ingest import AttemptResult

_TRIES_PER_RUN = 200
_WAIT_FOR_ROOM = Backoff(first=2, longest=60)


@workflow.defn(name=ingest.INGEST_WORKFLOW)
class IngestWorkflow:
    @workflow.run
    async def run(self, job_id: str) -> None:
        for tries in range(_TRIES_PER_RUN):
            result: AttemptResult = await workflow.execute_activity(
                ingest.INGEST_ATTEMPT,
                job_id,
                result_type=AttemptResult,
                start_to_close_timeout=timedelta(seconds=2 * ingest.ATTEMPT_SECONDS),
                heartbeat_timeout=timedelta(seconds=8),
                retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=30)),
            )
            if result.busy:
                longest = _WAIT_FOR_ROOM.after(tries + 1)
                await workflow.sleep(workflow.random().uniform(1, longest))
            elif result.pause_seconds is None:
                return
            elif result.pause_seconds:
                await workflow.sleep(result.pause_seconds)
        workflow.continue_as_new(job_id)
