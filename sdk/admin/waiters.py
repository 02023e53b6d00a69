"""The hosts' activities that wait for a request to end."""

from __future__ import annotations

from delenda.admin.area import Area
from delenda.client import Delenda
from delenda.ledger.requests import waiters
from delenda.ledger.requests.sealing import open_travelling_target
from delenda.ledger.requests.waiters import Waiter
from delenda.model.target import Target

__all__ = ["Waiter", "Waiters"]


class Waiters(Area):
    """Those of one Temporal namespace."""

    def __init__(self, client: Delenda, namespace: str) -> None:
        super().__init__(client)
        self._namespace = namespace

    def open_target(self, sealed: str) -> Target:
        return open_travelling_target(self._ledger.keys, sealed)

    async def add(self, operation_id: str, caller: str, token: bytes) -> None:
        await waiters.add(self._ledger, self._namespace, operation_id, caller, token)

    async def ended(self) -> list[Waiter]:
        return await waiters.ended(self._ledger, self._namespace)

    async def remove(self, waiter: Waiter) -> None:
        await waiters.remove(self._ledger, waiter)
