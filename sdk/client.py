"""The client. The CLI, the HTTP API and the console all act through it."""

from __future__ import annotations

import builtins
import getpass
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import asyncpg

from delenda import accepting, waiting
from delenda.activities import inspection
from delenda.activities.audit import Auditor
from delenda.activities.dispatch import Dispatcher, orders_for
from delenda.activities.runtime import Runtime
from delenda.lease import DEFAULT_SECONDS, Lease, hold_lease, is_held_within
from delenda.ledger import holds, receipts, requests
from delenda.ledger.database import Connection
from delenda.ledger.memory import jobs
from delenda.ledger.memory.writer import MemoryWriter
from delenda.ledger.operations import Operator
from delenda.ledger.request import Request
from delenda.ledger.restore import restore
from delenda.ledger.search import search
from delenda.model.command import Deletion
from delenda.model.config import LEDGER
from delenda.model.errors import Forbidden, NotFound, WouldDeadlock, WrongState
from delenda.model.ingest import INGEST_WORKFLOW, ingest_workflow_id
from delenda.model.journal import Audit
from delenda.model.memory import DeadLetter
from delenda.model.owners import check_tenant
from delenda.model.scope import MemoryScope, Target, check_id
from delenda.model.settings import find_settings
from delenda.model.status import DeletionStatus, Event, Finding, Hold, Reopened, StorePreview


class Delenda:
    """Starts, watches and steers deletions. Make one with `Delenda.connect()`."""

    def __init__(
        self, runtime: Runtime, dispatcher: Dispatcher, actor: str, tenant: str | None = None
    ) -> None:
        self._runtime = runtime
        self._ledger = runtime.ledger
        self._dispatcher = dispatcher
        self._tenant = tenant
        self._within = "" if tenant is None else self._ledger.path(Target.for_tenant(tenant))
        self._operator = Operator(self._ledger, check_id("actor", actor), self._within)
        self._uncommitted: dict[str, Connection] = {}

    @classmethod
    @asynccontextmanager
    async def connect(
        cls,
        *,
        database_url: str | None = None,
        keys_dir: str | Path | None = None,
        config: str | Path | None = None,
        temporal_address: str | None = None,
        actor: str | None = None,
    ) -> AsyncIterator[Delenda]:
        """What is not given comes from the environment, or from this folder's `delenda dev`.

        `actor` is who the timeline says acted; by default, the login name.
        """
        settings = find_settings(
            database_url=database_url,
            keys_dir=keys_dir,
            config=config,
            temporal_address=temporal_address,
        )
        runtime = await Runtime.open(settings)
        try:
            yield cls(runtime, Dispatcher(settings, runtime.ledger.task_queue), actor or _login())
        finally:
            await runtime.aclose()

    def acting_as(self, actor: str, *, tenant: str | None = None) -> Delenda:
        """The same connections, for another actor. With `tenant`, other tenants do not exist."""
        if tenant is not None:
            self._allow(Target.for_tenant(tenant))
        confined = self._tenant if tenant is None else tenant
        return Delenda(self._runtime, self._dispatcher, actor, confined)

    async def delete(
        self,
        target: Target,
        *,
        operation_id: str | None = None,
        reason: str | None = None,
        reopen: bool = False,
        not_before: datetime | None = None,
        received_at: datetime | None = None,
        connection: Connection | None = None,
    ) -> DeletionStatus:
        """Accept a request, durably, and return at once. A repeat returns the same request.

        Given your own `connection` to the ledger's database, it commits or rolls back with you.
        """
        deletion = Deletion(
            target=target,
            operation_id=str(uuid4()) if operation_id is None else operation_id,
            reason=reason,
            reopen=reopen,
            not_before=not_before,
            received_at=received_at,
        )
        self._allow_in_stores(target)
        request = await accepting.accept_one(
            self._runtime, deletion, self._operator.actor, connection
        )
        if connection is not None and connection.is_in_transaction():
            self._uncommitted = {
                id: other for id, other in self._uncommitted.items() if _in_transaction(other)
            } | {request.operation_id: connection}
        elif request.state == "accepted":
            await self._wake([request])
        return request.status()

    async def delete_many(
        self, deletions: Sequence[Deletion], *, on_progress: Callable[[int], None] | None = None
    ) -> builtins.list[DeletionStatus]:
        """Accept all of the requests or none. They run in batches, apart from single requests."""
        for deletion in deletions:
            self._allow_in_stores(deletion.target)
        accepted = await accepting.accept_many(
            self._runtime, deletions, self._operator.actor, on_progress
        )
        await self._wake([request for request in accepted if request.state == "accepted"])
        return [request.status() for request in accepted]

    async def status(self, operation_id: str) -> DeletionStatus:
        return (await self._find(operation_id)).status()

    async def wait(self, operation_id: str, timeout: float | None = None) -> DeletionStatus:
        """Return once the request is completed, cancelled, blocked or held: so look at `state`.

        Raises WaitTimeout if it is still running after `timeout` seconds.
        """
        async for status in self.watch(operation_id, timeout):
            latest = status
        return latest

    async def watch(
        self, operation_id: str, timeout: float | None = None
    ) -> AsyncIterator[DeletionStatus]:
        """Like `wait`, but yields each change on the way."""
        try:
            request = await self._find(operation_id)
        except NotFound:
            if _in_transaction(self._uncommitted.get(operation_id)):
                raise WouldDeadlock("commit the transaction that made this request first") from None
            raise
        must_drain = request.is_open and not request.stores[LEDGER].past_drain
        if must_drain and is_held_within(request.path):
            raise WouldDeadlock("this request waits for the caller's lease; leave the lease first")
        async for status in waiting.follow(request, lambda: self._find(operation_id), timeout):
            yield status

    async def list(
        self,
        state: str | None = None,
        *,
        tenant: str | None = None,
        user: str | None = None,
        store: str | None = None,
        overdue: bool = False,
        after: str | None = None,
        limit: int = 100,
    ) -> builtins.list[DeletionStatus]:
        """Newest first. `state` may also be "open"; `store` keeps those with trouble there.

        For the next page, pass the last operation ID as `after`.
        """
        found = await search(
            self._ledger,
            self._within,
            state=state,
            tenant=tenant,
            user=user,
            store=store,
            overdue=overdue,
            after=after,
            limit=limit,
        )
        return [request.status() for request in found]

    async def timeline(self, operation_id: str) -> builtins.list[Event]:
        request = await self._find(operation_id)
        async with self._ledger.database.connection() as connection:
            return await requests.timeline(connection, self._ledger.keys, request)

    async def retry(self, operation_id: str) -> DeletionStatus:
        """Wake the request now. It reads the configuration as it now is."""
        return await self._changed(await self._operator.retry(operation_id))

    async def retry_all(self, *, store: str | None = None) -> builtins.list[DeletionStatus]:
        """Retry every request that is in trouble; with `store`, only for trouble there."""
        retried = await self._operator.retry_all(store)
        await self._wake(retried)
        return [request.status() for request in retried]

    async def cancel(self, operation_id: str) -> DeletionStatus:
        """Stop a request and release its fence. Raises TooLate once the purge has begun."""
        await inspection.require_ledger_current(self._runtime)
        request = await self._operator.cancel(operation_id)
        await self._wake([request])
        if any(store.stage != "pending" for store in request.stores.values()):
            (request,) = await waiting.lifted(self._ledger, [request])
        return request.status()

    async def ack(
        self,
        operation_id: str,
        store: str,
        *,
        generation: int | None = None,
        deleted: int | None = None,
        note: str | None = None,
    ) -> DeletionStatus:
        """Say that a store which cannot be read back has deleted. A repeat is harmless."""
        return await self._changed(
            await self._operator.acknowledge(operation_id, store, generation, deleted, note)
        )

    async def waive(
        self, operation_id: str, store: str, *, note: str | None = None
    ) -> DeletionStatus:
        """Release the request from a store, or a removed mapping. The receipt shows it."""
        return await self._changed(await self._operator.waive(operation_id, store, note))

    async def hold(self, target: Target, *, note: str | None = None) -> Hold:
        """Place a legal hold. Look at `too_late`: those purges had begun, and go on."""
        self._allow_in_stores(target)
        configuration = self._runtime.registry.current()
        check_tenant(target, configuration.mappings)
        return await holds.place(self._operator, target, note, any_tenant=configuration.any_tenant)

    async def release(self, hold_id: str) -> Hold:
        any_tenant = self._runtime.registry.current().any_tenant
        hold, waiting_requests = await holds.release(self._operator, hold_id, any_tenant=any_tenant)
        await self._wake(waiting_requests)
        return hold

    async def holds(self) -> builtins.list[Hold]:
        return await holds.in_force(self._operator)

    async def reopen(self, target: Target) -> Reopened:
        """Lift the fences of the completed requests with exactly this target."""
        self._allow(target)
        await inspection.require_intact(self._runtime, target)
        released, others = await self._operator.reopen(target)
        await self._wake(released)
        released = await waiting.lifted(self._ledger, released)
        return Reopened(
            released=[request.operation_id for request in released],
            still_fenced_by=[request.operation_id for request in others],
            lifting=[request.operation_id for request in released if request.lifting],
        )

    async def receipt(self, operation_id: str) -> str:
        """The request's signed receipt, as a compact JWS: the same bytes every time."""
        return (await self.receipts(operation_id))[0]

    async def receipts(self, operation_id: str) -> builtins.list[str]:
        """The first receipt, then one for each recheck or replay that deleted again."""
        request = await self._find(operation_id)
        async with self._ledger.database.connection() as connection:
            signed = await receipts.stored(connection, request)
        if not signed:
            raise WrongState(f"{operation_id!r} is {request.state}, so it has no receipt")
        return signed

    def jwks(self) -> dict[str, Any]:
        """The public keys that verify receipts, retired ones too."""
        return self._ledger.keys.jwks()

    async def preview(self, target: Target) -> builtins.list[StorePreview]:
        """What a deletion would take, store by store. Changes nothing."""
        self._allow_in_stores(target)
        return await inspection.preview(self._runtime, target)

    async def check(self) -> builtins.list[Finding]:
        """What would stop a deletion, or make it miss something."""
        self._allow_everywhere()
        return await inspection.check(self._runtime)

    async def recheck(self, *, days: float | None = None) -> Audit:
        """Read completed targets back, unless reopened, and delete again what has returned."""
        self._allow_everywhere()
        auditor = Auditor(self._runtime, self._dispatcher, "recheck", self._operator.actor)
        return await auditor.everything(days)

    async def replay(self, *, stores: Sequence[str] = ()) -> Audit:
        """After a restore: apply the journal, then fence and delete again wherever needed."""
        self._allow_everywhere()
        auditor = Auditor(self._runtime, self._dispatcher, "replay", self._operator.actor, stores)
        journal = self._runtime.journal(self._runtime.registry.current())
        restored = await restore(self._ledger, journal) if journal else 0
        return Audit(restored=restored) + await auditor.everything()

    async def decide_replay(self, operation_id: str, *, delete: bool) -> DeletionStatus:
        """Say whether a reopened target's data, which a replay could not date, goes or stays."""
        return await self._changed(await self._operator.decide(operation_id, delete=delete))

    def lease(
        self, scope: MemoryScope, *, seconds: float = DEFAULT_SECONDS, generation: int | None = None
    ) -> AbstractAsyncContextManager[Lease]:
        """Wrap writes that no trigger can see: refused when fenced, and awaited by the drain."""
        self._allow(Target.for_scope(scope))
        return hold_lease(self._ledger, scope, seconds, generation)

    async def writer(self, scope: MemoryScope) -> MemoryWriter:
        """The memory ledger, pinned to this exact scope and its present generation."""
        self._allow(Target.for_scope(scope))
        return await MemoryWriter.open(self._ledger, scope, start_job=self._start_job)

    async def dead_letters(self, *, limit: int = 100) -> builtins.list[DeadLetter]:
        """The ingest jobs whose attempts ran out, oldest first."""
        return await jobs.dead_letters(self._ledger, tenant=self._tenant, limit=limit)

    async def retry_dead_letter(self, job_id: str) -> None:
        await jobs.retry_dead_letter(self._ledger, job_id, tenant=self._tenant)

    async def _start_job(self, job_id: UUID) -> None:
        await self._dispatcher.start(INGEST_WORKFLOW, str(job_id), ingest_workflow_id(job_id))

    async def _find(self, operation_id: str) -> Request:
        async with self._ledger.database.connection() as connection:
            return await requests.find(connection, operation_id, self._within)

    async def _wake(self, changed: Sequence[Request]) -> None:
        await self._dispatcher.wake(orders_for(changed))

    async def _changed(self, request: Request) -> DeletionStatus:
        await self._wake([request])
        return request.status()

    def _allow(self, target: Target) -> None:
        if self._tenant not in (None, target.tenant):
            raise Forbidden("this caller is bound to another tenant")

    def _allow_in_stores(self, target: Target) -> None:
        self._allow(target)
        if self._tenant is not None and self._runtime.registry.current().any_tenant:
            raise Forbidden(
                "a mapping has any_tenant, so a caller bound to one tenant could reach another's "
                "users; use a caller that is not bound"
            )

    def _allow_everywhere(self) -> None:
        if self._tenant is not None:
            raise Forbidden("this concerns every tenant, and the caller is bound to one")


def _in_transaction(connection: Connection | None) -> bool:
    with suppress(asyncpg.InterfaceError):  # it has gone back to its pool
        return bool(connection and not connection.is_closed() and connection.is_in_transaction())
    return False


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
