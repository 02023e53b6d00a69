"""An address can sign up again, and no recheck or replay may take the later account's data."""

from datetime import UTC, datetime, timedelta

import pytest

from delenda import Target, verify_receipt
from support.people import ANN, BOB, GUEST, Shop, by_email
from support.servers import eventually


@pytest.fixture
async def shop(system, connect, database_url):
    return await Shop.create(system, await connect(database_url), database_url)


async def replayed(shop):
    found = await shop.client.replay()
    for operation_id in (*found.deleting_again, *found.resumed):
        await shop.client.wait(operation_id, timeout=60)
    return found.deleting_again


async def unsearched(shop, operation_id):
    """What the latest receipt says was not looked for, by store."""
    receipt = verify_receipt((await shop.client.receipts(operation_id))[-1], shop.client.jwks())
    return {(s.name, said.subject) for s in receipt.stores for said in s.statements}


async def test_later_account_keeps_its_data_when_the_old_one_is_deleted_again(shop, redis_server):
    await shop.configure(
        f'[stores.cache]\nkind = "redis"\nurl = "{redis_server.url}"\n'
        'keys = ["mail:{email}", "user:{user}"]\n'
    )
    await shop.system.delete(by_email(ANN), operation_id="ann")
    await shop.system.delete(by_email(GUEST), operation_id="guest")
    await shop.sign_up(ANN)
    await shop.db.execute("INSERT INTO letters VALUES ($1, 'new')", GUEST)
    with redis_server.client() as redis:
        redis.mset({f"mail:{ANN}": 1, f"mail:{GUEST}": 1})
        assert (await shop.client.recheck()).deleting_again == await replayed(shop) == []

        redis.set("user:1", "back")
        assert (await shop.client.recheck()).deleting_again == ["ann"]
        assert (await shop.client.wait("ann", 60)).state == "completed"
        assert sorted(redis.keys()) == [f"mail:{ANN}".encode(), f"mail:{GUEST}".encode()]
    assert await shop.letters(ANN) == await shop.letters(GUEST) == ["new"]
    assert {("app", "email"), ("cache", "email")} <= await unsearched(shop, "ann")


async def test_restored_store_loses_the_old_rows_and_no_other_store_the_new(
    shop, back_up, redis_server
):
    await shop.configure(
        f'[stores.cache]\nkind = "redis"\nurl = "{redis_server.url}"\nkeys = ["mail:{{email}}"]\n'
    )
    restore = await back_up(shop.url)
    await shop.system.delete(Target.for_user("1"), operation_id="ann")
    await shop.system.delete(by_email(GUEST), operation_id="guest", reopen=True)  # it has no effect
    with redis_server.client() as redis:
        redis.mset({f"mail:{ANN}": "new", f"mail:{GUEST}": "new"})
        await restore()
        assert sorted(await replayed(shop)) == ["ann", "guest"]
        assert redis.dbsize() == 2
    assert (await shop.users(), await shop.sealed()) == ([2, 3, 4], 0)
    assert await shop.letters(ANN) == await shop.letters(GUEST) == []
    assert await shop.letters(BOB) == ["old"]
    for address in (ANN, GUEST):
        await shop.sign_up(address)


async def test_address_that_signed_up_after_the_restore_keeps_its_rows(shop, back_up):
    restore = await back_up(shop.url)
    await shop.system.delete(Target.for_user("1"), operation_id="ann")
    await shop.system.delete(by_email(GUEST), operation_id="guest")
    await restore()
    later = [await shop.sign_up(address) for address in (ANN, GUEST)]
    assert sorted(await replayed(shop)) == ["ann", "guest"]
    assert await shop.users() == [2, 3, 4, *later]
    assert "new" in await shop.letters(ANN)
    assert "new" in await shop.letters(GUEST)
    assert ("app", "email") in await unsearched(shop, "guest")


async def test_backup_taken_while_an_address_was_fenced_does_not_lock_it_out(shop, back_up):
    await shop.configure('[stores.crm]\nkind = "manual"\n')
    hold = await shop.client.hold(by_email(GUEST))
    await shop.system.delete(by_email(GUEST), operation_id="op")
    before_purge = await back_up(shop.url)
    await shop.client.release(hold.hold_id)
    await shop.system.until("op", lambda status: status.stores[1].state == "completed")
    before_signature = await back_up(shop.url)
    await shop.client.ack("op", "crm")
    await shop.client.wait("op", 60)
    for restore in (before_signature, before_purge):
        await restore()
        await replayed(shop)
        assert await shop.letters(GUEST) == []
        await shop.sign_up(GUEST)


async def test_restored_ledger_asks_for_the_identifier_that_it_lost(shop, back_up):
    system = shop.system
    await system.stop_worker()
    restore = await back_up(system.url)
    await system.start_worker()
    hold = await shop.client.hold(by_email(GUEST))
    await system.delete(by_email(GUEST), operation_id="op")
    await shop.client.release(hold.hold_id)
    await system.until("op", "completed")
    await system.delete(Target.for_user("1"), operation_id="ann")
    await shop.client.hold(by_email(BOB))
    await shop.db.execute("INSERT INTO letters VALUES ('open@example.test', 'old')")
    hold = await shop.client.hold(by_email("open@example.test"))
    await system.delete(by_email("open@example.test"), operation_id="open")
    async with shop.client._ledger.database.connection() as ledger:
        await eventually(lambda: ledger.fetchval("SELECT bool_and(journaled) FROM delenda.events"))
    await system.stop_worker()
    await restore()
    await shop.client._ledger.database.close()
    await system.start_worker()

    await shop.client.replay()
    await shop.client.release(hold.hold_id)
    status = await system.until("open", "blocked")
    assert (status.blocked.code, await shop.letters("open@example.test")) == (
        "IDENTIFIER_LOST",
        ["old"],
    )
    await shop.client.delete(by_email("open@example.test"), operation_id="open")
    assert (await system.until("open", "completed")).outcome == "erased"
    assert [s.operation_id for s in await shop.client.list(identifier=("email", ANN))] == ["ann"]
    assert (await system.delete(by_email(BOB))).state == "held"


async def test_ledger_that_went_back_to_mid_purge_spares_a_later_account(
    idle_system, connect, database_url, back_up, redis_server
):
    shop = await Shop.create(idle_system, await connect(database_url), database_url)
    system = shop.system
    file = system.settings.config_path.read_text().replace('journal = "./journal"', "")
    await system.configure(
        f'{file}[stores.cache]\nkind = "redis"\nurl = "{redis_server.url}"\nkeys = ["m:{{email}}"]'
    )
    await shop.client.delete(by_email(ANN), operation_id="op")
    await (await system.spawn_worker(die_at="begin:after_commit")).wait()
    restore = await back_up(system.url)
    await system.start_worker()
    await shop.client.wait("op", 60)
    await system.stop_worker()
    await shop.sign_up(ANN)
    await restore()
    await shop.client._ledger.database.close()
    with redis_server.client() as redis:
        redis.set(f"m:{ANN}", "new")
        await system.start_worker()
        await shop.client.retry("op")
        assert (await shop.client.wait("op", 60)).blocked.code == "IDENTIFIER_SHARED"
        assert (redis.dbsize(), await shop.letters(ANN)) == (1, ["new"])


@pytest.mark.parametrize("signs_up_again", [False, True])
async def test_allowed_replay_of_a_reopened_user_goes_by_their_address(
    shop, back_up, signs_up_again
):
    restore = await back_up(shop.url)
    await shop.system.delete(Target.for_user("1"), operation_id="ann", reopen=True)
    await shop.system.until("ann", lambda status: not status.lifting)
    await restore()
    if signs_up_again:
        await shop.sign_up(ANN)
    assert (await shop.client.replay()).undecided == ["ann"]
    await shop.client.decide_replay("ann", delete=True)
    await shop.system.until("ann", lambda s: s.state == "completed" and not s.lifting)
    assert 1 not in await shop.users()
    assert await shop.letters(BOB) == ["old"]
    assert await shop.letters(ANN) == (["new", "old", "old"] if signs_up_again else [])
    await shop.sign_up(ANN)


async def test_withdrawal_names_an_open_request_for_the_same_address(shop):
    await shop.system.delete(by_email(ANN), operation_id="ann")
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    await shop.client.delete(by_email(ANN), operation_id="guest", not_before=tomorrow)
    await shop.client.delete(by_email(BOB), operation_id="bob", not_before=tomorrow)
    await shop.system.until("guest", "draining")
    assert (await shop.client.withdraw("ann", reason="mistake")).still_fenced_by == ["guest"]
