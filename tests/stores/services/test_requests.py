"""Whole requests, on a real worker."""

import json
import sqlite3
from contextlib import closing

import pytest
from protoprompt import api as pp

from delenda import Target
from support.servers import eventually

pytestmark = pytest.mark.xdist_group("services")

QUICK = "[retry]\nblocked_after_seconds = 0\nmax_backoff_seconds = 0.2\n"
MARKER = "Zürich-MARKER"


def store_in(status, name):
    return next(store for store in status.stores if store.name == name)


async def receipt_stores(system, operation_id):
    return {store.name: store for store in (await system.receipt(operation_id)).stores}


async def test_a_service_that_deletes_later_keeps_the_request_open(system, service):
    await system.configure(QUICK + service.section())
    service.answer("purge", 503, "no such user: ann@example.com")
    await system.client.delete(Target.for_user("ann@example.com"), operation_id="later")
    status = await system.until("later", "blocked")
    assert status.blocked.store == "billing"
    assert "ann@" not in status.model_dump_json()

    service.answer("readback", 200, '{"remaining": 3}')
    service.answer("purge", 202)
    await eventually(lambda: len(service.received("readback")) >= 3)
    status = await system.client.status("later")
    assert (status.completed_at, store_in(status, "billing").remaining) == (None, 3)

    service.answer("readback", 200, '{"remaining": 0}')
    assert (await system.until("later", "completed")).outcome == "erased"
    assert {call.body["round"] for call in service.calls} == {1}
    assert (await receipt_stores(system, "later"))["billing"].evidence == "readback"


async def test_a_service_that_only_says_that_it_deleted_blocks(system, service):
    await system.configure(QUICK + service.section())
    service.answer("readback", 200, '{"remaining": 2}')
    status = await system.delete(Target.for_user("ann"))
    assert (status.blocked.code, status.blocked.store) == ("NO_PROGRESS", "billing")

    service.calls.clear()
    status = await system.delete(Target.for_thread("bob", "t1"))
    assert (status.state, store_in(status, "billing").state) == ("completed", "not_applicable")
    assert all(call.body["target"]["user"] == "ann" for call in service.calls)


async def test_stores_without_a_readback_wait_for_their_acknowledgements(system, service):
    paper = '[stores.paper]\nkind = "manual"\ninstructions = """Shred\nthe file."""\n'
    await system.configure(QUICK + paper + service.section("readback = false"))
    previews = await system.client.preview(Target.for_user("ann"))
    assert {p.name for p in previews if not p.countable} == {"paper", "billing"}
    await system.client.delete(Target.for_user("ann"), operation_id="acks")
    status = await system.until(
        "acks", lambda s: {store_in(s, name).state for name in ("paper", "billing")} == {"waiting"}
    )
    assert "Shred the file." in store_in(status, "paper").hint
    assert (await system.client.ack("acks", "paper")).completed_at is None
    await system.client.ack("acks", "billing")
    await system.until("acks", "completed")
    stores = await receipt_stores(system, "acks")
    assert (stores["paper"].evidence, stores["paper"].fence) == ("attested", "none")
    assert stores["billing"].evidence == "acknowledged"
    assert {call.action for call in service.calls} == {"purge"}


async def test_a_missing_protoprompt_file_blocks_until_the_path_is_corrected(system):
    section = '[stores.pp]\nkind = "protoprompt"\npath = "{}"\n'
    with pp.SqliteMemoryLedger(str(system.folder / "pp.db")) as ledger:
        ledger.setup()
        writers = [
            pp.MemoryWriter(ledger, scope=pp.MemoryScope("acme", user, "t"))
            for user in ("u1", "u10")
        ]
        for writer in writers:
            writer.propose(kind="fact", content="likes tea", source_ref="turn:1")
        await system.configure(section.format("typo.db"))
        status = await system.delete(Target.for_user("u1", "acme"), operation_id="pp")
        assert status.blocked.code == "SQLITE_FILE_MISSING"
        await system.configure(section.format("pp.db"))
        await system.client.retry("pp")
        assert store_in(await system.until("pp", "completed"), "pp").deleted == 1
        assert [w.payload_readback().is_empty for w in writers] == [True, False]


async def test_a_deleted_mem0_user_is_in_none_of_its_tables(
    system, open_mem0, database_url, connect
):
    memory = open_mem0("pgvector", connection_string=database_url, hnsw=False)
    first = memory.tell(f"lives in {MARKER}", user_id="u1")
    memory.update(first, f"has left {MARKER}")
    memory.tell(f"works in {MARKER}", user_id="u1", run_id="r1", agent_id="helper")
    entity = {"user_id": "u1", "data": MARKER, "linked_memory_ids": [first]}
    memory.entity_store.insert([[1.0, 0.0, 0.0]], [entity], [first])
    bystanders = ["u10", "u_1", "U1", "u1.x", "*", "%", "x&user_id=u1"]
    for user in bystanders:
        memory.tell(f"{user} stays", user_id=user, run_id="u1")
    host = await connect(database_url)

    async def tables():
        dump = {}
        for name in ("mem0", "mem0_entities"):
            dump[name] = [text for (text,) in await host.fetch(f"SELECT t::text FROM {name} t")]
        with closing(sqlite3.connect(system.folder / "history.db")) as db:
            for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                dump[name] = [str(row) for row in db.execute(f"SELECT * FROM {name}")]
        return dump

    def marked(row):
        # The tail alone also finds the marker under any escaping of its first letters.
        forms = (MARKER[-6:], MARKER.encode().hex(), json.dumps(MARKER)[1:-1])
        return any(form in row for form in forms)

    before, backup = await tables(), (system.folder / "history.db").read_bytes()
    assert all(any(map(marked, rows)) for rows in before.values())
    await system.configure(f"""
        [stores.history]
        kind = "mem0_history"
        path = "history.db"
        vectors = "vectors"
        [stores.vectors]
        kind = "postgres"
        url = "{database_url}"
        [stores.vectors.presets.mem0]
    """)
    status = await system.delete(Target.for_user("u1"), operation_id="mem0")
    assert status.state == "completed", status
    after = await tables()
    assert after == {name: [r for r in rows if not marked(r)] for name, rows in before.items()}
    assert [len(after[name]) for name in ("mem0", "history", "messages")] == [len(bystanders)] * 3
    history = (await receipt_stores(system, "mem0"))["history"]
    assert history.counts == {"history": 3, "messages": 2}
    assert "history without a vector" in history.kept
    memory.entity_store.connection_pool.close()

    # Only the file goes back to its backup, so nothing but the saved IDs links its history.
    (system.folder / "history.db").write_bytes(backup)
    assert (await system.client.replay()).deleting_again == ["mem0"]
    assert (await system.client.wait("mem0", timeout=60)).state == "completed"
    assert await tables() == after
