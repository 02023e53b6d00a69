"""The guards of a plan's tables, and the fences that they look for.

A guard computes fences' names from a written row, and a request computes them from its target. The
two must agree to the byte, so both sides of each kind are here:

- Owner fences, for a rule that names its owner, in a column or as each element of a list.
- Key fences, for a `via` rule: one for each parent key that the drain notes. The guard reads only
  the child's own key, so it refuses a late child even after the parent has gone.
- Folded fences, for a column that ignores case or accents. They are named after the folded ID, so
  that fencing `ann` refuses `Ann` too.
- Identifier fences, for a rule with `as` and for the columns of `[person]`. They last only until
  the request completes, since an address can sign up again.

A rule that mentions a person uses the same fences, but its gate refuses only new mentions.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from delenda.database.guard.fences import ANY_TENANT, SEPARATOR, Fence, owner_fence, person_fence
from delenda.database.guard.gates import Gate, OnUpdate, owner_gate
from delenda.database.guard.triggers import TableGuard
from delenda.database.pool import Connection
from delenda.database.sql import identifier, literal
from delenda.model.owners import OWNER_FIELDS, OwnerField
from delenda.model.person import ignores_case, values_of
from delenda.model.statement import Statement
from delenda.model.target import DEFAULT_TENANT, Target
from delenda.stores.postgres.guard import early_children
from delenda.stores.postgres.guard.options import GuardOptions
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.id_types import Reader, type_of
from delenda.stores.postgres.schema.lists import ListReader
from delenda.stores.postgres.schema.plan import BoundTable, Plan
from delenda.stores.postgres.schema.rows import joined, key_member, selection
from delenda.stores.rules.mapping import TableName


def table_guards(store: str, plan: Plan, options: GuardOptions) -> list[TableGuard]:
    """Build a guard for each table that has something to refuse, with all its rules' gates."""
    catalog = plan.catalog
    gates: dict[int, list[Gate]] = {}
    found = [(bound, gate) for bound in _guarded(plan) for gate in _gates(plan, bound, options)]
    for name, bound, reader in _account_columns(plan, options):
        found.append((bound, replace(_identifier_gate(bound, name, reader), on_update="may_leave")))
    for bound, gate in found:
        # A partition gets its parent's triggers by itself, but an heir does not.
        oid = bound.table.oid
        for each in [oid] if bound.table.kind == "p" else sorted(catalog.below(oid)):
            gates.setdefault(each, []).append(gate)
    extensions = early_children.extensions(plan.tables)
    return [
        TableGuard(
            store,
            catalog.tables[oid].schema_name,
            catalog.tables[oid].name,
            tuple(dict.fromkeys(own)),
            per_row=catalog.tables[oid].kind == "p"
            or len(catalog.kin(oid)) > 1
            or any(gate.drops for gate in own),
            extension=extensions.get(oid),
        )
        for oid, own in gates.items()
    ]


def consulted(plan: Plan, guards: Sequence[TableGuard]) -> list[tuple[TableGuard, Table]]:
    """List the other tables that these guards read. A guard that cannot read one fails writes."""
    reads: dict[TableName, list[Table]] = defaultdict(list)
    for bound in _guarded(plan):
        parents = [parent.table for parent, _ in _lineage(bound)][1:]
        if bound.mapping.may_precede_parent:
            reads[parents[0].relation] += [bound.table, parents[0]]
        joins = bound.mapping.may_precede_parent or bound.looks_up
        looked_up = [
            plan.catalog.named[TableName.parse(lookup.table)]
            for mapping in (bound.mapping.lineage if joins else [bound.mapping])
            for lookup in mapping.lookups
        ]
        for oid in plan.catalog.below(bound.table.oid):
            reads[plan.catalog.tables[oid].relation] += [*(parents if joins else ()), *looked_up]
    return [(g, table) for g in guards for table in reads[TableName(g.schema, g.table)]]


async def owner_fences(
    connection: Connection, plan: Plan, targets: Sequence[Target], *, folded: bool = True
) -> list[list[Fence]]:
    """Return each target's owner fences and folded fences. The targets have one shape.

    The database does the folding, since only it knows its collations.
    """
    first = targets[0]
    if first.kind == "identifier":
        return [[] for _ in targets]
    # Without its tenant, a target that has no user would stand for all rows that have none.
    has_user = first.user is not None
    acting = (*plan.purged, *plan.blocking)
    tenancies = sorted({has_user and bound.mapping.owners.any_tenant for bound in acting})
    fences = [
        [person_fence(None, target.user or "")]
        if target.every_tenant
        else [owner_fence(target, any_tenant=each) for each in tenancies]
        for target in targets
    ]
    folding = {
        tag: bound
        for bound in _guarded(plan)
        if (tag := _fold_tag(bound)) and (has_user or not bound.mapping.owners.any_tenant)
    }
    for tag, bound in sorted(folding.items()) if folded else ():
        readers = _readers(bound)
        columns = ", ".join(
            _fold(readers[name][0], f"t.{name}_id") if name in readers else f"t.{name}_id"
            for name in OWNER_FIELDS
        )
        rows = await connection.fetch(
            f"SELECT {columns} FROM unnest($1::text[], $2::text[], $3::text[], $4::text[]) "
            "WITH ORDINALITY AS t (tenant_id, user_id, thread_id, source_id, n) ORDER BY n",
            *([getattr(target, name) for target in targets] for name in OWNER_FIELDS),
        )
        for target, own, row in zip(targets, fences, rows, strict=True):
            tenant, *rest = (value or "" for value in row)
            if target.every_tenant:
                own.append(person_fence(None, rest[0], folding=tag))
                continue
            space = tag + (tenant if "tenant" in readers else "")
            kind = "scope" if target.kind == "thread" else target.kind
            depth = ("tenant", "user", "scope", "source").index(kind)
            name = SEPARATOR.join([kind, space, *rest[:depth]])
            own.append(Fence(name, space, rest[0] if depth else None, of_owner=True))
    return fences


def owner_namings(plan: Plan) -> list[str]:
    """List the ways in which `owner_fences` names a target. A new one lacks the earlier fences."""
    acting = (*plan.purged, *plan.blocking)
    tenancies = {"any tenant" if b.mapping.owners.any_tenant else "own tenant" for b in acting}
    return sorted(tenancies | {tag for bound in _guarded(plan) if (tag := _fold_tag(bound))})


async def identifier_fences(
    connection: Connection, plan: Plan, options: GuardOptions, targets: Sequence[Target]
) -> list[list[Fence]]:
    """Return the fences on each target's identifiers."""
    places = list(_account_columns(plan, options))
    for bound in _guarded(plan):
        if name := _identifier(bound):
            places.append((name, bound, _readers(bound)["user"][0]))
    ways = {
        (name, _identifier_member(name, reader, "v"), _fixed_tenant(bound))
        for name, bound, reader in places
    }
    fences: list[set[Fence]] = [set() for _ in targets]
    for name, member, fixed in ways:
        values = [(n, v) for n, t in enumerate(targets) for v in values_of(t.identifiers, name)]
        if not values:
            continue
        sql = f"SELECT n, {member} FROM unnest($1::integer[], $2::text[]) AS t (n, v)"
        for n, folded in await connection.fetch(sql, *zip(*values, strict=True)):
            tenant = None if targets[n].every_tenant else fixed or targets[n].tenant
            fences[n].add(person_fence(tenant, folded))
    return [sorted(own, key=lambda fence: fence.name) for own in fences]


def key_fences(bound: BoundTable, target: Target, members: Iterable[str]) -> list[Fence]:
    """Return the fences on parent keys, narrowed by the fields that the table has by itself."""
    narrowing = [value or "" for value in selection(bound, target).values()]
    if bound.mapping.identifier and target.is_person:
        # The key is other people's too, and an identifier must not stay fenced. No row has this.
        narrowing = [ANY_TENANT]
    space, rest = bound.key_space, SEPARATOR.join(["", *narrowing])
    return [Fence(f"{space}{SEPARATOR}{member}{rest}", space, member) for member in members]


def unfenced(plan: Plan, target: Target) -> Iterator[Statement]:
    """Say what the target's rules erase that no guard can keep from being written again."""
    for mapping in (bound.mapping for bound in plan.purged if bound.mapping.applies(target)):
        erased = [c for c in (*mapping.clear, *mapping.set) if c not in mapping.selects_by]
        gaps = []
        if mapping.keep_shared:
            gaps.append("not fenced, as its rows can be anyone's; they could be written again")
        elif erased and set(mapping.changed) & set(mapping.selects_by):
            gaps.append(
                f"{', '.join(erased)} could be written again, as the rows no longer name the person"
            )
        if mapping.redact and target.is_person:
            gaps.append(
                f"no guard reads {', '.join(mapping.redact)}, so what was redacted there could be "
                "written again"
            )
        yield from (Statement(kind="weaker", subject=mapping.name, text=gap) for gap in gaps)


def _guarded(plan: Plan) -> list[BoundTable]:
    """List the rules that have a fence. A shared row is other people's too, and a `redact` with no
    selector has no column that names anyone."""
    return [
        bound
        for bound in plan.tables
        if bound.mapping.action not in ("keep", "refresh")
        and not (bound.mapping.keep_shared or bound.mapping.everywhere)
    ]


def _account_columns(plan: Plan, options: GuardOptions) -> Iterator[tuple[str, BoundTable, Reader]]:
    """Yield each column of `[person]`, with its identifier's name and its table's own rule."""
    for name, relation, column_name in options.identifiers:
        bound = next((b for b in _guarded(plan) if b.table.relation == relation), None)
        column = bound.table.columns.get(column_name) if bound else None
        if bound and column and not bound.mapping.mention and (type_ := type_of(column)):
            yield name, bound, Reader(column_name, column, type_)


def _gates(plan: Plan, bound: BoundTable, options: GuardOptions) -> list[Gate]:
    """Build a rule's gates: by its parent key, and by its owner's ID or identifier."""
    mapping, gates = bound.mapping, []
    if bound.parent:
        member = key_member([own for own, _ in bound.link], "r")
        own = [f"coalesce({_text(reader, 'r')}, '')" for reader in bound.fields.values()]
        gates.append(
            Gate(
                literal(bound.key_space),
                member,
                () if mapping.identifier else tuple(own),
                _elements(bound, "r"),
                where=tuple(bound.filters("r")),
            )
        )
    if bound.parent is None or bound.looks_up:
        name = _identifier(bound)
        gates += [_identifier_gate(bound, name)] if name else _owner_gates(bound)
    on_update = _on_update(plan, bound, options)
    traits = () if on_update == "frozen" else _traits(plan, bound)
    drops = options.drops_late_rows(mapping.relation) and not mapping.mention
    return [replace(gate, on_update=on_update, traits=traits, drops=drops) for gate in gates]


def _owner_gates(bound: BoundTable) -> list[Gate]:
    readers, joins = _readers(bound), _joins(bound)
    texts = {name: _text(reader, row) for name, (reader, row) in readers.items()}
    gates = [owner_gate(texts, any_tenant=bound.mapping.owners.any_tenant, joins=joins)]
    if tag := _fold_tag(bound):
        folded = {name: _fold(readers[name][0], text) for name, text in texts.items()}
        tenant = f"({folded['tenant']})" if "tenant" in folded else "''"
        gate = owner_gate({**folded, "tenant": f"{literal(tag)} || {tenant}"}, joins=joins)
        gates.append(replace(gate, folding=tag, has_tenant="tenant" in folded))
    return [_narrowed(bound, gate) for gate in gates]


def _identifier_gate(bound: BoundTable, name: str, own: Reader | None = None) -> Gate:
    """Build the gate on an identifier: the one that the rule selects by, or an account's `own`."""
    readers = _readers(bound)
    reader, row = (own, "r") if own else readers["user"]
    texts: dict[OwnerField, str] = {"user": _identifier_member(name, reader, _text(reader, row))}
    if "tenant" in readers:
        texts["tenant"] = _text(*readers["tenant"])
    joins = "" if own and "tenant" not in readers else _joins(bound)
    gate = owner_gate(texts, any_tenant=bound.mapping.owners.any_tenant, joins=joins)
    gate = replace(gate, narrowing=())
    return replace(gate, has_tenant=False) if own else _narrowed(bound, gate)


def _narrowed(bound: BoundTable, gate: Gate) -> Gate:
    """Keep an owner's gate to the rows that its rule selects, and the targets that it is for."""
    mapping = bound.mapping
    where = [condition for each, row in _lineage(bound) for condition in each.filters(row)]
    if mapping.mention and "user" in mapping.places:
        gate = replace(gate, has_tenant=False)
        where.append(f"{gate.member} <> ''")
    if any(isinstance(reader, ListReader) for reader, _ in _readers(bound).values()):
        gate = replace(gate, narrowing=())
    return replace(gate, where=tuple(where))


def _on_update(plan: Plan, bound: BoundTable, options: GuardOptions) -> OnUpdate:
    """Say what an UPDATE may do to a fenced owner's row.

    A row that stays remains writable. Only a plain `clear`, as the first release had it, freezes
    its rows unless `allow_updates` is set, since hosts may rely on that.
    """
    mapping = bound.mapping
    if mapping.mention:
        return "may_leave"
    as_released = (
        mapping.changed == mapping.clear
        and not (mapping.reason or mapping.until or mapping.objects or mapping.owners.identifiers)
        and not any(m.where or any(p.each for p in m.places.values()) for m in mapping.lineage)
        and sum(other.table is bound.table for other in plan.tables) == 1
    )
    stays = mapping.action == "update" and not as_released
    return "stays" if stays or options.allows_updates(mapping.relation) else "frozen"


def _traits(plan: Plan, bound: BoundTable) -> tuple[str, ...]:
    """Build what an UPDATE must not bring about: an erased value's return, or a key's change.

    The drain has noted the keys that lead to other rows and to objects, and a new one would escape.
    """
    traits = [f"CASE WHEN NOT {erased} THEN '' END" for erased in bound.erased("r")]
    user = bound.fields.get("user")
    if user and not isinstance(user, ListReader):
        own = user.guard_text("r")
        traits += [
            f"CASE WHEN {reader.near('r', own)} THEN '' END"
            for reader, name in bound.lists
            if name == bound.mapping.identifier
        ]
    traits += [
        key_member([other for _, other in child.link], "r")
        for child in plan.tables
        if child.parent is bound and child.mapping.action != "keep"
    ]
    if objects := bound.mapping.objects:
        traits.append(f"r.{identifier(objects.column)}::text")
    return tuple(dict.fromkeys(traits))


def _lineage(bound: BoundTable, row: str = "r") -> list[tuple[BoundTable, str]]:
    """List a rule and its parents, each with the alias that `_joins` gives its row."""
    return [(bound, row), *(_lineage(bound.parent, f"{row}p") if bound.parent else ())]


def _readers(bound: BoundTable) -> Mapping[OwnerField, tuple[Reader, str]]:
    """Return a reader for every field of the owner, with its row's alias."""
    return {
        name: (reader, row)
        for each, row in reversed(_lineage(bound))
        for name, reader in each.fields.items()
    }


def _text(reader: Reader, row: str) -> str:
    return f"{row}e.id" if isinstance(reader, ListReader) else reader.guard_text(row)


def _elements(bound: BoundTable, row: str) -> str:
    """Build the join to the elements of the row's list of users, if it has one."""
    reader = bound.fields.get("user")
    if not isinstance(reader, ListReader):
        return ""
    return f" LEFT JOIN {reader.elements(row, f'{row}e')} ON true"


def _joins(bound: BoundTable, row: str = "r") -> str:
    """Build the joins up to the top parent: ` JOIN chats AS rp ON r.chat_id = rp.id`."""
    if bound.parent is None:
        return _elements(bound, row)
    above = f"{row}p"
    join = f" JOIN {bound.parent.sql} AS {above} ON {joined(bound, row, above)}"
    return f"{_elements(bound, row)}{join}{_joins(bound.parent, above)}"


def _identifier(bound: BoundTable) -> str | None:
    """Return the identifier by which a rule finds its owner, in its own row or a parent's."""
    return next((m.identifier for m in bound.mapping.lineage if m.identifier), None)


def _identifier_member(name: str, reader: Reader, text: str) -> str:
    """Build an identifier's place in a fence's name: `E'email\\x1e' || lower(<text>)`.

    No ID has a control character, so no user's fence has this name.
    """
    if ignores_case(name):
        return f'({literal(name + ANY_TENANT)} || lower({text} COLLATE "default"))'
    way = reader.type.family if reader.type.fold else ""
    return f"({literal(f'{name} {way}{ANY_TENANT}')} || {_fold(reader, text)})"


def _fixed_tenant(bound: BoundTable) -> str | None:
    """Return the tenant that a gate gives all of this rule's rows, or None if they name theirs."""
    if "tenant" in _readers(bound):
        return None
    return ANY_TENANT if bound.mapping.owners.any_tenant else DEFAULT_TENANT


def _fold(reader: Reader, text: str) -> str:
    # An absent field must stay absent, rather than become the hash of nothing.
    return reader.type.fold(f"nullif({text}, '')") if reader.type.fold else text


def _fold_tag(bound: BoundTable) -> str | None:
    """Return the prefix of a table's folded fences, or None if none of its columns folds.

    It keeps folded IDs apart from literal ones, and from those folded by other rules. It hashes a
    `repr()`, which must not change, or hosts' standing fences would no longer match.
    """
    if _identifier(bound):
        return None
    readers = _readers(bound)
    rules = sorted((name, r.type.family) for name, (r, _) in readers.items() if r.type.fold)
    if not rules:
        return None
    digest = hashlib.sha256(repr((rules, "tenant" in readers)).encode()).hexdigest()
    return f"{ANY_TENANT}{digest[:16]}"
