"""One request, with the transitions that workers and operators make.

    accepted -> fencing -> draining -> purging <-> reconciling -> completed
                                    ^ too late to hold                |
                   ^--------------- a recheck or a replay ------------+

Its fields and derived state are in `request_facts`, and the way back from `completed` is in
`request_recovery`. Nothing here does I/O. The caller saves the request, which records its events in
the same commit.
"""

from __future__ import annotations

from datetime import datetime, timedelta

from delenda.model.config_file import LEDGER
from delenda.model.deletion import now
from delenda.model.errors import InvalidInput, TooLate, WrongState
from delenda.model.progress import Decision
from delenda.model.request_facts import NewEvent
from delenda.model.request_recovery import RecoverableRequest
from delenda.model.status import Blocked


class Request(RecoverableRequest):
    # What a worker does.

    def settle(self, blocked_after_seconds: float) -> None:
        """Note the steps that every store has now passed, and the troubles that have lasted."""
        if not self.is_open:
            return
        moment, stores = now(), self.stores.values()
        if all(store.stage != "pending" for store in stores):
            self.fenced_at = self.fenced_at or moment
        if all(store.past_drain for store in stores):
            self.drained_at = self.drained_at or moment
        if self.purge_started_at:
            purged = all(store.past_purge for store in stores)
            self.purged_at = (self.purged_at or moment) if purged else None
        long_ago = moment - timedelta(seconds=blocked_after_seconds)
        self._lasting = {
            name for name, s in self.stores.items() if s.trouble and s.trouble.since <= long_ago
        }
        self._started = True

    def begin_purge(self) -> None:
        """Pass the point of no return."""
        self._require(self.is_open and not self._held and not self.purge_started_at, "purged")
        self.purge_started_at, self._started = now(), True
        for store in self.stores.values():
            store.intact = not store.past_drain
        self._events.append(NewEvent("purge_started"))

    def complete(self, at: datetime, generation: int) -> None:
        """End the present run. `generation` is the scope's, now that this request counts in it."""
        self._require(self.is_open and self.may_complete, "completed")
        if self.completed_at is None:
            self.completed_at, self.next_generation = at, generation
            self.outcome = self.run_outcome
        self._end("completed")
        self._events.append(NewEvent("completed"))
        outdated_source = self.kind == "source" and generation != self.generation
        # A guest's only fence lifts anyway, and no replay could tell that a reopened one is back.
        reopen = self.reopen and self.kind != "identifier"
        if reopen or self.reopened_at or outdated_source:
            self.release_fence(by=None)
        elif self.identifier_keys:
            # Only the fences on identifiers: the address may sign up again.
            for name, store in self.stores.items():
                store.lifted = name == LEDGER or store.exempt or store.fence != "enforced"
            self.lifting = not all(store.lifted for store in self.stores.values())

    def fail(self, code: str, hint: str) -> None:
        """Block on trouble in the worker itself. No step's success clears it; `recover` does."""
        if self.is_open:
            self._failure, self._started = Blocked(code=code, store=None, hint=hint), True
        for store in self.stores.values():
            if self.lifting and not store.lifted:
                store.report("fault", code, hint)

    def recover(self) -> None:
        self._failure = None

    def settle_lift(self) -> None:
        """End the lifting, once every store's fence is down."""
        self.lifting = self.lifting and not all(store.lifted for store in self.stores.values())

    # What an operator does.

    def hold(self, *, by: str | None) -> None:
        """Keep the purge from beginning, because a legal hold covers the target.

        A request that has lost its fence shows `held` only once that is back. A wait ends at
        `held`, and whoever waited for a replay then lets the application write again.
        """
        self._require(self.is_open and not self.purge_started_at, "held")
        if not self._held and not self.has_lost_fence:
            self._held = self._started = True
            self._failure = None
            self._events.append(NewEvent("held", by))

    def release(self, *, by: str | None) -> None:
        """Go on, because no hold covers the target any more. A worker that notices has no name."""
        if self._held and by:
            self._events.append(NewEvent("released", by))
        self._held = False

    def cancel(self, *, by: str | None, note: str | None = None) -> None:
        """End the request with nothing deleted, and have its fences lifted. Safe to repeat."""
        if not self.may_cancel:
            raise self.too_late()
        if self.is_open:
            self.restore_cancel()
            self.lifting = True
            for store in self.stores.values():
                store.trouble = store.quiet_until = None
            self._events.append(NewEvent("cancelled", by, note=note))

    def too_late(self) -> TooLate:
        return TooLate(
            f"the purge of {self.operation_id!r} has begun, and may have deleted something; "
            "it cannot be cancelled"
        )

    def withdraw(self, at: datetime, *, by: str, note: str) -> None:
        """End a mistaken request for good, after its purge began, and have its fences lifted."""
        self._require(not self.is_void, "withdrawn")
        # The withdrawal's receipt takes the number of a run that is under way, or else the next.
        self._withdraw(at, self.run if self.is_open else self.run + 1)
        self.lifting = True
        self._events.append(NewEvent("withdrawn", by, note=note))

    def retry(self, *, by: str) -> None:
        """Forget every trouble and backoff, so that the next pass tries everything."""
        if self.is_open or self.lifting:
            self.clear_troubles()
            for store in self.stores.values():
                # With no earlier count to beat, whatever remains gets another round.
                store.leftovers = store.deleting_since = None
            self._events.append(NewEvent("retried", by))

    def acknowledge(
        self, name: str, *, by: str, generation: int | None, deleted: int | None, note: str | None
    ) -> None:
        """Take someone's word for a store that cannot be read back. Safe to repeat.

        The first word stands. Another person's, or another count, goes only on the timeline.
        """
        store = self._store(name)
        if generation not in (None, self.generation):
            raise WrongState(
                f"{self.operation_id!r} deletes generation {self.generation}, not {generation}"
            )
        if store.acknowledged:
            same_count = deleted is None or store.deleted == {name: deleted}
            if by != store.acknowledged.by or not same_count:
                said = [None if deleted is None else f"{deleted:,} deleted", note]
                note = "; ".join(filter(None, said)) or None
                self._events.append(NewEvent("acknowledged_again", by, name, note))
            return
        if store.evidence == "readback":
            raise WrongState(f"{name} is read back, so an acknowledgement cannot stand for it")
        if not self.is_open or store.exempt:
            raise WrongState(f"{self.operation_id!r} is not waiting for {name}")
        if not (self.purge_started_at and store.past_drain):
            raise WrongState(
                f"the purge of {self.operation_id!r} has not begun; do this once {name} is waiting"
            )
        store.acknowledge(Decision(by=by, at=now()), None if deleted is None else {name: deleted})
        self._events.append(NewEvent("acknowledged", by, name, note))

    def waive(self, name: str, *, by: str, note: str | None) -> None:
        """Release the request from a store; or, if only some mappings were removed, from those."""
        if name == LEDGER:
            raise InvalidInput("the ledger cannot be waived")
        store = self._store(name)
        if self.lifting and not store.lifted:
            store.mark_lifted()
        elif store.waived:
            if by != store.waived.by:
                self._events.append(NewEvent("waived_again", by, name, note))
            return
        elif not self.is_open or store.done:
            raise WrongState(f"{self.operation_id!r} is not waiting for {name}")
        else:
            store.waive(Decision(by=by, at=now()))
        self._events.append(NewEvent("waived", by, name, note))

    def decide_replay(self, *, delete: bool, by: str) -> None:
        """Let a replay delete what it could not date; or keep that, which is a waiver."""
        if not self.undecided:
            raise WrongState(f"{self.operation_id!r} is not waiting for a decision on a replay")
        for name in self.undecided:
            store = self.stores[name]
            store.undecided, store.trouble = False, None
            if not delete:
                store.waive(Decision(by=by, at=now()))
            self._events.append(NewEvent("replay_allowed" if delete else "waived", by, name))

    def release_fence(self, *, by: str | None) -> None:
        """Reopen the target: have this request's fences lifted."""
        self.lifting = True
        if self.reopened_at is None:
            self._reopen(now())
            self._events.append(NewEvent("reopened", by))
