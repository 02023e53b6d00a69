"""From a scan's hits to each person's traces: whose they are, and which of them may stay."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from delenda.model.person import FULL_NAME
from delenda.model.traces import Trace, TraceVerdict
from delenda.stores.postgres.schema.plan import Plan
from delenda.stores.postgres.search.scan import Hit, RowId
from delenda.stores.rules.allowances import Allowances
from delenda.stores.rules.mapping import TableName
from delenda.stores.rules.tokens import Token

ID, NAME = "ID", FULL_NAME

Sought = Mapping[Token, str]
"""One person's values, each with the name that reports give it."""


@dataclass(frozen=True, order=True)
class _Place:
    table: TableName
    column: str
    verdict: TraceVerdict
    reason: str | None


class Tally:
    """Counts hits by person and column. `plans` are those of all stores on this database."""

    def __init__(
        self, people: Sequence[Sought], plans: Iterable[Plan], allowances: Allowances
    ) -> None:
        self._allowances = allowances
        self.whose: dict[Token, list[int]] = defaultdict(list)
        for n, sought in enumerate(people):
            for token in sought:
                self.whose[token].append(n)
        self._people = people
        self._rows = [Counter[_Place]() for _ in people]
        self._found = [defaultdict[_Place, set[str]](set) for _ in people]
        self._kept: dict[int, str] = {}
        self._kept_ids: dict[tuple[int, str], str] = {}
        self._kept_tables: set[TableName] = set()
        for plan in plans:
            for bound in plan.tables:
                mapping, why = bound.mapping, bound.mapping.why_kept or ""
                for oid in plan.catalog.below(bound.table.oid):
                    if mapping.action == "keep":
                        self._kept[oid] = why
                        self._kept_tables.add(plan.catalog.tables[oid].relation)
                    elif mapping.action == "update" and not mapping.mention:
                        # The rule keeps these rows, and leaves their owner's ID in them.
                        for column in set(mapping.selects_by) - set(mapping.changed):
                            if mapping.holds("user", column):
                                self._kept_ids[oid, column] = why

    def is_decided(self, table: TableName) -> bool:
        """Say whether nothing in this table could block."""
        return table in self._kept_tables or bool(self._allowances.reason(table))

    def by_person(self, hits: Iterable[Hit]) -> dict[int, list[Hit]]:
        found = defaultdict(list)
        for hit in hits:
            for n in self.whose[hit.token]:
                found[n].append(hit)
        return found

    def add(self, n: int, hits: Iterable[Hit]) -> None:
        """Count one person's hits in one slice."""
        seen: set[tuple[_Place, RowId]] = set()
        for hit in hits:
            name = self._people[n][hit.token]
            place = _Place(hit.table, hit.column, *self._judge(hit, name))
            self._found[n][place].add(name)
            if (place, hit.row) not in seen:
                seen.add((place, hit.row))
                self._rows[n][place] += 1

    def traces(self, n: int) -> list[Trace]:
        return [
            Trace(
                table=str(place.table),
                column=place.column,
                rows=rows,
                found=tuple(sorted(self._found[n][place])),
                verdict=place.verdict,
                reason=place.reason,
            )
            for place, rows in sorted(self._rows[n].items())
        ]

    def _judge(self, hit: Hit, name: str) -> tuple[TraceVerdict, str | None]:
        if name == NAME or not hit.token.distinctive:
            return "possible", None
        if why := self._kept.get(hit.row.oid):
            return "kept", why
        if name == ID and (why := self._kept_ids.get((hit.row.oid, hit.column))):
            return "kept", why
        if why := self._allowances.reason(hit.table, hit.column):
            return "allowed", why
        return "blocks", None
