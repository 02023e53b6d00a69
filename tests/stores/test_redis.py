import uuid
from contextlib import asynccontextmanager
from dataclasses import replace
from urllib.parse import quote

import pytest

from delenda.model.errors import ConfigError, TargetRefused
from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.service.local.process import free_port
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.testing import StoreConformance, StoreHarness
from delenda.testing.steps import delete, new_job
from support.servers import eventually
from support.store_servers import RedisServer

pytestmark = pytest.mark.xdist_group("redis")

KEYS = ["session:{tenant}:{user}", "cache:{tenant}:{user}:*", "chat:{tenant}:{user}:{thread}:*"]
ANN = Target.for_user("ann")


class Keys(StoreHarness):
    page_size = 20

    def __init__(self, store, client, down):
        self.store, self.client, self.down = store, client, down
        store.page_size = self.page_size
        self.percent = store.settings.encoding == "percent"
        self.written = {}

    async def write(self, scope, n):
        ids = filter(None, [scope.tenant, scope.user, scope.thread])
        owner = ":".join(quote(id_, safe="") if self.percent else id_ for id_ in ids)
        keys = [f"{'chat' if scope.thread else 'cache'}:{owner}:{uuid.uuid4()}" for _ in range(n)]
        if not scope.thread:
            keys.append(f"session:{owner}")
        self.written.setdefault(scope, set()).update(keys)
        for key in keys:
            self.client.set(key, "content")

    async def count(self, scope):
        return sum(self.client.exists(key) for key in self.written[scope])

    @asynccontextmanager
    async def outage(self):
        with self.down():
            yield
        self.client.close()

    def may_refuse(self, target):
        ids = {target.tenant, target.user}
        return not self.percent and bool(ids & {"a", "a:b", "b:c"})


@pytest.fixture
def client(redis_server):
    with redis_server.client() as client:
        yield client


@pytest.fixture
def cluster_client(redis_cluster):
    redis_cluster.start()
    with redis_cluster.client() as client:
        client.flushall()
        yield client


class TestOneServer(StoreConformance):
    @pytest.fixture(scope="class")
    @classmethod
    def redis_server(cls, tmp_path_factory):
        with RedisServer(tmp_path_factory.mktemp("redis")) as server:
            yield server

    @pytest.fixture
    def harness(self, make_store, redis_server, client):
        client.flushall()
        store = make_store("redis", url=redis_server.url, keys=KEYS)
        return Keys(store, client, redis_server.down)


class TestCluster(StoreConformance):
    @pytest.fixture
    def harness(self, make_store, redis_cluster, cluster_client):
        store = make_store("redis", url=redis_cluster.url, keys=KEYS, encoding="percent")
        # Not the node in the URL, so that the other two could pass for the whole.
        return Keys(store, cluster_client, redis_cluster.nodes[2].down)


async def test_neither_a_nor_a_colon_b_takes_the_others_keys(make_store, redis_server, client):
    client.mset({"a:1": "a's", "a:b:1": "a:b's"})
    store = make_store("redis", url=redis_server.url, keys=["{user}:*"])
    with pytest.raises(TargetRefused):
        store.validate(Target.for_user("a:b"))
    for user in ("a", "a:b"):
        for step in (store.purge, store.readback):
            with pytest.raises(StoreBlocked) as blocked:
                await step(new_job(Target.for_user(user)))
            assert blocked.value.reason == "AMBIGUOUS_KEY"
    assert client.dbsize() == 2
    assert [(f.level, f.code) for f in await store.check()] == [("error", "AMBIGUOUS_KEY")]


async def test_deeper_keys_go_once_ids_cannot_hold_the_separator(make_store, redis_server, client):
    client.mset({"a:search:1": "", b"a:\xff\n": "", "ab:search:1": ""})
    store = make_store("redis", url=redis_server.url, keys=["{user}:*"], ids_never_contain=":")
    assert await store.check() == []
    assert await delete(store, new_job(Target.for_user("a"))) == 2
    assert client.keys() == [b"ab:search:1"]
    with pytest.raises(TargetRefused):
        store.validate(Target.for_user("a:b"))


async def test_ten_thousand_and_one_keys_all_go(make_store, redis_server, client):
    client.mset({f"c:ann:{n}": "" for n in range(10_001)} | {"c:anne:1": ""})
    store = make_store("redis", url=redis_server.url, keys=["c:{user}:*"])
    assert await delete(store, new_job(ANN)) == 10_001
    assert client.keys() == [b"c:anne:1"]


async def test_empty_pages_do_not_end_the_scan(make_store, redis_server, client):
    client.mset({f"c:bob:{n}": "" for n in range(2000)} | {"c:ann:1": "", "c:ann:2": ""})
    store = make_store("redis", url=redis_server.url, keys=["c:{user}:*"])
    store.page_size = 10
    assert await delete(store, new_job(ANN)) == 2
    assert client.dbsize() == 2000


async def test_a_batch_shares_one_scan_and_each_job_keeps_its_own_trouble(
    make_store, redis_server, client
):
    def keys(user):
        return [f"c:{user}:1", f"c:{user}:2", f"x{user}.{user}:s", f"m:{user.upper()}@x.test"]

    def job(user):
        email = Identifier("email", f"{user}@x.test")
        return new_job(with_identifiers(Target.for_user(user), [email]))

    async def moved_on():
        raise StoreUnavailable("moved on")

    leaving = ["u1", "u2", "u3", "u4", "é", "-", "u*", "u-1"]
    staying = ["u11", "u", "doubtful", "late"]
    client.mset({key: "" for user in leaving + staying for key in keys(user)})
    client.set("c:doubtful:a:b", "")
    client.sadd("in:1", *leaving, *staying[:2])
    patterns = ["c:{user}:*", "x*.{user}:s", "m:{email}"]
    members = [{"key": "in:*", "member": "{user}"}]
    store = make_store("redis", url=redis_server.url, keys=patterns, members=members)
    jobs = [*map(job, leaving), job("doubtful"), replace(job("late"), confirm=moved_on)]
    client.config_resetstat()
    *purged, doubtful, late = await store.purge_many(jobs)
    assert client.info("commandstats")["cmdstat_scan"]["calls"] == len(store.mappings())
    assert [list(each.counts.values()) for each in purged] == [[2, 1, 1, 1]] * len(leaving)
    assert (doubtful.reason, late.hint) == ("AMBIGUOUS_KEY", "moved on")
    left = {key for user in staying for key in keys(user)} | {"c:doubtful:a:b", "in:1"}
    assert set(map(bytes.decode, client.keys())) == left
    assert client.smembers("in:1") == {b"u11", b"u"}
    counts = await store.readback_many([*map(job, [*leaving, "u11"])])
    assert [sum(each.values()) for each in counts] == [0] * len(leaving) + [5]


async def test_the_urls_database_is_the_one_purged(make_store, redis_server, client):
    client.set("s:ann", "")
    client.copy("s:ann", "s:ann", destination_db=3)
    store = make_store("redis", url=redis_server.url[:-1] + "3", keys=["s:{user}"])
    assert await delete(store, new_job(ANN)) == 1
    assert client.exists("s:ann")


async def test_check_warns_of_a_pattern_that_matches_nothing(make_store, redis_server, client):
    client.set("session:ann", "")
    store = make_store("redis", url=redis_server.url, keys=["session:{user}", "cahce:{user}:*"])
    (finding,) = await store.check()
    assert finding.code == "NOTHING_MATCHES"
    assert "cahce" in finding.message


async def test_check_warns_of_keys_that_no_pattern_takes(make_store, redis_server, client):
    client.mset({"s:ann": "", "s:ann:lock": ""})
    store = make_store("redis", url=redis_server.url, keys=["s:{user}"], ids_never_contain=":")
    assert [(f.level, f.code) for f in await store.check()] == [("warning", "UNMATCHED_KEY")]


@pytest.mark.parametrize("password", ["right", "wrong"])
async def test_a_user_who_may_not_delete_blocks(make_store, redis_server, client, password):
    client.set("s:ann", "")
    client.execute_command("ACL", "SETUSER", "reader", "on", ">right", "~*", "+@read")
    url = redis_server.url.replace("//", f"//reader:{password}@")
    with pytest.raises(StoreBlocked) as blocked:
        await delete(make_store("redis", url=url, keys=["s:{user}"]), new_job(ANN))
    assert blocked.value.reason == "ACCESS_DENIED"
    assert "s:ann" not in blocked.value.hint


async def test_a_server_that_hangs_times_out(make_store, redis_server):
    store = make_store("redis", url=redis_server.url, keys=["s:{user}"], timeout_seconds=0.2)
    with redis_server.frozen(), pytest.raises(StoreUnavailable):
        await store.readback(new_job(ANN))


@pytest.mark.parametrize("wait_aof", [False, True])
async def test_a_deletion_waits_for_replicas(make_store, redis_server, client, tmp_path, wait_aof):
    section = {"url": redis_server.url, "keys": ["s:{user}"], "wait_replicas": 1}
    section["wait_aof"] = wait_aof
    client.mset({"s:ann": "", "s:bob": ""})
    client.config_set("appendfsync", "always")  # Or each wait takes up to a second.
    follow = ["--replicaof", "127.0.0.1", str(redis_server.port), "--appendfsync", "always"]
    with RedisServer(tmp_path / "replica", *follow) as replica, replica.client() as copy:
        await eventually(lambda: copy.info()["master_link_status"] == "up")
        with pytest.raises(StoreBlocked) as blocked:
            await make_store("redis", url=replica.url, keys=["s:{user}"]).readback(new_job(ANN))
        assert blocked.value.reason == "REDIS_NOT_PRIMARY"

        with replica.frozen():
            # The second attempt finds no key on the primary, and must still wait.
            for _ in range(2):
                with pytest.raises(StoreUnavailable, match="0 of 1 replicas"):
                    await make_store("redis", **section, timeout_seconds=0.8).purge(new_job(ANN))
        await delete(make_store("redis", **section), new_job(ANN))
        assert copy.keys() == [b"s:bob"]


async def test_hash_tags_are_written_with_doubled_braces(make_store, redis_cluster, cluster_client):
    for key in ("{ann}:1", "{ann}:2", "{anne}:1", "ann:1"):
        cluster_client.set(key, "")
    store = make_store("redis", url=redis_cluster.url, keys=["{{{user}}}:*"], wait_aof=True)
    everywhere = {"target_nodes": "primaries"}
    cluster_client.config_set("appendfsync", "always", **everywhere)
    assert await delete(store, new_job(ANN)) == 2
    cluster_client.config_set("appendfsync", "no", **everywhere)
    assert set(cluster_client.scan_iter()) == {b"{anne}:1", b"ann:1"}


async def test_a_scan_during_which_a_slot_began_to_move_proves_nothing(
    make_store, redis_cluster, cluster_client
):
    cluster_client.set("c:{ann}:1", "")
    store = make_store("redis", url=redis_cluster.url, keys=["c:{{{user}}}:*"])
    holder = cluster_client.get_node_from_key("c:{ann}:1").port
    source, sink = (node.client() for node in redis_cluster.nodes if node.port != holder)
    slot = next(
        first
        for first, _, (_, port, *_) in source.execute_command("CLUSTER", "SLOTS")
        if port == source.get_connection_kwargs()["port"]
    )

    async def begin_moving():
        to = sink.execute_command("CLUSTER", "MYID")
        source.execute_command("CLUSTER", "SETSLOT", slot, "MIGRATING", to)

    try:
        for step in (store.purge, store.readback):
            with pytest.raises(StoreUnavailable) as outage:
                await step(replace(new_job(ANN), confirm=begin_moving))
            assert outage.value.reason == "REDIS_CLUSTER_UNSETTLED"
    finally:
        source.execute_command("CLUSTER", "SETSLOT", slot, "STABLE")
    assert await delete(store, new_job(ANN)) == 0


async def test_a_cluster_with_unserved_slots_is_not_read_as_empty(make_store, tmp_path):
    bus = ["--cluster-port", str(free_port())]
    with RedisServer(tmp_path / "lone", "--cluster-enabled", "yes", *bus) as node:
        store = make_store("redis", url=node.url, keys=["c:{user}:*"])
        with pytest.raises(StoreUnavailable, match="no primary"):
            await store.readback(new_job(ANN))


@pytest.mark.parametrize("url", ["127.0.0.1:6379", "redis://:hunter2@127.0.0.1/cache"])
async def test_a_bad_url_is_refused_without_being_quoted(make_store, url):
    with pytest.raises(ConfigError, match=r"stores\.redis\.url") as refusal:
        make_store("redis", url=url, keys=["s:{user}"])
    assert url not in str(refusal.value)
