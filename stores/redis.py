"""Keys in Redis, on one server or on every primary of a cluster."""

from __future__ import annotations

import itertools
import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pydantic import Field, SecretStr, field_validator, model_validator
from redis import exceptions
from redis.asyncio import ConnectionPool, Redis
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from delenda.model.owners import Owners
from delenda.model.scope import Target
from delenda.model.status import Finding
from delenda.stores.base import Counts, Job, Purged, Store, StoreBlocked, StoreUnavailable
from delenda.stores.patterns import PatternSet, PatternSettings, Search

_CHECK_SCANS = 100
_GLOB_SPECIAL = re.compile(r"[*?[\]\\]")

Topology = dict[tuple[str, int], list[range]]
"""The slots of each primary, by its address."""


class RedisSettings(PatternSettings):
    url: SecretStr
    keys: list[str] = Field(min_length=1)
    wait_replicas: int = Field(default=0, ge=0)
    wait_aof: bool = False
    timeout_seconds: float = Field(default=30, gt=0, le=3600)

    @field_validator("url")
    @classmethod
    def _usable_url(cls, url: SecretStr) -> SecretStr:
        try:
            options = parse_url(url.get_secret_value())
        except ValueError:
            raise ValueError("give a redis://, rediss:// or unix:// address") from None
        # The client would take a path that is not a number for database 0.
        path = re.fullmatch(r"rediss?://[^/?]*/([^?]+).*", url.get_secret_value())
        if path and "db" not in options:
            raise ValueError("the path must be a database's number")
        return url

    @model_validator(mode="after")
    def _usable_patterns(self) -> Self:
        PatternSet(self.keys, self, prefix=False)
        return self


@dataclass(frozen=True)
class _Primary:
    client: Redis
    slots: Sequence[range] | None = None
    """None outside a cluster."""

    def serves(self, key: bytes) -> bool:
        slot = key_slot(key)
        return self.slots is None or any(slot in span for span in self.slots)


class RedisStore(Store[RedisSettings]):
    Settings = RedisSettings
    page_size = 1000

    @cached_property
    def _patterns(self) -> PatternSet:
        return PatternSet(self.settings.keys, self.settings, prefix=False)

    def mappings(self) -> Mapping[str, Owners]:
        return self._patterns.mappings()

    def validate(self, target: Target) -> None:
        self._patterns.validate(target)

    async def fence(self, job: Job) -> None:
        self._patterns.searches(job.target)
        async with self._primaries():
            return

    async def purge(self, job: Job) -> Purged:
        searches = self._patterns.searches(job.target)
        counts = {search.pattern.text: 0 for search in searches}
        async with self._primaries() as primaries:
            for primary, search in itertools.product(primaries, searches):
                async with aclosing(self._owned(primary, search, job.target)) as pages:
                    async for keys in pages:
                        await job.confirm()
                        counts[search.pattern.text] += await _unlink(primary, keys)
            for primary in primaries:
                await self._wait_until_durable(primary)
        return Purged(counts)

    async def readback(self, job: Job) -> Counts:
        searches = self._patterns.searches(job.target)
        counts = {search.pattern.text: 0 for search in searches}
        async with self._primaries() as primaries:
            for primary, search in itertools.product(primaries, searches):
                async for keys in self._owned(primary, search, job.target):
                    counts[search.pattern.text] += len(keys)
        return counts

    async def check(self) -> list[Finding]:
        findings = []
        async with self._primaries() as primaries:
            for search in self._patterns.everyone():
                sample: list[str] = []
                for primary in primaries:
                    cursor = 0
                    for _ in range(_CHECK_SCANS):
                        cursor, keys = await self._scan(primary, search, cursor)
                        sample += map(_text, keys)
                        if not cursor or len(sample) >= self.page_size:
                            break
                findings += self._patterns.findings(self.name, search, sample)
            for primary in primaries:
                await self._wait_until_durable(primary)
        return findings

    async def _owned(
        self, primary: _Primary, search: Search, target: Target
    ) -> AsyncGenerator[list[bytes], None]:
        if len(search.runs) == 1:
            key = search.runs[0].encode()
            found = primary.serves(key) and await primary.client.exists(key)
            if found and self._patterns.owned(search, target, search.runs):
                yield [key]
            return
        cursor = 0
        while True:
            cursor, keys = await self._scan(primary, search, cursor)
            owned = [*map(_raw, self._patterns.owned(search, target, map(_text, keys)))]
            # COUNT is only a hint.
            for start in range(0, len(owned), self.page_size):
                yield owned[start : start + self.page_size]
            if not cursor:
                return

    async def _scan(self, primary: _Primary, search: Search, at: int) -> tuple[int, list[bytes]]:
        glob = "*".join(_GLOB_SPECIAL.sub(r"\\\g<0>", run) for run in search.runs)
        page: Any = await primary.client.scan(at, match=glob.encode(), count=self.page_size)
        return page[0], page[1]

    async def _wait_until_durable(self, primary: _Primary) -> None:
        """Wait for all that the primary has done so far, an earlier attempt's deletions too."""
        replicas, aof = self.settings.wait_replicas, self.settings.wait_aof
        if not replicas and not aof:
            return
        # WAIT covers the stream up to this connection's last write, so make one that leaves no key.
        marker = next(filter(primary.serves, (b"delendawait%d" % n for n in itertools.count())))
        milliseconds = max(1, int(self.settings.timeout_seconds * 500))
        pipeline = primary.client.pipeline(transaction=False)
        pipeline.set(marker, "", ex=60)
        pipeline.unlink(marker)
        if aof:
            pipeline.waitaof(1, replicas, milliseconds)
        else:
            pipeline.wait(replicas, milliseconds)
        answer = (await pipeline.execute())[-1]
        synced, copies = answer if aof else (1, answer)
        if not synced or copies < replicas:
            raise StoreUnavailable(
                f"the deletion reached {copies} of {replicas} replicas"
                f"{'' if synced else ', and not the disk'}; a failover could undo it",
                reason="REDIS_NOT_DURABLE",
            )

    @asynccontextmanager
    async def _primaries(self) -> AsyncIterator[list[_Primary]]:
        """Fresh connections. What the block found counts only if no slot has moved meanwhile."""
        try:
            async with AsyncExitStack() as stack:
                seed = self._connect(stack)
                if not await _in_cluster(seed):
                    yield [_Primary(seed)]
                    return
                topology = await self._topology(seed)
                if sum(len(s) for own in topology.values() for s in own) < REDIS_CLUSTER_HASH_SLOTS:
                    raise _unsettled("some slots have no primary")
                primaries = [
                    _Primary(self._connect(stack, host=host, port=port), slots)
                    for (host, port), slots in topology.items()
                ]
                await self._require_settled(primaries, topology)
                yield primaries
                await self._require_settled(primaries, topology)
        except exceptions.RedisError as error:
            raise _explain(error) from None

    def _connect(self, stack: AsyncExitStack, **address: str | int) -> Redis:
        options: dict[str, Any] = {
            **parse_url(self.settings.url.get_secret_value()),
            **address,
            "socket_timeout": self.settings.timeout_seconds,
            "socket_connect_timeout": self.settings.timeout_seconds,
            # A repeat by the client would delete without asking `job.confirm` again.
            "retry": Retry(NoBackoff(), 0),
            "decode_responses": False,
            "protocol": 2,
        }
        client = Redis.from_pool(ConnectionPool(**options))
        stack.push_async_callback(client.aclose)
        return client

    async def _topology(self, node: Redis) -> Topology:
        topology: Topology = {}
        for first, last, (host, port, *_), *_ in sorted(await _call(node, "CLUSTER", "SLOTS")):
            # A node that knows no name for itself means the one that we used.
            name = host.decode() if host else node.connection_pool.connection_kwargs["host"]
            topology.setdefault((name, port), []).append(range(first, last + 1))
        return topology

    async def _require_settled(self, primaries: Sequence[_Primary], topology: Topology) -> None:
        """A key that moves from an unscanned node to a scanned one is seen on neither."""
        for primary in primaries:
            if await self._topology(primary.client) != topology:
                raise _unsettled("slots have changed hands")
            if re.search(rb"\[\d+-[<>]-", await _call(primary.client, "CLUSTER", "NODES")):
                raise _unsettled("a slot is being moved")


async def _call(node: Redis, *words: str) -> Any:
    return await node.execute_command(*words)  # type: ignore[no-untyped-call]


async def _in_cluster(node: Redis) -> bool:
    # Unlike INFO and ROLE, HELLO is open to every user.
    hello = await _call(node, "HELLO")
    facts = dict(zip(hello[::2], hello[1::2], strict=True))
    if facts.get(b"mode") == b"cluster":
        return True
    if facts.get(b"role") != b"master":
        raise _not_primary()
    return False


async def _unlink(primary: _Primary, keys: Sequence[bytes]) -> int:
    pipeline = primary.client.pipeline(transaction=False)
    # In a cluster, one command may not span slots.
    for group in [keys] if primary.slots is None else ([key] for key in keys):
        pipeline.unlink(*group)
    return sum(await pipeline.execute())


def _text(key: bytes) -> str:
    return key.decode(errors="surrogateescape")


def _raw(key: str) -> bytes:
    return key.encode(errors="surrogateescape")


def _not_primary() -> StoreBlocked:
    return StoreBlocked("REDIS_NOT_PRIMARY", "this server is not a primary; point url at one")


def _unsettled(why: str) -> StoreUnavailable:
    return StoreUnavailable(
        f"the cluster cannot be scanned whole, as {why}; let it settle, or repair it",
        reason="REDIS_CLUSTER_UNSETTLED",
    )


def _explain(error: exceptions.RedisError) -> StoreBlocked | StoreUnavailable:
    kind = type(error).__name__
    match error:
        case exceptions.AuthenticationError() | exceptions.NoPermissionError():
            return StoreBlocked(
                "ACCESS_DENIED",
                f"Redis refused our user ({kind}); correct the password in url, and allow "
                "SCAN, EXISTS and UNLINK on these keys (see its ACL LOG)",
            )
        case exceptions.ReadOnlyError():
            return _not_primary()
        case exceptions.AskError() | exceptions.TryAgainError() | exceptions.ClusterError():
            return _unsettled("slots have changed hands or have no primary")
        case exceptions.ResponseError():
            return StoreUnavailable(
                "Redis rejected a command; check the database's number and wait_aof, "
                "and see its INFO errorstats",
                reason="REDIS_REJECTED",
            )
    return StoreUnavailable(f"Redis did not answer ({kind}); is it up?")
