"""Stray memory: what is filed under a named tenant while deletions can name only "default"."""

from __future__ import annotations

import secrets
from dataclasses import dataclass

import asyncpg

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.memory.pinned_scope import connection
from delenda.model.errors import OnHold
from delenda.model.target import Target

SQL = queries(__file__)


@dataclass
class Strays:
    scopes: int = 0
    records: int = 0
    sources: int = 0
    on_hold: int = 0
    """Further scopes, which a purge left because a legal hold covers them."""

    def add(self, scope: asyncpg.Record) -> None:
        self.scopes += 1
        self.records += scope["records"]
        self.sources += scope["sources"]


async def count(ledger: Ledger, within: str = "") -> Strays:
    """Count the memory of every tenant but "default". `within` keeps to one path."""
    found = Strays()
    for scope in await _scopes(ledger, within):
        found.add(scope)
    return found


async def purge(ledger: Ledger, within: str = "") -> Strays:
    """Forget that memory, a scope at a time, as `MemoryWriter.purge_payloads` does."""
    purged = Strays()
    for scope in await _scopes(ledger, within):
        try:
            async with connection(ledger) as db:
                (row,) = await db.fetch(
                    SQL["purge"], scope["path"], scope["generation"], secrets.token_bytes(32)
                )
        except OnHold:
            purged.on_hold += 1
        else:
            purged.add(row)
    return purged


async def _scopes(ledger: Ledger, within: str) -> list[asyncpg.Record]:
    async with connection(ledger) as db:
        return await db.fetch(SQL["scopes"], ledger.path(Target.for_tenant("default")), within)
