"""Purge: pass the point of no return, then delete."""

from __future__ import annotations

from collections import Counter

from delenda.activities import pacing
from delenda.activities.batch import Batch, keep_quiet
from delenda.ledger import holds
from delenda.ledger.request import NewEvent, Request
from delenda.model.command import now
from delenda.model.config import LEDGER
from delenda.model.faults import reach
from delenda.model.progress import StoreProgress
from delenda.stores.base import Purged


async def purge(batch: Batch) -> bool:
    """Returns whether the step was taken in full."""
    await _begin(batch)

    def ready(request: Request, name: str, store: StoreProgress) -> bool:
        readers = [other for other, kind in batch.stores.items() if name in kind.follows()]
        return store.stage == "drained" and request.has_drained(LEDGER, *readers)

    due = batch.due(ready, [request for request in batch.open if request.purge_started_at])
    # Only a transaction can be cut short without a trace, so other stores get a full attempt.
    if batch.quick and any(batch.stores[name].fence_kind != "enforced" for name in due):
        return False
    if await batch.consult_journal("purge", due):
        await batch.run("purge", due, lambda store, jobs: store.purge_many(jobs), _purged)
    await batch.save("purge")
    return True


async def _begin(batch: Batch) -> None:
    """One commit starts the purge. A cancel or a hold comes before it, or is too late."""
    waiting = [request for request in batch.open if not request.purge_started_at]
    # A restored ledger may have forgotten a hold or a cancel.
    drained = [request for request in waiting if request.stores[LEDGER].past_drain]
    if not waiting or not await batch.consult_journal("begin", {LEDGER: drained}, flush=False):
        return
    async with batch.ledger.database.transaction() as connection:
        await holds.exclude_holds(connection)
        held = await holds.held(
            connection, [r.path for r in waiting], any_tenant=batch.configuration.any_tenant
        )
        for request in waiting:
            if request.path in held:
                holds.mark_held(request)
                continue
            if request.state == "held":
                request.resume()
            if _may_begin(batch, request):
                pacing.settle(request, batch.retry)
                request.purge_started_at = now()
                request.events.append(NewEvent("purge_started"))
        await batch.write(connection, waiting)
        reach("begin:before_commit")
    reach("begin:after_commit")


def _may_begin(batch: Batch, request: Request) -> bool:
    """Every store must have drained, except that one store's outage holds up no other."""

    def is_out(name: str) -> bool:
        trouble = request.stores[name].trouble
        return trouble is not None and trouble.kind == "outage"

    def is_clear(name: str, store: StoreProgress) -> bool:
        if store.trouble:
            return is_out(name)
        return store.past_drain or any(map(is_out, batch.stores[name].follows()))

    return (
        not (request.not_before and request.not_before > now())
        and request.stores[LEDGER].past_drain
        and all(is_clear(name, store) for name, store in request.stores.items())
    )


def _purged(request: Request, name: str, result: Purged) -> None:
    store = request.stores[name]
    total = Counter(store.deleted)
    total.update(result.counts)
    store.deleted = dict(total)
    store.had_data = store.had_data or result.pending or any(result.counts.values())
    store.advance("purged")
    if result.pending:
        store.deleting_since = now()
        keep_quiet(store, result.retry_after)
