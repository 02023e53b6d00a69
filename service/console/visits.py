"""One call from a signed-in browser: its cookies, its sealed values, and its one-time notice."""

from __future__ import annotations

import base64
import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fastapi import Request, Response

from delenda.admin.views import Views
from delenda.client import Delenda
from delenda.model.errors import ConfigError, InvalidInput
from delenda.service.api.access import Caller, authenticator_of
from delenda.service.console.rendering import ROOT, go_to, link

_NOTICE_SECONDS = 60


@dataclass
class Visit:
    request: Request = field(repr=False)
    caller: Caller
    session: str = field(repr=False)
    notice: str | None = None
    """What the action that led here did."""

    @property
    def client(self) -> Delenda:
        return self.caller.client

    @property
    def views(self) -> Views:
        return Views(self.caller.client)

    @property
    def csrf(self) -> str:
        return authenticator_of(self.request).sessions.form_token(self.session)

    def seal(self, purpose: str, value: object) -> str:
        """A text for a URL or a cookie, which opens only in this session and for this purpose."""
        plain = json.dumps(value, ensure_ascii=False).encode()
        sessions = authenticator_of(self.request).sessions
        sealed = sessions.seal_search(f"{self.session}/{purpose}", plain)
        return base64.urlsafe_b64encode(sealed).decode().rstrip("=")

    def unseal(self, purpose: str, text: str) -> Any:
        sessions = authenticator_of(self.request).sessions
        try:
            sealed = base64.urlsafe_b64decode(text + "==")
            return json.loads(sessions.unseal_search(f"{self.session}/{purpose}", sealed))
        except (ValueError, ConfigError):
            raise InvalidInput(f"this {purpose} is from another session; enter it again") from None

    def done(self, notice: str, page: str = "", /, **query: object) -> Response:
        """Go to a page, which shows the notice once. No URL can make a page say it."""
        response = go_to(page, **query)
        sealed = self.seal(f"notice at {link(page, **query)}", notice)
        set_cookie(self.request, response, "notice", sealed, seconds=_NOTICE_SECONDS)
        return response

    def take_notice(self) -> None:
        """Read the notice that was left for this page, unless the page only renews itself."""
        if "delenda-renewal" not in self.request.headers:
            with suppress(InvalidInput):
                sealed = cookie(self.request, "notice")
                self.notice = self.unseal(f"notice at {address(self.request)}", sealed)


def address(request: Request) -> str:
    """The path and the query, as they were sent."""
    query = request.scope["query_string"].decode("latin-1")
    return str(request.scope["path"]) + (f"?{query}" if query else "")


def cookie(request: Request, kind: str) -> str:
    return request.cookies.get(authenticator_of(request).sessions.cookie_name(kind), "")


def set_cookie(
    request: Request, response: Response, kind: str, value: str, *, seconds: int | None = None
) -> None:
    # Behind a proxy that ends TLS, only the browser's Origin says so.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    name = authenticator_of(request).sessions.cookie_name(kind)
    response.set_cookie(
        name, value, seconds, path=ROOT, secure=secure, httponly=True, samesite="lax"
    )


def drop_cookie(request: Request, response: Response, kind: str) -> None:
    set_cookie(request, response, kind, "", seconds=0)
