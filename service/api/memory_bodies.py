"""What the memory routes take and give."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field, field_validator

from delenda.model.memory import (
    MAX_CONTENT_CHARS,
    MAX_QUERY_CHARS,
    MAX_TOP_K,
    IngestJob,
    Origin,
    ScopeState,
)
from delenda.model.status import Outcome, RequestState, Value
from delenda.service.api.bodies import MAX_PAGE, Count, Moment, Scoped, Text

Token = Annotated[str, Field(min_length=1, max_length=8192)]


class Note(Scoped):
    text: str = Field(min_length=1, max_length=MAX_CONTENT_CHARS)
    origin: Origin = "observed"
    source_id: Text | None = None
    """Left out, one is made from the text."""
    idempotency_key: Text | None = None
    """In place of the header."""
    generation: Count | None = None
    """Refuse if the scope has been deleted since this generation."""


class Question(Scoped):
    query: str = Field(min_length=1, max_length=MAX_QUERY_CHARS)
    top_k: int = Field(default=5, ge=1, le=MAX_TOP_K)
    threads: bool = True
    """Whether a user's recall takes in their threads."""


class Reading(Scoped):
    token: Token
    whole_source: bool = False


class Exchange(Scoped):
    request: Any
    """The body that was sent to the model, or its messages."""
    response: Any = None
    """The reply, or the list of its stream's events."""
    source_id: Text | None = None
    began_at: Moment | None = None
    """Refuse if any of the user's memory was deleted since. Take it from the state's `at`."""

    @field_validator("began_at")
    @classmethod
    def _has_zone(cls, moment: datetime | None) -> datetime | None:
        if moment and not (moment.tzinfo and 1970 <= moment.year < 9999):
            raise ValueError("give the `at` of the scope's state, with its zone")
        return moment


class Record(Scoped):
    record_id: Text


class Job(Scoped):
    job_id: Text


class Paging(Scoped):
    cursor: Text | None = None
    """The `next_cursor` of the page before."""
    limit: int = Field(default=100, ge=1, le=MAX_PAGE)


class DoomedSource(Scoped):
    source_id: Text | None = None
    source_ref: Token | None = None
    """In place of `source_id`, from a hit of this scope's recall. It may lead into a thread."""
    wait_seconds: float = Field(default=0, ge=0, le=50)
    """Wait this long for the request to complete, or to be blocked or held."""


class Hit(Value):
    text: str
    record_id: str
    source_id: str
    thread: str | None
    origin: Origin
    created_at: datetime
    score: float
    token: str
    """For `read`. It lasts five minutes."""
    source_ref: str | None
    """For deleting its source. None in a thread whose ID the ledger does not have."""


class Recollection(Value):
    known: bool
    hits: list[Hit]
    scope_state: ScopeState
    fenced: bool
    """The scope is being deleted, or was deleted and not reopened."""


class ExactText(Value):
    text: str


class Captured(Value):
    job: IngestJob | None
    """None if no turn was new."""


class SourceDeletion(Value):
    """A request's status, without what it says about the stores."""

    operation_id: str
    state: RequestState
    outcome: Outcome | None
    blocked_by: str | None
    """The code of what blocks it."""
