"""`delenda serve` on loopback, with memory keys and a look at all that the ledger holds."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from uuid import uuid4

import asyncpg

from delenda import MemoryScope
from delenda.admin.api_keys import ApiKeys
from delenda.service.api.server import serving


@dataclass
class Served:
    system: object
    url: str

    async def key(self, user="u1", tenant="acme"):
        keys = ApiKeys(self.system.client)
        return (await keys.create(uuid4().hex, "memory", tenant=tenant, user=user))[1]

    async def writer(self, user="u1", thread=None):
        return await self.system.client.writer(MemoryScope("acme", user, thread))

    async def fetch(self, query):
        db = await asyncpg.connect(self.system.url)
        try:
            return [row[0] for row in await db.fetch(query)]
        finally:
            await db.close()

    async def dump(self):
        """Every row of every table of the ledger, as text."""
        rows = await self.fetch(
            "SELECT query_to_xml(format('TABLE %I.%I', schemaname, tablename), true, false, '')"
            "::text FROM pg_tables WHERE schemaname LIKE 'delenda%'"
        )
        return "".join(rows)


@asynccontextmanager
async def serve(system):
    async with serving(system.settings, port=0) as url:
        yield Served(system, url)
