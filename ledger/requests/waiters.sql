-- name: add
INSERT INTO delenda.waiters (key, namespace, operation_id, sealed_token) VALUES ($1, $2, $3, $4)
ON CONFLICT (key) DO UPDATE SET sealed_token = excluded.sealed_token

-- name: ended
SELECT w.key, operation_id, w.sealed_token
FROM delenda.waiters w JOIN delenda.requests r USING (operation_id)
WHERE w.namespace = $1 AND r.state IN ('completed', 'cancelled') LIMIT 100

-- name: remove
DELETE FROM delenda.waiters WHERE key = $1 AND sealed_token = $2
