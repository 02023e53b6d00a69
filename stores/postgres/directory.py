"""Reading identifiers from the people's table, and from the other tables that `[person]` names."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from delenda.database.pool import Connection, Database
from delenda.model.codes import Code
from delenda.model.config_file import PersonSettings
from delenda.model.errors import ConfigError
from delenda.model.owners import OwnerField
from delenda.model.person import Identifier, ignores_case
from delenda.model.target import Target
from delenda.stores.base import StoreBlocked
from delenda.stores.kit.directory import Account
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.plan_cache import PlanCache
from delenda.stores.postgres.purge.parent_keys import PAGE
from delenda.stores.postgres.schema.catalog import Catalog, read_facts
from delenda.stores.postgres.schema.id_types import Reader, type_of
from delenda.stores.postgres.schema.lists import ListReader
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import joined
from delenda.stores.postgres.steps import reading
from delenda.stores.rules.mapping import TableMapping, TableName


class PostgresDirectory:
    """Raises ConfigError if a table of `[person]` is not mapped to one user a row."""

    def __init__(
        self, database: Database, person: PersonSettings, mappings: Sequence[TableMapping]
    ) -> None:
        self._database = database
        self._person = person
        tables = {person.table, *(table for _, table, _ in person.columns)}
        self._mappings = {table: _owning(table, mappings) for table in tables}
        self.people = self._mappings[person.table]
        if "user" not in self.people.places:
            raise ConfigError(f"person.table: give {person.table} a user column of its own")
        _refuse_identifiers_as_keys(person, mappings)

    @property
    def any_tenant(self) -> bool:
        return self.people.owners.any_tenant

    async def identifiers(self, users: Sequence[Target]) -> list[set[Identifier] | None]:
        """Each user's identifiers, less the blank ones; or None if there is no such account."""
        found: list[set[Identifier]] = [set() for _ in users]
        wanted = [user.user for user in users], [user.tenant for user in users]
        async with self._tables() as (connection, tables):
            rows = await connection.fetch(tables[self._person.table].select("1"), *wanted)
            exists = {n for n, _ in rows}
            for name, table, column in self._person.columns:
                value = tables[table].own_value(column)
                for n, text in await connection.fetch(tables[table].select(value), *wanted):
                    found[n - 1].update(_spellings(name, text))
        return [own if own or n in exists else None for n, own in enumerate(found, 1)]

    async def accounts(self, identifiers: Sequence[Identifier]) -> list[set[Account]]:
        """The accounts, in any tenant, that have each identifier."""
        found: list[set[Account]] = [set() for _ in identifiers]
        async with self._tables() as (connection, tables):
            for name, table, column in self._person.columns:
                values = [each.value if each.name == name else None for each in identifiers]
                if any(values):
                    sql = tables[table].holders(column, any_case=ignores_case(name))
                    for n, tenant, user in await connection.fetch(sql, values):
                        found[n - 1].add(Account(tenant, user))
        return found

    @asynccontextmanager
    async def _tables(self) -> AsyncIterator[tuple[Connection, dict[str, _OwnedRows]]]:
        """Bind these tables alone, so that a large schema costs nothing here."""
        mappings = list(self._mappings.values())
        relations = {above.relation for mapping in mappings for above in mapping.lineage}
        with translated():
            async with reading(self._database) as connection:
                plan = Plan(mappings, Catalog(await read_facts(connection, sorted(relations))))
                yield (
                    connection,
                    dict(zip(self._mappings, map(_OwnedRows, plan.tables), strict=True)),
                )


@dataclass(frozen=True)
class _OwnedRows:
    """Builds SQL about one table's rows, `r`, joined to the parents that say whose they are."""

    bound: BoundTable

    def reader(self, name: str) -> Reader:
        table = self.bound.table
        if name not in table.columns:
            hint = f"{table.relation} has no column {name}; correct person.identifiers"
            raise StoreBlocked(Code.COLUMN_UNKNOWN, hint)
        type_ = type_of(column := table.columns[name])
        if type_ is None or not type_.owns:
            hint = f"{table.relation}.{name} is of type {column.type}, so it holds no identifier"
            raise StoreBlocked(Code.TYPE_UNSUPPORTED, f"{hint}; correct person.identifiers")
        return Reader(name, column, type_)

    def own_value(self, column: str) -> str:
        """Build the column's text, or NULL where that is what an earlier purge put in its place."""
        value = self.reader(column).text("r")
        for replacement in self.bound.replacements:
            if replacement.name == column:
                return f"CASE WHEN NOT {replacement.is_written('r')} THEN {value} END"
        return value

    def select(self, value: str) -> str:
        """Build the query for a value of each row of the users in $1, whose tenants are in $2.

        SELECT w.n, r.email FROM users AS r, unnest($1, $2) WITH ORDINALITY AS w (…)
        WHERE r.id = w.member
        """
        wanted: dict[OwnerField, str] = {"user": "w.member", "tenant": "w.tenant"}
        conditions = [
            f"{reader.near(row, wanted[field])} AND {reader.text(row)} = {wanted[field]}"
            for field, (reader, row) in self._owner().items()
        ]
        source = "unnest($1::text[], $2::text[]) WITH ORDINALITY AS w (member, tenant, n)"
        return f"SELECT w.n, {value} FROM {self._joined(source, conditions)}"

    def holders(self, column: str, *, any_case: bool) -> str:
        """Build the query for the owners of the rows that have each of the values in $1.

        SELECT DISTINCT w.n, NULL, r.id::text FROM users AS r, unnest($1) WITH ORDINALITY AS w (…)
        WHERE lower(r.email) = lower(w.value)
        """
        reader = self.reader(column)
        equal = reader.near("r", "w.value")
        if any_case:
            collate = f" COLLATE {reader.column.collation}" if reader.column.collation else ""
            equal = f"lower({reader.value('r')}::text) = lower(w.value{collate})"
        owner = {field: reader.text(row) for field, (reader, row) in self._owner().items()}
        source = "unnest($1::text[]) WITH ORDINALITY AS w (value, n)"
        rows = self._joined(source, [equal, f"{owner['user']} <> ''"])
        tenant = f"coalesce({owner['tenant']}, '')" if "tenant" in owner else "NULL::text"
        return f"SELECT DISTINCT w.n, {tenant}, {owner['user']} FROM {rows}"

    def _lineage(self) -> Iterable[tuple[BoundTable, str]]:
        bound: BoundTable | None = self.bound
        row = "r"
        while bound:
            yield bound, row
            bound, row = bound.parent, f"{row}p"

    def _owner(self) -> dict[OwnerField, tuple[Reader, str]]:
        return {
            field: (reader, row)
            for bound, row in self._lineage()
            for field, reader in bound.fields.items()
            if field in ("tenant", "user")
        }

    def _joined(self, source: str, conditions: Sequence[str]) -> str:
        tables = [f"{bound.sql} AS {row}" for bound, row in self._lineage()]
        links = [joined(bound, row, f"{row}p") for bound, row in self._lineage() if bound.parent]
        links += [condition for bound, row in self._lineage() for condition in bound.filters(row)]
        return f"{', '.join([*tables, source])} WHERE {' AND '.join([*links, *conditions])}"


def _owning(table: str, mappings: Sequence[TableMapping]) -> TableMapping:
    """The one mapping that says whose the table's rows are."""
    own = [m for m in mappings if m.relation == TableName.parse(table) and not m.mention]
    lists = (place.each for m in own for above in m.lineage for place in above.places.values())
    if len(own) != 1 or not own[0].fields or "user" not in own[0].owners.fields or any(lists):
        raise ConfigError(
            f"[person] names the table {table}; map it in that store, with one user for each row"
        )
    return own[0]


def _refuse_identifiers_as_keys(person: PersonSettings, mappings: Sequence[TableMapping]) -> None:
    """A parent's key stays noted and fenced, so it would take a later account's rows."""
    for name, table, column in person.columns:
        for mapping in mappings:
            parent = mapping.parent
            if parent is None or parent.relation != TableName.parse(table):
                continue
            if column in mapping.on.values() and not parent.holds("user", column):
                raise ConfigError(
                    f"{mapping.name} reaches {table} by its {name}, which may pass to someone "
                    f'else; in place of via, give user = {{ column = "…", as = "{name}" }}'
                )


async def identifiers_in_use(plans: PlanCache) -> AsyncIterator[list[Identifier]]:
    """Yield pages of the distinct values in the columns that rules select by with `as`."""
    with translated():
        for bound in (await plans.current()).plan.tables:
            if not (name := bound.mapping.identifier):
                continue
            reader, rows = bound.fields["user"], f"{bound.sql} AS r"
            if isinstance(reader, ListReader):
                sql = f"SELECT DISTINCT e.id FROM {rows}, {reader.elements('r', 'e')}"
            else:
                sql = f"SELECT DISTINCT {reader.text('r')} FROM {rows}"
            async with reading(plans.database) as connection:
                cursor = await connection.cursor(sql)
                while page := await cursor.fetch(PAGE):
                    yield [Identifier(name, value) for (value,) in page if value]


def _spellings(name: str, text: str | None) -> list[Identifier]:
    """A blank value is nobody's. An address that was saved with spaces is also used without."""
    if text is None or not text.strip():
        return []
    return [Identifier(name, text), Identifier(name, text.strip() if ignores_case(name) else text)]
