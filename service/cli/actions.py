"""Watching requests, and getting them moving."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from delenda.model.errors import InvalidInput
from delenda.model.status import DeletionStatus
from delenda.service.cli import brakes, display, legal_holds
from delenda.service.cli.common import (
    STILL_RUNNING,
    USAGE,
    By,
    Json,
    Note,
    OperationId,
    Timeout,
    Wait,
    emit,
    fail,
    say,
    warn,
    with_client,
)
from delenda.service.cli.targets import (
    Exact,
    Source,
    Tenant,
    Thread,
    User,
    WholeTenant,
    target_from,
)

if TYPE_CHECKING:
    from delenda.client import Delenda

StoreName = Annotated[str, typer.Option("--store", help="The store's name in the configuration.")]


def status(
    operation_id: OperationId, wait: Wait = False, timeout: Timeout = None, as_json: Json = False
) -> None:
    """Show where a request stands, store by store."""
    waited = wait or timeout is not None

    async def work(client: Delenda) -> tuple[DeletionStatus, bool]:
        if waited:
            latest, timed_out = await display.follow(client, operation_id, timeout)
        else:
            latest, timed_out = await client.status(operation_id), False
        if not as_json:
            legal_holds.mention(operation_id, await client.holds(operation_id))
        return latest, timed_out

    latest, timed_out = with_client(work, as_json)
    display.conclude(latest, as_json, waited=waited, timed_out=timed_out)


def timeline(operation_id: OperationId, as_json: Json = False) -> None:
    """Show each step and each operator's action, with who and when."""
    events = with_client(lambda client: client.timeline(operation_id), as_json)
    if as_json:
        emit(events)
        return
    rows = [(e.at.isoformat(timespec="seconds"), e.kind, e.actor, e.store, e.note) for e in events]
    display.show(display.table(("at", "what", "by", "store", "note"), rows))


def retry(
    operation_ids: Annotated[list[str] | None, typer.Argument(metavar="ID...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every request in trouble.")] = False,
    store: Annotated[str | None, typer.Option(help="With --all: only trouble here.")] = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Wake blocked requests now, with the configuration as it now is."""
    if bool(operation_ids) == every or (store is not None and not every):
        fail(InvalidInput("give operation IDs, or --all with an optional --store"), as_json, USAGE)

    async def work(client: Delenda) -> list[DeletionStatus]:
        if not operation_ids:
            return await client.retry_all(store=store)
        for operation_id in operation_ids:  # a mistyped ID changes nothing
            await client.timeline(operation_id)
        return [await client.retry(operation_id) for operation_id in operation_ids]

    retried = with_client(work, as_json, actor=by)
    if as_json:
        emit(retried)
    else:
        say("\n".join(map(display.headline, retried)) or "No request is in trouble.")


def cancel(
    operation_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="The operation ID.")
    ] = None,
    import_id: Annotated[
        str | None, typer.Option("--import", metavar="IMPORT_ID", help="All of one import.")
    ] = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Stop a request that has deleted nothing, and release its fence."""
    if operation_id is not None and import_id is None:
        display.report(with_client(lambda c: c.cancel(operation_id), as_json, actor=by), as_json)
    elif operation_id is None and import_id is not None:
        brakes.cancel_import(import_id, by, as_json)
    else:
        fail(InvalidInput("give an operation ID, or --import with an import's ID"), as_json, USAGE)


def ack(
    operation_id: OperationId,
    store: StoreName,
    deleted: Annotated[int | None, typer.Option(min=0, help="How many items went.")] = None,
    generation: Annotated[int | None, typer.Option(help="Refuse unless it is this one.")] = None,
    note: Note = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Attest that a store which cannot be read back has deleted the target."""

    async def work(client: Delenda) -> DeletionStatus:
        from delenda.admin.views import Views

        earlier = (await Views(client).request(operation_id)).acknowledged.get(store)
        result = await client.ack(
            operation_id, store, generation=generation, deleted=deleted, note=note
        )
        if earlier:
            warn(f"delenda: {earlier.by} had acknowledged this; the receipt keeps their word")
        return result

    display.report(with_client(work, as_json, actor=by), as_json)


def waive(
    operation_id: OperationId,
    store: StoreName,
    note: Note = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Release a request from a store or mapping that is gone for good. The receipt shows it."""
    waived = with_client(lambda c: c.waive(operation_id, store, note=note), as_json, actor=by)
    display.report(waived, as_json)


def reopen(
    tenant: Tenant = None,
    user: User = None,
    thread: Thread = None,
    source: Source = None,
    exact: Exact = False,
    whole_tenant: WholeTenant = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Let a deleted target be written to again."""
    target = target_from(tenant, user, thread, source, exact, whole_tenant, as_json)
    result = with_client(lambda client: client.reopen(target), as_json, actor=by)
    if as_json:
        emit(result)
    else:
        say(f"Released {', '.join(result.released)}." if result.released else "Already reopened.")
        if result.still_fenced_by:
            say(
                f"These overlapping requests keep their fences: {', '.join(result.still_fenced_by)}"
            )
    if result.lifting:
        warn(
            "delenda: the fence is not down yet; a worker lifts it once it reaches every store. "
            f"See `delenda status {result.lifting[0]}`"
        )
        raise typer.Exit(STILL_RUNNING)
