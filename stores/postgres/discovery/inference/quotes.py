"""Which text and JSON columns quote a person in rows that are not theirs, and so need `redact`."""

from __future__ import annotations

from delenda.stores.postgres.discovery.inference import vocabulary as words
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

_PAYLOADS = f"""{words.BODY} detail details description payload data before after changes object
    objectchanges value args arguments params handler repr metadata"""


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
                for person in people.named_in(row.get(name, ""))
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
