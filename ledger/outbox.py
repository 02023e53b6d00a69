"""The completion webhook's outbox. A trigger queues each receipt as it is stored."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import repository
from delenda.model.request import Request

SQL = queries(__file__)


@dataclass(frozen=True, slots=True)
class Delivery:
    request: Request
    run: int
    queued_at: datetime
    attempt: int
    receipt: str


async def adopt(ledger: Ledger) -> None:
    """Mark the newly queued as owed to a webhook. From then on they go only when taken."""
    await _execute(ledger, "adopt")


async def drop_unwanted(ledger: Ledger, after_seconds: float) -> None:
    """Drop what no worker with a webhook has adopted in that time."""
    await _execute(ledger, "drop_unwanted", after_seconds)


async def claim(ledger: Ledger, most: int, seconds: float) -> list[Delivery]:
    """The deliveries that have been due longest. Nobody else gets them for `seconds`."""
    async with ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["claim"], most, seconds)
        if not rows:
            return []
        ids = [row["request_id"] for row in rows]
        found = await repository.with_ids(connection, ids)
    by_id = {request.id: request for request in found}
    return [
        Delivery(by_id[r["request_id"]], r["run"], r["queued_at"], r["attempts"], r["jws"])
        for r in rows
    ]


async def taken(ledger: Ledger, delivery: Delivery) -> None:
    await _execute(ledger, "taken", delivery.request.id, delivery.run)


async def postpone(ledger: Ledger, delivery: Delivery, seconds: float) -> None:
    await _execute(ledger, "postpone", delivery.request.id, delivery.run, delivery.attempt, seconds)


async def _execute(ledger: Ledger, query: str, *arguments: object) -> None:
    async with ledger.database.connection() as connection:
        await connection.execute(SQL[query], *arguments)
