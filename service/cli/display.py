"""A request's status on a terminal, live or at rest."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

import typer
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from delenda.model.deletion import now
from delenda.model.errors import WaitTimeout
from delenda.model.status import DeletionStatus
from delenda.service.cli.common import DONE, REFUSED, STILL_RUNNING, emit, warn

if TYPE_CHECKING:
    from delenda.client import Delenda

_STEPS = ("accepted", "fencing", "draining", "purging", "reconciling", "completed")
_COLOURS = {"completed": "green", "blocked": "red", "held": "yellow", "waiting": "yellow"}
_OUTCOMES: dict[str | None, str] = {
    "erased": "erased",
    "not_found": "not_found: no store had this target",
    "partial": "partial: something was waived or dropped, and may still hold this target's data",
}
_PIPE_WIDTH = 2000


def console(*, stderr: bool = False) -> Console:
    """It never reads text as markup, and in a pipe it never folds a line."""
    probe = Console(stderr=stderr)
    width = None if probe.is_terminal else _PIPE_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Table:
    result = Table(box=None, pad_edge=False, header_style="dim")
    for title in header:
        result.add_column(title, overflow="fold")
    for row in rows:
        cells = ("" if cell is None else str(cell) for cell in row)
        result.add_row(*(Text(cell, _COLOURS.get(cell, "")) for cell in cells))
    return result


def show(renderable: RenderableType) -> None:
    with (out := console()).capture() as captured:
        out.print(renderable)
    typer.echo("\n".join(line.rstrip() for line in captured.get().splitlines()), color=True)


def moment(at: datetime) -> str:
    return at.strftime("%Y-%m-%d %H:%M %Z")


def headline(status: DeletionStatus) -> str:
    notes = []
    if status.withdrawn_at:
        notes.append(f"WITHDRAWN as a mistake on {moment(status.withdrawn_at)}")
    elif status.state == "completed":
        notes += [_OUTCOMES[status.outcome], f"generation {status.generation}"]
    if status.lifting:
        notes.append("its fence has yet to be lifted")
    elif status.reopened_at and not status.withdrawn_at:
        notes.append("reopened")
    if status.not_before and status.not_before > now() and status.state != "cancelled":
        notes.append(f"the purge waits until {moment(status.not_before)}")
    if status.state == "held":
        notes.append(f"see `delenda holds {shlex.quote(status.operation_id)}`")
    if status.cause != "request":
        notes.append(f"run again by a {status.cause}")
    if status.overdue:
        notes.append(f"OVERDUE since {moment(status.due_at)}")
    elif status.completed_late:
        notes.append(f"completed late: it was due on {moment(status.due_at)}")
    return f"{status.operation_id}: {status.state}" + (f" ({'; '.join(notes)})" if notes else "")


def render(status: DeletionStatus, *, live: bool = False) -> RenderableType:
    parts: list[RenderableType] = [Text(headline(status), "bold")]
    if live:
        steps = (Text(step, "reverse" if step == status.state else "dim") for step in _STEPS)
        parts.append(Text(" > ").join(steps))
    # A later run marks each store that it leaves alone as not applicable.
    states = {} if status.cause == "request" else {"not_applicable": "not run again"}
    rows = [
        (
            s.name,
            states.get(s.state, s.state),
            s.deleted if s.counted else "not counted",
            s.remaining,
            s.hint,
        )
        for s in status.stores
    ]
    parts.append(table(("store", "state", "deleted", "remaining", ""), rows))
    return Group(*parts)


async def follow(
    client: Delenda, operation_id: str, timeout: float | None
) -> tuple[DeletionStatus, bool]:
    """Show progress on standard error. Returns the last status, and whether time ran out."""
    errors, shown = console(stderr=True), ""
    with Live(console=errors, transient=True, auto_refresh=False) as live:
        try:
            async for status in client.watch(operation_id, timeout):
                stores = ", ".join(f"{store.name} {store.state}" for store in status.stores)
                if errors.is_terminal:
                    live.update(render(status, live=True), refresh=True)
                elif shown != (shown := f"{status.state}: {stores}"):
                    warn(shown)
        except WaitTimeout as error:
            live.stop()
            warn(f"delenda: {error}")
            return error.status, True
    return status, False


def report(status: DeletionStatus, as_json: bool) -> None:
    if as_json:
        emit(status)
    else:
        show(render(status))
    if blocked := status.blocked:
        where = f" in {blocked.store}" if blocked.store else ""
        warn(f"delenda: blocked{where} ({blocked.code}): {blocked.hint}")


def conclude(status: DeletionStatus, as_json: bool, *, waited: bool, timed_out: bool) -> None:
    report(status, as_json)
    if timed_out:
        raise typer.Exit(STILL_RUNNING)
    stands = status.state == "completed" and not status.withdrawn_at
    failed = not stands if waited else status.state == "blocked"
    raise typer.Exit(REFUSED if failed else DONE)
