-- name: lock
-- Also the requests that cover the sources in $2. Of the two, the one to complete last must see the
-- other, or the source's fence would outlast its generation.
SELECT id, revision FROM delenda.requests
WHERE id = ANY ($1::uuid[] || ARRAY(
    SELECT covering.id FROM unnest($2::text[]) AS source (path)
    CROSS JOIN LATERAL (
        SELECT id FROM delenda.requests
        WHERE path = ANY (delenda.covering_paths(source.path)) AND completed_at IS NULL
        OFFSET 0
    ) AS covering
))
ORDER BY id FOR NO KEY UPDATE

-- name: advance
INSERT INTO delenda.generations AS g (path, deletions)
SELECT path, count(*) FROM unnest($1::text[]) AS path GROUP BY path ORDER BY path
ON CONFLICT (path) DO UPDATE SET deletions = g.deletions + excluded.deletions

-- name: facts
SELECT id, delenda.generation(path) AS generation,
       CASE WHEN run > 1 THEN (
           SELECT encode(sha256(convert_to(jws, 'UTF8')), 'hex')
           FROM delenda.receipts WHERE request_id = wanted.id AND run = 1
       ) END AS first_receipt
FROM unnest($1::uuid[], $2::text[], $3::integer[]) AS wanted (id, path, run)

-- name: store_receipts
INSERT INTO delenda.receipts (request_id, run, jws)
SELECT * FROM unnest($1::uuid[], $2::integer[], $3::text[])

-- name: covered_sources
SELECT source.id, wanted.batch_id
FROM unnest($1::text[], $2::uuid[]) AS wanted (path, batch_id)
CROSS JOIN LATERAL (
    SELECT id FROM delenda.requests
    WHERE delenda.within(path, wanted.path)
      AND kind = 'source' AND state = 'completed' AND reopened_at IS NULL
    OFFSET 0
) AS source

-- name: drop_note
DELETE FROM delenda.notes WHERE request_id = ANY ($1::uuid[]) AND name = $2

-- name: drop_notes
DELETE FROM delenda.notes WHERE request_id = ANY ($1::uuid[])
