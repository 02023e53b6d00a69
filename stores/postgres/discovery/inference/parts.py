"""Spreads ownership from the tables that have a claim to their parts.

A part belongs to its parent's row, as an order's lines do, and names no owner of its own. The
address that a person's row points to is a part too, with the key the other way round.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.claims import LOGS, Claims
from delenda.stores.postgres.discovery.inference.evidence import Evidence
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.sharing import Sharing, Step, Tally
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table


@dataclass
class Owned:
    table: Table
    ways: list[Reference]
    """Any one of them leads to the owner."""
    where: dict[str, object] = field(default_factory=dict)
    pointed_to: bool = False
    """The person's rows point to it."""
    shared: bool = False
    """Others' rows point to some of its rows, and those are left as they are."""
    members: list[Reference] = field(default_factory=list)
    """The keys of the memberships that show which of its rows are shared."""
    stays: str = ""
    """Why its rows are anonymised, and not deleted."""
    unkeyed: bool = False
    """They stay only since no foreign key would show others' rows that need them."""
    sent_to: list[Reference] = field(default_factory=list)
    """The ways from an address to the row that was shared with it."""
    booked: bool = False
    """Its rows are financial records, whatever else they stay for."""

    @property
    def in_part(self) -> bool:
        """Whether some rows that name the person as their owner only mention them."""
        return bool(self.where) or self.shared

    @property
    def wholes(self) -> list[Reference]:
        """The ways by which a row is taken as a part of another, whomever it names."""
        ways = () if self.pointed_to else self.ways
        return [way for way in ways if not way.role and way not in self.sent_to]


class Parts:
    def __init__(self, evidence: Evidence, references: References, claims: Claims) -> None:
        self._evidence, self._references, self._claims = evidence, references, claims
        self._sharing = Sharing(evidence)
        self.owned: dict[int, Owned] = {}
        self.contributions: set[int] = set()
        """Tables whose rows add to common work, as an edit does. That work is no part of them."""

    async def tally(self, link: Reference, own: Reference | None = None) -> Tally:
        """Whose the rows are that this link hangs from owned rows: by `own`, or by their owner.

        What lies in a container with other members is left out, since no rule takes that.
        """
        path = self._path(own, {}) if own else self._owner_path(link.table)
        return await self._sharing.tally(path, self._unshared_path(link))

    async def is_ever_alone(self, link: Reference, maker: Reference) -> bool:
        """Whether a sampled parent has no other member, and its owner made all that is in it."""
        return await self._sharing.is_ever_alone(self._path(maker, {}), self._unshared_path(link))

    def _unshared_path(self, link: Reference) -> list[Step]:
        first, *rest = self._path(link, {})

        def members(table: Table) -> list[tuple[Reference, list[Step]]]:
            keys = self.owned[table.oid].members
            # The memberships themselves must go on showing that it is shared.
            shown = any(key.table is link.table for key in keys)
            return [] if shown else [(key, self._owner_path(key.table)) for key in keys]

        return [first, *(step._replace(members=members(step.link.table)) for step in rest)]

    def _path(self, link: Reference, marks: Mapping[str, object]) -> list[Step]:
        rest = [] if link.place or not link.parent else self._owner_path(link.parent)
        return [Step(link, marks), *rest]

    def _owner_path(self, table: Table) -> list[Step]:
        owned = self.owned.get(table.oid)
        return self._path(owned.ways[0], owned.where) if owned else []

    async def spread(self, roots: Collection[Owned], free: Collection[Table]) -> None:
        """Start again from these, and add those of the `free` tables that are parts."""
        self.owned = {owned.table.oid: owned for owned in roots}
        for only_by_name in (True, False):
            while parts := {
                table.oid: Owned(table, [way])
                for table in free
                if table.oid not in self.owned and (way := await self._whole(table, only_by_name))
            }:
                self.owned |= parts
        for owned in self.owned.values():
            for link in self._references.of[owned.table.oid]:
                if self._is_shared_with_an_address(owned, link):
                    owned.ways.append(link)
                    owned.sent_to.append(link)
                elif await self._is_further_way(owned, link):
                    owned.ways.append(link)

    def _is_shared_with_an_address(self, owned: Owned, link: Reference) -> bool:
        """Whether the rows only say to which address their parent was sent, or who was invited.

        That does not show that anyone else uses the parent, so it must not keep it unasked.
        """
        table, kind = owned.table, self._claims.kind(owned.table)
        parent = self.owned.get(link.parent.oid) if link.parent else None
        if link.role or not parent or self._references.to[table.oid]:
            return False
        named = self.is_named_after(link) or words.lists_addresses(table.name)
        return (
            all(way.identifier or way in owned.sent_to for way in owned.ways)
            and self._references.is_required(link)
            and (kind is Kind.INVITATION or not self._claims.has_body(table))
            and ((named and kind is Kind.OTHER) or kind in (Kind.INVITATION, Kind.MEMBERSHIP))
        )

    def makers(self, table: Table) -> list[Reference]:
        """The people whose work a row may be. A log's entry or a bare link is nobody's."""
        if words.kind_of(table.name) in LOGS or self._claims.is_junction(table):
            return []
        return [
            each
            for each in self._references.persons(table)
            if each.is_scalar and not each.identifier and each.role is not Role.INVOLVED
        ]

    async def _whole(self, table: Table, only_by_name: bool) -> Reference | None:
        """The link to the owned row that this table's rows are parts of."""
        links = [link for link in self._references.of[table.oid] if await self._is_part(link)]
        named = [link for link in links if self.is_named_after(link)]
        if named or only_by_name:
            return max(named, key=lambda e: len(e.parent.name if e.parent else ""), default=None)
        links.sort(key=lambda link: (not link.cascades, not self._references.is_required(link)))
        for other in () if self._claims.is_junction(table) else links[1:]:
            if not other.where and (await self.tally(other, links[0])).other:
                return None  # Between two people's rows, it is neither's to take.
        return links[0] if links else None

    def is_named_after(self, link: Reference) -> bool:
        original = self._references.links.originals.get(link.table.oid)
        return link.parent is not None and (
            link.parent is original or self._claims.is_named_after(link.table, link.parent)
        )

    def may_be_contributed(self, way: Reference) -> bool:
        """Whether only a key makes these rows parts, which may as well say what last wrote them."""
        kinds = {self._claims.kind(table) for table in (way.table, way.parent) if table}
        return not (way.role or self.is_named_after(way)) and kinds == {Kind.OTHER}

    def is_paperwork(self, link: Reference) -> bool:
        """Whether the rows are, say, an order's shipments: about its buyer, whoever made them."""
        claims, kind = self._claims, self._claims.kind(link.table)
        wordless = kind in (Kind.OTHER, Kind.ADDRESS) and not claims.has_body(link.table)
        return bool(
            link.parent
            and claims.kind(link.parent) is Kind.MONEY
            and (wordless or kind is Kind.MONEY)
            and self._references.is_required(link)
        )

    def may_be_a_guests(self, link: Reference) -> bool:
        """Whether a row that names no user may be someone's answer, as a comment on a post is."""
        claims, table = self._claims, link.table
        return bool(
            link.parent
            and claims.kind(table) is Kind.UTTERANCE
            and claims.has_body(table)
            and not words.noun(table.name).endswith("message")
            and claims.kind(link.parent) not in (Kind.CONVERSATION, Kind.TRANSIENT)
            and not claims.machines(table)
        )

    async def _is_part(self, link: Reference) -> bool:
        table, parent = link.table, self.owned.get(link.parent.oid) if link.parent else None
        if link.role or not parent or parent.table is table or not self._looks_so(link, parent):
            return False
        # Whoever made the row must be the parent's owner, or it is somebody else's work.
        for maker in () if parent.where or self.is_paperwork(link) else self.makers(table):
            tally = await self.tally(link, maker)
            if tally.other or not (tally.same or tally.nobody or self.is_named_after(link)):
                return False
        return True

    def _looks_so(self, link: Reference, parent: Owned) -> bool:
        """Whether names and constraints make the link one from a part to its whole."""
        table, claims, is_required = link.table, self._claims, self._references.is_required
        kind, required = claims.kind(table), is_required(link)
        anchors = [e for e in self._references.of[table.oid] if not e.role and is_required(e)]
        # `post_id` says whose part a row is. `best_post_id` only points.
        name, word = words.noun(parent.table.name), words.stem(link.column)
        plainly = name.endswith(word) or name.startswith(word) or link.where
        if kind is Kind.ORGANISATION or claims.holds_other_people(table):
            return False
        if self.is_named_after(link):
            return bool(plainly or required)
        if parent.table.oid in self.contributions:
            return False
        if claims.is_junction(table) and kind is not Kind.WORK:
            return bool(plainly or required) and not link.resets
        if any(map(self.is_named_after, anchors)):
            return False
        if link.where:
            return kind is not Kind.WORK
        # A product is no part of the picture that it shows, nor of its supplier's address.
        if claims.kind(parent.table) in (Kind.FILE, Kind.ADDRESS):
            dependent = link.cascades or not self._evidence.survey.primary_key(table)
            return dependent and anchors == [link] and kind is not Kind.WORK
        if parent.ways[0].identifier and not link.cascades:
            return False
        if required:
            return bool(link.cascades or plainly or kind is not Kind.WORK)
        # SET NULL keeps the row, but what was said about a chat is still its owner's.
        said = kind in (Kind.UTTERANCE, *LOGS) or claims.has_body(table)
        dependent = not anchors and kind is not Kind.WORK and (said or not link.resets)
        return bool(plainly) and (link.cascades or dependent)

    async def _is_further_way(self, owned: Owned, link: Reference) -> bool:
        """Whether the rows that this link selects are the person's as well."""
        table, first = owned.table, owned.ways[0]
        parent = self.owned.get(link.parent.oid) if link.parent else None
        if link in owned.ways or owned.in_part or not parent or not link.is_scalar:
            return False
        if self._references.is_account(table):
            return False
        if not link.place and self.descends(parent.table, table):
            return False
        if link.role is Role.SUBJECT:
            return first.role in (None, Role.SUBJECT) or self._claims.is_junction(table)
        if link.role:
            return await self._repeats_the_owner(owned, link)
        if self._references.is_person(table):
            return False
        if first.role in (None, Role.SUBJECT):
            if self._repeats_the_whole(link, parent):
                return not (await self.tally(link)).other
            either = not any(map(self._references.is_required, (first, link)))
            typed = link.where or link.column == first.column
            alike = typed or either or self._claims.is_junction(table)
            if alike and self.may_be_contributed(parent.ways[0]) and (await self.tally(link)).other:
                return False  # Others build on the parent, which `Ownership` must get to see.
            return bool(alike) and await self._is_part(link)
        # An assistant's replies name no user, and go with the conversation.
        tally = await self.tally(link)
        unsigned = tally.nobody and not (tally.other or self.may_be_a_guests(link))
        return bool(unsigned) and self._looks_so(link, parent)

    def _repeats_the_whole(self, link: Reference, whole: Owned) -> bool:
        """Whether a part of a part names the whole too. Unfollowed, that key would keep it."""
        plainly = words.noun(whole.table.name).endswith(words.stem(link.column))
        may_be_kept = whole.shared or bool(whole.wholes and self.makers(whole.table))
        return link.declared and plainly and may_be_kept and self.descends(link.table, whole.table)

    async def _repeats_the_owner(self, owned: Owned, link: Reference) -> bool:
        """Whether it is, say, the ID of the owner's membership, beside the owner's own."""
        if link.place or not owned.ways[0].role:
            return False
        of_member = words.kind_of(words.stem(link.column) or "-") is Kind.MEMBERSHIP
        fits = link.role is Role.USER or (of_member and link.cascades)
        return fits and not (await self.tally(link)).other

    def descends(self, table: Table, ancestor: Table) -> bool:
        seen, waiting = {table.oid}, [table]
        while waiting:
            owned = self.owned.get(waiting.pop().oid)
            for way in owned.ways if owned else ():
                if way.parent and way.parent.oid not in seen:
                    seen.add(way.parent.oid)
                    waiting.append(way.parent)
        return ancestor.oid in seen

    def add_pointed_to(self, free: Collection[Table]) -> dict[int, list[Reference]]:
        """Add the tables that a person's rows point to, as a user's does to an address.

        Returns those that are left out, since no foreign key would show another's use of a row.
        """
        history, unsure = self._references.links.originals, {}
        for table in free:
            inbound = [e for e in self._references.to[table.oid] if e.table.oid not in history]
            ways = [link.reversed() for link in inbound if self._points_to_its_own(link, table)]
            if ways and table.oid not in self.owned and not self._references.persons(table):
                # A rule's own `via` shows a use of the row as well as a foreign key does.
                if all(e.declared or self._points_to_its_own(e, table) for e in inbound):
                    self.owned[table.oid] = Owned(table, ways, pointed_to=True, shared=True)
                else:
                    unsure[table.oid] = ways
        return unsure

    def _points_to_its_own(self, link: Reference, target: Table) -> bool:
        pointer = self.owned.get(link.table.oid)
        if pointer is None or pointer.pointed_to or link.where:
            return False
        kind, person = self._claims.kind(target), self._references.is_person(link.table)
        if words.ends_in(words.noun(target.name), words.CIRCUMSTANCE):
            return link.declared
        if kind is Kind.FILE or (person and link.declared and words.names_a_picture(link.column)):
            return person or self._claims.kind(link.table) is Kind.FILE
        own = person or words.noun(target.name).endswith(tuple(words.BULK.split()))
        one_each = own and self._evidence.is_unique(link.table, link.column)
        return kind is Kind.ADDRESS or (one_each and kind in (Kind.PROFILE, Kind.OTHER))
