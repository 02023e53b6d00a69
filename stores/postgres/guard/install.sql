-- name: closed
-- Of these tables, those on which this role may not create a trigger.
SELECT oid::bigint FROM pg_class WHERE oid = ANY ($1::oid[])
  AND NOT (has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(oid, 'TRIGGER'))
ORDER BY 1
