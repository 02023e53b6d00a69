"""Application roles: PostgreSQL roles that may read one tenant's rows of the ledger."""

from __future__ import annotations

from delenda.ledger.ledger import Ledger
from delenda.ledger.memory.pinned_scope import connection
from delenda.model.target import check_id


def tenant_key(ledger: Ledger, tenant: str) -> str:
    """What an unbound application role sets `delenda.tenant_key` to. It cannot be guessed."""
    return ledger.keys.blind("tenant", check_id("tenant", tenant))


async def grant_application_role(ledger: Ledger, role: str, *, tenant: str | None = None) -> None:
    """Let an existing role read the ledger: one tenant's rows, or those its connection names."""
    key = None if tenant is None else tenant_key(ledger, tenant)
    async with connection(ledger) as db:
        await db.execute(
            "SELECT delenda.grant_application_role($1, $2)", check_id("role", role), key
        )
