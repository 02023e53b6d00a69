"""The console's pages and actions."""

from __future__ import annotations

import base64
import json
from collections.abc import Awaitable
from contextlib import suppress
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response
from temporalio.envconfig import ClientConfig

from delenda.activities.dispatch import workflow_id
from delenda.ledger import overview, requests
from delenda.ledger.handle import recorded_stores
from delenda.ledger.receipts import verify_receipt
from delenda.ledger.request import Request as Stored
from delenda.ledger.search import STATES
from delenda.model.config import LEDGER
from delenda.model.errors import ConfigError, InvalidInput, InvalidReceipt, NotFound, WrongState
from delenda.model.scope import check_id
from delenda.service.api.access import Gate, gate_of
from delenda.service.api.problems import as_refusal
from delenda.service.console.rendering import ROOT, go_to, in_grace, render
from delenda.service.console.sessions import Field, SignedIn, Visit

router = APIRouter(prefix=ROOT, include_in_schema=False)

PAGE = 50

_NOTICES = {
    "retry": "Retried. The request reads the configuration as it now is.",
    "cancel": "Cancelled. Nothing was deleted.",
    "ack": "Acknowledged. The receipt will name you.",
}


@router.get("")
async def overview_page(request: Request, visit: SignedIn, retried: int | None = None) -> Response:
    ledger = visit.caller.ledger
    figures = await overview.read(ledger, visit.caller.within)
    error = notice = None
    try:
        configuration = gate_of(request).runtime.registry.current()
        names = [*configuration.stores] if configuration.exists else await recorded_stores(ledger)
    except ConfigError as broken:
        names, error = await recorded_stores(ledger), f"The configuration cannot be used: {broken}"
    if retried is not None:
        plural = "" if retried == 1 else "s"
        notice = f"Retried {retried:,} request{plural}. Any that fail again return here."
    troubled = (obstacle.store for obstacle in figures.obstacles if obstacle.store)
    return render(
        "overview.html",
        visit=visit,
        figures=figures,
        stores=list(dict.fromkeys([LEDGER, *names, *troubled])),
        bounds=overview.BOUNDS,
        days=overview.RECENT.days,
        notice=notice,
        error=error,
    )


@router.post("/retry-all")
async def retry_all(visit: SignedIn, store: Field = "") -> Response:
    visit.caller.require("operate")
    retried = await visit.caller.client.retry_all(store=store or None)
    return go_to(retried=str(len(retried)))


@router.post("/search")
async def search(
    visit: SignedIn, text: Field = "", tenant: Field = "", state: Field = ""
) -> Response:
    """What was typed may be a user's ID, so it is sealed before it goes into a URL."""
    sought = None
    for what, value in (("ID", text), ("tenant", tenant)):
        if value:
            check_id(what, value)
    if text or tenant:
        plain = json.dumps([text, tenant], ensure_ascii=False).encode()
        sealed = visit.caller.ledger.keys.seal(plain, f"search/{visit.session}")
        sought = base64.urlsafe_b64encode(sealed).decode().rstrip("=")
    return go_to("requests", state=state, sought=sought)


def _unseal_search(visit: Visit, sought: str) -> list[str]:
    try:
        sealed = base64.urlsafe_b64decode(sought + "==")
        return list(json.loads(visit.caller.ledger.keys.unseal(sealed, f"search/{visit.session}")))
    except (ValueError, ConfigError):
        raise InvalidInput("this search was made in another session; search again") from None


@router.get("/requests")
async def list_page(
    visit: SignedIn, state: str = "", store: str = "", sought: str = "", after: str = ""
) -> Response:
    client = visit.caller.client
    text, tenant = _unseal_search(visit, sought) if sought else ("", "")
    found = await client.list(
        None if state in ("", "overdue") else state,
        tenant=tenant or None,
        user=text or None,
        store=store or None,
        overdue=state == "overdue",
        after=after or None,
        limit=PAGE + 1,
    )
    rows = found[:PAGE]
    last = rows[-1].operation_id if len(found) > PAGE else None
    if text and not after and all(row.operation_id != text for row in rows):
        with suppress(NotFound):
            rows.insert(0, await client.status(text))
    return render(
        "list.html",
        visit=visit,
        rows=rows,
        last=last,
        states=("open", "overdue", *(name for name in STATES if name != "open")),
        state=state,
        store=store,
        sought=sought,
        text=text,
        tenant=tenant,
    )


@router.get("/request")
async def request_page(request: Request, visit: SignedIn, id: str, done: str = "") -> Response:
    return await _request_page(gate_of(request), visit, id, notice=_NOTICES.get(done))


async def _request_page(
    gate: Gate, visit: Visit, id: str, status_code: int = 200, **messages: str | None
) -> Response:
    caller = visit.caller
    async with caller.ledger.database.connection() as connection:
        found = await requests.find(connection, id, caller.within)
    status, receipts = found.status(), []
    if status.completed_at:
        for signed in await caller.client.receipts(id):
            try:
                receipts.append(verify_receipt(signed, caller.client.jwks()))
            except InvalidReceipt as error:
                messages["error"] = f"A receipt of this request does not verify: {error}"
    at_rest = status.state in ("completed", "cancelled", "blocked", "held") or in_grace(status)
    return render(
        "request.html",
        status_code,
        visit=visit,
        status=status,
        events=await caller.client.timeline(id),
        receipts=receipts,
        step=found.step if status.state in ("blocked", "held") else status.state,
        can_retry=found.is_open or found.lifting,
        can_cancel=found.is_open and not (found.purge_started_at or found.completed_at),
        # Never while a form may be half filled in.
        moving=not at_rest and not any(store.code for store in status.stores),
        # Temporal's UI shows every tenant's workflows.
        temporal_url=None if caller.within else _temporal_url(gate, found),
        **messages,
    )


def _temporal_url(gate: Gate, found: Stored) -> str | None:
    settings = gate.runtime.settings
    base = gate.settings().temporal_ui_url or settings.temporal_ui_url
    if base is None:
        return None
    namespace = "default"
    if not settings.local:
        with suppress(RuntimeError, ValueError, OSError):
            namespace = ClientConfig.load_client_connect_config().get("namespace") or namespace
    workflow = workflow_id(gate.ledger.task_queue, found.batch_id)
    return f"{base.rstrip('/')}/namespaces/{quote(namespace, safe='')}/workflows/{workflow}"


@router.get("/receipt")
async def download_receipt(visit: SignedIn, id: str, number: int = 1) -> Response:
    signed = await visit.caller.client.receipts(id)
    if not 1 <= number <= len(signed):
        raise NotFound("this request has no receipt of that number")
    headers = {"Content-Disposition": 'attachment; filename="receipt.jws"'}
    return Response(signed[number - 1], headers=headers, media_type="application/jose")


@router.post("/retry")
async def retry(request: Request, visit: SignedIn, id: str) -> Response:
    visit.caller.require("operate")
    return await _act(request, visit, id, "retry", visit.caller.client.retry(id))


@router.post("/cancel")
async def cancel(request: Request, visit: SignedIn, id: str) -> Response:
    visit.caller.require("request")
    return await _act(request, visit, id, "cancel", visit.caller.client.cancel(id))


@router.post("/ack")
async def acknowledge(
    request: Request,
    visit: SignedIn,
    id: str,
    store: Field,
    deleted: Annotated[int | None, Form()] = None,
    note: Field = "",
) -> Response:
    visit.caller.require("acknowledge")
    action = visit.caller.client.ack(id, store, deleted=deleted, note=note or None)
    return await _act(request, visit, id, "ack", action)


async def _act(
    request: Request, visit: Visit, id: str, name: str, action: Awaitable[object]
) -> Response:
    try:
        await action
    except (WrongState, InvalidInput) as error:
        refusal = as_refusal(error)
        gate = gate_of(request)
        return await _request_page(gate, visit, id, refusal.status_code, error=refusal.detail)
    return go_to("request", id=id, done=name)
