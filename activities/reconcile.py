"""Reconcile: read every store back and search it, then sign, or send the store round again."""

from __future__ import annotations

import logging
from datetime import datetime
from functools import partial
from typing import Any

from delenda.activities.lift import lift
from delenda.activities.search import Searches
from delenda.engine import backoff, parking
from delenda.engine.batch import RequestBatch
from delenda.engine.recovery.identifiers import unused
from delenda.ledger.requests import completion
from delenda.model.codes import Code
from delenda.model.config_file import LEDGER
from delenda.model.deletion import now
from delenda.model.progress import StoreProgress
from delenda.model.receipt import StoreReceipt
from delenda.model.request import Request
from delenda.stores.base import Counts, Job, Results, Store

log = logging.getLogger("delenda.steps")


async def reconcile(batch: RequestBatch) -> None:
    began = now()
    ready: list[Request] = []
    purged = [request for request in batch.open if request.step == "reconciling"]
    # A restored ledger may have forgotten a receipt that it has already signed.
    if await batch.consult_journal("complete", {LEDGER: purged}, flush=False):
        searches = Searches(batch)
        await _read_back(batch)
        if await searches.run_passes():
            await _read_back(batch)
        await searches.collect()
        ready = [request for request in batch.open if request.may_complete]
    if ready:
        for request in ready:
            request.settle(batch.retry.blocked_after_seconds)
        await batch.save("reconcile", among=[r for r in batch.open if not r.may_complete])
        await completion.complete(batch.ledger, ready, lambda r: _describe(batch, r))
        for request in ready:
            if request.state == "completed":
                log.info("a request completed", extra={"request": str(request.id)})
    else:
        await batch.save("reconcile")
    if any(request.lifting for request in ready):
        await batch.reload()  # for the sources that it covers, whose fences lift with its own
    await lift(batch)
    unsaved = [r for r in batch.requests if r not in ready or r.is_open or r.lifting]
    await _end_pass(batch, unsaved, began)


async def _end_pass(batch: RequestBatch, requests: list[Request], began: datetime) -> None:
    """Say when each request's next pass is due. Having got this far, none has failed this one."""
    waiting = [request for request in requests if request.is_open or request.lifting]
    for request in waiting:
        request.recover()
        request.pause = backoff.pause(request, batch.retry)
    if waiting:
        rules = parking.rules_digest(batch.ledger.keys, batch.configuration)
        in_crowd = partial(backoff.pause, retry=batch.retry, parked=True)
        await parking.park(batch.ledger, waiting, rules, began, in_crowd)
    await batch.save("lift", among=requests)


async def _read_back(batch: RequestBatch) -> None:
    fresh: set[tuple[Request, str]] = set()

    def unconfirmed(request: Request, name: str, store: StoreProgress) -> bool:
        return store.evidence == "readback" and store.past_purge and not store.done

    def stale(request: Request, name: str, store: StoreProgress) -> bool:
        return (
            store.evidence == "readback" and (request, name) not in fresh and request.may_complete
        )

    def compare(request: Request, name: str, counts: Counts) -> None:
        fresh.add((request, name))
        _compare(request.stores[name], sum(counts.values()))

    # A store that was empty weeks ago, while another was awaited, is read again before signing.
    for wanted in (unconfirmed, stale):
        due = batch.due(wanted, batch.open)
        await batch.run("readback", due, partial(_count_in, due), compare)


async def _count_in(
    due: dict[str, list[Request]], store: Store[Any], jobs: list[Job]
) -> Results[Counts]:
    """Read back, after draining again where the first drain may have been of another database."""
    doubtful = [
        job
        for request, job in zip(due[store.name], jobs, strict=True)
        if store.fence_kind == "enforced" and request.stores[store.name].other_digests
    ]
    drained = await store.drain_many(doubtful) if doubtful else []
    errors = {job.request_id: error for job, error in zip(doubtful, drained, strict=True)}
    counts = await store.readback_many(jobs)
    return [errors.get(job.request_id) or found for job, found in zip(jobs, counts, strict=True)]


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
            Code.NO_PROGRESS,
            f"{remaining:,} items remain after another purge; find what keeps or rewrites them, "
            "then use `delenda retry`",
        )


def _describe(batch: RequestBatch, request: Request) -> list[StoreReceipt]:
    receipts = []
    for name in request.store_names:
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
                    "deleted": None if progress.uncounted else sum(progress.counts.values()),
                    "counts": progress.counts,
                    "remaining": progress.remaining,
                    "completed_at": progress.completed_at,
                    "kept": store.kept() if store else {},
                    "not_applicable": store.not_applicable(batch.targets[request]) if store else [],
                    "acknowledged": progress.acknowledged,
                    "waived": progress.waived,
                    "waived_mappings": progress.waived_mappings,
                    "anonymised": progress.anonymised,
                    "statements": progress.declared + (unused(request, store) if store else []),
                }
            )
        )
    return receipts
