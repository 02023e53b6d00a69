"""Walking a Redis keyspace once for all the requests of a batch.

SCAN visits every key, whatever its MATCH, so a scan for each request would cost a batch hundreds of
walks. Instead the searches of one pattern share a scan for that pattern's keys, and each key is
handed to the searches that it fits. To find those without trying them all, each search is filed
under a word that its keys must have: `cache:acme:17:*` under `17`.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from delenda.stores.kit.key_patterns import in_order
from delenda.stores.kit.redis_nodes import Primary

_GLOB_SPECIAL = re.compile(r"[*?[\]\\]")
_GAP = "\0"
_WORD = re.compile(rf"[\w{_GAP}]+")
_MOST_APART = 8
"""So few searches are quicker each with its own MATCH, since Redis then sends only their keys."""


@dataclass(frozen=True)
class Sought:
    """The keys that have these literal runs, with anything between them."""

    runs: Sequence[str]
    folded: Sequence[Sequence[str]] = ()
    """If the runs leave an email open, the runs of the folded key, for each of its values."""


async def find(
    primary: Primary,
    shape: Sequence[str],
    sought: Sequence[Sought],
    *,
    fold: Callable[[str], str],
    size: int,
) -> AsyncIterator[tuple[int, list[bytes]]]:
    """Yield pages of keys, as `scan` does, each with the index of what it was found for.

    All that is sought must fit the `shape`.
    """
    alike = defaultdict[tuple[str, ...], list[int]](list)
    for index, each in enumerate(sought):
        alike[tuple(each.runs)].append(index)
    if len(scans := [runs for runs in alike if len(runs) > 1]) > _MOST_APART:
        alike[tuple(shape)] = [index for runs in scans for index in alike.pop(runs)]
    for runs, indexes in alike.items():
        sorter = _Sorter({index: sought[index] for index in indexes}, fold)
        async for keys in scan(primary, runs, size):
            for index, own in sorter.sort(keys).items():
                # COUNT is only a hint.
                for start in range(0, len(own), size):
                    yield index, own[start : start + size]


async def scan(
    primary: Primary, runs: Sequence[str], size: int, *, most_calls: int | None = None
) -> AsyncIterator[list[bytes]]:
    """Yield pages of the keys that fit the runs. A page may be empty, and a key may come twice.

    A key without a wildcard is yielded unseen, by the primary that would have it.
    """
    if len(runs) == 1:
        yield list(filter(primary.serves, [runs[0].encode()]))
        return
    cursor, calls = None, 0
    while cursor != 0 and calls != most_calls:
        page: Any = await primary.client.scan(cursor or 0, match=glob(runs), count=size)
        cursor, calls = page[0], calls + 1
        yield page[1]


def glob(runs: Sequence[str]) -> bytes:
    """Build a MATCH for these literal runs, with anything between them."""
    return "*".join(_GLOB_SPECIAL.sub(r"\\\g<0>", run) for run in runs).encode()


def as_text(key: bytes) -> str:
    return key.decode(errors="surrogateescape")


class _Sorter:
    """Tells which searches a key fits, at a cost that does not grow with their number."""

    def __init__(self, sought: dict[int, Sought], fold: Callable[[str], str]) -> None:
        self._fits = {index: in_order(each.runs).fullmatch for index, each in sought.items()}
        self._fold = fold if any(each.folded for each in sought.values()) else None
        spellings = [
            (index, _whole_words(runs))
            for index, each in sought.items()
            for runs in each.folded or [each.runs]
        ]
        uses = Counter(word for _, words in spellings for word in words)
        self._by_word = defaultdict[str, set[int]](set)
        self._wordless = {index for index, words in spellings if not words}
        for index, words in spellings:
            if words:
                self._by_word[min(words, key=uses.__getitem__)].add(index)

    def sort(self, keys: Sequence[bytes]) -> dict[int, list[bytes]]:
        found = defaultdict(list)
        for key in keys:
            text = as_text(key)
            words = _WORD.findall(f"{text} {self._fold(text)}" if self._fold else text)
            filed = (self._by_word[word] for word in words if word in self._by_word)
            for index in self._wordless.union(*filed):
                if self._fits[index](text):
                    found[index].append(key)
        return found


def _whole_words(runs: Sequence[str]) -> list[str]:
    """Return the words that every key with these runs has: those that touch no gap."""
    return [word for word in _WORD.findall(_GAP.join(runs)) if _GAP not in word]
