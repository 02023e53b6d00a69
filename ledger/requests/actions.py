"""An operator's actions: each locks a request, takes one of its transitions, and saves it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from delenda.database.pool import Connection
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import repository, waits
from delenda.model.deletion import check_note
from delenda.model.errors import InvalidInput, NotFound, WrongState
from delenda.model.request import Request
from delenda.model.target import Target, check_id

_MAX_COUNT = 2**53
_WHILE_IN_DOUBT = (0, 0.05, 0.1, 0.2, 0.4, 0.8)


@dataclass(frozen=True)
class Operator:
    ledger: Ledger
    actor: str
    within: str = ""
    """The path of the one tenant that this operator may see, if so confined."""

    async def retry(self, operation_id: str) -> Request:
        async with self._changing(operation_id) as (request, _):
            request.retry(by=self.actor)
        return request

    async def retry_all(self, store: str | None) -> list[Request]:
        """Retry every request that is blocked or has trouble; with `store`, trouble there."""
        if store is not None:
            check_id("store", store)
        async with self.ledger.database.transaction() as connection:
            found = await repository.lock_troubled(connection, self.within, store)
            for request in found:
                request.retry(by=self.actor)
            waits.stagger(found)
            return await repository.save(connection, self.ledger.keys, found)

    async def cancel(self, operation_id: str) -> Request:
        """Cancel unless something may be deleted. A purge that is being tried is given a moment."""
        for pause in _WHILE_IN_DOUBT:
            await asyncio.sleep(pause)
            async with self._changing(operation_id) as (request, connection):
                if await repository.may_cancel(connection, [request]):
                    request.cancel(by=self.actor)
                    return request
            if not (request.is_open and request.blocked) or request.completed_at:
                break
        raise request.too_late()

    async def acknowledge(
        self,
        operation_id: str,
        name: str,
        generation: int | None,
        deleted: int | None,
        note: str | None,
    ) -> Request:
        check_note(note)
        if deleted is not None and not 0 <= deleted <= _MAX_COUNT:
            raise InvalidInput("the number deleted must be 0 or more")
        async with self._changing(operation_id) as (request, _):
            request.acknowledge(
                name, by=self.actor, generation=generation, deleted=deleted, note=note
            )
        return request

    async def waive(self, operation_id: str, name: str, note: str | None) -> Request:
        check_note(note)
        async with self._changing(operation_id) as (request, _):
            request.waive(name, by=self.actor, note=note)
        return request

    async def decide(self, operation_id: str, *, delete: bool) -> Request:
        async with self._changing(operation_id) as (request, _):
            request.decide_replay(delete=delete, by=self.actor)
        return request

    async def reopen(self, target: Target) -> tuple[list[Request], list[Request]]:
        """The requests released now or before, and the overlapping ones whose fences remain."""
        path = self.ledger.path(target)
        async with self.ledger.database.transaction() as connection:
            fencing = await repository.lock_fencing(connection, path)
            for request in fencing:
                if request.is_open:
                    raise WrongState(
                        f"the request {request.operation_id!r} overlaps this target and is "
                        f"{request.state}; reopen once it has completed"
                    )
            own = [request for request in fencing if request.path == path]
            others = [r for r in fencing if r.path != path and r.reopened_at is None]
            if not own:
                fences = "; it overlaps the fence of " + others[0].operation_id if others else ""
                raise NotFound(f"no completed request has exactly this target{fences}")
            fresh = [request for request in own if request.reopened_at is None]
            for request in fresh:
                request.release_fence(by=self.actor)
            await repository.save(connection, self.ledger.keys, fresh)
        return [request for request in own if request.lifting], others

    @asynccontextmanager
    async def _changing(self, operation_id: str) -> AsyncIterator[tuple[Request, Connection]]:
        async with self.ledger.database.transaction() as connection:
            request = await repository.find(connection, operation_id, self.within, lock=True)
            yield request, connection
            if request.unsaved_events():
                await repository.save(connection, self.ledger.keys, [request])
