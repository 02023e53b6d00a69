"""One scheduled pass over the scopes that have a retention window."""

from __future__ import annotations

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from delenda.model import ingest
    from delenda.model.ingest import RetentionPage

_PAGES_PER_RUN = 200


@workflow.defn(name=ingest.RETENTION_WORKFLOW)
class RetentionWorkflow:
    @workflow.run
    async def run(self, after: int) -> None:
        for _ in range(_PAGES_PER_RUN):
            page: RetentionPage = await workflow.execute_activity(
                ingest.RETENTION_PAGE,
                after,
                result_type=RetentionPage,
                start_to_close_timeout=timedelta(days=1),
                heartbeat_timeout=timedelta(seconds=8),
                retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=30)),
            )
            if page.next_after is None:
                return
            after = page.next_after
        workflow.continue_as_new(after)
