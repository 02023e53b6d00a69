"""Which of a table's references to people, if any, makes a row that person's own.

Everyone else whom a row names is only mentioned in it. The doubt always goes that way, since a
mention costs nobody a row.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import (
    JSON,
    TEXT,
    Evidence,
    leaves,
    parsed,
)
from delenda.stores.postgres.discovery.inference.people import URL, UUID, People, identity
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.rules.mapping import ColumnPath

SHAREABLE = (Kind.ORGANISATION, Kind.WORK)
LOGS = (Kind.AUDIT, Kind.LOG)

_PRIVATE = ("private", "personal")
_TIMES = ("date", "timestamp", "timestamptz")
_ORDER = (Role.USER, Role.AUTHOR, Role.OWNER, Role.COUNTERPART)
_ORDERS = {
    Kind.UTTERANCE: (Role.AUTHOR, Role.USER, Role.OWNER, Role.ACTOR, Role.CREATOR),
    Kind.NOTICE: (Role.USER, Role.COUNTERPART, Role.OWNER, Role.SUBJECT),
    Kind.INVITATION: (Role.COUNTERPART, Role.USER),
    Kind.AUDIT: (Role.SUBJECT, Role.COUNTERPART, Role.USER),
    Kind.LOG: (Role.SUBJECT, Role.COUNTERPART, Role.USER, Role.OWNER, Role.ACTOR),
    Kind.WORK: (Role.USER, Role.OWNER, Role.AUTHOR),
    Kind.ORGANISATION: (),
}


@dataclass
class Claim:
    owners: list[Reference] = field(default_factory=list)
    """Any one of them makes a row the person's."""
    where: dict[str, object] = field(default_factory=dict)
    """Only the rows that are marked so."""
    unsure: list[Reference] = field(default_factory=list)
    """Each may own its rows or only be mentioned in them, and nothing shows which."""


class Claims:
    def __init__(self, evidence: Evidence, people: People | None, references: References) -> None:
        self._evidence, self._people, self._references = evidence, people, references
        self._common: dict[int, bool] = {}

    def kind(self, table: Table) -> Kind:
        """A history table holds what its original does, and `user_teams` holds no teams."""
        kind = words.kind_of(self._references.links.originals.get(table.oid, table).name)
        links = self._references.of[table.oid]
        has_user = any(link.role is Role.USER for link in links)
        if words.noun(table.name) == "account" and not (
            has_user or self._references.is_person(table)
        ):
            return Kind.ORGANISATION
        # A report that has no title is a complaint, and no piece of work.
        titled = any(words.is_one_of(name, "name title") for name in table.columns)
        if words.noun(table.name).endswith("report") and not titled and self._gives_reason(table):
            return Kind.UTTERANCE
        if kind is Kind.OTHER and has_user and self._joins_people(table):
            return Kind.MEMBERSHIP
        if kind not in SHAREABLE or not has_user:
            return kind
        joined = (words.stem(e.column) for e in links if not e.role and e.parent is not table)
        piece = "title" in map(plain, table.columns) and kind is Kind.WORK  # As a subtask is.
        if not piece and any(word and words.noun(table.name).endswith(word) for word in joined):
            return Kind.MEMBERSHIP
        people = self._people
        return Kind.OTHER if people and self.is_named_after(table, people.table) else kind

    def _joins_people(self, table: Table) -> bool:
        """Whether it is called after the two tables that it joins, as `team_user_rel` is."""
        name = re.sub("(rel|relation|link|map|mapping|xref)$", "", words.noun(table.name))
        person = words.noun(self._people.table.name) if self._people else "user"
        return name != words.noun(table.name) and any(
            name in (whole + person, person + whole)
            for link in self._references.of[table.oid]
            if link.parent and not link.role and (whole := words.noun(link.parent.name))
        )

    def _gives_reason(self, table: Table) -> bool:
        return any(words.is_one_of(name, "reason details comment") for name in table.columns)

    def holds_other_people(self, table: Table) -> bool:
        return self._people is not None and table in self._people.others

    def has_body(self, table: Table) -> bool:
        return any(
            column.type in (*TEXT, *JSON) and words.is_one_of(name, words.BODY)
            for name, column in table.columns.items()
        )

    def is_moderation(self, table: Table) -> bool:
        """Whether its rows record what a moderator did, and are none of their own settings."""
        kinds = (Kind.OTHER, Kind.UTTERANCE, *LOGS)
        own = words.noun(table.name).endswith(tuple(words.BULK.split())) or any(
            each.role is Role.OWNER for each in self._references.persons(table)
        )
        return words.is_moderation(table.name) and self.kind(table) in kinds and not own

    def is_junction(self, table: Table, besides: Collection[str] = ()) -> bool:
        """Whether its rows hold nothing but references, and nothing refers to them."""
        keys = {identity(self._evidence, table), *besides}
        for each in self._references.of[table.oid]:
            keys |= {*each.on, *each.where}
        return not self._references.to[table.oid] and all(
            name in keys or column.type in _TIMES for name, column in table.columns.items()
        )

    def machines(self, table: Table, all_without: str | None = None) -> dict[str, object]:
        """The `where` that selects a machine's turns in a conversation, if the table has such.

        It must select every sampled row that has no value in the column `all_without`.
        """
        known, rows = words.MACHINES.split(), self._evidence.rows[table.oid]
        unsigned = [row for row in rows if all_without and all_without not in row]
        for name, column in table.columns.items():
            if words.ends_in(name, "role type kind sender"):
                labels = self._evidence.enum(table, name) or self._evidence.values(table.oid, name)
                found = [label for label in labels if label.lower() in known]
                complete = all(row.get(name) in found for row in unsigned)
                if complete and any(label.lower() in known[:2] for label in found):
                    unseen = known if column.type in TEXT else []
                    return {name: list(dict.fromkeys([*found, *unseen]))}
        return {}

    def leads_to_a_copy(self, link: Reference, owner: Reference) -> bool:
        """Whether a row has a twin in its table, such as a published one, filed under its key."""
        table, evidence = link.table, self._evidence
        if link.parent is not table or link.role:
            return False
        key, rows = link.on[link.column], evidence.rows[table.oid]
        originals = {row[link.column]: row.get(key, "") for row in rows if link.column in row}
        pairs = [(originals[row[key]], row) for row in rows if row.get(key) in originals]
        return bool(pairs) and all(
            UUID.fullmatch(original) and original in twin.get(owner.column, "")
            for original, twin in pairs
        )

    def is_named_after(self, table: Table, parent: Table) -> bool:
        """Whether it is called as `order_items` is after `orders`."""
        return table is not parent and plain(table.name).startswith(words.noun(parent.name))

    async def of(self, table: Table) -> Claim:
        people, references = self._people, self._references
        if people and table is people.table:
            place = ColumnPath(column=people.key)
            return Claim([Reference(table, people.key, None, role=Role.USER, place=place)])
        if tie := references.profiles.get(table.oid):
            return Claim([next((e for e in references.persons(table) if e.on == tie.on), tie)])
        persons = references.persons(table)
        by_id = [e for e in persons if e.is_scalar and (e.declared or e.identifier in (None, URL))]
        addressed = [e for e in persons if e.is_scalar and e not in by_id and e.role is Role.USER]
        kind = self.kind(table)
        signs_in = any(words.ends_in(name, words.SECRET) for name in table.columns)
        if addressed and signs_in and not by_id and self._references.to[table.oid]:
            return Claim(unsure=addressed[:1])
        if kind is Kind.INVITATION and addressed:
            return Claim([*addressed, *(e for e in by_id if e.role is Role.COUNTERPART)])
        if by_id and self.is_moderation(table):
            return self._moderated(table, by_id)
        claim = await self._by_id(table, by_id)
        grants = kind is Kind.MEMBERSHIP and {each.role for each in by_id} == {Role.UNKNOWN}
        if grants and len(by_id) > 1 and not claim.owners:
            return Claim(unsure=[*by_id, *addressed])  # It may be either side's, or both's.
        if claim.owners or claim.unsure or kind in SHAREABLE:
            # A guest's order has an address and no user, and so has a token for signing up.
            optional = all(not table.columns[each.column].not_null for each in claim.owners)
            if optional and claim.owners and not claim.where:
                claim.owners += [e for e in addressed if self._names_a_guest(e, claim.owners[0])]
            return claim
        if kind in LOGS and self._records_acts(table, by_id):
            addressed = []
        return Claim(addressed or self._by_key(table, persons))

    def _moderated(self, table: Table, persons: list[Reference]) -> Claim:
        """An entry is its subject's, never the moderator's. A plain `user_id` may be either."""
        users = [each for each in persons if each.role is Role.USER]
        if subjects := [each for each in persons if each.role in (Role.SUBJECT, Role.COUNTERPART)]:
            return Claim(subjects)
        objects = any(not link.role for link in self._references.of[table.oid])
        punished = words.is_sanction(table.name) and not words.sanctions_things(table.name)
        if len(users) == 1 and (len(persons) > 1 or punished):
            return Claim(users)
        # A text may be the user's own, which a filter caught.
        quotes = any(words.ends_in(name, f"{words.BODY} input prompt") for name in table.columns)
        acts = self.kind(table) in LOGS and objects and not quotes
        return Claim(unsure=[] if acts else users)

    def _names_a_guest(self, address: Reference, owner: Reference) -> bool:
        """Whether an address stands in for the owner, and is no recipient's, as in a gift."""
        people, kind = self._people, self.kind(owner.table)
        if people is None or kind in (*SHAREABLE, *LOGS):
            return False
        rows = self._evidence.rows[owner.table.oid]
        addressed = [row for row in rows if address.column in row]
        pairs = [
            (row[owner.column], people.who(row[address.column], address.identifier))
            for row in addressed
            if owner.column in row
        ]
        if kind in (Kind.MONEY, Kind.TRANSIENT):
            return all(person is None or person.id == id_ for id_, person in pairs)
        # Elsewhere the sample must show both kinds of row, and no owner with another address.
        both = len(pairs) < len(addressed) and any(owner.column in row for row in rows)
        return both and all(person and person.id == id_ for id_, person in pairs)

    async def _by_id(self, table: Table, persons: list[Reference]) -> Claim:
        kind, junction = self.kind(table), self.is_junction(table)
        sides = [each for each in persons if self._is_side(each)]
        only_people = len(persons) == len(self._references.of[table.oid])
        if len(sides) > 1 and (kind is Kind.TIE or (junction and only_people)):
            return Claim(sides)
        order: tuple[Role, ...] = _ORDERS.get(kind, _ORDER)
        if kind in LOGS and self._records_acts(table, persons):
            order = (Role.SUBJECT, Role.COUNTERPART)
        elif kind not in (Kind.UTTERANCE, *SHAREABLE):
            order = (*order, Role.SUBJECT)
        for role in order:
            found = [each for each in persons if each.role is role]
            # `user_id` says more than `customer_id` beside it.
            found = [each for each in found if words.stem(each.column) == "user"] or found
            if len(found) == 1 or (found and len({each.column for each in found}) == 1):
                claim = self._weigh(table, found[0], persons)
                private = Claim() if claim.owners else await self._private(table, found)
                return private if private.owners else claim
            if found:
                return Claim()
        if len(persons) == 1 and kind not in (*SHAREABLE, Kind.AUDIT):
            claim = self._weigh_the_only(table, persons[0], junction)
            if claim.owners or claim.unsure:
                return claim
        return await self._private(table, [each for each in persons if each.role is Role.CREATOR])

    def _is_side(self, person: Reference) -> bool:
        """A tie always has its two sides. Someone whom only some rows name acted on it later."""
        persons, is_required = self._references.persons(person.table), self._references.is_required
        if person.role is Role.UNKNOWN and not is_required(person):
            return len(persons) == 2 and not any(map(is_required, persons))
        return person.role not in (Role.INVOLVED, Role.CREATOR)

    def _weigh(self, table: Table, owner: Reference, persons: list[Reference]) -> Claim:
        """Whether the likeliest person owns the row, or only looks after it for others."""
        kind, role = self.kind(table), owner.role
        if kind is Kind.UTTERANCE:
            # In a CMS, whoever created a post did it for the site.
            staff = words.stem(owner.column).endswith("by") and words.noun(table.name).endswith(
                "post"
            )
            return Claim([] if staff else [owner])
        if self._is_a_piece_of_common_work(table) or self._lists_its_members(table):
            return Claim()
        assigned = any(words.stem(each.column).startswith("assign") for each in persons)
        common = assigned or self._is_common(table)
        if kind is Kind.WORK and (common or owner.resets):
            if role is not Role.USER or owner.resets or assigned:
                return Claim()
            return Claim([owner]) if owner.cascades else Claim(unsure=[owner])
        if role is Role.OWNER and (owner.resets or (common and not owner.cascades)):
            return Claim()
        if role is Role.USER and owner.resets and common and self._is_equipment(table):
            return Claim()
        if role is Role.AUTHOR and (owner.resets or common) and not self.has_body(table):
            return Claim([owner] if owner.cascades else [])
        return Claim([owner])

    def _lists_its_members(self, table: Table) -> bool:
        """Whether it is, say, a group with `member_ids`, which is theirs as much as its maker's."""
        return words.ends_in(words.noun(table.name), "group channel room") and any(
            each.place and each.place.each and not each.place.key
            for each in self._references.persons(table)
        )

    def _is_a_piece_of_common_work(self, table: Table) -> bool:
        """Whether it is, say, a subtask or a task's file, in a project that has members."""

        def is_piece_of(whole: Table) -> bool:
            if self.kind(table) is Kind.FILE:
                # What is sent with a ticket that is in no project is the sender's.
                return self.is_named_after(table, whole) and self._is_common(whole)
            return words.noun(table.name).endswith(f"sub{words.noun(whole.name)}")

        return any(
            link.parent
            and self._references.is_required(link)
            and self.kind(link.parent) is Kind.WORK
            and is_piece_of(link.parent)
            and self._holds_common_things(link.parent)
            for link in self._references.of[table.oid]
        )

    def _is_equipment(self, table: Table) -> bool:
        """Whether its rows may be things, such as a domain, that neither quote nor describe one."""
        personal = f"firstname lastname {words.EMAIL} {words.PERSONAL_NUMBER} {words.CIRCUMSTANCE}"
        return self.kind(table) in (Kind.OTHER, Kind.FILE) and not (
            self.has_body(table) or any(words.ends_in(name, personal) for name in table.columns)
        )

    def _weigh_the_only(self, table: Table, person: Reference, junction: bool) -> Claim:
        """A row's one person, whose role does not say that it is theirs."""
        kind, required = self.kind(table), table.columns[person.column].not_null
        by = words.stem(person.column).endswith("by")
        if person.resets or (kind is Kind.LOG and person.role is not Role.UNKNOWN):
            return Claim()
        if kind in (Kind.UTTERANCE, Kind.MEMBERSHIP) and junction:
            return Claim([person])
        if (junction and required and not by) or words.noun(table.name).endswith("session"):
            return Claim([person])
        if person.role is Role.UNKNOWN and required:
            one_each = self._evidence.is_unique(table, person.column)
            return Claim([person]) if person.cascades or one_each else Claim(unsure=[person])
        return Claim()

    async def _private(self, table: Table, makers: list[Reference]) -> Claim:
        """What someone made is theirs where the row says that it is for nobody else."""
        if len(makers) != 1 or self.kind(table) not in (Kind.CONVERSATION, Kind.WORK, Kind.OTHER):
            return Claim()
        for name, column in table.columns.items():
            if column.type == "bool" and plain(name).removeprefix("is") == "personal":
                return Claim(makers, {name: True})
            if (column.is_enum or column.type in TEXT) and words.ends_in(
                name, "visibility scope privacy access"
            ):
                labels = self._evidence.enum(table, name) or await self._evidence.labels(
                    table, name
                )
                # A private project is one for its members.
                meant = _PRIVATE[self.kind(table) is Kind.WORK :]
                if marks := [label for label in labels if label.lower() in meant]:
                    return Claim(makers, {name: marks[0] if len(marks) == 1 else marks})
        return Claim()

    def _is_common(self, table: Table) -> bool:
        """Whether each row lies in an organisation, or in a project that is no one person's."""
        if table.oid not in self._common:
            self._common[table.oid] = False
            # A polymorphic owner is a person in some rows, and an organisation only in the rest.
            either = {e.column for e in self._references.persons(table) if e.where and e.is_owner}
            named = [c for c in table.columns.keys() - either if self._evidence.is_filled(table, c)]
            self._common[table.oid] = any(
                words.names_an_id(name)
                and words.kind_of(words.stem(name) or "-") is Kind.ORGANISATION
                for name in named
            ) or any(
                link.parent
                and not link.role
                and link.column in named
                and self._holds_common_things(link.parent)
                for link in self._references.of[table.oid]
            )
        return self._common[table.oid]

    def _holds_common_things(self, table: Table) -> bool:
        roles = {each.role for each in self._references.persons(table)}
        has_members = any(
            self.kind(link.table) is Kind.MEMBERSHIP and self._references.persons(link.table)
            for link in self._references.to[table.oid]
        )
        lookup = words.noun(table.name).endswith(("category", "tag", "label", "template"))
        return self.kind(table) is Kind.ORGANISATION or (
            self.kind(table) is Kind.WORK
            and not lookup
            and (self._is_common(table) or has_members or not roles & {Role.USER, Role.OWNER})
        )

    def _records_acts(self, table: Table, persons: list[Reference]) -> bool:
        """Whether a log's user is who acted on something else, and not who the entry is about."""
        links = self._references.of[table.oid]
        people = self._people
        about_people = people and self.is_named_after(table, people.table)
        has_actor = any(each.role in (Role.ACTOR, Role.CREATOR, Role.INVOLVED) for each in persons)
        has_user = any(each.role is Role.USER for each in persons)
        if any(oid == table.oid for oid, _ in self._references.links.pairs):
            return True
        if any(e.parent and not e.role and self.is_named_after(table, e.parent) for e in links):
            return True
        if has_user and (has_actor or about_people):
            return False
        return self.kind(table) is Kind.AUDIT or any(e.role is Role.COUNTERPART for e in persons)

    def _by_key(self, table: Table, persons: list[Reference]) -> list[Reference]:
        """A JSON key owns only a row that is a document and little else."""
        kind = self.kind(table)
        keys = [each for each in persons if each.place and each.place.key and not each.place.each]
        if self._references.to[table.oid] and kind is not Kind.TRANSIENT:
            return []
        if kind not in (*LOGS, Kind.TRANSIENT):
            keys = [each for each in keys if each.place and len(each.place.key) == 1]
        elif kind in LOGS and any(each.is_scalar for each in persons):
            keys = [each for each in keys if not self._is_one_of_several(each)]
        subjects = [each for each in keys if each.role in (Role.USER, Role.COUNTERPART)]
        actors = [each for each in keys if each.role is Role.ACTOR and kind in LOGS]
        if any(self._differ(table, actor, subject) for actor in actors for subject in subjects):
            return subjects
        return [*subjects, *actors] if kind in LOGS else subjects[:1]

    def _is_one_of_several(self, key: Reference) -> bool:
        """Whether an entry lists other objects beside the person, so that it is not about them."""
        path = key.place.key if key.place else ()
        for cell in self._evidence.values(key.table.oid, key.column):
            nested = [found for found, _ in leaves(parsed(cell)) if len(found) > 1]
            if path in nested and any(found[0] != path[0] for found in nested):
                return True
        return False

    def _differ(self, table: Table, *keys: Reference) -> bool:
        """Whether a sampled row names two people under these keys."""
        people = self._people
        for row in self._evidence.rows[table.oid]:
            named = {
                value
                for key in keys
                if key.column in row and key.place
                for path, value in leaves(parsed(row[key.column]))
                if path == key.place.key and people and people.who(value)
            }
            if len(named) > 1:
                return True
        return False
