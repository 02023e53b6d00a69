"""What the ledger accepts from callers. No message quotes the value."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, TypeVar
from uuid import UUID

from delenda.model.errors import InvalidInput
from delenda.model.memory import MAX_DIMENSIONS, TRUST, Origin, Proposal

T = TypeVar("T")

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_CODE = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,63}")


def text(what: str, value: object, limit: int) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"the {what} must be text, not {type(value).__name__}")
    if len(value) > limit:
        raise InvalidInput(f"the {what} is longer than {limit:,} characters; split it")
    if not value.strip():
        raise InvalidInput(f"the {what} is blank; give some text")
    if UNSTORABLE.search(value):
        raise InvalidInput(f"the {what} contains a NUL or half a surrogate pair; remove it")
    return value


def listed(what: str, values: Iterable[T], limit: int) -> list[T]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InvalidInput(f"the {what} must be a list, not {type(values).__name__}")
    items = list(islice(values, limit + 1))
    if len(items) > limit:
        raise InvalidInput(f"the {what} has more than {limit:,} items; give fewer")
    return items


def whole(what: str, value: object, low: int, high: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise InvalidInput(f"the {what} must be a whole number from {low:,} to {high:,}")
    return value


def origin(value: object) -> Origin:
    for known in TRUST:
        if value == known:
            return known
    raise InvalidInput(f"the origin must be one of {', '.join(TRUST)}")


def proposal(value: Proposal | Mapping[str, Any]) -> Proposal:
    try:
        return value if isinstance(value, Proposal) else Proposal(**value)
    except TypeError:
        raise InvalidInput(
            "each item of a batch needs content and source_id, "
            "and may have evidence, origin and embedding"
        ) from None


def reason_code(value: object) -> str:
    if not isinstance(value, str) or not _CODE.fullmatch(value):
        raise InvalidInput(
            "the reason code is kept for good, so it must be a code such as user_request: "
            "a letter, then up to 63 letters, digits, _ . or -"
        )
    return value


def as_uuid(value: object) -> UUID | None:
    try:
        return UUID(str(value))
    except ValueError:
        return None


def unit_vector(values: Iterable[Any]) -> list[float]:
    """Scaled to length 1, so that a dot product is the cosine."""
    items = listed("embedding", values, MAX_DIMENSIONS)
    try:
        length = math.hypot(*items)
    except (TypeError, OverflowError):
        length = math.nan
    if not 0 < length < math.inf:
        raise InvalidInput("an embedding must be finite numbers, and not all zero")
    # PostgreSQL refuses a number too small for its 4-byte floats.
    return [part if abs(part := float(item) / length) > 1e-18 else 0.0 for item in items]
