"""The servers and workers of a run, each a real process on loopback."""

import asyncio
import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg

from delenda import Delenda
from delenda.engine.setup import set_up
from delenda.model.environment import Environment
from delenda.service.local.postgres import PostgresServer
from delenda.service.local.process import LOOPBACK, Child, free_port, port_is_open, run_blocking
from delenda.service.local.temporal import TemporalServer
from support.store_servers import RedisServer, Server

WORKERS = 3

_POSTGRES = {"fsync": "on", "max_connections": "300", "wal_keep_size": "256MB"}

_CONFIG = """
journal = "./journal"

# A recheck would mend a fault before it was counted.
recheck.for_days = 0

# With a fault every few seconds, the default of 60 would leave most of a run idle.
retry.max_backoff_seconds = 5
"""

_POOLER = """
[databases]
app = host={host} port={app.port} dbname=postgres user={app.username} password={app.password}
[pgbouncer]
listen_addr = {host}
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 50
max_client_conn = 200
server_login_retry = 1
"""


class Pooler(Server):
    """PgBouncer in transaction mode. Delenda goes through it, and the host's writers do not."""

    def __init__(self, folder, app):
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        assert program, "install PgBouncer"
        self.port, settings = free_port(), folder / "pgbouncer.ini"
        self.url = f"postgresql://app@{LOOPBACK}:{self.port}/app"
        text = _POOLER.format(host=LOOPBACK, port=self.port, app=urlsplit(app.url()))
        settings.write_text(text + ("user = nobody\n" if os.geteuid() == 0 else ""))
        self.child = Child("PgBouncer", [program, settings], log=folder / "pgbouncer.log")

    def ready(self):
        return port_is_open(self.port)


class Worker(Server):
    def __init__(self, stack, number):
        self.port, self.frozen_now = free_port(), False
        # With -P, this folder's modules cannot shadow the library's.
        program = ["-m", "delenda"] if stack.release else ["-P", Path(__file__).with_stem("worker")]
        self.child = Child(
            f"Worker {number}",
            [sys.executable, *program, "worker", "--metrics-port", str(self.port)],
            log=stack.folder / f"worker{number}.log",
            env=stack.environment(),
            cwd=stack.folder,
        )

    def ready(self):
        return not self.frozen_now and port_is_open(self.port)


class Stack:
    """`release` is the folder of an installed release, which then sets up and runs the workers."""

    def __init__(self, folder, scenario, release=None):
        self.folder = folder = Path(folder).resolve()
        self.scenario, self.release = scenario, release
        self.ledger = PostgresServer(folder / "ledger", settings=_POSTGRES)
        self.app = PostgresServer(folder / "app", settings=_POSTGRES)
        self.temporal = TemporalServer(folder / "temporal")
        self.redis = RedisServer(folder / "redis", "--appendfsync", "always")
        self.third = scenario.ThirdStore(folder)
        self.pooler = None
        self.workers = []
        self.edits = itertools.cycle(scenario.EDITS)
        self.traps = folder / "traps"
        self.traps.mkdir()

    def __enter__(self):
        with ExitStack() as undo:
            undo.push(self)
            servers = [self.ledger, self.app, self.temporal, self.redis, self.third]
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda server: server.start(), servers))
            self.pooler = Pooler(self.folder, self.app).start()
            run_blocking(self._set_up())
            undo.pop_all()
        return self

    def __exit__(self, *_):
        for server in filter(None, (self.temporal, self.redis, self.third, self.pooler)):
            server.kill()
        for server in (self.ledger, self.app):
            server.stop()  # Killed, it would leave its shared memory behind.

    async def _set_up(self):
        self.settings = Environment(
            database_url=self.ledger.url(),
            keys_dir=self.folder / "keys",
            config_path=self.folder / "delenda.toml",
            temporal_address=self.temporal.address,
        )
        app = self.app.url() if self.release else self.pooler.url  # The release knows no poolers.
        stores = self.scenario.CONFIG.format(app=app, redis=self.redis.url, third=self.third)
        self.settings.config_path.write_text(_CONFIG + stores)
        await execute(self.app, self.scenario.SCHEMA)
        if self.release:
            await self.python("-m", "delenda", "setup")
        else:
            await set_up(self.settings)

    def environment(self):
        ours = ("DELENDA_", "TEMPORAL_", "OTEL_", "PYTHONPATH")
        return {k: v for k, v in os.environ.items() if not k.startswith(ours)} | {
            "DELENDA_DATABASE_URL": self.settings.database_url,
            "DELENDA_KEYS_DIR": str(self.settings.keys_dir),
            "TEMPORAL_ADDRESS": self.settings.temporal_address,
            "NO_PROXY": LOOPBACK,
            **({"PYTHONPATH": str(self.release)} if self.release else {}),
        }

    async def python(self, *arguments, input=None):
        """The output of a program that runs with the same Delenda as the workers."""
        options = {"env": self.environment(), "cwd": self.folder, "text": True, "input": input}
        return await asyncio.to_thread(
            subprocess.check_output, [sys.executable, *arguments], **options
        )

    def reconfigure(self, old, new):
        path = self.settings.config_path
        draft, text = path.with_suffix(".draft"), path.read_text()
        assert text.count(old) == 1, old
        draft.write_text(text.replace(old, new))
        draft.replace(path)

    def client(self):
        return Delenda.connect(
            database_url=self.settings.database_url,
            keys_dir=self.settings.keys_dir,
            config=self.settings.config_path,
            temporal_address=self.settings.temporal_address,
            actor="chaos",
        )

    @asynccontextmanager
    async def working(self, workers=WORKERS):
        """Workers that are started again whenever they end, as a deployment would do."""
        self.workers = [Worker(self, number) for number in range(1, workers + 1)]

        async def supervise():
            while True:
                await asyncio.sleep(0.5)
                for worker in self.workers:
                    worker.child.start()

        supervisor = asyncio.create_task(supervise())
        try:
            await asyncio.gather(*(asyncio.to_thread(worker.start) for worker in self.workers))
            yield
        finally:
            supervisor.cancel()
            while self.workers:
                self.workers.pop().kill()


async def execute(server, statement):
    connection = await asyncpg.connect(server.url())
    try:
        await connection.execute(statement)
    finally:
        connection.terminate()
