"""Take a store through a deletion as a worker does, without a ledger or Temporal."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from uuid import uuid4

from delenda.model.target import Target
from delenda.stores.base import Job, StillDraining, Store, StoreUnavailable, as_store_error

T = TypeVar("T")

PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.05


def new_job(target: Target) -> Job:
    return Job(target=target, operation_id=f"conformance-{uuid4()}")


async def delete(store: Store[Any], job: Job) -> int:
    """Take every step, and return how many items the purge reported."""
    await prepare(store, job)
    return await finish(store, job)


async def prepare(store: Store[Any], job: Job) -> None:
    store.validate(job.target)
    assert store.applies(job.target), "the store says that it does not apply to this target"
    await store.fence(job)
    await _retry(lambda: store.drain(job), StillDraining)


async def finish(store: Store[Any], job: Job) -> int:
    """Nothing is writing, so one round must do: a worker's further rounds would hide a fault."""
    purged = await store.purge(job)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while left := await remaining(store, job):
        assert purged.pending, f"the purge left {left} items"
        assert time.monotonic() < deadline, f"the pending purge still has {left} items to delete"
        await asyncio.sleep(_POLL_SECONDS)
    return sum(purged.counts.values())


async def remaining(store: Store[Any], job: Job) -> int:
    return sum((await store.readback(job)).values())


async def recovered(step: Callable[[], Awaitable[T]]) -> T:
    """The step's first result after an outage. A pool may hold dead connections for a while."""
    return await _retry(step, StoreUnavailable)


async def interrupt(step: Callable[[], Awaitable[object]]) -> None:
    """Cancel the step later and later, until an attempt gets to its end."""
    delay = 0.0
    while True:
        attempt = asyncio.ensure_future(step())
        await asyncio.wait([attempt], timeout=delay)
        attempt.cancel()
        await asyncio.wait([attempt], timeout=PATIENCE_SECONDS)
        assert attempt.done(), "the step went on after it was cancelled"
        if not attempt.cancelled():
            error = attempt.exception()
            if error is None:
                return
            if not isinstance(error, StillDraining | StoreUnavailable):
                raise error
        assert delay < PATIENCE_SECONDS, "the step never ended once it had been interrupted"
        delay = delay * 2 or 0.001


async def _retry(step: Callable[[], Awaitable[T]], passing: type[Exception]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return await step()
        except Exception as error:
            if not isinstance(as_store_error(error), passing) or time.monotonic() > deadline:
                raise
        await asyncio.sleep(_POLL_SECONDS)
