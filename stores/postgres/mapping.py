"""How the configuration says whose a table's rows are. Nothing here asks the database."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    StrictBool,
    StringConstraints,
    field_validator,
    model_validator,
)

from delenda.ledger.sql import identifier
from delenda.model.config import Section
from delenda.model.owners import OWNER_FIELDS, OwnerField, Owners
from delenda.stores.postgres.patterns import IdPattern


def _printable(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("must not be blank, or contain an invisible character")
    return text


Name = Annotated[str, AfterValidator(_printable)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


class Place(Section):
    """A column, or a key inside a JSON column. A list of keys is a path."""

    column: Name
    key: tuple[Name, ...] = Field(default=(), min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _column_alone(cls, value: object) -> object:
        if isinstance(value, str):
            return {"column": value}
        if not isinstance(value, dict | Place):
            raise ValueError('give a column\'s name, or { column = "…", key = "…" }')
        return value

    @field_validator("key", mode="before")
    @classmethod
    def _key_alone(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Via(Section):
    table: Name
    on: dict[Name, Name] = Field(min_length=1)
    """This table's columns, each with the parent's column that it equals."""


class TableSettings(Section):
    tenant: Place | None = None
    user: Place | None = None
    thread: Place | None = None
    source: Place | None = None
    via: Via | None = None
    clear: tuple[Name, ...] = Field(default=(), min_length=1)
    keep: Reason | None = None
    any_tenant: StrictBool = False
    allow_cascade: StrictBool = False
    """A foreign key may take this table's rows although they are someone else's."""

    @property
    def places(self) -> dict[OwnerField, Place]:
        return {name: place for name in OWNER_FIELDS if (place := getattr(self, name))}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.keep and (self.clear or self.allow_cascade):
            raise ValueError("keep leaves the table alone, so it takes no clear or allow_cascade")
        if len(set(self.places.values())) < len(self.places):
            raise ValueError("two of the owner's fields name the same column")
        return self


@dataclass(frozen=True, order=True)
class Relation:
    schema: str
    table: str

    @classmethod
    def parse(cls, name: str) -> Relation:
        schema, dot, table = name.partition(".")
        return cls(schema, table) if dot else cls("public", name)

    @property
    def sql(self) -> str:
        return identifier(self.schema, self.table)

    def __str__(self) -> str:
        plain = self.schema == "public" and "." not in self.table
        return self.table if plain else f"{self.schema}.{self.table}"


@dataclass(frozen=True, eq=False)
class TableMapping:
    """One way in which a table's rows have an owner. A preset may give a table several."""

    name: str
    relation: Relation
    places: Mapping[OwnerField, Place] = field(default_factory=dict)
    pattern: IdPattern | None = None
    """If given, every place is the one column that holds this pattern."""
    parent: TableMapping | None = None
    on: Mapping[str, str] = field(default_factory=dict)
    action: Literal["delete", "clear", "keep", "lookup"] = "delete"
    """`lookup` is guarded and names owners; its rows go through another mapping of the table."""
    clear: tuple[str, ...] = ()
    reason: str = ""
    any_tenant: bool = False
    allow_cascade: bool = False
    optional: bool = False
    """The framework creates this table only when it is first needed."""
    may_omit: frozenset[OwnerField] = frozenset()
    """Fields that the framework can leave out of a row that does have an owner."""
    may_precede_parent: bool = False
    """The framework may write a row here before the first row of its parent."""

    @property
    def purged(self) -> bool:
        return self.action in ("delete", "clear")

    @property
    def lineage(self) -> list[TableMapping]:
        """This mapping, then each of its parents."""
        return [self, *(self.parent.lineage if self.parent else ())]

    def holds(self, name: OwnerField, column: str) -> bool:
        """Whether the column's value is that field's ID, here or by way of a parent's key."""
        if self.parent and column in self.on and self.parent.holds(name, self.on[column]):
            return True
        return self.pattern is None and self.places.get(name) == Place(column=column)

    @property
    def fields(self) -> list[OwnerField]:
        """Its own and its parents'. A kept table may have none."""
        return [name for mapping in self.lineage for name in mapping.places]

    @cached_property
    def owners(self) -> Owners:
        return Owners.of(self.fields, any_tenant=self.lineage[-1].any_tenant)


def map_tables(tables: Mapping[str, TableSettings]) -> dict[Relation, TableMapping]:
    """Tie each table to its parents. Raises ValueError, for a validator to report."""
    names: dict[Relation, str] = {}
    for name in tables:
        if (other := names.setdefault(Relation.parse(name), name)) != name:
            raise ValueError(f"tables.{other} and tables.{name} are the same table")
    mapped: dict[Relation, TableMapping] = {}

    def visit(relation: Relation, below: tuple[Relation, ...]) -> TableMapping:
        if relation not in mapped:
            name = names[relation]
            table, parent = tables[name], None
            if table.via:
                above = Relation.parse(table.via.table)
                if above not in names:
                    raise ValueError(f"tables.{name}.via names {above}, which is not mapped")
                if above in (*below, relation):
                    raise ValueError(f"tables.{name}.via leads in a circle, never to an owner")
                parent = visit(above, (*below, relation))
            try:
                mapped[relation] = map_table(name, table, parent)
            except ValueError as error:
                raise ValueError(f"tables.{name}: {error}") from None
        return mapped[relation]

    return {relation: visit(relation, ()) for relation in names}


def map_table(name: str, table: TableSettings, parent: TableMapping | None) -> TableMapping:
    places, on = table.places, table.via.on if table.via else {}
    if parent:
        if not (parent.places or parent.parent):
            raise ValueError(f"its parent {parent.name} does not say whose its rows are")
        for own, place in table.places.items():
            if place.column in on and parent.places.get(own) == Place(column=on[place.column]):
                del places[own]  # The key says the same.
            elif own in parent.owners.fields:
                raise ValueError(f"its {own} comes from {parent.name}; remove it here")
        if "tenant" in places or (table.any_tenant and not parent.owners.any_tenant):
            raise ValueError(f"set the tenant or any_tenant on {parent.lineage[-1].name}, not here")
    mapping = TableMapping(
        name=name,
        relation=Relation.parse(name),
        places=places,
        parent=parent,
        on=on,
        action="keep" if table.keep else "clear" if table.clear else "delete",
        clear=tuple(dict.fromkeys(table.clear)),
        reason=table.keep or "",
        any_tenant=table.any_tenant,
        allow_cascade=table.allow_cascade,
    )
    if not table.keep or places or parent:
        mapping.owners  # noqa: B018 - raises if the fields name nobody
    return mapping
