"""Whole requests, from acceptance to signed receipt, each measure beside its baseline.

    python benchmarks/deletions.py [--scale 0.1] [PART ...]

One PostgreSQL, one Temporal dev server, one worker process, the ledger, one table and a journal.
`--scale` multiplies the sizes of the imports, the history, the crowd and the recheck, and
the turns of `single`.
"""

import argparse
import asyncio
import math
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import no_op
import uncoalesced_worker
from figures import report, row
from installation import AT_ONCE, cpu_seconds, median_ms, medians, milliseconds, process, rate, site
from temporalio.client import Client

from delenda import Target
from delenda.service.local.process import free_port
from delenda.service.local.stack import LocalStack

BULK, PAST, WAITING, LARGE = 10_000, 1_000_000, 10_000, 100_000
TURNS = 5
RESTING_SECONDS = 60

# Copies of one real request under other keys, with all that it left behind.
AGE = """
CREATE TEMP TABLE past AS
SELECT gen_random_uuid() AS id, md5(n::text) AS key FROM generate_series(1, {count}) AS n;
CREATE TEMP TABLE model AS SELECT * FROM delenda.requests WHERE state = 'completed' LIMIT 1;
SET session_replication_role = replica;
INSERT INTO delenda.requests (
    id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
    received_at, due_at, generation, state, stores, completed_at, outcome, next_generation
)
SELECT past.id, key, past.id, command, kind, split_part(path, '/', 1) || '/' || key || '/',
       fingerprint, sealed_target, reopen, received_at, due_at, 0, state, stores,
       completed_at - interval '1 year', outcome, 1
FROM past, model;
INSERT INTO delenda.receipts
SELECT past.id, 1, jws FROM past, delenda.receipts JOIN model ON request_id = model.id;
INSERT INTO delenda.events (request_id, run, kind, journaled)
SELECT id, 1, kind, true FROM past, unnest(ARRAY['accepted', 'purge_started', 'completed']) AS kind;
INSERT INTO delenda.generations
SELECT split_part(path, '/', 1) || '/' || key || '/', 1 FROM past, model;
CREATE TEMP TABLE claimed AS SELECT gen_random_uuid() AS id FROM past, generate_series(1, 2);
INSERT INTO delenda_guard.claims (id) SELECT id FROM claimed;
INSERT INTO delenda_guard.purges SELECT id, 1, '{{}}' FROM claimed;
INSERT INTO delenda_guard.fences
SELECT sha256(uuid_send(id)), ARRAY[id], hashtext(id::text) FROM claimed;
RESET session_replication_role;
"""
# Every request waits for the person. Those for a whole user wait for the dead store too.
OBSTACLES = """
[stores.paper]
kind = "manual"
[stores.dead]
kind = "postgres"
url = "postgresql://nobody@127.0.0.1:{port}/dead"
tables.notes = {{ tenant = "tenant", user = "usr" }}
"""
# The kernel's own count for a child would start from the size of this process.
WITH_PEAK = """
import atexit, pathlib, sys
from delenda.service.cli import main
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text(), file=sys.stderr))
main()
"""


@asynccontextmanager
async def no_op_workflow(stack):
    """Yields a function that runs the baseline's workflow once."""
    temporal = await Client.connect(stack.temporal.address)

    async def six(_):
        await temporal.execute_workflow("six", id=str(uuid.uuid4()), task_queue=no_op.QUEUE)

    with process(no_op.__file__, stack.temporal.address):
        await rate(six, range(AT_ONCE))
        yield six


async def single(stack, root, scale):
    turns = range(math.ceil(TURNS * min(scale, 1)))
    async with no_op_workflow(stack) as six, site(stack, root) as one:
        rates = [
            (await rate(six, range(96)), await rate(one.delete, await one.users(256)))
            for _ in turns
        ]
        times = [
            (await median_ms(six, range(3)), await median_ms(one.delete, await one.users(11)))
            for _ in turns
        ]
    return [
        row("Single requests, 32 at a time", *medians(rates), "a second"),
        row("Median time of one request", *medians(times), "ms"),
    ]


async def bulk(stack, root, scale):
    count = round(BULK * scale)
    async with site(stack, root) as small:
        await small.import_users(count // 10)
        usual = small.peak_megabytes()
    async with no_op_workflow(stack) as six, site(stack, root) as large:
        rates = [(await rate(six, range(96)), count / await large.import_users(count))]
        peak = large.peak_megabytes()
        for _ in range(2):
            rates.append((await rate(six, range(96)), count / await large.import_users(count)))
    return [
        row(f"Import of {count:,} users", *medians(rates), "a second"),
        row("Worker memory at ten times the requests", usual, peak, "MiB"),
    ]


async def turn(stack, one, count=96):
    """Requests a second, and the worker's and PostgreSQL's milliseconds of CPU for each."""
    users, pids = await one.users(count), (one.worker.pid, stack.postgres.pid)
    before = {pid: cpu_seconds(pid) for pid in pids}
    speed = await rate(one.delete, users)
    return speed, *((cpu_seconds(pid) - before[pid]) * 1000 / count for pid in pids)


async def coalescing(stack, root, scale):
    """A worker that coalesces steps against one that does not: medians of three turns each."""
    async with site(stack, root, [uncoalesced_worker.__file__]) as alone, site(stack, root) as ours:
        turns = [(await turn(stack, alone), await turn(stack, ours)) for _ in range(3)]
    sides = [medians(side) for side in zip(*turns, strict=True)]
    names = ("requests", "the worker's CPU", "PostgreSQL's CPU")
    units = ("a second", "ms a request", "ms a request")
    return [
        row(f"With coalescing against without: {name}", *figures)
        for name, *figures in zip(names, *sides, units, strict=True)
    ]


async def aged(stack, root, scale):
    count = round(PAST * scale)
    async with site(stack, root) as fresh, site(stack, root) as old:
        await old.database.execute(AGE.format(count=count))
        for each in (fresh, old):
            await each.database.execute("VACUUM ANALYZE")
        await old.database.execute("CHECKPOINT")
        turns = [
            (await milliseconds(fresh.delete, a), await milliseconds(old.delete, b))
            for a, b in zip(await fresh.users(101), await old.users(101), strict=True)
        ]
    return [row(f"One request with {count:,} past deletions", *medians(turns), "ms")]


async def until_only_obstacles_remain(one, target):
    operation_id = (await one.client.delete(target)).operation_id
    async for status in one.client.watch(operation_id, timeout=600):
        if status.stores[1].state == "completed" or status.state == "blocked":
            return operation_id
    raise AssertionError(status)


async def waiting(stack, root, scale):
    """Half of the crowd waits for a person, and half for a dead store as well."""
    count, obstacles = round(WAITING * scale), OBSTACLES.format(port=free_port())

    async def join(numbered):
        number, user = numbered
        whole, thread = Target.for_user(user, "acme"), Target.for_thread(user, "chat", "acme")
        await until_only_obstacles_remain(crowded, whole if number % 2 else thread)

    async def time_of(one, other):
        async def delete(user):
            id = await until_only_obstacles_remain(one, Target.for_thread(user, "chat", "acme"))
            await one.client.ack(id, "paper")
            assert (await one.client.wait(id, timeout=600)).state == "completed"

        with other.frozen():
            return await median_ms(delete, await one.users(5))

    async with site(stack, root) as empty, site(stack, root) as crowded:
        for each in (empty, crowded):
            config = each.folder / "delenda.toml"
            config.write_text(config.read_text() + obstacles)
        await rate(join, list(enumerate(await crowded.users(count))))
        blocked = "SELECT count(*) FROM delenda.requests WHERE state = 'blocked'"
        while await crowded.database.fetchval(blocked) < count // 2:
            await asyncio.sleep(1)
        before = [cpu_seconds(each.worker.pid) for each in (empty, crowded)]
        await asyncio.sleep(RESTING_SECONDS)
        shares = [
            (cpu_seconds(each.worker.pid) - start) * 100 / RESTING_SECONDS
            for each, start in zip((empty, crowded), before, strict=True)
        ]
        turns = [(await time_of(empty, crowded), await time_of(crowded, empty)) for _ in range(9)]
    return [
        row(f"A new request with {count:,} waiting, against none", *medians(turns), "ms"),
        row("The worker's CPU meanwhile, against idle", *shares, "% of a core"),
    ]


async def import_memory(stack, root, scale):
    """Only the accepting is measured, so the worker is kept from starting on the requests."""
    count, peaks = round(LARGE * scale), []
    async with site(stack, root) as one:
        one.worker.kill()
        for rows in (count // 10, count):
            file = one.file_of(f"user-{n}-of-{rows}" for n in range(rows))
            command = [sys.executable, "-c", WITH_PEAK, "import", file]
            done = subprocess.run(
                command, cwd=one.folder, env=one.environment, check=True, capture_output=True
            )
            assert f"Accepted: {rows:,}." in done.stdout.decode()
            peaks.append(int(done.stderr.split(b"VmHWM:")[1].split()[0]) / 1024)
    return [row(f"Peak memory to import {count:,} rows, against a tenth", *peaks, "MiB")]


async def recheck(stack, root, scale):
    count = round(LARGE * scale)

    async def seconds(one, requests):
        began = time.perf_counter()
        found = await one.client.recheck()
        assert found.model_dump(exclude_defaults=True) == {"checked": requests}
        return time.perf_counter() - began

    async with site(stack, root) as small, site(stack, root) as large:
        sizes = [(small, count // 10), (large, count)]
        for each, requests in sizes:
            await each.import_users(requests - AT_ONCE)  # a new site has warmed up with those
            await each.database.execute("VACUUM ANALYZE")
        turns = [[await seconds(*size) for size in sizes] for _ in range(3)]
    return [row(f"A recheck of {count:,} requests, against a tenth", *medians(turns), "s")]


PARTS = {
    part.__name__: part
    for part in (single, coalescing, bulk, aged, waiting, import_memory, recheck)
}


async def measure(parts=PARTS, scale=1):
    """Each part has servers of its own, so that none inherits another's workflows."""
    rows = []
    for part in parts:
        with tempfile.TemporaryDirectory() as name, LocalStack(Path(name) / "stack") as stack:
            rows += await PARTS[part](stack, Path(name), scale)
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--scale", type=float, default=1, help="from 0.01; 1 is the full size")
    options = parser.parse_args()
    if options.scale < 0.01 or not set(options.parts) <= set(PARTS):
        parser.error(f"give a scale of 0.01 or more, and parts from {', '.join(PARTS)}")
    for part in options.parts or PARTS:
        report(asyncio.run(measure([part], options.scale)))
