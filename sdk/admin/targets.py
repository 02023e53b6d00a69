"""Whom a request is for: before it is made, and when a task needs the name."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace

from delenda.admin.area import Area
from delenda.engine import resolve
from delenda.ledger.requests import hold_ties, identifiers, overview, tasks
from delenda.ledger.requests.sealing import target_of
from delenda.model.errors import NotFound
from delenda.model.status import Hold
from delenda.model.target import Target


@dataclass(frozen=True)
class Outlook:
    """What the ledger knows of a target that someone is about to delete."""

    target: Target = field(repr=False)
    """With its account, if it was named by an identifier."""
    fingerprint: str
    holds: list[Hold]
    fenced_by: list[str]
    """The operations that already overlap it."""


class Targets(Area):
    async def outlook(self, named: Target) -> Outlook:
        ledger = self._ledger
        self._authority.require_in_stores(self._runtime, named)
        target = await resolve.for_hold(self._runtime, named)
        path, keys = ledger.path(target), [*identifiers.hashes(ledger.keys, target.identifiers)]
        any_tenant = self._runtime.any_tenant()
        holds = await hold_ties.over(self._operator, path, keys, any_tenant=any_tenant)
        async with ledger.database.connection() as connection:
            fenced_by = await overview.fencing(connection, path, self._authority.within)
        return Outlook(target, ledger.keys.fingerprint(target), holds, fenced_by)

    async def is_taken(self, operation_id: str) -> bool:
        with suppress(NotFound):
            return bool(await self._find(operation_id))
        return False

    async def to_reopen(self, operation_id: str) -> Target:
        """The request's target, as `reopen` takes it. It is not for showing."""
        target = target_of(self._ledger.keys, await self._find(operation_id))
        return replace(target, every_tenant=False)

    async def reveal(self, operation_id: str) -> Target:
        """Whom an open task is for. The request's timeline records who asked."""
        return await tasks.reveal(self._operator, await self._find(operation_id))
