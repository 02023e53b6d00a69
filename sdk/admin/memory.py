"""Upkeep of the memory ledger as a whole."""

from __future__ import annotations

from delenda.admin.area import UnboundArea
from delenda.engine import stray_memory
from delenda.ledger.memory import jobs
from delenda.ledger.memory.strays import Strays
from delenda.model.memory import DeadLetter
from delenda.model.target import Target


class Memory(UnboundArea):
    async def dead_letters(self, tenant: str | None, limit: int) -> list[DeadLetter]:
        return await jobs.dead_letters(self._ledger, tenant=tenant, limit=limit)

    async def retry_dead_letters(self, tenant: str | None, job_id: str | None) -> int:
        """Queue one dead letter again, or with no ID all of them. Returns how many."""
        if job_id is None:
            return await jobs.retry_all_dead_letters(self._ledger, tenant=tenant)
        await jobs.retry_dead_letter(self._ledger, job_id, tenant=tenant)
        return 1

    async def purge_strays(self, target: Target | None, *, dry_run: bool = False) -> Strays:
        """Purge memory that no deletion can name: one tenant's or user's, or with None all."""
        return await stray_memory.purge(self._runtime, target, dry_run=dry_run)
