"""What surrounds every page: a time limit, and an answer to errors that keeps the navigation."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from delenda.model.errors import DelendaError, Unavailable
from delenda.service.api.problems import Refusal, as_refusal
from delenda.service.console.rendering import ROOT, refusal_page
from delenda.service.console.visits import drop_cookie

LEDGER_SECONDS: float = 10
"""For a session's lookup, which comes first and so is what a frozen ledger stops."""
PAGE_SECONDS: float = 30
"""For a whole page, whose figures take longer during a large import."""


class Detour(Exception):
    """Answer with this instead of what was asked for."""

    def __init__(self, response: Response) -> None:
        self.response = response


@asynccontextmanager
async def promptly(seconds: float | None = None) -> AsyncIterator[None]:
    """Give up on a ledger that does not answer. Only what changes no request may be cut short."""
    seconds = seconds or LEDGER_SECONDS
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Unavailable(
            f"the ledger did not answer within {seconds:g} s; check its database"
        ) from None


class _PatientRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def surrounded(request: Request) -> Response:
            try:
                response = await self.run(request, handle)
            except Detour as detour:
                return detour.response
            except (DelendaError, Refusal, RequestValidationError) as error:
                response = refusal_page(as_refusal(error), getattr(request.state, "visit", None))
            if getattr(request.state, "visit", None) and request.state.visit.notice:
                drop_cookie(request, response, "notice")
            return response

        return surrounded

    async def run(
        self, request: Request, handle: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        return await handle(request)


class _Route(_PatientRoute):
    async def run(
        self, request: Request, handle: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if request.method != "GET":
            return await handle(request)
        async with promptly(PAGE_SECONDS):
            return await handle(request)


def console_router(prefix: str = "", *, calls_stores: bool = False) -> APIRouter:
    """Routes under the console's root. Their pages must be prompt, unless they call the stores."""
    route_class = _PatientRoute if calls_stores else _Route
    return APIRouter(prefix=ROOT + prefix, include_in_schema=False, route_class=route_class)
