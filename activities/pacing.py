"""What a request shows, and how long it can be left alone, given its stores' progress."""

from __future__ import annotations

from datetime import datetime

from delenda.ledger.request import Request
from delenda.model.command import now
from delenda.model.config import RetrySettings
from delenda.model.progress import StoreProgress
from delenda.model.status import Blocked

IDLE_SECONDS = 3600.0
"""The pause of a request that only a person can move. Each such action also wakes it."""

_FIRST_BACKOFF = 0.25
_LONGEST_DRAIN_PAUSE = 5.0


def settle(request: Request, retry: RetrySettings) -> None:
    """Set an open request's state, and the times of the steps that it has passed."""
    if not request.is_open:
        return
    moment, stores = now(), request.stores.values()
    if all(store.stage != "pending" for store in stores):
        request.fenced_at = request.fenced_at or moment
    if all(store.past_drain for store in stores):
        request.drained_at = request.drained_at or moment
    if request.purge_started_at:
        purged = all(store.past_purge for store in stores)
        request.purged_at = (request.purged_at or moment) if purged else None
    if request.state == "held":
        return
    blockers = [
        (trouble.kind != "fault", name, trouble)
        for name, store in request.stores.items()
        if (trouble := store.trouble)
        and (trouble.kind == "fault" or _age(trouble.since) >= retry.blocked_after_seconds)
    ]
    if blockers:
        _, name, trouble = min(blockers, key=lambda blocker: blocker[:2])
        request.block(Blocked(code=trouble.code, store=name, hint=trouble.hint))
    else:
        request.resume()


def pause(request: Request, retry: RetrySettings) -> float:
    """Seconds until another pass could move this request."""
    stores = request.stores.values()
    waits = [wait for store in stores if (wait := _store_pause(store, retry)) is not None]
    if not request.is_open:
        return min(waits, default=0)
    may_purge = request.purge_started_at is not None
    if not may_purge and request.state != "held":
        grace = -_age(request.not_before) if request.not_before else 0
        if grace > 0 or not waits:
            waits.append(max(grace, _FIRST_BACKOFF))
    for store in stores:
        if not store.trouble and (store.stage == "pending" or _is_next(request, store, may_purge)):
            waits.append(0)
    return max(0, min([IDLE_SECONDS, *waits]))


def _is_next(request: Request, store: StoreProgress, may_purge: bool) -> bool:
    # A store may be waiting for another's drain, and then it moves when that one does.
    stalled = any(other.trouble and not other.past_drain for other in request.stores.values())
    return not stalled and (store.stage == "fenced" or (store.stage == "drained" and may_purge))


def _store_pause(store: StoreProgress, retry: RetrySettings) -> float | None:
    since = store.trouble.since if store.trouble else store.deleting_since
    if since is None:
        return None
    # Waiting for half as long as the trouble has lasted is an exponential backoff with no counter.
    wait = min(max(_FIRST_BACKOFF, _age(since) / 2), retry.max_backoff_seconds)
    if store.trouble and store.trouble.kind == "draining":
        wait = min(wait, _LONGEST_DRAIN_PAUSE)
    if store.quiet_until:
        wait = max(wait, -_age(store.quiet_until))
    until_blocked = retry.blocked_after_seconds - _age(since)
    return min(wait, until_blocked) if store.trouble and until_blocked > 0 else wait


def _age(moment: datetime) -> float:
    return (now() - moment).total_seconds()
