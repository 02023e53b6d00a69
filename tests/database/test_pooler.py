"""Through a real PgBouncer in transaction mode, everything works and the host notices nothing."""

import asyncio
import io
from dataclasses import replace

import asyncpg
import pytest

from delenda import ConfigError, Target, Unavailable
from delenda.database.pool import Database
from support.system import System

SESSION = """SELECT name || '=' || setting FROM pg_settings WHERE source = 'session'
    AND name NOT IN ('application_name', 'client_encoding')  -- PgBouncer sets these for each client
    AND name NOT LIKE 'transaction\\_%'
UNION ALL SELECT name FROM pg_prepared_statements
UNION ALL SELECT name FROM pg_cursors WHERE is_holdable
UNION ALL SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema()
UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"""
SETTINGS = """SELECT current_setting('transaction_isolation'),
    current_setting('synchronous_commit'), current_setting('jit'),
    current_setting('client_connection_check_interval')"""
OURS = ("read committed", "on", "off", "500ms")


async def with_other_defaults(connection):
    name = await connection.fetchval("SELECT current_database()")
    for setting in ("default_transaction_isolation = serializable", "synchronous_commit = off"):
        await connection.execute(f"ALTER DATABASE {name} SET {setting}")


async def assert_sessions_are_untouched(connect, url, size):
    """Open a transaction for each of the pooler's sessions, so that every one is looked at."""
    hosts = [await connect(url, statement_cache_size=0) for _ in range(size)]
    for host in hosts:
        await host.execute("BEGIN")
        assert await host.fetchval("SHOW transaction_isolation") == "serializable"
        assert await host.fetch(SESSION) == []


@pytest.mark.parametrize("pooled", [False, True])
async def test_each_kind_of_call_has_our_settings(database_url, pgbouncer, connect, pooled):
    direct = await connect(database_url)
    await with_other_defaults(direct)
    await direct.execute(
        "CREATE TYPE mood AS ENUM ('calm'); CREATE TABLE t (id int UNIQUE, level text "
        "DEFAULT current_setting('transaction_isolation'))"
    )
    url = await pgbouncer(database_url, size=1) if pooled else database_url
    database = Database(url, label="it", size=1)
    async with database.connection() as connection:
        assert tuple(await connection.fetchrow(SETTINGS)) == OURS
        assert await connection.fetchval("SELECT $1::uuid[], $2::jsonb", [], {"a": 1}) == []
        await connection.execute("INSERT INTO t VALUES (1)")
        with pytest.raises(asyncpg.UniqueViolationError):
            await connection.execute("INSERT INTO t VALUES ($1)", 1)
        await connection.executemany("INSERT INTO t VALUES ($1)", [(2,), (3,)])
        await connection.copy_records_to_table("t", records=[(4,)], columns=["id"])
        output = io.BytesIO()
        await connection.copy_from_query(SETTINGS, output=output)
        assert tuple(output.getvalue().decode().strip().split("\t")) == OURS
        async with connection.transaction(readonly=True):
            assert tuple(await connection.fetchrow(SETTINGS)) == OURS
            cursor = await connection.cursor("SELECT id, $1::mood[] FROM t ORDER BY id", ["calm"])
            assert tuple(await cursor.fetchrow()) == (1, ["calm"])
            assert await connection.fetchval("SELECT count(*) FROM t") == 4
            assert len(await cursor.fetch(10)) == 3
    async with database.transaction() as connection:
        await connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        assert (await connection.fetchrow(SETTINGS))[0] == "repeatable read"
    await database.close()
    assert await direct.fetchval("SELECT count(*) FROM t WHERE level = 'read committed'") == 4
    await assert_sessions_are_untouched(connect, url, 1)


async def test_a_statement_that_is_cut_short_leaves_no_transaction_open(database_url, pgbouncer):
    database = Database(await pgbouncer(database_url), label="it", size=1)
    with pytest.raises(Unavailable):
        async with database.connection() as connection:
            with pytest.raises(TimeoutError):
                async with asyncio.timeout(0.05):
                    await connection.execute("SELECT pg_sleep(5)")
            await connection.execute("CREATE TABLE never_committed ()")
    async with database.connection() as connection:
        assert await connection.fetchval("SELECT 1") == 1
        assert not connection.is_in_transaction()
    await database.close()


@pytest.mark.parametrize(
    ("mode", "query", "cause"),
    [("statement", "", "statement mode"), ("transaction", "?search_path=app", "search_path")],
)
async def test_what_a_pooler_refuses_is_named(database_url, pgbouncer, mode, query, cause):
    database = Database(await pgbouncer(database_url, mode=mode) + query, label="it")
    with pytest.raises(ConfigError, match=cause):
        async with database.connection():
            pass
    await database.close()


async def test_a_deletion_with_both_databases_pooled_leaves_the_hosts_sessions_as_they_were(
    ledger_settings, temporal, database_url, pgbouncer, connect
):
    app = await connect(database_url)
    await app.execute("""
        CREATE TABLE chats (id int PRIMARY KEY, user_id text);
        CREATE TABLE messages (chat_id int REFERENCES chats);
        INSERT INTO chats VALUES (1, 'u1'), (2, 'u10'); INSERT INTO messages VALUES (1), (2)""")
    for connection in (app, await connect(ledger_settings.database_url)):
        await with_other_defaults(connection)
    urls = [await pgbouncer(url, size=4) for url in (database_url, ledger_settings.database_url)]
    settings = replace(ledger_settings, database_url=urls[1], temporal_address=temporal.address)
    async with System(settings) as system:
        await system.configure(f"""[stores.app]
            kind = "postgres"
            url = "{urls[0]}"
            tables.chats.user = "user_id"
            tables.messages.via = {{ table = "chats", on = {{ chat_id = "id" }} }}""")
        assert not [f for f in await system.client.check() if f.level == "error"]
        await system.start_worker()
        await system.client.preview(Target.for_user("u1"))
        assert (await system.delete(Target.for_user("u1"))).state == "completed"
    assert await app.fetchval("SELECT array_agg(chat_id) FROM messages") == [2]
    assert await app.fetchval("SELECT array_agg(user_id) FROM chats") == ["u10"]
    for url in urls:
        await assert_sessions_are_untouched(connect, url, 4)
