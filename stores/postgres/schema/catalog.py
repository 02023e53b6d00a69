"""What PostgreSQL's catalog says about some tables: columns, keys, triggers and privileges.

One query returns it all as JSON text (`read_facts`), which `Catalog` parses. A step can then see
that no table was altered under it by comparing two strings.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from delenda.database.pool import Connection
from delenda.database.sql import identifier, queries
from delenda.stores.rules.mapping import TableName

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
    declared: str
    """The type as a cast names it, such as `character varying(30)`."""
    max_length: int | None
    unique: bool
    """A unique index is on this column alone, and covers every row."""
    element: str | None
    """Of an array, the type of its elements."""

    @property
    def base(self) -> str:
        """The type beneath any domain, as SQL, with no limit that a cast would cut a value to."""
        return identifier(self.type_schema, self.type)


class Pair(NamedTuple):
    """One column of a foreign key, with the parent's column and how the two are compared."""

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
    stops: bool
    """A referring row fails its parent's delete: NO ACTION, RESTRICT, or SET NULL on NOT NULL."""
    deferred: bool
    nullable: list[str]
    """Its columns that may be NULL."""

    @cached_property
    def on(self) -> dict[str, str]:
        return {pair.own: pair.other for pair in self.pairs}

    def joined(self, row: str, parent_row: str) -> str:
        """Build the condition under which `row` refers to `parent_row`.

        p."id" OPERATOR(pg_catalog.=) c."chat_id"
        """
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
    may_refresh: bool
    populated: bool
    triggers: list[int]
    """The type of each of the host's own, as pg_trigger.tgtype has it."""
    rules: list[str]
    """UPDATE and DELETE, where a rule rewrites them."""
    references: list[ForeignKey]
    columns: dict[str, Column]
    """Read only for the tables that were asked for by name."""

    @property
    def relation(self) -> TableName:
        return TableName(self.schema_name, self.name)

    @property
    def sql(self) -> str:
        return quoted(self.relation)


def quoted(name: TableName) -> str:
    """The table's name as SQL: `"public"."messages"`. Key spaces hash this text."""
    return identifier(name.schema, name.table)


_TABLES = TypeAdapter(list[Table])


class Catalog:
    """Tables by OID and by name, with their partitions and inheritance children (heirs)."""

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
        """The table, with all that it is a partition or an heir of."""
        return {oid}.union(*map(self.above, self.tables[oid].parents))

    def kin(self, oid: int) -> set[int]:
        """The tables through which some of this one's rows can be seen."""
        return self.below(oid) | self.above(oid)

    def fires(self, oid: int, bits: int) -> bool:
        """Say whether a host's trigger with these `tgtype` bits fires on the table's rows."""
        kinds = (kind for each in self.below(oid) for kind in self.tables[each].triggers)
        return any(kind & bits == bits for kind in kinds)


async def read_facts(connection: Connection, relations: Collection[TableName]) -> str:
    """Read the facts for a `Catalog`, as text, so that it is cheap to see that none has changed."""
    schemas, names = [r.schema for r in relations], [r.table for r in relations]
    return str(await connection.fetchval(SQL["facts"], schemas, names))


class CatalogWatch:
    """The catalog of some tables, read again only when PostgreSQL's own has changed."""

    def __init__(self, relations: Collection[TableName]) -> None:
        self._relations = relations
        self._latest: tuple[str | None, Catalog] = None, Catalog("[]")

    async def read(self, connection: Connection) -> Catalog:
        """Always asks the database. The same object comes back while its facts are the same."""
        known, catalog = self._latest
        names = [relation.table for relation in self._relations]
        # The version is read first, so that a change in between shows the next time.
        version = await connection.fetchval(SQL["version"], list(catalog.tables), names)
        if version != known:
            facts, asked = await read_facts(connection, self._relations), catalog.tables.keys()
            catalog = self._latest[1] if facts == self._latest[1].facts else Catalog(facts)
            version = version if catalog.tables.keys() == asked else None
            self._latest = version, catalog
        return catalog


async def read_everything(connection: Connection) -> tuple[Catalog, list[Table]]:
    """Read the catalog for the whole database, and list the host's tables."""
    relations = [TableName(*row) for row in await connection.fetch(SQL["every_table"])]
    catalog = Catalog(await read_facts(connection, relations))
    return catalog, [catalog.named[r] for r in relations if r in catalog.named]
