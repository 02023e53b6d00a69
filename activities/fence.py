"""Fence: refuse new writes. Drain: wait for those in flight."""

from __future__ import annotations

from typing import Any

from delenda.activities.batch import Batch
from delenda.ledger.request import Request
from delenda.model.config import LEDGER
from delenda.model.progress import StoreProgress
from delenda.stores.base import Counts, Job, Results, Store

FENCE_SECONDS = 30
"""Raising a fence is quick, so a store that takes longer is having an outage."""


async def fence(batch: Batch) -> None:
    if batch.grew:
        # A cancel must know of every store in which a fence may have gone up.
        await batch.save("join", among=batch.open)
    await batch.run(
        "fence",
        batch.due(lambda request, name, store: store.stage == "pending", batch.open),
        lambda store, jobs: store.fence_many(jobs),
        lambda request, name, _: request.stores[name].advance("fenced"),
        seconds=min(FENCE_SECONDS, batch.retry.store_timeout_seconds),
    )
    await batch.save("fence", among=batch.open)


async def drain(batch: Batch) -> None:
    def leads(request: Request, name: str, store: StoreProgress) -> bool:
        return store.stage == "fenced" and not batch.stores[name].follows()

    def follows(request: Request, name: str, store: StoreProgress) -> bool:
        followed = batch.stores[name].follows()
        return store.stage == "fenced" and bool(followed) and request.has_drained(LEDGER, *followed)

    def drained(request: Request, name: str, found: Counts) -> None:
        store = request.stores[name]
        store.found = store.found or found
        store.had_data = store.had_data or any(found.values())
        store.advance("drained")

    for wave in (leads, follows):
        await batch.run("drain", batch.due(wave, batch.open), _drain_and_count, drained)
    await batch.save("drain")


async def _drain_and_count(store: Store[Any], jobs: list[Job]) -> Results[Counts]:
    drained = await store.drain_many(jobs)
    if store.remembers_rounds or store.evidence != "readback":
        return [error or {} for error in drained]
    quiet = [job for job, error in zip(jobs, drained, strict=True) if error is None]
    found = iter(await store.readback_many(quiet) if quiet else [])
    return [error or next(found) for error in drained]
