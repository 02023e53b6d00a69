"""Recall: search the scopes that may be read, rank what is found, and name each hit."""

from __future__ import annotations

import struct
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

import asyncpg

from delenda.database.pool import Connection
from delenda.database.sql import identifier, queries
from delenda.ledger.memory import checks, ranking, records, tokens
from delenda.ledger.memory.pinned_scope import PinnedScope, transaction
from delenda.model.errors import InvalidInput
from delenda.model.memory import (
    MAX_QUERY_CHARS,
    MAX_TOKEN_SECONDS,
    MAX_TOP_K,
    Hit,
    MemoryRecord,
    Recalled,
    ScopeState,
)
from delenda.model.target import MemoryScope

SQL = queries(__file__)

_SEARCHES = 5
_SHORTLIST = 40
"""How many more than `top_k` are ranked, since some will be questions, copies or forgeries."""
_MEASURED = [field.name for field in fields(ranking.Candidate)][:-3]


@dataclass(frozen=True, kw_only=True)
class Query:
    text: str
    embedding: Iterable[float] | None
    top_k: int
    per_source: int
    min_similarity: float
    token_seconds: float
    threads: bool

    def __post_init__(self) -> None:
        if self.text != "" or self.embedding is None:
            checks.text("query", self.text, MAX_QUERY_CHARS)
        checks.whole("top_k", self.top_k, 1, MAX_TOP_K)
        checks.whole("cap per source", self.per_source, 1, MAX_TOP_K)
        if not (isinstance(self.min_similarity, int | float) and -1 <= self.min_similarity <= 1):
            raise InvalidInput("the least similarity is a cosine, from -1 to 1")
        seconds = self.token_seconds
        if not (isinstance(seconds, int | float) and 0 < seconds <= MAX_TOKEN_SECONDS):
            raise InvalidInput(f"a token lasts more than 0 and at most {MAX_TOKEN_SECONDS} seconds")


async def recall(reader: PinnedScope, scope: MemoryScope, query: Query) -> Recalled:
    vector = None if query.embedding is None else checks.unit_vector(query.embedding)
    within = reader.path[:-1] if query.threads and scope.user and not scope.thread else None
    async with transaction(reader.ledger) as db:
        await db.execute(SQL["settings"])
        scopes = await db.fetch(SQL["scopes"], reader.path, reader.generation, within)
        # After the threads' generations were read: if the reader's still holds, they are its own.
        ((is_open, pgvector),) = await db.fetch(SQL["open"], reader.path, reader.generation)
        readable = {row["id"]: row for row in scopes if is_open and row["withheld"] is not None}
        found = await _search(db, reader, readable, query, vector, pgvector) if readable else []
    expires = time.time() + query.token_seconds
    hits = [
        Hit(
            text=record.content,
            record_id=record.record_id,
            source_id=record.source_id,
            origin=record.origin,
            created_at=record.created_at,
            score=round(hit.score, 4),
            scope=_named(reader, scope, readable[hit.scope]),
            token=tokens.mint(reader, _place(reader, readable[hit.scope]), hit.number, expires),
        )
        for hit, record in found
    ]
    return Recalled(
        known=bool(hits),
        answer=hits[0].text if hits else None,
        evidence_count=len(hits),
        evidence_refs=[hit.token for hit in hits],
        hits=hits,
        scope_state=_state(scopes),
        fenced=not is_open,
    )


async def _search(
    db: Connection,
    reader: PinnedScope,
    scopes: dict[int, asyncpg.Record],
    query: Query,
    vector: list[float] | None,
    pgvector: str | None,
) -> list[tuple[ranking.Candidate, MemoryRecord]]:
    if vector is not None:
        await db.execute(SQL["require_length"], list(scopes), len(vector))
    search = SQL["search"].format(similarity=_similarity(pgvector))
    generations = [scope["generation"] for scope in scopes.values()]
    size = sum(scope["written"] - scope["forgotten"] for scope in scopes.values())
    skipped = [_key(id, number) for id, scope in scopes.items() for number in scope["withheld"]]
    for _ in range(_SEARCHES):
        rows = await db.fetch(
            search,
            *(list(scopes), generations, query.text, vector, query.min_similarity, skipped, size),
            *(ranking.LIGHT_WORDS, query.per_source + 4, query.top_k + _SHORTLIST),
            ranking.COSINE_WEIGHT,
        )
        # Checked again here, for records that were written before a kind of refusal was known.
        kept = {
            _key(row["scope"], row["number"]): row
            for row in rows
            if records.is_recallable(row["origin"], row["content"])
        }
        hits = ranking.rank(
            [ranking.Candidate(*(row[name] for name in _MEASURED)) for row in kept.values()],
            top_k=query.top_k,
            per_source=query.per_source,
            min_similarity=query.min_similarity,
        )
        keys = [_key(hit.scope, hit.number) for hit in hits]
        decoded = [
            records.decode(_place(reader, scopes[kept[key]["scope"]]), kept[key]) for key in keys
        ]
        # A record that fails its signature must not take a seat, so search again without it.
        forged = [key for key, record in zip(keys, decoded, strict=True) if not record.verified]
        if not forged:
            break
        skipped += forged
    return [(hit, record) for hit, record in zip(hits, decoded, strict=True) if record.verified]


def _key(scope: int, number: int) -> bytes:
    """What delenda.memory_key gives."""
    return struct.pack("!qq", scope, number)


def _place(reader: PinnedScope, scope: asyncpg.Record) -> PinnedScope:
    return replace(reader, path=scope["path"], generation=scope["generation"])


def _named(reader: PinnedScope, own: MemoryScope, scope: asyncpg.Record) -> MemoryScope | None:
    if scope["path"] == reader.path:
        return own
    if scope["sealed_thread"] is None:
        return None
    return replace(own, thread=_place(reader, scope).unseal_thread(scope["sealed_thread"]))


def _state(scopes: Sequence[asyncpg.Record]) -> ScopeState:
    if any(scope["written"] > scope["forgotten"] for scope in scopes):
        return ScopeState.LIVE
    forgotten = any(scope["forgotten"] for scope in scopes)
    return ScopeState.TOMBSTONE_ONLY if forgotten else ScopeState.NEVER_POPULATED


def _similarity(pgvector_schema: str | None) -> str:
    if pgvector_schema is None:
        return SQL["similarity_in_sql"]
    return SQL["similarity_by_pgvector"].format(schema=identifier(pgvector_schema))
