"""Whatever dies, a request ends with one receipt and one advance of the generation."""

import asyncio
import signal
from dataclasses import replace

import pytest

from delenda.ledger.ledger import set_up_ledger
from delenda.model import failpoints
from delenda.model.environment import Environment
from delenda.service.local.postgres import PostgresServer
from delenda.service.local.temporal import TemporalServer
from support.chat import OWNERS, U1, Chat
from support.system import System

STEPS = ["fence", "drain", "begin", "store_purge", "purge", "complete"]
POINTS = [f"{step}:{side}_commit" for step in STEPS for side in ("before", "after")]


async def hold_open(chat, connect):
    """A write that the drain must wait for, and a request that is waiting for it."""
    writer = await connect(chat.system.url)
    await writer.execute("BEGIN")
    await chat.write("acme", "u1", "t9", db=writer)
    await chat.client.delete(U1, operation_id="op")
    await chat.system.until("op", lambda status: status.stores[1].code == "DRAIN_WAITING")
    return writer


@pytest.mark.parametrize("point", POINTS)
async def test_worker_killed_around_each_commit(idle_chat, point):
    doomed = await idle_chat.system.spawn_worker(die_at=point)
    await idle_chat.client.delete(U1, operation_id="op")
    assert await doomed.wait() == -signal.SIGKILL
    if POINTS.index(point) <= POINTS.index("store_purge:before_commit"):
        assert await idle_chat.survivors() == OWNERS
    await idle_chat.system.start_worker()
    await idle_chat.assert_deleted_once("op")
    await (await idle_chat.system.workflow("op")).result()
    await idle_chat.assert_deleted_once("op")


async def test_worker_killed_before_it_has_lifted_the_fence(idle_chat):
    doomed = await idle_chat.system.spawn_worker(die_at="complete:after_commit")
    await idle_chat.client.delete(U1, operation_id="op", reopen=True)
    assert await doomed.wait() == -signal.SIGKILL
    assert await idle_chat.is_fenced("acme", "u1")
    await idle_chat.system.start_worker()
    assert (await idle_chat.client.wait("op", timeout=60)).generation == 1
    assert not await idle_chat.is_fenced("acme", "u1")
    assert not await idle_chat.is_fenced("acme", "u10")


async def test_purge_whose_reply_is_lost_is_answered_from_its_stored_counts(chat, monkeypatch):
    lost = []

    def lose_reply(point):
        if point == "store_purge:after_commit" and len(lost) < 2:
            lost.append(point)
            raise ConnectionResetError

    monkeypatch.setattr(failpoints, "listeners", [lose_reply])
    await chat.client.delete(U1, operation_id="op")
    await chat.assert_deleted_once("op")
    assert len(lost) == 2
    assert [store.rounds for store in (await chat.system.receipt("op")).stores] == [1, 1]


async def test_terminated_workflow_is_started_again(chat, connect):
    writer = await hold_open(chat, connect)
    await (await chat.system.workflow("op")).terminate()
    await writer.execute("ROLLBACK")
    await chat.assert_deleted_once("op")


async def test_postgres_crashes_midway(temporal, connect, tmp_path):
    with PostgresServer(tmp_path / "postgres", settings={"fsync": "off"}) as server:
        settings = Environment(
            server.url(), tmp_path / "keys", tmp_path / "delenda.toml", False, temporal.address
        )
        await set_up_ledger(settings)
        async with System(settings) as system:
            chat = await Chat.create(system, await connect(system.url))
            await system.start_worker()
            await hold_open(chat, connect)
            watching = chat.client.watch("op", timeout=90)
            await anext(watching)

            async def states():
                return [status.state async for status in watching]

            waiting = asyncio.create_task(states())
            await asyncio.to_thread(server.kill)
            await asyncio.to_thread(server.start)
            assert (await waiting)[-1] == "completed"
            chat.db = await connect(system.url)
            await chat.assert_deleted_once("op")


@pytest.fixture
async def own_temporal(ledger_settings, connect, tmp_path):
    with TemporalServer(tmp_path / "temporal") as server:
        async with System(replace(ledger_settings, temporal_address=server.address)) as system:
            chat = await Chat.create(system, await connect(system.url))
            await system.start_worker()
            yield server, chat


async def test_temporal_crashes_midway(own_temporal, connect):
    server, chat = own_temporal
    writer = await hold_open(chat, connect)
    await asyncio.to_thread(server.kill)
    await writer.execute("ROLLBACK")
    await asyncio.to_thread(server.start)
    await chat.assert_deleted_once("op")


async def test_request_is_accepted_while_temporal_is_down_and_its_data_lost(own_temporal, tmp_path):
    server, chat = own_temporal
    await asyncio.to_thread(server.kill)
    assert (await chat.client.delete(U1, operation_id="op")).state == "accepted"
    assert await chat.survivors() == OWNERS
    with TemporalServer(tmp_path / "empty", port=server.port):
        await chat.assert_deleted_once("op")
        await chat.system.stop_worker()
