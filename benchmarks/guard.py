"""What the guard costs a writer, against the same table unguarded, with synchronous commit.

    python benchmarks/guard.py

pgbench does the writing, so that no slow client hides the guard's share; one figure is also taken
from Python. The two tables take turns.
"""

import asyncio
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import asyncpg
from figures import report, row

from delenda.ledger.guard.triggers import TableGuard, install, owner_gate
from delenda.ledger.migrate import GUARD_SCHEMA
from delenda.service.local.postgres import PostgresServer

CLIENTS, TURNS, SECONDS = 4, 15, 1
PAST = 1_000_000

TABLE = """
CREATE TABLE {0} (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, tenant text, usr text, body text
);
CREATE INDEX ON {0} (tenant, usr);
"""
USER = "\\set user random(1, 100000)\n"
ONE = USER + "INSERT INTO {} (tenant, usr, body) VALUES ('acme', 'u' || :user, 'hello');"
MANY = USER + (
    "INSERT INTO {} (tenant, usr, body) "
    "SELECT 'acme', 'u' || :user, 'hello' FROM generate_series(1, 1000) AS n;"
)
MIXED = MANY.replace("|| :user", "|| (:user + n)")
PAST_FENCES = """
INSERT INTO delenda_guard.fences
SELECT sha256(int4send(n)), ARRAY[gen_random_uuid()] FROM generate_series(1, $1) AS n
"""


async def prepare(server, name, fences):
    admin = await asyncpg.connect(server.url())
    await admin.execute(f"CREATE DATABASE {name}")
    await admin.close()
    connection = await asyncpg.connect(server.url(name))
    await connection.execute(TABLE.format("bare") + TABLE.format("guarded"))
    await GUARD_SCHEMA.migrate(connection)
    gate = owner_gate({"tenant": "r.tenant", "user": "r.usr"})
    await install(connection, [TableGuard("app", "public", "guarded", (gate,))])
    await connection.execute(PAST_FENCES, fences)
    await connection.execute("VACUUM ANALYZE")
    await connection.execute("CHECKPOINT")
    await connection.close()
    return server.url(name)


def rates(server, script, *contenders):
    """The median transactions a second of each (URL, table)."""

    def once(url, table):
        subprocess.run([server.bin / "psql", "-qc", f"TRUNCATE {table}", url], check=True)
        options = ["--no-vacuum", "--protocol=prepared", f"--client={CLIENTS}", f"--time={SECONDS}"]
        printed = subprocess.run(
            [server.bin / "pgbench", *options, "--file=-", url],
            input=script.format(table),
            text=True,
            capture_output=True,
            check=True,
        ).stdout
        return float(re.search(r"tps = ([\d.]+)", printed)[1])

    turns = [[once(*contender) for contender in contenders] for _ in range(TURNS)]
    return [statistics.median(column) for column in zip(*turns, strict=True)]


async def python_rates(url, *tables):
    connections = [await asyncpg.connect(url) for _ in range(CLIENTS)]

    async def keep_inserting(connection, table, deadline):
        insert, count = f"INSERT INTO {table} (tenant, usr, body) VALUES ('acme', $1, 'hello')", 0
        while time.perf_counter() < deadline:
            await connection.execute(insert, f"u{random.randint(1, 100_000)}")
            count += 1
        return count / SECONDS

    async def once(table):
        await connections[0].execute(f"TRUNCATE {table}")
        deadline = time.perf_counter() + SECONDS
        return sum(await asyncio.gather(*(keep_inserting(c, table, deadline) for c in connections)))

    turns = [[await once(table) for table in tables] for _ in range(TURNS)]
    await asyncio.gather(*(connection.close() for connection in connections))
    return [statistics.median(column) for column in zip(*turns, strict=True)]


async def measure():
    with tempfile.TemporaryDirectory() as folder, PostgresServer(Path(folder) / "db") as server:
        new, old = await prepare(server, "fresh", 0), await prepare(server, "aged", PAST)
        pair = (new, "bare"), (new, "guarded")
        bare, guarded, aged = rates(server, ONE, *pair, (old, "guarded"))
        return [
            row("Guarded single-row inserts, from pgbench", bare, guarded, "a second"),
            row("The same, from asyncpg", *await python_rates(new, "bare", "guarded"), "a second"),
            row(
                "Guarded 1,000-row batches, one user each", *rates(server, MANY, *pair), "a second"
            ),
            row(
                "Guarded 1,000-row batches, 1,000 users each",
                *rates(server, MIXED, *pair),
                "a second",
            ),
            row(f"Guarded insert with {PAST:,} past deletions", 1e6 / guarded, 1e6 / aged, "µs"),
        ]


if __name__ == "__main__":
    report(asyncio.run(measure()))
