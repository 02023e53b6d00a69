"""What foreign keys would do to others' rows, at any depth and around any cycle.

ON DELETE CASCADE knows nothing of owners, so deleting one user's post can delete another's comment.
And NO ACTION would fail the purge, past the point of no return. This module finds such rows before
the DELETE does, in two passes:

1. Over the catalog. Foreign keys are the edges of a graph. Those that a delete can reach are kept
   if they lead to a table with rows to protect. If none does, no query is needed.
2. Over the rows. One recursive query walks those edges from the target's rows. It passes over the
   rows that a rule deletes or takes off the key, and marks each other row that must stay: someone
   else's, a kept one, a held one, or another store's.

The drain walks without locks, to block early. The purge walks again with FOR UPDATE, so that no row
gains a child between the walk and the DELETE. It leaves NO ACTION to PostgreSQL.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from delenda.database.pool import Connection
from delenda.database.sql import identifier
from delenda.model.codes import Code
from delenda.model.target import Target
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.stores.postgres.purge import advice
from delenda.stores.postgres.purge.holds import Holds, held
from delenda.stores.postgres.purge.safety_checks import follows, orphaned, outlasts, owner_mappings
from delenda.stores.postgres.schema.catalog import BEFORE_ROW, ON_DELETE, ForeignKey, Table
from delenda.stores.postgres.schema.plan import BoundTable, Plan, access_problems, joined
from delenda.stores.postgres.schema.rows import Query, applies

_LOCK_ATTEMPTS = 10
_GOES, _FORBIDDEN, _HELD = range(3)


@dataclass(frozen=True, eq=False)
class _Edge:
    """A foreign key, in the direction in which a delete spreads: from parent to child."""

    parent: Table
    child: Table
    key: ForeignKey
    orphans: BoundTable | None = None
    """The mapping whose owner this key resets. Only rows that would lose it are followed."""

    @property
    def effect(self) -> Literal["deletes", "stops", "resets"]:
        return "deletes" if self.key.cascades else "stops" if self.key.stops else "resets"


@dataclass(frozen=True)
class Taken:
    """Rows that are not a job's own, and that one foreign key would take, change or fail on."""

    job: int
    table: str
    rows: int
    """Those that it would delete, each counted under one key."""
    refusal: StoreBlocked | None


class Cascades:
    """The foreign keys to walk for targets of one shape."""

    def __init__(self, plan: Plan, target: Target) -> None:
        self._plan = plan
        self._target = target
        self._active = {bound for bound in plan.purged if applies(bound, target)}
        self._deleted = [b for b in plan.purged if b in self._active and not b.mapping.changed]
        self._reached = self._reachable()
        self._walks: dict[tuple[bool, bool, bool], list[_Edge]] = {}
        needed = self._edges(stops=False, holds=False, everything=False)
        self.problems = [problem for edge in needed for problem in _problems(edge)]

    async def find(
        self,
        connection: Connection,
        query: Query,
        holds: Holds,
        idle: Collection[BoundTable],
        *,
        lock: bool = False,
        everything: bool = False,
    ) -> list[Taken]:
        """Count the rows that each foreign key would reach, with a refusal where they must stay.

        With `lock`, the answer holds until the transaction ends. With `everything`, it includes the
        cascades that harm nobody, which a preview shows. The `idle` mappings select no row.
        """
        edges = self._edges(stops=not lock, holds=bool(holds), everything=everything)
        seeds = [bound for bound in self._deleted if bound not in idle]
        if not (edges := self._leading_from(seeds, edges)):
            return []
        sql = self._sql(query, holds, seeds, edges, lock)
        rows = await connection.fetch(sql, *query.arguments)
        # A row may gain children until it is locked. Two equal walks show that none did.
        for _ in range(_LOCK_ATTEMPTS if lock else 0):
            earlier, rows = rows, await connection.fetch(sql, *query.arguments)
            if earlier == rows or any(row["verdict"] for row in rows):
                break
        else:
            if lock:
                raise StoreUnavailable("rows that refer to the target's keep changing")
        return [
            Taken(
                row["job"],
                str(edge.child.relation),
                row["first"] if edge.effect == "deletes" else 0,
                self._refusal(edge, row["verdict"], row["rows"]) if row["verdict"] else None,
            )
            for row in rows
            for edge in [edges[row["edge"]]]
        ]

    def _reachable(self) -> list[_Edge]:
        """Return the edges that deleting the target's rows can set off, directly or in turn."""
        catalog = self._plan.catalog
        waiting = [
            _Edge(catalog.tables[key.parent], table, key)
            for table in catalog.tables.values()
            for key in table.references
            if key.parent in catalog.tables
        ]
        seeded = {oid for bound in self._deleted for oid in catalog.kin(bound.table.oid)}
        found = [e for e in waiting if e.parent.oid in seeded and not self._is_decided(e)]
        reached: set[int] = set()
        edges: dict[_Edge, None] = {}
        while found:
            edges |= dict.fromkeys(found)
            reached.update(*(catalog.kin(edge.child.oid) for edge in found if edge.key.cascades))
            found = [edge for edge in waiting if edge not in edges and edge.parent.oid in reached]
        # Keys that refer to the target's own rows are left to `safety_checks.orphans`.
        return list(edges) + [
            _Edge(catalog.tables[key.parent], bound.table, key, orphans=bound)
            for bound in owner_mappings(self._plan)
            for key in bound.table.references
            if key.parent in reached and not key.stops and bound.owner_columns & set(key.resets)
        ]

    def _is_decided(self, edge: _Edge) -> bool:
        """Say whether the rules themselves delete or detach every child of the target's rows.

        `set` does not count, as it may name the very row that goes.
        """
        children = [
            b for b in self._releasing(edge) if not b.mapping.set.keys() & edge.key.on.keys()
        ]
        return all(
            parent.table is edge.parent
            and any(follows(child, edge.key, parent, self._target) for child in children)
            for parent in self._plan.sharing(edge.parent.oid)
            if parent in self._active and not parent.mapping.changed
        )

    def _releasing(self, edge: _Edge) -> list[BoundTable]:
        """Return the mappings that delete a child, or take it off the key, ahead of its parent."""
        above = self._plan.catalog.above(edge.child.oid)
        return [
            bound
            for bound in self._plan.sharing(edge.child.oid)
            if bound in self._active
            and bound.table.oid in above
            and (
                not bound.mapping.changed
                or {*bound.mapping.clear, *bound.mapping.set} & edge.key.on.keys()
            )
        ]

    def _edges(self, *, stops: bool, holds: bool, everything: bool) -> list[_Edge]:
        """Keep the edges that end in rows to protect, and those on a path to one."""
        if (stops, holds, everything) not in self._walks:
            needed = self._with_paths([e for e in self._reached if self._may_harm(e, holds)])
            shown = [
                edge
                for edge in self._reached
                if (everything and edge.effect == "deletes") or (stops and self._surely_stops(edge))
            ]
            # A row that goes by another key stops nothing.
            stopping = {edge.child.oid for edge in shown if edge.effect == "stops"}
            shown += [e for e in self._reached if e.effect == "deletes" and e.child.oid in stopping]
            # A role that was granted just what the purge needs is not asked for more.
            needed |= {e for e in self._with_paths(shown) if _readable(e.parent, e.child)}
            self._walks[stops, holds, everything] = [e for e in self._reached if e in needed]
        return self._walks[stops, holds, everything]

    def _with_paths(self, edges: Sequence[_Edge]) -> set[_Edge]:
        leading_to: dict[int, list[_Edge]] = defaultdict(list)
        for edge in self._reached:
            if edge.effect == "deletes":
                leading_to[edge.child.oid].append(edge)
        found, queue = set(edges), list(edges)
        while queue:
            for oid in self._plan.catalog.kin(queue.pop().parent.oid):
                more = [edge for edge in leading_to[oid] if edge not in found]
                found.update(more)
                queue += more
        return found

    def _leading_from(self, seeds: Sequence[BoundTable], edges: Sequence[_Edge]) -> list[_Edge]:
        kin = self._plan.catalog.kin
        reached = {oid for bound in seeds for oid in kin(bound.table.oid)}
        cascades = [edge for edge in edges if edge.effect == "deletes"]
        while (
            more := {o for e in cascades if e.parent.oid in reached for o in kin(e.child.oid)}
            - reached
        ):
            reached |= more
        return [edge for edge in edges if edge.parent.oid in reached]

    def _may_harm(self, edge: _Edge, holds: bool) -> bool:
        if edge.effect == "stops":
            return False
        # SET NULL could take the owner off a row before its own store has purged it.
        return bool(
            edge.orphans
            or self._is_another_stores(edge.child)
            or (holds and self._plan.sharing(edge.child.oid))
            or (edge.effect == "deletes" and self._protecting(edge.child))
        )

    def _surely_stops(self, edge: _Edge) -> bool:
        """Say whether a child fails the purge. Another store, or a trigger, may delete it first."""
        in_time = ON_DELETE if edge.key.deferred else BEFORE_ROW | ON_DELETE
        return (
            edge.effect == "stops"
            and not self._is_another_stores(edge.child)
            and not self._plan.catalog.fires(edge.parent.oid, in_time)
        )

    def _protecting(self, table: Table) -> list[BoundTable]:
        mappings = self._plan.owning(table.oid) or self._plan.sharing(table.oid)
        return [bound for bound in mappings if not bound.mapping.allow_cascade]

    def _is_another_stores(self, table: Table) -> bool:
        return table.guarded and not self._plan.sharing(table.oid)

    def _must_stay(self, query: Query, bound: BoundTable) -> str:
        """Build the condition under which no cascade may take the row `c`."""
        mapping, target = bound.mapping, self._target
        tenants_own = (target.user is not None or target.is_person) and "user" not in mapping.fields
        if tenants_own or mapping.mention or mapping.action in ("keep", "update"):
            return "true"
        needed = (
            f"EXISTS (SELECT FROM {child.sql} AS below WHERE {joined(child, 'below', 'c')})"
            for child in self._stranded(bound)
        )
        return f"({' OR '.join([query.foreign(bound, 'c', 'd.job'), *needed])})"

    def _stranded(self, bound: BoundTable) -> list[BoundTable]:
        """Return the `via` tables whose rows would stay without an owner if this table's went."""
        return [
            child
            for child in self._plan.purged
            if child.parent is bound
            and not child.mapping.mention
            and bound.mapping.purged
            and bound not in self._active
            and not any(
                key.cascades and key.parent == bound.table.oid and key.on == child.mapping.on
                for key in child.table.references
            )
        ]

    def _refusal(self, edge: _Edge, verdict: int, rows: int) -> StoreBlocked:
        name, key = edge.child.relation, edge.key
        found = f"({advice.columns_of(edge.child, key.on)}: {advice.amount(rows)})"
        verb = "delete" if key.cascades else "change"
        if verdict == _HELD:
            return held(f"the foreign key {key.name} would {verb} rows {found}")
        if edge.orphans:
            return orphaned(edge.orphans, key.on, str(edge.parent.relation), rows)
        remedy = advice.remedy(self._plan, edge.child, key)
        if edge.effect == "stops":
            trouble = f"the foreign key {key.name} of {name} stops the delete {found}"
            return StoreBlocked(Code.FOREIGN_KEY, f"{trouble}; {remedy}")
        actions = {bound.mapping.action for bound in self._protecting(edge.child)}
        if self._is_another_stores(edge.child):
            trouble, remedy = "another store guards", "map both tables in one store"
        elif "keep" in actions:
            trouble = "are kept"
        elif "update" in actions:
            trouble = "are kept or are not the target's"
        elif stranded := [c for b in self._protecting(edge.child) for c in self._stranded(b)]:
            trouble = f"are not the target's, or that rows of {stranded[0].name} need for an owner"
            remedy = f"change the key, map {name} as narrowly as the target, or set allow_cascade"
        else:
            trouble = "are not the target's"
            loss = f"allow_cascade = true on {name} would {verb} them, whoever owns them"
            remedy = f"{loss}. Otherwise {remedy}"
        return StoreBlocked(
            Code.CASCADE_FORBIDDEN,
            f"the foreign key {key.name} would {verb} rows of {name} that {trouble} "
            f"{found}; {remedy}",
        )

    def _sql(
        self,
        query: Query,
        holds: Holds,
        seeds: Sequence[BoundTable],
        edges: Sequence[_Edge],
        lock: bool,
    ) -> str:
        """Build the walk from the target's rows. A row is known by its `tableoid` and `ctid`.

            WITH RECURSIVE doomed (job, relation, place, edge, verdict) AS (
                (SELECT rj.job, r.tableoid, r.ctid, -1, 0 FROM posts AS r, …)
                UNION SELECT d.job, s.* FROM doomed AS d, LATERAL (<each edge's step>) AS s …
            ) SELECT job, edge, verdict, count(*) AS rows, … WHERE edge >= 0 GROUP BY 1, 2, 3

        The target's own rows have the edge -1, and are not counted. UNION ends a cycle. A row that
        goes is counted once, and one that must stay under each of its keys.
        """
        parents = {edge.parent.oid for edge in edges}
        starts = [
            f"SELECT {rows.job}, r.tableoid, r.ctid, -1, {_GOES} FROM {rows.sql(f'{b.sql} AS r')}"
            for b in seeds
            if self._plan.catalog.kin(b.table.oid) & parents
            for rows in [query.owned(b, "r")]
        ]
        steps = [self._step(query, holds, n, edge, lock) for n, edge in enumerate(edges)]
        return f"""WITH RECURSIVE doomed (job, relation, place, edge, verdict) AS (
            ({" UNION ALL ".join(starts)})
            UNION SELECT d.job, s.* FROM doomed AS d, LATERAL ({" UNION ALL ".join(steps)}) AS s
            WHERE d.verdict = {_GOES}
        )
        SELECT job, edge, verdict, count(*) AS rows, count(*) FILTER (WHERE n = 1) AS first,
            sum(hashtext(place::text)) AS digest
        FROM (
            SELECT *, row_number() OVER same AS n, first_value(verdict) OVER same AS mildest
            FROM doomed WINDOW same AS (PARTITION BY job, relation, place ORDER BY verdict, edge)
        ) AS ranked
        WHERE edge >= 0 AND (n = 1 OR mildest <> {_GOES}) GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""

    def _step(self, query: Query, holds: Holds, number: int, edge: _Edge, lock: bool) -> str:
        """Build one step of the walk: the children, along one edge, of the doomed row `d`.

        SELECT c.tableoid, c.ctid, 0, CASE WHEN <c must stay> THEN 1 ELSE 0 END
        FROM (SELECT id FROM ONLY posts AS p WHERE … ctid = d.place FOR UPDATE) AS p,
            ONLY comments AS c
        WHERE … p.id = c.post_id AND NOT <a rule takes c>
        """
        catalog = self._plan.catalog
        holders = catalog.below(edge.parent.oid) if edge.parent.kind == "p" else {edge.parent.oid}
        conditions = [edge.key.joined("c", "p"), *self._unreleased(query, edge)]
        on_hold = partial(holds.protects, query, self._plan.sharing(edge.child.oid), "c", "d.job")
        verdict = str(_FORBIDDEN)
        if edge.orphans:
            conditions += outlasts(query, self._plan, edge.orphans, "d.job")
        elif edge.effect == "stops" or self._is_another_stores(edge.child):
            pass
        elif edge.effect == "resets":
            conditions, verdict = [*conditions, on_hold()], str(_HELD)
        else:
            forbidden = "".join(
                f"WHEN c.tableoid IN ({_oids(catalog.below(bound.table.oid))}) "
                f"AND {self._must_stay(query, bound)} THEN {_FORBIDDEN} "
                for bound in self._protecting(edge.child)
            )
            verdict = f"CASE WHEN {on_hold()} THEN {_HELD} {forbidden}ELSE {_GOES} END"
        columns = ", ".join(identifier(pair.other) for pair in edge.key.pairs)
        parent = (
            f"SELECT {columns} FROM {_holder(edge.parent)} AS p "
            f"WHERE d.relation IN ({_oids(holders)}) "
            f"AND tableoid = d.relation AND ctid = d.place {'FOR UPDATE' if lock else 'OFFSET 0'}"
        )
        return (
            f"SELECT c.tableoid, c.ctid, {number}, {verdict} "
            f"FROM ({parent}) AS p, {_holder(edge.child)} AS c "
            f"WHERE d.relation IN ({_oids(holders)}) AND {' AND '.join(conditions)}"
        )

    def _unreleased(self, query: Query, edge: _Edge) -> Iterator[str]:
        """Build the conditions that no rule deletes the child `c`, or takes it off the key.

        One that a `block` rule waits for is reported as that, and needs no second rule.
        """
        for bound in self._plan.blocking if edge.effect == "stops" else ():
            if bound.table is edge.child and applies(bound, self._target):
                yield f"NOT {query.selects(bound, 'c', 'd.job')}"
        for bound in self._releasing(edge):
            written = dict(
                zip([*bound.mapping.clear, *bound.mapping.set], bound.erased("c"), strict=True)
            )
            moves = [f"NOT {written[name]}" for name in edge.key.on if name in written] or ["true"]
            yield f"NOT ({query.selects(bound, 'c', 'd.job')} AND ({' OR '.join(moves)}))"


def _problems(edge: _Edge) -> list[StoreBlocked]:
    """List the privileges that the role lacks for walking and locking this edge."""
    # Locking a row takes the UPDATE privilege, on any one column.
    lacking = [] if edge.parent.may_select else ["SELECT"]
    lacking += [] if edge.parent.may_lock else ["UPDATE"]
    return access_problems(edge.parent, lacking) + access_problems(
        edge.child, [] if edge.child.may_select else ["SELECT"]
    )


def _readable(*tables: Table) -> bool:
    return all(table.may_select and not table.hides_rows for table in tables)


def _holder(table: Table) -> str:
    """Name the rows that a foreign key covers: a table's partitions, but not its heirs."""
    return table.sql if table.kind == "p" else f"ONLY {table.sql}"


def _oids(oids: set[int]) -> str:
    return ", ".join(f"{oid}::oid" for oid in sorted(oids))
