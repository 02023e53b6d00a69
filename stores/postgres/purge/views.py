"""Refreshing materialised views, once a purge has committed.

Not in the purge's own transaction: a refresh of the host's that queued behind it would have taken
its snapshot too early, and would bring the rows back.
"""

from __future__ import annotations

from collections.abc import Sequence

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.stores.postgres.schema.plan import BoundTable

SQL = queries(__file__)


async def refresh(connection: Connection, views: Sequence[BoundTable]) -> None:
    """Refresh each view after those that it reads, and without stopping readers where it can be."""
    names = {bound.table.oid: bound.sql for bound in views}
    for oid, has_key in await connection.fetch(SQL["in_order"], list(names)):
        how = "CONCURRENTLY " if has_key else ""
        await connection.execute(f"REFRESH MATERIALIZED VIEW {how}{names[oid]}")
