-- name: unlink
SELECT count(lo_unlink(oid)) FROM pg_largeobject_metadata WHERE oid = ANY ($1::text[]::oid[])

-- name: count
SELECT count(*), coalesce(bool_and(pg_has_role(lomowner, 'USAGE')), true)
FROM pg_largeobject_metadata WHERE oid = ANY ($1::text[]::oid[])

-- name: oid_columns
-- Every column of the host's that can name a large object, mapped or not.
WITH RECURSIVE types (oid) AS (
    SELECT 'oid'::regtype::oid UNION SELECT t.oid FROM types JOIN pg_type t ON typbasetype = types.oid
)
SELECT format('%I.%I', n.nspname, c.relname), quote_ident(a.attname)
FROM pg_attribute a
JOIN pg_class c ON c.oid = a.attrelid
JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE a.atttypid IN (SELECT oid FROM types) AND a.attnum > 0 AND NOT a.attisdropped
  AND c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't'
  AND n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', 'delenda', 'delenda_guard')
  AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
