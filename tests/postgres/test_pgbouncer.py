import asyncio
import os
import shutil
import socket
import subprocess
from contextlib import suppress
from itertools import count
from urllib.parse import urlsplit

import asyncpg
import pytest

from delenda.stores.base import StillDraining
from support.servers import eventually


@pytest.fixture
def pgbouncer(tmp_path):
    """`await pgbouncer(url)` gives the URL of the same database in transaction mode."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    assert program, "install PgBouncer"
    processes = []

    async def start(url):
        parts = urlsplit(url)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        login = f"user={parts.username}" + (f" password={parts.password}" if parts.password else "")
        (tmp_path / "pgbouncer.ini").write_text(f"""[databases]
app = host={parts.hostname} port={parts.port} dbname={parts.path[1:]} {login}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
{"user = nobody" if os.geteuid() == 0 else ""}
""")
        processes.append(subprocess.Popen([program, tmp_path / "pgbouncer.ini"]))

        def listening():
            assert processes[-1].poll() is None
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        await eventually(listening)
        return f"postgresql://app@127.0.0.1:{port}/app"

    yield start
    for process in processes:
        process.kill()
        process.wait()


async def test_writers_that_share_server_connections_are_fenced_one_by_one(
    host, pgbouncer, connect
):
    app = await host(
        "CREATE TABLE chats (id int, usr text); CREATE TABLE messages (chat int)",
        """tables.chats.user = "usr"
        tables.messages.via = { table = "chats", on = { chat = "id" } }""",
    )
    url, ids = await pgbouncer(app.url), count()
    written = {"u1": 0, "u2": 0}

    async def write(connection, user, isolation):
        id = next(ids)
        async with connection.transaction(isolation=isolation):
            await connection.execute(f"INSERT INTO chats VALUES ({id}, '{user}')")
            await connection.execute(f"INSERT INTO messages VALUES ({id})")
        written[user] += 1

    async def race(isolation):
        connection = await connect(url)
        with pytest.raises(asyncpg.PostgresError, match="fenced"):
            while True:
                await write(connection, "u2", isolation)
                await write(connection, "u1", isolation)
        await write(connection, "u2", isolation)

    async def deleted():
        with suppress(StillDraining):
            return await app.delete(job)

    racers = asyncio.gather(*(race(level) for level in ["read_committed", "repeatable_read"] * 2))
    await eventually(lambda: written["u1"] > 20)
    job = app.job("u1")
    counts = await eventually(deleted)
    await racers
    assert counts == {"chats": written["u1"], "messages": written["u1"]}
    assert len(await app.values("SELECT chat FROM messages")) == written["u2"]
