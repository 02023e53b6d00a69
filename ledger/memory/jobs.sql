-- name: lock
SELECT j.*, j.source_key || j.alias_keys AS keys, s.path, t.sealed_id, t.spans
FROM delenda.memory_jobs j
JOIN delenda.memory_scopes s ON s.id = j.scope
LEFT JOIN delenda.memory_sources t USING (scope, source_key)
WHERE j.id = $1 FOR UPDATE OF j

-- name: admit
SELECT delenda.admit(split_part($1, '/', 1), split_part($1, '/', 2), split_part($1, '/', 3), $2, $3)

-- name: enter
SELECT FROM delenda.memory_enter($1, $2, $3)

-- name: park
UPDATE delenda.memory_jobs SET state = 'parked' WHERE id = $1

-- name: give_up
UPDATE delenda.memory_jobs SET state = 'dead', error_code = $2 WHERE id = $1

-- name: count_attempt
UPDATE delenda.memory_jobs SET attempts = attempts + 1, error_code = NULL WHERE id = $1

-- name: finish
UPDATE delenda.memory_jobs SET state = 'done', error_code = NULL
WHERE id = $1 AND state <> 'done' RETURNING true

-- name: fail
UPDATE delenda.memory_jobs SET error_code = $3, state = CASE WHEN $4 THEN 'dead' ELSE state END
WHERE id = $1 AND attempts = $2 AND state IN ('queued', 'parked')

-- name: give_back
UPDATE delenda.memory_jobs SET attempts = attempts - 1
WHERE id = $1 AND attempts = $2 AND state IN ('queued', 'parked')

-- name: due
UPDATE delenda.memory_jobs SET sweep_at = now() + interval '10 seconds' WHERE id = ANY (ARRAY(
    SELECT id FROM delenda.memory_jobs WHERE state = 'queued' AND sweep_at <= now()
    ORDER BY sweep_at LIMIT $1 FOR UPDATE SKIP LOCKED
))
RETURNING id

-- name: dead_letters
SELECT j.id::text AS job_id, j.created_at, j.attempts, j.error_code
FROM delenda.memory_jobs j JOIN delenda.memory_scopes s ON s.id = j.scope
WHERE j.state = 'dead' AND starts_with(s.path, $1)
ORDER BY j.created_at LIMIT $2

-- name: revive
UPDATE delenda.memory_jobs SET state = 'queued', attempts = 0, error_code = NULL, sweep_at = now()
WHERE id = $1

-- name: revive_all
WITH revived AS (
    UPDATE delenda.memory_jobs j
    SET state = 'queued', attempts = 0, error_code = NULL, sweep_at = now()
    FROM delenda.memory_scopes s WHERE s.id = j.scope AND j.state = 'dead' AND starts_with(s.path, $1)
    RETURNING 1
)
SELECT count(*) FROM revived
