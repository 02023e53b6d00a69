-- name: adopt
UPDATE delenda.deliveries SET due_at = queued_at
WHERE (request_id, run) IN (
    SELECT request_id, run FROM delenda.deliveries WHERE due_at IS NULL FOR UPDATE SKIP LOCKED
)

-- name: drop_unwanted
DELETE FROM delenda.deliveries
WHERE (request_id, run) IN (
    SELECT request_id, run FROM delenda.deliveries
    WHERE due_at IS NULL AND queued_at < now() - make_interval(secs => $1)
    FOR UPDATE SKIP LOCKED
)

-- name: claim
-- Pushing due_at on keeps other workers off it, and hands it back should this one die.
WITH due AS MATERIALIZED (
    SELECT request_id, run FROM delenda.deliveries WHERE due_at <= now()
    ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED
)
UPDATE delenda.deliveries d
SET due_at = now() + make_interval(secs => $2), attempts = d.attempts + 1
FROM due JOIN delenda.receipts r USING (request_id, run)
WHERE (d.request_id, d.run) = (due.request_id, due.run)
RETURNING d.request_id, d.run, d.queued_at, d.attempts, r.jws

-- name: taken
DELETE FROM delenda.deliveries WHERE request_id = $1 AND run = $2

-- name: postpone
-- A worker that overran its claim leaves the next one's alone.
UPDATE delenda.deliveries SET due_at = now() + make_interval(secs => $4)
WHERE request_id = $1 AND run = $2 AND attempts = $3
