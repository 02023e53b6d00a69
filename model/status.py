"""What callers are told about requests. None of it identifies the target."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from delenda.model.statement import Statement
from delenda.model.target import TargetKind
from delenda.model.traces import Trace

RequestState = Literal[
    "accepted",
    "fencing",
    "draining",
    "purging",
    "reconciling",
    "completed",
    "held",
    "blocked",
    "cancelled",
]
StoreState = Literal[
    "pending",
    "fenced",
    "drained",
    "purged",
    "waiting",
    "completed",
    "blocked",
    "not_applicable",
    "waived",
]
Outcome = Literal["erased", "not_found", "partial"]
"""`partial`: something was waived or dropped, so the target's data may still be there."""
Cause = Literal["request", "recheck", "replay"]
FenceKind = Literal["enforced", "cooperative", "none"]
Evidence = Literal["readback", "acknowledged", "attested", "not_applicable"]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Blocked(Value):
    """Why a request is not moving, and what to do."""

    code: str
    store: str | None
    hint: str


class StoreStatus(Value):
    name: str
    state: StoreState
    deleted: int
    remaining: int | None
    """What the latest readback found, or None before the first."""
    code: str | None = None
    """The store's present trouble, shown before it has lasted long enough to block."""
    hint: str | None = None
    counted: bool = True
    """False after an acknowledgement that gave no count: `deleted` then says nothing."""


class DeletionStatus(Value):
    operation_id: str
    state: RequestState
    outcome: Outcome | None
    target_kind: TargetKind
    scope_fingerprint: str
    generation: int
    """While open, the generation being deleted; once completed, the one that followed it."""
    created_at: datetime
    received_at: datetime
    not_before: datetime | None
    due_at: datetime
    overdue: bool
    completed_at: datetime | None
    reopened_at: datetime | None
    lifting: bool
    """A worker has yet to lift a fence: after a cancel or a reopen, or one on an identifier."""
    cause: Cause
    """Why the steps last ran: for the request itself, or again for a recheck or a replay."""
    blocked: Blocked | None
    stores: list[StoreStatus]
    withdrawn_at: datetime | None = None
    """When it was declared a mistake. From then on the target's data may be back."""
    import_id: str | None = None
    """Shared by the requests that were accepted together."""

    @property
    def running_again(self) -> bool:
        """Whether a recheck or a replay has opened it again, so that its data may be back."""
        return self.completed_at is not None and self.state not in ("completed", "cancelled")

    @property
    def completed_late(self) -> bool:
        return self.completed_at is not None and self.completed_at > self.due_at


class Event(Value):
    """One line of a request's timeline."""

    at: datetime
    kind: str
    actor: str | None = None
    store: str | None = None
    note: str | None = None


class Hold(Value):
    hold_id: str
    target_kind: TargetKind
    scope_fingerprint: str
    placed_at: datetime
    placed_by: str
    released_at: datetime | None
    note: str | None
    too_late: list[str] = []
    """The open operations that it covers, but whose purge had begun and will go on."""
    keeps: list[str] = []
    """The open operations whose purge it keeps from beginning."""
    release_starts: list[str] = []
    """Those of `keeps` that no other hold covers, so that its release lets their purge begin."""


class Reopened(Value):
    released: list[str]
    """The operations whose fences were released."""
    still_fenced_by: list[str]
    """Operations with a wider or narrower target, whose fences remain."""
    lifting: list[str]
    """Released operations whose fence a worker has yet to lift in some store."""


class Finding(Value):
    """Something that `check` noticed."""

    level: Literal["error", "warning"]
    code: str
    store: str | None
    message: str


class StorePreview(Value):
    """What a deletion would do in one store."""

    name: str
    counts: dict[str, int] = {}
    """Items of the target's, by mapping."""
    not_applicable: list[str] = []
    kept: dict[str, str] = {}
    cascades: dict[str, int] = {}
    """Rows that are not the target's own, but that a foreign key would take too, by table."""
    countable: bool = True
    """False for a store that cannot be read back."""
    blocked: Blocked | None = None
    anonymised: dict[str, int] = {}
    """Items that would stay, changed so that they no longer show the target, by mapping."""
    statements: list[Statement] = []
    traces: list[Trace] = []
    """Where the person would still show. Only a preview that searches fills this in."""
