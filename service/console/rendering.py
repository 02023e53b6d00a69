"""From templates to pages. Every value is escaped."""

from __future__ import annotations

from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse, RedirectResponse, Response

from delenda.model.command import now
from delenda.model.status import DeletionStatus
from delenda.service.api.problems import Refusal

ROOT = "/console"


def link(page: str = "", **query: object) -> str:
    """Operation IDs travel in the query: a browser would resolve a path segment such as `..`."""
    given = urlencode({name: value for name, value in query.items() if value})
    return ROOT + (f"/{page}" if page else "") + (f"?{given}" if given else "")


def moment(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.1f}".removesuffix(".0") + " s"


def relative(at: datetime) -> str:
    seconds = round((now() - at).total_seconds())
    return f"{duration(seconds)} ago" if seconds >= 0 else f"in {duration(-seconds)}"


def in_grace(status: DeletionStatus) -> bool:
    ended = status.state in ("completed", "cancelled")
    return not ended and status.not_before is not None and status.not_before > now()


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(link=link, now=now, in_grace=in_grace)
_templates.filters.update(moment=moment, duration=duration, relative=relative, number="{:,}".format)


def render(template: str, status_code: int = 200, /, **values: object) -> HTMLResponse:
    defaults = {"visit": None, "notice": None, "error": None}
    return HTMLResponse(_templates.get_template(template).render(defaults | values), status_code)


def go_to(page: str = "", **query: object) -> RedirectResponse:
    return RedirectResponse(link(page, **query), 303)


def refusal_page(refusal: Refusal) -> Response:
    if refusal.status_code == HTTPStatus.UNAUTHORIZED:
        return go_to("sign-in")
    title = HTTPStatus(refusal.status_code).phrase
    response = render("refusal.html", refusal.status_code, title=title, refusal=refusal)
    response.headers.update(refusal.headers or {})
    return response
