"""What the guard leaves alone: the host's locks, migrations, transaction IDs and memory."""

import asyncpg
import pytest

from delenda.database.guard import fences
from delenda.model.target import Target

U1 = Target.for_user("u1", tenant="acme")
WRITE = "INSERT INTO notes VALUES ('acme', $1)"
CROWD = "INSERT INTO notes SELECT 'acme', 'x' || n FROM generate_series(1, $1) AS n"
NEXT_ID = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
PROBES = "SELECT pg_stat_get_xact_tuples_inserted('delenda_guard.fences'::regclass)"


def refused():
    return pytest.raises(asyncpg.PostgresError, check=lambda error: error.sqlstate == "DL001")


async def test_the_error_names_the_table(either):
    await either.fence(U1)
    with refused() as caught:
        await either.admin.execute(WRITE, "u1")
    assert "public.notes" in str(caught.value)
    assert (caught.value.schema_name, caught.value.table_name) == ("public", "notes")


@pytest.mark.parametrize("place", [1, 16, 17, 18, 3000])
async def test_a_fenced_row_is_found_wherever_it_is_in_a_batch(plain, place):
    batch = (
        "INSERT INTO notes SELECT CASE n WHEN $1 THEN $3 ELSE 'acme' END, "
        "CASE n WHEN $1 THEN $4 ELSE 'x' || n END FROM generate_series(1, $2) AS n"
    )
    await plain.fence(U1)
    await plain.fence(Target.for_tenant("closed"))
    for size in (place, 3000):
        for owner in (("acme", "u1"), ("closed", "u2")):
            with refused():
                await plain.admin.execute(batch, place, size, *owner)
        await plain.admin.execute(batch, place, size, "other", "u1")


async def test_a_batch_of_few_owners_holds_up_only_their_drains(plain, connect):
    writer = await connect(plain.url)
    await writer.execute("BEGIN")
    await writer.execute(
        "INSERT INTO notes SELECT 'acme', 'u' || n / 100 FROM generate_series(100, 399) AS n"
    )
    assert await plain.drain(await plain.fence(Target.for_user("u4", tenant="acme"))) == {}
    assert await plain.drain(await plain.fence(Target.for_user("u3", tenant="acme"))) != {}


async def test_the_hosts_advisory_locks_and_ours_do_not_meet(either, connect):
    host = await connect(either.url)
    await host.execute("SELECT pg_advisory_lock(hashtext('acme'), hashtext('u2'))")
    await host.execute("SELECT pg_advisory_lock_shared(hashtext('acme'), hashtext('u1'))")
    await either.admin.execute("SET lock_timeout = '1ms'")
    await either.admin.execute(WRITE, "u2")
    assert await either.drain(await either.fence(U1)) == {}


@pytest.mark.parametrize("ddl", ["RENAME thread TO topic", "RENAME usr TO who", "DROP tenant"])
async def test_writes_go_on_after_an_owner_column_is_renamed_or_dropped(either, connect, ddl):
    await either.fence(U1)
    await either.admin.execute(WRITE, "u2")
    await either.admin.execute(f"ALTER TABLE notes {ddl}")
    for connection in (either.admin, await connect(either.url)):
        await connection.execute(
            "INSERT INTO notes VALUES ('acme', 'u2'); UPDATE notes SET body = ''"
        )


async def test_the_guard_holds_after_its_columns_and_table_are_renamed(either, connect):
    await either.admin.execute(WRITE, "u1")
    early = await connect(either.url)
    await early.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    await either.fence(U1)
    await either.admin.execute("""
        ALTER TABLE notes RENAME usr TO "a'b""c"; ALTER TABLE notes RENAME thread TO topic;
        ALTER TABLE notes DROP body, ADD extra text; ALTER TABLE notes RENAME TO memos
    """)
    write = "INSERT INTO memos VALUES ('acme', $1, 'u1', 'u1')"
    for connection in (either.admin, early):
        await connection.execute(write, "u2")
        with refused():
            await connection.execute(write, "u1")
    with refused():
        await either.admin.execute("UPDATE memos SET tenant = 'other'")
    await either.admin.execute("UPDATE memos SET topic = '' WHERE topic = 'u1'")


async def test_no_column_is_taken_for_another_in_a_restored_database(plain):
    await plain.fence(U1)
    await plain.admin.execute("""
        CREATE TABLE elsewhere (tenant text, who text);
        UPDATE delenda_guard.columns SET relation = 'elsewhere'::regclass;
        ALTER TABLE notes RENAME usr TO owner; ALTER TABLE notes RENAME body TO who
    """)
    assert await plain.admin.execute("INSERT INTO notes VALUES ('acme', 'u2', '', 'u1')")


async def test_the_guard_holds_after_an_owner_column_changes_type(either):
    await either.fence(U1)
    await either.admin.execute(WRITE, "u2")
    await either.admin.execute("UPDATE notes SET body = ''")
    await either.admin.execute("ALTER TABLE notes ALTER tenant TYPE varchar(99)")
    await either.admin.execute(
        "INSERT INTO notes VALUES ('acme', 'u2'); UPDATE notes SET body = ''"
    )
    with refused():
        await either.admin.execute("INSERT INTO notes VALUES ('acme', 'u1')")


async def test_the_loss_of_our_own_table_is_not_taken_for_a_migration(plain):
    await plain.admin.execute("DROP TABLE delenda_guard.filter")
    with pytest.raises(asyncpg.UndefinedTableError):
        await plain.admin.execute(WRITE, "u2")


async def test_repeatable_read_spends_no_transaction_id_or_probe_on_each_row(either, connect):
    await either.fence(Target.for_user("u0", tenant="acme"))
    writer, before = await connect(either.url), await either.admin.fetchval(NEXT_ID)
    await writer.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    await writer.execute(CROWD, 1000)
    assert await writer.fetchval(PROBES) == 0
    # Even the writer's own user has a fence that its snapshot hides, on another thread.
    await either.fence(Target.for_thread("u1", "gone", tenant="acme"))
    await writer.execute("INSERT INTO notes SELECT 'acme', 'u1' FROM generate_series(1, 1000)")
    assert 0 < await writer.fetchval(PROBES) < 10
    with refused():
        await writer.execute("INSERT INTO notes VALUES ('acme', 'u1', 'gone')")
    await writer.execute("ROLLBACK")
    # The server is shared, but nothing else writes a thousand times meanwhile.
    assert await either.admin.fetchval(NEXT_ID) - before < 500


async def test_a_backends_memory_does_not_grow_with_a_statements_owners(plain):
    await plain.admin.execute("""
        SET work_mem = '256kB';
        CREATE TABLE peaks (bytes bigint);
        ALTER FUNCTION delenda_guard.standing RENAME TO looked_up;
        CREATE FUNCTION delenda_guard.standing(integer[], text[]) RETURNS bytea[] LANGUAGE sql AS '
            INSERT INTO public.peaks SELECT sum(total_bytes) FROM pg_backend_memory_contexts;
            SELECT delenda_guard.looked_up($1, $2)';
        INSERT INTO delenda_guard.fences VALUES ('unmarked', ARRAY[gen_random_uuid()])
    """)
    peaks = []
    for owners in (5_000, 30_000):
        await plain.admin.execute(CROWD, owners)
        peaks.append(await plain.admin.fetchval("SELECT max(bytes) FROM peaks"))
    assert peaks[1] - peaks[0] < 2_000_000


@pytest.mark.parametrize("raised", ["before", "after"])
async def test_a_snapshot_from_before_a_reopen_cannot_write_back(either, connect, raised):
    await either.admin.execute(WRITE, "u1")
    writer = await connect(either.url)
    for _ in range(2):
        claims = await either.fence(U1) if raised == "before" else None
        await writer.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        await fences.lift(either.database, claims or await either.fence(U1))
        await writer.execute(WRITE, "u2")
        with pytest.raises(asyncpg.PostgresError) as caught:
            await writer.execute("INSERT INTO notes SELECT * FROM notes WHERE usr = 'u1'")
        assert caught.value.sqlstate == {"before": "DL001", "after": "40001"}[raised]
        await writer.execute("ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ")
        await writer.execute(WRITE, "u1")
        await writer.execute("COMMIT")


async def test_the_filter_follows_the_fences_also_those_of_an_earlier_release(plain):
    marks = "SELECT count(marks), sum(cardinality(marks)) FROM delenda_guard.filter"
    other = await plain.fence(Target.for_user("u1", tenant="other"))
    old = await plain.fence(U1)
    await fences.lift(plain.database, other)
    assert tuple(await plain.admin.fetchrow(marks)) == (2048, 1)
    await plain.admin.execute("""
        CREATE TEMP TABLE old AS SELECT key, claims FROM delenda_guard.fences;
        DELETE FROM delenda_guard.fences
    """)
    assert tuple(await plain.admin.fetchrow(marks)) == (2048, 0)
    await plain.admin.execute("INSERT INTO delenda_guard.fences SELECT * FROM old")
    for filtered in ((0, None), (2048, 1)):
        assert tuple(await plain.admin.fetchrow(marks)) == filtered
        await plain.admin.execute(CROWD, 20)
        with refused():
            await plain.admin.execute(WRITE, "u1")
        await fences.raise_fences(plain.database, old)


async def test_a_fence_in_every_tenant_is_obeyed_and_drained_in_each(either, connect):
    writer = await connect(either.url)
    await writer.execute("BEGIN; INSERT INTO notes VALUES ('any', 'u1')")
    claims = {
        next(iter(await either.fence(Target.for_user("u0")))): [fences.person_fence(None, "u1")]
    }
    await fences.raise_fences(either.database, claims)
    assert await either.drain(claims) != {}
    await writer.execute("COMMIT")
    assert await either.drain(claims) == {}
    for tenant in ("acme", None):
        await either.admin.execute("INSERT INTO notes VALUES ($1, 'u2')", tenant)
        with refused():
            await either.admin.execute("INSERT INTO notes VALUES ($1, 'u1')", tenant)
