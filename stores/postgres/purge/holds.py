"""Rows that are under someone else's legal hold, which no purge may delete or change.

A held target's rows are those that its own deletion would take or anonymise, and those kept in its
name. Another purge can reach them in two ways: by a rule that selects them too, which `checks`
finds, and through a foreign key, for which `cascades` asks `protects`.

A hold on the job's own target is left out. The engine holds such a request back, unless its purge
has already begun.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from delenda.model.codes import Code
from delenda.model.errors import TargetRefused
from delenda.model.target import Target, overlaps
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.purge.advice import amount, columns_of
from delenda.stores.postgres.purge.safety_checks import SafetyCheck
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import Query, shape


class Holds:
    def __init__(self, plan: Plan, held: Sequence[Target] = ()) -> None:
        self._plan = plan
        self._shapes: dict[object, list[Target]] = defaultdict(list)
        for target in held:
            self._shapes[shape(target)].append(target)

    def __bool__(self) -> bool:
        return bool(self._shapes)

    def checks(self, query: Query, tables: Sequence[BoundTable]) -> Iterator[SafetyCheck]:
        """Check for held rows among those that the rules would delete or change."""
        for bound in tables if self else ():
            # One plain mapping gives a row one owner, so the job's rows are no other target's.
            others = [
                other
                for other in self._plan.sharing(bound.table.oid)
                if other is not bound or bound.mapping.has_many_owners
            ]
            if any(self._holders(others)):
                rows = query.pending(bound, "r")
                rows = rows.where(self.protects(query, others, "r", rows.job))
                yield (
                    f"SELECT DISTINCT {rows.job}, r.tableoid, r.ctid "
                    f"FROM {rows.sql(f'{bound.sql} AS r')}",
                    partial(_refusal, bound),
                )

    def protects(self, query: Query, mappings: Sequence[BoundTable], row: str, job: str) -> str:
        """Build the condition that one of these mappings gives the row to a held target.

        EXISTS (SELECT FROM generate_series(1, $3) AS cj (job) WHERE c.user_id = ($4)[cj.job] …)
        """
        conditions = []
        for bound, held in self._holders(mappings):
            about = query.about(("held", shape(held[0])), held)
            rows = about.owned(bound, row, prefix=f"{row}h")
            own = about.parameter("own", _overlaps(query.targets, held), "text[]")
            if len(self._plan.catalog.kin(bound.table.oid)) > 1:
                below = ", ".join(map(str, sorted(self._plan.catalog.below(bound.table.oid))))
                rows = rows.where(f"{row}.tableoid = ANY ('{{{below}}}')")
            rows = rows.where(f"({job} || ' ' || {rows.job}) <> ALL ({own})")
            conditions.append(f"EXISTS (SELECT FROM {rows.sql()})")
        return f"({' OR '.join(conditions) or 'false'})"

    def _holders(self, mappings: Sequence[BoundTable]) -> Iterator[tuple[BoundTable, list[Target]]]:
        for bound in mappings:
            for held in self._shapes.values():
                if _has_rows(bound, held[0]):
                    yield bound, held


def held(what: str) -> StoreBlocked:
    return StoreBlocked(
        Code.ROWS_HELD,
        f"{what} under a legal hold on someone else; the request goes on once it is released",
    )


def _refusal(bound: BoundTable, rows: int) -> StoreBlocked:
    columns = columns_of(bound.table, bound.mapping.selects_by or bound.mapping.changed)
    verb = "change" if bound.mapping.changed else "delete"
    return held(f"the rule {bound.name} would {verb} {amount(rows)} ({columns})")


def _has_rows(bound: BoundTable, target: Target) -> bool:
    """Say whether the mapping selects rows of the target's, rather than others' that mention it."""
    mapping = bound.mapping
    try:
        return (not mapping.mention or mapping.action == "delete") and mapping.selects(target)
    except TargetRefused:
        return False


def _overlaps(targets: Sequence[Target], held: Sequence[Target]) -> list[str]:
    """List each job with each hold on its own target, both by number: `1 3`."""
    by_user: dict[str | None, list[tuple[int, Target]]] = defaultdict(list)
    for number, other in enumerate(held, 1):
        # One with identifiers may overlap any user's, as a tenant's may.
        by_user[None if other.identifiers else other.user].append((number, other))
    return [
        f"{job} {number}"
        for job, one in enumerate(targets, 1)
        for user in ({one.user, None} if one.user else by_user)
        for number, other in by_user.get(user, ())
        if overlaps(one, other)
    ]
