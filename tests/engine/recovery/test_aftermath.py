"""What operators, hosts and schedules do between a restore and its replay."""

from datetime import UTC, datetime, timedelta

import asyncpg
import pytest
from temporalio.testing import ActivityEnvironment

from delenda import DelendaError, Target, TooLate
from delenda.activities.retention import RetentionActivities
from delenda.ledger import api_keys
from support.chat import BYSTANDERS, OWNERS, U1

MANUAL = '[stores.paper]\nkind = "manual"\n'
JOURNAL_ONLY = 'journal = "./journal"'
U10 = Target.for_user("u10", tenant="acme")
NEXT_WEEK = datetime.now(UTC) + timedelta(days=7)


def has_drained(status):
    return {store.state for store in status.stores} == {"drained"}


async def test_hold_placed_on_a_ledger_that_forgot_the_purges_start_still_wins(chat, back_up):
    await chat.system.configure(chat.toml + MANUAL)
    await chat.system.stop_worker()
    await chat.client.delete(U1, operation_id="op")
    ledger_back, app_back = await back_up(chat.system.url), await back_up(chat.url)
    await chat.system.start_worker()
    await chat.system.until("op", "reconciling")
    await chat.restart(ledger_back, app_back)

    hold = await chat.client.hold(U1)
    await chat.client.replay()
    status = await chat.system.until("op", lambda s: s.state in ("held", "reconciling"))
    assert (hold.too_late, status.state, await chat.survivors()) == ([], "held", OWNERS)
    with pytest.raises(TooLate):
        await chat.client.cancel("op")
    await chat.client.release(hold.hold_id)
    await chat.system.until("op", "reconciling")
    assert await chat.survivors() == BYSTANDERS


async def test_replayed_request_shows_held_only_once_its_fence_is_back(chat, back_up):
    app_back = await back_up(chat.url)
    await chat.client.hold(U1)
    assert (await chat.system.delete(U1, operation_id="op")).state == "held"
    await chat.system.stop_worker()
    await app_back()

    assert (await chat.client.replay()).resumed == ["op"]
    assert (await chat.client.status("op")).state == "fencing"
    assert not await chat.is_fenced("acme", "u1")
    await chat.system.start_worker()
    assert (await chat.client.wait("op", timeout=60)).state == "held"
    assert await chat.is_fenced("acme", "u1")
    assert await chat.survivors() == OWNERS


@pytest.mark.parametrize("before", ["held", "completed"])
async def test_fence_that_cannot_be_put_back_shows_through_a_hold(
    chat, back_up, connect, postgres, before
):
    app_back = await back_up(chat.url)
    if before == "held":
        await chat.client.hold(U1)
    assert (await chat.system.delete(U1, operation_id="op")).state == before
    await chat.system.stop_worker()
    await app_back()
    await chat.client.replay()
    admin, name = await connect(postgres.url()), await chat.db.fetchval("SELECT current_database()")
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    await chat.client.hold(U1)

    await chat.system.start_worker()
    status = await chat.client.wait("op", timeout=60)
    assert (status.state, status.blocked and status.blocked.store) == ("blocked", "app")
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    await chat.system.until("op", "held")
    assert await chat.is_fenced("acme", "u1")
    assert not await chat.is_fenced("acme", "u10")
    assert await chat.db.fetchval("SELECT count(*) FROM messages") == len(OWNERS)


@pytest.mark.parametrize("journal", [True, False])
async def test_ledger_that_forgot_a_reopen_deletes_nothing_new(chat, back_up, journal):
    if not journal:
        await chat.system.configure(chat.toml.replace('journal = "./journal"', ""))
    await chat.system.delete(U1, operation_id="op")
    ledger_back = await back_up(chat.system.url)
    await chat.client.reopen(U1)
    await chat.write("acme", "u1")
    await chat.restart(ledger_back)
    if journal:
        with pytest.raises(DelendaError, match="delenda replay"):
            await chat.client.recheck()

    found = await chat.client.replay(stores=["app"])
    assert (found.deleting_again, found.resumed) == ([], ["op"])
    status = await chat.client.wait("op", timeout=60)
    assert (status.state, status.cause, status.lifting) == ("completed", "request", False)
    assert await chat.db.fetchval("SELECT count(*) FROM messages") == 3
    async with chat.client.lease(U1.scope) as lease:
        assert lease.generation == 1


async def test_reopen_over_restored_data_waits_for_a_replay(chat, back_up):
    app_back = await back_up(chat.url)
    await chat.system.delete(U1, operation_id="op")
    await app_back()
    with pytest.raises(DelendaError, match="delenda replay"):
        await chat.client.reopen(U1)
    await chat.client.replay()
    await chat.client.wait("op", timeout=60)
    assert (await chat.client.reopen(U1)).released == ["op"]
    assert await chat.survivors() == BYSTANDERS


async def test_ledger_that_forgot_a_hold_neither_cancels_nor_forgets_on_schedule(chat, back_up):
    await chat.client.delete(U1, operation_id="op", not_before=NEXT_WEEK)
    await chat.system.until("op", has_drained)
    ledger_back = await back_up(chat.system.url)
    await chat.client.hold(U10)
    await chat.journaled()
    await chat.restart(ledger_back)
    with pytest.raises(DelendaError, match="delenda replay"):
        await chat.client.cancel("op")
    with pytest.raises(DelendaError, match="delenda replay"):
        await ActivityEnvironment().run(RetentionActivities(chat.client._runtime).page, 0)
    await chat.client.replay()
    assert (await chat.client.cancel("op")).state == "cancelled"
    assert await chat.survivors() == OWNERS


async def test_deleted_tenants_api_keys_stay_revoked(chat, back_up):
    for tenant in ("acme", "globex"):
        await api_keys.create(chat.client._ledger, tenant, "host", by="tester", tenant=tenant)
    ledger_back = await back_up(chat.system.url)
    await chat.system.delete(Target.for_tenant("acme"), reopen=True)
    await chat.restart(ledger_back)
    await chat.client.replay()
    assert [key.name for key in await api_keys.in_force(chat.client._ledger)] == ["globex"]


async def test_gap_in_the_journal_is_not_written_over(chat, back_up):
    await chat.system.stop_worker()
    await chat.client.delete(U1, operation_id="op")
    ledger_back = await back_up(chat.system.url)
    await chat.client.hold(U1)
    await chat.system.start_worker()
    await chat.journaled()
    await chat.client.hold(U10)
    await chat.journaled()
    first = min((chat.system.folder / "journal").iterdir())
    first.unlink()
    await chat.restart(ledger_back)
    await chat.client.retry("op")
    status = await chat.client.wait("op", timeout=60)
    assert (status.state, first.exists()) == ("blocked", False)
    assert (status.blocked.code, await chat.survivors()) == ("JOURNAL_DAMAGED", OWNERS)


async def test_parent_key_that_a_restored_sequence_hands_out_again_is_not_fenced(chat, back_up):
    await chat.db.execute("""
        CREATE TABLE talks (id serial PRIMARY KEY, tenant_id text, user_id text);
        CREATE TABLE lines (talk integer)
    """)
    await chat.system.configure(f"""{chat.toml}
        [stores.app.tables.talks]
        tenant = "tenant_id"
        user = "user_id"
        [stores.app.tables.lines]
        via = {{ table = "talks", on = {{ talk = "id" }} }}
    """)

    async def talk(user):
        new = "INSERT INTO talks VALUES (DEFAULT, 'acme', $1) RETURNING id"
        await chat.db.execute("INSERT INTO lines VALUES ($1)", await chat.db.fetchval(new, user))

    await talk("u1")
    app_back = await back_up(chat.url)
    await talk("u1")
    await talk("u1")
    await chat.system.delete(U1, operation_id="op")
    await app_back()
    await talk("u10")
    await chat.client.replay()
    assert (await chat.client.wait("op", timeout=60)).state == "completed"
    await talk("u10")
    assert await chat.db.fetchval("SELECT array_agg(talk ORDER BY talk) FROM lines") == [2, 3]
    with pytest.raises(asyncpg.PostgresError, match="fenced"):
        await chat.db.execute("INSERT INTO lines VALUES (1)")


async def test_replay_mends_open_requests_and_does_not_wait_for_weeks(chat, back_up):
    await chat.system.configure(chat.toml + MANUAL)
    hold = await chat.client.hold(U1)
    await chat.client.delete(U1, operation_id="unacknowledged")
    await chat.system.until("unacknowledged", has_drained)
    app_back = await back_up(chat.url)
    await chat.client.release(hold.hold_id)
    await chat.client.delete(U10, operation_id="grace", not_before=NEXT_WEEK)
    await chat.system.until("grace", has_drained)
    await chat.system.until("unacknowledged", lambda s: s.stores[1].state == "completed")
    await app_back()
    findings = [(f.code, f.message[0]) for f in await chat.client.check() if f.level == "error"]
    result = await chat.system.cli("replay", "--timeout", "10")
    assert (result.code, findings) == (0, [("STORE_WENT_BACK", "2")])
    assert await chat.survivors() == BYSTANDERS
    assert await chat.is_fenced("acme", "u10")


async def test_without_the_configuration_no_store_passes_unseen(chat):
    await chat.system.delete(U1)
    await chat.system.configure("", setup=False)
    assert list((await chat.client.replay()).unchecked) == ["app"]
    assert [f.store for f in await chat.client.check() if f.level == "error"] == ["app"]
    assert [store.name for store in await chat.client.preview(U1) if store.blocked] == ["app"]


@pytest.mark.parametrize("delete", [True, False])
async def test_fence_is_not_released_over_data_restored_since_the_reopen(chat, back_up, delete):
    app_back = await back_up(chat.url)
    await chat.system.delete(U1, operation_id="op")
    await chat.system.stop_worker()
    await chat.client._operator.reopen(U1)
    await chat.restart(app_back)
    await chat.client.retry("op")
    status = await chat.client.wait("op", timeout=60)
    assert [store.code for store in status.stores] == [None, "STORE_WENT_BACK"]

    assert (await chat.client.replay()).undecided == ["op"]
    await chat.client.decide_replay("op", delete=delete)
    assert not (await chat.client.wait("op", timeout=60)).lifting
    assert await chat.db.fetchval("SELECT count(*) FROM messages") == (2 if delete else 5)
    assert not await chat.is_fenced("acme", "u1")


async def test_store_that_can_no_longer_express_the_target_does_not_pass_unseen(chat, back_up):
    await chat.db.execute("CREATE TABLE avatars (user_id text)")
    app_back = await back_up(chat.url)
    await chat.system.delete(Target.for_tenant("acme"), operation_id="op")
    await app_back()
    avatars = '[stores.app.tables.avatars]\nany_tenant = true\nuser = "user_id"\n'
    await chat.system.configure(chat.toml + avatars)
    assert (await chat.client.replay()).deleting_again == ["op"]
    assert (await chat.client.wait("op", timeout=60)).blocked.code == "TARGET_REFUSED"
    await chat.system.configure(chat.toml)
    await chat.client.retry("op")
    await chat.system.until("op", "completed")
    assert await chat.survivors() == OWNERS[4:]

    await chat.system.configure(chat.toml + avatars)
    assert list((await chat.client.recheck()).unchecked) == ["app"]


async def test_replay_lifts_a_cancelled_fence_from_a_waived_store_that_came_back(chat):
    await chat.client.delete(U1, operation_id="op", not_before=NEXT_WEEK)
    await chat.client.delete(U10, operation_id="other", not_before=NEXT_WEEK)
    for operation_id in ("op", "other"):
        await chat.system.until(operation_id, has_drained)
    await chat.system.configure(JOURNAL_ONLY, setup=False)
    await chat.client.waive("op", "app")
    await chat.client.cancel("op")
    await chat.system.configure(chat.toml)
    await chat.client.replay()
    await chat.client.wait("op", timeout=60)
    assert not await chat.is_fenced("acme", "u1")
    assert await chat.is_fenced("acme", "u10")


async def test_decision_about_one_store_does_not_pass_anothers_restored_data(chat, back_up):
    ledger_back, app_back = await back_up(chat.system.url), await back_up(chat.url)
    await chat.system.delete(U1, operation_id="op", reopen=True)
    await chat.restart(ledger_back, app_back)
    assert (await chat.client.replay(stores=["ledger"])).undecided == ["op"]
    await chat.client.decide_replay("op", delete=True)
    await chat.client.wait("op", timeout=60)
    assert (await chat.client.replay()).undecided == ["op"]
    await chat.client.decide_replay("op", delete=True)
    assert not (await chat.client.wait("op", timeout=60)).lifting
    assert await chat.survivors() == BYSTANDERS


async def test_reopened_target_that_was_deleted_again_needs_no_decision(chat, back_up):
    app_back = await back_up(chat.url)
    await chat.system.delete(U1, operation_id="first", reopen=True)
    await chat.system.delete(U1, operation_id="second")
    hold = await chat.client.hold(U1)
    await app_back()
    assert (await chat.client.replay()).undecided == []
    assert not (await chat.client.wait("first", timeout=60)).lifting
    await chat.client.release(hold.hold_id)
    await chat.system.until("second", "completed")
    assert await chat.survivors() == BYSTANDERS
