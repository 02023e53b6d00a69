"""Which tables have rows that are a person's, and whether those rows can go.

1. A table with a claim is owned, and so are its parts.
2. Where other people's rows hang from an owned row, it cannot simply go. A container, such as a
   board, is shared: only its rows that nobody else uses go. One that was a part is then nobody's,
   which may make its parent shared too, so 1 is done again. Its parent has then only added to
   common work, and keeps no parts but those that are named after it. Where a container has
   members, what they do in it says nothing of the containers that have none.
3. What a person wrote, and their own row, stay anonymised where other rows need them. So does all
   that a staying row needs in its turn.
"""

from __future__ import annotations

from collections.abc import Collection

from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.bystanders import Bystanders
from delenda.stores.postgres.discovery.inference.claims import LOGS, SHAREABLE, Claim, Claims
from delenda.stores.postgres.discovery.inference.evidence import INTEGER, TEXT, Evidence
from delenda.stores.postgres.discovery.inference.parts import Owned, Parts
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.discovery.inference.workspaces import Workspaces
from delenda.stores.postgres.schema.catalog import Table

_ANSWERS = {Kind.UTTERANCE, Kind.NOTICE, Kind.TIE}
_CONTAINERS = (*SHAREABLE, Kind.CONVERSATION)
_ONE_PERSONS = (Kind.UTTERANCE, Kind.MONEY, Kind.INVITATION, Kind.TRANSIENT, Kind.ADDRESS, *LOGS)
_NUMBERS = (*INTEGER, "money", "float4", "float8")


class Ownership:
    def __init__(self, evidence: Evidence, references: References, claims: Claims) -> None:
        self._evidence, self._references, self._claims = evidence, references, claims
        self._kind, self._parts = claims.kind, Parts(evidence, references, claims)
        self.tally, self.is_ever_alone = self._parts.tally, self._parts.is_ever_alone
        self.bystanders = Bystanders(references, claims, self._parts)
        self.workspaces = Workspaces(evidence, references, claims)
        self.claims: dict[int, Claim] = {}
        self.shared: dict[int, list[Reference]] = {}
        """Containers, each with the references by which others' rows hang from it."""
        self.unsure_targets: dict[int, list[Reference]] = {}
        """Tables that a person's row points to, where others' rows may do so unseen."""

    @property
    def owned(self) -> dict[int, Owned]:
        return self._parts.owned

    def copies(self, owned: Owned) -> list[Reference]:
        """The ways to rows that copy the person's own, and name no user."""
        return [
            link.reversed()
            for link in self._references.of[owned.table.oid]
            if not owned.in_part and self._claims.leads_to_a_copy(link, owned.ways[0])
        ]

    def is_way(self, link: Reference) -> bool:
        owned = self.owned.get(link.table.oid)
        return owned is not None and link in owned.ways

    async def settle(self, tables: Collection[Table]) -> Ownership:
        self.claims = {table.oid: await self._claims.of(table) for table in tables}
        for table in tables:
            if claim := self.workspaces.personal(table):
                self.claims[table.oid] = claim
                self.shared[table.oid] = self.workspaces.memberships(table)
        await self._settle_unsure(tables)
        while True:
            free = [table for table in tables if self._is_free(table)]
            await self._parts.spread([root for t in tables if (root := self._root(t))], free)
            found = {
                oid: others
                for oid, owned in self.owned.items()
                if not (owned.shared or self._references.is_person(owned.table))
                if (others := await self._others(owned))
            }
            containers = {oid: e for oid, e in found.items() if self._is_container(oid, e)}
            if not containers:
                break
            self._share(containers)
        for oid, others in found.items():
            if needing := next(filter(self._references.is_required, others), None):
                self.owned[oid].stays = f"others' rows of {needing.table.relation} need them"
        self.unsure_targets = self._parts.add_pointed_to(free)
        self._keep_what_is_needed()
        return self

    def _share(self, containers: dict[int, list[Reference]]) -> None:
        """Wholes go first: once one is shared, what hung from its parts may be a part too."""
        clubs = [
            self.owned[oid].table
            for oid, others in containers.items()
            if self.owned[oid].ways[0].role and self._members(others)
        ]
        for oid, others in containers.items():
            way = self.owned[oid].ways[0]
            whole = None if way.role else way.parent
            if whole and self._parts.is_named_after(way) and whole.oid in containers:
                continue
            if not way.role and any(
                each is not way.table and self._parts.descends(way.table, each) for each in clubs
            ):
                continue
            self.shared[oid] = others
            if whole and self._parts.may_be_contributed(way):
                self._parts.contributions.add(whole.oid)

    async def _settle_unsure(self, tables: Collection[Table]) -> None:
        """A board that other people evidently work on is the organisation's, whoever's it says."""
        unsure = [Owned(t, ways[:1]) for t in tables if (ways := self.claims[t.oid].unsure)]
        await self._parts.spread([*unsure, *(root for t in tables if (root := self._root(t)))], ())
        for owned in unsure:
            links = self._references.to[owned.table.oid]
            if self._kind(owned.table) is Kind.WORK and any(
                [(await self.tally(e)).other for e in links]
            ):
                self.claims[owned.table.oid] = Claim()

    def _is_free(self, table: Table) -> bool:
        claim = self.claims[table.oid]
        undecided = claim.unsure or table.oid in self._references.doubts
        return not (claim.owners or undecided or table.oid in self.shared)

    def _root(self, table: Table) -> Owned | None:
        claim, others = self.claims[table.oid], self.shared.get(table.oid, [])
        # Only foreign keys show the purge which rows are shared, and that rule needs a `via`.
        members = self._members(others)
        keyed = members or all(e.declared for e in others)
        visible = keyed and all(e.on and e.parent for e in claim.owners)
        if claim.owners and (visible or not others):
            ways = list(claim.owners)
            return Owned(table, ways, claim.where, shared=bool(others), members=members)
        return None

    def _members(self, others: list[Reference]) -> list[Reference]:
        return [
            link
            for link in others
            if link.declared and self._kind(link.table) is Kind.MEMBERSHIP
            if any(not owner.identifier for owner in self.claims[link.table.oid].owners[:1])
        ]

    async def _others(self, owned: Owned) -> list[Reference]:
        """The references by which other people's rows hang from this table's, or will."""
        found = []
        for link in self._references.to[owned.table.oid]:
            optional_reply = link.table is owned.table and not self._references.is_required(link)
            # A complaint about a row is no use of it, and no key makes it need the row.
            complains = link.where and words.stem(link.column).startswith(("report", "flag"))
            nests = self._kind(owned.table) is Kind.WORK and link.cascades
            if self.is_way(link) or (optional_reply and not nests) or complains:
                continue
            tally, kind = await self.tally(link), self._kind(link.table)
            child = self.owned.get(link.table.oid)
            answers = kind in _ANSWERS and self._kind(owned.table) not in _CONTAINERS
            answers = answers and not self._claims.machines(owned.table)
            members = kind is Kind.MEMBERSHIP and owned.ways[0].role is Role.OWNER
            expected = child and child.ways[0].role and ((answers and not tally.same) or members)
            strangers = tally.nobody and (not child or self._parts.may_be_a_guests(link))
            if tally.other or strangers or (expected and not owned.where):
                found.append(link)
        return found

    def _is_container(self, oid: int, others: list[Reference]) -> bool:
        """Whether others have a stake in the row itself, and do not merely answer it."""
        table = self.owned[oid].table
        kind, kinds = self._kind(table), {self._kind(link.table) for link in others} - {*LOGS}
        # A queue that others' tickets lie in is no one's job, though it has a person's address.
        mailbox = kind is Kind.TRANSIENT and self.owned[oid].ways[0].identifier
        if (kind in _ONE_PERSONS and not mailbox) or not kinds:
            return False
        if kind in _CONTAINERS or Kind.MEMBERSHIP in kinds:
            return True
        if kinds <= _ANSWERS or (self._claims.has_body(table) and kind is not Kind.FILE):
            return False
        return kind is Kind.FILE or any(
            self._references.is_required(link) or link.table.oid not in self.owned
            for link in others
        )

    def _keep_what_is_needed(self) -> None:
        while booked := [o for o in self.owned.values() if not o.booked and self._is_booked(o)]:
            for owned in booked:
                owned.booked, owned.stays = True, "they are financial records"
        for owned in self.owned.values():
            owned.stays = owned.stays or self._stays_anyway(owned)
            loose = filter(self._references.is_required, self.bystanders.unkeyed(owned))
            if not owned.stays and (link := next(loose, None)):
                owned.stays = f"others' rows of {link.table.relation} may need them"
                owned.unkeyed = True
        while needed := [
            (owned, why)
            for owned in self.owned.values()
            if not owned.stays
            and (why := self._follows_a_staying_row(owned) or self._needed(owned))
        ]:
            for owned, why in needed:
                owned.stays = why

    def _is_booked(self, owned: Owned) -> bool:
        """Whether its rows are financial records, or those parts of one that it adds up."""
        table, money = owned.table, self._kind(owned.table) is Kind.MONEY
        # A cascade shows that the application itself would delete them.
        first = owned.ways[0]
        of_workspace = first.parent and self._kind(first.parent) is Kind.ORGANISATION
        if money and (of_workspace or not first.cascades):
            return True
        has_amount = any(
            column.type in _NUMBERS and words.has_any(name, words.AMOUNT)
            for name, column in table.columns.items()
        )
        return not owned.pointed_to and any(
            money or has_amount or self._parts.is_named_after(way)
            for way in owned.ways
            if way.parent and (parent := self.owned.get(way.parent.oid)) and parent.booked
        )

    def _stays_anyway(self, owned: Owned) -> str:
        first = owned.ways[0]
        if owned.table.oid in self._evidence.append_only:
            return "a trigger refuses to delete them"
        whole = not (owned.in_part or self._references.is_person(owned.table))
        if first.role and first.resets and whole:
            return "their foreign key lets them outlive the person"
        return ""

    def _follows_a_staying_row(self, owned: Owned) -> str:
        for way in owned.ways if owned.pointed_to else ():
            parent = self.owned.get(way.parent.oid) if way.parent else None
            if parent and parent.stays:
                return f"rows of {parent.table.relation} point to them"
        return ""

    def _needed(self, owned: Owned) -> str:
        for link in () if owned.pointed_to else self._references.to[owned.table.oid]:
            child = self.owned.get(link.table.oid)
            mentions = link.role and (not self.is_way(link) or (child and child.in_part))
            loose_text = not link.declared and link.table.columns[link.column].type in TEXT
            fixed = link.is_scalar and self._references.is_required(link)
            if fixed and not (link.role and loose_text) and (mentions or (child and child.stays)):
                return f"{link.table.relation}.{link.column} needs them"
        return ""
