"""Reading what a purge would do for some targets of one shape, and what stands in its way.

The preview, the drain, the purge and the readback all ask here, so they agree. Each transaction
starts with `Inspection.look`, which finds the mappings that select no row. A person has rows in few
of a large schema's tables, and the later statements leave the others out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from delenda.database.pool import Connection
from delenda.model.statement import Statement
from delenda.model.target import Target
from delenda.stores.base import Counts, StoreError
from delenda.stores.postgres.purge import dotted_labels, key_checks, safety_checks
from delenda.stores.postgres.purge.cascades import Cascades
from delenda.stores.postgres.purge.holds import Holds
from delenda.stores.postgres.purge.planning import FRESH_PLANS, KEPT_PLANS
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.redaction import full_names, tokens_of
from delenda.stores.postgres.schema.rows import KeySource, Query, Rows, applies
from delenda.stores.rules.mapping import TableMapping

Found = list[tuple[int, StoreError]]
"""Each affected job's number, which counts from 1, with its error."""

_RULES_AT_ONCE = 20
"""So that a statement is usually short enough for the driver to keep it prepared."""


class Inspection:
    """The rules that apply to targets of one shape."""

    def __init__(self, plan: Plan, cascades: Cascades, targets: Sequence[Target]) -> None:
        self.plan = plan
        self.cascades = cascades
        self.targets = targets
        self.tables = [bound for bound in plan.purged if applies(bound, targets[0])]
        self.blocking = [bound for bound in plan.blocking if applies(bound, targets[0])]
        self.keyed = [bound for bound in (*self.tables, *self.blocking) if bound.parent]

    def zeros(self) -> list[Counts]:
        return [{bound.name: 0 for bound in self.tables} for _ in self.targets]

    def respelled(self) -> Found:
        tables = [*self.tables, *self.blocking]
        found = (safety_checks.respelled(tables, target) for target in self.targets)
        return [(n, trouble) for n, trouble in enumerate(found, 1) if trouble]

    async def look_alikes(self, connection: Connection) -> Found:
        query = Query(self.targets)
        checks = list(safety_checks.look_alikes(query, self.tables))
        return await safety_checks.find(connection, query, checks)

    async def waits(self, connection: Connection) -> Found:
        query = Query(self.targets)
        checks = list(safety_checks.waits(query, self.blocking))
        return await safety_checks.find(connection, query, checks)

    async def look(self, connection: Connection, keys: KeySource | None) -> Look:
        """Find the mappings that select no row. Without `keys`, parents are followed live."""
        roots = [b for b in self.tables if not (b.parent or b.mapping.everywhere)]
        # For one target in a large schema, planning is most of the work.
        keep_plans = len(self.targets) == 1 and len(roots) > _RULES_AT_ONCE
        if keep_plans:
            await connection.execute(KEPT_PLANS)
        idle: set[BoundTable] = set()
        for start in range(0, len(roots), _RULES_AT_ONCE):
            idle |= await self._selecting_nothing(connection, roots[start : start + _RULES_AT_ONCE])
        if keep_plans:
            await connection.execute(FRESH_PLANS)
        for bound in sorted(self.keyed, key=lambda bound: len(bound.mapping.lineage)):
            if not keys.has(bound) if keys else bound.parent in idle:
                idle.add(bound)
        return Look(self, connection, keys, idle)

    async def _selecting_nothing(
        self, connection: Connection, roots: Sequence[BoundTable]
    ) -> set[BoundTable]:
        """SELECT ARRAY[(SELECT count(*) FROM conversations AS r, … WHERE r.user_id = …), …]

        EXISTS would have the planner expect an early match, and read a whole table for none.
        """
        query = Query(self.targets)
        counts = ", ".join(
            f"(SELECT count(*) FROM {query.owned(bound, 'r').sql(f'{bound.sql} AS r')})"
            for bound in roots
        )
        found = await connection.fetchval(f"SELECT ARRAY[{counts}]", *query.arguments)
        return {bound for bound, count in zip(roots, found, strict=True) if not count}


class Look:
    """One transaction's reading of the targets' rows."""

    def __init__(
        self, of: Inspection, connection: Connection, keys: KeySource | None, idle: set[BoundTable]
    ) -> None:
        self._of = of
        self._plan = of.plan
        self._targets = of.targets
        self._connection = connection
        self._keys = keys
        self._idle = idle

    @property
    def tables(self) -> list[BoundTable]:
        """The mappings to purge that may select a row."""
        return [bound for bound in self._of.tables if bound not in self._idle]

    async def count(self) -> list[Counts]:
        """Count the rows that a purge has yet to deal with, by job and rule."""
        views = [
            view
            for view in self._plan.refreshed
            if view.table.populated and view.mapping.selects(self._targets[0])
        ]
        counts = await self._tally(
            Query(self._targets, self._keys),
            [*self._of.tables, *self._of.blocking, *views],
            lambda query, bound: query.pending(bound, "r", once=True),
        )
        # Elsewhere a row may be selected and not counted: anonymised, shared, or another rule's.
        self._idle.update(
            bound
            for bound in self.tables
            if not (bound.mapping.changed or bound.mapping.keep_shared or bound.rivals)
            if not any(own[bound.name] for own in counts)
        )
        return counts

    async def statements(self) -> list[list[Statement]]:
        """Say for each job what stays as it is shared, and what a zero does not prove."""

        def shared(query: Query, bound: BoundTable) -> Rows:
            rows = query.pending(bound, "r")
            return rows.where(f"NOT ({' AND '.join(query.unshared(bound, 'r', rows.job))})")

        sharing = [bound for bound in self.tables if bound.mapping.keep_shared]
        counts = await self._tally(Query(self._targets, self._keys, "ignore"), sharing, shared)
        unread = [
            Statement(kind="weaker", subject=view.name, text="refreshed, but not read back")
            for view in self._plan.refreshed
            if not view.mapping.selects(self._targets[0])
        ]
        redacting = {b.name: b.mapping for b in self._of.tables if b.mapping.redact}.values()
        text = "rows left as they are, since others' rows point to them"
        return [
            [Statement(kind="kept", subject=k, text=text, count=n) for k, n in own.items() if n]
            + unread
            + list(dotted_labels.statements(self._of.tables, target))
            + [said for mapping in redacting for said in _unredacted(mapping, target)]
            for target, own in zip(self._targets, counts, strict=True)
        ]

    async def failed_checks(self, holds: Holds | None) -> Found:
        """Run the safety checks. A readback gives no `holds`, as no purge follows it."""
        plan, keyed, idle = self._plan, self._of.keyed, self._idle
        unsettled = {bound.key_space for bound in keyed}
        changes: dict[str, set[int]] = {}
        if self._keys:
            present = [bound for bound in keyed if bound.parent not in idle]
            query = Query(self._targets, self._keys)
            changes = await key_checks.changed(self._connection, query, plan, present)
            unsettled -= {bound.key_space for bound in present} - changes.keys()
        query = Query(self._targets, self._keys)
        blocking = [bound for bound in self._of.blocking if bound not in idle]
        checks = [
            *safety_checks.look_alikes(query, self._of.tables),
            *(safety_checks.waits(query, blocking) if holds is not None else ()),
            *(holds.checks(query, self.tables) if holds else ()),
            *safety_checks.orphans(query, plan, idle),
            *key_checks.shared_keys(query, plan, keyed, idle, unsettled),
            *(key_checks.unnoted_keys(query, plan, keyed, changes) if changes else ()),
        ]
        return await safety_checks.find(self._connection, query, checks)

    async def foreign_keys(self, holds: Holds, *, lock: bool = False) -> Found:
        query = Query(self._targets, self._keys)
        found = await self._of.cascades.find(self._connection, query, holds, self._idle, lock=lock)
        return [(taken.job, taken.refusal) for taken in found if taken.refusal]

    async def forecast(self, holds: Holds) -> tuple[Counts, list[StoreError]]:
        """For a preview of one target: the rows that cascades take, and all that would block it."""
        found = [*self._of.respelled(), *await self.failed_checks(holds)]
        objections, cascades = [trouble for _, trouble in found], Counter[str]()
        for taken in await self._of.cascades.find(
            self._connection, Query(self._targets), holds, self._idle, everything=True
        ):
            cascades[taken.table] += taken.rows
            objections += [taken.refusal] if taken.refusal else []
        return dict(+cascades), objections

    async def _tally(
        self,
        query: Query,
        tables: Sequence[BoundTable],
        select: Callable[[Query, BoundTable], Rows],
    ) -> list[Counts]:
        """SELECT 0, rj.job, count(*) FROM conversations AS r, … GROUP BY 2 UNION ALL SELECT 1, …"""
        branches = []
        for n, bound in enumerate(tables):
            if bound in self._idle:
                continue
            rows = select(query, bound)
            # Followed live, a row is met once for each of its parents.
            once = "*" if query.keys or not bound.parent else "DISTINCT (r.tableoid, r.ctid)"
            source = rows.sql(f"{bound.sql} AS r")
            branches.append(f"SELECT {n}, {rows.job}, count({once}) FROM {source} GROUP BY 2")
        counts = [{bound.name: 0 for bound in tables} for _ in self._targets]
        if branches:
            found = await self._connection.fetch(" UNION ALL ".join(branches), *query.arguments)
            for n, job, count in found:
                counts[job - 1][tables[n].name] += count
        return counts


def _unredacted(mapping: TableMapping, target: Target) -> Iterator[Statement]:
    known = tokens_of(target, distinctive_only=False, named=not mapping.everywhere)
    if not known:
        text = "not redacted, as no identifier is known"
    elif mapping.distinctive_only and not all(
        token.distinctive for token in tokens_of(target, distinctive_only=False)
    ):
        text = "short identifiers, and a name by itself, are not redacted: they may be others'"
    elif mapping.everywhere and full_names(target):
        text = "a name is redacted only beside an identifier: by itself it may be another's"
    else:
        return
    yield Statement(kind="weaker", subject=mapping.name, text=text)
