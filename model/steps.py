"""All that Temporal is told of a deletion: a random batch ID, states, codes and counts.

Histories keep these values, so a field is only ever added, and with a default.
"""

from dataclasses import dataclass, field

DELETION_WORKFLOW = "delenda.deletion"
WAKE_SIGNAL = "wake"
STATUS_QUERY = "status"

FENCE = "delenda.fence"
DRAIN = "delenda.drain"
PURGE = "delenda.purge"
RECONCILE = "delenda.reconcile"

RECHECK_WORKFLOW = "delenda.recheck"
RECHECK_PAGE = "delenda.recheck_page"


@dataclass(frozen=True)
class DeletionInput:
    """Carry out the requests of one batch. A single request's batch ID is its own ID."""

    batch_id: str
    bulk: bool = False


@dataclass(frozen=True)
class Step:
    batch_id: str
    quick: bool = False
    """Give up after a moment, since a local activity cannot heartbeat."""
    failed: bool = False
    """An earlier step of this pass failed in the worker."""
    failed_passes: int = 0
    """How many passes in a row have had such a failure, before this one."""
    wakes: int = 0
    """Signals since the last pass ended. The sweeper sends them while a pass makes no progress."""
    slow: bool = False
    """An earlier step of this pass was slow, so a quick attempt would likely be wasted."""


@dataclass(frozen=True)
class BatchStatus:
    """How a batch's requests stand in the ledger. None of it names a request or a target."""

    state: str = "unknown"
    """The state that they share, or else a count of each: `248 completed, 2 cancelled`."""
    requests: dict[str, int] = field(default_factory=dict)
    """Their number, by state."""
    blocked_by: dict[str, int] = field(default_factory=dict)
    """The number that are blocked, by the blocker's code."""
    waiting_for: dict[str, int] = field(default_factory=dict)
    """The number in which some store shows a code, whether or not that blocks, by the code."""
    deleted: int = 0
    """Items deleted so far, in all stores."""

    def headline(self) -> str:
        """One line, such as `blocked (STORE_UNAVAILABLE)`."""
        codes = ", ".join(sorted({*self.blocked_by, *self.waiting_for}))
        return f"{self.state} ({codes})" if codes else self.state

    def details(self) -> str:
        """Markdown for the workflow's page."""
        lines = [
            f"State: **{self.state}**",
            f"Requests: {sum(self.requests.values()):,}",
            *(f"Blocked by `{code}`: {n:,}" for code, n in self.blocked_by.items()),
            *(f"Waiting for `{code}`: {n:,}" for code, n in self.waiting_for.items()),
            f"Items deleted: {self.deleted:,}",
        ]
        return "\n".join(f"- {line}" for line in lines)


@dataclass(frozen=True)
class StepResult:
    cut_short: bool = False
    pause_seconds: float | None = 0
    """From the last step: how long until there is more to do, or None if there never will be."""
    failed: bool = False
    """The step keeps failing in the worker, and the requests are blocked on that."""
    status: BatchStatus | None = None
    """As the step left it. A step that returns has been tried; this says whether it helped."""
    slow: bool = False
    """It took longer than a quick attempt may."""


def bulk_queue(task_queue: str) -> str:
    """Bulk work has a queue of its own, so that a single request never waits behind it."""
    return f"{task_queue}-bulk"
