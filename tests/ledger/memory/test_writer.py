import asyncio
import hashlib
import itertools

import pytest

from delenda.model import memory as limits
from delenda.model.errors import (
    ConfigError,
    InvalidInput,
    NotFound,
    OnHold,
    OperationConflict,
    WrongState,
)
from delenda.model.memory import RecordState
from delenda.model.target import Target

PLAIN = {"content": "likes tea", "source_id": "s1", "origin": "user"}


async def note(writer, **changes):
    return await writer.remember(**PLAIN | changes)


async def one_in_each_state(writer, **changes):
    made = await writer.propose_many([PLAIN | changes] * 6)
    _, active, superseded, retracted, expired, quarantined = ids = [r.record_id for r in made]
    await writer.confirm(active)
    await writer.confirm(superseded)
    await writer.supersede(superseded, active)
    await writer.retract(retracted)
    await writer.expire(expired)
    await writer.quarantine(quarantined)
    assert [(await writer.get(id)).state for id in ids] == list(RecordState)
    return ids


async def test_purge_takes_all_six_states_and_leaves_no_trace_in_a_dump(memory, in_dump):
    secrets = ["zzcontent", "zzsource", "zzevidence", "zzuser", "zztenant", "zzthread", "zzop"]
    writer = await memory.writer("zzuser", "zzthread", "zztenant")
    ids = await one_in_each_state(
        writer, content="zzcontent", source_id="zzsource", evidence=["zzevidence"], embedding=[1, 2]
    )
    await writer.relate(ids[0], ids[1], "supports")
    await writer.ingest("zzcontent, waiting", source_id="zzsource2")
    bystander = await memory.writer("zzuser", None, "zztenant")
    kept = await note(bystander, content="bystander")
    assert await in_dump(*secrets) == ["zzcontent"]

    receipt = await writer.purge_payloads("zzop")

    assert receipt.model_dump(exclude={"scope_fingerprint", "readback"}) == {
        "operation_id": "zzop",
        "records_forgotten": 6,
        "payload_rows_deleted": 7,
        "source_refs_deleted": 12,
        "relations_deleted": 2,
    }
    assert receipt.readback == await writer.payload_readback()
    assert receipt.readback.is_empty
    hashes = [hashlib.new(n, s.encode()).hexdigest() for s in secrets for n in ("md5", "sha256")]
    assert await in_dump(*secrets, *hashes, "bystander") == ["bystander"]
    assert await memory.value("SELECT count(*) FROM delenda.memory_vectors") == 0
    assert (await bystander.read_scope()).records == [kept]


async def test_operation_id_is_used_once_in_each_scope(memory):
    ann, bob = await memory.writer(), await memory.writer("bob")
    await note(ann)
    await note(bob)
    first, *repeats = await asyncio.gather(*(ann.purge_payloads("op") for _ in range(4)))
    assert (first.records_forgotten, repeats) == (1, [first] * 3)
    await note(ann)
    assert await ann.purge_payloads("op") == first
    assert not (await ann.payload_readback()).is_empty
    with pytest.raises(OperationConflict):
        await ann.purge_payloads("op", reason_code="another")
    assert (await bob.purge_payloads("op", reason_code="another")).records_forgotten == 1


async def test_purge_that_leaves_anything_rolls_back(memory):
    writer = await memory.writer()
    record = await note(writer, embedding=[1.0])
    await memory.sql("""CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql
                        AS 'BEGIN RETURN NULL; END'""")
    await memory.sql("""CREATE TRIGGER keep BEFORE DELETE ON delenda.memory_vectors
                        FOR EACH ROW EXECUTE FUNCTION keep()""")
    for attempt in (writer.purge_payloads("op"), writer.forget(record.record_id)):
        with pytest.raises(ConfigError, match="survived"):
            await attempt
    assert ((await writer.read_scope()).records, await writer.tombstones()) == ([record], [])
    await memory.sql("DROP TRIGGER keep ON delenda.memory_vectors")
    assert (await writer.purge_payloads("op")).records_forgotten == 1


async def test_forgotten_record_keeps_its_trail_and_an_erased_one_only_a_link(memory, in_dump):
    writer = await memory.writer()
    ids = await one_in_each_state(writer)
    other = (await note(writer)).record_id
    for id in [*ids, ids[0]]:
        await writer.forget(id, reason_code="user_request")
    trail = await writer.audit_trail(ids[2])
    assert [entry.state for entry in trail] == ["candidate", "active", "superseded", "forgotten"]
    assert trail[-1].reason_code == "user_request"
    for revival in (
        writer.confirm(ids[0]),
        writer.relate(other, ids[0]),
        note(writer, evidence=[ids[0]]),
    ):
        with pytest.raises(WrongState, match="forgotten"):
            await revival

    await writer.erase(ids[2])
    await writer.erase(other)

    with pytest.raises(NotFound):
        await writer.audit_trail(ids[2])
    assert [t.record_id for t in await writer.tombstones()] == [*ids[:2], None, *ids[3:], None]
    assert await in_dump(ids[2], other, "superseded", ids[0]) == [ids[0]]
    assert (await writer.read_scope(1)).tombstone_receipt.tombstone_count == 7


async def test_another_scopes_record_does_not_exist(memory):
    ann, bob = await memory.writer(), await memory.writer("bob")
    record, own = await note(ann), await note(bob)
    for stranger in (bob, await memory.writer("new")):
        for method in ("get", "forget", "erase", "retract", "audit_trail", "relations"):
            with pytest.raises(NotFound):
                await getattr(stranger, method)(record.record_id)
    with pytest.raises(NotFound):
        await bob.supersede(own.record_id, record.record_id)
    assert await ann.get(record.record_id) == record


async def test_origin_is_observed_unless_given(memory):
    writer, given = await memory.writer(), {"content": "tea", "source_id": "s"}
    made = [await writer.propose(**given), await writer.remember(**given)]
    made += await writer.propose_many([given])
    assert {(record.origin, record.trust) for record in made} == {("observed", 0.68)}


async def test_lower_trust_never_supersedes_higher(memory):
    writer = await memory.writer()
    for old, new in itertools.product(limits.TRUST, repeat=2):
        first, second = await note(writer, origin=old), await note(writer, origin=new)
        if second.trust < first.trust:
            with pytest.raises(WrongState, match="lower trust"):
                await writer.supersede(first.record_id, second.record_id)
            assert await writer.relations(first.record_id) == []
        else:
            for _ in range(2):
                moved = await writer.supersede(first.record_id, second.record_id)
                assert moved.state == "superseded"
            (relation,) = await writer.relations(first.record_id)
            assert (relation.record_id, relation.kind) == (second.record_id, "supersedes")
    assert list(limits.TRUST.items()) == [("user", 0.9), ("observed", 0.68), ("assistant", 0.35)]


async def test_hold_stops_the_writers_deletions_and_a_fence_does_not(memory):
    ann, bob = await memory.writer(thread="t"), await memory.writer("bob")
    held, free = await note(ann), await note(bob)
    derived = await note(bob, source_id="summary", evidence=[free.record_id])
    await memory.hold(Target.for_user("ann", tenant="acme"))
    for deletion in (
        ann.forget(held.record_id),
        ann.erase(held.record_id),
        ann.forget_epochs([1]),
        ann.purge_payloads("op"),
    ):
        with pytest.raises(OnHold):
            await deletion
    assert (await ann.read_scope()).records == [held]

    request = await memory.fence(Target.for_user("bob", tenant="acme"))
    await bob.forget(free.record_id)
    await memory.cancel(request)
    assert await bob.relations(derived.record_id) == []
    assert (await bob.read_scope()).records == [derived]


async def test_bad_input_is_refused_without_being_quoted_and_writes_nothing(memory):
    writer = await memory.writer()
    largest = "zz " * (limits.MAX_CONTENT_CHARS // 3)
    for change in [
        {"content": largest + "zz"},
        {"content": " \n"},
        {"content": "zz\0"},
        {"content": "zz\ud800"},
        {"content": b"zz"},
        {"source_id": ""},
        {"source_id": "zz\n"},
        {"origin": "zz"},
        {"evidence": "zz"},
        {"evidence": ["zz"] * (limits.MAX_EVIDENCE + 1)},
        {"embedding": []},
        {"embedding": [0, 0]},
        {"embedding": [float("nan")]},
        {"embedding": ["zz"]},
        {"embedding": [1] * (limits.MAX_DIMENSIONS + 1)},
        {"zz": 1},
    ]:
        with pytest.raises(InvalidInput) as refusal:
            await writer.propose_many([PLAIN, PLAIN | change])
        assert "zz" not in str(refusal.value)
    for call in (
        writer.propose_many(itertools.repeat(PLAIN)),
        writer.propose_many([PLAIN | {"content": largest}] * 250),
        writer.ingest("z" * (limits.MAX_SOURCE_CHARS + 1)),
        writer.purge_payloads("op", reason_code="asked by ann@example.com"),
        writer.purge_payloads(" "),
        writer.forget_epochs([0]),
        writer.set_retention(30),
        writer.read_scope(state="gone"),
        writer.recall("tea", top_k=0),
        writer.recall("tea", min_similarity="high"),
        writer.recall("tea", token_seconds=None),
    ):
        with pytest.raises(InvalidInput):
            await call
    assert (await writer.read_scope()).scope_state == "never_populated"
    for content in (largest, '\'; -- \\ "{}" %s $1 \x1f 名前 🙂', "x" * 5000, "the"):
        record = await note(writer, content=content, embedding=[1e-300, 1e300])
        assert await writer.get(record.record_id) == record
