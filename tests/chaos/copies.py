"""Physical copies of a PostgreSQL server: backups, and standbys that take its place."""

import asyncio
import shutil
import subprocess
from contextlib import asynccontextmanager

import asyncpg

from chaos.stack import execute
from delenda.service.local.postgres import PostgresServer


@asynccontextmanager
async def copy_of(server, *, standby=False):
    """Yield a running copy on a port of its own: a backup as of now, or a synchronous standby."""
    folder = server.directory.with_name(f"{server.directory.name}-copy")
    folder.mkdir()
    shutil.copy(server.directory / "password", folder)
    command = [server.bin / "pg_basebackup", f"--dbname={server.url()}", "--checkpoint=fast"]
    command += [f"--pgdata={folder / 'data'}", "--no-sync", "--no-manifest"]
    command += ["--write-recovery-conf"] if standby else []
    copy = PostgresServer(folder, settings={"max_connections": "300"})
    try:
        await asyncio.to_thread(subprocess.run, command, check=True)
        await asyncio.to_thread(copy.start)
        if standby:
            await execute(server, "ALTER SYSTEM SET synchronous_standby_names = '*'")
            await execute(server, "SELECT pg_reload_conf()")
            await _until(server, "SELECT bool_or(sync_state = 'sync') FROM pg_stat_replication")
            # Every session has had time to take the setting, and this commit waits for the standby.
            await asyncio.sleep(0.2)
            await execute(server, "SELECT pg_logical_emit_message(true, 'chaos', '')")
        yield copy
    finally:
        await asyncio.to_thread(copy.stop)
        shutil.rmtree(folder)


async def take_over(server, copy):
    """Kill the server, and start the copy's data at its address. A standby is still read-only."""

    def swap():
        server.kill()
        copy.stop()
        shutil.rmtree(server.directory / "data")
        (copy.directory / "data").rename(server.directory / "data")
        (server.directory / "data" / "postgresql.auto.conf").write_text("")
        server.start()

    await asyncio.to_thread(swap)


async def promote(server):
    await execute(server, "SELECT pg_promote()")


async def _until(server, query):
    connection = await asyncpg.connect(server.url())
    try:
        while not await connection.fetchval(query):
            await asyncio.sleep(0.05)
    finally:
        connection.terminate()
