"""Rows whose owner is inside an encoded value, as in Django's compressed sessions.

SQL cannot read such a value. So each step streams the whole column and decodes it here, and the
purge deletes the rows that have exactly the values found. A row that changes meanwhile is met by
the readback. No guard can tell whose a new row is, and the receipt says so.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Sequence

from delenda.database.pool import Connection
from delenda.database.sql import identifier
from delenda.model.statement import Statement
from delenda.model.target import Target
from delenda.stores.base import Counts
from delenda.stores.postgres.purge.parent_keys import PAGE
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.rules.encodings import Undecodable, session_user


class DecodedRows:
    """The decoded rules of a plan, for targets of one shape."""

    def __init__(self, plan: Plan, targets: Sequence[Target]) -> None:
        self._targets = targets
        self._tables = [
            b for b in plan.decoded if targets[0].user and b.mapping.applies(targets[0])
        ]
        self._jobs: dict[str | None, list[int]] = defaultdict(list)
        for n, target in enumerate(targets):
            self._jobs[target.user].append(n)
        self._undecodable = Counter[str]()

    @property
    def statements(self) -> list[Statement]:
        """What the receipt must say, after `count`."""
        unfenced = "not fenced, as no guard can decode it; rechecks delete rows that return"
        unread = "rows that could not be decoded, and whose owner is therefore unknown"
        return [Statement(kind="weaker", subject=b.name, text=unfenced) for b in self._tables] + [
            Statement(kind="uncovered", subject=name, text=unread, count=rows)
            for name, rows in self._undecodable.items()
        ]

    async def count(self, connection: Connection) -> list[Counts]:
        counts = self._zeros()
        for bound in self._tables:
            async for _, user in self._theirs(connection, bound):
                for n in self._jobs[user]:
                    counts[n][bound.name] += 1
        return counts

    async def delete(self, connection: Connection) -> list[Counts]:
        counts = self._zeros()
        for bound in self._tables:
            if users := {value: user async for value, user in self._theirs(connection, bound)}:
                column = _column(bound)
                sql = f"DELETE FROM {bound.sql} WHERE {column} = ANY ($1) RETURNING {column}"
                for (value,) in await connection.fetch(sql, list(users)):
                    counts[self._jobs[users[value]][0]][bound.name] += 1
        return counts

    async def among(
        self, connection: Connection, bound: BoundTable, ctids: Sequence[tuple[int, int]]
    ) -> set[tuple[int, int]]:
        """Return those of some rows that are the targets'."""
        sql = f"SELECT ctid, {_column(bound)} FROM {bound.sql} WHERE ctid = ANY ($1)"
        rows = await connection.fetch(sql, ctids)
        return {ctid for ctid, value in rows if value and self._user(bound, value)}

    def _zeros(self) -> list[Counts]:
        return [{bound.name: 0 for bound in self._tables} for _ in self._targets]

    async def _theirs(
        self, connection: Connection, bound: BoundTable
    ) -> AsyncIterator[tuple[str, str]]:
        """Yield the value of each of the targets' rows, with its user."""
        sql = f"SELECT {_column(bound)} FROM {bound.sql} WHERE {_column(bound)} <> ''"
        async for (value,) in connection.cursor(sql, prefetch=PAGE):
            if user := self._user(bound, value):
                yield value, user

    def _user(self, bound: BoundTable, value: str) -> str | None:
        """Return the user in a value, if that is one of the targets."""
        try:
            user = session_user(value, bound.mapping.places["user"].key)
        except Undecodable:
            self._undecodable[bound.name] += 1
            return None
        return user if user in self._jobs else None


def _column(bound: BoundTable) -> str:
    return f'{identifier(bound.mapping.places["user"].column)}::text COLLATE "C"'
