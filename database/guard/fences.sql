-- name: claim
-- Locks each claim against a release, and returns those that still stand.
INSERT INTO delenda_guard.claims AS c (id)
SELECT id FROM unnest($1::uuid[]) AS id ORDER BY id
ON CONFLICT (id) DO UPDATE SET waiting_for = NULL WHERE NOT c.released
RETURNING id

-- name: raise
INSERT INTO delenda_guard.fences AS f (key, claims, mark)
SELECT delenda_guard.fence_key((SELECT value FROM delenda_guard.secret), name),
       array_agg(DISTINCT claim),
       min(coalesce(delenda_guard.lock_space(space), 0) # coalesce(hashtext(member COLLATE "C"), 0))
FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[]) AS wanted (claim, name, space, member)
GROUP BY 1 ORDER BY 1
ON CONFLICT (key) DO UPDATE
SET claims = ARRAY(SELECT DISTINCT unnest(f.claims || excluded.claims)), mark = excluded.mark
WHERE NOT f.claims @> excluded.claims OR f.mark IS DISTINCT FROM excluded.mark

-- name: release
INSERT INTO delenda_guard.claims (id, released)
SELECT id, true FROM unnest($1::uuid[]) AS id ORDER BY id
ON CONFLICT (id) DO UPDATE SET released = true, waiting_for = NULL

-- name: lock_fences
SELECT count(*) FROM (
    SELECT FROM delenda_guard.fences
    WHERE claims <> '{}' AND claims && $1::uuid[] ORDER BY key FOR UPDATE
) AS locked

-- name: lift_last
DELETE FROM delenda_guard.fences
WHERE claims <> '{}' AND claims && $1::uuid[] AND $1::uuid[] @> claims

-- name: lift_shared
UPDATE delenda_guard.fences
SET claims = ARRAY(SELECT unnest(claims) EXCEPT SELECT unnest($1::uuid[]))
WHERE claims <> '{}' AND claims && $1::uuid[]

-- name: holders
-- The transactions that may have passed the guard before the fence went up. A prepared
-- transaction changes its ID across a crash, so every prepared holder counts.
WITH locks AS MATERIALIZED (
    SELECT classid::integer AS first, objid::integer AS second, virtualtransaction, pid
    FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 2 AND mode = 'ShareLock' AND granted
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
), named AS (
    SELECT claim, space, hashtext(member COLLATE "C") AS second
    FROM unnest($1::uuid[], $2::text[], $3::text[]) AS named (claim, space, member)
), wanted AS (
    SELECT claim, delenda_guard.lock_space(space) AS first, second FROM named
    UNION SELECT claim, hashtext(space COLLATE "C"), second FROM named WHERE $6
    UNION SELECT claim, hashtext('delenda_guard.overflow'), 0 FROM named
), held AS (
    SELECT w.claim, l.* FROM wanted w
    JOIN locks l ON l.first = w.first AND (w.second IS NULL OR l.second = w.second)
    UNION
    SELECT w.claim, l.* FROM wanted w JOIN locks l ON l.second = w.second WHERE w.first IS NULL
)
SELECT DISTINCT l.claim, l.virtualtransaction, l.pid
FROM held l
JOIN unnest($4::uuid[], $5::text[]) AS asked (claim, digest) ON asked.claim = l.claim
LEFT JOIN delenda_guard.claims c ON c.id = l.claim
    AND c.waiting_at = delenda_guard.fence_key((SELECT value FROM delenda_guard.secret), digest)
WHERE c.waiting_for IS NULL OR l.pid IS NULL OR l.virtualtransaction = ANY (c.waiting_for)

-- name: remember_holders
UPDATE delenda_guard.claims
SET waiting_for = $2,
    waiting_at = delenda_guard.fence_key((SELECT value FROM delenda_guard.secret), $3)
WHERE id = (SELECT id FROM delenda_guard.claims WHERE id = $1 FOR UPDATE SKIP LOCKED)
  AND xmin::text = $4

-- name: running_statements
-- For each claim that has purged, the processes that were writing to a guarded table when it first
-- asked, and still may be. One that is seen to be idle has no statement for the guard to miss.
WITH writers AS MATERIALIZED (
    SELECT DISTINCT l.virtualtransaction, l.pid FROM pg_locks l
    WHERE l.locktype = 'relation' AND l.mode = 'RowExclusiveLock' AND l.pid IS NOT NULL
      AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND EXISTS (
          SELECT FROM pg_trigger t WHERE t.tgrelid = l.relation AND t.tgname LIKE 'delenda\_%'
            AND obj_description(t.tgfoid, 'pg_proc') = $2
      )
      AND NOT EXISTS (SELECT FROM pg_stat_activity a WHERE a.pid = l.pid AND a.state LIKE 'idle%')
), awaited AS (
    SELECT c.id, array_agg(w.virtualtransaction) FILTER (WHERE w.pid IS NOT NULL) AS transactions,
           array_agg(w.pid) FILTER (WHERE w.pid IS NOT NULL) AS pids
    FROM delenda_guard.claims c
    LEFT JOIN writers w ON c.waiting_at IS DISTINCT FROM 'lift' OR c.waiting_for IS NULL
        OR w.virtualtransaction = ANY (c.waiting_for)
    WHERE c.id = ANY ($1::uuid[]) AND NOT c.released
      AND EXISTS (SELECT FROM delenda_guard.purges p WHERE p.claim = c.id)
    GROUP BY c.id
), remembered AS (
    UPDATE delenda_guard.claims c SET waiting_for = a.transactions, waiting_at = 'lift'
    FROM awaited a WHERE c.id = a.id AND c.waiting_for IS DISTINCT FROM a.transactions
      AND c.id IN (SELECT id FROM delenda_guard.claims WHERE id = ANY ($1) FOR UPDATE SKIP LOCKED)
)
SELECT id, pids FROM awaited

-- name: claim_versions
SELECT id, xmin::text AS version FROM delenda_guard.claims WHERE id = ANY ($1::uuid[])

-- name: lock_claims
SELECT id FROM delenda_guard.claims WHERE id = ANY ($1::uuid[]) AND NOT released
ORDER BY id FOR UPDATE

-- name: standing
SELECT wanted.claim
FROM unnest($1::uuid[], $2::text[]) AS wanted (claim, name)
LEFT JOIN LATERAL (
    SELECT claims FROM delenda_guard.fences
    WHERE key = delenda_guard.fence_key((SELECT value FROM delenda_guard.secret), wanted.name)
    LIMIT 1
) AS f ON true
GROUP BY wanted.claim
HAVING bool_and(coalesce(wanted.claim = ANY (f.claims), false))

-- name: stored_results
SELECT claim, counts FROM delenda_guard.purges
JOIN unnest($1::uuid[], $2::integer[]) AS wanted (claim, round) USING (claim, round)

-- name: store_results
INSERT INTO delenda_guard.purges (claim, round, counts)
SELECT claim, round, counts
FROM jsonb_to_recordset($1) AS result (claim uuid, round integer, counts jsonb)

-- name: stages
SELECT id, CASE
    WHEN released THEN 'released'
    WHEN EXISTS (
        SELECT FROM delenda_guard.purges p WHERE p.claim = id AND p.round >= wanted.round
    ) THEN 'purged'
    ELSE 'fenced'
END AS stage
FROM unnest($1::uuid[], $2::integer[]) AS wanted (id, round)
JOIN delenda_guard.claims USING (id)
