-- name: scope
SELECT id, delenda.memory_withheld(path, $2) AS withheld FROM delenda.memory_scopes WHERE path = $1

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
