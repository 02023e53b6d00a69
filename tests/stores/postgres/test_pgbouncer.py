import asyncio
from contextlib import suppress
from itertools import count

import asyncpg
import pytest

from delenda.stores.base import StillDraining
from support.servers import eventually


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
