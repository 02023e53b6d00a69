-- Who may use the HTTP API and the console. Secrets are stored as keyed hashes.

CREATE TABLE delenda.api_keys (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    digest bytea NOT NULL UNIQUE,
    role text NOT NULL
        CONSTRAINT known_role CHECK (role IN ('host', 'operator', 'read-only', 'acknowledger')),
    store text,
    -- Of the one tenant that the key may see, or '' for a key that is not bound.
    path text COLLATE "C" NOT NULL,
    sealed_tenant bytea,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    created_by text NOT NULL,
    revoked_at timestamptz,
    -- NULL if the deletion of its tenant revoked it.
    revoked_by text,

    CONSTRAINT acknowledger_has_one_store CHECK ((role = 'acknowledger') = (store IS NOT NULL)),
    CONSTRAINT tenant_is_kept_only_for_use CHECK (
        (sealed_tenant IS NOT NULL) = (path <> '' AND revoked_at IS NULL)
    )
);
CREATE UNIQUE INDEX api_keys_by_name ON delenda.api_keys (name) WHERE revoked_at IS NULL;
CREATE INDEX api_keys_by_path ON delenda.api_keys (path) WHERE revoked_at IS NULL;

CREATE TABLE delenda.console_sessions (
    digest bytea PRIMARY KEY,
    key_id uuid NOT NULL REFERENCES delenda.api_keys,
    expires_at timestamptz NOT NULL
);
CREATE INDEX console_sessions_by_expiry ON delenda.console_sessions (expires_at);

-- With no policy, no application role sees a row.
ALTER TABLE delenda.api_keys ENABLE ROW LEVEL SECURITY;
ALTER TABLE delenda.console_sessions ENABLE ROW LEVEL SECURITY;

-- For the console's chart of recent requests.
CREATE INDEX requests_by_completion ON delenda.requests (completed_at)
WHERE completed_at IS NOT NULL;
