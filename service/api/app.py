"""The ASGI application: the API, the console, MCP, the proxy, and what surrounds every call."""

from __future__ import annotations

import asyncio
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from delenda.admin.readiness import Readiness
from delenda.engine.runtime import Runtime
from delenda.model.errors import Unavailable
from delenda.service.api import (
    brakes,
    certificates,
    deletions,
    leases,
    limits,
    memory,
    monitoring,
    problems,
    sources,
)
from delenda.service.api.access import Authenticator
from delenda.service.console import rendering, site
from delenda.service.mcp.http import StreamableHttp
from delenda.service.proxy import hosted

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_PROBLEM = {
    "description": "A problem, as in RFC 9457. Branch on its `code`.",
    "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


class _App(FastAPI):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        proxied = scope.get("path", "").startswith(hosted.ROOT)
        await (self.state.proxy if proxied else super().__call__)(scope, receive, send)

    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["schemas"]["Problem"] = problems.Problem.model_json_schema()
        return document


def create_app(runtime: Runtime) -> FastAPI:
    app = _App(
        title="Delenda",
        version="1",
        summary="Delete a person's data from every store, keep it from coming back, and prove it.",
        openapi_url=None,
        redirect_slashes=False,
        responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _refuse, RequestValidationError: _refuse},
        # FastAPI's own spans and log records would carry URLs and the text of errors.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.authenticator = Authenticator(runtime)
    app.state.readiness = Readiness(app.state.authenticator.client)
    app.state.proxy = hosted.HostedProxy(app.state.authenticator)
    app.add_middleware(_Surroundings)
    for router in (
        deletions.router,
        certificates.router,
        brakes.router,
        leases.router,
        sources.router,
        memory.router,
        monitoring.router,
        monitoring.public,
        *site.ROUTERS,
    ):
        app.include_router(router)
    app.router.routes.append(Route("/mcp", StreamableHttp(app), methods=["POST"]))
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    refusal = problems.as_refusal(error)
    if request.scope["path"].startswith(rendering.ROOT):
        return rendering.refusal_page(refusal)
    return refusal.response()


class _Surroundings:
    """Limits, security headers, and an answer to every error, whose text goes no further."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Route on the path as it was sent: once decoded, a slash in an ID would divide it.
        scope["path"] = scope["raw_path"].decode("ascii")
        answering = False

        async def with_headers(message: Message) -> None:
            nonlocal answering
            if message["type"] == "http.response.start":
                answering = True
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Content-Security-Policy", _POLICY)
            await send(message)

        try:
            await self._in_time(scope, limits.bounded(scope, receive), with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = await _refuse(Request(scope), error)
            if not answering:
                await response(scope, receive, with_headers)

    async def _in_time(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with asyncio.timeout(limits.MAX_CALL_SECONDS):
                await self._app(scope, receive, send)
        except TimeoutError:
            raise Unavailable(
                "the call took too long, and may or may not have had its effect; repeat it"
            ) from None
