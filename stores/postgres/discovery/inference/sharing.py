"""Asks the data whether the rows that hang from someone's row are theirs too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import asyncpg

from delenda.database.sql import identifier, literal
from delenda.stores.postgres.discovery.inference.evidence import Evidence
from delenda.stores.postgres.discovery.inference.references import Reference
from delenda.stores.postgres.schema.catalog import quoted
from delenda.stores.postgres.schema.id_types import type_of
from delenda.stores.rules.mapping import TableName

_ROWS = 5000
_NOBODY = "'^(-|[0-]*$)'"
"""What applications write for the system, or for no one: 0, -1, the nil UUID or an empty text."""


class Step(NamedTuple):
    """A reference towards the owner."""

    link: Reference
    marks: Mapping[str, object]
    """Of the rows for which it counts."""
    members: Sequence[tuple[Reference, Sequence[Step]]] = ()
    """Keys to its row, each with the path to a member. It does not count if that is another."""


class Tally(NamedTuple):
    """Sampled rows whose parent has an owner, by whom they name themselves."""

    same: int = 0
    other: int = 0
    nobody: int = 0


class Sharing:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._asked: dict[str, list[asyncpg.Record]] = {}

    async def tally(self, own: Sequence[Step], by_parent: Sequence[Step]) -> Tally:
        """Compare two paths from one table's rows to a person.

        SELECT count(*) FILTER (WHERE own = above), … FROM (
            SELECT r0."user_id"::text AS own,
                   (SELECT r1."user_id"::text FROM posts AS r1 WHERE r1.id = r0.post_id) AS above
            FROM (SELECT * FROM comments LIMIT 5000) AS r0) AS pairs WHERE above IS NOT NULL
        """
        rows = await self._ask(
            "SELECT count(*) FILTER (WHERE own = above), count(*) FILTER (WHERE own <> above), "
            f"count(*) FILTER (WHERE own IS NULL) FROM {_pairs(own, by_parent)}",
            by_parent,
        )
        return Tally(*rows[0]) if rows else Tally()

    async def is_ever_alone(self, own: Sequence[Step], by_parent: Sequence[Step]) -> bool:
        """Whether some parent has only rows that name its own owner."""
        sql = (
            f"SELECT true FROM {_pairs(own, by_parent)} GROUP BY parent "
            "HAVING bool_and(own IS NOT DISTINCT FROM above) LIMIT 1"
        )
        return bool(await self._ask(sql, by_parent))

    async def _ask(self, sql: str, path: Sequence[Step]) -> list[asyncpg.Record]:
        if sql not in self._asked:
            has_rows = self._evidence.rows[path[0].link.table.oid]
            self._asked[sql] = await self._evidence.ask(sql) if has_rows else []
        return self._asked[sql]


def _pairs(own: Sequence[Step], by_parent: Sequence[Step]) -> str:
    link = by_parent[0].link
    return (
        f"(SELECT r0.{identifier(link.column)}::text AS parent, {_person(own)} AS own, "
        f"{_person(by_parent)} AS above FROM (SELECT * FROM {link.table.sql} LIMIT {_ROWS}) AS r0 "
        "OFFSET 0) AS pairs WHERE above IS NOT NULL"
    )


def _person(path: Sequence[Step], depth: int = 0) -> str:
    """Build the ID at which a path from the row `r<depth>` ends, or NULL."""
    if not path:
        return "NULL::text"
    (link, marks, members), row, next_ = path[0], f"r{depth}", f"r{depth + 1}"
    conditions = _matching(row, {**link.where, **marks})
    conditions += [
        f"NOT EXISTS (SELECT FROM {key.table.sql} AS {next_} WHERE {_joined(key, next_, row)} AND "
        f"{_person(member, depth + 1)} <> {_person([Step(link, marks), *path[1:]], depth)})"
        for key, member in members
    ]
    if link.place:
        value = f"{row}.{identifier(link.column)}::text" if link.is_scalar else "NULL::text"
        conditions.append(f'{value} COLLATE "C" !~ {_NOBODY}')
        return f"CASE WHEN {' AND '.join(conditions)} THEN {value} END"
    assert link.parent is not None
    return (
        f"(SELECT {_person(path[1:], depth + 1)} FROM {link.parent.sql} AS {next_} "
        f"WHERE {' AND '.join([*conditions, _joined(link, row, next_)])} LIMIT 1)"
    )


def _joined(link: Reference, row: str, above: str) -> str:
    assert link.parent is not None
    conditions = []
    for own, other in link.on.items():
        value, type_ = f"{row}.{identifier(own)}", type_of(link.parent.columns[other])
        if type_ and link.table.columns[own].type != link.parent.columns[other].type:
            value = f"({type_.parse(f'{value}::text')})"
        conditions.append(f"{above}.{identifier(other)} = {value}")
    return " AND ".join(conditions)


def _matching(row: str, where: Mapping[str, object]) -> list[str]:
    conditions = []
    for column, wanted in where.items():
        if isinstance(wanted, dict):
            table = quoted(TableName.parse(wanted["table"]))
            found = " AND ".join(_matching("t", wanted["where"]))
            among = f"SELECT t.{identifier(wanted['column'])}::text FROM {table} AS t WHERE {found}"
        else:
            labels = wanted if isinstance(wanted, list) else [wanted]
            among = ", ".join(literal("true" if label is True else str(label)) for label in labels)
        conditions.append(f"{row}.{identifier(column)}::text IN ({among})")
    return conditions
