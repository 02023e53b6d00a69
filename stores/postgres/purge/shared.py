"""Rows that the target's rows point to, and that others' rows may point to as well.

Under `shared = "keep"` such a row is purged only if nobody else's row points to it. Its key is
noted all the same, but never fenced. So when two who share a row are deleted at once, and each
purge spares it for the other, their readbacks find it and the next round takes it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from delenda.database.pool import Connection
from delenda.stores.postgres.schema.plan import BoundTable
from delenda.stores.postgres.schema.rows import Query, row_place


async def lock(
    connection: Connection, make_query: Callable[[], Query], tables: Sequence[BoundTable]
) -> None:
    """Lock the rows, shared or not, so that no foreign key lets a new row point to them."""
    for bound in tables:
        if bound.mapping.keep_shared:
            query = make_query()
            query.sharing = "ignore"
            rows = query.owned(bound, "r").sql(f"{bound.sql} AS r")
            sql = f"SELECT count(*) FROM (SELECT FROM {rows} FOR UPDATE OF r) AS locked"
            await connection.execute(sql, *query.arguments)


async def unshared(
    connection: Connection, make_query: Callable[[], Query], tables: Sequence[BoundTable]
) -> dict[BoundTable, list[str]]:
    """List the locked rows that nobody else points to, as `Query.sharing` takes them.

    A purge asks before it changes anything, while it can still tell whose each pointer is. A row
    that a trigger moves afterwards is passed over, and the readback finds it.
    """
    found: dict[BoundTable, list[str]] = {}
    for bound in tables:
        if bound.mapping.keep_shared:
            query = make_query()
            rows = query.pending(bound, "r")
            sql = f"SELECT {row_place('r', rows.job)} FROM {rows.sql(f'{bound.sql} AS r')}"
            found[bound] = [place for (place,) in await connection.fetch(sql, *query.arguments)]
    return found
