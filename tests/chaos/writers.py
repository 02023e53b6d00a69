"""The host application. It keeps its own record of every write that it tries."""

import asyncio
import itertools
import time
from collections import Counter, defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass

import asyncpg
import redis.asyncio
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from chaos import service
from chaos.plan import LEASED, TABLES, Owner
from delenda import LeaseLost, MemoryScope, ScopeFenced, StaleGeneration, Unavailable

LEASE_SECONDS = 6

DRIVER_ERRORS = (
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    redis.RedisError,
)

_PARENTS = {"messages": "conversations", "attachments": "messages"}
_ISOLATIONS = ("read_committed", "read_committed", "repeatable_read", "serializable")


@dataclass(eq=False)
class Write:
    id: str
    place: str
    owner: Owner
    outcome: str = "unknown"
    """`accepted`, `refused` by a fence, or `unknown`: it may have taken effect or not."""
    sent: float | None = None
    """When the commit was sent. The write cannot have taken effect before."""
    ended: float | None = None

    @property
    def redis_key(self):
        return ":".join(("chat", *self.owner, self.id))


@asynccontextmanager
async def connections(stack, pool_size):
    """Pools for both databases, and a Redis client that never repeats a command by itself."""
    ledger, app = [
        await asyncpg.create_pool(server.url(), min_size=0, max_size=pool_size, reset=_no_reset)
        for server in (stack.ledger, stack.app)
    ]
    cache = redis.asyncio.from_url(stack.redis.url, retry=Retry(NoBackoff(), 0), protocol=2)
    try:
        yield ledger, app, cache
    finally:
        ledger.terminate()
        app.terminate()
        await cache.aclose()


class Writers:
    def __init__(self, stack, client, app, cache, dice):
        self.writes = defaultdict(list)
        """By owner."""
        self.surprises = Counter()
        """Errors that Delenda's client raised, and that are not how it reports an outage."""
        self._stack, self._client, self._app, self._cache = stack, client, app, cache
        self._dice = dice
        self._prefix = f"w{dice.getrandbits(32):x}n"
        self._numbers = itertools.count()

    async def write(self, place, owner, linger=None):
        """`linger` is awaited in the midst of the transaction or the lease."""
        write = Write(f"{self._prefix}{next(self._numbers)}", place, owner)
        self.writes[owner].append(write)
        try:
            if place in TABLES:
                await self._insert(write, linger or _at_once)
            elif place in LEASED:
                await self._under_lease(write, linger or _at_once)
            else:
                await self._remember(write)
        except (ScopeFenced, StaleGeneration):
            write.outcome = "refused"
        except (Unavailable, LeaseLost):
            pass
        except Exception as error:
            self.surprised(f"writing to {place}", error)
        write.ended = time.time()
        return write

    def surprised(self, doing, error):
        self.surprises[f"{doing}: {error!r}"] += 1

    async def _insert(self, write, linger):
        values = write.owner
        if above := _PARENTS.get(write.place):
            earlier = self.writes[write.owner]
            parents = [w.id for w in earlier if w.place == above and w.outcome == "accepted"]
            values = [self._dice.choice(parents[-2:])]
        marks = ", ".join(f"${n + 1}" for n in range(len(values) + 1))
        isolation, old_snapshot = self._dice.choice(_ISOLATIONS), self._dice.random() < 0.3
        try:
            async with self._app.acquire() as db, db.transaction(isolation=isolation):
                if old_snapshot:
                    await db.execute("SELECT count(*) FROM pg_database")
                    await linger()
                await db.execute(f"INSERT INTO {write.place} VALUES ({marks})", write.id, *values)
                if not old_snapshot:
                    await linger()
                write.sent = time.time()
            write.outcome = "accepted"
        except DRIVER_ERRORS as error:
            if getattr(error, "sqlstate", None) == "DL001":
                write.outcome = "refused"

    async def _under_lease(self, write, linger):
        def add_item():
            with service.connect(self._stack.http.database) as db:
                db.execute("INSERT INTO items VALUES (?, ?, ?, ?)", (write.id, *write.owner))

        async with self._client.lease(MemoryScope(*write.owner), seconds=LEASE_SECONDS):
            await linger()
            write.sent = time.time()
            try:
                if write.place == "redis":
                    await self._cache.set(write.redis_key, write.id)
                else:
                    await asyncio.to_thread(add_item)
            except DRIVER_ERRORS:
                return
            write.outcome = "accepted"

    async def _remember(self, write):
        writer = await self._client.writer(MemoryScope(*write.owner))
        write.sent = time.time()
        await writer.remember(write.id, source_id=write.id, origin="user")
        write.outcome = "accepted"


async def _at_once():
    pass


async def _no_reset(_):
    pass
