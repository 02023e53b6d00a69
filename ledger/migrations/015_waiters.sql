-- The activities of hosts' workflows that wait for a request to end.
CREATE TABLE delenda.waiters (
    -- A keyed hash of the workflow's run and the activity.
    key bytea PRIMARY KEY,
    namespace text NOT NULL,
    operation_id text NOT NULL,
    sealed_token bytea NOT NULL
);
ALTER TABLE delenda.waiters ENABLE ROW LEVEL SECURITY;
