-- The key that fences are hashed with, so that a fence does not spell out whom it is for.
CREATE TABLE delenda_guard.secret (
    only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT secret_has_one_row CHECK (only_row),
    value bytea NOT NULL
);
INSERT INTO delenda_guard.secret (value)
VALUES (sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())));

-- One request's stake in one store's fences. The row outlives its release, so that a stalled
-- worker can neither raise the fence again nor purge.
CREATE TABLE delenda_guard.claims (
    id uuid PRIMARY KEY,
    released boolean NOT NULL DEFAULT false,
    -- The transactions that an unfinished drain first saw. Later ones meet the fence.
    waiting_for text[],
    -- Which of the claim's fences that list was taken for.
    waiting_at bytea
);

CREATE TABLE delenda_guard.fences (
    key bytea PRIMARY KEY,
    claims uuid[] NOT NULL DEFAULT '{}'
);
-- Partial, so that the probes of is_fenced() stay out of it.
CREATE INDEX fences_by_claim ON delenda_guard.fences USING gin (claims)
    WITH (fastupdate = off) WHERE claims <> '{}';

-- Written with the deletes, so that a lost reply can be answered again.
CREATE TABLE delenda_guard.purges (
    claim uuid NOT NULL,
    round integer NOT NULL,
    counts jsonb NOT NULL,
    PRIMARY KEY (claim, round)
);

-- A purge's pass through the guard. Only the transaction that inserted a row can use it.
CREATE TABLE delenda_guard.passes (
    transaction_id xid8 PRIMARY KEY DEFAULT pg_current_xact_id()
);

-- A name is text such as 'user', tenant and user ID, joined with chr(31), which no ID contains.
CREATE FUNCTION delenda_guard.fence_key(secret bytea, name text) RETURNS bytea
LANGUAGE sql STABLE PARALLEL SAFE
RETURN sha256(secret || convert_to(name, 'UTF8'));

-- A lock as the setting delenda_guard.locks lists it: 17 characters.
CREATE FUNCTION delenda_guard.lock_entry(space text, member text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN encode(
    int4send(hashtext(space COLLATE "C")) || int4send(hashtext(member COLLATE "C")), 'hex'
) || ',';

-- Past 16 owners in a transaction, one overflow lock stands for all the rest.
-- A client that tampers with the setting changes which lock it takes, never whether it takes one.
CREATE FUNCTION delenda_guard.announce_another(space text, member text) RETURNS boolean
LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    first integer := hashtext(space COLLATE "C");
    second integer := hashtext(member COLLATE "C");
    held text COLLATE "C" := coalesce(current_setting('delenda_guard.locks', true), '');
    entry text COLLATE "C" := delenda_guard.lock_entry(space, member);
BEGIN
    IF strpos(held, entry) > 0 THEN
        NULL;
    ELSIF octet_length(held) < 16 * 17 THEN
        held := set_config('delenda_guard.locks', held || entry, true);
    ELSE
        first := hashtext('delenda_guard.overflow');
        second := 0;
    END IF;
    IF NOT pg_try_advisory_xact_lock_shared(first, second) THEN
        PERFORM pg_advisory_xact_lock_shared(first, second);
    END IF;
    RETURN true;
END $$;

-- Show the drain that this transaction writes for (space, member): a tenant and a user, or a
-- parent table and one of its keys. Most transactions have one, which this takes without a call.
-- It returns a value only so that callers can assign it, which is quicker than PERFORM.
CREATE FUNCTION delenda_guard.announce(space text, member text) RETURNS boolean
LANGUAGE sql VOLATILE
RETURN CASE
    WHEN coalesce(current_setting('delenda_guard.locks', true), '') = ''
        AND pg_try_advisory_xact_lock_shared(
            hashtext(space COLLATE "C"), hashtext(member COLLATE "C")
        )
    THEN set_config('delenda_guard.locks', delenda_guard.lock_entry(space, member), true) IS NOT NULL
    ELSE delenda_guard.announce_another(space, member)
END;

-- The secret never changes. Saying so lets a session read it once, rather than at every write.
CREATE FUNCTION delenda_guard.constant_secret() RETURNS bytea
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    secret bytea := (SELECT value FROM delenda_guard.secret WHERE only_row);
BEGIN
    IF secret IS NOT NULL THEN
        RETURN secret;
    ELSIF EXISTS (SELECT FROM pg_class WHERE oid = 'delenda_guard.secret'::regclass) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'Delenda''s guard has lost its rows, as in a schema-only copy',
            HINT = 'Restore them, or in a copy run DROP SCHEMA delenda_guard CASCADE.';
    END IF;
    RAISE serialization_failure
        USING MESSAGE = 'this transaction began before Delenda''s guard was installed';
END $$;

CREATE FUNCTION delenda_guard.key_of(name text) RETURNS bytea
LANGUAGE sql STABLE
RETURN delenda_guard.fence_key(delenda_guard.constant_secret(), name);

-- The keys of the fences that cover one scope. An absent field is the empty string.
CREATE FUNCTION delenda_guard.covering(tenant text, member text, thread text)
RETURNS bytea[] LANGUAGE sql STABLE
RETURN ARRAY[
    delenda_guard.key_of('tenant' || chr(31) || tenant),
    delenda_guard.key_of('user' || chr(31) || tenant || chr(31) || member),
    delenda_guard.key_of('scope' || chr(31) || tenant || chr(31) || member || chr(31) || thread)
];

-- Whether any of these fences stands now, whatever the age of the caller's snapshot.
-- The settings keep the plan from depending on how few fences there were when it was made.
CREATE FUNCTION delenda_guard.is_fenced(keys bytea[]) RETURNS boolean
LANGUAGE plpgsql VOLATILE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    fenced boolean;
BEGIN
    IF current_setting('transaction_isolation') IN ('read committed', 'read uncommitted') THEN
        PERFORM FROM delenda_guard.fences WHERE key = ANY (keys);
        RETURN FOUND;
    END IF;
    -- The snapshot may predate the fence, but a unique index sees every committed row.
    -- Keys go in order, so that two probes cannot deadlock.
    BEGIN
        INSERT INTO delenda_guard.fences (key)
        SELECT DISTINCT key FROM unnest(keys) AS key WHERE key IS NOT NULL ORDER BY 1;
        RAISE SQLSTATE 'DL000';
    EXCEPTION
        WHEN SQLSTATE 'DL000' THEN fenced := false;
        WHEN unique_violation THEN fenced := true;
    END;
    RETURN fenced;
END $$;

-- Refuse a write that has met a fence, unless it is the purge's own.
CREATE FUNCTION delenda_guard.refuse() RETURNS void
LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM delenda_guard.passes WHERE transaction_id = pg_current_xact_id()
    ) THEN
        RAISE SQLSTATE 'DL001' USING
            MESSAGE = 'this scope is fenced: its data is being deleted, or has been',
            HINT = 'Writes are accepted again after `delenda reopen`.';
    END IF;
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA delenda_guard FROM PUBLIC;
