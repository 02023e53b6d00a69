"""Taking in a source. Its text waits in the ledger, and Temporal is told only the job's ID."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Literal
from uuid import UUID

import asyncpg

from delenda.database.sql import queries
from delenda.ledger.memory import checks
from delenda.ledger.memory.capture.spans import read_exchange
from delenda.ledger.memory.pinned_scope import PinnedScope, connection
from delenda.model.errors import InvalidInput, NotFound, SourceIdPurged
from delenda.model.memory import MAX_SOURCE_CHARS, MAX_SOURCE_MESSAGES, IngestJob, Origin
from delenda.model.target import check_id

SQL = queries(__file__)

StartJob = Callable[[UUID], Awaitable[None]]

Passage = tuple[Origin, str]
"""One message of a source, or the whole of a plain one."""

_OnRepeat = Literal["ignore", "refresh", "store"]
"""What a source's own content does when it comes again; see delenda.memory_queue."""

BETWEEN_PASSAGES = "\n\n"

_START_SECONDS = 0.5
_SWEEP_AFTER_START = timedelta(seconds=3)


async def ingest(
    place: PinnedScope,
    content: str,
    origin: Origin,
    source_id: str | None,
    start_job: StartJob | None,
) -> IngestJob:
    passage = (checks.origin(origin), checks.text("source's text", content, MAX_SOURCE_CHARS))
    content_key = _content_key(place, [passage])
    on_repeat: _OnRepeat = "store" if source_id is None else "ignore"
    source_id = _source_id(place, source_id, content_key)
    (job,) = await _enqueue(place, source_id, content_key, [passage], None, on_repeat, start_job)
    return job


async def capture(
    place: PinnedScope,
    request: object,
    response: object,
    source_id: str | None,
    start_job: StartJob | None,
) -> IngestJob | None:
    """Queue what an exchange newly said, and the turns of its history that were never captured."""
    exchange = read_exchange(request, response)
    spans = checks.listed("exchange", exchange.spans, MAX_SOURCE_MESSAGES)
    if sum(len(span.text) for span in spans) > MAX_SOURCE_CHARS:
        raise InvalidInput(
            f"the exchange shows more than {MAX_SOURCE_CHARS:,} characters; "
            "leave out the history that was captured before"
        )
    # Replaced rather than refused: as history, one such turn would spoil every later exchange.
    turns: list[Passage] = [(s.role, checks.UNSTORABLE.sub("\ufffd", s.text)) for s in spans]
    # A call that showed no reply and has no ID may be a failed try at one that was captured.
    is_own = source_id is not None or any(span.role == "assistant" for span in spans[-1:])
    cut = exchange.history if is_own else len(turns)
    history, said = list(dict.fromkeys(turns[:cut])), list(dict.fromkeys(turns[cut:]))
    content_key = _content_key(place, turns)
    # With nothing to tell them apart, an opening that comes twice may be a second conversation.
    on_repeat: _OnRepeat = "refresh" if source_id is None and not exchange.history else "ignore"
    source_id = _source_id(place, source_id, content_key, *exchange.reply_id)
    # History is known by its text. What is newly said is known by its exchange as well.
    keys = [
        *(place.digest("captured", *turn) for turn in history),
        *(place.digest("said", source_id, content_key.hex(), *turn) for turn in said),
        *(place.digest("captured", *turn) for turn in said),
    ]
    jobs = await _enqueue(place, source_id, content_key, history + said, keys, on_repeat, start_job)
    return jobs[0] if jobs else None


async def job(place: PinnedScope, job_id: str) -> IngestJob:
    async with connection(place.ledger) as db:
        row = await db.fetchrow(SQL["job"], place.path, checks.as_uuid(job_id))
    if row is None:
        raise NotFound("this scope has no such job; it goes when its source is deleted")
    return _job(row, row["sealed_id"] and unseal_id(place, row["sealed_id"]), duplicate=False)


def unseal_id(place: PinnedScope, sealed: bytes) -> str:
    return place.ledger.keys.unseal(sealed, f"source/{place.path}").decode()


def _content_key(place: PinnedScope, passages: Sequence[Passage]) -> bytes:
    return place.digest("content", *(part for passage in passages for part in passage))


def _source_id(place: PinnedScope, given: str | None, content_key: bytes, *more: str) -> str:
    if given is None:
        return "src-" + place.digest("source ID", content_key.hex(), *more)[:16].hex()
    return check_id("source ID", given)


async def _enqueue(
    place: PinnedScope,
    source_id: str,
    content_key: bytes,
    passages: Sequence[Passage],
    span_keys: Sequence[bytes] | None,
    on_repeat: _OnRepeat,
    start_job: StartJob | None,
) -> list[IngestJob]:
    source_key = place.source_key(source_id)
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
                on_repeat,
                place.sealed_thread,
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
