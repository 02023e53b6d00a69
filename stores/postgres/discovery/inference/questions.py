"""The references that may or may not select a person's own rows, each with its question."""

from __future__ import annotations

from collections.abc import AsyncIterator, Collection, Iterator

from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.claims import Claims
from delenda.stores.postgres.discovery.inference.ownership import Ownership
from delenda.stores.postgres.discovery.inference.parts import Owned
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.quotes import Quotes
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table


class Questions:
    def __init__(
        self, references: References, claims: Claims, ownership: Ownership, quotes: Quotes
    ) -> None:
        self._references, self._claims, self._ownership = references, claims, ownership
        self.quotes = quotes

    def for_everyone(self, tables: Collection[Table]) -> str | None:
        """The question about rows that no rule can select, and that the search would miss."""
        columns = [
            f"{t.relation}.{name}" for t in tables for name in self.quotes.short_usernames(t)
        ]
        if not columns:
            return None
        return (
            f"Should a short username be replaced wherever it is a word in {', '.join(columns)}? "
            "It names people there, and would stay. If so, redact there with distinctive_only = "
            "false. Either way, remove this block rule."
        )

    def for_the_only_member(self, workspace: Table, ruled: Table) -> str:
        return (
            f"What becomes of a row of {workspace.relation}, and all that is in it, when its only "
            "member is deleted? Delete it or hand it over first. If it may stay, remove the block "
            f"rule of {ruled.relation}."
        )

    async def of(self, table: Table) -> dict[Reference, str]:
        found = {link: question async for link, question in self._remarks(table)}
        found |= self._copies(table)
        if owned := self._ownership.owned.get(table.oid):
            found = dict([*self._unspared(owned), *self._shares(owned)]) | found
        else:
            found |= {link: question async for link, question in self._contents(table)}
            found |= self._owners(table)
        return found

    def _copies(self, table: Table) -> Iterator[tuple[Reference, str]]:
        for link in self._references.persons(table):
            if not self._ownership.is_way(link) and (columns := self.quotes.own_words(link)):
                question = (
                    f"May {table.relation}.{columns[0]} be erased where the person is in "
                    f"{link.column}? It has copies of what they wrote. Make its block rule one "
                    f"that clears {link.column}, and if so that column too."
                )
                yield link, question

    def _unspared(self, owned: Owned) -> Iterator[tuple[Reference, str]]:
        """Parts that may be someone else's work, where no rule can tell those from the rest."""
        bystanders = self._ownership.bystanders
        makers = bystanders.makers(owned)
        # Anonymising the lines of an order takes nobody's words.
        harmless = owned.booked and not self._claims.has_body(owned.table)
        if makers and not (harmless or bystanders.can_spare(owned) or bystanders.marks(owned)):
            for link in owned.wholes:
                question = (
                    f"May all rows of {owned.table.relation} go with the person's row of "
                    f"{link.parent and link.parent.relation}, even if {makers[0].column} is "
                    "someone else? If so, remove its block rule. If not, remove both its rules "
                    f"by {link.column}."
                )
                yield link, question

    def _shares(self, owned: Owned) -> Iterator[tuple[Reference, str]]:
        """Shares that cannot keep their row: with an address alone, or with no foreign key."""
        table, ownership = owned.table, self._ownership
        for link in self._references.of[table.oid]:
            whole = ownership.owned.get(link.parent.oid) if link.parent else None
            if whole is None or link.role:
                continue
            if link in owned.sent_to and not self._was_only_sent(owned, whole):
                question = (
                    f"May a person's row of {whole.table.relation} go although {table.relation} "
                    "shares it with an address? If so, remove its block rule. If not, remove both "
                    f'its rules by {link.column}, and give that row shared = "keep".'
                )
                yield link, question
            elif (
                self._claims.kind(table) is Kind.MEMBERSHIP
                and not (self._references.is_account(table) or link in owned.ways)
                and link in ownership.bystanders.unkeyed(whole)
            ):
                question = (
                    f"May a person's row of {whole.table.relation} go although it has rows of "
                    f"{table.relation}? No foreign key on {link.column} shows which are shared. "
                    "Add the key and run init again, or remove its block rule."
                )
                yield link, question

    def _was_only_sent(self, share: Owned, whole: Owned) -> bool:
        """Whether the address got a link or an invitation, and no part in the row."""
        table = share.table
        if self._claims.kind(table) is Kind.INVITATION:  # Whoever accepted is among the members.
            links = self._references.to[whole.table.oid]
            return any(self._claims.kind(link.table) is Kind.MEMBERSHIP for link in links)
        addresses = [way.column for way in share.ways]
        bare = self._claims.is_junction(table, besides=addresses)
        return bare and words.lists_addresses(table.name)

    def _owners(self, table: Table) -> Iterator[tuple[Reference, str]]:
        name, claim = table.relation, self._ownership.claims[table.oid]
        for link in claim.unsure:
            question = (
                f"Does a row of {name} belong to the person in its {link.column}, or only "
                "mention them? Make its block rule one that deletes or clears."
            )
            yield link, question
        others = self._ownership.shared.get(table.oid)
        for link in claim.owners if others else ():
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
