"""The client. The CLI, the HTTP API and the console all act through it, or through `admin`."""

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

from delenda.database.pool import Connection
from delenda.engine import accept, check, preview, resolve, stray_memory, unknown_ids, waiting
from delenda.engine.authority import Authority
from delenda.engine.data_map import data_map
from delenda.engine.dispatch import Dispatcher, inputs_for
from delenda.engine.memory_functions import writer_embedder
from delenda.engine.one_reading import with_one_reading
from delenda.engine.recovery import preconditions
from delenda.engine.recovery.rerun import Rerunner
from delenda.engine.runtime import Runtime
from delenda.lease import DEFAULT_SECONDS, Lease, hold_lease, is_held_within
from delenda.ledger.journal.restore import restore
from delenda.ledger.journal.segments import LedgerWentBack
from delenda.ledger.memory import jobs
from delenda.ledger.memory.writer import MemoryWriter
from delenda.ledger.requests import (
    hold_ties,
    holds,
    imports,
    pauses,
    receipts,
    repository,
    tasks,
    withdrawal,
)
from delenda.ledger.requests.actions import Operator
from delenda.ledger.requests.sealing import seal_travelling_target
from delenda.ledger.requests.search import Filters, search
from delenda.ledger.requests.timeline import timeline
from delenda.model.brakes import CancelledImport, ImportSummary, Pause, Withdrawal
from delenda.model.config_file import LEDGER
from delenda.model.data_map import StoreMap
from delenda.model.deletion import Deletion
from delenda.model.environment import find_environment
from delenda.model.errors import NotFound, WaitTimeout, WouldDeadlock, WrongState
from delenda.model.ingest import INGEST_WORKFLOW, ingest_workflow_id
from delenda.model.journal import RecoveryReport
from delenda.model.memory import DeadLetter
from delenda.model.request import Request
from delenda.model.status import DeletionStatus, Event, Finding, Hold, Reopened, StorePreview
from delenda.model.steps import DeletionInput
from delenda.model.target import MemoryScope, Target, check_id


class Delenda:
    """Starts, watches and steers deletions. Make one with `Delenda.connect()`."""

    def __init__(
        self, runtime: Runtime, dispatcher: Dispatcher, actor: str, tenant: str | None = None
    ) -> None:
        self._runtime = runtime
        self._ledger = runtime.ledger
        self._dispatcher = dispatcher
        within = "" if tenant is None else self._ledger.path(Target.for_tenant(tenant))
        self._authority = Authority(check_id("actor", actor), tenant, within)
        self._operator = Operator(self._ledger, actor, within)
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
        environment = find_environment(
            database_url=database_url,
            keys_dir=keys_dir,
            config=config,
            temporal_address=temporal_address,
        )
        runtime = await Runtime.open(environment)
        try:
            yield cls(
                runtime, Dispatcher(environment, runtime.ledger.task_queue), actor or _login()
            )
        finally:
            await runtime.aclose()

    def acting_as(self, actor: str, *, tenant: str | None = None) -> Delenda:
        """The same connections, for another actor. With `tenant`, other tenants do not exist."""
        if tenant is not None:
            self._authority.require_tenant_of(Target.for_tenant(tenant))
        confined = self._authority.tenant if tenant is None else tenant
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
        runtime = with_one_reading(self._runtime)
        self._authority.require_in_stores(runtime, target)
        request = await accept.accept_one(runtime, deletion, self._authority.actor, connection)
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
        """Accept all of the requests or none. They run in batches, apart from single requests.

        The new ones share an `import_id`, by which they can be cancelled together.
        """
        runtime = with_one_reading(self._runtime)
        for deletion in deletions:
            self._authority.require_in_stores(runtime, deletion.target)
        statuses: builtins.list[DeletionStatus] = []

        def note(batch: Sequence[Request]) -> None:
            statuses.extend(request.status() for request in batch)
            if on_progress:
                on_progress(len(statuses))

        starting = await accept.accept_many(runtime, deletions, self._authority.actor, note)
        await self._dispatcher.wake(starting)
        return statuses

    async def status(self, operation_id: str) -> DeletionStatus:
        return await self._shown(await self._find(operation_id))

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
        try:
            async for each in waiting.follow(request, lambda: self._find(operation_id), timeout):
                yield (latest := await self._shown(each))
        except WaitTimeout as error:
            error.status = latest  # with its task filled in, or the warning of a hold
            raise

    async def list(
        self,
        state: str | None = None,
        *,
        tenant: str | None = None,
        user: str | None = None,
        identifier: tuple[str, str] | None = None,
        store: str | None = None,
        overdue: bool = False,
        due_within: float | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> builtins.list[DeletionStatus]:
        """Newest first. `state` may also be "open"; `store` keeps those with trouble there.

        `identifier`, such as `("email", address)`, keeps the requests of whoever had it.
        `overdue`, and `due_within` so many days, put what is due first at the top.
        For the next page, pass the last operation ID as `after`.
        """
        filters = Filters(
            state=state,
            tenant=tenant,
            user=user,
            identifier=identifier,
            store=store,
            overdue=overdue,
            due_within=due_within,
        )
        found = await search(self._ledger, self._authority.within, filters, limit, after=after)
        return [request.status() for request in found]

    async def timeline(self, operation_id: str) -> builtins.list[Event]:
        request = await self._find(operation_id)
        return await timeline(self._operator, request, any_tenant=self._runtime.any_tenant())

    async def retry(self, operation_id: str) -> DeletionStatus:
        """Wake the request now. It reads the configuration as it now is."""
        return await self._changed(await self._operator.retry(operation_id))

    async def retry_all(self, *, store: str | None = None) -> builtins.list[DeletionStatus]:
        """Retry every request that is in trouble; with `store`, only for trouble there."""
        retried = await self._operator.retry_all(store)
        await self._wake(retried)
        return [request.status() for request in retried]

    async def cancel(self, operation_id: str) -> DeletionStatus:
        """Stop a request and release its fence. Raises TooLate if anything may be deleted."""
        await preconditions.require_ledger_current(self._runtime)
        request = await self._operator.cancel(operation_id)
        await self._wake([request])
        if any(store.stage != "pending" for store in request.stores.values()):
            (request,) = await waiting.lifted(self._ledger, [request])
        return request.status()

    async def imports(self, *, limit: int = 20) -> builtins.list[ImportSummary]:
        """The latest imports and calls of `delete_many`, newest first."""
        return await imports.latest(self._operator, limit)

    async def cancel_import(self, import_id: str) -> CancelledImport:
        """Cancel, in one commit, all of an import's requests but those that are `too_late`."""
        await preconditions.require_ledger_current(self._runtime)
        result, lifting = await imports.cancel(self._operator, import_id)
        await self._dispatcher.wake(lifting)
        return result

    async def withdraw(self, operation_id: str, *, reason: str) -> Withdrawal:
        """Declare a request a mistake, after its purge began, so that restored data may stay.

        Its fence is lifted, no recheck or replay runs it again, and a further receipt says so.
        """
        try:
            await preconditions.require_ledger_current(self._runtime)
        except LedgerWentBack:
            raise LedgerWentBack(
                "run `delenda pause`, so that nothing is deleted again, and `delenda replay`; "
                "then withdraw, and `delenda resume`"
            ) from None
        request, others = await withdrawal.withdraw(self._operator, operation_id, reason)
        await self._wake([request])
        (request,) = await waiting.lifted(self._ledger, [request])
        return Withdrawal(status=request.status(), still_fenced_by=[r.operation_id for r in others])

    async def pause(self, *, note: str | None = None) -> Pause:
        """Send no store a purge until `resume`. Requests are still accepted and fenced."""
        self._authority.require_unbound()
        return await pauses.pause(self._operator, note)

    async def paused(self) -> Pause | None:
        """The pause in force, by an operator or by the hourly ceiling."""
        self._authority.require_unbound()
        async with self._ledger.database.connection() as connection:
            return await pauses.current(connection, self._ledger.keys)

    async def resume(self) -> int:
        """End any pause, and return how many requests it had blocked."""
        self._authority.require_unbound()
        resumed, batches = 0, set[DeletionInput]()
        async for page in pauses.resume(self._operator):
            resumed += len(page)
            batches.update(inputs_for(page))
        await self._dispatcher.wake(batches)
        return resumed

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
        runtime = with_one_reading(self._runtime)
        self._authority.require_in_stores(runtime, target)
        any_tenant = runtime.registry.current().any_tenant
        target = await resolve.for_hold(runtime, target)
        await unknown_ids.require_possible(runtime, target)
        hold = await holds.place(self._operator, target, note, any_tenant=any_tenant)
        in_force = await hold_ties.in_force(self._operator, any_tenant=any_tenant)
        return hold_ties.as_in(in_force, hold)

    async def release(self, hold_id: str) -> Hold:
        """Release a hold. `release_starts` names the requests that only it had kept."""
        any_tenant = self._runtime.registry.current().any_tenant
        before = await hold_ties.in_force(self._operator, any_tenant=any_tenant)
        hold, waiting_requests = await holds.release(self._operator, hold_id, any_tenant=any_tenant)
        await self._wake(waiting_requests)
        return hold_ties.as_in(before, hold)

    async def holds(self, operation_id: str | None = None) -> builtins.list[Hold]:
        """The holds in force, with the requests that each keeps; or those over one request."""
        any_tenant = self._runtime.any_tenant()
        if operation_id is None:
            return await hold_ties.in_force(self._operator, any_tenant=any_tenant)
        found = await self._find(operation_id)
        return await hold_ties.over(
            self._operator, found.path, found.identifier_keys, any_tenant=any_tenant
        )

    async def reopen(self, target: Target) -> Reopened:
        """Lift the fences of the completed requests with exactly this target."""
        self._authority.require_tenant_of(target)
        runtime = with_one_reading(self._runtime)
        target = resolve.for_reopen(runtime, target)
        await preconditions.require_intact(runtime, target)
        released, others = await self._operator.reopen(target)
        await self._wake(released)
        released = await waiting.lifted(self._ledger, released)
        return Reopened(
            released=[request.operation_id for request in released],
            still_fenced_by=[request.operation_id for request in others],
            lifting=[request.operation_id for request in released if request.lifting],
        )

    async def receipt(self, operation_id: str) -> str:
        """The request's signed receipt, as a compact JWS: the same bytes every time.

        That holds after a withdrawal too, which voids it. See the status's `withdrawn_at`.
        """
        return (await self.receipts(operation_id))[0]

    async def receipts(self, operation_id: str) -> builtins.list[str]:
        """The first receipt, then one for each run that deleted again, and any withdrawal's."""
        request = await self._find(operation_id)
        async with self._ledger.database.connection() as connection:
            signed = await receipts.stored(connection, request)
        if not signed:
            raise WrongState(f"{operation_id!r} is {request.state}, so it has no receipt")
        return signed

    def jwks(self) -> dict[str, Any]:
        """The public keys that verify receipts, retired ones too."""
        return self._ledger.keys.jwks()

    def seal(self, target: Target) -> str:
        """The target as a text that only this installation can read, for `delete_and_wait`."""
        return seal_travelling_target(self._ledger.keys, target)

    async def preview(self, target: Target, *, search: bool = False) -> builtins.list[StorePreview]:
        """What a deletion would take, store by store. Changes nothing.

        With `search`, also where the person would still show. That reads whole databases.
        """
        if search:
            self._authority.require_unbound()
        runtime = with_one_reading(self._runtime)
        self._authority.require_in_stores(runtime, target)
        return await preview.preview(runtime, target, search=search)

    async def map(self) -> builtins.list[StoreMap]:
        """How each store's tables are reached, what becomes of them, and which are undecided."""
        self._authority.require_unbound()
        return await data_map(self._runtime.registry.current())

    async def check(self) -> builtins.list[Finding]:
        """What would stop a deletion, or make it miss something."""
        self._authority.require_unbound()
        runtime = with_one_reading(self._runtime)
        return await check.check(runtime) + await stray_memory.findings(runtime)

    async def recheck(self, *, days: float | None = None) -> RecoveryReport:
        """Read completed targets back, unless reopened, and delete again what has returned."""
        self._authority.require_unbound()
        runtime = with_one_reading(self._runtime)
        rerunner = Rerunner(runtime, self._dispatcher, "recheck", self._authority.actor)
        return await rerunner.everything(days)

    async def replay(self, *, stores: Sequence[str] = ()) -> RecoveryReport:
        """After a restore: apply the journal, then fence and delete again wherever needed."""
        self._authority.require_unbound()
        runtime = with_one_reading(self._runtime)
        rerunner = Rerunner(runtime, self._dispatcher, "replay", self._authority.actor, stores)
        journal = runtime.journal(runtime.registry.current())
        restored = await restore(self._ledger, journal) if journal else 0
        return RecoveryReport(restored=restored) + await rerunner.everything()

    async def decide_replay(self, operation_id: str, *, delete: bool) -> DeletionStatus:
        """Say whether a reopened target's data, which a replay could not date, goes or stays."""
        return await self._changed(await self._operator.decide(operation_id, delete=delete))

    def lease(
        self, scope: MemoryScope, *, seconds: float = DEFAULT_SECONDS, generation: int | None = None
    ) -> AbstractAsyncContextManager[Lease]:
        """Wrap writes that no trigger can see: refused when fenced, and awaited by the drain."""
        self._authority.require_writable(self._runtime, scope)
        return hold_lease(self._ledger, scope, seconds, generation)

    async def writer(self, scope: MemoryScope) -> MemoryWriter:
        """The memory ledger, pinned to this exact scope and its present generation."""
        runtime = with_one_reading(self._runtime)
        self._authority.require_writable(runtime, scope)
        embed = writer_embedder(runtime.registry)
        return await MemoryWriter.open(self._ledger, scope, start_job=self._start_job, embed=embed)

    async def dead_letters(self, *, limit: int = 100) -> builtins.list[DeadLetter]:
        """The ingest jobs whose attempts ran out, oldest first."""
        return await jobs.dead_letters(self._ledger, tenant=self._authority.tenant, limit=limit)

    async def retry_dead_letter(self, job_id: str) -> None:
        await jobs.retry_dead_letter(self._ledger, job_id, tenant=self._authority.tenant)

    async def _start_job(self, job_id: UUID) -> None:
        await self._dispatcher.start(INGEST_WORKFLOW, str(job_id), ingest_workflow_id(job_id))

    async def _find(self, operation_id: str) -> Request:
        async with self._ledger.database.connection() as connection:
            return await repository.find(connection, operation_id, self._authority.within)

    async def _shown(self, request: Request) -> DeletionStatus:
        return await tasks.shown(self._operator, request, any_tenant=self._runtime.any_tenant)

    async def _wake(self, changed: Sequence[Request]) -> None:
        await self._dispatcher.wake(inputs_for(changed))

    async def _changed(self, request: Request) -> DeletionStatus:
        await self._wake([request])
        return request.status()


def _in_transaction(connection: Connection | None) -> bool:
    with suppress(asyncpg.InterfaceError):  # it has gone back to its pool
        return bool(connection and not connection.is_closed() and connection.is_in_transaction())
    return False


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
