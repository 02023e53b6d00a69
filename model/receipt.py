"""What a receipt says. Receipts are kept for good, so fields are only ever added."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from delenda.model.progress import Decision, StoreProgress
from delenda.model.statement import Statement
from delenda.model.status import Cause, Evidence, FenceKind, Outcome, Value
from delenda.model.target import TargetKind

MEDIA_TYPE = "delenda-receipt+jws"

NOT_PROMISED = (
    "erasure from WAL, dead tuples, replicas, snapshots, backups, logs or disks",
    "copies that model providers or people's screens hold",
    "stores that are not configured",
)


class StepTimes(Value):
    received_at: datetime
    accepted_at: datetime
    fenced_at: datetime | None
    """This and the next three are None only for a withdrawal, which takes none of these steps."""
    drained_at: datetime | None
    purge_started_at: datetime | None
    purged_at: datetime | None
    completed_at: datetime


class StoreReceipt(Value):
    name: str
    kind: str | None
    state: Literal["completed", "not_applicable", "waived"]
    fence: FenceKind
    evidence: Evidence
    rounds: int
    deleted: int | None
    """None if it was acknowledged without a count."""
    counts: dict[str, int]
    remaining: int | None
    completed_at: datetime | None
    kept: dict[str, str]
    not_applicable: list[str]
    acknowledged: Decision | None
    waived: Decision | None
    waived_mappings: dict[str, Decision]
    anonymised: dict[str, int] = {}
    """Items that stay, changed so that they no longer show the target. Not among `deleted`."""
    statements: list[Statement] = []

    def progress(self, round: int) -> StoreProgress:
        """The progress that this was signed from, for a restored ledger that is at `round`."""
        return StoreProgress(
            stage=self.state,
            round=max(self.rounds, round),
            kind=self.kind,
            fence=self.fence,
            evidence=self.evidence,
            deleted=self.counts,
            anonymised=self.anonymised,
            remaining=self.remaining,
            completed_at=self.completed_at,
            acknowledged=self.acknowledged,
            waived=self.waived,
            waived_mappings=self.waived_mappings,
        )


class Receipt(Value):
    version: int
    operation_id: str
    number: int
    """1 for the request's own receipt; a recheck or replay that deletes again takes the next."""
    cause: Literal[Cause, "withdrawal"]
    first_receipt: str | None
    """On a later receipt, the SHA-256 of the first one's JWS, in hex."""
    target_kind: TargetKind
    scope_fingerprint: str
    generation: int
    outcome: Literal[Outcome, "withdrawn"]
    reopened: bool
    steps: StepTimes
    stores: list[StoreReceipt]
    not_promised: list[str]
    withdrawn: Decision | None = None
    """Who declared the request a mistake, and when. Its earlier receipts no longer hold."""
