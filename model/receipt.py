"""What a receipt says. Receipts are kept for good, so fields are only ever added."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from delenda.model.progress import Decision
from delenda.model.scope import TargetKind
from delenda.model.status import Cause, Evidence, FenceKind, Outcome, Value

MEDIA_TYPE = "delenda-receipt+jws"

NOT_PROMISED = (
    "erasure from WAL, dead tuples, replicas, snapshots, backups, logs or disks",
    "copies that model providers or people's screens hold",
    "stores that are not configured",
)


class StepTimes(Value):
    received_at: datetime
    accepted_at: datetime
    fenced_at: datetime
    drained_at: datetime
    purge_started_at: datetime
    purged_at: datetime
    completed_at: datetime


class StoreReceipt(Value):
    name: str
    kind: str | None
    state: Literal["completed", "not_applicable", "waived"]
    fence: FenceKind
    evidence: Evidence
    rounds: int
    deleted: int
    counts: dict[str, int]
    remaining: int | None
    completed_at: datetime | None
    kept: dict[str, str]
    not_applicable: list[str]
    acknowledged: Decision | None
    waived: Decision | None
    waived_mappings: dict[str, Decision]


class Receipt(Value):
    version: int
    operation_id: str
    number: int
    """1 for the request's own receipt; a recheck or replay that deletes again takes the next."""
    cause: Cause
    first_receipt: str | None
    """On a later receipt, the SHA-256 of the first one's JWS, in hex."""
    target_kind: TargetKind
    scope_fingerprint: str
    generation: int
    outcome: Outcome
    reopened: bool
    steps: StepTimes
    stores: list[StoreReceipt]
    not_promised: list[str]
