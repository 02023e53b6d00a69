-- name: page
SELECT id, path, coalesce(least(
    (SELECT created_at FROM delenda.memory_payloads WHERE scope = s.id ORDER BY number LIMIT 1),
    (SELECT min(created_at) FROM delenda.memory_jobs WHERE scope = s.id)
) < now() - retention, false) AS overdue
FROM delenda.memory_scopes s WHERE retention IS NOT NULL AND id > $1 ORDER BY id LIMIT $2

-- name: lock
SELECT FROM delenda.memory_may_forget($1, NULL)

-- name: forget
-- The window is read again under the lock, since it may have been widened.
SELECT delenda.memory_forget_period(id, '{}', now() - retention, 'retention')
FROM delenda.memory_scopes WHERE id = $1
