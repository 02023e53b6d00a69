"""A small host application: one table, a few users, and their memories in the ledger."""

from dataclasses import dataclass

import asyncpg

from delenda import MemoryScope, Target

U1 = Target.for_user("u1", tenant="acme")
OWNERS = [
    ("acme", "u1", "t1"),
    ("acme", "u1", "t2"),
    ("acme", "u1", None),
    ("acme", "u10", "t1"),
    ("globex", "u1", "t1"),
]
BYSTANDERS = OWNERS[3:]
TABLE = "CREATE TABLE {} (tenant_id text, user_id text, thread_id text, body text)"


def mapping(table, store="app"):
    return f"""
[stores.{store}.tables.{table}]
tenant = "tenant_id"
user = "user_id"
thread = "thread_id"
"""


def section(url, store="app", tables=("messages",)):
    header = f'[stores.{store}]\nkind = "postgres"\nurl = "{url}"\n'
    return header + "".join(mapping(table, store) for table in tables)


@dataclass
class Chat:
    system: object
    db: asyncpg.Connection
    toml: str

    @classmethod
    async def create(cls, system, db, url=None, preamble=""):
        await db.execute(TABLE.format("messages"))
        chat = cls(system, db, preamble + section(url or system.url))
        await system.configure(chat.toml)
        for owner in OWNERS:
            await chat.write(*owner)
            writer = await system.client.writer(MemoryScope(*owner))
            await writer.remember(content="likes tea", source_id="s1", origin="user")
        return chat

    @property
    def client(self):
        return self.system.client

    async def write(self, tenant, user, thread=None, db=None):
        await (db or self.db).execute(
            "INSERT INTO messages VALUES ($1, $2, $3, 'hello')", tenant, user, thread
        )

    async def is_fenced(self, *owner):
        """Tries a write, and takes it back."""
        await self.db.execute("BEGIN")
        try:
            await self.write(*owner)
        except asyncpg.PostgresError as error:
            assert error.sqlstate == "DL001"
            return True
        finally:
            await self.db.execute("ROLLBACK")
        return False

    async def survivors(self):
        """The owners who still have data. The table and the ledger must agree."""
        rows = {row[:3] for row in await self.db.fetch("SELECT * FROM messages")}
        for owner in OWNERS:
            readback = await (await self.client.writer(MemoryScope(*owner))).payload_readback()
            assert readback.is_empty == (owner not in rows), owner
        return [owner for owner in OWNERS if owner in rows]

    async def assert_deleted_once(self, operation_id, outcome="erased"):
        status = await self.system.until(operation_id, "completed")
        assert (status.outcome, status.generation) == (outcome, 1)
        assert len(await self.client.receipts(operation_id)) == 1
        receipt = await self.system.receipt(operation_id)
        assert receipt.generation == 1
        assert [store.deleted for store in receipt.stores if store.name == "app"] == [3]
        assert await self.survivors() == BYSTANDERS
        assert await self.is_fenced("acme", "u1")
        assert not await self.is_fenced("acme", "u10")
