"""Running an ASGI application in the caller's event loop. The worker's probes use this too."""

from __future__ import annotations

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp

from delenda.model.errors import ConfigError

SHUTDOWN_SECONDS = 15


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's to handle."""
        yield


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family)
    # Connections inherit it. Without it, a body waits for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def running(
    app: ASGIApp, listener: socket.socket, shutdown_seconds: int
) -> AsyncIterator[None]:
    """Serve for as long as the block lasts, then give calls time to finish and close the socket."""
    with listener:
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=shutdown_seconds,
        )
        server = _Server(config)
        task = asyncio.create_task(server.serve([listener]))
        try:
            while not (server.started or task.done()):
                await asyncio.sleep(0.01)
            if task.done():
                task.result()
            yield
        finally:
            server.should_exit = True
            await task


@asynccontextmanager
async def serving(app: ASGIApp, host: str, port: int) -> AsyncIterator[str]:
    """As `running`, on an address that a user gave. Yields the base URL."""
    listener = _listen_or_explain(host, port)
    async with running(app, listener, SHUTDOWN_SECONDS):
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def _listen_or_explain(host: str, port: int) -> socket.socket:
    if not host.strip():  # to a socket, that would mean every address
        raise ConfigError("the host is blank; give an address such as 127.0.0.1")
    try:
        return listen(host, port)
    except (OSError, OverflowError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ConfigError(f"port {port} on {host} is taken; choose another port") from None
        raise ConfigError(f"cannot listen on {host} port {port}; check both") from None
