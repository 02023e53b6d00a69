import asyncio
from urllib.parse import urlsplit

import pytest

from support.chat import Chat
from support.servers import eventually

JOURNAL = 'journal = "./journal"\n[retry]\nblocked_after_seconds = 0\n'


class Restorable(Chat):
    async def journaled(self):
        async with self.client._ledger.database.connection() as ledger:
            query = "SELECT bool_and(journaled) FROM delenda.events"
            await eventually(lambda: ledger.fetchval(query))

    async def restart(self, *restores):
        """Put backups back while the worker is down."""
        await self.system.stop_worker()
        for restore in restores:
            await restore()
        await self.client._ledger.database.close()
        await self.system.start_worker()


@pytest.fixture
async def chat(system, connect, database_url):
    """The host's table in a database of its own, and a journal."""
    chat = await Restorable.create(system, await connect(database_url), database_url, JOURNAL)
    chat.url = database_url
    return chat


@pytest.fixture
def back_up(postgres, connect, tmp_path):
    """`restore = await back_up(url)` runs pg_dump; `await restore()` puts that backup back."""

    async def run(program, *arguments):
        process = await asyncio.create_subprocess_exec(postgres.bin / program, *arguments)
        assert await process.wait() == 0

    async def dump(url):
        file = tmp_path / f"{urlsplit(url).path[1:]}-{len(list(tmp_path.iterdir()))}.dump"
        await run("pg_dump", "--format=custom", f"--file={file}", url)

        async def restore():
            await (await connect(url)).execute("""
                DROP SCHEMA IF EXISTS delenda, delenda_guard, public CASCADE;
                CREATE SCHEMA public
            """)
            await run("pg_restore", "--exit-on-error", f"--dbname={url}", file)

        return restore

    return dump
