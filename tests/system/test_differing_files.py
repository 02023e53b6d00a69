"""Workers whose files differ. The test takes each step itself, so it chooses who takes which."""

from contextlib import aclosing
from itertools import cycle
from urllib.parse import urlsplit

import pytest

from delenda.activities import drain, fence, purge, reconcile
from delenda.engine.batch import RequestBatch
from delenda.engine.runtime import Runtime
from delenda.ledger.requests import repository, waits
from delenda.stores import Purged
from delenda.stores.http import HttpStore
from support.chat import BYSTANDERS, OWNERS, TABLE, U1, mapping, section

STEPS = (fence.fence, drain.drain, purge.purge, reconcile.reconcile)
SERVICE = """
[stores.crm]
kind = "http"
url = "http://127.0.0.1:9/{}"
secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
readback = false
"""


@pytest.fixture
async def take(idle_chat):
    """`await take(toml, *steps)`: a worker with that file takes these steps of the request."""
    system = idle_chat.system
    async with aclosing(await Runtime.open(system.settings)) as runtime:

        async def as_worker(toml, *steps):
            await system.configure(toml, setup=False)
            async with runtime.ledger.database.connection() as connection:
                (request,) = await repository.latest(connection, 1)
            for step in steps or STEPS:
                if step is fence.fence:
                    async with runtime.ledger.database.connection() as connection:
                        await waits.rouse(connection, [request.batch_id])
                await step(await RequestBatch.load(runtime, [request.batch_id], quick=False))
            return await system.client.status("op")

        yield as_worker


@pytest.mark.parametrize("turns", ["ab", "ba", "aab", "abbb"])
async def test_workers_that_spell_a_url_differently_complete_a_request(idle_chat, take, turns):
    chat, url = idle_chat, idle_chat.system.url
    respelled = url + ("&" if urlsplit(url).query else "?") + "sslmode=prefer"
    files = {"a": chat.toml, "b": section(respelled)}
    if len(turns) > 2:
        await chat.system.configure(files["b"])
    await chat.client.delete(U1, operation_id="op")
    for step, turn in zip(STEPS * 3, cycle(turns)):
        status = await take(files[turn], step)
    assert status.state == "completed"
    await chat.assert_deleted_once("op")


async def test_a_drain_of_another_database_is_no_evidence(idle_chat, take, connect, database_url):
    chat, elsewhere = idle_chat, section(database_url)
    await (await connect(database_url)).execute(TABLE.format("messages"))
    await chat.system.configure(elsewhere)
    # As if the guards had been installed by `setup --sql`, which records nothing.
    await chat.db.execute("UPDATE delenda.installation SET rules = '{}'")
    writer = await connect(chat.system.url)
    await writer.execute("BEGIN")
    await chat.write("acme", "u1", db=writer)
    await chat.client.delete(U1, operation_id="op")
    await take(chat.toml, fence.fence)
    await take(elsewhere, fence.fence, drain.drain)
    assert (await take(chat.toml, purge.purge, reconcile.reconcile)).state != "completed"
    await writer.execute("COMMIT")
    await take(chat.toml)
    assert (await take(chat.toml)).state == "completed"
    assert await chat.survivors() == OWNERS[3:]


@pytest.mark.parametrize("spelling", ["", "sslmode=prefer"])
async def test_a_worker_cannot_sign_for_the_database_that_a_store_has_left(
    idle_chat, take, connect, database_url, spelling
):
    chat, url, moved = idle_chat, idle_chat.system.url, section(database_url)
    old = section(url + (("&" if urlsplit(url).query else "?") + spelling if spelling else ""))
    there = await connect(database_url)
    await there.execute(TABLE.format("messages"))
    await there.execute("INSERT INTO messages VALUES ('acme', 'u1'), ('acme', 'u10')")
    await chat.system.configure(moved)
    await chat.client.delete(U1, operation_id="op")
    await take(old, fence.fence)
    await take(moved, fence.fence, drain.drain)
    assert (await take(old)).blocked.code == "CONFIG_STALE"
    assert (await take(moved)).state == "completed"
    assert await there.fetchval("SELECT array_agg(user_id) FROM messages") == ["u10"]


async def test_a_corrected_owner_field_outdates_any_kind_of_store(idle_chat, take):
    wrong, right = (
        idle_chat.toml + SERVICE.format("crm") + f"owners = {fields}\n"
        for fields in (["tenant", "user", "thread"], ["tenant", "user"])
    )
    await idle_chat.system.configure(wrong)
    await idle_chat.system.configure(right)
    await idle_chat.client.delete(U1, operation_id="op")
    blocked = (await take(wrong)).blocked
    assert (blocked.store, blocked.code) == ("crm", "CONFIG_STALE")


async def test_a_store_without_a_readback_is_purged_at_each_address(idle_chat, take, monkeypatch):
    told = []

    async def remember(store, job):
        told.append(store.settings.url.path)
        return Purged({}, pending=True)

    monkeypatch.setattr(HttpStore, "purge", remember)
    old, new = (idle_chat.toml + SERVICE.format(path) for path in ("old", "new"))
    await idle_chat.system.configure(old)
    await idle_chat.client.delete(U1, operation_id="op")
    await take(old, fence.fence)
    await take(new, fence.fence, drain.drain)
    for toml in (old, new, old, new):
        await take(toml)
    assert told == ["/old", "/new"]
    await idle_chat.client.ack("op", "crm")
    assert (await take(old)).state == "completed"


@pytest.mark.parametrize(("store", "code"), [("app", "CONFIG_STALE"), ("other", "STORE_REMOVED")])
@pytest.mark.parametrize("taken", [0, 3])
async def test_yesterdays_file_blocks_until_todays_arrives(idle_chat, take, store, code, taken):
    chat = idle_chat
    await chat.db.execute(TABLE.format("drafts"))
    await chat.db.execute("INSERT INTO drafts VALUES ('acme', 'u1'), ('acme', 'u10')")
    added = mapping("drafts") if store == "app" else section(chat.system.url, store, ["drafts"])
    await chat.client.delete(U1, operation_id="op")
    for step in STEPS[:taken]:
        await take(chat.toml, step)
    await chat.system.configure(chat.toml + added)
    blocked = (await take(chat.toml)).blocked
    assert (blocked.store, blocked.code) == (store, code)
    assert (await take(chat.toml + added)).state == "completed"
    assert await chat.db.fetchval("SELECT array_agg(user_id) FROM drafts") == ["u10"]


async def test_yesterdays_file_may_not_keep_rows_that_todays_deletes(idle_chat, take):
    chat = idle_chat
    yesterdays = chat.toml + 'clear = ["body"]\n'
    await chat.system.configure(yesterdays)
    await chat.system.configure(chat.toml)
    await chat.client.delete(U1, operation_id="op")
    assert (await take(yesterdays)).blocked.code == "CONFIG_STALE"
    assert (await take(chat.toml)).state == "completed"
    assert await chat.db.fetchval("SELECT count(*) FROM messages") == len(BYSTANDERS)


async def test_a_store_dropped_from_the_file_blocks_a_preview_until_setup(idle_chat):
    chat = idle_chat
    await chat.system.configure(chat.toml + SERVICE.format("crm"))
    await chat.system.configure(chat.toml, setup=False)
    blocked = {s.name: s.blocked.code for s in await chat.client.preview(U1) if s.blocked}
    assert blocked == {"crm": "STORE_REMOVED"}
    await chat.system.configure(chat.toml)
    assert not any(store.blocked for store in await chat.client.preview(U1))
