"""What callers are told about requests. None of it identifies the target."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from delenda.model.scope import TargetKind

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
Outcome = Literal["erased", "not_found"]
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
    """Cancelled or reopened, with a fence that a worker has yet to lift."""
    cause: Cause
    """Why the steps last ran: for the request itself, or again for a recheck or a replay."""
    blocked: Blocked | None
    stores: list[StoreStatus]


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
    """When placed: the overlapping operations whose purge had begun, and which will go on."""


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
