"""What PostgreSQL's catalog says about some tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from delenda.ledger.database import Connection
from delenda.ledger.sql import identifier, queries
from delenda.stores.postgres.mapping import Relation

SQL = queries(__file__)

# Bits of pg_trigger.tgtype.
BEFORE_ROW, ON_DELETE, ON_UPDATE = 3, 8, 16


class Column(BaseModel):
    type: str
    """Of a domain, the type beneath it."""
    type_schema: str
    is_enum: bool
    is_domain: bool
    not_null: bool
    generated: str
    in_expression_index: bool
    may_update: bool
    collation: str | None
    deterministic: bool


class Pair(NamedTuple):
    own: str
    other: str
    equals: str
    collation: str | None


class ForeignKey(BaseModel):
    name: str
    parent: int
    cascades: bool
    resets: list[str]
    """The columns of ON DELETE SET NULL or SET DEFAULT."""
    pairs: list[Pair]

    @property
    def on(self) -> dict[str, str]:
        return {pair.own: pair.other for pair in self.pairs}

    def joined(self, row: str, parent_row: str) -> str:
        """The condition under which `row` refers to `parent_row`."""
        return " AND ".join(
            f"{parent_row}.{identifier(pair.other)} {pair.equals} {row}.{identifier(pair.own)}"
            + (f" COLLATE {pair.collation}" if pair.collation else "")
            for pair in self.pairs
        )


class Table(BaseModel):
    oid: int
    schema_name: str
    name: str
    kind: str
    parents: list[int]
    hides_rows: bool
    may_select: bool
    may_delete: bool
    may_lock: bool
    guarded: bool
    may_guard: bool
    triggers: list[int]
    """The type of each of the host's own, as pg_trigger.tgtype has it."""
    rules: list[str]
    """UPDATE and DELETE, where a rule rewrites them."""
    references: list[ForeignKey]
    columns: dict[str, Column]
    """Read only for the tables that were asked for by name."""

    @property
    def relation(self) -> Relation:
        return Relation(self.schema_name, self.name)


_TABLES = TypeAdapter(list[Table])


class Catalog:
    def __init__(self, facts: str) -> None:
        self.facts = facts
        self.tables = {table.oid: table for table in _TABLES.validate_json(facts)}
        self.named = {table.relation: table for table in self.tables.values()}
        self._children: dict[int, list[int]] = defaultdict(list)
        for table in self.tables.values():
            for parent in table.parents:
                self._children[parent].append(table.oid)

    def below(self, oid: int) -> set[int]:
        """The table, with its partitions and heirs at any depth."""
        return {oid}.union(*map(self.below, self._children.get(oid, ())))

    def above(self, oid: int) -> set[int]:
        return {oid}.union(*map(self.above, self.tables[oid].parents))

    def kin(self, oid: int) -> set[int]:
        """The tables through which some of this one's rows can be seen."""
        return self.below(oid) | self.above(oid)

    def fires(self, oid: int, bits: int) -> bool:
        """Whether the host has such a trigger on any of this table's rows."""
        kinds = (kind for each in self.below(oid) for kind in self.tables[each].triggers)
        return any(kind & bits == bits for kind in kinds)


async def read_facts(connection: Connection, relations: Collection[Relation]) -> str:
    """As text, so that it is cheap to see that nothing has changed."""
    schemas, names = [r.schema for r in relations], [r.table for r in relations]
    return str(await connection.fetchval(SQL["facts"], schemas, names))


async def read_everything(connection: Connection) -> tuple[Catalog, list[Table]]:
    relations = [Relation(*row) for row in await connection.fetch(SQL["every_table"])]
    catalog = Catalog(await read_facts(connection, relations))
    return catalog, [catalog.named[r] for r in relations if r in catalog.named]
