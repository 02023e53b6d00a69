"""What the guard refuses, whom it leaves alone, and what the drain waits for."""

import asyncio
from contextlib import contextmanager
from uuid import uuid4

import asyncpg
import pytest

from delenda.database.guard import fences
from delenda.database.guard.triggers import install, missing
from delenda.model.target import MemoryScope, Target
from delenda.service.local.postgres import PostgresServer

LEVELS = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
U1 = Target.for_user("u1", tenant="acme")


def write(user, tenant="acme", thread="t"):
    return "INSERT INTO notes VALUES ($1, $2, $3, 'x')", tenant, user, thread


@contextmanager
def refused():
    with pytest.raises(asyncpg.PostgresError) as caught:
        yield
    assert caught.value.sqlstate == "DL001"


async def test_every_kind_of_write_is_refused(either):
    db = either.admin
    await db.execute(*write("u1"))
    await db.execute(*write("u2"))
    await either.fence(U1)
    statements = [
        "INSERT INTO notes VALUES ('acme', 'u2', 't', 'x'), ('acme', 'u1', NULL, 'x')",
        "UPDATE notes SET body = 'y' WHERE usr = 'u1'",
        "UPDATE notes SET usr = 'u1' WHERE usr = 'u2'",
        "UPDATE notes SET usr = 'u3' WHERE usr = 'u1'",
        "WITH w AS (INSERT INTO notes VALUES ('acme', 'u1', 't', 'x') RETURNING 1) SELECT 1",
        "MERGE INTO notes USING (SELECT) s ON false WHEN NOT MATCHED THEN "
        "INSERT VALUES ('acme', 'u1', 't', 'x')",
        "MERGE INTO notes USING (SELECT) s ON usr = 'u1' WHEN MATCHED THEN UPDATE SET usr = 'u3'",
        "SET LOCAL session_replication_role = replica; "
        "INSERT INTO notes VALUES ('acme', 'u1', 't', 'x')",
    ]
    for level in LEVELS:
        await db.execute(f"SET default_transaction_isolation = '{level}'")
        for statement in statements:
            with refused():
                await db.execute(statement)
        with refused():
            await db.copy_records_to_table("notes", records=[("acme", "u1", "t", "x")])
        await db.execute(*write("u2"))
    assert await db.fetchval("SELECT count(*) FROM notes WHERE usr = 'u1'") == 1
    assert await db.fetchval("SELECT count(*) FROM notes WHERE usr = 'u2'") == 4


async def test_a_fence_covers_its_target_and_no_look_alike(plain):
    owners = [
        ("acme", "u1", "t"),
        ("acme", "u1", "t2"),
        ("acme", "u1", None),
        ("acme", "u10", "t"),
        ("acme", "U1", "t"),
        ("acme", "u1\x1ft", None),
        ("acme", None, None),
        ("other", "u1", "t"),
        (None, "u1", "t"),
    ]
    covered = {
        U1: owners[:3],
        Target.for_thread("u1", "t", tenant="acme"): owners[:1],
        Target.for_scope(MemoryScope("acme", "u1")): owners[2:3],
        Target.for_scope(MemoryScope("acme")): owners[6:7],
        Target.for_tenant("acme"): owners[:7],
    }
    for target, expected in covered.items():
        claims, turned_away = await plain.fence(target), []
        for tenant, user, thread in owners:
            try:
                await plain.admin.execute(*write(user, tenant, thread))
            except asyncpg.PostgresError:
                turned_away.append((tenant, user, thread))
        assert turned_away == expected
        await fences.lift(plain.database, claims)


async def test_write_from_an_old_snapshot_is_refused(either, connect):
    writers = [await connect(either.url) for _ in LEVELS]
    for writer, level in zip(writers, LEVELS, strict=True):
        await writer.execute(f"BEGIN ISOLATION LEVEL {level}; SELECT count(*) FROM notes")
    assert await either.drain(await either.fence(U1)) == {}
    for writer in writers:
        await writer.execute(*write("u2"))
        with refused():
            await writer.execute(*write("u1"))


async def test_write_from_an_imported_snapshot_is_refused(plain, connect):
    dump, writer = await connect(plain.url), await connect(plain.url)
    await dump.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    snapshot = await dump.fetchval("SELECT pg_export_snapshot()")
    assert await plain.drain(await plain.fence(U1)) == {}
    await writer.execute(
        f"BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '{snapshot}'"
    )
    with refused():
        await writer.execute(*write("u1"))


async def test_snapshot_older_than_the_guard_cannot_write(guard_table, database_url, connect):
    writer = await connect(database_url)
    await writer.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    await (await guard_table(database_url)).fence(U1)
    with pytest.raises(asyncpg.SerializationError):
        await writer.execute(*write("u1"))


@pytest.mark.parametrize("level", LEVELS)
async def test_drain_waits_for_the_targets_writer_and_nobody_else(plain, connect, level):
    writer, neighbour = await connect(plain.url), await connect(plain.url)
    for connection, user in ((writer, "u1"), (neighbour, "u2")):
        await connection.execute(f"BEGIN ISOLATION LEVEL {level}")
        await connection.execute(*write(user))
    claims = await plain.fence(U1)
    (hint,) = (await plain.drain(claims)).values()
    assert f"process {writer.get_server_pid()};" in hint
    await plain.admin.execute("SET lock_timeout = '1ms'")
    await plain.admin.execute(*write("u2"))
    await writer.execute("COMMIT")
    assert await plain.drain(claims) == {}
    assert await plain.drain(await plain.fence(Target.for_tenant("other"))) == {}
    assert await plain.drain(await plain.fence(Target.for_tenant("acme"))) != {}


async def test_writers_of_another_thread_cannot_starve_the_drain(plain, connect):
    early, late = await connect(plain.url), await connect(plain.url)
    await early.execute("BEGIN")
    await early.execute(*write("u1", thread="kept"))
    claims = await plain.fence(Target.for_thread("u1", "gone", tenant="acme"))
    assert await plain.drain(claims) != {}
    await late.execute("BEGIN")
    await late.execute(*write("u1", thread="kept"))
    await early.execute("COMMIT")
    assert await plain.drain(claims) == {}


async def test_many_users_in_one_transaction_hold_few_locks_and_are_drained(either, connect):
    writer = await connect(either.url)
    await writer.execute(
        "BEGIN; INSERT INTO notes SELECT 'acme', 'x' || n FROM generate_series(1, 5000) n"
    )
    await writer.execute(*write("u1"))
    locks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"
    assert await writer.fetchval(locks) == 17
    claims = await either.fence(U1)
    assert await either.drain(claims) != {}
    await writer.execute("COMMIT")
    assert await either.drain(claims) == {}


async def test_a_later_trigger_cannot_rewrite_the_owner_past_the_guard(plain):
    await plain.admin.execute("""
        CREATE FUNCTION rewrite() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.usr := lower(NEW.usr); RETURN NEW; END';
        CREATE TRIGGER zzz BEFORE INSERT ON notes FOR EACH ROW EXECUTE FUNCTION rewrite()
    """)
    await plain.fence(U1)
    await plain.admin.execute(*write("U2"))
    with refused():
        await plain.admin.execute(*write("U1"))


async def test_an_ordinary_role_is_guarded_without_any_grant_on_the_guard(plain):
    role = f"app_{uuid4().hex}"
    await plain.fence(U1)
    await plain.admin.execute(f"""
        CREATE ROLE {role}; GRANT INSERT ON notes TO {role};
        ALTER TABLE delenda_guard.fences ENABLE ROW LEVEL SECURITY;
        SET ROLE {role}
    """)
    await plain.admin.execute(*write("u2"))
    with refused():
        await plain.admin.execute(*write("u1"))
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        await plain.admin.execute("INSERT INTO delenda_guard.passes DEFAULT VALUES")


async def test_direct_write_to_a_partition_is_refused(partitioned):
    await partitioned.fence(U1)
    with refused():
        await partitioned.admin.execute("INSERT INTO notes_u1 VALUES ('acme', 'u1')")
    await partitioned.admin.execute("INSERT INTO notes_rest VALUES ('acme', 'u2')")


async def test_fence_lifts_with_its_last_claim_and_a_released_claim_stays_down(plain):
    first, second = await plain.fence(U1), await plain.fence(U1)
    await fences.lift(plain.database, first)
    with refused():
        await plain.admin.execute(*write("u1"))
    await fences.lift(plain.database, second)
    await fences.raise_fences(plain.database, first)
    await plain.admin.execute(*write("u1"))
    async with fences.purging(plain.database, first, dict.fromkeys(first, 1)) as purge:
        assert purge.todo == []


async def test_only_the_purge_passes_the_guard_and_its_counts_commit_with_it(plain):
    await plain.admin.execute(*write("u1"))
    claims = await plain.fence(U1)
    (claim,) = claims
    async with fences.purging(plain.database, claims, {claim: 1}) as purge:
        with refused():
            await plain.admin.execute(*write("u1"))
        await purge.connection.execute("UPDATE notes SET body = NULL")
        purge.results[claim] = {"notes": 1}
    async with fences.purging(plain.database, claims, {claim: 1}) as again:
        assert (again.todo, again.results) == ([], {claim: {"notes": 1}})
    async with plain.database.connection() as connection:
        with refused():
            await connection.execute(*write("u1"))


async def test_fences_spell_out_no_id(plain):
    await plain.fence(Target.for_user("marker@example.org", tenant="acme"))
    (key,) = await plain.admin.fetchrow("SELECT key FROM delenda_guard.fences")
    assert len(key) == 32
    assert b"marker" not in key


@pytest.mark.parametrize(
    "ddl",
    [
        "ALTER TABLE notes DISABLE TRIGGER ALL",
        "ALTER TABLE notes ENABLE TRIGGER ALL",
        "CREATE TABLE heir () INHERITS (notes)",
        "CREATE TABLE whole (LIKE notes) PARTITION BY LIST (usr); "
        "ALTER TABLE whole ATTACH PARTITION notes DEFAULT",
        "ALTER TABLE notes RENAME TO old; CREATE TABLE notes (LIKE old)",
    ],
)
async def test_ddl_that_gets_past_the_guard_shows_in_the_catalog(plain, ddl):
    assert await missing(plain.admin, [plain.guard]) == []
    await plain.admin.execute(ddl)
    assert await missing(plain.admin, [plain.guard]) == [plain.guard]


async def test_guard_disabled_on_one_partition_shows_and_is_mended(partitioned):
    guards = [partitioned.guard]
    await partitioned.admin.execute("ALTER TABLE notes_u1 DISABLE TRIGGER ALL")
    assert await missing(partitioned.admin, guards) == guards
    await install(partitioned.admin, guards)
    assert await missing(partitioned.admin, guards) == []


async def test_fence_and_prepared_writer_survive_a_crash(guard_table, connect, tmp_path):
    settings = {"max_prepared_transactions": "2", "synchronous_commit": "off", "fsync": "off"}
    with PostgresServer(tmp_path / "postgres", settings=settings) as server:
        guarded = await guard_table(server.url())
        await guarded.admin.execute("BEGIN")
        await guarded.admin.execute(*write("u1"))
        await guarded.admin.execute("PREPARE TRANSACTION 'late'")
        claims = await guarded.fence(U1)
        assert await guarded.drain(claims) != {}
        await guarded.fence(Target.for_user("u9", tenant="acme"))
        await asyncio.to_thread(server.kill)
        await asyncio.to_thread(server.start)
        admin = await connect(server.url())
        with refused():
            await admin.execute(*write("u9"))
        assert "prepared" in next(iter((await guarded.drain(claims)).values()))
        await admin.execute("COMMIT PREPARED 'late'")
        assert await guarded.drain(claims) == {}
