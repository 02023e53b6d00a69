-- name: unmarked
SELECT EXISTS (SELECT FROM delenda_guard.fences WHERE mark IS NULL AND claims <> '{}')

-- name: mark_the_rest
UPDATE delenda_guard.fences SET mark = 0
WHERE mark IS NULL AND claims <> '{}' AND claims && $1::uuid[] AND claims <@ $1::uuid[]

-- name: unreleased
SELECT id FROM delenda_guard.claims WHERE id = ANY ($1::uuid[]) AND NOT released

-- name: copy_claims
-- The lock keeps a worker that still has the old name from purging or fencing meanwhile.
INSERT INTO delenda_guard.claims (id, released)
SELECT m.new, c.released FROM unnest($1::uuid[], $2::uuid[]) AS m (old, new)
JOIN delenda_guard.claims c ON c.id = m.old ORDER BY c.id FOR UPDATE OF c
ON CONFLICT DO NOTHING

-- name: copy_counts
INSERT INTO delenda_guard.purges (claim, round, counts)
SELECT m.new, p.round, p.counts FROM unnest($1::uuid[], $2::uuid[]) AS m (old, new)
JOIN delenda_guard.purges p ON p.claim = m.old
ON CONFLICT DO NOTHING

-- name: move_fences
UPDATE delenda_guard.fences SET claims = ARRAY(
    SELECT DISTINCT coalesce(($2::uuid[])[array_position($1::uuid[], claim)], claim)
    FROM unnest(claims) AS claim
)
WHERE claims <> '{}' AND claims && $1::uuid[]

-- name: release
UPDATE delenda_guard.claims SET released = true WHERE id = ANY ($1::uuid[])

-- name: key_spaces
SELECT DISTINCT found[1] FROM pg_proc p, regexp_matches(p.prosrc, 'keys [0-9a-f]{16}', 'g') AS found
WHERE p.pronamespace = to_regnamespace('delenda_guard') AND obj_description(p.oid, 'pg_proc') = $1

-- name: missing_columns
SELECT * FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (schema, relation, name)
WHERE NOT EXISTS (
    SELECT FROM pg_attribute a
    JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = wanted.schema AND c.relname = wanted.relation AND a.attname = wanted.name
)
