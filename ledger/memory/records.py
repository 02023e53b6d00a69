"""Writing records with their provenance, reading them, and moving them between states."""

from __future__ import annotations

import hashlib
import hmac
import json
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

import asyncpg

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.memory import checks
from delenda.ledger.memory.capture.non_answers import is_bare_refusal
from delenda.ledger.memory.pinned_scope import PinnedScope, transaction
from delenda.model.errors import ConfigError, InvalidInput, NotFound, OperationConflict, WrongState
from delenda.model.memory import (
    MAX_BATCH_CHARS,
    MAX_BATCH_NUMBERS,
    MAX_CONTENT_CHARS,
    MAX_EVIDENCE,
    TRUST,
    MemoryRecord,
    Origin,
    Proposal,
    RecordState,
    RelationKind,
)
from delenda.model.target import check_id

SQL = queries(__file__)

_OPEN = {RecordState.CANDIDATE, RecordState.ACTIVE, RecordState.QUARANTINED}
_REACHED_FROM = {
    RecordState.ACTIVE: {RecordState.CANDIDATE, RecordState.QUARANTINED},
    RecordState.QUARANTINED: {RecordState.CANDIDATE, RecordState.ACTIVE},
    RecordState.SUPERSEDED: {RecordState.ACTIVE},
    RecordState.EXPIRED: _OPEN,
    RecordState.RETRACTED: _OPEN | {RecordState.SUPERSEDED, RecordState.EXPIRED},
}


@dataclass(frozen=True, slots=True)
class _Signed:
    """What provenance vouches for."""

    record_id: str
    origin: Origin
    source_id: str
    evidence: tuple[str, ...]
    content: str

    def signature(self, place: PinnedScope) -> bytes:
        fields = (self.record_id, self.origin, self.source_id, self.content, *self.evidence)
        return place.digest("provenance", *fields)

    def record(
        self, signature: bytes, state: str, epoch: int, at: datetime, verified: bool = True
    ) -> MemoryRecord:
        return MemoryRecord(
            record_id=self.record_id,
            epoch=epoch,
            state=RecordState(state),
            content=self.content,
            source_id=self.source_id,
            evidence=self.evidence,
            origin=self.origin,
            trust=TRUST[self.origin],
            created_at=at,
            provenance=signature.hex(),
            verified=verified,
        )


class RecordBatch:
    """Checked and signed records, which one statement writes."""

    def __init__(self, place: PinnedScope) -> None:
        self._place = place
        self._signed: list[tuple[_Signed, bytes]] = []
        self._rows: list[dict[str, Any]] = []
        self._citations: list[dict[str, Any]] = []
        self._vectors: list[dict[str, Any]] = []
        self._keys: dict[str, str] = {}
        self._chars = self._numbers = 0
        self._length: int | None = None

    def add(
        self,
        proposal: Proposal,
        span: tuple[int, int] | None = None,
        recallable: bool = True,
        record_id: UUID | None = None,
    ) -> None:
        evidence = checks.listed("evidence", proposal.evidence, MAX_EVIDENCE)
        signed = _Signed(
            str(record_id or uuid4()),
            checks.origin(proposal.origin),
            check_id("source ID", proposal.source_id),
            tuple(check_id("evidence ID", cited) for cited in evidence),
            checks.text("content", proposal.content, MAX_CONTENT_CHARS),
        )
        signature = signed.signature(self._place)
        refs = json.dumps([signed.source_id, *signed.evidence]).encode()
        sealed = self._place.ledger.keys.seal(refs, f"record/{signed.record_id}")
        self._signed.append((signed, signature))
        place = len(self._signed)
        self._rows.append(
            {
                "place": place,
                "id": signed.record_id,
                "likeness": _likeness(signed.content),
                "span_start": span and span[0],
                "span_end": span and span[1],
                "recallable": recallable and is_recallable(signed.origin, signed.content),
                "origin": signed.origin,
                "source_key": self._key(signed.source_id),
                "sealed_refs": "\\x" + sealed.hex(),
                "signature": "\\x" + signature.hex(),
                "content": signed.content,
            }
        )
        for cited in set(signed.evidence) - {signed.source_id}:
            cited_id = cited if str(checks.as_uuid(cited)) == cited else None
            self._citations.append({"place": place, "source_key": self._key(cited), "id": cited_id})
        if proposal.embedding is not None:
            embedding = checks.unit_vector(proposal.embedding)
            if self._length not in (None, len(embedding)):
                raise InvalidInput("the embeddings of a batch differ in length; use one model")
            self._length = len(embedding)
            self._vectors.append({"place": place, "embedding": embedding})
            self._numbers += len(embedding)
        self._chars += len(signed.content) + len(refs)
        if self._chars > MAX_BATCH_CHARS or self._numbers > MAX_BATCH_NUMBERS:
            raise InvalidInput(
                f"a batch holds at most {MAX_BATCH_CHARS:,} characters and "
                f"{MAX_BATCH_NUMBERS:,} numbers of embeddings; split it"
            )

    async def write(self, connection: Connection, state: RecordState) -> list[MemoryRecord]:
        ((epoch, at),) = await connection.fetch(
            SQL["write"],
            self._place.path,
            self._place.generation,
            list(self._keys.values()),
            state,
            self._rows,
            self._citations,
            self._vectors,
            self._length,
            self._place.sealed_thread,
        )
        return [signed.record(signature, state, epoch, at) for signed, signature in self._signed]

    def _key(self, source_id: str) -> str:
        if source_id not in self._keys:
            self._keys[source_id] = self._place.source_key(source_id)
        return self._keys[source_id]


async def write_once(place: PinnedScope, proposal: Proposal, idempotency_key: str) -> MemoryRecord:
    """Write an active record whose ID comes from the key, or return the one that has that ID.

    The ID outlives the record's payload and its generation, so a late repeat undoes no deletion.
    """
    key = check_id("idempotency key", idempotency_key)
    record_id = UUID(bytes=place.ledger.keys.digest("once", place.path, key)[:16], version=4)
    batch = RecordBatch(place)
    batch.add(proposal, record_id=record_id)
    async with transaction(place.ledger) as db:
        await db.execute(SQL["enter"], place.path, place.generation, [])
        if not await db.fetchval(SQL["was_written"], record_id):
            return (await batch.write(db, RecordState.ACTIVE))[0]
        (row,) = await _enter(db, place, str(record_id))
    first = decode(place, row)
    if any(
        getattr(first, name) != getattr(proposal, name)
        for name in ("content", "origin", "source_id")
    ):
        raise OperationConflict("this idempotency key was used for another record; use a new key")
    return first


def is_recallable(origin: Origin, text: str) -> bool:
    return not (origin == "assistant" and is_bare_refusal(text))


def decode(place: PinnedScope, row: asyncpg.Record) -> MemoryRecord:
    record_id = str(row["id"])
    try:
        refs = json.loads(place.ledger.keys.unseal(row["sealed_refs"], f"record/{record_id}"))
    except ConfigError:
        refs = [""]  # No record has a blank source, so it cannot verify.
    signed = _Signed(record_id, row["origin"], refs[0], tuple(refs[1:]), row["content"])
    expected = signed.signature(replace(place, generation=row["generation"]))
    verified = hmac.compare_digest(expected, row["signature"])
    return signed.record(row["signature"], row["state"], row["epoch"], row["created_at"], verified)


def parse_id(record_id: object) -> UUID:
    parsed = checks.as_uuid(record_id)
    if parsed is None:
        raise NotFound("this scope has no such record; give a record's `record_id`")
    return parsed


async def move(
    connection: Connection, place: PinnedScope, record_id: str, state: RecordState
) -> MemoryRecord:
    (row,) = await _enter(connection, place, record_id)
    return await _move(connection, place, row, state)


async def supersede(
    connection: Connection, place: PinnedScope, record_id: str, replacement_id: str
) -> MemoryRecord:
    old, new = await _enter(connection, place, record_id, replacement_id)
    pair = (old["scope"], new["number"], old["number"], "supersedes")
    if old["state"] == RecordState.SUPERSEDED:
        if await connection.fetchval(SQL["is_related"], *pair):
            return decode(place, old)
        raise WrongState("this record was already superseded by another; supersede that one")
    replacement = decode(place, new)
    if replacement.state != RecordState.ACTIVE or not replacement.verified:
        raise WrongState("the replacement must be an active, verified record; confirm it first")
    if replacement.trust < TRUST[old["origin"]]:
        raise WrongState(
            f"lower trust never supersedes higher: the record's origin is {old['origin']}, "
            f"and the replacement's is {replacement.origin}"
        )
    await connection.execute(SQL["relate"], *pair)
    return await _move(connection, place, old, RecordState.SUPERSEDED)


async def relate(
    connection: Connection, place: PinnedScope, record_id: str, other_id: str, kind: RelationKind
) -> None:
    if kind not in ("related", "derived_from", "supports", "contradicts"):
        raise InvalidInput("the kind must be related, derived_from, supports or contradicts")
    one, other = await _enter(connection, place, record_id, other_id)
    await connection.execute(SQL["relate"], one["scope"], one["number"], other["number"], kind)


async def _enter(
    connection: Connection, place: PinnedScope, *record_ids: str
) -> list[asyncpg.Record]:
    """Lock the scope, and fetch the records if they and their sources may be written to."""
    ids = [parse_id(record_id) for record_id in record_ids]
    if len(set(ids)) < len(ids):
        raise InvalidInput("name two different records")
    scope = await connection.fetchval(SQL["enter"], place.path, place.generation, [])
    rows = await connection.fetch(SQL["payloads"], scope, ids)
    keys = [row["source_key"] for row in rows]
    await connection.execute(SQL["enter"], place.path, place.generation, keys)
    return rows


async def _move(
    connection: Connection, place: PinnedScope, row: asyncpg.Record, state: RecordState
) -> MemoryRecord:
    if row["state"] != state:
        if row["state"] not in _REACHED_FROM[state]:
            raise WrongState(f"a record that is {row['state']} cannot become {state}")
        await connection.execute(SQL["move"], row["scope"], row["number"], state)
    return decode(place, row).model_copy(update={"state": state})


def _likeness(content: str) -> int:
    plain = " ".join(content.casefold().split()).encode()
    return int.from_bytes(hashlib.blake2b(plain, digest_size=8).digest(), signed=True)
