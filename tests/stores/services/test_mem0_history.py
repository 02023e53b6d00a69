"""Against mem0's own history file, with its vectors in Qdrant's local mode."""

import sqlite3
from collections import defaultdict
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from types import SimpleNamespace
from uuid import uuid4

import pytest

from delenda.model.errors import ConfigError
from delenda.model.target import MemoryScope, Target, covers
from delenda.stores import StoreContext
from delenda.stores.base import Job, StoreBlocked
from delenda.stores.registry import load
from delenda.testing import StoreConformance, StoreHarness

BY_SESSION = 'tenant = "agent_id"\nuser = "user_id"\nthread = "run_id"'


def stores_for(folder, mapping='user = "user_id"', extra=""):
    text = f"""
        [stores.history]
        kind = "mem0_history"
        path = "history.db"
        vectors = "vectors"
        {extra}
        [stores.vectors]
        kind = "qdrant"
        path = "qdrant"
        [stores.vectors.collections.mem0]
        {mapping}
    """
    return load(text.encode(), folder).stores


def job_for(user):
    return Job(target=Target.for_user(user), operation_id="dsr-1")


def rows(folder, query):
    with closing(sqlite3.connect(folder / "history.db")) as db:
        return sorted(value for (value,) in db.execute(query))


class Harness(StoreHarness):
    """Rows written by mem0's storage layer. Only the list of vectors is a stand-in."""

    page_size = 4

    def __init__(self, mem0, folder):
        self.folder, self.main = folder, mem0.memory.main
        self.db = self.main.SQLiteManager(str(folder / "history.db"))
        self.db.connection.execute("PRAGMA synchronous = OFF")
        self.memories = defaultdict(list)
        stores = stores_for(folder, BY_SESSION)
        listing = replace(stores["vectors"].listings()["mem0"], ids=self.memory_ids)
        peers = {"vectors": SimpleNamespace(listings=lambda: {"mem0": listing})}
        history = stores["history"]
        self.store = type(history)("history", history.settings, StoreContext(folder, peers))
        self.store.page_size = self.page_size

    async def memory_ids(self, target):
        for scope, ids in self.memories.items():
            if covers(target, scope):
                yield ids

    async def write(self, scope, n):
        owner = {"agent_id": scope.tenant, "user_id": scope.user, "run_id": scope.thread}
        for id_ in [str(uuid4()) for _ in range(n)]:
            self.memories[scope].append(id_)
            self.db.add_history(id_, None, id_, "ADD")
            self.db.save_messages([{"content": id_}], self.main._build_session_scope(owner))

    async def count(self, scope):
        texts = "SELECT new_memory FROM history UNION ALL SELECT content FROM messages"
        return sum(text in self.memories[scope] for text in rows(self.folder, texts))

    @asynccontextmanager
    async def outage(self):
        away = (self.folder / "history.db").rename(self.folder / "away.db")
        yield
        away.rename(self.folder / "history.db")


@pytest.fixture
def harness(mem0, tmp_path):
    harness = Harness(mem0, tmp_path)
    yield harness
    harness.db.close()


class TestMem0History(StoreConformance):
    pass


async def test_ids_made_of_the_session_keys_own_syntax_are_told_apart(harness):
    users = ["a", "a&b", "a%26b", "a%2526b", "a=", "b&user_id=a", "a&run_id=t"]
    scopes = [MemoryScope("acme", user) for user in users]
    for scope in scopes:
        await harness.write(scope, 1)
    for number, scope in enumerate(scopes, start=1):
        job = Job(target=Target("user", scope), operation_id="dsr-1")
        await harness.store.drain(job)
        await harness.store.purge(job)
        left = [await harness.count(scope) for scope in scopes]
        assert left == [0] * number + [2] * (len(scopes) - number)


async def test_a_session_key_that_was_not_escaped_is_still_found(harness):
    for user in ("YW5u==", "YW5u"):
        harness.db.save_messages([{"content": user}], f"agent_id=acme&user_id={user}")
    await harness.store.purge(Job(target=Target.for_user("YW5u==", "acme"), operation_id="dsr-1"))
    assert rows(harness.folder, "SELECT content FROM messages") == ["YW5u"]


async def test_a_memory_written_after_the_drain_is_not_lost_with_its_vector(harness):
    ann = MemoryScope("acme", "ann")
    job = Job(target=Target("user", ann), operation_id="dsr-1")
    await harness.store.drain(job)
    await harness.write(ann, 1)
    await harness.store.purge(job)
    assert await harness.store.readback(job) == {"history": 1, "messages": 0}
    harness.memories.clear()
    assert (await harness.store.purge(job)).counts == {"history": 1, "messages": 0}


async def test_history_goes_after_the_vectors_have_gone(open_mem0, tmp_path):
    memory = open_mem0("qdrant", path=str(tmp_path / "qdrant"), on_disk=True)
    memory.update(memory.tell("ann likes tea", user_id="u1", run_id="r"), "ann likes coffee")
    memory.tell("bob likes tea", user_id="u10")
    memory.delete(memory.tell("cy liked tea", user_id="u2"))
    memory.vector_store.client.close()
    stores, job = stores_for(tmp_path), job_for("u1")
    history = stores["history"]
    assert (await history.preview(job.target)).counts == {"history": 2, "messages": 1}
    await history.drain(job)
    await stores["vectors"].purge(job)
    assert (await history.purge(job)).counts == {"history": 2, "messages": 1}
    assert await history.readback(job) == {"history": 0, "messages": 0}
    left = rows(tmp_path, "SELECT coalesce(new_memory, old_memory) FROM history")
    assert left == ["bob likes tea", "cy liked tea", "cy liked tea"]
    (finding,) = await history.check()
    assert (finding.code, finding.message[:15]) == ("MEM0_UNLINKED_HISTORY", "2 history rows ")


async def test_a_missing_or_foreign_file_blocks_and_is_not_created(tmp_path):
    store, file = stores_for(tmp_path)["history"], tmp_path / "history.db"
    cases = {
        None: "SQLITE_FILE_MISSING",
        "": "MEM0_TABLES_MISSING",
        "x" * 999: "SQLITE_FILE_UNUSABLE",
    }
    for content, reason in cases.items():
        if content is not None:
            file.write_text(content)
        for step in (store.fence, store.purge, lambda _: store.check()):
            with pytest.raises(StoreBlocked) as blocked:
                await step(job_for("u1"))
            assert blocked.value.reason == reason
        assert (file.read_text() if file.exists() else None) == content


def test_messages_shared_by_tenants_need_any_tenant(tmp_path):
    in_metadata = 'tenant = "org"\nuser = "user_id"\nthread = "chat"'
    with pytest.raises(ConfigError, match=r"history/messages does not.*any_tenant"):
        stores_for(tmp_path, in_metadata)
    store = stores_for(tmp_path, in_metadata, "any_tenant = true")["history"]
    assert store.not_applicable(Target.for_thread("u1", "t", "acme")) == ["messages"]


def test_vectors_must_say_whose_the_messages_are(tmp_path):
    with pytest.raises(ConfigError, match="cannot tell whose"):
        stores_for(tmp_path, 'user = "customer"')
    text = (
        '[stores.a]\nkind = "manual"\n[stores.b]\nkind = "mem0_history"\npath = "h"\nvectors = "a"'
    )
    with pytest.raises(ConfigError, match="mem0 preset"):
        load(text.encode(), tmp_path)
