"""PostgreSQL roles that may read one tenant's rows of the ledger."""

from __future__ import annotations

from delenda.admin.area import UnboundArea
from delenda.ledger.memory import tenancy


class Roles(UnboundArea):
    async def grant(self, role: str, *, tenant: str | None) -> None:
        """Let an existing role read one tenant's rows or, with None, those that it names."""
        await tenancy.grant_application_role(self._ledger, role, tenant=tenant)

    def tenant_key(self, tenant: str) -> str:
        """What an unbound role sets `delenda.tenant_key` to, in order to see this tenant."""
        return tenancy.tenant_key(self._ledger, tenant)
