-- name: constraints
-- Each CHECK and unique index with its columns, those inside an index's expressions too.
SELECT conrelid::bigint AS relation, 'check' AS kind, pg_get_constraintdef(oid) AS definition,
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = conrelid AND attnum = ANY (conkey)) AS columns
FROM pg_constraint WHERE contype = 'c' AND conrelid = ANY ($1::oid[])
UNION ALL
SELECT indrelid::bigint, 'unique', pg_get_indexdef(indexrelid), ARRAY(
    SELECT attname::text FROM pg_attribute
    WHERE attrelid = indrelid AND attnum > 0 AND (
        attnum = ANY (indkey[0:indnkeyatts - 1]) OR indexprs IS NOT NULL AND attnum IN (
            SELECT refobjsubid FROM pg_depend
            WHERE classid = 'pg_class'::regclass AND objid = indexrelid AND refobjid = indrelid
        )
    )
)
FROM pg_index WHERE indisunique AND indrelid = ANY ($1::oid[])

-- name: labels
SELECT a.attrelid::bigint, a.attname::text, array_agg(e.enumlabel::text ORDER BY e.enumsortorder)
FROM pg_attribute a JOIN pg_enum e ON e.enumtypid = a.atttypid
WHERE a.attrelid = ANY ($1::oid[]) GROUP BY 1, 2

-- name: append_only
-- The tables with a trigger on DELETE that raises an exception whatever the row.
SELECT DISTINCT t.tgrelid::bigint FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid
WHERE NOT t.tgisinternal AND t.tgenabled IN ('O', 'A') AND t.tgtype & 8 = 8 AND t.tgqual IS NULL
  AND p.prosrc ~* '\mbegin\s+raise\s+(exception|'')'

-- name: defaults
SELECT adrelid::bigint, attname::text, pg_get_expr(adbin, adrelid)
FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
WHERE adrelid = ANY ($1::oid[]) AND attnotnull
