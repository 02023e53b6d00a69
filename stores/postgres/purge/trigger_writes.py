"""The tables that the host's triggers write to while a purge runs.

An audit trigger copies each deleted row to a table that no rule may know of. PostgreSQL counts
every transaction's writes by table, so reading those counters before and after shows it.
"""

from __future__ import annotations

from dataclasses import dataclass

from delenda.database.pool import Connection
from delenda.stores.postgres.schema.plan import Plan
from delenda.stores.postgres.settings import OUR_SCHEMAS
from delenda.stores.rules.mapping import TableName

# As pg_stat_xact_user_tables has them. They include earlier transactions that the backend has yet
# to report. An update may also be a foreign key's own SET NULL, so such tables' are not counted.
_WRITES = """
SELECT n.nspname, root.relname, sum(inserted)::bigint, sum(updated) FILTER (WHERE NOT EXISTS (
    SELECT FROM pg_constraint WHERE conrelid = c.oid AND confdeltype IN ('n', 'd')
))::bigint
FROM pg_class c, pg_stat_get_xact_tuples_inserted(c.oid) AS inserted,
     pg_stat_get_xact_tuples_updated(c.oid) AS updated, pg_class root, pg_namespace n
WHERE c.relkind = 'r' AND c.relpersistence <> 't' AND inserted + updated > 0
  AND root.oid = coalesce(pg_partition_root(c.oid), c.oid) AND n.oid = root.relnamespace
  AND n.nspname !~ '^pg_' AND n.nspname <> ALL ($1::text[])
GROUP BY 1, 2
"""


@dataclass(frozen=True)
class Written:
    table: TableName
    inserted: bool
    """If not, its rows were only updated, as a counter is."""
    mapped: bool


def has_triggers(plan: Plan) -> bool:
    return any(table.triggers for table in plan.catalog.tables.values())


class TriggerWrites:
    """Call `start` before a transaction's deletes, and `written` after them."""

    def __init__(self, connection: Connection, plan: Plan) -> None:
        self._connection = connection
        self._plan = plan
        self._before: dict[TableName, tuple[int, int]] = {}

    async def start(self) -> None:
        if has_triggers(self._plan):
            self._before = await self._counters()

    async def written(self) -> list[Written]:
        """List the tables, less the kept ones, and the mapped ones that were only updated."""
        if not has_triggers(self._plan):
            return []
        # A deferred trigger would otherwise write at the commit.
        await self._connection.execute("SET CONSTRAINTS ALL IMMEDIATE")
        found = []
        for name, after in sorted((await self._counters()).items()):
            before, table = self._before.get(name, (0, 0)), self._plan.catalog.named.get(name)
            actions = {b.mapping.action for b in self._plan.sharing(table.oid)} if table else set()
            inserted = after[0] > before[0]
            if "keep" not in actions and (inserted or (after != before and not actions)):
                found.append(Written(name, inserted, mapped=bool(actions)))
        return found

    async def _counters(self) -> dict[TableName, tuple[int, int]]:
        rows = await self._connection.fetch(_WRITES, OUR_SCHEMAS)
        return {TableName(schema, name): (new, changed or 0) for schema, name, new, changed in rows}
