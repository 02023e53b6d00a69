-- name: latest
-- A skip scan, so that only the imports that are shown have their requests read.
WITH RECURSIVE found (import_id) AS (
    SELECT max(import_id) FROM delenda.requests WHERE starts_with(path, $1)
    UNION ALL
    SELECT (
        SELECT max(r.import_id) FROM delenda.requests r
        WHERE r.import_id < found.import_id AND starts_with(path, $1)
    )
    FROM found WHERE import_id IS NOT NULL
)
SELECT import_id, min(created_at) AS created_at, min(not_before) AS not_before,
       jsonb_object_agg(state, requests) AS states
FROM (SELECT import_id FROM found LIMIT $2) AS shown
CROSS JOIN LATERAL (
    SELECT state, count(*) AS requests, min(created_at) AS created_at, min(not_before) AS not_before
    FROM delenda.requests r WHERE r.import_id = shown.import_id AND starts_with(path, $1)
    GROUP BY state
) AS counted
GROUP BY import_id ORDER BY import_id DESC

-- name: lock
SELECT id, operation_id, state FROM delenda.requests
WHERE import_id = $1 AND starts_with(path, $2) ORDER BY id FOR NO KEY UPDATE
