"""Legal holds. A lock orders each new hold against the commit that starts a purge."""

from __future__ import annotations

from collections.abc import Sequence
from uuid import UUID, uuid4

import asyncpg

from delenda.ledger import requests
from delenda.ledger.database import Connection
from delenda.ledger.keys import Keys
from delenda.ledger.operations import Operator
from delenda.ledger.request import NewEvent, Request, open_note, seal_note, seal_target
from delenda.ledger.search import IS_OPEN
from delenda.ledger.sql import queries
from delenda.model.command import check_note
from delenda.model.errors import NotFound
from delenda.model.scope import Target
from delenda.model.status import Hold

SQL = queries(__file__)

_OVERLAPS = """(
    delenda.overlap(path, $1) OR $2 AND delenda.overlap_in_any_tenant(path, $1)
    OR kind = 'source' AND delenda.memory_shared(path, $1)
)"""


async def place(operator: Operator, target: Target, note: str | None, *, any_tenant: bool) -> Hold:
    check_note(note)
    ledger, keys = operator.ledger, operator.ledger.keys
    hold_id, path = uuid4(), ledger.path(target)
    async with ledger.database.transaction() as connection:
        await connection.execute(SQL["exclude_deletions"], path)
        row = await connection.fetchrow(
            SQL["place"],
            *(hold_id, target.kind, path, keys.fingerprint(target)),
            *(seal_target(keys, target, hold_id), seal_note(keys, note, hold_id), operator.actor),
        )
        assert row is not None
        overlapping = await requests.select(
            connection,
            f"WHERE {IS_OPEN} AND {_OVERLAPS} ORDER BY id FOR NO KEY UPDATE",
            path,
            any_tenant,
        )
        caught = [request for request in overlapping if not request.purge_started_at]
        for request in caught:
            mark_held(request, operator.actor)
        await requests.save(connection, keys, caught)
    too_late = [
        request.operation_id
        for request in overlapping
        if request.purge_started_at and request.path.startswith(operator.within)
    ]
    return _hold(keys, row).model_copy(update={"too_late": too_late})


def mark_held(request: Request, actor: str | None = None) -> None:
    if request.state != "held":
        request.state, request.blocked = "held", None
        request.events.append(NewEvent("held", actor))


async def release(
    operator: Operator, hold_id: str, *, any_tenant: bool
) -> tuple[Hold, list[Request]]:
    """The hold, and the requests to wake. Releasing it again is harmless."""
    keys = operator.ledger.keys
    missing = NotFound("no hold has that ID; see `delenda holds`")
    try:
        wanted = UUID(hold_id)
    except ValueError:
        raise missing from None
    async with operator.ledger.database.transaction() as connection:
        row = await connection.fetchrow(SQL["lock"], wanted, operator.within)
        if row is None:
            raise missing
        if row["released_at"]:
            return _hold(keys, row), []
        await connection.execute(SQL["exclude_deletions"], row["path"])
        row = await connection.fetchrow(SQL["release"], wanted, operator.actor)
        assert row is not None
        # The worker may know of an any_tenant mapping that this caller does not.
        waiting = await requests.select(
            connection,
            f"WHERE {IS_OPEN} AND state = 'held' AND {_OVERLAPS} ORDER BY id FOR NO KEY UPDATE",
            row["path"],
            True,
        )
        still = await held(connection, [r.path for r in waiting], any_tenant=any_tenant)
        freed = [request for request in waiting if request.path not in still]
        for request in freed:
            request.resume()
            request.events.append(NewEvent("released", operator.actor))
        await requests.save(connection, keys, freed)
    return _hold(keys, row), waiting


async def in_force(operator: Operator) -> list[Hold]:
    async with operator.ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["in_force"], operator.within)
    return [_hold(operator.ledger.keys, row) for row in rows]


async def exclude_holds(connection: Connection) -> None:
    """Keep any hold from being placed or released until this transaction ends."""
    await connection.execute(SQL["exclude_holds"])


async def held(connection: Connection, paths: Sequence[str], *, any_tenant: bool) -> set[str]:
    return {row["path"] for row in await connection.fetch(SQL["held"], paths, any_tenant)}


def _hold(keys: Keys, row: asyncpg.Record) -> Hold:
    return Hold(
        hold_id=str(row["id"]),
        target_kind=row["kind"],
        scope_fingerprint=row["fingerprint"],
        placed_at=row["placed_at"],
        placed_by=row["placed_by"],
        released_at=row["released_at"],
        note=open_note(keys, row["sealed_note"], row["id"]),
    )
