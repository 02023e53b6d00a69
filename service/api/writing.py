"""Routes for a host's writes: leases, and sources for the memory ledger."""

from __future__ import annotations

from contextlib import suppress
from uuid import UUID

from fastapi import Request

from delenda.ledger import leases
from delenda.model.errors import ConfigError, LeaseLost, StaleGeneration
from delenda.model.memory import IngestJob
from delenda.model.owners import check_tenant
from delenda.model.scope import MemoryScope, Target
from delenda.service.api import bodies
from delenda.service.api.access import Caller, gate_of
from delenda.service.api.limits import SOURCES_PATH
from delenda.service.api.routing import Requester, keyed_router

router = keyed_router("Writing")


@router.post("/v1/leases", status_code=201)
async def take_lease(caller: Requester, body: bodies.NewLease, request: Request) -> bodies.Lease:
    """Wrap writes that no trigger can see: refused when fenced, and awaited by the drain."""
    scope = _scope(request, caller, body.scope)
    lease_id, generation = await leases.take(caller.ledger, scope, body.seconds, body.generation)
    return bodies.Lease(lease_id=str(lease_id), generation=generation, seconds=body.seconds)


@router.post("/v1/leases/{lease_id}/renew", status_code=204)
async def renew_lease(caller: Requester, lease_id: str, body: bodies.Renewal) -> None:
    """Have the lease last this long from now. On `LEASE_LOST`, stop writing."""
    await _extend(caller, lease_id, body.seconds)


@router.delete("/v1/leases/{lease_id}", status_code=204)
async def give_back_lease(caller: Requester, lease_id: str) -> None:
    """End the lease. `LEASE_LOST` says that it had ended already."""
    # Renewing first tells a holder whose lease ran out, as leaving the Python block does.
    await leases.give_back(caller.ledger, await _extend(caller, lease_id, 1), caller.within)


async def _extend(caller: Caller, lease_id: str, seconds: float) -> UUID:
    parsed = None
    with suppress(ValueError):
        parsed = UUID(lease_id)
    if parsed is None or not await leases.renew(caller.ledger, parsed, seconds, caller.within):
        raise LeaseLost(
            "this lease has ended or is unknown; what was written since may have missed a deletion"
        )
    return parsed


@router.post(SOURCES_PATH, status_code=202)
async def ingest_source(caller: Requester, body: bodies.NewSource, request: Request) -> IngestJob:
    """Store a source for a worker to extract. `SOURCE_ID_PURGED` if that ID was deleted."""
    writer = await caller.client.writer(_scope(request, caller, body.scope))
    if body.generation not in (None, writer.generation):
        raise StaleGeneration("this scope was deleted meanwhile; drop what was read before")
    return await writer.ingest(body.text, source_id=body.source_id, origin=body.origin)


def _scope(request: Request, caller: Caller, given: bodies.ScopeFields) -> MemoryScope:
    """A write filed under a tenant that no deletion may name would escape every deletion."""
    scope = given.resolve(caller.key.tenant)
    with suppress(ConfigError):  # a broken file must not stop the host's writes
        check_tenant(Target.for_scope(scope), gate_of(request).runtime.registry.current().mappings)
    return scope
