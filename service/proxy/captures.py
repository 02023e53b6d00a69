"""Capturing in the background, where it can neither delay a reply nor fail it."""

from __future__ import annotations

import asyncio
import logging
import zlib
from collections.abc import Awaitable, Callable
from typing import Literal, get_args

from prometheus_client import Counter

from delenda.engine.redaction import describe_failure, error_code
from delenda.model.errors import ScopeFenced, SourceIdPurged, StaleGeneration
from delenda.service.proxy.relay import Copy
from delenda.service.proxy.turns import TooLarge, Turns, new_turns

log = logging.getLogger("delenda.proxy")

CAPTURE_SECONDS = 30
AT_ONCE = 8
"""Well under the server's connections to the ledger, which checking a call's key needs too."""
MAX_PENDING = 1_000
MAX_PENDING_BYTES = 256 * 1024 * 1024
SHUTDOWN_SECONDS = 5

Outcome = Literal[
    "stored", "nothing_new", "deleted", "too_large", "unreadable", "overloaded", "slow", "failed"
]
Store = Callable[[Turns], Awaitable[bool]]
"""Captures the turns, and says whether any was new."""

CAPTURES = Counter("delenda_proxy_captures", "Proxied exchanges, by their capture.", ["outcome"])
for _outcome in get_args(Outcome):
    CAPTURES.labels(_outcome)

# A memory key dies with its user.
_DELETED = (ScopeFenced.code, SourceIdPurged.code, StaleGeneration.code, "UNAUTHENTICATED")


class Captures:
    def __init__(self) -> None:
        self._pending: dict[asyncio.Task[None], int] = {}
        self._slots = asyncio.Semaphore(AT_ONCE)

    def start(self, copy: Copy, store: Store) -> None:
        size = len(copy.request) + len(copy.reply or b"")
        if (
            len(self._pending) >= MAX_PENDING
            or sum(self._pending.values()) + size > MAX_PENDING_BYTES
        ):
            _count("overloaded")
            return
        task = asyncio.create_task(_capture(copy, store, self._slots))
        self._pending[task] = size
        task.add_done_callback(self._pending.pop)

    async def aclose(self) -> None:
        """Give the captures under way a moment to finish."""
        if self._pending:
            _, late = await asyncio.wait(self._pending, timeout=SHUTDOWN_SECONDS)
            for task in late:
                task.cancel()
                _count("slow")
            await asyncio.gather(*late, return_exceptions=True)


async def _capture(copy: Copy, store: Store, slots: asyncio.Semaphore) -> None:
    try:
        async with asyncio.timeout(CAPTURE_SECONDS), slots:
            try:
                turns = await asyncio.to_thread(new_turns, copy)
            except (ValueError, RecursionError, zlib.error):
                return _count("unreadable")
            _count("stored" if turns and await store(turns) else "nothing_new")
    except TooLarge:
        _count("too_large")
    except TimeoutError:
        _count("slow")
    except Exception as error:
        _count("deleted" if error_code(error) in _DELETED else "failed", error)


def _count(outcome: Outcome, error: Exception | None = None) -> None:
    CAPTURES.labels(outcome).inc()
    if outcome not in ("stored", "nothing_new"):
        details = describe_failure(error) if error else {}
        log.warning("an exchange was not captured", extra={"outcome": outcome, **details})
