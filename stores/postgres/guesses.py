"""Whose each table's rows are, guessed from names and foreign keys."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from delenda.stores.postgres import survey as clues
from delenda.stores.postgres.catalog import Table
from delenda.stores.postgres.mapping import Place
from delenda.stores.postgres.spelling import type_of
from delenda.stores.postgres.survey import Survey, framework, plain

_USERS = ("users", "user", "authuser", "appuser", "appusers")
_PEOPLE = ("customers", "people", "profiles", "members")
_TENANTS = ("tenants", "tenant", "organizations", "organisations", "orgs", "workspaces")
_THREADS = ("conversations", "conversation", "threads", "thread", "chats", "chat")
_THREAD_IDS = ("threadid", "conversationid", "chatid")
_AUTHORS = ("createdby", "senderid")
_BOOKKEEPING = re.compile(r".*migrations?|alembic_version|flyway_schema_history")
_OWNER_COLUMN = {"langgraph": "metadata", "langchain": "cmetadata", "llamaindex": "metadata_"}


@dataclass
class Entry:
    """A section of the file. With a `doubt`, it is commented out."""

    values: dict[str, object] = field(default_factory=dict)
    doubt: str = ""
    remark: str = ""
    fields: frozenset[str] = frozenset()
    """The owner's fields that it has, by itself or through its parents."""


class Guesses:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        tables = [t for t in survey.tables if not t.parents and not _BOOKKEEPING.fullmatch(t.name)]
        own = [t for t in tables if not framework(t) and t.name != "store_vectors"]
        self._plain = [t for t in own if t.kind in "rp" and "." not in t.schema_name]
        self._people = (
            self._named(_USERS) or self._referred(clues.SURELY_USER) or self._other_people()
        )
        self._threads = self._named(_THREADS)
        # Two such names in one schema are two levels, and only one of them is the tenant.
        seen = Counter(_word(p) for t in tables for p in survey.places(t, clues.TENANT))
        self._tenant_words = [word for word in clues.TENANT if word in seen][:1]
        alike = [name for name in _TENANTS for word in self._tenant_words if name[:3] == word[:3]]
        self._tenants = self._named(alike) or self._referred(self._tenant_words)
        self._placed: dict[int, Entry] = {}
        self._doubted: dict[int, Entry] = {}
        for settle in (False, True):
            while sum(self._place(t, settle) for t in self._plain if t.oid not in self._placed):
                pass
        while sum(self._follow(t) for t in self._plain):
            pass
        self.tables = {
            str(t.relation): self._placed.get(t.oid) or self._doubted.get(t.oid) or self._unknown(t)
            for t in own
        }
        self.presets: dict[str, Entry] = {}
        for table in tables:
            if preset := framework(table):
                self._preset(preset, table)

    def _named(self, names: Sequence[str]) -> Table | None:
        found = (t for name in names for t in self._plain if plain(t.name) == name)
        return next((table for table in found if self._identity(table)), None)

    def _referred(self, words: Sequence[str]) -> Table | None:
        """The table whose own ID most columns of these names hold, whatever it is called."""
        homes = {t.oid: t for t in self._plain if not self._survey.places(t, words)}
        counts = Counter(
            key.parent
            for table in self._plain
            for key in table.references
            for own, other in key.on.items()
            if plain(own) in words
            and key.parent in homes
            and self._identity(homes[key.parent]) == [Place(column=other)]
        )
        return homes[counts.most_common(1)[0][0]] if counts else None

    def _other_people(self) -> Table | None:
        """Customers and the like are the users only if every user ID refers to one."""
        people = self._named(_PEOPLE)
        agreed = people and all(
            any(key.parent == people.oid and place.column in key.on for key in table.references)
            for table in self._survey.tables
            for place in self._survey.places(table, clues.USER)
        )
        return people if agreed else None

    def _identity(self, table: Table) -> list[Place]:
        key = [c for c in self._survey.primary_key(table) if plain(c) not in clues.TENANT]
        key = key or self._survey.primary_key(table)
        return [Place(column=key[0])] if len(key) == 1 else []

    def _user_key(self, people: Table) -> list[Place]:
        """The column that other tables' user IDs hold. More than one if that cannot be told."""
        referred = {
            other
            for table in self._plain
            for key in table.references
            for own, other in key.on.items()
            if key.parent == people.oid and plain(own) in clues.SURELY_USER
        }
        if len(referred) == 1:
            return [Place(column=referred.pop())]
        named = [] if referred else self._survey.places(people, clues.SURELY_USER)
        return list(dict.fromkeys([*self._identity(people), *(p for p in named if not p.key)]))

    def _own_places(self, table: Table) -> dict[str, list[Place]]:
        """Leaves out a column that seems to hold another kind of ID."""
        places = {
            name: found
            for name, found in self._named_places(table).items()
            if len(found) > 1 or self._holds(name, table, found[0])
        }
        if "user" not in places or places.get("thread") == places["user"]:
            places.pop("thread", None)
        return places

    def _holds(self, name: str, table: Table, place: Place) -> bool:
        """Whether this is the same kind of ID as other tables' `name`, by where its keys lead."""
        home = {"tenant": self._tenants, "user": self._people, "thread": self._threads}[name]
        reached, ends = [(table, place)], []
        for each, own in reached:
            above = [
                (parent, Place(column=key.on[own.column]))
                for key in each.references
                if each is not home and own.column in key.on and key.parent != each.oid
                if (parent := self._survey.catalog.tables.get(key.parent)) and parent.columns
            ]
            for step in above:
                if step not in reached:
                    reached.append(step)
            ends += [] if above else [(each, own)]
        return any(self._is_source(name, home, *end) for end in ends or reached)

    def _is_source(self, name: str, home: Table | None, table: Table, place: Place) -> bool:
        named = self._named_places(table).get(name)
        if named and place not in named:
            return False
        # Two tables may count from 1, but their UUIDs never meet.
        if table is home or table.columns[place.column].type == "uuid":
            return True
        if named:
            return name != "user" or not self._has_other_users(table)
        return home is None

    def _has_other_users(self, table: Table) -> bool:
        """A user_type may say whose ID a row holds, and a schema may have users of its own."""
        if self._survey.places(table, ("usertype",)):
            return True
        schemas = {each.schema_name for each in self._plain if plain(each.name) in _USERS}
        return self._people is not None and table.schema_name in schemas - {
            self._people.schema_name
        }

    def _named_places(self, table: Table) -> dict[str, list[Place]]:
        places = self._survey.places
        candidates = [*places(table, (*clues.USER, *clues.MAYBE_USER)), *self._identity(table)]
        to_people = [p for p in dict.fromkeys(candidates) if p.column in self._to_people(table)]
        found = {
            "tenant": places(table, self._tenant_words)[:1],
            "user": places(table, clues.SURELY_USER)[:1] or to_people,
            "thread": places(table, _THREAD_IDS)[:1],
        }
        if table is self._people:
            found["user"] = self._user_key(table)
        if table is self._threads:
            found["thread"] = self._identity(table)
        if table is self._tenants:
            found = {"tenant": self._identity(table), "user": [], "thread": []}
        if not found["user"]:
            del found["thread"]
        return {name: own for name, each in found.items() if (own := _usable(table, each))}

    def _to_people(self, table: Table) -> list[str]:
        """The columns that refer to a user, leaving aside the tenant's part of the key."""
        return [
            column
            for key in table.references
            if self._people and key.parent == self._people.oid
            for column in key.on
            if plain(column) not in clues.TENANT
        ]

    def _place(self, table: Table, settle: bool) -> bool:
        """Until `settle`, wait for a parent that may yet turn out to know the user."""
        places = self._own_places(table)
        values: dict[str, object] = {name: found[0] for name, found in places.items()}
        parents = self._parents(table, places)
        if len(places.get("user", ())) > 1:
            columns = " and ".join(place.column for place in places["user"])
            return self._doubt(table, values, f"Both {columns} name a user. Whose is a row?")
        named = self._named_places(table).get("user")
        if named and "user" not in places and not any("user" in f for _, f, _ in parents):
            doubt = f"Its {named[0].column} may hold the ID of another kind of user."
            return self._doubt(table, {**values, "user": named[0]}, doubt)
        if "user" in places and ("tenant" in places or not self._tenant_words):
            entry = Entry(values, remark=self._replies(table, places), fields=frozenset(places))
        elif len(parents) > 1:
            names = " or ".join(str(via["table"]) for via, _, _ in parents)
            return self._doubt(table, {"via": parents[0][0]}, f"Its owner may be that of {names}.")
        elif parents and ("user" in parents[0][1] or "user" in places or settle):
            via, fields, doubt = parents[0]
            own = {name: place for name, place in values.items() if name not in fields}
            if doubt:
                return self._doubt(table, {**own, "via": via}, doubt)
            entry = Entry({**own, "via": via}, fields=fields | set(own))
        elif "user" in places:
            doubt = "It has a user but no tenant. This is right only if user IDs are unique."
            return self._doubt(table, {**values, "any_tenant": True}, doubt)
        elif "tenant" in places and settle:
            remark = "Deleted only with the whole tenant."
            entry = Entry(values, remark=remark, fields=frozenset(places))
        else:
            return False
        self._placed[table.oid] = entry
        return True

    def _replies(self, table: Table, places: Mapping[str, list[Place]]) -> str:
        user = places["user"][0].column
        if "thread" not in places or table is self._threads or table.columns[user].not_null:
            return ""
        return "Rows that name no user, such as an assistant's, are missed. For those, use via."

    def _parents(
        self, table: Table, places: Mapping[str, list[Place]]
    ) -> list[tuple[dict[str, object], frozenset[str], str]]:
        """The likeliest paths to an owner, each with the fields that it gives and any doubt."""
        users = {place.column for place in self._named_places(table).get("user", ())}
        outlives = "Its foreign key lets it outlive that row, so it may only mention it."
        links = []
        for key in table.references:
            mention = key.resets and not users & set(key.on)
            links.append((key.parent, key.on, key.cascades, outlives if mention else ""))
        if self._threads and not any(link[0] == self._threads.oid for link in links):
            links += [
                (self._threads.oid, {place.column: self._identity(self._threads)[0].column}, False,
                 "Guessed from the column's name: there is no foreign key.")
                for place in self._survey.places(table, _THREAD_IDS)
                if not place.key
            ]  # fmt: skip
        others = self._survey.places(table, (*clues.MAYBE_USER, *_AUTHORS))
        involved = [*self._to_people(table), *(place.column for place in others if not place.key)]
        ranked = []
        for oid, on, cascades, doubt in links:
            if oid not in self._placed or not all(type_of(table.columns[c]) for c in on):
                continue
            fields = self._placed[oid].fields
            # An approver or an assignee does not own the row, and nor does a reply's thread.
            to_people = self._people is not None and oid == self._people.oid
            if "user" in fields and (to_people or users) and not users & set(on):
                continue
            if "user" not in fields and "tenant" in places:
                continue
            if "user" in fields and not users and (named := [c for c in involved if c not in on]):
                doubt = doubt or f"Its {named[0]} may be another user. Whose is a row?"
            via: dict[str, object] = {"table": str(self._survey.catalog.tables[oid].relation)}
            ranked.append(
                (("user" in fields, not doubt, cascades), ({**via, "on": on}, fields, doubt))
            )
        best = max((rank for rank, _ in ranked), default=None)
        return [path for rank, path in ranked if rank == best]

    def _doubt(self, table: Table, values: dict[str, object], doubt: str) -> bool:
        self._doubted[table.oid] = Entry(values, doubt)
        return False

    def _follow(self, table: Table) -> bool:
        """The child of a doubtful table is doubtful too, rather than nobody's."""
        if table.oid not in self._placed and table.oid not in self._doubted:
            for key in table.references:
                if key.parent in self._doubted and key.parent not in self._placed:
                    parent = str(self._survey.catalog.tables[key.parent].relation)
                    via = {"table": parent, "on": key.on}
                    self._doubt(table, {"via": via}, f"It refers to {parent}. Map that first.")
                    return True
        return False

    def _unknown(self, table: Table) -> Entry:
        if table.kind == "m":
            return Entry({"keep": "refreshed daily"}, "A materialised view: only a refresh helps.")
        signs = self._survey.places(table, (*clues.USER, *clues.MAYBE_USER, *clues.PERSONAL))
        signs += [Place(column=column) for column in self._to_people(table)]
        if signs:
            return Entry({"user": signs[0]}, "This may name its owner, or only someone involved.")
        return Entry({"keep": "holds no personal data"}, "No sign of an owner.")

    def _preset(self, preset: str, table: Table) -> None:
        entry = self.presets.setdefault(preset, Entry())
        if table.schema_name != "public":
            entry.values["schema"] = table.schema_name
        if preset == "openai_agents":
            entry.values["session_id"] = "{user}:{thread}"
            entry.doubt = (
                "Sessions name no user. Give the pattern of their IDs, or the table that does: "
                'via = { table = "conversations", on = { session_id = "id" } }'
            )
        elif table.name == "store" and preset == "langgraph":
            self.tables[str(table.relation)] = Entry(
                {"keep": "holds no personal data"},
                'LangGraph\'s store. Give its preset namespaces = ["memories.{user}"], or:',
            )
        elif _OWNER_COLUMN.get(preset, "payload") in table.columns:
            if preset == "mem0" and not table.name.endswith("_entities"):
                entry.values.setdefault("collection", table.name)
            if preset == "llamaindex":
                names = entry.values.setdefault("table_names", [])
                assert isinstance(names, list)
                names.append(table.name.removeprefix("data_"))
            for name, words in (("tenant", self._tenant_words), ("user", clues.SURELY_USER)):
                for place in self._survey.places(table, words):
                    if place.key and place.column == _OWNER_COLUMN.get(preset, "payload"):
                        entry.values.setdefault(name, place.key[0])
            self._settle_preset(preset, entry)
        if preset == "langgraph" and "user" not in entry.values:
            entry.doubt = "It has no checkpoints. Give the namespaces of its store."

    def _settle_preset(self, preset: str, entry: Entry) -> None:
        entry.doubt = ""
        if "user" not in entry.values:
            entry.values["user"] = "user_id"
            if preset != "mem0":
                entry.remark = "No user's ID was found in its metadata. Is this its key?"
        if self._tenant_words and "tenant" not in entry.values:
            entry.values["any_tenant"] = True
            entry.doubt = "It records no tenant. This is right only if user IDs are unique."
        elif "tenant" in entry.values:
            entry.values.pop("any_tenant", None)


def _usable(table: Table, places: list[Place]) -> list[Place]:
    types = (type_of(table.columns[place.column]) for place in places)
    return [p for p, type_ in zip(places, types, strict=True) if p.key or (type_ and type_.owns)]


def _word(place: Place) -> str:
    return plain(place.key[0] if place.key else place.column)
