"""Signing in and out, and keeping other sites from acting in an operator's name.

A form is obeyed only with its session's token. One that has outlived its session is neither obeyed
nor lost: if the browser says that it came from here, it is shown again, after signing in if need
be, for the operator to send once more.
"""

from __future__ import annotations

import hmac
import re
import secrets
from pathlib import Path
from typing import Annotated
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from delenda.model.errors import DelendaError, Forbidden
from delenda.service.api.access import authenticator_of
from delenda.service.api.limits import MAX_BODY_BYTES
from delenda.service.api.problems import Refusal
from delenda.service.console.rendering import ROOT, go_to, render
from delenda.service.console.routing import Detour, console_router, promptly
from delenda.service.console.visits import Visit, address, cookie, drop_cookie, set_cookie

entrance = APIRouter(include_in_schema=False)
router = console_router()

Field = Annotated[str, Form()]

_STATIC = Path(__file__).with_name("static")
_OWN_ADDRESS = re.compile(rf"{ROOT}(/(?!sign-)[a-z/-]*)?(\?[!-~]*)?")
_FOREIGN = "this form is out of date or came from another site; load the page again"
_OUTDATED = "this form is from an earlier session, so nothing has been done yet"
_EXPIRED = "your session has ended, so nothing has been done yet; sign in to go on"


async def _visit(request: Request) -> Visit:
    session = cookie(request, "session")
    async with promptly():
        caller = await authenticator_of(request).by_session(session)
    if caller is None:
        raise Detour(await _sign_in_first(request))
    request.state.visit = visit = Visit(request, caller, session)
    if request.method == "GET":
        visit.take_notice()
    elif not await _has_token(request, session):
        if not _is_from_here(request):
            raise Forbidden(_FOREIGN)
        raise Detour(_again_page(visit, address(request), await _typed(request)))
    return visit


SignedIn = Annotated[Visit, Depends(_visit)]


@entrance.get("/")
@entrance.get(f"{ROOT}/")
async def home() -> Response:
    return go_to()


@router.get("/console.css")
async def stylesheet() -> Response:
    return FileResponse(_STATIC / "console.css", media_type="text/css")


@router.get("/console.js")
async def script() -> Response:
    return FileResponse(_STATIC / "console.js", media_type="text/javascript")


@router.get("/sign-in")
async def sign_in_page(request: Request, next: str = "") -> Response:
    return _sign_in_page(request, next)


@router.post("/sign-in")
async def sign_in(
    request: Request, key: Field = "", next: Field = "", typed: Field = ""
) -> Response:
    """`next` is the link that was opened or, with `typed`, where a form was going."""
    if not await _has_token(request, cookie(request, "visitor")):
        raise Forbidden(_FOREIGN)
    authenticator = authenticator_of(request)
    try:
        async with promptly():
            caller = await authenticator.by_key(request, key.strip())
            caller.require("sign in")
            session = await authenticator.sessions.open(caller.key)
    except (Refusal, DelendaError) as error:
        return _sign_in_page(request, next, typed, error)
    response: Response = go_to()
    if _OWN_ADDRESS.fullmatch(next):
        visit = Visit(request, caller, session)
        response = _again_page(visit, next, typed) if typed else RedirectResponse(next, 303)
    set_cookie(request, response, "session", session)
    return response


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    """An older tab has an older session's token, and must still be able to end this one."""
    session = cookie(request, "session")
    if not (_is_from_here(request) or await _has_token(request, session)):
        raise Forbidden(_FOREIGN)
    async with promptly():
        await authenticator_of(request).sessions.close(session)
    response = go_to("sign-in")
    drop_cookie(request, response, "session")
    return response


async def _sign_in_first(request: Request) -> Response:
    if request.method == "GET":
        return go_to("sign-in", next=address(request) != ROOT and address(request))
    typed = await _typed(request)
    if not _is_from_here(request) or len(quote(typed)) > MAX_BODY_BYTES // 2:
        return go_to("sign-in")
    return _sign_in_page(
        request, address(request), typed, Refusal(401, "UNAUTHENTICATED", _EXPIRED)
    )


def _sign_in_page(
    request: Request, next: str, typed: str = "", failure: Exception | None = None
) -> Response:
    visitor = cookie(request, "visitor")
    if not (visitor.isascii() and visitor.isalnum()):
        visitor = secrets.token_hex(16)
    csrf = authenticator_of(request).sessions.form_token(visitor)
    response = render("sign_in.html", failure, csrf=csrf, next=next, typed=typed)
    set_cookie(request, response, "visitor", visitor)
    return response


def _again_page(visit: Visit, action: str, typed: str) -> Response:
    parts = urlsplit(action)
    return render(
        "again.html",
        Forbidden(_OUTDATED),
        visit=visit,
        action=action,
        name=parts.path.removeprefix(f"{ROOT}/"),
        subject=dict(parse_qsl(parts.query)).get("id"),
        fields=[pair for pair in parse_qsl(typed, keep_blank_values=True) if pair[0] != "csrf"],
    )


async def _typed(request: Request) -> str:
    """The form without its token. The token's name stays, so that this is never empty."""
    return urlencode({**await request.form(), "csrf": ""})


async def _has_token(request: Request, secret: str) -> bool:
    """Another port of this host can set our cookies, so the browser's own word counts too."""
    given = str((await request.form()).get("csrf", ""))
    return bool(
        secret
        and request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
        and given.isascii()
        and hmac.compare_digest(given, authenticator_of(request).sessions.form_token(secret))
    )


def _is_from_here(request: Request) -> bool:
    """Whether the browser says so. Over plain HTTP, off this machine, it sends only Origin."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] == "same-origin"
    return headers.get("origin") == f"http://{headers.get('host')}"
