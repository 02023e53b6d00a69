"""Planning an import, accepting it, and following its requests."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

from delenda.admin.area import UnboundArea
from delenda.engine import import_plan
from delenda.engine.import_plan import ImportPlan
from delenda.engine.one_reading import with_one_reading
from delenda.model.imports import Sheet


class Imports(UnboundArea):
    async def plan(self, sheet: Sheet, not_before: datetime | None = None) -> ImportPlan:
        """Check every row against the configuration and the ledger. Changes nothing."""
        return await import_plan.make_plan(self._runtime, sheet, not_before)

    async def accept(self, plan: ImportPlan, on_progress: Callable[[int], None]) -> None:
        """Accept the new requests, all or none, and note in the plan where each stands."""
        runtime, actor = with_one_reading(self._runtime), self._authority.actor
        await self._dispatcher.wake(await import_plan.accept(runtime, plan, actor, on_progress))

    async def follow(
        self, plan: ImportPlan, timeout: float | None, on_progress: Callable[[], None]
    ) -> bool:
        """Wait until no request is running, and say whether that came in time."""
        return await import_plan.follow(self._ledger, plan, timeout, on_progress)
