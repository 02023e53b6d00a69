"""`preview` and `delete`."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delenda.model.codes import MENDED_BY_SETUP
from delenda.model.errors import InvalidInput
from delenda.model.status import DeletionStatus, StorePreview
from delenda.service.cli import display
from delenda.service.cli.common import (
    REFUSED,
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
from delenda.service.cli.targets import (
    Exact,
    Identifier,
    Source,
    Tenant,
    Thread,
    User,
    WholeTenant,
    describe,
    target_from,
)

if TYPE_CHECKING:
    from delenda.client import Delenda


def preview(
    tenant: Tenant = None,
    user: User = None,
    identifier: Identifier = None,
    thread: Thread = None,
    source: Source = None,
    exact: Exact = False,
    whole_tenant: WholeTenant = False,
    search: Annotated[
        bool, typer.Option("--search", help="Also find where the rules would leave the person.")
    ] = False,
    draft: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Try this file, which needs no setup, for the usual one."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Count what a deletion would take, by store and table. Changes nothing."""
    target = target_from(tenant, user, thread, source, exact, whole_tenant, as_json, identifier)
    stores = with_client(
        lambda client: client.preview(target, search=search), as_json, config=draft
    )
    if draft:
        stores = [_as_if_set_up(store) for store in stores]
    if as_json:
        emit({"stores": stores})
    else:
        rows = [(store.name, *row) for store in stores for row in _preview_rows(store)]
        display.show(display.table(("store", "mapping", "items", ""), rows))
        if search:
            _show_traces(stores)
    blocked = [store.blocked for store in stores if store.blocked]
    for problem in blocked:
        warn(f"delenda: would block in {problem.store} ({problem.code}): {problem.hint}")
    raise typer.Exit(REFUSED if blocked else 0)


def _as_if_set_up(store: StorePreview) -> StorePreview:
    mended = store.blocked and store.blocked.code in MENDED_BY_SETUP
    return store.model_copy(update={"blocked": None}) if mended else store


def _show_traces(stores: list[StorePreview]) -> None:
    rows = [
        (
            store.name,
            trace.place,
            trace.rows,
            ", ".join(trace.found),
            f"{trace.verdict}: {trace.reason}" if trace.reason else trace.verdict,
        )
        for store in stores
        for trace in store.traces
    ]
    unsearched = [
        (store.name, s) for store in stores for s in store.statements if s.kind == "not_searched"
    ]
    if rows:
        say("\nAfter the deletion, the search would find:")
        display.show(display.table(("store", "column", "rows", "holds", ""), rows))
    elif not (unsearched or any(store.blocked for store in stores)):
        say("\nThe search found nothing that the rules would leave.")
    for name, statement in unsearched:
        say(f"Not searched in {name}: {statement.subject}; {statement.text}.")


def _preview_rows(store: StorePreview) -> list[tuple[str, int | None, str]]:
    rows: list[tuple[str, int | None, str]] = []
    rows += [(name, count, store.kept.get(name, "")) for name, count in store.counts.items()]
    rows += [
        (name, count, f"anonymised: {store.kept.get(name, 'rows kept')}")
        for name, count in store.anonymised.items()
    ]
    rows += [(name, count, "taken by a cascade") for name, count in store.cascades.items()]
    rows += [(s.subject, s.count, s.text) for s in store.statements if s.kind == "uncovered"]
    rows += [(name, None, "not applicable to this target") for name in store.not_applicable]
    rows += [
        (name, None, f"kept: {why}")
        for name, why in store.kept.items()
        if name not in {*store.counts, *store.anonymised}
    ]
    if store.blocked:
        rows.append(("", None, "blocked"))
    elif not store.countable:
        rows.append(("", None, "cannot be counted; it needs an acknowledgement"))
    return rows or [("", 0, "")]


def delete(
    tenant: Tenant = None,
    user: User = None,
    identifier: Identifier = None,
    thread: Thread = None,
    source: Source = None,
    exact: Exact = False,
    whole_tenant: WholeTenant = False,
    operation_id: Annotated[
        str | None,
        typer.Option(metavar="ID", help="An opaque ID that makes a repeat safe. Default: random."),
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Why. It is stored sealed.")] = None,
    reopen: Annotated[
        bool, typer.Option("--reopen", help="Accept new writes again on completion.")
    ] = False,
    not_before: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Fence now, purge then, as in 2030-01-31T09:00:00Z."),
    ] = None,
    received_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the person asked; sets the due date.")
    ] = None,
    wait: Wait = False,
    timeout: Timeout = None,
    yes: Yes = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Delete a target from every store, and keep it deleted."""
    target = target_from(tenant, user, thread, source, exact, whole_tenant, as_json, identifier)
    starts = _time("--not-before", not_before, as_json)
    received = _time("--received-at", received_at, as_json)
    question = f"Delete {describe(target)} from every store?"
    if at_terminal() and not yes and not typer.confirm(question, err=True):
        fail(InvalidInput("not confirmed, so nothing was deleted"), as_json)
    waited = wait or timeout is not None

    async def work(client: Delenda) -> tuple[DeletionStatus, bool]:
        status = await client.delete(
            target,
            operation_id=operation_id,
            reason=reason,
            reopen=reopen,
            not_before=starts,
            received_at=received,
        )
        if waited:
            return await display.follow(client, status.operation_id, timeout)
        return status, False

    status, timed_out = with_client(work, as_json, actor=by)
    display.conclude(status, as_json, waited=waited, timed_out=timed_out)


def _time(flag: str, text: str | None, as_json: bool) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        fail(InvalidInput(f"write {flag} as in 2030-01-31T09:00:00Z"), as_json, USAGE)
