"""Temporal's UI tells the truth: the details, the query, the timeline and the result."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from delenda import Deletion, Target
from delenda.model.steps import BatchStatus
from delenda.service.telemetry.metrics import exposition
from delenda.stores.base import StoreUnavailable
from delenda.stores.postgres import PostgresStore
from support.chat import OWNERS, U1, Chat
from support.servers import eventually
from support.workflows import current_details, status_of, summaries


@pytest.fixture
async def chat(idle_system, connect):
    retry = "[retry]\nblocked_after_seconds = 0\n"
    return await Chat.create(idle_system, await connect(idle_system.url), preamble=retry)


async def waits(workflow):
    events = (await workflow.fetch_history()).events
    timers = [e for e in events if e.HasField("timer_started_event_attributes")]
    return [e.timer_started_event_attributes.start_to_fire_timeout.ToTimedelta() for e in timers]


async def test_outage_shows_in_details_query_and_timeline_until_it_ends(chat, monkeypatch):
    async def down(self, jobs):
        raise StoreUnavailable("down")

    async def shows_outage():
        return (await summaries(workflow)).count("while blocked (STORE_UNAVAILABLE)") > 1

    with monkeypatch.context() as patch:
        patch.setattr(PostgresStore, "purge_many", down)
        await chat.system.start_worker()
        await chat.system.delete(U1, operation_id="op")
        workflow = await chat.system.workflow("op")
        await eventually(shows_outage)
        status, details = await status_of(workflow), await current_details(workflow)
    assert (status.state, status.blocked_by) == ("blocked", {"STORE_UNAVAILABLE": 1})
    assert "**blocked**" in details
    assert "Blocked by `STORE_UNAVAILABLE`: 1" in details

    assert await workflow.result() == "completed"
    deleted = sum(store.deleted for store in (await chat.system.receipt("op")).stores)
    assert await status_of(workflow) == BatchStatus("completed", {"completed": 1}, deleted=deleted)
    assert "**completed**" in await current_details(workflow)
    await chat.assert_deleted_once("op")


async def test_cancelled_request_does_not_look_completed(chat):
    await chat.client.delete(U1, operation_id="op")
    await chat.client.cancel("op")
    await chat.system.start_worker()
    workflow = await chat.system.workflow("op")
    assert await workflow.result() == "cancelled"
    assert "completed" not in await current_details(workflow)
    assert await chat.survivors() == OWNERS


async def test_batch_counts_the_requests_that_ended_in_earlier_passes(chat):
    targets = {name: Target.for_user(name, tenant="acme") for name in ("a", "b", "u1")}
    await chat.client.hold(targets["u1"])
    await chat.client.delete_many(
        [Deletion(target=t, operation_id=name) for name, t in targets.items()]
    )
    await chat.system.start_worker()
    workflow = await chat.system.workflow("a")

    async def only_the_held_is_left():
        return (await status_of(workflow)).requests == {"completed": 2, "held": 1}

    await eventually(only_the_held_is_left)
    await chat.client.cancel("u1")
    assert await workflow.result() == "2 completed, 1 cancelled"
    assert await chat.survivors() == OWNERS


async def test_purge_that_returns_a_dict_stays_blocked_and_backs_off(chat, ledger, monkeypatch):
    async def careless(self, jobs):
        return [{"messages": 3} for _ in jobs]

    async def has_waited_twice():
        return len(await waits(workflow)) >= 2

    with monkeypatch.context() as patch:
        patch.setattr(PostgresStore, "purge_many", careless)
        await chat.system.start_worker()
        await chat.system.delete(U1, operation_id="op")
        workflow = await chat.system.workflow("op")
        await eventually(has_waited_twice)
        status = await chat.client.status("op")
        assert (status.state, status.blocked.code) == ("blocked", "WORKER_ERROR")
        assert "AttributeError in the purge" in status.blocked.hint
        assert (await status_of(workflow)).blocked_by == {"WORKER_ERROR": 1}
        first, second, *_ = await waits(workflow)
        assert first < second
        families = text_string_to_metric_families((await exposition(ledger)).decode())
        (blocked,) = next(f.samples for f in families if f.name == "delenda_requests_blocked")
        assert (blocked.labels["code"], blocked.value) == ("WORKER_ERROR", 1)
    await chat.client.retry("op")
    await chat.assert_deleted_once("op")
    # Had any step erased the block, the next pass would have recorded it again.
    assert await chat.db.fetchval("SELECT count(*) FROM delenda.events WHERE kind = 'blocked'") == 1


async def test_failure_clears_by_itself_while_the_request_is_still_open(chat, monkeypatch):
    async def careless(self, jobs):
        return []

    await chat.system.configure(chat.toml + '[stores.paper]\nkind = "manual"\n')
    with monkeypatch.context() as patch:
        patch.setattr(PostgresStore, "fence_many", careless)
        await chat.system.start_worker()
        assert (await chat.system.delete(U1, operation_id="op")).blocked.code == "WORKER_ERROR"
    await chat.system.until("op", "reconciling")
    workflow = await chat.system.workflow("op")

    async def shows_the_wait():
        return (await status_of(workflow)).headline() == "reconciling (AWAITING_ACKNOWLEDGEMENT)"

    await eventually(shows_the_wait)
