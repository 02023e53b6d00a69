-- name: events
SELECT at, kind, actor, store, sealed_note FROM delenda.events WHERE request_id = $1 ORDER BY id
