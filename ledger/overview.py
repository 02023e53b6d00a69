"""Figures for the console: what is open, what stands in its way, and how long requests take."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from delenda.ledger import requests
from delenda.ledger.handle import Ledger
from delenda.ledger.sql import queries
from delenda.model.status import DeletionStatus

SQL = queries(__file__)

RECENT = timedelta(days=30)
MOST_OVERDUE = 5
BOUNDS = (1, 10, 60, 600, 3600, 86400, 7 * 86400)
"""In seconds. Each bucket of durations ends at one of these, and one more takes the rest."""


@dataclass(frozen=True)
class Obstacle:
    """One cause, with all of the requests that it keeps waiting."""

    store: str | None
    code: str
    hint: str | None
    retryable: bool
    blocking: bool
    requests: int
    overdue: int
    oldest: datetime
    examples: list[str]


@dataclass(frozen=True)
class Overview:
    open: int
    blocked: int
    held: int
    overdue: int
    neglected: int
    """A worker should have moved them over a minute ago."""
    most_overdue: list[DeletionStatus]
    obstacles: list[Obstacle]
    last_confirmed: dict[str, datetime | None]
    """By store, when it last finished its part of a request."""
    durations: list[int]
    """Recent requests by bucket, from acceptance or the end of a grace period to completion."""
    median: float | None
    p95: float | None


async def read(ledger: Ledger, within: str = "") -> Overview:
    """`within` confines the figures to one tenant's path."""
    async with ledger.database.transaction() as connection:
        await connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        (counts,) = await connection.fetch(SQL["counts"], within)
        obstacles = await connection.fetch(SQL["obstacles"], within)
        late = await requests.select(connection, SQL["most_overdue"], within, MOST_OVERDUE)
        confirmed = await connection.fetch(SQL["last_confirmed"], within)
        (times,) = await connection.fetch(SQL["durations"], within, RECENT, BOUNDS)
    buckets = dict(times["buckets"])
    return Overview(
        **counts,
        most_overdue=[request.status() for request in late],
        obstacles=[Obstacle(**row) for row in obstacles],
        last_confirmed={row["store"]: row["at"] for row in confirmed},
        durations=[buckets.get(number, 0) for number in range(len(BOUNDS) + 1)],
        median=times["median"],
        p95=times["p95"],
    )
