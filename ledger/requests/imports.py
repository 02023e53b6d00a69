"""Imports as wholes: naming, listing and cancelling the requests that were accepted together."""

from __future__ import annotations

import secrets
from uuid import UUID

from delenda.database.sql import queries
from delenda.ledger.requests import repository
from delenda.ledger.requests.actions import Operator
from delenda.ledger.requests.search import MAX_PAGE
from delenda.model.brakes import CancelledImport, ImportSummary
from delenda.model.deletion import now
from delenda.model.errors import InvalidInput, NotFound
from delenda.model.steps import DeletionInput
from delenda.model.target import check_id

SQL = queries(__file__)

_PAGE = 1000


def new_id() -> str:
    """An ID that sorts by age, such as `20300131-090000-5f3a9c1e`."""
    return f"{now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"


async def latest(operator: Operator, limit: int) -> list[ImportSummary]:
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"the limit must be from 1 to {MAX_PAGE}")
    async with operator.ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["latest"], operator.within, limit)
    return [ImportSummary(**row) for row in rows]


async def cancel(operator: Operator, import_id: str) -> tuple[CancelledImport, set[DeletionInput]]:
    """Cancel every request of the import that has deleted nothing, and name the batches to wake.

    All are locked first, and cancelled in one commit, so none begins its purge meanwhile.
    """
    check_id("import ID", import_id)
    cancelled: set[UUID] = set()
    batches: set[DeletionInput] = set()
    async with operator.ledger.database.transaction() as connection:
        rows = await connection.fetch(SQL["lock"], import_id, operator.within)
        if not rows:
            raise NotFound("no import has that ID; see `delenda imports`")
        pending = [row["id"] for row in rows if row["state"] != "completed"]
        for start in range(0, len(pending), _PAGE):
            ids = pending[start : start + _PAGE]
            page = await repository.with_ids(connection, ids)
            stopping = [r for r in await repository.may_cancel(connection, page) if r.is_open]
            for request in stopping:
                request.cancel(by=operator.actor)
                batches.add(DeletionInput(str(request.batch_id), request.is_bulk))
            await repository.save(connection, operator.ledger.keys, stopping)
            cancelled.update(r.id for r in page if r.state == "cancelled" and not r.withdrawn_at)
    too_late = sorted(row["operation_id"] for row in rows if row["id"] not in cancelled)
    result = CancelledImport(import_id=import_id, cancelled=len(cancelled), too_late=too_late)
    return result, batches
