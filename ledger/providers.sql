-- name: add
INSERT INTO delenda.providers (id, name, url, sealed_key, created_by) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING
RETURNING name, url, created_at, created_by

-- name: in_force
SELECT name, url, created_at, created_by FROM delenda.providers
WHERE revoked_at IS NULL ORDER BY name

-- name: revoke
UPDATE delenda.providers SET revoked_at = clock_timestamp(), revoked_by = $2, sealed_key = NULL
WHERE name = $1 AND revoked_at IS NULL
RETURNING true

-- name: admit
-- The subquery is the one that finds an API key in force.
SELECT k.*, p.id AS provider_id, p.url, p.sealed_key, now() AS at
FROM ({key}) AS k LEFT JOIN delenda.providers p ON p.name = $2 AND p.revoked_at IS NULL
