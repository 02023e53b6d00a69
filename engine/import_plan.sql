-- name: named
SELECT operation_id, command, not_before FROM delenda.requests
WHERE operation_id = ANY ($1::text[])

-- name: earlier
-- For each path, the requests with that target, and the reopened ones that cover it.
SELECT wanted.path AS wanted, r.path, r.operation_id, r.received_at, r.reopened_at, r.state
FROM unnest($1::text[]) AS wanted (path)
CROSS JOIN LATERAL (SELECT DISTINCT unnest(delenda.covering_paths(wanted.path))) AS covering (path)
JOIN delenda.requests r ON r.path = covering.path COLLATE "C"
WHERE r.path = wanted.path COLLATE "C" OR r.reopened_at IS NOT NULL
UNION ALL
-- An identifier's path has its key, by which its account's requests are found.
SELECT wanted.path, r.path, r.operation_id, r.received_at, r.reopened_at, r.state
FROM unnest($1::text[]) AS wanted (path)
JOIN delenda.requests r ON r.identifier_keys <> '{}' AND r.kind = 'user'
    AND r.identifier_keys @> ARRAY[split_part(wanted.path, '/', 2)]
    AND split_part(r.path, '/', 1) = split_part(wanted.path, '/', 1)

-- name: changed
-- A withdrawn request may have completed, but its data may be back.
SELECT operation_id, shown.state, CASE WHEN withdrawn_at IS NULL THEN outcome END AS outcome, blocked
FROM unnest($1::text[], $2::text[]) AS seen (operation_id, state)
JOIN delenda.requests r USING (operation_id)
CROSS JOIN LATERAL (
    SELECT CASE WHEN withdrawn_at IS NULL THEN r.state ELSE 'cancelled' END AS state
) AS shown
WHERE shown.state IS DISTINCT FROM seen.state
