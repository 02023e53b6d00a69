-- The last segment of the journal that this ledger knows of. A journal that goes on past it
-- shows that the ledger was restored from a backup.
CREATE TABLE delenda.journal_head (
    only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT head_has_one_row CHECK (only_row),
    number bigint NOT NULL DEFAULT 0,
    digest text NOT NULL DEFAULT ''
);
INSERT INTO delenda.journal_head DEFAULT VALUES;

CREATE INDEX events_by_hold ON delenda.events (hold_id) WHERE hold_id IS NOT NULL;
