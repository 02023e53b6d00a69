"""What a kind of store implements. Its jobs and its errors are exported here too."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypeVar
from uuid import uuid4

from pydantic import SecretStr

from delenda.model.config_file import PersonSettings, Section
from delenda.model.data_map import MapRule, MapTable, StoreMap
from delenda.model.errors import ConfigError as ConfigError
from delenda.model.errors import TargetRefused
from delenda.model.owners import OwnerField, Owners
from delenda.model.person import Identifier
from delenda.model.statement import Statement as Statement
from delenda.model.status import Evidence, FenceKind, Finding, StorePreview
from delenda.model.target import Target
from delenda.model.traces import Trace
from delenda.stores.kit.directory import Directory
from delenda.stores.kit.errors import FenceLost as FenceLost
from delenda.stores.kit.errors import StillDraining as StillDraining
from delenda.stores.kit.errors import StoreBlocked as StoreBlocked
from delenda.stores.kit.errors import StoreError as StoreError
from delenda.stores.kit.errors import StoreUnavailable as StoreUnavailable
from delenda.stores.kit.errors import as_store_error as as_store_error
from delenda.stores.kit.jobs import Counts as Counts
from delenda.stores.kit.jobs import Job as Job
from delenda.stores.kit.jobs import Notes as Notes
from delenda.stores.kit.jobs import PassingNotes as PassingNotes
from delenda.stores.kit.jobs import Purged as Purged
from delenda.stores.kit.jobs import Results as Results
from delenda.stores.kit.jobs import each as each
from delenda.stores.kit.jobs import only as only

Remembered: TypeAlias = Literal["fenced", "purged", "released"]
"""How far a store remembers a request having come. `purged` is for the job's round or a later."""

_ADDRESS = ("url", "endpoint_url", "path")
_LOGIN = ("username", "password", "access_key_id", "secret_access_key", "api_key", "ca_file")


@dataclass(frozen=True)
class Listing:
    """Items whose IDs a store can list, for another store that knows them only by those IDs."""

    owners: Owners
    keys: Mapping[OwnerField, str]
    """The key under which an item records each field of its owner."""
    ids: Callable[[Target], AsyncIterator[list[str]]]
    """Pages of the target's IDs, of some thousands at most. No page if it is too narrow."""


class StoreSettings(Section):
    """A store's section of the configuration, less its `kind`. Keep secrets in SecretStr."""


S = TypeVar("S", bound=StoreSettings)


@dataclass(frozen=True)
class StoreContext:
    base_dir: Path = Path()
    """Relative paths in the configuration start here."""
    peers: Mapping[str, Store[Any]] = field(default_factory=dict)
    """The configured stores, by name. Complete only once all of them have been constructed."""
    person: PersonSettings | None = None
    """The file's `[person]`, if it has one."""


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
    remembers_requests: bool = False
    """Whether `recall` answers. Such a store can tell restored data from data that is new."""
    purges_atomically: bool = False
    """Whether a purge that is cut short has done all or nothing. Such a purge is first tried
    under a short time limit, together with other requests'."""
    screens: bool = False
    """Whether `screen` must pass before any store raises a fence, even if this one is down."""
    search_every_seconds: float = 0
    """The least time from the start of one `search_many` to the next."""
    spans_tenants: bool = False
    """Whether it honours `Target.every_tenant`. If not, it is refused unless no mapping minds."""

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

    def rules(self) -> str:
        """A text that changes with what is deleted, but not with the store's address or login."""
        section = self.settings.model_dump(
            mode="json", exclude={*_ADDRESS, *_LOGIN}, exclude_defaults=True, fallback=str
        )
        return json.dumps([sorted(self.mappings()), sorted(self.kept()), section], sort_keys=True)

    def address(self) -> str:
        """Where the section says that the store is, less the login."""
        parts = (getattr(self.settings, name, None) for name in _ADDRESS)
        plain = (p.get_secret_value() if isinstance(p, SecretStr) else p for p in parts if p)
        return " ".join(str(part).rpartition("@")[2] for part in plain)

    async def place(self) -> str:
        """What tells this store from every other, however its address is spelled."""
        return self.address()

    def follows(self) -> Collection[str]:
        """Stores that this one's drain reads. They are drained before it and purged after it."""
        return ()

    def listings(self) -> Mapping[str, Listing]:
        """By name, what a store that `follows` this one can read from it."""
        return {}

    def guarded_database(self) -> Any:
        """Replaced by `recall`. The registry gives that to a plug-in that still answers here."""
        return None

    def validate(self, target: Target) -> None:
        """Raise TargetRefused if the target could not be told from someone else. No I/O."""
        return

    async def doubts(self, targets: Sequence[Target]) -> list[str | None]:
        """For each target, why its user ID cannot be anyone's here, or None. Must be quick."""
        return [None] * len(targets)

    def directory(self) -> Directory | None:
        """The people's table, if `[person]` names this store and its kind can have one."""
        return None

    async def identifiers_in_use(self) -> AsyncIterator[list[Identifier]]:
        """Pages of every value that it matches identifiers against, if it `remembers_requests`."""
        yield []

    def not_applicable(self, target: Target) -> list[str]:
        """The mappings that the target is too narrow for."""
        return [name for name, owners in self.mappings().items() if not owners.applies(target)]

    def applies(self, target: Target) -> bool:
        mappings = self.mappings()
        if not mappings:
            # A guest has no user ID, so a store that knows nothing of guests might take the tenant.
            return target.kind != "identifier"
        return len(self.not_applicable(target)) < len(mappings)

    async def screen(self, job: Job) -> None:
        """Raise StoreBlocked if a person must act first. No store has raised a fence yet."""
        return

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

    async def lift_identifiers(self, job: Job) -> None:
        """Release the fences on identifiers, of this run and earlier ones, and keep the others.

        The request has completed, so the job no longer has the identifiers.
        """
        return

    async def recall(self, jobs: Sequence[Job]) -> list[Remembered | None]:
        """What the store remembers of each job's request, or None if it never heard of it.

        The record must be kept with the data, so that restoring a backup takes both back.
        """
        return [None] * len(jobs)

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

    async def preview_job(self, job: Job) -> StorePreview:
        """What the engine calls. Override it where a preview needs more than the target."""
        return await self.preview(job.target)

    def searches(self, target: Target) -> bool:
        """Whether, with `[person]`, the target's receipt must wait for `search_many`. No I/O."""
        return False

    async def search_many(self, jobs: Sequence[Job]) -> list[StoreBlocked | None]:
        """Look everywhere, in one pass, for what these purged people left. Raise if that fails."""
        return [None] * len(jobs)

    async def preview_search(
        self, targets: Sequence[Target], pages: int | None = None
    ) -> list[list[Trace]]:
        """What a search would find of each target after its purge. `pages` asks for a sample."""
        return [[] for _ in targets]

    async def map(self) -> StoreMap:
        """How each part of the store is reached, and what becomes of it."""
        rules = {
            name: MapRule(fate="deleted", by=", ".join(sorted(owners.fields | owners.identifiers)))
            for name, owners in self.mappings().items()
        } or {self.name: MapRule(fate="deleted")}
        rules |= {name: MapRule(fate="kept", detail=why) for name, why in self.kept().items()}
        tables = [MapTable(name=name, rules=[rule]) for name, rule in rules.items()]
        return StoreMap(name=self.name, tables=tables)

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

    async def screen_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await each(jobs, self.screen)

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

    async def lift_identifiers_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await each(jobs, self.lift_identifiers)


def require_expressible(store: Store[Any], target: Target) -> None:
    """Raise TargetRefused if the store would misread the target."""
    mappings = store.mappings().values()
    ignores_tenants = bool(mappings) and all(owners.any_tenant for owners in mappings)
    if target.every_tenant and not (store.spans_tenants or ignores_tenants):
        raise TargetRefused("it cannot delete a person from every tenant; name the tenant")
    store.validate(target)
