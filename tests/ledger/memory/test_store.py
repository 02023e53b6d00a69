from dataclasses import replace

import asyncpg
import pytest

from delenda.ledger import leases
from delenda.ledger.memory.guards import GUARDS
from delenda.model.errors import ScopeFenced, StaleGeneration
from delenda.model.target import MemoryScope, Target
from delenda.stores.base import FenceLost, Job, StillDraining, StoreBlocked

ANN = Target.for_user("ann", tenant="acme")
SCOPES = [
    ("acme", None, None),
    ("acme", "ann", None),
    ("acme", "ann", "t1"),
    ("acme", "ann", "t10"),
    ("acme", "ann1", None),
    ("acme", "*", None),
    ("globex", "ann", None),
]


async def note(writer, content="likes tea", source_id="s1", **more):
    return await writer.remember(content=content, source_id=source_id, origin="user", **more)


async def count(writer):
    return (await writer.payload_readback()).payload_record_count


async def test_each_kind_of_target_takes_its_scopes_and_no_others(memory):
    for target, taken in [
        (ANN, {1, 2, 3}),
        (Target.for_thread("ann", "t1", tenant="acme"), {2}),
        (Target.for_scope(MemoryScope("acme", "ann")), {1}),
        (Target.for_scope(MemoryScope("acme")), {0}),
        (Target.for_user("*", tenant="acme"), {5}),
        (Target.for_tenant("acme"), {0, 1, 2, 3, 4, 5}),
        (Target.for_user("nobody", tenant="acme"), set()),
    ]:
        writers = [await memory.writer(user, thread, tenant) for tenant, user, thread in SCOPES]
        for writer in writers:
            if not await count(writer):
                await note(writer)
        preview = await memory.store.preview(target)
        assert preview.counts == {"records": len(taken), "sources": 0}
        assert await memory.delete(target, reopen=True) == preview.counts
        assert {i for i, writer in enumerate(writers) if not await count(writer)} == taken


async def test_batch_gives_each_request_its_own_count_and_repeats_it(memory):
    for user, thread, records in [("ann", None, 1), ("ann", "t", 2), ("bob", None, 3)]:
        writer = await memory.writer(user, thread)
        for number in range(records):
            await note(writer, source_id=f"s{number}")
    targets = [
        ANN,
        Target.for_thread("ann", "t", tenant="acme"),
        Target.for_user("nobody", tenant="acme"),
        Target.for_source(MemoryScope("acme", "bob"), "s1"),
    ]
    jobs = [await memory.accept(target) for target in targets]
    assert await memory.store.fence_many(jobs) == [None] * 4
    assert await memory.store.drain_many(jobs) == [None] * 4
    unfenced = Job(target=Target.for_user("bob", tenant="acme"), operation_id="unfenced")
    for _ in range(2):
        *purged, lost = await memory.store.purge_many([*jobs, unfenced])
        assert [result.counts["records"] for result in purged] == [1, 2, 0, 1]
        assert isinstance(lost, FenceLost)
    assert await memory.store.readback_many(jobs) == [{"records": 0, "sources": 0}] * 4
    assert await count(writer) == 2


async def test_fenced_scope_answers_reads_and_refuses_writes_even_in_raw_sql(memory):
    record = await note(await memory.writer())
    await memory.fence(ANN)
    writer = await memory.writer()
    assert (await writer.read_scope()).records == [record]
    for write in (
        note(writer),
        writer.retract(record.record_id),
        writer.advance_epoch(),
        writer.set_retention(None),
    ):
        with pytest.raises(ScopeFenced):
            await write
    for statement in (
        "UPDATE delenda.memory_payloads SET content = 'x'",
        "INSERT INTO delenda.memory_vectors SELECT scope, 1, '{1}' FROM delenda.memory_payloads",
    ):
        with pytest.raises(asyncpg.PostgresError) as refusal:
            await memory.sql(statement)
        assert refusal.value.sqlstate == "DL001"
    await note(await memory.writer("bob"))


async def test_drain_waits_for_an_open_write_and_for_leases(memory, connect, ledger_settings):
    await note(await memory.writer())
    lease, _ = await leases.take(memory.ledger, MemoryScope("acme", "ann", "t"), 60)
    await leases.take(memory.ledger, MemoryScope("acme", "bob"), 60)
    slow = await connect(ledger_settings.database_url)
    await slow.execute("BEGIN; UPDATE delenda.memory_payloads SET content = 'late'")
    job = await memory.accept(ANN)
    await memory.store.fence(job)
    with pytest.raises(StillDraining, match=str(slow.get_server_pid())):
        await memory.store.drain(job)
    await slow.execute("COMMIT")
    with pytest.raises(StillDraining, match="1 lease"):
        await memory.store.drain(job)
    await leases.give_back(memory.ledger, lease)
    await memory.store.drain(job)


async def test_old_writer_and_stalled_purge_cannot_touch_the_next_generation(memory):
    old = await memory.writer()
    await note(old)
    first = await old.purge_payloads("before")
    job = await memory.fence(ANN)
    await memory.finish(job, reopen=True)
    new = await memory.writer()
    record = await note(new)
    for attempt in (
        note(old),
        old.purge_payloads("after"),
        old.forget(record.record_id),
        old.erase(record.record_id),
        old.forget_epochs([1]),
        old.retract(record.record_id),
    ):
        with pytest.raises(StaleGeneration):
            await attempt
    assert await old.purge_payloads("before") == first
    with pytest.raises(FenceLost):
        await memory.store.purge(replace(job, round=2))
    assert (await new.read_scope()).records == [record]
    assert await count(old) == 1


async def test_disabled_guard_is_never_signed_for(memory):
    job = await memory.fence(ANN)
    assert await memory.store.check() == []
    await memory.sql(f"ALTER TABLE {GUARDS[0].relation} DISABLE TRIGGER ALL")
    assert [finding.code for finding in await memory.store.check()] == ["GUARD_MISSING"]
    with pytest.raises(FenceLost):
        await memory.store.readback(job)
    with pytest.raises(StoreBlocked, match="delenda setup"):
        await memory.store.fence(job)
    await memory.store.setup()
    await memory.store.fence(job)


async def test_rows_that_survive_block_their_own_request_alone(memory):
    ann, bob = await memory.writer(), await memory.writer("bob")
    for writer, content in [(ann, "sticky"), (ann, "loose"), (bob, "loose")]:
        await note(writer, content)
    await memory.sql("""CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql
                        AS 'BEGIN RETURN NULL; END'""")
    await memory.sql("""CREATE TRIGGER keep BEFORE DELETE ON delenda.memory_payloads
                        FOR EACH ROW WHEN (OLD.content = 'sticky') EXECUTE FUNCTION keep()""")
    jobs = [await memory.fence(ANN), await memory.fence(Target.for_user("bob", tenant="acme"))]
    blocked, purged = await memory.store.purge_many(jobs)
    assert isinstance(blocked, StoreBlocked)
    assert purged.counts["records"] == 1
    assert (await count(ann), await ann.tombstones()) == (2, [])
