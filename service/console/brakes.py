"""Acting on many requests at once: retrying, pausing and resuming, and cancelling an import."""

from __future__ import annotations

from fastapi import Response

from delenda.model.errors import InvalidInput
from delenda.model.traces import counted
from delenda.service.console.forms import remark
from delenda.service.console.rendering import render
from delenda.service.console.routing import console_router
from delenda.service.console.sessions import Field, SignedIn
from delenda.service.console.visits import Visit

router = console_router()

_IMPORTS = 50


@router.post("/retry-all")
async def retry_all(visit: SignedIn, store: Field = "") -> Response:
    visit.caller.require("operate")
    if retried := await visit.client.retry_all(store=store or None):
        return visit.done(f"Retried {counted(len(retried), 'request')}. Any that fail return here.")
    where = f" on {store}" if store else ""
    return visit.done(f"No request is in trouble{where} now, so none is left to retry.")


@router.get("/pause")
async def pause_page(visit: SignedIn) -> Response:
    visit.caller.require("operate")
    return await _pause_page(visit)


@router.post("/pause")
async def pause(visit: SignedIn, note: Field = "") -> Response:
    visit.caller.require("operate")
    earlier = await visit.client.paused()
    try:
        paused = await visit.client.pause(note=remark(note))
    except InvalidInput as error:
        return await _pause_page(visit, note, error)
    return visit.done("Purges had already been paused." if paused == earlier else "Paused.")


@router.post("/resume")
async def resume(visit: SignedIn) -> Response:
    visit.caller.require("operate")
    paused = await visit.client.paused()
    resumed = counted(await visit.client.resume(), "request")
    return visit.done(f"Resumed. The pause had blocked {resumed}." if paused else "Purges are on.")


async def _pause_page(visit: Visit, note: str = "", failure: Exception | None = None) -> Response:
    return render("pause.html", failure, visit=visit, pause=await visit.client.paused(), note=note)


@router.get("/imports")
async def imports_page(visit: SignedIn) -> Response:
    imports = await visit.client.imports(limit=_IMPORTS)
    return render("imports.html", visit=visit, imports=imports, most=_IMPORTS)


@router.get("/imports/cancel")
async def cancel_import_page(visit: SignedIn, import_id: str) -> Response:
    visit.caller.require("operate")
    return render("cancel_import.html", visit=visit, import_id=import_id)


@router.post("/imports/cancel")
async def cancel_import(visit: SignedIn, import_id: str) -> Response:
    visit.caller.require("operate")
    result = await visit.client.cancel_import(import_id)
    notice = f"Cancelled: {counted(result.cancelled, 'request')}."
    if result.too_late:
        notice += f" Too late for {len(result.too_late):,}, whose purge had begun: withdraw those."
    return visit.done(notice, "requests", import_id=import_id)
