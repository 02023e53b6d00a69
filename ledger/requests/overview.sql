-- name: neglected
-- Without Temporal the sweeper still moves sweep_at on, but nothing starts.
SELECT count(*) FROM delenda.requests
WHERE sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled') AND starts_with(path, $1)
  AND least(sweep_at, CASE state WHEN 'accepted' THEN created_at END) < now() - interval '1 minute'

-- name: obstacles
-- `met` is the query `obstacles` of search.sql.
SELECT store, code, retryable, count(*) AS requests, count(*) FILTER (WHERE blocking) AS blocked,
       count(*) FILTER (WHERE overdue) AS overdue, min(created_at) AS oldest,
       (array_agg(operation_id ORDER BY due_at, number))[1:3] AS examples,
       (array_agg(hint ORDER BY due_at, number))[1] AS hint,
       coalesce(min(hint) <> max(hint), false) AS hints_differ
FROM met WHERE starts_with(path, $1) GROUP BY store, code, retryable
ORDER BY bool_or(blocking) DESC, retryable DESC, requests DESC, store, code

-- name: last_confirmed
-- A store finishes its part whether or not the request's other stores do.
SELECT store.key AS store, max((value ->> 'completed_at')::timestamptz) AS at
FROM (
    SELECT stores FROM delenda.requests WHERE sweep_at IS NOT NULL AND starts_with(path, $1)
    UNION ALL (
        SELECT stores FROM delenda.requests
        WHERE completed_at IS NOT NULL AND starts_with(path, $1)
        ORDER BY completed_at DESC LIMIT 200
    )
) AS recent, jsonb_each(stores) AS store
GROUP BY store.key

-- name: durations
WITH recent AS (
    SELECT greatest(extract(epoch FROM completed_at - greatest(created_at, not_before)), 0)::float8
           AS seconds, completed_at > due_at AS late
    FROM delenda.requests WHERE completed_at > now() - $2::interval AND starts_with(path, $1)
)
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY seconds) AS median,
       percentile_disc(0.95) WITHIN GROUP (ORDER BY seconds) AS p95,
       count(*) FILTER (WHERE late) AS late,
       ARRAY(
           SELECT ARRAY[width_bucket(seconds, $3::float8[]), count(*)]
           FROM recent GROUP BY width_bucket(seconds, $3::float8[])
       ) AS buckets
FROM recent

-- name: fencing
-- A person in every tenant, whose path begins with *, overlaps that user in each.
SELECT operation_id FROM delenda.requests
WHERE starts_with(path, $2) AND state <> 'cancelled'
  AND (state <> 'completed' OR reopened_at IS NULL)
  AND (delenda.overlap(path, $1) OR starts_with($1, '*') AND delenda.overlap_in_any_tenant(path, $1))
ORDER BY number
