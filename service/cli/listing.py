"""`list`, as a table, JSON or CSV."""

from __future__ import annotations

import csv
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from delenda.model.errors import InvalidInput
from delenda.model.status import DeletionStatus
from delenda.service.cli import display
from delenda.service.cli.common import USAGE, Json, emit, fail, warn, with_client
from delenda.service.cli.targets import split_identifier

if TYPE_CHECKING:
    from delenda.admin.views import WholeTenants
    from delenda.client import Delenda

_TABLE_ROWS = 100
_PAGE = 1000
_COLUMNS = (
    *("operation_id", "state", "outcome", "target_kind", "scope_fingerprint", "generation"),
    *("created_at", "received_at", "due_at", "overdue", "completed_at"),
)
_BLOCKED = ("code", "store", "hint")
_LATER_COLUMNS = ("withdrawn_at", "import_id")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def list_requests(
    state: Annotated[str | None, typer.Option(help="A state, or `open`.")] = None,
    tenant: Annotated[str | None, typer.Option(help="Only this tenant's.")] = None,
    user: Annotated[str | None, typer.Option(help="Only this user's.")] = None,
    identifier: Annotated[
        str | None, typer.Option(metavar="NAME=VALUE", help="Only those of whoever had this.")
    ] = None,
    store: Annotated[str | None, typer.Option(help="Only those in trouble there.")] = None,
    overdue: Annotated[bool, typer.Option("--overdue", help="Only those past due.")] = False,
    due_within: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Only those due by then, or past due.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Default: 100 in a table, all as JSON or CSV.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    as_json: Json = False,
) -> None:
    """List requests: the newest first or, by due date, the most urgent."""
    if as_csv and as_json:
        fail(InvalidInput("give --csv or --json, not both"), as_json, USAGE)
    pair = None if identifier is None else split_identifier(identifier, as_json)
    most = limit or (sys.maxsize if as_csv or as_json else _TABLE_ROWS)

    async def work(client: Delenda) -> tuple[list[DeletionStatus], WholeTenants | None]:
        from delenda.admin.views import Views

        found: list[DeletionStatus] = []
        while len(found) <= most:
            after = found[-1].operation_id if found else None
            size = min(_PAGE, most + 1 - len(found))
            page = await client.list(
                state,
                tenant=tenant,
                user=user,
                identifier=pair,
                store=store,
                overdue=overdue,
                due_within=due_within,
                after=after,
                limit=size,
            )
            found += page
            if len(page) < size:
                break
        return found, await Views(client).whole_tenants(tenant) if user or pair else None

    found, wider = with_client(work, as_json)
    if as_json:
        emit(found[:most])
    elif as_csv:
        _write_csv(found[:most])
    else:
        header = ("operation", "state", "target", "accepted", "due", "")
        display.show(display.table(header, [_row(status) for status in found[:most]]))
    if len(found) > most:
        warn(f"There are more than these {most}; raise --limit to see them.")
    if wider and wider.covering:
        headlines = "; ".join(map(display.headline, wider.covering))
        warn(f"The whole tenant has a request too: {headlines}")
    if wider and wider.others:
        warn(f"Requests for a whole tenant: {wider.others:,}. Give --tenant to see if one applies.")


def _row(status: DeletionStatus) -> tuple[object, ...]:
    missed = " OVERDUE" if status.overdue else " COMPLETED LATE" if status.completed_late else ""
    due = f"{status.due_at:%Y-%m-%d}{missed}"
    waiting = [f"{store.name}: {store.code}" for store in status.stores if store.code]
    detail = ", ".join(waiting) or (status.blocked.code if status.blocked else status.outcome)
    if status.withdrawn_at and not waiting:
        detail = "withdrawn"
    elif status.reopened_at and not waiting:
        detail = f"{detail}, reopened"
    accepted = display.moment(status.created_at)
    return status.operation_id, status.state, status.target_kind, accepted, due, detail


def _write_csv(found: list[DeletionStatus]) -> None:
    # Every cell is quoted, so a spreadsheet that splits on semicolons cannot split one.
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL)
    writer.writerow([*_COLUMNS, *(f"blocked_{name}" for name in _BLOCKED), *_LATER_COLUMNS])
    for status in found:
        values = status.model_dump(mode="json")
        cells = [values[name] for name in _COLUMNS]
        cells += [(values["blocked"] or {}).get(name) for name in _BLOCKED]
        cells += [values[name] for name in _LATER_COLUMNS]
        writer.writerow(map(_inert, cells))


def _inert(cell: object) -> str:
    """A leading apostrophe makes a spreadsheet show a would-be formula as text."""
    text = "" if cell is None else str(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
