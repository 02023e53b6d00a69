"""Signing in and out, and keeping other sites from acting in an operator's name."""

from __future__ import annotations

import hmac
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import FileResponse

from delenda.ledger import api_keys
from delenda.model.errors import Forbidden
from delenda.service.api.access import Caller, gate_of
from delenda.service.api.problems import Refusal, as_refusal
from delenda.service.console.rendering import ROOT, go_to, render

router = APIRouter(include_in_schema=False)

Field = Annotated[str, Form()]


@dataclass(frozen=True)
class Visit:
    caller: Caller
    session: str = field(repr=False)
    csrf: str = field(repr=False)


async def _visit(request: Request) -> Visit:
    session = _cookie(request, "session")
    caller = await gate_of(request).by_session(session)
    if caller is None:
        raise Refusal(401, "UNAUTHENTICATED", "sign in first")
    if request.method != "GET":
        await _check_form(request, session)
    return Visit(caller, session, _form_token(request, session))


SignedIn = Annotated[Visit, Depends(_visit)]


@router.get("/")
@router.get(f"{ROOT}/")
async def home() -> Response:
    return go_to()


@router.get(f"{ROOT}/console.css")
async def stylesheet() -> Response:
    return FileResponse(Path(__file__).with_name("static") / "console.css", media_type="text/css")


@router.get(f"{ROOT}/sign-in")
async def sign_in_page(request: Request) -> Response:
    return _sign_in_page(request)


@router.post(f"{ROOT}/sign-in")
async def sign_in(request: Request, key: Field = "") -> Response:
    await _check_form(request, _cookie(request, "visitor"))
    try:
        caller = await gate_of(request).by_key(request, key.strip())
        caller.require("sign in")
    except (Refusal, Forbidden) as error:
        return _sign_in_page(request, as_refusal(error))
    response = go_to()
    _set_cookie(
        request, response, "session", await api_keys.open_session(caller.ledger, caller.key)
    )
    return response


@router.post(f"{ROOT}/sign-out")
async def sign_out(request: Request, visit: SignedIn) -> Response:
    await api_keys.close_session(visit.caller.ledger, visit.session)
    response = go_to("sign-in")
    response.delete_cookie(_cookie_name(request, "session"), path=ROOT)
    return response


def _sign_in_page(request: Request, refusal: Refusal | None = None) -> Response:
    visitor = _cookie(request, "visitor")
    if not (visitor.isascii() and visitor.isalnum()):
        visitor = secrets.token_hex(16)
    response = render(
        "sign_in.html",
        refusal.status_code if refusal else 200,
        csrf=_form_token(request, visitor),
        error=refusal and refusal.detail,
    )
    if refusal:
        response.headers.update(refusal.headers or {})
    _set_cookie(request, response, "visitor", visitor)
    return response


def _form_token(request: Request, cookie: str) -> str:
    return gate_of(request).ledger.keys.digest("form", cookie).hex()


async def _check_form(request: Request, cookie: str) -> None:
    """Another port of this host can set our cookies, so the browser's own word counts too."""
    given = str((await request.form()).get("csrf", ""))
    if not (
        cookie
        and request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
        and given.isascii()
        and hmac.compare_digest(given, _form_token(request, cookie))
    ):
        raise Forbidden("this form is out of date or came from another site; load the page again")


def _cookie_name(request: Request, kind: str) -> str:
    # Cookies ignore the port, and two stacks may run on one machine.
    return f"delenda_{kind}_{gate_of(request).ledger.installation.hex[:8]}"


def _cookie(request: Request, kind: str) -> str:
    return request.cookies.get(_cookie_name(request, kind), "")


def _set_cookie(request: Request, response: Response, kind: str, value: str) -> None:
    # Behind a proxy that ends TLS, only the browser's Origin says so.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        _cookie_name(request, kind), value, path=ROOT, secure=secure, httponly=True, samesite="lax"
    )
