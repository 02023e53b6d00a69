"""The model providers of the hosted proxy."""

from __future__ import annotations

from delenda.admin.area import UnboundArea
from delenda.ledger import providers
from delenda.ledger.providers import Admission
from delenda.model.providers import Provider


class Providers(UnboundArea):
    async def add(self, name: str, url: str, key: str) -> Provider:
        return await providers.add(self._ledger, name, url, key, by=self._authority.actor)

    async def in_force(self) -> list[Provider]:
        return await providers.in_force(self._ledger)

    async def revoke(self, name: str) -> None:
        await providers.revoke(self._ledger, name, by=self._authority.actor)

    async def admit(self, secret: str, name: str) -> Admission | None:
        """An API key and the provider that it asks for. None: the key is not in force."""
        return await providers.admit(self._ledger, secret, name)
