"""Running the API and the console in the caller's event loop."""

from __future__ import annotations

import asyncio
import errno
import secrets
import socket
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import uvicorn

from delenda.activities.runtime import Runtime
from delenda.ledger import api_keys
from delenda.ledger.handle import Ledger
from delenda.model.errors import ConfigError
from delenda.model.settings import Settings
from delenda.service.api.app import create_app

SHUTDOWN_SECONDS = 15

_CONNECTIONS = 20


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's to handle."""
        yield


@asynccontextmanager
async def serving(settings: Settings, *, host: str = "127.0.0.1", port: int) -> AsyncIterator[str]:
    """Serve for as long as the block lasts, and yield the base URL. Port 0 takes a free one.

    On leaving the block, calls under way get time to finish.
    """
    async with aclosing(await Runtime.open(settings, connections=_CONNECTIONS)) as runtime:
        config = uvicorn.Config(
            create_app(runtime),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        with _listen(host, port) as listener:
            url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            server = _Server(config)
            running = asyncio.create_task(server.serve([listener]))
            try:
                while not (server.started or running.done()):
                    await asyncio.sleep(0.01)
                if running.done():
                    running.result()
                yield url
            finally:
                server.should_exit = True
                await running


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # to a socket, that would mean every address
        raise ConfigError("the host is blank; give an address such as 127.0.0.1")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ConfigError(f"port {port} on {host} is taken; choose another port") from None
        raise ConfigError(f"cannot listen on {host} port {port}; check both") from None
    # Connections inherit it. Without it, a body waits for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def dev_key(ledger: Ledger, path: Path) -> str:
    """The operator key kept in that file, made afresh if it is missing or revoked."""
    with suppress(FileNotFoundError, UnicodeDecodeError):
        secret = path.read_text().strip()
        if await api_keys.find(ledger, secret):
            path.chmod(0o600)
            return secret
    taken = any(key.name == "dev" for key in await api_keys.in_force(ledger))
    name = f"dev-{secrets.token_hex(3)}" if taken else "dev"
    _, secret = await api_keys.create(ledger, name, "operator", by="delenda dev")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:  # mode 0600
        draft.write(secret + "\n")
    Path(draft.name).replace(path)
    return secret
