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

from delenda import LeaseLost, ScopeFenced, StaleGeneration, Unavailable

DRIVER_ERRORS = (
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    redis.RedisError,
)

_ISOLATIONS = ("read_committed", "read_committed", "repeatable_read", "serializable")


@dataclass(eq=False)
class Write:
    """One item of one owner's: a row, a key, an object, or a mention in someone else's row."""

    id: str
    place: str
    owner: tuple
    value: str = ""
    """What the checker needs besides the ID to find it, such as a key or an email."""
    outcome: str = "unknown"
    """`accepted`, `refused` by a fence, or `unknown`: it may have taken effect or not."""
    began: float = 0
    sent: float | None = None
    """When the commit was sent. The write cannot have taken effect before."""
    ended: float | None = None
    undone: bool = False
    """It came after a backup that was then restored."""
    by_identifier: bool = False
    """Its fence lifts on completion, as every fence does under `reopen`."""
    may_go: bool = False
    """The host itself can make it go, so only its presence is judged."""
    rewrite: bool = False
    """It changes a value that the purge has yet to erase, which a fence allows."""


class Gate:
    """Lets any number through at once, until it is closed for a restore."""

    def __init__(self):
        self._open, self._inside = asyncio.Event(), 0
        self._open.set()

    @asynccontextmanager
    async def passing(self):
        while not self._open.is_set():
            await self._open.wait()
        self._inside += 1
        try:
            yield
        finally:
            self._inside -= 1

    @asynccontextmanager
    async def closed(self):
        self._open.clear()
        try:
            while self._inside:
                await asyncio.sleep(0.05)
            yield
        finally:
            self._open.set()


@asynccontextmanager
async def connections(stack, pool_size):
    """Pools for both databases, and a Redis client that never repeats a command by itself."""
    ledger, app = [await pool(server, pool_size) for server in (stack.ledger, stack.app)]
    cache = redis.asyncio.from_url(stack.redis.url, retry=Retry(NoBackoff(), 0), protocol=2)
    try:
        yield ledger, app, cache
    finally:
        ledger.terminate()
        app.terminate()
        await cache.aclose()


async def pool(server, size):
    return await asyncpg.create_pool(server.url(), min_size=0, max_size=size, reset=_no_reset)


class Host:
    """A scenario's subclass says how its places are filled and written to."""

    def __init__(self, stack, app, cache, dice):
        self.writes = defaultdict(list)
        """By owner."""
        self.surprises = Counter()
        """Errors that Delenda's client raised, and that are not how it reports an outage."""
        self.gate = Gate()
        """Before the application's database."""
        self.client = None
        """None until the upgrade, since it needs a ledger that has been migrated."""
        self._stack, self._app, self._cache, self._dice = stack, app, cache, dice
        self._prefix = f"w{dice.getrandbits(32):x}n"
        self._numbers = itertools.count()

    async def fill(self, orders):
        """Give every owner an item in every place, before any request."""
        raise NotImplementedError

    async def before(self, case):
        """Write what could not be filled in bulk."""

    async def after(self, case, *, cancelled):
        """Write once the case's requests have ended."""
        raise NotImplementedError

    async def attend(self, case, status):
        """Do what a blocked request asks of the host, and say whether there was anything."""
        return False

    async def generation(self, owner):
        raise NotImplementedError

    def places(self, owner):
        raise NotImplementedError

    async def _write(self, write, linger):
        raise NotImplementedError

    def record(self, place, owner, **fields):
        fields.setdefault("id", f"{self._prefix}{next(self._numbers)}")
        write = Write(place=place, owner=owner, began=time.time(), **fields)
        self.writes[owner].append(write)
        return write

    def filled(self, place, owner, **fields):
        """Record an item that is written before any request, or else fails the run."""
        return self.record(place, owner, outcome="accepted", sent=0, ended=0, **fields)

    async def write(self, place, owner, linger=None):
        """`linger` is awaited in the midst of the transaction or the lease."""
        write = self.record(place, owner)
        try:
            await self._write(write, linger or _at_once)
        except (ScopeFenced, StaleGeneration):
            write.outcome = "refused"
        except (Unavailable, LeaseLost):
            pass
        except Exception as error:
            self.surprised(f"writing to {place}", error)
        write.ended = time.time()
        stop_if_cancelled()
        return write

    async def write_for(self, case):
        """Write to some place, more often for a target than for a bystander."""
        owner = self._dice.choice(case.targets if self._dice.random() < 0.6 else case.owners)
        await self.write(self._dice.choice(self.places(owner)), owner)

    def surprised(self, doing, error):
        self.surprises[f"{doing}: {error!r}"] += 1

    def _latest(self, place, owner):
        """The ID of one of the owner's last rows there, to be a parent."""
        own = [w for w in self.writes[owner] if w.place == place and w.outcome == "accepted"]
        return self._dice.choice([w.id for w in own if not w.undone][-2:])

    async def _commit(self, write, linger, statements):
        """Run `statements(connection)` in one transaction of the application's database."""
        isolation, old_snapshot = self._dice.choice(_ISOLATIONS), self._dice.random() < 0.3
        try:
            async with self.gate.passing():
                async with self._app.acquire() as db, db.transaction(isolation=isolation):
                    if old_snapshot:
                        await db.execute("SELECT count(*) FROM pg_database")
                        await linger()
                    await statements(db)
                    if not old_snapshot:
                        await linger()
                    write.sent = time.time()
                write.outcome = "accepted"
        except DRIVER_ERRORS as error:
            if getattr(error, "sqlstate", None) == "DL001":
                write.outcome = "refused"


def stop_if_cancelled():
    """A driver's error while it cleans up can take the place of the deadline's cancellation."""
    if asyncio.current_task().cancelling():
        raise asyncio.CancelledError


async def _at_once():
    pass


async def _no_reset(_):
    pass
