"""Accepting, loading and saving requests."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, timedelta
from uuid import UUID, uuid4

from pydantic_core import to_json

from delenda.ledger.database import Connection
from delenda.ledger.handle import Ledger
from delenda.ledger.keys import Keys
from delenda.ledger.request import STORES, SWEEP_GRACE, Request, open_note, seal_note, seal_target
from delenda.ledger.sql import queries
from delenda.model.command import Deletion, now
from delenda.model.errors import NotFound, OperationConflict
from delenda.model.progress import StoreProgress
from delenda.model.scope import check_id
from delenda.model.status import Event
from delenda.model.steps import Order

SQL = queries(__file__)

_ACCEPTED_FIELDS = (
    *("id", "operation_id", "batch_id", "kind", "path", "fingerprint", "reopen"),
    *("not_before", "created_at", "received_at", "due_at"),
)
_SAVED_FIELDS = (
    *("id", "revision", "batch_id", "state", "blocked", "run", "cause", "fenced_at", "drained_at"),
    *("purge_started_at", "purged_at", "completed_at", "outcome", "next_generation"),
    *("reopened_at", "lifting", "sweep_at"),
)


def command_digest(keys: Keys, deletion: Deletion) -> bytes:
    when = deletion.not_before.astimezone(UTC).isoformat() if deletion.not_before else None
    fingerprint = keys.fingerprint(deletion.target)
    return keys.digest("command", fingerprint, deletion.reason, str(deletion.reopen), when)


def draft(
    ledger: Ledger,
    deletion: Deletion,
    stores: Mapping[str, Collection[str]],
    due_days: float,
    batch_id: UUID | None = None,
) -> Request:
    """A request to accept. `stores` gives the names of each store's mappings."""
    request_id, moment = uuid4(), now()
    received_at = deletion.received_at or moment
    return Request(
        id=request_id,
        operation_id=deletion.operation_id,
        batch_id=batch_id or request_id,
        command=command_digest(ledger.keys, deletion),
        kind=deletion.target.kind,
        path=ledger.path(deletion.target),
        fingerprint=ledger.keys.fingerprint(deletion.target),
        sealed_target=seal_target(ledger.keys, deletion.target, request_id),
        reopen=deletion.reopen,
        not_before=deletion.not_before,
        created_at=moment,
        received_at=received_at,
        due_at=received_at + timedelta(days=due_days),
        generation=0,
        stores={name: StoreProgress(mappings=sorted(parts)) for name, parts in stores.items()},
    )


async def accept(
    connection: Connection,
    keys: Keys,
    drafts: Sequence[tuple[Request, str | None]],
    actor: str,
    *,
    sweep_now: bool = False,
) -> list[Request]:
    """Insert each draft, with its reason, or return the request that has its operation ID.

    The drafts share one list of stores. `sweep_now` leaves the workflow's start to the sweeper.
    """
    sweep_at = now() if sweep_now else now() + SWEEP_GRACE
    rows = [
        {name: getattr(request, name) for name in _ACCEPTED_FIELDS}
        | {
            "command": bytea(request.command),
            "sealed_target": bytea(request.sealed_target),
            "sealed_note": bytea(seal_note(keys, reason, request.id)),
            "sweep_at": sweep_at,
        }
        for request, reason in drafts
    ]
    stores = STORES.dump_json(drafts[0][0].stores, exclude_defaults=True).decode()
    inserted = await connection.fetch(SQL["accept"], to_json(rows).decode(), stores, actor)
    generations = {row["id"]: row["generation"] for row in inserted}
    repeats = [request.operation_id for request, _ in drafts if request.id not in generations]
    earlier = {request.operation_id: request for request in await named(connection, repeats)}
    accepted = []
    for request, _ in drafts:
        if request.id in generations:
            request.generation = generations[request.id]
            accepted.append(request)
            continue
        existing = earlier.get(request.operation_id)
        if existing is None or existing.command != request.command:
            raise conflict(request.operation_id)
        accepted.append(existing)
    return accepted


def conflict(operation_id: str) -> OperationConflict:
    return OperationConflict(
        f"the operation ID {operation_id!r} belongs to another command; repeat that command "
        "exactly, or choose a new ID"
    )


async def select(connection: Connection, clauses: str, *arguments: object) -> list[Request]:
    rows = await connection.fetch(f"{SQL['select']} {clauses}", *arguments)
    return [Request.from_row(row) for row in rows]


async def named(connection: Connection, operation_ids: Sequence[str]) -> list[Request]:
    if not operation_ids:
        return []
    return await select(connection, "WHERE operation_id = ANY ($1::text[])", operation_ids)


async def find(
    connection: Connection, operation_id: str, within: str = "", *, lock: bool = False
) -> Request:
    """`within` confines the caller to one tenant's path."""
    clauses = "WHERE operation_id = $1" + (" FOR NO KEY UPDATE" if lock else "")
    for request in await select(connection, clauses, check_id("operation ID", operation_id)):
        if request.path.startswith(within):
            return request
    raise NotFound(f"no request has the operation ID {operation_id!r}; see `delenda list`")


async def with_work(connection: Connection, batch_ids: Sequence[UUID]) -> list[Request]:
    clauses = "WHERE batch_id = ANY ($1::uuid[]) AND sweep_at IS NOT NULL"
    return await select(connection, clauses, batch_ids)


async def save(connection: Connection, keys: Keys, requests: Sequence[Request]) -> list[Request]:
    """Write the requests that nobody else has changed since they were read, and return those."""
    if not requests:
        return []
    rows = [
        {name: getattr(request, name) for name in _SAVED_FIELDS}
        | {"stores": STORES.dump_python(request.stores, exclude_defaults=True)}
        for request in requests
    ]
    events = [
        {
            "id": request.id,
            "kind": event.kind,
            "actor": event.actor,
            "store": event.store,
            "sealed_note": bytea(seal_note(keys, event.note, request.id)),
        }
        for request in requests
        for event in request.events
    ]
    written = await connection.fetch(
        SQL["save"], [r.id for r in requests], to_json(rows).decode(), to_json(events).decode()
    )
    ids = {row["id"] for row in written}
    saved = [request for request in requests if request.id in ids]
    for request in saved:
        request.revision += 1
        request.events.clear()
    return saved


async def is_current(ledger: Ledger, request: Request, store: str) -> bool:
    """Whether this run of the request still wants the store purged."""
    async with ledger.database.connection() as connection:
        return bool(await connection.fetchval(SQL["is_current"], request.id, request.run, store))


async def overdue_batches(ledger: Ledger) -> list[Order]:
    """The batches whose workflow should have moved by now."""
    async with ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["overdue_batches"], now(), now() + 2 * SWEEP_GRACE)
    return [Order(str(row["batch_id"]), row["bulk"]) for row in rows]


async def timeline(connection: Connection, keys: Keys, request: Request) -> list[Event]:
    events = [
        Event(
            at=row["at"],
            kind=row["kind"],
            actor=row["actor"],
            store=row["store"],
            note=open_note(keys, row["sealed_note"], request.id),
        )
        for row in await connection.fetch(SQL["events"], request.id)
    ]
    steps = {
        "fenced": request.fenced_at,
        "drained": request.drained_at,
        "purged": request.purged_at,
    }
    events += [Event(at=at, kind=kind) for kind, at in steps.items() if at]
    return sorted(events, key=lambda event: event.at)


def bytea(value: bytes | None) -> str | None:
    """Bytes as PostgreSQL reads them from JSON."""
    return None if value is None else "\\x" + value.hex()
