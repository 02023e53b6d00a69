-- name: settings
-- Terms have no statistics, so the planner would misjudge them.
SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL work_mem = '64MB'

-- name: scope
SELECT id, written - forgotten AS records, delenda.memory_withheld(path, $2) AS withheld, (
    SELECT nspname FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
    WHERE extname = 'vector' AND has_schema_privilege(n.oid, 'USAGE')
) AS pgvector
FROM delenda.memory_scopes WHERE path = $1

-- name: similarity_by_pgvector
{schema}.inner_product(embedding::{schema}.vector, (SELECT $4::real[]::{schema}.vector))

-- name: similarity_in_sql
(SELECT sum(a::float8 * b) FROM (SELECT unnest(embedding), unnest($4::real[])) AS pairs (a, b))

-- name: search
-- Every match is ranked, and the only cut is the last. A record's relevance is the share of the
-- query's terms that it has, rarer ones weighing more, plus its cosine if that is high enough.
WITH hits AS MATERIALIZED (
    SELECT p.* FROM unnest(delenda.memory_terms($1, $3)) AS term, LATERAL (
        SELECT scope, number, origin, source_key, likeness, cardinality(terms) AS size,
               ln(1 + greatest($7::bigint, 1)::float8 / count(*) OVER ()) AS weight, term
        FROM delenda.memory_payloads
        WHERE terms @> ARRAY[term] AND state = 'active' AND recallable AND generation = $2
    ) AS p
), near AS MATERIALIZED (
    SELECT number, similarity FROM (
        SELECT number, {similarity} AS similarity FROM delenda.memory_vectors
        WHERE $4::real[] IS NOT NULL AND scope = $1
          AND cardinality(embedding) = cardinality($4::real[])
        OFFSET 0
    ) AS compared
    WHERE similarity >= $5::float8
), candidates AS (
    SELECT number, array_position($8::text[], min(origin COLLATE "C")) AS distrust,
           min(source_key) AS source_key, min(likeness) AS likeness, min(size) AS size,
           sum(score) AS relevance
    FROM (
        SELECT number, origin, source_key, likeness, size, weight / (
            SELECT sum(weight) FROM (SELECT DISTINCT term, weight FROM hits) AS terms
        ) AS score
        FROM hits WHERE scope = $1
        UNION ALL
        SELECT near.number, origin, source_key, likeness, cardinality(terms), similarity
        FROM near, LATERAL (
            SELECT * FROM delenda.memory_payloads p
            WHERE scope = $1 AND p.number = near.number
              AND state = 'active' AND recallable AND generation = $2
            OFFSET 0
        ) AS p
    ) AS merged
    WHERE number NOT IN (SELECT unnest($6::bigint[]))
    GROUP BY number
), distinct_contents AS (
    SELECT DISTINCT ON (likeness) * FROM candidates
    ORDER BY likeness, distrust, relevance DESC, number DESC
), seated AS (
    SELECT * FROM (
        SELECT *, row_number() OVER (
            PARTITION BY source_key ORDER BY distrust, relevance DESC, size, number DESC
        ) AS seat
        FROM distinct_contents
    ) AS ranked
    WHERE seat <= $9 ORDER BY seat, distrust, relevance DESC, size, number DESC LIMIT $10
)
SELECT p.* FROM seated, LATERAL (
    SELECT number, id, created_at, generation, epoch, state, origin, sealed_refs, signature, content
    FROM delenda.memory_payloads WHERE scope = $1 AND number = seated.number OFFSET 0
) AS p
ORDER BY seat, distrust, relevance DESC, size, seated.number DESC

-- name: record
-- With the text that it was extracted from, unless that would show a withheld record.
SELECT p.*, (
    SELECT spans FROM delenda.memory_sources t
    WHERE t.scope = $1 AND t.source_key = p.source_key AND p.span_start IS NOT NULL
      AND NOT EXISTS (
          SELECT FROM delenda.memory_payloads w
          WHERE delenda.memory_key(w.scope, w.source_key) = delenda.memory_key($1, p.source_key)
            AND w.number = ANY ($3::bigint[])
      )
) AS spans
FROM delenda.memory_payloads p WHERE scope = $1 AND number = $2 AND state = 'active'

-- name: siblings
SELECT * FROM delenda.memory_payloads
WHERE delenda.memory_key(scope, source_key) = delenda.memory_key($1, $2::text)
  AND generation = $3 AND state = 'active' AND number <> ALL ($4::bigint[])
ORDER BY number
