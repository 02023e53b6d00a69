"""One store's database as it now is: its plan, and its guards."""

from __future__ import annotations

from collections.abc import Sequence

from delenda.ledger.database import Connection, Database
from delenda.ledger.guard import triggers
from delenda.ledger.migrate import GUARD_SCHEMA
from delenda.model.scope import Target
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.cascades import Cascades
from delenda.stores.postgres.catalog import Catalog, read_facts
from delenda.stores.postgres.guards import table_guards
from delenda.stores.postgres.mapping import Relation, TableMapping
from delenda.stores.postgres.plan import Plan
from delenda.stores.postgres.rows import shape


class Reading:
    """All that follows from one state of the catalog."""

    def __init__(self, store: str, plan: Plan) -> None:
        self.plan = plan
        self.guards = table_guards(store, plan)
        self.access_problems = plan.access_problems()
        self._cascades: dict[object, Cascades] = {}

    def cascades(self, target: Target) -> Cascades:
        if shape(target) not in self._cascades:
            self._cascades[shape(target)] = Cascades(self.plan, target)
        return self._cascades[shape(target)]


class Layout:
    def __init__(self, store: str, database: Database, mappings: Sequence[TableMapping]) -> None:
        self.store = store
        self.database = database
        self.mappings = mappings
        self._relations = sorted({mapping.relation for mapping in mappings})
        self._latest: Reading | None = None
        self._migrated = False

    async def read(self, connection: Connection) -> Reading:
        """Always asks the catalog. The same object comes back for as long as that is unchanged."""
        facts = await read_facts(connection, self._relations)
        if self._latest is None or self._latest.plan.catalog.facts != facts:
            self._latest = Reading(self.store, Plan(self.mappings, Catalog(facts)))
        return self._latest

    async def current(self) -> Reading:
        async with self.database.connection() as connection:
            return await self.read(connection)

    async def guard_problems(
        self, connection: Connection, now: Reading, *, migrations: bool = True
    ) -> list[StoreBlocked]:
        names = [
            str(Relation(guard.schema, guard.table))
            for guard in await triggers.missing(connection, now.guards)
        ]
        if migrations and not names and not self._migrated:
            self._migrated = await GUARD_SCHEMA.is_current(connection)
            names = [] if self._migrated else ["this database"]
        return [
            StoreBlocked(
                "GUARD_MISSING",
                f"the guard on {name} is missing, disabled or out of date; run `delenda setup`",
            )
            for name in names
        ]

    async def require_guards(self, connection: Connection, now: Reading) -> None:
        for problem in await self.guard_problems(connection, now):
            raise problem
