"""Checks on parent keys: that none is someone else's too, and that all are noted and fenced.

Comparing a large target's keys one by one is slow. So `changed` first compares a hash of the noted
keys with one of the keys that the target's rows have now, and the rest runs only where they differ.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from delenda.database.pool import Connection
from delenda.model.codes import Code
from delenda.stores.base import FenceLost, StoreBlocked
from delenda.stores.postgres.purge.safety_checks import SafetyCheck
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import Query, applies, key_member


class UnnotedKeys(FenceLost):
    """The target has parent rows whose keys are not yet noted and fenced."""

    def __init__(self, bound: BoundTable) -> None:
        super().__init__(f"new parents of {bound.name} were found, and are being fenced")
        self.bound = bound


async def changed(
    connection: Connection, query: Query, plan: Plan, tables: Sequence[BoundTable]
) -> dict[str, set[int]]:
    """Return, by key space, the jobs whose parent rows do not have exactly the noted keys.

    SELECT 0, job FROM (
        SELECT job, hashtextextended(member, 0) AS hash FROM <their keys now>
        UNION ALL SELECT job, -hashtextextended(member, 0) FROM <the noted keys>
    ) AS h GROUP BY job HAVING sum(hash) <> 0
    """
    assert query.keys is not None
    spaces, branches = list({bound.key_space: bound for bound in tables}.values()), []
    hashed = 'hashtextextended(member COLLATE "C", 0)::numeric'
    for n, bound in enumerate(spaces):
        both = f"SELECT job, {hashed} AS hash FROM ({_present(query, plan, bound)}) AS f"
        if query.keys.has(bound):
            both += (
                f" UNION ALL SELECT job, -{hashed} FROM {query.keys.relation(query, bound)} AS n"
            )
        branches.append(f"SELECT {n}, job FROM ({both}) AS h GROUP BY job HAVING sum(hash) <> 0")
    found = defaultdict(set)
    if branches:
        for n, job in await connection.fetch(" UNION ALL ".join(branches), *query.arguments):
            found[spaces[n].key_space].add(job)
    return dict(found)


def new_keys(query: Query, plan: Plan, bound: BoundTable) -> str:
    """Build a query for the keys of the targets' parent rows, less those already noted.

    SELECT pj.job AS job, <key_member> AS member, p.id::text AS part0
    FROM conversations AS p, generate_series(1, $2::integer) AS pj (job)
    WHERE p.user_id = ($1::text[])[pj.job] AND p.id IS NOT NULL
    """
    found = _present(query, plan, bound)
    if query.keys is None or not query.keys.has(bound):
        return found
    parts = [f"part{n}" for n in range(len(bound.link))]
    columns = ", ".join(f'{part} COLLATE "C"' for part in parts)
    noted = f'SELECT job, member COLLATE "C", {columns}, true'
    # Grouping, unlike a join, stays fast however wrong the planner's estimates are.
    first = ", ".join(f"min({part}) AS {part}" for part in parts)
    return (
        f"SELECT job, member, {first} FROM (SELECT *, false AS noted FROM ({found}) AS f "
        f"UNION ALL {noted} FROM {query.keys.relation(query, bound)} AS n) AS both_kinds "
        "GROUP BY job, member HAVING NOT bool_or(noted)"
    )


def shared_keys(
    query: Query,
    plan: Plan,
    tables: Sequence[BoundTable],
    idle: Collection[BoundTable],
    unsettled: Collection[str],
) -> Iterator[SafetyCheck]:
    """Check for keys that are someone else's too. `unsettled` are the key spaces that `changed`.

    A key that is unique, and on a row of the target's, can be on no other.
    """
    unshared = [bound for bound in tables if not bound.mapping.keep_shared]
    for bound in {bound.key_space: bound for bound in unshared}.values():
        if (
            bound.key_space in unsettled
            and bound.parent not in idle
            and not _is_sole(query, plan, bound)
        ):
            yield _shared(query, plan, bound, None)
    for bound in unshared:
        if bound in idle:
            continue
        if query.keys and (bound.key_space in unsettled or not _is_sole(query, plan, bound)):
            yield _shared(query, plan, bound, query.keys.relation(query, bound))
        if bound.pointers:
            rows = query.pending(bound, "r")
            rows = rows.where(f"NOT ({' AND '.join(query.unshared(bound, 'r', rows.job))})")
            hint = f'others point to the target\'s rows of {bound.name} too; add shared = "keep"'
            yield (
                f"SELECT {rows.job} FROM {rows.sql(f'{bound.sql} AS r')}",
                StoreBlocked(Code.KEY_SHARED, hint),
            )


def unnoted_keys(
    query: Query, plan: Plan, tables: Sequence[BoundTable], changes: Mapping[str, set[int]]
) -> Iterator[SafetyCheck]:
    """Check which of the `changes` are new keys, rather than noted ones whose rows have gone."""
    assert query.keys is not None
    for space, bound in {bound.key_space: bound for bound in tables}.items():
        if space in changes and query.keys.has(bound):
            yield new_keys(query, plan, bound), UnnotedKeys(bound)
        elif space in changes:
            jobs = ", ".join(f"({job})" for job in sorted(changes[space]))
            yield f"SELECT * FROM (VALUES {jobs}) AS j (job)", UnnotedKeys(bound)


def _present(query: Query, plan: Plan, bound: BoundTable) -> str:
    """Build a query for the keys that the targets' parent rows now have."""
    assert bound.parent is not None
    readers = [other for _, other in bound.link]
    rows = query.owned(bound.parent, "p").where(*(f"{r.value('p')} IS NOT NULL" for r in readers))
    parts = ", ".join(f"{reader.text('p')} AS part{n}" for n, reader in enumerate(readers))
    found = (
        f"SELECT {'' if _is_sole(query, plan, bound) else 'DISTINCT '}{rows.job} AS job, "
        f"{key_member(readers, 'p')} AS member, {parts} FROM {rows.sql(f'{bound.parent.sql} AS p')}"
    )
    if applies(bound.parent, query.target):
        return found
    # Such parents are not fenced and keep coming, so only those with the target's rows count.
    return f"SELECT * FROM ({found}) AS k WHERE {_has_rows(query, bound, cleared_too=True)}"


def _is_sole(query: Query, plan: Plan, bound: BoundTable) -> bool:
    """Say whether a key is on one parent row at most, whose own owner is not in doubt.

    That owner is in its columns, or under keys that are checked in their turn.
    """
    parent = bound.parent
    assert parent is not None
    # A unique index covers partitions, but not heirs.
    whole = parent.table.kind == "p" or len(plan.catalog.below(parent.table.oid)) == 1
    checked = parent.parent is None or (
        applies(parent, query.target) and not parent.mapping.keep_shared
    )
    return whole and checked and any(other.column.unique and other.exact for _, other in bound.link)


def _shared(query: Query, plan: Plan, bound: BoundTable, noted: str | None) -> SafetyCheck:
    """Check whether one of the target's keys is also on a parent row that is not the target's.

    The children under such a key could be either owner's. The keys are the `noted` ones, or else
    those that have yet to be noted.

        SELECT k.job FROM <keys> AS k, conversations AS o
        WHERE o.id = k.part0 AND coalesce(o.user_id::text, '') <> ($1::text[])[k.job]
    """
    parent = bound.parent
    assert parent is not None
    # The target's own rows name nobody if they take their owner from their key, or once this
    # request has cleared them, which is after their keys were noted.
    nameless = ("lookup", "update") if noted else ("lookup",)
    strict = not any(each.action in nameless for each in parent.mapping.lineage)
    conditions = [
        *query.has_key(bound, "o", "k", as_parent=True),
        query.foreign(parent, "o", "k.job", or_nobodys=strict),
        *(
            f"NOT {query.selects(sibling, 'o', 'k.job')}"
            for sibling in plan.owning(parent.table.oid)
            if sibling is not parent and sibling.name == parent.name
            if sibling.mapping.action == parent.mapping.action
        ),
        # A noted key that has passed to someone else matters only while rows hang from it.
        *([_has_rows(query, bound, cleared_too=False)] if noted else []),
    ]
    keys = noted or f"({new_keys(query, plan, bound)})"
    columns = ", ".join(other.name for _, other in bound.link)
    points_here = any(key.parent == bound.table.oid for key in parent.table.references)
    return (
        f"SELECT k.job FROM {keys} AS k, {parent.sql} AS o WHERE {' AND '.join(conditions)}",
        StoreBlocked(
            Code.KEY_SHARED,
            f"a key of the target's in {parent.name} ({columns}) is also on a row that is not the "
            f"target's, so the rows of {bound.name} under it cannot be told apart; "
            "move or delete the other owner's rows, then retry"
            + (f'; or give {bound.name} shared = "keep"' if points_here else ""),
        ),
    )


def _has_rows(query: Query, bound: BoundTable, *, cleared_too: bool) -> str:
    """Build `EXISTS (SELECT FROM messages AS c WHERE …)`, for the job's rows under the key `k`."""
    conditions = [
        *query.has_key(bound, "c", "k"),
        *query.matches(bound, "c", "k.job"),
        *(() if cleared_too else query.unfinished(bound, "c", "k.job")),
    ]
    return f"EXISTS (SELECT FROM {bound.sql} AS c WHERE {' AND '.join(conditions)})"
