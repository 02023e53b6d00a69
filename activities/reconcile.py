"""Reconcile: read every store back, then sign, or send the store round again."""

from __future__ import annotations

import logging
import math
from functools import partial
from typing import Any
from uuid import UUID

from delenda.activities import pacing
from delenda.activities.alignment import STORE_REMOVED, removed_hint
from delenda.activities.batch import Batch
from delenda.activities.runtime import Runtime
from delenda.activities.verdicts import covered_paths, examine
from delenda.ledger import completion
from delenda.ledger.request import Request
from delenda.model.command import now
from delenda.model.config import LEDGER
from delenda.model.progress import StoreProgress
from delenda.model.receipt import StoreReceipt
from delenda.stores.base import Counts, Job, Results, Store, StoreBlocked, StoreUnavailable

log = logging.getLogger("delenda.steps")


async def reconcile(batch: Batch) -> dict[UUID, float]:
    """Returns how long each workflow that has work left can pause, by its batch ID."""
    ready: list[Request] = []
    purged = [request for request in batch.open if request.step == "reconciling"]
    # A restored ledger may have forgotten a receipt that it has already signed.
    if await batch.consult_journal("complete", {LEDGER: purged}, flush=False):
        await _read_back(batch)
        ready = [request for request in batch.open if _is_done(request)]
    if ready:
        for request in ready:
            pacing.settle(request, batch.retry)
        await batch.save("reconcile", among=[r for r in batch.open if not _is_done(r)])
        await completion.complete(batch.ledger, ready, lambda r: _describe(batch, r))
        for request in ready:
            if request.state == "completed":
                log.info("a request completed", extra={"request": str(request.id)})
    else:
        await batch.save("reconcile")
    await batch.reload()
    await _lift(batch)
    for request in batch.requests:
        request.pause = (
            0 if request.is_open and _is_done(request) else pacing.pause(request, batch.retry)
        )
    loaded = batch.requests
    await batch.save("lift", among=loaded)
    pauses = {request.batch_id: 0.0 for request in set(loaded) - set(batch.requests)}
    for request in batch.requests:
        if request.is_open or request.lifting:
            pauses[request.batch_id] = min(request.pause, pauses.get(request.batch_id, math.inf))
    return pauses


def _is_done(request: Request) -> bool:
    return bool(request.purge_started_at) and all(s.done for s in request.stores.values())


async def _read_back(batch: Batch) -> None:
    fresh: set[tuple[Request, str]] = set()

    def unconfirmed(request: Request, name: str, store: StoreProgress) -> bool:
        return store.evidence == "readback" and store.past_purge and not store.done

    def stale(request: Request, name: str, store: StoreProgress) -> bool:
        return store.evidence == "readback" and (request, name) not in fresh and _is_done(request)

    def compare(request: Request, name: str, counts: Counts) -> None:
        fresh.add((request, name))
        _compare(request.stores[name], sum(counts.values()))

    # A store that was empty weeks ago, while another was awaited, is read again before signing.
    for wanted in (unconfirmed, stale):
        due = batch.due(wanted, batch.open)
        await batch.run("readback", due, lambda store, jobs: store.readback_many(jobs), compare)


def _compare(store: StoreProgress, remaining: int) -> None:
    store.remaining = remaining
    store.had_data = store.had_data or remaining != 0
    if remaining == 0:
        store.completed_at, store.deleting_since, store.leftovers = now(), None, None
        store.advance("completed")
    elif store.deleting_since:
        store.advance("purged")
    elif store.leftovers is None or remaining < store.leftovers:
        # From the fence: whatever let these in may also have left keys that the drain must learn.
        store.go_back("pending")
        store.leftovers = remaining
    else:
        store.report(
            "fault",
            "NO_PROGRESS",
            f"{remaining:,} items remain after another purge; find what keeps or rewrites them, "
            "then use `delenda retry`",
        )


def _describe(batch: Batch, request: Request) -> list[StoreReceipt]:
    receipts = []
    for name in sorted(request.stores, key=lambda name: (name != LEDGER, name)):
        progress, store = request.stores[name], batch.stores.get(name)
        if progress.waived:
            store = None
        receipts.append(
            StoreReceipt.model_validate(
                {
                    "name": name,
                    "kind": progress.kind,
                    "state": progress.stage,
                    "fence": "none" if progress.exempt else progress.fence,
                    "evidence": "not_applicable" if progress.exempt else progress.evidence,
                    "rounds": 0 if progress.exempt else progress.round,
                    "deleted": sum(progress.counts.values()),
                    "counts": progress.counts,
                    "remaining": progress.remaining,
                    "completed_at": progress.completed_at,
                    "kept": store.kept() if store else {},
                    "not_applicable": store.not_applicable(batch.targets[request]) if store else [],
                    "acknowledged": progress.acknowledged,
                    "waived": progress.waived,
                    "waived_mappings": progress.waived_mappings,
                }
            )
        )
    return receipts


async def _lift(batch: Batch) -> None:
    """Lift the fences of cancelled and reopened requests."""
    lifting = [request for request in batch.requests if request.lifting]
    if not lifting:
        return

    def lifted(request: Request, name: str, _: None) -> None:
        request.stores[name].lifted, request.stores[name].trouble = True, None

    due = batch.due(lambda request, name, store: not store.lifted, lifting)
    if not await batch.consult_journal("lift", due):
        return
    await batch.run("lift", due, partial(_lift_in, batch.runtime, due), lifted)
    for request in lifting:
        for name, store in request.stores.items():
            if store.waived or (name not in batch.stores and store.fence != "enforced"):
                lifted(request, name, None)
            elif name not in batch.stores and not store.lifted:
                store.report("fault", STORE_REMOVED, removed_hint(name))
        request.lifting = not all(store.lifted for store in request.stores.values())
    async with batch.ledger.database.connection() as connection:
        await completion.drop_notes(connection, [r for r in lifting if not r.lifting])


async def _lift_in(
    runtime: Runtime, due: dict[str, list[Request]], store: Store[Any], jobs: list[Job]
) -> Results[None]:
    """Not over restored data: once the store remembers the reopen, that would pass for new."""
    name, lifting = store.name, due[store.name]
    refused: dict[Request, Exception] = {}
    reopened = [r for r in lifting if r.reopened_at and not r.stores[name].waived]
    if reopened and store.guarded_database():
        covered = await covered_paths(runtime, reopened)
        verdicts, unchecked = await examine(runtime, {name: store}, reopened, covered)
        for request in reopened:
            if verdicts[request].get(name) == "unreadable":
                refused[request] = StoreUnavailable(unchecked[name])
            elif verdicts[request].get(name) == "ambiguous":
                hint = f"{name} has forgotten this purge and has data; run `delenda replay`"
                refused[request] = StoreBlocked("STORE_WENT_BACK", hint)
    clear = [job for request, job in zip(lifting, jobs, strict=True) if request not in refused]
    results = iter(await store.lift_many(clear) if clear else [])
    return [refused.get(request) or next(results) for request in lifting]
