"""Whether each store still is as a request left it. Nothing here changes anything."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from delenda.activities.runtime import Runtime
from delenda.ledger.guard import fences
from delenda.ledger.request import Request
from delenda.model.errors import TargetRefused
from delenda.model.owners import check_target
from delenda.model.scope import Target
from delenda.stores.base import FenceLost, Job, Store, StoreBlocked, as_store_error, each

Verdict = Literal["returned", "unfenced", "unreadable", "ambiguous", "still_fenced"]


async def examine(
    runtime: Runtime,
    stores: Mapping[str, Store[Any]],
    page: Sequence[Request],
    covered: Collection[str] = (),
) -> tuple[dict[Request, dict[str, Verdict]], dict[str, str]]:
    """What is wrong with each request in each store, and why a store could not be read.

    Reopened requests whose path is `covered` are not searched for old data.
    """
    verdicts: dict[Request, dict[str, Verdict]] = defaultdict(dict)
    unchecked: dict[str, str] = {}
    targets = {request: request.target(runtime.ledger.keys) for request in page}

    async def in_store(name: str, store: Store[Any]) -> None:
        jobs = {
            request: runtime.job(request, target, name)
            for request, target in targets.items()
            if _concerns(request, store, target)
        }
        standing = {r: j for r, j in jobs.items() if r.state == "completed" and not r.reopened_at}
        others = {r: j for r, j in jobs.items() if r not in standing}
        found = await _read_back(store, standing) | await _recall(store, others, covered)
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
    if store.evidence != "readback" or (progress and progress.waived):
        return False
    if progress is None and (request.reopened_at or request.state != "completed"):
        return False
    try:
        check_target(target, store.mappings())
        store.validate(target)
    except TargetRefused:
        return False
    return store.applies(target)


async def _read_back(
    store: Store[Any], jobs: dict[Request, Job]
) -> dict[Request, Verdict | Exception | None]:
    def judge(result: dict[str, int] | Exception) -> Verdict | Exception | None:
        if isinstance(result, Exception):
            return "unfenced" if isinstance(result, FenceLost) else result
        return "returned" if any(result.values()) else None

    results = await store.readback_many(list(jobs.values())) if jobs else []
    return dict(zip(jobs, map(judge, results), strict=True))


async def _recall(
    store: Store[Any], jobs: dict[Request, Job], covered: Collection[str]
) -> dict[Request, Verdict | Exception | None]:
    """Judge open, cancelled and reopened requests by what the store remembers of them."""
    database, stages = store.guarded_database(), {}
    claims = {request: fences.claim_id(request.id, store.name) for request in jobs}
    if database and jobs:
        try:
            stages = await fences.stages(database, {claims[r]: j.round for r, j in jobs.items()})
        except Exception as error:
            return dict.fromkeys(jobs, error)
    found: dict[Request, Verdict | Exception | None] = {}
    in_doubt = []
    for request in jobs:
        stage = stages.get(claims[request])
        if request.is_open:
            lost = database and stage is None and request.stores[store.name].stage != "pending"
            found[request] = "unfenced" if lost and not request.stores[store.name].exempt else None
        elif request.state == "cancelled":
            found[request] = "still_fenced" if stage not in (None, "released") else None
        elif stage != "released":
            found[request] = "still_fenced" if database else None
            if stage != "purged" and request.path not in covered:
                in_doubt.append(request)

    async def has_data(job: Job) -> bool:
        preview = await store.preview(job.target)
        if preview.blocked and not preview.counts:
            raise StoreBlocked(preview.blocked.code, preview.blocked.hint)
        return any(preview.counts.values())

    answers = await each([jobs[request] for request in in_doubt], has_data)
    for request, answer in zip(in_doubt, answers, strict=True):
        if answer:
            found[request] = answer if isinstance(answer, Exception) else "ambiguous"
    return found
