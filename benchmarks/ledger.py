"""The ledger's writes and purges, each beside its baseline, on PostgreSQL 15 with durability on.

    python benchmarks/ledger.py [RECORDS_IN_THE_LARGE_PURGE]

Every ratio is ours divided by the baseline, in the row's unit.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg
import protoprompt.ledger
import protoprompt.scope
from figures import report, row

from delenda.ledger.ledger import Ledger, set_up_ledger
from delenda.ledger.memory.writer import MemoryWriter
from delenda.model.environment import Environment
from delenda.model.target import MemoryScope
from delenda.service.local.postgres import PostgresServer
from delenda.stores.ledger import LedgerStore

SMALL = 1_000
LARGE = 1_000_000
REPEATS = 5
LARGE_REPEATS = 3
QUIET_SECONDS = 4

BIG = MemoryScope("large", "user")

# Copies of the first records, which the writer wrote. A purge reads none of their values.
COPY = """
WITH copied AS (
    INSERT INTO delenda.memory_payloads
    SELECT scope, number + copy * $1::bigint, gen_random_uuid(), created_at, generation, likeness,
           epoch, span_start, span_end, recallable, state, origin, source_key, sealed_refs,
           signature, terms, content
    FROM generate_series($2::int, $3::int) AS copy, delenda.memory_payloads
    WHERE scope = (SELECT id FROM delenda.memory_scopes) AND number <= $1 ORDER BY 2
    RETURNING *
), named AS (
    INSERT INTO delenda.memory_records
    SELECT scope, number, id, created_at, epoch, state FROM copied
)
UPDATE delenda.memory_scopes SET written = written + (SELECT count(*) FROM copied)
"""


def content(n):
    return f"On day {n} the customer asked to move order {n * 7} to the depot in district {n % 40}."


def proposal(n):
    return {"content": content(n), "source_id": f"message-{n}", "origin": "user"}


class Bench:
    def __init__(self, server, folder):
        self.server, self.folder = server, folder

    async def execute(self, database, *statements):
        connection = await asyncpg.connect(self.server.url(database))
        try:
            for statement in statements:
                await connection.execute(statement)
        finally:
            await connection.close()

    @asynccontextmanager
    async def ledger(self, name, template="template0", keep=False):
        await self.execute(
            "postgres", f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy"
        )
        settings = Environment(self.server.url(name), self.folder / "keys", self.folder / "none")
        await set_up_ledger(settings)
        ledger = await Ledger.open(settings)
        try:
            await LedgerStore(ledger).setup()
            yield ledger
        finally:
            await ledger.close()
        if not keep:
            await self.execute("postgres", f"DROP DATABASE {name} WITH (FORCE)")


async def timed_purge(writer, records):
    start = time.perf_counter()
    receipt = await writer.purge_payloads("benchmark")
    seconds = time.perf_counter() - start
    assert receipt.records_forgotten == records
    return seconds


def protoprompt_seconds(url):
    """To write the small scope one record at a time, and to purge it."""
    with protoprompt.ledger.PostgresMemoryLedger(url) as ledger:
        ledger.setup()
        scope = protoprompt.scope.MemoryScope(tenant="small", user="user")
        writer = protoprompt.ledger.MemoryWriter(ledger, scope=scope)
        start = time.perf_counter()
        for n in range(SMALL):
            writer.propose(kind="fact", content=content(n), source_ref=f"message-{n}")
        written = time.perf_counter()
        receipt = writer.purge_payloads("benchmark")
        assert receipt.records_forgotten == SMALL
        return written - start, time.perf_counter() - written


async def against_protoprompt(bench):
    await bench.execute("postgres", "CREATE DATABASE protoprompt")
    their_writes, their_purge = await asyncio.to_thread(
        protoprompt_seconds, bench.server.url("protoprompt")
    )
    writes, purges = [], []
    async with bench.ledger("small") as ledger:
        for repeat in range(REPEATS):
            writer = await MemoryWriter.open(ledger, MemoryScope("small", f"user-{repeat}"))
            start = time.perf_counter()
            for n in range(SMALL):
                await writer.propose(**proposal(n))
            writes.append(time.perf_counter() - start)
            purges.append(await timed_purge(writer, SMALL))
    return [
        row(name, SMALL / theirs, SMALL / statistics.median(ours), "records/s")
        for name, theirs, ours in [
            ("Ledger writes a second, against protoprompt", their_writes, writes),
            (f"Ledger purge of {SMALL:,} records, against protoprompt", their_purge, purges),
        ]
    ]


async def p99_while(writer, work):
    """The 99th percentile of one writer's times, in milliseconds, for as long as `work` runs."""
    running, times = asyncio.ensure_future(work), []
    while not running.done() or len(times) < 2:
        start = time.perf_counter()
        await writer.propose(**proposal(len(times)))
        times.append(time.perf_counter() - start)
    await running
    return statistics.quantiles(times, n=100, method="inclusive")[98] * 1000


async def large_purge(bench, records):
    """Each figure is taken on a fresh copy of one seeded database."""
    async with bench.ledger("seeded", keep=True) as ledger:
        await (await MemoryWriter.open(ledger, BIG)).propose_many(map(proposal, range(SMALL)))
        last = records // SMALL - 1
        async with ledger.database.connection() as connection:
            for first in range(1, last + 1, 50):
                await connection.execute(COPY, SMALL, first, min(first + 49, last))
    await bench.execute("seeded", "VACUUM ANALYZE")
    turns = [await large_turn(bench, records) for _ in range(LARGE_REPEATS)]
    bare, ours, quiet, beside = map(statistics.median, zip(*turns, strict=True))
    return [
        row(f"Ledger purge of {records:,} records, against a bare DELETE", bare, ours, "s"),
        row("Another tenant's p99 write time during that purge", quiet, beside, "ms"),
    ]


async def large_turn(bench, records):
    async with bench.ledger("bare", "seeded") as ledger, ledger.database.connection() as connection:
        scope = await connection.fetchval("SELECT id FROM delenda.memory_scopes")
        start = time.perf_counter()
        tag = await connection.execute(
            "DELETE FROM delenda.memory_payloads WHERE scope = $1", scope
        )
        bare = time.perf_counter() - start
        assert tag == f"DELETE {records}"
    async with bench.ledger("purged", "seeded") as ledger:
        ours = await timed_purge(await MemoryWriter.open(ledger, BIG), records)
    async with bench.ledger("beside", "seeded") as ledger:
        big = await MemoryWriter.open(ledger, BIG)
        neighbour = await MemoryWriter.open(ledger, MemoryScope("another", "user"))
        await p99_while(neighbour, asyncio.sleep(0.5))
        quiet = await p99_while(neighbour, asyncio.sleep(QUIET_SECONDS))
        beside = await p99_while(neighbour, timed_purge(big, records))
    return bare, ours, quiet, beside


async def measure(records=LARGE):
    with (
        tempfile.TemporaryDirectory() as folder,
        PostgresServer(Path(folder) / "postgres", major=15) as server,
    ):
        bench = Bench(server, Path(folder))
        return await against_protoprompt(bench) + await large_purge(bench, records)


if __name__ == "__main__":
    report(asyncio.run(measure(*map(int, sys.argv[1:]))))
