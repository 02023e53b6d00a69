-- name: facts
-- The named tables, all that share their rows by partitioning or inheritance, and all that a
-- delete from them can reach through foreign keys. One statement, so that the facts agree.
WITH RECURSIVE named AS (
    SELECT c.oid FROM unnest($1::text[], $2::text[]) AS wanted (schema, name)
    JOIN pg_namespace n ON n.nspname = wanted.schema::name AND n.nspname::text = wanted.schema
    JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.name::name
        AND c.relname::text = wanted.name
), links (source, target) AS MATERIALIZED (
    SELECT confrelid, conrelid FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
    UNION ALL SELECT inhparent, inhrelid FROM pg_inherits
    UNION ALL SELECT inhrelid, inhparent FROM pg_inherits
), reached (oid) AS (
    SELECT oid FROM named UNION SELECT target FROM reached JOIN links ON source = reached.oid
)
SELECT coalesce(json_agg(json_build_object(
    'oid', c.oid::bigint,
    'schema_name', (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace),
    'name', c.relname,
    'kind', c.relkind,
    'parents', ARRAY(SELECT inhparent::bigint FROM pg_inherits WHERE inhrelid = c.oid ORDER BY 1),
    'hides_rows', row_security_active(c.oid),
    'may_select', has_schema_privilege(c.relnamespace, 'USAGE')
        AND has_table_privilege(c.oid, 'SELECT'),
    'may_delete', has_table_privilege(c.oid, 'DELETE'),
    'may_lock', has_any_column_privilege(c.oid, 'UPDATE'),
    'guarded', EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname LIKE 'delenda\_%'),
    'triggers', ARRAY(
        SELECT DISTINCT tgtype FROM pg_trigger WHERE c.relhastriggers AND tgrelid = c.oid
          AND NOT tgisinternal AND tgenabled IN ('O', 'A') AND tgname NOT LIKE 'delenda\_%'
        ORDER BY 1
    ),
    'rules', ARRAY(
        SELECT DISTINCT CASE ev_type WHEN '2' THEN 'UPDATE' ELSE 'DELETE' END FROM pg_rewrite
        WHERE c.relhasrules AND ev_class = c.oid AND ev_type IN ('2', '4')
          AND ev_enabled IN ('O', 'A')
        ORDER BY 1
    ),
    'may_refresh', c.relkind = 'm' AND CASE
        WHEN current_setting('server_version_num')::integer < 170000
        THEN pg_has_role(c.relowner, 'USAGE') ELSE has_table_privilege(c.oid, 'MAINTAIN') END,
    'populated', c.relispopulated,
    'references', ARRAY(
        SELECT json_build_object(
            'name', k.conname,
            'parent', k.confrelid::bigint,
            'cascades', k.confdeltype = 'c',
            'stops', k.confdeltype IN ('a', 'r') OR (k.confdeltype = 'n' AND EXISTS (
                SELECT FROM pg_attribute WHERE attrelid = k.conrelid AND attnotnull
                  AND attnum = ANY (coalesce(k.confdelsetcols, k.conkey))
            )),
            'deferred', k.condeferred,
            'nullable', ARRAY(
                SELECT attname FROM pg_attribute
                WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey) AND NOT attnotnull
                ORDER BY attnum
            ),
            'resets', ARRAY(
                SELECT attname FROM pg_attribute
                WHERE k.confdeltype IN ('n', 'd') AND attrelid = k.conrelid
                  AND attnum = ANY (coalesce(k.confdelsetcols, k.conkey))
                ORDER BY attnum
            ),
            'pairs', ARRAY(
                SELECT json_build_array(own.attname, other.attname, format(
                    'OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname
                ), CASE WHEN own.attcollation <> other.attcollation THEN (
                    SELECT format('%s.%I', collnamespace::regnamespace, collname)
                    FROM pg_collation WHERE oid = other.attcollation
                ) END)
                FROM unnest(k.conkey, k.confkey, k.conpfeqop) AS pair (own, other, equals)
                JOIN pg_attribute own ON own.attrelid = k.conrelid AND own.attnum = pair.own
                JOIN pg_attribute other
                    ON other.attrelid = k.confrelid AND other.attnum = pair.other
                JOIN pg_operator o ON o.oid = pair.equals
                ORDER BY pair.own
            )
        )
        FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'f' AND k.conparentid = 0
        ORDER BY k.conname
    ),
    'columns', (
        SELECT coalesce(json_object_agg(a.attname, json_build_object(
            'type', base.typname,
            'type_schema', (SELECT nspname FROM pg_namespace WHERE oid = base.typnamespace),
            'is_enum', base.typtype = 'e',
            'is_domain', base.oid <> a.atttypid,
            'not_null', a.attnotnull OR base.not_null,
            'generated', a.attgenerated,
            'in_expression_index', base.typname = 'json' AND EXISTS (
                SELECT FROM pg_index i JOIN pg_depend d
                    ON d.classid = 'pg_class'::regclass AND d.objid = i.indexrelid
                WHERE i.indrelid = c.oid AND d.refobjid = c.oid AND d.refobjsubid = a.attnum
                  AND i.indexprs IS NOT NULL AND i.indpred IS NULL AND i.indisvalid
            ),
            'may_update', has_column_privilege(c.oid, a.attnum, 'UPDATE'),
            'collation', CASE WHEN l.oid IS NOT NULL
                THEN format('%s.%I', l.collnamespace::regnamespace, l.collname) END,
            'deterministic', coalesce(l.collisdeterministic, true),
            -- With its schema, since a guard has no search path.
            'declared', concat((
                SELECT typnamespace::regnamespace || '.' FROM pg_type
                WHERE oid = a.atttypid AND typnamespace <> 'pg_catalog'::regnamespace
                  AND pg_type_is_visible(oid)
            ), format_type(a.atttypid, a.atttypmod)),
            'max_length', CASE WHEN base.typname IN ('varchar', 'bpchar')
                THEN nullif(base.modifier, -1) - 4 END,
            'unique', a.attnum = ANY (sole.columns),
            'element', CASE WHEN base.typcategory = 'A'
                THEN (SELECT typname FROM pg_type WHERE oid = base.typelem) END
        ) ORDER BY a.attnum), '{}')
        FROM pg_attribute a
        LEFT JOIN pg_collation l ON l.oid = a.attcollation
        CROSS JOIN LATERAL (
            WITH RECURSIVE chain AS (
                SELECT oid, typname, typnamespace, typtype, typbasetype, typnotnull AS not_null,
                       typcategory, typelem, greatest(a.atttypmod, typtypmod) AS modifier
                FROM pg_type WHERE oid = a.atttypid
                UNION ALL
                SELECT t.oid, t.typname, t.typnamespace, t.typtype, t.typbasetype,
                       not_null OR t.typnotnull,
                       t.typcategory, t.typelem, greatest(modifier, t.typtypmod)
                FROM chain CROSS JOIN LATERAL (
                    SELECT * FROM pg_type WHERE oid = chain.typbasetype LIMIT 1
                ) AS t
            )
            SELECT * FROM chain WHERE typtype <> 'd'
        ) AS base
        WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
          AND c.oid IN (SELECT oid FROM named)
    )
) ORDER BY c.oid), '[]')::text
FROM pg_class c, LATERAL (
    SELECT ARRAY(
        SELECT indkey[0] FROM pg_index
        WHERE indrelid = c.oid AND indisunique AND indisvalid AND indnkeyatts = 1
          AND indpred IS NULL
    ) AS columns OFFSET 0
) AS sole
WHERE c.oid = ANY (ARRAY(SELECT oid FROM reached))

-- name: version
-- Changes with any catalog row that `facts` read for these tables, or would now read as well.
-- It is much cheaper: a row that is written gets a new xmin.
SELECT concat_ws(' ', current_user, count(*), sum(hashtextextended(version::text, source)), (
    SELECT md5(string_agg(r::text, '' ORDER BY oid)) FROM pg_roles AS r
))
FROM (
    SELECT 1, xmin FROM pg_class WHERE oid = ANY ($1::oid[])
    UNION ALL SELECT 2, xmin FROM pg_class WHERE relname = ANY ($2::name[])
    UNION ALL SELECT 3, xmin FROM pg_attribute WHERE attrelid = ANY ($1::oid[]) AND attnum > 0
    UNION ALL SELECT 4, xmin FROM pg_constraint WHERE contype = 'f'
    UNION ALL SELECT 5, xmin FROM pg_inherits
    UNION ALL SELECT 6, xmin FROM pg_index WHERE indrelid = ANY ($1::oid[])
    UNION ALL SELECT 7, xmin FROM pg_trigger WHERE tgrelid = ANY ($1::oid[]) AND NOT tgisinternal
    UNION ALL SELECT 8, xmin FROM pg_rewrite WHERE ev_class = ANY ($1::oid[])
    UNION ALL SELECT 9, xmin FROM pg_namespace
    UNION ALL SELECT 10, xmin FROM pg_type WHERE oid >= 16384 AND typtype <> 'c' AND typelem = 0
    UNION ALL SELECT 11, xmin FROM pg_collation WHERE oid >= 16384
    UNION ALL SELECT 12, xmin FROM pg_auth_members
    UNION ALL SELECT 13, xmin FROM pg_database WHERE datname = current_database()
) AS catalogs (source, version)

-- name: every_table
-- The host's own tables and materialised views. A partition or a child goes with its parent.
SELECT n.nspname, c.relname
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'm', 'f') AND c.relpersistence <> 't' AND NOT c.relispartition
  AND n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', 'delenda', 'delenda_guard')
  AND NOT EXISTS (
      SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
  )
ORDER BY 1, 2

-- name: carriers
-- The triggers that call these guards, with the tables that they are on.
SELECT p.proname, t.tgname, c.oid::bigint, n.nspname, c.relname
FROM pg_proc p
JOIN pg_trigger t ON t.tgfoid = p.oid AND t.tgparentid = 0
JOIN pg_class c ON c.oid = t.tgrelid
JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE p.pronamespace = to_regnamespace('delenda_guard') AND p.proname = ANY ($1::text[])
ORDER BY 1, 2, 3
