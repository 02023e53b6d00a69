"""The suite passes a sound store, and fails each kind of faulty one."""

import asyncio
import fnmatch
import itertools
from contextlib import asynccontextmanager

import pytest

from delenda.model.errors import TargetRefused
from delenda.model.owners import Owners
from delenda.stores.base import Purged, Store, StoreSettings, StoreUnavailable
from delenda.testing import StoreConformance, StoreHarness

PAGE = 10
OWNERS = Owners.of(["tenant", "user", "thread"])


class Sound(Store):
    Settings = StoreSettings

    def __init__(self):
        super().__init__("toy", StoreSettings())
        self.items = {}
        self.down = False

    def mappings(self):
        return {"items": OWNERS}

    def equal(self, field, found, wanted):
        return found == wanted

    async def find(self, job):
        await asyncio.sleep(0)
        if self.down:
            raise StoreUnavailable("it is down")
        wanted = OWNERS.select(job.target).items()
        return [
            key
            for key, scope in self.items.items()
            if all(self.equal(field, getattr(scope, field), value) for field, value in wanted)
        ]

    def drop(self, keys):
        for key in keys:
            del self.items[key]
        return len(keys)

    async def purge(self, job):
        deleted = 0
        while page := (await self.find(job))[:PAGE]:
            await job.confirm()
            deleted += self.drop(page)
        return Purged({"items": deleted})

    async def readback(self, job):
        return {"items": len(await self.find(job))}


class StopsAfterAPage(Sound):
    async def purge(self, job):
        page = (await self.find(job))[:PAGE]
        await job.confirm()
        return Purged({"items": self.drop(page)})


class DeletesByPrefix(Sound):
    def equal(self, field, found, wanted):
        return found.startswith(wanted) if found and wanted else found == wanted


class ReadsIdsAsGlobs(Sound):
    def equal(self, field, found, wanted):
        return fnmatch.fnmatchcase(found, wanted) if found and wanted else found == wanted


class IgnoresTheTenant(Sound):
    def equal(self, field, found, wanted):
        return field == "tenant" or found == wanted


class IgnoresTheThread(Sound):
    def equal(self, field, found, wanted):
        return field == "thread" or found == wanted


class OnlySaysThatItDeleted(Sound):
    purged = False

    async def purge(self, job):
        self.purged = True
        return Purged({"items": len(await self.find(job))})

    async def readback(self, job):
        return {"items": 0} if self.purged else await super().readback(job)


class ReadsAnOutageAsEmpty(Sound):
    async def readback(self, job):
        return {"items": 0} if self.down else await super().readback(job)


class QuotesTheUser(Sound):
    async def find(self, job):
        if self.down:
            raise StoreUnavailable(f"could not list {job.target.user}")
        return await super().find(job)


class NeverConfirms(Sound):
    async def purge(self, job):
        return Purged({"items": self.drop(await self.find(job))})


class ConfirmsOnlyOnce(NeverConfirms):
    async def purge(self, job):
        await job.confirm()
        return await super().purge(job)


class TakesAStartedPurgeAsDone(Sound):
    started = False

    async def purge(self, job):
        if self.started:
            return Purged({"items": 0})
        self.started = True
        return await super().purge(job)


class RefusesWithoutSayingSo(Sound):
    def validate(self, target):
        if target.user == "*":
            raise TargetRefused("no stars")


class Toy(StoreHarness):
    page_size = PAGE

    def __init__(self, store):
        self.store = store
        self.keys = itertools.count()

    async def write(self, scope, n):
        self.store.items.update({next(self.keys): scope for _ in range(n)})

    async def count(self, scope):
        return list(self.store.items.values()).count(scope)

    @asynccontextmanager
    async def outage(self):
        self.store.down = True
        yield
        self.store.down = False


class TestASoundStore(StoreConformance):
    @pytest.fixture
    def harness(self):
        return Toy(Sound())


suite = StoreConformance()
FAULTS = [
    (StopsAfterAPage, suite.test_more_items_than_a_page_all_go, [], "the purge left 11"),
    (DeletesByPrefix, suite.test_look_alike_users_survive, ["prefixes"], "bystander"),
    (ReadsIdsAsGlobs, suite.test_look_alike_users_survive, ["wildcards"], "bystander"),
    (RefusesWithoutSayingSo, suite.test_look_alike_users_survive, ["wildcards"], "was refused"),
    (IgnoresTheTenant, suite.test_other_tenants_survive, [], "bystander"),
    (IgnoresTheTenant, suite.test_a_whole_tenant_goes_and_no_other, [], "bystander"),
    (IgnoresTheThread, suite.test_a_target_takes_only_what_it_covers, ["scope"], "bystander"),
    (OnlySaysThatItDeleted, suite.test_a_user_is_deleted_and_counted, [], "still has items"),
    (ReadsAnOutageAsEmpty, suite.test_an_outage_raises_and_is_never_read_as_empty, [], "answered"),
    (QuotesTheUser, suite.test_an_outage_raises_and_is_never_read_as_empty, [], "quotes"),
    (NeverConfirms, suite.test_a_purge_that_wakes_after_reopen_spares_the_new_data, [], "lost"),
    (
        ConfirmsOnlyOnce,
        suite.test_a_purge_stops_at_the_page_where_its_request_moved_on,
        [],
        "DID NOT RAISE",
    ),
    (TakesAStartedPurgeAsDone, suite.test_interrupted_steps_can_be_run_again, [], "purge left"),
]


@pytest.mark.parametrize(
    ("faulty", "test", "arguments", "complaint"), FAULTS, ids=[row[0].__name__ for row in FAULTS]
)
async def test_the_suite_fails_a_faulty_store(faulty, test, arguments, complaint):
    with pytest.raises((AssertionError, pytest.fail.Exception), match=complaint):
        await test(Toy(faulty()), *arguments)
