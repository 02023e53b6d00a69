from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest

from delenda.testing import StoreConformance, StoreHarness

TABLES = """
CREATE TABLE chats (id bigserial PRIMARY KEY, tenant text, person text, thread text);
CREATE TABLE lines (id bigserial PRIMARY KEY, chat bigint REFERENCES chats);
"""
WRITE = """
WITH chat AS (
    INSERT INTO chats (tenant, person, thread) SELECT $1, $2, $3 FROM generate_series(1, $4)
    RETURNING id
)
INSERT INTO lines (chat) SELECT id FROM chat RETURNING chat, id
"""
COUNT = """
SELECT (SELECT count(*) FROM chats WHERE id = ANY($1))
     + (SELECT count(*) FROM lines WHERE id = ANY($2))
"""
MAPPINGS = {
    "chats": {"tenant": "tenant", "user": "person", "thread": "thread"},
    "lines": {"via": {"table": "chats", "on": {"chat": "id"}}},
}


class Rows(StoreHarness):
    page_size = 1000

    def __init__(self, store, host, admin, database):
        self.store, self.host, self.admin, self.database = store, host, admin, database
        self.written = {}

    async def write(self, scope, n):
        rows = await self.host.fetch(WRITE, scope.tenant, scope.user, scope.thread, n)
        self.written.setdefault(scope, []).extend(rows)

    async def count(self, scope):
        return await self.host.fetchval(COUNT, *zip(*self.written[scope], strict=True))

    @asynccontextmanager
    async def outage(self):
        await self.admin.execute(f"ALTER DATABASE {self.database} ALLOW_CONNECTIONS false")
        await self.admin.execute(
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
            " WHERE datname = $1 AND pid <> $2",
            self.database,
            self.host.get_server_pid(),
        )
        yield
        await self.admin.execute(f"ALTER DATABASE {self.database} ALLOW_CONNECTIONS true")


class TestPostgres(StoreConformance):
    @pytest.fixture
    async def harness(self, postgres, database_url, connect, make_store):
        host = await connect(database_url)
        await host.execute(TABLES)
        store = make_store("postgres", url=database_url, tables=MAPPINGS)
        await store.setup()
        return Rows(store, host, await connect(postgres.url()), urlsplit(database_url).path[1:])
