"""Heartbeats for long activities."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from temporalio import activity

_HEARTBEAT_SECONDS = 1


@asynccontextmanager
async def heartbeating(*details: object) -> AsyncIterator[None]:
    """Tell Temporal that this activity is alive, and learn when another has taken its place."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            activity.heartbeat(*details)

    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        beating.cancel()


@asynccontextmanager
async def counting_deaths() -> AsyncIterator[int]:
    """Heartbeat, and yield how many attempts in a row have just vanished with their worker.

    An attempt that raises leaves its number in the last heartbeat. Those since then left nothing.
    """
    info = activity.info()
    last_ended = info.heartbeat_details[0] if info.heartbeat_details else 0
    try:
        async with heartbeating(last_ended):
            yield info.attempt - 1 - last_ended
    except BaseException:
        activity.heartbeat(info.attempt)
        raise
