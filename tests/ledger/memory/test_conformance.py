from collections import defaultdict
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest

from delenda.ledger.memory.writer import MemoryWriter
from delenda.testing.conformance import StoreConformance
from delenda.testing.harness import StoreHarness


class LedgerHarness(StoreHarness):
    deletes_at_once = True

    def __init__(self, memory, admin, database):
        self.memory, self.admin, self.database = memory, admin, database
        self.store = memory.store
        self.written = defaultdict(list)

    async def write(self, scope, n):
        writer = await MemoryWriter.open(self.memory.ledger, scope)
        made = await writer.propose_many([{"content": "x", "source_id": "s", "origin": "user"}] * n)
        self.written[scope] += [record.record_id for record in made]

    async def count(self, scope):
        query = "SELECT count(*) FROM delenda.memory_payloads WHERE id = ANY ($1)"
        return await self.memory.value(query, self.written[scope])

    @asynccontextmanager
    async def outage(self):
        await self.admin.execute(f"ALTER DATABASE {self.database} ALLOW_CONNECTIONS false")
        await self.admin.execute(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = $1",
            self.database,
        )
        try:
            yield
        finally:
            await self.admin.execute(f"ALTER DATABASE {self.database} ALLOW_CONNECTIONS true")


@pytest.fixture
async def harness(memory, postgres, ledger_settings, connect):
    database = urlsplit(ledger_settings.database_url).path[1:]
    return LedgerHarness(memory, await connect(postgres.url()), database)


class TestLedger(StoreConformance):
    pass
