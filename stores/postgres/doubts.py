"""Reasons not to trust that a target's rows, and only those, would go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from delenda.ledger.database import Connection
from delenda.ledger.sql import literal
from delenda.model.scope import Target
from delenda.stores.base import FenceLost, StoreBlocked, StoreError
from delenda.stores.postgres.plan import Bound
from delenda.stores.postgres.rows import (
    NAMED_BY,
    Query,
    applies,
    joined,
    key_member,
    selection,
    uncleared,
)

Doubt = tuple[str, StoreError]
"""A query for the numbers of the jobs that are affected, and what to tell them."""


class UnnotedKeys(FenceLost):
    """The target has parent rows whose keys are not yet noted and fenced."""

    def __init__(self, bound: Bound) -> None:
        super().__init__(f"new parents of {bound.name} were found, and are being fenced")
        self.bound = bound


async def find(
    connection: Connection, query: Query, doubts: Sequence[Doubt]
) -> list[tuple[int, StoreError]]:
    """In one statement. Each job's doubts come in the order in which they were given."""
    if not doubts:
        return []
    branches = (f"SELECT DISTINCT {n}, job FROM ({sql}) AS d" for n, (sql, _) in enumerate(doubts))
    rows = await connection.fetch(" UNION ALL ".join(branches) + " ORDER BY 1", *query.arguments)
    return [(job, doubts[n][1]) for n, job in rows]


def respelled(tables: Sequence[Bound], target: Target) -> StoreBlocked | None:
    """Whether some column would store one of the target's IDs as another ID."""
    for bound in with_parents(tables):
        for field, value in selection(bound, target).items():
            reader = bound.fields[field]
            if value is not None and reader.type.respells(value):
                return StoreBlocked(
                    "ID_RESPELLED",
                    f"{bound.name}.{reader.name} would respell this {field} ID, as it is "
                    f"{reader.type.advice}; cancel, and ask again with the column's spelling",
                )
    return None


def look_alikes(query: Query, tables: Sequence[Bound]) -> Iterator[Doubt]:
    """Rows that may be the target's, but do not spell its IDs."""
    for bound in with_parents(tables):
        yield from _other_spellings(query, bound)
        yield from _extra_separators(query, bound)
        yield from _omitted_fields(query, bound)


def _other_spellings(query: Query, bound: Bound) -> Iterator[Doubt]:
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
                "ID_RESPELLED",
                f"{bound.name} ({columns}) holds this ID in another spelling, which its type "
                "calls equal; cancel, give those rows one spelling, and ask with that one",
            ),
        )


def _extra_separators(query: Query, bound: Bound) -> Iterator[Doubt]:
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
                "ID_AMBIGUOUS",
                f"a {reader.name} in {bound.name} does not fit its pattern in just one way, so it "
                "may be this target's or another's; rename or delete it, or map it with via",
            ),
        )


def _omitted_fields(query: Query, bound: Bound) -> Iterator[Doubt]:
    """Also where the target wants a field absent, as such rows would all pass for its own."""
    if omitted := sorted(bound.mapping.may_omit.intersection(NAMED_BY[query.target.kind])):
        texts = (bound.fields[n].text("r") if n in bound.fields else "NULL" for n in omitted)
        conditions = [
            *query.matches(bound, "r", "j.job", ignoring=omitted),
            f"({' OR '.join(f'{text} IS NULL' for text in texts)})",
        ]
        yield (
            _jobs_with_rows(query, bound, conditions),
            StoreBlocked(
                "OWNER_INCOMPLETE",
                f"rows of {bound.name} may be the target's, but name no {' or '.join(omitted)}; "
                "widen the target, or map that table yourself, with any_tenant or keep",
            ),
        )


def _jobs_with_rows(query: Query, bound: Bound, conditions: Sequence[str]) -> str:
    return f"SELECT j.job FROM {bound.sql} AS r, {query.jobs('j')} WHERE {' AND '.join(conditions)}"


def orphans(query: Query, purged: Sequence[Bound]) -> Iterator[Doubt]:
    """Rows that would stay and lose their owner, so that no later deletion could find them."""
    for bound in with_parents(purged):
        for parent, refers in _lifelines(query.target, bound, purged):
            rows = query.owned(parent, "p")
            rows = rows.where(refers, *outlasts(query, bound, rows.job))
            yield (
                f"SELECT {rows.job} FROM {rows.sql(f'{parent.sql} AS p', f'{bound.sql} AS c')}",
                orphaned(bound.name, parent.name),
            )


def outlasts(query: Query, bound: Bound, job: str) -> list[str]:
    """The conditions under which the row `c` is left for a later deletion."""
    too_wide = bound.mapping.owners.select(query.target) is None
    return [*uncleared(bound, "c"), *([] if too_wide else [query.foreign(bound, "c", job)])]


def orphaned(table: str, parent: str) -> StoreBlocked:
    return StoreBlocked(
        "FOREIGN_KEY",
        f"rows of {table} are not the target's, but would lose their owner with its rows of "
        f"{parent}; delete or move them first, or widen the target or their mapping",
    )


def _lifelines(
    target: Target, bound: Bound, purged: Sequence[Bound]
) -> Iterator[tuple[Bound, str]]:
    """The tables whose purge takes the owner off a row `c`, and how that refers to their `p`."""
    going = [each for each in purged if applies(each, target)]
    deleted = {each.table.oid: each for each in going if not each.mapping.clear}
    for key in bound.table.references:
        if key.parent in deleted and bound.owner_columns & set(key.resets):
            yield deleted[key.parent], key.joined("c", "p")
    # Otherwise all children of the target's rows are the target's.
    if bound.parent and None in selection(bound, target).values():
        cascades = any(
            key.cascades and deleted.get(key.parent) is bound.parent and key.on == bound.mapping.on
            for key in bound.table.references
        )
        if not cascades and any(
            not above.mapping.clear or above.owner_columns & set(above.mapping.clear)
            for above in with_parents([bound.parent])
            if above in going
        ):
            yield bound.parent, joined(bound, "c", "p")


def new_keys(query: Query, bound: Bound) -> str:
    """A query for the keys of the targets' parent rows, less those already noted."""
    assert bound.parent is not None
    readers = [other for _, other in bound.link]
    rows = query.owned(bound.parent, "p").where(*(f"{r.value('p')} IS NOT NULL" for r in readers))
    parts = ", ".join(f"{reader.text('p')} AS part{n}" for n, reader in enumerate(readers))
    found = (
        f"SELECT DISTINCT {rows.job} AS job, {key_member(readers, 'p')} AS member, {parts} "
        f"FROM {rows.sql(f'{bound.parent.sql} AS p')}"
    )
    if not applies(bound.parent, query.target):
        # Such parents are not fenced and keep coming, so only those with the target's rows count.
        found = f"SELECT * FROM ({found}) AS k WHERE {_has_rows(query, bound, cleared_too=True)}"
    if query.keys is None:
        return found
    columns = ", ".join(f'part{n} COLLATE "C"' for n in range(len(readers)))
    noted = f'SELECT job, member COLLATE "C", {columns}, true'
    # Grouping, unlike a join, stays fast however wrong the planner's estimates are.
    first = ", ".join(f"min(part{n}) AS part{n}" for n in range(len(readers)))
    return (
        f"SELECT job, member, {first} FROM (SELECT *, false AS noted FROM ({found}) AS f "
        f"UNION ALL {noted} FROM {query.keys.relation(query, bound)} AS n) AS both_kinds "
        "GROUP BY job, member HAVING NOT bool_or(noted)"
    )


def about_keys(query: Query, tables: Sequence[Bound]) -> Iterator[Doubt]:
    """Parent keys that are someone else's too, and then those that have yet to be noted."""
    children = [bound for bound in tables if bound.parent]
    spaces = {bound.key_space: bound for bound in children}.values()
    for bound in spaces:
        yield _shared(query, bound, None)
    if query.keys:
        for bound in children:
            yield _shared(query, bound, query.keys.relation(query, bound))
        for bound in spaces:
            yield new_keys(query, bound), UnnotedKeys(bound)


def with_parents(tables: Sequence[Bound]) -> list[Bound]:
    parents = [bound.parent for bound in tables if bound.parent]
    return list(dict.fromkeys([*tables, *with_parents(parents)])) if tables else []


def _shared(query: Query, bound: Bound, noted: str | None) -> Doubt:
    """About the `noted` keys, or else about those that have yet to be noted."""
    parent = bound.parent
    assert parent is not None
    # The target's own rows name nobody if they take their owner from their key, or once this
    # request has cleared them, which is after their keys were noted.
    nameless = ("lookup", "clear") if noted else ("lookup",)
    strict = not any(each.action in nameless for each in parent.mapping.lineage)
    conditions = [
        *query.has_key(bound, "o", "k", as_parent=True),
        query.foreign(parent, "o", "k.job", or_nobodys=strict),
        # A noted key that has passed to someone else matters only while rows hang from it.
        *([_has_rows(query, bound, cleared_too=False)] if noted else []),
    ]
    keys = noted or f"({new_keys(query, bound)})"
    columns = ", ".join(other.name for _, other in bound.link)
    return (
        f"SELECT k.job FROM {keys} AS k, {parent.sql} AS o WHERE {' AND '.join(conditions)}",
        StoreBlocked(
            "KEY_SHARED",
            f"a key of the target's in {parent.name} ({columns}) is also on a row that is not the "
            f"target's, so the rows of {bound.name} under it cannot be told apart; "
            "move or delete the other owner's rows, then retry",
        ),
    )


def _has_rows(query: Query, bound: Bound, *, cleared_too: bool) -> str:
    conditions = [
        *query.has_key(bound, "c", "k"),
        *query.matches(bound, "c", "k.job"),
        *(() if cleared_too else uncleared(bound, "c")),
    ]
    return f"EXISTS (SELECT FROM {bound.sql} AS c WHERE {' AND '.join(conditions)})"


def _like(text: str) -> str:
    return f"regexp_replace({text}, '([^[:alnum:]])', {literal(chr(92) * 3 + '1')}, 'g')"
