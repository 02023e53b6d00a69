-- name: settings
-- Terms have no statistics, so the planner would misjudge them.
SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL work_mem = '64MB'

-- name: scopes
-- The writer's scope first, and then its threads if $3 is their common path.
SELECT id, path, generation, written, forgotten, sealed_thread,
       delenda.memory_withheld(path, generation) AS withheld
FROM delenda.memory_scopes, LATERAL (
    SELECT CASE WHEN path = $1 THEN $2 ELSE delenda.generation(path) END AS generation
) AS pinned
WHERE path = $1 OR (delenda.within(path, $3) AND written > 0)
ORDER BY path <> $1

-- name: open
SELECT delenda.memory_withheld($1, $2) IS NOT NULL AS open, (
    SELECT nspname FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
    WHERE extname = 'vector' AND has_schema_privilege(n.oid, 'USAGE')
) AS pgvector

-- name: require_length
SELECT delenda.memory_require_length($1, $2)

-- name: similarity_by_pgvector
{schema}.inner_product(embedding::{schema}.vector, (SELECT $4::real[]::{schema}.vector))

-- name: similarity_in_sql
(SELECT sum(a::float8 * b) FROM (SELECT unnest(embedding), unnest($4::real[])) AS pairs (a, b))

-- name: search
-- Every match is measured. The best of them are returned, with the records written around them.
-- A word weighs its inverse document frequency, smoothed so that a small memory's means something.
WITH scopes AS MATERIALIZED (
    SELECT * FROM unnest($1::bigint[], $2::bigint[]) AS s (scope, generation)
), words AS MATERIALIZED (
    SELECT word, word = ANY (delenda.memory_words($8)) AS light
    FROM unnest(delenda.memory_words($3)) AS word
), hits AS MATERIALIZED (
    SELECT word, p.* FROM words, scopes s, LATERAL (
        SELECT scope, number, source_key, likeness, cardinality(terms) AS size,
               coalesce(said_again_at, created_at) AS said_at
        FROM delenda.memory_payloads
        WHERE terms @> ARRAY[s.scope || ':' || word]
          AND state = 'active' AND recallable AND generation = s.generation
        OFFSET 0
    ) AS p
    WHERE p.scope = s.scope
), weights AS MATERIALIZED (
    SELECT word, weight / sum(weight) OVER () AS share FROM (
        SELECT word, ln(($7::float8 + 100) / (coalesce(records, 0) + 0.5))
            * CASE WHEN light THEN 0.3 ELSE 1 END AS weight
        FROM words
        LEFT JOIN (SELECT word, count(*) AS records FROM hits GROUP BY word) AS counted USING (word)
    ) AS weighed
), compared AS MATERIALIZED (
    SELECT scope, number, {similarity} AS cosine FROM delenda.memory_vectors
    WHERE $4::real[] IS NOT NULL AND scope = ANY ($1)
      AND cardinality(embedding) = cardinality($4::real[])
), measured AS MATERIALIZED (
    SELECT scope, number, min(source_key) AS source_key, min(likeness) AS likeness,
           min(size) AS size, min(said_at) AS said_at, sum(share) AS coverage, max(cosine) AS cosine
    FROM (
        SELECT scope, number, source_key, likeness, size, said_at, share, NULL::float8 AS cosine
        FROM hits JOIN weights USING (word)
        UNION ALL
        SELECT scope, number, NULL, NULL, NULL, NULL, 0, cosine FROM compared WHERE cosine < $5
        UNION ALL
        SELECT c.scope, c.number, p.*, 0, cosine FROM compared c JOIN scopes USING (scope), LATERAL (
            SELECT source_key, likeness, cardinality(terms), coalesce(said_again_at, created_at)
            FROM delenda.memory_payloads
            WHERE scope = c.scope AND number = c.number
              AND state = 'active' AND recallable AND generation = scopes.generation
            OFFSET 0
        ) AS p
        WHERE cosine >= $5::float8
    ) AS merged
    GROUP BY scope, number HAVING min(size) IS NOT NULL
), shortlist AS MATERIALIZED (
    -- A few for each content and each source, so that neither can fill the list.
    SELECT scope, number FROM (
        SELECT *, row_number() OVER (PARTITION BY scope, source_key ORDER BY rank) AS seat FROM (
            SELECT *, row_number() OVER (PARTITION BY likeness ORDER BY rank) AS copy FROM (
                SELECT scope, number, source_key, likeness, row_number() OVER (
                    ORDER BY coverage + greatest(cosine, 0) * $11::float8 DESC, said_at DESC,
                             number DESC
                ) AS rank
                FROM measured
                WHERE delenda.memory_key(scope, number) NOT IN (SELECT unnest($6::bytea[]))
            ) AS ranked
        ) AS copies WHERE copy <= 8
    ) AS seated
    WHERE seat <= $9 ORDER BY rank LIMIT $10
)
SELECT p.*, coalesce(coverage, 0) AS coverage, cosine
FROM (
    SELECT DISTINCT scope, number + step AS number FROM shortlist, generate_series(-2, 2) AS step
) AS wanted
JOIN scopes USING (scope) LEFT JOIN measured USING (scope, number), LATERAL (
    SELECT scope, number, id, created_at, generation, epoch, state, origin, sealed_refs, signature,
           content, source_key, likeness, cardinality(terms) AS size,
           span_start IS NOT NULL AS ingested, coalesce(said_again_at, created_at) AS said_at
    FROM delenda.memory_payloads
    WHERE scope = wanted.scope AND number = wanted.number
      AND state = 'active' AND recallable AND generation = scopes.generation
    OFFSET 0
) AS p
WHERE delenda.memory_key(p.scope, p.number) NOT IN (SELECT unnest($6::bytea[]))
