"""What the journal holds. With the keys, it is enough to rebuild every request and hold."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from delenda.model.status import Value

EntryKind = Literal[
    "accepted",
    "cancelled",
    "purge_started",
    "completed",
    "reopened",
    "hold_placed",
    "hold_released",
    "withdrawn",
    "paused",
    "ceiling_reached",
    "resumed",
]

ALL_PURGES = UUID(int=0)
"""The subject of a pause or a resumption."""


class JournalEntry(Value):
    kind: EntryKind
    subject: UUID
    """The request, the hold, or ALL_PURGES."""
    run: int | None
    at: datetime
    actor: str | None
    sealed_note: str | None
    facts: dict[str, Any] | None
    """For an acceptance or a hold, the columns that never change; or else any receipt signed."""


class Segment(Value):
    """The entries of one write."""

    version: Literal[1] = 1
    previous: str
    """The SHA-256 of the segment before, as stored."""
    entries: list[JournalEntry]


class RecoveryReport(Value):
    """What a recheck or a replay found. Lists hold operation IDs."""

    restored: int = 0
    """Entries of the journal that the ledger had forgotten."""
    checked: int = 0
    deleting_again: list[str] = []
    """Their data had returned, or their fence was gone."""
    resumed: list[str] = []
    """Requests that were open, or that have a restored fence to lift again."""
    undecided: list[str] = []
    """Reopened since, with data that may be old or new."""
    unchecked: dict[str, str] = {}
    """By store, why it could not be read."""

    def __add__(self, other: RecoveryReport) -> RecoveryReport:
        return RecoveryReport(
            restored=self.restored + other.restored,
            checked=self.checked + other.checked,
            deleting_again=self.deleting_again + other.deleting_again,
            resumed=self.resumed + other.resumed,
            undecided=self.undecided + other.undecided,
            unchecked=self.unchecked | other.unchecked,
        )
