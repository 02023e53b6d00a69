"""Whole requests over stores that only leases can fence."""

import asyncio
from collections import Counter
from dataclasses import replace

import pytest

from delenda.model.errors import ScopeFenced, TargetRefused, WrongState
from delenda.model.target import Target
from delenda.stores.redis import RedisStore
from support.store_servers import RedisServer

ANN = Target.for_user("ann")
BOTH = {"c:ann:1": "old", "c:anne:1": "a bystander's"}
RETRY = "[retry]\nblocked_after_seconds = 0\nmax_backoff_seconds = 1\n"


def section(name, server, more=""):
    return f'[stores.{name}]\nkind = "redis"\nurl = "{server.url}"\nkeys = ["c:{{user}}:*"]\n{more}'


def keys(server):
    with server.client() as client:
        return sorted(map(bytes.decode, client.keys()))


def write(server, values):
    with server.client() as client:
        client.mset(values)


def states(status):
    return {store.name: store.state for store in status.stores}


@pytest.fixture
async def two(system, redis_server, tmp_path):
    """The stores `steady` and `flaky`, each with a key of Ann's and one of Anne's."""
    with RedisServer(tmp_path / "flaky") as flaky:
        write(redis_server, BOTH)
        write(flaky, BOTH)
        await system.configure(RETRY + section("steady", redis_server) + section("flaky", flaky))
        yield redis_server, flaky


async def until_only_flaky_is_left(system):
    return await system.until(
        "op", lambda status: status.state == "blocked" and states(status)["steady"] == "completed"
    )


async def test_an_outage_holds_the_request_open_and_no_other_store(system, two, monkeypatch):
    steady, flaky = two
    purges, purge = Counter(), RedisStore.purge_many

    async def counted(store, jobs):
        purges[store.name] += 1
        return await purge(store, jobs)

    monkeypatch.setattr(RedisStore, "purge_many", counted)
    with flaky.down():
        await system.client.delete(ANN, operation_id="op")
        status = await until_only_flaky_is_left(system)
        assert (status.blocked.store, status.blocked.code) == ("flaky", "STORE_UNAVAILABLE")
        assert keys(steady) == ["c:anne:1"]
        await system.client.retry("op")
        await until_only_flaky_is_left(system)
        with pytest.raises(WrongState):
            await system.client.receipt("op")

    status = await system.until("op", "completed")
    assert keys(flaky) == ["c:anne:1"]
    assert purges == {"steady": 1, "flaky": 1}
    assert status.outcome == "erased"
    assert len(await system.client.receipts("op")) == 1
    listed = {store.name: store for store in (await system.receipt("op")).stores}
    for name in ("steady", "flaky"):
        store = listed[name]
        assert (store.fence, store.evidence, store.deleted) == ("cooperative", "readback", 1)


async def test_a_store_that_is_gone_for_good_can_be_waived(system, two):
    steady, flaky = two
    flaky.kill()
    await system.client.delete(ANN, operation_id="op")
    await until_only_flaky_is_left(system)
    await system.client.waive("op", "flaky", note="decommissioned")
    await system.until("op", "completed")
    listed = {store.name: store.state for store in (await system.receipt("op")).stores}
    assert (listed["steady"], listed["flaky"]) == ("completed", "waived")
    assert keys(steady) == ["c:anne:1"]


async def test_a_stalled_purge_that_wakes_after_reopen_stops(system, redis_server, monkeypatch):
    write(redis_server, BOTH)
    await system.configure(section("cache", redis_server))
    purge, stalled = RedisStore.purge_many, []
    listed, wake = asyncio.Event(), asyncio.Event()

    async def with_an_attempt_left_behind(store, jobs):
        (job,) = jobs

        async def late_confirm():
            listed.set()
            await wake.wait()
            await job.confirm()

        stalled.append(asyncio.create_task(purge(store, [replace(job, confirm=late_confirm)])))
        await listed.wait()
        return await purge(store, jobs)

    monkeypatch.setattr(RedisStore, "purge_many", with_an_attempt_left_behind)
    assert (await system.delete(ANN)).state == "completed"
    await system.client.reopen(ANN)
    async with system.client.lease(ANN.scope):
        write(redis_server, {"c:ann:1": "new"})

    wake.set()
    ((outcome,),) = await asyncio.gather(*stalled)
    assert isinstance(outcome, Exception)
    assert keys(redis_server) == ["c:ann:1", "c:anne:1"]


async def test_a_write_under_a_lease_is_awaited_and_deleted(system, redis_server):
    write(redis_server, BOTH)
    await system.configure(section("cache", redis_server))
    async with system.client.lease(ANN.scope):
        await system.client.delete(ANN, operation_id="op")
        await system.until("op", "draining")
        write(redis_server, {"c:ann:late": ""})
    await system.until("op", "completed")
    assert keys(redis_server) == ["c:anne:1"]
    with pytest.raises(ScopeFenced):
        async with system.client.lease(ANN.scope):
            write(redis_server, {"c:ann:later": ""})


async def test_keys_that_a_backup_brings_back_are_deleted_again(system, redis_server):
    write(redis_server, BOTH)
    await system.configure(section("cache", redis_server))
    await system.delete(ANN, operation_id="op")
    write(redis_server, BOTH)
    assert (await system.client.replay()).deleting_again == ["op"]
    status = await system.client.wait("op", timeout=60)
    assert (status.state, status.cause, status.generation) == ("completed", "replay", 1)
    assert keys(redis_server) == ["c:anne:1"]


async def test_patterns_need_no_setting_until_a_key_may_be_someone_elses(system, redis_server):
    others = ["cache:acme2:u1:a", "cache:acme:u10:a:b", "cache:acme:x:u1:a", "session:acme:u1:x"]
    plain, deep = ["cache:acme:u1:a", "session:acme:u1"], ["cache:acme:u2:a", "cache:acme:u2:a:b"]
    write(redis_server, dict.fromkeys(others + plain + deep, ""))
    cache = f"""
        [stores.cache]
        kind = "redis"
        url = "{redis_server.url}"
        keys = ["session:{{tenant}}:{{user}}", "cache:{{tenant}}:{{user}}:*"]
    """
    await system.configure(cache)
    status = await system.delete(Target.for_user("u1", "acme"))
    assert (status.state, status.outcome) == ("completed", "erased")
    assert keys(redis_server) == sorted(others + deep)

    for tenant, user in (("acme", "u2:a"), ("acme:u2", "a")):
        with pytest.raises(TargetRefused, match="the store cache refuses"):
            await system.client.delete(Target.for_user(user, tenant))
    assert "AMBIGUOUS_KEY" in [finding.code for finding in await system.client.check()]
    u2, line = Target.for_user("u2", "acme"), 'ids_never_contain = ":"'
    status = await system.delete(u2, operation_id="op")
    assert (status.blocked.store, status.blocked.code) == ("cache", "AMBIGUOUS_KEY")
    assert line in status.blocked.hint
    assert "u2" not in status.blocked.hint
    assert keys(redis_server) == sorted(others + deep)

    await system.stop_worker()
    await system.configure(cache + line)
    previews = {preview.name: preview.counts for preview in await system.client.preview(u2)}
    assert previews["cache"] == {"session:{tenant}:{user}": 0, "cache:{tenant}:{user}:*": 2}
    await system.start_worker()
    await system.client.retry("op")
    await system.until("op", "completed")
    assert keys(redis_server) == others
