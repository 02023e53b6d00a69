-- name: record_event
-- It takes the place of the same event, if the restored ledger has produced that again.
WITH replaced AS (
    UPDATE delenda.events SET at = $5, actor = $6, journaled = true
    WHERE (request_id = $1 OR hold_id = $2) AND kind = $3 AND run IS NOT DISTINCT FROM $4
    RETURNING 1
)
INSERT INTO delenda.events (request_id, hold_id, kind, run, at, actor, sealed_note, journaled)
SELECT $1, $2, $3, $4, $5, $6, decode($7, 'hex'), true WHERE NOT EXISTS (SELECT FROM replaced)

-- name: lock_holds
SELECT count(*) FROM (
    SELECT FROM delenda.holds WHERE id = ANY ($1::uuid[]) ORDER BY id FOR NO KEY UPDATE
) AS locked

-- name: lock_requests
-- With those that a host has sent again under the operation IDs in $2.
SELECT count(*) FROM (
    SELECT FROM delenda.requests WHERE id = ANY ($1::uuid[]) OR operation_id = ANY ($2::text[])
    ORDER BY id FOR NO KEY UPDATE
) AS locked

-- name: step_aside
-- A host has sent the operation ID again since the restore. The first request keeps the ID.
UPDATE delenda.requests
SET operation_id = left(operation_id, 500) || '~' || left(id::text, 8)
WHERE operation_id = $1 AND id <> $2
RETURNING id

-- name: insert_request
INSERT INTO delenda.requests (
    id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
    not_before, created_at, received_at, due_at, generation, stores, import_id, sweep_at,
    identifier_keys
)
SELECT id, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen,
       not_before, created_at, received_at, due_at, generation, stores, import_id, now(),
       coalesce(identifier_keys, '{}')
FROM jsonb_populate_record(NULL::delenda.requests, $1)
ON CONFLICT (id) DO NOTHING

-- name: overrule_cancel
UPDATE delenda.events SET kind = 'cancel_too_late'
WHERE request_id = $1 AND kind = 'cancelled' AND NOT journaled

-- name: drop_notes
DELETE FROM delenda.notes
WHERE (request_id, store) IN (SELECT * FROM unnest($1::uuid[], $2::text[]))

-- name: insert_receipt
INSERT INTO delenda.receipts (request_id, run, jws) VALUES ($1, $2, $3)
ON CONFLICT (request_id, run) DO UPDATE SET jws = excluded.jws

-- name: insert_hold
INSERT INTO delenda.holds (
    id, kind, path, fingerprint, sealed_target, sealed_note, placed_at, placed_by, identifier_keys
)
SELECT id, kind, path, fingerprint, sealed_target, sealed_note, placed_at, placed_by,
       coalesce(identifier_keys, '{}')
FROM jsonb_populate_record(NULL::delenda.holds, $1)
ON CONFLICT (id) DO NOTHING

-- name: release_hold
UPDATE delenda.holds SET released_at = $2, sealed_identifiers = NULL WHERE id = $1
