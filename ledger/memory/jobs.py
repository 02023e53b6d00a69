"""The life of an ingest job: queued, parked under a fence, dead or done."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger, refusals
from delenda.ledger.memory import checks, sources
from delenda.ledger.memory.pinned_scope import PinnedScope, connection, transaction
from delenda.ledger.memory.records import RecordBatch
from delenda.model.errors import (
    NotFound,
    ScopeFenced,
    SourceIdPurged,
    StaleGeneration,
    WrongState,
)
from delenda.model.memory import MAX_PAGE, DeadLetter, RecordState
from delenda.model.target import Target

SQL = queries(__file__)

REFUSALS = (ScopeFenced, SourceIdPurged, StaleGeneration)
INTERRUPTED = "INTERRUPTED"
"""The error code of an attempt that never reported back, as when its worker was killed."""


@dataclass(frozen=True)
class Attempt:
    job_id: UUID
    number: int
    place: PinnedScope
    source_keys: list[str]
    source_id: str = field(repr=False)
    passages: list[sources.Passage] = field(repr=False)


async def begin(ledger: Ledger, job_id: UUID, max_attempts: int) -> Attempt | None:
    """Count an attempt and hand out the text. None: the job is parked, dead, done or deleted.

    Attempts are counted as they begin, so that a source which kills its worker runs out of them.
    """
    async with transaction(ledger) as db:
        row = await db.fetchrow(SQL["lock"], job_id)
        if row is None or row["state"] != "queued":
            return None
        try:
            with refusals():
                async with db.transaction():
                    await db.execute(SQL["admit"], row["path"], row["generation"], row["keys"])
        except (ScopeFenced, SourceIdPurged):
            await db.execute(SQL["park"], job_id)
            return None
        except StaleGeneration as error:
            await db.execute(SQL["give_up"], job_id, error.code)
            return None
        if row["attempts"] >= max_attempts:
            await db.execute(SQL["give_up"], job_id, row["error_code"] or INTERRUPTED)
            return None
        await db.execute(SQL["count_attempt"], job_id)
    place = PinnedScope(ledger, row["path"], row["generation"])
    source_id = sources.unseal_id(place, row["sealed_id"])
    passages = [(origin, text) for origin, text in row["spans"]]
    return Attempt(job_id, row["attempts"] + 1, place, row["keys"], source_id, passages)


async def finish(attempt: Attempt, batches: Sequence[RecordBatch]) -> None:
    """Write the records and close the job together, unless it has been deleted or done since."""
    place = attempt.place
    async with transaction(place.ledger) as db:
        await db.execute(SQL["enter"], place.path, place.generation, attempt.source_keys)
        if await db.fetchval(SQL["finish"], attempt.job_id):
            for batch in batches:
                await batch.write(db, RecordState.ACTIVE)


async def fail(attempt: Attempt, error_code: str, *, last: bool) -> None:
    async with connection(attempt.place.ledger) as db:
        await db.execute(SQL["fail"], attempt.job_id, attempt.number, error_code, last)


async def give_back(attempt: Attempt) -> None:
    """The attempt met a fence, which is no fault of the job's."""
    async with connection(attempt.place.ledger) as db:
        await db.execute(SQL["give_back"], attempt.job_id, attempt.number)


async def due(ledger: Ledger, limit: int) -> list[UUID]:
    """Queued jobs that may lack a workflow. Each is handed out again some seconds later."""
    async with connection(ledger) as db:
        return [row["id"] for row in await db.fetch(SQL["due"], limit)]


async def dead_letters(
    ledger: Ledger, *, tenant: str | None = None, limit: int = 100
) -> list[DeadLetter]:
    """The jobs whose attempts ran out, oldest first."""
    checks.whole("limit", limit, 1, MAX_PAGE)
    async with connection(ledger) as db:
        rows = await db.fetch(SQL["dead_letters"], _within(ledger, tenant), limit)
    return [DeadLetter(**row) for row in rows]


async def retry_dead_letter(
    ledger: Ledger, job_id: str | UUID, *, tenant: str | None = None
) -> None:
    """Queue the job with all of its attempts. `tenant` confines the caller to one tenant."""
    async with transaction(ledger) as db:
        row = await db.fetchrow(SQL["lock"], checks.as_uuid(job_id))
        if row is None or not row["path"].startswith(_within(ledger, tenant)):
            raise NotFound("there is no such ingest job; see `delenda jobs list`")
        if row["state"] != "dead":
            raise WrongState(f"this job is {row['state']}; only a dead letter can be retried")
        await db.execute(SQL["revive"], row["id"])


async def retry_all_dead_letters(ledger: Ledger, *, tenant: str | None = None) -> int:
    async with connection(ledger) as db:
        return int(await db.fetchval(SQL["revive_all"], _within(ledger, tenant)))


def _within(ledger: Ledger, tenant: str | None) -> str:
    return "" if tenant is None else ledger.path(Target.for_tenant(tenant))
