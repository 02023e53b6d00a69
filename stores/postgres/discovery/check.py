"""What would stop a deletion in one database, or make it miss something."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Collection, Iterator
from itertools import product
from typing import Literal

from delenda.database.pool import Connection
from delenda.database.sql import identifier
from delenda.model.codes import Code
from delenda.model.person import ignores_case
from delenda.model.status import Finding
from delenda.model.target import Target
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.coverage import Gap
from delenda.stores.postgres.discovery.schema_survey import (
    Index,
    Survey,
    briefly,
    take_survey,
)
from delenda.stores.postgres.guard.tables import consulted
from delenda.stores.postgres.plan_cache import CachedPlan, PlanCache
from delenda.stores.postgres.safety_net import SafetyNet
from delenda.stores.postgres.schema.catalog import quoted
from delenda.stores.postgres.schema.id_types import JsonReader, PatternReader, Reader
from delenda.stores.postgres.schema.lists import ListReader
from delenda.stores.postgres.schema.naming import type_beside
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import joined, uncleared
from delenda.stores.postgres.search.scan import LARGE_OBJECTS
from delenda.stores.postgres.search.statistics import STATISTICS
from delenda.stores.rules.allowances import Allowances, place_name
from delenda.stores.rules.mapping import TableName

_ENOUGH = 1000

Note = tuple[Literal["error", "warning"], str, str]


async def check(net: SafetyNet) -> list[Finding]:
    plans = net.plans
    async with plans.database.connection() as connection:
        survey = await take_survey(connection)
        try:
            now = await plans.read(connection)
        except StoreBlocked as first:
            notes = _errors([first, *_misfits(plans, survey)])
        else:
            notes = _errors(await _obstacles(connection, plans, now))
            notes += _uncovered(net.gaps_in(survey, now.plan))
            notes += _idle_allowances(survey, net.allowances)
            if net.people and (obstacle := await (await net.database_search()).obstacle()):
                notes += _errors([obstacle])
            notes += [*_mismatched(now.plan), *_polymorphic(now.plan)]
            notes += [note async for note in _unusable(connection, now)]
            notes += _unindexed(survey, now.plan)
            notes += [note async for note in _unowned(connection, now.plan)]
            notes += [note async for note in _loose_ends(connection, plans, now)]
    return [
        Finding(level=level, code=code, store=plans.store, message=message)
        for level, code, message in dict.fromkeys(notes)
    ]


def _errors(problems: Collection[StoreBlocked]) -> list[Note]:
    return [("error", problem.reason, problem.hint) for problem in problems]


def _misfits(plans: PlanCache, survey: Survey) -> Iterator[StoreBlocked]:
    for mapping in plans.mappings:
        try:
            if mapping.relation in survey.catalog.named:
                Plan([mapping], survey.catalog)
        except StoreBlocked as problem:
            yield problem


async def _obstacles(
    connection: Connection, plans: PlanCache, now: CachedPlan
) -> list[StoreBlocked]:
    problems = [*now.access_problems, *now.cascades(Target.for_user("anyone")).problems]
    has_parents = any(bound.parent for bound in now.plan.purged)
    lacking = await connection.fetch(clues.SQL["own_privileges"], has_parents)
    problems += [
        StoreBlocked(Code.PRIVILEGE_MISSING, f"this role lacks {what}; grant it")
        for (what,) in lacking
    ]
    problems += await plans.guard_problems(connection, now, migrations=not lacking)
    return problems + await plans.unmapped_guards(connection, now)


def _uncovered(gaps: Collection[Gap]) -> Iterator[Note]:
    for gap in gaps:
        if gap.column:
            remedy = "add a rule for it, or give a reason under allow"
            what = f"{gap.name} {gap.why}, but no rule decides it"
        elif gap.is_view:
            what = f"the materialised view {gap.name} {gap.why}, and no deletion reaches it"
            remedy = 'give it refresh = true, or the reason with keep = "…"'
        else:
            what = f"{gap.name} {gap.why}, but is not configured"
            remedy = 'map it, or give the reason with keep = "…"'
        text = f"{what}; {remedy}"
        yield "error", Code.COVERAGE_INCOMPLETE if gap.column else "TABLE_UNMAPPED", text


def _idle_allowances(survey: Survey, allowances: Allowances) -> Iterator[Note]:
    """A misspelled allowance would be on every receipt, and allow nothing."""
    for name, column, _ in allowances:
        table = survey.catalog.named.get(name)
        if name not in (LARGE_OBJECTS, STATISTICS) and not (
            table and (column is None or column in table.columns)
        ):
            message = f"allow names {place_name(name, column)}, which does not exist"
            yield "warning", "ALLOWANCE_UNKNOWN", f"{message}; correct or remove it"


def _mismatched(plan: Plan) -> Iterator[Note]:
    """Owner columns whose foreign key shows that they hold the ID of something else."""
    for bound in plan.tables:
        for key in bound.table.references:
            (own, other, *_), *composite = key.pairs
            parents = plan.owning(key.parent)
            for name, parent in product(bound.fields, parents):
                if (
                    not composite
                    and bound.mapping.holds(name, own)
                    and name in parent.mapping.fields
                    and not any(each.mapping.holds(name, other) for each in parents)
                ):
                    yield (
                        "error",
                        "OWNER_MISMATCH",
                        f"{bound.name}.{own} is mapped as the {name}, but refers to "
                        f"{parent.name}.{other}, which is not; one ID would mean two owners, "
                        f"so map {bound.name} with via",
                    )


def _polymorphic(plan: Plan) -> Iterator[Note]:
    """Only a warning, since a user_type is as often a role."""
    for bound in plan.tables:
        for name, reader in bound.fields.items():
            kind = type_beside(bound.table, reader.name)
            if reader.type.family == "integer" and kind and kind not in bound.mapping.where:
                yield (
                    "warning",
                    "OWNER_MISMATCH",
                    f"{bound.name}.{reader.name} is mapped as the {name}, whatever {kind} says; if "
                    f'it holds other IDs too, say which is meant with where = {{ {kind} = "…" }}',
                )


async def _unusable(connection: Connection, now: CachedPlan) -> AsyncIterator[Note]:
    if await connection.fetchval("SELECT current_setting('transaction_read_only')::boolean"):
        message = "this is a replica, or the role is read-only, so nothing can be fenced or deleted"
        yield "error", "STORE_READ_ONLY", f"{message}; give the primary's URL"
    reads = consulted(now.plan, now.guards)
    for position, role in await connection.fetch(
        clues.SQL["blind_guards"], [g.function for g, _ in reads], [t.oid for _, t in reads]
    ):
        guard, table = reads[position - 1]
        yield (
            "error",
            "GUARD_BLIND",
            f"writes to {TableName(guard.schema, guard.table)} fail, as its guard cannot read all "
            f"of {table.relation}; give {role} SELECT there, and BYPASSRLS if it has policies",
        )


def _unindexed(survey: Survey, plan: Plan) -> Iterator[Note]:
    for bound in plan.tables:
        if bound.mapping.action in ("keep", "refresh") or bound.mapping.everywhere:
            continue
        if any(isinstance(reader, ListReader) for reader in bound.fields.values()):
            continue
        if bound.parent:
            readers = [own for own, _ in bound.link]
        else:
            readers = [bound.fields[name] for name in ("user", "tenant") if name in bound.fields]
        # Each partition may have an index of its own.
        holders = plan.catalog.below(bound.table.oid)
        if not all(
            any(_serves(index, bound, readers) for index in survey.indexes.get(oid, ()))
            for oid in holders
            if plan.catalog.tables[oid].kind == "r"
        ):
            keys = _lowered(bound) or ", ".join(dict.fromkeys(map(_index_key, readers)))
            how = "INDEX" if bound.table.kind == "p" else "INDEX CONCURRENTLY"
            yield (
                "warning",
                "INDEX_MISSING",
                f"each deletion reads all of {bound.table.relation}; "
                f"run: CREATE {how} ON {bound.sql} ({keys})",
            )


def _serves(index: Index, bound: BoundTable, readers: list[Reader]) -> bool:
    if index.partial or index.method not in ("btree", "hash", "gin"):
        return False
    if lowered := _lowered(bound):
        return re.sub(r'[()"]|::text', "", index.keys[0]) == re.sub('[()"]', "", lowered)
    if isinstance(readers[0], PatternReader):
        return index.bytewise and index.keys[0] == readers[0].name
    if index.method == "gin":
        return isinstance(readers[0], JsonReader) and readers[0].name in index.keys
    for key in index.keys:
        if key in bound.mapping.where:
            continue
        found = [reader for reader in readers if _is_key(reader, key)]
        if not found:
            return False
        # The tenant alone does not narrow the search to a user.
        if bound.parent or readers[0] in found:
            return True
    return False


def _lowered(bound: BoundTable) -> str | None:
    """Return the index key for a plain column that is matched in any letter case."""
    kind, reader = bound.mapping.identifier, bound.fields.get("user")
    if kind and ignores_case(kind) and type(reader) is Reader and reader.type.family == "text":
        return None if bound.parent else f"lower({identifier(reader.name)})"
    return None


def _is_key(reader: Reader, key: str) -> bool:
    if not isinstance(reader, JsonReader):
        return key == reader.name
    steps = [reader.name, *(f"'{step}'::text" for step in reader.path)]
    wanted = " -> ".join(steps[:-1]) + f" ->> {steps[-1]}"
    return re.sub("[()\"']", "", key) == re.sub("[()\"']", "", wanted)


def _index_key(reader: Reader) -> str:
    column = identifier(reader.name)
    if isinstance(reader, JsonReader):
        return reader.extract(column)
    return f"{column} text_pattern_ops" if isinstance(reader, PatternReader) else column


async def _unowned(connection: Connection, plan: Plan) -> AsyncIterator[Note]:
    tables: dict[TableName, list[BoundTable]] = {}
    for bound in plan.purged:
        if not bound.mapping.mention:
            tables.setdefault(bound.table.relation, []).append(bound)
    for relation, bounds in tables.items():
        # Such rules expect rows that are nobody's.
        partial = any(b.mapping.where or b.mapping.has_many_owners or b.pointers for b in bounds)
        if partial or not bounds[0].table.may_select:
            continue
        conditions = [c for bound in bounds for c in (_nobodys(bound), *uncleared(bound, "r"))]
        rows = await briefly(
            connection,
            f"SELECT count(*) FROM (SELECT FROM {quoted(relation)} AS r "
            f"WHERE {' AND '.join(conditions)} LIMIT {_ENOUGH}) AS some_rows",
        )
        if rows is None:
            yield (
                "warning",
                "ROWS_UNCHECKED",
                f"{relation} could not be searched for ownerless rows",
            )
        elif rows[0][0] and await _all_ownerless(connection, bounds):
            message = f"no row of {relation} has an owner, so no deletion takes any"
            yield "error", "ROWS_UNOWNED", f"{message}; correct the mapping"
        elif count := rows[0][0]:
            amount = f"{count}{' or more' if count == _ENOUGH else ''}"
            yield (
                "warning",
                "ROWS_UNOWNED",
                f"{relation} has rows with no owner ({amount}), which no user's deletion takes; "
                "give them one, or correct the mapping",
            )


async def _all_ownerless(connection: Connection, bounds: list[BoundTable]) -> bool:
    """A misspelled JSON key looks like this. In a table that is cleared, so does success."""
    nobodys = " AND ".join(map(_nobodys, bounds))
    sql = f"SELECT FROM {bounds[0].sql} AS r WHERE NOT ({nobodys}) LIMIT 1"
    return not bounds[0].mapping.changed and await briefly(connection, sql) == []


def _nobodys(bound: BoundTable) -> str:
    reasons = [
        f"coalesce({reader.text('r')}, '') = ''"
        for name, reader in bound.fields.items()
        if name in ("tenant", "user")
    ]
    if bound.parent:
        conditions = [joined(bound, "r", "p")]
        if bound.parent.mapping.action == "lookup":
            named = (bound.parent.fields.get(name) for name in ("tenant", "user"))
            conditions += [f"{reader.text('p')} <> ''" for reader in named if reader]
        reasons.append(
            f"NOT EXISTS (SELECT FROM {bound.parent.sql} AS p WHERE {' AND '.join(conditions)})"
        )
    return f"({' OR '.join(reasons)})"


async def _loose_ends(
    connection: Connection, plans: PlanCache, now: CachedPlan
) -> AsyncIterator[Note]:
    for mapping in plans.mappings:
        if mapping.relation not in now.plan.catalog.named:
            message = f"{mapping.relation} does not exist yet; run `delenda setup` once it does"
            yield "warning", "TABLE_AWAITED", message
    subscribed = {oid for (oid,) in await connection.fetch(clues.SQL["subscribed"])}
    for bound in now.plan.purged:
        if subscribed & now.plan.catalog.below(bound.table.oid):
            yield (
                "warning",
                "TABLE_REPLICATED",
                f"{bound.table.relation} is filled by logical replication, which can pass its "
                "guard; delete from the publisher too",
            )
