"""The host's handle on one scope of the memory ledger."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.memory import chain, checks, recall, records, sources, tokens
from delenda.ledger.memory.extraction import embed_all
from delenda.ledger.memory.pinned_scope import PinnedScope, connection, transaction
from delenda.ledger.memory.sources import StartJob
from delenda.model.errors import InvalidInput, NotFound
from delenda.model.memory import (
    MAX_BATCH_CHARS,
    MAX_BATCH_RECORDS,
    MAX_CONTENT_CHARS,
    MAX_PAGE,
    AuditEntry,
    IngestJob,
    MemoryRecord,
    Origin,
    Proposal,
    Recalled,
    RecordState,
    Relation,
    RelationKind,
    ScopePayloadPurgeReceipt,
    ScopePayloadReadback,
    ScopeRead,
    Tombstone,
)
from delenda.model.target import MemoryScope, Target, check_id

SQL = queries(__file__)

_LONGEST_RETENTION = timedelta(days=36_500)


class MemoryWriter:
    """Pinned to one exact scope, and to the generation that the scope had when it was opened.

    A fence refuses its writes but not its forgetting. Once the generation has advanced it can do
    neither, and only its readbacks still answer.
    """

    def __init__(
        self,
        place: PinnedScope,
        scope: MemoryScope,
        start_job: StartJob | None,
        embed: Callable[..., Any] | None = None,
    ) -> None:
        self._place = place if scope.thread is None else place.naming_thread(scope.thread)
        self._embed = embed
        self._ledger = place.ledger
        self._pin = (place.path, place.generation)
        self._scope = scope
        self._fingerprint = place.ledger.keys.fingerprint(Target.for_scope(scope))
        self._start_job = start_job

    @classmethod
    async def open(
        cls,
        ledger: Ledger,
        scope: MemoryScope,
        *,
        start_job: StartJob | None = None,
        embed: Callable[..., Any] | None = None,
    ) -> MemoryWriter:
        path = "".join(f"{key}/" for key in ledger.scope_keys(scope))
        async with connection(ledger) as db:
            generation = await db.fetchval(SQL["open"], path)
        return cls(PinnedScope(ledger, path, generation), scope, start_job, embed)

    @property
    def scope(self) -> MemoryScope:
        return self._scope

    @property
    def generation(self) -> int:
        return self._place.generation

    # Writing

    async def propose(
        self,
        content: str,
        *,
        source_id: str,
        evidence: Iterable[str] = (),
        origin: Origin = "observed",
        embedding: Iterable[float] | None = None,
    ) -> MemoryRecord:
        """Add a candidate. `evidence` names the other sources and records that it rests on."""
        proposal = Proposal(
            content=content,
            source_id=source_id,
            origin=origin,
            evidence=evidence,
            embedding=embedding,
        )
        return (await self._write([proposal], RecordState.CANDIDATE))[0]

    async def remember(
        self,
        content: str,
        *,
        source_id: str,
        evidence: Iterable[str] = (),
        origin: Origin = "observed",
        embedding: Iterable[float] | None = None,
        idempotency_key: str | None = None,
    ) -> MemoryRecord:
        """As `propose`, but the record is active at once.

        A repeat with the same `idempotency_key` returns the first record, or raises WrongState if
        that was forgotten. Only `erase` frees the key.
        """
        proposal = Proposal(
            content=content,
            source_id=source_id,
            origin=origin,
            evidence=evidence,
            embedding=embedding,
        )
        if idempotency_key is None:
            return (await self._write([proposal], RecordState.ACTIVE))[0]
        (proposal,) = await self._embedded([proposal])
        return await records.write_once(self._place, proposal, idempotency_key)

    async def propose_many(
        self, proposals: Iterable[Proposal | Mapping[str, Any]]
    ) -> list[MemoryRecord]:
        """Add all of these candidates, or none."""
        return await self._write(proposals, RecordState.CANDIDATE)

    async def remember_many(
        self, proposals: Iterable[Proposal | Mapping[str, Any]]
    ) -> list[MemoryRecord]:
        return await self._write(proposals, RecordState.ACTIVE)

    async def ingest(
        self, content: str, *, source_id: str | None = None, origin: Origin = "observed"
    ) -> IngestJob:
        """Store a source, and return at once. A worker extracts its records."""
        return await sources.ingest(self._place, content, origin, source_id, self._start_job)

    async def capture(
        self, request: object, response: object, *, source_id: str | None = None
    ) -> IngestJob | None:
        """Ingest the visible turns of an exchange with a model. None: there were no new ones."""
        return await sources.capture(self._place, request, response, source_id, self._start_job)

    async def relate(self, record_id: str, other_id: str, kind: RelationKind = "related") -> None:
        """A record that is `derived_from` the other goes when the other's source is deleted."""
        async with transaction(self._ledger) as db:
            await records.relate(db, self._place, record_id, other_id, kind)

    async def confirm(self, record_id: str) -> MemoryRecord:
        return await self._move(record_id, RecordState.ACTIVE)

    async def quarantine(self, record_id: str) -> MemoryRecord:
        return await self._move(record_id, RecordState.QUARANTINED)

    async def expire(self, record_id: str) -> MemoryRecord:
        return await self._move(record_id, RecordState.EXPIRED)

    async def retract(self, record_id: str) -> MemoryRecord:
        return await self._move(record_id, RecordState.RETRACTED)

    async def supersede(self, record_id: str, replacement_id: str) -> MemoryRecord:
        """Both must be active, and the replacement trusted no less. Returns the superseded one."""
        async with transaction(self._ledger) as db:
            return await records.supersede(db, self._place, record_id, replacement_id)

    async def advance_epoch(self) -> int:
        """Open the next write epoch, and return its number."""
        async with transaction(self._ledger) as db:
            scope = await db.fetchval(records.SQL["enter"], *self._pin, [])
            return int(await db.fetchval(SQL["advance_epoch"], scope))

    async def set_retention(self, window: timedelta | None) -> None:
        """Have the worker forget whatever is older than this. None keeps everything."""
        if window is not None and not (
            isinstance(window, timedelta) and timedelta(0) < window <= _LONGEST_RETENTION
        ):
            raise InvalidInput("the window must be a positive timedelta of at most 100 years")
        async with transaction(self._ledger) as db:
            scope = await db.fetchval(records.SQL["enter"], *self._pin, [])
            await db.execute(SQL["set_retention"], scope, window)

    # Forgetting

    async def forget(self, record_id: str, *, reason_code: str = "forgotten") -> None:
        """Delete the payload for good. A tombstone and the audit trail stay."""
        await self._forget(record_id, checks.reason_code(reason_code), erasing=False)

    async def erase(self, record_id: str) -> None:
        """As `forget`, but the audit trail goes too, and the tombstone names no record."""
        await self._forget(record_id, "erased", erasing=True)

    async def forget_epochs(
        self, epochs: Iterable[int], *, reason_code: str = "epoch_forgotten"
    ) -> int:
        """Forget all that was written or ingested in these epochs. Returns how many records."""
        wanted = [checks.whole("epoch", e, 1) for e in checks.listed("epochs", epochs, MAX_PAGE)]
        checks.reason_code(reason_code)
        async with transaction(self._ledger) as db:
            ((scope, current),) = await db.fetch(SQL["may_forget"], *self._pin)
            if max(wanted, default=1) > current:
                raise NotFound(f"this scope is only in epoch {current}; nothing was forgotten")
            return int(await db.fetchval(SQL["forget_epochs"], scope, wanted, reason_code))

    async def purge_payloads(
        self, operation_id: str, *, reason_code: str = "scope_payload_purged"
    ) -> ScopePayloadPurgeReceipt:
        """Forget the whole scope in one transaction. A repeat returns the first receipt."""
        key = self._ledger.keys.digest(
            "scope operation", self._place.path, check_id("operation ID", operation_id)
        )
        async with connection(self._ledger) as db:
            (row,) = await db.fetch(SQL["purge"], *self._pin, key, checks.reason_code(reason_code))
        return ScopePayloadPurgeReceipt(
            operation_id=operation_id,
            scope_fingerprint=self._fingerprint,
            records_forgotten=row["records"],
            payload_rows_deleted=row["records"] + row["sources"],
            source_refs_deleted=row["source_refs"],
            relations_deleted=row["relations"],
            # The purge commits only after it has read the scope back as empty.
            readback=self._readback(0, 0),
        )

    # Reading

    async def recall(
        self,
        query: str,
        embedding: Iterable[float] | None = None,
        top_k: int = 5,
        *,
        per_source: int = 2,
        min_similarity: float = 0.5,
        token_seconds: float = 300,
        threads: bool = False,
    ) -> Recalled:
        """The active records that answer the query. With `threads`, a user's threads' too."""
        asked = recall.Query(
            text=query,
            embedding=embedding,
            top_k=top_k,
            per_source=per_source,
            min_similarity=min_similarity,
            token_seconds=token_seconds,
            threads=threads,
        )
        if embedding is None and self._embed:
            asked = replace(asked, embedding=(await embed_all(self._embed, [query]))[0])
        return await recall.recall(self._place, self._scope, asked)

    async def read(self, token: str, *, whole_source: bool = False) -> str:
        """The text behind one of recall's `evidence_refs`."""
        return await tokens.read(self._place, token, whole_source)

    async def job(self, job_id: str) -> IngestJob:
        return await sources.job(self._place, job_id)

    async def payload_readback(self) -> ScopePayloadReadback:
        async with connection(self._ledger) as db:
            (row,) = await db.fetch(SQL["readback"], self._place.path)
        return self._readback(row["records"], row["sources"])

    async def read_scope(
        self,
        expected_epoch: int | None = None,
        *,
        state: RecordState | str = RecordState.ACTIVE,
        cursor: int | None = None,
        limit: int = 1000,
    ) -> ScopeRead:
        """A page of records, oldest first, and why there are none if there are none."""
        if expected_epoch is not None:
            checks.whole("expected epoch", expected_epoch, 1)
        if state not in list(RecordState):
            raise InvalidInput(f"the state must be one of {', '.join(RecordState)}")
        async with transaction(self._ledger) as db:
            return await chain.read_scope(
                db,
                self._place,
                self._fingerprint,
                expected_epoch,
                state=RecordState(state),
                cursor=checks.whole("cursor", cursor or 0, 0, 2**63 - 1),
                limit=checks.whole("limit", limit, 1, MAX_PAGE),
            )

    async def tombstones(self, *, after: int = 0, limit: int | None = None) -> list[Tombstone]:
        """One for each forgotten record, from the position after `after`."""
        checks.whole("position", after, 0, 2**63 - 1)
        if limit is not None:
            checks.whole("limit", limit, 1)
        async with connection(self._ledger) as db:
            return await chain.tombstones(db, self._place, after, limit)

    async def current_epoch(self) -> int:
        async with connection(self._ledger) as db:
            return int(await db.fetchval(SQL["epoch"], self._place.path))

    async def get(self, record_id: str) -> MemoryRecord:
        (row,) = await self._about("get", record_id)
        return records.decode(self._place, row)

    async def relations(self, record_id: str) -> list[Relation]:
        return [Relation(**row) for row in await self._about("relations", record_id)]

    async def audit_trail(self, record_id: str) -> list[AuditEntry]:
        """Each state that the record has had. It holds no content, and outlives `forget`."""
        return [AuditEntry(**row) for row in await self._about("audit_trail", record_id)]

    async def _write(
        self, proposals: Iterable[Proposal | Mapping[str, Any]], state: RecordState
    ) -> list[MemoryRecord]:
        batch = records.RecordBatch(self._place)
        listed = checks.listed("batch", proposals, MAX_BATCH_RECORDS)
        for proposal in await self._embedded([checks.proposal(each) for each in listed]):
            batch.add(proposal)
        async with connection(self._ledger) as db:
            return await batch.write(db, state)

    async def _embedded(self, proposals: list[Proposal]) -> list[Proposal]:
        if self._embed is None:
            return proposals
        bare = [each for each in proposals if each.embedding is None]
        texts = [checks.text("content", each.content, MAX_CONTENT_CHARS) for each in bare]
        if sum(map(len, texts)) > MAX_BATCH_CHARS:
            return proposals  # which the batch refuses, without a wait for the model
        vectors = dict(zip(texts, await embed_all(self._embed, texts), strict=True))
        return [
            replace(each, embedding=vectors[each.content]) if each.embedding is None else each
            for each in proposals
        ]

    async def _move(self, record_id: str, state: RecordState) -> MemoryRecord:
        async with transaction(self._ledger) as db:
            return await records.move(db, self._place, record_id, state)

    async def _forget(self, record_id: str, reason_code: str, *, erasing: bool) -> None:
        parsed = records.parse_id(record_id)
        async with connection(self._ledger) as db:
            await db.execute(SQL["forget"], *self._pin, parsed, reason_code, erasing)

    async def _about(self, query: str, record_id: str) -> list[Any]:
        async with connection(self._ledger) as db:
            return await db.fetch(SQL[query], self._place.path, records.parse_id(record_id))

    def _readback(self, record_count: int, source_count: int) -> ScopePayloadReadback:
        return ScopePayloadReadback(
            scope_fingerprint=self._fingerprint,
            payload_record_count=record_count,
            is_empty=record_count + source_count == 0,
        )
