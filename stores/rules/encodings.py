"""Values that a framework stores encoded, so that neither SQL nor a text search can read them."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Sequence

_LARGEST = 16 * 2**20


class Undecodable(ValueError):
    """A value is not in the encoding that its rule names."""


def session_user(stored: str, path: Sequence[str]) -> str | None:
    """The ID at this path in a Django session, or None if nobody is signed in there."""
    try:
        found = json.loads(django_session(stored) or b"")
    except (ValueError, RecursionError):
        raise Undecodable from None
    for key in path:
        found = found.get(key) if isinstance(found, dict) else None
    return str(found) if type(found) in (str, int) else None


def django_session(stored: str) -> bytes | None:
    """Decode a session's `session_data`, or return None if it is not one. Nothing is verified.

    Django writes `[.]base64:timestamp:signature`, where the dot means zlib. Before 3.1 it wrote
    the base64 of `hash:data`.
    """
    payload, signed, _ = stored.partition(":")
    try:
        data = base64.urlsafe_b64decode(payload.removeprefix(".") + "==")
        if payload.startswith("."):
            inflater = zlib.decompressobj()
            data = inflater.decompress(data, _LARGEST)
            return data if inflater.eof else None
    except (ValueError, zlib.error):
        return None
    return (data if signed else data.partition(b":")[2]) or None
