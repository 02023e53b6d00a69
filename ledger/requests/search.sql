-- Parts of queries. The overview counts with the same ones, so a figure and its list agree.

-- name: is_open
sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled')

-- name: is_blocked
-- A request whose fence cannot be lifted keeps its state, but needs an operator just as much.
sweep_at IS NOT NULL AND (state = 'blocked' OR lifting AND stores @? '$.*.trouble')

-- name: fits_clue
operation_id = ANY (%::text[]) OR split_part(path, '/', 2) = ANY (%::text[])
OR identifier_keys && %::text[]

-- name: obstacles
-- One row for each request and each thing that it waits for.
SELECT id, number, operation_id, path, created_at, due_at, met.*,
       due_at < now() AND completed_at IS NULL AND state <> 'cancelled' AS overdue
FROM delenda.requests, LATERAL (
    SELECT key AS store,
           CASE WHEN value ? 'trouble' THEN value #>> '{trouble,code}'
                WHEN value ? 'awaits_search' THEN 'AWAITING_SEARCH'
                WHEN value ->> 'evidence' = 'readback' THEN 'AWAITING_READBACK'
                ELSE 'AWAITING_ACKNOWLEDGEMENT' END AS code,
           coalesce(value #>> '{trouble,hint}', value ->> 'instructions') AS hint,
           value ? 'trouble' AS retryable,
           value ? 'trouble' AND (state = 'blocked' OR lifting) AS blocking
    FROM jsonb_each(stores)
    WHERE value ? 'trouble' OR state NOT IN ('completed', 'cancelled') AND (
        value ? 'awaits_search' OR value ->> 'stage' = 'purged' AND (
            value ->> 'evidence' <> 'readback' OR value ? 'deleting_since'
        )
    )
    UNION ALL
    SELECT NULL, blocked ->> 'code', blocked ->> 'hint', true, true
    WHERE state = 'blocked' AND blocked ->> 'store' IS NULL
) AS met
WHERE sweep_at IS NOT NULL
