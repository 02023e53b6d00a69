"""The demo's chat application: two tables, memories in the ledger, and writers that never stop."""

from __future__ import annotations

import asyncio
from collections import Counter
from dataclasses import dataclass, field

import asyncpg

from delenda import Delenda, MemoryScope, ScopeFenced, StaleGeneration
from delenda.database.pool import Connection

TENANT = "acme"
LEAVING = "user-1"
STAYING = ("user-10", "user-2")

TABLES = """
CREATE TABLE conversations (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id text NOT NULL,
    user_id text NOT NULL
);
CREATE TABLE messages (
    conversation_id bigint NOT NULL REFERENCES conversations ON DELETE CASCADE,
    body text NOT NULL
);
CREATE INDEX ON conversations (tenant_id, user_id);
CREATE INDEX ON messages (conversation_id);
"""

CONFIG = """\
journal = "./journal"

[stores.chat]
kind = "postgres"
url = "{url}"

[stores.chat.tables.conversations]
tenant = "tenant_id"
user = "user_id"

[stores.chat.tables.messages]
via = {{ table = "conversations", on = {{ conversation_id = "id" }} }}
"""

_CONVERSE = """
WITH conversation AS (INSERT INTO conversations (tenant_id, user_id) VALUES ($1, $2) RETURNING id)
INSERT INTO messages SELECT id, 'message ' || n FROM conversation, generate_series(1, $3) AS n
"""
_COUNT = """
SELECT count(DISTINCT c.id) + count(m.*)
FROM conversations c LEFT JOIN messages m ON m.conversation_id = c.id WHERE c.user_id = $1
"""


@dataclass
class Application:
    """It knows nothing of deletions. It counts what it has written, and what was refused."""

    url: str
    client: Delenda
    rows_written: Counter[str] = field(default_factory=Counter)
    memories_written: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)
    stopping: bool = False

    async def converse(self, connection: Connection, user: str, messages: int) -> None:
        await connection.execute(_CONVERSE, TENANT, user, messages)
        self.rows_written[user] += 1 + messages

    async def keep_writing(self, user: str) -> None:
        connection = await asyncpg.connect(self.url)
        memory = await self.client.writer(MemoryScope(TENANT, user))
        try:
            while not self.stopping:
                try:
                    await self.converse(connection, user, 2)
                except asyncpg.PostgresError as error:
                    if error.sqlstate != "DL001":
                        raise
                    self.refused[user] += 1
                try:
                    await memory.remember(content="likes tea", source_id="chat", origin="user")
                    self.memories_written[user] += 1
                except (ScopeFenced, StaleGeneration):
                    self.refused[user] += 1
                await asyncio.sleep(0.02)
        finally:
            await connection.close()

    async def rows(self, connection: Connection, user: str) -> int:
        return int(await connection.fetchval(_COUNT, user))

    async def memories(self, user: str) -> int:
        writer = await self.client.writer(MemoryScope(TENANT, user))
        return (await writer.payload_readback()).payload_record_count
