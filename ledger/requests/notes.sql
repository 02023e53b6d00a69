-- name: add
INSERT INTO delenda.notes (request_id, store, name, digest, sealed) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT DO NOTHING

-- name: own_names
SELECT DISTINCT name FROM delenda.notes WHERE request_id = $1 AND store = $2

-- name: next
SELECT digest, sealed FROM delenda.notes
WHERE request_id = $1 AND store = $2 AND name = $3 AND digest > $4
ORDER BY digest LIMIT 2
