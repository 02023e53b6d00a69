-- name: triggers
-- Our triggers on each table and on its partitions. A table without any still gets a row.
-- pg_partition_tree would lock every partition.
WITH RECURSIVE tree (position, relation) AS (
    SELECT wanted.position, c.oid
    FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted (schema, name, position)
    JOIN pg_namespace n ON n.nspname = wanted.schema
    JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.name
    UNION ALL
    SELECT position, inhrelid FROM tree
    JOIN pg_inherits ON inhparent = relation JOIN pg_class c ON c.oid = inhrelid AND c.relispartition
), ours AS MATERIALIZED (
    SELECT position, relation, t.tgname, t.tgtype, t.tgfoid, t.tgqual, t.tgattr, t.tgenabled
    FROM tree LEFT JOIN pg_trigger t ON t.tgrelid = relation AND t.tgname LIKE 'delenda\_%'
), guards AS MATERIALIZED (
    SELECT oid, proowner, sha256(convert_to(prosrc, 'UTF8')) AS digest FROM pg_proc
    WHERE oid = ANY (ARRAY(SELECT tgfoid FROM ours))
      AND pronamespace = to_regnamespace('delenda_guard') AND prosecdef AND provolatile = 'v'
)
SELECT t.position, t.relation, t.tgname AS name, t.tgtype AS type, p.digest,
       EXISTS (SELECT FROM pg_inherits WHERE inhrelid = t.relation)
           OR EXISTS (SELECT FROM pg_inherits WHERE inhparent = t.relation) AS related,
       t.tgqual IS NULL AND t.tgattr = ''::int2vector AND (
           -- Only a table's owner can have a trigger fire always.
           t.tgenabled = 'A' OR t.tgenabled = 'O' AND NOT pg_has_role(
               p.proowner, (SELECT relowner FROM pg_class WHERE oid = t.relation), 'USAGE'
           )
       ) AND (
           -- Without these a fence never reaches the filter, and no guard looks for it.
           SELECT count(*) = 3 FROM pg_trigger f JOIN pg_class c ON c.oid = f.tgrelid
           WHERE c.relname = 'fences' AND c.relnamespace = to_regnamespace('delenda_guard')
             AND f.tgname LIKE 'follow\_%' AND f.tgenabled = 'A'
       ) AS sound
FROM ours t LEFT JOIN guards p ON p.oid = t.tgfoid

-- name: not_always
SELECT DISTINCT tgrelid::regclass::text FROM pg_trigger
WHERE tgname LIKE 'delenda\_%' AND tgenabled = 'O' AND tgparentid = 0
  AND obj_description(tgfoid, 'pg_proc') = $1
ORDER BY 1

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
