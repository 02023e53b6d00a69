"""Forgetting what has outlived its scope's retention window."""

from __future__ import annotations

import logging
from contextlib import suppress

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.memory.pinned_scope import connection, transaction
from delenda.model.errors import ConfigError, OnHold
from delenda.model.ingest import RetentionPage

SQL = queries(__file__)

log = logging.getLogger("delenda.retention")


async def forget_overdue(ledger: Ledger, after: int = 0, scopes: int = 500) -> RetentionPage:
    """Take the next scopes that have a window, each in a transaction of its own."""
    async with connection(ledger) as db:
        rows = await db.fetch(SQL["page"], after, scopes)
    forgotten = 0
    for row in rows:
        if row["overdue"]:
            try:
                with suppress(OnHold):
                    async with transaction(ledger) as db:
                        await db.execute(SQL["lock"], row["path"])
                        forgotten += await db.fetchval(SQL["forget"], row["id"])
            except ConfigError as error:
                log.error("retention passed over a scope: %s", error)
    return RetentionPage(forgotten, rows[-1]["id"] if len(rows) == scopes else None)
