-- name: covers
-- Whether the hold h covers the request r, as `held` in holds.sql decides it. $1 is any_tenant.
(
    delenda.overlap(h.path, r.path)
    OR ($1 OR h.path ^@ '*' OR r.path ^@ '*') AND delenda.overlap_in_any_tenant(h.path, r.path)
    OR h.kind = 'source' AND delenda.memory_shared(h.path, r.path)
    OR delenda.share_identifier(h.path, h.identifier_keys, r.path, r.identifier_keys, $1)
)

-- name: open_ties
-- `covers` is too slow for every pair, so it is tried on those with a mark in common: a person, an
-- identifier, a held tenant, or `all` for a whole tenant's request. They are grouped, not joined:
-- just after an import the planner expects one open request, and would compare each with each hold.
WITH marked (mark, hold, request) AS (
    SELECT unnest(identifier_keys || CASE split_part(path, '/', 2)
        WHEN '' THEN ARRAY['all', '*', split_part(path, '/', 1)]
        ELSE ARRAY['all', split_part(path, '/', 2)] END), id, NULL::uuid
    FROM delenda.holds WHERE released_at IS NULL
    UNION ALL
    SELECT unnest(identifier_keys || ARRAY[
        split_part(path, '/', 1), coalesce(nullif(split_part(path, '/', 2), ''), 'all')
    ]), NULL, id
    FROM delenda.requests WHERE sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled')
), met AS (
    SELECT array_remove(array_agg(hold), NULL) AS holds,
           array_remove(array_agg(request), NULL) AS requests
    FROM marked GROUP BY mark HAVING count(hold) > 0 AND count(request) > 0
), pairs AS (
    SELECT DISTINCT hold, request FROM met, unnest(holds) AS hold, unnest(requests) AS request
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
