"""`hold`, `holds` and `release`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

import typer

from delenda.model.errors import InvalidInput
from delenda.model.status import Hold
from delenda.model.traces import listed
from delenda.service.cli import display
from delenda.service.cli.common import (
    REFUSED,
    By,
    Json,
    Note,
    Yes,
    at_terminal,
    emit,
    fail,
    say,
    warn,
    with_client,
)
from delenda.service.cli.targets import (
    Exact,
    Identifier,
    Source,
    Tenant,
    Thread,
    User,
    WholeTenant,
    target_from,
)

_COLUMNS = ("hold", "target", "placed", "by", "note", "keeps", "release starts", "too late for")


def hold(
    tenant: Tenant = None,
    user: User = None,
    identifier: Identifier = None,
    thread: Thread = None,
    source: Source = None,
    exact: Exact = False,
    whole_tenant: WholeTenant = False,
    note: Note = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Place a legal hold, and print its ID."""
    target = target_from(tenant, user, thread, source, exact, whole_tenant, as_json, identifier)
    placed = with_client(lambda client: client.hold(target, note=note), as_json, actor=by)
    emit(placed) if as_json else say(placed.hold_id)
    if placed.too_late:
        warn(f"delenda: held, but too late for {', '.join(placed.too_late)}: the purge has begun")
        raise typer.Exit(REFUSED)


def holds(
    operation_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only the holds over this request.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the legal holds in force, and the requests that each keeps."""
    found = with_client(lambda client: client.holds(operation_id), as_json)
    if as_json:
        emit(found)
        return
    rows = [
        (
            *(h.hold_id, h.target_kind, display.moment(h.placed_at), h.placed_by, h.note),
            *map(listed, (h.keeps, h.release_starts, h.too_late)),
        )
        for h in found
    ]
    display.show(display.table(_COLUMNS, rows))


def release(
    hold_id: Annotated[str, typer.Argument(metavar="HOLD_ID")],
    yes: Yes = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Release a legal hold. The requests that only it kept go on to their purge."""
    if at_terminal() and not yes:
        found = with_client(lambda client: client.holds(), as_json)
        starts = [id for h in found if h.hold_id == hold_id.lower() for id in h.release_starts]
        if starts and not typer.confirm(f"Let the purge of {listed(starts)} begin?", err=True):
            fail(InvalidInput("not confirmed, so the hold stays"), as_json)
    released = with_client(lambda client: client.release(hold_id), as_json, actor=by)
    if as_json:
        emit(released)
        return
    say(f"Released {released.hold_id}.")
    starting = set(released.release_starts)
    if starting:
        say(f"Free to purge: {listed(released.release_starts)}.")
    if kept := [id for id in released.keeps if id not in starting]:
        say(f"Still under another hold: {listed(kept)}.")


def mention(operation_id: str, covering: Sequence[Hold]) -> None:
    """Say, beside a request's status, which holds cover it."""
    for each in covering:
        late = " after the purge began" if operation_id in each.too_late else ""
        warn(
            f"delenda: under the hold {each.hold_id}, placed{late} by {each.placed_by} on "
            f"{display.moment(each.placed_at)}" + (f": {each.note}" if each.note else "")
        )
