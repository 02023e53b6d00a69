"""Acting on one request. All but a retry are confirmed on a page that never renews itself.

Each notice is made from what the ledger answered, and not from what was asked.
"""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from fastapi import Response

from delenda.admin.targets import Targets
from delenda.model.errors import DelendaError, WrongState
from delenda.model.status import DeletionStatus
from delenda.model.target import Target
from delenda.model.tasks import open_tasks, with_tasks_filled
from delenda.model.traces import counted
from delenda.service.api.access import Action
from delenda.service.console.forms import remark, whole_number
from delenda.service.console.rendering import render
from delenda.service.console.routing import Detour, console_router
from delenda.service.console.sessions import Field, SignedIn
from delenda.service.console.visits import Visit

router = console_router()

Steer = Literal["cancel", "ack", "waive", "withdraw", "reopen"]

_NEEDS: dict[Steer, Action] = {
    "cancel": "request",
    "ack": "acknowledge",
    "waive": "operate",
    "withdraw": "operate",
    "reopen": "request",
}


@router.get("/confirm")
async def confirm_page(visit: SignedIn, action: Steer, id: str, store: str = "") -> Response:
    visit.caller.require(_NEEDS[action])
    return await _page(visit, action, id, store)


@router.post("/retry")
async def retry(visit: SignedIn, id: str) -> Response:
    visit.caller.require("operate")
    view = await visit.views.request(id)
    if not view.can_retry:
        notice = f"Nothing was retried: this request is {view.status.state}."
    elif (await visit.client.retry(id)).state == "held":
        notice = "Retried its stores. A legal hold still keeps its purge from beginning."
    elif await visit.views.pause():
        notice = "Retried, but all purges are still paused."
    else:
        notice = "Retried. The request reads the configuration as it now is."
    return visit.done(notice, "request", id=id)


@router.post("/cancel")
async def cancel(visit: SignedIn, id: str) -> Response:
    async with _acting(visit, "cancel", id):
        status = await visit.client.cancel(id)
    notice = f"Cancelled. This request deleted nothing. {await _fence(visit, status)}"
    return visit.done(notice, "request", id=id)


@router.post("/ack")
async def acknowledge(
    visit: SignedIn, id: str, store: Field, deleted: Field = "", note: Field = ""
) -> Response:
    async with _acting(visit, "ack", id, store, deleted=deleted, note=note):
        count = whole_number("the number deleted", deleted)
        earlier = (await visit.views.request(id)).acknowledged.get(store)
        await visit.client.ack(id, store, deleted=count, note=remark(note))
    first = (await visit.views.request(id)).acknowledged.get(store)
    if first and first.by != visit.caller.key.actor:
        notice = (
            f"{first.by} had already acknowledged this, so the receipt has their name and count. "
            "Yours are on the timeline, with your note."
        )
    elif earlier:
        notice = "You had already acknowledged this. The receipt has what you said first."
    else:
        notice = "Acknowledged. The receipt will name you."
    return visit.done(notice, "request", id=id)


@router.post("/reveal")
async def reveal(
    visit: SignedIn, id: str, store: Field, deleted: Field = "", note: Field = ""
) -> Response:
    """The answer is the page itself, so that no URL shows the person again unrecorded."""
    async with _acting(visit, "ack", id, store, deleted=deleted, note=note):
        person = await Targets(visit.client).reveal(id)
    return await _page(visit, "ack", id, store, {"deleted": deleted, "note": note}, person=person)


@router.post("/waive")
async def waive(visit: SignedIn, id: str, store: Field, note: Field = "") -> Response:
    """A store that has recovered since the form was opened would have its data left for good."""
    async with _acting(visit, "waive", id, store, note=note):
        view = await visit.views.request(id)
        if store not in view.waivable and store not in view.waived:
            raise WrongState("this store no longer holds the request up, so nothing was waived")
        await visit.client.waive(id, store, note=remark(note))
    first = (await visit.views.request(id)).waived.get(store)
    notice = "Waived."
    if first and first.by != visit.caller.key.actor:
        notice = f"{first.by} had already waived this, so the receipt has their name."
    return visit.done(notice, "request", id=id)


@router.post("/withdraw")
async def withdraw(visit: SignedIn, id: str, note: Field = "") -> Response:
    async with _acting(visit, "withdraw", id, note=note):
        earlier = (await visit.views.status(id)).withdrawn_at
        status = (await visit.client.withdraw(id, reason=remark(note) or "")).status
    did = "It had already been withdrawn, and the first reason stands." if earlier else "Withdrawn."
    return visit.done(f"{did} {await _fence(visit, status)}", "request", id=id)


@router.post("/reopen")
async def reopen(visit: SignedIn, id: str) -> Response:
    """Reopening goes by the target, so an old form would lift a later request's fence."""
    async with _acting(visit, "reopen", id):
        if applies := (await visit.views.request(id)).can_reopen:
            await visit.client.reopen(await Targets(visit.client).to_reopen(id))
    status = await visit.views.status(id)
    did = "Reopened." if applies else "It had already been reopened."
    notice = f"{did} {await _fence(visit, status)}" if status.reopened_at else "Not reopened."
    return visit.done(notice, "request", id=id)


async def _fence(visit: Visit, status: DeletionStatus) -> str:
    """Say whether the target can be written to, now that this request lets go of it."""
    if others := await visit.views.other_fences(status.operation_id):
        return f"The target stays fenced by {counted(len(others), 'other request')}."
    return "A worker lifts its fence." if status.lifting else "Its fence is down."


@asynccontextmanager
async def _acting(
    visit: Visit, action: Steer, id: str, store: str = "", **typed: str
) -> AsyncIterator[None]:
    """Check the role. If the action is refused, show its page again with what was typed."""
    visit.caller.require(_NEEDS[action])
    try:
        yield
    except DelendaError as error:
        raise Detour(await _page(visit, action, id, store, typed, error)) from None


async def _page(
    visit: Visit,
    action: Steer,
    id: str,
    store: str,
    typed: dict[str, str] | None = None,
    failure: Exception | None = None,
    *,
    person: Target | None = None,
) -> Response:
    view = await visit.views.request(id)
    status = with_tasks_filled(view.status, person) if person else view.status
    tasks = {task.name: task.hint for task in open_tasks(status)}
    applies = {
        "cancel": view.can_cancel,
        "ack": store in tasks,
        "waive": store in view.waivable,
        "withdraw": view.can_withdraw,
        "reopen": view.can_reopen,
    }
    return render(
        "confirm.html",
        failure,
        visit=visit,
        action=action,
        applies=applies[action],
        view=view,
        status=status,
        store=store,
        task=tasks.get(store),
        person=person,
        holds=await visit.client.holds(id),
        other_fences=await visit.views.other_fences(id),
        typed={"deleted": "", "note": ""} | (typed or {}),
    )
