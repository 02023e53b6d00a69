-- No raw ID is stored in this schema. Each tenant, user, thread and source ID is replaced by a
-- keyed hash, its "key", and an absent one by ''. A target is a path of such keys:
--
--     tenant/    tenant/user/    tenant/user/thread/    tenant/user/thread/source/
--
-- so one target covers another exactly when its path is a prefix of the other's.

CREATE TABLE delenda.installation (
    only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT installation_has_one_row CHECK (only_row),
    -- Names the task queue, so that ledgers can share a Temporal namespace.
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    key_check bytea NOT NULL,
    -- As of the last setup. A client without the configuration file accepts for these.
    stores text[] NOT NULL DEFAULT '{}'
);

CREATE TABLE delenda.requests (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    operation_id text NOT NULL UNIQUE,
    -- The requests of one batch share a workflow. A single request is its own batch.
    batch_id uuid NOT NULL,
    command bytea NOT NULL,
    kind text NOT NULL
        CONSTRAINT known_kind CHECK (kind IN ('tenant', 'user', 'thread', 'scope', 'source')),
    path text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL,
    sealed_target bytea NOT NULL,
    reopen boolean NOT NULL,
    not_before timestamptz,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    received_at timestamptz NOT NULL,
    due_at timestamptz NOT NULL,
    generation bigint NOT NULL,

    -- Every change bumps the revision, and a worker saves only over the one that it read.
    revision integer NOT NULL DEFAULT 0,
    state text NOT NULL DEFAULT 'accepted' CONSTRAINT known_state CHECK (state IN (
        'accepted', 'fencing', 'draining', 'purging', 'reconciling', 'completed',
        'held', 'blocked', 'cancelled'
    )),
    blocked jsonb,
    -- Each store's progress, by name.
    stores jsonb NOT NULL,
    -- A recheck or a replay runs the steps again, for another receipt.
    run integer NOT NULL DEFAULT 1,
    cause text NOT NULL DEFAULT 'request'
        CONSTRAINT known_cause CHECK (cause IN ('request', 'recheck', 'replay')),
    fenced_at timestamptz,
    drained_at timestamptz,
    purge_started_at timestamptz,
    purged_at timestamptz,

    -- Set by the first run, and never again.
    completed_at timestamptz,
    outcome text CONSTRAINT known_outcome CHECK (outcome IN ('erased', 'not_found')),
    next_generation bigint,

    reopened_at timestamptz,
    -- Cancelled or reopened, with a fence still to be lifted in some store.
    lifting boolean NOT NULL DEFAULT false,
    -- When the sweeper should make sure that the workflow is awake. NULL: no work is left.
    sweep_at timestamptz,

    CONSTRAINT blocked_says_why CHECK ((state = 'blocked') = (blocked IS NOT NULL)),
    CONSTRAINT completed_has_outcome CHECK (
        state <> 'completed' OR num_nulls(completed_at, outcome, next_generation) = 0
    ),
    CONSTRAINT cancelled_before_purge CHECK (state <> 'cancelled' OR purge_started_at IS NULL),
    CONSTRAINT work_is_swept CHECK (
        (sweep_at IS NOT NULL) = (lifting OR state NOT IN ('completed', 'cancelled'))
    )
);
CREATE INDEX requests_by_path ON delenda.requests (path);
CREATE INDEX requests_with_work ON delenda.requests (batch_id) WHERE sweep_at IS NOT NULL;
CREATE INDEX requests_to_sweep ON delenda.requests (sweep_at) WHERE sweep_at IS NOT NULL;

CREATE TABLE delenda.receipts (
    request_id uuid NOT NULL REFERENCES delenda.requests,
    run integer NOT NULL,
    jws text NOT NULL,
    PRIMARY KEY (request_id, run)
);

CREATE TABLE delenda.generations (
    path text COLLATE "C" PRIMARY KEY,
    deletions bigint NOT NULL CONSTRAINT counts_from_one CHECK (deletions > 0)
);

-- What a store must remember in order to finish, such as parent keys.
CREATE TABLE delenda.notes (
    request_id uuid NOT NULL REFERENCES delenda.requests,
    store text NOT NULL,
    name text NOT NULL,
    digest bytea NOT NULL,
    sealed bytea NOT NULL,
    PRIMARY KEY (request_id, store, name, digest)
);

CREATE TABLE delenda.holds (
    id uuid PRIMARY KEY,
    kind text NOT NULL,
    path text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL,
    sealed_target bytea NOT NULL,
    sealed_note bytea,
    placed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    placed_by text NOT NULL,
    released_at timestamptz
);
CREATE INDEX holds_in_force ON delenda.holds (path) WHERE released_at IS NULL;

-- Who did what, and when. It is also the journal's outbox.
CREATE TABLE delenda.events (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    request_id uuid REFERENCES delenda.requests,
    hold_id uuid REFERENCES delenda.holds,
    run integer,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    kind text NOT NULL,
    actor text,
    store text,
    sealed_note bytea,
    journaled boolean NOT NULL DEFAULT false,
    CONSTRAINT has_one_subject CHECK (num_nonnulls(request_id, hold_id) = 1)
);
CREATE INDEX events_by_request ON delenda.events (request_id);
CREATE INDEX events_to_journal ON delenda.events (id) WHERE NOT journaled;

CREATE TABLE delenda.leases (
    id uuid PRIMARY KEY,
    path text COLLATE "C" NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX leases_by_path ON delenda.leases (path);

CREATE FUNCTION delenda.scope_path(tenant_key text, user_key text, thread_key text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN tenant_key || '/' || user_key || '/' || thread_key || '/';

-- The paths of the tenant, user and scope that cover a path, itself included. No source covers.
CREATE FUNCTION delenda.covering_paths(path text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY[
    substring(path FROM '^[^/]*/'),
    substring(path FROM '^[^/]*/[^/]*/'),
    substring(path FROM '^[^/]*/[^/]*/[^/]*/')
];

-- Written as a range, so that an index serves it. '~' sorts after every character of a path.
CREATE FUNCTION delenda.within(path text, outer_path text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN path >= outer_path COLLATE "C" AND path < (outer_path || '~') COLLATE "C";

CREATE FUNCTION delenda.overlap(path text, other text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN delenda.within(path, other) OR path COLLATE "C" = ANY (delenda.covering_paths(other));

-- For mappings that ignore the tenant: whether two paths name one user's data, in whichever tenant.
CREATE FUNCTION delenda.overlap_in_any_tenant(path text, other text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN split_part(path, '/', 2) <> '' AND split_part(other, '/', 2) <> '' AND delenda.overlap(
    substr(path, strpos(path, '/')), substr(other, strpos(other, '/'))
);

CREATE FUNCTION delenda.generation(of_path text) RETURNS bigint
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (
        SELECT coalesce(sum(deletions), 0) FROM delenda.generations
        WHERE path = ANY (delenda.covering_paths(of_path))
    );
END $$;

-- Let a write to one scope go ahead, and make any deletion of that scope wait for its transaction.
-- A NULL generation takes the present one. Returns the generation. Needs READ COMMITTED.
CREATE FUNCTION delenda.admit(
    tenant_key text, user_key text, thread_key text, expected bigint, source_keys text[]
) RETURNS bigint
LANGUAGE plpgsql VOLATILE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    scope text := delenda.scope_path(tenant_key, user_key, thread_key);
    fenced boolean;
    present bigint;
    source_key text;
BEGIN
    PERFORM delenda_guard.announce(tenant_key, user_key);
    -- The fence first: it lifts only after the generation has advanced, so one of the two shows.
    fenced := delenda_guard.is_fenced(delenda_guard.covering(tenant_key, user_key, thread_key));
    present := delenda.generation(scope);
    IF present <> expected THEN
        RAISE SQLSTATE 'DL002' USING MESSAGE = 'this scope was deleted since that generation';
    ELSIF fenced THEN
        RAISE SQLSTATE 'DL001' USING MESSAGE = 'this scope is fenced';
    END IF;
    FOREACH source_key IN ARRAY source_keys LOOP
        IF EXISTS (
            SELECT FROM delenda.requests r
            WHERE r.path = scope || source_key || '/' AND r.state <> 'cancelled'
              AND (r.completed_at IS NULL OR r.generation = present)
        ) THEN
            RAISE SQLSTATE 'DL003' USING MESSAGE = 'this source was deleted from the scope';
        END IF;
    END LOOP;
    RETURN present;
END $$;

-- Let a deletion outside a request go ahead, and make a new hold wait for its transaction.
CREATE FUNCTION delenda.refuse_if_held(of_path text) RETURNS void
LANGUAGE plpgsql VOLATILE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(
        hashtextextended('delenda.holds/' || split_part(of_path, '/', 1), 0)
    );
    IF EXISTS (
        SELECT FROM delenda.holds WHERE released_at IS NULL AND delenda.overlap(path, of_path)
    ) THEN
        RAISE SQLSTATE 'DL004' USING MESSAGE = 'a legal hold covers this scope';
    END IF;
END $$;

REVOKE ALL ON FUNCTION delenda.admit, delenda.refuse_if_held FROM PUBLIC;
