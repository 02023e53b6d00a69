"""`serve`: the HTTP API and the console."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from delenda.service.cli.common import Json, emit, run, say
from delenda.service.cli.worker import stop_signal


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8080,
    as_json: Json = False,
) -> None:
    """Serve the HTTP API, the console, MCP and the provider proxy until stopped."""
    from delenda.model.environment import find_environment
    from delenda.service.api.server import serving
    from delenda.service.telemetry.logs import start_logging
    from delenda.stores.registry import Registry

    async def work() -> None:
        stop, environment = stop_signal(), find_environment()
        Registry(
            environment
        ).current()  # a bad configuration is refused now, not at the first request
        async with serving(environment, host=host, port=port) as url:
            if as_json:
                emit({"api": url, "console": f"{url}/console"})
            else:
                say(f"API      {url}\nConsole  {url}/console")
            await stop.wait()

    start_logging(as_json=as_json or not sys.stderr.isatty())
    run(work(), as_json)
