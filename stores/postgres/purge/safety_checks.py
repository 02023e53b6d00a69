"""Checks that a purge would take the target's rows, all of them and no others.

Each check is a query for the jobs that it affects, with the error to give them. `find` runs any
number in one statement. There are three families:

- `look_alikes`: rows that may be the target's, but do not spell its IDs.
- `orphans`: rows that would stay and lose their owner.
- `waits`: rows that a `block` rule selects.

They run in the drain, while the request can still be cancelled, and again in the purge and the
readback, since rows can change in between. `key_checks` and `holds` build more of them, and
what foreign keys would take is in `cascades`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from delenda.database.pool import Connection
from delenda.database.sql import literal
from delenda.model.codes import Code
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked, StoreError
from delenda.stores.postgres.purge import dotted_labels
from delenda.stores.postgres.purge.advice import amount, columns_of
from delenda.stores.postgres.schema.catalog import ForeignKey
from delenda.stores.postgres.schema.plan import BoundTable, Plan, looked_up
from delenda.stores.postgres.schema.rows import (
    NAMED_BY,
    Query,
    applies,
    joined,
    selection,
    uncleared,
)

SafetyCheck = tuple[str, StoreError | Callable[[int], StoreError]]
"""A query for the numbers of the jobs that are affected, and what to tell them, which may depend
on how many rows it returned for each."""


async def find(
    connection: Connection, query: Query, checks: Sequence[SafetyCheck]
) -> list[tuple[int, StoreError]]:
    """Run the checks, and return each affected job with its error, in the checks' order.

    SELECT 0, job, count(*) FROM (<check 0>) AS d GROUP BY 2 UNION ALL SELECT 1, … ORDER BY 1
    """
    if not checks:
        return []
    branches = (
        f"SELECT {n}, job, count(*) FROM ({sql}) AS d GROUP BY 2"
        for n, (sql, _) in enumerate(checks)
    )
    rows = await connection.fetch(" UNION ALL ".join(branches) + " ORDER BY 1", *query.arguments)
    found = ((job, checks[n][1], count) for n, job, count in rows)
    return [(job, error(count) if callable(error) else error) for job, error, count in found]


def respelled(tables: Sequence[BoundTable], target: Target) -> StoreBlocked | None:
    """Return a block if a column would store one of the target's IDs as another, `007` as 7."""
    for bound in with_parents(tables):
        for field, value in selection(bound, target).items():
            reader = bound.fields[field]
            if value is not None and reader.type.respells(value):
                return StoreBlocked(
                    Code.ID_RESPELLED,
                    f"{bound.name}.{reader.name} would respell this {field} ID, as it is "
                    f"{reader.type.advice}; cancel, and ask again with the column's spelling",
                )
    return None


def look_alikes(query: Query, tables: Sequence[BoundTable]) -> Iterator[SafetyCheck]:
    """Check for rows that may be the target's, but do not spell its IDs."""
    mapped = with_parents(tables)
    for bound in mapped:
        yield from _other_spellings(query, bound)
        yield from _extra_separators(query, bound)
        yield from _dotted_labels(query, bound, mapped)
        yield from _omitted_fields(query, bound)
        yield from _failed_lookups(query, bound)
    for bound in tables:
        yield from _other_tenants(query, bound)


def _failed_lookups(query: Query, bound: BoundTable) -> Iterator[SafetyCheck]:
    """Check for a `where` that names a row which is not there, and so would select nothing."""
    for lookup in bound.mapping.lookups:
        yield (
            f"SELECT j.job FROM {query.jobs('j')} WHERE NOT EXISTS ({looked_up(lookup)})",
            StoreBlocked(
                Code.MAPPING_INVALID,
                f"{lookup.table} has no row {lookup}, which where of {bound.name} names; "
                "correct or remove that rule",
            ),
        )


def _other_spellings(query: Query, bound: BoundTable) -> Iterator[SafetyCheck]:
    """Check for an ID that only the column's type calls equal, as citext does `Ann` and `ann`.

    … WHERE r.user_id = <the ID> AND (r.user_id::text COLLATE "C") <> <the ID>
    """
    loose = [
        name
        for name, value in selection(bound, query.target).items()
        if value and any(bound.fields[name].has_twins(getattr(t, name)) for t in query.targets)
    ]
    if loose:
        rows = query.owned(bound, "r", literally=False)
        differs = " OR ".join(
            f"{bound.fields[name].text('r')} <> {query.wanted(name, rows.job)}" for name in loose
        )
        columns = ", ".join(bound.fields[name].name for name in loose)
        yield (
            f"SELECT {rows.job} FROM {rows.where(f'({differs})').sql(f'{bound.sql} AS r')}",
            StoreBlocked(
                Code.ID_RESPELLED,
                f"{bound.name} ({columns}) holds this ID in another spelling, which its type "
                "calls equal; cancel, give those rows one spelling, and ask with that one",
            ),
        )


def _extra_separators(query: Query, bound: BoundTable) -> Iterator[SafetyCheck]:
    """Check for a value that resembles the target's, but does not fit its pattern.

    Under `{user}:{thread}`, `a:b:1` may be `a`'s or `a:b`'s. For the user `a`, in effect:

        … WHERE r.session_id LIKE 'a:%' AND substring(r.session_id FROM <regex>) IS NULL
    """
    pattern, wanted = bound.mapping.pattern, selection(bound, query.target)
    if pattern and pattern.separators and not pattern.namespace:
        parts = [_like(literal(pattern.literals[0]))]
        for slot, following in zip(pattern.slots, pattern.literals[1:], strict=True):
            if slot not in wanted:
                parts.append("'%'")
            elif wanted[slot] is not None:
                parts.append(_like(query.wanted(slot, "j.job")))
            parts.append(_like(literal(following)))
        reader = next(iter(bound.fields.values()))
        conditions = [
            *query.prefix(bound, "r", "j.job"),
            f"{reader.value('r')} LIKE ({' || '.join(parts)})",
            f"{reader.text('r')} IS NULL",
        ]
        yield (
            _jobs_with_rows(query, bound, conditions),
            StoreBlocked(
                Code.ID_AMBIGUOUS,
                f"a {reader.name} in {bound.name} does not fit its pattern in just one way, so it "
                "may be this target's or another's; rename or delete it, or map it with via",
            ),
        )


def _dotted_labels(
    query: Query, bound: BoundTable, tables: Sequence[BoundTable]
) -> Iterator[SafetyCheck]:
    """Check for a namespace that may hold an ID with a dot, the target's or someone else's."""
    for jobs in dotted_labels.doubts(query, bound, tables):
        yield (
            jobs,
            StoreBlocked(
                Code.ID_AMBIGUOUS,
                f"a namespace in {bound.name} seems to have an ID with a dot for a label, so it "
                "may be this target's or another's; rename or delete it",
            ),
        )


def _omitted_fields(query: Query, bound: BoundTable) -> Iterator[SafetyCheck]:
    """Check for rows that match the target but for a field that their framework left out.

    That includes a target that wants the field absent, as all such rows would pass for its own.
    """
    if omitted := sorted(bound.mapping.may_omit.intersection(NAMED_BY[query.target.kind])):
        texts = (bound.fields[n].text("r") if n in bound.fields else "NULL" for n in omitted)
        conditions = [
            *query.matches(bound, "r", "j.job", ignoring=omitted),
            f"({' OR '.join(f'{text} IS NULL' for text in texts)})",
        ]
        yield (
            _jobs_with_rows(query, bound, conditions),
            StoreBlocked(
                Code.OWNER_INCOMPLETE,
                f"rows of {bound.name} may be the target's, but name no {' or '.join(omitted)}; "
                "widen the target, or map that table yourself, with any_tenant or keep",
            ),
        )


def _other_tenants(query: Query, bound: BoundTable) -> Iterator[SafetyCheck]:
    """Check for an identifier that another tenant's account has too, where rows have no tenant."""
    mapping = bound.mapping
    kinds = {*mapping.owners.identifiers, *(kind for _, kind in bound.lists)}
    doubtful = [
        [
            i
            for i in target.identifiers
            if i.in_other_tenant and (mapping.everywhere or i.name in kinds)
        ]
        for target in query.targets
    ]
    if any(doubtful) and "tenant" not in mapping.fields and not query.target.every_tenant:
        targets = [with_identifiers(*pair) for pair in zip(query.targets, doubtful, strict=True)]
        about = query.about(("doubtful", bound), targets)
        jobs = about.parameter("jobs", [n for n, ids in enumerate(doubtful, 1) if ids], "integer[]")
        rows = about.pending(bound, "r")
        rows = rows.where(f"{rows.job} = ANY ({jobs})")
        yield (
            f"SELECT {rows.job} FROM {rows.sql(f'{bound.sql} AS r')}",
            StoreBlocked(
                Code.ID_AMBIGUOUS,
                f"{bound.name} has no tenant, and holds an identifier that an account in another "
                "tenant has too; map its tenant, or deal with those rows yourself",
            ),
        )


def waits(query: Query, blocking: Sequence[BoundTable]) -> Iterator[SafetyCheck]:
    """Check for rows that a `block` rule selects."""
    for bound in blocking:
        rows = query.owned(bound, "r")
        source = rows.sql(f"{bound.sql} AS r")
        yield f"SELECT DISTINCT {rows.job}, r.tableoid, r.ctid FROM {source}", partial(_wait, bound)


def _wait(bound: BoundTable, rows: int) -> StoreBlocked:
    columns = columns_of(bound.table, bound.mapping.selects_by)
    return StoreBlocked(Code.ACTION_NEEDED, f"{bound.mapping.reason} ({columns}: {amount(rows)})")


def _jobs_with_rows(query: Query, bound: BoundTable, conditions: Sequence[str]) -> str:
    return f"SELECT j.job FROM {bound.sql} AS r, {query.jobs('j')} WHERE {' AND '.join(conditions)}"


def orphans(query: Query, plan: Plan, idle: Collection[BoundTable]) -> Iterator[SafetyCheck]:
    """Check for rows that would stay and lose their owner, and so escape every later deletion.

    SELECT pj.job FROM <parent> AS p, <table> AS c, …
    WHERE <p is the target's> AND <c refers to p> AND <c outlasts this purge>
    """
    for bound in owner_mappings(plan):
        for parent, columns, refers in _lifelines(query.target, bound, plan, idle):
            rows = query.owned(parent, "p")
            rows = rows.where(refers, *outlasts(query, plan, bound, rows.job))
            source = rows.sql(f"{parent.sql} AS p", f"{bound.sql} AS c")
            yield (
                f"SELECT DISTINCT {rows.job}, c.tableoid, c.ctid FROM {source}",
                partial(orphaned, bound, columns, parent.name),
            )


def owner_mappings(plan: Plan) -> list[BoundTable]:
    """Return the mappings by which some deletion finds its own rows."""
    return [bound for bound in with_parents(plan.purged) if not bound.mapping.mention]


def outlasts(query: Query, plan: Plan, bound: BoundTable, job: str) -> list[str]:
    """Build the conditions under which the row `c` is left for a later deletion."""
    taken = [
        f"NOT {query.selects(other, 'c', job)}"
        for other in plan.sharing(bound.table.oid)
        if other is not bound and other.table is bound.table
        if other.mapping.action == "delete" and applies(other, query.target)
    ]
    foreign = [query.foreign(bound, "c", job)] if bound.mapping.selects(query.target) else []
    return [*uncleared(bound, "c"), *foreign, *taken]


def orphaned(bound: BoundTable, columns: Iterable[str], parent: str, rows: int) -> StoreBlocked:
    return StoreBlocked(
        Code.FOREIGN_KEY,
        f"rows of {bound.name} are not the target's, but would lose their owner with its rows of "
        f"{parent} ({columns_of(bound.table, columns)}: {amount(rows)}); delete or move them "
        "first, or widen the target or their mapping",
    )


def _lifelines(
    target: Target, bound: BoundTable, plan: Plan, idle: Collection[BoundTable]
) -> Iterator[tuple[BoundTable, list[str], str]]:
    """Yield each mapping whose purge takes the owner off a row `c`, and a join to its row `p`."""

    def deleting(oid: int) -> list[BoundTable]:
        mappings = (
            each for each in plan.sharing(oid) if each.table.oid == oid and each not in idle
        )
        return [e for e in mappings if e.mapping.action == "delete" and applies(e, target)]

    for key in bound.table.references:
        if bound.owner_columns & set(key.resets):
            for parent in deleting(key.parent):
                # Then every row that the key reaches is the target's.
                if not follows(bound, key, parent, target):
                    yield parent, list(key.on), key.joined("c", "p")
    if bound.parent is None or bound.pointers:
        return
    oid, columns = bound.parent.table.oid, list(bound.mapping.on)
    keys = [k for k in bound.table.references if (k.parent, k.on) == (oid, bound.mapping.on)]
    # A foreign key is dealt with above, or in `cascades`.
    for parent in [] if keys else deleting(oid):
        if parent.mapping.mention:
            yield parent, columns, joined(bound, "c", "p")
    # Otherwise all children of the target's rows are the target's.
    if bound.parent not in idle and None in selection(bound, target).values():
        cascades = bound.parent in deleting(oid) and any(key.cascades for key in keys)
        if not cascades and any(
            not above.mapping.changed or above.owner_columns & set(above.mapping.changed)
            for above in with_parents([bound.parent])
            if above.mapping.purged and applies(above, target)
        ):
            yield bound.parent, columns, joined(bound, "c", "p")


def follows(bound: BoundTable, key: ForeignKey, parent: BoundTable, target: Target) -> bool:
    """Say whether a mapping selects every row that refers by this key to one of `parent`'s.

    It does if the key is its `via`, or carries over each ID by which it selects.
    """
    mapping = bound.mapping
    if mapping.where or mapping.keep_shared or not applies(bound, target):
        return False
    if mapping.identifier and target.kind != "tenant":
        return False
    if bound.parent:
        return bound.parent is parent and mapping.on == key.on and not selection(bound, target)
    wanted = selection(bound, target)
    return bool(wanted) and all(
        value is not None
        and (reader := bound.fields[name]).name in key.on
        and mapping.holds(name, reader.name)
        and parent.mapping.holds(name, key.on[reader.name])
        and name in selection(parent, target)
        and reader.exact
        and reader.type.family == parent.fields[name].type.family
        for name, value in wanted.items()
    )


def with_parents(tables: Sequence[BoundTable]) -> list[BoundTable]:
    """Return these tables and then their `via` ancestors, each once."""
    parents = [bound.parent for bound in tables if bound.parent]
    return list(dict.fromkeys([*tables, *with_parents(parents)])) if tables else []


def _like(text: str) -> str:
    """Build an expression that escapes `text` for LIKE, so that an ID's `%` stays a character."""
    return f"regexp_replace({text}, '([^[:alnum:]])', {literal(chr(92) * 3 + '1')}, 'g')"
