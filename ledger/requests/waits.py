"""What requests wait for between passes. `engine/parking.py` says how these columns are used.

- `resume_at`: when the request's next pass is due. NULL while it is in one, or has been changed.
- `waits_on`: its cause as of its last pause, a text that all with the same troubles share.
- `probe_at`: set if it is parked. From then on it may be woken to try for the others.

Any save sets both times anew, so whatever changes a request also makes it due.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.requests.repository import SWEEP_GRACE
from delenda.model.backoff import IDLE_SECONDS
from delenda.model.deletion import now
from delenda.model.request import Request

SQL = queries(__file__)

WORKFLOWS_AT_ONCE = 16
"""How many are woken together: half of what a worker takes, to leave room for new ones."""

_RESUMED = "* resumed"


def stagger(requests: Sequence[Request]) -> None:
    """Before saving many requests that may now go on, park the single ones past the first few.

    Workers then resume those at a pace. Batches need none, as their queue sets one.
    """
    for request in [r for r in requests if not r.is_bulk][WORKFLOWS_AT_ONCE:]:
        request.pause, request.waits_on, request.probe_at = IDLE_SECONDS, _RESUMED, now()


async def rouse(connection: Connection, batch_ids: Sequence[UUID]) -> None:
    """Begin a pass, with those of the batches' requests whose time has come."""
    moment = now()
    await connection.execute(SQL["rouse"], batch_ids, moment, moment + SWEEP_GRACE)


async def pauses(connection: Connection, batch_ids: Sequence[UUID]) -> dict[UUID, float]:
    """For each batch that has work left, the seconds until any of its requests is due."""
    moment = now()
    rows = await connection.fetch(SQL["next_moves"], batch_ids, moment)
    return {row["batch_id"]: max((row["at"] - moment).total_seconds(), 0) for row in rows}


async def waiting(
    connection: Connection, causes: Collection[str], most: int, *, but: Sequence[UUID]
) -> dict[str, int]:
    """How many other requests have each cause, counted up to `most`."""
    rows = await connection.fetch(SQL["waiting"], list(causes), most, but)
    return {row["cause"]: row["requests"] for row in rows}


async def causes(connection: Connection) -> list[str]:
    return [row["cause"] for row in await connection.fetch(SQL["causes"])]


async def unpark(
    connection: Connection, cause: str, before: datetime, *, requests: int, batches: int
) -> dict[UUID, UUID]:
    """Make the requests that have waited longest due, and return their batch IDs by their IDs.

    It takes those that may be probed by `before`, up to so many requests in so many batches.
    """
    rows = await connection.fetch(SQL["next_in_turn"], cause, before, requests)
    chosen = list(dict.fromkeys(row["batch_id"] for row in rows))[:batches]
    if ids := [row["id"] for row in rows if row["batch_id"] in chosen]:
        rows = await connection.fetch(SQL["unpark"], ids, cause, now() + SWEEP_GRACE)
    return {row["id"]: row["batch_id"] for row in rows}


async def at_rest(connection: Connection, ids: Collection[UUID]) -> dict[UUID, str | None]:
    """Those that have ended their pass, each with the cause that it now waits on, if any."""
    return {row["id"]: row["cause"] for row in await connection.fetch(SQL["at_rest"], list(ids))}
