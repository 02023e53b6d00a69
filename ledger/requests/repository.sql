-- name: select
-- JSON travels as text, since a host's own connection may lack our codec.
SELECT id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
       not_before, created_at, received_at, due_at, generation, stores::text, revision, state,
       blocked::text, run, cause, fenced_at, drained_at, purge_started_at, purged_at, completed_at,
       outcome, next_generation, reopened_at, withdrawn_at, import_id, lifting,
       sealed_identifiers, identifier_keys, waits_on
FROM delenda.requests

-- name: named
-- This and the queries that begin with WHERE continue `select`.
WHERE operation_id = ANY ($1::text[])

-- name: with_ids
WHERE id = ANY ($1::uuid[])

-- name: in_batches
-- Single requests are found by the primary key, and the others by requests_in_bulk.
WHERE (id = ANY ($1::uuid[]) AND batch_id = id OR batch_id = ANY ($1::uuid[]) AND batch_id <> id)
  AND id <> ALL ($2::uuid[])

-- name: due
WHERE batch_id = ANY ($1::uuid[]) AND sweep_at IS NOT NULL
  AND (resume_at IS NULL OR sweep_at < resume_at)

-- name: completed_and_still_fenced
WHERE path = $1 AND state = 'completed' AND reopened_at IS NULL

-- name: still_fencing
WHERE state <> 'cancelled' AND (state <> 'completed' OR reopened_at IS NULL) AND (
    delenda.overlap(path, $1)
    OR state <> 'completed'
        AND delenda.share_identifier(path, identifier_keys, $1, $2, path ^@ '*' OR $1 ^@ '*')
)
ORDER BY number

-- name: latest_completed
WHERE state = 'completed' AND NOT lifting ORDER BY number DESC LIMIT $1

-- name: latest_uncompleted
WHERE state <> 'completed' AND NOT lifting ORDER BY number DESC LIMIT $1

-- name: page
WHERE id > $1 AND (NOT $3 OR state = 'completed' AND reopened_at IS NULL)
  AND ($4::timestamptz IS NULL OR completed_at >= $4)
ORDER BY id LIMIT $2

-- name: lock_named
WHERE operation_id = ANY ($1::text[]) ORDER BY id FOR NO KEY UPDATE

-- name: lock_with_ids
WHERE id = ANY ($1::uuid[]) ORDER BY id FOR NO KEY UPDATE

-- name: lock_troubled
WHERE sweep_at IS NOT NULL AND starts_with(path, $1) AND CASE
    WHEN $2::text IS NOT NULL THEN stores -> $2::text ? 'trouble'
    ELSE state = 'blocked' OR stores @? '$.*.trouble' END
ORDER BY id FOR NO KEY UPDATE

-- name: lock_blocked_by
WHERE sweep_at IS NOT NULL AND id > $2 AND EXISTS (
    SELECT FROM jsonb_each(stores) WHERE value #>> '{trouble,code}' = ANY ($1::text[])
)
ORDER BY id LIMIT $3 FOR NO KEY UPDATE

-- name: lock_fencing
WHERE delenda.overlap(path, $1) AND state <> 'cancelled' ORDER BY id FOR NO KEY UPDATE

-- name: lock_open_under_hold
WHERE sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled') AND (
    delenda.overlap(path, $1) OR $2 AND delenda.overlap_in_any_tenant(path, $1)
    OR kind = 'source' AND delenda.memory_shared(path, $1)
    OR identifier_keys <> '{}' AND EXISTS (
        SELECT FROM delenda.holds h
        WHERE h.path = $1 AND (h.released_at IS NULL OR requests.state = 'held')
          AND delenda.share_identifier(
              h.path, h.identifier_keys, requests.path, requests.identifier_keys, $2
          )
    )
)
ORDER BY id FOR NO KEY UPDATE

-- name: lock_open_with_identifiers
WHERE identifier_keys <> '{}' AND identifier_keys && $1::text[]
  AND completed_at IS NULL AND state <> 'cancelled'
ORDER BY id FOR NO KEY UPDATE

-- name: existing
SELECT operation_id FROM delenda.requests WHERE operation_id = ANY ($1::text[])

-- name: was_erased
SELECT true FROM delenda.requests WHERE path = $1 AND outcome <> 'not_found' LIMIT 1

-- name: begun
SELECT request_id FROM delenda.events WHERE request_id = ANY ($1::uuid[]) AND kind = 'purge_started'

-- name: purge_has_begun
SELECT true FROM delenda.events WHERE request_id = $1 AND kind = 'purge_started'

-- name: accept
WITH wanted AS (
    SELECT * FROM json_to_recordset($1::text::json) AS wanted (
        id uuid, operation_id text, batch_id uuid, command bytea, kind text, path text,
        fingerprint text, sealed_target bytea, reopen boolean, not_before timestamptz,
        created_at timestamptz, received_at timestamptz, due_at timestamptz,
        sweep_at timestamptz, sealed_note bytea, import_id text,
        sealed_identifiers bytea, identifier_keys text[]
    )
), accepted AS (
    INSERT INTO delenda.requests (
        id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
        not_before, created_at, received_at, due_at, sweep_at, import_id,
        sealed_identifiers, identifier_keys, generation, stores
    )
    SELECT id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
           not_before, created_at, received_at, due_at, sweep_at, import_id,
           sealed_identifiers, identifier_keys, delenda.generation(path), $2::text::jsonb
    FROM wanted
    ON CONFLICT (operation_id) DO NOTHING
    RETURNING id, generation
), recorded AS (
    INSERT INTO delenda.events (request_id, run, at, kind, actor, sealed_note)
    SELECT id, 1, created_at, 'accepted', $3, sealed_note FROM accepted JOIN wanted USING (id)
)
SELECT id, generation FROM accepted

-- name: save
-- An UPDATE alone would lock its rows in no set order, and could deadlock with another.
WITH locked AS MATERIALIZED (
    SELECT id FROM delenda.requests WHERE id = ANY ($1::uuid[]) ORDER BY id FOR NO KEY UPDATE
), saved AS (
    UPDATE delenda.requests r
    SET revision = r.revision + 1, batch_id = new.batch_id, state = new.state,
        blocked = new.blocked, stores = new.stores, run = new.run, cause = new.cause,
        fenced_at = new.fenced_at, drained_at = new.drained_at,
        purge_started_at = new.purge_started_at, purged_at = new.purged_at,
        completed_at = new.completed_at, outcome = new.outcome,
        next_generation = new.next_generation, reopened_at = new.reopened_at,
        withdrawn_at = new.withdrawn_at, lifting = new.lifting, sweep_at = new.sweep_at,
        resume_at = new.resume_at, waits_on = new.waits_on, probe_at = new.probe_at,
        sealed_identifiers = new.sealed_identifiers, identifier_keys = new.identifier_keys
    FROM json_to_recordset($2::text::json) AS new (
        id uuid, revision integer, batch_id uuid, state text, blocked jsonb, stores jsonb,
        run integer, cause text, fenced_at timestamptz, drained_at timestamptz,
        purge_started_at timestamptz, purged_at timestamptz, completed_at timestamptz,
        outcome text, next_generation bigint, reopened_at timestamptz, lifting boolean,
        withdrawn_at timestamptz, sweep_at timestamptz, sealed_identifiers bytea,
        identifier_keys text[], resume_at timestamptz, waits_on text, probe_at timestamptz
    )
    WHERE r.id = ANY (ARRAY(SELECT id FROM locked)) AND r.id = new.id AND r.revision = new.revision
    RETURNING r.id, r.run
), recorded AS (
    INSERT INTO delenda.events (request_id, run, kind, actor, store, sealed_note)
    SELECT id, saved.run, kind, actor, store, sealed_note
    FROM ROWS FROM (json_to_recordset($3::text::json) AS (
        id uuid, kind text, actor text, store text, sealed_note bytea
    )) WITH ORDINALITY AS event (id, kind, actor, store, sealed_note, position)
    JOIN saved USING (id)
    ORDER BY position
)
SELECT id FROM saved

-- name: is_current
SELECT true FROM delenda.requests
WHERE id = $1 AND run = $2 AND state NOT IN ('completed', 'cancelled')
  AND stores -> $3::text ->> 'stage' <> 'waived'

-- name: overdue_batches
-- Pushing sweep_at on keeps the other workers' sweepers from waking the same batch. Most that are
-- late are only queued, so waking them must not add to the load: few single requests are taken at a
-- time, and one request of a batch keeps watch for the rest.
WITH singles AS (
    SELECT id FROM delenda.requests WHERE sweep_at <= $1 AND id = batch_id
    ORDER BY sweep_at LIMIT 50 FOR NO KEY UPDATE SKIP LOCKED
), members AS (
    SELECT id, batch_id FROM delenda.requests WHERE sweep_at <= $1 AND id <> batch_id
    ORDER BY sweep_at LIMIT 2000 FOR NO KEY UPDATE SKIP LOCKED
), watching AS (
    SELECT DISTINCT ON (batch_id) id FROM members ORDER BY batch_id, id
), swept AS (
    UPDATE delenda.requests
    SET sweep_at = $1 + CASE
        WHEN id = batch_id THEN interval '16 seconds'
        WHEN id IN (SELECT id FROM watching) THEN interval '30 seconds'
        ELSE interval '10 minutes' END
    WHERE id = ANY (ARRAY(SELECT id FROM singles UNION ALL SELECT id FROM members))
    RETURNING id, batch_id
)
SELECT batch_id, bool_and(id <> batch_id) AS bulk FROM swept GROUP BY batch_id
