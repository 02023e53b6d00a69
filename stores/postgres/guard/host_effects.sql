-- name: publications
-- The publications that take in any table of the guard's schema, as soon as it is created.
SELECT pubname::text FROM pg_publication p
WHERE puballtables OR EXISTS (
    SELECT FROM pg_publication_namespace
    WHERE pnpubid = p.oid AND pnnspid = to_regnamespace('delenda_guard')
)

-- name: backup_roles
-- The roles that can read every table of the host's, so that pg_dump worked for them, but not all
-- of ours. Workers are left out. Each comes with the role that owns our schema.
WITH relations AS MATERIALIZED (
    SELECT c.oid, c.relname, n.oid AS schema, n.nspname = 'delenda_guard' AS ours
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'S') AND c.relpersistence <> 't' AND NOT c.relispartition
      AND n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', 'delenda')
      AND (c.relkind <> 'S' OR n.nspname = 'delenda_guard')
      AND NOT EXISTS (
          SELECT FROM pg_depend
          WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
      )
)
SELECT quote_ident(r.rolname), n.nspowner::regrole::text
FROM pg_roles r, pg_namespace n
WHERE n.nspname = 'delenda_guard' AND r.rolcanlogin AND NOT r.rolsuper
  AND NOT EXISTS (
      SELECT FROM relations t WHERE CASE
          WHEN NOT t.ours THEN NOT has_table_privilege(r.oid, t.oid, 'SELECT')
          ELSE t.relname = 'fences' AND has_table_privilege(r.oid, t.oid, 'INSERT')
      END
  )
  AND EXISTS (
      SELECT FROM relations t WHERE t.ours AND NOT (
          has_schema_privilege(r.oid, t.schema, 'USAGE')
          AND has_table_privilege(r.oid, t.oid, 'SELECT')
      )
  )
ORDER BY 1
