"""A connection that fails is an outage, or else a cause that a person can mend."""

import asyncio
import struct
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import asyncpg
import pytest

from delenda import ConfigError, Unavailable
from delenda.database.pool import Database
from delenda.service.local.postgres import PostgresServer
from delenda.service.local.process import LOOPBACK, hand_over
from support.proxies import Authority


def message(kind, body):
    return kind + struct.pack("!i", 4 + len(body)) + body


async def test_server_that_shuts_down_just_after_the_greeting_is_an_outage():
    async def greet_and_leave(reader, writer):
        await reader.read(65536)
        writer.write(
            message(b"R", bytes(4))
            + message(b"S", b"server_version\x0018.0\x00")
            + message(b"Z", b"I")
            + message(b"E", b"SFATAL\x00C57P01\x00Mterminating connection\x00\x00")
        )
        await reader.read(65536)
        writer.close()

    async with await asyncio.start_server(greet_and_leave, LOOPBACK, 0) as server:
        port = server.sockets[0].getsockname()[1]
        database = Database(f"postgresql://app@{LOOPBACK}:{port}/app?sslmode=disable", label="it")
        with pytest.raises(Unavailable):
            async with database.connection():
                pass
        await database.close()


@pytest.mark.parametrize("query", ["schema=public", "statement_timeout=soon"])
async def test_parameter_that_the_server_refuses_is_named_as_the_cause(database_url, query):
    database = Database(f"{database_url}?{query}", label="it")
    with pytest.raises(ConfigError, match=f"has a parameter.*{query.partition('=')[0]}"):
        async with database.connection():
            pass
    await database.close()


async def value(url, query="SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"):
    database = Database(url, label="it")
    try:
        async with database.connection() as connection:
            return await connection.fetchval(query)
    finally:
        await database.close()


@pytest.fixture(scope="module")
def tls():
    """A server for the name localhost that admits only TLS, and its folder of certificates."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        certificate, key = Authority(folder).issue("localhost")
        Authority(folder, "stranger")
        (folder / "hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
        hand_over(folder)
        settings = {"ssl": "on", "ssl_cert_file": certificate, "ssl_key_file": key}
        settings |= {"hba_file": folder / "hba.conf", "fsync": "off"}
        with PostgresServer(folder / "server", settings=settings) as server:
            yield server.url().replace(LOOPBACK, "localhost"), folder


@pytest.mark.xdist_group("tls")
@pytest.mark.parametrize(
    ("query", "system_trusts", "refusal"),
    [
        ("sslmode=require&channel_binding=prefer&connect_timeout=5&keepalives=1", None, None),
        ("sslmode=verify-full&sslrootcert={}/authority.crt", None, None),
        ("sslmode=verify-full", "authority", None),
        ("sslrootcert=system", "authority", None),
        ("ssl=true", "authority", None),
        ("ssl=require", None, None),
        ("sslmode=verify-full", "stranger", "certificate of it is not trusted"),
        ("sslrootcert=system", "stranger", "not trusted"),
        ("ssl=true", "stranger", "not trusted"),
        ("sslmode=require&sslrootcert={}/stranger.crt", "authority", "not trusted"),
        ("sslmode=require&sslrootcert=system", "authority", "needs sslmode=verify-full"),
        ("sslmode=verify-ca", "authority", "add sslrootcert"),
        ("sslmode=verify-full&sslrootcert={}/absent", None, "sslrootcert that is not a readable"),
        ("sslmode=verify-full&sslrootcert={}/hba.conf", None, "unusable sslrootcert"),
        ("sslmode=require&channel_binding=require", None, "channel_binding.*verify-full"),
        ("sslmode=require&require_auth=scram-sha-256", None, "require_auth"),
        ("sslmode=no-verify", None, "sslmode that is one of"),
        ("sslmode=disable", None, "check sslmode"),
        ("connect_timeout=soon", None, "connect_timeout"),
    ],
)
async def test_a_providers_url_works_as_safely_as_it_asks_or_says_why_not(
    tls, monkeypatch, query, system_trusts, refusal
):
    url, folder = tls
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / f"{system_trusts or 'stranger'}.crt"))
    url = f"{url.replace('postgresql:', 'postgresql+asyncpg:')}?{query.format(folder)}"
    if refusal is None:
        assert await value(url) is True
    else:
        with pytest.raises(ConfigError, match=refusal):
            await value(url)


@pytest.mark.xdist_group("tls")
async def test_a_certificate_for_another_name_is_refused(tls, monkeypatch):
    url, folder = tls
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authority.crt"))
    with pytest.raises(ConfigError, match="mismatch"):
        await value(f"{url.replace('localhost', LOOPBACK)}?sslrootcert=system")


async def test_a_server_without_tls_is_named(postgres):
    with pytest.raises(ConfigError, match="does not offer TLS"):
        await value(f"{postgres.url()}?sslmode=require")


async def test_version_14_is_named(tmp_path):
    with (
        PostgresServer(tmp_path, major=14, settings={"fsync": "off"}) as server,
        pytest.raises(ConfigError, match="is PostgreSQL 14; Delenda needs 15"),
    ):
        await value(server.url())


@pytest.mark.parametrize("first", ["CREATE TABLE t ()", "SELECT 1"])
async def test_connections_that_a_failover_left_read_only_are_dropped(database_url, connect, first):
    """As behind a cluster's endpoint: the old connections stay open, and new ones can write."""
    admin = await connect(database_url)
    name = await admin.fetchval("SELECT current_database()")
    database = Database(database_url, label="it")
    await admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    async with database.connection() as one, database.connection() as other:
        assert await one.fetchval("SHOW transaction_read_only") == "on"
        await admin.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
        with suppress(asyncpg.ReadOnlySQLTransactionError):  # A caller may swallow the error.
            await other.execute(first)
    async with database.connection() as one, database.connection() as other:
        await one.execute("CREATE TABLE a ()")
        await other.execute("CREATE TABLE b ()")
    await database.close()


async def test_of_several_hosts_the_one_that_can_write_is_chosen(postgres, postgres15, connect):
    name = f"role_{uuid.uuid4().hex}"
    for server, read_only in ((postgres15, "on"), (postgres, "off")):
        await (await connect(server.url())).execute(
            f"CREATE ROLE {name} LOGIN PASSWORD 'secret';"
            f"ALTER ROLE {name} SET default_transaction_read_only = {read_only}"
        )
    hosts = f"{LOOPBACK}:{postgres15.port},{LOOPBACK}:{postgres.port}"
    url = f"postgresql://{name}:secret@{hosts}/postgres"
    assert await value(url, "SELECT inet_server_port()") == postgres.port
