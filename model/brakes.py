"""What callers are told when they stop or take back deletions."""

from __future__ import annotations

from datetime import datetime

from delenda.model.status import DeletionStatus, Value


class Withdrawal(Value):
    status: DeletionStatus
    still_fenced_by: list[str]
    """Other operations that overlap the target. They keep their fences, and would delete again."""


class Pause(Value):
    """Why no purge may begin."""

    paused_at: datetime
    paused_by: str | None
    """None when the hourly ceiling was reached."""
    note: str | None


class ImportSummary(Value):
    """The requests that one import, or one call of `delete_many`, added."""

    import_id: str
    created_at: datetime
    not_before: datetime | None
    """The earliest among its requests."""
    states: dict[str, int]
    """The number of requests, by state."""


class CancelledImport(Value):
    import_id: str
    cancelled: int
    """Now or before."""
    too_late: list[str]
    """The operations whose purge had begun."""
