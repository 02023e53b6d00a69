"""A small user in a schema of 300 tables: whole requests, in turns with the same statements bare.

    python benchmarks/wide_schema.py [TABLES]

Of every three tables, one names its user, one hangs from that by `via`, and one names its user and
has an editor to clear. The bare script sends the deletes and updates one by one, in a transaction
on an open connection. It fails if a deleted user's row is left, or a bystander's is lost.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import asyncpg
from big_user import delenda
from figures import report, row

from delenda import Delenda, Target
from delenda.service.local.stack import LocalStack

TURNS = 7
USERS = 200

TABLES = """
CREATE TABLE a{n} (id bigint PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, body text);
CREATE TABLE b{n} (a_id bigint NOT NULL REFERENCES a{n}, body text);
CREATE TABLE c{n} (user_id bigint NOT NULL REFERENCES users, editor_id bigint REFERENCES users);
CREATE INDEX ON a{n} (user_id); CREATE INDEX ON b{n} (a_id);
CREATE INDEX ON c{n} (user_id); CREATE INDEX ON c{n} (editor_id);
"""
ROWS = """
INSERT INTO a{n} SELECT id, id, 'text' FROM users WHERE {who};
INSERT INTO b{n} SELECT id, 'text' FROM users WHERE {who};
INSERT INTO c{n} SELECT id, NULL FROM users WHERE {who};
INSERT INTO c{n} SELECT 0, id FROM users WHERE id > 0 AND ({who});
"""
CONFIG = """
[stores.app]
kind = "postgres"
url = "${DELENDA_DATABASE_URL}"
tables.users.user = "id"
"""
RULES = """
tables.a{n}.user = "user_id"
tables.b{n}.via = {{ table = "a{n}", on = {{ a_id = "id" }} }}
tables.c{n} = {{ user = "user_id", also = [{{ user = "editor_id", clear = ["editor_id"] }}] }}
"""
BARE = (
    "DELETE FROM b{n} USING a{n} WHERE a_id = id AND user_id = $1",
    "DELETE FROM a{n} WHERE user_id = $1",
    "DELETE FROM c{n} WHERE user_id = $1",
    "UPDATE c{n} SET editor_id = NULL WHERE editor_id = $1",
)


async def bare(connection, groups, user):
    async with connection.transaction():
        for n in groups:
            for statement in BARE:
                await connection.execute(statement.format(n=n), user)
        await connection.execute("DELETE FROM users WHERE id = $1", user)


async def create(admin, groups):
    await admin.execute(f"""CREATE TABLE users (id bigint PRIMARY KEY);
        INSERT INTO users SELECT generate_series(0, {USERS})""")
    for n in groups:
        # The users who are deleted have rows in a tenth of the tables.
        who = "true" if n % 10 == 0 else f"id = 0 OR id > {2 * TURNS + 2}"
        await admin.execute(TABLES.format(n=n) + ROWS.format(n=n, who=who))
    await admin.execute("ANALYZE")


async def take_turns(url, groups):
    admin = await asyncpg.connect(url)
    await create(admin, groups)
    if await (await delenda("setup")).wait():
        sys.exit("setup failed")
    worker = await delenda("worker")
    baseline, ours = [], []
    try:
        async with Delenda.connect() as client:
            for user in range(1, 2 * TURNS + 2, 2):
                started = time.perf_counter()
                await bare(admin, groups, user)
                baseline.append(time.perf_counter() - started)
                started = time.perf_counter()
                await client.delete(Target.for_user(str(user + 1)), operation_id=f"turn-{user}")
                status = await client.wait(f"turn-{user}", timeout=600)
                ours.append(time.perf_counter() - started)
                assert status.state == "completed", status.blocked
    finally:
        worker.terminate()
        await worker.wait()
    left = await admin.fetchrow(
        "SELECT (SELECT count(*) FROM b0), count(editor_id), count(*) FROM c0 WHERE user_id = 0"
    )
    await admin.close()
    assert tuple(left) == (USERS - 2 * TURNS - 1, USERS - 2 * TURNS - 2, USERS + 1), left
    # The first turn warms the worker up.
    return statistics.median(baseline[1:]), statistics.median(ours[1:])


async def measure(tables=300):
    groups = range(tables // 3)
    with tempfile.TemporaryDirectory() as folder, LocalStack(Path(folder) / "stack") as stack:
        config = Path(folder) / "delenda.toml"
        config.write_text(CONFIG + "".join(RULES.format(n=n) for n in groups))
        with mock.patch.dict(os.environ, stack.environment(), DELENDA_CONFIG=str(config)):
            seconds = await take_turns(stack.database_url, groups)
    return [row(f"A small user in {tables} tables, against its statements bare", *seconds, "s")]


if __name__ == "__main__":
    report(asyncio.run(measure(*map(int, sys.argv[1:]))))
