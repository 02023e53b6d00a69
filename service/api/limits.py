"""How much, and how often, a caller may send."""

from __future__ import annotations

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable

from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope

from delenda.service.api.problems import Refusal

MAX_BODY_BYTES = 64 * 1024
MAX_SOURCE_BYTES = 8 * 1024 * 1024
MAX_CALL_SECONDS = 120
FAILED_SIGN_INS_PER_MINUTE = 20

SOURCES_PATH = "/v1/sources"
_TAKE_A_SOURCE = (
    SOURCES_PATH,
    "/v1/memory/remember",
    "/v1/memory/capture",
    "/mcp",
    "/console/memory/add",
)


class RateLimit:
    """A token bucket for each recent caller. The one heard from longest ago is forgotten first."""

    def __init__(
        self, what: str, *, callers: int = 10_000, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._what = what
        self._callers = callers
        self._clock = clock
        self._used: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._used)

    def spend(self, caller: Hashable, per_minute: int) -> None:
        moment, per_second = self._clock(), per_minute / 60
        used, then = self._used.pop(caller, (0, moment))
        used = min(max(used - (moment - then) * per_second, 0), per_minute)
        excess = used + 1 - per_minute
        self._used[caller] = (used if excess > 0 else used + 1, moment)
        if len(self._used) > self._callers:
            self._used.popitem(last=False)
        if excess > 0:
            wait = math.ceil(excess / per_second)
            detail = f"more than {per_minute:,} {self._what} a minute; try again in {wait} s"
            raise Refusal(429, "RATE_LIMITED", detail, {"Retry-After": str(wait)})


def bounded(scope: Scope, receive: Receive, limit: int | None = None) -> Receive:
    """Refuse a body by its declared length, or else as soon as too much of it has arrived."""
    limit = limit or (MAX_SOURCE_BYTES if scope["path"] in _TAKE_A_SOURCE else MAX_BODY_BYTES)
    refusal = Refusal(413, "BODY_TOO_LARGE", f"the body is larger than {limit:,} bytes; send less")
    if int(Headers(scope=scope).get("content-length", 0)) > limit:
        raise refusal
    arrived = 0

    async def counting() -> Message:
        nonlocal arrived
        message = await receive()
        arrived += len(message.get("body", b""))
        if arrived > limit:
            raise refusal
        return message

    return counting
