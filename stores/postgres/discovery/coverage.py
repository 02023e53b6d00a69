"""Coverage: the tables and columns that refer to people, and that no rule decides.

`check`, `init`, `map` and every request use this one definition. It judges by keys and names, and
by the keys in the first rows of JSON columns.

A table with no section refers to people if it has an owner-like column, has a foreign key to rows
that a deletion takes, is made from a mapped table, or is a framework's. Rows that a mandatory
cascade takes along with their parent need no rule.

With `[person]`, mapped tables are examined too: each column that holds a person's ID, by its
foreign key or by its name, needs a rule that selects by it. Their emails are left to the search.
So does each sampled type of a polymorphic key that may lead to a person's row, and the table of an
address or the like that a person's row points to. No search would find either.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.vocabulary import Kind
from delenda.stores.postgres.discovery.schema_survey import Survey, framework
from delenda.stores.postgres.schema.catalog import Column, ForeignKey, Table
from delenda.stores.postgres.schema.id_types import type_of
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.rules.allowances import Allowances, place_name
from delenda.stores.rules.mapping import ColumnPath, TableName

_ROLES = "owner|author|actor|sender|recipient|assignee|creator|reviewer|approver|inviter"
_DONE_BY = re.compile(r"(ed|sent|made|written)(_by|By)(_?(?i:ids?|uuid))?$")
_TOO_COMMON = {"id", "uuid", "name", "key", "source"}
_NOTHING_ALLOWED = Allowances()


@dataclass(frozen=True)
class Gap:
    table: TableName
    column: str | None
    """None for a table that has no section."""
    why: str
    """A phrase that follows its name, such as `has user_id`."""
    columns: tuple[str, ...] = ()
    """All that make it one, by their names or their foreign keys."""
    is_view: bool = False
    of_tenant: bool = False
    """It shows only whose tenant a row is, so one person's deletion does not need it decided."""
    types: tuple[str, ...] = ()
    """Of a polymorphic key's type column, the values that no rule selects."""

    @property
    def name(self) -> str:
        return place_name(self.table, self.column)


def gaps(
    survey: Survey,
    plan: Plan,
    people: TableName | None = None,
    allowances: Allowances = _NOTHING_ALLOWED,
    elsewhere: Collection[TableName] = (),
) -> list[Gap]:
    """List what is undecided. `people` is the table of `[person]`; other stores map `elsewhere`."""
    return list(_Coverage(survey, plan, people, allowances, elsewhere).gaps())


def followers(survey: Survey, plan: Plan) -> dict[int, ForeignKey]:
    """The unmapped tables whose rows all go with a deleted parent, each with the key to it."""
    return _Coverage(survey, plan, None, _NOTHING_ALLOWED, ()).followers


class _Coverage:
    def __init__(
        self,
        survey: Survey,
        plan: Plan,
        people: TableName | None,
        allowances: Allowances,
        elsewhere: Collection[TableName],
    ) -> None:
        self._survey, self._plan, self._people, self._allowances = survey, plan, people, allowances
        catalog = survey.catalog
        bounds = (*plan.tables, *plan.decoded)
        self._mapped = {oid for bound in bounds for oid in plan.catalog.below(bound.table.oid)}
        self._others = [
            t for t in survey.tables if t.oid not in self._mapped and t.relation not in elsewhere
        ]
        self._emptied = {
            oid
            for bound in plan.purged
            if bound.mapping.action == "delete" and not bound.mapping.keep_shared
            for oid in plan.catalog.kin(bound.table.oid)
        }
        # What a mandatory foreign key takes along is gone with its parent, and cannot come back.
        self.followers: dict[int, ForeignKey] = {}
        while found := {
            table.oid: key
            for table in self._others
            for key in table.references
            if table.oid not in self._emptied and self._follows(key)
        }:
            self.followers |= found
            self._emptied.update(*map(catalog.kin, found))
        self._accounts = [b for b in plan.tables if b.mapping.relation == people and _owns(b)]
        self._profiles = {
            oid
            for bound in plan.tables
            if people and (bound in self._accounts or self._is_profile(bound))
            for oid in plan.catalog.kin(bound.table.oid)
        }
        updated = {b.table.oid for b in plan.purged if _owns(b) and b.mapping.action == "update"}
        self._anonymised = updated & self._profiles
        self._users = {
            key.parent: f"{bound.name}.{column}"
            for bound in plan.purged
            for key in bound.table.references
            for column in key.on
            if bound.mapping.holds("user", column) and not bound.mapping.where
        }
        self._pointed_to = dict(self._pointers())
        self._names, self._tenant_names = self._owner_names()

    def gaps(self) -> Iterator[Gap]:
        for table in self._others:
            if not self._allowances.reason(table.relation):
                if gap := self._unmapped(table, self._names):
                    yield gap
                elif gap := self._unmapped(table, self._tenant_names):
                    yield replace(gap, of_tenant=True)
        if self._people:
            for table in {bound.table.oid: bound.table for bound in self._plan.tables}.values():
                for column, why in self._undecided_columns(table).items():
                    if not self._allowances.reason(table.relation, column):
                        yield Gap(table.relation, column, why, (column,))
            for table in self._survey.tables:
                if not table.parents and (table.oid in self._mapped or table in self._others):
                    yield from self._undecided_types(table)

    def _pointers(self) -> Iterator[tuple[int, str]]:
        """The tables whose rows seem to be the rest of a person's own, each with the key to it."""
        for bound in self._plan.purged:
            for key in bound.table.references if bound.table.oid in self._profiles else ():
                parent, column = self._survey.catalog.tables.get(key.parent), key.pairs[0].own
                kind = words.kind_of(parent.name) if parent else None
                one_each = bound.table.columns[column].unique and kind in (Kind.PROFILE, Kind.OTHER)
                if one_each or kind in (Kind.ADDRESS, Kind.FILE):
                    yield key.parent, f"{bound.table.relation}.{column}"

    def _undecided_types(self, table: Table) -> Iterator[Gap]:
        """A table whose rows have no owner but by their type needs a rule for each that may be."""
        mappings = [bound.mapping for bound in self._plan.sharing(table.oid)]
        own = [mapping for mapping in mappings if not mapping.mention]
        if table.oid in self.followers or any(not mapping.where for mapping in own):
            return
        for key in self._survey.types[table.oid]:
            columns = (key.column, key.type_column)
            selecting = [mapping for mapping in mappings if key.column in mapping.selects_by]
            if any(key.type_column not in mapping.where for mapping in selecting) or any(
                self._allowances.reason(table.relation, column) for column in columns
            ):
                continue
            known = {label for mapping in selecting for label in mapping.where[key.type_column]}
            owning = any(not mapping.mention for mapping in selecting)
            types = tuple(t for t in key.labels if t not in known and self._may_be_owned(t, owning))
            if types:
                why = f"has rows of the type {' and '.join(types[:3])}"
                yield Gap(table.relation, key.type_column, why, types=types)

    def _may_be_owned(self, label: str, owning: bool) -> bool:
        """Where other types make a row a person's, one that names no table may do so too."""
        parts = re.split(r"::|[\\./]", label)
        nouns = (words.noun("".join(parts)), words.noun(parts[-1]))
        named = {table.oid for table in self._survey.tables if words.noun(table.name) in nouns}
        owned = self._emptied | self._profiles
        if owning:
            owned |= {
                b.table.oid for b in self._plan.purged if "user" in b.mapping.fields and _owns(b)
            }
        return not named.isdisjoint(owned) if named else owning

    def _follows(self, key: ForeignKey) -> bool:
        return key.cascades and key.parent in self._emptied and not key.nullable

    def _is_profile(self, bound: BoundTable) -> bool:
        """Say whether a person has one row of this table at most."""
        columns = bound.table.columns
        return _owns(bound) and any(
            bound.mapping.holds("user", name) and columns[name].unique
            for name in bound.mapping.selects_by
        )

    def _owner_names(self) -> tuple[set[str], set[str]]:
        """The plain names of columns that say whose a row is; and of those that give a tenant."""
        names, tenants = {*clues.USER, *clues.MAYBE_USER, *clues.PERSONAL}, set[str]()
        for bound in filter(_owns, self._plan.tables):
            mapping = bound.mapping
            for field, place in mapping.places.items():
                (tenants if field == "tenant" else names).add(_last_name(place))
            own = tenants if mapping.fields == ["tenant"] else names
            # In (node_id, version), only the first says which row is meant.
            own.update(plain(c) for c in mapping.on if len(mapping.on) == 1 or words.names_an_id(c))
            if mapping.action == "delete" and not mapping.keep_shared:
                own.add(plain(bound.table.name).removesuffix("s") + "id")
        if tenants or not self._people:
            tenants.update(clues.TENANT)
        if not self._people:
            names |= tenants
        return names - _TOO_COMMON, tenants - _TOO_COMMON

    def _unmapped(self, table: Table, names: Collection[str]) -> Gap | None:
        """Say why a table with no section needs one, if it does."""
        follows = table.oid in self._emptied

        def open_(*columns: str) -> bool:
            return not any(self._allowances.reason(table.relation, name) for name in columns)

        def names_another(place: ColumnPath) -> bool:
            taken = any(place.column in key.on and key.cascades for key in table.references)
            return _last_name(place) in (*clues.USER, *clues.MAYBE_USER) and not taken

        places = [p for p in self._survey.places(table, names) if not follows or names_another(p)]
        places = [p for p in places if names is self._tenant_names or not self._is_other(table, p)]
        places += [ColumnPath(column=name) for name in self._named_ids(table)]
        places = [place for place in dict.fromkeys(places) if open_(place.column)]
        keys = [
            key
            for key in table.references
            if open_(*key.on)
            and (self._names_person(key) or (key.parent in self._emptied and not follows))
        ]
        read = [oid for oid in self._survey.sources.get(table.oid, ()) if oid in self._mapped]
        if preset := framework(table):
            why = f"belongs to the preset {preset}"
        elif places:
            why = f"has {', '.join('.'.join([place.column, *place.key]) for place in places)}"
        elif keys:
            parent = self._survey.catalog.tables[keys[0].parent]
            why = f"refers to {parent.relation} by {keys[0].name}"
        elif table.oid in self._users:
            why = f"holds the users that {self._users[table.oid]} refers to"
        elif table.oid in self._pointed_to:
            why = f"holds what {self._pointed_to[table.oid]} points to"
        elif read:
            why = f"is made from {self._plan.catalog.tables[read[0]].relation}"
        else:
            return None
        columns = [*(place.column for place in places), *(c for key in keys for c in key.on)]
        return Gap(table.relation, None, why, tuple(dict.fromkeys(columns)), table.kind == "m")

    def _is_other(self, table: Table, place: ColumnPath) -> bool:
        """Say whether a foreign key shows that a column's name misleads, as `account_id` may."""
        parents = {key.parent for key in table.references if place.column in key.on}
        return (
            bool(self._people and parents)
            and parents.isdisjoint(self._emptied | self._profiles)
            and _last_name(place) not in clues.USER
        )

    def _undecided_columns(self, table: Table) -> dict[str, str]:
        bounds = self._plan.sharing(table.oid)
        if any(bound.mapping.action in ("keep", "refresh") for bound in bounds):
            return {}
        mappings = [bound.mapping for bound in bounds]
        decided = {column for mapping in mappings for column in mapping.selects_by}
        decided |= {place.column for mapping in mappings for place in mapping.remove}
        tenants = {m.places["tenant"].column for m in mappings if "tenant" in m.places}
        found = dict.fromkeys(self._named_ids(table), "is named like a person's ID")
        for key in table.references:
            columns = [column for column in key.on if column not in tenants]
            # A foreign key that the delete resets is the last link to a row that has no owner.
            cut = key.resets and key.parent in self._emptied and not any(map(_owns, bounds))
            harmless = key.parent in self._anonymised and not key.nullable
            if (self._names_person(key) and not harmless) or cut:
                parent = self._survey.catalog.tables[key.parent].relation
                if columns and decided.isdisjoint(columns):
                    found[columns[-1]] = f"refers to {parent}"
        if any(mapping.action == "delete" for mapping in mappings):
            decided |= {mapping.objects.column for mapping in mappings if mapping.objects}
            oids = (name for name, column in table.columns.items() if column.type == "oid")
            found |= dict.fromkeys(oids, "may name large objects, which outlive their rows")
        return {column: why for column, why in found.items() if column not in decided}

    def _names_person(self, key: ForeignKey) -> bool:
        """A cascade from a deleted row leaves nothing, and has a safety check of its own."""
        return key.parent in self._profiles and not (key.cascades and key.parent in self._emptied)

    def _named_ids(self, table: Table) -> list[str]:
        """The columns with no foreign key whose name and type suit a person's ID."""
        if not self._people:
            return []
        person = re.escape(plain(self._people.table).removesuffix("s"))
        pattern = re.compile(f"(.*user|{person}|{_ROLES})(ids?|uuids?)")
        keyed = {column for key in table.references for column in key.on}
        return [
            name
            for name, column in table.columns.items()
            if name not in keyed
            and (pattern.fullmatch(plain(name)) or _DONE_BY.search(name))
            and self._could_hold_id(column)
        ]

    def _could_hold_id(self, column: Column) -> bool:
        if column.element or column.type in ("json", "jsonb"):
            return True
        own = type_of(column)
        ids = {b.fields["user"].type.family for b in self._accounts if "user" in b.fields}
        return bool(own and own.owns and (not ids or own.family in {"text", *ids}))


def _owns(bound: BoundTable) -> bool:
    """Say whether this mapping gives all of its table's rows an owner."""
    return not (bound.mapping.mention or bound.mapping.where)


def _last_name(place: ColumnPath) -> str:
    return plain(place.key[-1] if place.key else place.column)
