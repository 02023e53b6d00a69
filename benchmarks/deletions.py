"""Whole requests, from acceptance to signed receipt, against a workflow of six no-op activities.

    python benchmarks/deletions.py [single] [bulk] [aged]

One PostgreSQL, one Temporal dev server, one worker process, the ledger, one table and a journal.
"""

import asyncio
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import asyncpg
import no_op
from figures import report, row
from temporalio.client import Client

from delenda import Delenda, Target
from delenda.model.settings import Settings
from delenda.service.local.stack import LocalStack
from delenda.service.setup import set_up

ROWS_EACH, AT_ONCE, BULK, PAST = 20, 32, 10_000, 1_000_000

CONFIG = """
journal = "./journal"
[stores.app]
kind = "postgres"
url = "{url}"
[stores.app.tables.notes]
tenant = "tenant"
user = "usr"
"""
TABLE = "CREATE TABLE notes (tenant text, usr text, body text); CREATE INDEX ON notes (tenant, usr)"
FILL = """
INSERT INTO notes SELECT 'acme', usr, 'hello' FROM unnest($1::text[]) AS usr, generate_series(1, $2)
"""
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
INSERT INTO delenda_guard.fences SELECT sha256(uuid_send(id)), ARRAY[id] FROM claimed;
RESET session_replication_role;
"""

user_numbers = itertools.count()


@dataclass
class Site:
    client: Delenda
    database: asyncpg.Connection
    folder: Path
    environment: dict
    worker: subprocess.Popen

    async def users(self, count):
        users = [f"user-{next(user_numbers)}" for _ in range(count)]
        await self.database.execute(FILL, users, ROWS_EACH)
        return users

    async def delete(self, user):
        accepted = await self.client.delete(Target.for_user(user, tenant="acme"))
        status = await self.client.wait(accepted.operation_id, timeout=120)
        assert (status.state, status.stores[1].deleted) == ("completed", ROWS_EACH), status

    async def import_users(self, count):
        """Seconds from starting `delenda import` until every receipt is signed."""
        users = await self.users(count)
        await self.database.execute("ANALYZE notes")
        file = self.folder / "users.csv"
        file.write_text("tenant,user\n" + "".join(f"acme,{user}\n" for user in users))
        receipts = "SELECT count(*) FROM delenda.receipts"
        before, began = await self.database.fetchval(receipts), time.perf_counter()
        command = [sys.executable, "-m", "delenda", "import", file, "--wait"]
        subprocess.run(
            command, cwd=self.folder, env=self.environment, check=True, capture_output=True
        )
        seconds = time.perf_counter() - began
        assert await self.database.fetchval(receipts) - before == count
        left = await self.database.fetchval(
            "SELECT count(*) FROM notes WHERE usr = ANY ($1)", users
        )
        assert left == 0
        return seconds

    def peak_megabytes(self):
        status = Path(f"/proc/{self.worker.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def process(*arguments, **options):
    with subprocess.Popen([sys.executable, *arguments], **options) as running:
        try:
            yield running
        finally:
            running.kill()


@asynccontextmanager
async def site(stack, root):
    name = f"site_{uuid.uuid4().hex}"
    folder, url = root / name, stack.postgres.url(name)
    folder.mkdir()
    admin = await asyncpg.connect(stack.database_url)
    await admin.execute(f"CREATE DATABASE {name}")
    await admin.close()
    database = await asyncpg.connect(url)
    await database.execute(TABLE)
    config = folder / "delenda.toml"
    config.write_text(CONFIG.format(url=url))
    await set_up(Settings(url, stack.keys_dir, config))
    environment = os.environ | stack.environment() | {"DELENDA_DATABASE_URL": url}
    options = {"cwd": folder, "env": environment, "stderr": subprocess.DEVNULL}
    with process("-m", "delenda", "worker", **options) as worker:
        async with Delenda.connect(
            database_url=url,
            keys_dir=stack.keys_dir,
            config=config,
            temporal_address=stack.temporal.address,
        ) as client:
            ready = Site(client, database, folder, environment, worker)
            await rate(ready.delete, await ready.users(AT_ONCE))
            yield ready
    await database.close()


async def rate(work, items):
    waiting = iter(items)

    async def keep_going():
        for item in waiting:
            await work(item)

    began = time.perf_counter()
    await asyncio.gather(*(keep_going() for _ in range(AT_ONCE)))
    return len(items) / (time.perf_counter() - began)


async def milliseconds(work, item):
    began = time.perf_counter()
    await work(item)
    return (time.perf_counter() - began) * 1000


async def median_ms(work, items):
    return statistics.median([await milliseconds(work, item) for item in items])


async def baseline(stack):
    temporal = await Client.connect(stack.temporal.address)

    async def six(_):
        await temporal.execute_workflow("six", id=str(uuid.uuid4()), task_queue=no_op.QUEUE)

    with process(no_op.__file__, stack.temporal.address):
        await rate(six, range(AT_ONCE))
        return await rate(six, range(160)), await median_ms(six, range(21))


async def measure(parts=("single", "bulk", "aged")):
    rows = []
    with tempfile.TemporaryDirectory() as name, LocalStack(Path(name) / "stack") as stack:
        root = Path(name)
        six_rate, six_ms = await baseline(stack)
        if "single" in parts:
            async with site(stack, root) as one:
                ours = await rate(one.delete, await one.users(480))
                rows.append(row("Single requests, 32 at a time", six_rate, ours, "a second"))
                ours = await median_ms(one.delete, await one.users(61))
                rows.append(row("Median time of one request", six_ms, ours, "ms"))
        if "bulk" in parts:
            async with site(stack, root) as small:
                await small.import_users(BULK // 10)
                usual = small.peak_megabytes()
            async with site(stack, root) as large:
                ours = BULK / await large.import_users(BULK)
                rows.append(row(f"Import of {BULK:,} users", six_rate, ours, "a second"))
                peak = large.peak_megabytes()
                rows.append(row("Worker memory at ten times the requests", usual, peak, "MiB"))
        if "aged" in parts:
            async with site(stack, root) as fresh, site(stack, root) as aged:
                await aged.database.execute(AGE.format(count=PAST))
                for each in (fresh, aged):
                    await each.database.execute("VACUUM ANALYZE")
                await aged.database.execute("CHECKPOINT")
                pairs = zip(await fresh.users(101), await aged.users(101), strict=True)
                turns = [
                    (await milliseconds(fresh.delete, a), await milliseconds(aged.delete, b))
                    for a, b in pairs
                ]
                medians = map(statistics.median, zip(*turns, strict=True))
                rows.append(row(f"One request with {PAST:,} past deletions", *medians, "ms"))
    return rows


if __name__ == "__main__":
    report(asyncio.run(measure(*([sys.argv[1:]] if sys.argv[1:] else []))))
