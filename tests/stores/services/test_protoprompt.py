"""Against the real protoprompt, on SQLite and on PostgreSQL 15."""

import sqlite3
from collections import defaultdict
from contextlib import asynccontextmanager, closing
from dataclasses import replace

import pytest
from protoprompt import api as pp

from delenda.model.errors import ConfigError
from delenda.model.target import MemoryScope, Target
from delenda.stores.base import Job, StoreBlocked, StoreUnavailable
from delenda.stores.registry import load
from delenda.testing import StoreConformance, StoreHarness

ON_POSTGRES = pytest.mark.xdist_group("postgres15")
ANN = Job(target=Target.for_user("ann", "acme"), operation_id="a request / with spaces " * 9)


def store_for(folder, settings):
    return load(f'[stores.pp]\nkind = "protoprompt"\n{settings}'.encode(), folder).stores["pp"]


class Harness(StoreHarness):
    page_size = 2
    deletes_at_once = True

    def __init__(self, ledger, folder, place):
        ledger.setup()
        self.ledger, self.folder, self.place = ledger, folder, place
        self.store = store_for(folder, place)
        self.written = defaultdict(list)

    def put(self, **scope):
        writer = pp.MemoryWriter(self.ledger, scope=pp.MemoryScope(**scope))
        record = writer.propose(kind="fact", content="likes tea", source_ref="turn:1")
        return lambda: writer.get(record.record_id).content is not None

    async def write(self, scope, n):
        names = {"tenant": scope.tenant, "user": scope.user or "", "thread": scope.thread or ""}
        self.written[scope] += [self.put(**names) for _ in range(n)]

    async def count(self, scope):
        # Each look costs a check of the whole schema, so a record that has gone is forgotten.
        self.written[scope] = [exists for exists in self.written[scope] if exists()]
        return len(self.written[scope])

    @asynccontextmanager
    async def outage(self):
        away = (self.folder / "pp.db").rename(self.folder / "away.db")
        yield
        away.rename(self.folder / "pp.db")


@pytest.fixture
def harness(tmp_path):
    with pp.SqliteMemoryLedger(str(tmp_path / "pp.db")) as ledger:
        yield Harness(ledger, tmp_path, 'path = "pp.db"')


@pytest.fixture
async def on_postgres(new_database, postgres15, tmp_path):
    url = await new_database(template="template0", server=postgres15)
    with pp.PostgresMemoryLedger(url, schema="Memory") as ledger:
        harness = Harness(ledger, tmp_path, f'url = "{url}"\nschema = "Memory"')
        harness.url = url
        yield harness


@pytest.fixture(params=["harness", pytest.param("on_postgres", marks=ON_POSTGRES)])
def either(request):
    return request.getfixturevalue(request.param)


class TestProtoprompt(StoreConformance):
    pass


async def test_every_thread_and_kind_of_the_user_goes_and_no_other(either):
    ann = {"tenant": "acme", "user": "ann"}
    own = [either.put(**ann, **more) for more in ({}, {"thread": "t"}, {"kind": "profile"})]
    others = [
        either.put(tenant="acme", user="Ann"),
        either.put(tenant="acme", user="ann\x00"),
        either.put(tenant="acme", thread="ann"),
        either.put(user="ann"),
    ]
    assert await either.store.readback(ANN) == {"payloads": 3}
    assert (await either.store.purge(ANN)).counts == {"payloads": 3}
    assert await either.store.readback(ANN) == {"payloads": 0}
    assert [exists() for exists in own + others] == [False] * 3 + [True] * 4


async def test_a_repeated_receipt_does_not_hide_new_data(either):
    either.put(tenant="acme", user="ann")
    await either.store.purge(ANN)
    late = either.put(tenant="acme", user="ann")
    await either.store.purge(ANN)
    assert late()
    assert await either.store.readback(ANN) == {"payloads": 1}
    await either.store.purge(replace(ANN, round=2))
    assert not late()


async def test_a_purge_stops_at_the_scope_where_its_request_moved_on(harness):
    threads = [harness.put(tenant="acme", user="ann", thread=name) for name in "abc"]

    async def confirm():
        if not all(exists() for exists in threads):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        await harness.store.purge(replace(ANN, confirm=confirm))
    assert sum(exists() for exists in threads) == 2


async def expect_blocked(store, reason):
    for step in (store.fence, store.purge, store.readback, lambda _: store.check()):
        with pytest.raises(StoreBlocked) as blocked:
            await step(ANN)
        assert blocked.value.reason == reason


async def test_a_missing_or_foreign_file_blocks_and_is_left_as_it_was(tmp_path):
    store, file = store_for(tmp_path, 'path = "pp.db"'), tmp_path / "pp.db"
    await expect_blocked(store, "SQLITE_FILE_MISSING")
    assert not file.exists()
    for content, reason in (("", "PROTOPROMPT_NOT_SET_UP"), ("x" * 999, "SQLITE_FILE_UNUSABLE")):
        file.write_text(content)
        await expect_blocked(store, reason)
        assert file.read_text() == content


async def test_rows_that_protoprompt_cannot_account_for_block(harness):
    harness.put(tenant="acme", user="ann")
    with closing(sqlite3.connect(harness.folder / "pp.db")) as db, db:
        db.execute("DELETE FROM memory_payloads")
    with pytest.raises(StoreBlocked, match="rejects"):
        await harness.store.readback(ANN)


@ON_POSTGRES
async def test_a_missing_schema_or_hidden_rows_block(on_postgres, connect, tmp_path):
    await expect_blocked(
        store_for(tmp_path, f'url = "{on_postgres.url}"'), "PROTOPROMPT_NOT_SET_UP"
    )
    admin = await connect(on_postgres.url)
    assert await admin.fetchval("SELECT to_regnamespace('protoprompt_ledger')") is None
    await admin.execute('ALTER TABLE "Memory".memory_payloads ENABLE ROW LEVEL SECURITY')
    await expect_blocked(on_postgres.store, "PROTOPROMPT_REJECTED")


@ON_POSTGRES
async def test_a_database_that_refuses_connections_is_an_outage(on_postgres, postgres15, connect):
    admin = await connect(postgres15.url())
    name = await (await connect(on_postgres.url)).fetchval("SELECT current_database()")
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    for step in (on_postgres.store.purge, on_postgres.store.readback):
        with pytest.raises(StoreUnavailable):
            await step(ANN)


async def test_a_host_without_tenants_never_loses_a_tenants_user(harness):
    store = store_for(harness.folder, f"{harness.place}\ntenants = false")
    ann, bob = harness.put(user="ann"), harness.put(user="bob")
    elsewhere = harness.put(tenant="acme", user="bob")
    await store.purge(replace(ANN, target=Target.for_user("ann")))
    bobs = replace(ANN, target=Target.for_user("bob"))
    with pytest.raises(StoreBlocked, match="any_tenant"):
        await store.purge(bobs)
    assert harness.put(user="cy")(), "the refusal must not leave the host's file locked"
    assert (ann(), bob(), elsewhere()) == (False, True, True)
    assert [finding.level for finding in await store.check()] == ["error"]
    assert [finding.level for finding in await harness.store.check()] == ["warning"]
    await store_for(harness.folder, f"{harness.place}\nany_tenant = true").purge(bobs)
    assert (bob(), elsewhere()) == (False, False)


def test_a_source_never_widens_to_its_scope(harness):
    assert not harness.store.applies(Target.for_source(MemoryScope("acme", "ann"), "turn:1"))


@pytest.mark.parametrize(
    "settings", ["", 'path = "a"\nurl = "postgresql://"', 'path = "a"\nschema = "s"', 'url = "x"']
)
def test_the_section_names_one_place(tmp_path, settings):
    with pytest.raises(ConfigError, match="url"):
        store_for(tmp_path, settings)
