"""The checks that do not trust a store's rules: coverage before the purge, a search after it.

With `[person]`, a gap in coverage blocks, and so does a trigger's insert into an undecided table.
Without it, both only go on the receipt, and nothing is searched.

Several stores may share a database. What one of them maps, keeps or allows then holds for all.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from delenda.database.pool import Connection
from delenda.model.codes import MENDED_BY_SETUP, Code
from delenda.model.config_file import PersonSettings
from delenda.model.statement import Statement
from delenda.model.status import Blocked, StorePreview
from delenda.model.target import Target
from delenda.model.traces import Trace, listed
from delenda.stores.base import Counts, Job, Results, StoreBlocked
from delenda.stores.postgres.discovery.blind_spots import blind_spots
from delenda.stores.postgres.discovery.coverage import Gap, followers, gaps
from delenda.stores.postgres.discovery.schema_survey import Survey, take_survey
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.plan_cache import PlanCache
from delenda.stores.postgres.purge.trigger_writes import TriggerWrites, has_triggers
from delenda.stores.postgres.schema.plan import Plan
from delenda.stores.postgres.search import names, sought
from delenda.stores.postgres.search.passes import Search
from delenda.stores.postgres.search.sought import Wanted
from delenda.stores.postgres.search.traces import NAME
from delenda.stores.postgres.steps import JobBatch, reading
from delenda.stores.rules.allowances import Allowances, AllowSection, place_name
from delenda.stores.rules.mapping import TableMapping, TableName

T = TypeVar("T")

_RESAMPLE_SECONDS = 300
_WRITTEN = "written by triggers"

# Changes when any table, column or constraint does, since each change writes a catalog row.
_SCHEMA_VERSION = """
WITH own AS (SELECT oid, xmin FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't')
SELECT count(*) || ' ' || sum(xmin::text::bigint) FROM (
    SELECT xmin FROM own
    UNION ALL SELECT xmin FROM pg_attribute
    WHERE attrelid >= 16384 AND attnum > 0 AND attrelid IN (SELECT oid FROM own)
    UNION ALL SELECT xmin FROM pg_constraint WHERE contype = 'f'
) AS written
"""


@dataclass(frozen=True)
class _Covered:
    version: str | None
    at: float
    gaps: list[Gap]
    blind_spots: list[Statement]


class SafetyNet:
    """`peers` gives those of all `postgres` stores, and `address` says which share a database."""

    def __init__(
        self,
        plans: PlanCache,
        allow: AllowSection,
        person: PersonSettings | None,
        address: str,
        peers: Callable[[], Sequence[SafetyNet]],
    ) -> None:
        self.plans = plans
        self.people = TableName.parse(person.table) if person else None
        self._allow = allow
        self._person = person
        self._address = address
        self._peers = peers
        self._covered: _Covered | None = None
        self._surveying = asyncio.Lock()

    @property
    def allowances(self) -> Allowances:
        return Allowances(*(net._allow for net in self._alongside))

    @property
    def elsewhere(self) -> set[TableName]:
        """The tables of this database that other stores map."""
        return {mapping.relation for net in self._alongside[1:] for mapping in net.plans.mappings}

    # Coverage

    def gaps_in(self, survey: Survey, plan: Plan) -> list[Gap]:
        return gaps(survey, plan, self.people, self.allowances, self.elsewhere)

    async def if_covered(
        self, step: Callable[[JobBatch], Awaitable[Results[T]]], batch: JobBatch
    ) -> Results[T]:
        """Take a step, unless `[person]` is set and something is undecided."""
        if self.people and (blocked := _incomplete(await self._gaps(batch))):
            return [blocked for _ in batch.jobs]
        return await step(batch)

    async def drain(self, batch: JobBatch) -> Results[None]:
        """Drain, and note the people's names while their accounts are still there."""
        results = await batch.drain()
        drained = (job for job, trouble in zip(batch.jobs, results, strict=True) if not trouble)
        if self._home and (jobs := [job for job in drained if job.target.kind == "user"]):
            net, accounts = self._home
            plan = batch.plan if net is self else (await net.plans.current()).plan
            async with reading(net.plans.database) as connection:
                found = await names.read(connection, plan, accounts, [job.target for job in jobs])
            await names.note(jobs, found)
        return results

    async def previewed(self, batch: JobBatch) -> StorePreview:
        """Preview a purge, and add what is undecided."""
        seen, found = await batch.preview(), await self._gaps(batch)
        blocked, problem = seen.blocked, self.people and _incomplete(found)
        if problem and (blocked is None or blocked.code in MENDED_BY_SETUP):
            blocked = Blocked(code=problem.reason, store=seen.name, hint=problem.hint)
        statements = [*seen.statements, *(_uncovered(gap.name, gap.why) for gap in found)]
        if self.people:
            statements += self._unsearched(batch.jobs[0].target)
            statements += self._blind_spots(batch.jobs[0].target)
        return seen.model_copy(update={"blocked": blocked, "statements": statements})

    @asynccontextmanager
    async def watching(
        self, connection: Connection, plan: Plan, jobs: Sequence[Job]
    ) -> AsyncIterator[None]:
        """Notice the tables that triggers write to meanwhile, before the purge commits."""
        writes = TriggerWrites(connection, plan)
        await writes.start()
        yield
        allowances, elsewhere = self.allowances, self.elsewhere
        written = [each for each in await writes.written() if not allowances.reason(each.table)]
        unmapped = [each for each in written if not (each.mapped or each.table in elsewhere)]
        if self.people and (copies := [str(each.table) for each in unmapped if each.inserted]):
            raise StoreBlocked(
                Code.COVERAGE_INCOMPLETE,
                f"a trigger inserts into {listed(copies)} during the purge, and may copy the "
                "person's rows there; give that table a rule, keep, or a reason under allow",
            )
        # In the notes, which outlast a lost reply and a later round that deletes nothing.
        noted = [_triggered(each.table, each in unmapped).model_dump_json() for each in written]
        for job in jobs if noted else ():
            await job.notes.add(_WRITTEN, noted)

    async def readback(self, batch: JobBatch) -> Results[Counts]:
        """Read back, and put on each receipt what is uncovered, allowed, or not searched."""
        undecided = [_uncovered(gap.name, gap.why) for gap in await self._gaps(batch)]
        allowed = [
            Statement(kind="allowed", subject=place_name(table, column), text=reason)
            for table, column, reason in Allowances(self._allow)
        ]
        for job in batch.jobs:
            if has_triggers(batch.plan):
                async for page in job.notes.pages(_WRITTEN):
                    job.statements.extend(map(Statement.model_validate_json, page))
            job.statements.extend([*undecided, *allowed, *self._unsearched(job.target)])
            job.statements.extend(self._blind_spots(job.target))
        return await batch.readback()

    async def _gaps(self, batch: JobBatch) -> list[Gap]:
        """List the gaps that concern a batch. A survey lasts until the schema changes, or ages."""
        async with self._surveying, self.plans.database.connection() as connection:
            version, known = await connection.fetchval(_SCHEMA_VERSION), self._covered
            moment = time.monotonic()
            if not known or known.version != version or moment > known.at + _RESAMPLE_SECONDS:
                plan = (await self.plans.read(connection)).plan
                survey = await take_survey(connection)
                taken = followers(survey, plan) if self.people else {}
                unseen = blind_spots(survey, plan, self.allowances, self.elsewhere, taken)
                known = self._covered = _Covered(
                    version, moment, self.gaps_in(survey, plan), list(unseen if self.people else ())
                )
        whole_tenant = batch.jobs[0].target.kind == "tenant"
        return [gap for gap in known.gaps if whole_tenant or not gap.of_tenant]

    def _blind_spots(self, target: Target) -> list[Statement]:
        """Say what the last survey showed to be out of a person's deletion's reach."""
        return self._covered.blind_spots if self._covered and target.is_person else []

    # The search

    def searches(self, target: Target) -> bool:
        """Say whether the target's deletion ends a person's account, and leaves much to go by."""
        return self._ends_account(target) and bool(self._distinctive(target).values)

    async def search(self, jobs: Sequence[Job]) -> list[StoreBlocked | None]:
        with translated():
            every = await self._wanted([job.target for job in jobs])
            people = [each.distinctive() for each in every]
            verdicts = await (await self.database_search()).verdicts([p.values for p in people])
        results: list[StoreBlocked | None] = []
        for job, person, verdict in zip(jobs, people, verdicts, strict=True):
            if isinstance(verdict, StoreBlocked):
                results.append(verdict)
            else:
                job.statements.extend([*(verdict if person.values else ()), *person.statements])
                results.append(None)
        return results

    async def preview(self, targets: Sequence[Target], pages: int | None) -> list[list[Trace]]:
        """List what the rules would leave of each person, and where their name is."""
        people = [target for target in targets if self._ends_account(target)]
        if not people:
            return [[] for _ in targets]
        with translated():
            search = await self.database_search()
            if obstacle := await search.obstacle():
                raise obstacle
            # A small ID is in most rows by chance, which tells a sample nothing and takes long.
            sought = [
                {
                    t: name
                    for t, name in each.values.items()
                    if not pages or t.distinctive or name == NAME
                }
                for each in await self._wanted(people, named=True)
            ]
            traces = iter(await search.preview(people, sought, pages))
        return [next(traces) if self._ends_account(target) else [] for target in targets]

    async def database_search(self) -> Search:
        plans = [(await net.plans.current()).plan for net in self._alongside]
        return Search(self.plans.database, plans, self.allowances)

    @property
    def _alongside(self) -> list[SafetyNet]:
        """This, and then the others on its database."""
        return [self, *(n for n in self._peers() if n is not self and n._address == self._address)]

    @property
    def _home(self) -> tuple[SafetyNet, TableMapping] | None:
        """The net of the store with the people's table, and that table's rule."""
        for net in (self, *self._peers()):
            if self._person and net.plans.store == self._person.store:
                own = (m for m in net.plans.mappings if m.relation == self.people and not m.mention)
                return next(((net, mapping) for mapping in own), None)
        return None

    def _ends_account(self, target: Target) -> bool:
        """Someone who leaves one tenant keeps an account, so their values rightly stay."""
        home = self._home
        return bool(
            home and target.is_person and (not target.user or home[1].owners.applies(target))
        )

    def _distinctive(self, target: Target) -> Wanted:
        assert self._home
        return sought.wanted(target, self._home[1]).distinctive()

    def _unsearched(self, target: Target) -> list[Statement]:
        if self.searches(target):
            return []
        why, details = "the file has no [person]", []
        if self._ends_account(target):
            why, details = "no distinctive value was known", self._distinctive(target).statements
        elif self.people:
            why = "only the deletion of a whole account, or of a guest, is searched for"
        return [Statement(kind="not_searched", subject="the database", text=why), *details]

    async def _wanted(self, targets: Sequence[Target], *, named: bool = False) -> list[Wanted]:
        assert self._home
        net, accounts = self._home
        plan = (await net.plans.current()).plan
        (bound,) = (bound for bound in plan.tables if bound.mapping is accounts)
        async with reading(net.plans.database) as connection:
            shared = await sought.in_other_tenants(connection, bound, targets)
            found = [sought.wanted(t, accounts, id_in_other_tenant=t in shared) for t in targets]
            for target, each in zip(targets, found, strict=True) if named else ():
                (own,) = await names.read(connection, plan, accounts, [target], surnames=True)
                for name in sorted(own):
                    each.add(NAME, name)
        return found


def _uncovered(name: str, why: str) -> Statement:
    return Statement(kind="uncovered", subject=name, text=f"it {why}, and no rule decides it")


def _triggered(table: TableName, unmapped: bool) -> Statement:
    if unmapped:
        return _uncovered(str(table), "was written to by a trigger during the purge")
    text = "a trigger wrote to it during the purge, and its rules reach only the rows they select"
    return Statement(kind="weaker", subject=str(table), text=text)


def _incomplete(found: Sequence[Gap]) -> StoreBlocked | None:
    if not found:
        return None
    return StoreBlocked(
        Code.COVERAGE_INCOMPLETE,
        f"no rule decides {listed(f'{gap.name} ({gap.why})' for gap in found)}; give each a rule, "
        "keep, or a reason under allow, and run `delenda setup`",
    )
