"""What would stop a deletion in one database, or make it miss something."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Collection, Iterator
from itertools import product
from typing import Literal

from delenda.ledger.database import Connection
from delenda.ledger.guard import triggers
from delenda.ledger.sql import identifier
from delenda.model.scope import Target
from delenda.model.status import Finding
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres import survey as clues
from delenda.stores.postgres.catalog import Table
from delenda.stores.postgres.guards import consulted
from delenda.stores.postgres.layout import Layout, Reading
from delenda.stores.postgres.mapping import Relation
from delenda.stores.postgres.plan import Bound, Plan
from delenda.stores.postgres.rows import joined, uncleared
from delenda.stores.postgres.spelling import JsonReader, PatternReader, Reader
from delenda.stores.postgres.survey import (
    Index,
    Survey,
    briefly,
    framework,
    plain,
    take_survey,
    type_beside,
)

_ENOUGH = 1000

Note = tuple[Literal["error", "warning"], str, str]


async def check(layout: Layout, elsewhere: Collection[Relation]) -> list[Finding]:
    """`elsewhere` are the tables of this database that other stores map."""
    async with layout.database.connection() as connection:
        survey = await take_survey(connection)
        try:
            now = await layout.read(connection)
        except StoreBlocked as first:
            notes = _errors([first, *_misfits(layout, survey)])
        else:
            notes = _errors(await _obstacles(connection, layout, now))
            notes += _unmapped(survey, now.plan, elsewhere)
            notes += [*_mismatched(now.plan), *_polymorphic(now.plan)]
            notes += [note async for note in _unusable(connection, now)]
            notes += _unindexed(survey, now.plan)
            notes += [note async for note in _unowned(connection, now.plan)]
            notes += [note async for note in _loose_ends(connection, layout, now)]
    return [
        Finding(level=level, code=code, store=layout.store, message=message)
        for level, code, message in dict.fromkeys(notes)
    ]


def _errors(problems: Collection[StoreBlocked]) -> list[Note]:
    return [("error", problem.reason, problem.hint) for problem in problems]


def _misfits(layout: Layout, survey: Survey) -> Iterator[StoreBlocked]:
    for mapping in layout.mappings:
        try:
            if mapping.relation in survey.catalog.named:
                Plan([mapping], survey.catalog)
        except StoreBlocked as problem:
            yield problem


async def _obstacles(connection: Connection, layout: Layout, now: Reading) -> list[StoreBlocked]:
    problems = [*now.access_problems, *now.cascades(Target.for_user("anyone")).problems]
    has_parents = any(bound.parent for bound in now.plan.purged)
    lacking = await connection.fetch(clues.SQL["own_privileges"], has_parents)
    problems += [
        StoreBlocked("PRIVILEGE_MISSING", f"this role lacks {what}; grant it")
        for (what,) in lacking
    ]
    return problems + await layout.guard_problems(connection, now, migrations=not lacking)


def _unmapped(survey: Survey, plan: Plan, elsewhere: Collection[Relation]) -> Iterator[Note]:
    names = {*clues.USER, *clues.MAYBE_USER, *clues.PERSONAL, *clues.TENANT}
    for bound in plan.tables:
        places = bound.mapping.places.values()
        names |= {plain(place.key[-1] if place.key else place.column) for place in places}
        names |= {plain(column) for column in bound.mapping.on}
        if bound.mapping.action == "delete":
            names.add(plain(bound.table.name).removesuffix("s") + "id")
    names -= {"id", "uuid", "name", "key", "source"}
    catalog = survey.catalog
    mapped = {oid for bound in plan.tables for oid in plan.catalog.below(bound.table.oid)}
    emptied = {
        oid
        for bound in plan.purged
        if bound.mapping.action == "delete"
        for oid in plan.catalog.kin(bound.table.oid)
    }
    others = [t for t in survey.tables if t.oid not in mapped and t.relation not in elsewhere]
    # What a mandatory foreign key takes along is gone with its parent, and cannot come back.
    while followers := [t for t in others if t.oid not in emptied and _follows(t, emptied)]:
        emptied.update(*(catalog.kin(table.oid) for table in followers))
    users = {
        key.parent: f"{bound.name}.{column}"
        for bound in plan.purged
        for key in bound.table.references
        for column in key.on
        if bound.mapping.holds("user", column)
    }
    for table in others:
        own = [
            ".".join([place.column, *place.key])
            for place in survey.places(table, names)
            if table.oid not in emptied
            or (
                plain(place.key[-1] if place.key else place.column)
                in (*clues.USER, *clues.MAYBE_USER)
                and not any(place.column in key.on and key.cascades for key in table.references)
            )
        ]
        keys = [key for key in table.references if key.parent in emptied]
        read = [oid for oid in survey.sources.get(table.oid, ()) if oid in mapped]
        if preset := framework(table):
            why = f"belongs to the preset {preset}"
        elif own:
            why = f"has {', '.join(own)}"
        elif keys and table.oid not in emptied:
            why = f"refers to {catalog.tables[keys[0].parent].relation} by {keys[0].name}"
        elif table.oid in users:
            why = f"holds the users that {users[table.oid]} refers to"
        elif read:
            why = f"is made from {plan.catalog.tables[read[0]].relation}"
        else:
            continue
        if table.kind == "m":
            what = f"the materialised view {table.relation} {why}, and no deletion reaches it"
            remedy = 'refresh it after deletions, and say so with keep = "…"'
        else:
            what = f"{table.relation} {why}, but is not configured"
            remedy = 'map it, or give the reason with keep = "…"'
        yield "error", "TABLE_UNMAPPED", f"{what}; {remedy}"


def _follows(table: Table, emptied: Collection[int]) -> bool:
    return any(
        key.cascades and key.parent in emptied and all(table.columns[c].not_null for c in key.on)
        for key in table.references
    )


def _mismatched(plan: Plan) -> Iterator[Note]:
    """Owner columns whose foreign key shows that they hold the ID of something else."""
    for bound in plan.tables:
        for key in bound.table.references:
            (own, other, *_), *composite = key.pairs
            for name, parent in product(bound.fields, plan.sharing(key.parent)):
                if (
                    not composite
                    and bound.mapping.holds(name, own)
                    and name in parent.mapping.fields
                    and not parent.mapping.holds(name, other)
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
            if reader.type.family == "integer" and (kind := type_beside(bound.table, reader.name)):
                yield (
                    "warning",
                    "OWNER_MISMATCH",
                    f"{bound.name}.{reader.name} is mapped as the {name}, whatever {kind} says; if "
                    f"it holds other IDs too, map a generated column that holds only the {name}'s",
                )


async def _unusable(connection: Connection, now: Reading) -> AsyncIterator[Note]:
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
            f"writes to {Relation(guard.schema, guard.table)} fail, as its guard cannot read all "
            f"of {table.relation}; give {role} SELECT there, and BYPASSRLS if it has policies",
        )


def _unindexed(survey: Survey, plan: Plan) -> Iterator[Note]:
    for bound in plan.tables:
        if bound.mapping.action == "keep":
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
            keys = ", ".join(dict.fromkeys(map(_index_key, readers)))
            how = "INDEX" if bound.table.kind == "p" else "INDEX CONCURRENTLY"
            yield (
                "warning",
                "INDEX_MISSING",
                f"each deletion reads all of {bound.table.relation}; "
                f"run: CREATE {how} ON {bound.sql} ({keys})",
            )


def _serves(index: Index, bound: Bound, readers: list[Reader]) -> bool:
    if index.partial or index.method not in ("btree", "hash", "gin"):
        return False
    if isinstance(readers[0], PatternReader):
        return index.bytewise and index.keys[0] == readers[0].name
    if index.method == "gin":
        return isinstance(readers[0], JsonReader) and readers[0].name in index.keys
    for key in index.keys:
        found = [reader for reader in readers if _is_key(reader, key)]
        if not found:
            return False
        # The tenant alone does not narrow the search to a user.
        if bound.parent or readers[0] in found:
            return True
    return False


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
    tables: dict[Relation, list[Bound]] = {}
    for bound in plan.purged:
        tables.setdefault(bound.table.relation, []).append(bound)
    for relation, bounds in tables.items():
        if not bounds[0].table.may_select:
            continue
        conditions = [c for bound in bounds for c in (_nobodys(bound), *uncleared(bound, "r"))]
        rows = await briefly(
            connection,
            f"SELECT count(*) FROM (SELECT FROM {relation.sql} AS r "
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


async def _all_ownerless(connection: Connection, bounds: list[Bound]) -> bool:
    """A misspelled JSON key looks like this. In a table that is cleared, so does success."""
    nobodys = " AND ".join(map(_nobodys, bounds))
    sql = f"SELECT FROM {bounds[0].sql} AS r WHERE NOT ({nobodys}) LIMIT 1"
    return not bounds[0].mapping.clear and await briefly(connection, sql) == []


def _nobodys(bound: Bound) -> str:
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


async def _loose_ends(connection: Connection, layout: Layout, now: Reading) -> AsyncIterator[Note]:
    for stale in await triggers.installed(connection, layout.store, besides=now.guards):
        if stale.table:
            message = f"{stale.table} has a guard that no mapping asks for; run `delenda setup`"
            yield "warning", "GUARD_STALE", message
    for mapping in layout.mappings:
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
