"""The pages that show requests: the overview, the list, and one request with its receipts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from fastapi import Form, Query, Response
from pydantic import BaseModel, Field

from delenda import verify_receipt
from delenda.admin.views import BOUNDS, RECENT, SOON_DAYS, STATES, Filters
from delenda.model.config_file import LEDGER
from delenda.model.errors import InvalidInput, InvalidReceipt, NotFound
from delenda.model.receipt import Receipt, StoreReceipt
from delenda.service.api import certificates
from delenda.service.console.forms import pasted
from delenda.service.console.rendering import go_to, render
from delenda.service.console.routing import console_router
from delenda.service.console.sessions import SignedIn

router = console_router()

PAGE = 50

_DUE = {"overdue": 0, f"within {SOON_DAYS} days": SOON_DAYS, "within 30 days": 30, "any time": 3650}


class Narrowing(BaseModel):
    """The filters that name nobody, and so may stand in a URL."""

    state: str = ""
    due: str = ""
    store: str = ""
    code: str = ""
    import_id: str = ""
    whole_tenants: bool = False


class Search(Narrowing):
    text: str = ""
    tenant: str = ""


class ListQuery(Narrowing):
    sought: str = ""
    page: int = Field(default=1, ge=1, le=10**6)


@router.get("")
async def overview_page(visit: SignedIn) -> Response:
    figures = await visit.views.overview()
    names, broken = await visit.views.store_names()
    troubled = (obstacle.store for obstacle in figures.obstacles if obstacle.store)
    late = (id for hold in await visit.client.holds() for id in hold.too_late)
    return render(
        "overview.html",
        visit=visit,
        figures=figures,
        stores=list(dict.fromkeys([LEDGER, *names, *troubled])),
        pause=await visit.views.pause(),
        held_too_late=list(dict.fromkeys(late)),
        broken=broken,
        bounds=BOUNDS,
        days=RECENT.days,
        soon=SOON_DAYS,
    )


@router.post("/search")
async def search(visit: SignedIn, typed: Annotated[Search, Form()]) -> Response:
    """What was typed may be a user's ID, so it is sealed before it goes into a URL."""
    secret = [pasted(each) if each.strip() else "" for each in (typed.text, typed.tenant)]
    sought = any(secret) and visit.seal("search", secret)
    return go_to("requests", **typed.model_dump(exclude={"text", "tenant"}), sought=sought)


@router.get("/requests")
async def list_page(visit: SignedIn, query: Annotated[ListQuery, Query()]) -> Response:
    if query.state == "overdue":
        query = query.model_copy(update={"state": "", "due": "overdue"})
    text = tenant = ""
    listing = wider = failure = None
    try:
        text, tenant = visit.unseal("search", query.sought) if query.sought else ("", "")
        filters = Filters(
            state=query.state or None,
            tenant=tenant or None,
            store=query.store or None,
            code=query.code or None,
            due_within=_DUE.get(query.due),
            import_id=query.import_id or None,
            whole_tenants=query.whole_tenants,
        )
        listing = await visit.views.listing(filters, text, skip=(query.page - 1) * PAGE, limit=PAGE)
        # A whole tenant's request concerns a person, but not an operation ID.
        if text and (listing.tenants or not listing.rows):
            wider = await visit.views.whole_tenants(tenant or None)
    except InvalidInput as error:
        failure = error
    return render(
        "list.html",
        failure,
        visit=visit,
        listing=listing,
        wider=wider,
        by_urgency=bool(query.due in _DUE or query.code),
        query=query,
        kept=query.model_dump(exclude={"page"}),
        size=PAGE,
        states=("open", *(name for name in STATES if name != "open")),
        dues=list(_DUE),
        text=text,
        tenant=tenant,
    )


@router.get("/request")
async def request_page(visit: SignedIn, id: str) -> Response:
    client = visit.client
    view = await visit.views.request(id, visit.caller.settings.temporal_ui_url)
    has_receipt = view.status.completed_at or view.status.withdrawn_at
    receipts, invalid = {}, None
    for position, signed in enumerate(await client.receipts(id) if has_receipt else [], 1):
        try:
            receipts[position] = verify_receipt(signed, client.jwks())
        except InvalidReceipt as error:
            invalid = error
    return render(
        "request.html",
        visit=visit,
        view=view,
        status=view.status,
        holds=[] if view.status.state == "cancelled" else await client.holds(id),
        other_fences=await visit.views.other_fences(id),
        events=await client.timeline(id),
        receipts=receipts,
        invalid=invalid,
        last_run=lambda store, before: _last_run(list(receipts.values()), store, before),
    )


def _last_run(
    receipts: Sequence[Receipt], name: str, before: int | None
) -> tuple[int, StoreReceipt] | None:
    """The latest receipt, before that number, of a run that dealt with the store.

    A recheck marks each store that it leaves alone as not applicable.
    """
    for receipt in reversed([r for r in receipts if before is None or r.number < before]):
        for store in receipt.stores:
            if store.name == name and store.state != "not_applicable":
                return receipt.number, store
    return None


@router.get("/receipt")
async def download_receipt(visit: SignedIn, id: str, number: int = 1) -> Response:
    signed = await visit.client.receipts(id)
    if not 1 <= number <= len(signed):
        raise NotFound("this request has no receipt of that number")
    headers = {"Content-Disposition": 'attachment; filename="receipt.jws"'}
    return Response(signed[number - 1], headers=headers, media_type="application/jose")


@router.get("/certificate")
async def download_certificate(visit: SignedIn, id: str) -> Response:
    return await certificates.download(visit.client, id)
