-- name: record
INSERT INTO delenda.events (request_id, run, kind, actor)
SELECT $1, $2, 'revealed', $3 WHERE $4 OR NOT EXISTS (
    SELECT FROM delenda.events WHERE request_id = $1 AND run = $2 AND kind = 'revealed' AND actor = $3
)
