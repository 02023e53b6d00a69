"""What operators do to requests. Each action is recorded with who and when."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from delenda.ledger import requests
from delenda.ledger.handle import Ledger
from delenda.ledger.request import NewEvent, Request
from delenda.model.command import check_note, now
from delenda.model.config import LEDGER
from delenda.model.errors import InvalidInput, NotFound, TooLate, WrongState
from delenda.model.progress import MAPPING_REMOVED, Decision, StoreProgress
from delenda.model.scope import Target, check_id

_MAX_COUNT = 2**53
# The request itself does not say: a recheck, or a hold after a restore, sets it back.
_HAS_BEGUN = "SELECT true FROM delenda.events WHERE request_id = $1 AND kind = 'purge_started'"


@dataclass(frozen=True)
class Operator:
    ledger: Ledger
    actor: str
    within: str = ""
    """The path of the one tenant that this operator may see, if so confined."""

    async def retry(self, operation_id: str) -> Request:
        async with self._changing(operation_id) as request:
            self._unblock([request])
        return request

    async def retry_all(self, store: str | None) -> list[Request]:
        """Every request that is blocked or has trouble; with `store`, trouble in that store."""
        async with self.ledger.database.transaction() as connection:
            found = await requests.select(
                connection,
                """WHERE sweep_at IS NOT NULL AND starts_with(path, $1) AND CASE
                       WHEN $2::text IS NOT NULL THEN stores -> $2::text ? 'trouble'
                       ELSE state = 'blocked' OR stores @? '$.*.trouble' END
                   ORDER BY id FOR NO KEY UPDATE""",
                self.within,
                None if store is None else check_id("store", store),
            )
            return await requests.save(connection, self.ledger.keys, self._unblock(found))

    def _unblock(self, found: Sequence[Request]) -> list[Request]:
        unfinished = [request for request in found if request.is_open or request.lifting]
        for request in unfinished:
            for store in request.stores.values():
                # With no earlier count to beat, whatever remains gets another round.
                store.trouble = store.quiet_until = store.leftovers = store.deleting_since = None
            if request.state == "blocked":
                request.resume()
            request.events.append(NewEvent("retried", self.actor))
        return unfinished

    async def cancel(self, operation_id: str) -> Request:
        async with self.ledger.database.transaction() as connection:
            request = await requests.find(connection, operation_id, self.within, lock=True)
            if await connection.fetchval(_HAS_BEGUN, request.id):
                raise TooLate(f"the purge of {operation_id!r} has begun; it cannot be cancelled")
            if request.state != "cancelled":
                request.state, request.blocked, request.lifting = "cancelled", None, True
                for store in request.stores.values():
                    store.trouble = store.quiet_until = None
                request.events.append(NewEvent("cancelled", self.actor))
                await requests.save(connection, self.ledger.keys, [request])
        return request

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
        async with self._changing(operation_id) as request:
            store = _store(request, name)
            if generation not in (None, request.generation):
                raise WrongState(
                    f"{operation_id!r} deletes generation {request.generation}, not {generation}"
                )
            if store.acknowledged:
                return request
            if store.evidence == "readback":
                raise WrongState(f"{name} is read back, so an acknowledgement cannot stand for it")
            if not request.is_open or store.exempt:
                raise WrongState(f"{operation_id!r} is not waiting for {name}")
            if not (request.purge_started_at and store.past_drain):
                raise WrongState(
                    f"the purge of {operation_id!r} has not begun; do this once {name} is waiting"
                )
            store.acknowledged = Decision(by=self.actor, at=now())
            if deleted is not None:
                store.deleted = {name: deleted}
            # Without a count, nobody has said that there was nothing to delete.
            store.had_data = deleted != 0
            store.completed_at, store.deleting_since = now(), None
            store.advance("completed")
            self._decided(request, NewEvent("acknowledged", self.actor, name, note))
        return request

    async def waive(self, operation_id: str, name: str, note: str | None) -> Request:
        """Release a request from a store; or, if only some mappings were removed, from those."""
        check_note(note)
        if name == LEDGER:
            raise InvalidInput("the ledger cannot be waived")
        async with self._changing(operation_id) as request:
            store, decision = _store(request, name), Decision(by=self.actor, at=now())
            if request.lifting and not store.lifted:
                store.lifted, store.trouble = True, None
            elif store.waived:
                return request
            elif not request.is_open or store.done:
                raise WrongState(f"{operation_id!r} is not waiting for {name}")
            elif store.removed_mappings:
                store.waived_mappings |= dict.fromkeys(store.removed_mappings, decision)
                store.mappings = [m for m in store.mappings if m not in store.removed_mappings]
                store.removed_mappings = []
                if store.trouble and store.trouble.code == MAPPING_REMOVED:
                    store.trouble = None
            else:
                store.waived = decision
                store.advance("waived")
            self._decided(request, NewEvent("waived", self.actor, name, note))
        return request

    async def decide(self, operation_id: str, *, delete: bool) -> Request:
        """Let a replay delete what it could not date; or keep that, which is a waiver."""
        async with self._changing(operation_id) as request:
            if not request.undecided:
                raise WrongState(f"{operation_id!r} is not waiting for a decision on a replay")
            for name in request.undecided:
                store = request.stores[name]
                store.undecided, store.trouble = False, None
                if not delete:
                    store.waived = Decision(by=self.actor, at=now())
                    store.advance("waived")
                kind = "replay_allowed" if delete else "waived"
                self._decided(request, NewEvent(kind, self.actor, name))
        return request

    def _decided(self, request: Request, event: NewEvent) -> None:
        request.events.append(event)
        if request.blocked and request.blocked.store == event.store:
            request.resume()

    async def reopen(self, target: Target) -> tuple[list[Request], list[Request]]:
        """The requests released now or before, and the overlapping ones whose fences remain."""
        path = self.ledger.path(target)
        async with self.ledger.database.transaction() as connection:
            fencing = await requests.select(
                connection,
                """WHERE delenda.overlap(path, $1) AND state <> 'cancelled'
                   ORDER BY id FOR NO KEY UPDATE""",
                path,
            )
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
                request.release_fence(self.actor)
            await requests.save(connection, self.ledger.keys, fresh)
        return [request for request in own if request.lifting], others

    @asynccontextmanager
    async def _changing(self, operation_id: str) -> AsyncIterator[Request]:
        async with self.ledger.database.transaction() as connection:
            request = await requests.find(connection, operation_id, self.within, lock=True)
            yield request
            if request.events:
                await requests.save(connection, self.ledger.keys, [request])


def _store(request: Request, name: str) -> StoreProgress:
    if name not in request.stores:
        raise NotFound(f"this request's stores are {', '.join(sorted(request.stores))}")
    return request.stores[name]
