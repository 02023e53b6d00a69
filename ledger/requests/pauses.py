"""Pausing all purges: by an operator, or by the hourly ceiling.

Whether purges are paused is the latest of the events `paused`, `ceiling_reached` and `resumed`. The
journal keeps those, so a restored ledger learns of a pause again. As with a hold, a lock orders a
pause against the commit that begins a purge.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from uuid import UUID

import asyncpg

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.keys import Keys
from delenda.ledger.requests import holds, repository, waits
from delenda.ledger.requests.actions import Operator
from delenda.ledger.requests.sealing import open_note, seal_note
from delenda.model.brakes import Pause
from delenda.model.codes import Code
from delenda.model.deletion import check_note
from delenda.model.journal import ALL_PURGES
from delenda.model.request import Request

SQL = queries(__file__)

HINTS = {
    Code.PURGES_PAUSED: "an operator has paused all purges; `delenda resume` lets them go on",
    Code.CEILING_REACHED: "max_purges_per_hour was reached; see that the open requests are meant, "
    "then run `delenda resume`",
}

_CODES = {"paused": Code.PURGES_PAUSED, "ceiling_reached": Code.CEILING_REACHED}
_PAGE = 1000


async def current(connection: Connection, keys: Keys) -> Pause | None:
    latest = await connection.fetchrow(SQL["latest"])
    if latest is None or not _code(latest):
        return None
    note = open_note(keys, latest["sealed_note"], ALL_PURGES)
    return Pause(paused_at=latest["at"], paused_by=latest["actor"], note=note)


async def is_paused_by_operator(connection: Connection) -> bool:
    """Only such a pause stops a purge that has begun. The ceiling has already counted that one."""
    return _code(await connection.fetchrow(SQL["latest"])) == Code.PURGES_PAUSED


async def pause(operator: Operator, note: str | None) -> Pause:
    """Once this returns, no purge begins. Pausing again changes nothing."""
    check_note(note)
    keys = operator.ledger.keys
    async with operator.ledger.database.transaction() as connection:
        await holds.exclude_purges(connection)
        if not await is_paused_by_operator(connection):
            sealed = seal_note(keys, note, ALL_PURGES)
            await connection.execute(SQL["record"], "paused", operator.actor, sealed)
        paused = await current(connection, keys)
    assert paused is not None
    return paused


async def resume(operator: Operator) -> AsyncIterator[list[Request]]:
    """End the pause, and yield the requests that it had blocked, a page at a time."""
    ledger, after = operator.ledger, UUID(int=0)
    async with ledger.database.transaction() as connection:
        await holds.exclude_purges(connection)
        if _code(await connection.fetchrow(SQL["latest"])):
            await connection.execute(SQL["record"], "resumed", operator.actor, None)
    while True:
        async with ledger.database.transaction() as connection:
            blocked = await repository.lock_blocked_by(connection, list(HINTS), after, _PAGE)
            for request in blocked:
                request.forget_troubles(HINTS)
            waits.stagger(blocked)
            await repository.save(connection, ledger.keys, blocked)
        if not blocked:
            return
        yield blocked
        after = blocked[-1].id


async def admit(
    connection: Connection, ready: Sequence[Request], ceiling: int | None
) -> dict[Request, Code]:
    """Return those whose purge may not begin in this transaction, each with what stops it.

    Call `holds.exclude_holds` first. The first purge past the ceiling pauses them all. Sources do
    not count: an end user can have their own deleted, and must not be able to stop everyone's.
    """
    counted = [request for request in ready if request.kind != "source"]
    if ceiling and counted:
        await connection.execute(SQL["take_turn"])
    latest = await connection.fetchrow(SQL["latest"])
    if code := _code(latest):
        return dict.fromkeys(ready, code)
    if ceiling and counted:
        begun = await connection.fetchval(SQL["begun_lately"], latest and latest["at"])
        if past := counted[max(ceiling - begun, 0) :]:
            await connection.execute(SQL["record"], "ceiling_reached", None, None)
            return dict.fromkeys(past, Code.CEILING_REACHED)
    return {}


def _code(latest: asyncpg.Record | None) -> Code | None:
    return None if latest is None else _CODES.get(latest["kind"])
