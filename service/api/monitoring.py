"""Routes about the service itself: health, public keys, metrics and the API's description."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from delenda.ledger.handle import Ledger
from delenda.ledger.migrate import LEDGER_SCHEMA
from delenda.model.errors import ConfigError, Forbidden, Unavailable
from delenda.service import metrics
from delenda.service.api.access import gate_of
from delenda.service.api.bodies import Health
from delenda.service.api.routing import Reader, keyed_router

READY_SECONDS = 3

public = APIRouter(tags=["Service"])
router = keyed_router("Service")


class Readiness:
    """Callers who ask at once share one look, so that probes cannot use up the connections."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._looking: asyncio.Task[None] | None = None

    async def check(self) -> None:
        if self._looking is None or self._looking.done():
            self._looking = asyncio.create_task(self._look())
        await asyncio.shield(self._looking)

    async def _look(self) -> None:
        try:
            async with asyncio.timeout(READY_SECONDS), self._ledger.database.connection() as db:
                await LEDGER_SCHEMA.require(db, "the ledger")
                if await db.fetchval("SHOW transaction_read_only") == "on":
                    raise Unavailable("the ledger is read-only; connect to its primary")
        except TimeoutError:
            raise Unavailable(f"the ledger did not answer within {READY_SECONDS} s") from None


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
    return gate_of(request).ledger.keys.jwks()


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(caller: Reader, request: Request) -> Response:
    """For Prometheus. The figures cover every tenant, so the key must not be bound to one."""
    if caller.key.tenant is not None:
        raise Forbidden("metrics concern every tenant, and this key is bound to one")
    journal = False
    with suppress(ConfigError):
        journal = gate_of(request).runtime.registry.current().config.journal is not None
    body = await metrics.exposition(caller.ledger, journal=journal)
    return Response(body, media_type=metrics.CONTENT_TYPE)


@router.get("/openapi.json")
async def describe_api(caller: Reader, request: Request) -> dict[str, Any]:
    """This document."""
    document: dict[str, Any] = request.app.openapi()
    return document
