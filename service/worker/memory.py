"""The memory ledger's part of a worker: ingest jobs and retention."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from temporalio.client import Client
from temporalio.exceptions import WorkflowAlreadyStartedError

from delenda.activities.ingest import IngestActivities
from delenda.activities.retention import RetentionActivities
from delenda.engine.runtime import Runtime
from delenda.ledger.ledger import Ledger
from delenda.ledger.memory import jobs
from delenda.model import ingest
from delenda.workflows.ingest import IngestWorkflow
from delenda.workflows.retention import RetentionWorkflow

WORKFLOWS: list[type] = [IngestWorkflow, RetentionWorkflow]

_JOBS_PER_SWEEP = 50
_CALL_TIMEOUT = timedelta(seconds=4)


def activities(runtime: Runtime) -> list[Callable[..., Any]]:
    ingesting = IngestActivities(runtime.ledger, runtime.registry)
    return [ingesting.attempt, RetentionActivities(runtime).page]


async def sweep(ledger: Ledger, temporal_client: Client) -> None:
    """Start the workflow of each queued job that has none."""

    async def start(job_id: UUID) -> None:
        with suppress(WorkflowAlreadyStartedError):
            await temporal_client.start_workflow(
                ingest.INGEST_WORKFLOW,
                str(job_id),
                id=ingest.ingest_workflow_id(job_id),
                task_queue=ledger.task_queue,
                rpc_timeout=_CALL_TIMEOUT,
            )

    await asyncio.gather(*map(start, await jobs.due(ledger, _JOBS_PER_SWEEP)))
