"""What a store must remember in order to finish a request, kept sealed."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger

SQL = queries(__file__)


@dataclass(frozen=True, slots=True)
class SealedNotes:
    ledger: Ledger
    request_id: UUID
    store: str

    async def add(self, name: str, values: Sequence[str]) -> None:
        keys, context = self.ledger.keys, self._context(name)
        page = json.dumps(list(values))
        digest, sealed = keys.digest("note", context, page), keys.seal(page.encode(), context)
        async with self.ledger.database.connection() as connection:
            await connection.execute(SQL["add"], self.request_id, self.store, name, digest, sealed)

    async def pages(self, name: str) -> AsyncIterator[list[str]]:
        after = b""
        while True:
            async with self.ledger.database.connection() as connection:
                rows = await connection.fetch(SQL["next"], self.request_id, self.store, name, after)
            for row in rows:
                yield json.loads(self.ledger.keys.unseal(row["sealed"], self._context(name)))
            if len(rows) < 2:
                return
            after = rows[-1]["digest"]

    async def names(self) -> set[str]:
        async with self.ledger.database.connection() as connection:
            rows = await connection.fetch(SQL["own_names"], self.request_id, self.store)
        return {name for (name,) in rows}

    def _context(self, name: str) -> str:
        return f"note/{self.request_id}/{self.store}/{name}"
