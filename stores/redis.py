"""Keys, and members of shared collections, on one Redis server or every primary of a cluster."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator
from redis import exceptions
from redis.asyncio.connection import parse_url

from delenda.model.codes import Code
from delenda.model.errors import TargetRefused
from delenda.model.owners import Owners
from delenda.model.status import Finding
from delenda.model.target import Target
from delenda.stores.base import (
    Counts,
    Job,
    Purged,
    Results,
    Store,
    StoreBlocked,
    StoreError,
    StoreUnavailable,
    only,
)
from delenda.stores.kit.key_patterns import KeySearch, PatternSet, PatternSettings
from delenda.stores.kit.redis_members import (
    JOINER,
    Member,
    MemberSettings,
    members_of,
    misspellings,
    remove,
    split,
)
from delenda.stores.kit.redis_nodes import Primary, RedisNodes, explain
from delenda.stores.kit.redis_scans import Sought, as_text, find, scan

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


@dataclass(frozen=True)
class _Errand:
    """One search of one job's, and what the step does with each page of keys that it finds."""

    mapping: str
    shape: tuple[str, ...]
    """The runs of anyone's keys under that mapping."""
    sought: Sought
    take: Callable[[Primary, list[bytes]], Awaitable[int]]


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
        only(await self.fence_many([job]))

    async def purge(self, job: Job) -> Purged:
        return only(await self.purge_many([job]))

    async def readback(self, job: Job) -> Counts:
        return only(await self.readback_many([job]))

    async def fence_many(self, jobs: Sequence[Job]) -> Results[None]:
        def only_validate(job: Job) -> Iterator[_Errand]:
            self._patterns.searches(job.target)
            self._member_searches(job.target)
            return iter(())

        results = await self._run(jobs, only_validate)
        return [result if isinstance(result, Exception) else None for result in results]

    async def purge_many(self, jobs: Sequence[Job]) -> Results[Purged]:
        results = await self._run(jobs, partial(self._errands, delete=True), durably=True)
        return [result if isinstance(result, Exception) else Purged(result) for result in results]

    async def readback_many(self, jobs: Sequence[Job]) -> Results[Counts]:
        return await self._run(jobs, partial(self._errands, delete=False))

    async def check(self) -> list[Finding]:
        findings = []
        async with self._nodes.primaries() as primaries:
            for patterns, sampler in (
                (self._patterns, self._sample_keys),
                (self._members, self._sample_members),
            ):
                for search in patterns.everyone():
                    sample: list[str] = []
                    for primary in primaries:
                        async for texts in sampler(primary, search):
                            sample += texts
                            if len(sample) >= self.page_size:
                                break
                    findings += patterns.findings(self.name, search, sample)
            for primary in primaries:
                await self._wait_until_durable(primary)
        return findings

    async def _run(
        self,
        jobs: Sequence[Job],
        plan: Callable[[Job], Iterator[_Errand]],
        *,
        durably: bool = False,
    ) -> Results[Counts]:
        """Run the jobs' errands, a mapping at a time. Only the server's trouble fails them all."""
        results: Results[Counts] = []
        by_mapping = defaultdict[str, list[tuple[int, _Errand]]](list)
        for position, job in enumerate(jobs):
            try:
                errands = list(plan(job))
            except Exception as error:
                results.append(error)
                continue
            results.append({errand.mapping: 0 for errand in errands})
            for errand in errands:
                by_mapping[errand.mapping].append((position, errand))
        try:
            async with self._nodes.primaries() as primaries:
                for mapping, primary in itertools.product(self.mappings(), primaries):
                    if mapping in by_mapping:
                        await self._serve(primary, by_mapping[mapping], results)
                for primary in primaries if durably else ():
                    await self._wait_until_durable(primary)
        except StoreError as error:
            return [result if isinstance(result, Exception) else error for result in results]
        return results

    async def _serve(
        self, primary: Primary, errands: Sequence[tuple[int, _Errand]], results: Results[Counts]
    ) -> None:
        """Take each errand's keys, and put the count or the failure at its job's position."""
        shape, sought = errands[0][1].shape, [errand.sought for _, errand in errands]
        pages = find(primary, shape, sought, fold=self._patterns.folded, size=self.page_size)
        async for index, keys in pages:
            position, errand = errands[index]
            if isinstance(counts := results[position], Exception):
                continue
            try:
                counts[errand.mapping] += await errand.take(primary, keys)
            except exceptions.ResponseError as error:  # An ACL may refuse just these keys.
                results[position] = explain(error)
            except exceptions.RedisError:
                raise
            except Exception as error:
                results[position] = error

    def _errands(self, job: Job, *, delete: bool) -> Iterator[_Errand]:
        for search in self._patterns.searches(job.target):
            pattern, take = search.pattern, partial(self._take_keys, job, search, delete)
            sought = Sought(search.runs, self._patterns.folded_runs(pattern, job.target))
            yield _Errand(pattern.text, tuple(pattern.fill({})), sought, take)
        percent = self.settings.encoding == "percent"
        if not delete:
            for search, is_theirs in misspellings(self._members, job.target, percent=percent):
                yield _in_collections(search, partial(self._refuse_misspelled, search, is_theirs))
        for search in self._member_searches(job.target):
            yield _in_collections(search, partial(self._take_members, job, search, delete))

    async def _take_keys(
        self, job: Job, search: KeySearch, delete: bool, primary: Primary, keys: list[bytes]
    ) -> int:
        if len(search.runs) == 1 and not await primary.client.exists(*keys):
            return 0
        owned = self._patterns.owned(search, job.target, map(as_text, keys))
        if not (owned and delete):
            return len(owned)
        await job.confirm()
        return await _unlink(primary, [key for key in keys if as_text(key) in owned])

    async def _take_members(
        self, job: Job, search: KeySearch, delete: bool, primary: Primary, keys: list[bytes]
    ) -> int:
        count = 0
        async for listed in self._members_of(primary, search, keys):
            owned = self._members.owned(search, job.target, (member.text for member in listed))
            members = [member for member in listed if member.text in owned]
            if members and delete:
                await self._require_not_held(members, search, job)
                await job.confirm()
                count += await remove(primary.client, members)
            else:
                count += len(members)
        return count

    async def _refuse_misspelled(
        self,
        search: KeySearch,
        is_theirs: Callable[[str], bool],
        primary: Primary,
        keys: list[bytes],
    ) -> int:
        """Block if a collection has the target in the encoding that the store does not name."""
        async for members in self._members_of(primary, search, keys):
            if any(is_theirs(member.text) for member in members):
                raise StoreBlocked(
                    Code.AMBIGUOUS_KEY,
                    f"a member of {search.pattern.text!r} seems to be the target's, but encoding = "
                    f'"{self.settings.encoding}" is not true of it; move that pattern to a store '
                    "with the other encoding, or respell or remove the member",
                )
        return 0

    def _member_searches(self, target: Target) -> list[KeySearch]:
        searches = self._members.searches(target)
        if any("".join(search.runs).count(JOINER) > 1 for search in searches):
            raise StoreBlocked(Code.AMBIGUOUS_KEY, _HOLDS_JOINER)
        return searches

    async def _require_not_held(
        self, members: Sequence[Member], search: KeySearch, job: Job
    ) -> None:
        """Block if one of these collections is, by `keys`, the data of someone under a hold."""
        keys = [as_text(member.key) for member in members]
        if self._patterns.any_held(keys, job.target, await job.held()):
            raise StoreBlocked(
                Code.ROWS_HELD,
                f"{search.pattern.text!r} would change a key that is under someone else's "
                "legal hold; the request goes on once that is released",
            )

    def _members_of(
        self, primary: Primary, search: KeySearch, keys: Sequence[bytes]
    ) -> AsyncIterator[list[Member]]:
        runs, pattern = split(search.runs)[1], search.pattern.text
        return members_of(primary.client, keys, runs, pattern=pattern, size=self.page_size)

    async def _sample_keys(self, primary: Primary, search: KeySearch) -> AsyncIterator[list[str]]:
        """Yield the first pages of the search's keys, for `check`."""
        async for keys in scan(primary, search.runs, self.page_size, most_calls=_CHECK_SCANS):
            yield list(map(as_text, keys))

    async def _sample_members(
        self, primary: Primary, search: KeySearch
    ) -> AsyncIterator[list[str]]:
        """Yield the first pages of the search's members, each with its key, for `check`."""
        runs = split(search.runs)[0]
        async for keys in scan(primary, runs, self.page_size, most_calls=_CHECK_SCANS):
            async for members in self._members_of(primary, search, keys):
                yield [member.text for member in members]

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


def _in_collections(
    search: KeySearch, take: Callable[[Primary, list[bytes]], Awaitable[int]]
) -> _Errand:
    """An errand to the keys of the collections that a search for members must look in."""
    shape, runs = split(search.pattern.fill({}))[0], split(search.runs)[0]
    return _Errand(search.pattern.text, tuple(shape), Sought(runs), take)


async def _unlink(primary: Primary, keys: Sequence[bytes]) -> int:
    pipeline = primary.client.pipeline(transaction=False)
    # In a cluster, one command may not span slots.
    for group in [keys] if primary.slots is None else ([key] for key in keys):
        pipeline.unlink(*group)
    return sum(await pipeline.execute())
