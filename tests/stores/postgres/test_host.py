"""The guard among the host's backups, replication, migrations, roles and slow jobs."""

import asyncio
import re
import subprocess
from urllib.parse import urlsplit
from uuid import uuid4

import asyncpg
import pytest

from delenda.model.errors import ConfigError
from delenda.model.target import Target
from delenda.service.local.postgres import PostgresServer
from delenda.stores.base import StillDraining
from support.servers import eventually

TABLES = """
CREATE TABLE notes (id serial PRIMARY KEY, usr text);
INSERT INTO notes (usr) VALUES ('u1'), ('u2');
"""
MAPPED = 'tables.notes.user = "usr"'
WRITE = "INSERT INTO notes (usr) VALUES ($1)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server that can publish, and whose lock table is small."""
    settings = {"wal_level": "logical", "max_locks_per_transaction": "10", "max_connections": "30"}
    folder = tmp_path_factory.mktemp("postgres")
    with PostgresServer(folder, settings={**settings, "fsync": "off"}) as running:
        yield running


async def new_role(app):
    role, parts = f"role_{uuid4().hex}", urlsplit(app.url)
    await app.admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'secret'")
    return role, parts._replace(netloc=f"{role}:secret@{parts.hostname}:{parts.port}").geturl()


async def found(app, code):
    return [finding.message for finding in await app.store.check() if finding.code == code]


def run(server, program, *arguments, text=None):
    command = [server.bin / program, *arguments]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=False)


async def test_a_granted_role_can_ask_who_is_fenced(host, connect):
    app = await host(TABLES, MAPPED)
    await app.drained("u1")
    role, url = await new_role(app)
    asker, ask = await connect(url), "SELECT delenda_guard.fenced($1)"
    await app.admin.execute(f"GRANT USAGE ON SCHEMA delenda_guard TO {role}")
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        await asker.fetchval(ask, "u1")
    await app.admin.execute(f"GRANT EXECUTE ON FUNCTION delenda_guard.fenced TO {role}")
    assert [await asker.fetchval(ask, user) for user in ("u1", "u2", None)] == [True, False, False]
    assert not await asker.fetchval("SELECT delenda_guard.fenced('u1', tenant => 'other')")


@pytest.mark.parametrize("how", ["INSERT … SELECT", "COPY"])
async def test_the_fence_outlasts_a_slow_statement_that_holds_deleted_rows(
    host, connect, impatient, how
):
    app = await host(TABLES, MAPPED)
    slow, idle, later = [await connect(app.url) for _ in range(3)]
    go_on = asyncio.Event()

    async def rows():
        yield b"u1\n"
        await go_on.wait()

    async def copy():
        await slow.copy_to_table("notes", source=rows(), columns=["usr"])

    await app.admin.execute("SELECT pg_advisory_lock(1), pg_advisory_lock(2)")
    stalled = "INSERT INTO notes (usr) SELECT usr FROM notes, pg_advisory_xact_lock({})"
    running = asyncio.create_task(copy() if how == "COPY" else slow.execute(stalled.format(1)))
    writing = "SELECT count(*) FROM pg_locks WHERE pid = $1 AND mode = 'RowExclusiveLock'"
    waits = "SELECT wait_event IN ('ClientRead', 'advisory') FROM pg_stat_activity WHERE pid = $1"
    for query in (writing, waits):
        await eventually(lambda query=query: app.admin.fetchval(query, slow.get_server_pid()))
    await idle.execute("BEGIN; INSERT INTO notes (usr) VALUES ('u2')")
    cancelled, job = await app.drained("u3"), app.job("u1")
    await app.store.lift(cancelled)
    await app.delete(job)
    with pytest.raises(StillDraining, match=f"process {slow.get_server_pid()};"):
        await app.store.lift(job)

    # A statement that began after that has only new data, and is not waited for.
    newer = asyncio.create_task(later.execute(stalled.format(2)))
    await eventually(lambda: app.admin.fetchval(writing, later.get_server_pid()))
    go_on.set()
    await app.admin.execute("SELECT pg_advisory_unlock(1)")
    with pytest.raises(asyncpg.PostgresError, match="fenced"):
        await running
    await app.store.lift(job)
    await app.admin.execute("SELECT pg_advisory_unlock(2)")
    await newer
    assert set(await app.values("SELECT usr FROM notes")) == {"u2"}


async def test_requests_block_while_a_migration_has_broken_the_mapping(host):
    app = await host(TABLES, MAPPED)
    job = await app.drained("u1")
    await app.admin.execute("ALTER TABLE notes RENAME usr TO owner")
    assert await app.refuses("INSERT INTO notes (owner) VALUES ('u1')")
    await app.admin.execute("INSERT INTO notes (owner) VALUES ('u2')")
    assert (await app.blocked(job)).reason == "COLUMN_UNKNOWN"
    await app.configure('tables.notes.user = "owner"')
    assert await app.delete(job) == {"notes": 1}
    assert await app.values("SELECT owner FROM notes") == ["u2", "u2"]


async def test_late_rows_are_still_dropped_after_a_rename(host):
    app = await host(TABLES, 'tables.notes = { user = "usr", late_rows = "drop" }')
    await app.delete("u1")
    await app.admin.execute("ALTER TABLE notes RENAME usr TO owner")
    await app.admin.execute("INSERT INTO notes (owner) VALUES ('u1'), ('u2')")
    assert await app.values("SELECT owner FROM notes") == ["u2", "u2"]


async def test_widening_an_ids_type_needs_no_setup(host):
    app = await host(TABLES, 'tables.notes.user = "id"')
    await app.delete("1")
    await app.admin.execute("ALTER TABLE notes ALTER id TYPE bigint")
    assert await app.refuses("INSERT INTO notes VALUES (1)")
    assert await app.delete("2") == {"notes": 1}


async def test_a_backup_role_is_named_with_grants_that_mend_its_dump(host, postgres, caplog):
    app = await host(TABLES, MAPPED)
    (role, url), (other, _) = await new_role(app), await new_role(app)
    await app.admin.execute(f"GRANT SELECT ON notes, notes_id_seq TO {role}")
    assert "permission denied" in run(postgres, "pg_dump", url).stderr
    (message,) = await found(app, "BACKUP_ROLE")
    assert role in message and other not in message
    await app.store.setup()
    assert message in caplog.text
    await app.admin.execute(message[message.index("GRANT") :])
    await app.admin.execute("CREATE TABLE delenda_guard.of_a_later_release ()")
    assert run(postgres, "pg_dump", url).returncode == 0
    assert await found(app, "BACKUP_ROLE") == []


@pytest.mark.parametrize(
    "options", ["--schema-only", "-n public -n delenda_guard --clean --if-exists"]
)
async def test_a_dump_loads_and_takes_writes(host, postgres, options):
    app, copy = await host(TABLES, MAPPED), await host()
    await app.delete("u1")
    dump = run(postgres, "pg_dump", *options.split(), app.url).stdout
    assert run(postgres, "psql", "-v", "ON_ERROR_STOP=1", copy.url, text=dump).stderr == ""
    await copy.configure(MAPPED, setup=False)
    for level in ("READ COMMITTED", "REPEATABLE READ"):
        await copy.admin.execute(f"""BEGIN ISOLATION LEVEL {level};
            INSERT INTO notes (usr) SELECT 'x' || generate_series(1, 20);
            UPDATE notes SET usr = usr; COMMIT""")
    if options == "--schema-only":
        assert not await copy.refuses(WRITE, "u1")
        assert (await copy.blocked("u1")).reason == "GUARD_MISSING"
    else:
        assert await copy.refuses(WRITE, "u1")
        assert await copy.delete("u2") == {"notes": 1}


async def test_setup_stops_for_a_publication_of_all_tables(host):
    app = await host(TABLES + "CREATE PUBLICATION everything FOR ALL TABLES", MAPPED, setup=False)
    try:
        for step in (app.store.validate_setup, app.store.setup):
            with pytest.raises(ConfigError, match=r"everything.*allow_publications"):
                await step()
        with pytest.raises(asyncpg.RaiseError, match=r"everything.*allow_publications"):
            await app.admin.execute(await app.store.setup_sql())
        assert await app.admin.fetchval("SELECT to_regnamespace('delenda_guard')") is None
        assert await found(app, "PUBLICATION_AT_RISK")
        await app.configure(f'allow_publications = ["everything"]\n{MAPPED}')
        assert await found(app, "PUBLICATION_AT_RISK") == []
        assert await app.delete("u1") == {"notes": 1}
    finally:
        await app.admin.execute("DROP PUBLICATION everything")


async def test_a_guarded_subscriber_applies_late_rows_and_the_purge(host, server):
    tables = """
        CREATE TABLE notes (id int PRIMARY KEY, usr text, body text) PARTITION BY LIST (id);
        CREATE TABLE rest PARTITION OF notes DEFAULT
    """
    mapped = 'allow_publications = ["all"]\ntables.notes = { user = "usr", clear = ["body"] }'
    publisher = await host(tables, server=server)
    subscriber = await host(tables, mapped, server=server)
    await publisher.admin.execute('CREATE PUBLICATION "all" FOR ALL TABLES')
    await publisher.admin.execute("SELECT pg_create_logical_replication_slot('s', 'pgoutput')")
    await subscriber.admin.execute(
        f"""CREATE SUBSCRIPTION s CONNECTION '{publisher.url}' PUBLICATION "all"
        WITH (create_slot = false, copy_data = false)"""
    )
    await publisher.configure(mapped)
    await subscriber.drained("u1")
    await publisher.admin.execute("INSERT INTO notes VALUES (1, 'u1', 'late')")
    await publisher.delete("u1")
    await publisher.admin.execute("INSERT INTO notes VALUES (2, 'u2', 'kept')")
    await eventually(lambda: subscriber.values("SELECT 1 FROM notes WHERE id = 2"))
    assert await subscriber.values("SELECT body FROM notes") == [None, "kept"]
    assert await subscriber.refuses("INSERT INTO notes VALUES (3, 'u1')")
    await subscriber.admin.execute("DROP SUBSCRIPTION s")
    await publisher.admin.execute('DROP PUBLICATION "all"')


async def test_a_request_that_would_fill_the_lock_table_blocks_and_others_take_turns(host, server):
    def partitions(numbers):
        return "".join(
            f"CREATE TABLE p{n} PARTITION OF notes FOR VALUES IN ({n});" for n in numbers
        )

    tables = "CREATE TABLE notes (id int PRIMARY KEY, usr text) PARTITION BY LIST (id);"
    app = await host(tables + partitions(range(100)), MAPPED, server=server)
    await app.admin.execute("INSERT INTO notes SELECT n, 'u' || n FROM generate_series(0, 9) n")
    counts = await asyncio.gather(*(app.delete(f"u{n}") for n in range(9)))
    assert counts == [{"notes": 1}] * 9
    await app.admin.execute(partitions(range(100, 120)))
    blocked = await app.blocked("u9")
    assert blocked.reason == "LOCK_TABLE_SMALL"
    assert int(re.search(r"max_locks_per_transaction = (\d+)", blocked.hint)[1]) > 10
    assert await found(app, "LOCK_TABLE_SMALL") == [blocked.hint]
    assert (await app.store.preview(Target.for_user("u9"))).blocked.code == "LOCK_TABLE_SMALL"
    assert await app.values("SELECT usr FROM notes") == ["u9"]


async def test_the_trigger_right_is_enough_and_the_receipt_says_what_is_weaker(host):
    app = await host(TABLES)
    role, url = await new_role(app)
    await app.admin.execute(f"""
        GRANT CREATE ON DATABASE {urlsplit(url).path[1:]} TO {role};
        GRANT SELECT, DELETE ON notes TO {role}
    """)
    await app.configure(MAPPED, url=url, setup=False)
    with pytest.raises(ConfigError, match="TRIGGER"):
        await app.store.validate_setup()
    await app.admin.execute(f"GRANT TRIGGER ON notes TO {role}")
    await app.store.validate_setup()
    await app.store.setup()
    await app.configure(f"allow_updates = true\n{MAPPED}", url=url)
    job = app.job("u1")
    assert await app.delete(job) == {"notes": 1}
    assert ("weaker", "notes") in [(s.kind, s.subject) for s in job.statements]
    assert await found(app, "GUARD_WEAKER")
    assert await app.refuses(WRITE, "u1")
    assert not await app.refuses(WRITE, "u2")
    await app.admin.execute("ALTER TABLE notes DISABLE TRIGGER USER")
    assert (await app.blocked("u2")).reason == "GUARD_MISSING"
    assert await app.store.remove_guards() == ["notes"]
