"""One page of a retention pass, as a Temporal activity."""

from __future__ import annotations

from temporalio import activity

from delenda.activities.deletion import heartbeating
from delenda.ledger.handle import Ledger
from delenda.ledger.memory import retention
from delenda.model import ingest
from delenda.model.ingest import RetentionPage


class RetentionActivities:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @activity.defn(name=ingest.RETENTION_PAGE)
    async def page(self, after: int) -> RetentionPage:
        async with heartbeating():
            return await retention.forget_overdue(self._ledger, after)
