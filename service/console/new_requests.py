"""Making a request: a form, a preview of what it would take, and the confirmation."""

from __future__ import annotations

from typing import Annotated
from uuid import uuid4

from fastapi import Form, Response

from delenda.admin.targets import Targets
from delenda.model.deletion import Deletion
from delenda.model.errors import DelendaError, InvalidInput, WrongState
from delenda.service.console.forms import TargetFields, moment_in_utc, pasted, remark
from delenda.service.console.rendering import render
from delenda.service.console.routing import console_router
from delenda.service.console.sessions import SignedIn
from delenda.service.console.visits import Visit

router = console_router("/new")


class Draft(TargetFields):
    operation_id: str = ""
    reason: str = ""
    received: str = ""
    not_before: str = ""
    reopen: str = ""

    def deletion(self, visit: Visit) -> Deletion:
        return Deletion(
            target=self.target(visit),
            operation_id=self.operation_id.strip() or str(uuid4()),
            reason=remark(self.reason),
            reopen=bool(self.reopen),
            not_before=moment_in_utc("the start of the purge", self.not_before),
            received_at=moment_in_utc("the day that it was received", self.received),
        )


class Previewed(Draft):
    search: str = ""
    fingerprint: str = ""
    """Of the target that the preview showed."""
    tenant_again: str = ""


@router.get("")
async def new_request_page(visit: SignedIn) -> Response:
    names = visit.views.identifier_names()
    return _form(visit, Draft(by=names[0] if names else "user"))


@router.post("")
async def change_request(visit: SignedIn, typed: Annotated[Draft, Form()]) -> Response:
    return _form(visit, typed)


@router.post("/preview")
async def preview_request(visit: SignedIn, typed: Annotated[Previewed, Form()]) -> Response:
    visit.caller.require("request")
    return await _preview(visit, typed)


@router.post("/confirm")
async def make_request(visit: SignedIn, typed: Annotated[Previewed, Form()]) -> Response:
    """The preview fixed the operation ID, so a second click makes no second request."""
    visit.caller.require("request")
    targets = Targets(visit.client)
    try:
        asked = typed.deletion(visit)
        repeat = await targets.is_taken(asked.operation_id)
        if not repeat and (await targets.outlook(asked.target)).fingerprint != typed.fingerprint:
            changed = WrongState("this now names someone else than was previewed; look again")
            return await _preview(visit, typed, changed)
        if asked.target.kind == "tenant" and pasted(typed.tenant_again) != asked.target.tenant:
            return await _preview(visit, typed, InvalidInput("type the tenant's name to confirm"))
        await visit.client.delete(
            asked.target,
            operation_id=asked.operation_id,
            reason=asked.reason,
            reopen=asked.reopen,
            not_before=asked.not_before,
            received_at=asked.received_at,
        )
    except DelendaError as error:
        return _form(visit, typed, error)
    notice = "This request had already been accepted." if repeat else "Accepted."
    return visit.done(notice, "request", id=asked.operation_id)


def _form(visit: Visit, typed: Draft, failure: Exception | None = None) -> Response:
    visit.caller.require("request")
    names = visit.views.identifier_names()
    return render("new.html", failure, visit=visit, typed=typed, identifiers=names)


async def _preview(visit: Visit, typed: Previewed, failure: Exception | None = None) -> Response:
    try:
        asked = typed.deletion(visit)
        outlook = await Targets(visit.client).outlook(asked.target)
        stores = await visit.client.preview(asked.target, search=bool(typed.search))
    except DelendaError as error:
        return _form(visit, typed, error)
    unbound = visit.caller.key.tenant is None
    return render(
        "preview.html",
        failure,
        visit=visit,
        asked=asked,
        outlook=outlook,
        stores=stores,
        pause=await visit.views.pause(),
        searched=bool(typed.search),
        can_search=unbound and outlook.target.is_person and bool(visit.views.identifier_names()),
        fields=typed.model_dump(include=set(Draft.model_fields))
        | {"operation_id": asked.operation_id, "fingerprint": outlook.fingerprint},
    )
