"""What an operator's screen shows beyond a status. Only `Targets` names anyone."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import quote
from uuid import UUID

from temporalio.envconfig import ClientConfig

from delenda.admin.area import Area
from delenda.engine.dispatch import workflow_id
from delenda.ledger.requests import hold_ties, overview, pauses, repository, search, tasks
from delenda.ledger.requests.overview import BOUNDS, RECENT, SOON_DAYS, Overview
from delenda.ledger.requests.sealing import target_of
from delenda.ledger.requests.search import STATES, Clue, Filters
from delenda.ledger.setups import recorded_stores
from delenda.model.brakes import Pause
from delenda.model.config_file import LEDGER
from delenda.model.errors import ConfigError
from delenda.model.progress import Decision
from delenda.model.status import DeletionStatus
from delenda.model.target import DEFAULT_TENANT
from delenda.model.tasks import open_tasks

__all__ = ["BOUNDS", "RECENT", "SOON_DAYS", "STATES", "Filters", "RequestView", "Views"]

_MOST_COVERING = 20


@dataclass(frozen=True)
class RequestView:
    status: DeletionStatus
    """Its tasks keep their placeholders."""
    step: str
    """The state or, for a blocked or held request, the step at which it stopped."""
    can_retry: bool
    can_cancel: bool
    can_withdraw: bool
    can_reopen: bool
    tasks_held: bool
    """Whether a legal hold forbids its open tasks. A bound caller may not see that hold."""
    acknowledged: dict[str, Decision]
    """By store, whose word stands."""
    waived: dict[str, Decision]
    waivable: dict[str, list[str]]
    """By store, the removed mappings that a waiver would give up; if none, the whole store."""
    temporal_url: str | None


@dataclass(frozen=True)
class Listing:
    rows: list[DeletionStatus]
    total: int
    tenants: dict[str, str]
    """By operation ID, and only in a search for one person."""


@dataclass(frozen=True)
class WholeTenants:
    """Requests that may have deleted a person without naming them."""

    covering: list[DeletionStatus]
    """Those for the tenant that was named or implied."""
    others: int
    """With no tenant named, how many more there are. The ledger cannot say who was in them."""


class Views(Area):
    async def overview(self) -> Overview:
        return await overview.read(self._ledger, self._authority.within)

    async def store_names(self) -> tuple[list[str], ConfigError | None]:
        """The configured stores or, without a usable file, those of the last `setup` and why."""
        try:
            configuration = self._runtime.registry.current()
        except ConfigError as broken:
            return await recorded_stores(self._ledger), broken
        if configuration.exists:
            return [*configuration.stores], None
        return await recorded_stores(self._ledger), None

    def identifier_names(self) -> list[str]:
        with suppress(ConfigError):
            if person := self._runtime.registry.current().config.person:
                return list(person.identifiers)
        return []

    async def pause(self) -> Pause | None:
        """The pause in force. A caller that is bound to a tenant sees only its requests block."""
        if self._authority.tenant is not None:
            return None
        async with self._ledger.database.connection() as connection:
            return await pauses.current(connection, self._ledger.keys)

    async def listing(self, filters: Filters, text: str, *, skip: int, limit: int) -> Listing:
        """One page. `text`, unless empty, is an operation ID, a user's ID or an identifier."""
        keys, within = self._ledger.keys, self._authority.within
        filters = replace(filters, clue=self._clue(text) if text else None)
        async with self._ledger.database.connection() as connection:
            found = await search.fetch(connection, keys, within, filters, limit, skip=skip)
            total = await search.count(connection, keys, within, filters)
        spellings = filters.clue.spellings if filters.clue else None
        named = [r for r in found if spellings and r.operation_id not in spellings]
        targets = {request.operation_id: target_of(keys, request) for request in named}
        return Listing(
            rows=[request.status() for request in found],
            total=total,
            tenants={id: "all" if t.every_tenant else t.tenant for id, t in targets.items()},
        )

    async def whole_tenants(self, tenant: str | None) -> WholeTenants:
        keys, within = self._ledger.keys, self._authority.within
        named = tenant or self._authority.tenant
        own = Filters(whole_tenants=True, tenant=named or DEFAULT_TENANT)
        async with self._ledger.database.connection() as connection:
            found = await search.fetch(connection, keys, within, own, _MOST_COVERING)
            every = Filters(whole_tenants=True)
            others = 0 if named else await search.count(connection, keys, "", every) - len(found)
        return WholeTenants([request.status() for request in found], others)

    async def holds_on(self, text: str) -> set[str]:
        """The IDs of the holds on whoever has this user ID or identifier."""
        return await hold_ties.fitting(self._ledger, self._clue(text))

    async def status(self, operation_id: str) -> DeletionStatus:
        """The status, with the placeholders left in its tasks."""
        return (await self._find(operation_id)).status()

    async def other_fences(self, operation_id: str) -> list[str]:
        """The other operations that fence some of this one's target."""
        path = (await self._find(operation_id)).path
        async with self._ledger.database.connection() as connection:
            found = await overview.fencing(connection, path, self._authority.within)
        return [other for other in found if other != operation_id]

    async def request(self, operation_id: str, temporal_ui_url: str | None = None) -> RequestView:
        found = await self._find(operation_id)
        async with self._ledger.database.connection() as connection:
            can_cancel = found.is_open and bool(await repository.may_cancel(connection, [found]))
        status, stores = found.status(), found.stores.items()
        has_work = found.is_open or found.lifting
        troubled = any(store.trouble for _, store in stores)
        # A pause is no fault of the store's.
        waiting = {s.name for s in status.stores if s.code and s.code not in pauses.HINTS}
        tasks_held = bool(open_tasks(status)) and await tasks.are_held(
            self._operator, found, any_tenant=self._runtime.any_tenant()
        )
        return RequestView(
            status=status,
            step=found.step if status.state in ("blocked", "held") else status.state,
            can_retry=has_work and (status.state != "held" or troubled),
            can_cancel=can_cancel,
            can_withdraw=not (can_cancel or found.is_void),
            can_reopen=found.is_standing and found.kind != "identifier",
            tasks_held=tasks_held,
            acknowledged={name: s.acknowledged for name, s in stores if s.acknowledged},
            waived={name: s.waived for name, s in stores if s.waived},
            waivable={
                name: s.removed_mappings
                for name, s in stores
                if has_work and name in waiting and name != LEDGER
            },
            temporal_url=self._temporal_url(temporal_ui_url, found.batch_id),
        )

    def _clue(self, text: str) -> Clue:
        return Clue.of(self._ledger.keys, text, self.identifier_names())

    def _temporal_url(self, base: str | None, batch_id: UUID) -> str | None:
        environment = self._runtime.environment
        base = base or environment.temporal_ui_url
        # Temporal's UI shows every tenant's workflows.
        if base is None or self._authority.tenant is not None:
            return None
        namespace = "default"
        if not environment.local:
            with suppress(RuntimeError, ValueError, OSError):
                namespace = ClientConfig.load_client_connect_config().get("namespace") or namespace
        workflow = workflow_id(self._ledger.task_queue, batch_id)
        return f"{base.rstrip('/')}/namespaces/{quote(namespace, safe='')}/workflows/{workflow}"
