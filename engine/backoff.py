"""How long a request can be left alone, given its stores' progress."""

from __future__ import annotations

from datetime import datetime

from delenda.model.backoff import IDLE_SECONDS, Backoff
from delenda.model.codes import Code
from delenda.model.config_file import RetrySettings
from delenda.model.deletion import now
from delenda.model.progress import StoreProgress
from delenda.model.request import Request

_FIRST_BACKOFF = 0.25
_LONGEST_DRAIN_PAUSE = 5.0
_PASSING_SECONDS = 2
"""Most drains and locks are over by then, whatever others are waiting for."""


def pause(request: Request, retry: RetrySettings, *, parked: bool = False) -> float:
    """Seconds until another pass could move this request; if `parked`, other than by a retry."""
    if request.is_open and request.may_complete:
        return 0
    stores = request.stores.values()
    waits = [wait for store in stores if (wait := _store_pause(store, retry, parked)) is not None]
    if not request.is_open:
        return min(waits, default=0)
    may_purge = request.purge_started_at is not None
    if not may_purge and request.state != "held":
        grace = -_age(request.not_before) if request.not_before else 0
        if grace > 0 or not waits:
            waits.append(max(grace, _FIRST_BACKOFF))
    held_up = any(store.is_holding_up for store in stores)
    for store in stores:
        is_next = store.stage == "pending" or _is_next(request, store, may_purge)
        if is_next and not (store.trouble or held_up):
            waits.append(0)
    return max(0, min([IDLE_SECONDS, *waits]))


def troubles(request: Request) -> list[str]:
    """What a retry might get past, as in `app:outage`. One outage may show several codes."""
    found = [f"worker:{request.failure.code}"] if request.failure else []
    for name, store in sorted(request.stores.items()):
        if trouble := store.trouble:
            found.append(f"{name}:{trouble.code if trouble.kind == 'fault' else trouble.kind}")
        elif _retried_since(store):
            found.append(f"{name}:deleting")
    return found


def after_lasting(seconds: float, retry: RetrySettings, *, draining: bool) -> float:
    """The wait before the next try, in a trouble of this age."""
    wait = Backoff(_FIRST_BACKOFF, retry.max_backoff_seconds, 1.5).after_lasting(seconds)
    return min(wait, _LONGEST_DRAIN_PAUSE) if draining else wait


def _is_next(request: Request, store: StoreProgress, may_purge: bool) -> bool:
    if store.stage == "purged":
        # A readback is lost if someone changes the request meanwhile. Trouble has its own retries.
        unread = store.evidence == "readback" and not store.deleting_since
        return unread and not any(other.trouble for other in request.stores.values())
    # A store may be waiting for another's drain, and then it moves when that one does.
    stalled = any(other.trouble and not other.past_drain for other in request.stores.values())
    return not stalled and (store.stage == "fenced" or (store.stage == "drained" and may_purge))


def _retried_since(store: StoreProgress) -> datetime | None:
    """Since when the store has needed asking again. No asking brings an acknowledgement."""
    if store.trouble:
        return store.trouble.since
    return None if store.awaits_acknowledgement or store.exempt else store.deleting_since


def _store_pause(store: StoreProgress, retry: RetrySettings, parked: bool) -> float | None:
    since, trouble = _retried_since(store), store.trouble
    if since is None:
        return -_age(store.quiet_until or now()) if store.awaits_search else None
    age, draining = _age(since), trouble is not None and trouble.kind == "draining"
    passing = draining or (trouble is not None and trouble.code == Code.STORE_BUSY)
    wait = after_lasting(age, retry, draining=draining)
    if parked and not (passing and age < _PASSING_SECONDS):
        wait = IDLE_SECONDS
    if store.quiet_until:
        wait = max(wait, -_age(store.quiet_until))
    # A pass is what notes that a trouble has lasted, and so shows the request as blocked.
    until_blocked = retry.blocked_after_seconds - age
    may_block = trouble is not None and trouble.kind != "fault" and until_blocked > 0
    return min(wait, until_blocked) if may_block else wait


def _age(moment: datetime) -> float:
    return (now() - moment).total_seconds()
