"""Requests that take a step together, and how it is taken in all of their stores at once."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar
from uuid import UUID

from delenda.activities import pacing
from delenda.activities.alignment import align, configured
from delenda.activities.metrics import STORE_ERRORS
from delenda.activities.runtime import Runtime
from delenda.ledger import requests
from delenda.ledger.database import Connection
from delenda.ledger.journal import JournalDamaged, JournalError, LedgerWentBack
from delenda.ledger.request import Request
from delenda.model.command import now
from delenda.model.faults import reach
from delenda.model.journal import JOURNAL_UNAVAILABLE
from delenda.model.progress import StoreProgress, TroubleKind
from delenda.model.scope import Target
from delenda.stores.base import (
    FenceLost,
    Job,
    Results,
    StillDraining,
    Store,
    StoreBlocked,
    StoreError,
    StoreUnavailable,
    as_store_error,
)
from delenda.stores.registry import Configuration

T = TypeVar("T")

Due = Callable[[Request, str, StoreProgress], bool]

log = logging.getLogger("delenda.steps")

_SHOW_PROGRESS_SECONDS = 0.25
_LONGEST_QUIET_SECONDS = 86400
_JOURNAL_CODES = (JournalError.code, JournalDamaged.code, LedgerWentBack.code)


class Batch:
    def __init__(
        self,
        runtime: Runtime,
        configuration: Configuration,
        ids: Sequence[UUID],
        loaded: list[Request],
        *,
        quick: bool,
    ) -> None:
        self.ids = ids
        self.quick = quick
        self.runtime = runtime
        self.ledger = runtime.ledger
        self.configuration = configuration
        self.retry = configuration.config.retry
        self.stores = runtime.stores(configuration)
        self._configured = configured(self.ledger.keys, configuration, self.stores)
        self.take(loaded)

    def take(self, loaded: list[Request]) -> None:
        self.requests = loaded
        self.targets: dict[Request, Target] = {r: r.target(self.ledger.keys) for r in loaded}
        known = {request: len(request.stores) for request in loaded}
        self._usable = {
            request: align(request, self.targets[request], self._configured)
            if request.is_open
            else set(request.stores) & set(self.stores)
            for request in loaded
        }
        self.grew = any(len(request.stores) > known[request] for request in loaded)
        self._changed: set[Request] = set()

    async def reload(self) -> None:
        async with self.ledger.database.connection() as connection:
            self.take(await requests.with_work(connection, self.ids))

    @property
    def open(self) -> list[Request]:
        return [request for request in self.requests if request.is_open]

    def due(self, wanted: Due, among: Sequence[Request]) -> dict[str, list[Request]]:
        """By store, the requests that are ready for a step there."""
        moment, due = now(), dict[str, list[Request]]()
        for request in among:
            for name in self._usable[request]:
                progress = request.stores[name]
                quiet = progress.quiet_until and progress.quiet_until > moment
                if not quiet and wanted(request, name, progress):
                    due.setdefault(name, []).append(request)
        return due

    async def run(
        self,
        step: str,
        due: dict[str, list[Request]],
        call: Callable[[Store[Any], list[Job]], Awaitable[Results[T]]],
        record: Callable[[Request, str, T], None],
        *,
        seconds: float | None = None,
    ) -> None:
        """Call the stores side by side. What the quick ones did is saved while a slow one works."""

        async def in_store(name: str) -> Results[T]:
            jobs = [self.runtime.job(r, self.targets[r], name) for r in due[name]]
            try:
                async with asyncio.timeout(seconds or self.retry.store_timeout_seconds):
                    return await call(self.stores[name], jobs)
            except Exception as error:
                return [error] * len(jobs)

        running = {asyncio.create_task(in_store(name)): name for name in due}
        try:
            while running:
                finished, _ = await asyncio.wait(running, timeout=_SHOW_PROGRESS_SECONDS)
                for task in finished:
                    name = running.pop(task)
                    for request, result in zip(due[name], task.result(), strict=True):
                        if isinstance(result, Exception):
                            self._record_trouble(request, name, step, result)
                        else:
                            record(request, name, result)
                        self._changed.add(request)
                if running and self._changed:
                    await self.save(step)
        finally:
            for task in running:
                task.cancel()
            if running:
                await asyncio.wait(running, timeout=5)

    async def consult_journal(
        self, step: str, due: dict[str, list[Request]], *, flush: bool = True
    ) -> bool:
        """Whether the journal lets the step go ahead. If not, that is each due store's trouble."""
        journal = self.runtime.journal(self.configuration)
        try:
            if journal and any(due.values()):
                await (journal.flush() if flush else journal.require_level())
        except JournalError as error:
            trouble: StoreError = StoreBlocked(error.code, str(error))
            if error.code == JOURNAL_UNAVAILABLE:
                trouble = StoreUnavailable(str(error), reason=error.code)
            for name, waiting in due.items():
                for request in waiting:
                    self._record_trouble(request, name, step, trouble)
                    self._changed.add(request)
            return False
        for name, waiting in due.items():
            for request in waiting:
                store = request.stores[name]
                if store.trouble and store.trouble.code in _JOURNAL_CODES:
                    store.trouble = None
                    self._changed.add(request)
        return True

    async def save(self, step: str, *, among: Sequence[Request] | None = None) -> None:
        """Save the given requests, or else those for which a store has answered."""
        changed = [r for r in self.requests if r in self._changed] if among is None else among
        if changed:
            reach(f"{step}:before_commit")
            async with self.ledger.database.connection() as connection:
                await self.write(connection, changed)
            reach(f"{step}:after_commit")

    async def write(self, connection: Connection, changed: Sequence[Request]) -> None:
        """A request that an operator or another worker changed meanwhile leaves this step."""
        for request in changed:
            pacing.settle(request, self.retry)
        saved = await requests.save(connection, self.ledger.keys, changed)
        self._changed.difference_update(changed)
        if lost := set(changed) - set(saved):
            self.requests = [request for request in self.requests if request not in lost]

    def _record_trouble(self, request: Request, name: str, step: str, raised: Exception) -> None:
        error, progress = as_store_error(raised), request.stores[name]
        kind: TroubleKind = "outage"
        if isinstance(error, StillDraining):
            kind = "draining"
        elif isinstance(error, StoreBlocked):
            kind = "fault"
        # A guard that was found wanting may have let a write through, so start again.
        unguarded = step == "readback" and kind == "fault" and progress.fence == "enforced"
        if request.is_open and (unguarded or isinstance(error, FenceLost)):
            earlier = progress.trouble
            progress.go_back("pending")
            progress.trouble = earlier
        if progress.trouble is None or progress.trouble.code != error.reason:
            log.warning(
                "a store is not ready",
                extra={"request": str(request.id), "store": name, "code": error.reason},
            )
        progress.report(kind, error.reason, error.hint)
        if isinstance(error, StoreUnavailable):
            keep_quiet(progress, error.retry_after)
        if kind != "draining":
            STORE_ERRORS.labels(name, step, error.reason).inc()


def keep_quiet(progress: StoreProgress, seconds: float | None) -> None:
    if seconds:
        progress.quiet_until = now() + timedelta(seconds=min(seconds, _LONGEST_QUIET_SECONDS))
