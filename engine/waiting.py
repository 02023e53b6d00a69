"""Following a request until it ends or needs a person."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress

from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import repository
from delenda.model.backoff import Backoff
from delenda.model.errors import Unavailable, WaitTimeout
from delenda.model.request import Request

LIFT_SECONDS = 10

_POLLING = Backoff(first=0.02, longest=0.25, factor=1.15)


def has_settled(request: Request) -> bool:
    if request.lifting:
        return any(store.trouble for store in request.stores.values())
    return request.state in ("completed", "cancelled", "blocked", "held")


async def follow(
    request: Request, read: Callable[[], Awaitable[Request]], timeout: float | None
) -> AsyncIterator[Request]:
    """Each new revision, the settled one last. An outage of the ledger is waited out."""
    clock = asyncio.get_running_loop().time
    deadline = None if timeout is None else clock() + timeout
    seen = None
    for reads in itertools.count(1):
        if request.revision != seen:
            seen = request.revision
            yield request
        if has_settled(request):
            return
        if deadline is not None and clock() >= deadline:
            advice = "is a worker running?" if request.state == "accepted" else "it carries on"
            state = "lifting its fence" if request.lifting else request.state
            raise WaitTimeout(f"still {state} after {timeout:g} s; {advice}", request.status())
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout_at(deadline):
                await asyncio.sleep(_POLLING.after(reads))
                request = await read()


async def lifted(ledger: Ledger, lifting: Sequence[Request]) -> list[Request]:
    """Give a worker a few seconds to lift these fences, and return the requests as they are."""
    latest = list(lifting)
    with suppress(Unavailable, TimeoutError):
        async with asyncio.timeout(LIFT_SECONDS):
            while not all(map(has_settled, latest)):
                await asyncio.sleep(2 * _POLLING.first)
                async with ledger.database.connection() as connection:
                    latest = await repository.named(connection, [r.operation_id for r in lifting])
    return latest
