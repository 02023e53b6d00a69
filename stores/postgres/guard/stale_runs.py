"""Guards against a LangGraph run that outlives its thread's deletion and the `reopen` after it.

Such a run holds the whole conversation in memory, and would write it back. What gives it away is
the checkpoint that it goes on from. In a thread whose fence was lifted, a checkpoint is *gone* if
it is not stored, and either is older than the lift or was dropped here. Its ID, a version 6 UUID,
tells its age. A fresh run builds on no such checkpoint.

- A write for a checkpoint that is gone is refused.
- A checkpoint whose parent is gone is dropped, with its blobs and with what came for it early. That
  removal must commit, so it raises no error.
"""

from __future__ import annotations

from collections.abc import Sequence

from delenda.database.guard.triggers import INSERTED, refusal
from delenda.database.sql import literal
from delenda.stores.postgres.schema.plan import BoundTable
from delenda.stores.postgres.schema.rows import key_member

_UUID_EPOCH = 0x01B21DD213814000
"""1970 as a UUID counts time: in steps of 100 ns, from 1582."""


def checks(checkpoints: BoundTable, children: Sequence[BoundTable]) -> dict[int, str]:
    """Return the code to run after an admitted INSERT, by table OID."""
    parts = {bound.table.name: bound for bound in children}
    blobs, writes = parts["checkpoint_blobs"], parts["checkpoint_writes"]
    member = key_member([own for own, _ in writes.link], "r")
    thread = f"{literal(writes.key_space)} || chr(31) || {member}"

    def gone(id: str) -> str:
        ticks = f"(extract(epoch FROM item.lifted_at) * 10000000)::bigint + {_UUID_EPOCH}"
        return f"""(NOT EXISTS (
        SELECT FROM {checkpoints.sql} AS c
        WHERE c.thread_id = item.thread_id AND c.checkpoint_id = {id}
    ) AND (
        substr({id}, 15, 1) = '6'
        AND (left(replace({id}, '-', ''), 12) || substr({id}, 16, 3)) COLLATE "C" < to_hex({ticks})
        OR delenda_guard.lifted_at(item.thread || chr(31) || {id}) IS NOT NULL
    ))"""

    def for_reopened(columns: str, code: str) -> str:
        # The lock puts a thread's writes and checkpoints in order, so that one sees the other.
        return f"""FOR item IN SELECT *, delenda_guard.lifted_at(r.thread) AS lifted_at FROM (
    SELECT DISTINCT {thread} AS thread, r.thread_id, r.checkpoint_id{columns} FROM {INSERTED} AS r
) AS r LOOP
    CONTINUE WHEN item.lifted_at IS NULL;
    PERFORM pg_advisory_xact_lock(hashtextextended(item.thread, 0));
{code}END LOOP;
"""

    refuse = f"""    IF {gone("item.checkpoint_id")} THEN
        {refusal("this run began before its thread was deleted")}
    END IF;
"""
    # A subgraph's checkpoint names those of the graphs around it under `parents`.
    drop = f"""    IF EXISTS (
        SELECT FROM unnest(item.parent_checkpoint_id || {_outer("item")}) AS s (id)
        WHERE s.id IS NOT NULL AND {gone("s.id")}
    ) THEN
        WITH dropped AS (
            DELETE FROM {checkpoints.sql} AS c WHERE c.thread_id = item.thread_id
            AND item.checkpoint_id = ANY (c.checkpoint_id || {_outer("c")}) RETURNING c.*
        ), blobs AS (
            DELETE FROM {blobs.sql} AS b USING dropped AS d
            WHERE b.thread_id = item.thread_id AND b.checkpoint_ns = d.checkpoint_ns
            AND b.version = d.checkpoint -> 'channel_versions' ->> b.channel
        ), writes AS (
            DELETE FROM {writes.sql} AS w USING dropped AS d
            WHERE w.thread_id = item.thread_id AND w.checkpoint_id = d.checkpoint_id
        )
        INSERT INTO delenda_guard.lifted (key)
        SELECT delenda_guard.key_of(item.thread || chr(31) || d.checkpoint_id) FROM dropped AS d
        ON CONFLICT DO NOTHING;
    END IF;
"""
    return {
        writes.table.oid: for_reopened("", refuse),
        checkpoints.table.oid: for_reopened(", r.parent_checkpoint_id, r.metadata", drop),
    }


def _outer(row: str) -> str:
    found = f"jsonb_path_query({row}.metadata, 'lax $.parents.*') AS p (id)"
    return f"ARRAY(SELECT p.id #>> '{{}}' FROM {found})"
