"""Real servers for tests: one of each to a test process, started when first asked for."""

import asyncio
import inspect
import shutil
import time
import uuid
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

import asyncpg
import pytest

from delenda.service.local.postgres import PostgresServer
from delenda.service.local.temporal import TemporalServer

SETTINGS = {"max_prepared_transactions": "10", "max_connections": "300", "fsync": "off"}


async def eventually(check, timeout=60):
    """Poll a sync or async callable until its value is truthy, and return that value."""
    deadline = time.monotonic() + timeout
    while True:
        value = check()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        if time.monotonic() > deadline:
            raise AssertionError(f"{check!r} still gave {value!r} after {timeout} s")
        await asyncio.sleep(0.05)


@contextmanager
def _postgres(tmp_path_factory, major=None):
    directory = tmp_path_factory.mktemp("postgres")
    with PostgresServer(directory, major=major, settings=SETTINGS) as server:
        yield server
    shutil.rmtree(directory / "data")  # pytest keeps old folders; only the log is worth it.


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with _postgres(tmp_path_factory) as server:
        yield server


@pytest.fixture(scope="session")
def postgres15(tmp_path_factory):
    """The oldest PostgreSQL that is supported."""
    with _postgres(tmp_path_factory, major=15) as server:
        yield server


@pytest.fixture(scope="session")
def temporal(tmp_path_factory):
    with TemporalServer(tmp_path_factory.mktemp("temporal"), fsync=False) as server:
        yield server


@pytest.fixture
async def new_database(postgres):
    """`await new_database(template=None, server=None)` gives the URL of a database for this test.

    `template` is the name or URL of a database on the same server, with nobody connected to it.
    """
    made = []

    async def create(template=None, server=None):
        server = server or postgres
        name = f"test_{uuid.uuid4().hex}"
        source = unquote(urlsplit(template or "template0").path.lstrip("/"))
        # Copying files takes a third of the time, to make the database and to drop it.
        copy = f'CREATE DATABASE {name} TEMPLATE "{source}" STRATEGY FILE_COPY'
        await _execute(server.url(), copy)
        made.append((server, name))
        return server.url(name)

    yield create
    for server, name in reversed(made):
        if server.pid:  # A test's own server may be gone by now.
            await _drop(server, name)


@pytest.fixture
async def database_url(new_database):
    return await new_database()


async def _execute(url, statement):
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(statement)
    finally:
        await connection.close()


async def _drop(server, name):
    connection = await asyncpg.connect(server.url())
    try:
        # Prepared transactions outlast their connections, and even a forced drop refuses them.
        for (rollback,) in await connection.fetch(
            "SELECT format('ROLLBACK PREPARED %L', gid) FROM pg_prepared_xacts WHERE database = $1",
            name,
        ):
            await _execute(server.url(name), rollback)
        await connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
    finally:
        await connection.close()
