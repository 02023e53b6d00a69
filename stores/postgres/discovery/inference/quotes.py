"""Which text and JSON columns quote a person in rows that are not theirs, and so need `redact`."""

from __future__ import annotations

from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.claims import LOGS
from delenda.stores.postgres.discovery.inference.evidence import (
    JSON,
    TEXT,
    Evidence,
    Row,
    leaves,
    parsed,
)
from delenda.stores.postgres.discovery.inference.ownership import Ownership
from delenda.stores.postgres.discovery.inference.people import People, Person
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.rules.tokens import Token

_PAYLOADS = f"""{words.BODY} detail details description payload data before after changes object
    objectchanges value args arguments params handler repr metadata"""
_SHORTEST_COPY = 12


class Quotes:
    def __init__(
        self,
        evidence: Evidence,
        people: People | None,
        references: References,
        ownership: Ownership,
    ) -> None:
        self._evidence, self._people = evidence, people
        self._references, self._ownership = references, ownership

    def anywhere(self, table: Table) -> list[str]:
        """The columns in which a row that stays may name someone: by the sample, or in a log."""
        people, owned = self._people, self._ownership.owned.get(table.oid)
        if people is None:
            return []
        links, kind = self._references.of[table.oid], words.kind_of(table.name)
        nested = [link for link in links if link.place and link.place.key]
        keys = {
            column for link in links if link not in nested for column in (link.column, *link.on)
        }
        keys |= {people.key} if table is people.table else set()
        owner = owned.ways[0] if owned else None
        personal = owner and owner.role not in (None, Role.SUBJECT) and owner.is_scalar
        records = kind is Kind.LOG or words.ends_in(words.noun(table.name), "job queue outbox")
        records = kind is Kind.AUDIT or (records and not self._references.to[table.oid])

        def likely(name: str) -> bool:
            payload = table.columns[name].type in JSON or words.ends_in(name, _PAYLOADS)
            keyed = any(e.column == name and not self._ownership.is_way(e) for e in nested)
            return not personal and (keyed or (records and payload))

        def seen(name: str) -> bool:
            return any(
                not owner or person.id != row.get(owner.column)
                for row in self._evidence.rows[table.oid]
                if row.get(name) in people.naming
                for person in people.named_in(row[name])
            )

        texts = [name for name in table.columns if name not in keys and can_redact(table, name)]
        found = [name for name in texts if likely(name) or seen(name)]

        def beside(name: str) -> bool:
            return any(
                person.is_named_in(row.get(name, ""))
                for row in self._evidence.rows[table.oid]
                for other in found
                for person in people.named_in(row.get(other, ""))
            )

        return [name for name in texts if name in found or beside(name)]

    def naming(self, mention: Reference) -> list[str]:
        """The columns in which a sampled row has the full name of the person whom it mentions."""
        table, owned = mention.table, self._ownership.owned.get(mention.table.oid)
        rows = [
            (row, person)
            for row in self._evidence.rows[table.oid]
            if (person := self._mentioned(mention, row))
            if not (owned and person.id == row.get(owned.ways[0].column))
        ]
        return [
            name
            for name in table.columns
            if can_redact(table, name)
            if any(person.is_named_in(row.get(name, "")) for row, person in rows)
        ]

    def short_usernames(self, table: Table) -> list[str]:
        """The columns whose JSON names people by a username too short to redact or search for."""
        people, owned = self._people, self._ownership.owned.get(table.oid)
        owners = [way.column for way in owned.ways if way.role] if owned else []
        if people is None or "username" not in people.identifiers:
            return []

        def names_another(row: Row, name: str) -> bool:
            return any(
                words.ends_in(path[-1], words.USERNAME)
                or words.surely_a_person(f"{path[-1]}_id", ())
                for path, value in leaves(parsed(row[name]))
                if path and (person := people.who(value, "username"))
                if not Token.of(value, "username").distinctive
                if all(row.get(column) != person.id for column in owners)
            )

        rows = self._evidence.rows[table.oid]
        texts = (name for name in table.columns if can_redact(table, name))
        return [n for n in texts if any(names_another(row, n) for row in rows if n in row)]

    def own_words(self, actor: Reference) -> list[str]:
        """The columns in which a log's entry has a copy of what its actor wrote elsewhere."""
        table, rows = actor.table, self._evidence.rows
        acts = actor.role in (Role.USER, Role.ACTOR, Role.CREATOR) and actor.place
        if not acts or words.kind_of(table.name) not in LOGS:
            return []
        said = {
            (row.get(owned.ways[0].column), cell)
            for owned in self._ownership.owned.values()
            if owned.ways[0].is_owner and words.kind_of(owned.table.name) is Kind.UTTERANCE
            for row in rows[owned.table.oid]
            for name, cell in row.items()
            if words.is_one_of(name, words.BODY) and len(cell) >= _SHORTEST_COPY
        }
        copying = {
            name
            for row in rows[table.oid]
            for name, cell in row.items()
            for _, value in leaves(parsed(cell) or cell)
            if actor.column in row and (row[actor.column], value) in said
        }
        return [name for name in table.columns if name in copying]

    def _mentioned(self, mention: Reference, row: Row) -> Person | None:
        place, value = mention.place, row.get(mention.column)
        if not (self._people and place and value) or place.each:
            return None
        # A polymorphic key holds other things' IDs too.
        for column, labels in mention.where.items():
            if row.get(column) not in (labels if isinstance(labels, list) else [labels]):
                return None
        if place.key:
            value = dict(leaves(parsed(value))).get(place.key, "")
        return self._people.who(value, place.identifier)


def can_redact(table: Table, name: str) -> bool:
    column = table.columns[name]
    textual = column.type in JSON or (column.element or column.type) in TEXT[:3]
    return textual and not column.generated
