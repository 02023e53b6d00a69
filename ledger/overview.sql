-- A request that a recheck or a replay runs again has met its due date: it has a completed_at.

-- name: counts
SELECT count(*) AS open,
       count(*) FILTER (WHERE state = 'blocked') AS blocked,
       count(*) FILTER (WHERE state = 'held') AS held,
       count(*) FILTER (WHERE due_at < now() AND completed_at IS NULL) AS overdue,
       -- Without Temporal the sweeper still moves sweep_at on, but nothing starts.
       count(*) FILTER (
           WHERE least(sweep_at, CASE state WHEN 'accepted' THEN created_at END)
                 < now() - interval '1 minute'
       ) AS neglected
FROM delenda.requests
WHERE sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled') AND starts_with(path, $1)

-- name: most_overdue
WHERE sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled') AND starts_with(path, $1)
  AND due_at < now() AND completed_at IS NULL
ORDER BY due_at LIMIT $2

-- name: obstacles
WITH unfinished AS (
    SELECT operation_id, created_at, due_at, state, blocked, stores,
           due_at < now() AND completed_at IS NULL AND state <> 'cancelled' AS overdue
    FROM delenda.requests WHERE sweep_at IS NOT NULL AND starts_with(path, $1)
), met AS (
    SELECT operation_id, created_at, due_at, overdue, store.key AS store,
           CASE WHEN value ? 'trouble' THEN value #>> '{trouble,code}'
                WHEN value ->> 'evidence' = 'readback' THEN 'AWAITING_READBACK'
                ELSE 'AWAITING_ACKNOWLEDGEMENT' END AS code,
           coalesce(value #>> '{trouble,hint}', value ->> 'instructions') AS hint,
           value ? 'trouble' AS retryable, state = 'blocked' AND value ? 'trouble' AS blocking
    FROM unfinished, jsonb_each(stores) AS store
    WHERE value ? 'trouble' OR value ->> 'stage' = 'purged' AND (
        value ->> 'evidence' <> 'readback' OR value ? 'deleting_since'
    )
    UNION ALL
    SELECT operation_id, created_at, due_at, overdue, NULL, blocked ->> 'code', blocked ->> 'hint',
           true, true
    FROM unfinished WHERE state = 'blocked' AND blocked ->> 'store' IS NULL
)
SELECT store, code, min(hint) AS hint, retryable, bool_or(blocking) AS blocking,
       count(*) AS requests, count(*) FILTER (WHERE overdue) AS overdue, min(created_at) AS oldest,
       (array_agg(operation_id ORDER BY due_at))[1:3] AS examples
FROM met GROUP BY store, code, retryable
ORDER BY blocking DESC, retryable DESC, requests DESC, store, code

-- name: last_confirmed
SELECT store.key AS store, max((value ->> 'completed_at')::timestamptz) AS at
FROM (
    SELECT stores FROM delenda.requests
    WHERE completed_at IS NOT NULL AND starts_with(path, $1) ORDER BY completed_at DESC LIMIT 200
) AS recent, jsonb_each(stores) AS store
GROUP BY store.key

-- name: durations
WITH recent AS (
    SELECT greatest(extract(epoch FROM completed_at - greatest(created_at, not_before)), 0)::float8
           AS seconds
    FROM delenda.requests WHERE completed_at > now() - $2::interval AND starts_with(path, $1)
)
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY seconds) AS median,
       percentile_disc(0.95) WITHIN GROUP (ORDER BY seconds) AS p95,
       ARRAY(
           SELECT ARRAY[width_bucket(seconds, $3::float8[]), count(*)]
           FROM recent GROUP BY width_bucket(seconds, $3::float8[])
       ) AS buckets
FROM recent
