"""What every route that needs a key has in common."""

from __future__ import annotations

import json
from collections.abc import Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Path, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from delenda.model.errors import InvalidInput
from delenda.service.api.access import Action, Caller, authenticator_of, bearer
from delenda.service.api.problems import Refusal

_BEARER = HTTPBearer(auto_error=False, scheme_name="ApiKey")


class _KeyedRoute(APIRoute):
    """Checks the key before the body is read, and refuses input that would be half ignored."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def checked(request: Request) -> Response:
            request.state.caller = await authenticator_of(request).by_key(request, bearer(request))
            query = request.query_params
            if query and not self.dependant.query_params:
                raise InvalidInput("this route takes no query string")
            if len(query.multi_items()) > len(query):
                raise InvalidInput("a query parameter is given twice; give each once")
            if body := await request.body():
                if self.body_field is None and body.strip() != b"{}":
                    raise InvalidInput("this route takes no body")
                _check_json(request.headers.get("content-type", ""), body)
            return await handle(request)

        return checked


def keyed_router(tag: str) -> APIRouter:
    return APIRouter(route_class=_KeyedRoute, tags=[tag], dependencies=[Security(_BEARER)])


def _check_json(content_type: str, body: bytes) -> None:
    if content_type.partition(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "UNSUPPORTED_MEDIA_TYPE", "send `Content-Type: application/json`")
    try:
        json.loads(body, object_pairs_hook=_refuse_repeats)
    except InvalidInput:
        raise
    except (ValueError, RecursionError):
        raise InvalidInput("the body is not valid JSON in UTF-8") from None


def _refuse_repeats(pairs: list[tuple[str, object]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise InvalidInput("a field is given twice; give each once")


def _allowed_to(action: Action) -> Any:
    async def allowed(request: Request) -> Caller:
        caller: Caller = request.state.caller
        caller.require(action)
        return caller

    return Depends(allowed)


Reader = Annotated[Caller, _allowed_to("read")]
Requester = Annotated[Caller, _allowed_to("request")]
Operator = Annotated[Caller, _allowed_to("operate")]
Acknowledger = Annotated[Caller, _allowed_to("acknowledge")]
MemoryUser = Annotated[Caller, _allowed_to("use memory")]
MemoryReader = Annotated[Caller, _allowed_to("read memory")]


def idempotency_keys(request: Request) -> set[str]:
    """Each value of the header. Starlette would read only the first, and as Latin-1."""
    try:
        return {value.decode() for name, value in request.headers.raw if name == b"idempotency-key"}
    except UnicodeDecodeError:
        raise InvalidInput("Idempotency-Key is not UTF-8; send it in the body instead") from None


async def _from_path(operation_id: Annotated[str, Path(description="Percent-encoded.")]) -> str:
    try:
        return unquote(operation_id, errors="strict")
    except UnicodeDecodeError:
        raise InvalidInput("the operation ID must be percent-encoded UTF-8") from None


OperationId = Annotated[str, Depends(_from_path)]


def path_of(operation_id: str) -> str:
    segment = quote(operation_id, safe="")
    if segment in (".", ".."):
        segment = segment.replace(".", "%2E")
    return f"/v1/deletions/{segment}"
