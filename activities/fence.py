"""Fence: see that nothing must happen first, then refuse new writes."""

from __future__ import annotations

from delenda.engine import unknown_ids
from delenda.engine.batch import RequestBatch
from delenda.engine.identify import identify, needs_identifying
from delenda.model.codes import Code
from delenda.model.progress import StoreProgress
from delenda.model.request import Request

FENCE_SECONDS = 30
"""Raising a fence is quick, so a store that takes longer is having an outage."""

Objections = set[tuple[Request, str]]
"""Requests that must wait, each with the store that says so."""


async def fence(batch: RequestBatch) -> None:
    if batch.grew:
        # A cancel must know of every store in which a fence may have gone up.
        await batch.save("join", among=batch.open)
    await _clear(batch)
    await batch.run(
        "fence",
        batch.due(lambda request, name, store: store.stage == "pending", batch.open),
        lambda store, jobs: store.fence_many(jobs),
        lambda request, name, _: request.stores[name].advance("fenced"),
        seconds=min(FENCE_SECONDS, batch.retry.store_timeout_seconds),
    )
    await batch.save("fence", among=batch.open)


async def _clear(batch: RequestBatch) -> None:
    """Hold up each request that may not be fenced yet, and let the others go on."""
    objections: Objections = set()
    hashes = {request: request.identifier_keys for request in batch.open}
    for ask in (_doubt, _identify, _screen):
        waiting = {request for request, _ in objections}
        objections |= await ask(batch, [r for r in batch.open if r not in waiting])
    waiting = {request for request, _ in objections}
    for request in batch.open:
        for name, store in request.stores.items():
            if (request, name) in objections:
                store.holds_up = True
            elif store.holds_up and request not in waiting:
                store.holds_up, store.trouble = False, None
    # Whatever is fenced by an identifier must be known to the lift, even if this worker dies.
    await batch.save("identify", among=[r for r in batch.open if r.identifier_keys != hashes[r]])


async def _doubt(batch: RequestBatch, requests: list[Request]) -> Objections:
    """Object to an ID that was accepted while its store could not be asked about it."""
    new = [
        request
        for request in requests
        if request.run == 1
        and any(store.stage == "pending" for store in request.stores.values())
        and not any(store.had_data for store in request.stores.values())
    ]
    objections: Objections = set()
    found = await unknown_ids.refusals(batch.runtime, [batch.targets[r] for r in new], insist=True)
    for request, refusal in zip(new, found, strict=True):
        if refusal and (store := request.stores.get(refusal.store)) and store.stage == "pending":
            store.refused_id = store.refused_id or refusal.why
    # For good: once the number has been issued, it is a bystander's.
    for request in requests:
        for name, store in request.stores.items():
            if store.refused_id and not store.waived:
                store.report("fault", Code.ID_UNKNOWN, f"{store.refused_id}; cancel this request")
                objections.add((request, name))
    return objections


async def _identify(batch: RequestBatch, requests: list[Request]) -> Objections:
    return await identify(batch, [r for r in requests if needs_identifying(batch, r)])


async def _screen(batch: RequestBatch, requests: list[Request]) -> Objections:
    def unscreened(request: Request, name: str, store: StoreProgress) -> bool:
        screens = name in batch.stores and batch.stores[name].screens
        return screens and store.stage == "pending" and not request.purge_started_at

    objections = {(r, n) for r in requests for n, s in r.stores.items() if unscreened(r, n, s)}
    await batch.run(
        "screen",
        batch.due(unscreened, requests, held_up=True),
        lambda store, jobs: store.screen_many(jobs),
        lambda request, name, _: objections.remove((request, name)),
    )
    return objections
