"""What the benchmarks of whole requests share: a ledger, one table, a journal and a worker."""

import asyncio
import itertools
import os
import signal
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import asyncpg
import psutil

from delenda import Delenda, Target
from delenda.engine.setup import set_up
from delenda.model.environment import Environment

ROWS_EACH, AT_ONCE = 20, 32

CONFIG = """
journal = "./journal"
[stores.app]
kind = "postgres"
url = "{url}"
[stores.app.tables.notes]
tenant = "tenant"
user = "usr"
thread = "thread"
"""
TABLE = """
CREATE TABLE notes (tenant text, usr text, body text, thread text DEFAULT 'chat');
CREATE INDEX ON notes (tenant, usr)
"""
FILL = """
INSERT INTO notes SELECT 'acme', usr, 'hello' FROM unnest($1::text[]) AS usr, generate_series(1, $2)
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
        file = self.file_of(users)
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

    def file_of(self, users):
        file = self.folder / "users.csv"
        file.write_text("tenant,user\n" + "".join(f"acme,{user}\n" for user in users))
        return file

    @contextmanager
    def frozen(self):
        """Keep this site's worker from taking CPU time, while another has its turn."""
        self.worker.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.worker.send_signal(signal.SIGCONT)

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
async def site(stack, root, program=("-m", "delenda", "worker")):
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
    await set_up(Environment(url, stack.keys_dir, config))
    environment = os.environ | stack.environment() | {"DELENDA_DATABASE_URL": url}
    options = {"cwd": folder, "env": environment, "stderr": subprocess.DEVNULL}
    with process(*program, **options) as worker:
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


def cpu_seconds(pid):
    """Of a process and all of its children, those that have ended too."""
    parent, total = psutil.Process(pid), 0
    for each in (parent, *parent.children()):
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


def medians(turns):
    """Of each figure, from one tuple of figures for each turn."""
    return [statistics.median(figures) for figures in zip(*turns, strict=True)]
