"""From templates to pages. Every value is escaped."""

from __future__ import annotations

import math
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse, RedirectResponse, Response

from delenda.model.deletion import now
from delenda.model.status import DeletionStatus
from delenda.model.traces import counted
from delenda.service.api.problems import Refusal, as_refusal

ROOT = "/console"
POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))


def link(page: str = "", /, **query: object) -> str:
    """Operation IDs travel in the query: a browser would resolve a path segment such as `..`."""
    given = urlencode({name: value for name, value in query.items() if value})
    return ROOT + (f"/{page}" if page else "") + (f"?{given}" if given else "")


def moment(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def minute(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%d %H:%M")


def duration(seconds: float, up: bool = False) -> str:
    """Two units, as in "9 min 20 s". The rest is dropped or, for an upper bound, rounded `up`."""
    to_whole = math.ceil if up else math.floor
    if (tenths := to_whole(round(seconds * 10, 6))) < 600:
        return f"{tenths / 10:g} s"
    step = 3600 if seconds >= 86400 else 60 if seconds >= 3600 else 1
    left, parts = to_whole(seconds / step) * step, []
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        parts += [f"{count} {unit}"] if count else []
    return " ".join(parts)


def relative(at: datetime) -> str:
    seconds = int((now() - at).total_seconds())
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
_templates.filters.update(
    moment=moment,
    minute=minute,
    duration=duration,
    relative=relative,
    counted=counted,
    number="{:,}".format,
)


def render(template: str, failure: Exception | None = None, /, **values: object) -> HTMLResponse:
    """A page. With a `failure`, it says why at its top, and has that failure's status."""
    refusal = as_refusal(failure) if failure else None
    defaults = {"visit": None, "error": refusal and refusal.detail}
    return HTMLResponse(
        _templates.get_template(template).render(defaults | values),
        refusal.status_code if refusal else 200,
        {"Content-Security-Policy": POLICY, **((refusal and refusal.headers) or {})},
    )


def go_to(page: str = "", /, **query: object) -> RedirectResponse:
    return RedirectResponse(link(page, **query), 303)


def refusal_page(refusal: Refusal, visit: object = None) -> Response:
    title = HTTPStatus(refusal.status_code).phrase
    return render("refusal.html", refusal, title=title, refusal=refusal, visit=visit, error=None)
