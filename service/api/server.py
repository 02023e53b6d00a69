"""Running the API and the console in the caller's event loop."""

from __future__ import annotations

import secrets
import tempfile
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path

from delenda.admin.api_keys import ApiKeys
from delenda.client import Delenda
from delenda.engine.runtime import Runtime
from delenda.model.environment import Environment
from delenda.service.api import asgi
from delenda.service.api.app import create_app

_CONNECTIONS = 20


@asynccontextmanager
async def serving(
    environment: Environment, *, host: str = "127.0.0.1", port: int
) -> AsyncIterator[str]:
    """Serve for as long as the block lasts, and yield the base URL. Port 0 takes a free one.

    On leaving the block, calls under way get time to finish.
    """
    async with aclosing(await Runtime.open(environment, connections=_CONNECTIONS)) as runtime:
        app = create_app(runtime)
        async with aclosing(app.state.proxy), asgi.serving(app, host, port) as url:
            yield url


async def dev_key(client: Delenda, path: Path) -> str:
    """The operator key kept in that file, made afresh if it is missing or revoked."""
    keys = ApiKeys(client.acting_as("delenda dev"))
    with suppress(FileNotFoundError, UnicodeDecodeError):
        secret = path.read_text().strip()
        if await keys.find(secret):
            path.chmod(0o600)
            return secret
    taken = any(key.name == "dev" for key in await keys.in_force())
    name = f"dev-{secrets.token_hex(3)}" if taken else "dev"
    _, secret = await keys.create(name, "operator")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:  # mode 0600
        draft.write(secret + "\n")
    Path(draft.name).replace(path)
    return secret
