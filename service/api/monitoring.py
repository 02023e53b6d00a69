"""Routes about the service itself: health, public keys, metrics and the API's description."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from delenda.model.errors import Forbidden
from delenda.service.api.access import authenticator_of
from delenda.service.api.bodies import Health
from delenda.service.api.routing import Reader, keyed_router
from delenda.service.telemetry import metrics

public = APIRouter(tags=["Service"])
router = keyed_router("Service")


@public.get("/healthz")
async def health() -> Health:
    """The process answers."""
    return Health(status="ok")


@public.get("/readyz")
async def readiness(request: Request) -> Health:
    """The ledger can take a request. Temporal is not needed for that."""
    await request.app.state.readiness.check()
    return Health(status="ok")


@public.get("/.well-known/jwks.json")
async def jwks(request: Request) -> dict[str, Any]:
    """The public keys that verify receipts, retired ones too."""
    return authenticator_of(request).client.jwks()


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(caller: Reader, request: Request) -> Response:
    """For Prometheus. The figures cover every tenant, so the key must not be bound to one."""
    if caller.key.tenant is not None:
        raise Forbidden("metrics concern every tenant, and this key is bound to one")
    body = await metrics.scrape(authenticator_of(request).runtime)
    return Response(body, media_type=metrics.CONTENT_TYPE)


@router.get("/openapi.json")
async def describe_api(caller: Reader, request: Request) -> dict[str, Any]:
    """This document."""
    document: dict[str, Any] = request.app.openapi()
    return document
