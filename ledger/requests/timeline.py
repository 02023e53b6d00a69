"""A request's whole history: its events, the steps of every run, and holds that came too late."""

from __future__ import annotations

from joserfc import jws

from delenda.database.sql import queries
from delenda.ledger.requests import hold_ties, receipts
from delenda.ledger.requests.actions import Operator
from delenda.ledger.requests.sealing import open_note
from delenda.model.receipt import Receipt, StepTimes
from delenda.model.request import Request
from delenda.model.status import Event

SQL = queries(__file__)


async def timeline(operator: Operator, request: Request, *, any_tenant: bool) -> list[Event]:
    """Oldest first. A request has the times of its latest run, and its receipts the others'."""
    async with operator.ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["events"], request.id)
        signed = await receipts.stored(connection, request) if request.run > 1 else []
    events = [
        Event(
            at=row["at"],
            kind=row["kind"],
            actor=row["actor"],
            store=row["store"],
            note=open_note(operator.ledger.keys, row["sealed_note"], request.id),
        )
        for row in rows
    ]
    runs: list[Request | StepTimes] = [*(_payload(each).steps for each in signed), request]
    events += dict.fromkeys(step for run in runs for step in _steps(run))
    events += await _late_holds(operator, request, events, any_tenant)
    return sorted(events, key=lambda event: event.at)


def _steps(run: Request | StepTimes) -> list[Event]:
    times = {"fenced": run.fenced_at, "drained": run.drained_at, "purged": run.purged_at}
    return [Event(at=at, kind=kind) for kind, at in times.items() if at]


async def _late_holds(
    operator: Operator, request: Request, events: list[Event], any_tenant: bool
) -> list[Event]:
    """The holds that were placed between the start of the first purge and the end of that run."""
    begun = next((event.at for event in events if event.kind == "purge_started"), None)
    if begun is None:
        return []
    ends = (event.at for event in events if event.kind in ("completed", "cancelled", "withdrawn"))
    ended = next(ends, None)
    found = await hold_ties.covering(
        operator.ledger, request.path, request.identifier_keys, any_tenant=any_tenant
    )
    return [
        Event(at=hold["placed_at"], kind="hold_too_late", actor=hold["placed_by"])
        for hold in found
        if begun < hold["placed_at"] <= (ended or hold["placed_at"])
        and hold["path"].startswith(operator.within)
    ]


def _payload(signed: str) -> Receipt:
    """Read without verifying: it comes from the ledger, and its key may have been withdrawn."""
    parts = jws.extract_compact(signed.encode(), registry=receipts.ReceiptRegistry())
    return Receipt.model_validate_json(parts.payload)
