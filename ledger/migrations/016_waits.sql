-- What a request waits for between passes. ledger/requests/waits.py explains each column.
-- A worker of an earlier release saves without them, and so leaves sweep_at before resume_at:
-- such a request is due.
ALTER TABLE delenda.requests
    ADD COLUMN resume_at timestamptz,
    ADD COLUMN waits_on text COLLATE "C",
    ADD COLUMN probe_at timestamptz;
CREATE INDEX requests_by_cause ON delenda.requests (waits_on, probe_at)
WHERE waits_on IS NOT NULL AND sweep_at IS NOT NULL;
