-- Each of these reads a partial index or a queue, so past requests cost nothing.

-- name: open_requests
-- A request that a recheck or a replay runs again has met its due date already.
SELECT state, blocked ->> 'store' AS store, blocked ->> 'code' AS code, count(*) AS requests,
       count(*) FILTER (WHERE completed_at IS NULL AND due_at < now()) AS overdue,
       count(*) FILTER (
           WHERE completed_at IS NULL AND due_at BETWEEN now() AND now() + interval '3 days'
       ) AS due_soon,
       greatest(extract(epoch FROM now() - min(created_at)), 0) AS age
FROM delenda.requests
WHERE sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled')
GROUP BY 1, 2, 3

-- name: sweep_lag_seconds
SELECT greatest(extract(epoch FROM now() - min(sweep_at)), 0)
FROM delenda.requests WHERE sweep_at IS NOT NULL

-- name: webhooks_undelivered
SELECT count(*) FROM delenda.deliveries WHERE due_at IS NOT NULL

-- name: events_unjournaled
SELECT count(*) FROM delenda.events WHERE NOT journaled
