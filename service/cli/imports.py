"""`import`."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import typer

from delenda.model.deletion import now
from delenda.model.errors import DelendaError, InvalidInput
from delenda.service.cli import display
from delenda.service.cli.common import (
    DONE,
    REFUSED,
    STILL_RUNNING,
    USAGE,
    By,
    Json,
    Timeout,
    Wait,
    Yes,
    at_terminal,
    emit,
    fail,
    say,
    warn,
    with_client,
)
from delenda.service.imports.cells import DateOrder

if TYPE_CHECKING:
    from delenda.client import Delenda
    from delenda.engine.import_plan import ImportPlan
    from delenda.model.imports import Sheet

_PANEL = "Reading the file"
_LINES_SHOWN = 20
_LOG_SECONDS = 5
_LONGEST_GRACE = timedelta(days=36500)


def import_file(
    file: Annotated[
        Path,
        typer.Argument(
            readable=False,
            help="CSV or JSON Lines: user, and maybe tenant, thread, operation_id, received_at.",
        ),
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check everything, and change nothing.")
    ] = False,
    not_before: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Fence now, purge then, as in 2030-01-31T09:00:00Z."),
    ] = None,
    ignore_column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A column to pass over.", rich_help_panel=_PANEL),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="How to read 01/02/2025.", rich_help_panel=_PANEL)
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="For times that name none.", rich_help_panel=_PANEL),
    ] = None,
    trim: Annotated[
        bool, typer.Option("--trim", help="Drop spaces around IDs.", rich_help_panel=_PANEL)
    ] = False,
    literal_ids: Annotated[
        bool,
        typer.Option(
            "--literal-ids", help="Take IDs that look damaged as they are.", rich_help_panel=_PANEL
        ),
    ] = False,
    skip_lines: Annotated[
        int, typer.Option(min=0, help="Lines of title to pass over.", rich_help_panel=_PANEL)
    ] = 0,
    encoding: Annotated[str, typer.Option(help="The file's.", rich_help_panel=_PANEL)] = "utf-8",
    wait: Wait = False,
    timeout: Timeout = None,
    yes: Yes = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Accept a file of deletions: every row, or none. Importing it again adds nothing."""
    from delenda.service.imports.rows import Options, read_sheet

    waited = not dry_run and (wait or timeout is not None)
    starts = _start(not_before, as_json)
    options = Options(
        encoding=encoding,
        ignore=ignore_column or (),
        skip_lines=skip_lines,
        trim=trim,
        literal_ids=literal_ids,
        date_order=date_order,
        zone=_zone(timezone, as_json),
    )
    try:
        sheet = read_sheet(file, options)
    except DelendaError as error:
        fail(error, as_json)

    def carry_out(*, accept: bool) -> tuple[ImportPlan, bool]:
        plan, in_time = with_client(
            lambda client: _import(client, sheet, starts, accept, accept and waited, timeout),
            as_json,
            actor=by,
        )
        if plan.problems:
            _refuse(plan, as_json)
        return plan, in_time

    # The rows are checked again after the answer, which may be long in coming.
    if at_terminal() and not (yes or dry_run):
        _confirm(carry_out(accept=False)[0], as_json)
    plan, in_time = carry_out(accept=not dry_run)
    _report(plan, as_json, dry_run)
    if not in_time:
        idle = set(plan.states()) == {"accepted"}
        advice = "is a worker running?" if idle else "import the file again to keep waiting"
        warn(f"delenda: still running after {timeout:g} s; {advice}")
        raise typer.Exit(STILL_RUNNING)
    failed = set(plan.states()) != {"completed"} if waited else "blocked" in plan.states()
    raise typer.Exit(REFUSED if failed and not dry_run else DONE)


def _start(text: str | None, as_json: bool) -> datetime | None:
    """A time that has passed is refused: whoever gave it counts on being able to cancel."""
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
        usable = now() < moment < now() + _LONGEST_GRACE
    except (ValueError, TypeError):  # TypeError: it has no time zone
        usable = False
    if not usable:
        message = "give --not-before a future time with its zone, as in 2030-01-31T09:00:00Z"
        fail(InvalidInput(message), as_json, USAGE)
    return moment


def _zone(name: str | None, as_json: bool) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        fail(InvalidInput("give --timezone as UTC, or as in Europe/Paris"), as_json, USAGE)


async def _import(
    client: Delenda,
    sheet: Sheet,
    not_before: datetime | None,
    accept: bool,
    wait: bool,
    timeout: float | None,
) -> tuple[ImportPlan, bool]:
    from delenda.admin.imports import Imports

    imports = Imports(client)
    plan = await imports.plan(sheet, not_before)
    if accept and not plan.problems and (new := plan.new):
        with _progress("accepting", len(new)) as show:
            await imports.accept(plan, lambda done: show(done, ""))
        # Now, since a wait may be long, and is when a mistake is noticed.
        warn(f"To stop this import: delenda cancel --import {plan.import_id}")
    if plan.problems or not wait:
        return plan, True
    with _progress("deleting", len(plan.entries)) as show:

        def on_progress() -> None:
            states = plan.states()
            show(states.pop("completed", 0), _tally(states))

        return plan, await imports.follow(plan, timeout, on_progress)


@contextmanager
def _progress(title: str, total: int) -> Iterator[Callable[[int, str], None]]:
    """A bar at a terminal, and otherwise a line every few seconds."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    console, next_line = display.console(stderr=True), 0.0
    columns = (title, BarColumn(), MofNCompleteColumn(), "{task.description}")
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=total)

        def show(done: int, detail: str) -> None:
            nonlocal next_line
            bar.update(task, completed=done, description=detail)
            if not console.is_terminal and time.monotonic() >= next_line:
                next_line = time.monotonic() + _LOG_SECONDS
                warn(f"{title}: {done:,} of {total:,}" + (f" ({detail})" if detail else ""))

        yield show


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))


def _refuse(plan: ImportPlan, as_json: bool) -> NoReturn:
    for problem in plan.problems[:_LINES_SHOWN]:
        warn(f"line {problem.line}: {problem.message}")
    lines = len({problem.line for problem in plan.problems})
    message = f"nothing was imported; correct {lines:,} bad line{'s' * (lines > 1)}"
    warn(f"delenda: {message}" + " (--json lists all)" * (len(plan.problems) > _LINES_SHOWN))
    if as_json:
        emit({"error": {"code": InvalidInput.code, "message": message, "problems": plan.problems}})
    raise typer.Exit(REFUSED)


def _confirm(plan: ImportPlan, as_json: bool) -> None:
    if not plan.new:
        return
    for note in plan.notes:
        warn(f"note: {note}")
    kinds = Counter(f"whole {deletion.target.kind}(s)" for deletion in plan.new)
    if not typer.confirm(f"Delete {_tally(kinds)} from every store?", err=True):
        fail(InvalidInput("not confirmed, so nothing was imported"), as_json)


def _report(plan: ImportPlan, as_json: bool, dry_run: bool) -> None:
    entries, new = plan.entries.values(), len(plan.new)
    outcomes = Counter[str](e.outcome for e in entries if e.outcome and e.state == "completed")
    for note in plan.notes:
        warn(f"note: {note}")
    if as_json:
        requests = [
            {"line": e.line, "operation_id": id, "new": e.new}
            | {"state": e.state, "outcome": e.outcome, "blocked": e.blocked}
            for id, e in plan.entries.items()
        ]
        counts = {"new": new, "existing": len(entries) - new, "duplicates": plan.duplicates}
        found = {"states": plan.states(), "outcomes": outcomes, "notes": plan.notes}
        emit(
            {
                "dry_run": dry_run,
                "import_id": plan.import_id,
                **counts,
                **found,
                "requests": requests,
            }
        )
    else:
        say(
            f"{'Would accept' if dry_run else 'Accepted'}: {new:,}. "
            f"Already known: {len(entries) - new:,}. Duplicate rows: {plan.duplicates:,}."
        )
        for title, counted in (("States", plan.states()), ("Outcomes", outcomes)):
            if counted:
                say(f"{title}: {_tally(counted)}.")
    blockers = {(e.blocked.store, e.blocked.code): e.blocked for e in entries if e.blocked}
    for blocked in blockers.values():
        where = f" in {blocked.store}" if blocked.store else ""
        warn(f"delenda: blocked{where} ({blocked.code}): {blocked.hint}")
    if cancelled := [entry.line for entry in entries if entry.state == "cancelled"]:
        warn(
            f"delenda: {len(cancelled):,} cancelled (first on line {cancelled[0]}); "
            "to ask again, give the row a new operation_id"
        )
