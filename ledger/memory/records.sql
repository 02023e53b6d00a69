-- name: write
SELECT * FROM delenda.memory_add($1, $2, $3, $4, $5, $6, $7, $8, $9)

-- name: enter
SELECT id FROM delenda.memory_enter($1, $2, $3)

-- name: was_written
SELECT true FROM delenda.memory_records WHERE id = $1

-- name: payloads
SELECT p.* FROM unnest($2::uuid[]) WITH ORDINALITY AS wanted (id, place),
    delenda.memory_payload($1, wanted.id) AS p
ORDER BY wanted.place

-- name: move
WITH moved AS (UPDATE delenda.memory_payloads SET state = $3 WHERE scope = $1 AND number = $2)
INSERT INTO delenda.memory_transitions (scope, number, state) VALUES ($1, $2, $3)

-- name: relate
INSERT INTO delenda.memory_relations (scope, number, other, kind) VALUES ($1, $2, $3, $4)
ON CONFLICT DO NOTHING

-- name: is_related
SELECT true FROM delenda.memory_relations
WHERE scope = $1 AND number = $2 AND other = $3 AND kind = $4
