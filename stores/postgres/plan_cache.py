"""One store's database as it now is: its plan, and its guards."""

from __future__ import annotations

from collections.abc import Sequence

from delenda.database.guard import fences, triggers
from delenda.database.pool import Connection, Database
from delenda.model.codes import Code
from delenda.model.target import Target
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.guard.options import GuardOptions
from delenda.stores.postgres.guard.tables import table_guards
from delenda.stores.postgres.purge.cascades import Cascades
from delenda.stores.postgres.schema.catalog import CatalogWatch
from delenda.stores.postgres.schema.plan import Plan
from delenda.stores.postgres.schema.rows import shape
from delenda.stores.rules.mapping import TableMapping, TableName


class CachedPlan:
    """All that follows from one state of the catalog."""

    def __init__(self, store: str, plan: Plan, options: GuardOptions) -> None:
        self.plan = plan
        self.guards = table_guards(store, plan, options)
        self.access_problems = plan.access_problems()
        self._cascades: dict[object, Cascades] = {}

    def cascades(self, target: Target) -> Cascades:
        if shape(target) not in self._cascades:
            self._cascades[shape(target)] = Cascades(self.plan, target)
        return self._cascades[shape(target)]


class PlanCache:
    def __init__(
        self,
        store: str,
        database: Database,
        mappings: Sequence[TableMapping],
        options: GuardOptions,
    ) -> None:
        self.store = store
        self.options = options
        self.database = database
        self.mappings = mappings
        self._relations = sorted(
            {mapping.relation for mapping in mappings}
            | {TableName.parse(each.table) for mapping in mappings for each in mapping.lookups}
        )
        self._catalog = CatalogWatch(self._relations)
        self._latest: CachedPlan | None = None

    async def read(self, connection: Connection) -> CachedPlan:
        """Always asks the catalog. The same object comes back for as long as that is unchanged."""
        catalog = await self._catalog.read(connection)
        if self._latest is None or self._latest.plan.catalog is not catalog:
            plan = Plan(self.mappings, catalog, self.store)
            self._latest = CachedPlan(self.store, plan, self.options)
        return self._latest

    async def current(self) -> CachedPlan:
        async with self.database.connection() as connection:
            return await self.read(connection)

    async def guard_problems(
        self, connection: Connection, now: CachedPlan, *, migrations: bool = True
    ) -> list[StoreBlocked]:
        names = [
            str(TableName(guard.schema, guard.table))
            for guard in await triggers.missing(connection, now.guards)
        ]
        if migrations and not names and not await fences.is_ready(connection):
            names = ["this database"]
        return [
            StoreBlocked(
                Code.GUARD_MISSING,
                f"the guard on {name} is missing, disabled or out of date; run `delenda setup`",
            )
            for name in names
        ]

    async def unmapped_guards(self, connection: Connection, now: CachedPlan) -> list[StoreBlocked]:
        """Object to each table that `setup` has guarded and this configuration lacks.

        The file may be older than the last `setup`, and its purge would leave that table's rows.
        """
        return [
            StoreBlocked(
                Code.GUARD_STALE,
                f"{guard.table} is guarded, but this configuration does not map it; give every "
                "worker the current file, or run `delenda setup` if the mapping is gone for good",
            )
            for guard in await triggers.installed(connection, self.store, besides=now.guards)
            if guard.table
        ]

    async def require_guards(self, connection: Connection, now: CachedPlan) -> None:
        for problem in await self.guard_problems(connection, now):
            raise problem
        for problem in await self.unmapped_guards(connection, now):
            raise problem
