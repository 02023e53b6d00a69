"""A set-up ledger for each test, cloned from a template."""

import asyncio
import os

import asyncpg
import pytest

from delenda.database.guard.schema import GUARD_SCHEMA
from delenda.ledger.ledger import Ledger, set_up_ledger
from delenda.ledger.schema import LEDGER_SCHEMA
from delenda.model.environment import Environment


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    """No test may find the developer's own ledger or Temporal."""
    for name in list(os.environ):
        if name.startswith(("DELENDA_", "TEMPORAL_")) and name != "DELENDA_CACHE_DIR":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def ledger_template(postgres):
    async def build():
        admin = await asyncpg.connect(postgres.url())
        await admin.execute("CREATE DATABASE ledger_template")
        await admin.close()
        connection = await asyncpg.connect(postgres.url("ledger_template"))
        await GUARD_SCHEMA.migrate(connection)
        await LEDGER_SCHEMA.migrate(connection)
        await connection.close()

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(build())
    return "ledger_template"


@pytest.fixture
async def ledger_settings(ledger_template, new_database, tmp_path):
    """Migrated, with keys. The ledger's own guards are installed by `LedgerStore.setup`."""
    settings = Environment(
        database_url=await new_database(ledger_template),
        keys_dir=tmp_path / "keys",
        config_path=tmp_path / "delenda.toml",
    )
    await set_up_ledger(settings)
    return settings


@pytest.fixture
async def ledger(ledger_settings):
    ledger = await Ledger.open(ledger_settings)
    yield ledger
    await ledger.close()


@pytest.fixture
async def connect():
    """`await connect(url)` gives a plain connection that is closed after the test."""
    opened = []

    async def open_one(url, **options):
        opened.append(await asyncpg.connect(url, **options))
        return opened[-1]

    yield open_one
    for connection in opened:
        connection.terminate()
