"""The values of the memory ledger, and its limits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from delenda.model.status import Value
from delenda.model.target import MemoryScope

MAX_CONTENT_CHARS = 65_536
MAX_SOURCE_CHARS = 1_000_000
MAX_SOURCE_MESSAGES = 5_000
MAX_QUERY_CHARS = 4_096
MAX_BATCH_RECORDS = 10_000
MAX_BATCH_CHARS = 16_000_000
MAX_BATCH_NUMBERS = 4_000_000
"""All of the embeddings in one batch."""
MAX_EVIDENCE = 64
MAX_DIMENSIONS = 4_096
MAX_PAGE = 10_000
MAX_TOP_K = 100
MAX_TOKEN_SECONDS = 3_600

Origin = Literal["user", "observed", "assistant"]
TRUST: Mapping[Origin, float] = {"user": 0.90, "observed": 0.68, "assistant": 0.35}

RelationKind = Literal["related", "derived_from", "supports", "contradicts", "supersedes"]
JobState = Literal["queued", "parked", "dead", "done"]


class RecordState(StrEnum):
    CANDIDATE = "candidate"
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    RETRACTED = "retracted"
    EXPIRED = "expired"
    QUARANTINED = "quarantined"


class ScopeState(StrEnum):
    LIVE = "live"
    NEVER_POPULATED = "never_populated"
    TOMBSTONE_ONLY = "tombstone_only"


@dataclass(frozen=True, kw_only=True, slots=True)
class Proposal:
    """One record of a batch, with the arguments of `propose`."""

    content: str = field(repr=False)
    source_id: str = field(repr=False)
    evidence: Iterable[str] = field(default=(), repr=False)
    origin: Origin = "observed"
    embedding: Iterable[float] | None = field(default=None, repr=False)


class MemoryRecord(Value):
    record_id: str
    epoch: int
    state: RecordState
    content: str = Field(repr=False)
    source_id: str = Field(repr=False)
    evidence: tuple[str, ...] = Field(repr=False)
    origin: Origin
    trust: float
    created_at: datetime
    provenance: str
    """The ledger's signature over the record's scope, origin, source, evidence and content."""
    verified: bool
    """Whether the record still matches that signature. Recall skips one that does not."""


class Relation(Value):
    record_id: str
    kind: RelationKind
    other_id: str


class AuditEntry(Value):
    at: datetime
    state: RecordState | Literal["forgotten"]
    reason_code: str | None = None


class ScopePayloadReadback(Value):
    scope_fingerprint: str
    payload_record_count: int
    is_empty: bool
    """No record has a payload, and no ingested text is kept or waiting."""


class ScopePayloadPurgeReceipt(Value):
    operation_id: str
    scope_fingerprint: str
    records_forgotten: int
    payload_rows_deleted: int
    """One for each record, and one for each ingested source's text."""
    source_refs_deleted: int
    """One for each record's source, and one for each piece of its evidence."""
    relations_deleted: int
    readback: ScopePayloadReadback
    """As the purge's own transaction found it. `payload_readback` tells how things are now."""


class Tombstone(Value):
    position: int
    """From 1, in the order of forgetting."""
    record_id: str | None
    """None once the record is erased, as is its epoch."""
    epoch: int | None
    reason_code: str
    forgotten_at: datetime
    link_hash: str
    """Records that were forgotten together share one link of the chain."""


class TombstoneReceipt(Value):
    """Every write through the epoch was forgotten on purpose: do not derive it again."""

    scope_fingerprint: str
    through_epoch: int
    tombstone_count: int
    chain_head: str
    jws: str
    """The fields above, signed with the key that signs deletion receipts."""


class ScopeRead(Value):
    records: list[MemoryRecord]
    scope_state: ScopeState
    tombstone_count: int
    tombstone_receipt: TombstoneReceipt | None
    epoch: int
    """The scope's current write epoch."""
    next_cursor: int | None
    """Pass it as `cursor` for the next page. None: this is the last."""


class Hit(Value):
    """A record that recall found."""

    text: str = Field(repr=False)
    record_id: str
    source_id: str = Field(repr=False)
    scope: MemoryScope | None = Field(repr=False)
    """Where it is. None: in a thread that has not been written to since IDs began to be kept."""
    origin: Origin
    created_at: datetime
    score: float
    """Higher is more relevant. It compares only with the other hits of the same recall."""
    token: str = Field(repr=False)
    """For `read`."""


class Recalled(Value):
    known: bool
    answer: str | None = Field(repr=False)
    """The top record's content, verbatim. None where nothing is known."""
    evidence_count: int
    evidence_refs: list[str]
    """A read token for each record, best first."""
    hits: list[Hit] = []
    scope_state: ScopeState = ScopeState.LIVE
    """`tombstone_only`: all that was ever here has been forgotten on purpose."""
    fenced: bool = False
    """Nothing was searched: the scope is fenced, or was deleted since the writer was opened."""


class IngestJob(Value):
    job_id: str
    source_id: str | None = Field(repr=False)
    """None once the source's text is gone, because one of its records was forgotten."""
    state: JobState
    attempts: int
    error_code: str | None
    duplicate: bool = False
    """The scope already had this content, and this is the job of the first copy."""


class DeadLetter(Value):
    """A job whose attempts ran out. Nothing here tells whose it is."""

    job_id: str
    created_at: datetime
    attempts: int
    error_code: str


@dataclass(frozen=True, slots=True)
class Fact:
    """What an extraction function may return in place of a plain string."""

    content: str = field(repr=False)
    start: int
    end: int
    """The part of the text that supports it, as for a slice."""
