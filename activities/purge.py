"""Purge: pass the point of no return, then delete."""

from __future__ import annotations

from collections import Counter
from functools import partial

from delenda.engine import intact
from delenda.engine.batch import RequestBatch, keep_quiet
from delenda.engine.identify import identify
from delenda.ledger.requests import holds, pauses
from delenda.model.codes import Code
from delenda.model.config_file import LEDGER
from delenda.model.deletion import now
from delenda.model.failpoints import failpoint
from delenda.model.progress import StoreProgress
from delenda.model.request import Request
from delenda.stores.base import Purged


async def purge(batch: RequestBatch) -> bool:
    """Returns whether the step was taken in full."""
    begun_earlier = any(request.purge_started_at for request in batch.open)
    await _identify_again(batch)
    await _begin(batch)

    def ready(request: Request, name: str, store: StoreProgress) -> bool:
        readers = [other for other, kind in batch.stores.items() if name in kind.follows()]
        return store.stage == "drained" and request.has_drained(LEDGER, *readers)

    due = batch.due(ready, [request for request in batch.open if request.purge_started_at])
    if due and begun_earlier and await _stopped_by_pause(batch, due):
        return True
    # A quick attempt may be cut short, which would lose the counts of a purge that is half done.
    if batch.quick and not all(batch.stores[name].purges_atomically for name in due):
        return False
    if await batch.consult_journal("purge", due):
        due = await intact.put_in_doubt(batch, due)
        await batch.run("purge", due, partial(intact.purge_in, due), _purged)
    await batch.save("purge")
    return True


async def _identify_again(batch: RequestBatch) -> None:
    """Read the identifiers a last time, since a writer could change them until the drain.

    A purge that is taken up again only makes sure that they are still nobody else's.
    """

    def may_purge(request: Request) -> bool:
        if request.purge_started_at:
            return any(store.stage == "drained" for store in request.stores.values())
        return _may_begin(batch, request)

    if batch.configuration.directory is None:
        return
    ready = list(filter(may_purge, batch.open))
    hashes = {request: request.identifier_keys for request in ready}
    objections = await identify(batch, ready)
    for request, name in objections:
        request.stores[name].holds_up = True
    # Saved first, since holds are matched against what the ledger has.
    failed = {request for request, _ in objections}
    changed = [
        r
        for r in batch.open
        if r in failed or r.identifier_keys != hashes.get(r, r.identifier_keys)
    ]
    await batch.save("identify", among=changed)


async def _begin(batch: RequestBatch) -> None:
    """One commit starts the purge. A cancel, a hold or a pause comes before it, or is too late."""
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
            request.forget_troubles(pauses.HINTS)
            if request.path in held:
                request.hold(by=None)
            else:
                request.release(by=None)
        if ready := [r for r in waiting if r.path not in held and _may_begin(batch, r)]:
            ceiling = batch.configuration.config.max_purges_per_hour
            stopped = await pauses.admit(connection, ready, ceiling)
            for request in ready:
                if code := stopped.get(request):
                    request.stores[LEDGER].report("fault", code, pauses.HINTS[code])
                else:
                    request.settle(batch.retry.blocked_after_seconds)
                    request.begin_purge()
        await batch.write(connection, waiting)
        failpoint("begin:before_commit")
    failpoint("begin:after_commit")


async def _stopped_by_pause(batch: RequestBatch, due: dict[str, list[Request]]) -> bool:
    """Block these requests if an operator has paused all purges, and say whether that is so."""
    async with batch.ledger.database.connection() as connection:
        if not await pauses.is_paused_by_operator(connection):
            return False
    for name, requests in due.items():
        for request in requests:
            hint = pauses.HINTS[Code.PURGES_PAUSED]
            request.stores[name].report("fault", Code.PURGES_PAUSED, hint)
    await batch.save("purge", among=list({r for requests in due.values() for r in requests}))
    return True


def _may_begin(batch: RequestBatch, request: Request) -> bool:
    """Every store must have drained, except that one store's outage holds up no other."""

    def is_out(name: str) -> bool:
        trouble = request.stores[name].trouble
        return trouble is not None and trouble.kind == "outage"

    person = batch.configuration.config.person
    # The identifiers are final only once the people's table has drained.
    people = person.store if person and batch.targets[request].is_person else None

    def is_clear(name: str, store: StoreProgress) -> bool:
        if store.holds_up or (name == people and not store.past_drain):
            return False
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
    store.anonymised = dict(Counter(store.anonymised) + Counter(result.anonymised))
    changed = any(result.counts.values()) or any(result.anonymised.values())
    store.had_data = store.had_data or result.pending or changed
    store.intact = not (store.had_data or store.unanswered_purges)
    store.advance("purged")
    if result.pending:
        store.deleting_since = now()
        keep_quiet(store, result.retry_after)
