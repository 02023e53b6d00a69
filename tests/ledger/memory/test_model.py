"""Random histories of two scopes, against a model made of dicts."""

import asyncio
import itertools
from contextlib import nullcontext
from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from delenda.model.errors import ScopeFenced, SourceIdPurged, StaleGeneration, WrongState
from delenda.model.target import Target

MOVES = {
    "confirm": ("active", {"candidate", "quarantined"}),
    "quarantine": ("quarantined", {"candidate", "active"}),
    "expire": ("expired", {"candidate", "active", "quarantined"}),
    "retract": ("retracted", {"candidate", "active", "quarantined", "superseded", "expired"}),
}
threads = st.sampled_from([None, "t"])
sources = st.sampled_from("abc")
picks = st.integers(0, 50)


@dataclass
class Record:
    state: str
    epoch: int
    source: str


@dataclass
class Scope:
    writer: object
    live: dict = field(default_factory=dict)
    forgotten: list = field(default_factory=list)
    purged_sources: set = field(default_factory=set)
    epoch: int = 1
    stale: bool = False

    def forget(self, doomed):
        ids = [id for id, record in self.live.items() if doomed(id, record)]
        self.forgotten += ids
        self.live = {id: record for id, record in self.live.items() if id not in ids}
        return len(ids)

    def pick(self, number):
        ids = [*self.live, *self.forgotten[-1:]]
        return ids[number % len(ids)]


def expecting(error):
    return pytest.raises(error) if error else nullcontext()


class LedgerMachine(RuleBasedStateMachine):
    def __init__(self, memory, loop, names):
        super().__init__()
        self.memory, self.names, self.user = memory, names, next(names)
        self.run = lambda work: asyncio.run_coroutine_threadsafe(work, loop).result()
        self.scopes = {t: Scope(self.run(memory.writer(self.user, t))) for t in (None, "t")}
        self.fences = []

    def refusal(self, scope, *sources):
        if scope.stale:
            return StaleGeneration
        if any(scope is self.scopes[thread] for _, covered in self.fences for thread in covered):
            return ScopeFenced
        return SourceIdPurged if scope.purged_sources.intersection(sources) else None

    @initialize()
    def populate(self):
        for thread, source in itertools.product(self.scopes, "ab"):
            self.write(thread, source, active=True)

    @rule(thread=threads, source=sources, active=st.booleans())
    def write(self, thread, source, active):
        scope = self.scopes[thread]
        method = scope.writer.remember if active else scope.writer.propose
        with expecting(self.refusal(scope, source)):
            record = self.run(method("fact", source_id=source, origin="user"))
            state = "active" if active else "candidate"
            scope.live[record.record_id] = Record(state, scope.epoch, source)

    @rule(thread=threads, pick=picks, move=st.sampled_from(list(MOVES)))
    def move(self, thread, pick, move):
        scope = self.scopes[thread]
        id, (state, origins) = scope.pick(pick), MOVES[move]
        allowed = id in scope.live and scope.live[id].state in {state, *origins}
        with expecting(self.refusal(scope) or (not allowed and WrongState)):
            self.run(getattr(scope.writer, move)(id))
            scope.live[id].state = state

    @rule(thread=threads)
    def supersede(self, thread):
        scope = self.scopes[thread]
        active = [id for id, record in scope.live.items() if record.state == "active"]
        if len(active) > 1:
            with expecting(self.refusal(scope)):
                self.run(scope.writer.supersede(*active[:2]))
                scope.live[active[0]].state = "superseded"

    @rule(thread=threads)
    def advance_epoch(self, thread):
        scope = self.scopes[thread]
        with expecting(self.refusal(scope)):
            assert self.run(scope.writer.advance_epoch()) == scope.epoch + 1
            scope.epoch += 1

    @rule(thread=threads, pick=picks)
    def forget(self, thread, pick):
        scope = self.scopes[thread]
        with expecting(scope.stale and StaleGeneration):
            self.run(scope.writer.forget(doomed := scope.pick(pick)))
            scope.forget(lambda id, _: id == doomed)

    @rule(thread=threads, pick=picks, whole=st.booleans())
    def forget_epoch_or_purge(self, thread, pick, whole):
        scope = self.scopes[thread]
        epoch = pick % scope.epoch + 1
        with expecting(scope.stale and StaleGeneration):
            if whole:
                count = self.run(scope.writer.purge_payloads(next(self.names))).records_forgotten
            else:
                count = self.run(scope.writer.forget_epochs([epoch]))
            assert count == scope.forget(lambda _, record: whole or record.epoch == epoch)

    @rule(thread=threads, source=sources)
    def delete_source(self, thread, source):
        scope = self.scopes[thread]
        target = Target.for_source(scope.writer.scope, source)
        counts = self.run(self.memory.delete(target, reopen=True))
        assert counts["records"] == scope.forget(lambda _, record: record.source == source)
        scope.purged_sources.add(source)

    @precondition(lambda self: not self.fences)
    @rule(covered=st.sampled_from([(None,), ("t",), (None, "t")]), cancel=st.booleans())
    def request(self, covered, cancel):
        target = Target.for_scope(self.scopes[covered[0]].writer.scope)
        if len(covered) == 2:
            target = Target.for_user(self.user, tenant="acme")
        job = self.run(self.memory.fence(target))
        self.fences.append((job, covered))
        if not cancel:
            counts = self.run(self.memory.finish(job))
            scopes = [self.scopes[thread] for thread in covered]
            assert counts["records"] == sum(scope.forget(lambda *_: True) for scope in scopes)
            for scope in scopes:
                scope.stale, scope.purged_sources = True, set()

    @precondition(lambda self: self.fences)
    @rule()
    def cancel_or_reopen(self):
        self.run(self.memory.store.lift(self.fences.pop()[0]))

    @precondition(lambda self: any(scope.stale for scope in self.scopes.values()))
    @rule()
    def open_new_writers(self):
        for thread, scope in self.scopes.items():
            scope.writer, scope.stale = self.run(self.memory.writer(self.user, thread)), False

    @invariant()
    def reads_agree(self):
        async def look(scope):
            writer = scope.writer
            reads = writer.read_scope(scope.epoch), writer.tombstones(), writer.payload_readback()
            return [await read for read in reads]

        for scope in self.scopes.values():
            read, tombstones, readback = self.run(look(scope))
            active = [(id, r.epoch) for id, r in scope.live.items() if r.state == "active"]
            assert [(record.record_id, record.epoch) for record in read.records] == active
            assert read.scope_state == ("live" if scope.live else "tombstone_only")
            assert (read.tombstone_receipt is None) == bool(scope.live)
            assert read.tombstone_count == len(scope.forgotten)
            assert [t.record_id for t in tombstones] == scope.forgotten
            assert readback.payload_record_count == len(scope.live)


async def test_ledger_agrees_with_a_simple_model(memory):
    loop, names = asyncio.get_running_loop(), map(str, itertools.count())
    await asyncio.to_thread(
        run_state_machine_as_test,
        lambda: LedgerMachine(memory, loop, names),
        settings=settings(
            max_examples=20,
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
