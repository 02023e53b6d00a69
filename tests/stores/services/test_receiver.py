"""The `http` store against the example receiver, run as its README says."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from delenda.model.target import MemoryScope, Target
from delenda.stores.base import Job, StoreBlocked
from delenda.stores.registry import load
from delenda.testing import StoreConformance, StoreHarness

EXAMPLE = Path(__file__).parents[3] / "examples" / "http_receiver"
SECRET = "whsec_MDEyMzQ1Njc4OWFiY2RlZg=="

pytestmark = pytest.mark.xdist_group("receiver")


@pytest.fixture(scope="module")
def receiver(tmp_path_factory):
    database = tmp_path_factory.mktemp("receiver") / "notes.db"
    log = database.with_name("log")
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, EXAMPLE / "receiver.py", "--database", database, "--port", "0"],
            env=os.environ | {"NOTES_WEBHOOK_SECRET": SECRET},
            stdout=output,
            stderr=output,
        )
    try:
        while not (started := re.search(r"http://127\.0\.0\.1:(\d+) ", log.read_text())):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.05)
        yield SimpleNamespace(port=started[1], database=database)
    finally:
        process.kill()
        process.wait()


class Harness(StoreHarness):
    deletes_at_once = True

    def __init__(self, receiver):
        self.database = receiver.database
        self.section = (EXAMPLE / "delenda.toml").read_text().replace("8090", receiver.port)
        self.store = self.build(self.section)
        self.sql("DELETE FROM notes")

    def build(self, section):
        return load(section.encode(), Path()).stores["notes"]

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.database)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            return db.execute(statement, values).fetchall()

    async def write(self, scope, n):
        row = (scope.tenant, scope.user, scope.thread)
        self.sql("INSERT INTO notes VALUES " + ", ".join(["(?, ?, ?, 'x')"] * n), *row * n)

    async def count(self, scope):
        rows = self.sql("SELECT tenant, user, thread FROM notes")
        return rows.count((scope.tenant, scope.user, scope.thread))

    @asynccontextmanager
    async def outage(self):
        self.sql("ALTER TABLE notes RENAME TO away")
        try:
            yield
        finally:
            self.sql("ALTER TABLE away RENAME TO notes")


@pytest.fixture
def harness(receiver, monkeypatch):
    monkeypatch.setenv("NOTES_WEBHOOK_SECRET", SECRET)
    return Harness(receiver)


class TestHttp(StoreConformance):
    pass


async def test_the_receiver_deletes_nothing_for_a_wrong_secret_or_an_unknown_kind(harness):
    ann = MemoryScope("acme", "ann")
    await harness.write(ann, 2)
    wrong = harness.build(harness.section.replace("${NOTES_WEBHOOK_SECRET}", "whsec_YWJj"))
    with pytest.raises(StoreBlocked, match="401"):
        await wrong.purge(Job(target=Target("user", ann), operation_id="wrong-secret"))
    with pytest.raises(StoreBlocked, match="422"):
        await harness.store.purge(Job(target=Target.for_source(ann, "s"), operation_id="source"))
    assert await harness.count(ann) == 2
