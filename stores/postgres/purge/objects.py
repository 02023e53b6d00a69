"""Objects that rows name: keys in another store's bucket, or the database's large objects.

Their names go into the job's notes before the rows go, and the objects are deleted after the purge
has committed. So a purge that rolls back leaves every row its object, and a worker that dies in
between leaves the names for the next one. A name that any row still has is skipped.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from delenda.database.lock_timeout import lock_timeout
from delenda.database.pool import Connection, Database
from delenda.database.sql import identifier, queries
from delenda.model.codes import Code
from delenda.model.statement import Statement
from delenda.stores.base import Counts, Job, StoreBlocked
from delenda.stores.kit.named_objects import NamedObjects
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import Query

SQL = queries(__file__)

PAGE = 500
"""Unlinking takes a lock for each large object, and the server has room for only so many."""


class LargeObjects:
    """The database's large objects, as a bucket whose keys are OIDs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def delete_named(self, keys: Sequence[str], job: Job) -> int:
        await job.confirm()
        async with self._database.transaction() as connection:
            await connection.execute(lock_timeout())
            return int(await connection.fetchval(SQL["unlink"], keys))

    async def count_named(self, keys: Sequence[str]) -> int:
        async with self._database.connection() as connection:
            count, ours = await connection.fetchrow(SQL["count"], keys) or (0, True)
        if not ours:
            raise StoreBlocked(
                Code.PRIVILEGE_MISSING,
                "only a large object's owner may delete it; grant the owning role to this one",
            )
        return int(count)


class RowObjects:
    """The objects of some jobs' rows, for the rules that have `objects`."""

    def __init__(
        self,
        database: Database,
        plan: Plan,
        tables: Sequence[BoundTable],
        peers: Mapping[str, object],
    ) -> None:
        self._database = database
        self._plan = plan
        self._peers = peers
        self._rules: dict[str, list[BoundTable]] = defaultdict(list)
        for bound in tables:
            if bound.mapping.objects:
                self._rules[f"{bound.name} objects"].append(bound)

    def __bool__(self) -> bool:
        return bool(self._rules)

    async def note(
        self, connection: Connection, make_query: Callable[[], Query], jobs: Sequence[Job]
    ) -> None:
        """Add the names in the jobs' rows to their notes."""
        for rule in self._rules.values():
            query = make_query()
            cursor = await connection.cursor(
                f"{_names(query, rule)} ORDER BY 1, 2", *query.arguments
            )
            while rows := await cursor.fetch(PAGE):
                for job, found in groupby(rows, key=lambda row: row[0]):
                    await jobs[job - 1].notes.add(_note(rule[0]), [name for _, name in found])

    async def count(self, job: Job, *, rows_gone: bool = True) -> Counts:
        """Count the noted objects that exist. Until the rows are gone, every one is still named.

        Afterwards one that a row still names is not counted, and the receipt says that it stays.
        """
        counts = Counter(dict.fromkeys(self._rules, 0))
        for name, (bound, *_) in self._rules.items():
            kept = Statement(kind="kept", subject=name, text="objects that other rows name too")
            async for page in job.notes.pages(_note(bound)):
                own = await self._unnamed(bound, page) if rows_gone else page
                counts[name] += await self._holder(bound).count_named(own) if own else 0
                if len(own) < len(page) and kept not in job.statements:
                    job.statements.append(kept)
        return dict(counts)

    async def delete(self, job: Job) -> Counts:
        counts = Counter(dict.fromkeys(self._rules, 0))
        for name, (bound, *_) in self._rules.items():
            async for page in job.notes.pages(_note(bound)):
                if own := await self._unnamed(bound, page):
                    counts[name] += await self._holder(bound).delete_named(own, job)
        return dict(counts)

    def problems(self) -> list[StoreBlocked]:
        try:
            for bound, *_ in self._rules.values():
                self._holder(bound)
        except StoreBlocked as problem:
            return [problem]
        return []

    def _holder(self, bound: BoundTable) -> NamedObjects:
        if (store := _store(bound)) is None:
            return LargeObjects(self._database)
        if isinstance(peer := self._peers.get(store), NamedObjects):
            return peer
        raise StoreBlocked(
            Code.MAPPING_INVALID,
            f"{bound.name} keeps its objects in {store}, which is no s3 store; correct the name",
        )

    async def _unnamed(self, bound: BoundTable, names: list[str]) -> list[str]:
        """Return these names, less those that some row has."""
        async with self._database.transaction() as connection:
            await connection.execute(f"{lock_timeout()}; SET LOCAL row_security = off")
            sql = " UNION ".join(
                f"SELECT {column}::text FROM {table} WHERE {compared}"
                for table, column, compared in await self._naming(connection, _store(bound))
            )
            named = {name for (name,) in await connection.fetch(sql, names)}
        return [name for name in names if name not in named]

    async def _naming(self, connection: Connection, store: str | None) -> set[tuple[str, str, str]]:
        """Return each table and column that can name the store's objects, with its comparison."""
        if store is None:
            found = await connection.fetch(SQL["oid_columns"])
            return {(t, column, f"{column} = ANY ($1::text[]::oid[])") for t, column in found}
        return {
            (bound.sql, column, f"{column}::text = ANY ($1::text[])")
            for bound in self._plan.tables
            if (objects := bound.mapping.objects) and objects.store == store
            for column in [identifier(objects.column)]
        }


def _store(bound: BoundTable) -> str | None:
    assert bound.mapping.objects is not None
    return bound.mapping.objects.store


def _note(bound: BoundTable) -> str:
    assert bound.mapping.objects is not None
    return f"objects {bound.table.relation}.{bound.mapping.objects.column} {_store(bound) or ''}"


def _names(query: Query, rule: Sequence[BoundTable]) -> str:
    """Build `SELECT DISTINCT rj.job, r.s3_key::text FROM files AS r, … AND r.s3_key <> ''`."""
    branches = []
    for bound in rule:
        assert bound.mapping.objects is not None
        column = bound.mapping.objects.column
        name, rows = f'r.{identifier(column)}::text COLLATE "C"', query.pending(bound, "r")
        # A placeholder that `set` has put there is everyone's.
        placeholder = [f"NOT {e.is_written('r')}" for e in bound.replacements if e.name == column]
        source = rows.where(f"{name} <> ''", *placeholder).sql(f"{bound.sql} AS r")
        branches.append(f"SELECT DISTINCT {rows.job}, {name} FROM {source}")
    return " UNION ".join(branches)
