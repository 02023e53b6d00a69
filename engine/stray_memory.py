"""Reporting and purging memory that no deletion can name.

Where a mapping records no tenant, a deletion must be for the tenant "default". Memory under any
other tenant, stored before that mapping was added or by an earlier release, is out of its reach.
A request cannot take it: the mapping would read acme's u1 as the default tenant's u1.
"""

from __future__ import annotations

from delenda.engine.runtime import Runtime
from delenda.ledger.memory import strays
from delenda.ledger.memory.strays import Strays
from delenda.model.errors import DelendaError, InvalidInput
from delenda.model.owners import accepts_only_default_tenant
from delenda.model.status import Finding
from delenda.model.target import Target


async def findings(runtime: Runtime) -> list[Finding]:
    if not accepts_only_default_tenant(runtime.registry.current().mappings):
        return []
    store = runtime.ledger_store.name
    try:
        found = await strays.count(runtime.ledger)
    except DelendaError as error:
        return [Finding(level="error", code=error.code, store=store, message=str(error))]
    if not found.scopes:
        return []
    message = (
        f"{found.records:,} record(s) and {found.sources:,} source(s) in {found.scopes:,} scope(s) "
        "are under a tenant that no deletion can name; map the tenant, or run "
        "`delenda purge-stray-memory`"
    )
    return [Finding(level="error", code="STRAY_MEMORY", store=store, message=message)]


async def purge(runtime: Runtime, target: Target | None, *, dry_run: bool) -> Strays:
    """Purge the stray memory of one tenant or user, or with no target all of it."""
    if not accepts_only_default_tenant(runtime.registry.current().mappings) or (
        target and target.tenant == "default"
    ):
        raise InvalidInput("a deletion can name this memory, so use `delenda delete`")
    within = runtime.ledger.path(target) if target else ""
    return await (strays.count if dry_run else strays.purge)(runtime.ledger, within)
