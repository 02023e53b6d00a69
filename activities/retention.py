"""One page of a retention pass, as a Temporal activity."""

from __future__ import annotations

from temporalio import activity

from delenda.activities.heartbeat import heartbeating
from delenda.engine.recovery.preconditions import require_ledger_current
from delenda.engine.runtime import Runtime
from delenda.ledger.memory import retention
from delenda.model import ingest
from delenda.model.ingest import RetentionPage


class RetentionActivities:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @activity.defn(name=ingest.RETENTION_PAGE)
    async def page(self, after: int) -> RetentionPage:
        async with heartbeating():
            # A restored ledger may have forgotten a hold.
            await require_ledger_current(self._runtime)
            return await retention.forget_overdue(self._runtime.ledger, after)
