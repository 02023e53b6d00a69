"""Routes for leases around a host's writes."""

from __future__ import annotations

from delenda.admin.leases import RemoteLeases
from delenda.service.api import bodies
from delenda.service.api.routing import Requester, keyed_router

router = keyed_router("Writing")


@router.post("/v1/leases", status_code=201)
async def take_lease(caller: Requester, body: bodies.NewLease) -> bodies.LeaseGrant:
    """Wrap writes that no trigger can see: refused when fenced, and awaited by the drain."""
    lease_id, generation = await RemoteLeases(caller.client).take(
        body.scope.resolve(caller.key.tenant), body.seconds, body.generation
    )
    return bodies.LeaseGrant(lease_id=str(lease_id), generation=generation, seconds=body.seconds)


@router.post("/v1/leases/{lease_id}/renew", status_code=204)
async def renew_lease(caller: Requester, lease_id: str, body: bodies.Renewal) -> None:
    """Have the lease last this long from now. On `LEASE_LOST`, stop writing."""
    await RemoteLeases(caller.client).renew(lease_id, body.seconds)


@router.delete("/v1/leases/{lease_id}", status_code=204)
async def give_back_lease(caller: Requester, lease_id: str) -> None:
    """End the lease. `LEASE_LOST` says that it had ended already."""
    await RemoteLeases(caller.client).give_back(lease_id)
