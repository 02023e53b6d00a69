"""The statements of a purge, and proof that the host's triggers did not divert them.

The readback finds rows by their owner. So a trigger that keeps a row's content and lets its owner
go would pass for success, unless it is caught here, while the purge can still roll back.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import asyncpg

from delenda.database.pool import Connection
from delenda.model.codes import Code
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.stores.postgres.purge.planning import FRESH_PLANS
from delenda.stores.postgres.purge.updates import rules_of, update_sql
from delenda.stores.postgres.schema.catalog import BEFORE_ROW, ON_DELETE, ON_UPDATE, Catalog
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import Query

Tally = list[tuple[BoundTable, int, int]]
"""Each mapping and job, with its number of rows."""


async def lock_writable(
    connection: Connection, make_query: Callable[[], Query], tables: Sequence[BoundTable]
) -> None:
    """Lock the selected rows that the fence leaves writable: mentions, and rows that stay.

    The safety checks rely on what each rule will do to them, so they must not change afterwards.
    """
    for bound in tables:
        if bound.mapping.mention or bound.mapping.changed:
            query = make_query()
            rows = query.pending(bound, "r").sql(f"{bound.sql} AS r")
            sql = f"SELECT count(*) FROM (SELECT FROM {rows} FOR NO KEY UPDATE OF r) AS locked"
            await connection.execute(sql, *query.arguments)


async def purge_tables(
    connection: Connection,
    plan: Plan,
    make_query: Callable[[], Query],
    tables: Collection[BoundTable],
    with_rows: Collection[BoundTable],
) -> Tally:
    """Purge the tables in the plan's order, skipping those that had no rows at the start."""
    tally, wanted = [], set(with_rows)
    for group in plan.order:
        if chosen := [bound for bound in group if bound in wanted]:
            tally += await _purge_group(connection, plan.catalog, make_query, chosen)
        if any(
            plan.catalog.fires(b.table.oid, ON_UPDATE if b.mapping.changed else ON_DELETE)
            for b in chosen
        ):
            # A trigger of the host's may have copied rows to any of the others.
            wanted.update(tables)
    return tally


async def _purge_group(
    connection: Connection,
    catalog: Catalog,
    make_query: Callable[[], Query],
    tables: Sequence[BoundTable],
) -> Tally:
    """Update each of these tables, and then delete from all of them in one statement."""
    updated: dict[int, list[BoundTable]] = defaultdict(list)
    for bound in tables:
        if bound.mapping.changed:
            updated[bound.table.oid].append(bound)
    tally = []
    for rules in updated.values():
        tally += await _update(connection, catalog, make_query(), rules)
    if deleted := [bound for bound in tables if not bound.mapping.changed]:
        tally += await _delete(connection, catalog, make_query, deleted)
    return tally


async def _update(
    connection: Connection, catalog: Catalog, query: Query, tables: Sequence[BoundTable]
) -> Tally:
    """Blocks if a trigger skipped a row, or refilled a column."""
    rules, tally = rules_of(tables), []
    triggered = catalog.fires(tables[0].table.oid, BEFORE_ROW | ON_UPDATE)
    for n, job, count, undone in await _run(connection, update_sql(query, tables), query):
        if undone and triggered:
            raise _diverted(rules[n], "gives a value to a column that is to be cleared")
        if undone:
            raise StoreBlocked(
                Code.MAPPING_INVALID,
                f"{rules[n].name} and another rule give one row different values; make them agree",
            )
        if n >= 0:
            tally.append((rules[n], job, count))
        elif count and triggered:
            raise _diverted(rules[0], "skips rows that are to be changed")
        elif count:
            raise StoreUnavailable("rows changed during the purge; it is run again")
    return tally


async def _delete(
    connection: Connection,
    catalog: Catalog,
    make_query: Callable[[], Query],
    tables: Sequence[BoundTable],
) -> Tally:
    """Blocks if a trigger kept a row but took its owner off.

    That shows as rows that the statement did not count, and that are no longer found either.
    """
    watched = [bound for bound in tables if catalog.fires(bound.table.oid, BEFORE_ROW | ON_DELETE)]
    found = await _pending(connection, make_query(), tables) if watched else 0
    query = make_query()
    rows = await _run(connection, _delete_sql(query, tables), query)
    unpurged = found - sum(row["count"] for row in rows)
    if unpurged > 0 and await _pending(connection, make_query(), tables) < unpurged:
        raise _diverted(watched[0], "keeps rows that are to be deleted, without their owner")
    return [(tables[n], job, count) for n, job, count in rows]


async def _run(connection: Connection, sql: str, query: Query) -> list[asyncpg.Record]:
    """Run a statement that is planned for its arguments, while its triggers keep their plans.

    Otherwise each foreign key's check would be planned again for every row.
    """
    # A LIMIT of NULL is none. It is worked out after the planning, and before the first row.
    limit = "length(nullif(set_config('plan_cache_mode', 'auto', true), 'auto'))"
    rows = await connection.fetch(f"{sql} LIMIT {limit}", *query.arguments)
    await connection.execute(FRESH_PLANS)
    return rows


def _diverted(bound: BoundTable, what: str) -> StoreBlocked:
    return StoreBlocked(
        Code.STATEMENT_REFUSED,
        f"a trigger on {bound.table.relation} {what}; have it pass over Delenda's role, then retry",
    )


async def _pending(connection: Connection, query: Query, tables: Sequence[BoundTable]) -> int:
    """Count the rows left to purge, each once, however many jobs or mappings name it."""
    places = " UNION ".join(
        f"SELECT DISTINCT r.tableoid, r.ctid FROM {query.pending(b, 'r').sql(f'{b.sql} AS r')}"
        for b in tables
    )
    return int(await connection.fetchval(f"SELECT count(*) FROM ({places}) AS p", *query.arguments))


def _delete_sql(query: Query, tables: Sequence[BoundTable]) -> str:
    """Build the statement that deletes from these tables, and counts each job's rows.

        WITH gone0 AS (
            DELETE FROM conversations AS r USING generate_series(1, $1::integer) AS rj (job)
            WHERE r.user_id = ($2::text[])[rj.job] RETURNING rj.job
        ) SELECT 0, job, count(*) FROM gone0 GROUP BY job

    Tables in a cycle of foreign keys share the statement, because PostgreSQL checks those keys only
    at its end.
    """
    deletes, counts = [], []
    for n, bound in enumerate(tables):
        rows = query.pending(bound, "r")
        deletes.append(
            f"gone{n} AS (DELETE FROM {bound.sql} AS r USING {rows.sql()} RETURNING {rows.job})"
        )
        counts.append(f"SELECT {n}, job, count(*) FROM gone{n} GROUP BY job")
    return f"WITH {', '.join(deletes)} {' UNION ALL '.join(counts)}"
