"""The certificate as one HTML file, with no script and nothing to fetch.

Every word about the request comes from its receipts, after their signatures are checked, so the
page claims nothing that a reader cannot verify. The one exception takes a claim back: no receipt
yet tells of a recheck or a replay that is still under way.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from delenda import verify_receipt
from delenda.admin.views import Views
from delenda.client import Delenda
from delenda.service.certificate import wording

_LONGEST_NAME = 80


@dataclass(frozen=True)
class Certificate:
    file_name: str
    html: str


async def certificate_of(client: Delenda, operation_id: str) -> Certificate:
    signed, status = await client.receipts(operation_id), await Views(client).status(operation_id)
    return certificate(signed, client.jwks(), running_again=status.running_again)


def certificate(
    signed: Sequence[str], jwks: Mapping[str, Any], *, running_again: bool = False
) -> Certificate:
    """From all of a request's receipts, the first one first."""
    receipts = [verify_receipt(jws, jwks) for jws in signed]
    name = _file_stem(receipts[0].operation_id)
    html = _TEMPLATES.get_template("certificate.html").render(
        receipts=receipts,
        signed=signed,
        name=name,
        running_again=running_again,
        withdrawn=next((each.withdrawn for each in receipts if each.withdrawn), None),
    )
    return Certificate(f"certificate-{name}.html", html)


def _file_stem(operation_id: str) -> str:
    """Safe in a path, a header and a shell. An ID that had to be respelled gets a hash too."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", operation_id)[:_LONGEST_NAME]
    if safe == operation_id:
        return safe
    return f"{safe}-{hashlib.sha256(operation_id.encode()).hexdigest()[:8]}"


def _moment(at: datetime) -> str:
    at = at.astimezone(UTC)
    return f"{at.day} {at:%B %Y, %H:%M} UTC"


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(words=wording)
_TEMPLATES.filters.update(moment=_moment, number="{:,}".format)
