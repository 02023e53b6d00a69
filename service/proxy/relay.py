"""Passing one call to the provider, and its reply back, byte for byte.

The request is read whole and sent on. Each chunk of the reply goes to the caller as it arrives, and
into a copy. Nothing is parsed here: the copy is handed over once the reply has ended.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from http.cookiejar import CookieJar
from typing import Literal, get_args
from urllib.parse import unquote

import httpx
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from delenda.model.errors import InvalidInput
from delenda.model.target import check_id
from delenda.service.api import limits
from delenda.service.api.problems import Refusal

log = logging.getLogger("delenda.proxy")

MAX_REQUEST_BYTES = 32 * 1024 * 1024
MAX_COPY_BYTES = 32 * 1024 * 1024
CONNECT_SECONDS = 10
SILENCE_SECONDS = 600
MAX_CALL_SECONDS = 3600

CAPTURED_PATHS = ("/chat/completions", "/responses", "/messages")

Headers = list[tuple[bytes, bytes]]
Mode = Literal["off", "user", "both"]

_HOP_BY_HOP = {
    *(b"connection", b"keep-alive", b"proxy-authenticate", b"proxy-authorization"),
    *(b"proxy-connection", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
}
_WRITTEN_AFRESH = {b"host", b"content-length", b"expect"}
_OURS = (b"delenda-", b"x-delenda-")
_READABLE_CODINGS = (b"gzip", b"deflate", b"identity")


@dataclass
class Copy:
    """What `capture` is given of an exchange, as it was on the wire."""

    mode: Mode
    thread: str | None = field(repr=False)
    request: bytes = field(repr=False)
    reply: bytearray | None = field(repr=False)
    """None if it is not wanted, or grew past the limit."""
    content_type: str = ""
    content_encoding: str = ""

    def extend(self, chunk: bytes) -> None:
        if self.reply is not None:
            self.reply += chunk
            if len(self.reply) > MAX_COPY_BYTES:
                self.reply = None


class _NoCookies(CookieJar):
    def extract_cookies(self, *_: object) -> None:
        """A provider's cookies are its caller's to keep."""


class Relay:
    def __init__(self, *, withheld: Collection[bytes] = ()) -> None:
        """`withheld` names headers that pass in neither direction."""
        self._not_sent = {*withheld, *_WRITTEN_AFRESH}
        self._not_returned = {*withheld, b"date"}  # the server writes its own

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            cookies=_NoCookies(),
            timeout=httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=100),
        )

    async def aclose(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    async def forward(
        self,
        scope: Scope,
        receive: Receive,
        send: Send,
        *,
        base_url: str,
        path: str,
        credentials: Iterable[tuple[bytes, bytes]] = (),
    ) -> Copy | None:
        """Relay the call. Return a copy if the provider took it and there is something to capture.

        Raises only while nothing has been sent. If the provider breaks off later, the reply is left
        unfinished, so that the caller sees a broken connection and not a short answer.
        """
        headers, mode, thread = _read_headers(_end_to_end(scope["headers"], self._not_sent))
        url = _join(base_url, path, scope["query_string"])
        body = await _body(limits.bounded(scope, receive, MAX_REQUEST_BYTES))
        copy = None
        if mode != "off" and scope["method"] == "POST" and path.endswith(CAPTURED_PATHS):
            copy = Copy(mode, thread, body, bytearray() if mode == "both" else None)
            if mode == "both":
                headers = [_only_readable_codings(header) for header in headers]
        # Not `build_request`, which would add headers of its own.
        request = httpx.Request(
            scope["method"], url, headers=[*headers, *credentials], content=body
        )
        reply = None
        try:
            async with asyncio.timeout(MAX_CALL_SECONDS) as deadline:
                watcher = asyncio.create_task(_end_on_disconnect(receive, deadline))
                try:
                    reply = await self._client.send(request, stream=True)
                    await self._pass_back(reply, send, copy)
                finally:
                    watcher.cancel()
        except (httpx.TransportError, TimeoutError) as error:
            if reply is None:
                raise _no_answer(error) from None
            if isinstance(error, httpx.TransportError):
                log.warning("a provider broke off its reply", extra={"code": type(error).__name__})
        finally:
            if reply is not None:
                await reply.aclose()
        return copy if reply.is_success else None

    async def _pass_back(self, reply: httpx.Response, send: Send, copy: Copy | None) -> None:
        lowered = [(name.lower(), value) for name, value in reply.headers.raw]
        headers = _end_to_end(lowered, self._not_returned)
        await send({"type": "http.response.start", "status": reply.status_code, "headers": headers})
        if copy:
            copy.content_type = reply.headers.get("content-type", "").lower()
            copy.content_encoding = reply.headers.get("content-encoding", "").lower()
        async for chunk in reply.aiter_raw():
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
            if copy:
                copy.extend(chunk)
        await send({"type": "http.response.body"})


def _end_to_end(headers: Headers, without: Collection[bytes]) -> Headers:
    """Drop the headers that concern one connection, as RFC 9110 asks of a proxy."""
    dropped = {*_HOP_BY_HOP, *without}
    for name, value in headers:
        if name == b"connection":
            dropped.update(value.lower().replace(b" ", b"").split(b","))
    return [(name, value) for name, value in headers if name not in dropped]


def _read_headers(given: Headers) -> tuple[Headers, Mode, str | None]:
    """Take our own headers out. A slip in one is refused: it may have been meant to say "off"."""
    ours = [(name.removeprefix(b"x-"), value) for name, value in given if name.startswith(_OURS)]
    if not ours:
        return given, "both", None
    values = dict(ours)
    if len(values) < len(ours) or values.keys() - {b"delenda-memory", b"delenda-thread"}:
        raise InvalidInput("the proxy's headers are Delenda-Memory and Delenda-Thread, each once")
    asked = values.get(b"delenda-memory", b"both").lower()
    mode = next((mode for mode in get_args(Mode) if mode.encode() == asked), None)
    if mode is None:
        raise InvalidInput("Delenda-Memory must be off, user or both")
    thread = None
    if b"delenda-thread" in values:
        thread = check_id("thread ID", values[b"delenda-thread"].decode(errors="surrogateescape"))
    return [header for header in given if not header[0].startswith(_OURS)], mode, thread


def _only_readable_codings(header: tuple[bytes, bytes]) -> tuple[bytes, bytes]:
    """Keep the provider from compressing the reply in a way that we could not read the copy."""
    name, value = header
    if name != b"accept-encoding":
        return header
    codings = (coding.strip() for coding in value.split(b","))
    readable = [coding for coding in codings if coding.lower().startswith(_READABLE_CODINGS)]
    return name, b", ".join(readable) or b"identity"


def _join(base_url: str, path: str, query: bytes) -> str:
    """Append the path, which can never lead away from the base. A doubled /v1 counts once."""
    if not path.startswith("/") or ".." in unquote(path).split("/") or "#" in path:
        raise InvalidInput("the path must begin with / and may not contain .. or #")
    if path.startswith("/v1/"):
        base_url = base_url.removesuffix("/v1")
    return base_url + path + (f"?{query.decode('ascii')}" if query else "")


async def _body(receive: Receive) -> bytes:
    chunks = []
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        chunks.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(chunks)


async def _end_on_disconnect(receive: Receive, deadline: asyncio.Timeout) -> None:
    """A provider goes on generating, and charging, until its connection is closed."""
    await receive()
    if not deadline.expired():
        deadline.reschedule(0)


def _no_answer(error: Exception) -> Refusal:
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        return Refusal(504, "UPSTREAM_TIMEOUT", "the provider did not answer in time; try again")
    detail = f"cannot reach the provider ({type(error).__name__}); check its URL, or try again"
    return Refusal(502, "UPSTREAM_UNAVAILABLE", detail)
