"""The proxy in `serve`: a memory key goes in, and the operator's provider key goes out."""

from __future__ import annotations

import asyncio
import re

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from delenda.admin.providers import Providers
from delenda.admin.scoped_memory import ScopedMemory
from delenda.model.errors import NotFound, Unavailable
from delenda.service.api import limits
from delenda.service.api.access import Authenticator, bearer, require_role
from delenda.service.api.problems import as_refusal
from delenda.service.proxy.captures import Captures
from delenda.service.proxy.relay import CAPTURED_PATHS, Relay
from delenda.service.proxy.turns import Turns

ROOT = "/proxy/"

_PATH = re.compile(rf"{ROOT}([\w-]+)((?:/v1)?(/.*))")
# The provider's key can also reach files, batches and stored replies, which are all users'.
_OFFERED = {
    *(("POST", path) for path in CAPTURED_PATHS),
    ("POST", "/messages/count_tokens"),
    ("POST", "/responses/input_tokens"),
    ("GET", "/models"),
}
# Credentials, and what would choose among the operator's accounts.
_WITHHELD = (
    *(b"authorization", b"x-api-key", b"api-key", b"cookie", b"set-cookie"),
    *(b"openai-organization", b"openai-project", b"forwarded", b"x-forwarded-host"),
)


class HostedProxy:
    """Plain ASGI, apart from the API's routes, whose limits and headers do not suit a stream."""

    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator
        self._providers = Providers(authenticator.client)
        self._relay = Relay(withheld=_WITHHELD)
        self._captures = Captures()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._forward(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            await as_refusal(error).response()(scope, receive, send)

    async def aclose(self) -> None:
        await self._captures.aclose()
        await self._relay.aclose()

    async def _forward(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, match = Request(scope), _PATH.fullmatch(scope["raw_path"].decode("ascii"))
        if match is None or (scope["method"], match[3]) not in _OFFERED:
            raise NotFound(
                "the proxy offers /chat/completions, /responses, /messages and /models, "
                "under /proxy/PROVIDER/v1"
            )
        header, scheme, secret = b"authorization", "Bearer ", bearer(request)
        if not secret:
            header, scheme, secret = b"x-api-key", "", request.headers.get("x-api-key", "")
        try:
            async with asyncio.timeout(limits.MAX_CALL_SECONDS):
                admitted = await self._providers.admit(secret, match[1])
        except TimeoutError:
            raise Unavailable("the ledger took too long to check the key; try again") from None
        if admitted is None:
            raise self._authenticator.failure(request, secret)
        self._authenticator.count_call(admitted.key_id)
        require_role(admitted.role, "act as its user")
        if admitted.upstream is None:
            raise NotFound("no provider has that name; GET /v1/providers lists them")

        copy = await self._relay.forward(
            scope,
            receive,
            send,
            base_url=admitted.upstream.url,
            path=match[2],
            credentials=[(header, f"{scheme}{admitted.upstream.key}".encode())],
        )
        # Only now, so that no reply waits for the file.
        self._authenticator.read_settings(self._authenticator.runtime)
        if copy is None:
            return

        async def store(turns: Turns) -> bool:
            caller = self._authenticator.caller(admitted.key())
            memory = ScopedMemory(caller.client, caller.own_scope(copy.thread))
            return await memory.capture(**vars(turns), began_at=admitted.at) is not None

        self._captures.start(copy, store)
