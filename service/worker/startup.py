"""The worker: Temporal's task queues, and the chores that keep requests from being lost."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from datetime import timedelta
from typing import Any

from temporalio.client import Client
from temporalio.worker import Interceptor, Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from delenda.activities.deletion import DeletionActivities
from delenda.activities.recheck import RecheckActivities
from delenda.engine.dispatch import Dispatcher
from delenda.engine.parking import Prober
from delenda.engine.redaction import Redaction, describe_failure
from delenda.engine.runtime import Runtime
from delenda.engine.temporal_client import connect_temporal
from delenda.ledger import leases
from delenda.ledger.requests import repository
from delenda.model.environment import Environment
from delenda.model.steps import bulk_queue
from delenda.service.worker import memory, webhook
from delenda.service.worker.schedules import keep_schedules
from delenda.workflows.deletion import DeletionWorkflow
from delenda.workflows.recheck import RecheckWorkflow

log = logging.getLogger("delenda.worker")

WORKFLOWS: Sequence[type] = [DeletionWorkflow, RecheckWorkflow, *memory.WORKFLOWS]

SWEEP_SECONDS = 1
SHUTDOWN_SECONDS = 10

_CONNECTIONS = 20
_BATCHES_AT_ONCE = 3
_CHORE_SECONDS = 300


@asynccontextmanager
async def running_worker(
    environment: Environment,
    interceptors: Sequence[Interceptor] = (),
    *,
    shutdown_seconds: float = SHUTDOWN_SECONDS,
) -> AsyncIterator[Runtime]:
    """Work for as long as the block lasts. On leaving it, running steps get time to finish."""
    async with AsyncExitStack() as stack:
        runtime = await Runtime.open(environment, connections=_CONNECTIONS)
        await stack.enter_async_context(aclosing(runtime))
        temporal = await connect_temporal(environment)
        workers = _workers(runtime, temporal, [*interceptors, Redaction()], shutdown_seconds)
        for worker in workers:
            await stack.enter_async_context(worker)
        chores = [
            asyncio.create_task(repeat(name, chore, seconds))
            for name, chore, seconds in _chores(runtime, temporal)
        ]
        log.info("the worker is ready", extra={"task_queue": runtime.ledger.task_queue})
        try:
            yield runtime
        finally:
            log.info("the worker is stopping")
            for chore in chores:
                chore.cancel()
            await asyncio.gather(*(w.shutdown() for w in workers), *chores, return_exceptions=True)


def _workers(
    runtime: Runtime, temporal: Client, interceptors: list[Interceptor], shutdown_seconds: float
) -> list[Worker]:
    steps, queue = DeletionActivities(runtime).all(), runtime.ledger.task_queue
    dispatcher = Dispatcher(runtime.environment, queue, temporal)
    shared: dict[str, Any] = {
        "interceptors": interceptors,
        "graceful_shutdown_timeout": timedelta(seconds=shutdown_seconds),
        "max_heartbeat_throttle_interval": timedelta(seconds=2),
    }
    # Our workflows keep no state in modules, so importing them anew for each run buys nothing.
    sandbox = SandboxRestrictions.default.with_passthrough_modules("delenda")
    return [
        Worker(
            temporal,
            task_queue=queue,
            workflows=WORKFLOWS,
            activities=[*steps, *memory.activities(runtime)],
            workflow_runner=SandboxedWorkflowRunner(restrictions=sandbox),
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
            max_concurrent_local_activities=32,
            max_concurrent_workflow_tasks=32,
            max_cached_workflows=200,
            **shared,
        ),
        Worker(
            temporal,
            task_queue=bulk_queue(queue),
            activities=[*steps, RecheckActivities(runtime, dispatcher).page],
            max_concurrent_activities=_BATCHES_AT_ONCE,
            **shared,
        ),
    ]


def _chores(
    runtime: Runtime, temporal: Client
) -> list[tuple[str, Callable[[], Awaitable[object]], float]]:
    ledger = runtime.ledger
    dispatcher = Dispatcher(runtime.environment, ledger.task_queue, temporal)

    async def sweep() -> None:
        """Its start was missed, it was terminated, or Temporal's data was lost: wake it anyway."""
        await dispatcher.wake(await repository.overdue_batches(ledger))

    async def schedule() -> None:
        await keep_schedules(temporal, ledger.task_queue, runtime.registry.current().config)

    async def flush() -> None:
        if journal := runtime.journal(runtime.registry.current()):
            await journal.flush()

    return [
        ("sweep requests", sweep, SWEEP_SECONDS),
        ("probe", Prober(runtime, dispatcher).run, SWEEP_SECONDS),
        ("sweep jobs", lambda: memory.sweep(ledger, temporal), SWEEP_SECONDS),
        ("flush the journal", flush, SWEEP_SECONDS),
        ("keep schedules", schedule, 60),
        ("drop leases", lambda: leases.drop_expired(ledger), 60),
        ("sort completions", lambda: webhook.sort_completions(runtime), SWEEP_SECONDS),
        ("post completions", lambda: webhook.post_completions(runtime), SWEEP_SECONDS),
    ]


async def repeat(name: str, chore: Callable[[], Awaitable[object]], seconds: float) -> None:
    failing, task = False, asyncio.current_task()
    while True:
        try:
            async with asyncio.timeout(_CHORE_SECONDS):
                await chore()
            failing = False
        except Exception as error:
            if not failing:
                log.warning("a chore failed", extra={"chore": name, **describe_failure(error)})
            failing = True
        # A driver can swallow a cancellation, or turn it into an error of its own.
        if task and task.cancelling():
            return
        await asyncio.sleep(min(seconds, 5) if failing else seconds)
