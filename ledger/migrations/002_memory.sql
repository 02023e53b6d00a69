-- An agent's memory. What may outlive a record is kept apart from its payload, so that forgetting
-- is a plain DELETE and never a rewrite. A record's `number` counts the writes of its scope.
--
-- There are no foreign keys, since their triggers would make a purge go row by row. Instead every
-- change to a scope first locks its row in memory_scopes.

CREATE TABLE delenda.memory_scopes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    path text COLLATE "C" NOT NULL UNIQUE,
    epoch integer NOT NULL DEFAULT 1,
    written bigint NOT NULL DEFAULT 0,
    -- The end of the tombstone chain, so that the loss of its last links shows.
    forgotten bigint NOT NULL DEFAULT 0,
    chain_head bytea NOT NULL DEFAULT '',
    -- Spares the writes of most scopes a look at memory_aliases.
    has_aliases boolean NOT NULL DEFAULT false,
    retention interval CONSTRAINT retention_is_positive CHECK (retention > '0')
) WITH (fillfactor = 70);
CREATE INDEX memory_scopes_with_retention ON delenda.memory_scopes (id) WHERE retention IS NOT NULL;

-- A table has one index that begins with `scope`, and is searched in other ways by these keys.
-- Given two such indexes, a planner that takes a scope for small would scan all of it in the wrong one.
CREATE FUNCTION delenda.memory_key(scope bigint, source_key text) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN int8send(scope) || decode(source_key, 'hex');

CREATE FUNCTION delenda.memory_key(scope bigint, number bigint) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN int8send(scope) || int8send(number);

-- Content-free: these stay when a record is forgotten.

CREATE TABLE delenda.memory_closed_epochs (
    scope bigint NOT NULL,
    epoch integer NOT NULL,
    last_number bigint NOT NULL,
    PRIMARY KEY (scope, epoch)
);

CREATE TABLE delenda.memory_records (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    id uuid NOT NULL UNIQUE,
    created_at timestamptz NOT NULL,
    epoch integer NOT NULL,
    first_state text NOT NULL,
    PRIMARY KEY (scope, number)
);

CREATE TABLE delenda.memory_transitions (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    state text NOT NULL,
    PRIMARY KEY (scope, number, id)
);

-- One link for each forgetting. Every number in it is one tombstone.
CREATE TABLE delenda.memory_tombstones (
    scope bigint NOT NULL,
    -- How many records the scope had forgotten once this link was added.
    total bigint NOT NULL,
    at timestamptz NOT NULL,
    numbers int8multirange NOT NULL,
    reason_code text NOT NULL
        CONSTRAINT reason_is_a_code CHECK (reason_code ~ '^[A-Za-z][A-Za-z0-9_.-]*$'),
    hash bytea NOT NULL,
    PRIMARY KEY (scope, total)
);

CREATE TABLE delenda.memory_purges (
    scope bigint NOT NULL,
    operation_key bytea NOT NULL,
    reason_code text NOT NULL,
    records bigint NOT NULL,
    sources bigint NOT NULL,
    source_refs bigint NOT NULL,
    relations bigint NOT NULL,
    PRIMARY KEY (scope, operation_key)
);

-- Payload: a purge takes all of these.

CREATE TABLE delenda.memory_payloads (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    generation bigint NOT NULL,
    -- Equal for contents that differ only in case and spacing.
    likeness bigint NOT NULL,
    epoch integer NOT NULL,
    -- Where an ingest job found it in its source. NULL: the host wrote it.
    span_start integer,
    span_end integer,
    recallable boolean NOT NULL,
    state text NOT NULL CONSTRAINT known_record_state CHECK (state IN (
        'candidate', 'active', 'superseded', 'retracted', 'expired', 'quarantined'
    )),
    origin text NOT NULL
        CONSTRAINT known_origin CHECK (origin IN ('user', 'observed', 'assistant')),
    source_key text COLLATE "C" NOT NULL,
    -- The source ID and the evidence.
    sealed_refs bytea NOT NULL,
    signature bytea NOT NULL,
    terms text[] COLLATE "C" NOT NULL,
    content text NOT NULL,
    PRIMARY KEY (scope, number)
);
CREATE INDEX memory_payloads_by_source
    ON delenda.memory_payloads (delenda.memory_key(scope, source_key));
-- Every search reads the pending list and some write pays for its flush, so it is kept short.
CREATE INDEX memory_payloads_by_term ON delenda.memory_payloads USING gin (terms)
    WITH (gin_pending_list_limit = 256);

-- Unit vectors. A plain array needs no extension, and pgvector can read it as it is.
CREATE TABLE delenda.memory_vectors (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    embedding real[] NOT NULL,
    PRIMARY KEY (scope, number)
);

-- The sources that a record rests on, beside its own.
CREATE TABLE delenda.memory_citations (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    source_key text COLLATE "C" NOT NULL,
    -- Set where this is the own source of a forgotten record, which the records up to this number
    -- may have been derived from.
    own_until bigint,
    PRIMARY KEY (scope, number, source_key)
);
CREATE INDEX memory_citations_by_source
    ON delenda.memory_citations (delenda.memory_key(scope, source_key));

CREATE TABLE delenda.memory_relations (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    other bigint NOT NULL,
    kind text NOT NULL,
    PRIMARY KEY (scope, number, other, kind)
);
CREATE INDEX memory_relations_by_other
    ON delenda.memory_relations (delenda.memory_key(scope, other));

-- The text of each ingested source.
CREATE TABLE delenda.memory_sources (
    scope bigint NOT NULL,
    source_key text COLLATE "C" NOT NULL,
    sealed_id bytea NOT NULL,
    spans jsonb NOT NULL,
    PRIMARY KEY (scope, source_key)
);

CREATE TABLE delenda.memory_jobs (
    id uuid PRIMARY KEY,
    scope bigint NOT NULL,
    source_key text COLLATE "C" NOT NULL,
    -- The other IDs whose deletion parks this job.
    alias_keys text[] COLLATE "C" NOT NULL DEFAULT '{}',
    -- Keyed by scope and generation too.
    content_key bytea NOT NULL UNIQUE,
    generation bigint NOT NULL,
    epoch integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    state text NOT NULL DEFAULT 'queued'
        CONSTRAINT known_job_state CHECK (state IN ('queued', 'parked', 'dead', 'done')),
    attempts integer NOT NULL DEFAULT 0,
    error_code text,
    -- When the sweeper should make sure that a queued job has a workflow.
    sweep_at timestamptz NOT NULL,
    UNIQUE (scope, source_key)
);
CREATE INDEX memory_jobs_to_sweep ON delenda.memory_jobs (sweep_at) WHERE state = 'queued';
CREATE INDEX memory_jobs_unfinished ON delenda.memory_jobs (scope)
    WHERE state IN ('queued', 'parked');
CREATE INDEX memory_jobs_dead ON delenda.memory_jobs (created_at) WHERE state = 'dead';

-- The later IDs that a source's content was ingested under. They outlive its text and its job, since
-- any of them must still find what was derived from it, and none may bring it back.
CREATE TABLE delenda.memory_aliases (
    scope bigint NOT NULL,
    source_key text COLLATE "C" NOT NULL,
    first_key text COLLATE "C" NOT NULL,
    PRIMARY KEY (scope, source_key)
);
CREATE INDEX memory_aliases_by_first
    ON delenda.memory_aliases (delenda.memory_key(scope, first_key));

-- A keyed hash of each captured message. It outlives the message, or else the history that the
-- next exchange sends again would bring back what was forgotten.
CREATE TABLE delenda.memory_captured (
    scope bigint NOT NULL,
    span_key bytea NOT NULL,
    -- Set where it was never stored, because this source was being deleted already.
    refused_key text COLLATE "C",
    PRIMARY KEY (scope, span_key)
);

-- The planner's samples would keep copies of deleted values.
ALTER TABLE delenda.memory_payloads
    ALTER content SET STATISTICS 0, ALTER terms SET STATISTICS 0, ALTER likeness SET STATISTICS 0,
    ALTER sealed_refs SET STATISTICS 0;
ALTER TABLE delenda.memory_vectors
    ALTER embedding SET STATISTICS 0, ALTER embedding SET STORAGE EXTERNAL;
ALTER TABLE delenda.memory_sources ALTER spans SET STATISTICS 0, ALTER sealed_id SET STATISTICS 0;

DO $$ BEGIN
    CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_file
    OR invalid_schema_name THEN
    NULL;  -- Recall then compares vectors in SQL.
END $$;

-- Each term carries its scope, so a search never meets another scope's entries in the index.
CREATE FUNCTION delenda.memory_terms(scope bigint, content text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN string_to_array(
    scope::text || ':' || nullif(array_to_string(
        tsvector_to_array(to_tsvector('pg_catalog.english', content)),
        chr(31) || scope::text || ':'
    ), ''),
    chr(31)
);

-- Lock a scope, which is made on first use, and count `adding` more writes in it.
CREATE FUNCTION delenda.memory_lock(of_path text, adding integer) RETURNS delenda.memory_scopes
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    locked delenda.memory_scopes;
BEGIN
    UPDATE delenda.memory_scopes SET written = written + adding WHERE path = of_path
    RETURNING * INTO locked;
    IF NOT FOUND THEN
        INSERT INTO delenda.memory_scopes AS s (path, written) VALUES (of_path, adding)
        ON CONFLICT (path) DO UPDATE SET written = s.written + adding RETURNING * INTO locked;
    END IF;
    RETURN locked;
END $$;

-- These sources' keys, with the other names of the same content.
CREATE FUNCTION delenda.memory_names(in_scope bigint, keys text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET row_security = off SET enable_seqscan = off SET jit = off AS $$
BEGIN
    keys := keys || ARRAY(
        SELECT first_key FROM delenda.memory_aliases WHERE scope = in_scope AND source_key = ANY (keys)
    );
    RETURN keys || ARRAY(
        SELECT source_key FROM delenda.memory_aliases WHERE delenda.memory_key(scope, first_key)
            = ANY (ARRAY(SELECT delenda.memory_key(in_scope, unnest(keys))))
    );
END $$;

-- The start of every write.
CREATE FUNCTION delenda.memory_enter(
    of_path text, expected bigint, source_keys text[] DEFAULT '{}', adding integer DEFAULT 0
) RETURNS delenda.memory_scopes
LANGUAGE plpgsql AS $$
DECLARE
    keys text[] := string_to_array(of_path, '/');
    s delenda.memory_scopes;
BEGIN
    expected := delenda.admit(keys[1], keys[2], keys[3], expected, source_keys);
    s := delenda.memory_lock(of_path, adding);
    IF s.has_aliases THEN
        PERFORM delenda.admit(
            keys[1], keys[2], keys[3], expected, delenda.memory_names(s.id, source_keys)
        );
    END IF;
    RETURN s;
END $$;

-- Add records. `source_keys` holds every source that they come from or cite.
CREATE FUNCTION delenda.memory_write(
    of_path text, expected bigint, source_keys text[], new_state text, records jsonb,
    citations jsonb, vectors jsonb, OUT in_epoch integer, OUT written_at timestamptz
) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    s delenda.memory_scopes := delenda.memory_enter(
        of_path, expected, source_keys, jsonb_array_length(records)
    );
    base bigint := s.written - jsonb_array_length(records);
    cited record;
    parent bigint;
BEGIN
    in_epoch := s.epoch;
    written_at := clock_timestamp();
    WITH added AS (
        INSERT INTO delenda.memory_payloads (
            scope, number, id, created_at, generation, likeness, epoch, span_start, span_end,
            recallable, state, origin, source_key, sealed_refs, signature, terms, content
        )
        SELECT s.id, base + r.place, r.id, written_at, expected, r.likeness, s.epoch, r.span_start,
               r.span_end, r.recallable, new_state, r.origin, r.source_key, r.sealed_refs,
               r.signature, coalesce(delenda.memory_terms(s.id, r.content), '{}'), r.content
        FROM jsonb_to_recordset(records) AS r (
            place integer, id uuid, likeness bigint, span_start integer, span_end integer,
            recallable boolean, origin text, source_key text, sealed_refs bytea, signature bytea,
            content text
        )
        RETURNING number, id
    )
    INSERT INTO delenda.memory_records (scope, number, id, created_at, epoch, first_state)
    SELECT s.id, number, id, written_at, s.epoch, new_state FROM added;

    IF vectors <> '[]' THEN
        INSERT INTO delenda.memory_vectors (scope, number, embedding)
        SELECT s.id, base + v.place, v.embedding
        FROM jsonb_to_recordset(vectors) AS v (place integer, embedding real[]);
    END IF;
    IF citations <> '[]' THEN
        INSERT INTO delenda.memory_citations (scope, number, source_key)
        SELECT s.id, base + c.place, c.source_key
        FROM jsonb_to_recordset(citations) AS c (place integer, source_key text);
        -- Evidence that names one of the scope's records makes this one derived from it.
        FOR cited IN
            SELECT c.place, c.id FROM jsonb_to_recordset(citations) AS c (place integer, id uuid)
            WHERE (SELECT r.scope FROM delenda.memory_records r WHERE r.id = c.id) = s.id
        LOOP
            parent := (delenda.memory_payload(s.id, cited.id)).number;
            INSERT INTO delenda.memory_relations (scope, number, other, kind)
            VALUES (s.id, base + cited.place, parent, 'derived_from');
        END LOOP;
    END IF;
END $$;

CREATE FUNCTION delenda.memory_number(in_scope bigint, record_id uuid) RETURNS bigint
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    named delenda.memory_records;
BEGIN
    SELECT * INTO named FROM delenda.memory_records WHERE id = record_id;
    IF (named.scope = in_scope) IS NOT TRUE THEN
        RAISE SQLSTATE 'DL010' USING MESSAGE = 'this scope has no such record';
    END IF;
    RETURN named.number;
END $$;

CREATE FUNCTION delenda.memory_payload(in_scope bigint, record_id uuid)
RETURNS delenda.memory_payloads
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    wanted bigint := delenda.memory_number(in_scope, record_id);
    payload delenda.memory_payloads;
BEGIN
    SELECT * INTO payload FROM delenda.memory_payloads WHERE scope = in_scope AND number = wanted;
    IF NOT FOUND THEN
        RAISE SQLSTATE 'DL011' USING
            MESSAGE = 'this record was forgotten; drop what was read from it';
    END IF;
    RETURN payload;
END $$;

-- Queue a source for extraction. With `span_keys`, the spans captured before are left out.
-- Returns no row if that leaves nothing.
CREATE FUNCTION delenda.memory_ingest(
    of_path text, expected bigint, new_source text, new_sealed_id bytea, new_content bytea,
    new_spans jsonb, span_keys bytea[], grace interval
) RETURNS TABLE (job delenda.memory_jobs, duplicate boolean)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    s delenda.memory_scopes := delenda.memory_enter(of_path, expected, ARRAY[new_source]);
    first text := coalesce((
        SELECT first_key FROM delenda.memory_aliases WHERE scope = s.id AND source_key = new_source
    ), new_source);
BEGIN
    SELECT * INTO job FROM delenda.memory_jobs WHERE scope = s.id AND source_key = first;
    duplicate := FOUND;
    IF duplicate THEN
        IF job.content_key <> new_content THEN
            RAISE SQLSTATE 'DL012' USING
                MESSAGE = 'this source ID already holds other content; use another source ID';
        END IF;
        RETURN NEXT;
        RETURN;
    END IF;
    SELECT * INTO job FROM delenda.memory_jobs WHERE content_key = new_content;
    duplicate := FOUND;
    IF span_keys IS NOT NULL AND NOT duplicate THEN
        DELETE FROM delenda.memory_captured
        WHERE scope = s.id AND span_key = ANY (span_keys) AND refused_key IS NOT NULL
          AND NOT EXISTS (
              SELECT FROM delenda.requests
              WHERE path = of_path || refused_key || '/' AND state <> 'cancelled'
          );
        WITH fresh AS (
            INSERT INTO delenda.memory_captured (scope, span_key) SELECT s.id, unnest(span_keys)
            ON CONFLICT DO NOTHING RETURNING span_key
        )
        SELECT jsonb_agg(new_spans -> (place::integer - 1) ORDER BY place) INTO new_spans
        FROM unnest(span_keys) WITH ORDINALITY AS sent (span_key, place) JOIN fresh USING (span_key);
        IF new_spans IS NULL THEN
            RETURN;
        END IF;
    END IF;
    -- An ID that is used again, after its content was forgotten, names only the new content.
    IF s.has_aliases THEN
        DELETE FROM delenda.memory_aliases WHERE scope = s.id AND source_key = new_source;
        DELETE FROM delenda.memory_aliases
        WHERE delenda.memory_key(scope, first_key) = delenda.memory_key(s.id, new_source);
    END IF;
    IF duplicate THEN
        PERFORM delenda.memory_enter(of_path, expected, ARRAY[job.source_key]);
        INSERT INTO delenda.memory_aliases VALUES (s.id, new_source, job.source_key);
        UPDATE delenda.memory_scopes SET has_aliases = true WHERE id = s.id;
        UPDATE delenda.memory_jobs SET alias_keys = alias_keys || new_source WHERE id = job.id;
        RETURN NEXT;
        RETURN;
    END IF;
    INSERT INTO delenda.memory_sources (scope, source_key, sealed_id, spans)
    VALUES (s.id, new_source, new_sealed_id, new_spans);
    INSERT INTO delenda.memory_jobs (id, scope, source_key, content_key, generation, epoch, sweep_at)
    VALUES (gen_random_uuid(), s.id, new_source, new_content, expected, s.epoch, now() + grace)
    RETURNING * INTO job;
    RETURN NEXT;
END $$;
