"""Every way in which a row points to another row: declared, polymorphic, or shown by name and data.

A name alone is a guess, since every table counts from 1. So a key without a constraint must also
have a fitting type, and sampled values that its parent has.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from delenda.database.sql import identifier
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import TEXT, Evidence
from delenda.stores.postgres.discovery.inference.people import (
    UUID,
    People,
    found_in,
    identity,
    rows_with,
)
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.id_types import type_of
from delenda.stores.postgres.schema.naming import plain, type_beside
from delenda.stores.rules.mapping import ColumnPath

_HISTORY = re.compile("historical|(history|histories|versions?|audit|aud|archived?|snapshots?)$")
_LABEL = re.compile(r"[\w:\\./ -]{1,100}")
_FILE_KEY = re.compile(r"\S{12,}")
_MOST_TYPES = 5000
_OTHER_PAIRS = (
    ("contenttype", "object"),
    ("tablename", "record"),
    ("tablename", "row"),
    ("model", "object"),
    ("model", "record"),
)


@dataclass(frozen=True, eq=False)
class Reference:
    table: Table
    column: str
    """The one that tells what is referred to. A key may have others, such as the tenant."""
    parent: Table | None
    """None where there are user IDs, but no table of users."""
    on: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, object] = field(default_factory=dict)
    declared: bool = False
    cascades: bool = False
    resets: bool = False
    role: Role | None = None
    """Given if it refers to a person, by their own row or by a profile's."""
    place: ColumnPath | None = None
    """Given if the value itself is a person's ID or identifier, so that it needs no join."""

    @property
    def is_scalar(self) -> bool:
        return not (self.place and (self.place.key or self.place.each))

    @property
    def identifier(self) -> str | None:
        return self.place.identifier if self.place else None

    @property
    def is_owner(self) -> bool:
        """Among a table's ways: whether it names whose the row is, and not what it belongs to."""
        return self.role not in (None, Role.SUBJECT)

    def reversed(self) -> Reference:
        """From the row that is referred to, back to those that refer to it."""
        assert self.parent is not None
        on = {other: own for own, other in self.on.items()}
        return Reference(self.parent, self.on[self.column], self.table, on)


def comparable(table: Table, column: str, parent: Table, key: str) -> bool:
    """Whether `via` could pair the two. Text may hold any key."""
    own, other = type_of(table.columns[column]), type_of(parent.columns[key])
    return bool(own and other and other.owns and own.family in (other.family, "text"))


class Links:
    """The references between some tables, before it is known which are to people."""

    def __init__(
        self, evidence: Evidence, tables: Collection[Table], people: People | None
    ) -> None:
        self._evidence, self._people = evidence, people
        self._tables = {table.oid: table for table in tables}
        self._by_noun: dict[str, list[Table]] = defaultdict(list)
        for table in tables:
            if identity(evidence, table):
                self._by_noun[words.noun(table.name)].append(table)
        self.of: dict[int, list[Reference]] = {t.oid: list(self._declared(t)) for t in tables}
        self.originals: dict[int, Table] = {}
        """For a table that keeps earlier versions of another's rows, that other table."""
        self.pairs: dict[tuple[int, str], str] = {}
        """Each polymorphic key, with the column of its type."""
        self.refuted: dict[tuple[int, str], Table] = {}
        """Columns that are named after a table whose keys their values are not."""

    async def gather(self) -> Links:
        for table in self._tables.values():
            if original := self._original(table):
                self.originals[table.oid] = original
                self.of[table.oid] += self._copied(table, original)
        for table in self._tables.values():
            for column in table.columns:
                if self.is_free(table, column):
                    self.of[table.oid] += [link async for link in self._implied(table, column)]
        async for link in self._by_value():
            self.of[link.table.oid].append(link)
        return self

    def is_free(self, table: Table, column: str) -> bool:
        """Whether nothing yet explains the column."""
        taken = any(column in link.on for link in self.of[table.oid])
        declared = any(column in key.on for key in table.references)
        return not (taken or declared or (table.oid, column) in self.pairs)

    def _declared(self, table: Table) -> Iterator[Reference]:
        """Its foreign keys, with those that only its partitions have."""
        catalog = self._evidence.survey.catalog
        keys = {
            (key.parent, *key.on): key
            for oid in sorted(catalog.below(table.oid), key=lambda oid: oid == table.oid)
            for key in catalog.tables[oid].references
            if key.parent in self._tables and key.on.keys() <= table.columns.keys()
        }
        for key in keys.values():
            parent = self._tables[key.parent]
            if all(type_of(table.columns[column]) for column in key.on):
                # In (project_id, chat_id), the column that the parent does not call the same.
                column = max(
                    key.on,
                    key=lambda c: (
                        key.on[c] != c,
                        words.noun(parent.name).endswith(words.stem(c)),
                        words.stem(c) == "user",
                    ),
                )
                yield Reference(
                    table, column, parent, key.on, {}, True, key.cascades, bool(key.resets)
                )

    def _original(self, table: Table) -> Table | None:
        if not _HISTORY.search(plain(table.name)):
            return None
        name = words.singular(_HISTORY.sub("", plain(table.name)))
        copies = (
            original
            for original in self._by_noun.get(name, ())
            if identity(self._evidence, original) in table.columns.keys() - {self._own_key(table)}
            and 2 * len(original.columns.keys() & table.columns.keys()) > len(original.columns)
        )
        return next(copies, None)

    def _own_key(self, table: Table) -> str | None:
        key = self._evidence.survey.primary_key(table)
        return key[0] if len(key) == 1 else None

    def _copied(self, table: Table, original: Table) -> list[Reference]:
        """A history table has the original's keys without their constraints, and its ID."""
        key = identity(self._evidence, original) or ""
        links = [*self.of[original.oid], Reference(original, key, original, {key: key})]
        return [
            replace(link, table=table, declared=False, cascades=False, resets=False)
            for link in links
            if link.parent and link.on.keys() <= table.columns.keys()
            if self.is_free(table, link.column)
            if all(comparable(table, own, link.parent, other) for own, other in link.on.items())
        ]

    async def _implied(self, table: Table, column: str) -> AsyncIterator[Reference]:
        if not words.names_an_id(column) or not words.stem(column):
            return
        kind = self._type_column(table, column)
        if kind and column != self._own_key(table):
            self.pairs[table.oid, column] = kind
            async for link in self._polymorphic(table, column, kind):
                yield link
            return
        parent = self.named(table, column)
        if parent is None or (self._people and parent is self._people.table):
            return
        key = identity(self._evidence, parent) or ""
        values = self._evidence.values(table.oid, column)
        found = await found_in(self._evidence, parent, key, values)
        same_type = (table.columns[column].type in TEXT) == (parent.columns[key].type in TEXT)
        if comparable(table, column, parent, key) and 2 * found > len(values) - same_type:
            yield Reference(table, column, parent, {column: key})
        else:
            self.refuted[table.oid, column] = parent

    async def _by_value(self) -> AsyncIterator[Reference]:
        """Keys whose names say nothing, and whose values cannot be in another table by chance.

        These are UUIDs, as in an `entity_id` of any type, and the keys of files that a table holds.
        """
        evidence, people = self._evidence, self._people and self._people.table
        uuids, files = self._loose(words.names_an_id, UUID), self._loose(_names_a_file, _FILE_KEY)
        for parent in (table for table in self._tables.values() if table is not people):
            keys = {}
            if words.kind_of(parent.name) is Kind.FILE:
                unique = (c for c in parent.columns if evidence.constraints(parent, "unique", c))
                keys = {name: files for name in unique if parent.columns[name].type in TEXT}
            own = identity(evidence, parent)
            if own and any(map(UUID.fullmatch, evidence.values(parent.oid, own))):
                keys[own] = uuids
            for key, holders in keys.items():
                found = await rows_with(evidence, parent, key, holders, [key]) if holders else []
                for oid, name in sorted({e for (v,) in found for e in holders.get(v, ())}):
                    table = self._tables[oid]
                    distinct = table is not parent or evidence.is_unique(table, name)
                    if distinct and comparable(table, name, parent, key):
                        on = {} if key == own else self._within(table, parent, key)
                        yield Reference(table, name, parent, on | {name: key})

    def _loose(
        self, called: Callable[[str], bool], form: re.Pattern[str]
    ) -> dict[str, list[tuple[int, str]]]:
        """The sampled values of that form, each with the unexplained columns that have it."""
        found = defaultdict(list)
        for table in self._tables.values():
            for name in filter(called, table.columns):
                values = list(filter(form.fullmatch, self._evidence.values(table.oid, name)))
                own = name == identity(self._evidence, table)
                personal = words.surely_a_person(name, ()) or (
                    self._people and any(map(self._people.who, values))
                )
                for value in values if self.is_free(table, name) and not (own or personal) else ():
                    found[value].append((table.oid, name))
        return found

    def _within(self, table: Table, parent: Table, key: str) -> dict[str, str]:
        """The columns, such as a tenant's, within which the parent's key is unique."""
        constraints = self._evidence.constraints(parent, "unique", key)
        names = {name for constraint in constraints for name in constraint.columns}
        names -= {key, identity(self._evidence, parent)}
        return {name: name for name in sorted(names) if name in table.columns}

    def named(self, table: Table, column: str) -> Table | None:
        """The table that `post_id` or `parent_post_id` is named after, with or without a prefix."""
        word = words.stem(column)
        if word in ("parent", "replyto", "inreplyto"):
            return table if identity(self._evidence, table) else None
        parts = _words(column)
        endings = [words.stem("_".join(parts[start:])) for start in range(len(parts))]
        if words.role_of(parts[0], ()) is Role.FOREIGN and len(parts) > 2:
            del endings[1:]
        prefix = plain(table.name.partition("_")[0])
        for name in (word, prefix + word, *endings[1:], *(prefix + end for end in endings[1:])):
            if found := self._nearest(table, self._by_noun.get(name, [])):
                itself = found is table and identity(self._evidence, table) == column
                return None if itself else found
        return None

    def _nearest(self, table: Table, found: list[Table]) -> Table | None:
        near = [each for each in found if each.schema_name == table.schema_name] or found
        return near[0] if len(near) == 1 else None

    def _type_column(self, table: Table, column: str) -> str | None:
        word = words.stem(column)
        names = {f"{word}{ending}" for ending in ("class", "kind", "model", "table", "contenttype")}
        names |= {kind for kind, key in _OTHER_PAIRS if key == word}
        if word.endswith("object"):
            names |= {word.removesuffix("object") + "contenttype", f"{word}ct"}
        found = type_beside(table, column)
        found = found or next((c for c in table.columns if words.stem(c) in names), None)
        return found if found and type_of(table.columns[found]) else None

    async def _polymorphic(self, table: Table, column: str, kind: str) -> AsyncIterator[Reference]:
        """One reference for each type that occurs, and one for people although none does yet."""
        lookup = next((link for link in self.of[table.oid] if link.column == kind), None)
        labelled = self._looked_up(lookup) if lookup else self._spelled(table, kind)
        async for parent, label in labelled:
            key = identity(self._evidence, parent) or ""
            if comparable(table, column, parent, key):
                yield Reference(table, column, parent, {column: key}, {kind: label})

    async def _spelled(self, table: Table, kind: str) -> AsyncIterator[tuple[Table, object]]:
        """Types that are spelled out, as Rails' `Forum::Post` and Laravel's `App\\Models\\User`."""
        used = await self._evidence.labels(table, kind)
        labels = list(filter(_LABEL.fullmatch, used))
        found: dict[int, list[str]] = defaultdict(list)
        for label, parent in self._resolve(table, {e: re.split(r"::|[\\./]", e) for e in labels}):
            found[parent.oid].append(label)
        if people := self._people and self._people.table:
            possible = {label: [label] for label in self._evidence.enum(table, kind)}
            if spelled := [e for e, parent in self._resolve(table, possible) if parent is people]:
                found[people.oid] = spelled
        # A user_type with other labels is as likely a role, so that the key is always a user's.
        if self._people and table.columns[kind].type in TEXT and (found or not used):
            like = next((each[0] for each in found.values()), None)
            found.setdefault(self._people.table.oid, _spelled_like(like, self._people.table.name))
        for oid, each in found.items():
            yield self._tables[oid], each[0] if len(each) == 1 else each

    async def _looked_up(self, link: Reference) -> AsyncIterator[tuple[Table, object]]:
        """Types that are rows of a table, as Django's content types are.

        Their numbers differ between databases, so a rule names the row by its other columns.
        """
        assert link.parent is not None
        types, key = link.parent, link.on[link.column]
        names = [name for name, column in types.columns.items() if column.type in TEXT]
        names = [name for name in names if name != key][:2] or names
        used = await self._evidence.labels(link.table, link.column)
        columns = ", ".join(f"{identifier(name)}::text" for name in (key, *names))
        rows = await self._evidence.ask(f"SELECT {columns} FROM {types.sql} LIMIT {_MOST_TYPES}")
        labels = {
            id_: parts
            for id_, *parts in rows
            if parts and all(part and _LABEL.fullmatch(part) for part in parts)
        }
        seen = set()
        for id_, parent in self._resolve(link.table, labels):
            is_people = self._people and parent is self._people.table
            if parent.oid not in seen and (id_ in used or is_people):
                seen.add(parent.oid)
                row = dict(zip(names, labels[id_], strict=True))
                yield parent, {"table": str(types.relation), "column": key, "where": row}

    def _resolve(self, table: Table, labels: Mapping[str, list[str]]) -> list[tuple[str, Table]]:
        """Each label's table: by its whole name, or by its last part if no other label ends so."""
        endings = Counter(words.noun(parts[-1]) for parts in labels.values())
        found = []
        for label, parts in labels.items():
            ending = words.noun(parts[-1])
            tables = self._by_noun.get(words.noun("".join(parts)))
            tables = tables or (self._by_noun.get(ending) if endings[ending] == 1 else None)
            if parent := self._nearest(table, tables or []):
                found.append((label, parent))
        return found


def _words(column: str) -> list[str]:
    return re.split("[_ -]|(?<=[a-z])(?=[A-Z])", column)


def _names_a_file(column: str) -> bool:
    return any(words.kind_of(word) is Kind.FILE for word in _words(column) if word)


def _spelled_like(label: str | None, table: str) -> list[str]:
    """How the application that wrote this label of another type would write the one for `table`."""
    name = words.noun(table)
    parts = [part.capitalize() for part in _words(words.singular(table))]
    classes = list(dict.fromkeys(["".join(parts), "::".join(parts)]))
    if label is None:
        return [*classes, name]
    if "\\" in label:
        return [label[: label.rindex("\\") + 1] + classes[0]]
    return [name.upper()] if label.isupper() else classes if label[0].isupper() else [name]
