"""Stopping and taking back mistakes: `withdraw`, `imports`, `pause` and `resume`."""

from __future__ import annotations

from typing import Annotated

import typer

from delenda.service.cli import display
from delenda.service.cli.common import (
    REFUSED,
    STILL_RUNNING,
    By,
    Json,
    Note,
    OperationId,
    emit,
    say,
    warn,
    with_client,
)

_SHOWN = 20


def withdraw(
    operation_id: OperationId,
    reason: Annotated[str, typer.Option(help="Why it was a mistake. It is stored sealed.")],
    by: By = None,
    as_json: Json = False,
) -> None:
    """Declare a deletion a mistake, so that its data can be restored and stay."""
    result = with_client(lambda c: c.withdraw(operation_id, reason=reason), as_json, actor=by)
    emit(result) if as_json else say(display.headline(result.status))
    if result.still_fenced_by:
        warn(
            "delenda: withdrawn, but these overlapping requests stand, and would delete restored "
            f"data again: {_some(result.still_fenced_by)}"
        )
        raise typer.Exit(REFUSED)
    if result.status.lifting:
        warn(
            "delenda: the fence is not down yet; a worker lifts it once it reaches every store. "
            f"See `delenda status {operation_id}`"
        )
        raise typer.Exit(STILL_RUNNING)


def list_imports(
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 20, as_json: Json = False
) -> None:
    """List imports, newest first, with the states of their requests."""
    found = with_client(lambda client: client.imports(limit=limit), as_json)
    if as_json:
        emit(found)
        return
    rows = [
        (
            each.import_id,
            display.moment(each.created_at),
            each.not_before and display.moment(each.not_before),
            ", ".join(f"{count:,} {state}" for state, count in sorted(each.states.items())),
        )
        for each in found
    ]
    display.show(display.table(("import", "accepted", "not before", "requests"), rows))


def cancel_import(import_id: str, by: str | None, as_json: bool) -> None:
    result = with_client(lambda client: client.cancel_import(import_id), as_json, actor=by)
    emit(result) if as_json else say(f"Cancelled: {result.cancelled:,}. A worker lifts the fences.")
    if result.too_late:
        warn(
            f"delenda: too late for {len(result.too_late):,}, whose purge has begun: "
            f"{_some(result.too_late)}; see `delenda withdraw`"
        )
        raise typer.Exit(REFUSED)


def pause(note: Note = None, by: By = None, as_json: Json = False) -> None:
    """Stop all purges until `resume`. Requests are still accepted and fenced."""
    paused = with_client(lambda client: client.pause(note=note), as_json, actor=by)
    if as_json:
        emit(paused)
    else:
        say(f"Purges are paused, by {paused.paused_by} since {display.moment(paused.paused_at)}.")


def resume(by: By = None, as_json: Json = False) -> None:
    """Let purges go on, after a pause or the hourly ceiling."""
    resumed = with_client(lambda client: client.resume(), as_json, actor=by)
    emit({"resumed": resumed}) if as_json else say(f"Purges go on. Resumed: {resumed:,}.")


def _some(operation_ids: list[str]) -> str:
    return ", ".join(operation_ids[:_SHOWN]) + " and more" * (len(operation_ids) > _SHOWN)
