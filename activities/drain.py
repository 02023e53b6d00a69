"""Drain: wait for the writes that were in flight when the fence went up."""

from __future__ import annotations

from typing import Any

from delenda.engine.batch import RequestBatch
from delenda.model.config_file import LEDGER
from delenda.model.progress import StoreProgress
from delenda.model.request import Request
from delenda.stores.base import Counts, Job, Results, Store


async def drain(batch: RequestBatch) -> None:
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
