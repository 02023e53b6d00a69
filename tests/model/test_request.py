"""A seeded state machine: random lives of a request, against a model of the promises."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import fields
from datetime import timedelta
from typing import get_args
from uuid import uuid4

import pytest

from delenda import TooLate, WrongState
from delenda.model.deletion import now
from delenda.model.progress import StoreProgress
from delenda.model.request import Request
from delenda.model.status import RequestState

EVIDENCE = {"ledger": "readback", "app": "readback", "paper": "attested"}
NEXT_STAGE = {"pending": "fenced", "fenced": "drained", "drained": "purged", "purged": "completed"}
PATIENCE = 15


def accepted():
    id, moment = uuid4(), now()
    return Request(
        id=id,
        operation_id="op",
        batch_id=id,
        command=b"",
        kind="user",
        path="t/u/",
        fingerprint="f",
        sealed_target=b"",
        reopen=False,
        not_before=None,
        created_at=moment,
        received_at=moment,
        due_at=moment,
        generation=0,
        stores={name: StoreProgress(evidence=kind) for name, kind in EVIDENCE.items()},
    )


def reloaded(request):
    """The request as the next reader of the ledger has it."""
    columns = {f.name: getattr(request, f.name) for f in fields(request) if f.name[0] != "_"}
    loaded = Request(**columns)
    loaded.load_state(request.state, request.blocked)
    return loaded


class Life:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.request, self.timeline = accepted(), []
        self.ended, self.first_completion, self.completions = None, None, 0
        self.held = self.purging = self.ever_purged = self.failing = False

    def allowed(self, allowed, transition, refusal=WrongState):
        """Take the transition, or see it refused with nothing changed."""
        if allowed:
            transition()
        else:
            before = self.request.status()
            with pytest.raises(refusal):
                transition()
            assert self.request.status() == before
        return allowed

    def stores_answer(self):
        names = [] if self.ended else self.random.sample(list(EVIDENCE), self.random.randint(1, 3))
        for store in map(self.request.stores.get, names):
            stage = NEXT_STAGE.get(store.stage)
            if stage and (self.purging or stage in ("fenced", "drained")):
                store.advance(stage)
        self.request.settle(PATIENCE)

    def store_has_trouble(self):
        store = self.request.stores[self.random.choice(list(EVIDENCE))]
        kind, lasts = self.random.choice(["fault", "outage", "draining"]), self.random.randint(0, 1)
        if not self.ended and not store.exempt and store.stage != "completed":
            store.report(kind, kind.upper(), "")
            since = now() - timedelta(seconds=2 * PATIENCE * lasts)
            store.trouble = store.trouble.model_copy(update={"since": since})
            self.request.settle(PATIENCE)
            assert not lasts or self.request.state in ("blocked", "held")

    def worker_fails(self):
        self.request.fail("WORKER_ERROR", "")
        self.failing = not (self.held or self.ended)

    def recovers(self):
        if self.random.randint(0, 1):
            self.request.retry(by="operator")
            assert self.request.state != "blocked"
        else:
            self.request.recover()
        self.failing = False

    def hold(self):
        may = self.allowed(not (self.ended or self.purging), lambda: self.request.hold(by="law"))
        stages = {store.stage for store in self.request.stores.values()}
        if may and not (self.completions and stages & {"pending", "fenced"}):
            self.held, self.failing = True, False

    def release(self):
        self.request.release(by="law")
        self.held = False

    def begin_purge(self):
        if self.allowed(not (self.ended or self.held or self.purging), self.request.begin_purge):
            self.purging = self.ever_purged = True
            self.request.stores["app"].intact = False  # as a worker does before it calls a store

    def cancel(self):
        if self.allowed(not self.ever_purged, lambda: self.request.cancel(by="me"), TooLate):
            self.ended, self.held, self.failing = "cancelled", False, False

    def operator_decides(self):
        name = self.random.choice(["app", "paper"])
        with suppress(WrongState):
            if self.random.randint(0, 1):
                self.request.waive(name, by="me", note=None)
            else:
                self.request.acknowledge(name, by="me", generation=0, deleted=None, note=None)
                assert self.ever_purged and self.request.stores[name].evidence != "readback"

    def complete(self):
        stages = {store.stage for store in self.request.stores.values()}
        ready = not self.ended and self.purging and stages <= {"completed", "waived"}
        if self.allowed(ready, lambda: self.request.complete(now(), self.completions + 1)):
            self.ended, self.failing, self.completions = "completed", False, self.completions + 1
            self.first_completion = self.first_completion or self.request.completed_at

    def recheck_finds_data(self):
        def again():
            self.request.run_again(list(EVIDENCE), cause="recheck", by=None)

        if self.allowed(self.ended == "completed", again):
            self.ended, self.purging = None, False

    def state_tells_the_truth(self):
        request = self.request
        troubles = {store.trouble.kind for store in request.stores.values() if store.trouble}
        if self.ended or self.held:
            assert request.state == (self.ended or "held")
        elif self.failing:
            assert (request.state, request.blocked.code) == ("blocked", "WORKER_ERROR")
        elif "fault" in troubles:
            assert (request.state, request.blocked.code) == ("blocked", "FAULT")
        elif not troubles:
            steps = ("purging", "reconciling")
            assert request.state in (steps if self.purging else ("accepted", "fencing", "draining"))
        assert (request.state == "blocked") == (request.blocked is not None)

    def first_completion_stands(self):
        assert self.request.completed_at == self.first_completion
        assert self.request.next_generation == (1 if self.completions else None)

    def saving_loses_nothing_and_repeats_nothing(self):
        self.timeline += [event.kind for event in self.request.unsaved_events()]
        self.request.mark_saved()
        shown, self.request = self.request.status(), reloaded(self.request)
        assert self.request.status() == shown
        assert not self.request.unsaved_events()
        assert self.timeline.count("completed") == self.completions
        assert self.timeline.count("cancelled") == (self.ended == "cancelled")
        assert not shown.blocked or "blocked" in self.timeline


WEIGHTS = {
    Life.stores_answer: 20,
    Life.store_has_trouble: 6,
    Life.worker_fails: 2,
    Life.recovers: 4,
    Life.hold: 3,
    Life.release: 4,
    Life.begin_purge: 5,
    Life.cancel: 1,
    Life.operator_decides: 3,
    Life.complete: 6,
    Life.recheck_finds_data: 3,
}


def test_every_life_of_a_request_keeps_the_promises():
    seen, completions = set(), Counter()
    for seed in range(150):
        life = Life(seed)
        for move in life.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=80):
            move(life)
            life.state_tells_the_truth()
            life.first_completion_stands()
            life.saving_loses_nothing_and_repeats_nothing()
            seen.add(life.request.state)
        completions[life.completions] += 1
    assert seen == set(get_args(RequestState))
    assert completions[1] and completions[2], "the lives were too short to test a recheck"


def test_a_replay_leaves_no_store_quiet_without_a_reason():
    request = accepted()
    request.stores["app"].report("outage", "STORE_UNAVAILABLE", "")
    request.stores["app"].quiet_until = now() + timedelta(hours=1)
    request.fence_again([])
    assert (request.stores["app"].trouble, request.stores["app"].quiet_until) == (None, None)


@pytest.mark.parametrize(("examined", "state"), [([], "held"), (["app"], "draining")])
def test_a_replay_hides_a_hold_only_while_a_store_has_work_to_repeat(examined, state):
    request = accepted()
    for store in request.stores.values():
        store.stage, store.fence = "drained", "enforced"
    request.hold(by="law")
    request.fence_again([], examined)
    assert request.state == state
