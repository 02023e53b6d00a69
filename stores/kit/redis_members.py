"""A person as a member of someone else's set or sorted set, or as a field of their hash.

A key and a member are judged together, as the one text `key→member`. So all that `key_patterns`
knows of ambiguity holds here too, and a tenant may be in the key while the user is in the member.
"""

from __future__ import annotations

import itertools
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from pydantic import Field
from redis.asyncio import Redis

from delenda.model.codes import Code
from delenda.model.config_file import Section
from delenda.model.target import Target
from delenda.stores.base import StoreBlocked
from delenda.stores.kit.key_patterns import KeySearch, Pattern, PatternSet, in_order
from delenda.stores.kit.redis_scans import as_text, glob

JOINER = "→"


class MemberSettings(Section):
    key: str = Field(pattern=f"^[^{JOINER}]+$")
    member: str = Field(pattern=rf"^[^{JOINER}]*\{{\w+\}}[^{JOINER}]*$")
    """It has a placeholder. A collection that is wholly someone's belongs in `keys`."""

    @property
    def pattern(self) -> str:
        return f"{self.key}{JOINER}{self.member}"


class _Commands(NamedTuple):
    has: str
    scan: str
    remove: str


_BY_TYPE = {
    b"set": _Commands("SISMEMBER", "SSCAN", "SREM"),
    b"zset": _Commands("ZSCORE", "ZSCAN", "ZREM"),
    b"hash": _Commands("HEXISTS", "HSCAN", "HDEL"),
}


class Member(NamedTuple):
    key: bytes
    name: bytes
    remove: str
    """The command that takes it out."""

    @property
    def text(self) -> str:
        return as_text(self.key + JOINER.encode() + self.name)


def split(runs: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split a search into the key's runs and the member's: `["a:", "→u1"]` at its arrow."""
    at = next(number for number, run in enumerate(runs) if JOINER in run)
    before, _, after = runs[at].partition(JOINER)
    return [*runs[:at], before], [after, *runs[at + 1 :]]


def misspellings(
    patterns: PatternSet, target: Target, *, percent: bool
) -> Iterator[tuple[KeySearch, Callable[[str], bool]]]:
    """Yield searches for the target's members in the other encoding, each with a test of a text.

    A host that encodes IDs in its keys often leaves them as they are in members, or the reverse.
    """
    for pattern, ways in patterns.wanted(target).items():
        for values in ways:
            spellings = (
                dict.fromkeys([id_, unquote(id_) if percent else quote(id_, safe="")])
                for id_ in values.values()
            )
            for ids in itertools.islice(itertools.product(*spellings), 1, None):
                other = dict(zip(values, ids, strict=True))
                exact = {name: id_ for name, id_ in other.items() if name != pattern.any_case}
                search = KeySearch(pattern, pattern.fill(exact))
                if "".join(search.runs).count(JOINER) == 1:
                    yield search, partial(_is_misspelled, pattern, pattern.fill(other), percent)


def _is_misspelled(pattern: Pattern, runs: Sequence[str], percent: bool, text: str) -> bool:
    if percent and pattern.read(text) is not None:
        return False  # It is well encoded, and so says whose it is.
    if pattern.any_case:
        runs, text = [run.lower() for run in runs], text.lower()
    return bool(in_order(runs).fullmatch(text))


async def members_of(
    client: Redis, keys: Sequence[bytes], runs: Sequence[str], *, pattern: str, size: int
) -> AsyncIterator[list[Member]]:
    """Yield pages of the members of these keys that may fit the runs."""
    kinds = await _each(client, [("TYPE", key) for key in keys])
    # A wildcard may well match a counter or a lock beside the collections.
    harmless = (b"none", b"string") if "*" in pattern.partition(JOINER)[0] else (b"none",)
    if unknown := {*kinds} - {*_BY_TYPE, *harmless}:
        raise StoreBlocked(
            Code.SHARED_ITEM,
            f"a key of {pattern!r} is a {min(unknown).decode()}, and members can be taken only "
            "from sets, sorted sets and hashes; narrow the pattern",
        )
    found = [(k, _BY_TYPE[kind]) for k, kind in zip(keys, kinds, strict=True) if kind in _BY_TYPE]
    if len(runs) == 1:
        name = runs[0].encode()
        answers = await _each(client, [(commands.has, key, name) for key, commands in found])
        yield [
            Member(key, name, commands.remove)
            for (key, commands), answer in zip(found, answers, strict=True)
            if (answer is not None if commands.has == "ZSCORE" else answer)  # A score may be 0.
        ]
        return
    for key, commands in found:
        cursor = None
        while cursor != 0:
            scan = (commands.scan, key, cursor or 0, "MATCH", glob(runs), "COUNT", size)
            ((cursor, entries),) = await _each(client, [scan])
            # The client gives a sorted set as pairs, and a hash as a dict.
            names = (entry if isinstance(entry, bytes) else entry[0] for entry in entries)
            yield [Member(key, name, commands.remove) for name in names]


async def remove(client: Redis, members: Sequence[Member]) -> int:
    return sum(await _each(client, [(each.remove, each.key, each.name) for each in members]))


async def _each(client: Redis, commands: Sequence[Sequence[Any]]) -> list[Any]:
    pipeline = client.pipeline(transaction=False)
    for command in commands:
        pipeline.execute_command(*command)
    return await pipeline.execute()
