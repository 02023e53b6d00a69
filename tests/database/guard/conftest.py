from dataclasses import dataclass
from uuid import uuid4

import pytest

from delenda.database.guard import fences
from delenda.database.guard.gates import owner_gate
from delenda.database.guard.schema import GUARD_SCHEMA
from delenda.database.guard.triggers import TableGuard, install
from delenda.database.pool import Database

TABLES = {
    "plain": "CREATE TABLE notes (tenant text, usr text, thread text, body text)",
    "partitioned": """
        CREATE TABLE notes (tenant text, usr text, thread text, body text) PARTITION BY LIST (usr);
        CREATE TABLE notes_u1 PARTITION OF notes FOR VALUES IN ('u1');
        CREATE TABLE notes_rest PARTITION OF notes DEFAULT
    """,
}
GATE = owner_gate({"tenant": "r.tenant", "user": "r.usr", "thread": "r.thread"})


@dataclass
class Guarded:
    url: str
    database: Database
    guard: TableGuard
    admin: object

    async def fence(self, target):
        claims = {uuid4(): [fences.owner_fence(target)]}
        await fences.raise_fences(self.database, claims)
        return claims

    async def drain(self, claims):
        return await fences.drain(self.database, claims)


@pytest.fixture
async def guard_table(connect):
    databases = []

    async def build(url, shape="plain"):
        admin = await connect(url)
        await admin.execute(TABLES[shape])
        await GUARD_SCHEMA.migrate(admin)
        guard = TableGuard("app", "public", "notes", (GATE,), per_row=shape == "partitioned")
        await install(admin, [guard])
        databases.append(Database(url, label="the test database"))
        return Guarded(url, databases[-1], guard, admin)

    yield build
    for database in databases:
        await database.close()


@pytest.fixture(params=TABLES)
async def either(request, guard_table, database_url):
    """A table under statement triggers, then one under row triggers."""
    return await guard_table(database_url, request.param)


@pytest.fixture
async def plain(guard_table, database_url):
    return await guard_table(database_url)


@pytest.fixture
async def partitioned(guard_table, database_url):
    return await guard_table(database_url, "partitioned")
