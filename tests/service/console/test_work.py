"""An operator's work in the console, and whether each page tells what really happened."""

from datetime import timedelta

import pytest

from delenda import Deletion, Target
from delenda.model.deletion import now
from support.chat import BYSTANDERS, U1, Chat
from support.console import href, listed, text_of
from support.people import ANN, BOB, GUEST, Shop, by_email

CRM = "[stores.crm]\nkind = 'manual'\ninstructions = 'Shred the file of {email}.'\n"


def awaits_crm(status):
    return [store.state for store in status.stores] == ["completed", "completed", "waiting"]


@pytest.fixture
async def shop(system, connect, database_url):
    return await Shop.create(system, await connect(database_url), database_url)


async def test_holds_are_paged(idle_system, visitor, monkeypatch):
    monkeypatch.setattr("delenda.service.console.holds.PAGE", 2)
    for n in range(3):
        await idle_system.client.hold(Target.for_user(f"u{n}"), note=f"case-{n}")
    admin = await visitor("admin")
    first = await admin.get("/console/holds")
    assert "3 holds in force · 1\N{EN DASH}2, newest first" in text_of(first)
    assert "case-2" in first.text and "case-0" not in first.text
    for url in (href(first, "Next"), "/console/holds?page=9"):
        last = text_of(await admin.get(url))
        assert "case-0" in last and "case-1" not in last and "Next" not in last


async def test_holds_and_requests_name_each_other(system, connect, visitor):
    chat, client = await Chat.create(system, await connect(system.url)), system.client
    admin = await visitor("admin")
    for user, tenant in [("u10", "acme"), ("u1", "acme"), ("u1", "globex")]:
        await admin.enter("holds/place", who=user, tenant=tenant, note=f"case {tenant}/{user}")
    await system.delete(U1, operation_id="op")
    (own,) = await client.holds("op")
    assert (own.note, own.keeps, own.release_starts) == ("case acme/u1", ["op"], ["op"])
    assert [hold.keeps for hold in await client.holds()] == [[], ["op"], []]
    shown = await admin.get("/console/request?id=op")
    assert f"by admin on {own.placed_at:%Y-%m-%d %H:%M:%S} UTC: case acme/u1" in text_of(shown)
    assert "Nothing was retried" in text_of(await admin.enter("retry?id=op"))
    found = text_of(await admin.enter("holds/search", text="u10"))
    assert "1 hold in force" in found and "case acme/u10" in found

    # A request that arrives while the confirmation is open would start unseen.
    release, confirmation = f"holds/release?hold={own.hold_id}", href(shown, "Release…")
    asked = await admin.get(confirmation)
    assert "lets the purge of 1 request begin: op." in text_of(asked)
    await system.delete(Target.for_thread("u1", "t1", "acme"), operation_id="thread")
    assert "begin: op, thread." in text_of(await admin.submit(asked, release))

    wide = await client.hold(Target.for_tenant("acme"), note="audit")
    assert (wide.keeps, wide.release_starts) == (["op", "thread"], [])
    released = await admin.submit(await admin.get(confirmation), release)
    assert "0 requests may now purge. Other holds still keep 2." in text_of(released)
    assert (await client.status("op")).state == "held"
    said = await system.cli("status", "op")
    assert f"under the hold {wide.hold_id}, placed by tester" in said.err and "audit" in said.err
    said = await system.cli("release", wide.hold_id)
    assert "Free to purge: op, thread." in said.out
    await system.until("op", "completed")
    assert await chat.survivors() == BYSTANDERS


async def test_request_by_email_deletes_only_whom_the_preview_showed(shop, visitor):
    admin = await visitor("admin")
    refused = await admin.enter("new/preview", by="email", who=f"Ann <{ANN}>", reason="ticket 7")
    assert "bare address" in text_of(refused) and 'value="ticket 7"' in refused.text
    assert "No account has" in text_of(await admin.enter("new/preview", by="email", who=GUEST))
    previewed = await admin.enter("new/preview", by="email", who=f"{ANN}\t", search="on")
    for words in ("User ID 1", "2 letters", "1 profiles", "The search found nothing"):
        assert words in text_of(previewed)

    swap = "UPDATE users SET email = CASE id WHEN $3 THEN $1 ELSE $2 END WHERE id < 3"
    await shop.db.execute(swap, ANN, BOB, 2)
    assert "someone else" in text_of(await admin.submit(previewed, "new/confirm"))
    assert await shop.client.list() == []
    await shop.db.execute(swap, ANN, BOB, 1)
    id = (await admin.submit(previewed, "new/confirm")).url.params["id"]
    await shop.system.until(id, "completed")
    assert "had already been accepted" in text_of(await admin.submit(previewed, "new/confirm"))
    assert (await shop.users(), await shop.letters(BOB)) == ([2, 3, 4], ["old"])
    assert listed(await admin.enter("search", text=ANN.upper())) == [id]
    assert (
        "attachment"
        in (await admin.get(f"/console/certificate?id={id}")).headers["content-disposition"]
    )

    await shop.db.execute("CREATE TABLE orders (user_id integer REFERENCES users)")
    assert "orders" in text_of(await admin.get("/console/check"))
    assert "orders" in (await admin.get("/console/map")).text


async def test_whole_tenant_needs_its_name_typed_again(idle_system, visitor):
    admin = await visitor("admin")
    assert (await admin.enter("new/preview", by="user", tenant="acme")).status_code == 422
    previewed = await admin.enter("new/preview", by="tenant", tenant="acme", received="2020-01-31")
    assert (await admin.submit(previewed, "new/confirm", tenant_again="acne")).status_code == 422
    assert await idle_system.client.list() == []
    await admin.submit(previewed, "new/confirm", tenant_again="acme")
    (status,) = await idle_system.client.list()
    assert (status.target_kind, f"{status.received_at:%F}") == ("tenant", "2020-01-31")


async def test_task_is_revealed_on_the_record_and_stopped_by_a_late_hold(shop, visitor):
    await shop.configure(CRM)
    client, first, second = shop.client, await visitor("first"), await visitor("second")

    async def events(kind):
        return [(e.actor, e.note) for e in await client.timeline("op") if e.kind == kind]

    await client.delete(by_email(ANN), operation_id="op")
    await shop.system.until("op", awaits_crm)
    assert ANN in (await client.status("op")).stores[2].hint
    for page in ("", "/requests", "/request?id=op", "/confirm?id=op&action=ack&store=crm"):
        assert ".zq7" not in (await first.get(f"/console{page}")).text.lower()
    revealed = await first.enter("reveal?id=op", store="crm", note="half typed")
    assert f"Shred the file of {ANN}." in text_of(revealed) and "half typed" in revealed.text
    assert await events("revealed") == [("tester", None), ("first", None)]

    assert 'value="email" selected' in (await second.get("/console/holds/place")).text
    on_nobody = await second.enter("holds/place", by="user", who=ANN)
    assert "looks like an email" in text_of(on_nobody) and await client.holds() == []
    placed = await second.enter("holds/place", by="user", who="1", note="case 9")
    assert "too late for 1" in text_of(placed)
    shown = text_of(await first.get("/console/request?id=op"))
    assert "came after the purge began" in shown and "case 9" in shown and "Shred" not in shown
    assert "came after the purge of op" in text_of(await first.get("/console"))
    assert (await client.status("op")).stores[2].hint.startswith("STOP: a legal hold")
    assert await events("hold_too_late") == [("second", None)]

    refused = await first.enter("ack?id=op", store="crm", deleted="3", note="x" * 600)
    assert refused.status_code == 422 and "x" * 600 in refused.text
    assert "will name you" in text_of(await first.enter("ack?id=op", store="crm"))
    again = await second.enter("ack?id=op", store="crm", deleted="7", note="in\ttwo boxes")
    assert "first had already acknowledged" in text_of(again)
    assert await events("acknowledged_again") == [("second", "7 deleted; in two boxes")]
    await shop.system.until("op", "completed")
    assert (await shop.system.receipt("op")).stores[2].acknowledged.by == "first"
    assert "not counted" in text_of(await first.get("/console/request?id=op"))
    assert (await first.enter("reveal?id=op", store="crm")).status_code == 409


async def test_task_is_stopped_by_a_hold_that_a_bound_key_cannot_see(system, connect, visitor):
    chat = await Chat.create(
        system, await connect(system.url), preamble=CRM.replace("{email}", "x")
    )
    await chat.db.execute("CREATE TABLE avatars (user_id text)")
    avatars = "\n[stores.app.tables.avatars]\nuser = 'user_id'\nany_tenant = true\n"
    await system.configure(chat.toml + avatars)
    await system.client.delete(U1, operation_id="op")
    await system.until("op", awaits_crm)
    await system.client.hold(Target.for_user("u1", "globex"), note="case of globex")
    bound = await visitor("bound", tenant="acme")
    for page in ("request?id=op", "confirm?id=op&action=ack&store=crm"):
        shown = text_of(await bound.get(f"/console/{page}"))
        assert "legal hold" in shown and "Shred" not in shown and "globex" not in shown


async def test_recheck_keeps_the_first_runs_steps_and_attestation(system, connect, visitor):
    chat = await Chat.create(
        system, await connect(system.url), preamble=CRM.replace("{email}", "x")
    )
    await system.client.delete(U1, operation_id="op")
    await system.until("op", awaits_crm)
    await system.client.ack("op", "crm")
    await system.until("op", "completed")
    await chat.db.execute("ALTER TABLE messages DISABLE TRIGGER ALL")
    await chat.write("acme", "u1")
    await system.configure(chat.toml)
    await system.client.recheck()
    await system.until("op", "completed")
    kinds = [event.kind for event in await system.client.timeline("op")]
    for run in (kinds[: kinds.index("recheck")], kinds[kinds.index("recheck") :]):
        assert [run.count(step) for step in ("fenced", "drained", "purged")] == [1, 1, 1]
    shown = text_of(await (await visitor("admin")).get("/console/request?id=op"))
    assert shown.count("Receipt 1 stands: attested by tester") == 2
    assert "Receipt 2, of a recheck" in shown and "not applicable" not in shown


async def test_waive_reopen_and_withdraw(system, connect, visitor):
    chat = await Chat.create(
        system, await connect(system.url), preamble=CRM.replace("{email}", "x")
    )
    admin = await visitor("admin")
    await system.client.delete(U1, operation_id="op")
    await system.until("op", awaits_crm)
    assert "partial" in text_of(await admin.get("/console/confirm?id=op&action=waive&store=crm"))
    await admin.enter("waive?id=op", store="crm", note="closed down")
    await system.until("op", "completed")
    assert "op completed partial" in text_of(await admin.get("/console/request?id=op"))
    assert "Nothing was deleted" not in (await admin.get("/console/request?id=op&done=cancel")).text
    assert "cannot be cancelled" in text_of(await admin.enter("cancel?id=op"))

    reopened = await admin.enter("reopen?id=op")
    assert "Reopened. Its fence is down." in text_of(reopened)
    assert "Reopened. Its" not in text_of(await admin.get(reopened.url))
    assert not await chat.is_fenced("acme", "u1")

    # The same form, sent after a later request, must leave that one's fence up.
    await system.client.delete(U1, operation_id="later")
    await system.until("later", awaits_crm)
    await system.client.ack("later", "crm")
    await system.until("later", "completed")
    again = text_of(await admin.enter("reopen?id=op"))
    assert "already been reopened. The target stays fenced by 1 other" in again
    assert await chat.is_fenced("acme", "u1")

    assert (await admin.enter("withdraw?id=op", note=" ")).status_code == 422
    withdrawn = text_of(await admin.enter("withdraw?id=op", note="a namesake"))
    assert "op withdrawn" in withdrawn and "Receipt 2, of a withdrawal" in withdrawn
    assert "op withdrawn user a mistake" in text_of(await admin.get("/console/requests"))


async def test_pause_and_cancel_say_what_still_stands(system, connect, visitor):
    chat, client = await Chat.create(system, await connect(system.url)), system.client
    admin = await visitor("admin")
    assert "paused by admin" in text_of(await admin.enter("pause", note="a wrong import"))
    await system.delete(U1, operation_id="one")
    tomorrow = now() + timedelta(days=1)
    (other,) = await client.delete_many(
        [Deletion(target=U1, operation_id="two", not_before=tomorrow)]
    )
    await system.until("two", lambda status: status.stores[1].state == "drained")
    assert "Waive" not in text_of(await admin.get("/console/request?id=one"))
    assert "nothing was waived" in text_of(await admin.enter("waive?id=one", store="app"))
    assert "still paused" in text_of(await admin.enter("retry?id=one"))
    asked = text_of(await admin.get("/console/confirm?id=one&action=cancel"))
    assert "what they cover: two." in asked and "fence lifts" not in asked
    assert "stays fenced by 1 other request" in text_of(await admin.enter("cancel?id=one"))
    assert await chat.is_fenced("acme", "u1")

    assert other.import_id in text_of(await admin.get("/console/imports"))
    cancelled = await admin.enter(f"imports/cancel?import_id={other.import_id}")
    assert "Cancelled: 1 request." in text_of(cancelled) and listed(cancelled) == ["two"]
    assert "Resumed" in text_of(await admin.enter("resume")) and await client.paused() is None
    assert "none is left to retry" in text_of(await admin.enter("retry-all", store="app"))
    assert len(await chat.survivors()) == 5
