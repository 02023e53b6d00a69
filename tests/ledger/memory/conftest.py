import asyncio
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID, uuid4

import pytest

from delenda.ledger.memory import jobs
from delenda.ledger.memory.extraction import Extractor
from delenda.ledger.memory.writer import MemoryWriter
from delenda.model.target import MemoryScope
from delenda.stores.base import Job
from delenda.stores.ledger import LedgerStore


class Memory:
    """The ledger without Temporal. Its requests take the store through the steps by hand."""

    def __init__(self, ledger):
        self.ledger = ledger
        self.store = LedgerStore(ledger)

    async def writer(self, user="ann", thread=None, tenant="acme", **options):
        return await MemoryWriter.open(self.ledger, MemoryScope(tenant, user, thread), **options)

    async def sql(self, query, *arguments):
        async with self.ledger.database.connection() as connection:
            return await connection.fetch(query, *arguments)

    async def value(self, query, *arguments):
        return (await self.sql(query, *arguments))[0][0]

    async def begin(self, job, max_attempts=5):
        return await jobs.begin(self.ledger, UUID(job.job_id), max_attempts)

    async def extract(self, attempt, **functions):
        with ThreadPoolExecutor(1) as threads:
            await jobs.finish(attempt, await Extractor(threads, **functions).batches(attempt))

    async def work(self, job, **functions):
        await self.extract(await self.begin(job), **functions)
        return job

    async def accept(self, target):
        job = Job(target=target, operation_id=str(uuid4()))
        await self.sql(
            """INSERT INTO delenda.requests (
                id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
                received_at, due_at, generation, stores, sweep_at
            ) VALUES ($1, $2, $1, '', $3, $4, '', '', false, now(), now(),
                      delenda.generation($4), '{}', now())""",
            job.request_id,
            job.operation_id,
            target.kind,
            self.ledger.path(target),
        )
        return job

    async def fence(self, target):
        job = await self.accept(target)
        await self.store.fence(job)
        await self.store.drain(job)
        return job

    async def finish(self, job, reopen=False):
        purged = await self.store.purge(job)
        assert sum((await self.store.readback(job)).values()) == 0
        if job.target.kind != "source":
            await self.sql(
                """INSERT INTO delenda.generations AS g VALUES ($1, 1)
                ON CONFLICT (path) DO UPDATE SET deletions = g.deletions + 1""",
                self.ledger.path(job.target),
            )
        await self.sql(
            """UPDATE delenda.requests SET state = 'completed', completed_at = now(),
            outcome = 'erased', next_generation = 0, sweep_at = NULL WHERE id = $1""",
            job.request_id,
        )
        if reopen:
            await self.store.lift(job)
        return purged.counts

    async def delete(self, target, reopen=False):
        return await self.finish(await self.fence(target), reopen)

    async def cancel(self, job):
        await self.sql(
            "UPDATE delenda.requests SET state = 'cancelled', sweep_at = NULL WHERE id = $1",
            job.request_id,
        )
        await self.store.lift(job)

    async def hold(self, target):
        await self.sql(
            """INSERT INTO delenda.holds (id, kind, path, fingerprint, sealed_target, placed_by)
            VALUES (gen_random_uuid(), $1, $2, '', '', 'test')""",
            target.kind,
            self.ledger.path(target),
        )


@pytest.fixture
async def memory(ledger):
    memory = Memory(ledger)
    await memory.store.setup()
    return memory


@pytest.fixture
def memory_on():
    return Memory


@pytest.fixture
def in_dump(postgres, ledger_settings):
    """`await in_dump(*markers)` gives those that a dump of the ledger holds, in any spelling."""

    async def find(*markers):
        command = [postgres.bin / "pg_dump", "--data-only", ledger_settings.database_url]
        dump = await asyncio.to_thread(subprocess.check_output, command, text=True)
        return [
            marker
            for marker in markers
            if any(form in dump for form in (marker, marker.encode().hex(), json.dumps(marker)))
        ]

    return find
