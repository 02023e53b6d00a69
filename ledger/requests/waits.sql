-- name: rouse
-- A single request is its workflow's only one, so whatever woke that is meant for it. A row that
-- is locked is being changed, which makes it due anyway. No probe will come now, so the sweeper
-- must, if this pass is lost.
UPDATE delenda.requests SET resume_at = NULL, probe_at = NULL, sweep_at = least(sweep_at, $3)
WHERE id = ANY (ARRAY(
    SELECT id FROM delenda.requests
    WHERE batch_id = ANY ($1::uuid[]) AND sweep_at IS NOT NULL AND resume_at IS NOT NULL
      AND (id = batch_id OR resume_at <= $2)
    FOR NO KEY UPDATE SKIP LOCKED
))

-- name: next_moves
SELECT batch_id, min(CASE WHEN sweep_at >= resume_at THEN resume_at ELSE $2 END) AS at
FROM delenda.requests WHERE batch_id = ANY ($1::uuid[]) AND sweep_at IS NOT NULL
GROUP BY batch_id

-- name: waiting
SELECT cause, (
    SELECT count(*) FROM (
        SELECT FROM delenda.requests
        WHERE waits_on = wanted.cause AND sweep_at IS NOT NULL AND id <> ALL ($3::uuid[]) LIMIT $2
    ) AS counted
) AS requests
FROM unnest($1::text[]) AS wanted (cause)

-- name: causes
-- A skip scan: it reads one index entry for each cause, however many requests share it.
WITH RECURSIVE found (cause) AS (
    SELECT min(waits_on) FROM delenda.requests WHERE sweep_at IS NOT NULL
    UNION ALL
    SELECT (
        SELECT min(waits_on) FROM delenda.requests
        WHERE waits_on > found.cause AND sweep_at IS NOT NULL
    )
    FROM found WHERE cause IS NOT NULL
)
SELECT cause FROM found WHERE cause IS NOT NULL

-- name: next_in_turn
SELECT id, batch_id FROM delenda.requests
WHERE waits_on = $1 AND sweep_at IS NOT NULL AND probe_at <= $2 ORDER BY probe_at LIMIT $3

-- name: unpark
-- No pass ends with such a time, so `at_rest` can tell that this one has yet to be taken.
UPDATE delenda.requests SET resume_at = 'epoch', sweep_at = $3, probe_at = NULL
WHERE id = ANY (ARRAY(
    SELECT id FROM delenda.requests
    WHERE id = ANY ($1::uuid[]) AND waits_on = $2 AND probe_at IS NOT NULL AND sweep_at IS NOT NULL
    FOR NO KEY UPDATE SKIP LOCKED
))
RETURNING id, batch_id

-- name: at_rest
SELECT id, CASE WHEN sweep_at IS NOT NULL THEN waits_on END AS cause FROM delenda.requests
WHERE id = ANY ($1::uuid[]) AND (resume_at > 'epoch' OR sweep_at IS NULL)
