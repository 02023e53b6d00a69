"""Blocked, retry, waive, cancel and reopen."""

from datetime import UTC, datetime, timedelta

import pytest

from delenda import (
    Forbidden,
    InvalidInput,
    MemoryScope,
    NotFound,
    StaleGeneration,
    Target,
    TooLate,
    WaitTimeout,
    WrongState,
)
from delenda.service.local.process import free_port
from support.chat import BYSTANDERS, OWNERS, TABLE, U1, mapping, section

AT_ONCE = "[retry]\nblocked_after_seconds = 0\n"
MANUAL = '[stores.paper]\nkind = "manual"\n'


def later(**delta):
    return datetime.now(UTC) + timedelta(**delta)


async def in_grace_period(chat, operation_id="op", target=U1):
    await chat.client.delete(target, operation_id=operation_id, not_before=later(days=7))
    await chat.system.until(operation_id, lambda s: {x.state for x in s.stores} == {"drained"})


async def awaiting_paper(chat):
    await chat.system.configure(chat.toml + MANUAL)
    await chat.client.delete(U1, operation_id="op")
    await chat.system.until("op", lambda status: status.stores[1].state == "completed")


async def test_slow_drain_names_its_writer_and_never_purges_anyway(chat, connect):
    await chat.system.configure(AT_ONCE + chat.toml)
    writer = await connect(chat.system.url)
    await writer.execute("BEGIN")
    await chat.write("acme", "u1", "t9", db=writer)
    status = await chat.system.delete(U1, operation_id="op")
    assert (status.state, status.blocked.code) == ("blocked", "DRAIN_WAITING")
    assert str(writer.get_server_pid()) in status.blocked.hint
    assert await chat.survivors() == OWNERS
    await writer.execute("COMMIT")
    assert (await chat.system.until("op", "completed")).stores[1].deleted == 4
    assert await chat.survivors() == BYSTANDERS


async def test_missing_guard_blocks_before_any_purge_and_retry_follows_the_fix(chat):
    await chat.db.execute("ALTER TABLE messages DISABLE TRIGGER ALL")
    status = await chat.system.delete(U1, operation_id="op")
    assert (status.blocked.code, status.blocked.store) == ("GUARD_MISSING", "app")
    assert await chat.survivors() == OWNERS
    await chat.system.configure(chat.toml)
    assert (await chat.client.retry("op")).blocked is None
    await chat.assert_deleted_once("op")


async def test_write_past_a_disabled_guard_is_found_before_signing(chat):
    await awaiting_paper(chat)
    await chat.db.execute("ALTER TABLE messages DISABLE TRIGGER ALL")
    await chat.write("acme", "u1")
    await chat.client.ack("op", "paper")
    await chat.system.until("op", lambda s: s.blocked and s.blocked.code == "GUARD_MISSING")
    await chat.system.configure(chat.toml + MANUAL)
    await chat.client.retry("op")
    assert (await chat.system.until("op", "completed")).stores[1].deleted == 4
    assert await chat.survivors() == BYSTANDERS


async def test_store_that_is_down_holds_up_no_other_and_can_be_waived(chat):
    gone = section(f"postgresql://nobody@127.0.0.1:{free_port()}/gone", store="gone")
    await chat.system.configure(AT_ONCE + chat.toml + gone, setup=False)
    await chat.client.delete(U1, operation_id="op")
    status = await chat.system.until("op", lambda s: s.stores[1].state == "completed")
    assert (status.blocked.code, status.blocked.store) == ("STORE_UNAVAILABLE", "gone")
    assert [s.operation_id for s in await chat.client.list(store="gone")] == ["op"]
    with pytest.raises(InvalidInput):
        await chat.client.waive("op", "ledger")
    with pytest.raises(WrongState):
        await chat.client.waive("op", "app")
    await chat.client.waive("op", "gone", note="decommissioned")
    await chat.assert_deleted_once("op", "partial")
    waived = (await chat.system.receipt("op")).stores[2]
    assert (waived.state, waived.waived.by, waived.fence) == ("waived", "tester", "none")
    actions = [(e.kind, e.actor, e.note) for e in await chat.client.timeline("op")]
    assert ("waived", "tester", "decommissioned") in actions


async def test_mapping_added_meanwhile_joins_the_request(chat):
    await awaiting_paper(chat)
    await chat.db.execute(TABLE.format("drafts"))
    await chat.db.execute("INSERT INTO drafts VALUES ('acme', 'u1'), ('acme', 'u10')")
    await chat.system.configure(chat.toml + mapping("drafts") + MANUAL)
    await chat.client.ack("op", "paper")
    await chat.system.until("op", "completed")
    assert await chat.db.fetchval("SELECT array_agg(user_id) FROM drafts") == ["u10"]


async def test_store_or_mapping_removed_meanwhile_blocks_until_it_is_waived(idle_chat):
    chat = idle_chat
    await chat.db.execute(TABLE.format("drafts"))
    await chat.system.configure(chat.toml + mapping("drafts") + MANUAL)
    await chat.client.delete(U1, operation_id="op")
    await chat.system.configure(chat.toml)
    await chat.system.start_worker()
    assert (await chat.client.wait("op", timeout=60)).blocked.code == "MAPPING_REMOVED"
    await chat.client.waive("op", "app")
    assert (await chat.client.wait("op", timeout=60)).blocked.code == "STORE_REMOVED"
    assert await chat.survivors() == OWNERS
    await chat.client.waive("op", "paper")
    await chat.assert_deleted_once("op", "partial")
    app = (await chat.system.receipt("op")).stores[1]
    assert (app.evidence, [name[-6:] for name in app.waived_mappings]) == ("readback", ["drafts"])


async def test_without_the_configuration_file_no_store_is_skipped(idle_chat):
    system = idle_chat.system
    system.settings.config_path.unlink()
    await system.start_worker()
    result = await system.cli("delete", "--tenant=acme", "--user=u1", "--wait", "--json")
    assert (result.code, result.json["blocked"]["code"]) == (1, "STORE_REMOVED")
    assert await idle_chat.survivors() == OWNERS


async def test_broken_configuration_blocks_and_retry_reads_the_mended_one(idle_chat):
    chat = idle_chat
    await chat.client.delete(U1, operation_id="op")
    await chat.system.configure("jornal = 'x'\n" + chat.toml, setup=False)
    await chat.system.start_worker()
    blocked = (await chat.client.wait("op", timeout=60)).blocked
    assert (blocked.code, "unknown key jornal" in blocked.hint) == ("CONFIG_INVALID", True)
    await chat.system.configure(chat.toml)
    assert (await chat.client.retry("op")).blocked is None
    await chat.assert_deleted_once("op")


async def test_acknowledgement_is_for_this_operation_generation_and_store(chat):
    await chat.system.configure(chat.toml + MANUAL)
    await in_grace_period(chat, "early", Target.for_user("u10", tenant="acme"))
    await awaiting_paper(chat)
    for operation_id, store, generation in [
        ("early", "paper", 0),
        ("op", "paper", 1),
        ("op", "app", 0),
    ]:
        with pytest.raises(WrongState):
            await chat.client.ack(operation_id, store, generation=generation)
    with pytest.raises(WaitTimeout) as waiting:
        await chat.client.wait("op", timeout=0)
    assert waiting.value.status.stores[2].state == "waiting"
    for actor in ("records office", "someone later"):
        await chat.client.acting_as(actor).ack("op", "paper", generation=0)
        await chat.system.until("op", "completed")
    paper = (await chat.system.receipt("op")).stores[2]
    assert (paper.evidence, paper.acknowledged.by) == ("attested", "records office")
    assert await chat.survivors() == BYSTANDERS


async def test_grace_period_fences_now_and_purges_later(chat):
    not_before = later(seconds=1.5)
    await chat.client.delete(U1, operation_id="op", not_before=not_before)
    await chat.assert_deleted_once("op")
    assert (await chat.system.receipt("op")).steps.purge_started_at >= not_before


async def test_cancel_releases_only_its_own_fence_and_deletes_nothing(chat):
    await in_grace_period(chat, "first")
    await in_grace_period(chat, "second")
    assert (await chat.client.cancel("first")).state == "cancelled"
    assert await chat.is_fenced("acme", "u1")
    status = await chat.client.cancel("second")
    assert (status.state, status.lifting, status.generation) == ("cancelled", False, 0)
    assert not await chat.is_fenced("acme", "u1")
    assert await chat.survivors() == OWNERS
    with pytest.raises(WrongState):
        await chat.client.receipt("first")


async def test_cancel_after_the_purge_has_begun_is_too_late(chat):
    await awaiting_paper(chat)
    with pytest.raises(TooLate):
        await chat.client.cancel("op")
    await chat.client.ack("op", "paper")
    await chat.assert_deleted_once("op")


async def test_new_data_after_reopen_survives_old_retries(chat):
    scope = MemoryScope("acme", "u1", "t1")
    old = await chat.client.writer(scope)
    await chat.system.delete(U1, operation_id="op")
    with pytest.raises(NotFound):
        await chat.client.reopen(Target.for_thread("u1", "t1", tenant="acme"))
    assert (await chat.client.reopen(U1)).released == ["op"]
    await chat.write("acme", "u1", "t1")
    await (await chat.client.writer(scope)).remember(content="new", source_id="s", origin="user")
    with pytest.raises(StaleGeneration):
        await old.remember(content="old", source_id="s", origin="user")
    await chat.client.retry("op")
    await chat.system.delete(U1, operation_id="op")
    assert await chat.survivors() == [OWNERS[0], *BYSTANDERS]


async def test_reopen_is_refused_while_an_overlapping_request_is_open(chat):
    await chat.system.delete(U1)
    await in_grace_period(chat, "tenant", Target.for_tenant("acme"))
    with pytest.raises(WrongState, match="'tenant' overlaps"):
        await chat.client.reopen(U1)
    assert await chat.survivors() == BYSTANDERS


async def test_clear_my_memory_lifts_the_fence_on_completion(chat):
    status = await chat.system.delete(U1, reopen=True)
    assert (status.state, status.generation, status.lifting) == ("completed", 1, False)
    assert not await chat.is_fenced("acme", "u1")
    assert await chat.survivors() == BYSTANDERS


async def test_lists_filter_page_and_keep_to_a_callers_tenant(idle_chat):
    client = idle_chat.client
    await client.delete(U1, operation_id="a", received_at=later(days=-31))
    await client.delete(Target.for_user("u1", tenant="globex"), operation_id="b")
    await client.delete(Target.for_user("u10", tenant="acme"), operation_id="c")
    await client.cancel("c")

    async def listed(caller=client, **filters):
        return "".join(status.operation_id for status in await caller.list(**filters))

    assert await listed() == "cba"
    assert await listed(limit=1, after="c") == "b"
    assert await listed(state="open") == await listed(user="u1") == "ba"
    assert await listed(overdue=True) == await listed(tenant="acme", user="u1") == "a"
    bound = client.acting_as("host", tenant="globex")
    assert await listed(bound) == "b"
    with pytest.raises(NotFound):
        await bound.cancel("a")
    with pytest.raises(Forbidden):
        await bound.delete(U1)


async def test_fence_that_a_broken_worker_cannot_lift_says_why(chat):
    await in_grace_period(chat, "op", U1)
    await chat.system.configure("jornal = 'x'\n" + chat.toml, setup=False)
    status = await chat.client.cancel("op")
    assert (status.lifting, {store.code for store in status.stores}) == (True, {"CONFIG_INVALID"})
    await chat.system.configure(chat.toml)
    await chat.client.retry("op")
    assert not (await chat.client.wait("op", timeout=60)).lifting
    assert (await chat.is_fenced("acme", "u1"), await chat.survivors()) == (False, OWNERS)
