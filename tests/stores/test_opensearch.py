import json
import logging
import uuid
from contextlib import asynccontextmanager
from dataclasses import replace
from unittest.mock import AsyncMock

import httpx
import pytest

from delenda.model.person import Identifier
from delenda.model.target import MemoryScope, Target, with_identifiers
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.testing import StoreConformance, StoreHarness
from delenda.testing.steps import delete, new_job
from support.store_servers import Relay

pytestmark = pytest.mark.xdist_group("opensearch")

ANN = Target.for_user("ann")
KEYWORD = {"type": "keyword"}


class Index:
    """Never refreshed by itself, and read by real-time GET: neither depends on a search."""

    def __init__(self, http, name):
        self.http, self.name = http, name

    def call(self, method, path="", **options):
        return self.http.request(method, f"/{self.name}{path}", **options).raise_for_status().json()

    def create(self, properties, **settings):
        settings = {"refresh_interval": -1, "number_of_replicas": 0, **settings}
        settings["translog.durability"] = "async"
        self.call("PUT", json={"settings": settings, "mappings": {"properties": properties}})
        return self

    def add(self, documents, **action):
        lines = (line for doc in documents for line in ({"index": action}, doc))
        body = "".join(json.dumps(line) + "\n" for line in lines)
        headers = {"content-type": "application/x-ndjson"}
        reply = self.call("POST", "/_bulk", content=body, headers=headers)
        assert not reply["errors"]
        return [item["index"]["_id"] for item in reply["items"]]

    def found(self, ids):
        reply = self.call("POST", "/_mget?_source=false", json={"ids": ids})
        return sum(doc["found"] for doc in reply["docs"])


@pytest.fixture
def index(opensearch_server):
    with httpx.Client(base_url=opensearch_server.url, timeout=60, trust_env=False) as http:
        index = Index(http, f"docs-{uuid.uuid4().hex}")
        yield index
        http.delete(f"/{index.name}*?expand_wildcards=all").raise_for_status()


@pytest.fixture
def store_for(make_store, opensearch_server):
    def make(name, **fields):
        indexes = {name: fields or {"user": "user"}}
        return make_store("opensearch", url=opensearch_server.url, indexes=indexes)

    return make


class Documents(StoreHarness):
    page_size = 20

    def __init__(self, store, index, relay):
        self.store, self.index, self.relay = store, index, relay
        store.page_size = self.page_size
        self.written = {}

    async def write(self, scope, n):
        owner = {"tenant": scope.tenant, "user": scope.user}
        # No thread is spelled in three ways.
        threads = [{"thread": scope.thread}, {"thread": scope.thread or ""}]
        threads += [] if scope.thread else [{}]
        documents = [{"owner": owner | thread} for thread in (threads * n)[: n + 1]]
        self.written.setdefault(scope, []).extend(self.index.add(documents))

    async def count(self, scope):
        return self.index.found(self.written[scope])

    @asynccontextmanager
    async def outage(self):
        with self.relay.down():
            yield


class TestIndex(StoreConformance):
    @pytest.fixture
    def harness(self, make_store, opensearch_server, index):
        fields = {name: f"owner.{name}" for name in ("tenant", "user", "thread")}
        index.create(dict.fromkeys(fields.values(), KEYWORD))
        with Relay(opensearch_server) as relay:
            store = make_store("opensearch", url=relay.url, indexes={index.name: fields})
            yield Documents(store, index, relay)


async def blocked_code(store, target=ANN):
    """Every step that could report success must give the same refusal."""
    codes = set()
    for step in (store.purge, store.readback):
        with pytest.raises(StoreBlocked) as blocked:
            await step(new_job(target))
        codes.add(blocked.value.reason)
    (code,) = codes
    return code


async def test_more_documents_than_a_search_can_return_all_go(index, store_for, caplog):
    index.create({"user": KEYWORD}, number_of_shards=2)
    ids, bystanders = index.add([{"user": "ann"}] * 10_001), index.add([{"user": "anne"}])
    with caplog.at_level(logging.INFO, "opensearch"):
        assert await delete(store_for(index.name), new_job(ANN)) == 10_001
    assert (index.found(ids), index.found(bystanders)) == (0, 1)
    assert "_bulk" in caplog.text
    assert "ann" not in caplog.text


async def test_documents_rewritten_and_not_yet_refreshed_all_go(index, store_for):
    index.create({"user": KEYWORD})
    ids = index.add([{"user": "ann"}, {"user": "bob"}, {"user": "ann"}])
    index.call("POST", "/_refresh")
    for id_, user in zip(ids, ["ann", "ann", "bob"], strict=True):
        index.add([{"user": user, "edited": True}], _id=id_)
    assert await delete(store_for(index.name), new_job(ANN)) == 2
    assert (index.found(ids[:2]), index.found(ids[2:])) == (0, 1)


async def test_a_document_rewritten_after_the_confirmation_survives(index, store_for):
    index.create({"user": KEYWORD})
    ids = index.add([{"user": "ann"}])

    async def reopened_just_afterwards():
        index.add([{"user": "ann", "new": True}], _id=ids[0])

    store, job = store_for(index.name), replace(new_job(ANN), confirm=reopened_just_afterwards)
    assert (await store.purge(job)).counts == {index.name: 0}
    assert index.found(ids) == 1


async def test_routed_documents_in_every_index_of_a_pattern_go(index, store_for):
    parts = [Index(index.http, f"{index.name}-{suffix}") for suffix in ("a", "b", "empty")]
    parts[0].create({"user": KEYWORD}, number_of_shards=3)
    parts[1].create({"user": KEYWORD}, hidden=True)
    parts[2].create({})
    for part in parts[:2]:
        part.add([{"user": "ann"}] * 10 + [{"user": "bob"}], routing="somewhere")
    store = store_for(f"{index.name}-*")
    assert await store.check() == []
    assert await delete(store, new_job(ANN)) == 20
    assert [part.call("GET", "/_count")["count"] for part in parts] == [1, 1, 0]


async def test_an_indexs_default_search_pipeline_is_not_run(index, store_for):
    # The test server has no processors, so the pipeline is one that fails any search that runs it.
    index.create({"user": KEYWORD}, **{"search.default_pipeline": "published-only"})
    ids = index.add([{"user": "ann"}, {"user": "bob"}])
    assert await delete(store_for(index.name), new_job(ANN)) == 1
    assert (index.found(ids[:1]), index.found(ids[1:])) == (0, 1)


async def test_a_source_goes_with_what_was_derived_from_it(index, store_for):
    index.create({"user": KEYWORD, "source": KEYWORD})
    theirs = index.add([{"user": "ann", "source": "s1", "kind": k} for k in ("chunk", "summary")])
    others = index.add([{"user": "ann", "source": "s10"}, {"user": "bob", "source": "s1"}])
    store = store_for(index.name, user="user", source="source")
    await delete(store, new_job(Target.for_source(ANN.scope, "s1")))
    assert (index.found(theirs), index.found(others)) == (0, 2)


@pytest.mark.parametrize(
    "field",
    [
        {"type": "text"},
        {"type": "long"},
        {**KEYWORD, "normalizer": "lowercase"},
        {**KEYWORD, "ignore_above": 2},
        {**KEYWORD, "index": False},
        {**KEYWORD, "null_value": "007"},
    ],
    ids=lambda field: "-".join(map(str, list(field.items())[-1])),
)
async def test_a_field_that_does_not_match_exactly_blocks(index, store_for, field):
    ids = index.create({"user": field}).add([{"user": "7"}, {"user": "007"}])
    code = await blocked_code(store_for(index.name), Target.for_user("007"))
    assert code == "OPENSEARCH_FIELD_NOT_EXACT"
    assert index.found(ids) == 2


async def test_a_field_inside_a_nested_one_blocks(index, store_for):
    index.create({"by": {"type": "nested", "properties": {"user": KEYWORD}}})
    index.add([{"by": {"user": "ann"}}])
    assert await blocked_code(store_for(index.name, user="by.user")) == "OPENSEARCH_FIELD_NOT_EXACT"


async def test_a_thread_too_long_for_a_dynamic_keyword_is_not_taken_for_none(index, store_for):
    own, in_thread = index.create({}).add([{"user": "ann"}, {"user": "ann", "thread": "t" * 300}])
    (finding,) = await store_for(index.name).check()
    assert finding.code == "OPENSEARCH_FIELD_NOT_EXACT"
    store = store_for(index.name, user="user.keyword", thread="thread.keyword")
    await delete(store, new_job(Target.for_scope(MemoryScope(user="ann"))))
    assert (index.found([own]), index.found([in_thread])) == (0, 1)


async def test_a_keyword_that_was_added_after_the_documents_blocks(index, store_for):
    old = index.create({"user": {"type": "text"}}).add([{"user": u} for u in ("ann", "bob", "*")])
    added = {"user": {"type": "text", "fields": {"keyword": KEYWORD}}}
    index.call("PUT", "/_mapping", json={"properties": added})
    store = store_for(index.name, user="user.keyword")
    for target in (ANN, Target.for_user("*")):
        assert await blocked_code(store, target) == "OPENSEARCH_FIELD_NOT_EXACT"
    index.add([{"user": "ann"}], _id=old[0])
    assert await delete(store, new_job(ANN)) == 1
    assert (index.found(old[:1]), index.found(old[1:])) == (0, 2)


async def test_a_field_inside_a_disabled_object_blocks(index, store_for):
    index.create({"by": {"enabled": False, "properties": {"user": KEYWORD}}})
    index.add([{"by": {"user": "ann"}}])
    assert await blocked_code(store_for(index.name, user="by.user")) == "OPENSEARCH_FIELD_NOT_EXACT"


@pytest.fixture
def map_the_user_after(index, store_for):
    def write(documents):
        index.create({"tenant": KEYWORD}).call("PUT", "/_mapping", json={"dynamic": False})
        ids = index.add([{"tenant": "acme", **document} for document in documents])
        index.call("PUT", "/_mapping", json={"dynamic": False, "properties": {"user": KEYWORD}})
        return store_for(index.name, tenant="tenant", user="user"), ids

    return write


async def test_a_field_mapped_after_the_documents_blocks_until_reindexed(index, map_the_user_after):
    store, ids = map_the_user_after([{"user": "ann"}, {"user": "bob"}, {"user": ""}, {}])
    ann = Target.for_user("ann", "acme")
    assert await blocked_code(store, ann) == "OPENSEARCH_FIELD_NOT_EXACT"
    for id_, user in zip(ids, ["ann", "bob"], strict=False):
        index.add([{"tenant": "acme", "user": user}], _id=id_)
    assert await delete(store, new_job(ann)) == 1
    assert (index.found(ids[:1]), index.found(ids[1:])) == (0, 3)


async def test_a_user_who_is_not_indexed_is_not_taken_for_none(index, map_the_user_after):
    store, ids = map_the_user_after([{}] * 500 + [{"user": "bob"}])
    with pytest.raises(StoreBlocked, match="not indexed"):
        await store.purge(new_job(Target.for_scope(MemoryScope("acme"))))
    assert index.found(ids[-1:]) == 1


async def test_an_index_without_source_is_purged(index, store_for):
    mappings = {"_source": {"enabled": False}, "properties": {"user": KEYWORD, "thread": KEYWORD}}
    index.call("PUT", json={"mappings": mappings})
    ids = index.add([{"user": "ann"}, {"user": "ann", "thread": "t"}, {}])
    store = store_for(index.name, user="user", thread="thread")
    await delete(store, new_job(Target.for_scope(ANN.scope)))
    assert (index.found(ids[:1]), index.found(ids[1:])) == (0, 2)


async def test_a_misspelt_field_or_index_is_not_read_as_empty(index, store_for):
    index.create({"user": KEYWORD}).add([{"user": "ann"}])
    assert await blocked_code(store_for(index.name, user="usr")) == "OWNER_FIELD_MISSING"
    for name in ("absent", "absent-*"):
        assert await blocked_code(store_for(name)) == "OPENSEARCH_INDEX_MISSING"
        assert [f.code for f in await store_for(name).check()] == ["OPENSEARCH_INDEX_MISSING"]


async def test_a_closed_index_behind_a_pattern_blocks(index, store_for):
    index.create({"user": KEYWORD})
    old = Index(index.http, f"{index.name}-old").create({"user": KEYWORD})
    old.add([{"user": "ann"}])
    old.call("POST", "/_close")
    assert await blocked_code(store_for(f"{index.name}*")) == "OPENSEARCH_INDEX_LOCKED"


async def test_a_read_only_index_blocks(index, store_for):
    index.create({"user": KEYWORD}).add([{"user": "ann"}])
    index.call("PUT", "/_settings", json={"index.blocks.write": True})
    with pytest.raises(StoreBlocked) as blocked:
        await delete(store_for(index.name), new_job(ANN))
    assert blocked.value.reason == "OPENSEARCH_INDEX_LOCKED"


async def test_a_shard_without_a_node_is_not_read_as_empty(index, store_for):
    index.create({"user": KEYWORD})
    settings = {"routing.allocation.require._name": "no-such-node"}
    body = {"settings": settings, "mappings": {"properties": {"user": KEYWORD}}}
    index.call("PUT", "-lost?wait_for_active_shards=0", json=body)
    with pytest.raises(StoreUnavailable, match="answered 503"):
        await store_for(f"{index.name}*").readback(new_job(ANN))


async def test_a_document_with_two_owners_blocks_and_survives(index, store_for):
    ids = index.create({"user": KEYWORD}).add([{"user": ["ann", "bob"]}])
    with pytest.raises(StoreBlocked) as blocked:
        await delete(store_for(index.name), new_job(ANN))
    assert blocked.value.reason == "SHARED_ITEM"
    assert index.found(ids) == 1


async def test_documents_go_by_an_email_in_any_case_as_well_as_by_the_user(store_for, index):
    index.create({"user": KEYWORD, "to": KEYWORD})
    own = index.add(
        [{"to": "aNN@x.test", "user": "cy"}, {"user": "ann"}, {"user": "ann", "to": "ann@x.test"}]
    )
    others = index.add([{"to": "joann@x.test"}, {"user": "bob", "to": ""}, {}])
    store = store_for(index.name, user="user", identifiers={"email": "to"})
    job = new_job(with_identifiers(ANN, [Identifier("email", "Ann@x.test")]))
    assert await store.readback(job) == {index.name: 3}
    with pytest.raises(StoreBlocked, match="legal hold"):
        await delete(store, replace(job, held=AsyncMock(return_value=[Target.for_user("cy")])))
    bob = AsyncMock(return_value=[Target.for_user("bob"), ANN])
    assert await delete(store, replace(job, held=bob)) == 3
    assert (index.found(own), index.found(others)) == (0, 3)


async def test_an_email_goes_in_any_mixture_of_cases_beyond_ascii(store_for, index):
    index.create({"to": KEYWORD})
    own = index.add({"to": f"{name}@x.test"} for name in ("Éloïse.İ+d", "éloÏSE.İ+D", "ÉLOÏSE.İ+d"))
    others = index.add({"to": f"{n}@x.test"} for n in ("eloïse.İ+d", "éloïsexİ+d", "éloïse.İİd"))
    store = store_for(index.name, identifiers={"email": "to"})
    job = new_job(Target.for_identifier("email", "éloïse.İ+d@x.test"))
    assert await delete(store, job) == 3
    assert (index.found(own), index.found(others)) == (0, 3)
