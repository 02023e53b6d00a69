-- name: samples
-- Each with its table, and that table's partition root. An expression index has statistics
-- under its own name.
SELECT n.nspname, c.relname, rn.nspname, root.relname, s.sample
FROM (
    SELECT schemaname, tablename,
           concat_ws(' ', most_common_vals, histogram_bounds, most_common_elems) AS sample
    FROM pg_stats
    UNION ALL
    SELECT schemaname, tablename, concat(most_common_vals) FROM pg_stats_ext
    UNION ALL
    SELECT schemaname, tablename,
           concat_ws(' ', most_common_vals, histogram_bounds, most_common_elems)
    FROM pg_stats_ext_exprs
) AS s
JOIN pg_namespace n ON n.nspname = s.schemaname
JOIN pg_class named ON named.relnamespace = n.oid AND named.relname = s.tablename
LEFT JOIN pg_index ON indexrelid = named.oid
JOIN pg_class c ON c.oid = coalesce(indrelid, named.oid)
JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
JOIN pg_namespace rn ON rn.oid = root.relnamespace
WHERE s.schemaname !~ '^pg_' AND s.schemaname <> 'information_schema'
  AND s.schemaname <> ALL ($1::text[])

-- name: is_empty
SELECT reltuples = 0 FROM pg_class WHERE oid = $1::text::regclass

-- name: may_maintain
SELECT has_table_privilege($1::text, 'MAINTAIN')

-- name: clear
SELECT pg_clear_attribute_stats(schemaname, tablename, attname, inherited)
FROM pg_stats WHERE schemaname = $1 AND tablename = $2
