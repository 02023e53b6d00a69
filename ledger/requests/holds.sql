-- name: exclude_deletions
-- First the writers' own deletions in the tenant, which may be slow; then the start of any purge.
SELECT pg_advisory_xact_lock(hashtextextended('delenda.holds/' || split_part($1, '/', 1), 0)),
       pg_advisory_xact_lock(hashtextextended('delenda.holds', 0))

-- name: exclude_purges
SELECT pg_advisory_xact_lock(hashtextextended('delenda.holds', 0))

-- name: exclude_holds
SELECT pg_advisory_xact_lock_shared(hashtextextended('delenda.holds', 0))

-- name: place
WITH placed AS (
    INSERT INTO delenda.holds (
        id, kind, path, fingerprint, sealed_target, sealed_note, placed_by, sealed_identifiers,
        identifier_keys
    )
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
    RETURNING *
), recorded AS (
    INSERT INTO delenda.events (hold_id, kind, actor) VALUES ($1, 'hold_placed', $7)
)
SELECT * FROM placed

-- name: lock
SELECT * FROM delenda.holds WHERE id = $1 AND starts_with(path, $2) FOR NO KEY UPDATE

-- name: release
WITH recorded AS (
    INSERT INTO delenda.events (hold_id, kind, actor) VALUES ($1, 'hold_released', $2)
)
UPDATE delenda.holds SET released_at = clock_timestamp(), sealed_identifiers = NULL
WHERE id = $1 RETURNING *

-- name: in_force
SELECT * FROM delenda.holds WHERE released_at IS NULL AND starts_with(path, $1) ORDER BY placed_at

-- name: held
SELECT wanted.path FROM unnest($1::text[]) AS wanted (path)
WHERE EXISTS (
    SELECT FROM delenda.holds h
    WHERE h.released_at IS NULL AND (
        delenda.overlap(h.path, wanted.path)
        OR $2 AND delenda.overlap_in_any_tenant(h.path, wanted.path)
        OR h.kind = 'source' AND delenda.memory_shared(h.path, wanted.path)
        OR h.identifier_keys <> '{}' AND EXISTS (
            SELECT FROM delenda.requests r
            WHERE r.path = wanted.path COLLATE "C" AND r.state NOT IN ('completed', 'cancelled')
              AND delenda.share_identifier(h.path, h.identifier_keys, r.path, r.identifier_keys, $2)
        )
    )
)
