"""Following a request until it ends or needs a person."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress

from delenda.ledger import requests
from delenda.ledger.handle import Ledger
from delenda.ledger.request import Request
from delenda.model.errors import Unavailable, WaitTimeout
from delenda.model.status import DeletionStatus

LIFT_SECONDS = 10

_FIRST_PAUSE = 0.02
_LONGEST_PAUSE = 0.25


def has_settled(request: Request) -> bool:
    if request.lifting:
        return any(store.trouble for store in request.stores.values())
    return request.state in ("completed", "cancelled", "blocked", "held")


async def follow(
    request: Request, read: Callable[[], Awaitable[Request]], timeout: float | None
) -> AsyncIterator[DeletionStatus]:
    """Each new status, the settled one last. An outage of the ledger is waited out."""
    clock = asyncio.get_running_loop().time
    deadline = None if timeout is None else clock() + timeout
    pause, shown = _FIRST_PAUSE, None
    while True:
        if request.revision != shown:
            shown = request.revision
            yield request.status()
        if has_settled(request):
            return
        if deadline is not None and clock() >= deadline:
            advice = "is a worker running?" if request.state == "accepted" else "it carries on"
            state = "lifting its fence" if request.lifting else request.state
            raise WaitTimeout(f"still {state} after {timeout:g} s; {advice}", request.status())
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout_at(deadline):
                await asyncio.sleep(pause)
                request = await read()
        pause = min(pause * 1.15, _LONGEST_PAUSE)


async def lifted(ledger: Ledger, lifting: Sequence[Request]) -> list[Request]:
    """Give a worker a few seconds to lift these fences, and return the requests as they are."""
    latest = list(lifting)
    with suppress(Unavailable, TimeoutError):
        async with asyncio.timeout(LIFT_SECONDS):
            while not all(map(has_settled, latest)):
                await asyncio.sleep(2 * _FIRST_PAUSE)
                async with ledger.database.connection() as connection:
                    latest = await requests.named(connection, [r.operation_id for r in lifting])
    return latest
