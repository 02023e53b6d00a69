"""The console's page for one scope's sources. It shows people's text, so only operators see it."""

from __future__ import annotations

from typing import Annotated

from fastapi import Form, Response

from delenda.admin.scoped_memory import ScopedMemory
from delenda.model.errors import DelendaError, InvalidInput
from delenda.model.memory import TRUST, Origin
from delenda.model.target import DEFAULT_TENANT, MemoryScope
from delenda.service.console.forms import pasted
from delenda.service.console.rendering import go_to, render
from delenda.service.console.routing import console_router
from delenda.service.console.sessions import Field, SignedIn
from delenda.service.console.visits import Visit

router = console_router("/memory")

PAGE = 50

_NO_SCOPE = {"tenant": "", "user": "", "thread": ""}
_NO_SOURCE = {"text": "", "source_id": "", "origin": "observed"}


@router.get("")
async def memory_page(visit: SignedIn, scope: str = "", cursor: str = "") -> Response:
    visit.caller.require("operate")
    if not scope:
        return render("memory.html", visit=visit, fields=_NO_SCOPE, state=None)
    return await _sources_page(visit, scope, cursor)


@router.post("/open")
async def open_scope(
    visit: SignedIn, tenant: Field = "", user: Field = "", thread: Field = ""
) -> Response:
    """The IDs are sealed before they go into a URL."""
    visit.caller.require("operate")
    fields = {"tenant": pasted(tenant), "user": pasted(user), "thread": pasted(thread)}
    try:
        _memory(visit, fields)
    except DelendaError as error:
        return render("memory.html", error, visit=visit, fields=fields, state=None)
    return go_to("memory", scope=visit.seal("scope", fields))


@router.post("/add")
async def add_source(
    visit: SignedIn,
    scope: str,
    generation: int,
    text: Field = "",
    source_id: Field = "",
    origin: Annotated[Origin, Form()] = "observed",
) -> Response:
    visit.caller.require("operate")
    text = text.replace("\r\n", "\n")  # as a browser sends every line break
    try:
        writer = await _memory(visit, visit.unseal("scope", scope)).writer(generation)
        job = await writer.ingest(text, source_id=source_id or None, origin=origin)
    except DelendaError as error:
        typed = {"text": text, "source_id": source_id, "origin": origin}
        return await _sources_page(visit, scope, "", typed, error)
    notice = "Added. A worker will extract its records."
    notice = "This scope has that text already." if job.duplicate else notice
    return visit.done(notice, "memory", scope=scope)


@router.post("/delete")
async def delete_source(visit: SignedIn, scope: str, source_id: Field) -> Response:
    visit.caller.require("operate")
    status = await _memory(visit, visit.unseal("scope", scope)).delete_source(source_id)
    return go_to("request", id=status.operation_id)


async def _sources_page(
    visit: Visit,
    scope: str,
    cursor: str,
    typed: dict[str, str] = _NO_SOURCE,
    failure: Exception | None = None,
) -> Response:
    fields = visit.unseal("scope", scope)
    memory = _memory(visit, fields)
    return render(
        "memory.html",
        failure,
        visit=visit,
        fields=fields,
        scope=scope,
        state=await memory.state(),
        page=await memory.sources(cursor or None, PAGE),
        origins=list(TRUST),
        typed=typed,
    )


def _memory(visit: Visit, fields: dict[str, str]) -> ScopedMemory:
    tenant = fields["tenant"] or visit.caller.key.tenant
    if not (tenant or fields["user"]):
        raise InvalidInput("name the scope's user, its tenant, or both")
    scope = MemoryScope(tenant or DEFAULT_TENANT, fields["user"] or None, fields["thread"] or None)
    return ScopedMemory(visit.caller.client, scope)
