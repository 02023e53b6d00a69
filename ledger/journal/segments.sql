-- name: head
SELECT number, digest,
       EXISTS (SELECT FROM delenda.events WHERE NOT journaled) AS waiting
FROM delenda.journal_head

-- name: lock_head
SELECT number, digest FROM delenda.journal_head FOR UPDATE

-- name: move_head
UPDATE delenda.journal_head SET number = $1, digest = $2

-- name: take_waiting
WITH taken AS (
    UPDATE delenda.events SET journaled = true
    WHERE id = ANY (ARRAY(SELECT id FROM delenda.events WHERE NOT journaled ORDER BY id LIMIT $2))
    RETURNING *
)
SELECT e.kind, e.run, e.at, e.actor, encode(e.sealed_note, 'hex') AS sealed_note,
       coalesce(e.request_id, e.hold_id, '00000000-0000-0000-0000-000000000000') AS subject,
       CASE
           WHEN e.kind = 'accepted' THEN (
               SELECT jsonb_build_object(
                   'id', id, 'operation_id', operation_id, 'batch_id', batch_id,
                   'command', command, 'kind', kind, 'path', path, 'fingerprint', fingerprint,
                   'sealed_target', sealed_target, 'reopen', reopen, 'not_before', not_before,
                   'created_at', created_at, 'received_at', received_at, 'due_at', due_at,
                   'generation', generation, 'import_id', import_id,
                   'identifier_keys', identifier_keys,
                   'stores', (SELECT jsonb_object_agg(key, '{}'::jsonb) FROM jsonb_each(stores))
               ) FROM delenda.requests WHERE id = e.request_id
           )
           WHEN e.kind IN ('completed', 'withdrawn') THEN (
               SELECT jsonb_build_object('jws', jws, 'identifier_keys', r.identifier_keys)
               FROM delenda.receipts JOIN delenda.requests r ON r.id = request_id
               WHERE request_id = e.request_id AND receipts.run = e.run
           )
           WHEN e.kind = 'purge_started' THEN (
               SELECT jsonb_build_object('identifier_keys', identifier_keys) FROM delenda.requests
               WHERE id = e.request_id AND identifier_keys <> '{}'
           )
           WHEN e.kind = 'hold_placed' THEN (
               SELECT to_jsonb(h) - 'released_at' - 'sealed_identifiers'
               FROM delenda.holds h WHERE id = e.hold_id
           )
       END AS facts
FROM taken e WHERE e.kind = ANY ($1::text[]) ORDER BY e.id

-- name: unknown
SELECT position
FROM unnest($1::uuid[], $2::text[], $3::timestamptz[])
    WITH ORDINALITY AS wanted (subject, kind, at, position)
WHERE NOT EXISTS (
    SELECT FROM delenda.events e
    WHERE (e.request_id = subject OR e.hold_id = subject)
      AND e.kind = wanted.kind AND e.at = wanted.at
) AND NOT EXISTS (
    SELECT FROM delenda.events e
    WHERE e.request_id IS NULL AND e.hold_id IS NULL AND e.kind = wanted.kind AND e.at = wanted.at
)
ORDER BY position

-- name: mark_journaled
UPDATE delenda.events e SET journaled = true
FROM unnest($1::uuid[], $2::text[], $3::timestamptz[]) AS wanted (subject, kind, at)
WHERE NOT e.journaled AND coalesce(e.request_id, e.hold_id, subject) = subject
  AND e.kind = wanted.kind AND e.at = wanted.at

-- name: start_again
WITH unmarked AS (UPDATE delenda.events SET journaled = false WHERE journaled)
UPDATE delenda.journal_head SET number = 0, digest = ''
