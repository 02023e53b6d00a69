"""Leases by ID, for a holder in another process, who renews and ends them by separate calls."""

from __future__ import annotations

from contextlib import suppress
from uuid import UUID

from delenda.admin.area import Area
from delenda.lease import check_seconds
from delenda.ledger import leases
from delenda.model.errors import LeaseLost
from delenda.model.target import MemoryScope


class RemoteLeases(Area):
    async def take(
        self, scope: MemoryScope, seconds: float, generation: int | None
    ) -> tuple[UUID, int]:
        """The new lease's ID, and the scope's generation."""
        self._authority.require_writable(self._runtime, scope, named=True)
        return await leases.take(self._ledger, scope, check_seconds(seconds), generation)

    async def renew(self, lease_id: str, seconds: float) -> None:
        """Have the lease last this long from now. Raises LeaseLost if it has ended."""
        parsed = None
        with suppress(ValueError):
            parsed = UUID(lease_id)
        within = self._authority.within
        if not (
            parsed and await leases.renew(self._ledger, parsed, check_seconds(seconds), within)
        ):
            raise LeaseLost(
                "this lease has ended or is unknown; "
                "what was written since may have missed a deletion"
            )

    async def give_back(self, lease_id: str) -> None:
        # Renewing first tells a holder whose lease ran out, as leaving the Python block does.
        await self.renew(lease_id, 1)
        await leases.give_back(self._ledger, UUID(lease_id), self._authority.within)
