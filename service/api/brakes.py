"""Routes that stop and take back mistakes."""

from __future__ import annotations

from typing import Annotated

from fastapi import Query
from pydantic import Field

from delenda.model.brakes import CancelledImport, ImportSummary, Pause, Withdrawal
from delenda.model.status import Value
from delenda.service.api.bodies import MAX_PAGE, Body, Input, Text
from delenda.service.api.routing import OperationId, Operator, Reader, keyed_router

router = keyed_router("Mistakes")


class NewWithdrawal(Body):
    reason: Text
    """Why the request was a mistake. It is stored sealed."""


class NewPause(Body):
    note: Text | None = None


class ImportFilters(Input):
    limit: int = Field(default=20, ge=1, le=MAX_PAGE)


class Purges(Value):
    pause: Pause | None
    """None while purges go on."""


class Resumed(Value):
    resumed: int
    """The number of requests that the pause had blocked."""


@router.post("/v1/deletions/{operation_id}/withdraw")
async def withdraw(caller: Operator, operation_id: OperationId, body: NewWithdrawal) -> Withdrawal:
    """Declare a request a mistake: lift its fence, never run it again, and sign for that."""
    return await caller.client.withdraw(operation_id, reason=body.reason)


@router.get("/v1/imports")
async def list_imports(
    caller: Reader, filters: Annotated[ImportFilters, Query()]
) -> list[ImportSummary]:
    """Newest first, with the states of their requests."""
    return await caller.client.imports(limit=filters.limit)


@router.post("/v1/imports/{import_id}/cancel")
async def cancel_import(caller: Operator, import_id: str) -> CancelledImport:
    """Cancel all of an import's requests at once. Look at `too_late`: those purges had begun."""
    return await caller.client.cancel_import(import_id)


@router.get("/v1/pause")
async def get_pause(caller: Reader) -> Purges:
    """Whether purges are paused, by an operator or by the hourly ceiling."""
    return Purges(pause=await caller.client.paused())


@router.post("/v1/pause")
async def pause(caller: Operator, body: NewPause) -> Purges:
    """Stop all purges. Requests are still accepted and fenced. A repeat is harmless."""
    return Purges(pause=await caller.client.pause(note=body.note))


@router.post("/v1/resume")
async def resume(caller: Operator) -> Resumed:
    """Let purges go on. A repeat is harmless."""
    return Resumed(resumed=await caller.client.resume())
