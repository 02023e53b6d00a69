"""Whether each store still is as a request left it. Nothing here changes anything."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from delenda.engine.runtime import Runtime
from delenda.ledger.requests.sealing import target_of
from delenda.model.errors import TargetRefused
from delenda.model.owners import check_target
from delenda.model.request import Request
from delenda.model.target import Target
from delenda.stores.base import (
    FenceLost,
    Job,
    Store,
    StoreBlocked,
    as_store_error,
    each,
    require_expressible,
)

Verdict = Literal[
    "returned",  # data is back
    "unfenced",  # a fence is gone
    "forgotten",  # the store has no record of the request: it went back to before the fence
    "released",  # the store remembers a reopen that the ledger does not
    "unreadable",
    "ambiguous",  # reopened, with data that may be old or new
    "still_fenced",  # cancelled, withdrawn or reopened, and the store does not know
]
UNDONE: tuple[Verdict, ...] = ("returned", "unfenced", "forgotten")
Found = dict[Request, Verdict | Exception | None]

_RECALL_SECONDS = 30
"""Recalling is a look-up, so a store that takes longer has hung."""

# Whatever a wider request that still stands will delete again needs no decision.
_COVERED = """
    SELECT DISTINCT wanted FROM unnest($1::text[]) AS wanted
    JOIN delenda.requests ON path = ANY (delenda.covering_paths(wanted) || wanted)
    WHERE completed_at IS NOT NULL AND reopened_at IS NULL
"""


async def covered_paths(runtime: Runtime, page: Sequence[Request]) -> set[str]:
    reopened = [request.path for request in page if request.reopened_at]
    if not reopened:
        return set()
    async with runtime.ledger.database.connection() as connection:
        return {row["wanted"] for row in await connection.fetch(_COVERED, reopened)}


async def examine(
    runtime: Runtime,
    stores: Mapping[str, Store[Any]],
    page: Sequence[Request],
    covered: Collection[str] = (),
    *,
    seconds: float | None,
) -> tuple[dict[Request, dict[str, Verdict]], dict[str, str]]:
    """What is wrong with each request in each store, and why a store could not be read.

    Reopened requests whose path is `covered` are not searched for old data. A store that takes
    longer than `seconds` is unreadable.
    """
    verdicts: dict[Request, dict[str, Verdict]] = defaultdict(dict)
    unchecked: dict[str, str] = {}
    targets = {request: target_of(runtime.ledger.keys, request) for request in page}

    async def in_store(name: str, store: Store[Any]) -> None:
        jobs = {
            request: runtime.job(request, target, name)
            for request, target in targets.items()
            if _concerns(request, store, target)
        }
        try:
            async with asyncio.timeout(seconds):
                found = await _judge(store, jobs, covered) if jobs else {}
        except Exception as error:
            found = dict.fromkeys(jobs, error)
        for request, verdict in found.items():
            if isinstance(verdict, Exception):
                unchecked[name] = as_store_error(verdict).hint
                verdicts[request][name] = "unreadable"
            elif verdict:
                verdicts[request][name] = verdict

    await asyncio.gather(*(in_store(name, store) for name, store in stores.items()))
    return verdicts, unchecked


def _concerns(request: Request, store: Store[Any], target: Target) -> bool:
    progress = request.stores.get(store.name)
    if store.evidence != "readback":
        return False
    # Such a store remembers `replay --keep` itself, so a later restore of it is a new question.
    released = request.reopened_at or request.state == "cancelled"
    if progress and progress.waived and not (released and store.remembers_requests):
        return False
    if progress is None and (request.reopened_at or request.state != "completed"):
        return False
    if _refusal(store, target):
        return progress is not None and progress.stage != "not_applicable"
    return store.applies(target)


def _refusal(store: Store[Any], target: Target) -> StoreBlocked | None:
    """A mapping added since may not express the target, and then the store cannot be read."""
    try:
        check_target(target, store.mappings())
        require_expressible(store, target)
    except TargetRefused as refusal:
        return StoreBlocked(refusal.code, str(refusal))
    return None


async def _judge(store: Store[Any], jobs: dict[Request, Job], covered: Collection[str]) -> Found:
    """Go by what the store remembers of each request; where that is not enough, by its data."""
    remembers = store.remembers_requests
    async with asyncio.timeout(_RECALL_SECONDS):
        stages = dict(zip(jobs, await store.recall(list(jobs.values())), strict=True))
    found: Found = {}
    should_be_empty, in_doubt = {}, {}
    for request, job in jobs.items():
        stage, progress = stages[request], request.stores.get(store.name)
        was_fenced = remembers and progress and progress.stage != "pending" and not progress.exempt
        if request.is_void:
            found[request] = "still_fenced" if stage not in (None, "released") else None
        elif request.reopened_at and not request.is_open:
            if stage != "released":
                found[request] = "still_fenced" if remembers else None
                if stage != "purged" and request.path not in covered:
                    in_doubt[request] = job
        elif was_fenced and stage is None:
            found[request] = "forgotten"
        elif stage == "fenced" and request.is_standing and request.identifier_keys and was_fenced:
            # No readback can show the rows that go by an identifier, which is no longer known.
            found[request] = "returned"
        elif stage == "released":
            found[request] = "released"
        elif not request.is_open or (progress and progress.stage == "completed"):
            should_be_empty[request] = job
    for unread in (should_be_empty, in_doubt):
        for request, job in list(unread.items()):
            if refusal := _refusal(store, job.target):
                found[request] = refusal
                del unread[request]
    return found | await _read_back(store, should_be_empty) | await _search(store, in_doubt)


async def _read_back(store: Store[Any], jobs: dict[Request, Job]) -> Found:
    def verdict(result: dict[str, int] | Exception) -> Verdict | Exception | None:
        if isinstance(result, Exception):
            return "unfenced" if isinstance(result, FenceLost) else result
        return "returned" if any(result.values()) else None

    results = await store.readback_many(list(jobs.values())) if jobs else []
    return dict(zip(jobs, map(verdict, results), strict=True))


async def _search(store: Store[Any], jobs: dict[Request, Job]) -> Found:
    async def has_data(job: Job) -> bool:
        preview = await store.preview(job.target)
        if preview.blocked and not preview.counts:
            raise StoreBlocked(preview.blocked.code, preview.blocked.hint)
        return any(preview.counts.values()) or any(preview.anonymised.values())

    answers = await each(list(jobs.values()), has_data)
    return {
        request: answer if isinstance(answer, Exception) else "ambiguous"
        for request, answer in zip(jobs, answers, strict=True)
        if answer
    }
