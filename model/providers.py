"""Model providers, and the checks on the addresses and keys that the proxy is given."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlsplit

from delenda.model.errors import InvalidInput
from delenda.model.status import Value

_VISIBLE_ASCII = re.compile(r"[!-~]{1,4096}")


class Provider(Value):
    name: str
    url: str
    created_at: datetime
    created_by: str


@dataclass(frozen=True, slots=True)
class Upstream:
    url: str
    key: str = field(repr=False)


def check_base_url(what: str, url: str) -> str:
    """Return a URL that paths can be appended to: with no slash at its end."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not (usable and _VISIBLE_ASCII.fullmatch(url)):
        raise InvalidInput(f"{what} must be an http:// or https:// address, in ASCII")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise InvalidInput(f"{what} may have no password, query or fragment")
    return url


def check_secret(what: str, secret: str) -> str:
    """Return a key that a header can carry, without the space or BOM that a file put around it."""
    secret = secret.removeprefix("\ufeff").strip()
    if not _VISIBLE_ASCII.fullmatch(secret):
        raise InvalidInput(f"{what} must be 1 to 4,096 ASCII characters, with no space")
    return secret
