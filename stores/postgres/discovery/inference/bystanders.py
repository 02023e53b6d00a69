"""Protects the rows of other people that hang from a person's, whether or not the sample has one.

A sample in which nobody else wrote in anyone's album does not show that nobody ever will. So
wherever a table *can* name someone else, the rules themselves must spare that row:

- A part that names its maker goes with its whole only if that is the person, or nobody.
  `shared = "keep"` does this, with a second rule that makes the maker's row a pointer.
- The foreign key then stops the whole's deletion. Where there is none, the whole is anonymised.
- A machine's turns in a conversation can also be told from people's by their label.
- Where no rule can tell the rows apart, `Questions` asks.
"""

from __future__ import annotations

from collections.abc import Iterator

from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.claims import LOGS, Claims
from delenda.stores.postgres.discovery.inference.parts import Owned, Parts
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role

_PASSING = (*LOGS, Kind.NOTICE, Kind.TRANSIENT)
"""Applications expect these to outlive the rows that they name."""


class Bystanders:
    def __init__(self, references: References, claims: Claims, parts: Parts) -> None:
        self._references, self._claims, self._parts = references, claims, parts

    def makers(self, owned: Owned) -> list[Reference]:
        """The columns that may name someone else, in a row that is taken with its whole."""
        if not owned.wholes or self._references.is_person(owned.table):
            return []
        if self._claims.is_moderation(owned.table) or owned.ways[0].is_owner:
            return [way for way in owned.ways if way.is_owner and way.is_scalar]
        table = owned.table
        if self._claims.kind(table) in LOGS or self._claims.is_junction(table):
            return []
        if all(map(self._parts.is_paperwork, owned.wholes)):
            return []
        persons = [
            e for e in self._references.persons(table) if e.is_scalar and e not in owned.ways
        ]
        return [e for e in self._parts.makers(table) if e in persons] or [
            each
            for each in persons
            if each.role in (Role.AUTHOR, Role.CREATOR) or words.may_be_the_maker(each.column)
        ]

    def can_spare(self, owned: Owned) -> bool:
        """Whether `shared = "keep"` would keep others' parts, and no more than those."""
        makers, wholes = self.makers(owned), owned.wholes
        # A pointer has no `where`, so one type's keys would be taken for another's.
        typed = len(wholes) > 1 and any(way.where for way in wholes)
        joined = all(e.on and e.parent and e.parent.oid in self._parts.owned for e in makers)
        waits = any(self._waits_for(owned, e) for e in self._references.to[owned.table.oid])
        idle = all(self.idle_action(owned, maker) is not None for maker in makers)
        # Whoever is in `scanned_by` may have done it for the person. If the whole stays, no foreign
        # key would stop the request over such a row.
        unnoticed = any(each.role in (Role.INVOLVED, Role.UNKNOWN) for each in makers) and any(
            way.parent and self._parts.owned[way.parent.oid].stays for way in wholes
        )
        return bool(makers) and joined and idle and not (owned.stays or typed or waits or unnoticed)

    def marks(self, owned: Owned) -> dict[str, object]:
        """The `where` that leaves people's rows out of a whole's, if nothing else spares them."""
        owner = owned.ways[0]
        plain = owned.wholes and not any(way.where for way in owned.wholes)
        if not (plain and owner.is_owner) or self.can_spare(owned):
            return {}
        return self._claims.machines(owned.table, all_without=owner.column)

    def idle_action(self, owned: Owned, maker: Reference) -> dict[str, object] | None:
        """What the rule that points to a maker may do, so that it adds nothing to the other rules.

        It selects the person's parts that go anyway, but also those that lie in no whole.
        """
        whole, is_required = owned.wholes[0], self._references.is_required
        if maker in owned.ways or (whole.declared and is_required(whole)):
            return {}
        columns = [link.column for link in (maker, whole) if not is_required(link)]
        return {"clear": columns[:1]} if columns else None

    def _waits_for(self, owned: Owned, link: Reference) -> bool:
        """Whether a row would be kept for one of the person's own, which may be kept in turn."""
        other = self._parts.owned.get(link.table.oid)
        if other is None or not link.declared or link in other.ways:
            return False
        above = other is not owned and self._parts.descends(owned.table, other.table)
        below = self._parts.descends(other.table, owned.table)
        return not above and bool(below or other.shared or self.makers(other))

    def unkeyed(self, owned: Owned) -> Iterator[Reference]:
        """The links by which others' rows may hang from these, with no foreign key to show it."""
        if owned.pointed_to or self._references.is_person(owned.table):
            return
        for link in self._references.to[owned.table.oid]:
            child = self._parts.owned.get(link.table.oid)
            loose = child and not link.declared and self._may_need(link)
            if child and loose and (link not in child.ways or self.makers(child)):
                yield link

    def _may_need(self, link: Reference) -> bool:
        table = link.table
        # `default_views.view_id` is named after its own table by chance.
        by_chance = table is link.parent and words.noun(table.name).endswith(
            words.stem(link.column)
        )
        copy = table.oid in self._references.links.originals
        passing = self._claims.kind(table) in _PASSING
        return not (by_chance or copy or passing or self._is_with_a_machine(link))

    def _is_with_a_machine(self, link: Reference) -> bool:
        """Whether the rows are turns in a conversation that nobody else has a way to join."""
        whole, kind = link.parent, self._claims.kind
        return bool(
            whole
            and kind(whole) is Kind.CONVERSATION
            and self._claims.machines(link.table)
            and all(kind(e.table) is not Kind.MEMBERSHIP for e in self._references.to[whole.oid])
        )
