"""What a database shows beyond its catalog: each table's first rows, and its constraints.

Sampled values stay in this process. Only the labels of types and visibility reach the file.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

import asyncpg

from delenda.database.pool import Connection
from delenda.database.sql import identifier, queries
from delenda.stores.postgres.discovery.schema_survey import Survey, briefly, briefly_each
from delenda.stores.postgres.schema.catalog import Column, Table

SQL = queries(__file__)

ROWS = 100
TEXT = ("text", "varchar", "citext", "bpchar")
JSON = ("json", "jsonb")
INTEGER = ("int2", "int4", "int8", "numeric")

_CELL = 4000
_DEPTH = 3
_MOST_LABELS = 200
_CONSTANT = re.compile(r"'([^'$\\]{0,200})'::[\w ]+")
_is_key = lru_cache(4096)(re.compile(r"[\w.-]{1,64}").fullmatch)
_BOOKKEEPING = re.compile(r".*migrations?|alembic_version|flyway_schema_history")

Row = dict[str, str]
"""The cells that are neither NULL nor empty, as text."""


@dataclass(frozen=True)
class Constraint:
    relation: int
    kind: str
    definition: str
    columns: list[str]


class Evidence:
    def __init__(self, connection: Connection, survey: Survey) -> None:
        self._connection = connection
        self.survey = survey
        self.tables = [
            table
            for table in survey.tables
            if table.kind in "rp" and not table.parents and "." not in table.schema_name
            if not _BOOKKEEPING.fullmatch(table.name)
        ]
        """Those that a rule could change."""
        self.rows: dict[int, list[Row]] = {}
        self.append_only: set[int] = set()
        self._constraints: dict[int, list[Constraint]] = defaultdict(list)
        self._enums: dict[tuple[int, str], list[str]] = {}
        self.defaults: dict[tuple[int, str], str] = {}
        """Of the columns whose default is a constant text."""
        self.values, self.nested = cache(self._values), cache(self._nested)

    async def gather(self) -> Evidence:
        fetch, oids = self._connection.fetch, [table.oid for table in self.tables]
        for row in await fetch(SQL["constraints"], oids):
            self._constraints[row["relation"]].append(Constraint(**row))
        self._enums = {
            (oid, name): labels for oid, name, labels in await fetch(SQL["labels"], oids)
        }
        for oid, name, text in await fetch(SQL["defaults"], oids):
            if constant := _CONSTANT.fullmatch(text):
                self.defaults[oid, name] = constant[1]
        self.append_only = {oid for (oid,) in await fetch(SQL["append_only"])}
        names = [[n for n, c in t.columns.items() if _readable(c)] for t in self.tables]
        samples = await briefly_each(self._connection, list(map(_sample, self.tables, names)))
        for table, own, rows in zip(self.tables, names, samples, strict=True):
            self.rows[table.oid] = [
                {name: cell for name, cell in zip(own, row, strict=True) if cell} for row in rows
            ]
        return self

    async def ask(self, sql: str, *arguments: object) -> list[asyncpg.Record]:
        """A query's rows; none if it may not be run, or takes too long."""
        return await briefly(self._connection, sql, *arguments) or []

    def _values(self, oid: int, column: str) -> list[str]:
        """The column's distinct sampled values."""
        return list(dict.fromkeys(row[column] for row in self.rows[oid] if column in row))

    def _nested(self, oid: int, column: str) -> dict[tuple[bool, tuple[str, ...]], list[str]]:
        """The values inside a column's cells: by whether they are in a list, and by their keys."""
        facts, found = self.survey.catalog.tables[oid].columns[column], defaultdict(list)
        for cell in self.values(oid, column):
            if cell[0] == "[" or facts.element:
                for path, value in elements(facts, cell):
                    found[True, path].append(value)
            elif cell[0] == "{":
                for path, value in leaves(parsed(cell)):
                    found[False, path].append(value)
        return dict(found)

    async def labels(self, table: Table, column: str) -> list[str]:
        """All values of a column that has few, such as the type of a polymorphic key."""
        found = self.values(table.oid, column)
        if len(self.rows[table.oid]) == ROWS:
            name = identifier(column)
            rows = await self.ask(
                f"SELECT label::text FROM (SELECT DISTINCT {name} FROM {table.sql} "
                f"WHERE {name} IS NOT NULL LIMIT {_MOST_LABELS}) AS d (label)"
            )
            found = [*found, *(label for (label,) in rows)]
        return sorted(set(found))

    def enum(self, table: Table, column: str) -> list[str]:
        """The labels of an enum column's type, whether or not they occur."""
        return self._enums.get((table.oid, column), [])

    def constraints(self, table: Table, kind: str, column: str) -> list[Constraint]:
        return [c for c in self._constraints[table.oid] if c.kind == kind and column in c.columns]

    def is_filled(self, table: Table, column: str) -> bool:
        """Whether every row has a value: by a constraint, or in the sample."""
        rows = self.rows[table.oid]
        return table.columns[column].not_null or (bool(rows) and all(column in row for row in rows))

    def is_unique(self, table: Table, column: str) -> bool:
        return any(len(c.columns) == 1 for c in self.constraints(table, "unique", column))

    def nullable(self, table: Table, column: str) -> bool:
        """Whether the column can be set to NULL in any row."""
        facts = table.columns[column]
        demanded = rf"\b{re.escape(column)}\"? IS NOT NULL|num_(non)?nulls|IS NULL\) (=|<>)"
        return not (
            facts.not_null
            or facts.generated
            or any(
                re.search(demanded, c.definition) for c in self.constraints(table, "check", column)
            )
            or any("NULLS NOT" in c.definition for c in self.constraints(table, "unique", column))
        )


def _sample(table: Table, names: list[str]) -> str:
    cells = ", ".join(f"left({identifier(name)}::text, {_CELL})" for name in names)
    return f"SELECT {cells} FROM {table.sql} LIMIT {ROWS}"


def _readable(column: Column) -> bool:
    kinds = (*TEXT, *JSON, *INTEGER, "uuid", "bool", "hstore")
    return column.is_enum or (column.element or column.type) in kinds


def parsed(cell: str) -> object:
    """A JSON object or list, or None if the cell holds neither."""
    try:
        return json.loads(cell) if cell[0] in "[{" else None
    except (ValueError, RecursionError):
        return None


def leaves(document: object, path: tuple[str, ...] = ()) -> list[tuple[tuple[str, ...], str]]:
    """Each string or integer in nested objects, with its path of keys."""
    if not isinstance(document, dict):
        return [(path, str(document))] if type(document) in (str, int) else []
    found = []
    for key, value in document.items() if len(path) < _DEPTH else ():
        if _is_key(key):
            found += leaves(value, (*path, key))
    return found


def elements(column: Column, cell: str) -> list[tuple[tuple[str, ...], str]]:
    """The leaves of each element of an array or a JSON list."""
    if column.element:
        return [((), item.strip('"')) for item in cell.strip("{}").split(",") if item]
    document = parsed(cell) if column.type in JSON and cell[0] == "[" else None
    return (
        [leaf for item in document for leaf in leaves(item)] if isinstance(document, list) else []
    )
