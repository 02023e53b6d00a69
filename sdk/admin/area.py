"""The one place where administration reaches into a client."""

from __future__ import annotations

from delenda.client import Delenda


class Area:
    """Shares a client's connections, actor and tenant."""

    def __init__(self, client: Delenda) -> None:
        self._runtime = client._runtime
        self._ledger = client._ledger
        self._authority = client._authority
        self._operator = client._operator
        self._dispatcher = client._dispatcher
        self._find = client._find


class UnboundArea(Area):
    """An area that concerns every tenant."""

    def __init__(self, client: Delenda) -> None:
        super().__init__(client)
        self._authority.require_unbound()
