"""Routes that start, find and steer requests."""

from __future__ import annotations

import base64
from typing import Annotated

from fastapi import Header, Query, Request, Response

from delenda.admin.views import Views
from delenda.model.errors import Forbidden, InvalidInput, NotFound
from delenda.model.status import DeletionStatus, Event, Hold, Reopened, StorePreview, StoreStatus
from delenda.service.api import bodies
from delenda.service.api.access import Caller
from delenda.service.api.routing import (
    Acknowledger,
    OperationId,
    Operator,
    Reader,
    Requester,
    idempotency_keys,
    keyed_router,
    path_of,
)

router = keyed_router("Deletions")


class Jws(Response):
    media_type = "application/jose"


@router.post("/v1/deletions", status_code=202)
async def create_deletion(
    caller: Requester,
    body: bodies.NewDeletion,
    request: Request,
    response: Response,
    idempotency_key: Annotated[str | None, Header(description="The operation ID.")] = None,
) -> DeletionStatus:
    """Accept a request, durably. A repeat with the same operation ID returns the same request."""
    status = await caller.client.delete(
        body.target.resolve(caller.key.tenant),
        operation_id=_operation_id(request, body),
        reason=body.reason,
        reopen=body.reopen,
        not_before=body.not_before,
        received_at=body.received_at,
    )
    response.headers["Location"] = path_of(status.operation_id)
    return status


def _operation_id(request: Request, body: bodies.NewDeletion) -> str:
    given = idempotency_keys(request)
    if body.operation_id is not None:
        given.add(body.operation_id)
    if not given:
        raise InvalidInput("give the operation ID as Idempotency-Key, so that a repeat is safe")
    if len(given) > 1:
        raise InvalidInput("two different operation IDs are given; give one")
    return given.pop()


@router.get("/v1/deletions")
async def list_deletions(
    caller: Reader, filters: Annotated[bodies.Filters, Query()]
) -> bodies.Page:
    """Newest first. To filter by tenant or user, use `POST /v1/search`."""
    return await _page(caller, filters)


@router.post("/v1/search")
async def search_deletions(caller: Reader, body: bodies.Search) -> bodies.Page:
    """The list, by tenant, user or identifier too. It is a POST so that those stay out of URLs."""
    if caller.key.tenant is not None and body.tenant not in (None, caller.key.tenant):
        raise Forbidden("this caller is bound to another tenant")
    return await _page(caller, body, body.tenant, body.user, bodies.as_pair(body.identifier))


async def _page(
    caller: Caller,
    filters: bodies.Filters,
    tenant: str | None = None,
    user: str | None = None,
    identifier: tuple[str, str] | None = None,
) -> bodies.Page:
    found = await caller.client.list(
        filters.state,
        tenant=tenant,
        user=user,
        identifier=identifier,
        store=filters.store,
        overdue=filters.overdue,
        due_within=filters.due_within,
        after=None if filters.cursor is None else await _read_cursor(caller, filters.cursor),
        limit=filters.limit + 1,
    )
    items, cursor = found[: filters.limit], None
    if len(found) > len(items):
        cursor = base64.urlsafe_b64encode(items[-1].operation_id.encode()).decode().rstrip("=")
    return bodies.Page(items=items, next_cursor=cursor)


async def _read_cursor(caller: Caller, cursor: str) -> str:
    try:
        last = base64.urlsafe_b64decode(cursor + "==").decode()
        return (await Views(caller.client).status(last)).operation_id
    except (ValueError, NotFound):
        raise InvalidInput("the cursor is not the next_cursor of any page") from None


@router.get("/v1/deletions/{operation_id}")
async def get_deletion(caller: Reader, operation_id: OperationId) -> DeletionStatus:
    return await caller.client.status(operation_id)


@router.get("/v1/deletions/{operation_id}/timeline")
async def get_timeline(caller: Reader, operation_id: OperationId) -> list[Event]:
    """Each step and each action, with who and when."""
    return await caller.client.timeline(operation_id)


@router.get("/v1/deletions/{operation_id}/holds")
async def get_holds(caller: Reader, operation_id: OperationId) -> list[Hold]:
    """The holds in force that cover this request's target."""
    return await caller.client.holds(operation_id)


@router.get("/v1/deletions/{operation_id}/receipt", response_class=Jws)
async def get_receipt(caller: Reader, operation_id: OperationId) -> Jws:
    """The signed receipt, as a compact JWS: the same bytes every time.

    If the request was withdrawn, `Delenda-Withdrawn-At` says when. The receipt then proves nothing.
    """
    signed = await caller.client.receipt(operation_id)
    withdrawn = (await caller.client.status(operation_id)).withdrawn_at
    return Jws(signed, headers={"Delenda-Withdrawn-At": withdrawn.isoformat()} if withdrawn else {})


@router.get("/v1/deletions/{operation_id}/receipts")
async def get_receipts(caller: Reader, operation_id: OperationId) -> list[str]:
    """The first receipt, then one for each run that deleted again, and any withdrawal's."""
    return await caller.client.receipts(operation_id)


@router.post("/v1/deletions/{operation_id}/retry")
async def retry(caller: Operator, operation_id: OperationId) -> DeletionStatus:
    """Wake the request now. It reads the configuration as it now is."""
    return await caller.client.retry(operation_id)


@router.post("/v1/retry")
async def retry_all(caller: Operator, body: bodies.RetryAll) -> bodies.Retried:
    """Retry every request that is in trouble."""
    retried = await caller.client.retry_all(store=body.store)
    return bodies.Retried(retried=[status.operation_id for status in retried])


@router.post("/v1/deletions/{operation_id}/cancel")
async def cancel(caller: Requester, operation_id: OperationId) -> DeletionStatus:
    """Stop a request and release its fence. `TOO_LATE` once the purge has begun."""
    return await caller.client.cancel(operation_id)


@router.post("/v1/deletions/{operation_id}/ack")
async def acknowledge(
    caller: Acknowledger, operation_id: OperationId, body: bodies.Acknowledgement
) -> StoreStatus:
    """Say that a store which cannot be read back has deleted. A repeat is harmless."""
    store = body.store or caller.key.store
    if store is None:
        raise InvalidInput("name the store that has deleted")
    if caller.key.role == "acknowledger":
        if store != caller.key.store:
            raise Forbidden(f"this key acknowledges only for the store {caller.key.store}")
        if body.generation is None:
            raise InvalidInput("give the generation that came with the purge")
    status = await caller.client.ack(
        operation_id, store, generation=body.generation, deleted=body.deleted, note=body.note
    )
    # An acknowledger may not read the rest of the request.
    return next(progress for progress in status.stores if progress.name == store)


@router.post("/v1/deletions/{operation_id}/waive")
async def waive(caller: Operator, operation_id: OperationId, body: bodies.Waiver) -> DeletionStatus:
    """Release the request from a store, or from a removed mapping. The receipt shows it."""
    return await caller.client.waive(operation_id, body.store, note=body.note)


@router.post("/v1/preview")
async def preview(caller: Reader, body: bodies.Targeted) -> list[StorePreview]:
    """What a deletion would take, store by store. Changes nothing."""
    return await caller.client.preview(body.target.resolve(caller.key.tenant))


@router.post("/v1/reopen")
async def reopen(caller: Requester, body: bodies.Targeted) -> Reopened:
    """Lift the fences of the completed requests with exactly this target."""
    return await caller.client.reopen(body.target.resolve(caller.key.tenant))


@router.post("/v1/holds", status_code=201)
async def place_hold(caller: Operator, body: bodies.NewHold) -> Hold:
    """Place a legal hold. Look at `too_late`: those purges had begun, and go on."""
    return await caller.client.hold(body.target.resolve(caller.key.tenant), note=body.note)


@router.get("/v1/holds")
async def list_holds(caller: Reader) -> list[Hold]:
    """The holds in force, each with the requests that it keeps and that its release would start."""
    return await caller.client.holds()


@router.post("/v1/holds/{hold_id}/release")
async def release_hold(caller: Operator, hold_id: str) -> Hold:
    """Release a hold, and resume the requests that only it kept. A repeat is harmless."""
    return await caller.client.release(hold_id)
