"""A worker's /metrics and /healthz."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from delenda.engine.runtime import Runtime
from delenda.model.errors import ConfigError
from delenda.service.api import asgi
from delenda.service.telemetry.metrics import CONTENT_TYPE, scrape

log = logging.getLogger("delenda.probes")

_SHUTDOWN_SECONDS = 1


@asynccontextmanager
async def serving_probes(runtime: Runtime, host: str, port: int | None) -> AsyncIterator[None]:
    """Each answer comes from the worker's event loop, so a hung worker fails its probe."""
    if port is None:
        yield
        return
    try:
        listener = asgi.listen(host, port)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", "not a host name")
        raise ConfigError(
            f"cannot listen on {host}:{port} ({cause}); check --metrics-host and --metrics-port"
        ) from None
    async with asgi.running(_app(runtime), listener, _SHUTDOWN_SECONDS):
        log.info("serving metrics", extra={"host": host, "port": listener.getsockname()[1]})
        yield


def _app(runtime: Runtime) -> Starlette:
    async def health(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def metrics(request: Request) -> Response:
        return Response(await scrape(runtime), media_type=CONTENT_TYPE)

    return Starlette(routes=[Route("/healthz", health), Route("/metrics", metrics)])
