"""A legal hold wins, or is told that it came too late."""

import asyncio

import pytest

from delenda import MemoryScope, OnHold, Target, TargetRefused
from delenda.model import failpoints
from support.chat import BYSTANDERS, OWNERS, U1

THREAD = Target.for_thread("u1", "t1", tenant="acme")


async def test_holds_keep_overlapping_requests_fenced_and_unpurged_until_the_last_release(chat):
    narrow = await chat.client.hold(THREAD, note="case 7")
    wide = await chat.client.hold(Target.for_tenant("acme"))
    assert (await chat.system.delete(U1, operation_id="op")).state == "held"
    assert await chat.is_fenced("acme", "u1")
    assert await chat.survivors() == OWNERS
    with pytest.raises(OnHold):
        await (await chat.client.writer(MemoryScope("acme", "u10", "t1"))).purge_payloads("own")
    await chat.client.release(wide.hold_id)
    assert (await chat.client.wait("op")).state == "held"
    assert [hold.note for hold in await chat.client.holds()] == ["case 7"]
    await chat.client.release(narrow.hold_id)
    await chat.assert_deleted_once("op")


async def test_hold_on_someone_else_holds_nothing(chat):
    await chat.client.hold(Target.for_user("u10", tenant="acme"))
    await chat.client.hold(Target.for_user("u1", tenant="globex"))
    with pytest.raises(TargetRefused):
        await chat.client.hold(Target.for_user("u1"))
    await chat.client.delete(U1, operation_id="op")
    await chat.assert_deleted_once("op")


async def test_hold_on_a_source_holds_the_deletion_of_what_it_derives_from(chat):
    scope = MemoryScope("acme", "u1")
    writer = await chat.client.writer(scope)
    for source_id, evidence in (("doc", []), ("exhibit", ["doc"]), ("note", [])):
        await writer.remember(
            content=source_id, source_id=source_id, evidence=evidence, origin="user"
        )
    hold = await chat.client.hold(Target.for_source(scope, "exhibit"))
    status = await chat.system.delete(Target.for_source(scope, "doc"), operation_id="op")
    assert (status.state, (await writer.payload_readback()).payload_record_count) == ("held", 4)
    await chat.client.release(hold.hold_id)
    assert (await chat.client.wait("op", timeout=60)).state == "completed"
    left = {record.content for record in (await writer.read_scope()).records}
    assert left == {"likes tea", "note"}


async def test_under_any_tenant_a_hold_ignores_the_tenant(chat):
    await chat.system.configure(chat.toml.replace('tenant = "tenant_id"', "any_tenant = true"))
    await chat.client.hold(Target.for_user("u1", tenant="globex"))
    assert (await chat.system.delete(U1)).state == "held"
    assert await chat.survivors() == OWNERS


@pytest.mark.parametrize(
    "point", ["fence:after_commit", "drain:after_commit", "begin:before_commit"]
)
async def test_hold_placed_just_as_the_purge_starts(chat, monkeypatch, point):
    placing, reached = [], asyncio.Event()

    def place(at):
        if at == point and not placing:
            placing.append(asyncio.create_task(chat.client.hold(THREAD)))
            reached.set()

    await chat.system.configure(chat.toml + '[stores.paper]\nkind = "manual"\n')
    monkeypatch.setattr(failpoints, "listeners", [place])
    await chat.client.delete(U1, operation_id="op")
    await reached.wait()
    hold = await placing[0]
    if point == "begin:before_commit":
        assert hold.too_late == ["op"]
    if not hold.too_late:
        await chat.system.until("op", lambda s: {x.state for x in s.stores} == {"drained"})
        assert (await chat.client.status("op")).state == "held"
        assert await chat.survivors() == OWNERS
        await chat.client.release(hold.hold_id)
    await chat.system.until("op", "reconciling")
    assert await chat.survivors() == BYSTANDERS
