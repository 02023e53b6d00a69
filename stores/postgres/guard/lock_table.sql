-- name: locks
SELECT cardinality($1::oid[]) + (SELECT count(*) FROM pg_index WHERE indrelid = ANY ($1::oid[])),
       current_setting('max_connections')::integer
           + current_setting('max_prepared_transactions')::integer,
       current_setting('max_locks_per_transaction')::integer

-- name: turn
-- The transaction is idle for as long as the step takes. If its worker freezes, it ends in an hour.
SET LOCAL idle_in_transaction_session_timeout = '1h';
SELECT set_config('transaction_timeout', '0', true)
WHERE current_setting('transaction_timeout', true) <> '0';
SELECT pg_advisory_xact_lock(hashtextextended('delenda_guard.lock_table', 0))
