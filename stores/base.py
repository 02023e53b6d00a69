"""What a kind of store implements, and how it reports trouble."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeAlias, TypeVar
from uuid import UUID, uuid4

from delenda.ledger.database import Database
from delenda.model.config import Section
from delenda.model.errors import ConfigError, DelendaError, Unavailable
from delenda.model.owners import Owners
from delenda.model.scope import Target
from delenda.model.status import Evidence, FenceKind, Finding, StorePreview

T = TypeVar("T")

Counts: TypeAlias = dict[str, int]
"""Numbers of items, by the name of the mapping."""

Results: TypeAlias = list[T | Exception]
"""One entry for each job, in order: its result, or what it raised."""

_JOBS_AT_ONCE = 8


class StoreError(DelendaError):
    """Trouble in a store. Operators read the hint, so it quotes no ID and no driver's text."""

    code = "STORE_ERROR"

    def __init__(self, reason: str, hint: str) -> None:
        super().__init__(hint)
        self.reason = reason
        self.hint = hint


class StoreBlocked(StoreError):
    """A person must fix something. `reason` becomes the request's `blocked.code`.

    Raised before the purge has begun, it holds back the purge of every store.
    """


class StoreUnavailable(StoreError):
    """An outage. It is retried without end, and holds up no other store."""

    def __init__(
        self, hint: str, *, reason: str = "STORE_UNAVAILABLE", retry_after: float | None = None
    ) -> None:
        super().__init__(reason, hint)
        self.retry_after = retry_after


class StillDraining(StoreError):
    """Writes are in flight. The hint names them, and the drain is tried again."""

    def __init__(self, hint: str) -> None:
        super().__init__("DRAIN_WAITING", hint)


class FenceLost(StoreError):
    """The fence or a guard was not in place. The store starts again from its fence."""

    def __init__(self, hint: str = "the fence was missing, and is being raised again") -> None:
        super().__init__("FENCE_LOST", hint)


def as_store_error(error: Exception) -> StoreError:
    """Of an error that is not ours only the class is kept: its text may quote anyone's data."""
    if isinstance(error, StoreError):
        return error
    if isinstance(error, Unavailable):
        return StoreUnavailable(str(error))
    if isinstance(error, ConfigError):
        return StoreBlocked(error.code, str(error))
    if isinstance(error, OSError):
        return StoreUnavailable(f"the store did not answer ({type(error).__name__}); is it up?")
    return StoreUnavailable(
        f"the store raised {type(error).__name__}; see the store's own log", reason="STORE_ERROR"
    )


class Notes(Protocol):
    """Durable, sealed lists that belong to one request in one store. They only grow."""

    async def add(self, name: str, values: Sequence[str]) -> None:
        """Keep one page, of some thousands of values at most. The same page is kept once."""

    def pages(self, name: str) -> AsyncIterator[list[str]]:
        """Every page kept under the name, in no particular order."""


class PassingNotes:
    """Notes that last as long as the object: for previews, and for tests of a store."""

    def __init__(self) -> None:
        self._pages: dict[str, dict[tuple[str, ...], None]] = {}

    async def add(self, name: str, values: Sequence[str]) -> None:
        self._pages.setdefault(name, {})[tuple(values)] = None

    async def pages(self, name: str) -> AsyncIterator[list[str]]:
        for page in list(self._pages.get(name, {})):
            yield list(page)


async def _always_current() -> None:
    return None


@dataclass(frozen=True, kw_only=True)
class Job:
    """One request, as one store sees it."""

    target: Target = field(repr=False)
    operation_id: str
    request_id: UUID = field(default_factory=uuid4)
    round: int = 1
    """A retry repeats the round. Leftovers, rechecks and replays open the next."""
    generation: int = 0
    notes: Notes = field(default_factory=PassingNotes)
    confirm: Callable[[], Awaitable[None]] = _always_current
    """Await this between listing items and deleting them. It raises if the request has moved on,
    which stops a stalled purge from deleting what was written after a `reopen`."""


@dataclass(frozen=True)
class Purged:
    counts: Counts
    pending: bool = False
    """The store will delete later. Its readback is polled, and no new round is opened."""
    retry_after: float | None = None


class StoreSettings(Section):
    """A store's section of the configuration, less its `kind`. Keep secrets in SecretStr."""


S = TypeVar("S", bound=StoreSettings)


@dataclass(frozen=True)
class StoreContext:
    base_dir: Path = Path()
    """Relative paths in the configuration start here."""
    peers: Mapping[str, Store[Any]] = field(default_factory=dict)
    """The configured stores, by name. Complete only once all of them have been constructed."""


class Store(ABC, Generic[S]):
    """A place that holds people's data. Every step must be safe to repeat and to interrupt.

    Constructing one does no I/O. A kind needs `Settings`, `purge` and `readback`, and nearly
    always `mappings`; it is registered as an entry point in the group `delenda.stores`.
    """

    Settings: ClassVar[type[StoreSettings]]
    fence_kind: FenceKind = "cooperative"
    evidence: Evidence = "readback"
    """`acknowledged` and `attested` stores are never read back: the request waits for `ack`."""
    remembers_rounds: bool = False
    """Whether a repeated purge answers with the counts of the first. If not, the store is also
    read before its purge, so that a lost reply cannot turn `erased` into `not_found`."""

    def __init__(self, name: str, settings: S, context: StoreContext | None = None) -> None:
        self.name = name
        self.settings = settings
        self.context = context or StoreContext()

    def mappings(self) -> Mapping[str, Owners]:
        """What is deleted from, by names that receipts show. With none, any target applies."""
        return {}

    def kept(self) -> Mapping[str, str]:
        """What is left in place, and why, for the receipt."""
        return {}

    def follows(self) -> Collection[str]:
        """Stores that this one's drain reads. They are drained before it and purged after it."""
        return ()

    def guarded_database(self) -> Database | None:
        """For a kind that uses Delenda's own guard, the database that holds its fences."""
        return None

    def validate(self, target: Target) -> None:
        """Raise TargetRefused if the target could not be told from someone else. No I/O."""
        return

    def not_applicable(self, target: Target) -> list[str]:
        """The mappings that the target is too narrow for."""
        return [name for name, owners in self.mappings().items() if owners.select(target) is None]

    def applies(self, target: Target) -> bool:
        mappings = self.mappings()
        return not mappings or len(self.not_applicable(target)) < len(mappings)

    async def fence(self, job: Job) -> None:
        """Refuse new writes. Also the place to raise StoreBlocked before anything is purged."""
        return

    async def drain(self, job: Job) -> None:
        """Return once writes in flight have ended, or raise StillDraining within a second or so."""
        return

    @abstractmethod
    async def purge(self, job: Job) -> Purged:
        """Delete the target's items, and nobody else's."""

    @abstractmethod
    async def readback(self, job: Job) -> Counts:
        """Count afresh what the target still has. Raise, rather than answer 0 in doubt."""

    async def lift(self, job: Job) -> None:
        """Release this request's fence for good, even if it was never raised."""
        return

    async def preview(self, target: Target) -> StorePreview:
        """What a deletion would take. Changes nothing."""
        countable = self.evidence == "readback"
        job = Job(target=target, operation_id=f"preview-{uuid4()}", round=0)
        return StorePreview(
            name=self.name,
            counts=await self.readback(job) if countable and self.applies(target) else {},
            not_applicable=self.not_applicable(target),
            kept=dict(self.kept()),
            countable=countable,
        )

    async def check(self) -> list[Finding]:
        """What would stop a deletion here, or make it miss something. Raise if unreachable."""
        return []

    async def validate_setup(self) -> None:
        """Raise if `setup` could not succeed. Called for every store before any is changed."""
        return

    async def setup(self) -> list[str]:
        """Install what the fence needs, and name the mappings that are guarded."""
        return []

    async def remove_guards(self) -> list[str]:
        """Undo `setup`, and name the mappings that were guarded."""
        return []

    async def setup_sql(self) -> str:
        """What `setup` would run, if it is SQL."""
        return ""

    async def close(self) -> None:
        return

    # A batch takes each step through these. Override them where one statement can serve many jobs.

    async def fence_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await each(jobs, self.fence)

    async def drain_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await each(jobs, self.drain)

    async def purge_many(self, jobs: Sequence[Job]) -> Results[Purged]:
        return await each(jobs, self.purge)

    async def readback_many(self, jobs: Sequence[Job]) -> Results[Counts]:
        return await each(jobs, self.readback)

    async def lift_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await each(jobs, self.lift)


async def each(jobs: Sequence[Job], step: Callable[[Job], Awaitable[T]]) -> Results[T]:
    """Take a step for each job, a few at a time. One job's failure is its own."""
    slots = asyncio.Semaphore(_JOBS_AT_ONCE)

    async def attempt(job: Job) -> T | Exception:
        async with slots:
            try:
                return await step(job)
            except Exception as error:
                return error

    return list(await asyncio.gather(*map(attempt, jobs)))


def only(results: Results[T]) -> T:
    """The result of a batch of one."""
    (result,) = results
    if isinstance(result, Exception):
        raise result
    return result
