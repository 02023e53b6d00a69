-- name: scopes
SELECT s.path, delenda.generation(s.path) AS generation, held.records, held.sources
FROM delenda.memory_scopes s, LATERAL delenda.memory_held(ARRAY[s.id]) AS held
WHERE NOT starts_with(s.path, $1) AND starts_with(s.path, $2) AND held.records + held.sources > 0
ORDER BY s.id

-- name: purge
SELECT records, sources FROM delenda.memory_purge_payloads($1, $2, $3, 'stray_memory')
