-- name: create
INSERT INTO delenda.api_keys (
    id, name, digest, role, store, path, sealed_tenant, user_path, sealed_user, created_by
)
SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10
WHERE NOT EXISTS (SELECT FROM delenda.api_keys WHERE name = ANY ($11::text[]) AND revoked_at IS NULL)
ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING
RETURNING *

-- name: user_is_deleted
SELECT delenda.user_is_deleted($1)

-- name: in_force
SELECT * FROM delenda.api_keys
WHERE revoked_at IS NULL AND (user_path IS NULL OR NOT delenda.user_is_deleted(user_path))
ORDER BY created_at

-- name: find
SELECT * FROM delenda.api_keys
WHERE digest = $1 AND revoked_at IS NULL
  AND (user_path IS NULL OR NOT delenda.user_is_deleted(user_path))

-- name: revoke
UPDATE delenda.api_keys
SET revoked_at = clock_timestamp(), revoked_by = $2, sealed_tenant = NULL, sealed_user = NULL
WHERE name = ANY ($1::text[]) AND revoked_at IS NULL
RETURNING true

-- name: revoke_tenants
UPDATE delenda.api_keys SET revoked_at = clock_timestamp(), sealed_tenant = NULL, sealed_user = NULL
WHERE path = ANY ($1::text[]) AND revoked_at IS NULL

-- name: open_session
WITH dropped AS (
    DELETE FROM delenda.console_sessions WHERE digest IN (
        SELECT digest FROM delenda.console_sessions WHERE expires_at <= now() FOR UPDATE SKIP LOCKED
    )
)
INSERT INTO delenda.console_sessions (digest, key_id, expires_at)
VALUES ($1, $2, now() + $3::interval)

-- name: find_session
SELECT k.* FROM delenda.console_sessions s JOIN delenda.api_keys k ON k.id = s.key_id
WHERE s.digest = $1 AND s.expires_at > now() AND k.revoked_at IS NULL

-- name: close_session
DELETE FROM delenda.console_sessions WHERE digest = $1
