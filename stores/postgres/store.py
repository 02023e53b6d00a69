"""The `postgres` kind of store."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from delenda.database.lock_timeout import patience
from delenda.database.pool import Database
from delenda.model.codes import Code
from delenda.model.data_map import StoreMap
from delenda.model.errors import ConfigError, TargetRefused, Unavailable
from delenda.model.owners import Owners
from delenda.model.person import Identifier
from delenda.model.status import Blocked, Finding, StorePreview
from delenda.model.target import Target
from delenda.model.traces import Trace
from delenda.stores.base import (
    Counts,
    Job,
    Listing,
    Purged,
    Remembered,
    Results,
    Store,
    StoreBlocked,
    StoreContext,
    StoreError,
    only,
)
from delenda.stores.kit.batching import Blame, bisecting
from delenda.stores.kit.guard_claims import recall_claims
from delenda.stores.postgres.directory import PostgresDirectory, identifiers_in_use
from delenda.stores.postgres.discovery.check import check
from delenda.stores.postgres.discovery.table_map import table_map
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.guard import fencing, install
from delenda.stores.postgres.guard.carrier import PostgresCarrier
from delenda.stores.postgres.guard.fencing import Fencing
from delenda.stores.postgres.guard.lock_table import Turns
from delenda.stores.postgres.guard.options import GuardOptions
from delenda.stores.postgres.plan_cache import PlanCache
from delenda.stores.postgres.purge.parent_keys import PAGE
from delenda.stores.postgres.safety_net import SafetyNet
from delenda.stores.postgres.schema.rows import Query, applies, shape
from delenda.stores.postgres.settings import PostgresSettings
from delenda.stores.postgres.steps import JobBatch, reading
from delenda.stores.postgres.unknown_ids import UnknownIds
from delenda.stores.rules.mapping import TableName

T = TypeVar("T")

Step = Callable[[JobBatch], Awaitable[Results[T]]]
Around = Callable[[Fencing, fencing.Step[T]], Awaitable[Results[T]]]

_PLACE = """
SELECT system_identifier || '/' || oid
FROM pg_control_system(), pg_database WHERE datname = current_database()
"""


class PostgresStore(Store[PostgresSettings]):
    Settings = PostgresSettings
    fence_kind = "enforced"
    remembers_rounds = True
    remembers_requests = True
    purges_atomically = True
    spans_tenants = True

    def __init__(
        self, name: str, settings: PostgresSettings, context: StoreContext | None = None
    ) -> None:
        super().__init__(name, settings, context)
        connect = partial(
            Database,
            settings.url.get_secret_value(),
            label=f"the store {name}",
            advice="check that its URL names the primary, and that the server is running",
        )
        # The people's table has a pool of its own, since a purge in mid-transaction may ask for it.
        self._database, self._look_ups = connect(), connect(size=2)
        person = self.context.person
        options = GuardOptions.of(name, settings, person)
        self._plans = PlanCache(name, self._database, settings.mappings(), options)
        self._turns = Turns(self._database)
        own = person if person and person.store == name else None
        self._directory = (
            PostgresDirectory(self._look_ups, own, self._plans.mappings) if own else None
        )
        self._unknown_ids = UnknownIds(self._plans, own)
        mappings = self._plans.mappings
        self._acting = [m for m in mappings if m.purged or m.action == "block"]
        self._net = SafetyNet(self._plans, settings.allow, person, self.address(), self._nets)
        self.search_every_seconds = settings.search_every_hours * 3600
        self.screens = bool(person) or any(mapping.action == "block" for mapping in mappings)
        # Objects and views are dealt with after the commit.
        self.purges_atomically = not any(m.objects or m.action == "refresh" for m in mappings)

    def mappings(self) -> Mapping[str, Owners]:
        redacted = frozenset(self.context.person.identifiers if self.context.person else ())
        rules: dict[str, Owners] = {}
        for mapping in self._acting:
            own = mapping.owners
            known = rules.get(mapping.name, own)
            names = known.identifiers | own.identifiers | (redacted if mapping.redact else set())
            rules[mapping.name] = Owners(known.fields | own.fields, own.any_tenant, names)
        return rules

    def not_applicable(self, target: Target) -> list[str]:
        applying = {mapping.name for mapping in self._acting if mapping.applies(target)}
        return list(dict.fromkeys(m.name for m in self._acting if m.name not in applying))

    def applies(self, target: Target) -> bool:
        # Under `[person]`, a guest whom no rule finds is still searched for.
        return super().applies(target) or (target.is_person and self.context.person is not None)

    def kept(self) -> Mapping[str, str]:
        return {m.name: why for m in self._plans.mappings if (why := m.why_kept)}

    async def place(self) -> str:
        """The cluster and the database. A promoted standby is the same place as its primary."""
        with translated():
            async with self._database.connection() as connection:
                return str(await connection.fetchval(_PLACE))

    def validate(self, target: Target) -> None:
        for mapping in self._plans.mappings:
            pattern = mapping.pattern
            if pattern and not pattern.namespace:
                for field, value in (mapping.owners.select(target) or {}).items():
                    if set(value or "") & set(pattern.separators):
                        raise TargetRefused(
                            f"the {field} ID contains a separator of the pattern of "
                            f"{mapping.name}, so it cannot be told from another's; map it with via"
                        )

    async def doubts(self, targets: Sequence[Target]) -> list[str | None]:
        return await self._unknown_ids.doubts(targets)

    def directory(self) -> PostgresDirectory | None:
        return self._directory

    def carrier(self) -> PostgresCarrier:
        return PostgresCarrier(self._plans)

    def identifiers_in_use(self) -> AsyncIterator[list[Identifier]]:
        return identifiers_in_use(self._plans)

    def listings(self) -> Mapping[str, Listing]:
        return {
            name: Listing(
                mapping.owners,
                {field: ".".join(place.key) for field, place in mapping.places.items()},
                partial(self._ids, mapping.relation),
            )
            for name, mapping in self.settings.presets.listed().items()
        }

    async def screen(self, job: Job) -> None:
        only(await self.screen_many([job]))

    async def fence(self, job: Job) -> None:
        only(await self.fence_many([job]))

    async def drain(self, job: Job) -> None:
        only(await self.drain_many([job]))

    async def purge(self, job: Job) -> Purged:
        return only(await self.purge_many([job]))

    async def readback(self, job: Job) -> Counts:
        return only(await self.readback_many([job]))

    async def lift(self, job: Job) -> None:
        only(await self.lift_many([job]))

    async def screen_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await self._take(partial(self._net.if_covered, JobBatch.screen), jobs)

    async def lift_identifiers(self, job: Job) -> None:
        only(await self.lift_identifiers_many([job]))

    async def fence_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await self._take(JobBatch.fence, jobs, Fencing.fence)

    async def drain_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await self._take(self._net.drain, jobs, Fencing.drain)

    async def purge_many(self, jobs: Sequence[Job]) -> Results[Purged]:
        purge = partial(JobBatch.purge, watching=self._net.watching)
        return await self._take(partial(self._net.if_covered, purge), jobs)

    async def readback_many(self, jobs: Sequence[Job]) -> Results[Counts]:
        return await self._take(self._net.readback, jobs, Fencing.readback)

    async def lift_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await fencing.lift(self._plans, jobs, only_identifiers=False)

    async def lift_identifiers_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await fencing.lift(self._plans, jobs, only_identifiers=True)

    async def recall(self, jobs: Sequence[Job]) -> list[Remembered | None]:
        return await recall_claims(self._database, self.name, jobs)

    async def preview(self, target: Target) -> StorePreview:
        return await self.preview_job(Job(target=target, operation_id="preview"))

    async def preview_job(self, job: Job) -> StorePreview:
        try:
            with translated():
                now = await self._plans.current()
                async with self._turns.take(now.plan.catalog):
                    batch = JobBatch(self._plans, now, [job], self.context.peers)
                    found = await self._net.previewed(batch)
        except StoreBlocked as problem:
            blocked = Blocked(code=problem.reason, store=self.name, hint=problem.hint)
            found = StorePreview(name=self.name, blocked=blocked)
        more = {"not_applicable": self.not_applicable(job.target), "kept": dict(self.kept())}
        return found.model_copy(update=more)

    async def check(self) -> list[Finding]:
        with translated():
            return await check(self._net) + await install.findings(self._plans)

    def searches(self, target: Target) -> bool:
        return self._net.searches(target)

    async def search_many(self, jobs: Sequence[Job]) -> list[StoreBlocked | None]:
        return await self._net.search(jobs)

    async def preview_search(
        self, targets: Sequence[Target], pages: int | None = None
    ) -> list[list[Trace]]:
        return await self._net.preview(targets, pages)

    async def map(self) -> StoreMap:
        with translated():
            return await table_map(self._net)

    async def validate_setup(self) -> None:
        await install.validate(self._plans)

    async def setup(self) -> list[str]:
        return await install.set_up(self._plans)

    async def setup_sql(self) -> str:
        return await install.script(self._plans)

    async def remove_guards(self) -> list[str]:
        """Take this store's guards off every table, mapped or not, and name those tables."""
        return await install.remove(self._plans)

    async def close(self) -> None:
        await self._database.close()
        await self._look_ups.close()

    async def _ids(self, relation: TableName, target: Target) -> AsyncIterator[list[str]]:
        """Pages of the column `id` of the target's rows."""
        with translated():
            now = await self._plans.current()
            (bound,) = (b for b in now.plan.purged if b.mapping.relation == relation)
            if not applies(bound, target):
                return
            query = Query([target])
            rows = query.owned(bound, "r").sql(f"{bound.sql} AS r")
            async with reading(self._database) as connection:
                sql = f"SELECT r.id::text FROM {rows} ORDER BY r.id"
                cursor = await connection.cursor(sql, *query.arguments)
                while page := await cursor.fetch(PAGE):
                    yield [id for (id,) in page]

    def _nets(self) -> list[SafetyNet]:
        peers = self.context.peers.values()
        return [peer._net for peer in peers if isinstance(peer, PostgresStore)]

    async def _take(
        self, step: Step[T], jobs: Sequence[Job], around: Around[T] | None = None
    ) -> Results[T]:
        async def attempt(some: Sequence[Job], patient: bool) -> Results[T]:
            with patience(patient):
                try:
                    with translated():
                        now = await self._plans.current()
                        batch = JobBatch(self._plans, now, some, self.context.peers)
                except Exception as error:
                    # What is wrong with the plan is wrong for all of its jobs.
                    return [error for _ in some]
                with translated():
                    async with self._turns.take(now.plan.catalog):
                        if around is None:
                            return await step(batch)
                        return await around(Fencing(self._plans, now, some), partial(step, batch))

        return await bisecting(jobs, attempt, _blame, alike=lambda job: shape(job.target))


def _blame(error: Exception) -> Blame:
    reason = error.reason if isinstance(error, StoreError) else None
    if isinstance(error, Unavailable | ConfigError) or reason in (
        Code.GUARD_MISSING,
        Code.GUARD_STALE,
        Code.LOCK_TABLE_SMALL,
    ):
        return "the_store"
    return "a_lock" if reason == Code.STORE_BUSY else "a_job"
