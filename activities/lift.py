"""Lift: take down the fences of cancelled and reopened requests, and those on identifiers."""

from __future__ import annotations

from functools import partial
from typing import Any

from delenda.engine.batch import RequestBatch
from delenda.engine.config_changes import removed_hint
from delenda.engine.recovery.restore_detection import covered_paths, examine
from delenda.engine.runtime import Runtime
from delenda.ledger.requests import completion
from delenda.model.codes import Code
from delenda.model.request import Request
from delenda.stores.base import Job, Results, Store, StoreBlocked, StoreUnavailable


async def lift(batch: RequestBatch) -> None:
    """Lift a cancelled or reopened request's fences, and a completed one's on identifiers."""
    lifting = [request for request in batch.requests if request.lifting]
    if not lifting:
        return

    def lifted(request: Request, name: str, _: None) -> None:
        request.stores[name].mark_lifted()

    due = batch.due(lambda request, name, store: not store.lifted, lifting)
    if not await batch.consult_journal("lift", due):
        return
    await batch.run("lift", due, partial(_lift_in, batch.runtime, due), lifted)
    for request in lifting:
        for name, store in request.stores.items():
            if store.waived or (name not in batch.stores and store.fence != "enforced"):
                store.mark_lifted()
            elif name not in batch.stores and not store.lifted:
                store.report("fault", Code.STORE_REMOVED, removed_hint(name))
        request.settle_lift()
    async with batch.ledger.database.connection() as connection:
        await completion.drop_notes(
            connection, [r for r in lifting if not (r.lifting or r.is_standing)]
        )


async def _lift_in(
    runtime: Runtime, due: dict[str, list[Request]], store: Store[Any], jobs: list[Job]
) -> Results[None]:
    """Lift these requests' fences, except where the store was restored from a backup.

    Lifting marks all of the target's data as new, so restored rows would never be deleted. For a
    cancelled or withdrawn request, that is what is wanted.
    """
    name, lifting = store.name, due[store.name]
    refused: dict[Request, Exception] = {}
    reopened = [r for r in lifting if r.reopened_at and not (r.is_void or r.stores[name].waived)]
    if reopened and store.remembers_requests:
        covered = await covered_paths(runtime, reopened)
        verdicts, unchecked = await examine(runtime, {name: store}, reopened, covered, seconds=None)
        for request in reopened:
            if verdicts[request].get(name) == "unreadable":
                refused[request] = StoreUnavailable(unchecked[name])
            elif verdicts[request].get(name) == "ambiguous":
                hint = f"{name} has forgotten this purge and has data; run `delenda replay`"
                refused[request] = StoreBlocked(Code.STORE_WENT_BACK, hint)
    clear = {r: job for r, job in zip(lifting, jobs, strict=True) if r not in refused}
    results: dict[Request, Exception | None] = {**refused}
    for standing, lift_many in ((False, store.lift_many), (True, store.lift_identifiers_many)):
        if own := {r: job for r, job in clear.items() if r.is_standing == standing}:
            results.update(zip(own, await lift_many(list(own.values())), strict=True))
    return [results[request] for request in lifting]
