"""A request names a person, by ID or by identifier, and takes what goes by their identifiers."""

import asyncio
import base64
from datetime import UTC, datetime, timedelta

import asyncpg
import pytest

from delenda import (
    ConfigError,
    Deletion,
    MemoryScope,
    OperationConflict,
    ScopeFenced,
    Target,
    TargetRefused,
    WaitTimeout,
)
from support.people import ANN, BOB, GUEST, JOANN, Shop, by_email
from support.servers import eventually
from support.workflows import histories

USER_ANN = Target.for_user("1")
MANUAL = '[stores.crm]\nkind = "manual"\ninstructions = "Remove {email}, user {user}."\n'


@pytest.fixture
async def idle_shop(idle_system, connect, database_url):
    return await Shop.create(idle_system, await connect(database_url), database_url)


@pytest.fixture
async def shop(idle_shop):
    await idle_shop.system.start_worker()
    return idle_shop


def cache(server):
    return f'[stores.cache]\nkind = "redis"\nurl = "{server.url}"\nkeys = ["mail:{{email}}"]\n'


def awaits_crm(status):
    return any(store.code == "AWAITING_ACKNOWLEDGEMENT" for store in status.stores)


async def test_email_names_the_account_and_a_repeat_is_the_same_request(shop, redis_server):
    await shop.configure(cache(redis_server))
    with redis_server.client() as redis:
        redis.mset({f"mail:{address}": 1 for address in (ANN.swapcase(), JOANN, BOB)})
        seen = {store.name: store.counts for store in await shop.client.preview(by_email(ANN))}
        assert (seen["app"]["letters"], seen["cache"]) == (2, {"mail:{email}": 1})
        done = await shop.system.delete(by_email(f" {ANN.upper()} "), operation_id="op")
        assert sorted(redis.keys()) == [f"mail:{BOB}".encode(), f"mail:{JOANN}".encode()]
    assert (done.state, done.outcome, done.target_kind) == ("completed", "erased", "user")
    assert (await shop.users(), await shop.letters(ANN)) == ([2, 3, 4], [])
    assert await shop.letters(JOANN) == await shop.letters(BOB) == ["old"]
    assert await shop.sealed() == 0

    again = await shop.sign_up(ANN)
    assert await shop.client.delete(by_email(ANN), operation_id="op") == done
    with pytest.raises(OperationConflict):
        await shop.client.delete(by_email(BOB), operation_id="op")
    assert (await shop.users(), await shop.letters(ANN)) == ([2, 3, 4, again], ["new"])
    for wanted, found in [
        (("email", ANN.lower()), ["op"]),
        (("phone", "+15550100"), ["op"]),
        (("email", BOB), []),
    ]:
        assert [s.operation_id for s in await shop.client.list(identifier=wanted)] == found


async def test_guest_loses_only_the_rows_under_that_address(shop):
    done = await shop.system.delete(by_email(GUEST), operation_id="op")
    assert (done.state, done.outcome, done.target_kind) == ("completed", "erased", "identifier")
    assert (await shop.users(), await shop.letters(GUEST)) == ([1, 2, 3, 4], [])
    assert await shop.db.fetchval("SELECT count(*) FROM letters") == 6
    assert (await shop.system.delete(by_email("no@example.test"))).outcome == "not_found"
    await shop.sign_up(GUEST)


async def test_guests_fence_lifts_and_so_do_the_others_of_their_import(shop):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    rows = [Deletion(target=by_email(a), operation_id=a, not_before=tomorrow) for a in (GUEST, BOB)]
    first, _ = await shop.client.delete_many(rows)
    await shop.system.until(BOB, "draining")
    await shop.client.cancel_import(first.import_id)
    await shop.system.delete(by_email(JOANN), operation_id=JOANN, reopen=True)
    for operation_id in (GUEST, BOB, JOANN):
        await shop.system.until(operation_id, lambda status: not status.lifting)
    await (await shop.client.writer(MemoryScope(user="2"))).remember("mine", source_id="s")
    assert await shop.letters(GUEST) == await shop.letters(BOB) == ["old"]


async def test_blank_identifier_is_nobodys(shop):
    for user in ("3", "4"):
        assert (await shop.system.delete(Target.for_user(user))).state == "completed"
    assert await shop.db.fetchval("SELECT count(*) FROM letters") == 7


async def test_receipt_says_when_the_account_was_gone_before_its_identifiers_were_read(shop):
    await shop.db.execute("DELETE FROM profiles; DELETE FROM users WHERE id = 1")
    await shop.system.delete(USER_ANN, operation_id="op")
    said = [
        s.subject for store in (await shop.system.receipt("op")).stores for s in store.statements
    ]
    assert "identifiers" in said


async def test_caller_may_delete_the_accounts_row_as_soon_as_it_has_asked(idle_shop):
    shop = idle_shop
    await shop.client.delete(USER_ANN, operation_id="op")
    await shop.db.execute("DELETE FROM profiles; DELETE FROM users WHERE id = 1")
    await shop.system.start_worker()
    assert (await shop.client.wait("op", 60)).outcome == "erased"
    assert (await shop.letters(ANN), await shop.letters(BOB)) == ([], ["old"])


async def test_block_rule_waits_before_any_fence(shop):
    await shop.db.execute("CREATE TABLE teams (owner integer); INSERT INTO teams VALUES (1)")
    await shop.configure('tables.teams = { user = "owner", block = "Hand the team over first." }')
    status = await shop.system.delete(USER_ANN, operation_id="op")
    assert "Hand the team over" in status.blocked.hint
    writer = await shop.client.writer(MemoryScope(user="1"))
    await writer.remember(content="still here", source_id="s1", origin="user")
    await shop.db.execute("INSERT INTO letters VALUES ($1, 'new')", ANN)
    await shop.db.execute("UPDATE teams SET owner = 2")
    await shop.client.retry("op")
    assert (await shop.system.until("op", "completed")).outcome == "erased"
    assert (await shop.users(), await shop.letters(ANN)) == ([2, 3, 4], [])


async def test_shared_address_is_refused_or_blocks_before_any_fence(shop):
    await shop.db.execute("UPDATE users SET email = $1 WHERE id = 2", ANN.upper())
    with pytest.raises(TargetRefused, match="2 accounts have this email"):
        await shop.client.delete(by_email(ANN))
    (app,) = (store for store in await shop.client.preview(USER_ANN) if store.name == "app")
    assert app.blocked.code == "IDENTIFIER_SHARED"
    status = await shop.system.delete(USER_ANN, operation_id="op")
    assert status.blocked.code == "IDENTIFIER_SHARED"
    await shop.db.execute("INSERT INTO profiles VALUES (1)")
    await shop.db.execute("UPDATE users SET email = NULL WHERE id = 1")
    await shop.client.retry("op")
    await shop.system.until("op", "completed")
    assert (await shop.users(), await shop.letters(ANN)) == ([2, 3, 4], ["old", "old"])


async def test_guest_who_signs_up_before_the_fence_is_no_guest(idle_shop):
    shop = idle_shop
    await shop.client.delete(by_email(GUEST), operation_id="op")
    await shop.sign_up(GUEST)
    await shop.system.start_worker()
    assert (await shop.client.wait("op", 60)).blocked.code == "IDENTIFIER_SHARED"
    assert (await shop.client.cancel("op")).state == "cancelled"
    assert (await shop.letters(GUEST), await shop.sealed()) == (["new", "old"], 0)


async def test_address_that_changes_during_the_drain_is_taken_too(shop, connect):
    writer = await connect(shop.url)
    await writer.execute(f"BEGIN; UPDATE users SET email = '{GUEST}' WHERE id = 1")
    await shop.client.delete(USER_ANN, operation_id="op")
    await shop.system.until("op", lambda status: status.stores[1].code == "DRAIN_WAITING")
    await writer.execute("COMMIT")
    await shop.system.until("op", "completed")
    assert await shop.letters(ANN) == await shop.letters(GUEST) == []
    assert await shop.letters(BOB) == ["old"]


async def test_task_says_when_it_is_not_for_the_whole_person(shop):
    await shop.configure(MANUAL)
    await shop.client.delete(Target.for_source(MemoryScope(user="2"), "s"), operation_id="op")
    hint = (await shop.system.until("op", awaits_crm)).stores[-1].hint
    assert hint.startswith("Only for one source of memory, not the whole user: Remove")


async def test_address_is_fenced_until_completion_and_a_task_shows_it(shop):
    await shop.configure(MANUAL)
    await shop.client.delete(USER_ANN, operation_id="op")
    status = await shop.system.until("op", awaits_crm)
    assert status.stores[-1].hint == f"Remove {ANN}, user 1."
    with pytest.raises(WaitTimeout) as still_open:
        await shop.client.wait("op", 0)
    assert still_open.value.status.stores[-1].hint == status.stores[-1].hint
    assert ANN not in str(await shop.client.list())
    for table, column in (("letters", "sent_to"), ("users", "email")):
        with pytest.raises(asyncpg.PostgresError, match="fenced"):
            await shop.db.execute(f"INSERT INTO {table} ({column}) VALUES ($1)", ANN.upper())
    await shop.client.ack("op", "crm")
    done = await shop.client.wait("op", 60)
    assert (done.state, done.reopened_at) == ("completed", None)
    assert not (await shop.system.receipt("op")).reopened
    await shop.sign_up(ANN)
    with pytest.raises(asyncpg.PostgresError, match="fenced"):
        await shop.db.execute("INSERT INTO users (id) VALUES (1)")
    await shop.client.reopen(USER_ANN)
    await shop.db.execute("INSERT INTO users (id) VALUES (1)")


@pytest.mark.parametrize("point", ["purge:before_commit", "complete:after_commit"])
async def test_killed_worker_loses_no_identifier_and_leaves_none_fenced(
    idle_shop, redis_server, point
):
    shop = idle_shop
    await shop.configure(cache(redis_server))
    await shop.client.delete_many([Deletion(target=USER_ANN, operation_id="op")])
    with redis_server.client() as redis:
        redis.mset({f"mail:{ANN}": 1, f"mail:{BOB}": 1})
        await (await shop.system.spawn_worker(die_at=point)).wait()
        await shop.system.start_worker()
        assert (await shop.client.wait("op", 60)).outcome == "erased"
        assert redis.keys() == [f"mail:{BOB}".encode()]
    await shop.sign_up(ANN)
    assert (await shop.letters(ANN), await shop.sealed()) == (["new"], 0)


async def test_hold_covers_identifiers_whoever_has_them_later(shop):
    on_guest, on_ann = await shop.client.hold(by_email(GUEST)), await shop.client.hold(USER_ANN)
    await shop.db.execute("UPDATE users SET email = 'moved@example.test' WHERE id = 1")
    newcomer = Target.for_user(str(await shop.sign_up(GUEST)))
    for target, operation_id in ((newcomer, "newcomer"), (by_email(ANN), "former")):
        assert (await shop.system.delete(target, operation_id=operation_id)).state == "held"
    assert (await shop.system.delete(by_email(BOB))).state == "completed"
    assert (await shop.letters(GUEST), await shop.letters(ANN)) == (["new", "old"], ["old", "old"])
    for hold, operation_id in ((on_guest, "newcomer"), (on_ann, "former")):
        await shop.client.release(hold.hold_id)
        await shop.system.until(operation_id, "completed")
    assert (await shop.letters(GUEST), await shop.letters(ANN), await shop.sealed()) == ([], [], 0)


async def test_id_that_cannot_be_anyones_is_refused(shop):
    for user, advice in [(ANN, "--identifier email"), ("ann", "--identifier"), ("5", "lock out")]:
        with pytest.raises(TargetRefused, match=advice):
            await shop.client.delete(Target.for_user(user))
        with pytest.raises(TargetRefused, match=advice):
            await shop.client.delete_many(
                [Deletion(target=Target.for_user(user), operation_id="x")]
            )
    with pytest.raises(TargetRefused, match="declares no identifier"):
        await shop.client.delete(Target.for_identifier("login", "ann"))
    assert (await shop.client.list(), await shop.sign_up(GUEST)) == ([], 5)
    assert (await shop.system.delete(Target.for_user("5"))).outcome == "erased"


async def test_unissued_number_that_was_accepted_unseen_is_never_fenced(idle_shop):
    shop, file = idle_shop, idle_shop.system.settings.config_path
    right = file.read_text()
    await shop.system.configure(right.replace(shop.url, f"{shop.url}_gone"), setup=False)
    await shop.client.delete(Target.for_user("5"), operation_id="op")
    with pytest.raises(ConfigError, match="people's table cannot be read"):
        await shop.client.delete(by_email(ANN))
    await shop.system.configure(right, setup=False)
    await shop.system.start_worker()
    assert (await shop.client.wait("op", 60)).blocked.code == "ID_UNKNOWN"
    assert await shop.sign_up(GUEST) == 5
    await shop.client.retry("op")
    assert (await shop.client.wait("op", 60)).blocked.code == "ID_UNKNOWN"
    assert 5 in await shop.users()


TENANTS = """
CREATE TABLE accounts (id text, email text);
CREATE TABLE notes (org text, author text);
INSERT INTO accounts VALUES ('ann', 'ann@example.test'), ('bob', 'bob@example.test');
INSERT INTO notes VALUES ('acme', 'ann'), ('globex', 'ann'), ('acme', 'bob');
"""


async def test_person_with_no_tenant_is_deleted_in_every_tenant(system, connect, database_url):
    db = await connect(database_url)
    await db.execute(TENANTS)
    file = f"""
        person = {{ store = "app", table = "accounts", identifiers.email = "email" }}
        [stores.app]
        kind = "postgres"
        url = "{database_url}"
        tables.accounts = {{ user = "id", any_tenant = true }}
        tables.notes = {{ tenant = "org", user = "author" }}
    """
    service = f"""
        [stores.billing]
        kind = "http"
        url = "http://127.0.0.1:1/"
        secret = "whsec_{base64.b64encode(bytes(32)).decode()}"
        owners = ["tenant", "user"]
    """
    await system.configure(file + service, setup=False)
    with pytest.raises(TargetRefused, match=r"billing refuses this: .* name the tenant"):
        await system.client.delete(Target.for_user("ann"))
    await system.configure(file)
    scopes = [
        MemoryScope(*owner) for owner in [("acme", "ann"), ("globex", "ann"), ("acme", "bob")]
    ]
    for scope in scopes:
        writer = await system.client.writer(scope)
        await writer.remember(content="likes tea", source_id="s1", origin="user")

    (memory, _) = await system.client.preview(Target.for_user("ann"))
    assert memory.counts["records"] == 2
    hold = await system.client.hold(Target.for_tenant("umbrella"))
    async with system.client.lease(MemoryScope("initech", "ann")):
        await system.client.delete(by_email("ann@example.test"), operation_id="op")
        await system.until("op", "held")
        await system.client.release(hold.hold_id)
        await system.until("op", lambda status: "lease" in (status.stores[0].hint or ""))
    await system.until("op", "completed")
    assert [tuple(row) for row in await db.fetch("SELECT * FROM notes")] == [("acme", "bob")]
    writers = [await system.client.writer(scope) for scope in scopes]
    assert [(await w.payload_readback()).is_empty for w in writers] == [True, True, False]
    with pytest.raises(asyncpg.PostgresError, match="fenced"):
        await db.execute("INSERT INTO notes VALUES ('initech', 'ann')")
    late = await system.client.writer(MemoryScope("initech", "ann"))
    with pytest.raises(ScopeFenced):
        await late.remember(content="late", source_id="s2", origin="user")
    assert (await system.client.reopen(Target.for_user("ann"))).released == ["op"]
    await db.execute("INSERT INTO notes VALUES ('initech', 'ann')")


async def test_same_address_in_another_tenant_is_someone_else(system, connect, database_url):
    db = await connect(database_url)
    await db.execute("""
        CREATE TABLE members (org text, id text, email text);
        CREATE TABLE invitations (org text, sent_to text);
        INSERT INTO members
        VALUES ('acme', 'a1', 'x@example.test'), ('globex', 'g1', 'x@example.test');
        INSERT INTO invitations VALUES ('acme', 'x@example.test'), ('globex', 'x@example.test');
    """)
    await system.configure(f"""
        person = {{ store = "app", table = "members", identifiers.email = "email" }}
        [stores.app]
        kind = "postgres"
        url = "{database_url}"
        tables.members = {{ tenant = "org", user = "id" }}
        tables.invitations = {{ tenant = "org", user = {{ column = "sent_to", as = "email" }} }}
    """)
    with pytest.raises(TargetRefused, match="must name its tenant"):
        await system.client.delete(by_email("x@example.test"))
    done = await system.delete(Target.for_identifier("email", "x@example.test", "acme"))
    assert done.state == "completed"
    left = await db.fetch("SELECT org FROM members UNION ALL SELECT org FROM invitations")
    assert [org for (org,) in left] == ["globex", "globex"]


async def test_no_identifier_is_in_the_ledger_the_journal_temporal_or_a_log(idle_shop, postgres):
    shop, system = idle_shop, idle_shop.system
    await shop.configure(MANUAL)
    await shop.db.execute("""
        CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE EXCEPTION 'cannot delete %', OLD.sent_to; END $$;
        CREATE TRIGGER complain BEFORE DELETE ON letters FOR EACH ROW EXECUTE FUNCTION complain()
    """)

    async def dump(*arguments):
        process = await asyncio.create_subprocess_exec(
            postgres.bin / "pg_dump", *arguments, stdout=asyncio.subprocess.PIPE
        )
        return (await process.communicate())[0]

    worker = await system.spawn_worker()
    await shop.client.hold(by_email(JOANN))
    later = datetime.now(UTC) + timedelta(days=1)
    await shop.client.delete(by_email(JOANN), not_before=later)
    for operation_id, address in (("user", ANN), ("guest", GUEST)):
        await system.delete(by_email(address), operation_id=operation_id)
    while_open = await dump(system.url), await dump("--schema=delenda_guard", shop.url)
    await shop.db.execute("DROP TRIGGER complain ON letters")
    for operation_id in ("user", "guest"):
        await shop.client.retry(operation_id)
        await shop.client.ack(operation_id, "crm")
        await system.until(operation_id, lambda s: s.state == "completed" and not s.lifting)
    worker.terminate()
    await worker.wait()

    keys, segments = shop.client._ledger.keys, sorted((system.folder / "journal").iterdir())
    journal = shop.client._runtime.journal(shop.client._runtime.registry.current())
    entries = [(await journal.read(n))[0] for n in range(1, len(segments) + 1)]
    payloads = [(await shop.client.receipt(op)).split(".")[1] for op in ("user", "guest")]
    hashed = keys.blind_identifier(by_email(ANN).identifiers[0]).encode()
    places = {
        "open ledger": (while_open[0], hashed),
        "fences": (while_open[1], b"delenda_guard.fences"),
        "ledger": (await dump(system.url), hashed),
        "journal": (b"".join(entry.model_dump_json().encode() for entry in entries), hashed),
        "history": (await eventually(lambda: histories(system)), b"delenda.fence"),
        "log": ((system.folder / "worker.log").read_bytes(), b"a store is not ready"),
        "receipts": (b"".join(base64.urlsafe_b64decode(p + "==") for p in payloads), b"letters"),
    }
    for name, (text, landmark) in places.items():
        assert landmark in text, name
        for marker in (b"zq7@", b"15550100"):
            assert marker not in text.lower(), name
            assert marker.hex().encode() not in text, name
    assert b"sealed_identifiers" not in places["journal"][0]
    assert await shop.sealed() == 2  # the hold, and the request that it keeps open


async def test_command_line_and_import_take_identifiers(shop):
    result = await shop.system.cli("delete", "--identifier", f"email={ANN}", "--wait", "--json")
    assert (result.code, result.json["outcome"]) == (0, "erased"), result.err
    file = shop.system.folder / "people.csv"
    file.write_text(f"Email\n{BOB}\n{GUEST}\n{BOB.upper()}\n")
    result = await shop.system.cli("import", file, "--wait")
    assert result.code == 0, result.err
    assert (await shop.users(), await shop.letters(BOB), await shop.letters(GUEST)) == (
        [3, 4],
        [],
        [],
    )
    await shop.sign_up(BOB)
    result = await shop.system.cli("import", file)
    assert (result.code, "line 2" in result.err, "again" in result.err) == (1, True, True)
    assert await shop.letters(BOB) == ["new"]
