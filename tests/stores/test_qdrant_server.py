"""Qdrant's server, which is not packaged, as a stand-in written from its source.

The client's local mode keeps the points and evaluates filters. On top of it are the server's rules
for strict mode, shard keys and deferred points.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from qdrant_client import QdrantClient, models

from delenda.model.target import Target
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.testing.steps import delete, new_job

ANN = Target.for_user("ann")
INDEXED_ONLY = {"unindexed_filtering_retrieve": False, "unindexed_filtering_update": False}


class Refused(Exception):
    pass


def conditions(filter_):
    for clause in ("must", "should", "must_not"):
        for condition in (filter_ or {}).get(clause) or []:
            is_filter = {"must", "should", "must_not"} & {k for k, v in condition.items() if v}
            yield from conditions(condition) if is_filter else [condition]


class StandIn:
    def __init__(self):
        self.local = QdrantClient(":memory:")
        self.local.create_collection("notes", models.VectorParams(size=1, distance="Dot"))
        self.strict, self.indexes, self.shard_keys, self.deferred = {}, {}, {}, []
        self.prevents_unoptimized, self.counts_deferred = False, True

    def add(self, *payloads, shard_key=None):
        for payload in payloads:
            self.shard_keys[id_ := len(self.shard_keys)] = shard_key
            self.local.upsert("notes", [models.PointStruct(id=id_, vector=[1], payload=payload)])

    def users(self):
        return [point.payload["user"] for point in self.local.scroll("notes", limit=99)[0]]

    def exists(self, _):
        return {"exists": True}

    def notes(self, _):
        info = self.local.get_collection("notes").model_dump(mode="json")
        info["config"]["strict_mode_config"] = {"enabled": bool(self.strict), **self.strict}
        info["config"]["optimizer_config"]["prevent_unoptimized"] = self.prevents_unoptimized
        info["payload_schema"] = {k: {"data_type": v, "points": 0} for k, v in self.indexes.items()}
        info["status"] = "yellow" if self.deferred else "green"
        if self.counts_deferred:
            info["update_queue"] = {"length": 0, "deferred_points": len(self.deferred)}
        return info

    def scroll(self, body):
        if body["limit"] > self.strict.get("max_query_limit", 10**6):
            raise Refused("Limit exceeded")
        among = self._checked(body.get("filter"), "unindexed_filtering_retrieve")
        points, offset = self.local.scroll("notes", among, body["limit"], offset=body.get("offset"))
        points = [p.model_dump() | {"shard_key": self.shard_keys[p.id]} for p in points]
        return {"points": points, "next_page_offset": offset}

    def count(self, body):
        if body["exact"] and self.strict.get("search_allow_exact") is False:
            raise Refused("Exact search disabled!")
        among = self._checked(body["filter"], "unindexed_filtering_retrieve")
        return self.local.count("notes", among).model_dump()

    def delete(self, body):
        key = body.get("shard_key")
        if key is None and any(self.shard_keys.values()):
            raise Refused("Shard key not specified")
        among = self._checked(body["filter"], "unindexed_filtering_update")
        here = models.HasIdCondition(has_id=[i for i, k in self.shard_keys.items() if k == key])
        self.local.delete("notes", models.Filter(must=[among, here]))
        return {"operation_id": 1, "status": "completed"}

    def _checked(self, filter_, permission):
        found = list(conditions(filter_))
        if len(found) > self.strict.get("filter_max_conditions", 99):
            raise Refused("Filter condition limit reached")
        for condition in found:
            if len(condition.get("has_id", [])) > self.strict.get("condition_max_size", 10**6):
                raise Refused("Condition size limit reached")
            if self.strict.get(permission) is False and "has_id" not in condition:
                index = self.indexes.get(condition.get("is_empty", condition)["key"])
                value = condition.get("match", {}).get("value")
                if not index or index != {str: "keyword", int: "integer"}.get(type(value), index):
                    raise Refused("Index required but not found")
        return filter_ and models.Filter(**filter_)


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        call = getattr(self.server.stand_in, self.path.partition("?")[0].rpartition("/")[2])
        try:
            status, reply = 200, {"result": call(body), "status": "ok", "time": 0}
        except Refused as refusal:
            status, reply = 400, {"status": {"error": f"Bad request: {refusal}"}}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        return


@pytest.fixture
def qdrant(make_store):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.stand_in = qdrant = StandIn()
        collections = {"notes": {"user": "user", "thread": "thread"}}
        url = f"http://127.0.0.1:{server.server_port}"
        qdrant.store = make_store("qdrant", url=url, collections=collections)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield qdrant
        server.shutdown()


async def test_each_point_is_deleted_under_its_own_shard_key(qdrant):
    for key in ("eu", "us", 7):
        qdrant.add({"user": "ann"}, {"user": "anne"}, shard_key=key)
    assert await delete(qdrant.store, new_job(ANN)) == 3
    assert qdrant.users() == ["anne"] * 3


@pytest.mark.parametrize(
    "strict",
    [
        {"max_query_limit": 3},
        {"condition_max_size": 2},
        {"search_allow_exact": False},
        INDEXED_ONLY,
    ],
)
@pytest.mark.parametrize("index", ["keyword", "integer"])
async def test_strict_modes_limits_are_followed(qdrant, strict, index):
    spell = int if index == "integer" else str
    qdrant.strict, qdrant.indexes = strict, {"user": index, "thread": index}
    qdrant.add(*[{"user": spell(7)}] * 7, {"user": spell(70)})
    job = new_job(Target.for_scope(Target.for_user("7").scope))
    assert await qdrant.store.readback(job) == {"notes": 7}
    assert await delete(qdrant.store, job) == 7
    assert qdrant.users() == [spell(70)]


@pytest.mark.parametrize(
    ("index", "left", "said"), [("keyword", 7, "as a number"), ("integer", "7", "as text")]
)
async def test_a_type_that_strict_mode_hides_is_on_the_receipt(qdrant, index, left, said):
    qdrant.strict, qdrant.indexes = INDEXED_ONLY, {"user": index}
    qdrant.add({"user": "7"}, {"user": 7})
    job = new_job(Target.for_user("7"))
    assert await delete(qdrant.store, job) == 1
    (statement,) = set(job.statements)
    assert (statement.kind, statement.subject) == ("not_searched", "notes.user")
    assert said in statement.text
    assert qdrant.users() == [left]
    qdrant.indexes = {"user": "keyword"}
    await qdrant.store.readback(job := new_job(ANN))
    assert job.statements == []


async def test_a_point_that_may_be_read_but_not_deleted_is_still_counted(qdrant):
    qdrant.strict, qdrant.indexes = {"unindexed_filtering_update": False}, {"user": "keyword"}
    qdrant.add({"user": "7"}, {"user": 7})
    await qdrant.store.purge(job := new_job(Target.for_user("7")))
    assert await qdrant.store.readback(job) == {"notes": 1}


@pytest.mark.parametrize(
    ("strict", "indexes", "hint"),
    [
        (INDEXED_ONLY, {}, "payload index on user"),
        (INDEXED_ONLY, {"user": "text"}, "payload index on user"),
        ({"filter_max_conditions": 1}, {"user": "keyword"}, "filter_max_conditions"),
    ],
)
async def test_what_strict_mode_rules_out_is_named(qdrant, strict, indexes, hint):
    qdrant.strict, qdrant.indexes = strict, indexes
    qdrant.add({"user": "ann"})
    with pytest.raises(StoreBlocked, match=hint):
        await delete(qdrant.store, new_job(ANN))


async def test_check_names_a_missing_index(qdrant):
    qdrant.strict, qdrant.indexes = INDEXED_ONLY, {"user": "keyword"}
    (finding,) = await qdrant.store.check()
    assert "payload index on thread" in finding.message


@pytest.mark.parametrize("counts_deferred", [True, False])
async def test_nothing_is_proved_while_points_are_deferred(qdrant, counts_deferred):
    qdrant.prevents_unoptimized, qdrant.counts_deferred = True, counts_deferred
    qdrant.add({"user": "anne"})
    qdrant.deferred = [{"user": "ann"}]
    with pytest.raises(StoreUnavailable, match="prevent_unoptimized"):
        await qdrant.store.readback(new_job(ANN))
    with pytest.raises(StoreUnavailable, match="prevent_unoptimized"):
        await anext(qdrant.store.listings()["notes"].ids(ANN))
    qdrant.add(qdrant.deferred.pop())
    assert await delete(qdrant.store, new_job(ANN)) == 1
    assert qdrant.users() == ["anne"]
