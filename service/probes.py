"""A worker's /metrics and /healthz."""

from __future__ import annotations

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from delenda.activities.runtime import Runtime
from delenda.model.errors import ConfigError
from delenda.service.metrics import CONTENT_TYPE, exposition

log = logging.getLogger("delenda.probes")

_SECONDS = 10


@asynccontextmanager
async def serving_probes(runtime: Runtime, host: str, port: int | None) -> AsyncIterator[None]:
    """Each answer comes from the worker's event loop, so a hung worker fails its probe."""
    if port is None:
        yield
        return
    try:
        server = _Server(runtime, host, port)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", "not a host name")
        raise ConfigError(
            f"cannot listen on {host}:{port} ({cause}); check --metrics-host and --metrics-port"
        ) from None
    with server:
        Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        log.info("serving metrics", extra={"host": host, "port": server.server_address[1]})
        try:
            yield
        finally:
            await asyncio.to_thread(server.shutdown)


class _Server(ThreadingHTTPServer):
    def __init__(self, runtime: Runtime, host: str, port: int) -> None:
        self.runtime, self.loop = runtime, asyncio.get_running_loop()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)

    async def answer(self, path: str) -> tuple[HTTPStatus, bytes]:
        if path == "/healthz":
            return HTTPStatus.OK, b"ok\n"
        if path != "/metrics":
            return HTTPStatus.NOT_FOUND, b"try /metrics or /healthz\n"
        journal = False
        with suppress(ConfigError):  # the blocked requests show that
            journal = self.runtime.registry.current().config.journal is not None
        return HTTPStatus.OK, await exposition(self.runtime.ledger, journal=journal)

    def handle_error(self, request: object, client_address: object) -> None:
        log.warning("a probe or scrape was not answered", exc_info=True)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = _SECONDS

    def do_GET(self) -> None:
        answer = self.server.answer(self.path.partition("?")[0])
        status, body = asyncio.run_coroutine_threadsafe(answer, self.server.loop).result(_SECONDS)
        self.send_response(status)
        self.send_header("Content-Type", CONTENT_TYPE)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The default writes plain text among the JSON logs."""
