"""What a scope of the memory ledger holds, as the API and the console show it."""

from __future__ import annotations

from datetime import datetime

from pydantic import Field

from delenda.model.memory import JobState, Origin, ScopeState
from delenda.model.status import RequestState, Value

EXCERPT_CHARS = 200


class Source(Value):
    source_id: str = Field(repr=False)
    created_at: datetime
    origins: list[Origin]
    records: int
    excerpt: str | None = Field(repr=False)
    """How its first record begins. None if it has no record yet, or a deletion will take that."""
    job_id: str | None
    job_state: JobState | None
    deletion: str | None
    """The operation ID of an open request to delete it."""


class SourcePage(Value):
    items: list[Source]
    next_cursor: str | None
    """None on the last page."""


class OpenDeletion(Value):
    operation_id: str
    state: RequestState


class MemoryState(Value):
    """A user's state takes in their threads, as their recall does."""

    scope_state: ScopeState
    fenced: bool
    """The scope is being deleted, or was deleted and not reopened. It takes no writes."""
    generation: int
    records: int
    forgotten: int
    jobs: dict[JobState, int]
    """The ingest jobs that are not done."""
    deletions: list[OpenDeletion]
    """The oldest 100 open requests that would take some of this memory."""
    at: datetime
    """The ledger's clock. Pass it to a later `capture` as `began_at`."""
