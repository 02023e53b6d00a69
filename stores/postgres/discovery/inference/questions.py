"""The references that may or may not select a person's own rows, each with its question."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator

from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.claims import Claims
from delenda.stores.postgres.discovery.inference.ownership import Ownership
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table


class Questions:
    def __init__(self, references: References, claims: Claims, ownership: Ownership) -> None:
        self._references, self._claims, self._ownership = references, claims, ownership

    async def of(self, table: Table) -> dict[Reference, str]:
        found = {link: question async for link, question in self._remarks(table)}
        if table.oid not in self._ownership.owned:
            found |= {link: question async for link, question in self._contents(table)}
            found |= self._owners(table)
        return found

    def _owners(self, table: Table) -> Iterator[tuple[Reference, str]]:
        name, claim = table.relation, self._ownership.claims[table.oid]
        for link in claim.unsure:
            question = (
                f"Does a row of {name} belong to the person in its {link.column}, or only "
                "mention them? Make its block rule one that deletes or clears."
            )
            yield link, question
        others = self._ownership.shared.get(table.oid)
        for link in claim.owners if others and words.kind_of(table.name) is not Kind.WORK else ():
            question = (
                f"Which rows of {name} are private to {link.column}? Other people use some, and no "
                "foreign key shows which. Add the keys, or make its block rule delete or clear."
            )
            if others and link.identifier:
                question = (
                    f"May the rows of {name} with a person's {link.identifier} go, with those of "
                    f"{others[0].table.relation} that hang from them? Other people may need them. "
                    "Make its block rule one that deletes or clears."
                )
            yield link, question
        for link in self._ownership.unsure_targets.get(table.oid, ()):
            question = (
                f"Is a row of {name} that a person's row of {link.parent and link.parent.relation} "
                "points to theirs alone? No foreign key would show another's use of it. If it is, "
                'give its rule shared = "keep" in place of block.'
            )
            yield link, question

    async def _contents(self, table: Table) -> AsyncIterator[tuple[Reference, str]]:
        """Rows that nobody owns keep their container, even one that is a person's alone."""
        ownership, references = self._ownership, self._references
        makers = [e for e in references.persons(table) if e.is_scalar and e.role is Role.CREATOR]
        for link in references.of[table.oid] if len(makers) == 1 else ():
            whole = ownership.owned.get(link.parent.oid) if link.parent else None
            inside = whole and whole.shared and not link.role and references.is_required(link)
            if whole and inside and await ownership.is_ever_alone(link, makers[0]):
                question = (
                    f"Do the rows of {table.relation} go with the person in {makers[0].column}? "
                    f"Some lie in rows of {whole.table.relation} that others use, and some keep "
                    "one that is theirs alone. Make its block rule one that deletes or clears."
                )
                yield makers[0], question

    async def _remarks(self, table: Table) -> AsyncIterator[tuple[Reference, str]]:
        """What others write on someone's order may be a note about them, or a seller's own word."""
        ownership, references = self._ownership, self._references
        for link in references.of[table.oid] if self._claims.has_body(table) else ():
            record = ownership.owned.get(link.parent.oid) if link.parent else None
            if not (record and record.booked and references.is_required(link)):
                continue
            tally = await ownership.tally(link)
            theirs = tally.other if table.oid in ownership.owned else tally.nobody
            if theirs and not ownership.is_way(link):
                question = (
                    f"Is what others wrote in {table.relation} about the person whose row of "
                    f"{record.table.relation} it is on? If so, make its block rule one that "
                    "deletes or clears. If not, remove that rule."
                )
                yield link, question
