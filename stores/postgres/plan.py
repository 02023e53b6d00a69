"""The mappings, bound to the tables as the catalog now describes them."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from delenda.model.owners import OWNER_FIELDS, OwnerField
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.catalog import ON_DELETE, ON_UPDATE, Catalog, Column, Table
from delenda.stores.postgres.mapping import Place, TableMapping
from delenda.stores.postgres.spelling import JsonReader, PatternReader, Reader, type_of
from delenda.stores.postgres.survey import type_beside


@dataclass(frozen=True, eq=False)
class Bound:
    mapping: TableMapping
    table: Table
    fields: dict[OwnerField, Reader]
    """Those that the table has by itself."""
    parent: Bound | None
    link: list[tuple[Reader, Reader]]
    """Each of its own columns, with the parent's."""

    @property
    def name(self) -> str:
        return self.mapping.name

    @property
    def sql(self) -> str:
        return self.table.relation.sql

    @property
    def looks_up(self) -> bool:
        """Whether a target's rows can appear here under a parent that is not itself fenced."""
        return self.parent is not None and (
            bool(self.fields) or self.parent.mapping.action == "keep"
        )

    @property
    def owner_columns(self) -> set[str]:
        """Those without which no later deletion could find a row."""
        own = (reader.name for name, reader in self.fields.items() if name in ("tenant", "user"))
        return {*own, *self.mapping.on}

    @cached_property
    def key_space(self) -> str:
        """Names the parent keys that own this table's rows, in notes and in fences.

        It changes with the parent's mapping, so keys that were found by a mistaken one are dropped.
        """
        lineage = self.mapping.lineage
        described: list[object] = [
            self.looks_up,  # Or such a table would be described just as its own children are.
            [(parent.name, parent.type.family) for _, parent in self.link],
            *(_describe(mapping) for mapping in lineage[0 if self.looks_up else 1 :]),
        ]
        return "keys " + hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def _describe(mapping: TableMapping) -> object:
    places = sorted((name, place.column, place.key) for name, place in mapping.places.items())
    pattern = mapping.pattern and (mapping.pattern.literals, mapping.pattern.slots)
    return mapping.relation.sql, places, pattern, sorted(mapping.on.items())


class Plan:
    """Raises StoreBlocked if the mappings do not fit the tables."""

    def __init__(self, mappings: Sequence[TableMapping], catalog: Catalog) -> None:
        self.catalog = catalog
        self._bound: dict[TableMapping, Bound] = {}
        self.tables = [
            self._bind(mapping)
            for mapping in mappings
            if not mapping.optional or mapping.relation in catalog.named
        ]
        self.purged = [bound for bound in self.tables if bound.mapping.purged]
        self._by_oid: dict[int, list[Bound]] = {}
        for bound in self.tables:
            for oid in catalog.kin(bound.table.oid):
                self._by_oid.setdefault(oid, []).append(bound)
        for bound in self.tables:
            for other in self.sharing(bound.table.oid):
                if other.table is not bound.table and "keep" in (
                    bound.mapping.action,
                    other.mapping.action,
                ):
                    raise StoreBlocked(
                        "MAPPING_INVALID",
                        f"{bound.name} and {other.name} share rows, and one is kept; map only one",
                    )

    def sharing(self, oid: int) -> list[Bound]:
        """The mappings that speak of some of this table's rows."""
        return self._by_oid.get(oid, [])

    def access_problems(self) -> list[StoreBlocked]:
        problems = []
        for bound in self._in_use():
            table, mapping = bound.table, bound.mapping
            lacking = [] if table.may_select else ["SELECT"]
            if mapping.action == "delete" and not table.may_delete:
                lacking.append("DELETE")
            if not all(table.columns[column].may_update for column in mapping.clear):
                lacking.append("UPDATE")
            problems += [*access_problems(table, lacking), *_polymorphic(bound)]
            verb = "UPDATE" if mapping.clear else "DELETE"
            if mapping.purged and verb in table.rules:
                hint = f"a rule rewrites {verb} on {table.relation}, so no purge can be trusted"
                problems.append(StoreBlocked("MAPPING_INVALID", f"{hint}; drop or disable it"))
        return list({problem.hint: problem for problem in problems}.values())

    @cached_property
    def order(self) -> list[list[Bound]]:
        """Tables to purge, referring ones first. Those in a cycle go in one statement.

        Tables with the host's triggers go as late as they can, since a trigger may take the owner
        off another table's rows, as a foreign key may.
        """
        referrers: dict[int, set[int]] = {oid: set() for oid in self.catalog.tables}
        for table in self.catalog.tables.values():
            for key in table.references:
                if key.parent in referrers:
                    for oid in self.catalog.kin(key.parent):
                        referrers[oid].add(table.oid)
        before: dict[Bound, frozenset[Bound]] = {}
        for bound in self.purged:
            seen, queue = {bound.table.oid}, [bound.table.oid]
            while queue:
                queue += (found := referrers[queue.pop()] - seen)
                seen |= found
                # A key that is declared on one partition orders the whole table.
                queue += (found := {b.table.oid for o in found for b in self.sharing(o)} - seen)
                seen |= found
            before[bound] = frozenset(other for other in self.purged if other.table.oid in seen)
        # Tables in one cycle reach the same set, and a table reaches more than its referrers do.
        groups: dict[frozenset[Bound], list[Bound]] = {}
        triggered = {
            bound
            for bound in self.purged
            if self.catalog.fires(bound.table.oid, ON_UPDATE if bound.mapping.clear else ON_DELETE)
        }
        for bound in sorted(
            self.purged,
            key=lambda b: (len(before[b] & triggered), len(before[b]), -len(b.mapping.lineage)),
        ):
            groups.setdefault(before[bound], []).append(bound)
        return list(groups.values())

    def _in_use(self) -> list[Bound]:
        return [self._bound[mapping] for bound in self.purged for mapping in bound.mapping.lineage]

    def _bind(self, mapping: TableMapping) -> Bound:
        if mapping not in self._bound:
            table = self._table(mapping)
            parent = self._bind(mapping.parent) if mapping.parent else None
            link = [
                _link(table, own, parent.table, other)
                for own, other in sorted(mapping.on.items(), key=lambda pair: pair[::-1])
                if parent
            ]
            fields = {
                name: _field(table, mapping, name, mapping.places[name])
                for name in OWNER_FIELDS
                if name in mapping.places
            }
            for name in mapping.clear:
                column = _column(table, name)
                if column.not_null or column.generated:
                    raise StoreBlocked(
                        "MAPPING_INVALID",
                        f"{table.relation}.{name} cannot be set to NULL; allow NULL there, "
                        "or take it out of clear",
                    )
            self._bound[mapping] = Bound(mapping, table, fields, parent, link)
        return self._bound[mapping]

    def _table(self, mapping: TableMapping) -> Table:
        table = self.catalog.named.get(mapping.relation)
        if table is None:
            raise StoreBlocked(
                "TABLE_UNKNOWN",
                f"there is no table {mapping.relation}; create it, or correct its name "
                '(case matters, and another schema is written "schema.table")',
            )
        kinds = {self.catalog.tables[oid].kind for oid in self.catalog.below(table.oid)}
        if mapping.action != "keep" and not kinds <= {"r", "p"}:
            raise StoreBlocked(
                "MAPPING_INVALID",
                f"{mapping.relation} is a view or has rows in a foreign table, so it cannot be "
                "guarded; map the tables that hold its rows",
            )
        return table


def access_problems(table: Table, lacking: Sequence[str]) -> list[StoreBlocked]:
    problems = []
    if lacking:
        hint = f"this role lacks {', '.join(lacking)} on {table.relation}, or USAGE on its schema"
        problems.append(StoreBlocked("PRIVILEGE_MISSING", f"{hint}; grant it"))
    if table.hides_rows:
        hint = f"row-level security may hide rows of {table.relation} from this role"
        problems.append(StoreBlocked("ROWS_HIDDEN", f"{hint}; give the role BYPASSRLS"))
    return problems


def _polymorphic(bound: Bound) -> list[StoreBlocked]:
    """Every table counts from 1, so such a key would give the target other parents' children."""
    return [
        StoreBlocked(
            "MAPPING_INVALID",
            f"{bound.name}.{own.name} may refer to several tables, as {kind} is beside it; map a "
            "generated column that holds only this parent's keys, or add a foreign key",
        )
        for own, other in bound.link
        if other.type.family in ("integer", "numeric")
        and (kind := type_beside(bound.table, own.name))
        and kind not in bound.mapping.on
    ]


def _column(table: Table, name: str) -> Column:
    if name not in table.columns:
        raise StoreBlocked(
            "COLUMN_UNKNOWN", f"{table.relation} has no column {name}; correct the mapping"
        )
    return table.columns[name]


def _unsupported(table: Table, name: str, remedy: str) -> StoreBlocked:
    column = table.columns[name]
    kind = "a virtual column" if column.generated == "v" else f"of type {column.type}"
    return StoreBlocked("TYPE_UNSUPPORTED", f"{table.relation}.{name} is {kind}; {remedy}")


def _reader(table: Table, name: str) -> Reader:
    column = _column(table, name)
    type_ = type_of(column)
    if type_ is None or column.generated == "v":
        is_json = column.type in ("json", "jsonb")
        remedy = "name the key inside it" if is_json else "it has no one spelling of an ID"
        raise _unsupported(table, name, f"{remedy}, so correct the mapping")
    return Reader(name, column, type_)


def _field(table: Table, mapping: TableMapping, field: OwnerField, place: Place) -> Reader:
    name, column = place.column, _column(table, place.column)
    if place.key:
        if column.type not in ("json", "jsonb") or column.generated == "v":
            raise _unsupported(table, name, "a key needs a stored json or jsonb column")
        return JsonReader(name, column, place.key)
    reader = _reader(table, name)
    if mapping.pattern:
        if reader.type.family != "text":
            raise _unsupported(table, name, "a pattern needs a plain text column")
        return PatternReader(name, column, mapping.pattern.regex(field))
    if not reader.type.owns:
        raise _unsupported(table, name, "it has no one spelling of an ID, so map another column")
    return reader


def _link(table: Table, name: str, parent: Table, parent_name: str) -> tuple[Reader, Reader]:
    own, other = _reader(table, name), _reader(parent, parent_name)
    families = (own.type.family, other.type.family)
    as_text = families[0] == "text" and other.exact and other.type.owns
    if families[0] != families[1] and families != ("numeric", "integer") and not as_text:
        raise _unsupported(
            table, name, f"it does not compare as {parent.relation}.{parent_name} does"
        )
    return own, other
