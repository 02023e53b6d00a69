"""Organisations of one: the workspace that many applications give to each new account.

All that the person made lies in it and names no user, so neither coverage nor the search would miss
it. One that the schema marks as personal is theirs. Any other may hold its customers' data or a
former colleague's work, so its only member's request waits for an answer.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from delenda.database.sql import identifier
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.claims import Claim, Claims
from delenda.stores.postgres.discovery.inference.evidence import JSON, TEXT, Evidence
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.naming import plain

_NOUNS = "organization organisation org workspace team tenant account family household"
_RUNS_IT = ("owner", "admin", "administrator")


class Workspaces:
    def __init__(self, evidence: Evidence, references: References, claims: Claims) -> None:
        self._evidence, self._references, self._claims = evidence, references, claims

    def memberships(self, table: Table) -> list[Reference]:
        """The keys by which people are in a workspace: a membership's, or their own row's."""
        if not words.ends_in(words.noun(table.name), _NOUNS) or self._references.is_person(table):
            return []
        return [
            link
            for link in self._references.to[table.oid]
            if len(link.on) == 1 and not link.where and self._makes_a_member(link)
        ]

    def _makes_a_member(self, link: Reference) -> bool:
        table, references = link.table, self._references
        if references.is_account(table):  # `current_team_id` only says where they last were.
            return bool(link.parent) and words.stem(link.column) in _NOUNS.split()
        # A project's member may have the team's key too.
        narrower = any(
            each.parent and not words.noun(each.parent.name).endswith("role")
            for each in references.of[table.oid]
            if each is not link and not each.role and references.is_required(each)
        )
        has_user = any(each.role is Role.USER for each in references.persons(table))
        return self._claims.kind(table) is Kind.MEMBERSHIP and has_user and not narrower

    def personal(self, table: Table) -> Claim | None:
        """The claim to the rows that are marked as one person's."""
        members = self.memberships(table)
        # One that accounts point to may be their tenant, whose rule must take every row.
        if not members or any(self._references.is_account(link.table) for link in members):
            return None
        owners = self._owners(table)[:1]
        if not owners and members[0].declared:
            owners = [replace(members[0].reversed(), role=Role.OWNER)]
        marks = self._marks(table, members[0])
        return Claim(owners, marks) if owners and marks else None

    def _owners(self, table: Table) -> list[Reference]:
        persons = self._references.persons(table)
        return [each for each in persons if each.on and each.role in (Role.USER, Role.OWNER)]

    def _marks(self, table: Table, member: Reference) -> dict[str, object]:
        for name, column in table.columns.items():
            flag = plain(name).removeprefix("is").removesuffix(words.noun(table.name))
            own = flag == "personal" or (flag == "default" and self._is_one_each(name, member))
            if column.type == "bool" and own:
                return {name: True}
            if flag in ("type", "kind"):
                for label in self._labels(table, name):
                    if label.lower() == "personal":
                        return {name: label}
        return {}

    def _is_one_each(self, flag: str, member: Reference) -> bool:
        """Whether a default is each person's, and not the installation's or an organisation's."""
        table, rows = member.parent, self._evidence.rows
        assert table is not None
        sizes = Counter(row.get(member.column) for row in rows[member.table.oid])
        marked = [r.get(member.on[member.column]) for r in rows[table.oid] if r.get(flag) == "true"]
        wholes = (e.parent for e in self._references.of[table.oid] if e.parent and not e.role)
        return (
            sum(sizes[key] for key in marked) > 1
            and all(sizes[key] <= 1 for key in marked)
            and all(self._claims.kind(whole) is not Kind.ORGANISATION for whole in wholes)
        )

    async def unmarked(self, table: Table, marks: dict[str, object]) -> dict[str, object] | None:
        """The `where` for the rows that lack the mark of `personal`, if there are any.

        No `where` can select a NULL, so it is empty unless the column is known to have none.
        """
        evidence, ((name, mark),) = self._evidence, marks.items()
        if not table.columns[name].not_null:
            query = f"SELECT EXISTS (SELECT FROM {table.sql} WHERE {identifier(name)} IS NULL)"
            if all(has_null for (has_null,) in await evidence.ask(query)):
                return {}
        if mark is True:
            return {name: False}
        labels = evidence.enum(table, name) or await evidence.labels(table, name)
        others = [label for label in labels if label != mark]
        return {name: others} if others else None

    def contents(self, table: Table) -> list[Table]:
        """The tables at any depth under a workspace that could say something about a person."""
        seen = {table.oid, *(link.table.oid for link in self.memberships(table))}
        found = [table]
        for whole in found:
            for link in self._references.to[whole.oid]:
                if link.table.oid not in seen and not self._references.is_person(link.table):
                    seen.add(link.table.oid)
                    found.append(link.table)
        return [
            part
            for part in found[1:]
            if any((c.element or c.type) in (*TEXT, *JSON) for c in part.columns.values())
        ]

    def in_charge(self, member: Reference) -> dict[str, object] | None:
        """The `where` for the members who run their workspace, if anything shows that one does."""
        table, whole = member.table, member.parent
        for name, column in table.columns.items():
            if column.type == "bool" and plain(name).removeprefix("is") == "owner":
                return {name: True}
            labels = self._labels(table, name) if words.ends_in(name, "role") else []
            if found := [label for label in labels if label.lower() in _RUNS_IT]:
                return {name: found}
        return {} if whole and (self._owners(whole) or self._marks(whole, member)) else None

    def _labels(self, table: Table, name: str) -> list[str]:
        texts = self._evidence.values(table.oid, name) if table.columns[name].type in TEXT else []
        return self._evidence.enum(table, name) or texts
