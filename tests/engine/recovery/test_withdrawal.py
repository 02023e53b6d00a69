"""The wrong user was deleted, and is restored from a backup: nothing deletes them again."""

import hashlib
import json

import pytest

from delenda import InvalidInput, LedgerWentBack, Target, WrongState, verify_receipt
from support.chat import BYSTANDERS, OWNERS, U1

U10 = Target.for_user("u10", tenant="acme")


async def owners(chat):
    rows = {row[:3] for row in await chat.db.fetch("SELECT * FROM messages")}
    return [owner for owner in OWNERS if owner in rows]


async def last_receipt(chat, operation_id):
    return verify_receipt((await chat.client.receipts(operation_id))[-1], chat.client.jwks())


async def test_restored_data_of_a_withdrawn_request_stays_and_others_are_replayed(chat, back_up):
    restore = await back_up(chat.url)
    await chat.system.delete(U1, operation_id="wrong")
    await chat.system.delete(U10, operation_id="right")
    first = await chat.client.receipt("wrong")
    await chat.restart(restore)
    with pytest.raises(WrongState, match="delenda withdraw"):
        await chat.client.reopen(U1)
    with pytest.raises(InvalidInput):
        await chat.client.withdraw("wrong", reason="")

    done = await chat.system.cli("withdraw", "wrong", "--reason", "a namesake", "--by", "dpo")
    assert (done.code, "WITHDRAWN" in done.out) == (0, True), done.err
    again = await chat.client.withdraw("wrong", reason="twice")
    assert (again.status.lifting, again.still_fenced_by) == (False, [])
    assert (await chat.client.replay()).deleting_again == ["right"]
    await chat.client.wait("right", timeout=60)
    assert (await chat.client.recheck()).model_dump(exclude_defaults=True) == {"checked": 1}
    assert await owners(chat) == [*OWNERS[:3], OWNERS[4]]
    assert (await chat.is_fenced("acme", "u1"), await chat.is_fenced("acme", "u10")) == (0, 1)
    await (await chat.client.writer(U1.scope)).remember(content="is back", source_id="new")

    assert (await chat.client.receipts("wrong"))[:-1] == [first]
    receipt = await last_receipt(chat, "wrong")
    assert (receipt.number, receipt.cause, receipt.outcome) == (2, "withdrawal", "withdrawn")
    assert (receipt.stores, receipt.withdrawn.by) == ([], "dpo")
    assert receipt.first_receipt == hashlib.sha256(first.encode()).hexdigest()
    events = [(e.kind, e.actor, e.note) for e in await chat.client.timeline("wrong")]
    assert events[-1] == ("withdrawn", "dpo", "a namesake")


async def test_no_command_reports_a_withdrawn_request_as_done(chat):
    await chat.system.delete(U1, operation_id="wrong")
    await chat.client.withdraw("wrong", reason="a namesake")
    (chat.system.folder / "rows.csv").write_text("tenant,user,operation_id\nacme,u1,wrong\n")

    imported = await chat.system.cli("import", "rows.csv", "--wait", "--json")
    (row,) = json.loads(imported.out)["requests"]
    assert (imported.code, row["state"], row["outcome"]) == (1, "cancelled", None)
    assert json.loads((await chat.system.cli("receipt", "wrong", "--json")).out)["withdrawn_at"]
    assert await owners(chat) == BYSTANDERS
    assert (await chat.system.cli("status", "wrong", "--wait")).code == 1


async def test_the_journal_keeps_a_withdrawal_and_a_pause_through_a_restore(chat, back_up):
    ledger = await back_up(chat.system.url)
    await chat.client.pause()
    await chat.system.delete(U1, operation_id="wrong")
    fenced_host = await back_up(chat.url)
    await chat.client.resume()
    await chat.system.until("wrong", "completed")
    await chat.client.withdraw("wrong", reason="a namesake")
    await chat.client.pause(note="restoring")
    receipts = await chat.client.receipts("wrong")
    await chat.journaled()
    await chat.restart(ledger, fenced_host)

    report = await chat.client.replay()
    assert (report.deleting_again, report.undecided, report.resumed) == ([], [], ["wrong"])
    status = await chat.client.wait("wrong", timeout=60)
    assert (bool(status.withdrawn_at), status.lifting) == (True, False)
    assert await chat.client.receipts("wrong") == receipts
    assert (await chat.client.paused()).note == "restoring"
    assert (await owners(chat), await chat.is_fenced("acme", "u1")) == (OWNERS, False)


async def test_a_ledger_restored_with_the_data_replays_under_a_pause(chat, back_up):
    backups = [await back_up(url) for url in (chat.url, chat.system.url)]
    await chat.system.delete(U1, operation_id="wrong")
    await chat.journaled()
    await chat.restart(*backups)
    with pytest.raises(LedgerWentBack, match="delenda pause"):
        await chat.client.withdraw("wrong", reason="a namesake")

    await chat.client.pause()
    assert (await chat.client.replay()).deleting_again == ["wrong"]
    assert (await chat.client.wait("wrong", timeout=60)).blocked.code == "PURGES_PAUSED"
    assert not (await chat.client.withdraw("wrong", reason="a namesake")).status.lifting
    await chat.client.resume()
    assert (await last_receipt(chat, "wrong")).number == 2
    assert (await chat.survivors(), await chat.is_fenced("acme", "u1")) == (OWNERS, False)


async def test_a_half_done_request_ends_with_no_claim_of_erasure(chat):
    await chat.system.configure(chat.toml + '[stores.paper]\nkind = "manual"\n')
    await chat.client.delete(U1, operation_id="wrong")
    await chat.system.until("wrong", lambda status: status.stores[1].state == "completed")
    await chat.client.hold(U10)
    await chat.system.delete(Target.for_tenant("acme"), operation_id="wider")
    with pytest.raises(WrongState, match="delenda cancel"):
        await chat.client.withdraw("wider", reason="not begun")

    result = await chat.client.withdraw("wrong", reason="a namesake")
    assert (result.status.state, result.status.outcome) == ("cancelled", None)
    assert result.still_fenced_by == ["wider"]
    receipt = await chat.system.receipt("wrong")
    assert (receipt.number, receipt.outcome, receipt.first_receipt) == (1, "withdrawn", None)
    with pytest.raises(WrongState):
        await chat.client.ack("wrong", "paper")
    await chat.client.cancel("wider")
    assert (await owners(chat), await chat.is_fenced("acme", "u1")) == (BYSTANDERS, False)
