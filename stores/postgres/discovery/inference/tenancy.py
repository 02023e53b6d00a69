"""Whether the rules name a tenant, and by which column.

They do only where each person is in one tenant. Where a person can be in several, their ID is the
same in all, and a deletion takes them from all.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from itertools import islice

from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import Evidence
from delenda.stores.postgres.discovery.inference.people import People, identity
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.id_types import type_of
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.rules.mapping import ColumnPath


class Tenancy:
    def __init__(
        self,
        evidence: Evidence,
        tables: Collection[Table],
        people: People | None,
        references: References,
    ) -> None:
        self._survey, self._references = evidence.survey, references
        among = [people.table] if people else evidence.survey.tables
        # Two such names in one schema are two levels, and only one of them is the tenant.
        used = (word for word in clues.TENANT if any(self._survey.places(t, [word]) for t in among))
        self.words = list(islice(used, 1))
        ends = Counter(end for table in tables if (end := self._end(table)))
        alike = (
            table.oid
            for table in tables
            if words.kind_of(table.name) is words.Kind.ORGANISATION
            and any(word.startswith(words.noun(table.name)[:3]) for word in self.words)
        )
        self._home = ends.most_common(1)[0][0] if ends else next(alike, None)
        self._keys = {t.oid: identity(evidence, t) for t in tables if t.oid == self._home}
        if people and not self._confines(evidence, people, tables):
            self.words, self._keys = [], {}

    def place(self, table: Table) -> ColumnPath | None:
        if table.oid in self._keys:
            return ColumnPath(column=key) if (key := self._keys[table.oid]) else None
        for place in self._survey.places(table, self.words):
            type_ = type_of(table.columns[place.column])
            if (place.key or (type_ and type_.owns)) and self._end(table) in (None, self._home):
                return place
        return None

    def scope(self, table: Table) -> dict[str, object]:
        """What a rule for the table says of the tenant, if it has no `via`."""
        if not self.words:
            return {}
        return {"tenant": place} if (place := self.place(table)) else {"any_tenant": True}

    def _end(self, table: Table) -> int | None:
        """The table of tenants to which foreign keys lead from this one's tenant column."""
        column = next((name for name in table.columns if plain(name) in self.words), "")
        seen = {table.oid}
        while True:
            keys = (e for e in self._references.of[table.oid] if e.declared and column in e.on)
            key = next((e for e in keys if e.parent and e.parent.oid not in seen), None)
            if key is None or key.parent is None:
                is_own_key = self._survey.primary_key(table) == [column]
                return table.oid if len(seen) > 1 and is_own_key else None
            table, column = key.parent, key.on[column]
            seen.add(table.oid)

    def _confines(self, evidence: Evidence, people: People, tables: Collection[Table]) -> bool:
        """Whether every person has a tenant, and no table makes them a member of further ones."""
        place = self.place(people.table)
        if place is None or place.key:
            return False
        joins = any(
            words.kind_of(table.name) is words.Kind.MEMBERSHIP
            and table.oid in self._references.profiles
            and self.place(table)
            and all(e.role or plain(e.column) in self.words for e in self._references.of[table.oid])
            for table in tables
        )
        in_key = place.column in self._survey.primary_key(people.table)
        rows = evidence.rows[people.table.oid]
        return in_key or (not joins and all(place.column in row for row in rows))
