"""Holding a lease around writes that no trigger can see."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID

from delenda.ledger import leases
from delenda.ledger.ledger import Ledger
from delenda.model.errors import InvalidInput, LeaseLost, Unavailable
from delenda.model.target import MemoryScope, Target

DEFAULT_SECONDS = 30.0
MAX_SECONDS = 3600.0

# The holder is interrupted this early, so that it has stopped before the drain stops waiting.
_SAFE_SHARE = 0.9
_LOST = "the lease could not be renewed; what was written under it may have missed a deletion"


@dataclass(eq=False)
class Lease:
    generation: int
    """Pass it to a later lease, to be refused if the scope has been deleted in between."""
    _path: str
    _ended: bool = False
    _deadline: asyncio.Timeout | None = None

    def check(self) -> None:
        """Raise LeaseLost unless the lease still stands. For code that does not `await`."""
        until = self._deadline.when() if self._deadline else None
        if self._ended or (until is not None and time.monotonic() > until):
            raise LeaseLost(_LOST)


_held: ContextVar[tuple[Lease, ...]] = ContextVar("leases", default=())


def is_held_within(path: str) -> bool:
    """Whether the calling task holds a lease that a deletion of this path must drain."""
    return any(
        lease._path.startswith(path) or path.startswith(lease._path)
        for lease in _held.get()
        if not lease._ended
    )


@contextmanager
def held_by_caller(lease: Lease) -> Iterator[None]:
    others = _held.get()
    _held.set((*others, lease))
    try:
        yield
    finally:
        _held.set(others)


def check_seconds(seconds: float) -> float:
    if not 1 <= seconds <= MAX_SECONDS:
        raise InvalidInput(f"a lease lasts from 1 to {MAX_SECONDS:.0f} seconds between renewals")
    return seconds


@asynccontextmanager
async def hold_lease(
    ledger: Ledger, scope: MemoryScope, seconds: float, generation: int | None
) -> AsyncIterator[Lease]:
    clock = asyncio.get_running_loop().time
    asked = clock()
    lease_id, generation = await leases.take(ledger, scope, check_seconds(seconds), generation)
    lease = Lease(generation, ledger.path(Target.for_scope(scope)))
    deadline = lease._deadline = asyncio.timeout_at(asked + seconds * _SAFE_SHARE)
    abandoned = False
    try:
        if clock() > asked + seconds * _SAFE_SHARE:
            raise LeaseLost("the ledger took so long to grant the lease that it ran out; try again")
        async with deadline:
            renewing = asyncio.create_task(_keep_renewing(ledger, lease_id, seconds, deadline))
            try:
                with held_by_caller(lease):
                    yield lease
            finally:
                renewing.cancel()
        # A holder that blocked the event loop was never interrupted, but must still be told.
        if deadline.expired() or clock() > (deadline.when() or 0):
            raise LeaseLost(_LOST)
    except (TimeoutError, asyncio.CancelledError) as error:
        # Cancelling an await stops neither a thread nor a call that has been sent, so the lease
        # is left to expire, as if its holder had died.
        abandoned = True
        if isinstance(error, TimeoutError) and deadline.expired():
            raise LeaseLost(_LOST) from None
        raise
    finally:
        lease._ended = True
        stood = abandoned or await _give_back(ledger, lease_id, seconds)
    if not stood:
        raise LeaseLost(_LOST)


async def _give_back(ledger: Ledger, lease_id: UUID, seconds: float) -> bool:
    """False if the lease was no longer there, so that a drain may have passed it."""
    try:
        async with asyncio.timeout(seconds):
            return await leases.give_back(ledger, lease_id)
    except (Unavailable, TimeoutError):
        return True  # It expires by itself.


async def _keep_renewing(
    ledger: Ledger, lease_id: UUID, seconds: float, deadline: asyncio.Timeout
) -> None:
    clock = asyncio.get_running_loop().time
    while True:
        await asyncio.sleep(seconds / 4)
        asked = clock()
        with suppress(Unavailable):
            renewed = await leases.renew(ledger, lease_id, seconds)
            if deadline.expired():
                return
            deadline.reschedule(asked + seconds * _SAFE_SHARE if renewed else asked)
