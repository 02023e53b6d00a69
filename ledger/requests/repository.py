"""The repository of requests: accepting, loading and saving them.

Each way of finding requests is a named query. A `lock_…` one holds its rows until the caller's
transaction ends, and takes them in order of ID so that two callers cannot deadlock. A worker locks
nothing while it calls a store; `save` uses optimistic concurrency instead.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

import asyncpg
from pydantic import TypeAdapter
from pydantic_core import to_json

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.keys import Keys
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import identifiers
from delenda.ledger.requests.sealing import seal_note, seal_target
from delenda.model.deletion import Deletion, now
from delenda.model.errors import NotFound, OperationConflict
from delenda.model.progress import StoreProgress
from delenda.model.request import Request
from delenda.model.status import Blocked
from delenda.model.steps import DeletionInput
from delenda.model.target import Target, check_id

SQL = queries(__file__)

SWEEP_GRACE = timedelta(seconds=8)
"""How long past its expected next move a request is left before the sweeper wakes it."""

_STORES = TypeAdapter(dict[str, StoreProgress])
_ACCEPTED_FIELDS = (
    *("id", "operation_id", "batch_id", "kind", "path", "fingerprint", "reopen"),
    *("not_before", "created_at", "received_at", "due_at", "import_id", "identifier_keys"),
)
_SAVED_FIELDS = (
    *("id", "revision", "batch_id", "state", "blocked", "run", "cause", "fenced_at", "drained_at"),
    *("purge_started_at", "purged_at", "completed_at", "outcome", "next_generation"),
    *("reopened_at", "withdrawn_at", "lifting", "identifier_keys", "waits_on", "probe_at"),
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
    import_id: str | None = None,
    *,
    target: Target | None = None,
) -> Request:
    """A request to accept. `stores` gives the names of each store's mappings.

    `target` is whom the deletion turned out to mean. The command stays as it was given.
    """
    request_id, moment, target = uuid4(), now(), target or deletion.target
    received_at = deletion.received_at or moment
    request = Request(
        id=request_id,
        operation_id=deletion.operation_id,
        batch_id=batch_id or request_id,
        import_id=import_id,
        command=command_digest(ledger.keys, deletion),
        kind=target.kind,
        path=ledger.path(target),
        fingerprint=ledger.keys.fingerprint(target),
        sealed_target=seal_target(ledger.keys, target, request_id),
        reopen=deletion.reopen,
        not_before=deletion.not_before,
        created_at=moment,
        received_at=received_at,
        due_at=received_at + timedelta(days=due_days),
        generation=0,
        stores={name: StoreProgress(mappings=sorted(parts)) for name, parts in stores.items()},
    )
    if target.identifiers:
        identifiers.note(ledger.keys, request, target.identifiers)
    return request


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
            "sealed_identifiers": bytea(request.sealed_identifiers),
            "sealed_note": bytea(seal_note(keys, reason, request.id)),
            "sweep_at": sweep_at,
        }
        for request, reason in drafts
    ]
    stores = _STORES.dump_json(drafts[0][0].stores, exclude_defaults=True).decode()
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


async def find(
    connection: Connection, operation_id: str, within: str = "", *, lock: bool = False
) -> Request:
    """The request with this operation ID. `within` confines the caller to one tenant's path."""
    wanted = [check_id("operation ID", operation_id)]
    for request in await _load(connection, "lock_named" if lock else "named", wanted):
        if request.path.startswith(within):
            return request
    raise NotFound(f"no request has the operation ID {operation_id!r}; see `delenda list`")


async def named(connection: Connection, operation_ids: Sequence[str]) -> list[Request]:
    return await _load(connection, "named", operation_ids) if operation_ids else []


async def with_ids(connection: Connection, ids: Sequence[UUID]) -> list[Request]:
    return await _load(connection, "with_ids", ids)


async def due(connection: Connection, batch_ids: Sequence[UUID]) -> list[Request]:
    """Those of the batches' requests that have work left, and are not pausing between passes."""
    return await _load(connection, "due", batch_ids)


async def in_batches(
    connection: Connection, batch_ids: Sequence[UUID], *, but: Sequence[UUID]
) -> list[Request]:
    """All of the batches' other requests, also those that have ended."""
    return await _load(connection, "in_batches", batch_ids, but) if batch_ids else []


async def completed_and_still_fenced(connection: Connection, path: str) -> list[Request]:
    return await _load(connection, "completed_and_still_fenced", path)


async def still_fencing(connection: Connection, like: Request) -> list[Request]:
    """Those that overlap its target and keep their fence, or are open and share an identifier."""
    return await _load(connection, "still_fencing", like.path, like.identifier_keys)


async def latest(connection: Connection, limit: int) -> list[Request]:
    """The latest completed requests and the latest others, so that neither hides the other."""
    completed = await _load(connection, "latest_completed", limit)
    return completed + await _load(connection, "latest_uncompleted", limit)


async def page(
    connection: Connection, after: UUID, limit: int, *, standing: bool, since: datetime | None
) -> list[Request]:
    """The next requests by ID. `standing` keeps those that are completed and still fenced."""
    return await _load(connection, "page", after, limit, standing, since)


async def lock_with_ids(connection: Connection, ids: Sequence[UUID]) -> list[Request]:
    return await _load(connection, "lock_with_ids", ids)


async def lock_troubled(connection: Connection, within: str, store: str | None) -> list[Request]:
    """Those that are blocked or have trouble; with `store`, trouble in that store."""
    return await _load(connection, "lock_troubled", within, store)


async def lock_fencing(connection: Connection, path: str) -> list[Request]:
    """Those, unless cancelled, whose target overlaps the path."""
    return await _load(connection, "lock_fencing", path)


async def lock_open_under_hold(
    connection: Connection, path: str, *, any_tenant: bool
) -> list[Request]:
    """The open requests that would delete some of what a hold on the path protects."""
    return await _load(connection, "lock_open_under_hold", path, any_tenant)


async def lock_blocked_by(
    connection: Connection, codes: Sequence[str], after: UUID, limit: int
) -> list[Request]:
    """The next requests by ID in which some store has trouble with one of these codes."""
    return await _load(connection, "lock_blocked_by", codes, after, limit)


async def purge_has_begun(connection: Connection, request: Request) -> bool:
    """Whether any run began a purge. A recheck, or a hold after a restore, hides that."""
    return bool(await connection.fetchval(SQL["purge_has_begun"], request.id))


async def may_cancel(connection: Connection, requests: Sequence[Request]) -> list[Request]:
    """Those that are cancelled, or can be. A restore may hide that a purge has begun."""
    hidden = [r.id for r in requests if r.is_open and not r.purge_started_at]
    begun = {row["request_id"] for row in await connection.fetch(SQL["begun"], hidden)}
    return [r for r in requests if r.may_cancel and not r.withdrawn_at and r.id not in begun]


async def existing(connection: Connection, operation_ids: Sequence[str]) -> set[str]:
    """Those of the operation IDs that are in use."""
    return {row["operation_id"] for row in await connection.fetch(SQL["existing"], operation_ids)}


async def was_erased(connection: Connection, path: str) -> bool:
    """Whether an earlier request for exactly this target found data."""
    return bool(await connection.fetchval(SQL["was_erased"], path))


async def lock_open_with_identifiers(connection: Connection, keys: Sequence[str]) -> list[Request]:
    return await _load(connection, "lock_open_with_identifiers", keys)


async def save(connection: Connection, keys: Keys, requests: Sequence[Request]) -> list[Request]:
    """Write the requests that nobody else has changed since they were read, and return those."""
    if not requests:
        return []
    rows = [
        {name: getattr(request, name) for name in _SAVED_FIELDS}
        | {"stores": _STORES.dump_python(request.stores, exclude_defaults=True)}
        | {"sealed_identifiers": bytea(request.sealed_identifiers)}
        | _schedule(request)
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
        for event in request.unsaved_events()
    ]
    written = await connection.fetch(
        SQL["save"], [r.id for r in requests], to_json(rows).decode(), to_json(events).decode()
    )
    ids = {row["id"] for row in written}
    saved = [request for request in requests if request.id in ids]
    for request in saved:
        request.mark_saved()
    return saved


async def is_current(ledger: Ledger, request: Request, store: str) -> bool:
    """Whether this run of the request still wants the store purged."""
    async with ledger.database.connection() as connection:
        return bool(await connection.fetchval(SQL["is_current"], request.id, request.run, store))


async def overdue_batches(ledger: Ledger) -> list[DeletionInput]:
    """The batches whose workflow should have moved by now."""
    async with ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["overdue_batches"], now())
    return [DeletionInput(str(row["batch_id"]), row["bulk"]) for row in rows]


def from_row(row: asyncpg.Record) -> Request:
    """A request from the columns of the query `select`."""
    values = dict(row)
    state, blocked = values.pop("state"), values.pop("blocked")
    values["stores"] = _STORES.validate_json(row["stores"])
    request = Request(**values)
    request.load_state(state, blocked and Blocked.model_validate_json(blocked))
    return request


async def _load(connection: Connection, query: str, *arguments: object) -> list[Request]:
    rows = await connection.fetch(f"{SQL['select']} {SQL[query]}", *arguments)
    return [from_row(row) for row in rows]


def _schedule(request: Request) -> dict[str, datetime | None]:
    if not (request.is_open or request.lifting):
        return {}
    resume_at = now() + timedelta(seconds=request.pause)
    return {"resume_at": resume_at if request.pause else None, "sweep_at": resume_at + SWEEP_GRACE}


def bytea(value: bytes | None) -> str | None:
    """Bytes as PostgreSQL reads them from JSON."""
    return None if value is None else "\\x" + value.hex()
