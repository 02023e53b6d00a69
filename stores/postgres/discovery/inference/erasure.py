"""What to write over the columns of a row that stays, so that its constraints still hold."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from datetime import date

from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import JSON, TEXT, Evidence, parsed
from delenda.stores.postgres.discovery.inference.people import People, holds_emails
from delenda.stores.postgres.discovery.inference.person_references import References
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.discovery.inference.vocabulary import Kind, Role
from delenda.stores.postgres.schema.catalog import ON_UPDATE, Table
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.rules.mapping import UNIQUE

_UNIQUE_LENGTH = 20
_EMPTY = {"inet": "0.0.0.0", "cidr": "0.0.0.0/32", "bytea": "", "hstore": "", "tsvector": ""}
_OPAQUE = ("xml", "vector", "halfvec", "point", "geometry", "geography", "macaddr", "oid")
_RIGHTS = "active enabled admin superuser superadmin staff moderator"
_ABOUT_SOMEONE = f"{words.NAME} {words.USERNAME} {words.EMAIL} {words.PHONE} avatar avatarurl"
_ONE_OF = re.compile(r"= ANY \(+ARRAY\[")


class Erasure:
    def __init__(self, evidence: Evidence, people: People | None, references: References) -> None:
        self._evidence, self._people, self._references = evidence, people, references

    def over(self, table: Table, columns: Iterable[str]) -> tuple[dict[str, object], list[str]]:
        """The `clear` and `set` for these columns, and the columns that can take neither."""
        clear, replace, stuck = [], {}, []
        for name in dict.fromkeys(columns):
            if self._evidence.nullable(table, name) and table.columns[name].type != "bool":
                clear.append(name)
            elif (value := self._replacement(table, name)) is not None:
                replace[name] = value
            else:
                stuck.append(name)
        return {key: value for key, value in (("clear", clear), ("set", replace)) if value}, stuck

    def content(self, table: Table, *, of_person: bool) -> list[str]:
        """The columns that may say something of a row's owner: all text that is no key or label."""
        references, kept = self._references, {*self._evidence.survey.primary_key(table)}
        for link in references.of[table.oid]:
            # A file's name says something too, and without a constraint it can be written over.
            file = link.parent and words.kind_of(link.parent.name) is Kind.FILE
            if file and not (link.declared or words.names_an_id(link.column)):
                continue
            if link.is_scalar and not link.identifier:
                kept |= {link.column, *link.on, *link.where}
        own = self._people.identifiers.values() if self._people and of_person else ()
        kept |= {c for link in references.to[table.oid] for c in link.on.values() if c not in own}
        kept |= {c for key in table.references for c in key.on}
        if self._people and table is self._people.table:
            kept.add(self._people.key)
        return [
            name
            for name, column in table.columns.items()
            if name not in kept
            and not column.generated
            and self._says_something(table, name, of_person)
        ]

    def answers(self, table: Table, owners: Collection[Reference]) -> set[str]:
        """The columns that someone else wrote, as `response` beside `responded_by` shows."""
        others = [e.column for e in self._references.persons(table) if e not in owners]
        return {
            name
            for root in words.ANSWERING.split()
            if any(plain(column).startswith(root) for column in others)
            if not words.noun(table.name).startswith(root)
            for name in table.columns
            if plain(name).startswith(root)
        }

    def snapshots(self, link: Reference) -> list[str]:
        """The columns that hold a copy of the row referred to, as `key_data` beside `key_id`."""
        word = words.stem(link.column)
        return [
            name
            for name in self.content(link.table, of_person=False)
            if word and plain(name).startswith(word)
            if words.is_one_of(plain(name).removeprefix(word), words.SNAPSHOT)
        ]

    def _says_something(self, table: Table, name: str, of_person: bool) -> bool:
        column = table.columns[name]
        if column.type == "bool":
            # An account that stays must let nobody in.
            return of_person and plain(name).removeprefix("is") in _RIGHTS.split()
        elsewhere = (
            of_person and words.names_an_id(name) and words.role_of(name, ()) is Role.FOREIGN
        )
        if elsewhere or words.ends_in(name, words.PERSONAL_NUMBER):
            return True
        if column.type == "tsvector":  # A trigger of the host's writes it anew from the rest.
            return not self._evidence.survey.catalog.fires(table.oid, ON_UPDATE)
        if (column.element or column.type) not in (*TEXT, *JSON, *_EMPTY, *_OPAQUE):
            return False
        checks = self._evidence.constraints(table, "check", name)
        if any(len(c.columns) == 1 and _ONE_OF.search(c.definition) for c in checks):
            return False
        books = any(
            words.kind_of(part) is Kind.MONEY for part in (table.name, *table.name.split("_"))
        )
        label = words.ends_in(name, words.LABEL) or (books and words.ends_in(name, words.TRADE))
        spoken = any(" " in value for value in self._evidence.values(table.oid, name))
        # An ID at another service is the person's, where the row is.
        return not (label and not (of_person and spoken)) and (
            of_person or not words.ends_in(name, "id")
        )

    def companions(self, mention: Reference) -> list[str]:
        """The columns that copy something of the person whom a row mentions."""
        table = mention.table
        prefix = re.sub("(user)?(email(address)?|name)?$", "", words.stem(mention.column), count=1)
        prefix = prefix or ("" if mention.identifier else words.stem(mention.column))
        kind = words.kind_of(table.name)
        acts = kind in (Kind.AUDIT, Kind.LOG) and mention.role in (
            Role.USER,
            Role.ACTOR,
            Role.CREATOR,
        )
        named_itself = not prefix and kind in (Kind.ORGANISATION, Kind.WORK)
        return self.snapshots(mention) + [
            name
            for name in self.content(table, of_person=False)
            if name != mention.column
            if (acts and words.ends_in(name, words.CIRCUMSTANCE))
            or (
                not named_itself
                and plain(name).startswith(prefix)
                and words.is_one_of(
                    re.sub("^user(?=.{5})", "", plain(name).removeprefix(prefix)),
                    f"{_ABOUT_SOMEONE} {words.CIRCUMSTANCE}",
                )
            )
            or self._copies(mention, name, kind in (Kind.AUDIT, Kind.LOG, Kind.NOTICE))
        ]

    def _copies(self, mention: Reference, column: str, inside: bool) -> bool:
        """Whether the sample has the mentioned person's name there, which `redact` would leave."""
        people, cells, hits = self._people, 0, 0
        for row in self._evidence.rows[mention.table.oid] if people and mention.place else ():
            person = people and people.who(row.get(mention.column, ""), mention.identifier)
            if person and column in row:
                cell, cells = row[column].casefold(), cells + 1
                hits += cell in person.spellings or (inside and person.is_named_in(cell))
        return hits > 0 and 2 * hits >= cells

    def _replacement(self, table: Table, name: str) -> object:
        column, values = table.columns[name], self._evidence.values(table.oid, name)
        unique = bool(self._evidence.constraints(table, "unique", name))
        if column.generated:
            return None
        if column.type in TEXT:
            room = column.max_length or 1000
            fitting = (
                text
                for text in self._texts(table, name, unique)
                if len(text.replace(UNIQUE, "0" * _UNIQUE_LENGTH)) <= room
            )
            return next(fitting, None)
        if unique:
            return UNIQUE if column.type == "uuid" else None
        if column.element or (column.type in JSON and values and values[0].startswith("[")):
            return []
        if column.type in ("date", "timestamp", "timestamptz"):
            return date(1900, 1, 1)
        if column.type.startswith(("int", "float", "numeric")):
            return 0
        return (
            {}
            if column.type in JSON
            else False
            if column.type == "bool"
            else _EMPTY.get(column.type)
        )

    def _texts(self, table: Table, name: str, unique: bool) -> list[str]:
        """The texts that suit a column, best first."""
        values = self._evidence.values(table.oid, name)
        if words.ends_in(name, words.EMAIL) or holds_emails(self._evidence, table, name):
            return [f"{UNIQUE}@deleted.invalid", UNIQUE]
        if words.ends_in(name, words.SECRET):
            return [f"!{UNIQUE}", "!"]  # No hash starts so, and Django reads it as "no password".
        people = self._people
        identifies = people and table is people.table and name in people.identifiers.values()
        if unique or identifies or words.ends_in(name, words.USERNAME):
            return [f"deleted_{UNIQUE}", UNIQUE, *([] if unique else [""])]
        if default := self._evidence.defaults.get((table.oid, name)):
            return [default]  # The application is known to accept it.
        if values and all(parsed(value) is not None for value in values):
            return ["[]" if values[0].startswith("[") else "{}"]
        if words.ends_in(name, f"{words.NAME} title {words.BODY}"):
            return ["Deleted", ""]
        checked = self._evidence.constraints(table, "check", name)
        return ["deleted", ""] if checked or words.surely_a_person(name, ()) else [""]
