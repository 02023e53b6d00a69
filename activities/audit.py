"""Recheck and replay: read finished requests back, and run again those that no longer hold."""

from __future__ import annotations

from collections.abc import Collection
from datetime import timedelta
from typing import Literal
from uuid import UUID, uuid4

from delenda.activities.alignment import AMBIGUOUS, ambiguous_hint
from delenda.activities.dispatch import Dispatcher, orders_for
from delenda.activities.inspection import require_ledger_current, unconfigured
from delenda.activities.metrics import DATA_RETURNED
from delenda.activities.runtime import Runtime
from delenda.activities.verdicts import UNDONE, Verdict, covered_paths, examine
from delenda.ledger import requests, restore
from delenda.ledger.request import NewEvent, Request
from delenda.model.command import now
from delenda.model.config import LEDGER
from delenda.model.errors import NotFound
from delenda.model.journal import Audit
from delenda.model.progress import StoreProgress
from delenda.model.status import Blocked

PAGE = 250
FIRST = UUID(int=0)

_STANDING = "state = 'completed' AND reopened_at IS NULL"


class Auditor:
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
        self._stores = runtime.stores(runtime.registry.current())
        if not set(only) <= set(self._stores):
            raise NotFound(f"the configured stores are {', '.join(self._stores)}")
        # The journal may just have told the ledger of a cancel or a reopen, whose fence is up.
        self._only = {*only, LEDGER} if only else None

    async def everything(self, days: float | None = None) -> Audit:
        total, after = await self.page(FIRST, days)
        while after:
            found, after = await self.page(after, days)
            total += found
        return total

    async def page(self, after: UUID, days: float | None) -> tuple[Audit, UUID | None]:
        """Audit the next requests. `days` keeps to those completed that recently."""
        await require_ledger_current(self._runtime)
        wanted = "true" if self._cause == "replay" else _STANDING
        since = None if days is None else now() - timedelta(days=days)
        async with self._ledger.database.connection() as connection:
            page = await requests.select(
                connection,
                f"""WHERE id > $1 AND {wanted} AND ($2::timestamptz IS NULL OR completed_at >= $2)
                    ORDER BY id LIMIT {PAGE}""",
                after,
                since,
            )
        covered = await covered_paths(self._runtime, page)
        chosen = {n: s for n, s in self._stores.items() if not self._only or n in self._only}
        unseen = {} if self._only else await unconfigured(self._runtime)
        found, waiting = Audit(checked=len(page), unchecked=unseen), page
        while waiting:
            verdicts, unchecked = await examine(self._runtime, chosen, waiting, covered)
            idle = {r for r in waiting if not (r.is_open or r.lifting)}
            changed = [request for request in waiting if self._act(request, verdicts[request])]
            batch_id = uuid4()
            for request in idle.intersection(changed):
                request.batch_id = batch_id
            async with self._ledger.database.transaction() as connection:
                saved = await requests.save(connection, self._ledger.keys, changed)
                await restore.drop_notes(
                    connection,
                    [(r.id, n) for r in saved for n, v in verdicts[r].items() if v == "forgotten"],
                )
                # What was read of a request that has moved meanwhile is stale.
                stale = {request.id for request in changed} - {request.id for request in saved}
                settled = [request for request in waiting if request.id not in stale]
                waiting = await requests.select(
                    connection, f"WHERE id = ANY ($1::uuid[]) AND {wanted}", list(stale)
                )
            await self._dispatcher.wake(orders_for(saved))
            rerun = [r for r in saved if r in idle and r.is_open and not r.reopened_at]
            found += Audit(
                deleting_again=[request.operation_id for request in rerun],
                resumed=[r.operation_id for r in saved if r not in idle or r.lifting],
                undecided=[request.operation_id for request in settled if request.undecided],
                unchecked=unchecked,
            )
        return found, page[-1].id if len(page) == PAGE else None

    def _act(self, request: Request, verdicts: dict[str, Verdict]) -> bool:
        """Change the request as its verdicts demand, and return whether it must be saved."""

        def stores(*wanted: Verdict) -> list[str]:
            return [name for name, verdict in verdicts.items() if verdict in wanted]

        if request.undecided:
            return False
        if request.is_open:
            for name in stores(*UNDONE):
                request.stores[name].go_back("pending")
            restore.clear_troubles(request)
            request.resume()  # a held one too, so that a wait for it lasts until its fence is back
        elif stores("released"):
            request.release_fence(self._actor)
        elif request.state == "completed" and not request.reopened_at:
            for name in stores("returned"):
                DATA_RETURNED.labels(name).inc()
            # A replay that cannot read a store leaves a request behind that will.
            if not stores(*UNDONE) and not (verdicts and self._cause == "replay"):
                return False
            self._run_again(request, self._stores)
        elif doubtful := stores("ambiguous"):
            self._run_again(request, doubtful)
            for name in doubtful:
                request.stores[name].undecided = True
                request.stores[name].report("fault", AMBIGUOUS, ambiguous_hint(name))
            hint = ambiguous_hint(doubtful[0])
            request.block(Blocked(code=AMBIGUOUS, store=doubtful[0], hint=hint))
        elif stores("still_fenced") and not stores("unreadable"):
            request.lifting = True
            restore.clear_troubles(request)
            for name in stores("still_fenced"):
                request.stores[name].lifted = False
        else:
            return False
        return True

    def _run_again(self, request: Request, names: Collection[str]) -> None:
        earlier, request.stores = request.stores, {}
        for name in {*names, *earlier}:
            before = earlier.get(name, StoreProgress(round=0))
            if before.waived and not (request.reopened_at and name in names):
                request.stores[name] = before
            elif name in names:
                request.stores[name] = StoreProgress(round=before.round + 1)
            else:
                # It stays on the receipt, and a reopen still knows of its fence.
                fence = None if request.reopened_at else before.fence
                request.stores[name] = StoreProgress(
                    stage="not_applicable", round=before.round, kind=before.kind, fence=fence
                )
        request.run, request.cause, request.lifting = request.run + 1, self._cause, False
        request.fenced_at = request.drained_at = None
        request.purge_started_at = request.purged_at = None
        request.resume()
        request.events.append(NewEvent(self._cause, self._actor))
