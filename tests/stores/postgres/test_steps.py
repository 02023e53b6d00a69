from dataclasses import replace

import pytest

from delenda.database.lock_timeout import lock_timeout
from delenda.model.target import MemoryScope, Target
from delenda.stores import Store, StoreContext, StoreSettings
from delenda.stores.base import FenceLost, StillDraining, StoreBlocked, StoreUnavailable
from delenda.stores.registry import build_store

NOTES = """
CREATE TABLE notes (id serial PRIMARY KEY, tenant text, usr text, thread text, src text, body text);
INSERT INTO notes (tenant, usr, thread, src, body) VALUES
    ('a', 'u1', 'h1', 's1', 'h1s1'), ('a', 'u1', 'h1', 's2', 'h1s2'),
    ('a', 'u1', 'h2', 's1', 'h2'), ('a', 'u1', NULL, 's1', 'null'),
    ('a', 'u1', '', NULL, 'empty'), ('a', NULL, NULL, NULL, 'shared'),
    ('a', 'u2', 'h1', 's1', 'u2'), ('b', 'u1', 'h1', 's1', 'b');
"""
MAPPED = 'tables.notes = { tenant = "tenant", user = "usr", thread = "thread", source = "src" }'
EVERY = {"h1s1", "h1s2", "h2", "null", "empty", "shared", "u2", "b"}
U1, U2 = Target.for_user("u1", "a"), Target.for_user("u2", "a")
WRITE = "INSERT INTO notes (tenant, usr) VALUES ('a', $1)"


@pytest.fixture
async def app(host):
    return await host(NOTES, MAPPED)


@pytest.mark.parametrize(
    ("target", "gone"),
    [
        (U1, {"h1s1", "h1s2", "h2", "null", "empty"}),
        (Target.for_thread("u1", "h1", "a"), {"h1s1", "h1s2"}),
        (Target.for_scope(MemoryScope("a", "u1")), {"null", "empty"}),
        (Target.for_scope(MemoryScope("a")), {"shared"}),
        (Target.for_source(MemoryScope("a", "u1", "h1"), "s1"), {"h1s1"}),
        (Target.for_tenant("a"), EVERY - {"b"}),
        (Target.for_user("nobody", "a"), set()),
    ],
)
async def test_the_purge_takes_and_the_fence_refuses_exactly_the_targets_rows(app, target, gone):
    rows = await app.admin.fetch("SELECT tenant, usr, thread, src, body FROM notes")
    assert (await app.store.preview(target)).counts == {"notes": len(gone)}
    assert sum((await app.delete(target)).values()) == len(gone)
    assert set(await app.values("SELECT body FROM notes")) == EVERY - gone
    again = "INSERT INTO notes (tenant, usr, thread, src, body) VALUES ($1, $2, $3, $4, $5)"
    assert {row["body"] for row in rows if await app.refuses(again, *row)} == gone


async def test_look_alike_ids_are_each_their_own(host):
    ids = ["u1", "u10", "u_1", "uX1", "U1", "u1.x", "*", "%", "7", "007", "o'neil", "u1 ", "a\\b"]
    app = await host("CREATE TABLE t (usr text)", 'tables.t.user = "usr"')
    await app.admin.execute("INSERT INTO t SELECT unnest($1::text[])", ids)
    while ids:
        assert await app.delete(ids.pop(0)) == {"t": 1}
        assert await app.values("SELECT usr FROM t") == sorted(ids)


async def test_a_repeated_round_answers_with_its_first_counts(app):
    job = await app.drained(U1)
    assert (await app.store.purge(job)).counts == {"notes": 5}
    assert (await app.store.purge(job)).counts == {"notes": 5}
    assert (await app.store.purge(replace(job, round=2))).counts == {"notes": 0}


async def test_data_written_after_a_lift_survives_an_old_retry(app):
    job = await app.drained(U1)
    await app.store.purge(job)
    await app.store.lift(job)
    await app.admin.execute(WRITE, "u1")
    await app.store.fence(job)
    for step in (app.store.purge, app.store.readback):
        with pytest.raises(FenceLost):
            await step(replace(job, round=2))
    assert not await app.refuses(WRITE, "u1")
    assert (await app.store.preview(U1)).counts == {"notes": 2}


@pytest.mark.usefixtures("impatient")
async def test_the_drain_waits_for_the_targets_writer_and_not_for_a_neighbours(app, connect):
    writer, neighbour = await connect(app.url), await connect(app.url)
    for connection, user in ((writer, "u1"), (neighbour, "u2")):
        await connection.execute("BEGIN")
        await connection.execute(WRITE, user)
    job = app.job(U1)
    with pytest.raises(StillDraining, match=str(writer.get_server_pid())):
        await app.drained(job)
    await writer.execute("COMMIT")
    assert await app.delete(job) == {"notes": 6}


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE notes DISABLE TRIGGER USER",
        "CREATE TABLE heir () INHERITS (notes)",
        "ALTER TABLE notes RENAME TO old; CREATE TABLE notes (LIKE old)",
    ],
)
async def test_a_table_that_lost_its_guard_is_never_read_back_as_empty(app, change):
    job = await app.drained(U1)
    await app.store.purge(job)
    await app.admin.execute(change)
    for step in (app.store.readback, app.store.fence):
        with pytest.raises(StoreBlocked) as caught:
            await step(job)
        assert caught.value.reason == "GUARD_MISSING"
    await app.admin.execute("DROP TABLE IF EXISTS old")
    await app.store.setup()
    assert await app.store.readback(job) == {"notes": 0}


async def test_a_batch_counts_each_job_and_keeps_one_jobs_trouble_its_own(app):
    await app.admin.execute("""
        INSERT INTO notes (tenant, usr) SELECT 'a', 'n' || n
        FROM generate_series(1, 20) n, generate_series(1, n);
        CREATE TABLE pins (note integer REFERENCES notes)
    """)
    jobs = [app.job(Target.for_user(f"n{n}", "a")) for n in range(1, 21)]
    jobs.append(app.job(Target.for_tenant("b")))
    assert await app.store.fence_many(jobs) == await app.store.drain_many(jobs) == [None] * 21
    await app.admin.execute("INSERT INTO pins SELECT id FROM notes WHERE usr = 'n7'")
    purged = await app.store.purge_many(jobs)
    assert purged.pop(6).reason == "FOREIGN_KEY"
    assert [each.counts["notes"] for each in purged] == [*range(1, 7), *range(8, 21), 1]
    remaining = [counts["notes"] for counts in await app.store.readback_many(jobs)]
    assert remaining == [0] * 6 + [7] + [0] * 14
    assert await app.admin.fetchval("SELECT count(*) FROM notes") == 7 + 7


async def test_a_hosts_trigger_runs_and_its_error_text_is_dropped(app):
    await app.admin.execute("""
        CREATE TABLE seen (body text);
        CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF OLD.usr = 'u2' THEN
                RAISE foreign_key_violation USING MESSAGE = OLD.usr, CONSTRAINT = OLD.usr;
            END IF;
            INSERT INTO seen VALUES (OLD.body);
            RETURN OLD;
        END $$;
        CREATE TRIGGER watch BEFORE DELETE ON notes FOR EACH ROW EXECUTE FUNCTION watch()
    """)
    await app.delete(U1)
    assert len(await app.values("SELECT body FROM seen")) == 5
    trouble = await app.blocked(U2)
    assert trouble.reason == "STATEMENT_REFUSED"
    assert "u2" not in trouble.hint
    assert trouble.__cause__ is None


async def test_rows_that_a_trigger_saves_from_deletion_are_read_back(app):
    await app.admin.execute("""
        CREATE FUNCTION soft() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER soft BEFORE DELETE ON notes FOR EACH ROW EXECUTE FUNCTION soft()
    """)
    job = await app.drained(U1)
    assert (await app.store.purge(job)).counts == {"notes": 0}
    assert await app.store.readback(job) == {"notes": 5}


async def test_the_applications_time_limit_does_not_stop_a_purge(app):
    database = await app.admin.fetchval("SELECT current_database()")
    await app.admin.execute(f"""
        ALTER DATABASE {database} SET statement_timeout = '1min';
        ALTER DATABASE {database} SET transaction_timeout = '1min';
        CREATE FUNCTION unhurried() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            ASSERT current_setting('statement_timeout') = '0';
            ASSERT current_setting('transaction_timeout') = '0';
            RETURN NULL;
        END $$;
        CREATE TRIGGER unhurried AFTER DELETE ON notes EXECUTE FUNCTION unhurried()
    """)
    await app.store.close()
    assert await app.delete(U1) == {"notes": 5}


async def test_a_locked_row_is_an_outage_and_leaves_everything(app, connect, monkeypatch):
    monkeypatch.setattr("delenda.database.lock_timeout.PATIENT_MILLISECONDS", 50)
    job = await app.drained(U1)
    other = await connect(app.url)
    await other.execute("BEGIN; SELECT FROM notes WHERE body = 'empty' FOR UPDATE")
    with pytest.raises(StoreUnavailable):
        await app.store.purge(job)
    await other.execute("COMMIT")
    assert (await app.store.purge(job)).counts == {"notes": 5}


@pytest.fixture
async def crowd(app, monkeypatch):
    """250 drained jobs, and the lock timeout that each purge's transaction then asks for."""
    await app.admin.execute(
        "INSERT INTO notes (tenant, usr) SELECT 'a', 'n' || n FROM generate_series(0, 249) n"
    )
    jobs = [app.job(Target.for_user(f"n{n}", "a")) for n in range(250)]
    assert await app.store.fence_many(jobs) == await app.store.drain_many(jobs) == [None] * 250
    waits = []

    def counted():
        waits.append(int(lock_timeout().split()[-1]))
        return lock_timeout()

    monkeypatch.setattr("delenda.database.lock_timeout.PATIENT_MILLISECONDS", 200)
    monkeypatch.setattr("delenda.database.guard.fences.lock_timeout", counted)
    return jobs, waits


@pytest.mark.parametrize("mode", ["SHARE", "ACCESS EXCLUSIVE"])
async def test_a_locked_table_costs_a_batch_one_long_wait(app, crowd, connect, mode):
    jobs, waits = crowd
    other = await connect(app.url)
    await other.execute(f"BEGIN; LOCK notes IN {mode} MODE")
    assert {each.reason for each in await app.store.purge_many(jobs)} == {"STORE_BUSY"}
    assert waits.count(200) <= 1
    assert len(waits) <= 16
    await other.execute("COMMIT")
    assert [each.counts for each in await app.store.purge_many(jobs)] == [{"notes": 1}] * 250
    assert set(await app.values("SELECT body FROM notes")) == EVERY


@pytest.mark.parametrize("locked", [[0], [3, 100, 249], list(range(0, 250, 25))])
async def test_locked_rows_hold_up_only_their_own_jobs(app, crowd, connect, locked):
    jobs, waits = crowd
    other = await connect(app.url)
    await other.execute("BEGIN")
    users = [f"n{n}" for n in locked]
    await other.execute("SELECT FROM notes WHERE usr = ANY ($1) FOR UPDATE", users)
    purged = await app.store.purge_many(jobs)
    assert [n for n, each in enumerate(purged) if isinstance(each, StoreUnavailable)] == locked
    assert waits.count(200) == 0
    assert await app.values("SELECT usr FROM notes WHERE body IS NULL") == sorted(users)


async def test_a_file_that_lacks_a_guarded_table_is_never_read_back_as_empty(app):
    job = await app.drained(U1)
    await app.store.purge(job)
    await app.admin.execute("CREATE TABLE drafts AS SELECT 'a' AS tenant, 'u1' AS usr")
    await app.configure(MAPPED + '\ntables.drafts = { tenant = "tenant", user = "usr" }')
    await app.configure(MAPPED, setup=False)
    for step in (app.store.readback, app.store.fence):
        with pytest.raises(StoreBlocked, match="drafts") as caught:
            await step(job)
        assert caught.value.reason == "GUARD_STALE"
    assert (await app.store.preview(U1)).blocked.code == "GUARD_STALE"
    assert ("error", "GUARD_STALE") in [(f.level, f.code) for f in await app.store.check()]
    await app.store.setup()
    assert await app.store.readback(job) == {"notes": 0}


async def test_the_store_recalls_how_far_each_request_came(app):
    unknown, fenced, purged, released = jobs = [app.job(U1) for _ in range(4)]
    await app.store.fence_many([fenced, purged, released])
    await app.store.purge(purged)
    await app.store.lift(released)
    assert await app.store.recall(jobs) == [None, "fenced", "purged", "released"]
    assert await app.store.recall([replace(purged, round=2), unknown]) == ["fenced", None]


async def test_a_plug_in_that_defines_guarded_database_still_recalls(app, monkeypatch):
    class Released(Store):
        Settings = StoreSettings
        purge, readback = app.store.purge, app.store.readback

        def guarded_database(self):
            return app.store._database

    monkeypatch.setattr("delenda.stores.registry._import", lambda point: Released)
    store = build_store("app", {"kind": "manual"}, StoreContext())
    assert store.remembers_requests
    assert await store.recall([await app.drained(U1), app.job(U2)]) == ["fenced", None]


async def test_a_plan_that_was_kept_for_people_without_rows_finds_the_next_ones(host):
    tables = [f"t{n}" for n in range(45)]
    app = await host(
        "".join(f"CREATE TABLE {t} (usr text); INSERT INTO {t} VALUES ('bob');" for t in tables),
        "\n".join(f'tables.{t}.user = "usr"' for t in tables),
    )
    for nobody in ("x", "y", "z"):
        assert await app.delete(nobody) == {}
    await app.admin.execute("".join(f"INSERT INTO {t} VALUES ('ann');" for t in tables))
    assert await app.delete("ann") == dict.fromkeys(tables, 1)
    everything = " UNION ALL ".join(f"SELECT usr FROM {t}" for t in tables)
    assert await app.values(everything) == ["bob"] * len(tables)
