-- name: page
SELECT id FROM delenda.requests
WHERE id > $2 AND stores ? $1
  AND ($3::timestamptz IS NULL OR state NOT IN ('completed', 'cancelled') OR completed_at >= $3)
ORDER BY id LIMIT $4

-- name: names
SELECT DISTINCT request_id, name FROM delenda.notes WHERE store = $1 AND request_id = ANY ($2::uuid[])

-- name: in_use
SELECT DISTINCT name FROM delenda.notes WHERE store = $1 AND name = ANY ($2::text[])

-- name: drop_notes
DELETE FROM delenda.notes WHERE store = $1 AND request_id = ANY ($2::uuid[])
