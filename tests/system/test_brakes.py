"""A wrong import can be stopped: by its grace period, a cancel, a pause or the hourly ceiling."""

from datetime import UTC, datetime, timedelta

import pytest

from delenda import Deletion, Forbidden, NotFound, Target
from delenda.stores.base import StoreUnavailable
from delenda.stores.postgres import PostgresStore
from support.chat import BYSTANDERS, OWNERS, U1
from support.servers import eventually


async def add_users(chat, count):
    users = [f"n{n}" for n in range(count)]
    await chat.db.execute("INSERT INTO messages SELECT 'acme', unnest($1::text[])", users)
    return [Deletion(target=Target.for_user(u, tenant="acme"), operation_id=u) for u in users]


def users_left(chat):
    return chat.db.fetchval("SELECT count(*) FROM messages WHERE user_id LIKE 'n%'")


async def until_states(chat, wanted):
    async def reached():
        return (await chat.client.imports())[0].states == wanted

    await eventually(reached)


async def test_an_import_with_a_grace_period_is_fenced_and_cancelled_at_once(chat):
    later = datetime.now(UTC) + timedelta(days=1)
    await add_users(chat, 260)
    await chat.client.delete_many([Deletion(target=U1, operation_id="other", not_before=later)])
    file = chat.system.folder / "wrong.csv"
    file.write_text("tenant,user\n" + "".join(f"acme,n{n}\n" for n in range(260)))
    past = await chat.system.cli("import", file, "--not-before", "2020-01-01T00:00Z")
    assert (past.code, "future time" in past.err) == (2, True)
    import_id = (await chat.system.cli("import", file, "--not-before", later, "--json")).json[
        "import_id"
    ]
    await eventually(lambda: chat.is_fenced("acme", "n259"))
    again = await chat.system.cli("import", file, "--json")
    assert (again.code, again.json["existing"], again.json["import_id"]) == (0, 260, None)

    with pytest.raises(NotFound):
        await chat.client.acting_as("host", tenant="globex").cancel_import(import_id)
    done = await chat.system.cli("cancel", "--import", import_id, "--json")
    assert (done.code, done.json["cancelled"], done.json["too_late"]) == (0, 260, [])
    await eventually(lambda: chat.db.fetchval("SELECT NOT bool_or(lifting) FROM delenda.requests"))
    listed = {each.import_id: each for each in await chat.client.imports()}
    assert (listed[import_id].states, listed[import_id].not_before) == ({"cancelled": 260}, later)
    assert (await users_left(chat), await chat.is_fenced("acme", "n259")) == (260, False)
    assert (await chat.survivors(), await chat.is_fenced("acme", "u1")) == (OWNERS, True)


async def test_past_the_ceiling_requests_stay_fenced_until_an_operator_resumes(chat):
    await chat.system.configure("max_purges_per_hour = 3\n" + chat.toml)
    await chat.system.delete(Target.for_source(U1.scope, "s1"))  # which does not count
    await chat.system.delete(U1)
    first, *_ = await chat.client.delete_many(await add_users(chat, 9))
    await until_states(chat, {"completed": 2, "blocked": 7})
    blocked = await chat.client.list("blocked")
    assert {status.blocked.code for status in blocked} == {"CEILING_REACHED"}
    assert await chat.is_fenced("acme", blocked[0].operation_id)
    assert ((await chat.client.paused()).paused_by, await users_left(chat)) == (None, 7)

    assert await chat.client.resume() == 7
    await until_states(chat, {"completed": 5, "blocked": 4})
    result = await chat.client.cancel_import(first.import_id)
    assert (result.cancelled, len(result.too_late), await users_left(chat)) == (4, 5, 4)
    assert await chat.survivors() == BYSTANDERS


async def test_a_pause_stops_new_purges_and_the_rest_of_one_that_has_begun(chat, monkeypatch):
    async def down(self, jobs):
        raise StoreUnavailable("down")

    (new,) = await add_users(chat, 1)
    with monkeypatch.context() as patch:
        patch.setattr(PostgresStore, "purge_many", down)
        await chat.client.delete(U1, operation_id="begun")
        await chat.system.until("begun", lambda s: s.stores[1].code == "STORE_UNAVAILABLE")
        with pytest.raises(Forbidden):
            await chat.client.acting_as("host", tenant="acme").pause()
        assert (await chat.client.pause(note="looking")).paused_by == "tester"
        await chat.system.until("begun", lambda s: s.stores[1].code == "PURGES_PAUSED")
    status = await chat.system.delete(new.target, operation_id="new")
    assert (status.blocked.code, await chat.is_fenced("acme", "n0")) == ("PURGES_PAUSED", True)
    assert await chat.db.fetchval("SELECT count(*) FROM messages") == len(OWNERS) + 1

    assert (await chat.client.resume(), await chat.client.paused()) == (2, None)
    assert (await chat.client.wait("new", timeout=60)).state == "completed"
    await chat.assert_deleted_once("begun")
