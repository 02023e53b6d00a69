"""Guards for children that can be written before their parent's first row, with no foreign key.

Refusing every such orphan would fail bystanders, whose writes come in either order. So a key is
refused only once its first parent row has been: from then on by `was_refused`, and for children
that came earlier by removing them. Removal must commit, so in that case the parent row is dropped
without an error, and the next write under the key is the first to be refused.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from delenda.database.guard.triggers import INSERTED, Extension, refusal
from delenda.database.sql import literal
from delenda.stores.postgres.guard import stale_runs
from delenda.stores.postgres.schema.plan import BoundTable
from delenda.stores.postgres.schema.rows import joined, key_member

_PREPARE = "CALL delenda_guard.make_slots()"


def extensions(tables: Sequence[BoundTable]) -> dict[int, Extension]:
    """Return the extra code for the guards of such children and their parents, by table OID."""
    early = [bound for bound in tables if bound.mapping.may_precede_parent]
    found = {bound.table.oid: _child(bound) for bound in early}
    for parent in {bound.parent for bound in early if bound.parent}:
        children = [bound for bound in early if bound.parent is parent]
        found[parent.table.oid] = _parent(parent, children)
        for oid, code in stale_runs.checks(parent, children).items():
            found[oid] = replace(found[oid], admitted=found[oid].admitted + code)
    return found


def _child(bound: BoundTable) -> Extension:
    """Build the check that refuses a parentless child whose key was refused.

    IF EXISTS (SELECT FROM new_rows AS r WHERE CASE WHEN NOT EXISTS (<its parent>)
        THEN delenda_guard.was_refused(<its key>) OR <its key is fenced> END) THEN <refuse> …

    The fence is looked up in full, as one that an earlier release put on such a key has no mark.
    """
    assert bound.parent is not None
    space, member = literal(bound.key_space), key_member([own for own, _ in bound.link], "r")
    name = f"{space} || chr(31) || {member}"
    mark = f"delenda_guard.lock_space({space}) # hashtext({member})"
    # The fences were checked first, so the lock that `_parent` waits for is already held.
    return Extension(
        _PREPARE,
        admitted=f"""IF EXISTS (
    SELECT FROM {INSERTED} AS r WHERE CASE
        WHEN EXISTS (SELECT FROM {bound.parent.sql} AS p WHERE {joined(bound, "r", "p")}) THEN false
        WHEN delenda_guard.standing(ARRAY[{mark}], ARRAY[{name}]) <> '{{}}'
        THEN NOT delenda_guard.is_exempt()
        WHEN pg_sequence_last_value('delenda_guard.refused_key_1') IS NOT NULL
        THEN delenda_guard.was_refused({name})
    END
) THEN
    {refusal("this thread was begun in a fenced scope")}
END IF;
""",
    )


def _parent(parent: BoundTable, children: Sequence[BoundTable]) -> Extension:
    """Build the code that extends a fence to the key of a refused first parent row.

    `retire` records the key, and returns true if the transaction must commit:

        IF delenda_guard.retire(key_name, <its mark>, keys, <children have committed>) THEN
            DELETE FROM <each child, and the parent> AS c USING new_rows AS r WHERE …;
            RETURN NULL;
        END IF;
    """
    first = children[0]
    space, member = literal(first.key_space), key_member([other for _, other in first.link], "r")
    same_key = " AND ".join(f"{other.value('c')} = {other.value('r')}" for _, other in first.link)
    under = [(child.sql, joined(child, "c", "r")) for child in children]
    committed = " OR ".join(
        f"EXISTS (SELECT FROM {INSERTED} AS r, {table} AS c "
        f"WHERE {on} AND NOT c.xmin = pg_current_xact_id()::xid)"
        for table, on in under
    )
    mark = f"delenda_guard.lock_space({space}) # hashtext(item.member)"
    removals = "".join(
        f"        DELETE FROM {table} AS c USING {INSERTED} AS r WHERE {on};\n"
        for table, on in [*under, (parent.sql, same_key)]
    )
    return Extension(
        _PREPARE,
        fenced=f"""SELECT count(*) AS total, min({member}) AS member
INTO item FROM {INSERTED} AS r;
key_name := {space} || chr(31) || item.member;
IF item.total = 1 AND NOT delenda_guard.is_fenced(ARRAY[delenda_guard.key_of(key_name)]) THEN
    -- Waits for the children in flight under this one key.
    PERFORM pg_advisory_xact_lock(delenda_guard.lock_space({space}), hashtext(item.member));
    IF (CASE WHEN (SELECT count(*) FROM {INSERTED} AS r, {parent.sql} AS c WHERE {same_key}) = 1
        THEN delenda_guard.retire(key_name, {mark}, keys, {committed}) END)
    THEN
{removals}        RETURN NULL;
    END IF;
END IF;
""",
    )
