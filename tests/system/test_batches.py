"""Many requests to a workflow: each keeps its own status and receipt."""

import asyncio
from uuid import uuid4

import pytest

from delenda import Deletion, OperationConflict, Target
from delenda.engine.coalescing import SharedStep
from delenda.model.steps import StepResult
from delenda.stores.postgres import PostgresStore
from support.chat import BYSTANDERS, OWNERS, U1


def deletions(count, prefix="bulk"):
    return [
        Deletion(target=Target.for_user(f"{prefix}{n}", tenant="acme"), operation_id=f"{prefix}{n}")
        for n in range(count)
    ]


async def fill(chat, count):
    await chat.db.execute(
        "INSERT INTO messages SELECT 'acme', 'bulk' || n FROM generate_series(0, $1 - 1) AS n, "
        "generate_series(0, n % 3)",
        count,
    )


async def test_held_and_undrained_requests_do_not_hold_up_their_batch(chat, connect):
    await fill(chat, 300)
    hold = await chat.client.hold(Target.for_user("bulk1", tenant="acme"))
    writer = await connect(chat.system.url)
    await writer.execute("BEGIN")
    await chat.write("acme", "bulk2", db=writer)
    await chat.client.delete_many(deletions(300))
    for n in (0, 3, 299):
        await chat.system.until(f"bulk{n}", "completed")
    assert [s.operation_id for s in await chat.client.list("open")] == ["bulk2", "bulk1"]
    await writer.execute("ROLLBACK")
    await chat.client.release(hold.hold_id)
    for n in range(300):
        await chat.system.until(f"bulk{n}", "completed")
        receipt = await chat.system.receipt(f"bulk{n}")
        assert (receipt.operation_id, receipt.stores[1].deleted) == (f"bulk{n}", n % 3 + 1)
    assert await chat.db.fetchval("SELECT count(DISTINCT batch_id) FROM delenda.requests") == 2
    assert await chat.survivors() == OWNERS


async def test_single_request_does_not_queue_behind_bulk_work(chat, monkeypatch):
    purge_many, stalled, go_on = PostgresStore.purge_many, asyncio.Semaphore(0), asyncio.Event()

    async def stall_batches(store, jobs):
        if len(jobs) > 1:
            stalled.release()
            await go_on.wait()
        return await purge_many(store, jobs)

    monkeypatch.setattr(PostgresStore, "purge_many", stall_batches)
    for prefix in "abc":
        await chat.client.delete_many(deletions(2, prefix))
    for _ in range(2):  # every slot for bulk work is now taken
        await stalled.acquire()
    assert (await chat.system.delete(U1)).state == "completed"
    assert len(await chat.client.list("open")) == 6
    go_on.set()
    await chat.system.until("c1", "completed")
    assert await chat.survivors() == BYSTANDERS


async def test_one_conflict_refuses_the_whole_lot(idle_chat):
    await idle_chat.client.delete(U1, operation_id="bulk299")
    with pytest.raises(OperationConflict):
        await idle_chat.client.delete_many(deletions(300))
    assert len(await idle_chat.client.list()) == 1


async def test_single_requests_that_share_a_step_keep_their_own_results(idle_chat, monkeypatch):
    chat, fence_many, sizes = idle_chat, PostgresStore.fence_many, []

    async def note_size(store, jobs):
        sizes.append(len(jobs))
        return await fence_many(store, jobs)

    monkeypatch.setattr(PostgresStore, "fence_many", note_size)
    await fill(chat, 12)
    hold = await chat.client.hold(Target.for_user("bulk1", tenant="acme"))
    for deletion in deletions(12):
        await chat.client.delete(deletion.target, operation_id=deletion.operation_id)
    await chat.system.start_worker()
    await chat.system.until("bulk11", "completed")
    await chat.system.until("bulk1", "held")
    await chat.client.release(hold.hold_id)
    for n in range(12):
        await chat.system.until(f"bulk{n}", "completed")
        assert (await chat.system.receipt(f"bulk{n}")).stores[1].deleted == n % 3 + 1
        await (await chat.system.workflow(f"bulk{n}")).result()
    assert max(sizes) > 1
    assert await chat.survivors() == OWNERS


async def test_fault_in_a_shared_step_sends_each_request_on_alone():
    first, second, third = (uuid4() for _ in range(3))
    go_on = asyncio.Event()

    async def work(ids):
        await go_on.wait()
        if len(ids) > 1:
            raise RuntimeError
        return {first: StepResult()}

    step = SharedStep(work)
    taking = asyncio.gather(*map(step.take, (first, second, third)), return_exceptions=True)
    asyncio.get_running_loop().call_soon(go_on.set)
    alone, leader, follower = await taking
    assert (alone, type(leader)) == (StepResult(), RuntimeError)
    assert follower == StepResult(cut_short=True)


async def test_step_that_keeps_failing_shows_as_blocked_until_mended(chat):
    await chat.db.execute("ALTER TABLE delenda.receipts ADD CONSTRAINT refuse CHECK (false)")
    status = await chat.system.delete(U1, operation_id="op")
    assert status.blocked.code == "WORKER_ERROR"
    assert "CheckViolationError" in status.blocked.hint
    await chat.db.execute("ALTER TABLE delenda.receipts DROP CONSTRAINT refuse")
    await chat.client.retry("op")
    await chat.assert_deleted_once("op")
