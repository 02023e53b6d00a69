"""For a preview: which of a scan's hits the rules would remove, and which they would leave."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from delenda.database.pool import Connection
from delenda.database.sql import identifier
from delenda.model.target import Target
from delenda.stores.postgres.purge.decoded import DecodedRows
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import Query
from delenda.stores.postgres.search.scan import LARGE_OBJECTS, Hit
from delenda.stores.postgres.search.traces import ID, NAME, Sought

_LONGEST_CASCADE = 4


async def left_by(
    connection: Connection, plan: Plan, target: Target, sought: Sought, hits: Sequence[Hit]
) -> list[Hit]:
    """Return the hits, all in one table, that would outlast this plan's purge of the target."""
    if not hits:
        return []
    if hits[0].table == LARGE_OBJECTS:
        return await _objects_left(connection, plan, target, hits)
    oid = hits[0].row.oid
    if oid not in plan.catalog.tables:
        return list(hits)
    for bound in plan.decoded:
        if bound.table.oid == oid and bound.mapping.applies(target):
            theirs = await DecodedRows(plan, [target]).among(connection, bound, _ctids(hits))
            return [hit for hit in hits if hit.row.ctid not in theirs]
    bounds = plan.sharing(oid)
    if any(bound.mapping.action == "refresh" for bound in bounds):
        return []
    table, query = plan.catalog.tables[oid], Query([target])
    updates = [b for b in bounds if b.mapping.action == "update" and b.mapping.applies(target)]
    outcomes = [_deleted(query, plan, table, "r", ()), *(_selects(query, b, "r") for b in updates)]
    root = plan.catalog.named.get(hits[0].table, table)
    ctids = query.parameter("ctids", _ctids(hits), "tid[]")
    rows = await connection.fetch(
        f"SELECT r.ctid, {', '.join(outcomes)} FROM {root.sql} AS r "
        f"WHERE r.tableoid = {oid} AND r.ctid = ANY ({ctids})",
        *query.arguments,
    )
    fates = {ctid: fate for ctid, *fate in rows}
    identifying: dict[tuple[int, int], set[str]] = defaultdict(set)
    for hit in hits:
        if hit.token.distinctive and sought[hit.token] != NAME:
            identifying[hit.row.ctid].add(hit.column)

    def goes(hit: Hit) -> bool:
        deleted, *selected = fates[hit.row.ctid]
        rules = (bound for bound, selects in zip(updates, selected, strict=True) if selects)
        name, beside = sought[hit.token], identifying[hit.row.ctid]
        return deleted or any(_erases(bound, hit, name, beside) for bound in rules)

    return [hit for hit in hits if not goes(hit)]


def _ctids(hits: Sequence[Hit]) -> list[tuple[int, int]]:
    return list({hit.row.ctid for hit in hits})


def _erases(bound: BoundTable, hit: Hit, name: str, identifying: set[str]) -> bool:
    """`identifying` are the columns of the hit's row that hold a distinctive value."""
    mapping, column = bound.mapping, bound.table.columns.get(hit.column)
    if hit.column in mapping.redact:
        if name == NAME:
            return not (mapping.everywhere and identifying.isdisjoint(mapping.redact))
        return name != ID or hit.token.distinctive
    lists = [place.identifier or ID for place in mapping.remove if place.column == hit.column]
    if lists:
        return name in lists
    return hit.column in mapping.changed or bool(column and column.generated)


def _selects(query: Query, bound: BoundTable, row: str) -> str:
    """Build the condition that a rule selects a row: `EXISTS (SELECT FROM … WHERE r.id = …)`."""
    if bound.mapping.everywhere:
        return "true"
    return f"EXISTS (SELECT FROM {query.owned(bound, row).sql()})"


def _deleted(query: Query, plan: Plan, table: Table, row: str, path: tuple[int, ...]) -> str:
    """Build the condition that a rule deletes a row, or a row from which a cascade reaches it."""
    ways = [
        _selects(query, bound, row)
        for bound in plan.sharing(table.oid)
        if bound.mapping.action == "delete" and bound.mapping.applies(query.target)
    ]
    keys = [
        key
        for oid in plan.catalog.above(table.oid)
        for key in plan.catalog.tables[oid].references
        if key.cascades and key.parent in plan.catalog.tables and key.parent not in path
    ]
    for key in keys if len(path) < _LONGEST_CASCADE else ():
        parent, above = plan.catalog.tables[key.parent], f"{row}c"
        taken = _deleted(query, plan, parent, above, (*path, table.oid))
        if taken != "(false)":
            joined = key.joined(row, above)
            ways.append(f"EXISTS (SELECT FROM {parent.sql} AS {above} WHERE {joined} AND {taken})")
    return f"({' OR '.join(ways) or 'false'})"


async def _objects_left(
    connection: Connection, plan: Plan, target: Target, hits: Sequence[Hit]
) -> list[Hit]:
    oids = {hit.row.oid for hit in hits}
    for bound in plan.purged:
        objects = bound.mapping.objects
        if objects and objects.store is None and bound.mapping.applies(target):
            query, column = Query([target]), f"r.{identifier(objects.column)}"
            rows = query.owned(bound, "r")
            rows = rows.where(f"{column} = ANY ({query.parameter('oids', list(oids), 'oid[]')})")
            sql = f"SELECT {column} FROM {rows.sql(f'{bound.sql} AS r')}"
            oids -= {oid for (oid,) in await connection.fetch(sql, *query.arguments)}
    return [hit for hit in hits if hit.row.oid in oids]
