"""A look at a whole database, for signs of whose its tables' rows are. No value leaves it."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

import asyncpg

from delenda.database.pool import Connection
from delenda.database.sql import identifier, queries
from delenda.stores.postgres.schema.catalog import Catalog, Table, read_everything
from delenda.stores.postgres.schema.naming import plain, type_beside
from delenda.stores.rules.mapping import ColumnPath

SQL = queries(__file__)

# Names are compared by `plain`, so user_id, userId and "USER ID" are one.
SURELY_USER = ("userid", "useruuid")
USER = (*SURELY_USER, "uid", "user")
MAYBE_USER = ("ownerid", "authorid", "customerid", "memberid", "personid", "profileid")
PERSONAL = ("email", "useremail", "emailaddress", "username", "createdby", "senderid")
TENANT = ("tenantid", "tenant", "organizationid", "organisationid", "orgid", "workspaceid")

_SAMPLE = 200
_TOGETHER = 16
"""Queries in one transaction. Its tables cannot be altered meanwhile, so they are few."""
_LAST_PAGES = 16
_NEAR_THE_END = (
    "SELECT format('(%s,0)', greatest(pg_relation_size($1::oid) "
    f"/ current_setting('block_size')::int - {_LAST_PAGES}, 0))::tid"
)
_SPELLED = ("text", "varchar", "citext")
_CLASS = re.compile(r"[A-Za-z][\w:\\./]{0,99}")
_LIMITS = "SET LOCAL statement_timeout = '10s'; SET LOCAL lock_timeout = '1s'"
_FRAMEWORKS = {
    "langgraph": [
        ("checkpoints", {"thread_id", "checkpoint_ns", "metadata"}),
        ("checkpoint_(blobs|writes)", {"thread_id", "checkpoint_ns", "blob"}),
        ("store", {"prefix", "key", "value"}),
    ],
    "mem0": [(".*", {"id", "vector", "payload"})],
    "langchain": [("langchain_pg_embedding", {"cmetadata", "collection_id"})],
    "llamaindex": [("data_.*", {"metadata_", "node_id", "embedding"})],
    "openai_agents": [("agent_sessions", {"session_id"}), (".*", {"session_id", "message_data"})],
}


@dataclass(frozen=True)
class Index:
    relation: int
    method: str
    is_primary: bool
    partial: bool
    keys: list[str]
    """Each a column's name, or the text of an expression."""
    bytewise: bool


@dataclass(frozen=True)
class TypedKey:
    """A polymorphic key, with the types that its table's first and last rows have."""

    column: str
    type_column: str
    labels: list[str]


@dataclass(frozen=True)
class Survey:
    catalog: Catalog
    tables: list[Table]
    indexes: dict[int, list[Index]]
    json_keys: dict[int, list[ColumnPath]]
    """Those found in each table's first rows."""
    sources: dict[int, list[int]]
    """The tables that each materialised view reads."""
    types: dict[int, list[TypedKey]]

    def places(self, table: Table, names: Collection[str]) -> list[ColumnPath]:
        """The columns, and then the JSON keys, that go by one of these names."""
        columns = [ColumnPath(column=name) for name in table.columns if plain(name) in names]
        return columns + [p for p in self.json_keys.get(table.oid, ()) if plain(p.key[0]) in names]

    def primary_key(self, table: Table) -> list[str]:
        return next((i.keys for i in self.indexes.get(table.oid, ()) if i.is_primary), [])


def framework(table: Table) -> str | None:
    """The preset whose library makes tables like this one."""
    for preset, shapes in _FRAMEWORKS.items():
        for name, columns in shapes:
            if re.fullmatch(name, table.name) and columns <= set(table.columns):
                return preset
    return None


async def take_survey(connection: Connection) -> Survey:
    catalog, tables = await read_everything(connection)
    indexes: dict[int, list[Index]] = {}
    for row in await connection.fetch(SQL["indexes"], list(catalog.tables)):
        indexes.setdefault(row["relation"], []).append(Index(**row))
    keys = await _json_keys(connection, tables)
    sources = {row[0]: row[1] for row in await connection.fetch(SQL["derived"])}
    types = {table.oid: await _typed_keys(connection, table) for table in tables}
    return Survey(catalog, tables, indexes, keys, sources, types)


async def briefly(
    connection: Connection, sql: str, *arguments: object
) -> list[asyncpg.Record] | None:
    """The rows of a query over the host's data, or None if it fails or takes too long."""
    try:
        async with connection.transaction(readonly=True):
            await connection.execute(_LIMITS)
            return await connection.fetch(sql, *arguments)
    except asyncpg.PostgresError:
        if connection.is_closed():
            raise
        return None


async def briefly_each(
    connection: Connection, queries: Sequence[str]
) -> list[list[asyncpg.Record]]:
    """The rows of each query, or none. Several share a transaction, which saves round trips.

    That transaction waits for no lock, or it could deadlock with a migration. If it fails, its
    remaining queries are run one by one.
    """
    found: list[list[asyncpg.Record]] = []
    for start in range(0, len(queries), _TOGETHER):
        some = queries[start : start + _TOGETHER]
        with suppress(asyncpg.PostgresError):
            async with connection.transaction(readonly=True):
                await connection.execute(f"{_LIMITS}; SET LOCAL lock_timeout = '1ms'")
                for sql in some:
                    found.append(await connection.fetch(sql))
        found += [await briefly(connection, sql) or [] for sql in some[len(found) - start :]]
    return found


async def _typed_keys(connection: Connection, table: Table) -> list[TypedKey]:
    """The last rows are read too, as that is where a type that is new will be."""
    found = []
    for name in table.columns if table.may_select and table.kind in "rp" else ():
        kind = type_beside(table, name)
        if kind and (table.columns[kind].is_enum or table.columns[kind].type in _SPELLED):
            labels = f"SELECT {identifier(kind)}::text FROM {table.sql}"
            rows = await briefly(
                connection,
                f"({labels} LIMIT {_SAMPLE}) UNION ({labels} WHERE ctid >= ({_NEAR_THE_END}) "
                f"LIMIT {_SAMPLE * _LAST_PAGES}) ORDER BY 1",
                table.oid,
            )
            usable = [label for (label,) in rows or () if label and _CLASS.fullmatch(label)]
            found.append(TypedKey(name, kind, usable))
    return found


async def _json_keys(connection: Connection, tables: list[Table]) -> dict[int, list[ColumnPath]]:
    wanted = {
        (table.oid, name): f"SELECT DISTINCT {kind}_object_keys(document) "
        f"FROM (SELECT {identifier(name)} FROM {table.sql} LIMIT {_SAMPLE}) AS s (document) "
        f"WHERE {kind}_typeof(document) = 'object' ORDER BY 1"
        for table in tables
        for name, column in table.columns.items()
        if (kind := column.type) in ("json", "jsonb") and table.may_select and table.kind != "f"
    }
    found: dict[int, list[ColumnPath]] = {table.oid: [] for table in tables}
    results = await briefly_each(connection, list(wanted.values()))
    for (oid, name), rows in zip(wanted, results, strict=True):
        usable = (key for (key,) in rows if key.strip() and key.isprintable())
        found[oid] += [ColumnPath(column=name, key=(key,)) for key in usable]
    return found
