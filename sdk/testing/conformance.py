"""The tests that every kind of store with a readback must pass."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import replace

import pytest

from delenda.model.errors import TargetRefused
from delenda.model.target import MemoryScope, Target, covers
from delenda.stores.base import StoreBlocked, StoreError, as_store_error
from delenda.testing import steps
from delenda.testing.harness import StoreHarness

LOOK_ALIKES = {
    "prefixes": ["u1", "u10", "xu1", "u1.x", "U1", "u1 "],
    "wildcards": ["u1", "uX1", "u_1", "u?1", "u.1", "u[X]1", "u\\X1", "*", "%"],
    "spellings": ["7", "007", "7.0", "o'neil", 'o"neil', "zo\u00eb", "zoe\u0308"],
    "separators": ["a", "a:b", "a/b", "a%3Ab", "b"],
}


class _MovedOn(Exception):
    """What `job.confirm` raises here."""


class StoreConformance:
    """Subclass this as `Test…` in a pytest module that has a fixture `harness`: a StoreHarness."""

    pytestmark = pytest.mark.asyncio

    async def test_a_user_is_deleted_and_counted(self, harness: StoreHarness) -> None:
        before = await _populate(harness, [_scope(harness, "ann"), _scope(harness, "bob")])
        job = steps.new_job(_user(harness, "ann"))
        await steps.prepare(harness.store, job)
        found = await steps.remaining(harness.store, job)
        assert found, "the readback misses items that exist"
        purged = await harness.store.purge(job)
        assert purged.pending or any(purged.counts.values()), "the purge reported no items"
        await steps.finish(harness.store, job)
        await _expect(harness, before, gone=job.target)

    @pytest.mark.parametrize("family", LOOK_ALIKES)
    async def test_look_alike_users_survive(self, harness: StoreHarness, family: str) -> None:
        await _delete_each(harness, [_user(harness, user) for user in LOOK_ALIKES[family]])

    async def test_other_tenants_survive(self, harness: StoreHarness) -> None:
        if "tenant" not in harness.fields:
            with pytest.raises(TargetRefused):
                harness.store.applies(Target.for_tenant("acme"))
            return
        pairs = [("acme", "u1"), ("acme2", "u1"), ("*", "u1"), ("a:b", "c"), ("a", "b:c")]
        await _delete_each(harness, [Target.for_user(user, tenant) for tenant, user in pairs])

    async def test_a_whole_tenant_goes_and_no_other(self, harness: StoreHarness) -> None:
        target = Target.for_tenant("acme")
        if "tenant" not in harness.fields:
            with pytest.raises(TargetRefused):
                harness.store.applies(target)
            return
        scopes = [MemoryScope("acme", "u1"), MemoryScope("acme", "u2")]
        scopes += [MemoryScope("acme2", "u1"), MemoryScope("other", "acme")]
        if "thread" in harness.fields:
            scopes += [MemoryScope("acme", "u3", "t1"), MemoryScope("other", "u3", "acme")]
        before = await _populate(harness, scopes)
        await steps.delete(harness.store, steps.new_job(target))
        await _expect(harness, before, gone=target)

    @pytest.mark.parametrize("kind", ["thread", "scope", "user"])
    async def test_a_target_takes_only_what_it_covers(
        self, harness: StoreHarness, kind: str
    ) -> None:
        ann = _scope(harness, "ann")
        target = {
            "thread": Target.for_thread("ann", "t1", ann.tenant),
            "scope": Target.for_scope(ann),
            "user": Target.for_user("ann", ann.tenant),
        }[kind]
        scopes = [ann, _scope(harness, "t1")]
        if "thread" in harness.fields:
            pairs = [("ann", "t1"), ("ann", "t10"), ("bob", "t2"), ("cy", "ann")]
            scopes += [MemoryScope(ann.tenant, user, thread) for user, thread in pairs]
        elif kind == "thread":
            assert not harness.store.applies(target), "a thread would widen to its whole user"
            return
        before = await _populate(harness, scopes)
        await steps.delete(harness.store, steps.new_job(target))
        await _expect(harness, before, gone=target)

    async def test_more_items_than_a_page_all_go(self, harness: StoreHarness) -> None:
        before = await _populate_pages(harness)
        job = steps.new_job(_user(harness, "ann"))
        await steps.delete(harness.store, job)
        await _expect(harness, before, gone=job.target)

    async def test_every_step_can_be_repeated(self, harness: StoreHarness) -> None:
        store = harness.store
        before = await _populate(harness, [_scope(harness, "ann"), _scope(harness, "bob")])
        job = steps.new_job(_user(harness, "ann"))
        await steps.prepare(store, job)
        first = await steps.delete(store, job)
        again = await steps.delete(store, job)
        assert again == first or (again == 0 and not store.remembers_rounds)
        assert await steps.delete(store, replace(job, round=2)) == 0
        assert await steps.delete(store, steps.new_job(job.target)) == 0
        await store.lift(job)
        await store.lift(job)
        await _expect(harness, before, gone=job.target)

    async def test_a_readback_is_fresh_and_a_later_request_deletes_again(
        self, harness: StoreHarness
    ) -> None:
        before = await _populate(harness, [_scope(harness, "ann"), _scope(harness, "bob")])
        job = steps.new_job(_user(harness, "ann"))
        await steps.delete(harness.store, job)
        await harness.store.lift(job)
        await harness.write(job.target.scope, 1)
        later = replace(steps.new_job(job.target), generation=1)
        await steps.prepare(harness.store, later)
        assert await steps.remaining(harness.store, later), "the readback misses a new item"
        await steps.finish(harness.store, later)
        await _expect(harness, before, gone=job.target)

    async def test_interrupted_steps_can_be_run_again(self, harness: StoreHarness) -> None:
        store = harness.store
        before = await _populate_pages(harness)
        job = steps.new_job(_user(harness, "ann"))
        await steps.interrupt(lambda: store.fence(job))
        await steps.interrupt(lambda: store.drain(job))
        await steps.interrupt(lambda: store.readback(job))
        await steps.interrupt(lambda: store.purge(job))
        await steps.finish(store, job)
        await _expect(harness, before, gone=job.target)

    async def test_an_empty_target_deletes_nothing(self, harness: StoreHarness) -> None:
        before = await _populate(harness, [_scope(harness, "ann"), _scope(harness, "bob")])
        assert await steps.delete(harness.store, steps.new_job(_user(harness, "nobody"))) == 0
        await _expect(harness, before)

    async def test_a_preview_counts_and_changes_nothing(self, harness: StoreHarness) -> None:
        before = await _populate(harness, [_scope(harness, "ann"), _scope(harness, "bob")])
        assert sum((await harness.store.preview(_user(harness, "ann"))).counts.values())
        assert not sum((await harness.store.preview(_user(harness, "nobody"))).counts.values())
        await _expect(harness, before)

    async def test_an_outage_raises_and_is_never_read_as_empty(self, harness: StoreHarness) -> None:
        store, user = harness.store, "ann-7f3a9c"
        before = await _populate(harness, [_scope(harness, user), _scope(harness, "bob")])
        job = steps.new_job(_user(harness, user))
        await steps.prepare(store, job)
        async with harness.outage():
            for step in (store.readback, store.purge):
                try:
                    answer = await step(job)
                except Exception as error:
                    assert user not in as_store_error(error).hint, "the hint quotes the user's ID"
                else:
                    raise AssertionError(f"{step.__name__} answered {answer} during an outage")
        assert await steps.recovered(lambda: steps.remaining(store, job))
        await steps.recovered(lambda: steps.finish(store, job))
        await _expect(harness, before, gone=job.target)

    async def test_a_purge_that_wakes_after_reopen_spares_the_new_data(
        self, harness: StoreHarness
    ) -> None:
        store, scopes = harness.store, [_scope(harness, "ann"), _scope(harness, "bob")]
        await _populate(harness, scopes)
        job = steps.new_job(_user(harness, "ann"))
        await steps.delete(store, job)
        await store.lift(job)
        before = await _populate(harness, scopes)

        async def moved_on() -> None:
            raise _MovedOn

        # An enforced fence must stop the purge by itself.
        stale = job if store.fence_kind == "enforced" else replace(job, confirm=moved_on)
        for number in (1, 2):
            with contextlib.suppress(_MovedOn, StoreError):
                await store.purge(replace(stale, round=number))
        await _expect(harness, before)

    async def test_a_purge_stops_at_the_page_where_its_request_moved_on(
        self, harness: StoreHarness
    ) -> None:
        store = harness.store
        before = await _populate_pages(harness)
        job = steps.new_job(_user(harness, "ann"))
        await steps.prepare(store, job)
        allowed = 0 if harness.deletes_at_once else 1

        async def confirm() -> None:
            nonlocal allowed
            if not allowed:
                raise _MovedOn
            allowed -= 1

        if store.fence_kind == "enforced":
            await store.lift(job)
        with pytest.raises(StoreError if store.fence_kind == "enforced" else _MovedOn):
            await store.purge(replace(job, confirm=confirm))
        assert await harness.count(job.target.scope), "the purge went on after it was told to stop"
        del before[job.target.scope]
        await _expect(harness, before)


def _scope(harness: StoreHarness, user: str) -> MemoryScope:
    return MemoryScope("acme" if "tenant" in harness.fields else "default", user)


def _user(harness: StoreHarness, user: str) -> Target:
    return Target("user", _scope(harness, user))


async def _populate(
    harness: StoreHarness, scopes: Iterable[MemoryScope], n: int = 2
) -> dict[MemoryScope, int]:
    counts = {}
    for scope in scopes:
        await harness.write(scope, n)
        counts[scope] = await harness.count(scope)
        assert counts[scope] >= n, f"the harness does not find what it wrote for {scope}"
    return counts


async def _populate_pages(harness: StoreHarness) -> dict[MemoryScope, int]:
    bystanders = await _populate(harness, [_scope(harness, "al"), _scope(harness, "bob")])
    many = await _populate(harness, [_scope(harness, "ann")], 2 * harness.page_size + 1)
    return bystanders | many


async def _expect(
    harness: StoreHarness, before: Mapping[MemoryScope, int], gone: Target | None = None
) -> None:
    for scope, count in before.items():
        found = await harness.count(scope)
        if gone and covers(gone, scope):
            assert found == 0, f"{scope} still has items after {gone} was read back empty"
        else:
            assert found == count, f"the bystander {scope} lost items to {gone or 'this step'}"


async def _delete_each(harness: StoreHarness, targets: Iterable[Target]) -> None:
    """Delete each in turn, with all the others present."""
    targets = [target for target in targets if harness.can_hold(target.scope)]
    assert len(targets) > 1, "the harness can hold too few of these look-alikes to test anything"
    before = await _populate(harness, [target.scope for target in targets])
    deleted = 0
    for target in targets:
        job = steps.new_job(target)
        try:
            await steps.delete(harness.store, job)
        except (TargetRefused, StoreBlocked) as refusal:
            assert harness.may_refuse(target), f"{target} was refused: {refusal}"
            before[target.scope] = await harness.count(target.scope)
            await _expect(harness, before)
        else:
            deleted += 1
            await _expect(harness, before, gone=target)
            await harness.store.lift(job)
            before |= await _populate(harness, [target.scope])
    assert deleted, "the store refused every one of these look-alikes"
