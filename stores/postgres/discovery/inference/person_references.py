"""Which references are to a person, and in what role.

A key leads to a person if it leads to the people's table, or to a profile: a table whose rows each
stand for one person. Other columns hold a person's ID or identifier with no key at all: under a
telling name, in a list, or in JSON.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import (
    INTEGER,
    JSON,
    TEXT,
    Evidence,
)
from delenda.stores.postgres.discovery.inference.people import URL, People, holds_emails, identity
from delenda.stores.postgres.discovery.inference.references import Links, Reference, comparable
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.id_types import type_of
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.rules.mapping import ColumnPath

_SIGNS_OF_A_PROFILE = f"firstname lastname displayname bio {words.USERNAME}"
_ADDRESSED = ("", "identifier", "to", "for", "recipient", "invitee", "invited", "sentto", "target")
_MEMBERS = ("member", "membership", "user", "participant")


class References:
    """All references of some tables, with a role on those that lead to a person."""

    def __init__(
        self, evidence: Evidence, tables: Collection[Table], people: People | None, links: Links
    ) -> None:
        self._evidence, self._people, self.links = evidence, people, links
        self.of = {table.oid: list(links.of[table.oid]) for table in tables}
        self.profiles: dict[int, Reference] = {}
        """Each with the reference that ties it to a person. It may be one from their own row."""
        self.doubts: dict[int, tuple[str, str]] = {}
        """By table: a column that is named as a user's ID, and why it may be something else."""
        self.foreign: dict[tuple[int, str], str] = {}
        """Columns that are named like a person's, with what shows that they are not."""
        self._nouns = {"user"}
        self._ids: set[tuple[int, str]] = set()
        if people:
            self._nouns.add(words.noun(people.table.name))
            self._ids.add((people.table.oid, people.key))
        for table in tables:
            self.of[table.oid] += self._loose(table, tables)
        for _ in range(2):  # A membership may hang from a profile.
            for table in tables:
                self._note_profile(table)
        self.to: dict[int, list[Reference]] = defaultdict(list)
        for table in tables:
            self.of[table.oid] = [self._with_role(each) for each in self.of[table.oid]]
            for each in self.of[table.oid]:
                if each.parent and not each.identifier:
                    self.to[each.parent.oid].append(each)

    def persons(self, table: Table) -> list[Reference]:
        return [each for each in self.of[table.oid] if each.role]

    def is_required(self, link: Reference) -> bool:
        return not self._evidence.nullable(link.table, link.column)

    def is_account(self, table: Table) -> bool:
        return self._people is not None and table is self._people.table

    def is_person(self, table: Table | None) -> bool:
        """Whether each of the table's rows stands for one person."""
        if table is None or self._people is None:
            return False
        return table is self._people.table or table.oid in self.profiles

    def may_hold_ids(self, table: Table, column: str) -> bool:
        """Whether a text column may name people: by their ID, or as a column of their rows does."""
        people, values = self._people, self._evidence.values(table.oid, column)
        own = (name for t in self._evidence.tables if self.is_person(t) for name in t.columns)
        if people is None or any(plain(name).endswith(plain(column)) for name in own):
            return True
        return any(map(people.who, values)) if values else not people.numbered

    def _note_profile(self, table: Table) -> None:
        if self._people is None or self.is_person(table) or table.oid in self.links.originals:
            return
        if tie := next(filter(self._ties_a_profile, self.of[table.oid]), None):
            self.profiles[table.oid] = tie
            if tie.parent and (tie.parent.oid, tie.on[tie.column]) in self._ids:
                self._ids.add((table.oid, tie.column))
            return
        # The person's public half, where their own row holds only what they sign in with.
        accounts, evidence = self._people.table, self._evidence
        for link in self.of[accounts.oid]:
            filled = sum(link.column in row for row in evidence.rows[accounts.oid])
            if (
                link.parent is table
                and words.kind_of(table.name) is Kind.PROFILE
                and words.noun(table.name).endswith(words.stem(link.column))
                and self._is_like_a_person(table)
                and len(evidence.values(accounts.oid, link.column)) == filled
            ):
                self.profiles[table.oid] = link.reversed()

    def _ties_a_profile(self, link: Reference) -> bool:
        table, kind = link.table, words.kind_of(link.table.name)
        if not self.is_person(link.parent) or link.where or not link.on:
            return False
        is_user = words.role_of(link.column, self._nouns) is Role.USER
        if link.column == identity(self._evidence, table):
            return is_user or not words.stem(link.column)
        if kind is Kind.PROFILE:
            one_each = self._evidence.is_unique(table, link.column)
            return is_user and (one_each or self._is_like_a_person(table))
        return is_user and words.noun(table.name).endswith(_MEMBERS)

    def _is_like_a_person(self, table: Table) -> bool:
        return words.noun(table.name).endswith(("profile", "person")) or any(
            words.ends_in(column, _SIGNS_OF_A_PROFILE) for column in table.columns
        )

    def _with_role(self, link: Reference) -> Reference:
        if link.role or link.parent is None or not self.is_person(link.parent):
            return link
        held, role = link.on[link.column], self._role(link, link.parent)
        if (link.parent.oid, held) in self._ids:
            return replace(link, role=role, place=ColumnPath(column=link.column))
        own = self._people.identifiers if self._people and self.is_account(link.parent) else {}
        if name := next((name for name, column in own.items() if column == held), None):
            place = ColumnPath.model_validate({"column": link.column, "as": name})
            return replace(link, role=self._role_of_address(link.column), place=place, on={})
        return replace(link, role=role)

    def _role_of_address(self, column: str) -> Role:
        prefix = re.sub("(e?mail(address)?|username|login)$", "", plain(column))
        return Role.USER if prefix in _ADDRESSED else words.role_of(prefix, self._nouns)

    def _role_of_url(self, column: str) -> Role:
        return words.role_of(re.sub("(ap|apub)?(id|uri|url)$", "", plain(column)), self._nouns)

    def _role(self, link: Reference, parent: Table) -> Role:
        tie, word = self.profiles.get(link.table.oid), words.stem(link.column)
        if (tie and tie.on == link.on) or words.noun(parent.name).endswith(word):
            return Role.USER
        if link.where and word in ("workspace", "namespace"):  # A user's, or else a team's.
            return Role.OWNER
        if link.where and not words.surely_a_person(link.column, self._nouns):
            return Role.SUBJECT
        nouns = {*self._nouns, words.noun(parent.name), words.noun(parent.name.rpartition("_")[2])}
        role = words.role_of(link.column, nouns)
        return Role.INVOLVED if role is Role.FOREIGN else role

    def _loose(self, table: Table, tables: Collection[Table]) -> Iterator[Reference]:
        """The references that no key declares or implies."""
        people = self._people
        for name, column in table.columns.items():
            own = (
                people
                and table is people.table
                and name in (people.key, *people.identifiers.values())
            )
            listed = people and any((table, name) == each[:2] for each in people.addresses)
            if own or listed or column.generated:
                continue
            if column.element or column.type in JSON:
                yield from self._inside(table, name)
            elif (type_ := type_of(column)) and type_.owns and not column.is_enum:
                if (table.oid, name) in self.links.pairs:
                    self._note_untyped(table, name)
                elif self.links.is_free(table, name):
                    yield from self._scalar(table, name, tables)
                elif people is None:
                    yield from self._keyed_user(table, name)

    def _keyed_user(self, table: Table, name: str) -> Iterator[Reference]:
        """Without a people's table, a user_id is the user's unless its key says otherwise."""
        links = [link for link in self.of[table.oid] if link.column == name]
        if plain(name) in clues.SURELY_USER and not any(link.declared for link in links):
            yield self._person(table, ColumnPath(column=name), Role.USER)

    def _note_untyped(self, table: Table, name: str) -> None:
        typed = (link for link in self.of[table.oid] if link.column == name)
        if plain(name) in clues.SURELY_USER and not any(self.is_person(e.parent) for e in typed):
            kind = self.links.pairs[table.oid, name]
            self.doubts[table.oid] = name, f"{kind} may say that it is another kind of user's"

    def _person(self, table: Table, place: ColumnPath, role: Role) -> Reference:
        people = self._people
        joins = people and not (place.key or place.each or place.identifier)
        on = {place.column: people.key} if people and joins else {}
        parent = people.table if people else None
        role = Role.INVOLVED if role is Role.FOREIGN else role
        return Reference(table, place.column, parent, on, role=role, place=place)

    def _scalar(self, table: Table, name: str, tables: Collection[Table]) -> Iterator[Reference]:
        people, role = self._people, words.role_of(name, self._nouns)
        place = ColumnPath(column=name)
        if people is None:
            if plain(name) in clues.SURELY_USER:
                yield self._person(table, place, role)
            return
        own_key = name == identity(self._evidence, table)
        named = words.surely_a_person(name, self._nouns) and not (
            (own_key and words.stem(name) not in self._nouns)
            or (plain(name) == "uid" and table.columns[name].type in TEXT)
        )
        values = [v for v in self._evidence.values(table.oid, name) if not _is_nobody(v)]
        ids = people.among(values)
        if (held := self._identifier_in(table, name, values)) and not ids:
            role = self._role_of_url(name) if held == URL else self._role_of_address(name)
            yield self._person(table, place.model_copy(update={"identifier": held}), role)
        elif not named:
            if any(map(_is_long, ids)):
                known = role if role is not Role.UNKNOWN else Role.INVOLVED
                yield self._person(table, place, Role.USER if own_key else known)
        elif why := self._refutation(table, name, role, values, len(ids), tables):
            if plain(name) in clues.SURELY_USER and not self._leads_to_people(table):
                self.doubts[table.oid] = name, why
            else:
                self.foreign[table.oid, name] = why
        else:
            yield self._person(table, place, role)

    def _identifier_in(self, table: Table, name: str, values: list[str]) -> str | None:
        people = self._people
        assert people is not None
        if table.columns[name].type not in TEXT:
            return None
        by_name = words.ends_in(name, words.EMAIL) and not values
        token = plain(name) == "identifier" and words.kind_of(table.name) is Kind.TRANSIENT
        if people.has_email and (
            by_name
            or (token and not values)
            or holds_emails(self._evidence, table, name)
            or people.among(values, "email")
        ):
            return "email"
        if people.among(values, URL):
            return URL
        named = words.ends_in(name, words.USERNAME) or words.surely_a_person(name, self._nouns)
        most = named and 2 * len(people.among(values, "username")) > len(values)
        return "username" if most else None

    def _refutation(
        self,
        table: Table,
        name: str,
        role: Role,
        values: list[str],
        ids: int,
        tables: Collection[Table],
    ) -> str | None:
        """Why a column that is named like a person's ID may be something else."""
        people = self._people
        assert people is not None
        home = f"{people.table.relation}.{people.key}"
        # A user's ID needs no join, so char(36) can hold a varchar's.
        texts = table.columns[name].type in TEXT and people.table.columns[people.key].type in TEXT
        if not (texts or comparable(table, name, people.table, people.key)):
            return f"its type is not that of {home}"
        # Two tables may count from 1, but their UUIDs never meet.
        if not people.numbered and ids:
            return None
        if values and (not ids or (3 * ids < len(values) and role is Role.USER)):
            return f"{ids or 'none'} of its {len(values)} sampled values are in {home}"
        if people.numbered and role is Role.FOREIGN:
            return "its name says that it is from another system"
        if people.numbered and (bound := _bound_beside(table, name)):
            return f"{bound} shows that it marks a position among them"
        for other in tables:
            beside = other.schema_name == table.schema_name != people.table.schema_name
            if beside and words.noun(other.name) == "user" and not self._leads_to_people(other):
                return f"it may refer to {other.relation}"
        return None

    def _leads_to_people(self, table: Table) -> bool:
        own = identity(self._evidence, table)
        return any(e.column == own and self.is_person(e.parent) for e in self.of[table.oid])

    def _is_other(self, table: Table, key: str) -> bool:
        """Whether a JSON key is named after another table, as `recipientId` beside `recipients`."""
        parent = self.links.named(table, key)
        if parent and self._people and parent in self._people.others:
            return True  # Among customers, `user_id` is one of the staff.
        return parent is not None and not words.stem(key).endswith(tuple(self._nouns))

    def _inside(self, table: Table, name: str) -> Iterator[Reference]:
        """IDs in a list, or under a JSON key that is named as a person's."""
        column, people = table.columns[name], self._people
        found: dict[tuple[bool, tuple[str, ...]], list[str]] = {}
        if column.element in (*TEXT, *INTEGER, "uuid") or plain(name).endswith("ids"):
            found[True, ()] = []
        found |= self._evidence.nested(table.oid, name)
        for (each, path), values in found.items():
            label = "_".join(path[-2:] if path[-1:] == ("id",) else path[-1:]) or name
            label = label if path or words.names_an_id(label) else f"{words.singular(label)}_id"
            named = words.surely_a_person(label, self._nouns) and not self._is_other(table, label)
            if people and not (named or each):
                continue
            role = words.role_of(label, self._nouns)
            values = [value for value in values if not _is_nobody(value)]
            place = ColumnPath.model_validate(
                {"column": name, "each": each} | ({"key": path} if path else {})
            )
            if people is None:
                if not each and len(path) == 1 and plain(label) in clues.SURELY_USER:
                    yield self._person(table, place, role)
                continue
            ids = people.among(values)
            long = any(map(_is_long, ids))
            fits = (column.element in INTEGER) == people.numbered or not column.element
            likely = 2 * len(ids) > len(values) or (fits and not values and words.names_an_id(name))
            if role is not Role.FOREIGN and ((named and (likely or long)) or (each and long)):
                yield self._person(table, place, Role.INVOLVED if each else role)
            elif each and people.among(values, "email"):
                yield self._person(
                    table, place.model_copy(update={"identifier": "email"}), Role.INVOLVED
                )


def _bound_beside(table: Table, name: str) -> str | None:
    """A `max_user_id`, which ends a range of IDs that a `last_user_id` goes through."""
    position = re.fullmatch("(?:min|max|first|last|next)(.+)", plain(name))
    bounds = (f"min{position[1]}", f"max{position[1]}") if position else ()
    return next((column for column in table.columns if plain(column) in bounds), None)


def _is_nobody(value: str) -> bool:
    """Whether it is what applications write for the system, or for no one."""
    return value.startswith("-") or not value.strip("0-")


def _is_long(id_: str) -> bool:
    """Whether an ID cannot be in a column by chance."""
    return len(id_) >= 16 and not id_.isdigit()
