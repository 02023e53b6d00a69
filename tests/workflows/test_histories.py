"""Workflows that a release started must still run under this one."""

import asyncio
from pathlib import Path

import pytest
from temporalio import activity
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer, Worker

from delenda.engine.dispatch import connect_temporal
from delenda.model import steps
from delenda.service.worker.startup import WORKFLOWS
from delenda.workflows.deletion import PASSES_PER_RUN, DeletionWorkflow

HISTORIES = sorted(Path(__file__).with_name("histories").glob("*.json"))


@pytest.mark.parametrize("path", HISTORIES, ids=lambda path: path.stem)
async def test_saved_history_replays(path):
    history = WorkflowHistory.from_json(path.stem, path.read_text())
    result = await Replayer(workflows=WORKFLOWS).replay_workflow(history)
    assert result.replay_failure is None


def test_every_workflow_has_a_saved_history():
    started = {
        WorkflowHistory.from_json(path.stem, path.read_text())
        .events[0]
        .workflow_execution_started_event_attributes.workflow_type.name
        for path in HISTORIES
    }
    assert len(started) == len(WORKFLOWS)


async def test_long_wait_starts_its_history_afresh(idle_system):
    passes, done = [], asyncio.Event()

    def step_named(name):
        @activity.defn(name=name)
        async def step(_: steps.Step) -> steps.StepResult:
            if name == steps.RECONCILE:
                passes.append(activity.info().workflow_run_id)
            if len(passes) > PASSES_PER_RUN:
                done.set()
            return steps.StepResult(pause_seconds=None if done.is_set() else 0)

        return step

    temporal = await connect_temporal(idle_system.settings)
    activities = list(map(step_named, (steps.FENCE, steps.DRAIN, steps.PURGE, steps.RECONCILE)))
    async with Worker(
        temporal, task_queue="long", workflows=[DeletionWorkflow], activities=activities
    ):
        await temporal.execute_workflow(
            DeletionWorkflow.run, steps.DeletionInput("batch"), id="long", task_queue="long"
        )
    assert len(set(passes)) == 2
