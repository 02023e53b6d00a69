"""The proxy on the caller's own machine. Delenda's server is sent the new turns and nothing else.

The server drops an exchange that began before a deletion, so it must be told when that was, by its
own clock. It is asked for the time only after the reply, and the time that has passed here is taken
off. That errs early, however slow the server is, and so can only drop too much.
"""

from __future__ import annotations

import time
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from prometheus_client import make_asgi_app
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from delenda.model.errors import Forbidden
from delenda.service.api.problems import as_refusal
from delenda.service.proxy.captures import Captures
from delenda.service.proxy.relay import Relay
from delenda.service.proxy.turns import Turns
from delenda.service.remote import RemoteMemory

METRICS_PATH = "/delenda/metrics"

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class LocalProxy:
    def __init__(self, upstream: str, memory: RemoteMemory) -> None:
        self._upstream = upstream
        self._memory = memory
        self._relay = Relay()
        self._captures = Captures()
        self._metrics = make_asgi_app()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            _refuse_web_pages(Request(scope))
            handle = self._metrics if scope["path"] == METRICS_PATH else self._forward
            await handle(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            await as_refusal(error).response()(scope, receive, send)

    async def aclose(self) -> None:
        await self._captures.aclose()
        await self._relay.aclose()

    async def _forward(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The steady clock stops while a laptop sleeps, and the other can be set back.
        steady, wall = time.monotonic(), time.time()
        copy = await self._relay.forward(
            scope, receive, send, base_url=self._upstream, path=scope["raw_path"].decode("ascii")
        )
        if copy is None:
            return

        async def store(turns: Turns) -> bool:
            where = {} if copy.thread is None else {"scope": {"thread": copy.thread}}
            now = datetime.fromisoformat((await self._memory.call("state", **where))["at"])
            passed = max(time.monotonic() - steady, time.time() - wall)
            captured = await self._memory.call(
                "capture",
                **vars(turns),
                began_at=(now - timedelta(seconds=passed)).isoformat(),
                **where,
            )
            return captured["job"] is not None

        self._captures.start(copy, store)


def _refuse_web_pages(request: Request) -> None:
    """The proxy asks for no key, so any site that the user visits could write to their memory."""
    origin = request.headers.get("origin", "")
    from_the_web = origin.startswith(("http:", "https:"))
    if origin == "null" or (from_the_web and urlsplit(origin).hostname not in _LOOPBACK):
        raise Forbidden("the local proxy takes no calls from web pages on other hosts")
