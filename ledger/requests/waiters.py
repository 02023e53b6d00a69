"""The task tokens of hosts' activities that wait for a request to end.

A token is sealed, since it holds the host's workflow ID, which may name the person.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import repository
from delenda.model.status import DeletionStatus

SQL = queries(__file__)


@dataclass(frozen=True)
class Waiter:
    status: DeletionStatus
    token: bytes = field(repr=False)
    key: bytes
    sealed_token: bytes


async def add(ledger: Ledger, namespace: str, operation_id: str, caller: str, token: bytes) -> None:
    """A caller's later attempt replaces its earlier one."""
    key = ledger.keys.digest("waiter", namespace, caller)
    sealed = ledger.keys.seal(token, f"waiter/{key.hex()}")
    async with ledger.database.connection() as connection:
        await connection.execute(SQL["add"], key, namespace, operation_id, sealed)


async def ended(ledger: Ledger, namespace: str) -> list[Waiter]:
    """Some of the waiters whose requests have ended."""
    async with ledger.database.connection() as connection:
        rows = await connection.fetch(SQL["ended"], namespace)
        if not rows:
            return []
        requests = await repository.named(connection, [row["operation_id"] for row in rows])
    statuses = {
        request.operation_id: request.status() for request in requests if not request.is_open
    }
    return [
        Waiter(
            statuses[operation_id], ledger.keys.unseal(sealed, f"waiter/{key.hex()}"), key, sealed
        )
        for key, operation_id, sealed in rows
        if operation_id in statuses
    ]


async def remove(ledger: Ledger, waiter: Waiter) -> None:
    """Unless a later attempt has replaced it."""
    async with ledger.database.connection() as connection:
        await connection.execute(SQL["remove"], waiter.key, waiter.sealed_token)
