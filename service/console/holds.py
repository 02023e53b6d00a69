"""Legal holds: those in force with their requests, placing one, and releasing one."""

from __future__ import annotations

import hashlib
import json
import math
from typing import Annotated
from uuid import UUID

from fastapi import Form, Query, Response

from delenda.model.errors import DelendaError, InvalidInput, WrongState
from delenda.model.status import Hold
from delenda.model.traces import counted
from delenda.service.console.forms import TargetFields, pasted, remark
from delenda.service.console.rendering import go_to, render
from delenda.service.console.routing import console_router
from delenda.service.console.sessions import Field, SignedIn
from delenda.service.console.visits import Visit

router = console_router("/holds")

PAGE = 50


class NewHold(TargetFields):
    note: str = ""


@router.get("")
async def holds_page(
    visit: SignedIn, sought: str = "", page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    holds, text, failure = await visit.client.holds(), "", None
    if sought:
        try:
            text = visit.unseal("search", sought)
            fitting = await visit.views.holds_on(text)
        except InvalidInput as error:
            failure, fitting = error, set()
        holds = [hold for hold in holds if hold.hold_id in fitting or hold.target_kind == "tenant"]
    page = min(page, max(1, math.ceil(len(holds) / PAGE)))  # Releases may have emptied it.
    return render(
        "holds.html",
        failure,
        visit=visit,
        holds=holds[::-1][(page - 1) * PAGE : page * PAGE],
        total=len(holds),
        page=page,
        size=PAGE,
        sought=sought,
        text=text,
    )


@router.post("/search")
async def search_holds(visit: SignedIn, text: Field = "") -> Response:
    return go_to("holds", sought=text.strip() and visit.seal("search", pasted(text)))


@router.get("/place")
async def place_hold_page(visit: SignedIn) -> Response:
    visit.caller.require("operate")
    names = visit.views.identifier_names()
    return _placing(visit, NewHold(by=names[0] if names else "user"))


@router.post("/place")
async def place_hold(visit: SignedIn, typed: Annotated[NewHold, Form()]) -> Response:
    visit.caller.require("operate")
    try:
        hold = await visit.client.hold(typed.target(visit), note=remark(typed.note))
    except DelendaError as error:
        return _placing(visit, typed, error)
    notice = f"Placed. It keeps {counted(len(hold.keeps), 'open request')} from purging."
    if hold.too_late:
        notice += f" It is too late for {len(hold.too_late):,}, whose purge had begun and goes on."
    if hold.target_kind == "identifier":
        notice += f" No account has that {typed.by}, so it covers only what goes by the {typed.by}."
    return visit.done(notice, "holds")


@router.get("/release")
async def release_page(visit: SignedIn, hold: UUID) -> Response:
    visit.caller.require("operate")
    return _releasing(visit, await _in_force(visit, hold))


@router.post("/release")
async def release_hold(visit: SignedIn, hold: UUID, shown: Field = "") -> Response:
    """`shown` stands for the purges that the operator saw it would start."""
    visit.caller.require("operate")
    found = await _in_force(visit, hold)
    if found and _digest(found) != shown:
        changed = WrongState("what this release would start has changed; look again")
        return _releasing(visit, found, changed)
    released = await visit.client.release(str(hold))
    freed = counted(len(released.release_starts), "request")
    notice = f"Released. {freed} may now purge." if found else "That hold had been released."
    if still := len(released.keeps) - len(released.release_starts):
        notice += f" Other holds still keep {still:,}."
    return visit.done(notice, "holds")


def _placing(visit: Visit, typed: NewHold, failure: Exception | None = None) -> Response:
    names = visit.views.identifier_names()
    return render("place_hold.html", failure, visit=visit, typed=typed, identifiers=names)


def _releasing(visit: Visit, hold: Hold | None, failure: Exception | None = None) -> Response:
    return render("release.html", failure, visit=visit, hold=hold, shown=hold and _digest(hold))


async def _in_force(visit: Visit, hold_id: UUID) -> Hold | None:
    wanted = str(hold_id)
    return next((hold for hold in await visit.client.holds() if hold.hold_id == wanted), None)


def _digest(hold: Hold) -> str:
    return hashlib.sha256(json.dumps(hold.release_starts).encode()).hexdigest()[:16]
