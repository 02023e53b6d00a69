"""Guards for children that can be written before their parent's first row, with no foreign key.

Refusing every such orphan would fail bystanders, whose writes come in either order. So a key is
refused only once its first parent row has been: from then on by `was_refused`, and for children
that came earlier by removing them. Removal must commit, so in that case the parent row is dropped
without an error, and the next write under the key is the first to be refused.
"""

from __future__ import annotations

from collections.abc import Sequence

from delenda.ledger.guard.triggers import INSERTED, Extension
from delenda.ledger.sql import literal
from delenda.stores.postgres.plan import Bound
from delenda.stores.postgres.rows import joined, key_member

_PREPARE = "CALL delenda_guard.make_slots()"


def extensions(tables: Sequence[Bound]) -> dict[int, Extension]:
    """By the table's OID."""
    early = [bound for bound in tables if bound.mapping.may_precede_parent]
    found = {bound.table.oid: _child(bound) for bound in early}
    for parent in {bound.parent for bound in early if bound.parent}:
        found[parent.table.oid] = _parent(parent, [b for b in early if b.parent is parent])
    return found


def _child(bound: Bound) -> Extension:
    assert bound.parent is not None
    member = key_member([own for own, _ in bound.link], "r")
    # The fences were checked first, so the lock that `_parent` waits for is already held.
    return Extension(
        _PREPARE,
        admitted=f"""IF EXISTS (
    SELECT FROM {INSERTED} AS r
    WHERE CASE WHEN NOT EXISTS (
        SELECT FROM {bound.parent.sql} AS p WHERE {joined(bound, "r", "p")}
    ) THEN delenda_guard.was_refused({literal(bound.key_space)} || chr(31) || {member}) END
) THEN
    RAISE SQLSTATE 'DL001' USING MESSAGE = 'this thread was begun in a fenced scope';
END IF;
""",
    )


def _parent(parent: Bound, children: Sequence[Bound]) -> Extension:
    first = children[0]
    space, member = literal(first.key_space), key_member([other for _, other in first.link], "r")
    same_key = " AND ".join(f"{other.value('c')} = {other.value('r')}" for _, other in first.link)
    under = [(child.sql, joined(child, "c", "r")) for child in children]
    committed = " OR ".join(
        f"EXISTS (SELECT FROM {INSERTED} AS r, {table} AS c "
        f"WHERE {on} AND NOT c.xmin = pg_current_xact_id()::xid)"
        for table, on in under
    )
    removals = "".join(
        f"        DELETE FROM {table} AS c USING {INSERTED} AS r WHERE {on};\n"
        for table, on in [*under, (parent.sql, same_key)]
    )
    return Extension(
        _PREPARE,
        fenced=f"""SELECT count(*) AS total, min({member}) AS member
INTO owner FROM {INSERTED} AS r;
name := {space} || chr(31) || owner.member;
IF owner.total = 1 AND NOT delenda_guard.is_fenced(ARRAY[delenda_guard.key_of(name)]) THEN
    -- Waits for the children in flight under this one key.
    PERFORM pg_advisory_xact_lock(hashtext({space} COLLATE "C"), hashtext(owner.member));
    IF (CASE WHEN (SELECT count(*) FROM {INSERTED} AS r, {parent.sql} AS c WHERE {same_key}) = 1
        THEN delenda_guard.retire(name, keys, {committed}) END)
    THEN
{removals}        RETURN NULL;
    END IF;
END IF;
""",
    )
