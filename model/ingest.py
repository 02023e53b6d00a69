"""All that Temporal is told of ingest and retention: random job IDs, counts and when to go on."""

from dataclasses import dataclass

INGEST_WORKFLOW = "delenda.ingest"
INGEST_ATTEMPT = "delenda.ingest_attempt"

RETENTION_WORKFLOW = "delenda.retention"
RETENTION_PAGE = "delenda.retention_page"

ATTEMPT_SECONDS = 600


@dataclass(frozen=True)
class AttemptResult:
    pause_seconds: float | None = None
    """How long until the next attempt, or None if the job is done, parked, dead or deleted."""
    busy: bool = False
    """The worker had no room, and made no attempt."""


@dataclass(frozen=True)
class RetentionPage:
    forgotten: int
    next_after: int | None


def ingest_workflow_id(job_id: object) -> str:
    return f"delenda-ingest-{job_id}"
