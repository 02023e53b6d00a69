"""The guards on the tables that hold payload, so that the fence binds raw SQL too."""

from __future__ import annotations

from delenda.database.guard.gates import Gate
from delenda.database.guard.triggers import TableGuard
from delenda.model.config_file import LEDGER


def _gate(source: str | None) -> Gate:
    tenant, user, thread = (f"split_part(s.path, '/', {part})" for part in (1, 2, 3))
    # OFFSET keeps this a look-up by key, however few scopes there were when it was planned.
    scope = ", LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s"
    narrowing = (thread, f"coalesce({source}, '')") if source else (thread,)
    return Gate(tenant, user, narrowing, scope, of_owner=True)


# Jobs hold no payload, and must be parked under a fence.
GUARDS = tuple(
    TableGuard(LEDGER, "delenda", f"memory_{table}", (_gate(source),))
    for table, source in {
        "payloads": "r.source_key",
        "sources": "r.source_key",
        "citations": "r.source_key",
        "vectors": None,
        "relations": None,
        "captured": None,
    }.items()
)
