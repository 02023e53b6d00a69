import asyncio
import json
from datetime import timedelta

import pytest
from joserfc import jws
from joserfc.jwk import KeySet

from delenda import InvalidReceipt, verify_receipt, verify_tombstone_receipt
from delenda.ledger.memory.retention import forget_overdue
from delenda.model.errors import NotFound, TombstoneChainIncomplete
from delenda.model.memory import ScopeState
from delenda.model.target import Target


async def notes(writer, count):
    made = await writer.remember_many(
        {"content": f"fact {n}", "source_id": "s", "origin": "user"} for n in range(count)
    )
    return [record.record_id for record in made]


async def fourteen_forgotten(writer):
    ids = await notes(writer, 5)
    assert await writer.advance_epoch() == 2
    ids += await notes(writer, 6)
    assert await writer.advance_epoch() == 3
    ids += await notes(writer, 3)
    assert await writer.forget_epochs([1, 2]) == 11
    live = await writer.read_scope(3)
    assert (live.scope_state, live.tombstone_count, len(live.records)) == (ScopeState.LIVE, 11, 3)
    for id in ids[11:]:
        await writer.forget(id)
    return ids


async def test_forgotten_scope_reads_unlike_an_untouched_one(memory):
    writer = await memory.writer()
    ids = await fourteen_forgotten(writer)

    plain, expecting = await writer.read_scope(), await writer.read_scope(expected_epoch=3)
    for read in (plain, expecting):
        assert (read.records, read.scope_state, read.tombstone_count) == ([], "tombstone_only", 14)
    assert plain.tombstone_receipt is None
    receipt = expecting.tombstone_receipt
    keys = KeySet.import_key_set(memory.ledger.keys.jwks())
    signed = jws.deserialize_compact(receipt.jws, keys, algorithms=["Ed25519"])
    assert json.loads(signed.payload) == receipt.model_dump(exclude={"jws"})
    assert verify_tombstone_receipt(receipt.jws, memory.ledger.keys.jwks()) == receipt
    for verify, text in [
        (verify_receipt, receipt.jws),
        (verify_tombstone_receipt, receipt.jws[1:]),
    ]:
        with pytest.raises(InvalidReceipt):
            verify(text, memory.ledger.keys.jwks())

    tombstones = await writer.tombstones()
    assert [(t.position, t.record_id) for t in tombstones] == list(enumerate(ids, 1))
    assert [t.epoch for t in tombstones] == [1] * 5 + [2] * 6 + [3] * 3
    assert tombstones[-1].link_hash == receipt.chain_head
    assert await writer.tombstones(after=9, limit=3) == tombstones[9:12]

    untouched = await (await memory.writer("bob")).read_scope(3)
    assert (untouched.scope_state, untouched.tombstone_count) == ("never_populated", 0)
    with pytest.raises(TombstoneChainIncomplete, match="no record of epoch 4"):
        await writer.read_scope(4)


@pytest.mark.parametrize("lost", ["true", "number = 2"], ids=["all", "one"])
async def test_payloads_removed_by_sql_are_unaccounted_for(memory, lost):
    writer = await memory.writer()
    await notes(writer, 3)
    await memory.sql(f"DELETE FROM delenda.memory_payloads WHERE {lost}")
    with pytest.raises(TombstoneChainIncomplete, match="gone without a tombstone"):
        await writer.read_scope(expected_epoch=1)
    assert (await writer.read_scope()).scope_state != ScopeState.NEVER_POPULATED


async def test_removed_or_altered_tombstone_is_never_taken_for_forgetting(memory):
    delete, update = "DELETE FROM delenda.memory_tombstones", "UPDATE delenda.memory_tombstones SET"
    for user, damage in enumerate(
        [
            *(f"{delete} WHERE total = {total} AND" for total in (11, 12, 14)),
            f"{delete} WHERE",
            f"{update} reason_code = 'other' WHERE total = 12 AND",
            f"{update} at = at + '1 microsecond' WHERE total = 14 AND",
            f"{update} numbers = numbers - '{{[3,4)}}' WHERE total = 11 AND",
            f"{update} hash = sha256(hash) WHERE total = 14 AND",
        ]
    ):
        writer = await memory.writer(str(user))
        await fourteen_forgotten(writer)
        await memory.sql(f"{damage} scope = (SELECT max(id) FROM delenda.memory_scopes)")
        with pytest.raises(TombstoneChainIncomplete, match=r"missing or was altered.*replay"):
            await writer.read_scope(3)
        assert (await writer.read_scope()).scope_state == "tombstone_only"


async def test_no_receipt_is_signed_for_an_epoch_whose_ingested_text_is_waiting(memory):
    writer = await memory.writer()
    await writer.forget((await writer.remember("tea", source_id="s")).record_id)
    await writer.advance_epoch()
    await writer.ingest("jam")
    assert (await writer.read_scope(1)).tombstone_receipt
    with pytest.raises(TombstoneChainIncomplete, match="forget_epochs"):
        await writer.read_scope(2)
    await writer.forget_epochs([2])
    assert (await writer.read_scope(2)).tombstone_receipt


async def test_purge_does_not_cover_up_a_lost_record(memory):
    writer = await memory.writer()
    await notes(writer, 2)
    await writer.advance_epoch()
    lost = (await notes(writer, 3))[1]
    await memory.sql("DELETE FROM delenda.memory_payloads WHERE id = $1", lost)
    assert (await writer.purge_payloads("op")).records_forgotten == 4
    assert (await writer.read_scope(1)).tombstone_receipt.through_epoch == 1
    with pytest.raises(TombstoneChainIncomplete, match="gone without a tombstone"):
        await writer.read_scope(2)


async def test_chain_stays_whole_under_racing_writes_and_purges(memory):
    writer = await memory.writer()
    await asyncio.gather(
        *(writer.purge_payloads(f"op{n}") if n % 4 == 3 else notes(writer, 2) for n in range(40))
    )
    await memory.delete(Target.for_tenant("acme"))
    assert (await writer.read_scope(1)).tombstone_receipt.tombstone_count == 60
    assert len({tombstone.record_id for tombstone in await writer.tombstones()}) == 60


async def test_records_come_in_pages_and_an_unknown_epoch_forgets_nothing(memory):
    writer = await memory.writer()
    ids = await notes(writer, 4)
    with pytest.raises(NotFound):
        await writer.forget_epochs([1, 2])
    first = await writer.read_scope(limit=2)
    second = await writer.read_scope(limit=2, cursor=first.next_cursor)
    assert [record.record_id for record in first.records + second.records] == ids
    assert second.next_cursor is None


async def test_retention_takes_only_what_is_old_and_not_held(memory):
    writers = {user: await memory.writer(user) for user in ("held", "ann", "unset", "waiting")}
    for user, writer in writers.items():
        await writer.set_retention(timedelta(days=1))
        await (writer.ingest("old text") if user == "waiting" else notes(writer, 2))
    await writers["unset"].set_retention(None)
    for table in ("payloads", "jobs"):
        await memory.sql(f"UPDATE delenda.memory_{table} SET created_at = now() - interval '25h'")
    young = await notes(writers["ann"], 1)
    await memory.hold(Target.for_user("held", tenant="acme"))

    first = await forget_overdue(memory.ledger, scopes=2)
    second = await forget_overdue(memory.ledger, first.next_after, scopes=2)

    assert (first.forgotten, second.forgotten, second.next_after) == (2, 0, None)
    assert [r.record_id for r in (await writers["ann"].read_scope()).records] == young
    assert {t.reason_code for t in await writers["ann"].tombstones()} == {"retention"}
    assert (await writers["waiting"].payload_readback()).is_empty
    for user in ("held", "unset"):
        assert (await writers[user].payload_readback()).payload_record_count == 2
