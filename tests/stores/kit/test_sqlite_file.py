"""Deleted text leaves a SQLite file, even where the build of SQLite would keep it."""

import sqlite3
from contextlib import closing

import pytest
from protoprompt import api as pp

from delenda.model.target import Target
from delenda.stores.kit import sqlite_file
from delenda.testing.steps import delete, new_job


@pytest.fixture
def lax_build(monkeypatch):
    """Call it to get the default of SQLite's own sources, which Debian's build changes."""
    connect = sqlite3.connect

    def lax(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA secure_delete = OFF")
        return connection

    return lambda: monkeypatch.setattr(sqlite3, "connect", lax)


def test_our_own_connections_overwrite(tmp_path, lax_build):
    path = tmp_path / "history.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE t AS SELECT 'ann-secret' AS a UNION SELECT 'bob-secret'")
    lax_build()
    with closing(sqlite_file.connect(path)) as db:
        db.execute("DELETE FROM t WHERE a LIKE 'ann%'")
    assert b"ann-secret" not in path.read_bytes() and b"bob-secret" in path.read_bytes()


async def test_protoprompts_connection_overwrites(tmp_path, make_store, lax_build):
    path = tmp_path / "pp.db"
    with pp.SqliteMemoryLedger(str(path)) as ledger:
        ledger.setup()
        for user in ("ann", "bob"):
            writer = pp.MemoryWriter(ledger, scope=pp.MemoryScope(tenant="acme", user=user))
            writer.propose(kind="fact", content=f"{user}-secret " * 200, source_ref="turn:1")
    lax_build()
    await delete(make_store("protoprompt", path="pp.db"), new_job(Target.for_user("ann", "acme")))
    assert b"ann-secret" not in path.read_bytes() and b"bob-secret" in path.read_bytes()
