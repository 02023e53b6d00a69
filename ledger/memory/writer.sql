-- name: open
-- The readback refuses a role that row-level security would show only part of the ledger.
SELECT delenda.generation($1) FROM delenda.memory_held('{}')

-- name: get
SELECT * FROM delenda.memory_payload((SELECT id FROM delenda.memory_scopes WHERE path = $1), $2)

-- name: relations
WITH one AS MATERIALIZED (
    SELECT id AS scope, delenda.memory_number(id, $2) AS number
    FROM (SELECT (SELECT id FROM delenda.memory_scopes WHERE path = $1)) AS s (id)
)
SELECT a.id::text AS record_id, r.kind, b.id::text AS other_id FROM one, LATERAL (
    SELECT * FROM delenda.memory_relations WHERE scope = one.scope AND number = one.number
    UNION
    SELECT * FROM delenda.memory_relations
    WHERE delenda.memory_key(scope, other) = delenda.memory_key(one.scope, one.number)
) AS r,
LATERAL (SELECT id FROM delenda.memory_payloads WHERE scope = r.scope AND number = r.number LIMIT 1) a,
LATERAL (SELECT id FROM delenda.memory_payloads WHERE scope = r.scope AND number = r.other LIMIT 1) b
ORDER BY r.number, r.other, r.kind

-- name: audit_trail
WITH one AS MATERIALIZED (
    SELECT id AS scope, delenda.memory_number(id, $2) AS number
    FROM (SELECT (SELECT id FROM delenda.memory_scopes WHERE path = $1)) AS s (id)
)
SELECT 0::bigint AS step, created_at AS at, first_state AS state, NULL AS reason_code
FROM one LEFT JOIN delenda.memory_records USING (scope, number)
UNION ALL
SELECT id, at, state, NULL FROM one JOIN delenda.memory_transitions USING (scope, number)
UNION ALL
SELECT NULL, at, 'forgotten', reason_code
FROM one JOIN delenda.memory_tombstones USING (scope) WHERE numbers @> number
ORDER BY step NULLS LAST

-- name: forget
SELECT delenda.memory_forget_record($1, $2, $3, $4, $5)

-- name: may_forget
SELECT id, epoch FROM delenda.memory_may_forget($1, $2)

-- name: forget_epochs
SELECT delenda.memory_forget_period($1, $2, NULL, $3)

-- name: readback
SELECT records, sources FROM delenda.memory_readback(ARRAY[$1])

-- name: purge
SELECT * FROM delenda.memory_purge_payloads($1, $2, $3, $4)

-- name: epoch
SELECT coalesce((SELECT epoch FROM delenda.memory_scopes WHERE path = $1), 1)

-- name: advance_epoch
WITH closed AS (
    INSERT INTO delenda.memory_closed_epochs (scope, epoch, last_number)
    SELECT id, epoch, written FROM delenda.memory_scopes WHERE id = $1
)
UPDATE delenda.memory_scopes SET epoch = epoch + 1 WHERE id = $1 RETURNING epoch

-- name: set_retention
UPDATE delenda.memory_scopes SET retention = $2 WHERE id = $1
