-- name: covers
-- Whether the hold h covers the request r, as `held` in holds.sql decides it. $1 is any_tenant.
(
    delenda.overlap(h.path, r.path)
    OR ($1 OR h.path ^@ '*' OR r.path ^@ '*') AND delenda.overlap_in_any_tenant(h.path, r.path)
    OR h.kind = 'source' AND delenda.memory_shared(h.path, r.path)
    OR delenda.share_identifier(h.path, h.identifier_keys, r.path, r.identifier_keys, $1)
)

-- name: open_ties
-- `covers` is too slow for every pair, so joins on equality find the pairs that it could hold for.
WITH h AS MATERIALIZED (
    SELECT id, path, identifier_keys, split_part(path, '/', 2) AS person
    FROM delenda.holds WHERE released_at IS NULL
), r AS MATERIALIZED (
    SELECT id, path, identifier_keys, split_part(path, '/', 2) AS person FROM delenda.requests
    WHERE sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled')
), pairs (hold, request) AS (
    SELECT h.id, r.id FROM h JOIN r USING (person)
    UNION
    SELECT h.id, r.id FROM h JOIN r ON split_part(h.path, '/', 1) = split_part(r.path, '/', 1)
    WHERE h.person = ''
    UNION
    SELECT h.id, r.id FROM h, r WHERE r.person = ''
    UNION
    SELECT h.id, r.id FROM h, r WHERE h.person = '' AND r.path ^@ '*'
    UNION
    SELECT h.id, r.id FROM h, unnest(h.identifier_keys) AS one, r, unnest(r.identifier_keys) AS other
    WHERE one = other
)
SELECT h.id AS hold, r.operation_id, r.purge_started_at IS NOT NULL AS too_late,
       count(*) OVER (PARTITION BY r.id) = 1 AS alone
FROM pairs JOIN delenda.holds h ON h.id = hold JOIN delenda.requests r ON r.id = request
WHERE starts_with(r.path, $2) AND {covers}
ORDER BY r.number

-- name: covering
SELECT h.id, h.path, h.placed_at, h.placed_by, h.released_at
FROM delenda.holds h, (SELECT $2::text AS path, $3::text[] AS identifier_keys) AS r
WHERE {covers}

-- name: fitting
SELECT id FROM delenda.holds
WHERE split_part(path, '/', 2) = ANY ($1::text[]) OR identifier_keys && $2::text[]
