"""People inside shared collections, and servers that describe themselves in unusual ways."""

import asyncio
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace

import pytest

from delenda.model.errors import ConfigError, TargetRefused
from delenda.model.target import Target
from delenda.service.local.process import LOOPBACK
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.testing.steps import delete, new_job

pytestmark = pytest.mark.xdist_group("redis")

ANN = Target.for_user("ann")
OTHERS = {b"anne", b"Ann", b"joann", b"a*", b"bob"}


@pytest.fixture(params=["redis_server", "redis_cluster"])
def server(request):
    server = request.getfixturevalue(request.param).start()
    with server.client() as client:
        client.flushall()
        server.db = client
        yield server


def fill(db, names):
    db.sadd("in:set", *names)
    db.zadd("in:zset", dict.fromkeys(names, 0))
    db.hset("in:hash", mapping=dict.fromkeys(names, "x"))


def contents(db):
    return [db.smembers("in:set"), set(db.zrange("in:zset", 0, -1)), set(db.hkeys("in:hash"))]


async def test_a_member_leaves_every_collection_and_the_others_stay(make_store, server):
    fill(server.db, {b"ann", *OTHERS})
    server.db.set("in:counter", 1)
    server.db.sadd("in:ann", "bob")
    server.db.sadd("online", "ann", "bob")
    members = [{"key": "in:*", "member": "{user}"}, {"key": "online", "member": "{user}"}]
    store = make_store("redis", url=server.url, keys=["in:{user}"], members=members)
    assert await store.check() == []
    counts = {"in:{user}": 1, "in:*→{user}": 3, "online→{user}": 1}
    assert (await store.preview(ANN)).counts == counts
    assert await delete(store, new_job(ANN)) == 5
    assert await delete(store, new_job(Target.for_user("a?n"))) == 0
    assert contents(server.db) == [OTHERS] * 3
    assert (server.db.smembers("online"), server.db.exists("in:counter")) == ({b"bob"}, 1)


async def test_members_with_a_wildcard_are_scanned_over_pages(make_store, server):
    others = {b"%s:%d" % (name, n) for name in OTHERS for n in range(150)}
    fill(server.db, {b"ann:%d" % n for n in range(150)} | others)
    members = [{"key": "in:*", "member": "{user}:*"}]
    store = make_store("redis", url=server.url, members=members, ids_never_contain=":")
    store.page_size = 50
    assert await delete(store, new_job(ANN)) == 450
    assert contents(server.db) == [others] * 3


async def test_the_tenant_may_be_in_the_key(make_store, redis_server):
    members = [{"key": "{tenant}:online", "member": "{user}"}]
    store = make_store("redis", url=redis_server.url, members=members)
    with redis_server.client() as db:
        for tenant in ("acme", "zeta"):
            db.sadd(f"{tenant}:online", "ann", "bob")
        assert await delete(store, new_job(Target.for_user("ann", "acme"))) == 1
        assert db.smembers("acme:online") == {b"bob"}
        assert await delete(store, new_job(Target.for_tenant("acme"))) == 1
        assert (db.keys(), db.scard("zeta:online")) == ([b"zeta:online"], 2)


@pytest.mark.parametrize(
    ("encoding", "right", "wrong"),
    [("percent", "ann%40x.test", "ann@x.test"), ("none", "ann@x.test", "ann%40x.test")],
)
@pytest.mark.parametrize("slot", ["{user}", "{email}"])
async def test_a_member_in_the_other_encoding_blocks(
    make_store, redis_server, slot, encoding, right, wrong
):
    members = [{"key": f"spelled:{encoding}", "member": slot}]
    store = make_store("redis", url=redis_server.url, members=members, encoding=encoding)
    target = Target.for_user("ann@x.test")
    if slot == "{email}":
        target = Target.for_identifier("email", "Ann@x.test")
    with redis_server.client() as db:
        db.sadd(key := members[0]["key"], right, wrong, f"jo{right}", f"jo{wrong}")
        with pytest.raises(StoreBlocked, match="other encoding"):
            await store.readback(new_job(target))
        db.srem(key, wrong)
        assert await delete(store, new_job(target)) == 1
        assert db.srem(key, f"jo{right}", f"jo{wrong}") == 2


async def test_what_cannot_be_done_safely_is_refused(make_store, redis_server):
    def store(key, member):
        return make_store("redis", url=redis_server.url, members=[{"key": key, "member": member}])

    async def moved_on():
        raise StoreUnavailable("moved on")

    with pytest.raises(ConfigError, match="member"):
        store("in:{user}", "*")
    with pytest.raises(TargetRefused):
        store("in", "{user}").validate(Target.for_user("a→b"))
    with redis_server.client() as db:
        db.rpush("queue", "ann")
        db.sadd("in", "ann", "ann:lee:1")
        with pytest.raises(StoreBlocked, match="is a list"):
            await store("queue", "{user}").readback(new_job(ANN))
        with pytest.raises(StoreBlocked, match="someone else's"):
            await store("in", "{user}:*").purge(new_job(ANN))
        with pytest.raises(StoreUnavailable):
            await store("in", "{user}").purge(replace(new_job(ANN), confirm=moved_on))
        assert db.scard("in") == 2


async def test_a_collection_under_someone_elses_hold_is_not_changed(make_store, redis_server):
    members = [{"key": "fans:*", "member": "{user}"}]
    store = make_store("redis", url=redis_server.url, keys=["fans:{user}"], members=members)
    holds = [Target.for_user("eve"), Target.for_user("bob")]

    async def held():
        return holds

    with redis_server.client() as db:
        db.sadd("fans:bob", "ann", "eve")
        with pytest.raises(StoreBlocked, match="legal hold"):
            await store.purge(job := replace(new_job(ANN), held=held))
        assert db.scard("fans:bob") == 2
        holds.pop()
        assert await delete(store, job) == 1


@asynccontextmanager
async def rewriting(port, old, new):
    """Yield the URL of a relay that replaces some bytes, whichever way they travel."""

    async def copy(reader, writer):
        with suppress(OSError), closing(writer):
            while data := await reader.read(1 << 16):
                writer.write(data.replace(old, new))

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(LOOPBACK, port)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async with await asyncio.start_server(relay, LOOPBACK, 0) as server:
        yield f"redis://{LOOPBACK}:{server.sockets[0].getsockname()[1]}"


async def test_a_server_that_refuses_a_bare_hello_works(make_store, redis_server):
    """As Redis 6.0 does."""
    async with rewriting(redis_server.port, b"*1\r\n$5\r\nHELLO", b"*1\r\n$5\r\nSORRY") as url:
        assert await delete(make_store("redis", url=url, keys=["s:{user}"]), new_job(ANN)) == 0


async def test_a_cluster_that_calls_itself_standalone_is_purged_whole(make_store, redis_cluster):
    seed = redis_cluster.start().nodes[0]
    with redis_cluster.client() as db, seed.client() as node:
        db.flushall()
        for key in [f"c:ann:{n}" for n in range(30)] + ["c:anne:1"]:
            db.set(key, "")
        node.execute_command("ACL SETUSER plain on >secret ~* +scan +exists +unlink")
        async with rewriting(seed.port, b"$7\r\ncluster", b"$10\r\nstandalone") as url:
            plain = make_store(
                "redis", url=url.replace("//", "//plain:secret@"), keys=["c:{user}:*"]
            )
            with pytest.raises(StoreBlocked, match="one shard"):
                await plain.readback(new_job(ANN))
            assert (
                await delete(make_store("redis", url=url, keys=["c:{user}:*"]), new_job(ANN)) == 30
            )
        assert list(db.scan_iter()) == [b"c:anne:1"]


async def test_a_lone_server_needs_no_right_to_ask_for_slots(make_store, redis_server):
    with redis_server.client() as db:
        db.mset({"c:ann:1": "", "c:anne:1": ""})
        db.execute_command("ACL SETUSER plain on >secret ~c:* +scan +exists +unlink")
        url = redis_server.url.replace("//", "//plain:secret@")
        assert await delete(make_store("redis", url=url, keys=["c:{user}:*"]), new_job(ANN)) == 1
        assert db.keys() == [b"c:anne:1"]
