"""Qdrant in its client's local mode. No server is packaged, so a mock stands in for the wire."""

import json
import threading
import uuid
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import AsyncMock

import pytest
from qdrant_client import QdrantClient, models

from delenda.model.errors import ConfigError
from delenda.model.owners import Owners
from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.testing import StoreConformance, StoreHarness
from delenda.testing.steps import delete, new_job

ANN = Target.for_user("ann")
VECTORS = models.VectorParams(size=2, distance=models.Distance.DOT)
BY_USER = {"notes": {"user": "user"}}


class Folder:
    def __init__(self, path):
        self.path = str(path)
        with self.open() as client:
            client.create_collection("notes", VECTORS)

    def open(self):
        return closing(QdrantClient(path=self.path))

    def add(self, payloads, ids=None):
        ids = ids or [str(uuid.uuid4()) for _ in payloads]
        batch = models.Batch(ids=ids, vectors=[[1.0, 0.0]] * len(ids), payloads=payloads)
        with self.open() as client:
            client.upsert("notes", batch)
        return ids

    def found(self, ids):
        with self.open() as client:
            return len(client.retrieve("notes", ids))


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "vectors")


@pytest.fixture
def store_for(make_store, folder):
    return lambda collections=BY_USER: make_store("qdrant", path="vectors", collections=collections)


class Points(StoreHarness):
    page_size = 10

    def __init__(self, store, folder):
        self.store, self.folder = store, folder
        store.page_size = self.page_size
        self.written = {}

    async def write(self, scope, n):
        owner = {"tenant": scope.tenant, "user": scope.user}
        # No thread is spelled in three ways.
        threads = [{"thread": scope.thread}, {"thread": scope.thread or ""}]
        threads += [] if scope.thread else [{}]
        payloads = [{"owner": owner | thread} for thread in (threads * n)[: n + 1]]
        self.written.setdefault(scope, []).extend(self.folder.add(payloads))

    async def count(self, scope):
        return self.folder.found(self.written[scope])

    @asynccontextmanager
    async def outage(self):
        with self.folder.open():
            yield


class TestLocalMode(StoreConformance):
    @pytest.fixture
    def harness(self, store_for, folder):
        fields = {name: f"owner.{name}" for name in ("tenant", "user", "thread")}
        return Points(store_for({"notes": fields}), folder)


async def test_a_number_is_the_id_that_spells_it(store_for, folder):
    seven, others = folder.add([{"user": 7}, {"user": "7"}]), folder.add([{"user": 70}])
    assert await delete(store_for(), new_job(Target.for_user("007"))) == 0
    assert await delete(store_for(), new_job(Target.for_user("7"))) == 2
    assert (folder.found(seven), folder.found(others)) == (0, 1)


async def test_points_written_after_the_confirmation_survive(store_for, folder):
    ids = folder.add([{"user": "ann"}])

    async def reopened_just_afterwards():
        folder.add([{"user": "bob"}], ids)
        ids.extend(folder.add([{"user": "ann"}]))

    await store_for().purge(replace(new_job(ANN), confirm=reopened_just_afterwards))
    assert folder.found(ids) == 2


async def test_a_point_with_two_owners_blocks_and_survives(store_for, folder):
    ids = folder.add([{"user": ["ann", "bob"]}])
    with pytest.raises(StoreBlocked) as blocked:
        await delete(store_for(), new_job(ANN))
    assert blocked.value.reason == "SHARED_ITEM"
    assert folder.found(ids) == 1


async def test_a_missing_folder_is_neither_created_nor_read_as_empty(make_store, tmp_path):
    with pytest.raises(StoreBlocked) as blocked:
        await make_store("qdrant", path="typo", collections=BY_USER).readback(new_job(ANN))
    assert blocked.value.reason == "QDRANT_FOLDER_MISSING"
    assert not (tmp_path / "typo").exists()


async def test_a_missing_collection_blocks_unless_it_is_optional(store_for, folder):
    folder.add([{"user": "ann"}])
    store = store_for(BY_USER | {"later": {"user": "user"}})
    with pytest.raises(StoreBlocked, match="no collection later"):
        await store.readback(new_job(ANN))
    assert [finding.code for finding in await store.check()] == ["QDRANT_COLLECTION_MISSING"]
    later = {"later": {"user": "user", "optional": True}}
    assert (await store_for(BY_USER | later).preview(ANN)).counts == {"notes": 1, "later": 0}
    with pytest.raises(ConfigError, match="one collection required"):
        store_for(later)


async def test_a_key_that_no_point_has_is_not_read_as_empty(store_for, folder):
    assert await delete(store_for(), new_job(ANN)) == 0
    folder.add([{"user": "ann", "by": [{"user": "ann"}]}])
    assert await store_for().check() == []
    for key in ("usr", "by.user"):
        store = store_for({"notes": {"user": key}})
        (finding,) = await store.check()
        assert (finding.level, finding.code) == ("error", "OWNER_FIELD_MISSING")
        with pytest.raises(StoreBlocked) as blocked:
            await delete(store, new_job(ANN))
        assert blocked.value.reason == "OWNER_FIELD_MISSING"


async def test_a_following_store_is_given_the_targets_point_ids(store_for, folder):
    ids = folder.add([{"user": "ann"}] * 5)
    folder.add([{"user": "anne"}])
    store = store_for(BY_USER | {"notes_entities": {"user": "user", "optional": True}})
    store.page_size = 2
    listing = store.listings()["notes"]
    pages = [page async for page in listing.ids(ANN)]
    assert [len(page) for page in pages] == [2, 2, 1]
    assert sorted(id_ for page in pages for id_ in page) == sorted(ids)
    assert listing.owners == Owners.of(["user"])


class Wire(BaseHTTPRequestHandler):
    """Answers in the shapes of the client's own models, and records what it was asked."""

    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        server = self.server
        server.calls.append((self.path, json.loads(body or "{}"), self.headers["api-key"]))
        result = server.results[self.path.partition("?")[0].rpartition("/")[2]]
        reply = json.dumps({"result": result, "status": "ok", "time": 0}).encode()
        self.send_response(server.status)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = answer

    def log_message(self, *_):
        return


@pytest.fixture
def wire(folder, make_store):
    with ThreadingHTTPServer(("127.0.0.1", 0), Wire) as server, folder.open() as client:
        server.calls, server.status = [], 200
        server.results = {
            "exists": {"exists": True},
            "notes": client.get_collection("notes").model_dump(mode="json"),
            "scroll": {"points": [{"id": 1, "payload": {"user": "ann"}}]},
            "delete": {"operation_id": 1, "status": "completed"},
            "count": {"count": 0},
        }
        url = f"http://127.0.0.1:{server.server_port}"
        server.store = make_store("qdrant", url=url, api_key="test-key", collections=BY_USER)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


insecure = pytest.mark.filterwarnings("ignore:Api key is used with an insecure connection")


@insecure
async def test_a_server_is_asked_to_wait_to_order_strongly_and_to_count_exactly(wire):
    assert await delete(wire.store, new_job(ANN)) == 1
    (deletion,) = (path for path, _, _ in wire.calls if "/delete" in path)
    assert {"wait=true", "ordering=strong"} <= set(deletion.partition("?")[2].split("&"))
    assert [body["exact"] for path, body, _ in wire.calls if "/count" in path] == [True]
    assert not any("consistency" in path or "ann" in path for path, _, _ in wire.calls)
    assert {key for _, _, key in wire.calls} == {"test-key"}


@insecure
async def test_a_payload_index_vouches_for_a_key(wire):
    wire.results["notes"]["payload_schema"] = {"user": {"data_type": "keyword", "points": 0}}
    await wire.store.fence(new_job(ANN))
    assert not any("/scroll" in path for path, _, _ in wire.calls)


@insecure
async def test_a_deletion_that_is_only_acknowledged_is_tried_again(wire):
    wire.results["delete"]["status"] = "acknowledged"
    with pytest.raises(StoreUnavailable):
        await wire.store.purge(new_job(ANN))


@insecure
@pytest.mark.parametrize(
    ("status", "code"),
    [(403, "ACCESS_DENIED"), (404, "QDRANT_REJECTED"), (503, "STORE_UNAVAILABLE")],
)
async def test_a_servers_refusal_is_never_read_as_empty(wire, status, code):
    wire.status = status
    with pytest.raises((StoreBlocked, StoreUnavailable)) as trouble:
        await wire.store.readback(new_job(ANN))
    assert trouble.value.reason == code


async def test_points_go_by_an_email_in_any_case_as_well_as_by_the_user(store_for, folder):
    own = folder.add(
        [{"to": "aNN@x.test", "user": "cy"}, {"user": "ann"}, {"user": "ann", "to": "ann@x.test"}]
    )
    others = folder.add([{"to": "joann@x.test"}, {"user": "bob", "to": ""}, {}])
    store = store_for({"notes": {"user": "user", "identifiers": {"email": "to"}}})
    job = new_job(with_identifiers(ANN, [Identifier("email", "Ann@x.test")]))
    assert await store.readback(job) == {"notes": 3}
    with pytest.raises(StoreBlocked, match="legal hold"):
        await delete(store, replace(job, held=AsyncMock(return_value=[Target.for_user("cy")])))
    bob = AsyncMock(return_value=[Target.for_user("bob"), ANN])
    assert await delete(store, replace(job, held=bob)) == 3
    assert await delete(store, new_job(Target.for_identifier("email", "no@x.test"))) == 0
    assert (folder.found(own), folder.found(others)) == (0, 3)
