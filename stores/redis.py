"""Keys, and members of shared collections, on one Redis server or every primary of a cluster."""

from __future__ import annotations

import itertools
import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from functools import cached_property
from typing import Any, Self

from pydantic import Field, SecretStr, field_validator, model_validator
from redis.asyncio.connection import parse_url

from delenda.model.codes import Code
from delenda.model.errors import TargetRefused
from delenda.model.owners import Owners
from delenda.model.status import Finding
from delenda.model.target import Target
from delenda.stores.base import Counts, Job, Purged, Store, StoreBlocked, StoreUnavailable
from delenda.stores.kit.key_patterns import KeySearch, PatternSet, PatternSettings
from delenda.stores.kit.redis_members import (
    JOINER,
    Member,
    MemberSettings,
    glob,
    members_of,
    misspellings,
    remove,
    split,
)
from delenda.stores.kit.redis_nodes import Primary, RedisNodes

_CHECK_SCANS = 100
_HOLDS_JOINER = 'an ID holds the arrow that joins a key to its member; use encoding = "percent"'


class RedisSettings(PatternSettings):
    url: SecretStr
    keys: list[str] = Field(default_factory=list)
    members: list[MemberSettings] = Field(default_factory=list)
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
        if not self.keys and not self.members:
            raise ValueError("give keys, members or both")
        self.pattern_sets()
        return self

    def pattern_sets(self) -> tuple[PatternSet, PatternSet]:
        """The keys' and the members'. They are judged apart: a key of bob's may list ann."""
        keys, members = self.keys, [member.pattern for member in self.members]
        lacking = [any("{tenant}" not in text for text in texts) for texts in (keys, members)]
        # `any_tenant` is refused where it would mean nothing, which is so only if it is for both.
        first, second = (
            self.model_copy(update={"any_tenant": False}) if any(lacking) and not lacks else self
            for lacks in lacking
        )
        return PatternSet(keys, first, prefix=False), PatternSet(members, second, prefix=False)


class RedisStore(Store[RedisSettings]):
    Settings = RedisSettings
    spans_tenants = True
    page_size = 1000

    @cached_property
    def _patterns(self) -> PatternSet:
        return self.settings.pattern_sets()[0]

    @cached_property
    def _members(self) -> PatternSet:
        return self.settings.pattern_sets()[1]

    @cached_property
    def _nodes(self) -> RedisNodes:
        searches = (*self._patterns.everyone(), *self._members.everyone())
        samples = [[f"{n}".join(s.runs).partition(JOINER)[0] for n in range(8)] for s in searches]
        settings = self.settings
        return RedisNodes(settings.url.get_secret_value(), settings.timeout_seconds, samples)

    def mappings(self) -> Mapping[str, Owners]:
        return {**self._patterns.mappings(), **self._members.mappings()}

    def validate(self, target: Target) -> None:
        self._patterns.validate(target)
        try:
            self._member_searches(target)
        except StoreBlocked as blocked:
            raise TargetRefused(blocked.hint) from None

    async def fence(self, job: Job) -> None:
        self._patterns.searches(job.target)
        self._member_searches(job.target)
        async with self._nodes.primaries():
            return

    async def purge(self, job: Job) -> Purged:
        searches, shared = self._patterns.searches(job.target), self._member_searches(job.target)
        counts = {search.pattern.text: 0 for search in (*searches, *shared)}
        async with self._nodes.primaries() as primaries:
            for primary, search in itertools.product(primaries, searches):
                async with aclosing(self._owned(primary, search, job.target)) as pages:
                    async for keys in pages:
                        await job.confirm()
                        counts[search.pattern.text] += await _unlink(primary, keys)
            for primary, search in itertools.product(primaries, shared):
                async with aclosing(self._owned_members(primary, search, job.target)) as found:
                    async for members in found:
                        await self._require_not_held(members, search, job)
                        await job.confirm()
                        counts[search.pattern.text] += await remove(primary.client, members)
            for primary in primaries:
                await self._wait_until_durable(primary)
        return Purged(counts)

    async def readback(self, job: Job) -> Counts:
        searches, shared = self._patterns.searches(job.target), self._member_searches(job.target)
        counts = {search.pattern.text: 0 for search in (*searches, *shared)}
        async with self._nodes.primaries() as primaries:
            for primary in primaries:
                await self._require_one_encoding(primary, job.target)
            for primary, search in itertools.product(primaries, searches):
                async for keys in self._owned(primary, search, job.target):
                    counts[search.pattern.text] += len(keys)
            for primary, search in itertools.product(primaries, shared):
                async for members in self._owned_members(primary, search, job.target):
                    counts[search.pattern.text] += len(members)
        return counts

    async def check(self) -> list[Finding]:
        findings = []
        async with self._nodes.primaries() as primaries:
            for search in self._patterns.everyone():
                sample: list[str] = []
                for primary in primaries:
                    cursor = 0
                    for _ in range(_CHECK_SCANS):
                        cursor, keys = await self._scan(primary, search.runs, cursor)
                        sample += map(_text, keys)
                        if not cursor or len(sample) >= self.page_size:
                            break
                findings += self._patterns.findings(self.name, search, sample)
            for search in self._members.everyone():
                sample = []
                for primary in primaries:
                    async with aclosing(self._candidates(primary, search, _CHECK_SCANS)) as pages:
                        async for members in pages:
                            sample += (member.text for member in members)
                            if len(sample) >= self.page_size:
                                break
                findings += self._members.findings(self.name, search, sample)
            for primary in primaries:
                await self._wait_until_durable(primary)
        return findings

    def _member_searches(self, target: Target) -> list[KeySearch]:
        searches = self._members.searches(target)
        if any("".join(search.runs).count(JOINER) > 1 for search in searches):
            raise StoreBlocked(Code.AMBIGUOUS_KEY, _HOLDS_JOINER)
        return searches

    async def _require_not_held(
        self, members: Sequence[Member], search: KeySearch, job: Job
    ) -> None:
        """Block if one of these collections is, by `keys`, the data of someone under a hold."""
        keys = [_text(member.key) for member in members]
        if self._patterns.any_held(keys, job.target, await job.held()):
            raise StoreBlocked(
                Code.ROWS_HELD,
                f"{search.pattern.text!r} would change a key that is under someone else's "
                "legal hold; the request goes on once that is released",
            )

    async def _require_one_encoding(self, primary: Primary, target: Target) -> None:
        """Block if a collection has the target in the encoding that the store does not name."""
        encoding = self.settings.encoding
        for search, is_theirs in misspellings(self._members, target, percent=encoding == "percent"):
            async with aclosing(self._candidates(primary, search)) as pages:
                async for members in pages:
                    if any(is_theirs(member.text) for member in members):
                        raise StoreBlocked(
                            Code.AMBIGUOUS_KEY,
                            f"a member of {search.pattern.text!r} seems to be the target's, but "
                            f'encoding = "{encoding}" is not true of it; move that pattern to a '
                            "store with the other encoding, or respell or remove the member",
                        )

    async def _owned_members(
        self, primary: Primary, search: KeySearch, target: Target
    ) -> AsyncGenerator[list[Member], None]:
        async for members in self._candidates(primary, search):
            owned = self._members.owned(search, target, (member.text for member in members))
            if owned:
                yield [member for member in members if member.text in owned]

    async def _candidates(
        self, primary: Primary, search: KeySearch, most_scans: int | None = None
    ) -> AsyncGenerator[list[Member], None]:
        (key_runs, member_runs), cursor = split(search.runs), 0
        for _ in itertools.islice(itertools.count(), most_scans):
            if len(key_runs) == 1:
                keys = list(filter(primary.serves, [key_runs[0].encode()]))
            else:
                cursor, keys = await self._scan(primary, key_runs, cursor)
            async for members in members_of(
                primary.client, keys, member_runs, pattern=search.pattern.text, size=self.page_size
            ):
                yield members
            if not cursor:
                return

    async def _owned(
        self, primary: Primary, search: KeySearch, target: Target
    ) -> AsyncGenerator[list[bytes], None]:
        if len(search.runs) == 1:
            key = search.runs[0].encode()
            found = primary.serves(key) and await primary.client.exists(key)
            if found and self._patterns.owned(search, target, search.runs):
                yield [key]
            return
        cursor = 0
        while True:
            cursor, keys = await self._scan(primary, search.runs, cursor)
            owned = [*map(_raw, self._patterns.owned(search, target, map(_text, keys)))]
            # COUNT is only a hint.
            for start in range(0, len(owned), self.page_size):
                yield owned[start : start + self.page_size]
            if not cursor:
                return

    async def _scan(
        self, primary: Primary, runs: Sequence[str], at: int
    ) -> tuple[int, list[bytes]]:
        page: Any = await primary.client.scan(at, match=glob(runs), count=self.page_size)
        return page[0], page[1]

    async def _wait_until_durable(self, primary: Primary) -> None:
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
                reason=Code.REDIS_NOT_DURABLE,
            )


async def _unlink(primary: Primary, keys: Sequence[bytes]) -> int:
    pipeline = primary.client.pipeline(transaction=False)
    # In a cluster, one command may not span slots.
    for group in [keys] if primary.slots is None else ([key] for key in keys):
        pipeline.unlink(*group)
    return sum(await pipeline.execute())


def _text(key: bytes) -> str:
    return key.decode(errors="surrogateescape")


def _raw(key: str) -> bytes:
    return key.encode(errors="surrogateescape")
