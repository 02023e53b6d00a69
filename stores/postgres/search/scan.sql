-- name: relations
-- Everything that stores rows, under the name of its partition root, with the columns that could
-- hold text. A type that is not known to hold none is read.
WITH RECURSIVE base (type, base) AS (
    -- Beneath each domain and array in use.
    SELECT DISTINCT atttypid, atttypid FROM pg_attribute WHERE attnum > 0
    UNION
    SELECT type, CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.typelem END
    FROM base JOIN pg_type t ON t.oid = base.base WHERE t.typtype = 'd' OR t.typcategory = 'A'
), readable (type, name) AS (
    SELECT type, t.typname FROM base JOIN pg_type t ON t.oid = base.base
    WHERE t.typtype NOT IN ('d', 'e') AND t.typcategory NOT IN ('A', 'B', 'D', 'G', 'N', 'T', 'V')
      AND t.typname NOT IN ('vector', 'halfvec', 'sparsevec', 'geometry', 'geography')
      AND t.typname !~ '^(int[48]|num|date|ts|tstz)(multi)?range$'
)
SELECT c.oid::bigint, n.nspname AS schema, c.relname AS name, c.relkind::text AS kind,
       c.relfilenode || ' ' || c.oid::regclass::text AS file,
       rn.nspname AS root_schema, root.relname AS root,
       has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
           AND NOT row_security_active(c.oid) AS direct,
       has_schema_privilege(rn.oid, 'USAGE') AND has_table_privilege(root.oid, 'SELECT')
           AND NOT row_security_active(root.oid) AS through_root,
       EXISTS (
           SELECT FROM pg_depend
           WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
       ) AS of_extension,
       coalesce(columns.names, '{}') AS columns, coalesce(columns.types, '{}') AS types
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
JOIN pg_namespace rn ON rn.oid = root.relnamespace
LEFT JOIN (
    SELECT attrelid, array_agg(attname::text ORDER BY attnum) AS names,
           array_agg(readable.name::text ORDER BY attnum) AS types
    FROM pg_attribute JOIN readable ON type = atttypid
    WHERE attnum > 0 AND NOT attisdropped GROUP BY 1
) AS columns ON columns.attrelid = c.oid
WHERE c.relkind IN ('r', 'm', 'f') AND c.relpersistence <> 't' AND c.relispopulated
  AND n.nspname !~ '^pg_' AND n.nspname <> ALL ($1::text[])
  AND n.nspname <> 'information_schema'
ORDER BY rn.nspname, root.relname, c.oid

-- name: extent
-- These functions see the table as it now is, whatever the snapshot. NULL once it is dropped.
SELECT pg_relation_filenode($1::oid) || ' ' || $1::oid::regclass::text AS file,
       pg_relation_size($1::oid) / current_setting('block_size')::int AS pages,
       pg_table_size($1::oid) AS bytes

-- name: large_objects
SELECT m.oid::bigint,
       current_setting('lo_compat_privileges')::boolean
       OR (SELECT rolsuper FROM pg_roles WHERE rolname = current_user)
       OR EXISTS (
           SELECT FROM aclexplode(coalesce(lomacl, acldefault('L', lomowner)))
           WHERE privilege_type = 'SELECT' AND (grantee = 0 OR pg_has_role(grantee, 'USAGE'))
       ) AS readable
FROM pg_largeobject_metadata m WHERE m.oid > $1::oid ORDER BY m.oid LIMIT 500

-- name: large_object_pieces
-- Pieces overlap by more than any value's length. 262144 opens for reading, as of the snapshot.
SELECT $1::bytea, id, lo_get(id, start, 1048576 + 8192)
FROM unnest($2::oid[]) AS id,
     generate_series(0, lo_lseek64(lo_open(id, 262144), 0, 2), 1048576) AS start
