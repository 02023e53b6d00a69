"""Data that comes back after a completion is found, and deleted again."""

from prometheus_client import REGISTRY

from delenda import Deletion, Target, verify_receipt
from delenda.ledger.requests import completion
from support.chat import U1
from support.servers import eventually


async def slip_past_the_guard(chat, user):
    await chat.db.execute("ALTER TABLE messages DISABLE TRIGGER ALL")
    await chat.write("acme", user)
    await chat.system.configure(chat.toml)


def returned():
    return REGISTRY.get_sample_value("delenda_data_returned_total", {"store": "app"}) or 0


async def users(chat):
    query = "SELECT array_agg(DISTINCT user_id) FROM messages WHERE tenant_id = 'acme'"
    return await chat.db.fetchval(query)


async def test_recheck_deletes_what_returned_and_skips_a_reopened_target(chat):
    await chat.system.delete(Target.for_user("u10", tenant="acme"), reopen=True)
    await chat.write("acme", "u10")
    await chat.system.delete(U1, operation_id="op")
    first, before = await chat.client.receipt("op"), returned()
    assert (await chat.client.recheck()).model_dump(exclude_defaults=True) == {"checked": 1}
    chat.toml += '[stores.paper]\nkind = "manual"\n'
    await slip_past_the_guard(chat, "u1")

    assert (await chat.client.recheck()).deleting_again == ["op"]
    status = await chat.client.wait("op", timeout=60)
    assert (status.state, status.cause, status.generation) == ("completed", "recheck", 1)
    assert (await users(chat), returned()) == (["u10"], before + 1)
    same, second = await chat.client.receipts("op")
    app = verify_receipt(second, chat.client.jwks()).stores[1]
    assert (same, app.deleted, app.rounds) == (first, 1, 2)


async def test_recheck_runs_on_its_schedule(chat):
    await chat.system.delete(U1, operation_id="op")
    await chat.system.stop_worker()
    chat.toml += "[recheck]\nevery_hours = 0.0003\n"
    await slip_past_the_guard(chat, "u1")
    await chat.system.start_worker()

    async def has_second_receipt():
        return len(await chat.client.receipts("op")) == 2

    await eventually(has_second_receipt)
    assert await users(chat) == ["u10"]


async def test_store_that_cannot_be_read_is_reported_not_passed(chat):
    await chat.system.delete(U1)
    await chat.db.execute("ALTER TABLE messages RENAME TO elsewhere")
    result = await chat.system.cli("recheck")
    assert (result.code, "could not check app" in result.err) == (1, True)
    assert await chat.db.fetchval("SELECT count(*) FROM elsewhere") == 2


async def test_source_deleted_just_as_its_user_is_cleared_is_free_afterwards(chat, monkeypatch):
    release_sources, racing = completion._release_sources, []
    ledger = chat.client._ledger.database

    async def has_ended_or_waits():
        async with ledger.connection() as connection:
            return await connection.fetchval("""
                SELECT EXISTS (SELECT FROM delenda.receipts) OR EXISTS (
                    SELECT FROM pg_stat_activity
                    WHERE datname = current_database() AND wait_event = 'transactionid'
                )
            """)

    async def with_a_source_request_meanwhile(connection, advancing):
        released = await release_sources(connection, advancing)
        if advancing and not racing:
            source = Target.for_source(U1.scope, "s1")
            racing.append(await chat.client.delete(source, operation_id="source"))
            await eventually(has_ended_or_waits)
        return released

    monkeypatch.setattr(completion, "_release_sources", with_a_source_request_meanwhile)
    await chat.client.delete_many([Deletion(target=U1, operation_id="user", reopen=True)])
    for operation_id in ("user", "source"):
        await chat.client.wait(operation_id, timeout=60)
    writer = await chat.client.writer(U1.scope)
    await writer.remember(content="new", source_id="s1", origin="user")
    assert (await chat.client.recheck()).deleting_again == []
    assert await users(chat) == ["u10"]
