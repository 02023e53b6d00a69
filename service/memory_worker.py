"""The memory ledger's part of a worker: ingest jobs and retention."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    ScheduleSpec,
    ScheduleUpdate,
    ScheduleUpdateInput,
)
from temporalio.exceptions import WorkflowAlreadyStartedError

from delenda.activities.ingest import IngestActivities
from delenda.activities.retention import RetentionActivities
from delenda.ledger.handle import Ledger
from delenda.ledger.memory import jobs
from delenda.model import ingest
from delenda.model.config import Config
from delenda.stores.registry import Registry
from delenda.workflows.ingest import IngestWorkflow
from delenda.workflows.retention import RetentionWorkflow

WORKFLOWS: list[type] = [IngestWorkflow, RetentionWorkflow]

_JOBS_PER_SWEEP = 50
_CALL_TIMEOUT = timedelta(seconds=4)


def activities(ledger: Ledger, registry: Registry) -> list[Callable[..., Any]]:
    return [IngestActivities(ledger, registry).attempt, RetentionActivities(ledger).page]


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


async def ensure_schedules(ledger: Ledger, temporal_client: Client, config: Config) -> None:
    """Create the retention schedule, or bring its interval up to date. A pause is left alone."""
    schedule_id = f"{ledger.task_queue}-retention"
    every = timedelta(seconds=max(1, round(config.ingest.retention_every_seconds)))
    spec = ScheduleSpec(intervals=[ScheduleIntervalSpec(every)])
    action = ScheduleActionStartWorkflow(
        ingest.RETENTION_WORKFLOW, 0, id=schedule_id, task_queue=ledger.task_queue
    )

    def update(present: ScheduleUpdateInput) -> ScheduleUpdate | None:
        schedule = present.description.schedule
        if [interval.every for interval in schedule.spec.intervals] == [every]:
            return None
        return ScheduleUpdate(replace(schedule, spec=spec))

    try:
        await temporal_client.create_schedule(
            schedule_id, Schedule(action, spec), rpc_timeout=_CALL_TIMEOUT
        )
    except ScheduleAlreadyRunningError:
        handle = temporal_client.get_schedule_handle(schedule_id)
        await handle.update(update, rpc_timeout=_CALL_TIMEOUT)
