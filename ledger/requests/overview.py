"""Figures for the console: what is open, what stands in its way, and how long requests take."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import search
from delenda.ledger.requests.search import Filters
from delenda.model.status import DeletionStatus

SQL = queries(__file__)

RECENT = timedelta(days=30)
SOON_DAYS = 7
MOST_URGENT = 5
BOUNDS = (1, 10, 60, 600, 3600, 86400, 7 * 86400)
"""In seconds. Each bucket of durations ends at one of these, and one more takes the rest."""

_COUNTED = {
    "open": Filters(state="open"),
    "blocked": Filters(state="blocked"),
    "held": Filters(state="held"),
    "overdue": Filters(overdue=True),
    "due_soon": Filters(due_within=SOON_DAYS),
}


@dataclass(frozen=True)
class Obstacle:
    """One cause, with all of the requests that it keeps waiting."""

    store: str | None
    code: str
    hint: str | None
    """That of the first example."""
    hints_differ: bool
    retryable: bool
    requests: int
    blocked: int
    overdue: int
    oldest: datetime
    examples: list[str]
    """Those that are due first."""


@dataclass(frozen=True)
class Overview:
    open: int
    blocked: int
    held: int
    overdue: int
    due_soon: int
    """Those that are overdue too."""
    neglected: int
    """A worker should have moved them over a minute ago."""
    most_urgent: list[DeletionStatus]
    obstacles: list[Obstacle]
    last_confirmed: dict[str, datetime | None]
    """By store, when it last finished its part of a request."""
    durations: list[int]
    """Recent requests by bucket, from acceptance or the end of a grace period to completion."""
    median: float | None
    p95: float | None
    late: int
    """Recent requests that completed after their due date."""


async def read(ledger: Ledger, within: str = "") -> Overview:
    """`within` confines the figures to one tenant's path."""
    keys = ledger.keys
    async with ledger.database.transaction() as connection:
        await connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        counts = {
            name: await search.count(connection, keys, within, filters)
            for name, filters in _COUNTED.items()
        }
        neglected = await connection.fetchval(SQL["neglected"], within)
        met = f"WITH met AS ({search.SQL['obstacles']})"
        obstacles = await connection.fetch(f"{met} {SQL['obstacles']}", within)
        urgent = await search.fetch(connection, keys, within, _COUNTED["due_soon"], MOST_URGENT)
        confirmed = await connection.fetch(SQL["last_confirmed"], within)
        (times,) = await connection.fetch(SQL["durations"], within, RECENT, BOUNDS)
    buckets = dict(times["buckets"])
    return Overview(
        **counts,
        neglected=neglected,
        most_urgent=[request.status() for request in urgent],
        obstacles=[Obstacle(**row) for row in obstacles],
        last_confirmed={row["store"]: row["at"] for row in confirmed},
        durations=[buckets.get(number, 0) for number in range(len(BOUNDS) + 1)],
        median=times["median"],
        p95=times["p95"],
        late=times["late"],
    )


async def fencing(connection: Connection, path: str, within: str) -> list[str]:
    """The operations whose target overlaps the path, and that are open or keep their fence."""
    return [row["operation_id"] for row in await connection.fetch(SQL["fencing"], path, within)]
