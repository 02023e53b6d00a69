"""The `postgres` kind of store."""

from __future__ import annotations

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from delenda.ledger.database import Database
from delenda.ledger.guard import fences
from delenda.model.errors import ConfigError, TargetRefused, Unavailable
from delenda.model.owners import Owners
from delenda.model.scope import Target
from delenda.model.status import Blocked, Finding, StorePreview
from delenda.stores.base import (
    Counts,
    Job,
    Purged,
    Results,
    Store,
    StoreBlocked,
    StoreContext,
    StoreError,
    only,
)
from delenda.stores.postgres import install
from delenda.stores.postgres.cascades import Cascades
from delenda.stores.postgres.check import check
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.keys import PAGE
from delenda.stores.postgres.layout import Layout
from delenda.stores.postgres.mapping import Relation
from delenda.stores.postgres.rows import Query, applies, shape
from delenda.stores.postgres.settings import PostgresSettings
from delenda.stores.postgres.steps import Batch, reading

T = TypeVar("T")

Step = Callable[[Batch], Awaitable[Results[T]]]


class PostgresStore(Store[PostgresSettings]):
    Settings = PostgresSettings
    fence_kind = "enforced"
    remembers_rounds = True

    def __init__(
        self, name: str, settings: PostgresSettings, context: StoreContext | None = None
    ) -> None:
        super().__init__(name, settings, context)
        self._database = Database(
            settings.url.get_secret_value(),
            label=f"the store {name}",
            advice="check that its URL names the primary, and that the server is running",
        )
        self._layout = Layout(name, self._database, settings.mappings())

    def mappings(self) -> Mapping[str, Owners]:
        return {mapping.name: mapping.owners for mapping in self._layout.mappings if mapping.purged}

    def kept(self) -> Mapping[str, str]:
        return {
            mapping.name: mapping.reason or f"rows kept, with {', '.join(mapping.clear)} cleared"
            for mapping in self._layout.mappings
            if mapping.action in ("keep", "clear")
        }

    def validate(self, target: Target) -> None:
        for mapping in self._layout.mappings:
            pattern = mapping.pattern
            if pattern and not pattern.namespace:
                for field, value in (mapping.owners.select(target) or {}).items():
                    if set(value or "") & set(pattern.separators):
                        raise TargetRefused(
                            f"the {field} ID contains a separator of the pattern of "
                            f"{mapping.name}, so it cannot be told from another's; map it with via"
                        )

    def guarded_database(self) -> Database:
        return self._database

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

    async def fence_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await self._take(Batch.fence, jobs)

    async def drain_many(self, jobs: Sequence[Job]) -> Results[None]:
        return await self._take(Batch.drain, jobs)

    async def purge_many(self, jobs: Sequence[Job]) -> Results[Purged]:
        return await self._take(Batch.purge, jobs)

    async def readback_many(self, jobs: Sequence[Job]) -> Results[Counts]:
        return await self._take(Batch.readback, jobs)

    async def lift_many(self, jobs: Sequence[Job]) -> Results[None]:
        try:
            with translated():
                async with self._database.connection() as connection:
                    # Where nothing was ever set up, nothing was ever fenced.
                    ready = await connection.fetchval("SELECT to_regnamespace('delenda_guard')")
                if ready:
                    claims = [fences.claim_id(job.request_id, self.name) for job in jobs]
                    await fences.lift(self._database, claims)
        except Exception as error:
            return [error for _ in jobs]
        return [None for _ in jobs]

    async def preview(self, target: Target) -> StorePreview:
        counts: Counts = {}
        cascades: Counter[str] = Counter()
        try:
            with translated():
                now = await self._layout.current()
                batch = Batch(self._layout, now, [Job(target=target, operation_id="preview")])
                async with reading(self._database) as connection:
                    (counts,) = await batch.count(connection, None)
                    objections = await batch.objections(connection)
                    walk = Cascades(now.plan, target, everything=True)
                    for taken in await walk.find(connection, [target], None):
                        cascades[taken.table] += taken.rows
                        objections += [taken.refusal] if taken.refusal else []
                    objections += await self._layout.guard_problems(connection, now)
        except StoreBlocked as problem:
            objections = [problem]
        blocked = [Blocked(code=o.reason, store=self.name, hint=o.hint) for o in objections]
        return StorePreview(
            name=self.name,
            counts=counts,
            not_applicable=self.not_applicable(target),
            kept=dict(self.kept()),
            cascades=dict(cascades),
            blocked=blocked[0] if blocked else None,
        )

    async def check(self) -> list[Finding]:
        elsewhere = {
            mapping.relation
            for peer in self.context.peers.values()
            if isinstance(peer, PostgresStore) and peer is not self and peer._place == self._place
            for mapping in peer._layout.mappings
        }
        with translated():
            return await check(self._layout, elsewhere)

    async def validate_setup(self) -> None:
        await install.validate(self._layout)

    async def setup(self) -> list[str]:
        return await install.set_up(self._layout)

    async def setup_sql(self) -> str:
        return await install.script(self._layout)

    async def remove_guards(self) -> list[str]:
        """Take this store's guards off every table, mapped or not, and name those tables."""
        return await install.remove(self._layout)

    async def close(self) -> None:
        await self._database.close()

    def mem0_owners(self) -> Owners | None:
        """The owner's fields that mem0's memories record, or None without that preset."""
        preset = self.settings.presets.mem0
        return preset.mappings({})[0].owners if preset else None

    async def mem0_memory_ids(self, target: Target) -> AsyncIterator[list[str]]:
        """Pages of the IDs of the target's memories in the mem0 preset's collection."""
        preset = self.settings.presets.mem0
        if preset is None:
            raise ConfigError(f"stores.{self.name} has no mem0 preset")
        with translated():
            now = await self._layout.current()
            relation = Relation(preset.in_schema, preset.collection)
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

    @property
    def _place(self) -> str:
        """The server and the database, whoever connects."""
        return self.settings.url.get_secret_value().rpartition("@")[2]

    async def _take(self, step: Step[T], jobs: Sequence[Job]) -> Results[T]:
        groups: dict[object, list[int]] = {}
        for position, job in enumerate(jobs):
            groups.setdefault(shape(job.target), []).append(position)
        results: dict[int, T | Exception] = {}
        for positions in groups.values():
            found = await self._take_together(step, [jobs[position] for position in positions])
            results.update(zip(positions, found, strict=True))
        return [results[position] for position in range(len(jobs))]

    async def _take_together(self, step: Step[T], jobs: Sequence[Job]) -> Results[T]:
        """If the batch fails as a whole, halve it until the trouble is one job's own."""
        try:
            with translated():
                batch = Batch(self._layout, await self._layout.current(), jobs)
        except Exception as error:
            return [error for _ in jobs]
        try:
            with translated():
                return await step(batch)
        except Exception as error:
            everyones = isinstance(error, Unavailable | ConfigError) or (
                isinstance(error, StoreError) and error.reason == "GUARD_MISSING"
            )
            if everyones or len(jobs) == 1:
                return [error for _ in jobs]
        half = len(jobs) // 2
        first = await self._take_together(step, jobs[:half])
        return first + await self._take_together(step, jobs[half:])
