"""Requests that wait cost nothing, and whatever keeps them waiting shows."""

import asyncio
import signal
from urllib.parse import urlsplit

import pytest

from delenda import Deletion, Target
from delenda.activities import deletion as activities
from delenda.engine import parking, silence
from delenda.stores import base
from delenda.stores.base import StoreUnavailable
from delenda.stores.postgres import PostgresStore
from support.chat import OWNERS, U1, Chat
from support.servers import eventually

MANUAL = '[stores.paper]\nkind = "manual"\n'
HASTY = "[retry]\nblocked_after_seconds = 0\nmax_backoff_seconds = 0.25\n"


async def add_users(chat, count):
    users = [f"n{n}" for n in range(count)]
    await chat.db.execute("INSERT INTO messages SELECT 'acme', unnest($1::text[])", users)
    return [Deletion(target=Target.for_user(u, tenant="acme"), operation_id=u) for u in users]


async def until_count(chat, condition, count):
    query = f"SELECT count(*) = {count} FROM delenda.requests WHERE {condition}"
    await eventually(lambda: chat.db.fetchval(query))


async def row_versions(chat):
    return dict(await chat.db.fetch("SELECT operation_id, xmin::text FROM delenda.requests"))


async def assert_only_bystanders_remain(chat):
    assert await chat.db.fetchval("SELECT count(*) FROM messages") == len(OWNERS)
    assert await chat.survivors() == OWNERS


async def test_an_acknowledgement_or_a_cancel_touches_no_other_request(chat):
    await chat.system.configure(HASTY + chat.toml + MANUAL)
    first, *others = await add_users(chat, 12)
    await chat.client.hold(U1)
    await chat.client.delete(first.target, operation_id="single")
    await chat.client.delete_many([*others, Deletion(target=U1, operation_id="held")])
    await until_count(chat, "resume_at > now() + interval '1 day'", 13)
    before = await row_versions(chat)

    await chat.client.ack("n1", "paper")
    await chat.system.until("n1", "completed")
    assert not (await chat.client.cancel("held")).lifting
    after = await row_versions(chat)
    assert {name for name in before if before[name] != after[name]} == {"n1", "held"}
    assert (await (await chat.system.workflow("n2")).describe()).status.name == "RUNNING"

    # A change of rules reaches them all the same.
    await chat.system.configure(chat.toml + MANUAL + MANUAL.replace("paper", "film"))
    await until_count(chat, "stores -> 'film' ->> 'stage' = 'purged'", 11)
    await assert_only_bystanders_remain(chat)


@pytest.mark.parametrize("bulk", [False, True])
async def test_a_dead_store_is_probed_for_all_and_then_given_them_gradually(
    chat, monkeypatch, bulk
):
    purge_many, calls, is_up = PostgresStore.purge_many, [], False

    async def flaky(store, jobs):
        calls.append({job.operation_id for job in jobs})
        if not is_up:
            raise StoreUnavailable("down")
        return await purge_many(store, jobs)

    monkeypatch.setattr(PostgresStore, "purge_many", flaky)
    await chat.system.configure(HASTY + chat.toml)
    deletions = await add_users(chat, 14)
    if bulk:
        await chat.client.delete_many(deletions)
    for deletion in () if bulk else deletions:
        await chat.client.delete(deletion.target, operation_id=deletion.operation_id)
    await until_count(chat, "state = 'blocked'", 14)
    await eventually(lambda: chat.db.fetchval("SELECT count(probe_at) >= 13 FROM delenda.requests"))

    calls.clear()
    await eventually(lambda: len(calls) >= 3)
    assert [len(call) for call in calls[:3]] == [1, 1, 1]
    assert len(set().union(*calls[:3])) == 3, "one request's own trouble would hold up the rest"
    calls.clear()
    is_up = True
    await until_count(chat, "state = 'completed'", 14)
    assert len(calls[0]) == 1 and len(calls[1]) <= 2
    await assert_only_bystanders_remain(chat)


async def test_many_retried_at_once_are_all_resumed_in_turn(chat, monkeypatch):
    monkeypatch.setattr(parking.waits, "WORKFLOWS_AT_ONCE", 2)
    await chat.client.pause()
    for deletion in await add_users(chat, 7):
        await chat.client.delete(deletion.target, operation_id=deletion.operation_id)
    await until_count(chat, "state = 'blocked'", 7)
    await chat.system.stop_worker()
    assert await chat.client.resume() == 7
    await until_count(chat, "probe_at IS NULL", 2)
    await chat.system.start_worker()
    await until_count(chat, "state = 'completed'", 7)
    await assert_only_bystanders_remain(chat)


async def test_one_request_that_fails_its_step_blocks_no_other_of_its_batch(chat):
    await chat.db.execute("""
        ALTER TABLE delenda.requests
        ADD CONSTRAINT refuse CHECK (operation_id <> 'n3' OR state <> 'completed')
    """)
    await chat.client.delete_many(await add_users(chat, 9))
    assert (await chat.client.wait("n3", timeout=60)).blocked.code == "WORKER_ERROR"
    assert len(await chat.client.list("completed")) == 8
    await chat.db.execute("ALTER TABLE delenda.requests DROP CONSTRAINT refuse")
    await chat.client.retry("n3")
    await until_count(chat, "state = 'completed'", 9)
    await assert_only_bystanders_remain(chat)


async def test_a_step_that_kills_its_worker_shows_as_blocked(idle_chat, monkeypatch):
    chat = idle_chat
    await chat.client.delete(U1, operation_id="op")
    workflow = await chat.system.workflow("op")
    for _ in range(3):  # as the sweeper does, while workers die in the local activity
        await workflow.signal("wake")
    doomed = await chat.system.spawn_worker(die_at="store_purge:before_commit")
    assert await doomed.wait() == -signal.SIGKILL
    monkeypatch.setattr(activities, "_DEATHS_BEFORE_BLOCKING", 1)
    await chat.system.start_worker()
    blocked = (await chat.client.wait("op", timeout=60)).blocked
    assert (blocked.code, "dying or stalling in the purge" in blocked.hint) == ("WORKER_ERROR", 1)
    await chat.client.retry("op")
    await chat.assert_deleted_once("op")


async def test_a_store_that_stops_answering_shows_while_its_call_still_runs(
    system, connect, database_url, monkeypatch
):
    flowing, server = asyncio.Event(), urlsplit(database_url)

    async def relay(reader, writer):
        while data := await reader.read(65536):
            await flowing.wait()
            writer.write(data)
        writer.close()

    async def serve(reader, writer):
        answers, questions = await asyncio.open_connection(server.hostname, server.port)
        await asyncio.gather(
            relay(reader, questions), relay(answers, writer), return_exceptions=True
        )

    async def hang_first(store, jobs):
        flowing.clear()
        return await purge_many(store, jobs)

    purge_many = PostgresStore.purge_many
    monkeypatch.setattr(silence, "SLOW_SECONDS", 0.5)
    monkeypatch.setattr(silence, "PING_SECONDS", 0.5)
    flowing.set()
    proxy = await asyncio.start_server(serve, "127.0.0.1", 0)
    url = database_url.replace(f":{server.port}/", f":{proxy.sockets[0].getsockname()[1]}/")
    chat = await Chat.create(system, await connect(database_url), url, HASTY)
    with monkeypatch.context() as patch:
        patch.setattr(PostgresStore, "purge_many", hang_first)
        await chat.client.delete_many([Deletion(target=U1, operation_id="op")])
        await system.until(
            "op", lambda s: s.state == "purging" and s.stores[1].code == "NO_ANSWER_YET"
        )
        assert (await system.until("op", "blocked")).blocked.code == "STORE_UNAVAILABLE"
    flowing.set()
    await chat.assert_deleted_once("op")
    proxy.close()


async def test_a_hanging_store_is_waited_for_once_and_a_slow_job_stops_no_other(monkeypatch):
    async def step(job):
        called.append(job)
        if job in hanging:
            await asyncio.sleep(0.2)
            raise TimeoutError
        await asyncio.sleep(0.03)

    monkeypatch.setattr("delenda.stores.kit.jobs._HUNG_SECONDS", 0.15)
    called, hanging = [], range(65)
    assert all(isinstance(result, TimeoutError) for result in await base.each(range(65), step))
    assert len(called) == 8
    hanging = [0]
    assert (await base.each(range(65), step))[1:] == [None] * 64


async def test_a_fence_that_cannot_be_lifted_is_listed_as_blocked(chat, monkeypatch):
    async def down(store, jobs):
        raise StoreUnavailable("down")

    await chat.system.delete(U1, operation_id="op")
    monkeypatch.setattr(PostgresStore, "lift_many", down)
    assert (await chat.client.reopen(U1)).lifting == ["op"]
    assert [status.operation_id for status in await chat.client.list("blocked")] == ["op"]
