"""Requests that take a step together, and how it is taken in all of their stores at once."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar
from uuid import UUID

from delenda.database.pool import Connection
from delenda.engine import silence
from delenda.engine.config_changes import align, configured
from delenda.engine.metrics import STORE_ERRORS
from delenda.engine.runtime import Runtime
from delenda.ledger.journal.segments import JournalDamaged, JournalError, LedgerWentBack
from delenda.ledger.requests import repository
from delenda.ledger.requests.sealing import target_of
from delenda.ledger.setups import SetupHistory, setup_histories
from delenda.model.codes import Code
from delenda.model.deletion import now
from delenda.model.failpoints import failpoint
from delenda.model.progress import StoreProgress, TroubleKind
from delenda.model.request import Request
from delenda.model.target import Target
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
from delenda.stores.registry import LoadedConfig

T = TypeVar("T")

Due = Callable[[Request, str, StoreProgress], bool]

log = logging.getLogger("delenda.steps")

_SHOW_PROGRESS_SECONDS = 0.25
_AND_FOR_EACH_REQUEST = 0.008
"""A large batch takes longer and costs more to save, so its progress is shown less often."""
_LONGEST_QUIET_SECONDS = 86400
_JOURNAL_CODES = (JournalError.code, JournalDamaged.code, LedgerWentBack.code)


class RequestBatch:
    def __init__(
        self,
        runtime: Runtime,
        configuration: LoadedConfig,
        ids: Sequence[UUID],
        loaded: list[Request],
        recorded: Mapping[str, SetupHistory],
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
        self._configured = configured(self.ledger.keys, configuration, self.stores, recorded)
        self._recorded = recorded
        self.take(loaded)

    @classmethod
    async def load(
        cls, runtime: Runtime, ids: Sequence[UUID], *, quick: bool, only: Collection[UUID] = ()
    ) -> RequestBatch:
        """The requests of these batches that are due; if `only` names any, those among them."""
        async with runtime.ledger.database.connection() as connection:
            loaded = [r for r in await repository.due(connection, ids) if not only or r.id in only]
            recorded = await setup_histories(connection)
        return cls(runtime, runtime.registry.current(), ids, loaded, recorded, quick=quick)

    def take(self, loaded: list[Request]) -> None:
        self.requests = loaded
        self.targets: dict[Request, Target] = {r: target_of(self.ledger.keys, r) for r in loaded}
        known = {request: len(request.stores) for request in loaded}
        sections = {request: _sections_seen(request) for request in loaded}
        self._usable = {
            request: align(request, self.targets[request], self._configured, self._recorded)
            if request.is_open
            else set(request.stores) & set(self.stores)
            for request in loaded
        }
        self.grew = any(len(request.stores) > known[request] for request in loaded)
        # Unless it is saved, a section would be new again, and restart the store again.
        self._changed = {r for r in loaded if _sections_seen(r) > sections[r]}

    async def reload(self) -> None:
        """Read the requests again, with any that have joined their batches to be lifted."""
        known = {request.id for request in self.requests}
        async with self.ledger.database.connection() as connection:
            due = await repository.due(connection, self.ids)
        self.take([request for request in due if request.id in known or request.lifting])

    @property
    def open(self) -> list[Request]:
        return [request for request in self.requests if request.is_open]

    def due(
        self, wanted: Due, among: Sequence[Request], *, held_up: bool = False
    ) -> dict[str, list[Request]]:
        """By store, the requests that are ready for a step there; with `held_up`, or would be."""
        moment, due = now(), dict[str, list[Request]]()
        for request in among:
            if not held_up and request.is_open and any(s.holds_up for s in request.stores.values()):
                continue
            for name in self._usable[request]:
                progress = request.stores[name]
                quiet = progress.quiet_until and progress.quiet_until > moment
                # A wait for the search must not delay the questions that come before a fence.
                quiet = quiet and not (held_up and progress.awaits_search)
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

        jobs = {n: [self.runtime.job(r, self.targets[r], n) for r in due[n]] for n in due}

        async def in_store(name: str) -> Results[T]:
            try:
                async with asyncio.timeout(seconds or self.retry.store_timeout_seconds):
                    return await call(self.stores[name], jobs[name])
            except Exception as error:
                return [error] * len(due[name])

        running = {asyncio.create_task(in_store(name)): name for name in due}
        between_saves = _SHOW_PROGRESS_SECONDS + _AND_FOR_EACH_REQUEST * len(self.requests)
        began, watches = now(), dict[str, asyncio.Task[StoreUnavailable]]()
        try:
            while running:
                finished, _ = await asyncio.wait(running, timeout=between_saves)
                for task in finished:
                    name = running.pop(task)
                    answers = zip(due[name], jobs[name], task.result(), strict=True)
                    for request, job, result in answers:
                        request.stores[name].called_at = None
                        if isinstance(result, Exception):
                            self._record_trouble(request, name, step, result, began)
                        else:
                            request.stores[name].declare(step, job.statements)
                            record(request, name, result)
                        self._changed.add(request)
                if (now() - began).total_seconds() >= silence.SLOW_SECONDS:
                    for name in running.values():
                        self._watch(watches, name, step, due[name], began)
                if running and self._changed:
                    await self.save(step)
        finally:
            if unfinished := [*running, *watches.values()]:
                for each in unfinished:
                    each.cancel()
                await asyncio.wait(unfinished, timeout=5)

    def _watch(
        self,
        watches: dict[str, asyncio.Task[StoreUnavailable]],
        name: str,
        step: str,
        waiting: list[Request],
        began: datetime,
    ) -> None:
        """Show that a call is slow, and as an outage if the store has hung. The call goes on."""
        watch = watches.get(name)
        if watch and not watch.done():
            return
        for request in waiting:
            request.stores[name].called_at = began
            if watch:
                self._record_trouble(request, name, step, watch.result(), began)
        self._changed.update(waiting)
        watches[name] = asyncio.create_task(silence.until_silent(self.stores[name]))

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
            if error.code == Code.JOURNAL_UNAVAILABLE:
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
            failpoint(f"{step}:before_commit")
            async with self.ledger.database.connection() as connection:
                await self.write(connection, changed)
            failpoint(f"{step}:after_commit")

    async def write(self, connection: Connection, changed: Sequence[Request]) -> None:
        """A request that an operator or another worker changed meanwhile leaves this step."""
        for request in changed:
            request.settle(self.retry.blocked_after_seconds)
        saved = await repository.save(connection, self.ledger.keys, changed)
        self._changed.difference_update(changed)
        if lost := set(changed) - set(saved):
            self.requests = [request for request in self.requests if request not in lost]

    def _record_trouble(
        self,
        request: Request,
        name: str,
        step: str,
        raised: Exception,
        called_at: datetime | None = None,
    ) -> None:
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
        # A store that never answered has been out for as long as it was waited for.
        since = called_at if error.reason == Code.STORE_UNAVAILABLE else None
        progress.report(kind, error.reason, error.hint, since)
        if isinstance(error, StoreUnavailable):
            keep_quiet(progress, error.retry_after)
        if kind != "draining":
            STORE_ERRORS.labels(name, step, error.reason).inc()


def _sections_seen(request: Request) -> int:
    return sum(len(store.other_digests) for store in request.stores.values())


def keep_quiet(progress: StoreProgress, seconds: float | None) -> None:
    if seconds:
        progress.quiet_until = now() + timedelta(seconds=min(seconds, _LONGEST_QUIET_SECONDS))
