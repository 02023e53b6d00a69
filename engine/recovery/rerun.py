"""Recheck and replay: read finished requests back, and run again those that no longer hold."""

from __future__ import annotations

from collections.abc import Collection
from datetime import timedelta
from typing import Literal
from uuid import UUID, uuid4

from delenda.engine.dispatch import Dispatcher, inputs_for
from delenda.engine.metrics import DATA_RETURNED
from delenda.engine.recovery.identifiers import lift_restored_fences
from delenda.engine.recovery.preconditions import require_ledger_current, unconfigured
from delenda.engine.recovery.restore_detection import UNDONE, Verdict, covered_paths, examine
from delenda.engine.runtime import Runtime
from delenda.ledger.journal import restore
from delenda.ledger.requests import repository
from delenda.model.config_file import LEDGER
from delenda.model.deletion import now
from delenda.model.errors import NotFound
from delenda.model.journal import RecoveryReport
from delenda.model.request import Request

PAGE = 250
FIRST = UUID(int=0)


class Rerunner:
    def __init__(
        self,
        runtime: Runtime,
        dispatcher: Dispatcher,
        cause: Literal["recheck", "replay"],
        actor: str | None,
        only: Collection[str] = (),
    ) -> None:
        self._runtime = runtime
        self._ledger = runtime.ledger
        self._dispatcher = dispatcher
        self._cause = cause
        self._actor = actor
        configuration = runtime.registry.current()
        self._stores = runtime.stores(configuration)
        self._seconds = configuration.config.retry.store_timeout_seconds
        if not set(only) <= set(self._stores):
            raise NotFound(f"the configured stores are {', '.join(self._stores)}")
        # The journal may just have told the ledger of a cancel or a reopen, whose fence is up.
        self._only = {*only, LEDGER} if only else None

    async def everything(self, days: float | None = None) -> RecoveryReport:
        total, after = await self.page(FIRST, days)
        while after:
            found, after = await self.page(after, days)
            total += found
        return total

    async def page(self, after: UUID, days: float | None) -> tuple[RecoveryReport, UUID | None]:
        """Examine the next requests. `days` keeps to those completed that recently."""
        await require_ledger_current(self._runtime)
        standing = self._cause == "recheck"
        since = None if days is None else now() - timedelta(days=days)
        async with self._ledger.database.connection() as connection:
            page = await repository.page(connection, after, PAGE, standing=standing, since=since)
        covered = await covered_paths(self._runtime, page)
        chosen = {n: s for n, s in self._stores.items() if not self._only or n in self._only}
        unseen = {} if self._only else await unconfigured(self._runtime)
        found, waiting = RecoveryReport(checked=len(page), unchecked=unseen), page
        while waiting:
            verdicts, unchecked = await examine(
                self._runtime, chosen, waiting, covered, seconds=self._seconds
            )
            idle = {r for r in waiting if not (r.is_open or r.lifting)}
            changed = [request for request in waiting if self._act(request, verdicts[request])]
            batch_id = uuid4()
            for request in idle.intersection(changed):
                request.batch_id = batch_id
            async with self._ledger.database.transaction() as connection:
                saved = await repository.save(connection, self._ledger.keys, changed)
                await restore.drop_notes(
                    connection,
                    [(r.id, n) for r in saved for n, v in verdicts[r].items() if v == "forgotten"],
                )
                # What was read of a request that has moved meanwhile is stale.
                stale = {request.id for request in changed} - {request.id for request in saved}
                settled = [request for request in waiting if request.id not in stale]
                moved = await repository.with_ids(connection, list(stale))
            waiting = [request for request in moved if request.is_standing or not standing]
            await self._dispatcher.wake(inputs_for(saved))
            rerun = [r for r in saved if r in idle and r.is_open and not r.reopened_at]
            found += RecoveryReport(
                deleting_again=[request.operation_id for request in rerun],
                resumed=[r.operation_id for r in saved if r not in idle or r.lifting],
                undecided=[request.operation_id for request in settled if request.undecided],
                unchecked=unchecked,
            )
        if self._cause == "replay":
            unlifted = await lift_restored_fences(self._runtime, chosen, page)
            found += RecoveryReport(unchecked=unlifted)
        return found, page[-1].id if len(page) == PAGE else None

    def _act(self, request: Request, verdicts: dict[str, Verdict]) -> bool:
        """Change the request as its verdicts demand, and return whether it must be saved."""

        def stores(*wanted: Verdict) -> list[str]:
            return [name for name, verdict in verdicts.items() if verdict in wanted]

        if request.undecided:
            return False
        if request.is_open:
            # The ledger's fences go back together with its record of them.
            request.fence_again(stores(*UNDONE), {*(self._only or self._stores)} - {LEDGER})
        elif stores("released"):
            request.release_fence(by=self._actor)
        elif request.is_standing:
            for name in stores("returned"):
                DATA_RETURNED.labels(name).inc()
            # A replay that cannot read a store leaves a request behind that will.
            if not stores(*UNDONE) and not (verdicts and self._cause == "replay"):
                return False
            request.run_again(self._stores, cause=self._cause, by=self._actor)
        elif doubtful := stores("ambiguous"):
            request.run_again(doubtful, cause=self._cause, by=self._actor)
            for name in doubtful:
                request.await_decision(name)
        elif stores("still_fenced") and not stores("unreadable"):
            request.lift_again(stores("still_fenced"))
        else:
            return False
        return True
