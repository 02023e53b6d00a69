"""Editing a mapping, or renaming a store, loses no fence and no noted key."""

import asyncpg
import pytest

from delenda import Target
from delenda.engine import setup
from delenda.engine.setup import set_up, set_up_sql
from delenda.model.errors import ConfigError

TABLES = """
CREATE TABLE chats (id int, org text, usr text, editor text);
CREATE TABLE messages (chat int);
INSERT INTO chats SELECT n, 'acme', 'u' || n, 'u3' FROM generate_series(1, 3) AS n;
INSERT INTO messages SELECT id FROM chats;
"""
FILE = """
[stores.{store}]
kind = "postgres"
url = "{url}"
tables.chats = {{ {parent} }}
tables.messages.via = {{ table = "chats", on = {{ chat = "id" }} }}
"""
PARENT = 'tenant = "org", user = "usr"'
GONE, HELD = (Target.for_user(user, tenant="acme") for user in ("u1", "u2"))


class Site:
    """u1 is deleted. u2's request is held, and the application has since deleted their chat."""

    def __init__(self, system, url, admin):
        self.system, self.url, self.admin = system, url, admin

    async def edit(self, parent=PARENT, store="app", **options):
        await self.system.configure(
            FILE.format(store=store, url=self.url, parent=parent), **options
        )

    async def refuses(self, statement):
        try:
            await self.admin.execute(f"BEGIN; {statement}")
        except asyncpg.PostgresError as error:
            assert error.sqlstate == "DL001"
            return True
        finally:
            await self.admin.execute("ROLLBACK")
        return False

    async def fenced(self, number):
        return [
            await self.refuses(f"INSERT INTO chats VALUES (9, 'acme', 'u{number}', 'u{number}')"),
            await self.refuses(f"INSERT INTO messages VALUES ({number})"),
        ]

    async def finish(self):
        (hold,) = await self.system.client.holds()
        await self.system.client.release(hold.hold_id)
        status = await self.system.until("held", "completed")
        return status.outcome, [chat for (chat,) in await self.admin.fetch("TABLE messages")]


@pytest.fixture
async def site(system, new_database, connect):
    url = await new_database()
    site = Site(system, url, await connect(url))
    await site.admin.execute(TABLES)
    await site.edit()
    assert (await system.delete(GONE, operation_id="gone")).state == "completed"
    await system.client.hold(HELD, note="A dispute.")
    await system.client.delete(HELD, operation_id="held")
    await system.until("held", lambda s: {store.state for store in s.stores} == {"drained"})
    await site.admin.execute("DELETE FROM chats WHERE id = 2")
    return site


async def test_fences_and_keys_outlast_a_thread_a_renamed_column_and_any_tenant(site):
    await site.edit(f'{PARENT}, thread = "id"')
    assert await site.fenced(1) == await site.fenced(2) == [True, True]
    await site.admin.execute("ALTER TABLE chats RENAME usr TO owner")
    await site.edit('tenant = "org", user = "owner", thread = "id"')
    assert await site.fenced(1) == await site.fenced(2) == [True, True]
    await site.edit('any_tenant = true, user = "owner", thread = "id"')
    assert await site.fenced(1) == await site.fenced(2) == [True, True]
    assert await site.fenced(3) == [False, False]
    assert await site.finish() == ("erased", [3])
    await site.system.client.reopen(GONE)
    await site.system.until("gone", lambda status: not status.lifting)
    assert await site.fenced(1) == [False, False]


@pytest.mark.parametrize(
    ("old_keys", "end"), [("keep", ("erased", [3])), ("drop", ("partial", [2, 3]))]
)
async def test_setup_asks_when_the_owner_moves_to_another_column(site, old_keys, end):
    with pytest.raises(
        ConfigError, match=r"messages.*chats\.usr.*--old-keys keep.*--old-keys drop"
    ):
        await site.edit('tenant = "org", user = "editor"')
    assert await site.fenced(1) == [True, True]
    assert (await site.system.cli("setup", "--old-keys", old_keys)).code == 0
    assert await site.fenced(1) == [True, old_keys == "keep"]
    assert await site.finish() == end
    said = (await site.system.receipt("held")).stores[1].statements
    assert [s.subject for s in said if s.kind == "dropped"] == ["messages"] * (old_keys == "drop")


async def test_guards_from_the_printed_sql_do_not_let_a_request_go_on_without_its_keys(site):
    await site.edit(f'{PARENT}, thread = "id"', setup=False)
    await site.admin.execute((await set_up_sql(site.system.settings))["app"])
    (hold,) = await site.system.client.holds()
    await site.system.client.release(hold.hold_id)
    assert (await site.system.until("held", "blocked")).blocked.code == "GUARD_MISSING"
    await set_up(site.system.settings)
    await site.system.client.retry("held")
    assert (await site.system.until("held", "completed")).outcome == "erased"
    assert [chat for (chat,) in await site.admin.fetch("TABLE messages")] == [3]


async def test_a_pass_during_a_renaming_does_not_bring_the_old_name_back(site, monkeypatch):
    record = setup.record_setup

    async def finish_first(*arguments):
        (hold,) = await site.system.client.holds()
        await site.system.client.release(hold.hold_id)
        await site.system.until("held", lambda status: status.state in ("blocked", "completed"))
        await record(*arguments)

    monkeypatch.setattr(setup, "record_setup", finish_first)
    await site.edit(store="main")
    assert "app" not in {store.name for store in (await site.system.client.status("held")).stores}
    assert (await site.system.until("held", "completed")).outcome == "erased"
    assert [chat for (chat,) in await site.admin.fetch("TABLE messages")] == [3]


async def test_a_new_store_under_a_name_that_was_given_up_is_not_passed_over(site):
    await site.edit(store="main")
    await site.system.configure('[stores.app]\nkind = "manual"\n')
    (hold,) = await site.system.client.holds()
    await site.system.client.release(hold.hold_id)
    status = await site.system.until("held", lambda status: len(status.stores) > 2)
    assert {store.name for store in status.stores} == {"ledger", "main", "app"}
    assert (status.blocked.code, status.blocked.store) == ("STORE_REMOVED", "main")
    assert [chat for (chat,) in await site.admin.fetch("TABLE messages ORDER BY 1")] == [2, 3]


async def test_a_renamed_store_keeps_its_requests_fences_and_keys(site):
    await site.edit(store="main")
    guards = "SELECT count(*) FROM pg_trigger WHERE tgname LIKE 'delenda%'"
    assert await site.admin.fetchval(guards) == 4
    assert await site.fenced(1) == await site.fenced(2) == [True, True]
    assert await site.finish() == ("erased", [3])
    assert {store.name for store in (await site.system.receipt("held")).stores} == {
        "ledger",
        "main",
    }
    assert [f for f in await site.system.client.check() if f.level == "error"] == []
    await site.system.client.reopen(GONE)
    await site.system.until("gone", lambda status: not status.lifting)
    assert await site.fenced(1) == [False, False]
    assert await site.fenced(2) == [True, True]
