ALTER TABLE delenda.requests
    -- The requests that were accepted together. It begins with the time, so it sorts by age.
    ADD COLUMN import_id text COLLATE "C",
    -- Declared a mistake after its purge began. It is never run again.
    ADD COLUMN withdrawn_at timestamptz;
CREATE INDEX requests_by_import ON delenda.requests (import_id) WHERE import_id IS NOT NULL;

-- An event with no subject concerns all purges. The latest says whether they are paused.
ALTER TABLE delenda.events
    DROP CONSTRAINT has_one_subject,
    ADD CONSTRAINT has_one_subject CHECK (
        num_nonnulls(request_id, hold_id)
        = CASE WHEN kind IN ('paused', 'ceiling_reached', 'resumed') THEN 0 ELSE 1 END
    );
CREATE INDEX events_of_pauses ON delenda.events (at) WHERE request_id IS NULL AND hold_id IS NULL;
CREATE INDEX events_of_purges ON delenda.events (at) WHERE kind = 'purge_started';
