"""What does `init` cost on a large schema, beside a dump?

    python benchmarks/init.py [MEGABYTES]

It fills 300 tables: users, and chains of their rows, their rows' parts, and shared things that
mention them. The whole command, Python's start included, takes turns with `pg_dump`, and each one's
best time of three counts. It fails unless every table gets a rule.
"""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path

import asyncpg
from figures import report, row

from delenda.service.local.postgres import PostgresServer

TABLES = 300
ROW_BYTES = 560
USERS = """
CREATE UNLOGGED TABLE users (id int PRIMARY KEY, email text UNIQUE NOT NULL, name text);
INSERT INTO users SELECT n, 'user' || n || '@example.test', 'Name ' || md5(n::text)
FROM generate_series(1, {rows}) AS n
"""
TABLE = """
CREATE UNLOGGED TABLE {name} AS SELECT n AS id, n AS {key}, now() AS created_at,
    md5(n::text) AS title, repeat(md5(n::text) || ' ', 11) AS summary,
    jsonb_build_object('colour', n % 7, 'request', md5(n::text)::uuid) AS settings
FROM generate_series(1, {rows}) AS n;
ALTER TABLE {name} ADD PRIMARY KEY (id), ADD FOREIGN KEY ({key}) REFERENCES {parent} NOT VALID;
CREATE INDEX ON {name} ({key})
"""


async def fill(url, megabytes):
    connection, rows = await asyncpg.connect(url), megabytes * 2**20 // ROW_BYTES // TABLES
    await connection.execute(USERS.format(rows=rows))
    for n in range(TABLES - 1):
        above = f"thing{n - 1}"
        key, parent = [("user_id", "users"), (f"{above}_id", above), ("updated_by", "users")][n % 3]
        await connection.execute(TABLE.format(name=f"thing{n}", key=key, parent=parent, rows=rows))
    await connection.execute("VACUUM ANALYZE")
    size = await connection.fetchval("SELECT sum(pg_table_size(relid)) FROM pg_stat_user_tables")
    await connection.close()
    return int(size) // 2**20


async def timed(*command):
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    output, _ = await process.communicate()
    assert process.returncode == 0
    return time.perf_counter() - started, output


async def measure(megabytes=1100):
    with tempfile.TemporaryDirectory() as directory, PostgresServer(Path(directory)) as server:
        url, file = server.url(), Path(directory, "delenda.toml")
        size, dumps, inits = await fill(url, int(megabytes)), [], []
        dump = ("sh", "-c", '"$1" --data-only "$2" | LC_ALL=C grep -ciF user1@', "sh")
        init = (sys.executable, "-m", "delenda", "init", url, "--force", "--json", "-o", file)
        for _ in range(3):
            dumps.append((await timed(*dump, server.bin / "pg_dump", url))[0])
            seconds, output = await timed(*init)
            inits.append(seconds)
            assert len((found := json.loads(output))["mapped"]) == TABLES and found["tried"]
    what = f"`init` on {TABLES} tables and {size:,} MB, against a dump"
    return [row(what, min(dumps), min(inits), "s")]


if __name__ == "__main__":
    report(asyncio.run(measure(*sys.argv[1:])))
