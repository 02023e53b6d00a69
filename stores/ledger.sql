-- name: purge
SELECT * FROM delenda.memory_purge_targets($1)

-- name: readback
SELECT * FROM delenda.memory_readback($1)

-- name: in_every_tenant
-- For the path */user/, that user's path in each tenant where they have a scope.
SELECT DISTINCT substring(path FROM '^[^/]*/[^/]*/') FROM delenda.memory_scopes
WHERE split_part(path, '/', 2) = split_part($1, '/', 2)

-- name: park
-- A locked job is being worked on. It meets the fence, and parks itself.
UPDATE delenda.memory_jobs SET state = 'parked' WHERE id = ANY (ARRAY(
    SELECT j.id FROM unnest($1::text[], $2::text[]) AS t (path, source_key)
    JOIN delenda.memory_scopes s ON delenda.within(s.path, t.path)
    JOIN delenda.memory_jobs j ON j.scope = s.id AND j.state = 'queued'
    WHERE t.source_key IS NULL OR t.source_key = ANY (j.source_key || j.alias_keys)
    FOR UPDATE OF j SKIP LOCKED
))

-- name: resume
-- Queued jobs too, so as to wait for one that is parking itself. Under another request's fence
-- a job parks again.
UPDATE delenda.memory_jobs SET state = 'queued', sweep_at = now()
WHERE state IN ('queued', 'parked') AND id = ANY (ARRAY(
    SELECT j.id FROM unnest($1::text[], $2::text[]) AS t (path, source_key)
    JOIN delenda.memory_scopes s ON delenda.within(s.path, t.path)
    JOIN delenda.memory_jobs j ON j.scope = s.id AND j.state IN ('queued', 'parked')
    WHERE t.source_key IS NULL OR t.source_key = ANY (j.source_key || j.alias_keys)
))

-- name: dead_letters
SELECT count(*) FROM delenda.memory_jobs WHERE state = 'dead'
