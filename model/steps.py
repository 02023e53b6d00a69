"""All that Temporal is told of a deletion: a random batch ID, and when to go on."""

from dataclasses import dataclass

DELETION_WORKFLOW = "delenda.deletion"
WAKE_SIGNAL = "wake"

FENCE = "delenda.fence"
DRAIN = "delenda.drain"
PURGE = "delenda.purge"
RECONCILE = "delenda.reconcile"

RECHECK_WORKFLOW = "delenda.recheck"
RECHECK_PAGE = "delenda.recheck_page"


@dataclass(frozen=True)
class Order:
    """Carry out the requests of one batch. A single request's batch ID is its own ID."""

    batch_id: str
    bulk: bool = False


@dataclass(frozen=True)
class Step:
    batch_id: str
    quick: bool = False
    """Give up after a moment, since a local activity cannot heartbeat."""


@dataclass(frozen=True)
class StepResult:
    cut_short: bool = False
    pause_seconds: float | None = 0
    """From the last step: how long until there is more to do, or None if there never will be."""


def bulk_queue(task_queue: str) -> str:
    """Bulk work has a queue of its own, so that a single request never waits behind it."""
    return f"{task_queue}-bulk"
