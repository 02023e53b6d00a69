"""Reads a whole database once, and reports each cell that holds one of some tokens.

All tables are read under one snapshot, as a dump is, so a row that moves is still seen. Unlike a
dump, the scan keeps no lock: it reads a slice of a table's pages inside a savepoint, and rolling
that back releases the table. A migration therefore waits for one slice at most, and so do the
writers that queue behind it.

The price is that a table can be rewritten under the scan (`TRUNCATE`, `VACUUM FULL`, `REFRESH`,
some `ALTER`s), after which it would look empty to the snapshot. Each slice checks that the table's
file is still the snapshot's. If not, the table is read again under a new snapshot.
"""

from __future__ import annotations

import struct
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from uuid import UUID

import asyncpg

from delenda.database.pool import Connection, Database
from delenda.database.sql import identifier, queries
from delenda.model.codes import Code
from delenda.stores.base import StoreUnavailable
from delenda.stores.postgres.search.sieve import Sieve, cells
from delenda.stores.postgres.settings import OUR_SCHEMAS
from delenda.stores.rules.encodings import django_session
from delenda.stores.rules.mapping import TableName
from delenda.stores.rules.tokens import Token

SQL = queries(__file__)

LARGE_OBJECTS = TableName("public", "pg_largeobject")
"""Stands for all large objects, in hits and in the configuration."""

SLICE_BYTES = 8 * 2**20

Skip = Literal["foreign", "unreadable", "extension"]

_SNAPSHOTS = 4
_BEGIN = """
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
SET LOCAL row_security = off; SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '5s';
SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL enable_seqscan = off;
SELECT set_config('transaction_timeout', '0', true)  -- from PostgreSQL 17
WHERE current_setting('transaction_timeout', true) <> '0';
SAVEPOINT slice
"""
_RELEASE_LOCKS = "ROLLBACK TO SAVEPOINT slice"
_RAW_TYPES = ("bytea", "uuid")
_DECODERS = {"session_data": django_session}
_ALTERED = (
    asyncpg.UndefinedTableError,
    asyncpg.UndefinedColumnError,
    asyncpg.LockNotAvailableError,
    asyncpg.ObjectNotInPrerequisiteStateError,
)


class RowId(NamedTuple):
    """Where a row is under the scan's snapshot. A large object has its own OID, and (0, 0)."""

    oid: int
    ctid: tuple[int, int]


@dataclass(frozen=True)
class Hit:
    table: TableName
    """Of a partition, the root."""
    column: str
    row: RowId
    token: Token
    text: str = field(repr=False)
    """The whole cell."""


@dataclass(frozen=True)
class Source:
    """A table, partition or materialised view, with its columns that could hold a token."""

    oid: int
    file: str
    """Its file's number and its name. If either changes, its SQL reads something else."""
    table: TableName
    rows: str
    """SQL for its rows, up to a further condition."""
    columns: dict[str, str]
    """Each with the name of its type, or of its elements' type."""


class Scan:
    """One pass. `tables` confines it to those, and `pages` to the start of each, for a sample."""

    def __init__(
        self,
        database: Database,
        tokens: Collection[Token],
        *,
        tables: Collection[TableName] | None = None,
        pages: int | None = None,
    ) -> None:
        self._database = database
        self._sieve = Sieve(tokens)
        self._uuids = any(token.shape == "uuid" for token in tokens)
        self._only = tables
        self._pages = pages
        self._read: dict[TableName, set[str]] = {}
        self.large_objects = 0
        self.skipped: dict[TableName, Skip] = {}
        self.connection: Connection
        """While a hit is being handled, this sees the rows as the scan did."""

    @property
    def tables(self) -> int:
        return len(self._read)

    @property
    def columns(self) -> int:
        return sum(map(len, self._read.values()))

    async def hits(self) -> AsyncIterator[Hit]:
        async for found in self.slices():
            for hit in found:
                yield hit

    async def slices(self) -> AsyncGenerator[list[Hit], None]:
        """Yield each slice's hits. A table that is rewritten meanwhile may repeat some."""
        done: set[int] = set()
        for attempt in range(_SNAPSHOTS):
            altered = []
            async with self._snapshot() as connection:
                for source in await self._sources(connection):
                    if source.oid not in done:
                        try:
                            async for found in self._table(connection, source):
                                yield found
                            done.add(source.oid)
                        except _ALTERED:
                            await connection.execute(_RELEASE_LOCKS)
                            altered.append(source.table)
                if not attempt and (self._only is None or LARGE_OBJECTS in self._only):
                    async for found in self._large_objects(connection):
                        yield found
            if not altered:
                return
        raise StoreUnavailable(
            f"{altered[0]} was locked or rewritten each time that it was searched; "
            "it is tried again",
            reason=Code.STORE_BUSY,
        )

    async def unreadable(self) -> dict[TableName, Skip]:
        """List what a pass would skip, without reading any table."""
        async with self._snapshot() as connection:
            await self._sources(connection)
            async for _ in self._readable_objects(connection):
                pass
        return self.skipped

    @asynccontextmanager
    async def _snapshot(self) -> AsyncIterator[Connection]:
        async with self._database.transaction() as self.connection:
            await self.connection.execute(_BEGIN)
            yield self.connection

    async def _sources(self, connection: Connection) -> list[Source]:
        sources = []
        for row in await connection.fetch(SQL["relations"], OUR_SCHEMAS):
            table = TableName(row["root_schema"], row["root"])
            types = zip(row["columns"], row["types"], strict=True)
            columns = {name: kind for name, kind in types if self._uuids or kind != "uuid"}
            if not columns or (self._only is not None and table not in self._only):
                continue
            if row["kind"] == "f":
                self.skipped[table] = "foreign"
            elif row["direct"] or row["through_root"]:
                rows = f"ONLY {identifier(row['schema'], row['name'])} AS r WHERE true"
                if not row["direct"]:
                    root = identifier(table.schema, table.table)
                    rows = f"{root} AS r WHERE r.tableoid = {row['oid']}"
                sources.append(Source(row["oid"], row["file"], table, rows, columns))
                self._read.setdefault(table, set()).update(columns)
            else:
                self.skipped[table] = "extension" if row["of_extension"] else "unreadable"
        return sources

    async def _table(self, connection: Connection, source: Source) -> AsyncIterator[list[Hit]]:
        """Read one table, a slice at a time.

        SELECT $1, r.ctid, r."body"::text, r."file" FROM ONLY "public"."notes" AS r
        WHERE true AND r.ctid >= $2 AND r.ctid < $3
        """
        values = ", ".join(
            f"r.{identifier(name)}{'' if kind in _RAW_TYPES else '::text'}"
            for name, kind in source.columns.items()
        )
        sql = (
            f"SELECT $1::bytea, r.ctid, {values} FROM {source.rows} "
            "AND r.ctid >= $2::text::tid AND r.ctid < $3::text::tid"
        )
        pages, size = await self._extent(connection, source)
        step = max(1, pages * SLICE_BYTES // max(size, 1))
        pages = min(pages, self._pages or pages)
        for first in range(0, pages, step):
            found = await self._copy(
                connection,
                sql,
                [f"({first},0)", f"({min(first + step, pages)},0)"],
                source.table,
                source.columns,
                lambda address: RowId(source.oid, struct.unpack("!IH", address)),
            )
            await self._extent(connection, source)
            if found:
                yield found
                await connection.execute(_RELEASE_LOCKS)

    async def _extent(self, connection: Connection, source: Source) -> tuple[int, int]:
        """Return the table's pages, and its bytes with TOAST. Raise if it has been rewritten."""
        ((file, pages, size),) = await connection.fetch(SQL["extent"], source.oid)
        await connection.execute(_RELEASE_LOCKS)
        if file != source.file:
            raise asyncpg.UndefinedTableError
        return pages, size

    async def _large_objects(self, connection: Connection) -> AsyncIterator[list[Hit]]:
        async for oids in self._readable_objects(connection):
            self.large_objects += len(oids)
            found = await self._copy(
                connection,
                SQL["large_object_pieces"],
                [oids],
                LARGE_OBJECTS,
                {"data": "bytea"},
                lambda address: RowId(int.from_bytes(address), (0, 0)),
            )
            await connection.execute(_RELEASE_LOCKS)
            if found:
                yield list({(hit.row, hit.token): hit for hit in found}.values())

    async def _readable_objects(self, connection: Connection) -> AsyncIterator[list[int]]:
        after = 0
        while page := await connection.fetch(SQL["large_objects"], after):
            after = page[-1]["oid"]
            if not all(readable for _, readable in page):
                self.skipped[LARGE_OBJECTS] = "unreadable"
            if oids := [oid for oid, readable in page if readable]:
                yield oids
            if self._pages:
                return

    async def _copy(
        self,
        connection: Connection,
        sql: str,
        arguments: list[object],
        table: TableName,
        columns: dict[str, str],
        locate: Callable[[bytes], RowId],
    ) -> list[Hit]:
        """Stream a query whose rows are the marker, an address, and then the columns."""
        sieve, found, unfinished = self._sieve, list[Hit](), bytearray()
        encoded = not _DECODERS.keys().isdisjoint(columns)

        def sift(rows: bytes) -> None:
            for row in rows.split(sieve.marker)[1:] if encoded else sieve.suspects(rows):
                address, *values = cells(row, 1 + len(columns))
                for (name, kind), cell in zip(columns.items(), values, strict=True):
                    binary = kind in _RAW_TYPES
                    if name in _DECODERS and (plain := _DECODERS[name](cell.decode("latin-1"))):
                        cell, binary = plain + b"\n" + cell, True
                    if tokens := sieve.tokens_in(cell, binary=binary):
                        is_uuid = kind == "uuid" and len(cell) == 16
                        text = str(UUID(bytes=cell)) if is_uuid else cell.decode(errors="replace")
                        found.extend(Hit(table, name, locate(address), t, text) for t in tokens)

        async def receive(data: bytes) -> None:
            start = max(len(unfinished) - len(sieve.marker), 0)
            unfinished.extend(data)
            if (last := unfinished.rfind(sieve.marker, start)) > 0:
                sift(bytes(memoryview(unfinished)[:last]))
                del unfinished[:last]

        await connection.copy_from_query(
            sql, sieve.marker, *arguments, output=receive, format="binary"
        )
        sift(bytes(unfinished))
        return found
