"""A host's own workflow that awaits a deletion, through the example that the docs point to."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from uuid import uuid4

import pytest
from temporalio import workflow
from temporalio.client import Client, WorkflowFailureError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from delenda import MemoryScope, Target
from delenda.temporal import DeletionActivities, delete_and_wait
from support.servers import eventually

EXAMPLE = Path(__file__).parents[2] / "examples/close_account/close_account.py"


@workflow.defn
class Host:
    @workflow.run
    async def run(self, sealed: str) -> str:
        return (await delete_and_wait(sealed, operation_id=workflow.info().workflow_id)).outcome


@pytest.fixture
async def host(temporal):
    return await Client.connect(temporal.address)


@asynccontextmanager
async def host_worker(system, host, queue):
    async with (
        DeletionActivities(system.client, host) as deletions,
        Worker(
            host,
            task_queue=queue,
            workflows=[Host],
            activities=[deletions.delete_and_wait],
            workflow_runner=UnsandboxedWorkflowRunner(),
            max_concurrent_activities=1,
            max_cached_workflows=0,
        ),
    ):
        yield


async def remembering(system, user):
    writer = await system.client.writer(MemoryScope(user=user))
    await writer.remember("tea", source_id="s")
    return writer


async def waiters(system):
    async with system.client._ledger.database.connection() as connection:
        return await connection.fetchval("SELECT count(*) FROM delenda.waiters")


async def test_wait_outlasts_a_hold_and_its_worker_and_fails_if_cancelled(system, host):
    client, queue, handles, holds = system.client, str(uuid4()), [], []
    ann, bob = [await remembering(system, user) for user in ("zzann", "zzbob")]

    async def start(sealed):
        return await host.start_workflow(Host.run, sealed, id=str(uuid4()), task_queue=queue)

    async def both_wait():
        return await waiters(system) == 2

    async with host_worker(system, host, queue):
        for user in ("zzann", "zzbob"):
            holds.append(await client.hold(Target.for_user(user)))
            handles.append(await start(client.seal(Target.for_user(user))))
        await eventually(both_wait)
        with pytest.raises(WorkflowFailureError) as refused:
            await (await start("zzann")).result()
        assert refused.value.cause.cause.type == "INVALID_INPUT"

    await client.release(holds[0].hold_id)
    await client.cancel(handles[1].id)
    async with host_worker(system, host, queue):
        assert await handles[0].result() == "erased"
        with pytest.raises(WorkflowFailureError) as cancelled:
            await handles[1].result()
    assert cancelled.value.cause.cause.type == "CANCELLED"
    assert [(await each.payload_readback()).is_empty for each in (ann, bob)] == [True, False]
    events = (await handles[0].fetch_history()).events
    assert sum(event.HasField("activity_task_scheduled_event_attributes") for event in events) == 1
    assert not any(event.HasField("timer_started_event_attributes") for event in events)


async def test_example_closes_an_account_and_keeps_its_id_out_of_the_history(system, host):
    ann, bob = [await remembering(system, user) for user in ("zzann", "zzbob")]
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, EXAMPLE, "zzann"),
        env=system.environment(),
        cwd=system.folder,
        stdout=asyncio.subprocess.PIPE,
    )
    ticket, outcome = (await process.communicate())[0].decode().splitlines()[-1].split(": ")
    assert (outcome, (await system.receipt(ticket)).outcome) == ("erased", "erased")
    assert [(await each.payload_readback()).is_empty for each in (ann, bob)] == [True, False]
    history = await host.get_workflow_handle(ticket).fetch_history()
    assert b"zzann" not in b"".join(event.SerializeToString() for event in history.events)
