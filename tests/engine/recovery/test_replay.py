"""A backup from before a deletion is restored."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from delenda import MemoryScope, Target, TooLate, verify_receipt
from delenda.ledger.ledger import set_up_ledger
from support.chat import BYSTANDERS, OWNERS, U1, Chat
from support.system import System

U10 = Target.for_user("u10", tenant="acme")
NEXT_WEEK = datetime.now(UTC) + timedelta(days=7)


async def errors(chat):
    return {(f.code, f.store) for f in await chat.client.check() if f.level == "error"}


async def replayed(chat):
    found = await chat.client.replay()
    for operation_id in (*found.deleting_again, *found.resumed):
        if (await chat.client.status(operation_id)).not_before is None:
            await chat.client.wait(operation_id, timeout=60)
    return found


async def rows(chat, user):
    query = "SELECT count(*) FROM messages WHERE (tenant_id, user_id) = ('acme', $1)"
    return await chat.db.fetchval(query, user)


async def test_restored_store_is_noticed_fenced_and_deleted_from_again(chat, back_up):
    restore = await back_up(chat.url)
    await chat.system.delete(U1, operation_id="op")
    first = await chat.client.receipt("op")
    assert await errors(chat) == set()
    await restore()
    assert (await rows(chat, "u1"), await chat.is_fenced("acme", "u1")) == (3, False)
    assert await errors(chat) == {("STORE_WENT_BACK", "app")}

    result = await chat.system.cli("replay", "--wait", "--json")
    assert (result.code, result.json["deleting_again"]) == (0, ["op"])
    assert await chat.survivors() == BYSTANDERS
    assert await chat.is_fenced("acme", "u1")
    same, second = await chat.client.receipts("op")
    receipt = verify_receipt(second, chat.client.jwks())
    assert (same, receipt.first_receipt) == (first, hashlib.sha256(first.encode()).hexdigest())
    assert (receipt.cause, receipt.generation, receipt.stores[1].deleted) == ("replay", 1, 3)
    assert (await errors(chat), (await chat.client.replay()).deleting_again) == (set(), [])


async def test_everything_is_rebuilt_from_the_journal_and_the_keys_alone(
    chat, back_up, new_database
):
    restore = await back_up(chat.url)
    await chat.system.delete(U1, operation_id="done")
    receipt = await chat.client.receipt("done")
    await chat.client.delete(U10, operation_id="cancelled", not_before=NEXT_WEEK)
    await chat.client.cancel("cancelled")
    await chat.client.release((await chat.client.hold(U1)).hold_id)
    hold = await chat.client.hold(Target.for_tenant("globex"), note="case 7")
    await chat.system.delete(Target.for_user("u1", tenant="globex"), operation_id="held")
    await chat.journaled()
    await chat.system.stop_worker()
    await restore()

    settings = replace(chat.system.settings, database_url=await new_database())
    await set_up_ledger(settings)
    async with System(settings) as system:
        await system.configure(chat.toml)
        await system.start_worker()
        anew = Chat(system, chat.db, chat.toml)
        assert await errors(anew) == {("LEDGER_WENT_BACK", None)}
        # The host's retry finds no request, and must not become a second deletion.
        repeat = await system.delete(U1, operation_id="done")
        assert repeat.blocked.code == "LEDGER_WENT_BACK"
        assert await rows(anew, "u1") == 3
        await replayed(anew)

        states = {s.operation_id.partition("~")[0]: s.state for s in await anew.client.list()}
        assert states | {"done": "-"} == {"done": "-", "cancelled": "cancelled", "held": "held"}
        assert (await anew.client.status("done")).state == "completed"
        assert (await anew.client.receipts("done"))[0] == receipt
        tied = {"keeps": ["held"], "release_starts": ["held"]}
        assert await anew.client.holds() == [hold.model_copy(update=tied)]
        assert (await rows(anew, "u1"), await rows(anew, "u10")) == (0, 1)
        assert await anew.is_fenced("acme", "u1")
        assert await anew.is_fenced("globex", "u1")
        assert not await anew.is_fenced("acme", "u10")
        await anew.client.reopen(U1)
        async with anew.client.lease(MemoryScope("acme", "u1")) as lease:
            assert lease.generation == 1
        await anew.client.release(hold.hold_id)
        assert (await anew.client.wait("held", timeout=60)).outcome == "erased"


async def test_restored_ledger_that_forgot_a_hold_and_a_cancel_purges_nothing(chat, back_up):
    await chat.system.stop_worker()
    await chat.client.delete(U1, operation_id="held")
    await chat.client.delete(U10, operation_id="cancelled")
    restore = await back_up(chat.system.url)
    await chat.client.hold(U1)
    await chat.client.cancel("cancelled")
    await chat.system.start_worker()
    await chat.journaled()
    await chat.system.stop_worker()
    await restore()

    async with System(chat.system.settings) as system:
        await system.configure(chat.toml)
        await system.start_worker()
        again = Chat(system, chat.db, chat.toml)
        assert (await again.client.retry("held")).state == "accepted"
        assert (await again.client.wait("held", timeout=60)).blocked.code == "LEDGER_WENT_BACK"
        assert (await replayed(again)).restored == 2
        assert (await again.client.status("held")).state == "held"
        assert (await again.client.status("cancelled")).state == "cancelled"
        assert await again.survivors() == OWNERS


async def test_data_written_after_a_reopen_is_left_alone(chat, back_up):
    await chat.system.delete(U1, operation_id="op")
    while_fenced = await back_up(chat.url)
    await chat.client.reopen(U1)
    await chat.write("acme", "u1")
    found = await replayed(chat)
    assert (found.deleting_again, found.undecided, await rows(chat, "u1")) == ([], [], 1)
    await while_fenced()
    assert await errors(chat) == {("STORE_WENT_BACK", "app")}
    assert (await replayed(chat)).resumed == ["op"]
    assert not await chat.is_fenced("acme", "u1")
    assert (len(await chat.client.receipts("op")), await rows(chat, "u10")) == (1, 1)


@pytest.mark.parametrize("delete", [True, False])
async def test_replay_blocks_where_old_data_cannot_be_told_from_new(chat, back_up, delete):
    restore = await back_up(chat.url)
    await chat.system.delete(U1, operation_id="op", reopen=True)
    memory = await chat.client.writer(MemoryScope("acme", "u1"))
    await memory.remember(content="new", source_id="s", origin="user")
    await restore()
    assert (await chat.client.replay()).undecided == ["op"]
    await chat.client.retry("op")
    assert (await chat.client.wait("op", timeout=60)).blocked.code == "REPLAY_AMBIGUOUS"
    with pytest.raises(TooLate):
        await chat.client.cancel("op")
    assert await rows(chat, "u1") == 3

    await chat.client.decide_replay("op", delete=delete)
    status = await chat.client.wait("op", timeout=60)
    assert (status.state, status.generation) == ("completed", 1)
    assert (await rows(chat, "u1"), await rows(chat, "u10")) == (0 if delete else 3, 1)
    assert (await memory.payload_readback()).payload_record_count == 1
    assert not await chat.is_fenced("acme", "u1")
    receipt = verify_receipt((await chat.client.receipts("op"))[1], chat.client.jwks())
    assert receipt.stores[1].state == ("completed" if delete else "waived")
    assert (await chat.client.replay()).undecided == []
    await restore()
    assert (await chat.client.replay()).undecided == ["op"]


async def test_hold_stops_a_replay_and_its_release_resumes_it(chat, back_up):
    restore = await back_up(chat.url)
    await chat.system.delete(U1, operation_id="op")
    hold = await chat.client.hold(U1)
    await restore()
    await replayed(chat)
    assert ((await chat.client.status("op")).state, await rows(chat, "u1")) == ("held", 3)
    await chat.client.release(hold.hold_id)
    await chat.system.until("op", "completed")
    assert await chat.survivors() == BYSTANDERS
