"""The scheduled recheck's activity."""

from __future__ import annotations

import logging
from uuid import UUID

from temporalio import activity

from delenda.activities.heartbeat import heartbeating
from delenda.engine.dispatch import Dispatcher
from delenda.engine.metrics import STORE_ERRORS
from delenda.engine.recovery.rerun import FIRST, Rerunner
from delenda.engine.runtime import Runtime
from delenda.model import steps

log = logging.getLogger("delenda.recheck")


class RecheckActivities:
    def __init__(self, runtime: Runtime, dispatcher: Dispatcher) -> None:
        self._runtime = runtime
        self._dispatcher = dispatcher

    @activity.defn(name=steps.RECHECK_PAGE)
    async def page(self, after: str) -> str:
        days = self._runtime.registry.current().config.recheck.for_days
        rerunner = Rerunner(self._runtime, self._dispatcher, "recheck", actor=None)
        async with heartbeating():
            found, last = await rerunner.page(UUID(after) if after else FIRST, days)
        if found.deleting_again:
            log.warning("deletions no longer held", extra={"requests": len(found.deleting_again)})
        for store in found.unchecked:
            STORE_ERRORS.labels(store, "recheck", "UNREADABLE").inc()
        return str(last or "")
