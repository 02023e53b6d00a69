"""One statement of a purge, and proof that the host's triggers did not divert it.

The readback finds rows by their owner. So a trigger that keeps a row's content and lets its owner
go would pass for success, unless it is caught here, while the purge can still roll back.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from delenda.ledger.database import Connection
from delenda.ledger.sql import identifier
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.catalog import BEFORE_ROW, ON_DELETE, Catalog
from delenda.stores.postgres.plan import Bound
from delenda.stores.postgres.rows import Query, uncleared


async def purge_group(
    connection: Connection,
    catalog: Catalog,
    make_query: Callable[[], Query],
    tables: Sequence[Bound],
) -> list[tuple[Bound, int, int]]:
    """Delete or clear, and return each table with a job's number and its count."""
    watched = [
        bound
        for bound in tables
        if not bound.mapping.clear and catalog.fires(bound.table.oid, BEFORE_ROW | ON_DELETE)
    ]
    found = await _pending(connection, make_query(), tables) if watched else 0
    query = make_query()
    rows = await connection.fetch(_purge_sql(query, tables), *query.arguments)
    for n, _, _, unchanged in rows:
        if unchanged:
            raise _diverted(tables[n], "gives a value to a column that is to be cleared")
    unpurged = found - sum(row["count"] for row in rows)
    if unpurged > 0 and await _pending(connection, make_query(), tables) < unpurged:
        raise _diverted(watched[0], "keeps rows that are to be deleted, without their owner")
    return [(tables[n], job, count) for n, job, count, _ in rows]


def _diverted(bound: Bound, what: str) -> StoreBlocked:
    return StoreBlocked(
        "STATEMENT_REFUSED",
        f"a trigger on {bound.table.relation} {what}; have it pass over Delenda's role, then retry",
    )


async def _pending(connection: Connection, query: Query, tables: Sequence[Bound]) -> int:
    """Counts a row once, however many jobs or mappings name it."""
    places = " UNION ".join(
        f"SELECT DISTINCT r.tableoid, r.ctid FROM {query.pending(b, 'r').sql(f'{b.sql} AS r')}"
        for b in tables
    )
    return int(await connection.fetchval(f"SELECT count(*) FROM ({places}) AS p", *query.arguments))


def _purge_sql(query: Query, tables: Sequence[Bound]) -> str:
    changes, counts = [], []
    for n, bound in enumerate(tables):
        rows = query.pending(bound, "r")
        if nulls := ", ".join(f"{identifier(name)} = NULL" for name in bound.mapping.clear):
            change = f"UPDATE {bound.sql} AS r SET {nulls} FROM"
        else:
            change = f"DELETE FROM {bound.sql} AS r USING"
        (unchanged,) = uncleared(bound, "r") or ["false"]
        changes.append(
            f"changed{n} AS ({change} {rows.sql()} RETURNING {rows.job}, {unchanged} AS unchanged)"
        )
        counts.append(f"SELECT {n}, job, count(*), bool_or(unchanged) FROM changed{n} GROUP BY job")
    return f"WITH {', '.join(changes)} {' UNION ALL '.join(counts)}"
