"""The servers and workers of a run, each a real process on loopback."""

import asyncio
import base64
import os
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import asyncpg

from chaos import service
from delenda import Delenda
from delenda.model.settings import Settings
from delenda.service.local.postgres import PostgresServer
from delenda.service.local.process import LOOPBACK, Child, free_port, port_is_open, run_blocking
from delenda.service.local.temporal import TemporalServer
from delenda.service.setup import set_up
from support.store_servers import RedisServer, Server

WORKERS = 3

_POSTGRES = {"fsync": "on", "max_connections": "300"}

# With no foreign keys, only the guard can refuse a late child.
_TABLES = """
CREATE TABLE conversations (id text PRIMARY KEY, tenant_id text, user_id text, thread_id text);
CREATE TABLE messages (id text PRIMARY KEY, conversation_id text);
CREATE TABLE attachments (id text PRIMARY KEY, message_id text);
CREATE INDEX ON conversations (tenant_id, user_id);
CREATE INDEX ON messages (conversation_id);
CREATE INDEX ON attachments (message_id);
"""

_CONFIG = """
journal = "./journal"

# A recheck would mend a fault before it was counted.
recheck.for_days = 0

[stores.app]
kind = "postgres"
url = "{app}"
tables.conversations = {{ tenant = "tenant_id", user = "user_id", thread = "thread_id" }}
tables.messages.via = {{ table = "conversations", on = {{ conversation_id = "id" }} }}
tables.attachments.via = {{ table = "messages", on = {{ message_id = "id" }} }}

[stores.cache]
kind = "redis"
url = "{redis}"
keys = ["chat:{{tenant}}:{{user}}:{{thread}}:*"]
ids_never_contain = ":"

[stores.billing]
kind = "http"
url = "{http}"
secret = "whsec_{secret}"
owners = ["tenant", "user", "thread"]
"""


class HttpService(Server):
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.database = folder / "service.db"
        with service.connect(self.database) as db:
            db.executescript(service.SCHEMA)
        command = [sys.executable, "-I", service.__file__, str(self.port), self.database]
        self.child = Child("The HTTP service", command, log=folder / "service.log")

    def ready(self):
        return port_is_open(self.port)


class Worker(Server):
    def __init__(self, settings, number):
        self.port, folder = free_port(), settings.config_path.parent
        self.frozen_now = False
        ours = ("DELENDA_", "TEMPORAL_", "OTEL_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)} | {
            "DELENDA_DATABASE_URL": settings.database_url,
            "DELENDA_KEYS_DIR": str(settings.keys_dir),
            "TEMPORAL_ADDRESS": settings.temporal_address,
            "NO_PROXY": LOOPBACK,
        }
        self.child = Child(
            f"Worker {number}",
            [sys.executable, "-m", "delenda", "worker", "--metrics-port", str(self.port)],
            log=folder / f"worker{number}.log",
            env=environment,
            cwd=folder,
        )

    def ready(self):
        return not self.frozen_now and port_is_open(self.port)


class Stack:
    def __init__(self, folder):
        self.folder = folder = Path(folder).resolve()
        self.ledger = PostgresServer(folder / "ledger", settings=_POSTGRES)
        self.app = PostgresServer(folder / "app", settings=_POSTGRES)
        self.temporal = TemporalServer(folder / "temporal")
        self.redis = RedisServer(folder / "redis", "--appendfsync", "always")
        self.http = HttpService(folder)
        self.servers = [self.ledger, self.app, self.temporal, self.redis, self.http]
        self.workers = []

    def __enter__(self):
        with ExitStack() as undo:
            undo.push(self)
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda server: server.start(), self.servers))
            run_blocking(self._set_up())
            undo.pop_all()
        return self

    def __exit__(self, *_):
        for server in (self.temporal, self.redis, self.http):
            server.kill()
        for server in (self.ledger, self.app):
            server.stop()  # Killed, it would leave its shared memory behind.

    async def _set_up(self):
        self.settings = Settings(
            database_url=self.ledger.url(),
            keys_dir=self.folder / "keys",
            config_path=self.folder / "delenda.toml",
            temporal_address=self.temporal.address,
        )
        secret = base64.b64encode(secrets.token_bytes(32)).decode()
        urls = {"app": self.app.url(), "redis": self.redis.url, "http": self.http.url}
        self.settings.config_path.write_text(_CONFIG.format(secret=secret, **urls))
        await execute(self.app, _TABLES)
        await set_up(self.settings)

    def client(self):
        return Delenda.connect(
            database_url=self.settings.database_url,
            keys_dir=self.settings.keys_dir,
            config=self.settings.config_path,
            temporal_address=self.settings.temporal_address,
            actor="chaos",
        )

    @asynccontextmanager
    async def working(self):
        """Workers that are started again whenever they end, as a deployment would do."""
        self.workers = [Worker(self.settings, number) for number in range(1, WORKERS + 1)]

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
