"""Recall in one large scope, before and after the other scopes grow tenfold.

    python benchmarks/recall.py [RECORDS_IN_THE_SCOPE]

Words follow Zipf's law, and every scope draws on the same ones. A query is three words of one
stored record, so it has an answer. Each figure is a median, and its baseline is the same query
before the growth.
"""

import asyncio
import itertools
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from figures import report, row

from delenda.ledger.ledger import Ledger, set_up_ledger
from delenda.ledger.memory.writer import MemoryWriter
from delenda.model.environment import Environment
from delenda.model.target import MemoryScope
from delenda.service.local.postgres import PostgresServer
from delenda.stores.ledger import LedgerStore

RECORDS = 100_000
DIMENSIONS = 64
BATCH = 2_000
QUERIES = 15

WORDS = [f"w{rank}" for rank in range(1, 20_001)]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def vector(rng):
    return [rng.random() - 0.5 for _ in range(DIMENSIONS)]


async def fill(writer, rng, records):
    for first in range(0, records, BATCH):
        await writer.remember_many(
            {
                "content": " ".join(rng.choices(WORDS, cum_weights=WEIGHTS, k=12)),
                "source_id": f"source-{n // 10}",
                "origin": ("user", "observed", "assistant")[n % 3],
                "embedding": vector(rng),
            }
            for n in range(first, min(first + BATCH, records))
        )


async def add_scopes(ledger, rng, users, records):
    for user in users:
        writer = await MemoryWriter.open(ledger, MemoryScope("acme", f"other-{user}"))
        await fill(writer, rng, records)
    async with ledger.database.connection() as connection:
        await connection.execute("VACUUM ANALYZE")


async def queries(writer):
    rng = random.Random(2)
    stored = [set(record.content.split()) for record in (await writer.read_scope()).records]

    def three_of(words):
        shared = [sorted(record.intersection(words)) for record in stored]
        enough = [each for each in shared if len(each) >= 3]
        return [" ".join(rng.sample(each, 3)) for each in rng.sample(enough, QUERIES)]

    rare, common = WORDS[300:3000], WORDS[10:30]
    return {
        "three rare words": [(text,) for text in three_of(rare)],
        "three common words": [(text,) for text in three_of(common)],
        f"words and a {DIMENSIONS}-number vector": [(text, vector(rng)) for text in three_of(rare)],
    }


async def medians(writer):
    found = {}
    for kind, asked in (await queries(writer)).items():
        times = []
        for query in asked:
            await writer.recall(*query)
            start = time.perf_counter()
            recalled = await writer.recall(*query)
            times.append((time.perf_counter() - start) * 1000)
            assert recalled.known
        found[kind] = statistics.median(times)
    return found


async def measure(records=RECORDS):
    rng = random.Random(1)
    with (
        tempfile.TemporaryDirectory() as folder,
        PostgresServer(Path(folder) / "postgres") as server,
    ):
        settings = Environment(server.url(), Path(folder) / "keys", Path(folder) / "none")
        await set_up_ledger(settings)
        ledger = await Ledger.open(settings)
        try:
            await LedgerStore(ledger).setup()
            writer = await MemoryWriter.open(ledger, MemoryScope("acme", "measured"))
            await fill(writer, rng, records)
            await add_scopes(ledger, rng, range(5), records // 10)
            before = await medians(writer)
            await add_scopes(ledger, rng, range(5, 50), records // 10)
            after = await medians(writer)
        finally:
            await ledger.close()
    growth = f"as other scopes grow from {records // 2:,} to {records * 5:,}"
    return [
        row(f"Recall of {kind} among {records:,}, {growth}", before[kind], after[kind], "ms")
        for kind in before
    ]


if __name__ == "__main__":
    report(asyncio.run(measure(*map(int, sys.argv[1:]))))
