"""`Store.recall` for the kinds whose fences are claims in Delenda's PostgreSQL guard."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from delenda.database.guard import fences
from delenda.database.pool import Database
from delenda.stores.base import Job, Remembered


async def recall_claims(
    database: Database, store: str, jobs: Sequence[Job]
) -> list[Remembered | None]:
    rounds = {fences.claim_id(job.request_id, store): job.round for job in jobs}
    stages = cast("dict[object, Remembered]", await fences.stages(database, rounds))
    return [stages.get(fences.claim_id(job.request_id, store)) for job in jobs]
