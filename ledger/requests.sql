-- name: select
-- JSON travels as text, since a host's own connection may lack our codec.
SELECT id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
       not_before, created_at, received_at, due_at, generation, stores::text, revision, state,
       blocked::text, run, cause, fenced_at, drained_at, purge_started_at, purged_at, completed_at,
       outcome, next_generation, reopened_at, lifting
FROM delenda.requests

-- name: accept
WITH wanted AS (
    SELECT * FROM json_to_recordset($1::text::json) AS wanted (
        id uuid, operation_id text, batch_id uuid, command bytea, kind text, path text,
        fingerprint text, sealed_target bytea, reopen boolean, not_before timestamptz,
        created_at timestamptz, received_at timestamptz, due_at timestamptz,
        sweep_at timestamptz, sealed_note bytea
    )
), accepted AS (
    INSERT INTO delenda.requests (
        id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
        not_before, created_at, received_at, due_at, sweep_at, generation, stores
    )
    SELECT id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
           not_before, created_at, received_at, due_at, sweep_at, delenda.generation(path),
           $2::text::jsonb
    FROM wanted
    ON CONFLICT (operation_id) DO NOTHING
    RETURNING id, generation
), recorded AS (
    INSERT INTO delenda.events (request_id, run, at, kind, actor, sealed_note)
    SELECT id, 1, created_at, 'accepted', $3, sealed_note FROM accepted JOIN wanted USING (id)
)
SELECT id, generation FROM accepted

-- name: save
WITH saved AS (
    UPDATE delenda.requests r
    SET revision = r.revision + 1, batch_id = new.batch_id, state = new.state,
        blocked = new.blocked, stores = new.stores, run = new.run, cause = new.cause,
        fenced_at = new.fenced_at, drained_at = new.drained_at,
        purge_started_at = new.purge_started_at, purged_at = new.purged_at,
        completed_at = new.completed_at, outcome = new.outcome,
        next_generation = new.next_generation, reopened_at = new.reopened_at,
        lifting = new.lifting, sweep_at = new.sweep_at
    FROM json_to_recordset($2::text::json) AS new (
        id uuid, revision integer, batch_id uuid, state text, blocked jsonb, stores jsonb,
        run integer, cause text, fenced_at timestamptz, drained_at timestamptz,
        purge_started_at timestamptz, purged_at timestamptz, completed_at timestamptz,
        outcome text, next_generation bigint, reopened_at timestamptz, lifting boolean,
        sweep_at timestamptz
    )
    WHERE r.id = ANY ($1::uuid[]) AND r.id = new.id AND r.revision = new.revision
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
-- Pushing sweep_at on keeps the other workers' sweepers from waking the same batch.
WITH swept AS (
    UPDATE delenda.requests SET sweep_at = $2
    WHERE id = ANY (ARRAY(
        SELECT id FROM delenda.requests WHERE sweep_at <= $1
        ORDER BY sweep_at LIMIT 2000 FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING id, batch_id
)
SELECT batch_id, bool_and(id <> batch_id) AS bulk FROM swept GROUP BY batch_id

-- name: events
SELECT at, kind, actor, store, sealed_note FROM delenda.events WHERE request_id = $1 ORDER BY id
