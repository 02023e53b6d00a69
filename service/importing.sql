-- name: named
SELECT operation_id, command FROM delenda.requests WHERE operation_id = ANY ($1::text[])

-- name: earlier
-- For each path, the requests with that target, and the reopened ones that cover it.
SELECT wanted.path AS wanted, r.path, r.operation_id, r.received_at, r.reopened_at, r.state
FROM unnest($1::text[]) AS wanted (path)
CROSS JOIN LATERAL (SELECT DISTINCT unnest(delenda.covering_paths(wanted.path))) AS covering (path)
JOIN delenda.requests r ON r.path = covering.path COLLATE "C"
WHERE r.path = wanted.path COLLATE "C" OR r.reopened_at IS NOT NULL

-- name: changed
SELECT operation_id, r.state, r.outcome, r.blocked
FROM unnest($1::text[], $2::text[]) AS seen (operation_id, state)
JOIN delenda.requests r USING (operation_id)
WHERE r.state IS DISTINCT FROM seen.state
