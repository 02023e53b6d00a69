-- name: ingest
SELECT (job).*, duplicate FROM delenda.memory_queue($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)

-- name: refused
INSERT INTO delenda.memory_captured (scope, span_key, refused_key)
SELECT id, unnest($3::bytea[]), $4 FROM delenda.memory_enter($1, $2) ON CONFLICT DO NOTHING

-- name: job
SELECT j.*, t.sealed_id
FROM delenda.memory_jobs j
JOIN delenda.memory_scopes s ON s.id = j.scope
LEFT JOIN delenda.memory_sources t USING (scope, source_key)
WHERE s.path = $1 AND j.id = $2
