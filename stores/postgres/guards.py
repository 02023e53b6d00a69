"""The guards of a plan's tables, and the fences that they look for."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from delenda.ledger.database import Connection
from delenda.ledger.guard.fences import ANY_TENANT, SEPARATOR, Fence, owner_fence
from delenda.ledger.guard.triggers import Gate, TableGuard, owner_gate
from delenda.ledger.sql import literal
from delenda.model.owners import OWNER_FIELDS, OwnerField
from delenda.model.scope import Target
from delenda.stores.postgres import first_rows
from delenda.stores.postgres.catalog import Table
from delenda.stores.postgres.doubts import with_parents
from delenda.stores.postgres.mapping import Relation
from delenda.stores.postgres.plan import Bound, Plan
from delenda.stores.postgres.rows import joined, key_member, selection
from delenda.stores.postgres.spelling import Reader


def table_guards(store: str, plan: Plan) -> list[TableGuard]:
    catalog = plan.catalog
    gates: dict[int, list[Gate]] = {}
    for bound in plan.tables:
        if bound.mapping.action != "keep":
            # A partition gets its parent's triggers by itself, but an heir does not.
            oid = bound.table.oid
            for each in [oid] if bound.table.kind == "p" else sorted(catalog.below(oid)):
                gates.setdefault(each, []).extend(_gates(bound))
    extensions = first_rows.extensions(plan.tables)
    return [
        TableGuard(
            store,
            catalog.tables[oid].schema_name,
            catalog.tables[oid].name,
            tuple(dict.fromkeys(found)),
            per_row=catalog.tables[oid].kind == "p" or len(catalog.kin(oid)) > 1,
            extension=extensions.get(oid),
        )
        for oid, found in gates.items()
    ]


def consulted(plan: Plan, guards: Sequence[TableGuard]) -> list[tuple[TableGuard, Table]]:
    """The other tables that these guards read. A guard that cannot read one fails every write."""
    reads: dict[Relation, list[Table]] = defaultdict(list)
    for bound in plan.tables:
        parents = with_parents([bound])[1:]
        if bound.mapping.may_precede_parent:
            reads[parents[0].table.relation] += [bound.table, parents[0].table]
        if bound.mapping.may_precede_parent or (bound.looks_up and bound.mapping.action != "keep"):
            for oid in plan.catalog.below(bound.table.oid):
                reads[plan.catalog.tables[oid].relation] += [parent.table for parent in parents]
    return [(g, table) for g in guards for table in reads[Relation(g.schema, g.table)]]


async def owner_fences(
    connection: Connection, plan: Plan, targets: Sequence[Target]
) -> list[list[Fence]]:
    """For targets of one shape: their own fences, and those that stop other spellings of IDs."""
    # Without its tenant, a target that has no user would stand for all rows that have none.
    has_user = targets[0].user is not None
    tenancies = sorted({has_user and bound.mapping.owners.any_tenant for bound in plan.purged})
    fences = [[owner_fence(target, any_tenant=each) for each in tenancies] for target in targets]
    folding = {
        tag: bound
        for bound in plan.tables
        if (tag := _fold_tag(bound)) and (has_user or not bound.mapping.owners.any_tenant)
    }
    for tag, bound in sorted(folding.items()):
        readers = {name: reader for name, (reader, _) in _readers(bound).items()}
        folded = ", ".join(
            _fold(readers[name], f"t.{name}_id") if name in readers else f"t.{name}_id"
            for name in OWNER_FIELDS
        )
        rows = await connection.fetch(
            f"SELECT {folded} FROM unnest($1::text[], $2::text[], $3::text[], $4::text[]) "
            "WITH ORDINALITY AS t (tenant_id, user_id, thread_id, source_id, n) ORDER BY n",
            *([getattr(target, name) for target in targets] for name in OWNER_FIELDS),
        )
        for target, own, row in zip(targets, fences, rows, strict=True):
            tenant, *rest = (value or "" for value in row)
            space = tag + (tenant if "tenant" in readers else "")
            kind = "scope" if target.kind == "thread" else target.kind
            depth = ("tenant", "user", "scope", "source").index(kind)
            name = SEPARATOR.join([kind, space, *rest[:depth]])
            own.append(Fence(name, space, rest[0] if depth else None))
    return fences


def key_fence(bound: Bound, target: Target, member: str) -> Fence:
    """The fence on one parent key, narrowed by the fields that the table has by itself."""
    narrowing = [value or "" for value in selection(bound, target).values()]
    return Fence(SEPARATOR.join([bound.key_space, member, *narrowing]), bound.key_space, member)


def _gates(bound: Bound) -> list[Gate]:
    gates = []
    if bound.parent:
        member = key_member([own for own, _ in bound.link], "r")
        own = (f"coalesce({reader.guard_text('r')}, '')" for reader in bound.fields.values())
        gates.append(Gate(literal(bound.key_space), member, tuple(own)))
    if bound.parent is None or bound.looks_up:
        readers, joins = _readers(bound), _joins(bound)
        texts = {name: reader.guard_text(row) for name, (reader, row) in readers.items()}
        gates.append(owner_gate(texts, any_tenant=bound.mapping.owners.any_tenant, joins=joins))
        if tag := _fold_tag(bound):
            folded = {name: _fold(readers[name][0], text) for name, text in texts.items()}
            tenant = f"({folded['tenant']})" if "tenant" in folded else "''"
            gates.append(
                owner_gate({**folded, "tenant": f"{literal(tag)} || {tenant}"}, joins=joins)
            )
    return gates


def _readers(bound: Bound, row: str = "r") -> Mapping[OwnerField, tuple[Reader, str]]:
    """Every field of the owner, with the row that `_joins` finds it in."""
    above = _readers(bound.parent, f"{row}p") if bound.parent else {}
    return {**above, **{name: (reader, row) for name, reader in bound.fields.items()}}


def _joins(bound: Bound, row: str = "r") -> str:
    if bound.parent is None:
        return ""
    above = f"{row}p"
    on = joined(bound, row, above)
    return f" JOIN {bound.parent.sql} AS {above} ON {on}{_joins(bound.parent, above)}"


def _fold(reader: Reader, text: str) -> str:
    # An absent field must stay absent, rather than become the hash of nothing.
    return reader.type.fold(f"nullif({text}, '')") if reader.type.fold else text


def _fold_tag(bound: Bound) -> str | None:
    """Keeps folded IDs apart from literal ones, and from those folded by other rules."""
    if bound.mapping.action == "keep":
        return None
    readers = _readers(bound)
    rules = sorted((name, r.type.family) for name, (r, _) in readers.items() if r.type.fold)
    if not rules:
        return None
    digest = hashlib.sha256(repr((rules, "tenant" in readers)).encode()).hexdigest()
    return f"{ANY_TENANT}{digest[:16]}"
