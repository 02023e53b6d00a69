-- name: sequences
-- The sequences that number the given columns, or the keys that these refer to.
WITH mapped AS (
    SELECT attrelid, attnum FROM unnest($1::oid[], $2::text[]) AS wanted (relation, name)
    JOIN pg_attribute ON attrelid = relation AND attname = name
), keys AS (
    SELECT * FROM mapped
    UNION SELECT confrelid, confkey[1] FROM mapped
    JOIN pg_constraint ON contype = 'f' AND conrelid = attrelid AND conkey = ARRAY[attnum]
), numbered AS (
    SELECT keys.*, d.objid AS sequence FROM keys
    JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.refclassid = 'pg_class'::regclass
        AND d.refobjid = attrelid AND d.refobjsubid = attnum AND d.deptype = 'i'
    UNION SELECT keys.*, d.refobjid FROM keys
    JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
        AND pg_get_expr(adbin, adrelid) LIKE 'nextval(%::regclass)'
    JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = pg_attrdef.oid
        AND d.refclassid = 'pg_class'::regclass
)
SELECT attrelid::regclass::text AS relation, attname AS key, sequence::regclass::text AS sequence,
       seqincrement > 0 AND NOT seqcycle AND NOT row_security_active(attrelid)
       AND atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype)
       AND has_table_privilege(attrelid, 'SELECT') AND has_table_privilege(sequence, 'SELECT')
       AND (SELECT bool_and(has_schema_privilege(relnamespace, 'USAGE')) FROM pg_class
            WHERE oid IN (attrelid, sequence)) AS usable
FROM numbered JOIN pg_sequence ON seqrelid = sequence JOIN pg_attribute USING (attrelid, attnum)
