-- name: in_order
-- The views that hold rows. One reads more relations, at any depth, than each view that it reads.
WITH RECURSIVE reads (view, source) AS (
    SELECT oid, oid FROM pg_class WHERE oid = ANY ($1::oid[]) AND relispopulated
    UNION
    SELECT view, d.refobjid FROM reads
    JOIN pg_rewrite r ON r.ev_class = source AND r.ev_type = '1'
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        AND d.refclassid = 'pg_class'::regclass
)
SELECT view::bigint, EXISTS (
    SELECT FROM pg_index WHERE indrelid = view AND indisunique AND indimmediate AND indisvalid
      AND indpred IS NULL AND indexprs IS NULL
)
FROM reads GROUP BY view ORDER BY count(*), view
