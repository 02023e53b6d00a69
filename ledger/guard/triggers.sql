-- name: triggers
-- Our triggers on each table and on its partitions. A table without any still gets a row.
SELECT wanted.position, tree.relation, t.tgname AS name, t.tgtype AS type, p.prosrc AS body,
       EXISTS (SELECT FROM pg_inherits WHERE tree.relation IN (inhrelid, inhparent)) AS related,
       t.tgenabled = 'A' AND t.tgqual IS NULL AND t.tgattr = ''::int2vector
           AND p.prosecdef AND p.provolatile = 'v' AS sound
FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted (schema, name, position)
JOIN pg_namespace n ON n.nspname = wanted.schema
JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.name
CROSS JOIN LATERAL (
    SELECT c.oid AS relation UNION SELECT relid::oid FROM pg_partition_tree(c.oid)
) AS tree
LEFT JOIN pg_trigger t ON t.tgrelid = tree.relation AND t.tgname LIKE 'delenda\_%'
LEFT JOIN pg_proc p ON p.oid = t.tgfoid

-- name: one_installer
SELECT pg_advisory_xact_lock(hashtextextended('delenda.migrations', 0))

-- name: installed
SELECT p.proname, coalesce((
    SELECT min(tgrelid::regclass::text) FROM pg_trigger WHERE tgfoid = p.oid AND tgparentid = 0
), '')
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE n.nspname = 'delenda_guard' AND obj_description(p.oid, 'pg_proc') = $1
  AND p.proname <> ALL ($2::text[])
ORDER BY 2
