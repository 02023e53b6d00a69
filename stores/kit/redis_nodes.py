"""Finding every primary behind a Redis URL, and knowing that none was missed."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from redis import exceptions
from redis.asyncio import ConnectionPool, Redis
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from delenda.model.codes import Code
from delenda.stores.base import StoreBlocked, StoreUnavailable

Topology = dict[tuple[str, int], list[range]]
"""The slots of each primary, by its address."""


@dataclass(frozen=True)
class Primary:
    client: Redis
    slots: Sequence[range] | None = None
    """None outside a cluster."""

    def serves(self, key: bytes) -> bool:
        slot = key_slot(key)
        return self.slots is None or any(slot in span for span in self.slots)


class RedisNodes:
    def __init__(self, url: str, seconds: float, samples: Sequence[Sequence[str]]) -> None:
        """`samples` are groups of made-up keys, in the shapes that our user may read."""
        self._url = url
        self._seconds = seconds
        self._samples = samples

    @asynccontextmanager
    async def primaries(self) -> AsyncIterator[list[Primary]]:
        """Fresh connections. What the block found counts only if no slot has moved meanwhile."""
        try:
            async with AsyncExitStack() as stack:
                seed = self._connect(stack)
                if not await self._in_cluster(seed):
                    yield [Primary(seed)]
                    return
                topology = await self._topology(seed)
                if sum(len(s) for own in topology.values() for s in own) < REDIS_CLUSTER_HASH_SLOTS:
                    raise _unsettled("some slots have no primary")
                primaries = [
                    Primary(self._connect(stack, host=host, port=port), slots)
                    for (host, port), slots in topology.items()
                ]
                await self._require_settled(primaries, topology)
                yield primaries
                await self._require_settled(primaries, topology)
        except exceptions.RedisError as error:
            raise explain(error) from None

    def _connect(self, stack: AsyncExitStack, **address: str | int) -> Redis:
        options: dict[str, Any] = {
            **parse_url(self._url),
            **address,
            "socket_timeout": self._seconds,
            "socket_connect_timeout": self._seconds,
            # A repeat by the client would delete without asking `job.confirm` again.
            "retry": Retry(NoBackoff(), 0),
            "decode_responses": False,
            "protocol": 2,
        }
        client = Redis.from_pool(ConnectionPool(**options))
        stack.push_async_callback(client.aclose)
        return client

    async def _in_cluster(self, node: Redis) -> bool:
        # Unlike INFO and ROLE, HELLO is open to every user. Redis 6.0 insists on the version.
        hello = await _call(node, "HELLO", "2")
        facts = dict(zip(hello[::2], hello[1::2], strict=True))
        if facts.get(b"mode") == b"cluster" or await self._is_one_shard(node):
            return True
        if facts.get(b"role") != b"master":
            raise _not_primary()
        return False

    async def _is_one_shard(self, node: Redis) -> bool:
        """A managed cluster may call itself standalone, and a scan would then see only a part."""
        try:
            slots = list((await self._topology(node)).values())
        except exceptions.NoPermissionError:
            pass
        except exceptions.ResponseError:
            return False
        else:
            return bool(slots) and sum(map(len, slots[0])) < REDIS_CLUSTER_HASH_SLOTS
        # A user who may not ask can still tell: a shard refuses keys of several slots at once.
        for keys in self._samples:
            try:
                await node.exists(*keys)
            except exceptions.NoPermissionError:
                continue
            except exceptions.ResponseError:
                raise StoreBlocked(
                    Code.ACCESS_DENIED,
                    "this server is one shard of a cluster; allow CLUSTER SLOTS and CLUSTER NODES",
                ) from None
        return False

    async def _topology(self, node: Redis) -> Topology:
        topology: Topology = {}
        for first, last, (host, port, *_), *_ in sorted(await _call(node, "CLUSTER", "SLOTS")):
            # A node that knows no name for itself means the one that we used.
            name = host.decode() if host else node.connection_pool.connection_kwargs["host"]
            topology.setdefault((name, port), []).append(range(first, last + 1))
        return topology

    async def _require_settled(self, primaries: Sequence[Primary], topology: Topology) -> None:
        """A key that moves from an unscanned node to a scanned one is seen on neither."""
        for primary in primaries:
            if await self._topology(primary.client) != topology:
                raise _unsettled("slots have changed hands")
            if re.search(rb"\[\d+-[<>]-", await _call(primary.client, "CLUSTER", "NODES")):
                raise _unsettled("a slot is being moved")


async def _call(node: Redis, *words: str) -> Any:
    return await node.execute_command(*words)  # type: ignore[no-untyped-call]


def _not_primary() -> StoreBlocked:
    return StoreBlocked(Code.REDIS_NOT_PRIMARY, "this server is not a primary; point url at one")


def _unsettled(why: str) -> StoreUnavailable:
    return StoreUnavailable(
        f"the cluster cannot be scanned whole, as {why}; let it settle, or repair it",
        reason=Code.REDIS_CLUSTER_UNSETTLED,
    )


def explain(error: exceptions.RedisError) -> StoreBlocked | StoreUnavailable:
    """Say what is wrong without the server's own words, which may quote a key."""
    kind = type(error).__name__
    match error:
        case exceptions.AuthenticationError() | exceptions.NoPermissionError():
            return StoreBlocked(
                Code.ACCESS_DENIED,
                f"Redis refused our user ({kind}); correct the password in url, and allow "
                "the commands in docs/stores.md on these keys (see its ACL LOG)",
            )
        case exceptions.ReadOnlyError():
            return _not_primary()
        case exceptions.AskError() | exceptions.TryAgainError() | exceptions.ClusterError():
            return _unsettled("slots have changed hands or have no primary")
        case exceptions.ResponseError():
            return StoreUnavailable(
                "Redis rejected a command; check its version, the database's number and wait_aof, "
                "and see its INFO errorstats",
                reason=Code.REDIS_REJECTED,
            )
    return StoreUnavailable(f"Redis did not answer ({kind}); is it up?")
