"""The scenario `chat`: tenants, users and threads in four stores, mapped as the release could."""

import asyncio
import base64
import json
import secrets
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from chaos import plan, service, writers
from chaos.writers import DRIVER_ERRORS
from delenda import MemoryScope, Target
from delenda.service.local.process import LOOPBACK, Child, free_port, port_is_open
from support.store_servers import Server

TABLES = ("conversations", "messages", "attachments")
AWAITED = ("redis", "http")
STRADDLED = TABLES + AWAITED
LEASE_SECONDS = 6

SHAPES = {
    "user": 20,
    "thread": 8,
    "reopen": 6,
    "tenant": 2,
    "user twice": 3,
    "user and thread": 3,
    "tenant and user": 1,
    **dict.fromkeys(plan.MEDDLINGS, 2),
}

# With no foreign keys, only the guard can refuse a late child.
SCHEMA = """
CREATE TABLE conversations (id text PRIMARY KEY, tenant_id text, user_id text, thread_id text);
CREATE TABLE messages (id text PRIMARY KEY, conversation_id text);
CREATE TABLE attachments (id text PRIMARY KEY, message_id text);
CREATE INDEX ON conversations (tenant_id, user_id);
CREATE INDEX ON messages (conversation_id);
CREATE INDEX ON attachments (message_id);
"""

CONFIG = """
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
url = "{third.url}"
secret = "whsec_{third.secret}"
owners = ["tenant", "user", "thread"]
"""

# In turn: the text to replace, its replacement, and the change of schema that goes with it.
_RENAME = "ALTER TABLE conversations RENAME {} TO {}"
EDITS = [
    ('thread = "thread_id" }', 'thread = "thread_id", source = "id" }', None),
    ('user = "user_id"', 'user = "owner_id"', _RENAME.format("user_id", "owner_id")),
    ('kind = "postgres"\n', 'kind = "postgres"\nallow_updates = true\n', None),
    ('thread = "thread_id", source = "id" }', 'thread = "thread_id" }', None),
    ('user = "owner_id"', 'user = "user_id"', _RENAME.format("owner_id", "user_id")),
    ("allow_updates = true\n", "", None),
]

LOOKS = {table: f"EXISTS (SELECT FROM {table} AS r WHERE r.id = w.id)" for table in TABLES}
BACKED_UP = LOOKS

_PARENTS = {"messages": "conversations", "attachments": "messages"}


class Owner(NamedTuple):
    tenant: str
    user: str | None
    thread: str | None


@dataclass(frozen=True)
class Request(plan.Request):
    scope: Owner

    def covers(self, owner):
        return all(own in (None, other) for own, other in zip(self.scope, owner, strict=True))

    @property
    def target(self):
        tenant, user, thread = self.scope
        if thread:
            return Target.for_thread(user, thread, tenant=tenant)
        return Target.for_user(user, tenant=tenant) if user else Target.for_tenant(tenant)


def make_case(number, shape, dice):
    """Each look-alike is what one sloppy comparison would take for the target."""
    name = f"u{number}{dice.choice(['', '*', '%', chr(39), 'é'])}"
    if shape.startswith("tenant"):
        tenant, user = name, "ann"
        others = [Owner(tenant, "bob", "t1"), Owner(f"{tenant}x", user, "t1")]
        others.append(Owner(tenant.upper(), user, "t1"))
    else:
        tenant, user = "acme", name
        others = [Owner(tenant, f"{user}x", "t1"), Owner(tenant, user.upper(), "t1")]
        others.append(Owner("acme2", user, "t1"))
    whole, person = Owner(tenant, None, None), Owner(tenant, user, None)
    thread = Owner(tenant, user, "t1")
    scopes = {
        "thread": [thread],
        "tenant": [whole],
        "user twice": [person, person],
        "user and thread": [person, thread],
        "tenant and user": [whole, person],
    }.get(shape, [person])
    options = {"reopen": shape == "reopen", "meddling": shape if shape in plan.MEDDLINGS else None}
    requests = [Request(f"r{number}.{n}", scope, **options) for n, scope in enumerate(scopes, 1)]
    return plan.Case((thread, Owner(tenant, user, "t10"), *others), tuple(requests))


class ThirdStore(Server):
    """The service behind the `http` store."""

    def __init__(self, folder):
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.secret = base64.b64encode(secrets.token_bytes(32)).decode()
        self._database = folder / "service.db"
        with service.connect(self._database) as db:
            db.executescript(service.SCHEMA)
        command = [sys.executable, "-I", service.__file__, str(self.port), self._database]
        self.child = Child("The HTTP service", command, log=folder / "service.log")

    def ready(self):
        return port_is_open(self.port)

    def add(self, writes):
        with service.connect(self._database) as db:
            db.execute("BEGIN IMMEDIATE")
            db.executemany("INSERT INTO items VALUES (?, ?, ?, ?)", [_row(w) for w in writes])
            db.execute("COMMIT")

    def present(self, ids):
        with service.connect(self._database) as db:
            query = "SELECT id FROM items WHERE id IN (SELECT value FROM json_each(?))"
            return {id for (id,) in db.execute(query, [json.dumps(ids)])}


class Host(writers.Host):
    def places(self, owner):
        return (*STRADDLED, "memory") if self.client else TABLES

    def record(self, place, owner, **fields):
        write = super().record(place, owner, **fields)
        if place == "redis":
            write.value = ":".join(("chat", *owner, write.id))
        return write

    async def fill(self, orders):
        """Only the busy cases get Redis keys, since every request scans them all three times."""
        writes, rows = defaultdict(list), defaultdict(list)
        busy = {owner for order in orders for case in order.busy_cases for owner in case.owners}
        for owner in (owner for order in orders for case in order.cases for owner in case.owners):
            for place in STRADDLED if owner in busy else (*TABLES, "http"):
                writes[place].append(write := self.filled(place, owner))
                rows[place].append(self._values(write))
        for table in TABLES:
            await self._app.copy_records_to_table(table, records=rows[table])
        await self._app.execute("ANALYZE conversations, messages, attachments")
        await self._cache.mset({write.value: write.id for write in writes["redis"]})
        await asyncio.to_thread(self._stack.third.add, writes["http"])

    async def before(self, case):
        await asyncio.gather(*(self.write("memory", owner) for owner in case.owners))

    async def after(self, case, *, cancelled):
        await self.write_for(case)
        for owner in case.owners:
            await self.write("conversations", owner)

    async def generation(self, owner):
        return (await self.client.writer(MemoryScope(*owner))).generation

    def _values(self, write):
        above = _PARENTS.get(write.place)
        return (write.id, self._latest(above, write.owner)) if above else _row(write)

    async def _write(self, write, linger):
        async def insert(db):
            values = self._values(write)
            marks = ", ".join(f"${n + 1}" for n in range(len(values)))
            await db.execute(f"INSERT INTO {write.place} VALUES ({marks})", *values)

        if write.place in TABLES:
            await self._commit(write, linger, insert)
        elif write.place in AWAITED:
            await self._under_lease(write, linger)
        else:
            writer = await self.client.writer(MemoryScope(*write.owner))
            write.sent = time.time()
            await writer.remember(write.id, source_id=write.id, origin="user")
            write.outcome = "accepted"

    async def _under_lease(self, write, linger):
        async with self.client.lease(MemoryScope(*write.owner), seconds=LEASE_SECONDS):
            await linger()
            write.sent = time.time()
            try:
                if write.place == "redis":
                    await self._cache.set(write.value, write.id)
                else:
                    await asyncio.to_thread(self._stack.third.add, [write])
            except DRIVER_ERRORS:
                return
            write.outcome = "accepted"


def _row(write):
    return (write.id, *write.owner)
