"""What is known of one request, and what follows from it.

A request keeps facts: how far each store has come, whether a hold covers it, whether its purge has
begun, how it ended. `state` is derived from them, so no step can overwrite what another has found.
The ledger stores the derived state beside the facts, for its queries.

Only the transitions in `request` and `request_recovery` change the facts.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from delenda.model.config_file import LEDGER
from delenda.model.deletion import now
from delenda.model.errors import NotFound, WrongState
from delenda.model.progress import StoreProgress
from delenda.model.status import Blocked, Cause, DeletionStatus, Outcome, RequestState
from delenda.model.target import TargetKind
from delenda.model.tasks import with_tasks_qualified


@dataclass(frozen=True, slots=True)
class NewEvent:
    """A line for the timeline, not yet recorded."""

    kind: str
    actor: str | None = None
    store: str | None = None
    note: str | None = None


@dataclass(kw_only=True, eq=False)
class RequestFacts:
    id: UUID
    operation_id: str
    batch_id: UUID
    command: bytes
    kind: TargetKind
    path: str
    fingerprint: str
    sealed_target: bytes
    reopen: bool
    not_before: datetime | None
    created_at: datetime
    received_at: datetime
    due_at: datetime
    generation: int
    stores: dict[str, StoreProgress]
    revision: int = 0
    """For optimistic concurrency: a save is dropped unless this is still the stored revision."""
    run: int = 1
    cause: Cause = "request"
    fenced_at: datetime | None = None
    drained_at: datetime | None = None
    purge_started_at: datetime | None = None
    purged_at: datetime | None = None
    completed_at: datetime | None = None
    outcome: Outcome | None = None
    next_generation: int | None = None
    reopened_at: datetime | None = None
    withdrawn_at: datetime | None = None
    import_id: str | None = None
    sealed_identifiers: bytes | None = None
    """Only while the request is open."""
    identifier_keys: list[str] = field(default_factory=list)
    """The keyed hashes of all the identifiers that it has had."""
    lifting: bool = False
    pause: float = 0
    """Seconds until its next pass. This and `probe_at` are saved, but never loaded."""
    waits_on: str | None = None
    """The cause of its last pause."""
    probe_at: datetime | None = None
    """Set if it is parked: it then waits for a probe, and nobody else need wake it."""

    # `load_state` reads these five back from the stored state.
    _started: bool = False
    _held: bool = False
    _ended: Literal["completed", "cancelled"] | None = None
    _failure: Blocked | None = None
    _lasting: Collection[str] = ()
    """The stores whose outage or drain has gone on for long enough to block."""

    _saved_blocker: str | None = None
    _events: list[NewEvent] = field(default_factory=list)

    # What follows from the facts.

    @property
    def state(self) -> RequestState:
        """The one word that callers see."""
        if self._ended:
            return self._ended
        if self._held:
            return "held"
        if self.blocked:
            return "blocked"
        return self.step if self._started else "accepted"

    @property
    def step(self) -> RequestState:
        """The step that an open request is in, blocked or not."""
        stores = self.stores.values()
        if self.purge_started_at:
            return "reconciling" if all(store.past_purge for store in stores) else "purging"
        return "fencing" if any(store.stage == "pending" for store in stores) else "draining"

    @property
    def blocked(self) -> Blocked | None:
        """What stops the request: a worker's failure, else a store's fault, else a long outage."""
        if self._ended or self._held:
            return None
        troubles = [
            (trouble.kind != "fault", name, trouble)
            for name, store in self.stores.items()
            if (trouble := store.trouble) and (trouble.kind == "fault" or name in self._lasting)
        ]
        if self._failure or not troubles:
            return self._failure
        _, name, trouble = min(troubles, key=lambda blocker: blocker[:2])
        return Blocked(code=trouble.code, store=name, hint=trouble.hint)

    @property
    def failure(self) -> Blocked | None:
        """Trouble in a worker rather than in a store."""
        return self._failure

    @property
    def is_open(self) -> bool:
        return self._ended is None

    @property
    def is_standing(self) -> bool:
        """Completed, with its fence still meant to be up."""
        return self._ended == "completed" and self.reopened_at is None

    @property
    def is_void(self) -> bool:
        """Cancelled or withdrawn: whatever data the target has, this request must leave it."""
        return self._ended == "cancelled" or self.withdrawn_at is not None

    @property
    def is_bulk(self) -> bool:
        return self.batch_id != self.id

    @property
    def has_lost_fence(self) -> bool:
        """Whether a store is being fenced again, which includes the drain's fences on keys."""
        stores = self.stores.values()
        return any((s.replayed or self.completed_at) and not s.past_drain for s in stores)

    @property
    def may_cancel(self) -> bool:
        """Whether it is certain that nothing has been deleted."""
        intact = all(s.intact or (s.exempt and not s.waived) for s in self.stores.values())
        return not self.completed_at and (intact or not self.purge_started_at)

    @property
    def may_complete(self) -> bool:
        return bool(self.purge_started_at) and all(s.done for s in self.stores.values())

    @property
    def run_outcome(self) -> Outcome:
        """What the present run has found. `outcome` is the first run's, and never changes."""
        if any(store.waived or store.waived_mappings for store in self.stores.values()):
            return "partial"
        if any(said.kind == "dropped" for store in self.stores.values() for said in store.declared):
            return "partial"
        return "erased" if any(store.had_data for store in self.stores.values()) else "not_found"

    @property
    def undecided(self) -> list[str]:
        """The stores in which an operator must say whether a replay may delete."""
        return [name for name, s in self.stores.items() if s.undecided and not s.waived]

    @property
    def store_names(self) -> list[str]:
        """In the order of statuses and receipts: the ledger first."""
        return sorted(self.stores, key=lambda name: (name != LEDGER, name))

    def has_drained(self, *stores: str) -> bool:
        """Whether these have all drained. One that is not the request's own is not waited for."""
        return all(self.stores[name].past_drain for name in stores if name in self.stores)

    def status(self) -> DeletionStatus:
        status = DeletionStatus(
            operation_id=self.operation_id,
            state=self.state,
            outcome=self.outcome,
            target_kind=self.kind,
            scope_fingerprint=self.fingerprint,
            generation=self.generation if self.next_generation is None else self.next_generation,
            created_at=self.created_at,
            received_at=self.received_at,
            not_before=self.not_before,
            due_at=self.due_at,
            overdue=self.is_open and not self.completed_at and self.due_at < now(),
            completed_at=self.completed_at,
            reopened_at=self.reopened_at,
            lifting=self.lifting,
            cause=self.cause,
            blocked=self.blocked,
            stores=[self.stores[name].status(name) for name in self.store_names],
            withdrawn_at=self.withdrawn_at,
            import_id=self.import_id,
        )
        return with_tasks_qualified(status)

    # For the repository.

    def load_state(self, state: RequestState, blocked: Blocked | None) -> None:
        """Take back the facts that are stored only as the state and its blocker."""
        self._started, self._held = state != "accepted", state == "held"
        self._ended = state if state in ("completed", "cancelled") else None
        if blocked:
            self._saved_blocker = blocked.code
            if blocked.store is None:
                self._failure = blocked
            else:
                self._lasting = {blocked.store}

    def unsaved_events(self) -> list[NewEvent]:
        """What has happened since the last save, ending with the blocker if that is new."""
        blocked = self.blocked
        if blocked is None or blocked.code == self._saved_blocker:
            return list(self._events)
        return [*self._events, NewEvent("blocked", store=blocked.store, note=blocked.code)]

    def mark_saved(self) -> None:
        blocked = self.blocked
        self.revision += 1
        self._events, self._saved_blocker = [], blocked.code if blocked else None

    def _end(self, how: Literal["completed", "cancelled"]) -> None:
        self._ended, self._held, self._failure = how, False, None
        self.sealed_identifiers = None

    def _require(self, allowed: bool, verb: str) -> None:
        if not allowed:
            raise WrongState(f"{self.operation_id!r} is {self.state}, so it cannot be {verb}")

    def _store(self, name: str) -> StoreProgress:
        if name not in self.stores:
            raise NotFound(f"this request's stores are {', '.join(sorted(self.stores))}")
        return self.stores[name]
