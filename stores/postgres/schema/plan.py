"""The mappings, bound to the tables as the catalog now describes them.

A mapping holds only names. Binding finds each table and column, picks a `Reader` for the column's
type, and blocks on whatever does not fit. The `Plan` that results also knows the order in which to
purge. Guards and statements are both built from it, so they agree on whose a row is.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from delenda.database.sql import identifier, literal
from delenda.model.codes import Code
from delenda.model.owners import OWNER_FIELDS, OwnerField
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.schema import columns
from delenda.stores.postgres.schema.catalog import (
    ON_DELETE,
    ON_UPDATE,
    Catalog,
    Table,
    quoted,
)
from delenda.stores.postgres.schema.constants import Replacement
from delenda.stores.postgres.schema.id_types import Reader
from delenda.stores.postgres.schema.lists import ListReader
from delenda.stores.postgres.schema.naming import type_beside
from delenda.stores.rules.mapping import TableMapping, TableName
from delenda.stores.rules.sections import Lookup

KEYS = "keys "
"""How the name of every key space begins."""


@dataclass(frozen=True, eq=False)
class BoundTable:
    """A mapping with its table, and a reader for each column that it names."""

    mapping: TableMapping
    table: Table
    fields: dict[OwnerField, Reader]
    """Those that the table has by itself."""
    parent: BoundTable | None
    link: list[tuple[Reader, Reader]]
    """Each of its own columns, with the parent's."""
    where: list[tuple[Reader, tuple[str | Lookup, ...]]]
    replacements: list[Replacement]
    lists: list[tuple[ListReader, str | None]]
    """Those of `remove`, each with the identifier that it holds, or None for the user's ID."""
    rivals: list[BoundTable] = field(default_factory=list)
    """The mappings that get a row which they select too: deletes, and earlier ones of its rule."""
    pointers: list[Pointer] = field(default_factory=list)
    """For a row that its parent points to, every way in which some row can point to it."""

    @property
    def name(self) -> str:
        return self.mapping.name

    @property
    def sql(self) -> str:
        return self.table.sql

    def filters(self, row: str) -> list[str]:
        """Build the conditions of `where`: `r.item_type = E'User'`."""
        return [
            f"({' OR '.join(_is_spelled(reader, row, value) for value in values)})"
            for reader, values in self.where
        ]

    def erased(self, row: str) -> list[str]:
        """Build a condition for each column of `clear` and `set`: that it has the new value."""
        return [
            *(
                f"({row}.{identifier(name)} IS NOT DISTINCT FROM NULL)"
                for name in self.mapping.clear
            ),
            *(replacement.is_written(row) for replacement in self.replacements),
        ]

    @property
    def looks_up(self) -> bool:
        """Whether the guard must join the parents to learn whose a row is.

        It must where a target's rows can appear under a parent that is not itself fenced: a kept
        one, or one that is wider than this table's own fields.
        """
        return self.parent is not None and (
            bool(self.fields) or self.parent.mapping.action == "keep"
        )

    @property
    def owner_columns(self) -> set[str]:
        """The columns without which no later deletion could find a row."""
        own = (reader.name for name, reader in self.fields.items() if name in ("tenant", "user"))
        return {*own, *self.mapping.on}

    @cached_property
    def key_space(self) -> str:
        """The name under which this table's parent keys are noted and fenced.

        It changes with the parent's mapping, so keys that were found by a mistaken one are dropped.
        It hashes a `repr()`: changing a tuple to a list, here or in `_describe`, would silently
        drop every host's fences on parent keys.
        """
        lineage = self.mapping.lineage
        described: list[object] = [
            self.looks_up,  # Or such a table would be described just as its own children are.
            [(parent.name, parent.type.family) for _, parent in self.link],
            *(_describe(mapping) for mapping in lineage[0 if self.looks_up else 1 :]),
        ]
        if self.mapping.keep_shared:
            described.append("never fenced")
        return KEYS + hashlib.sha256(repr(described).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Pointer:
    """A foreign key or a `via`, by which a table's rows point to a row that may be shared."""

    table: Table
    joined: Callable[[str, str], str]
    """From the aliases of the pointing row and the shared one, to the condition between them."""
    owners: list[BoundTable]
    """The mappings by which a pointing row is the target's, or goes."""


def joined(bound: BoundTable, row: str, parent_row: str) -> str:
    """Build the condition that `row` is a `via` child of `parent_row`: `c.chat_id = p.id`."""
    conditions = []
    for own, other in bound.link:
        if own.type.family == other.type.family and own.column.collation == other.column.collation:
            conditions.append(f"{own.value(row)} {own.type.equals} {other.value(parent_row)}")
        else:
            # Once for each table's index.
            conditions.append(own.near(row, other.text(parent_row)))
            conditions.append(other.near(parent_row, own.text(row)))
    return " AND ".join(conditions)


def _points_to(bound: BoundTable, parent_row: str, row: str) -> str:
    return joined(bound, row, parent_row)


def _describe(mapping: TableMapping) -> object:
    places = sorted((name, place.column, place.key) for name, place in mapping.places.items())
    pattern = mapping.pattern and (mapping.pattern.literals, mapping.pattern.slots)
    described = quoted(mapping.relation), places, pattern, sorted(mapping.on.items())
    each = any(place.each for place in mapping.places.values())
    narrowed = (mapping.identifier, each, sorted(mapping.where.items()), mapping.keep_shared)
    return (*described, *narrowed) if any(narrowed) else described


def looked_up(lookup: Lookup) -> str:
    """Build `SELECT l."id" FROM "public"."content_types" AS l WHERE l."model"::text = E'user'`."""
    conditions = (f"l.{identifier(c)}::text = {literal(v)}" for c, v in lookup.where.items())
    table = quoted(TableName.parse(lookup.table))
    return (
        f"SELECT l.{identifier(lookup.column)} FROM {table} AS l WHERE {' AND '.join(conditions)}"
    )


def _is_spelled(reader: Reader, row: str, value: str | Lookup) -> str:
    if isinstance(value, Lookup):
        return f"{row}.{identifier(reader.name)} = ANY (ARRAY({looked_up(value)}))"
    return reader.near(row, f"{literal(value)}::text")


class Plan:
    """A store's bound tables. Raises StoreBlocked if the mappings do not fit the catalog."""

    def __init__(
        self, mappings: Sequence[TableMapping], catalog: Catalog, store: str = "NAME"
    ) -> None:
        self.catalog = catalog
        self.store = store
        self._bound: dict[TableMapping, BoundTable] = {}
        self.tables = [
            self._bind(mapping)
            for mapping in mappings
            if not mapping.decoded and (not mapping.optional or mapping.relation in catalog.named)
        ]
        self.decoded = [self._bind(mapping) for mapping in mappings if mapping.decoded]
        """SQL cannot select their rows, so they are in no other list. See `purge.decoded`."""
        self.purged = [bound for bound in self.tables if bound.mapping.purged]
        self.blocking = [bound for bound in self.tables if bound.mapping.action == "block"]
        self.refreshed = [bound for bound in self.tables if bound.mapping.action == "refresh"]
        self._by_oid: dict[int, list[BoundTable]] = {}
        for bound in self.tables:
            for oid in catalog.kin(bound.table.oid):
                self._by_oid.setdefault(oid, []).append(bound)
        for bound in self.tables:
            bound.rivals.extend(self._rivals(bound))
            bound.pointers.extend(self._pointers(bound))
            for other in self.sharing(bound.table.oid):
                if other.table is not bound.table and "keep" in (
                    bound.mapping.action,
                    other.mapping.action,
                ):
                    raise StoreBlocked(
                        Code.MAPPING_INVALID,
                        f"{bound.name} and {other.name} share rows, and one is kept; map only one",
                    )

    def sharing(self, oid: int) -> list[BoundTable]:
        """Return the mappings that cover some of this table's rows, by inheritance too."""
        return self._by_oid.get(oid, [])

    def owning(self, oid: int) -> list[BoundTable]:
        """Return those of `sharing` that say whose a row is, rather than whom it mentions."""
        return [bound for bound in self.sharing(oid) if not bound.mapping.mention]

    def access_problems(self) -> list[StoreBlocked]:
        """List what would stop or mislead a purge, such as a missing grant or row security."""
        problems = []
        for bound in self._in_use():
            table, mapping = bound.table, bound.mapping
            lacking = [] if table.may_select else ["SELECT"]
            if mapping.action == "delete" and not table.may_delete:
                lacking.append("DELETE")
            locked = mapping.purged and (mapping.mention or mapping.keep_shared)
            writable = all(table.columns[column].may_update for column in mapping.changed)
            if not writable or (locked and not table.may_lock):
                lacking.append("UPDATE")
            problems += [*access_problems(table, lacking), *_polymorphic(bound)]
            verb = "UPDATE" if mapping.changed else "DELETE"
            if mapping.purged and verb in table.rules:
                hint = f"a rule rewrites {verb} on {table.relation}, so no purge can be trusted"
                problems.append(StoreBlocked(Code.MAPPING_INVALID, f"{hint}; drop or disable it"))
            for lookup in mapping.lookups:
                other = self.catalog.named[TableName.parse(lookup.table)]
                problems += access_problems(other, [] if other.may_select else ["SELECT"])
            for pointer in bound.pointers:
                problems += access_problems(
                    pointer.table, [] if pointer.table.may_select else ["SELECT"]
                )
        problems += [
            StoreBlocked(
                Code.MAPPING_INVALID,
                f"deleting from {bound.name} would cascade to {table.relation}, which a decoded "
                f"rule cannot check; take the cascade off {key.name}",
            )
            for bound in self.decoded
            for table in self.catalog.tables.values()
            for key in table.references
            if key.cascades and key.parent in self.catalog.kin(bound.table.oid)
        ]
        for bound in self.refreshed:
            lacking = [] if bound.table.may_refresh else ["MAINTAIN (or ownership)"]
            lacking += ["SELECT"] if bound.fields and not bound.table.may_select else []
            problems += access_problems(bound.table, lacking)
        return list({problem.hint: problem for problem in problems}.values())

    @cached_property
    def order(self) -> list[list[BoundTable]]:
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
        before: dict[BoundTable, frozenset[BoundTable]] = {}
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
        groups: dict[frozenset[BoundTable], list[BoundTable]] = {}
        triggered = {
            bound
            for bound in self.purged
            if self.catalog.fires(
                bound.table.oid, ON_UPDATE if bound.mapping.changed else ON_DELETE
            )
        }
        for bound in sorted(
            self.purged,
            key=lambda b: (len(before[b] & triggered), len(before[b]), -len(b.mapping.lineage)),
        ):
            groups.setdefault(before[bound], []).append(bound)
        return list(groups.values())

    def _rivals(self, bound: BoundTable) -> list[BoundTable]:
        mappings = [other for other in self.sharing(bound.table.oid) if other.table is bound.table]
        earlier = mappings[: mappings.index(bound)]
        return [
            other
            for other in mappings
            if (other.mapping.action == "delete" and bound.mapping.action == "update")
            or (other in earlier and other.mapping.action == bound.mapping.action == "delete")
            or (other in earlier and other.name == bound.name and other.mapping.action != "lookup")
        ]

    def _pointers(self, bound: BoundTable) -> list[Pointer]:
        """List how rows can point to this mapping's, other than by being their `via` children."""
        parent, kin = bound.parent, self.catalog.kin(bound.table.oid)
        backwards = {other: own for own, other in bound.mapping.on.items()}
        pointed_to = parent and any(
            key.parent in kin and key.on == backwards for key in parent.table.references
        )
        if not (bound.mapping.keep_shared or (pointed_to and bound.mapping.set)):
            return []
        ways: list[tuple[Table, Callable[[str, str], str]]] = [
            (other.parent.table, partial(_points_to, other))
            for other in self.sharing(bound.table.oid)
            if other.parent and (other is bound or other.mapping.keep_shared)
        ]
        ways += [
            (table, key.joined)
            for table in self.catalog.tables.values()
            for key in table.references
            if key.parent in kin
            and bound.mapping.action != "block"  # It waits unless its own `via` shows another.
            and not any(
                child.parent and child.parent.name == bound.name and child.mapping.on == key.on
                for child in self.owning(table.oid)
            )
        ]
        # Whether one row is shared must not turn on whether another, which waits for it, is.
        above = bound.mapping.lineage[1:]
        return [
            Pointer(
                table,
                join,
                [
                    other
                    for other in self.sharing(table.oid)
                    if other.table is table
                    and (not other.mapping.mention or other.mapping.action == "delete")
                    and all(each in above for each in other.mapping.lineage if each.keep_shared)
                ],
            )
            for table, join in ways
        ]

    def _in_use(self) -> list[BoundTable]:
        acting = (*self.purged, *self.blocking, *self.decoded)
        return [self._bound[mapping] for bound in acting for mapping in bound.mapping.lineage]

    def _bind(self, mapping: TableMapping) -> BoundTable:
        if mapping not in self._bound:
            table = self._table(mapping)
            parent = self._bind(mapping.parent) if mapping.parent else None
            link = [
                columns.link_readers(table, own, parent.table, other)
                for own, other in sorted(mapping.on.items(), key=lambda pair: pair[::-1])
                if parent
            ]
            fields = {
                name: columns.owner_reader(table, mapping, name, mapping.places[name])
                for name in OWNER_FIELDS
                if name in mapping.places
            }
            where = [
                columns.where_reader(self.catalog, table, name, values)
                for name, values in mapping.where.items()
            ]
            columns.check_action(table, mapping)
            replacements = [columns.replacement(table, *pair) for pair in mapping.set.items()]
            lists = [
                (columns.list_reader(table, place), place.identifier) for place in mapping.remove
            ]
            self._bound[mapping] = BoundTable(
                mapping, table, fields, parent, link, where, replacements, lists
            )
        return self._bound[mapping]

    def _table(self, mapping: TableMapping) -> Table:
        table = self.catalog.named.get(mapping.relation)
        if table is None:
            raise StoreBlocked(
                Code.TABLE_UNKNOWN,
                f"there is no table {mapping.relation}; create it, or correct its name "
                '(case matters, and another schema is written "schema.table")',
            )
        kinds = {self.catalog.tables[oid].kind for oid in self.catalog.below(table.oid)}
        if mapping.action == "refresh":
            if table.kind != "m":
                hint = f"{mapping.relation} is not a materialised view, so it takes no refresh"
                raise StoreBlocked(Code.MAPPING_INVALID, f"{hint}; give it another rule")
        elif mapping.action != "keep" and not kinds <= {"r", "p"}:
            raise StoreBlocked(
                Code.MAPPING_INVALID,
                f"{mapping.relation} is a view or has rows in a foreign table, so it cannot be "
                "guarded; map the tables that hold its rows"
                + (", and give it refresh = true" if table.kind == "m" else ""),
            )
        return table


def access_problems(table: Table, lacking: Sequence[str]) -> list[StoreBlocked]:
    problems = []
    if lacking:
        hint = f"this role lacks {', '.join(lacking)} on {table.relation}, or USAGE on its schema"
        problems.append(StoreBlocked(Code.PRIVILEGE_MISSING, f"{hint}; grant it"))
    if table.hides_rows:
        hint = f"row-level security may hide rows of {table.relation} from this role"
        problems.append(StoreBlocked(Code.ROWS_HIDDEN, f"{hint}; give the role BYPASSRLS"))
    return problems


def _polymorphic(bound: BoundTable) -> list[StoreBlocked]:
    """Refuse a `via` by a numeric key with a type beside it, as in `record_id`, `record_type`.

    Every table counts from 1, so such a key would give the target other parents' children.
    """
    return [
        StoreBlocked(
            Code.MAPPING_INVALID,
            f"{bound.name}.{own.name} may refer to several tables, as {kind} is beside it; say "
            f'which is meant, with where = {{ {kind} = "…" }}',
        )
        for own, other in bound.link
        if other.type.family in ("integer", "numeric")
        and (kind := type_beside(bound.table, own.name))
        and kind not in bound.mapping.selects_by
    ]
