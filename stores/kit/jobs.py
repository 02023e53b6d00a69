"""What a store's steps take and give. Kinds import these from `delenda.stores.base`."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias, TypeVar
from uuid import UUID, uuid4

from delenda.model.codes import Code
from delenda.model.statement import Statement
from delenda.model.target import Target
from delenda.stores.kit.errors import as_store_error

T = TypeVar("T")

Counts: TypeAlias = dict[str, int]
"""Numbers of items, by the name of the mapping."""

Results: TypeAlias = list[T | Exception]
"""One entry for each job, in order: its result, or what it raised."""

_JOBS_AT_ONCE = 8
_HUNG_SECONDS = 4.0


class Notes(Protocol):
    """Durable, sealed lists that belong to one request in one store. They only grow."""

    async def add(self, name: str, values: Sequence[str]) -> None:
        """Keep one page, of some thousands of values at most. The same page is kept once."""

    def pages(self, name: str) -> AsyncIterator[list[str]]:
        """Every page kept under the name, in no particular order."""

    async def names(self) -> set[str]:
        """The names under which a page is kept."""


class PassingNotes:
    """Notes that last as long as the object: for previews, and for tests of a store."""

    def __init__(self) -> None:
        self._pages: dict[str, dict[tuple[str, ...], None]] = {}

    async def add(self, name: str, values: Sequence[str]) -> None:
        self._pages.setdefault(name, {})[tuple(values)] = None

    async def pages(self, name: str) -> AsyncIterator[list[str]]:
        for page in list(self._pages.get(name, {})):
            yield list(page)

    async def names(self) -> set[str]:
        return set(self._pages)


async def _always_current() -> None:
    return None


async def _nothing_held() -> Sequence[Target]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Job:
    """One request, as one store sees it."""

    target: Target = field(repr=False)
    """With the identifiers that this store may match. It has none once the request has ended."""
    operation_id: str
    request_id: UUID = field(default_factory=uuid4)
    round: int = 1
    """A retry repeats the round. Leftovers, rechecks and replays open the next."""
    generation: int = 0
    notes: Notes = field(default_factory=PassingNotes)
    confirm: Callable[[], Awaitable[None]] = _always_current
    """Await this between listing items and deleting them. It raises if the request has moved on,
    which stops a stalled purge from deleting what was written after a `reopen`."""
    run: int = 1
    """1 for the request itself. A recheck or a replay that deletes again opens the next."""
    held: Callable[[], Awaitable[Sequence[Target]]] = _nothing_held
    """Reads the targets under a legal hold, with their identifiers. No purge may touch their data.
    The answer is the same for every job, so a batch asks once."""
    statements: list[Statement] = field(default_factory=list)
    """Append what the receipt must say. If the step succeeds, these replace its earlier ones."""


@dataclass(frozen=True)
class Purged:
    counts: Counts
    pending: bool = False
    """The store will delete later. Its readback is polled, and no new round is opened."""
    retry_after: float | None = None
    anonymised: Counts = field(default_factory=dict)
    """Items that stay, changed so that they no longer show the target. Not among `counts`."""


async def each(jobs: Sequence[Job], step: Callable[[Job], Awaitable[T]]) -> Results[T]:
    """Take a step for each job, a few at a time. One job's failure is its own.

    The exception is a store that hangs. Once a job has waited long in vain, and no other was
    answered meanwhile, those not yet begun share its outage rather than each wait as long.
    """
    slots, clock = asyncio.Semaphore(_JOBS_AT_ONCE), asyncio.get_running_loop().time
    last_answer, outage = -math.inf, None

    async def attempt(job: Job) -> T | Exception:
        nonlocal last_answer, outage
        async with slots:
            began = clock()
            try:
                result: T | Exception = outage or await step(job)
            except Exception as error:
                result = error
                silent = clock() - max(began, last_answer) >= _HUNG_SECONDS
                if silent and as_store_error(error).reason == Code.STORE_UNAVAILABLE:
                    outage = error
            last_answer = clock()
            return result

    return list(await asyncio.gather(*map(attempt, jobs)))


def only(results: Results[T]) -> T:
    """The result of a batch of one."""
    (result,) = results
    if isinstance(result, Exception):
        raise result
    return result
