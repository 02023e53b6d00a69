import tomllib
from collections import defaultdict
from dataclasses import dataclass
from uuid import uuid4

import asyncpg
import pytest

from delenda.model.target import Target
from delenda.stores.base import Job, StoreBlocked, StoreContext
from delenda.stores.registry import build_store
from support.servers import eventually


@dataclass
class Host:
    """A host's database, its administrator's connection, and a store on it."""

    url: str
    admin: object
    store: object = None

    async def configure(self, toml, *, name="app", url=None, setup=True):
        if self.store:
            await self.store.close()
        section = {"kind": "postgres", "url": url or self.url, **tomllib.loads(toml)}
        self.store = build_store(name, section, StoreContext())
        if setup:
            await self.store.setup()

    def job(self, target):
        target = Target.for_user(target) if isinstance(target, str) else target
        return Job(target=target, operation_id=str(uuid4()))

    async def drained(self, target):
        job = target if isinstance(target, Job) else self.job(target)
        await self.store.fence(job)
        await self.store.drain(job)
        return job

    async def delete(self, target):
        """Take every step, require an empty readback, and return the counts that are not 0."""
        job = await self.drained(target)
        purged = await self.store.purge(job)
        counts = purged.counts | purged.anonymised
        assert not any((await self.store.readback(job)).values())
        return {name: count for name, count in counts.items() if count}

    async def blocked(self, target):
        with pytest.raises(StoreBlocked) as caught:
            await self.delete(target)
        return caught.value

    async def values(self, query, *arguments):
        return sorted((row[0] for row in await self.admin.fetch(query, *arguments)), key=str)

    async def rows_read(self, work):
        """How many of the host's rows and index entries the store reads for this work."""
        before = await self._reads()
        await work
        return await self._reads() - before

    async def _reads(self):
        # A backend reports its statistics at the latest when it exits.
        await self.store.close()
        await self.admin.execute("SELECT pg_stat_force_next_flush()")
        others = "SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database()"
        await eventually(lambda: self.admin.fetchval(others))
        return await self.admin.fetchval("""
            SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE schemaname = 'public')
                + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE schemaname = 'public')
        """)

    async def refuses(self, statement, *arguments):
        try:
            await self.admin.execute(statement, *arguments)
        except asyncpg.PostgresError as error:
            if error.sqlstate != "DL001":
                raise
            return True
        return False


EMPTY = """
DO $$ DECLARE name text; BEGIN
    PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid();
    FOR name IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema)' LOOP
        EXECUTE format('DROP SCHEMA IF EXISTS %I CASCADE', name);
    END LOOP;
    PERFORM lo_unlink(oid) FROM pg_largeobject_metadata;
    EXECUTE format('ALTER DATABASE %I RESET ALL', current_database());
END $$;
CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC
"""


@pytest.fixture(scope="session")
def emptied():
    """The URLs of each server's unused databases. Emptying one costs less than making one."""
    return defaultdict(list)


@pytest.fixture
async def host(postgres, emptied, connect):
    """`await host(sql, toml)`: a database with these tables, and a store that is set up on it."""
    hosts = []

    async def build(sql="", toml=None, *, server=None, setup=True):
        server = server or postgres
        spare = emptied[server.url()]
        if not spare:
            name = f"host_{uuid4().hex}"
            await (await connect(server.url())).execute(
                f"CREATE DATABASE {name} TEMPLATE template0"
            )
            spare.append(server.url(name))
        url = spare.pop()
        app = Host(url, await connect(url))
        hosts.append((app, spare))
        if sql:
            await app.admin.execute(sql)
        if toml:
            await app.configure(toml, setup=setup)
        return app

    yield build
    for app, spare in hosts:
        if app.store:
            await app.store.close()
        await app.admin.execute(EMPTY)
        spare.append(app.url)


@pytest.fixture
def impatient(monkeypatch):
    """A drain reports the writers that it waits for at once."""
    monkeypatch.setattr("delenda.database.guard.fences._DRAIN_PAUSES", ())
