"""Temporal Schedules, made again whenever Temporal has lost them."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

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

from delenda.model.config_file import ConfigFile
from delenda.model.ingest import RETENTION_WORKFLOW
from delenda.model.steps import RECHECK_WORKFLOW

_CALL_TIMEOUT = timedelta(seconds=4)


async def keep_schedules(temporal: Client, queue: str, config: ConfigFile) -> None:
    recheck_seconds = config.recheck.every_hours * 3600
    await _keep(temporal, queue, "recheck", RECHECK_WORKFLOW, "", recheck_seconds)
    retention_seconds = config.ingest.retention_every_seconds
    await _keep(temporal, queue, "retention", RETENTION_WORKFLOW, 0, retention_seconds)


async def _keep(
    temporal: Client, queue: str, name: str, workflow: str, start: object, seconds: float
) -> None:
    """Create the schedule, or bring its interval up to date. A pause is left alone."""
    schedule_id, every = f"{queue}-{name}", timedelta(seconds=max(1, round(seconds)))
    spec = ScheduleSpec(intervals=[ScheduleIntervalSpec(every)])
    action = ScheduleActionStartWorkflow(workflow, start, id=schedule_id, task_queue=queue)

    def update(present: ScheduleUpdateInput) -> ScheduleUpdate | None:
        schedule = present.description.schedule
        if [interval.every for interval in schedule.spec.intervals] == [every]:
            return None
        return ScheduleUpdate(replace(schedule, spec=spec))

    try:
        await temporal.create_schedule(
            schedule_id, Schedule(action, spec), rpc_timeout=_CALL_TIMEOUT
        )
    except ScheduleAlreadyRunningError:
        await temporal.get_schedule_handle(schedule_id).update(update, rpc_timeout=_CALL_TIMEOUT)
