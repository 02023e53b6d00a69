-- name: head
SELECT s.*,
       (SELECT min(number) FROM delenda.memory_payloads WHERE scope = s.id) IS NOT NULL AS live,
       (SELECT max(total) FROM delenda.memory_tombstones WHERE scope = s.id) IS NOT NULL AS linked
FROM delenda.memory_scopes s WHERE path = $1

-- name: page
SELECT number, id, created_at, generation, epoch, state, origin, sealed_refs, signature, content
FROM delenda.memory_payloads
WHERE scope = $1 AND state = $2 AND number > $3 ORDER BY number LIMIT $4

-- name: links
SELECT * FROM delenda.memory_tombstones
WHERE scope = (SELECT id FROM delenda.memory_scopes WHERE path = $1) AND total > $2
ORDER BY total LIMIT $3

-- name: named
SELECT number, id, epoch FROM delenda.memory_records WHERE scope = $1 AND number = ANY ($2::bigint[])

-- name: last_write
SELECT last_number FROM delenda.memory_closed_epochs WHERE scope = $1 AND epoch = $2

-- name: keeps_text
SELECT true FROM delenda.memory_sources JOIN delenda.memory_jobs USING (scope, source_key)
WHERE scope = $1 AND epoch <= $2 LIMIT 1

-- name: verify
SELECT coalesce(bool_and(sound) AND max(total) = $2 AND bool_or(total = $2 AND hash = $3), false),
       coalesce(range_agg(numbers), '{}') @> int8range(1, $4::bigint + 1)
FROM (
    SELECT total, hash, numbers, hash = delenda.memory_link_hash(
        lag(hash, 1, ''::bytea) OVER (ORDER BY total), scope, total, at, numbers, reason_code
    ) AS sound
    FROM delenda.memory_tombstones WHERE scope = $1
) AS links

-- name: accounted
SELECT (SELECT count(*) FROM delenda.memory_payloads WHERE scope = $1 AND number <= $2) + (
    SELECT coalesce(sum(upper(run) - lower(run)), 0)
    FROM delenda.memory_tombstones, unnest(numbers * int8multirange(int8range(1, $2 + 1))) AS run
    WHERE scope = $1
)
