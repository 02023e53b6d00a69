"""Taking in a source. Its text waits in the ledger, and Temporal is told only the job's ID."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

import asyncpg

from delenda.ledger.memory import checks
from delenda.ledger.memory.place import Place, connection
from delenda.ledger.sql import queries
from delenda.model.capture import visible_spans
from delenda.model.errors import InvalidInput, NotFound, SourceIdPurged
from delenda.model.memory import MAX_SOURCE_CHARS, MAX_SOURCE_MESSAGES, IngestJob, Origin
from delenda.model.scope import check_id

SQL = queries(__file__)

StartJob = Callable[[UUID], Awaitable[None]]

Passage = tuple[Origin, str]
"""One message of a source, or the whole of a plain one."""

BETWEEN_PASSAGES = "\n\n"

_START_SECONDS = 0.5
_SWEEP_AFTER_START = timedelta(seconds=3)


async def ingest(
    place: Place, content: str, origin: Origin, source_id: str | None, start_job: StartJob | None
) -> IngestJob:
    passage = (checks.origin(origin), checks.text("source's text", content, MAX_SOURCE_CHARS))
    (job,) = await _enqueue(place, [passage], None, source_id, start_job)
    return job


async def capture(
    place: Place,
    request: object,
    response: object,
    source_id: str | None,
    start_job: StartJob | None,
) -> IngestJob | None:
    spans = checks.listed("exchange", visible_spans(request, response), MAX_SOURCE_MESSAGES)
    if sum(len(span.text) for span in spans) > MAX_SOURCE_CHARS:
        raise InvalidInput(
            f"the exchange shows more than {MAX_SOURCE_CHARS:,} characters; "
            "leave out the history that was captured before"
        )
    # Replaced rather than refused: as history, one such turn would spoil every later exchange.
    passages: list[Passage] = list(
        dict.fromkeys((span.role, checks.UNSTORABLE.sub("\ufffd", span.text)) for span in spans)
    )
    keys = [place.digest("captured", *passage) for passage in passages]
    jobs = await _enqueue(place, passages, keys, source_id, start_job)
    return jobs[0] if jobs else None


async def job(place: Place, job_id: str) -> IngestJob:
    async with connection(place.ledger) as db:
        row = await db.fetchrow(SQL["job"], place.path, checks.as_uuid(job_id))
    if row is None:
        raise NotFound("this scope has no such job; it goes when its source is deleted")
    return _job(row, row["sealed_id"] and unseal_id(place, row["sealed_id"]), duplicate=False)


def unseal_id(place: Place, sealed: bytes) -> str:
    return place.ledger.keys.unseal(sealed, f"source/{place.path}").decode()


async def _enqueue(
    place: Place,
    passages: Sequence[Passage],
    span_keys: Sequence[bytes] | None,
    source_id: str | None,
    start_job: StartJob | None,
) -> list[IngestJob]:
    content_key = place.digest("content", *(part for passage in passages for part in passage))
    if source_id is None:
        source_id = "src-" + place.digest("source ID", content_key.hex())[:16].hex()
    source_key = place.source_key(check_id("source ID", source_id))
    try:
        async with connection(place.ledger) as db:
            rows = await db.fetch(
                SQL["ingest"],
                place.path,
                place.generation,
                source_key,
                place.ledger.keys.seal(source_id.encode(), f"source/{place.path}"),
                content_key,
                passages,
                span_keys,
                _SWEEP_AFTER_START if start_job else timedelta(0),
            )
    except SourceIdPurged:
        # The deletion overtook this capture. The next exchange will send its turns as history.
        if span_keys:
            async with connection(place.ledger) as db:
                await db.execute(
                    SQL["refused"], place.path, place.generation, span_keys, source_key
                )
        raise
    if start_job and rows and not rows[0]["duplicate"]:
        # The job is committed, so whatever goes wrong here, the sweeper starts it.
        with suppress(Exception):
            async with asyncio.timeout(_START_SECONDS):
                await start_job(rows[0]["id"])
    return [_job(row, source_id, duplicate=row["duplicate"]) for row in rows]


def _job(row: asyncpg.Record, source_id: str | None, *, duplicate: bool) -> IngestJob:
    return IngestJob(
        job_id=str(row["id"]),
        source_id=source_id,
        state=row["state"],
        attempts=row["attempts"],
        error_code=row["error_code"],
        duplicate=duplicate,
    )
