"""A connection that fails is an outage, or else a cause that a person can mend."""

import asyncio
import struct

import pytest

from delenda import ConfigError, Unavailable
from delenda.ledger.database import Database
from delenda.service.local.process import LOOPBACK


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
    with pytest.raises(ConfigError, match="has a parameter"):
        async with database.connection():
            pass
    await database.close()
