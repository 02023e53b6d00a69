"""The guards on the tables that hold payload, so that the fence binds raw SQL too."""

from __future__ import annotations

from delenda.ledger.guard.triggers import Gate, TableGuard
from delenda.model.config import LEDGER


def _gate(source: str | None) -> Gate:
    def of_scope(expression: str) -> str:
        return f"(SELECT {expression} FROM delenda.memory_scopes s WHERE s.id = r.scope)"

    tenant, user, thread = (f"split_part(s.path, '/', {part})" for part in (1, 2, 3))
    names = f"delenda_guard.covering({tenant}, {user}, {thread}, {source or 'NULL'})"
    return Gate(of_scope(tenant), of_scope(user), of_scope(names if source else f"({names})[1:3]"))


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
