-- name: derived
-- Each materialised view, with the tables that it reads, also through other views.
WITH RECURSIVE reads (view, source) AS (
    SELECT oid, oid FROM pg_class WHERE relkind = 'm'
    UNION
    SELECT view, d.refobjid FROM reads
    JOIN pg_rewrite r ON r.ev_class = source AND r.ev_type = '1'
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        AND d.refclassid = 'pg_class'::regclass
)
SELECT view::bigint, array_agg(source::bigint) FROM reads WHERE source <> view GROUP BY view

-- name: indexes
SELECT i.indrelid::bigint AS relation, a.amname AS method, i.indisprimary AS is_primary,
       i.indpred IS NOT NULL AS partial,
       ARRAY(
           SELECT coalesce(
               (SELECT attname::text FROM pg_attribute
                WHERE attrelid = i.indrelid AND attnum = i.indkey[n - 1]),
               pg_get_indexdef(i.indexrelid, n, false))
           FROM generate_series(1, i.indnkeyatts) AS n ORDER BY n
       ) AS keys,
       (SELECT opcname LIKE '%pattern_ops' FROM pg_opclass WHERE oid = i.indclass[0]) AS bytewise
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am a ON a.oid = c.relam
WHERE i.indisvalid AND i.indrelid = ANY ($1::oid[])

-- name: own_privileges
-- What the worker's role lacks in the guard's schema.
SELECT 'USAGE on the schema delenda_guard' FROM pg_namespace
WHERE nspname = 'delenda_guard' AND NOT has_schema_privilege(oid, 'USAGE')
UNION ALL
SELECT format('%s on delenda_guard.%s', string_agg(privilege, ', '), relname)
FROM (VALUES
    ('migrations', '{SELECT}'::text[]), ('secret', '{SELECT}'), ('purges', '{SELECT,INSERT}'),
    ('claims', '{SELECT,INSERT,UPDATE}'), ('fences', '{SELECT,INSERT,UPDATE,DELETE}'),
    ('passes', '{INSERT,DELETE}')
) AS needed (name, privileges)
JOIN pg_class c ON c.relname = name
JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = 'delenda_guard'
CROSS JOIN unnest(privileges) AS privilege
WHERE NOT has_table_privilege(c.oid, privilege) GROUP BY relname
UNION ALL
SELECT 'EXECUTE on delenda_guard.fence_key'
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE nspname = 'delenda_guard' AND proname = 'fence_key'
  AND NOT has_function_privilege(p.oid, 'EXECUTE')
UNION ALL
SELECT 'TEMPORARY on the database'
WHERE $1 AND NOT has_database_privilege(current_database(), 'TEMPORARY')

-- name: subscribed
SELECT srrelid::bigint FROM pg_subscription_rel

-- name: blind_guards
-- Of these guards and the tables that they read, the pairs where the guard's role cannot.
SELECT wanted.position, r.rolname
FROM unnest($1::text[], $2::oid[]) WITH ORDINALITY AS wanted (function, relation, position)
JOIN pg_proc p ON p.proname = wanted.function AND p.pronamespace = to_regnamespace('delenda_guard')
JOIN pg_roles r ON r.oid = p.proowner
JOIN pg_class c ON c.oid = wanted.relation
WHERE NOT has_table_privilege(r.oid, c.oid, 'SELECT')
   OR c.relrowsecurity AND NOT (r.rolsuper OR r.rolbypassrls)
      AND (c.relforcerowsecurity OR NOT pg_has_role(r.oid, c.relowner, 'USAGE'))
ORDER BY 1
