"""Asking a store something that is worth knowing, but not worth keeping a caller waiting for."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from delenda.engine.runtime import Runtime

T = TypeVar("T")

_ASK_SECONDS = 2
_REST_SECONDS = 30


async def briefly(
    runtime: Runtime, store: str, ask: Callable[[], Awaitable[T]], *, insist: bool = False
) -> T | None:
    """The answer, or None. A store that hung is left alone for a while, unless we `insist`."""
    if insist or runtime.hung_until.get(store, 0) < time.monotonic():
        with suppress(Exception):
            try:
                async with asyncio.timeout(_ASK_SECONDS):
                    return await ask()
            except TimeoutError:
                runtime.hung_until[store] = time.monotonic() + _REST_SECONDS
    return None
