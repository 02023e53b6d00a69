"""Knowing that a purge which has begun has deleted nothing, so that it can still be cancelled.

A store is `intact` only while that is certain. The mark is taken off, in a commit, before the store
is called, so a cancel either comes first or finds it in doubt. The store's answer may put it back.

That same commit counts the call. A worker that stalled may still commit its purge after another was
refused, so the mark goes back only when every call has been answered. Of two workers, the later
one's commit also makes the earlier one's save fail.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from delenda.engine.batch import RequestBatch
from delenda.model.codes import Code
from delenda.model.request import Request
from delenda.stores.base import FenceLost, Job, Purged, Results, Store, StoreBlocked, StoreError

Due = dict[str, list[Request]]


async def put_in_doubt(batch: RequestBatch, due: Due) -> Due:
    """Record the calls to come, and return what is still due: a request may have been cancelled."""
    for name, requests in due.items():
        for request in requests:
            request.stores[name].intact = False
            request.stores[name].unanswered_purges += 1
    await batch.save("doubt", among=list({r for requests in due.values() for r in requests}))
    current = set(batch.requests)
    left = {name: [r for r in requests if r in current] for name, requests in due.items()}
    return {name: requests for name, requests in left.items() if requests}


async def purge_in(due: Due, store: Store[Any], jobs: list[Job]) -> Results[Purged]:
    """Purge, and mark the requests whose purge failed without deleting anything."""
    results = await store.purge_many(jobs)
    failed = []
    for request, job, result in zip(due[store.name], jobs, results, strict=True):
        progress = request.stores[store.name]
        if isinstance(result, Purged) and store.remembers_rounds:
            progress.unanswered_purges = 0  # The others can only repeat this answer.
        elif isinstance(result, Purged | FenceLost) or _was_refused(result):
            progress.unanswered_purges -= 1
        if _was_refused(result) and not (progress.had_data or progress.unanswered_purges):
            failed.append((progress, job))
    if failed and store.evidence == "readback" and not store.remembers_rounds:
        for progress, _ in failed:
            progress.intact = True  # It was read before its purge, and had nothing.
    elif failed and store.purges_atomically and store.remembers_requests:
        # The ledger may have been restored to before a call that committed.
        with suppress(Exception):
            stages = await store.recall([job for _, job in failed])
            for (progress, _), stage in zip(failed, stages, strict=True):
                progress.intact = stage == "fenced"
    return results


def _was_refused(result: Purged | Exception) -> bool:
    """Whether the store answered, and said no. After an outage the purge may still be running."""
    return isinstance(result, StoreBlocked) or (
        isinstance(result, StoreError) and result.reason == Code.STORE_BUSY
    )
