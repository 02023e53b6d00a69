"""What a host asks for."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from delenda.model.errors import InvalidInput
from delenda.model.target import Target, check_id

_EARLIEST = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST = datetime(9000, 1, 1, tzinfo=UTC)
# A caller's clock, or its calendar day, may be ahead of ours.
_AHEAD = timedelta(days=1)


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True, kw_only=True, slots=True)
class Deletion:
    """One request to make. Target, reason, `reopen` and `not_before` are what make it the same."""

    target: Target = field(repr=False)
    operation_id: str
    reason: str | None = field(default=None, repr=False)
    reopen: bool = False
    not_before: datetime | None = None
    received_at: datetime | None = None
    """When the person asked, if earlier than now. The due date counts from it."""

    def __post_init__(self) -> None:
        if not isinstance(self.target, Target):
            raise InvalidInput("the target must be a Target, such as Target.for_user(…)")
        if not isinstance(self.reopen, bool):
            raise InvalidInput("reopen must be true or false")
        check_id("operation ID", self.operation_id)
        check_note(self.reason, "reason")
        _check_time("not_before", self.not_before)
        _check_time("received_at", self.received_at)
        if self.received_at is not None and self.received_at > now() + _AHEAD:
            raise InvalidInput(
                "received_at lies in the future; give the time that the person asked"
            )


def check_note(note: str | None, what: str = "note") -> None:
    if note is not None:
        check_id(what, note)


def _check_time(what: str, value: datetime | None) -> None:
    if value is None:
        return
    if not isinstance(value, datetime) or value.utcoffset() is None:
        raise InvalidInput(f"{what} needs a time zone, as in 2030-01-31T09:00:00Z")
    if not _EARLIEST <= value <= _LATEST:
        raise InvalidInput(f"{what} must lie between the years 1970 and 9000")
