"""Telling a store that hangs from one that is busy with a large call."""

from __future__ import annotations

import asyncio
from typing import Any

from delenda.model.errors import Unavailable
from delenda.stores.base import Store, StoreUnavailable

SLOW_SECONDS = 5.0
"""A call that has taken this long shows in the status, and its store is watched."""
PING_SECONDS = 10.0

_BETWEEN_PINGS = 3


async def until_silent(store: Store[Any]) -> StoreUnavailable:
    """Keep asking the store where it is, which takes no time, and return once it does not say.

    A kind that answers without I/O is left to its own client's time limits.
    """
    while True:
        await asyncio.sleep(_BETWEEN_PINGS)
        try:
            async with asyncio.timeout(PING_SECONDS):
                await store.place()
        except (OSError, Unavailable, StoreUnavailable):
            return StoreUnavailable("the store answers neither this step nor a ping; has it hung?")
        except Exception:
            continue
