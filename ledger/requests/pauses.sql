-- name: latest
SELECT kind, at, actor, sealed_note FROM delenda.events
WHERE request_id IS NULL AND hold_id IS NULL ORDER BY at DESC LIMIT 1

-- name: record
-- Later than the one before, even if a failover has put the clock back.
INSERT INTO delenda.events (kind, actor, sealed_note, at)
SELECT $1, $2, $3, greatest(clock_timestamp(), max(at) + interval '1 microsecond')
FROM delenda.events WHERE request_id IS NULL AND hold_id IS NULL

-- name: take_turn
SELECT pg_advisory_xact_lock(hashtextextended('delenda.ceiling', 0))

-- name: begun_lately
SELECT count(*) FROM delenda.events e JOIN delenda.requests r ON r.id = e.request_id
WHERE e.kind = 'purge_started' AND e.at > greatest(now() - interval '1 hour', $1)
  AND r.kind <> 'source'
