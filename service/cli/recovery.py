"""`recheck` and `replay`."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from delenda.model.deletion import now
from delenda.model.errors import InvalidInput, WaitTimeout
from delenda.model.journal import RecoveryReport
from delenda.model.status import DeletionStatus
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
    emit,
    fail,
    say,
    warn,
    with_client,
)

if TYPE_CHECKING:
    from delenda.client import Delenda

_SHOWN = 20


def recheck(
    days: Annotated[
        float | None, typer.Option(min=0, max=36500, help="Only those completed this recently.")
    ] = None,
    wait: Wait = False,
    timeout: Timeout = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Read completed targets back, and delete again whatever has returned."""
    _run(lambda client: client.recheck(days=days), wait, timeout, by, as_json)


def replay(
    store: Annotated[
        list[str] | None, typer.Option(help="Look only here: the store that was restored.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Decide: its data is new, so keep it.")
    ] = None,
    delete: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Decide: delete all of its data.")
    ] = None,
    wait: Wait = False,
    timeout: Timeout = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """After a restore: bring back requests and holds from the journal, fence, and delete again."""
    kept, deleted = keep or [], delete or []
    if set(kept) & set(deleted) or (store and (kept or deleted)):
        fail(InvalidInput("give each ID to --keep or --delete, without --store"), as_json, USAGE)

    async def work(client: Delenda) -> RecoveryReport:
        if not (kept or deleted):
            return await client.replay(stores=store or ())
        decided = dict.fromkeys([*kept, *deleted])
        for operation_id in decided:  # a mistyped ID changes nothing
            await client.status(operation_id)
        for operation_id in decided:
            await client.decide_replay(operation_id, delete=operation_id in deleted)
        return RecoveryReport(checked=len(decided), deleting_again=deleted, resumed=kept)

    _run(work, wait, timeout, by, as_json, replaying=True)


def _run(
    audit: Callable[[Delenda], Awaitable[RecoveryReport]],
    wait: bool,
    timeout: float | None,
    actor: str | None,
    as_json: bool,
    *,
    replaying: bool = False,
) -> None:
    waited = wait or timeout is not None

    async def work(client: Delenda) -> tuple[RecoveryReport, list[DeletionStatus]]:
        found = await audit(client)
        moving = [*found.deleting_again, *found.resumed] if waited else []
        return found, await _unfinished(client, moving, timeout)

    found, unfinished = with_client(work, as_json, actor=actor)
    if as_json:
        emit(found.model_dump() | {"unfinished": unfinished})
    else:
        restored = f"Restored {found.restored} entries from the journal. " if found.restored else ""
        say(f"{restored}Requests checked: {found.checked:,}.")
        verb = "Deleted" if waited and not unfinished else "Deleting"
        if found.deleting_again or not found.resumed:  # One that is resumed may delete too.
            say(f"{verb} again: {_some(found.deleting_again)}.")
        if found.resumed:
            say(f"Resumed: {_some(found.resumed)}.")
        for status in unfinished[:_SHOWN]:
            say(display.headline(status))
    if not found.checked and replaying:
        warn("delenda: the ledger knows of no request; if it should, check the journal's place")
    for name, why in found.unchecked.items():
        warn(f"delenda: could not check {name}: {why}")
    if found.undecided:
        warn(
            f"delenda: reopened, with data that may be old or new: {_some(found.undecided)}; "
            "decide with `delenda replay --keep ID` or `--delete ID`"
        )
    stuck = any(status.state in ("blocked", "held") for status in unfinished)
    if stuck or found.unchecked or found.undecided:
        raise typer.Exit(REFUSED)
    raise typer.Exit(STILL_RUNNING if unfinished else DONE)


async def _unfinished(
    client: Delenda, operation_ids: Sequence[str], timeout: float | None
) -> list[DeletionStatus]:
    began, unfinished = time.monotonic(), []
    for operation_id in operation_ids:
        left = None if timeout is None else max(0, began + timeout - time.monotonic())
        with suppress(WaitTimeout):
            async for status in client.watch(operation_id, left):
                if _is_mended(status):
                    break
        if not _is_mended(status):
            unfinished.append(status)
    return unfinished


def _is_mended(status: DeletionStatus) -> bool:
    """It has ended, or waits only for what may take weeks: its grace period, or someone's word."""
    if status.state in ("completed", "cancelled", "blocked", "held"):
        return status.state in ("completed", "cancelled") and not status.lifting
    left = [s for s in status.stores if s.state not in ("completed", "not_applicable", "waived")]
    if status.not_before and status.not_before > now():
        return all(store.state == "drained" for store in left)
    return bool(left) and all((store.code or "").startswith("AWAITING_") for store in left)


def _some(operation_ids: Sequence[str]) -> str:
    more = f" and {len(operation_ids) - _SHOWN} more" if len(operation_ids) > _SHOWN else ""
    return ", ".join(operation_ids[:_SHOWN]) + more or "none"
