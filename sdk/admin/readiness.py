"""Whether the ledger can take a request."""

from __future__ import annotations

import asyncio

from delenda.admin.area import Area
from delenda.ledger.schema import LEDGER_SCHEMA
from delenda.model.errors import Unavailable

READY_SECONDS = 3


class Readiness(Area):
    """Callers who ask at once share one look, so that probes cannot use up the connections."""

    _looking: asyncio.Task[None] | None = None

    async def check(self) -> None:
        if self._looking is None or self._looking.done():
            self._looking = asyncio.create_task(self._look())
        await asyncio.shield(self._looking)

    async def _look(self) -> None:
        try:
            async with asyncio.timeout(READY_SECONDS), self._ledger.database.connection() as db:
                await LEDGER_SCHEMA.require(db, "the ledger")
                if await db.fetchval("SHOW transaction_read_only") == "on":
                    raise Unavailable("the ledger is read-only; connect to its primary")
        except TimeoutError:
            raise Unavailable(f"the ledger did not answer within {READY_SECONDS} s") from None
