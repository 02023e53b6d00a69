-- name: state
-- $1 is the scope's path, and $2 covers the scopes that are counted.
WITH scopes AS MATERIALIZED (
    SELECT id, forgotten FROM delenda.memory_scopes WHERE delenda.within(path, $2)
)
SELECT now() AS at, delenda.generation($1) AS generation,
    delenda.memory_withheld($1, NULL) IS NULL AS fenced,
    (
        SELECT count(*) FROM delenda.memory_payloads WHERE scope = ANY (ARRAY(SELECT id FROM scopes))
    ) AS records,
    (SELECT coalesce(sum(forgotten), 0)::bigint FROM scopes) AS forgotten,
    (
        SELECT coalesce(jsonb_object_agg(state, jobs), '{}') FROM (
            SELECT state, count(*) AS jobs FROM delenda.memory_jobs
            WHERE scope = ANY (ARRAY(SELECT id FROM scopes)) AND state <> 'done' GROUP BY state
        ) AS unfinished
    ) AS jobs,
    (
        SELECT coalesce(jsonb_agg(open), '[]') FROM (
            SELECT operation_id, state FROM delenda.requests
            WHERE delenda.overlap(path, $2) AND state NOT IN ('completed', 'cancelled')
            ORDER BY number LIMIT 100
        ) AS open
    ) AS deletions

-- name: sources
-- Newest first, from before the time $2 and the key $3. A fenced scope shows none.
WITH s AS MATERIALIZED (
    SELECT id, delenda.memory_withheld(path, NULL) AS withheld
    FROM delenda.memory_scopes WHERE path = $1
), page AS (
    SELECT source_key, min(created_at) AS created_at, count(number) AS records, min(number) AS first,
           array_remove(array_agg(DISTINCT origin), NULL) AS origins
    FROM (
        SELECT source_key, created_at, number, origin FROM delenda.memory_payloads
        WHERE scope = (SELECT id FROM s WHERE withheld IS NOT NULL)
        UNION ALL
        SELECT source_key, created_at, NULL, NULL FROM delenda.memory_jobs j
        JOIN delenda.memory_sources USING (scope, source_key)
        WHERE scope = (SELECT id FROM s WHERE withheld IS NOT NULL)
    ) AS parts
    GROUP BY source_key
    HAVING $2::timestamptz IS NULL OR (min(created_at), source_key) < ($2, $3)
    ORDER BY 2 DESC, source_key DESC LIMIT $4
)
SELECT page.*, p.id AS record_id, p.sealed_refs, t.sealed_id, j.id::text AS job_id,
    j.state AS job_state,
    CASE WHEN first <> ALL (s.withheld) THEN left(p.content, $5) END AS excerpt,
    (
        SELECT min(operation_id) FROM delenda.requests
        WHERE path = $1 || page.source_key || '/' AND state NOT IN ('completed', 'cancelled')
    ) AS deletion
FROM page CROSS JOIN s
LEFT JOIN delenda.memory_payloads p ON p.scope = s.id AND p.number = first
LEFT JOIN delenda.memory_sources t ON t.scope = s.id AND t.source_key = page.source_key
LEFT JOIN delenda.memory_jobs j ON j.scope = s.id AND j.source_key = page.source_key
ORDER BY page.created_at DESC, page.source_key DESC

-- name: source_history
-- $1 is a source's path.
SELECT (SELECT records + sources + other > 0 FROM delenda.memory_readback(ARRAY[$1])) AS present,
    count(*) AS requests,
    min(operation_id) FILTER (WHERE state NOT IN ('completed', 'cancelled')) AS open,
    (array_agg(operation_id ORDER BY number DESC) FILTER (WHERE state = 'completed'))[1] AS completed
FROM delenda.requests WHERE path = $1

-- name: deleted_since
-- `completed_at` is by a worker's clock, and the other times are by the ledger's.
SELECT EXISTS (
    SELECT FROM delenda.requests
    WHERE delenda.overlap(path, $1) AND state <> 'cancelled'
      AND greatest(created_at, completed_at, reopened_at) >= $2
) OR EXISTS (
    SELECT FROM delenda.memory_tombstones
    WHERE scope = ANY (ARRAY(SELECT id FROM delenda.memory_scopes WHERE delenda.within(path, $1)))
      AND at >= $2 AND reason_code <> 'retention'
)
