-- name: take
WITH admitted AS MATERIALIZED (SELECT delenda.admit($2, $3, $4, $5, '{}') AS generation),
taken AS (
    INSERT INTO delenda.leases (id, path, expires_at)
    SELECT $1, delenda.scope_path($2, $3, $4), clock_timestamp() + make_interval(secs => $6)
    FROM admitted
)
SELECT generation FROM admitted

-- name: renew
UPDATE delenda.leases SET expires_at = clock_timestamp() + make_interval(secs => $2)
WHERE id = $1 AND expires_at > clock_timestamp() AND starts_with(path, $3)
RETURNING true

-- name: give_back
DELETE FROM delenda.leases WHERE id = $1 AND starts_with(path, $2) RETURNING true

-- name: held
WITH wanted AS (SELECT DISTINCT unnest($1::text[]) AS path)
SELECT wanted.path, count(*) AS leases
FROM wanted JOIN delenda.leases l ON delenda.overlap(l.path, wanted.path)
GROUP BY wanted.path
UNION ALL
SELECT wanted.path, count(*)
FROM wanted JOIN delenda.leases l ON split_part(l.path, '/', 2) = split_part(wanted.path, '/', 2)
WHERE starts_with(wanted.path, '*')
GROUP BY wanted.path

-- name: drop_expired
DELETE FROM delenda.leases WHERE id IN (
    SELECT id FROM delenda.leases WHERE expires_at <= clock_timestamp() FOR UPDATE SKIP LOCKED
)
