-- name: entries
SELECT request_id, rules, progress, answer, extract(epoch FROM now() - answered_at)::float AS age
FROM delenda.searches WHERE store = $1 AND request_id = ANY ($2::uuid[])

-- name: join
INSERT INTO delenda.searches (request_id, store, ticket, rules, progress)
SELECT id, $1, gen_random_uuid(), $2, progress
FROM unnest($3::uuid[], $4::text[]) AS joining (id, progress) ORDER BY id
ON CONFLICT (request_id, store) DO UPDATE
SET ticket = excluded.ticket, rules = excluded.rules, progress = excluded.progress,
    queued_at = excluded.queued_at, answer = NULL, answered_at = NULL

-- name: waiting
SELECT request_id, ticket FROM delenda.searches
WHERE store = $1 AND rules = $2 AND answer IS NULL ORDER BY queued_at LIMIT $3

-- name: answer
UPDATE delenda.searches s SET answer = given.answer::jsonb, answered_at = now()
FROM unnest($2::uuid[], $3::uuid[], $4::text[]) AS given (id, ticket, answer)
WHERE s.store = $1 AND s.request_id = given.id AND s.ticket = given.ticket

-- name: forget_ended
DELETE FROM delenda.searches s USING delenda.requests r
WHERE s.store = $1 AND r.id = s.request_id AND r.state IN ('completed', 'cancelled')

-- name: next_pass
SELECT CASE WHEN running_until > now() THEN extract(epoch FROM now() - running_since)::float END,
       greatest(extract(epoch FROM last_started_at - now())::float + $2, 0)
FROM delenda.search_passes WHERE store = $1

-- name: claim
INSERT INTO delenda.search_passes AS p (store, runner, running_since, running_until)
VALUES ($1, $2, now(), now() + $3)
ON CONFLICT (store) DO UPDATE
SET runner = $2, running_since = now(), running_until = excluded.running_until
WHERE (p.running_until > now() OR p.last_started_at + $4 > now()) IS NOT TRUE
RETURNING true

-- name: renew
UPDATE delenda.search_passes SET running_until = now() + $3 WHERE store = $1 AND runner = $2

-- name: release
UPDATE delenda.search_passes
SET running_until = NULL, last_started_at = CASE WHEN $3 THEN running_since ELSE last_started_at END
WHERE store = $1 AND runner = $2
