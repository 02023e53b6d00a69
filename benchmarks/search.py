"""What does the search cost, beside `pg_dump | grep`?

    python benchmarks/search.py [MEGABYTES]

It fills a database with accounts, messages, JSON events and files, and plants 1,000 people's
values in it. Dump and search take turns, and each one's best time of three counts. The search runs
in a fresh process, whose peak memory is sampled, and must find all that was planted. Then a
migration and a writer queue up during each, to see how long the writer waits.
"""

import asyncio
import hashlib
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from uuid import UUID

import asyncpg
import psutil
from figures import report, row

from delenda.database.pool import Database
from delenda.service.local.postgres import PostgresServer
from delenda.stores.postgres.search.scan import Scan
from delenda.stores.rules.tokens import Token

PEOPLE = 1000
ROWS_PER_MEGABYTE = 960

FILL = """
CREATE UNLOGGED TABLE users AS SELECT md5('u' || n)::uuid AS id, n AS number,
    'user' || n || '@example.test' AS email, '+1 555 ' || lpad(n::text, 7, '0') AS phone
FROM generate_series(1, {rows} / 20) AS n;
CREATE TEMP TABLE prose AS SELECT string_agg(
    (string_to_array('the of and to in is that it for you was with on as have but be they order '
        'invoice meeting tomorrow. please, thanks (see attached) project-plan Monday', ' '))
    [1 + floor(random() * 28)::int], ' ') AS words FROM generate_series(1, 300);
CREATE UNLOGGED TABLE messages AS SELECT n, md5('u' || n % 9999)::uuid AS author, now() AS sent_at,
    substr(words, 1 + n % 700, 100 + n % 500) || ' ' || md5(n::text) AS body
FROM generate_series(1, {rows}) AS n, prose;
CREATE UNLOGGED TABLE events AS SELECT n, now() AS at, 'page_view' AS kind, jsonb_build_object(
    'actor', 'user' || n % 9999 || '@example.test', 'request', md5(n::text)::uuid,
    'path', '/projects/' || n % 977 || '/board', 'agent', 'Mozilla/5.0 (X11; Linux x86_64)',
    'tags', jsonb_build_array('web', n % 7), 'note', substr(words, 1 + n % 900, 150)) AS payload
FROM generate_series(1, {rows}) AS n, prose;
CREATE UNLOGGED TABLE files AS SELECT n, decode(repeat(md5(n::text), 90), 'hex') AS content
FROM generate_series(1, {rows} / 12) AS n;
ANALYZE
"""


def values(people):
    """Each person's email, ID and phone number. Their accounts are gone."""
    for n in range(people):
        yield f"erased{n}@example.test"
        yield str(UUID(bytes=hashlib.md5(b"erased%d" % n).digest()))
        yield f"+1 556 {n:07}"


async def search(url, people):
    database, process = Database(url, label="the database"), psutil.Process()
    started, peak = time.perf_counter(), 0

    async def count():
        scan = Scan(database, [Token.of(value) for value in values(people)])
        return sum([1 async for _ in scan.hits()])

    running = asyncio.create_task(count())
    while not running.done():
        await asyncio.wait([running], timeout=0.05)
        peak = max(peak, process.memory_info().rss)
    seconds = time.perf_counter() - started
    await database.close()
    assert running.result() == 3 * people, running.result()
    return seconds, peak / 2**20


def search_here(url, people):
    return asyncio.run(search(url, people))


async def search_afresh(url, people):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return await asyncio.wrap_future(fresh.submit(search_here, url, people))


async def dump_and_grep(server, patterns):
    started = time.perf_counter()
    pipeline = await asyncio.create_subprocess_exec(
        *("sh", "-c", '"$1" --data-only "$2" | LC_ALL=C grep -ciFf "$3"', "sh"),
        *(server.bin / "pg_dump", server.url(), patterns),
        stdout=asyncio.subprocess.PIPE,
    )
    assert int((await pipeline.communicate())[0]) >= 3
    return time.perf_counter() - started


async def longest_write(url, reader):
    """Insert rows while `reader` runs, behind a migration that keeps asking for the table."""
    writer, migrator = await asyncpg.connect(url), await asyncpg.connect(url)
    reading, longest = asyncio.create_task(reader), 0

    async def migrate():
        while not reading.done():
            await migrator.execute("ALTER TABLE messages ALTER n SET DEFAULT 0")
            await asyncio.wait([reading], timeout=0.2)

    migrating = asyncio.create_task(migrate())
    while not reading.done():
        started = time.perf_counter()
        await writer.execute("INSERT INTO messages (body) VALUES ('hello')")
        longest = max(longest, time.perf_counter() - started)
        await asyncio.wait([reading], timeout=0.01)
    await asyncio.gather(reading, migrating, writer.close())
    await migrator.close()
    return longest * 1000


async def fill(url, megabytes):
    """Make the tables anew, and return their size in megabytes."""
    connection = await asyncpg.connect(url)
    await connection.execute("DROP TABLE IF EXISTS users, messages, events, files")
    await connection.execute(FILL.format(rows=megabytes * ROWS_PER_MEGABYTE))
    await connection.execute(
        "INSERT INTO messages (body) SELECT 'about ' || unnest($1::text[])", list(values(PEOPLE))
    )
    await connection.execute("VACUUM")
    size = await connection.fetchval("SELECT sum(pg_table_size(relid)) FROM pg_stat_user_tables")
    await connection.close()
    return int(size) // 2**20


async def measure(megabytes=1100):
    with tempfile.TemporaryDirectory() as directory, PostgresServer(Path(directory)) as server:
        url, patterns = server.url(), Path(directory, "patterns")
        await fill(url, int(megabytes) // 10)
        _, small_peak = await search_afresh(url, PEOPLE)
        size = await fill(url, int(megabytes))
        patterns.write_text("\n".join(values(1)))
        dumps, ones, thousands = [], [], []
        for _ in range(3):
            dumps.append(await dump_and_grep(server, patterns))
            ones.append(await search_afresh(url, 1))
            thousands.append(await search_afresh(url, PEOPLE))
        waits = [
            await longest_write(url, dump_and_grep(server, patterns)),
            await longest_write(url, search_afresh(url, PEOPLE)),
        ]
    peak = max(peak for _, peak in thousands)
    return [
        row(f"Searching {size:,} MB for one person, against a dump", min(dumps), min(ones)[0], "s"),
        row(f"… for {PEOPLE:,} people, against the same", min(dumps), min(thousands)[0], "s"),
        row("… its memory, against a tenth of the data", small_peak, peak, "MiB"),
        row("… the longest write behind a migration, against a dump", *waits, "ms"),
    ]


if __name__ == "__main__":
    report(asyncio.run(measure(*sys.argv[1:])))
