-- Keys for one user's memory, and the model providers that the hosted proxy may call.

ALTER TABLE delenda.api_keys
    ADD user_path text COLLATE "C",
    -- The user's ID and the key's name. For a memory key, `name` holds a keyed hash.
    ADD sealed_user bytea,
    DROP CONSTRAINT known_role,
    ADD CONSTRAINT known_role
        CHECK (role IN ('host', 'operator', 'read-only', 'acknowledger', 'memory')),
    ADD CONSTRAINT memory_key_has_one_user CHECK ((role = 'memory') = (user_path IS NOT NULL)),
    ADD CONSTRAINT user_is_kept_only_for_use CHECK (
        (sealed_user IS NOT NULL) = (user_path IS NOT NULL AND revoked_at IS NULL)
    );

-- Whether the user, or their tenant, was deleted and not reopened. A memory key is dead for as long
-- as this holds. It is read from the requests, so a replay of the journal restores it too.
CREATE FUNCTION delenda.user_is_deleted(user_path text) RETURNS boolean
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM delenda.requests
        WHERE path = ANY (delenda.covering_paths(user_path))
          AND completed_at IS NOT NULL AND reopened_at IS NULL
    );
END $$;

CREATE TABLE delenda.providers (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    url text NOT NULL,
    -- Sealed together with the URL, so that changing the URL here cannot send the key elsewhere.
    sealed_key bytea,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    created_by text NOT NULL,
    revoked_at timestamptz,
    revoked_by text,

    CONSTRAINT key_is_kept_only_for_use CHECK ((sealed_key IS NULL) = (revoked_at IS NOT NULL))
);
CREATE UNIQUE INDEX providers_by_name ON delenda.providers (name) WHERE revoked_at IS NULL;
ALTER TABLE delenda.providers ENABLE ROW LEVEL SECURITY;
