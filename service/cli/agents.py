"""`mcp` and `proxy`, which run beside an agent and need only DELENDA_URL and DELENDA_API_KEY."""

from __future__ import annotations

import sys
from contextlib import aclosing
from typing import Annotated

import typer

from delenda.model.errors import Unavailable
from delenda.service.cli.common import Json, emit, run, say, warn
from delenda.service.cli.worker import stop_signal


def mcp() -> None:
    """Serve one user's memory to an MCP client, over standard input and output."""
    from delenda.service.remote import RemoteMemory
    from delenda.service.telemetry.logs import start_logging

    async def work() -> None:
        async with aclosing(RemoteMemory.from_environment()) as memory:
            from delenda.service.mcp.tools import create_server

            await create_server(lambda _: memory).run_stdio_async()

    start_logging(as_json=not sys.stderr.isatty())
    run(work(), as_json=False)


def proxy(
    upstream: Annotated[str, typer.Option(metavar="URL", help="The provider's base URL.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8081,
    as_json: Json = False,
) -> None:
    """Pass model calls on to a provider, and capture them in one user's memory."""
    from delenda.model.providers import check_base_url
    from delenda.service.api import asgi
    from delenda.service.proxy.local import LocalProxy
    from delenda.service.remote import RemoteMemory
    from delenda.service.telemetry.logs import start_logging

    async def work() -> None:
        stop, base_url = stop_signal(), check_base_url("the upstream", upstream)
        async with (
            aclosing(RemoteMemory.from_environment()) as memory,
            aclosing(LocalProxy(base_url, memory)) as app,
        ):
            try:
                await memory.call("state")  # a bad key is refused now, not at each capture
            except Unavailable as error:
                warn(f"delenda: {error}. Until then calls pass, and nothing is captured.")
            async with asgi.serving(app, "127.0.0.1", port) as url:
                if as_json:
                    emit({"proxy": url})
                else:
                    say(f"Proxy  {url}  (give this to your client as its base URL)")
                await stop.wait()

    start_logging(as_json=as_json or not sys.stderr.isatty())
    run(work(), as_json)
