"""Writes what was inferred as rules: one for whose a table's rows are, and one for each mention.

What the database does not show becomes a question. Where a person's rows can be selected, it is a
`block` rule, which stops only the requests that it concerns. Where they cannot, the table is left
without a rule, and the coverage check stops them all.
"""

from __future__ import annotations

from collections.abc import Collection

from delenda.stores.postgres.discovery.blind_spots import file_columns, opaque_session
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.erasure import Erasure
from delenda.stores.postgres.discovery.inference.evidence import TEXT, Evidence
from delenda.stores.postgres.discovery.inference.ownership import Ownership
from delenda.stores.postgres.discovery.inference.parts import Owned
from delenda.stores.postgres.discovery.inference.people import People, identity
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.questions import Questions
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.sections import RuleDraft, SectionDraft, StoreDraft
from delenda.stores.postgres.discovery.inference.tenancy import Tenancy
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.id_types import type_of
from delenda.stores.postgres.schema.naming import plain

Values = dict[str, object]

LEADS_TO = "leads only to an anonymised row of "

_THREAD_IDS = ("threadid", "conversationid", "chatid")


class Drafter:
    def __init__(
        self,
        evidence: Evidence,
        people: People | None,
        references: References,
        ownership: Ownership,
        questions: Questions,
        tenancy: Tenancy,
    ) -> None:
        self._evidence, self._people, self._references = evidence, people, references
        self._ownership, self._questions, self._tenancy = ownership, questions, tenancy
        self._erasure, self._quotes = Erasure(evidence, people, references), questions.quotes
        self._draft = StoreDraft()

    async def draft(self, tables: Collection[Table]) -> StoreDraft:
        for table in tables:
            self._draft.tables[str(table.relation)] = await self._section(table)
        if self._people and (question := self._questions.for_everyone(tables)):
            accounts = self._ownership.owned[self._people.table.oid]
            section = self._draft.tables[str(accounts.table.relation)]
            section.also.append(self._block(accounts.ways[0], question))
        # Such a rule would stop a whole tenant's deletion too.
        for table in tables if self._people and not self._tenancy.words else ():
            await self._wait_for_workspace(table)
        self._give_tenants_their_parts(tables)
        self._draft.person = self._person()
        return self._draft

    async def _wait_for_workspace(self, table: Table) -> None:
        """Block the request of whoever is alone in a workspace that no rule takes."""
        members = self._ownership.workspaces.memberships(table)
        # Where there are memberships, a key in the person's own row is only their default.
        for member in sorted(members, key=lambda e: self._references.is_account(e.table))[:1]:
            if self._owned(member.table) and (found := await self._only_member(table, member)):
                ruled, selector = found
                question = self._ask(self._questions.for_the_only_member(table, ruled))
                rule = RuleDraft(selector | {"shared": "keep", "block": question})
                self._draft.tables[str(ruled.relation)].also.append(rule)

    async def _only_member(self, table: Table, member: Reference) -> tuple[Table, Values] | None:
        """A table and a selector for rows that a fellow member's would point to."""
        workspaces, name = self._ownership.workspaces, str(member.table.relation)
        if owned := self._owned(table):
            if not workspaces.personal(table):
                return None
            if (where := await workspaces.unmarked(table, owned.where)) is None:
                return None
            ruled, on = table, dict(member.reversed().on)
        else:
            where = workspaces.in_charge(member)
            if where is None and all(map(self._owned, workspaces.contents(table))):
                return None
            ruled, on = member.table, {member.column: member.column}
        selector: Values = {"via": {"table": name, "on": on}}
        return ruled, selector | ({"where": where} if where else {})

    def _ask(self, question: str) -> str:
        self._draft.questions.append(question)
        return question

    def _person(self) -> RuleDraft | None:
        if (people := self._people) is None:
            return None
        places: dict[str, list[object]] = {n: [column] for n, column in people.identifiers.items()}
        for table, column, _ in people.addresses:
            if self._owned(table):
                places.setdefault("email", []).append(
                    {"table": str(table.relation), "column": column}
                )
        values: Values = {"table": str(people.table.relation)}
        if places:
            values["identifiers"] = {n: e if len(e) > 1 else e[0] for n, e in places.items()}
        others = " and ".join(str(table.relation) for table in people.others[:3])
        return RuleDraft(
            values, others and f"There are people in {others} too. For those, use init --people."
        )

    async def _section(self, table: Table) -> SectionDraft:
        ownership = self._ownership
        owned, section = ownership.owned.get(table.oid), SectionDraft()
        if owned:
            first, *further = self._own_rules(owned)
            section = SectionDraft(first.values, first.remark, also=further)
        elif doubt := self._doubt(table):
            return doubt
        elif place := self._tenancy.place(table):
            section = SectionDraft({"tenant": place}, "Deleted only with the whole tenant.")
        if not owned and (state := opaque_session(table)):
            self._ask(
                f"Does {table.relation}.{state} hold encoded sessions? No rule can tell whose they "
                "are. Give the table a user's column, or say under allow when they expire."
            )
        questions = await self._questions.of(table)
        section.also += [self._block(link, question) for link, question in questions.items()]
        spared = owned.wholes if owned and ownership.bystanders.can_spare(owned) else []
        for link in self._references.of[table.oid]:
            owns_all = owned and not owned.in_part and link in owned.ways and link not in spared
            if not (owns_all or link in questions):
                rules = (await self._mention(link, section), self._name_beside(link))
                section.also += filter(None, rules)
        section.redact(self._quotes.anywhere(table), self._tenancy.scope(table))
        for (oid, column), why in self._references.foreign.items():
            if oid == table.oid:
                section.allow[column] = f"not taken for a person's ID, as {why}"
        return section

    def _block(self, link: Reference, question: str) -> RuleDraft:
        return RuleDraft(self._selector(link) | {"block": self._ask(question)})

    def _doubt(self, table: Table) -> SectionDraft | None:
        if table.oid not in self._references.doubts:
            return None
        column, why = self._references.doubts[table.oid]
        question = f"Whose ID is in {table.relation}.{column}? Nothing was mapped, as {why}."
        return SectionDraft(
            self._tenancy.scope(table) | {"user": column}, doubt=self._ask(question)
        )

    def _selector(self, link: Reference, *, joined: bool = False) -> Values:
        """Select by the value itself where that needs no join, and otherwise by the parent."""
        scope = self._tenancy.scope(link.table)
        # The person's row knows the tenant that this one lacks.
        joined |= "any_tenant" in scope and bool(link.on and self._owned(link.parent))
        if link.place and not (joined and link.parent):
            selector = scope | {"user": link.place}
        else:
            assert link.parent is not None
            selector = {"via": {"table": str(link.parent.relation), "on": dict(link.on)}}
        return selector | ({"where": dict(link.where)} if link.where else {})

    def _owned(self, table: Table | None) -> Owned | None:
        return self._ownership.owned.get(table.oid) if table else None

    def _own_rules(self, owned: Owned) -> list[RuleDraft]:
        """The section's rule, and one under `also` for each further way to the owner."""
        first, *further = self._selectors(owned)
        if thread := self._thread(owned):
            first["thread"] = thread
        action = self._action(owned)
        if "keep" in action:
            return [RuleDraft(first | action)]
        action = ({"shared": "keep"} if owned.shared else {}) | action
        followed = any(
            way.parent is owned.table and not way.place
            for other in self._ownership.owned.values()
            for way in other.ways
        )
        rules = [first | action]
        # Without `owns`, a part would count as another's use of its whole, and keep it.
        owns = followed or any(
            self._may_be_kept(way.parent) for way in owned.ways[1:] if not way.role
        )
        rules += [each | ({"owns": True} if owns else {}) | action for each in further]
        rules += [self._selector(way) | action for way in self._ownership.copies(owned)]
        # A rule takes the large objects of one column.
        objects = [name for name, column in owned.table.columns.items() if column.type == "oid"]
        rules = [
            rule | {"objects": {"column": name}} for name in objects for rule in rules
        ] or rules
        self._ask_about_files(owned.table)
        first_rule = RuleDraft(rules[0], self._remark(owned))
        return [first_rule, *map(RuleDraft, rules[1:]), *self._pointers_to_makers(owned)]

    def _may_be_kept(self, table: Table | None) -> bool:
        owned = self._owned(table)
        return owned is not None and (owned.shared or self._ownership.bystanders.can_spare(owned))

    def _pointers_to_makers(self, owned: Owned) -> list[RuleDraft]:
        """The rules by which `shared = "keep"` spares a part that someone else made."""
        bystanders, rules = self._ownership.bystanders, []
        for maker in bystanders.makers(owned) if bystanders.can_spare(owned) else ():
            values = self._selector(maker, joined=True) | {"shared": "keep"}
            if where := owned.wholes[0].where:
                values["where"] = {**maker.where, **where}
            remark = f"With this, a row whose {maker.column} is someone else is spared."
            rules.append(RuleDraft(values | (bystanders.idle_action(owned, maker) or {}), remark))
        return rules

    def _selectors(self, owned: Owned) -> list[Values]:
        """One for each way, except that plain columns go together in one list."""
        marks = {"where": owned.where} if owned.where else {}
        spared = owned.wholes if self._ownership.bystanders.can_spare(owned) else []
        machines = self._ownership.bystanders.marks(owned)
        selectors = [
            self._selector(way, joined=owned.shared)
            | marks
            | ({"where": machines} if machines and way in owned.wholes else {})
            | ({"shared": "keep"} if way in spared else {})
            for way in owned.ways
        ]
        direct = [each for each in selectors if "user" in each and "where" not in each]
        if len(direct) < 2:
            return selectors
        merged = direct[0] | {"user": [each["user"] for each in direct]}
        return [merged, *(each for each in selectors if each not in direct)]

    def _remark(self, owned: Owned) -> str:
        if owned.stays:
            return f"Anonymised and not deleted, since {owned.stays}."
        if others := self._ownership.shared.get(owned.table.oid):
            return f"A row stays while another's points to it, as in {others[0].table.relation}."
        return "Only the rows that are marked as one person's." if owned.where else ""

    def _thread(self, owned: Owned) -> str | None:
        table, first = owned.table, owned.ways[0]
        if (
            (owned.stays and not owned.unkeyed)
            or owned.shared
            or len(owned.ways) > 1
            or not first.place
            or first.identifier
        ):
            return None
        if words.noun(table.name) in ("conversation", "thread", "chat"):
            column = identity(self._evidence, table)
        else:
            column = next((name for name in table.columns if plain(name) in _THREAD_IDS), None)
        type_ = type_of(table.columns[column]) if column else None
        return column if type_ and type_.owns and column != first.column else None

    def _action(self, owned: Owned) -> Values:
        if not owned.stays:
            return {}
        table, is_person = owned.table, self._references.is_person(owned.table)
        answers = set() if is_person else self._erasure.answers(table, owned.ways)
        columns = [c for c in self._erasure.content(table, of_person=is_person) if c not in answers]
        for link in self._references.of[table.oid]:
            parent = self._owned(link.parent)
            if link.is_scalar and not self._references.is_required(link):
                # The row's tie to the person is cut, and theirs to what goes unless it is shared.
                ties = link in owned.ways and (link.role or not (parent and parent.stays))
                cut = owned.shared or (is_person and not (parent and parent.stays))
                holds = parent and parent.shared and cut
                columns += [link.column] if ties or holds else []
            elif link in owned.ways and link.is_scalar and not (parent and parent.stays):
                columns.append(link.column)
        action, stuck = self._erasure.over(table, columns)
        left = f"; {', '.join(stuck)} could not be erased" if stuck else ""
        if stuck:
            self._ask(f"No value was found to fit {table.relation}.{stuck[0]}. Give it one in set.")
        if not action:
            return {"keep": f"kept as they are, since {owned.stays}{left}"}
        return action | {"reason": f"anonymised, since {owned.stays}{left}"}

    def _ask_about_files(self, table: Table) -> None:
        for name in file_columns(table)[:1]:
            self._ask(
                f"Does {table.relation}.{name} name a file? No rule deletes the file. For a "
                f'bucket, add objects = {{ column = "{name}", store = "…" }}.'
            )

    async def _mention(self, link: Reference, section: SectionDraft) -> RuleDraft | None:
        table, parent = link.table, self._owned(link.parent)
        if not link.role:
            # A foreign key keeps a shared row. A part is no such pointer, nor is a loose link.
            keeps = parent and parent.shared and link.declared and not self._ownership.is_way(link)
            goes = parent and not (parent.stays or parent.pointed_to or keeps)
            return await self._pointer(link) if goes else None
        if link.place and link.place.each:
            return RuleDraft(self._selector(link) | {"remove": [link.column]})
        if not (link.is_scalar and (link.place or parent)) or self._is_the_owner(link):
            return None
        if link.identifier and link.declared and self._references.is_required(link):
            question = (
                f"{table.relation}.{link.column} must hold someone's {link.identifier}. Whose "
                "should it be, once they are gone? Give its rule set in place of block."
            )
            return self._block(link, question)
        columns = self._erasure.companions(link)
        loose_text = not link.declared and table.columns[link.column].type in TEXT
        if link.identifier or loose_text or not self._references.is_required(link):
            columns.insert(0, link.column)
        elif link.parent:
            section.allow[link.column] = f"{LEADS_TO}{link.parent.relation}"
        action, _ = self._erasure.over(table, columns)
        return RuleDraft(self._selector(link) | action) if action else None

    def _name_beside(self, link: Reference) -> RuleDraft | None:
        """The rule for texts that give the name of the person whom their row mentions."""
        columns = self._quotes.naming(link)
        erased = self._erasure.companions(link) if columns and link.is_scalar else []
        if columns := [name for name in columns if name not in erased]:
            return RuleDraft(self._selector(link) | {"redact": columns, "distinctive_only": True})
        return None

    def _is_the_owner(self, link: Reference) -> bool:
        """Whether an address is, in all sampled rows that have one, that of the row's owner."""
        owned, people = self._ownership.owned.get(link.table.oid), self._people
        if not (link.identifier and owned and people and owned.ways[0].role):
            return False
        rows = [row for row in self._evidence.rows[link.table.oid] if link.column in row]
        return bool(rows) and all(
            (person := people.who(row[link.column], link.identifier))
            and person.id == row.get(owned.ways[0].column)
            for row in rows
        )

    def _cut(self, link: Reference) -> Values:
        return self._erasure.over(link.table, [link.column, *self._erasure.snapshots(link)])[0]

    async def _pointer(self, link: Reference) -> RuleDraft | None:
        """The rule for rows that point to a deleted row, and may not go with it."""
        assert link.parent is not None
        child, required = self._owned(link.table), self._references.is_required(link)
        keyed = link.declared and not self._ownership.is_way(link)
        if child and keyed and not child.stays and link.table is not link.parent:
            tally = await self._ownership.tally(link)
            if not tally.other and (tally.same or link.cascades):
                return None  # They go by their own rule. Another's would block on the foreign key.
        if not required:
            return RuleDraft(self._selector(link) | self._cut(link))
        question = (
            f"Are the rows of {link.table.relation} part of the row of {link.parent.relation} that "
            f"{link.column} names? If so, remove block from their rule; if not, keep that row."
        )
        return None if child else self._block(link, question)

    def _give_tenants_their_parts(self, tables: Collection[Table]) -> None:
        """Map the tables that hang from a tenant's rows, so that the whole tenant can go."""
        sections = {table.oid: self._draft.tables[str(table.relation)] for table in tables}
        placed = {oid for oid, s in sections.items() if s.values.keys() == {"tenant"} and s.is_live}
        while parts := {
            table.oid: link
            for table in tables
            for link in self._references.of[table.oid]
            if not (sections[table.oid].values or sections[table.oid].doubt)
            if link.declared and link.parent and link.parent.oid in placed and not link.resets
        }:
            for oid, link in parts.items():
                sections[oid].values = self._selector(link)
                sections[oid].remark = "Deleted only with the whole tenant."
            placed |= parts.keys()
