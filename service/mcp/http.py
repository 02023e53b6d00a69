"""MCP's streamable HTTP transport, in `serve`.

It is stateless: each POST carries a memory key and stands alone, so any server can take it. The
tools call the memory routes of the same application with that key, as `delenda mcp` does from afar.
"""

from __future__ import annotations

import asyncio
from contextlib import aclosing
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

import httpx
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from delenda.service.api.access import authenticator_of, bearer
from delenda.service.api.limits import MAX_SOURCE_BYTES
from delenda.service.remote import RemoteMemory

if TYPE_CHECKING:
    from mcp.server.mcpserver import Context, MCPServer


class StreamableHttp:
    def __init__(self, api: ASGIApp) -> None:
        self._api = api

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        secret = bearer(request)
        (await authenticator_of(request).by_key(request, secret)).require("act as its user")
        if "_server" not in vars(self):
            # The SDK takes a second to import, which would stall every stream of the proxy.
            await asyncio.to_thread(import_module, "delenda.service.mcp.tools")
        # A manager runs once, and with no session to keep, one for each call will do. With a host
        # that is not loopback it leaves the Host header alone: the key is what stops other sites.
        self._server.streamable_http_app(
            stateless_http=True, json_response=True, max_request_body_size=MAX_SOURCE_BYTES, host=""
        )
        manager = self._server.session_manager
        memory = RemoteMemory("http://delenda", secret, httpx.ASGITransport(self._api))
        request.state.memory = memory
        async with aclosing(memory), manager.run():
            await manager.handle_request(scope, receive, send)

    @cached_property
    def _server(self) -> MCPServer:
        from delenda.service.mcp.tools import create_server

        return create_server(_memory_of_call)


def _memory_of_call(context: Context) -> RemoteMemory:
    request = context.request_context.request
    assert isinstance(request, Request)
    memory: RemoteMemory = request.state.memory
    return memory
