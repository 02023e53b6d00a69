"""Legal holds. A lock orders each new hold against the commit that starts a purge."""

from __future__ import annotations

from collections.abc import Sequence
from uuid import UUID, uuid4

import asyncpg

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.keys import Keys
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import identifiers, repository, waits
from delenda.ledger.requests.actions import Operator
from delenda.ledger.requests.sealing import open_note, open_target, seal_note, seal_target
from delenda.model.deletion import check_note
from delenda.model.errors import NotFound
from delenda.model.request import Request
from delenda.model.status import Hold
from delenda.model.target import Target, with_identifiers

SQL = queries(__file__)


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
            identifiers.seal(keys, target.identifiers, hold_id) if target.identifiers else None,
            sorted(identifiers.hashes(keys, target.identifiers)),
        )
        assert row is not None
        overlapping = await repository.lock_open_under_hold(connection, path, any_tenant=any_tenant)
        caught = [request for request in overlapping if not request.purge_started_at]
        for request in caught:
            request.hold(by=operator.actor)
        await repository.save(connection, keys, caught)
    too_late = [
        request.operation_id
        for request in overlapping
        if request.purge_started_at and request.path.startswith(operator.within)
    ]
    return _hold(keys, row).model_copy(update={"too_late": too_late})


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
        overlapping = await repository.lock_open_under_hold(
            connection, row["path"], any_tenant=True
        )
        waiting = [request for request in overlapping if request.state == "held"]
        still = await held(connection, [r.path for r in waiting], any_tenant=any_tenant)
        freed = [request for request in waiting if request.path not in still]
        for request in freed:
            request.release(by=operator.actor)
        waits.stagger(waiting)
        await repository.save(connection, keys, waiting)
    return _hold(keys, row), waiting


async def in_force(operator: Operator) -> list[Hold]:
    async with operator.ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["in_force"], operator.within)
    return [_hold(operator.ledger.keys, row) for row in rows]


async def targets(ledger: Ledger) -> list[Target]:
    """The targets of all holds in force, with the identifiers that they had when placed."""
    async with ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["in_force"], "")
    return [
        with_identifiers(
            open_target(ledger.keys, row["sealed_target"], row["id"]),
            identifiers.unseal(ledger.keys, row["sealed_identifiers"], row["id"]),
        )
        for row in rows
    ]


async def exclude_holds(connection: Connection) -> None:
    """Keep any hold from being placed or released until this transaction ends."""
    await connection.execute(SQL["exclude_holds"])


async def exclude_purges(connection: Connection) -> None:
    """Keep any purge from beginning until this transaction ends."""
    await connection.execute(SQL["exclude_purges"])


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
