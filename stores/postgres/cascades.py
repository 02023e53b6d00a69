"""What foreign keys would take along with a target's rows, at any depth and around any cycle."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from delenda.ledger.database import Connection
from delenda.ledger.sql import identifier
from delenda.model.scope import Target
from delenda.stores.base import StoreBlocked, StoreUnavailable
from delenda.stores.postgres.catalog import ForeignKey, Table
from delenda.stores.postgres.doubts import orphaned, outlasts, with_parents
from delenda.stores.postgres.plan import Bound, Plan, access_problems
from delenda.stores.postgres.rows import KeySource, Query, applies, joined, selection

_LOCK_ATTEMPTS = 10


@dataclass(frozen=True)
class _Edge:
    parent: Table
    child: Table
    key: ForeignKey
    orphans: Bound | None = None
    """The mapping whose owner this key resets. Only rows that would lose it are followed."""


@dataclass(frozen=True)
class Taken:
    """Rows that are not a job's own, and that one foreign key would take."""

    job: int
    table: str
    rows: int
    refusal: StoreBlocked | None


class Cascades:
    """For targets of one shape. With `everything`, also the cascades that harm nobody."""

    def __init__(self, plan: Plan, target: Target, *, everything: bool = False) -> None:
        self._plan = plan
        self._target = target
        self._everything = everything
        self._active = [bound for bound in plan.purged if applies(bound, target)]
        self._deleted = [bound for bound in self._active if bound.mapping.action == "delete"]
        self._edges = self._leading_to_harm(self._reachable())
        self.problems = [problem for edge in self._edges for problem in self._problems(edge)]
        if everything:
            self._edges = self._reachable(readably=True)

    def __bool__(self) -> bool:
        return bool(self._edges)

    async def find(
        self,
        connection: Connection,
        targets: Sequence[Target],
        keys: KeySource | None,
        *,
        lock: bool = False,
    ) -> list[Taken]:
        """With `lock`, the answer holds until the transaction ends."""
        if not self._edges:
            return []
        query = Query(targets, keys)
        sql = self._sql(query, lock)
        rows = await connection.fetch(sql, *query.arguments)
        # A row may gain children until it is locked. Two equal walks show that none did.
        for _ in range(_LOCK_ATTEMPTS if lock else 0):
            earlier, rows = rows, await connection.fetch(sql, *query.arguments)
            if earlier == rows or any(row["forbidden"] for row in rows):
                break
        else:
            if lock:
                raise StoreUnavailable("rows that refer to the target's keep changing")
        return [
            Taken(
                row["job"],
                str(self._edges[row["edge"]].child.relation),
                row["rows"],
                self._refusal(self._edges[row["edge"]]) if row["forbidden"] else None,
            )
            for row in rows
        ]

    def _reachable(self, *, readably: bool = False) -> list[_Edge]:
        catalog = self._plan.catalog
        waiting = [
            _Edge(catalog.tables[key.parent], table, key)
            for table in catalog.tables.values()
            for key in table.references
            if key.parent in catalog.tables
            and (not readably or _readable(catalog.tables[key.parent], table))
            # SET NULL could take the owner off a row before its own store has purged it.
            and (key.cascades or (key.resets and self._is_another_stores(table)))
        ]
        seeded = {oid for bound in self._deleted for oid in catalog.kin(bound.table.oid)}
        reached: set[int] = set()
        edges: list[_Edge] = []
        while found := [
            edge
            for edge in waiting
            if edge.parent.oid in reached or (edge.parent.oid in seeded and not self._is_via(edge))
        ]:
            edges += found
            waiting = [edge for edge in waiting if not any(edge is each for each in found)]
            reached.update(*(catalog.kin(edge.child.oid) for edge in found))
        # Keys that refer to the target's own rows are left to `doubts.orphans`.
        return edges + [
            _Edge(catalog.tables[key.parent], bound.table, key, orphans=bound)
            for bound in with_parents(self._plan.purged)
            for key in bound.table.references
            if key.parent in reached
            and bound.owner_columns & set(key.resets)
            and (not readably or _readable(catalog.tables[key.parent], bound.table))
        ]

    def _is_via(self, edge: _Edge) -> bool:
        """Whether the mapping itself gives the target every child of the target's rows."""
        parents = [b for b in self._plan.sharing(edge.parent.oid) if b in self._deleted]
        return any(
            bound.table is edge.child
            and [bound.parent] == parents
            and parents[0].table is edge.parent
            and bound.mapping.on == edge.key.on
            and not selection(bound, self._target)
            for bound in self._deleted
        )

    def _leading_to_harm(self, edges: Sequence[_Edge]) -> list[_Edge]:
        wanted = {
            n
            for n, edge in enumerate(edges)
            if edge.orphans or self._protecting(edge.child) or self._is_another_stores(edge.child)
        }
        while True:
            parents = {oid for n in wanted for oid in self._plan.catalog.kin(edges[n].parent.oid)}
            more = {n for n, edge in enumerate(edges) if edge.child.oid in parents} - wanted
            if not more:
                return [edges[n] for n in sorted(wanted)]
            wanted |= more

    def _protecting(self, table: Table) -> list[Bound]:
        return [b for b in self._plan.sharing(table.oid) if not b.mapping.allow_cascade]

    def _is_another_stores(self, table: Table) -> bool:
        return table.guarded and not self._plan.sharing(table.oid)

    def _must_stay(self, query: Query, bound: Bound) -> str:
        """Whether no cascade may take the row `c`."""
        tenants_own = self._target.user is not None and "user" not in bound.mapping.fields
        if tenants_own or bound.mapping.action in ("keep", "clear"):
            return "true"
        needed = (
            f"EXISTS (SELECT FROM {child.sql} AS below WHERE {joined(child, 'below', 'c')})"
            for child in self._stranded(bound)
        )
        return f"({' OR '.join([query.foreign(bound, 'c', 'd.job'), *needed])})"

    def _stranded(self, bound: Bound) -> list[Bound]:
        """Children that would stay, with no owner for a later deletion to find them by."""
        return [
            child
            for child in self._plan.purged
            if child.parent is bound
            and bound.mapping.purged
            and bound not in self._active
            and not any(
                key.cascades and key.parent == bound.table.oid and key.on == child.mapping.on
                for key in child.table.references
            )
        ]

    def _problems(self, edge: _Edge) -> list[StoreBlocked]:
        # Locking a row takes the UPDATE privilege, on any one column.
        lacking = [] if edge.parent.may_select else ["SELECT"]
        lacking += [] if edge.parent.may_lock else ["UPDATE"]
        return access_problems(edge.parent, lacking) + access_problems(
            edge.child, [] if edge.child.may_select else ["SELECT"]
        )

    def _refusal(self, edge: _Edge) -> StoreBlocked:
        name = edge.child.relation
        if edge.orphans:
            return orphaned(edge.orphans.name, str(edge.parent.relation))
        if self._is_another_stores(edge.child):
            trouble, remedy = "another store guards", "map both tables in one store"
        elif any(bound.mapping.action == "keep" for bound in self._protecting(edge.child)):
            trouble, remedy = "are kept", "change the key to ON DELETE SET NULL"
        elif any(bound.mapping.action == "clear" for bound in self._protecting(edge.child)):
            trouble = "are kept or are not the target's"
            remedy = "add the key's column to clear, or change the key to ON DELETE SET NULL"
        elif stranded := [c for b in self._protecting(edge.child) for c in self._stranded(b)]:
            trouble = f"are not the target's, or that rows of {stranded[0].name} need for an owner"
            remedy = f"change the key, map {name} as narrowly as the target, or set allow_cascade"
        else:
            trouble = "are not the target's"
            remedy = f"change the key, or set allow_cascade = true on {name}"
        verb = "delete" if edge.key.cascades else "change"
        return StoreBlocked(
            "CASCADE_FORBIDDEN",
            f"the foreign key {edge.key.name} would {verb} rows of {name} that {trouble}; {remedy}",
        )

    def _sql(self, query: Query, lock: bool) -> str:
        """Walks from the target's rows. A row is known by its table and its place in it."""
        parents = {edge.parent.oid for edge in self._edges}
        tables = parents | {edge.child.oid for edge in self._edges}
        seeds = [
            f"SELECT {rows.job}, r.tableoid, r.ctid, -1, false FROM {rows.sql(f'{bound.sql} AS r')}"
            for bound in self._deleted
            if self._plan.catalog.kin(bound.table.oid) & (tables if self._everything else parents)
            for rows in [query.owned(bound, "r")]
        ]
        steps = [self._step(query, n, edge, lock) for n, edge in enumerate(self._edges)]
        staying = ", ".join(str(n) for n, edge in enumerate(self._edges) if edge.orphans)
        return f"""WITH RECURSIVE doomed (job, relation, place, edge, forbidden) AS (
            ({" UNION ALL ".join(seeds)})
            UNION SELECT d.job, s.* FROM doomed AS d, LATERAL ({" UNION ALL ".join(steps)}) AS s
            WHERE d.edge <> ALL (ARRAY[{staying}]::integer[])
        )
        SELECT job, edge, forbidden, count(*) AS rows, sum(hashtext(place::text)) AS digest
        FROM (
            SELECT DISTINCT ON (job, relation, place) * FROM doomed
            ORDER BY job, relation, place, edge >= 0, forbidden DESC, edge
        ) AS once
        WHERE edge >= 0 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""

    def _step(self, query: Query, number: int, edge: _Edge, lock: bool) -> str:
        catalog = self._plan.catalog
        holders = catalog.below(edge.parent.oid) if edge.parent.kind == "p" else {edge.parent.oid}
        conditions = [edge.key.joined("c", "p")]
        for bound in self._plan.sharing(edge.child.oid):
            if bound in self._active and set(bound.mapping.clear) & set(edge.key.on):
                # A referring table is cleared first, which takes the target's rows off the key.
                own = query.owned(bound, "c")
                conditions.append(
                    f"NOT EXISTS (SELECT FROM {own.where(f'{own.job} = d.job').sql()})"
                )
        forbidden = [
            f"(c.tableoid IN ({_oids(catalog.below(bound.table.oid))}) "
            f"AND {self._must_stay(query, bound)})"
            for bound in self._protecting(edge.child)
        ]
        forbidden += ["true"] if self._is_another_stores(edge.child) else []
        if edge.orphans:
            conditions += outlasts(query, edge.orphans, "d.job")
            forbidden = ["true"]
        columns = ", ".join(identifier(pair.other) for pair in edge.key.pairs)
        parent = (
            f"SELECT {columns} FROM {_holder(edge.parent)} AS p "
            f"WHERE d.relation IN ({_oids(holders)}) "
            f"AND tableoid = d.relation AND ctid = d.place {'FOR UPDATE' if lock else 'OFFSET 0'}"
        )
        return (
            f"SELECT c.tableoid, c.ctid, {number}, {' OR '.join(forbidden) or 'false'} "
            f"FROM ({parent}) AS p, {_holder(edge.child)} AS c "
            f"WHERE d.relation IN ({_oids(holders)}) AND {' AND '.join(conditions)}"
        )


def _readable(*tables: Table) -> bool:
    return all(table.may_select and not table.hides_rows for table in tables)


def _holder(table: Table) -> str:
    """A foreign key covers a table's partitions, but not its heirs."""
    return table.relation.sql if table.kind == "p" else f"ONLY {table.relation.sql}"


def _oids(oids: set[int]) -> str:
    return ", ".join(f"{oid}::oid" for oid in sorted(oids))
