"""Binding the columns that a rule names. Each function blocks on one that does not fit."""

from __future__ import annotations

from delenda.model.codes import Code
from delenda.model.owners import OwnerField
from delenda.stores.base import StoreBlocked
from delenda.stores.postgres.schema.catalog import (
    Catalog,
    Column,
    Table,
)
from delenda.stores.postgres.schema.constants import Replacement
from delenda.stores.postgres.schema.id_types import JsonReader, PatternReader, Reader, type_of
from delenda.stores.postgres.schema.lists import ArrayReader, JsonListReader, ListReader
from delenda.stores.rules.mapping import ColumnPath, TableMapping, TableName
from delenda.stores.rules.sections import Constant, Lookup

_REDACTABLE = ("text", "varchar", "citext", "json", "jsonb")


def _column(table: Table, name: str) -> Column:
    if name not in table.columns:
        raise StoreBlocked(
            Code.COLUMN_UNKNOWN, f"{table.relation} has no column {name}; correct the mapping"
        )
    return table.columns[name]


def _unsupported(table: Table, name: str, remedy: str) -> StoreBlocked:
    column = table.columns[name]
    kind = "a virtual column" if column.generated == "v" else f"of type {column.type}"
    return StoreBlocked(Code.TYPE_UNSUPPORTED, f"{table.relation}.{name} is {kind}; {remedy}")


def _reader(table: Table, name: str) -> Reader:
    column = _column(table, name)
    type_ = type_of(column)
    if type_ is None or column.generated == "v":
        is_json = column.type in ("json", "jsonb")
        remedy = "name the key inside it" if is_json else "it has no one spelling of an ID"
        raise _unsupported(table, name, f"{remedy}, so correct the mapping")
    return Reader(name, column, type_)


def owner_reader(
    table: Table, mapping: TableMapping, owner: OwnerField, place: ColumnPath
) -> Reader:
    name, column = place.column, _column(table, place.column)
    if place.decode:
        if column.type not in ("text", "varchar"):
            raise _unsupported(table, name, "decode needs a text column")
        return _reader(table, name)
    if place.each:
        return list_reader(table, place)
    if place.key:
        if column.type not in ("json", "jsonb") or column.generated == "v":
            raise _unsupported(table, name, "a key needs a stored json or jsonb column")
        return JsonReader(name, column, place.key)
    reader = _reader(table, name)
    if mapping.pattern:
        if reader.type.family != "text":
            raise _unsupported(table, name, "a pattern needs a plain text column")
        return PatternReader(name, column, mapping.pattern, owner)
    if not reader.type.owns:
        raise _unsupported(table, name, "it has no one spelling of an ID, so map another column")
    return reader


def list_reader(table: Table, place: ColumnPath) -> ListReader:
    name, column = place.column, _column(table, place.column)
    if column.type in ("json", "jsonb") and column.generated != "v":
        return JsonListReader(name, column, place.key)
    type_ = type_of(column.model_copy(update={"type": column.element})) if column.element else None
    if type_ is None or not type_.owns or place.key or column.generated == "v":
        raise _unsupported(table, name, "a list needs JSON, or an array of IDs and no key")
    return ArrayReader(name, column, type_)


def where_reader(
    catalog: Catalog, table: Table, name: str, values: tuple[str | Lookup, ...]
) -> tuple[Reader, tuple[str | Lookup, ...]]:
    """Bind a column of `where`, or block on a value that it would silently never have."""
    reader = _reader(table, name)
    for value in values:
        if isinstance(value, Lookup):
            other = catalog.named.get(TableName.parse(value.table))
            if other is None:
                hint = f"there is no table {value.table}; correct where of {table.relation}"
                raise StoreBlocked(Code.TABLE_UNKNOWN, hint)
            for column in value.where:
                _column(other, column)
            if _reader(other, value.column).type.family != reader.type.family:
                raise _unsupported(table, name, f"it does not compare as {value.column} does")
        elif reader.type.respells(value) or (
            reader.type.family == "integer" and not value.removeprefix("-").isdecimal()
        ):
            raise _unsupported(table, name, f"its value in where must be {reader.type.advice}")
    return reader, values


def _invalid(table: Table, name: str, trouble: str) -> StoreBlocked:
    return StoreBlocked(Code.MAPPING_INVALID, f"{table.relation}.{name} {trouble}")


def replacement(table: Table, name: str, value: Constant) -> Replacement:
    try:
        return Replacement(name, table.columns[name], value)
    except ValueError as error:
        raise _invalid(table, name, f"{error}; correct its value in set") from None


def check_action(table: Table, mapping: TableMapping) -> None:
    """Block if a column could not take what the rule does to it."""
    for name in mapping.changed:
        column = _column(table, name)
        if column.generated:
            raise _invalid(table, name, "is generated; change the columns that it is made from")
        if column.not_null and name in mapping.clear:
            raise _invalid(table, name, f'cannot be set to NULL; use set = {{ {name} = "…" }}')
        if name in mapping.redact and not (
            column.type in _REDACTABLE or column.element in _REDACTABLE[:3]
        ):
            raise _unsupported(table, name, "redact needs text, JSON or an array of text")
    if objects := mapping.objects:
        column = _column(table, objects.column)
        if objects.store is None and column.type != "oid":
            raise _unsupported(table, objects.column, "name the store that holds its objects")
        if objects.store and column.type not in ("text", "varchar", "citext", "uuid"):
            raise _unsupported(table, objects.column, "an object's key must be text")


def link_readers(table: Table, name: str, parent: Table, parent_name: str) -> tuple[Reader, Reader]:
    """Bind one column of `via` to its parent's, or block if their types compare differently."""
    own, other = _reader(table, name), _reader(parent, parent_name)
    families = (own.type.family, other.type.family)
    as_text = families[0] == "text" and other.exact and other.type.owns
    if families[0] != families[1] and families != ("numeric", "integer") and not as_text:
        raise _unsupported(
            table, name, f"it does not compare as {parent.relation}.{parent_name} does"
        )
    return own, other
