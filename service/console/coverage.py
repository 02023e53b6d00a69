"""The pages that call the stores: `check`'s findings, and the map."""

from __future__ import annotations

import base64
import hashlib

from fastapi import Response
from fastapi.responses import HTMLResponse

from delenda.model.errors import Unavailable
from delenda.service.console.rendering import render
from delenda.service.console.routing import console_router
from delenda.service.console.sessions import SignedIn
from delenda.service.maps.page import page
from delenda.stores.base import StoreError

router = console_router(calls_stores=True)


@router.get("/check")
async def check_page(visit: SignedIn) -> Response:
    findings = sorted(await visit.client.check(), key=lambda finding: finding.level != "error")
    return render("check.html", visit=visit, findings=findings)


@router.get("/map")
async def map_page(visit: SignedIn) -> Response:
    """The page of `delenda map --html`. Its policy admits its one style sheet, by hash."""
    try:
        html = page(await visit.client.map())
    except StoreError as error:
        raise Unavailable(error.hint) from None
    style = html.partition("<style>")[2].partition("</style>")[0]
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src 'self'; form-action 'none'; "
        "base-uri 'none'; frame-ancestors 'none'"
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})
