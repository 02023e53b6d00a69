"""The transitions that follow a restore: those of a recheck, a replay and the journal."""

from __future__ import annotations

from collections.abc import Collection
from datetime import datetime

from delenda.model.codes import Code
from delenda.model.progress import StoreProgress
from delenda.model.receipt import Receipt
from delenda.model.request_facts import NewEvent, RequestFacts
from delenda.model.status import Cause


class RecoverableRequest(RequestFacts):
    # What a recheck or a replay does.

    def clear_troubles(self) -> None:
        """Forget what stopped the request. What still does is found again by the next pass."""
        self._failure = None
        for store in self.stores.values():
            store.trouble = store.quiet_until = None

    def forget_troubles(self, codes: Collection[str]) -> None:
        """Forget the troubles that have one of these codes, since their cause is gone."""
        for store in self.stores.values():
            if store.trouble and store.trouble.code in codes:
                store.trouble = None

    def fence_again(self, restored: Collection[str], examined: Collection[str] = ()) -> None:
        """Send the restored stores of an open request back to the fence.

        The others that were examined drain again: a backup from the middle of a drain looks sound,
        but lacks the fences on parent keys. A held request stops showing `held` until all that is
        done; see `Request.hold`.
        """
        for name, store in self.stores.items():
            if name in restored:
                store.go_back("pending")
            elif name in examined and (store.stage, store.fence) == ("drained", "enforced"):
                store.go_back("fenced")
            store.replayed = not store.past_drain
        self.clear_troubles()
        self._held, self._started = self._held and not self.has_lost_fence, True

    def run_again(self, names: Collection[str], *, cause: Cause, by: str | None) -> None:
        """Open a completed request for another run in these stores, and another receipt."""
        self._require(self._ended == "completed", "run again")
        earlier, self.stores = self.stores, {}
        for name in {*names, *earlier}:
            before = earlier.get(name, StoreProgress(round=0))
            if before.waived and not (self.reopened_at and name in names):
                self.stores[name] = before
            elif name in names:
                self.stores[name] = StoreProgress(
                    round=before.round + 1, purged_before=before.stage == "completed"
                )
            else:
                # It stays on the receipt, and a reopen still knows of its fence.
                fence = None if self.reopened_at else before.fence
                self.stores[name] = StoreProgress(
                    stage="not_applicable", round=before.round, kind=before.kind, fence=fence
                )
        self.run, self.cause, self.lifting = self.run + 1, cause, False
        self.fenced_at = self.drained_at = self.purge_started_at = self.purged_at = None
        self._ended, self._started = None, True
        self._events.append(NewEvent(cause, by))

    def await_decision(self, name: str) -> None:
        """Block until an operator says whether a reopened target's data there is old or new."""
        self.stores[name].undecided = True
        self.stores[name].report(
            "fault",
            Code.REPLAY_AMBIGUOUS,
            f"this target was reopened, and its data in {name} may be old or new; decide with "
            "`delenda replay --delete ID` or `delenda replay --keep ID`",
        )

    def lift_again(self, names: Collection[str]) -> None:
        """Have fences lifted that a restore has brought back."""
        self.lifting = True
        self.clear_troubles()
        for name in names:
            self.stores[name].lifted = False

    # What the journal tells a restored ledger. None of these lifts a fence: a replay first asks
    # each store whether it has been purged.

    def restore_cancel(self) -> None:
        self._end("cancelled")
        self.purge_started_at = None

    def restore_reopen(self, at: datetime) -> None:
        self._reopen(at)
        self.lifting = False
        if self.is_open:  # a recheck, begun in ignorance of the reopen
            self._end("completed")

    def restore_purge_start(self, at: datetime, *, held: bool) -> None:
        """Overrule a later cancel. A later hold stands: it was not told that it came too late."""
        self.lifting = False
        for store in self.stores.values():
            store.intact = False
        if not held:
            self.purge_started_at = at
        if self.completed_at is None:
            self._ended, self._held, self._started = None, False, True

    def restore_completion(self, receipt: Receipt) -> None:
        steps = receipt.steps
        assert receipt.cause != "withdrawal" and receipt.outcome != "withdrawn"
        if receipt.reopened:  # its own entry may have been the first of a segment never written
            self.reopened_at = self.reopened_at or steps.completed_at
        if receipt.number == 1:
            self.completed_at, self.outcome = steps.completed_at, receipt.outcome
            self.next_generation = receipt.generation
        self._end("completed")
        self.run, self.cause = receipt.number, receipt.cause
        self.fenced_at, self.drained_at = steps.fenced_at, steps.drained_at
        self.purge_started_at, self.purged_at = steps.purge_started_at, steps.purged_at
        self.stores = {
            store.name: store.progress(self.stores.get(store.name, StoreProgress()).round)
            for store in receipt.stores
        }

    def restore_withdrawal(self, receipt: Receipt) -> None:
        self._withdraw(receipt.steps.completed_at, receipt.number)
        self.lifting = False

    def _withdraw(self, at: datetime, run: int) -> None:
        """A request that has completed stays so, as reopened. Any other ends as cancelled."""
        self.withdrawn_at, self.run = at, run
        if self.completed_at:
            self._end("completed")
            self.reopened_at = self.reopened_at or at
        else:
            self.restore_cancel()
        for store in self.stores.values():
            store.trouble = store.quiet_until = store.deleting_since = None
            store.undecided = store.lifted = False

    def _reopen(self, at: datetime) -> None:
        """So far, `lifted` has spoken only of the fences on identifiers."""
        self.reopened_at = at
        for store in self.stores.values():
            store.lifted = store.lifted and not self.identifier_keys
