--
-- PostgreSQL database dump
--



SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA delenda;


CREATE SCHEMA delenda_guard;


CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;


COMMENT ON EXTENSION vector IS 'vector data type and ivfflat and hnsw access methods';


CREATE FUNCTION delenda.admit(tenant_key text, user_key text, thread_key text, expected bigint, source_keys text[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $$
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


CREATE FUNCTION delenda.covering_paths(path text) RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ARRAY["substring"(path, '^[^/]*/'::text), "substring"(path, '^[^/]*/[^/]*/'::text), "substring"(path, '^[^/]*/[^/]*/[^/]*/'::text)];


CREATE FUNCTION delenda.generation(of_path text) RETURNS bigint
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN (
        SELECT coalesce(sum(deletions), 0) FROM delenda.generations
        WHERE path = ANY (delenda.covering_paths(of_path))
    );
END $$;


CREATE FUNCTION delenda.grant_application_role(role_name text, tenant_key text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    grantee pg_roles;
    name text;
BEGIN
    SELECT * INTO grantee FROM pg_roles WHERE rolname = role_name;
    IF NOT FOUND THEN
        RAISE SQLSTATE 'DL010' USING MESSAGE = 'there is no such role; create it first';
    ELSIF grantee.rolbypassrls OR pg_has_role(
        grantee.oid, (SELECT relowner FROM pg_class WHERE oid = 'delenda.requests'::regclass), 'MEMBER'
    ) THEN
        RAISE SQLSTATE 'DL011' USING MESSAGE = 'row-level security does not bind this role; '
            'use one that is no superuser, has no BYPASSRLS and is no member of the ledger''s owner';
    END IF;
    INSERT INTO delenda.application_roles VALUES (role_name, tenant_key)
    ON CONFLICT ON CONSTRAINT application_roles_pkey DO UPDATE SET tenant_key = excluded.tenant_key;
    EXECUTE format('GRANT USAGE ON SCHEMA delenda TO %I', role_name);
    FOR name IN SELECT DISTINCT tablename FROM pg_policies WHERE schemaname = 'delenda' LOOP
        EXECUTE format('GRANT SELECT ON delenda.%I TO %I', name, role_name);
    END LOOP;
END $$;


CREATE FUNCTION delenda.memory_clear(scopes bigint[], reason text) RETURNS TABLE(of_scope bigint, records bigint, sources bigint, source_refs bigint, relations bigint)
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET work_mem TO '64MB'
    AS $$
DECLARE
    emptied bigint[];
    numbers int8multirange[];
    counts bigint[];
BEGIN
    -- The link lists what was really deleted, so a record that was lost stays unaccounted for.
    -- Consecutive numbers keep a constant distance from their rank, which folds them into runs.
    WITH gone AS (
        DELETE FROM delenda.memory_payloads WHERE scope = ANY (scopes)
        RETURNING scope, number, delenda.memory_rest(number)
    ), runs AS (
        SELECT scope, int8range(min(number), max(number) + 1) AS run, count(*) AS size
        FROM (
            SELECT scope, number, number - row_number() OVER (ORDER BY scope, number) AS distance
            FROM gone
        ) AS ranked
        GROUP BY scope, distance
    )
    SELECT array_agg(scope), array_agg(runs), array_agg(size) INTO emptied, numbers, counts
    FROM (
        SELECT scope, range_agg(run) AS runs, sum(size)::bigint AS size FROM runs GROUP BY scope
    ) AS by_scope;
    PERFORM delenda.memory_link(emptied, numbers, counts, reason);

    RETURN QUERY
    WITH texts AS (DELETE FROM delenda.memory_sources WHERE scope = ANY (scopes) RETURNING scope),
    cited AS (DELETE FROM delenda.memory_citations WHERE scope = ANY (scopes) RETURNING scope),
    related AS (DELETE FROM delenda.memory_relations WHERE scope = ANY (scopes) RETURNING scope),
    vectors AS (
        DELETE FROM delenda.memory_vectors WHERE scope = ANY (scopes)
        RETURNING delenda.memory_rest(number)
    ),
    jobs AS (DELETE FROM delenda.memory_jobs WHERE scope = ANY (scopes)),
    aliases AS (DELETE FROM delenda.memory_aliases WHERE scope = ANY (scopes)),
    captured AS (DELETE FROM delenda.memory_captured WHERE scope = ANY (scopes))
    SELECT scope, size, 0::bigint, size, 0::bigint FROM unnest(emptied, counts) AS e (scope, size)
    UNION ALL SELECT scope, 0, count(*), 0, 0 FROM texts GROUP BY scope
    UNION ALL SELECT scope, 0, 0, count(*), 0 FROM cited GROUP BY scope
    UNION ALL SELECT scope, 0, 0, 0, count(*) FROM related GROUP BY scope;

    IF (SELECT h.records + h.sources + h.other FROM delenda.memory_held(scopes) h) > 0 THEN
        RAISE SQLSTATE 'DL013' USING MESSAGE = 'rows survived the purge, which was rolled back; '
            'remove the trigger or rule that keeps them in the delenda.memory tables';
    END IF;
END $$;


CREATE FUNCTION delenda.memory_descendants(in_scope bigint, keys text[]) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    roots bytea[] := ARRAY(SELECT delenda.memory_key(in_scope, unnest(keys)));
BEGIN
    RETURN ARRAY(
        -- A row is a record or a source, so a source is followed once for all of its records.
        WITH RECURSIVE reached (number, source, until) AS (
            (
                SELECT number, NULL::bytea, NULL::bigint FROM delenda.memory_payloads
                WHERE delenda.memory_key(scope, source_key) = ANY (roots)
                UNION ALL
                SELECT number, NULL, NULL FROM delenda.memory_citations
                WHERE delenda.memory_key(scope, source_key) = ANY (roots)
            )
            UNION
            SELECT step.* FROM reached r, LATERAL (
                SELECT number, NULL::bytea, NULL::bigint FROM delenda.memory_relations
                WHERE delenda.memory_key(scope, other) = delenda.memory_key(in_scope, r.number)
                  AND kind = 'derived_from'
                UNION ALL
                SELECT NULL, delenda.memory_key(scope, source_key), NULL
                FROM delenda.memory_payloads WHERE scope = in_scope AND number = r.number
                UNION ALL
                SELECT NULL, delenda.memory_key(scope, source_key), own_until
                FROM delenda.memory_citations
                WHERE scope = in_scope AND number = r.number AND own_until IS NOT NULL
                UNION ALL
                SELECT NULL, delenda.memory_key(scope, first_key), r.until FROM delenda.memory_aliases
                WHERE scope = in_scope AND source_key = encode(substr(r.source, 9), 'hex')
                UNION ALL
                SELECT NULL, delenda.memory_key(scope, source_key), r.until FROM delenda.memory_aliases
                WHERE delenda.memory_key(scope, first_key) = r.source
                UNION ALL
                SELECT number, NULL, NULL FROM delenda.memory_citations
                WHERE delenda.memory_key(scope, source_key) = r.source AND own_until IS NULL
                  AND (number > r.until) IS NOT TRUE
                OFFSET 0
            ) AS step
        )
        SELECT number FROM reached WHERE number IS NOT NULL
    );
END $$;


CREATE FUNCTION delenda.memory_drop(in_scope bigint, doomed bigint[], traced bigint[], keys text[], reason text, OUT records bigint, OUT sources bigint) RETURNS record
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
    numbers int8multirange;
    quoted text[];
    untraced bigint[] := ARRAY(SELECT unnest(doomed) EXCEPT SELECT unnest(traced));
BEGIN
    WITH gone AS (
        DELETE FROM delenda.memory_payloads WHERE scope = in_scope AND number = ANY (doomed)
        RETURNING number, source_key, span_start
    )
    SELECT count(*), range_agg(int8range(number, number + 1)),
           array_agg(DISTINCT source_key) FILTER (WHERE span_start IS NOT NULL)
    INTO records, numbers, quoted FROM gone;
    PERFORM delenda.memory_link(ARRAY[in_scope], ARRAY[numbers], ARRAY[records], reason);

    -- A source's text would give back each record that was extracted from it.
    DELETE FROM delenda.memory_sources WHERE scope = in_scope AND source_key = ANY (keys || quoted);
    GET DIAGNOSTICS sources = ROW_COUNT;
    DELETE FROM delenda.memory_jobs WHERE scope = in_scope AND source_key = ANY (keys);
    DELETE FROM delenda.memory_vectors WHERE scope = in_scope AND number = ANY (doomed);
    DELETE FROM delenda.memory_citations WHERE scope = in_scope AND number = ANY (untraced);
    DELETE FROM delenda.memory_relations WHERE scope = in_scope AND number = ANY (doomed)
        AND (kind <> 'derived_from' OR number = ANY (untraced));
    DELETE FROM delenda.memory_relations WHERE kind <> 'derived_from'
        AND delenda.memory_key(scope, other)
            = ANY (ARRAY(SELECT delenda.memory_key(in_scope, unnest(doomed))));

    IF EXISTS (
        SELECT FROM delenda.memory_payloads WHERE scope = in_scope AND number = ANY (doomed)
        UNION ALL
        SELECT FROM delenda.memory_vectors WHERE scope = in_scope AND number = ANY (doomed)
        UNION ALL
        SELECT FROM delenda.memory_sources
        WHERE scope = in_scope AND source_key = ANY (keys || quoted)
    ) THEN
        RAISE SQLSTATE 'DL013' USING MESSAGE = 'rows survived, so nothing was forgotten; '
            'remove the trigger or rule that keeps them in the delenda.memory tables';
    END IF;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE delenda.memory_scopes (
    id bigint NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    epoch integer DEFAULT 1 NOT NULL,
    written bigint DEFAULT 0 NOT NULL,
    forgotten bigint DEFAULT 0 NOT NULL,
    chain_head bytea DEFAULT '\x'::bytea NOT NULL,
    has_aliases boolean DEFAULT false NOT NULL,
    retention interval,
    CONSTRAINT retention_is_positive CHECK ((retention > '00:00:00'::interval))
)
WITH (fillfactor='70');


CREATE FUNCTION delenda.memory_enter(of_path text, expected bigint, source_keys text[] DEFAULT '{}'::text[], adding integer DEFAULT 0) RETURNS delenda.memory_scopes
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION delenda.memory_forget(in_scope bigint, doomed bigint[], keys text[], reason text) RETURNS bigint
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
    traced bigint[];
    source_keys text[];
    survives boolean;
    forgotten bigint;
BEGIN
    -- Forgetting a record again must leave its trace alone.
    doomed := ARRAY(
        SELECT number FROM delenda.memory_payloads WHERE scope = in_scope AND number = ANY (doomed)
    );
    -- Each row of `parents` is some of the doomed records, and whether a child of theirs survives.
    WITH going AS MATERIALIZED (
        SELECT number, source_key FROM delenda.memory_payloads
        WHERE scope = in_scope AND number = ANY (doomed)
    ), parents AS (
        SELECT ARRAY[number] AS numbers, source_key, (
            SELECT bool_or(r.number <> ALL (doomed)) FROM delenda.memory_relations r
            WHERE delenda.memory_key(scope, other) = delenda.memory_key(in_scope, going.number)
              AND kind = 'derived_from'
        ) AS survivor
        FROM going
        UNION ALL
        SELECT array_agg(number), source_key, (
            SELECT bool_or(c.number <> ALL (doomed)) FROM delenda.memory_citations c
            WHERE delenda.memory_key(scope, c.source_key)
                = delenda.memory_key(in_scope, going.source_key) AND own_until IS NULL
        )
        FROM going GROUP BY source_key
    )
    SELECT array_agg(number), array_agg(source_key), bool_or(survivor)
    INTO traced, source_keys, survives
    FROM parents, unnest(numbers) AS number WHERE survivor IS NOT NULL;

    IF survives THEN
        INSERT INTO delenda_guard.passes DEFAULT VALUES;
        INSERT INTO delenda.memory_citations (scope, number, source_key, own_until)
        SELECT id, unnest(traced), unnest(source_keys), written
        FROM delenda.memory_scopes WHERE id = in_scope ON CONFLICT DO NOTHING;
        DELETE FROM delenda_guard.passes WHERE transaction_id = pg_current_xact_id();
    ELSE
        traced := '{}';
    END IF;
    forgotten := (delenda.memory_drop(in_scope, doomed, traced, keys, reason)).records;
    IF (SELECT min(number) FROM delenda.memory_payloads WHERE scope = in_scope) IS NULL THEN
        DELETE FROM delenda.memory_citations WHERE scope = in_scope;
        DELETE FROM delenda.memory_relations WHERE scope = in_scope;
    END IF;
    RETURN forgotten;
END $$;


CREATE FUNCTION delenda.memory_forget_period(in_scope bigint, epochs integer[], before timestamp with time zone, reason text) RETURNS bigint
    LANGUAGE plpgsql
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
    keys text[] := ARRAY(
        SELECT source_key FROM delenda.memory_jobs
        WHERE scope = in_scope AND (epoch = ANY (epochs) OR created_at < before)
    );
    doomed bigint[] := ARRAY(
        SELECT number FROM delenda.memory_payloads
        WHERE scope = in_scope AND (
            epoch = ANY (epochs) OR created_at < before
            OR (span_start IS NOT NULL AND source_key = ANY (keys))
        )
    );
BEGIN
    IF keys = '{}' AND doomed = '{}' THEN
        RETURN 0;
    END IF;
    RETURN delenda.memory_forget(in_scope, doomed, keys, reason);
END $$;


CREATE FUNCTION delenda.memory_forget_record(of_path text, expected bigint, record_id uuid, reason text, erasing boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    s delenda.memory_scopes := delenda.memory_may_forget(of_path, expected);
    doomed bigint := delenda.memory_number(s.id, record_id);
BEGIN
    PERFORM delenda.memory_forget(s.id, ARRAY[doomed], '{}', reason);
    IF erasing THEN
        DELETE FROM delenda.memory_transitions WHERE scope = s.id AND number = doomed;
        DELETE FROM delenda.memory_records WHERE id = record_id;
    END IF;
END $$;


CREATE FUNCTION delenda.memory_held(scopes bigint[], OUT records bigint, OUT sources bigint, OUT other bigint) RETURNS record
    LANGUAGE plpgsql STABLE
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    SELECT (SELECT count(*) FROM delenda.memory_payloads WHERE scope = ANY (scopes)),
           (SELECT count(*) FROM delenda.memory_sources WHERE scope = ANY (scopes)),
           (SELECT count(*) FROM delenda.memory_vectors WHERE scope = ANY (scopes))
           + (SELECT count(*) FROM delenda.memory_citations WHERE scope = ANY (scopes))
           + (SELECT count(*) FROM delenda.memory_relations WHERE scope = ANY (scopes))
           + (SELECT count(*) FROM delenda.memory_jobs WHERE scope = ANY (scopes))
           + (SELECT count(*) FROM delenda.memory_aliases WHERE scope = ANY (scopes))
           + (SELECT count(*) FROM delenda.memory_captured WHERE scope = ANY (scopes))
    INTO records, sources, other;
END $$;


CREATE TABLE delenda.memory_jobs (
    id uuid NOT NULL,
    scope bigint NOT NULL,
    source_key text NOT NULL COLLATE pg_catalog."C",
    alias_keys text[] DEFAULT '{}'::text[] NOT NULL COLLATE pg_catalog."C",
    content_key bytea NOT NULL,
    generation bigint NOT NULL,
    epoch integer NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    error_code text,
    sweep_at timestamp with time zone NOT NULL,
    CONSTRAINT known_job_state CHECK ((state = ANY (ARRAY['queued'::text, 'parked'::text, 'dead'::text, 'done'::text])))
);


CREATE FUNCTION delenda.memory_ingest(of_path text, expected bigint, new_source text, new_sealed_id bytea, new_content bytea, new_spans jsonb, span_keys bytea[], grace interval) RETURNS TABLE(job delenda.memory_jobs, duplicate boolean)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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


CREATE FUNCTION delenda.memory_key(scope bigint, number bigint) RETURNS bytea
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (int8send(scope) || int8send(number));


CREATE FUNCTION delenda.memory_key(scope bigint, source_key text) RETURNS bytea
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (int8send(scope) || decode(source_key, 'hex'::text));


CREATE FUNCTION delenda.memory_link(scopes bigint[], gone int8multirange[], counts bigint[], reason text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    moment timestamptz := clock_timestamp();
BEGIN
    WITH linked AS (
        UPDATE delenda.memory_scopes s
        SET forgotten = s.forgotten + g.records,
            chain_head = delenda.memory_link_hash(
                s.chain_head, s.id, s.forgotten + g.records, moment, g.numbers, reason
            )
        FROM unnest(scopes, gone, counts) AS g (scope, numbers, records)
        WHERE s.id = g.scope AND g.records > 0
        RETURNING s.id, s.forgotten, g.numbers, s.chain_head
    )
    INSERT INTO delenda.memory_tombstones (scope, total, at, numbers, reason_code, hash)
    SELECT id, forgotten, moment, numbers, reason, chain_head FROM linked;
END $$;


CREATE FUNCTION delenda.memory_link_hash(previous bytea, scope bigint, total bigint, at timestamp with time zone, numbers int8multirange, reason text) RETURNS bytea
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN sha256(((((previous || int8send(scope)) || int8send(total)) || timestamptz_send(at)) || convert_to(((numbers)::text || reason), 'UTF8'::name)));


CREATE FUNCTION delenda.memory_lock(of_path text, adding integer) RETURNS delenda.memory_scopes
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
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


CREATE FUNCTION delenda.memory_may_forget(of_path text, expected bigint) RETURNS delenda.memory_scopes
    LANGUAGE plpgsql
    SET row_security TO 'off'
    AS $$
DECLARE
    s delenda.memory_scopes := delenda.memory_lock(of_path, 0);
BEGIN
    IF delenda.generation(of_path) <> expected THEN
        RAISE SQLSTATE 'DL002' USING MESSAGE = 'this scope was deleted since that generation';
    END IF;
    PERFORM delenda.refuse_if_held(of_path);
    RETURN s;
END $$;


CREATE FUNCTION delenda.memory_names(in_scope bigint, keys text[]) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    keys := keys || ARRAY(
        SELECT first_key FROM delenda.memory_aliases WHERE scope = in_scope AND source_key = ANY (keys)
    );
    RETURN keys || ARRAY(
        SELECT source_key FROM delenda.memory_aliases WHERE delenda.memory_key(scope, first_key)
            = ANY (ARRAY(SELECT delenda.memory_key(in_scope, unnest(keys))))
    );
END $$;


CREATE FUNCTION delenda.memory_number(in_scope bigint, record_id uuid) RETURNS bigint
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    named delenda.memory_records;
BEGIN
    SELECT * INTO named FROM delenda.memory_records WHERE id = record_id;
    IF (named.scope = in_scope) IS NOT TRUE THEN
        RAISE SQLSTATE 'DL010' USING MESSAGE = 'this scope has no such record';
    END IF;
    RETURN named.number;
END $$;


CREATE TABLE delenda.memory_payloads (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    generation bigint NOT NULL,
    likeness bigint NOT NULL,
    epoch integer NOT NULL,
    span_start integer,
    span_end integer,
    recallable boolean NOT NULL,
    state text NOT NULL,
    origin text NOT NULL,
    source_key text NOT NULL COLLATE pg_catalog."C",
    sealed_refs bytea NOT NULL,
    signature bytea NOT NULL,
    terms text[] NOT NULL COLLATE pg_catalog."C",
    content text NOT NULL,
    CONSTRAINT known_origin CHECK ((origin = ANY (ARRAY['user'::text, 'observed'::text, 'assistant'::text]))),
    CONSTRAINT known_record_state CHECK ((state = ANY (ARRAY['candidate'::text, 'active'::text, 'superseded'::text, 'retracted'::text, 'expired'::text, 'quarantined'::text])))
);
ALTER TABLE ONLY delenda.memory_payloads ALTER COLUMN likeness SET STATISTICS 0;
ALTER TABLE ONLY delenda.memory_payloads ALTER COLUMN sealed_refs SET STATISTICS 0;
ALTER TABLE ONLY delenda.memory_payloads ALTER COLUMN terms SET STATISTICS 0;
ALTER TABLE ONLY delenda.memory_payloads ALTER COLUMN content SET STATISTICS 0;


CREATE FUNCTION delenda.memory_payload(in_scope bigint, record_id uuid) RETURNS delenda.memory_payloads
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    AS $$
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


CREATE TABLE delenda.memory_purges (
    scope bigint NOT NULL,
    operation_key bytea NOT NULL,
    reason_code text NOT NULL,
    records bigint NOT NULL,
    sources bigint NOT NULL,
    source_refs bigint NOT NULL,
    relations bigint NOT NULL
);


CREATE FUNCTION delenda.memory_purge_payloads(of_path text, expected bigint, operation bytea, reason text) RETURNS delenda.memory_purges
    LANGUAGE plpgsql
    SET row_security TO 'off'
    AS $$
DECLARE
    s delenda.memory_scopes := delenda.memory_lock(of_path, 0);
    result delenda.memory_purges;
BEGIN
    SELECT * INTO result FROM delenda.memory_purges WHERE scope = s.id AND operation_key = operation;
    IF NOT FOUND THEN
        PERFORM delenda.memory_may_forget(of_path, expected);
        INSERT INTO delenda.memory_purges
        SELECT s.id, operation, reason, coalesce(sum(records), 0), coalesce(sum(sources), 0),
               coalesce(sum(source_refs), 0), coalesce(sum(relations), 0)
        FROM delenda.memory_clear(ARRAY[s.id], reason)
        RETURNING * INTO result;
    ELSIF result.reason_code <> reason THEN
        RAISE SQLSTATE 'DL012' USING
            MESSAGE = 'this operation ID was used here with another reason code; use a new ID';
    END IF;
    RETURN result;
END $$;


CREATE FUNCTION delenda.memory_purge_targets(paths text[]) RETURNS TABLE(place bigint, records bigint, sources bigint)
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET enable_mergejoin TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    scopes bigint[];
    places bigint[];
    source record;
    keys text[];
BEGIN
    PERFORM FROM unnest(paths) AS t (path)
    JOIN delenda.memory_scopes s ON delenda.within(s.path, (
        coalesce(substring(t.path FROM '^[^/]*/[^/]*/[^/]*/'), t.path)
    ))
    ORDER BY s.id FOR UPDATE OF s;

    FOR source IN
        SELECT t.place, s.id AS scope, split_part(t.path, '/', 4) AS key
        FROM unnest(paths) WITH ORDINALITY AS t (path, place)
        JOIN delenda.memory_scopes s ON s.path = substring(t.path FROM '^[^/]*/[^/]*/[^/]*/')
        WHERE split_part(t.path, '/', 4) <> ''
    LOOP
        keys := delenda.memory_names(source.scope, ARRAY[source.key]);
        RETURN QUERY SELECT source.place, d.records, d.sources FROM delenda.memory_drop(
            source.scope, delenda.memory_descendants(source.scope, keys), '{}', keys,
            'source_deleted'
        ) AS d;
    END LOOP;

    SELECT array_agg(owned.id), array_agg(owned.place) INTO scopes, places FROM (
        SELECT DISTINCT ON (s.id) s.id, t.place
        FROM unnest(paths) WITH ORDINALITY AS t (path, place)
        JOIN delenda.memory_scopes s ON delenda.within(s.path, t.path)
        ORDER BY s.id, length(t.path) DESC, t.place
    ) AS owned;
    IF scopes IS NOT NULL THEN
        RETURN QUERY
        SELECT by_scope.place, sum(by_scope.records)::bigint, sum(by_scope.sources)::bigint FROM (
            SELECT max(r.place) AS place, sum(r.records) AS records, sum(r.sources) AS sources
            FROM (
                SELECT c.of_scope, NULL AS place, c.records, c.sources
                FROM delenda.memory_clear(scopes, 'deletion_request') AS c
                UNION ALL SELECT o.*, 0, 0 FROM unnest(scopes, places) AS o
            ) AS r GROUP BY r.of_scope
        ) AS by_scope GROUP BY by_scope.place;
    END IF;
END $$;


CREATE FUNCTION delenda.memory_readback(paths text[]) RETURNS TABLE(of_path text, records bigint, sources bigint, other bigint)
    LANGUAGE plpgsql STABLE
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    parts text[];
    in_scope bigint;
    keys text[];
BEGIN
    FOREACH of_path IN ARRAY paths LOOP
        parts := string_to_array(of_path, '/');
        IF cardinality(parts) < 5 THEN
            SELECT * INTO records, sources, other FROM delenda.memory_held(ARRAY(
                SELECT id FROM delenda.memory_scopes WHERE delenda.within(path, of_path)
            ));
        ELSE
            SELECT id INTO in_scope FROM delenda.memory_scopes
            WHERE path = delenda.scope_path(parts[1], parts[2], parts[3]);
            keys := delenda.memory_names(in_scope, ARRAY[parts[4]]);
            SELECT count(*) INTO records
            FROM unnest(delenda.memory_descendants(in_scope, keys)) AS reached, LATERAL (
                SELECT FROM delenda.memory_payloads WHERE scope = in_scope AND number = reached
                OFFSET 0
            ) AS kept;
            SELECT count(*) INTO sources FROM delenda.memory_sources
            WHERE scope = in_scope AND source_key = ANY (keys);
            SELECT count(*) INTO other FROM delenda.memory_jobs
            WHERE scope = in_scope AND source_key = ANY (keys);
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;


CREATE FUNCTION delenda.memory_rest(number bigint) RETURNS boolean
    LANGUAGE sql
    RETURN CASE WHEN ((number % (1024)::bigint) = 0) THEN (pg_sleep((0.005)::double precision) IS NOT NULL) ELSE NULL::boolean END;


CREATE FUNCTION delenda.memory_shared(one text, other text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    ones text[] := ARRAY[split_part(one, '/', 4)];
    others text[] := ARRAY[split_part(other, '/', 4)];
    of_path text := substring(one FROM '^[^/]*/[^/]*/[^/]*/');
    in_scope bigint;
BEGIN
    IF ones = '{""}' OR others = '{""}' OR NOT starts_with(other, of_path) THEN
        RETURN false;
    END IF;
    SELECT id INTO in_scope FROM delenda.memory_scopes WHERE path = of_path;
    ones := delenda.memory_names(in_scope, ones);
    RETURN others[1] = ANY (ones) OR EXISTS (
        SELECT unnest(delenda.memory_descendants(in_scope, ones))
        INTERSECT
        SELECT unnest(delenda.memory_descendants(in_scope, delenda.memory_names(in_scope, others)))
    );
END $$;


CREATE FUNCTION delenda.memory_terms(scope bigint, content text) RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN string_to_array((((scope)::text || ':'::text) || NULLIF(array_to_string(tsvector_to_array(to_tsvector('english'::regconfig, content)), ((chr(31) || (scope)::text) || ':'::text)), ''::text)), chr(31));


CREATE FUNCTION delenda.memory_withheld(of_path text, expected bigint) RETURNS bigint[]
    LANGUAGE plpgsql
    SET row_security TO 'off'
    AS $$
DECLARE
    parts text[] := string_to_array(of_path, '/');
    in_scope bigint;
    keys text[];
BEGIN
    IF delenda_guard.is_fenced(delenda_guard.covering(parts[1], parts[2], parts[3])) THEN
        RETURN NULL;
    END IF;
    IF delenda.generation(of_path) <> expected THEN
        RETURN NULL;
    END IF;
    keys := ARRAY(
        SELECT split_part(path, '/', 4) FROM delenda.requests
        WHERE delenda.within(path, of_path) AND kind = 'source'
          AND state NOT IN ('completed', 'cancelled')
    );
    IF keys = '{}' THEN
        RETURN '{}';
    END IF;
    SELECT id INTO in_scope FROM delenda.memory_scopes WHERE path = of_path;
    RETURN delenda.memory_descendants(in_scope, delenda.memory_names(in_scope, keys));
END $$;


CREATE FUNCTION delenda.memory_write(of_path text, expected bigint, source_keys text[], new_state text, records jsonb, citations jsonb, vectors jsonb, OUT in_epoch integer, OUT written_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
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


CREATE FUNCTION delenda.within(path text, outer_path text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((path >= (outer_path COLLATE "C")) AND (path < ((outer_path || '~'::text) COLLATE "C")));


CREATE FUNCTION delenda.overlap(path text, other text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (delenda.within(path, other) OR ((path COLLATE "C") = ANY (delenda.covering_paths(other))));


CREATE FUNCTION delenda.overlap_in_any_tenant(path text, other text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((split_part(path, '/'::text, 2) <> ''::text) AND (split_part(other, '/'::text, 2) <> ''::text) AND delenda.overlap(substr(path, strpos(path, '/'::text)), substr(other, strpos(other, '/'::text))));


CREATE FUNCTION delenda.queue_deliveries() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO delenda.deliveries (request_id, run) SELECT request_id, run FROM issued;
    RETURN NULL;
END $$;


CREATE FUNCTION delenda.refuse_if_held(of_path text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $$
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


CREATE FUNCTION delenda.scope_path(tenant_key text, user_key text, thread_key text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((((tenant_key || '/'::text) || user_key) || '/'::text) || thread_key) || '/'::text);


CREATE TABLE delenda.application_roles (
    role_name text NOT NULL,
    tenant_key text
);


CREATE FUNCTION delenda.visible_path() RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (SELECT (CASE count(DISTINCT application_roles.tenant_key) WHEN 0 THEN current_setting('delenda.tenant_key'::text, true) WHEN 1 THEN min(application_roles.tenant_key) ELSE NULL::text END || '/'::text) FROM delenda.application_roles);


CREATE FUNCTION delenda_guard.announce_another(space text, member text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION delenda_guard.lock_entry(space text, member text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (encode((int4send(hashtext((space COLLATE "C"))) || int4send(hashtext((member COLLATE "C")))), 'hex'::text) || ','::text);


CREATE FUNCTION delenda_guard.announce(space text, member text) RETURNS boolean
    LANGUAGE sql
    RETURN CASE WHEN ((COALESCE(current_setting('delenda_guard.locks'::text, true), ''::text) = ''::text) AND pg_try_advisory_xact_lock_shared(hashtext((space COLLATE "C")), hashtext((member COLLATE "C")))) THEN (set_config('delenda_guard.locks'::text, delenda_guard.lock_entry(space, member), true) IS NOT NULL) ELSE delenda_guard.announce_another(space, member) END;


CREATE FUNCTION delenda_guard.constant_secret() RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE
    AS $$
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


CREATE FUNCTION delenda_guard.fence_key(secret bytea, name text) RETURNS bytea
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN sha256((secret || convert_to(name, 'UTF8'::name)));


CREATE FUNCTION delenda_guard.key_of(name text) RETURNS bytea
    LANGUAGE sql STABLE
    RETURN delenda_guard.fence_key(delenda_guard.constant_secret(), name);


CREATE FUNCTION delenda_guard.covering(tenant text, member text, thread text) RETURNS bytea[]
    LANGUAGE sql STABLE
    RETURN ARRAY[delenda_guard.key_of((('tenant'::text || chr(31)) || tenant)), delenda_guard.key_of((((('user'::text || chr(31)) || tenant) || chr(31)) || member)), delenda_guard.key_of((((((('scope'::text || chr(31)) || tenant) || chr(31)) || member) || chr(31)) || thread))];


CREATE FUNCTION delenda_guard.first_bytes(key bytea) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((('x'::text || encode(substr(key, 1, 8), 'hex'::text)))::bit(64))::bigint;


CREATE FUNCTION delenda_guard.guard_07aa1786784f8907() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM old_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
        UNION SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_07aa1786784f8907() IS 'A guard of the Delenda store ledger';


CREATE FUNCTION delenda_guard.guard_2c8308459fdf9e57() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM old_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
        UNION SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_2c8308459fdf9e57() IS 'A guard of the Delenda store ledger';


CREATE FUNCTION delenda_guard.guard_3a3566ea64d6315c() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM old_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
        UNION SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_3a3566ea64d6315c() IS 'A guard of the Delenda store ledger';


CREATE FUNCTION delenda_guard.guard_5900767e5aae1d02() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
        keys := keys || delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3);
    END LOOP;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM old_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
        UNION SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
        keys := keys || delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_5900767e5aae1d02() IS 'A guard of the Delenda store ledger';


CREATE FUNCTION delenda_guard.guard_7161a46404990950() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
        keys := keys || delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3);
    END LOOP;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM old_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
        UNION SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
        keys := keys || delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_7161a46404990950() IS 'A guard of the Delenda store ledger';


CREATE FUNCTION delenda_guard.guard_e7c668297c642ae3() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
        keys := keys || delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3);
    END LOOP;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM old_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
        UNION SELECT DISTINCT (split_part(s.path, '/', 1)) COLLATE "C" AS f0, (split_part(s.path, '/', 2)) COLLATE "C" AS f1, (split_part(s.path, '/', 3)) COLLATE "C" AS f2, (coalesce(r.source_key, '')) COLLATE "C" AS f3 FROM new_rows AS r, LATERAL (SELECT path FROM delenda.memory_scopes WHERE id = r.scope OFFSET 0) AS s
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
        keys := keys || delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_e7c668297c642ae3() IS 'A guard of the Delenda store ledger';


CREATE FUNCTION delenda_guard.is_fenced(keys bytea[]) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    AS $$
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


CREATE PROCEDURE delenda_guard.make_slots()
    LANGUAGE plpgsql
    AS $_$
BEGIN
    IF to_regclass('delenda_guard.refused_key_1') IS NULL THEN
        FOR slot IN 1..32 LOOP
            EXECUTE format(
                'CREATE SEQUENCE delenda_guard.refused_key_%1$s MINVALUE %2$s;'
                'CREATE SEQUENCE delenda_guard.refused_by_%1$s MINVALUE %2$s',
                slot, '-9223372036854775808');
        END LOOP;
    END IF;
END $_$;


CREATE FUNCTION delenda_guard.refuse() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM delenda_guard.passes WHERE transaction_id = pg_current_xact_id()
    ) THEN
        RAISE SQLSTATE 'DL001' USING
            MESSAGE = 'this scope is fenced: its data is being deleted, or has been',
            HINT = 'Writes are accepted again after `delenda reopen`.';
    END IF;
END $$;


CREATE FUNCTION delenda_guard.retire(name text, keys bytea[], must_commit boolean) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    retired bytea := delenda_guard.key_of(name);
    minute bigint := (extract(epoch FROM clock_timestamp()) / 60)::bigint & 1048575;
    fence bytea;
    owners uuid[];
    held bigint;
BEGIN
    -- The lock keeps a lift from missing the new fence.
    SELECT (array_agg(key))[1], array_agg(DISTINCT claim) INTO fence, owners
    FROM (
        SELECT key, claims FROM delenda_guard.fences WHERE key = ANY (keys) ORDER BY key FOR SHARE
    ) AS covering, unnest(claims) AS claim;
    IF fence IS NULL THEN
        RETURN false;
    END IF;
    IF NOT must_commit THEN
        PERFORM pg_advisory_xact_lock(hashtextextended('delenda_guard.slots', 0));
        FOR slot IN 1..32 LOOP
            held := pg_sequence_last_value(('delenda_guard.refused_key_' || slot)::regclass);
            IF held IS NULL OR held >> 20 = delenda_guard.first_bytes(retired) >> 20
                OR (minute - (held & 1048575)) & 1048575 > 60
            THEN
                PERFORM setval('delenda_guard.refused_by_' || slot, delenda_guard.first_bytes(fence));
                PERFORM setval('delenda_guard.refused_key_' || slot,
                               (delenda_guard.first_bytes(retired) & -1048576) | minute);
                RETURN false;
            END IF;
        END LOOP;
    END IF;
    INSERT INTO delenda_guard.fences (key, claims) VALUES (retired, owners) ON CONFLICT DO NOTHING;
    RETURN true;
END $$;


CREATE FUNCTION delenda_guard.was_refused(name text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    wanted bigint := delenda_guard.first_bytes(delenda_guard.key_of(name));
    held bigint;
    fence bytea;
BEGIN
    FOR slot IN 1..32 LOOP
        held := pg_sequence_last_value(('delenda_guard.refused_key_' || slot)::regclass);
        EXIT WHEN held IS NULL;
        IF held >> 20 = wanted >> 20 THEN
            fence := int8send(pg_sequence_last_value(('delenda_guard.refused_by_' || slot)::regclass));
            RETURN EXISTS (
                SELECT FROM delenda_guard.fences
                WHERE key BETWEEN fence AND fence || decode(repeat('ff', 24), 'hex')
            );
        END IF;
    END LOOP;
    RETURN false;
END $$;


CREATE TABLE delenda.api_keys (
    id uuid NOT NULL,
    name text NOT NULL,
    digest bytea NOT NULL,
    role text NOT NULL,
    store text,
    path text NOT NULL COLLATE pg_catalog."C",
    sealed_tenant bytea,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    created_by text NOT NULL,
    revoked_at timestamp with time zone,
    revoked_by text,
    CONSTRAINT acknowledger_has_one_store CHECK (((role = 'acknowledger'::text) = (store IS NOT NULL))),
    CONSTRAINT known_role CHECK ((role = ANY (ARRAY['host'::text, 'operator'::text, 'read-only'::text, 'acknowledger'::text]))),
    CONSTRAINT tenant_is_kept_only_for_use CHECK (((sealed_tenant IS NOT NULL) = ((path <> ''::text) AND (revoked_at IS NULL))))
);


CREATE TABLE delenda.console_sessions (
    digest bytea NOT NULL,
    key_id uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE delenda.deliveries (
    request_id uuid NOT NULL,
    run integer NOT NULL,
    queued_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    due_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL
);


CREATE TABLE delenda.events (
    id bigint NOT NULL,
    request_id uuid,
    hold_id uuid,
    run integer,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    kind text NOT NULL,
    actor text,
    store text,
    sealed_note bytea,
    journaled boolean DEFAULT false NOT NULL,
    CONSTRAINT has_one_subject CHECK ((num_nonnulls(request_id, hold_id) = 1))
);


ALTER TABLE delenda.events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME delenda.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE delenda.generations (
    path text NOT NULL COLLATE pg_catalog."C",
    deletions bigint NOT NULL,
    CONSTRAINT counts_from_one CHECK ((deletions > 0))
);


CREATE TABLE delenda.holds (
    id uuid NOT NULL,
    kind text NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    sealed_target bytea NOT NULL,
    sealed_note bytea,
    placed_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    placed_by text NOT NULL,
    released_at timestamp with time zone
);


CREATE TABLE delenda.installation (
    only_row boolean DEFAULT true NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    key_check bytea NOT NULL,
    stores text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT installation_has_one_row CHECK (only_row)
);


CREATE TABLE delenda.journal_head (
    only_row boolean DEFAULT true NOT NULL,
    number bigint DEFAULT 0 NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    CONSTRAINT head_has_one_row CHECK (only_row)
);


CREATE TABLE delenda.leases (
    id uuid NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE delenda.memory_aliases (
    scope bigint NOT NULL,
    source_key text NOT NULL COLLATE pg_catalog."C",
    first_key text NOT NULL COLLATE pg_catalog."C"
);


CREATE TABLE delenda.memory_captured (
    scope bigint NOT NULL,
    span_key bytea NOT NULL,
    refused_key text COLLATE pg_catalog."C"
);


CREATE TABLE delenda.memory_citations (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    source_key text NOT NULL COLLATE pg_catalog."C",
    own_until bigint
);


CREATE TABLE delenda.memory_closed_epochs (
    scope bigint NOT NULL,
    epoch integer NOT NULL,
    last_number bigint NOT NULL
);


CREATE TABLE delenda.memory_records (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    epoch integer NOT NULL,
    first_state text NOT NULL
);


CREATE TABLE delenda.memory_relations (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    other bigint NOT NULL,
    kind text NOT NULL
);


ALTER TABLE delenda.memory_scopes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME delenda.memory_scopes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE delenda.memory_sources (
    scope bigint NOT NULL,
    source_key text NOT NULL COLLATE pg_catalog."C",
    sealed_id bytea NOT NULL,
    spans jsonb NOT NULL
);
ALTER TABLE ONLY delenda.memory_sources ALTER COLUMN sealed_id SET STATISTICS 0;
ALTER TABLE ONLY delenda.memory_sources ALTER COLUMN spans SET STATISTICS 0;


CREATE TABLE delenda.memory_tombstones (
    scope bigint NOT NULL,
    total bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    numbers int8multirange NOT NULL,
    reason_code text NOT NULL,
    hash bytea NOT NULL,
    CONSTRAINT reason_is_a_code CHECK ((reason_code ~ '^[A-Za-z][A-Za-z0-9_.-]*$'::text))
);


CREATE TABLE delenda.memory_transitions (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    state text NOT NULL
);


ALTER TABLE delenda.memory_transitions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME delenda.memory_transitions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE delenda.memory_vectors (
    scope bigint NOT NULL,
    number bigint NOT NULL,
    embedding real[] NOT NULL
);
ALTER TABLE ONLY delenda.memory_vectors ALTER COLUMN embedding SET STATISTICS 0;
ALTER TABLE ONLY delenda.memory_vectors ALTER COLUMN embedding SET STORAGE EXTERNAL;


CREATE TABLE delenda.migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE delenda.notes (
    request_id uuid NOT NULL,
    store text NOT NULL,
    name text NOT NULL,
    digest bytea NOT NULL,
    sealed bytea NOT NULL
);


CREATE TABLE delenda.receipts (
    request_id uuid NOT NULL,
    run integer NOT NULL,
    jws text NOT NULL
);


CREATE TABLE delenda.requests (
    id uuid NOT NULL,
    number bigint NOT NULL,
    operation_id text NOT NULL,
    batch_id uuid NOT NULL,
    command bytea NOT NULL,
    kind text NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    sealed_target bytea NOT NULL,
    reopen boolean NOT NULL,
    not_before timestamp with time zone,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    received_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    generation bigint NOT NULL,
    revision integer DEFAULT 0 NOT NULL,
    state text DEFAULT 'accepted'::text NOT NULL,
    blocked jsonb,
    stores jsonb NOT NULL,
    run integer DEFAULT 1 NOT NULL,
    cause text DEFAULT 'request'::text NOT NULL,
    fenced_at timestamp with time zone,
    drained_at timestamp with time zone,
    purge_started_at timestamp with time zone,
    purged_at timestamp with time zone,
    completed_at timestamp with time zone,
    outcome text,
    next_generation bigint,
    reopened_at timestamp with time zone,
    lifting boolean DEFAULT false NOT NULL,
    sweep_at timestamp with time zone,
    CONSTRAINT blocked_says_why CHECK (((state = 'blocked'::text) = (blocked IS NOT NULL))),
    CONSTRAINT cancelled_before_purge CHECK (((state <> 'cancelled'::text) OR (purge_started_at IS NULL))),
    CONSTRAINT completed_has_outcome CHECK (((state <> 'completed'::text) OR (num_nulls(completed_at, outcome, next_generation) = 0))),
    CONSTRAINT known_cause CHECK ((cause = ANY (ARRAY['request'::text, 'recheck'::text, 'replay'::text]))),
    CONSTRAINT known_kind CHECK ((kind = ANY (ARRAY['tenant'::text, 'user'::text, 'thread'::text, 'scope'::text, 'source'::text]))),
    CONSTRAINT known_outcome CHECK ((outcome = ANY (ARRAY['erased'::text, 'not_found'::text]))),
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['accepted'::text, 'fencing'::text, 'draining'::text, 'purging'::text, 'reconciling'::text, 'completed'::text, 'held'::text, 'blocked'::text, 'cancelled'::text]))),
    CONSTRAINT work_is_swept CHECK (((sweep_at IS NOT NULL) = (lifting OR (state <> ALL (ARRAY['completed'::text, 'cancelled'::text])))))
);


ALTER TABLE delenda.requests ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME delenda.requests_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE delenda_guard.claims (
    id uuid NOT NULL,
    released boolean DEFAULT false NOT NULL,
    waiting_for text[],
    waiting_at bytea
);


CREATE TABLE delenda_guard.fences (
    key bytea NOT NULL,
    claims uuid[] DEFAULT '{}'::uuid[] NOT NULL
);


CREATE TABLE delenda_guard.migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE delenda_guard.passes (
    transaction_id xid8 DEFAULT pg_current_xact_id() NOT NULL
);


CREATE TABLE delenda_guard.purges (
    claim uuid NOT NULL,
    round integer NOT NULL,
    counts jsonb NOT NULL
);


CREATE TABLE delenda_guard.secret (
    only_row boolean DEFAULT true NOT NULL,
    value bytea NOT NULL,
    CONSTRAINT secret_has_one_row CHECK (only_row)
);


COPY delenda.api_keys (id, name, digest, role, store, path, sealed_tenant, created_at, created_by, revoked_at, revoked_by) FROM stdin;
\.


COPY delenda.application_roles (role_name, tenant_key) FROM stdin;
\.


COPY delenda.console_sessions (digest, key_id, expires_at) FROM stdin;
\.


COPY delenda.deliveries (request_id, run, queued_at, due_at, attempts) FROM stdin;
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	1	2026-12-26 21:19:03.180105+00	\N	0
b5dd105f-512e-4cf8-93b1-98327f18c3f9	1	2026-12-26 21:19:04.308043+00	\N	0
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	1	2026-12-26 21:19:05.463167+00	\N	0
30e17662-532d-46d6-ad02-797f79a216f9	1	2026-12-26 21:19:07.646521+00	\N	0
\.


COPY delenda.events (id, request_id, hold_id, run, at, kind, actor, store, sealed_note, journaled) FROM stdin;
1	1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	\N	1	2026-12-26 21:19:01.073519+00	accepted	operator	\N	\N	t
2	1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	\N	1	2026-12-26 21:19:02.12733+00	purge_started	\N	\N	\N	t
3	1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	\N	1	2026-12-26 21:19:02.608097+00	acknowledged	operator	archive	\\x014a96ef29516f9a521ee40ec20ab80c64510f6823b5eb4a34e3edfc38bf701bd808b2040c9bba240e4a	t
4	1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	\N	1	2026-12-26 21:19:03.191877+00	completed	\N	\N	\N	t
5	b5dd105f-512e-4cf8-93b1-98327f18c3f9	\N	1	2026-12-26 21:19:03.233528+00	accepted	operator	\N	\N	t
6	b5dd105f-512e-4cf8-93b1-98327f18c3f9	\N	1	2026-12-26 21:19:03.763586+00	purge_started	\N	\N	\N	t
7	b5dd105f-512e-4cf8-93b1-98327f18c3f9	\N	1	2026-12-26 21:19:04.065035+00	acknowledged	operator	archive	\\x018a601fed3426051e629e00009d048e1255b4c2855ed4f726fcab579b954e93cac437b6617da262e7dd	t
8	b5dd105f-512e-4cf8-93b1-98327f18c3f9	\N	1	2026-12-26 21:19:04.31512+00	completed	\N	\N	\N	t
9	ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	\N	1	2026-12-26 21:19:04.373986+00	accepted	operator	\N	\N	t
10	ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	\N	1	2026-12-26 21:19:04.95796+00	purge_started	\N	\N	\N	t
11	ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	\N	1	2026-12-26 21:19:05.252823+00	acknowledged	operator	archive	\\x012e980582cc010c6a4b5e465e32dee078adf30b7a8ffb7873f62c9ab01680b6ce99918caa0b384e4beb	t
12	ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	\N	1	2026-12-26 21:19:05.47512+00	completed	\N	\N	\N	t
13	30e17662-532d-46d6-ad02-797f79a216f9	\N	1	2026-12-26 21:19:05.492546+00	accepted	operator	\N	\N	t
14	30e17662-532d-46d6-ad02-797f79a216f9	\N	1	2026-12-26 21:19:06.112638+00	purge_started	\N	\N	\N	t
15	1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	\N	1	2026-12-26 21:19:06.443031+00	accepted	operator	\N	\N	t
16	1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	\N	1	2026-12-26 21:19:06.888221+00	purge_started	\N	\N	\N	t
17	30e17662-532d-46d6-ad02-797f79a216f9	\N	1	2026-12-26 21:19:07.327322+00	waived	operator	archive	\\x01dbf055feb135e0c45cb1b5271f3b7a73131178cdcf628789a949c1c0c40f546143c6c7e3ff2410a37bdfeaecae9187200d6c	t
18	30e17662-532d-46d6-ad02-797f79a216f9	\N	1	2026-12-26 21:19:07.650463+00	completed	\N	\N	\N	t
19	f4b79e12-e073-400b-a92b-3b66f441cd58	\N	1	2026-12-26 21:19:07.673955+00	accepted	operator	\N	\N	t
20	\N	42a4907a-dd4b-4737-8a63-6c5ebdaec2e8	\N	2026-12-26 21:19:08.677457+00	hold_placed	operator	\N	\N	t
21	131b796d-a427-4328-8be7-cc5600d4f75e	\N	1	2026-12-26 21:19:08.687624+00	accepted	operator	\N	\\x01db4a6e5fb1da18407fb108e27ebc23d21bdda5c8a12e620ef635d9329a332264e70ed41d9ee9051b0c420cc324dc1326	t
22	131b796d-a427-4328-8be7-cc5600d4f75e	\N	1	2026-12-26 21:19:09.248527+00	held	\N	\N	\N	t
\.


COPY delenda.generations (path, deletions) FROM stdin;
e9db1a756aa5319b934f23d890e52a0f/7d95f4955d70701c9c31d9f72d85258c/	1
e9db1a756aa5319b934f23d890e52a0f/2ca5c8e42fac15bcac38cf9df53b3149/	1
e9db1a756aa5319b934f23d890e52a0f/7733506f0b5557427141d3e324e68315/	1
e9db1a756aa5319b934f23d890e52a0f/0e711cbb189cd0af4a4cf54dc3dc5c5d/	1
\.


COPY delenda.holds (id, kind, path, fingerprint, sealed_target, sealed_note, placed_at, placed_by, released_at) FROM stdin;
42a4907a-dd4b-4737-8a63-6c5ebdaec2e8	user	e9db1a756aa5319b934f23d890e52a0f/cb0de6cbb7cdd02112513c8277fd7e9e/	4c43760243943ca092ad3e80eba7dcad4563397bd18964c42bc756dd7b406043	\\x014d575ecdd9ed1b3ee243e6222e0f009f9298941b4d8d2fea749d099fd657fa6a449585704c6a2bfbf1df2787bd1faff57fd8542dffef056cf6c46684d551d2306c	\\x013a8586e569c9f9a66a3685c0bd9927666426b64e37bcc0797c3093c8a814c6d500f827a0ab82704e7ba4fb6943e3b47e380344752a973456601f	2026-12-26 21:19:08.676948+00	operator	\N
\.


COPY delenda.installation (only_row, id, key_check, stores) FROM stdin;
t	376cb593-caff-4b96-b08e-242d7e5b1135	\\xec4de46e1bdd20c184ca3c805d7a20acea1a6e851080619dd1ab20f426c3d5aa	{archive,app}
\.


COPY delenda.journal_head (only_row, number, digest) FROM stdin;
t	12	b1fc36dea1fdb2a6fff8acb3a226fe1bf34dbd11eb442c78c63ce8257a4b2a97
\.


COPY delenda.leases (id, path, expires_at) FROM stdin;
\.


COPY delenda.memory_aliases (scope, source_key, first_key) FROM stdin;
\.


COPY delenda.memory_captured (scope, span_key, refused_key) FROM stdin;
\.


COPY delenda.memory_citations (scope, number, source_key, own_until) FROM stdin;
\.


COPY delenda.memory_closed_epochs (scope, epoch, last_number) FROM stdin;
\.


COPY delenda.memory_jobs (id, scope, source_key, alias_keys, content_key, generation, epoch, created_at, state, attempts, error_code, sweep_at) FROM stdin;
\.


COPY delenda.memory_payloads (scope, number, id, created_at, generation, likeness, epoch, span_start, span_end, recallable, state, origin, source_key, sealed_refs, signature, terms, content) FROM stdin;
1	1	dab9041d-81a7-430f-a49b-01184e63428e	2026-12-26 21:19:00.407511+00	0	-1727079969583390648	1	\N	\N	t	active	observed	287e4e6699fc367788ee965309c7a2a5	\\x01e731198e10faca7a5af94c13d99d364555ba53827a547d9052a0452155fecdcdb262ea6ff579	\\x6d98b47e011cc72c1de6189fcbb325f218db473d854cd456e34acbbb53f742b7	{1:1,1:take,1:tea}	Takes tea at 1
5	1	5bc7841d-5cc2-4e56-9aa7-d71c276a79a5	2026-12-26 21:19:00.68057+00	0	-5318074132707844463	1	\N	\N	t	active	observed	863f8f65f52080b47d4ba40b8641fe69	\\x0164597ac465bc93fb393f04a815129e3fb382e95dba7fde24fd635d12cd16d69cf9d0b2623e2b	\\x9469fa906386d717389cd5870b381ccf0e597d4d6266a12c2c439a64795f65a3	{5:6,5:take,5:tea}	Takes tea at 6
8	1	1e14f538-d03f-4409-910c-33f5ecd68713	2026-12-26 21:19:00.885736+00	0	-3183473721771400697	1	\N	\N	t	active	observed	e8a26a2d1f41b30d248ed8bf45d8f514	\\x0162732fd82761615c682060cd0d443e2bd58555ac6cb76ce4d9ebbdc77d55488c71c267b9c054	\\x144ccacb7a926e1e5bbc96f53b8c761326085c09457a611d3cf40e99b526304a	{8:9,8:take,8:tea}	Takes tea at 9
9	1	880ecee6-061b-4c70-a13d-1a6837f359cd	2026-12-26 21:19:00.945793+00	0	7355628905151078624	1	\N	\N	t	active	observed	83b564aa57332854f2859d08e6f15b2a	\\x010eb15979560bedeebcb000c2e61d5d77f119768b5a1b4a849808ffe5949edcad0997531e058638	\\xc49a8bd4f31e4a6fd1b7a34f0699adbb25e12ea520b8bb1396cbf0a82fcf0258	{9:10,9:take,9:tea}	Takes tea at 10
\.


COPY delenda.memory_purges (scope, operation_key, reason_code, records, sources, source_refs, relations) FROM stdin;
\.


COPY delenda.memory_records (scope, number, id, created_at, epoch, first_state) FROM stdin;
1	1	dab9041d-81a7-430f-a49b-01184e63428e	2026-12-26 21:19:00.407511+00	1	active
2	1	77edbd3d-76f0-4494-b307-862aeebe30e7	2026-12-26 21:19:00.475897+00	1	active
3	1	b571cf9a-ecd6-49c8-81b9-6b1d352f3eb4	2026-12-26 21:19:00.549748+00	1	active
4	1	9d03f1cb-a497-4c02-b785-17845773e8a4	2026-12-26 21:19:00.609587+00	1	active
5	1	5bc7841d-5cc2-4e56-9aa7-d71c276a79a5	2026-12-26 21:19:00.68057+00	1	active
6	1	2949715a-fb0c-4ea3-8b93-e25f41b210b2	2026-12-26 21:19:00.757812+00	1	active
7	1	d72f9b5e-6a2e-44f4-9f0f-b8a399a68c5e	2026-12-26 21:19:00.81774+00	1	active
8	1	1e14f538-d03f-4409-910c-33f5ecd68713	2026-12-26 21:19:00.885736+00	1	active
9	1	880ecee6-061b-4c70-a13d-1a6837f359cd	2026-12-26 21:19:00.945793+00	1	active
\.


COPY delenda.memory_relations (scope, number, other, kind) FROM stdin;
\.


COPY delenda.memory_scopes (id, path, epoch, written, forgotten, chain_head, has_aliases, retention) FROM stdin;
1	e9db1a756aa5319b934f23d890e52a0f/9e8f47fff90ed728ebaf149852e59af0/f1ed81f24cde5cdfa5da4ae2b94b4043/	1	1	0	\\x	f	\N
5	e9db1a756aa5319b934f23d890e52a0f/267cf10eb6e4d663ce25dea455b5a244/2b8727788cbdcae5f875a4d49bd7256c/	1	1	0	\\x	f	\N
8	e9db1a756aa5319b934f23d890e52a0f/d6bb401fbf3fc4e1dcad3377105a0f6b/585f2d695fabc397e6197e296b7af769/	1	1	0	\\x	f	\N
9	e9db1a756aa5319b934f23d890e52a0f/cb0de6cbb7cdd02112513c8277fd7e9e/3a64fabdd94b7ea50781b670eb2d60aa/	1	1	0	\\x	f	\N
2	e9db1a756aa5319b934f23d890e52a0f/7d95f4955d70701c9c31d9f72d85258c/72e2d0afd58444603eefb860541c40ed/	1	1	1	\\x870948f755fcae17fd3ce3f3ba460c5bd432f3285c6eeb7d87dc37c3491b10df	f	\N
3	e9db1a756aa5319b934f23d890e52a0f/2ca5c8e42fac15bcac38cf9df53b3149/f33d41e6b974d1399701128d1be88476/	1	1	1	\\xa914965c9d30a60a3f009480d60160f37744463419bc918fc278d22ae17872ed	f	\N
4	e9db1a756aa5319b934f23d890e52a0f/7733506f0b5557427141d3e324e68315/88ba01f1d850815d1a66cae9194adcf6/	1	1	1	\\x8ce03956f9c86c893c25a5f0fe52abb73349f6166cf789599cd7ce734b06e451	f	\N
6	e9db1a756aa5319b934f23d890e52a0f/0e711cbb189cd0af4a4cf54dc3dc5c5d/4df2130dc452efac0d695dbcf50daf2a/	1	1	1	\\xc3401e1e286c55ce96ea53554d0229b72789b860c291806acc2d735c99f46921	f	\N
7	e9db1a756aa5319b934f23d890e52a0f/001bf4fb273677f1c2f45dc37bd9b0c4/840caaf3f63bcdbd7fdda7fe22ada3e5/	1	1	1	\\x8798e22ce13d4a0d9a11acc7df204cab147c42c115254cb2c02ad68e36fdb00f	f	\N
\.


COPY delenda.memory_sources (scope, source_key, sealed_id, spans) FROM stdin;
\.


COPY delenda.memory_tombstones (scope, total, at, numbers, reason_code, hash) FROM stdin;
2	1	2026-12-26 21:19:02.359219+00	{[1,2)}	deletion_request	\\x870948f755fcae17fd3ce3f3ba460c5bd432f3285c6eeb7d87dc37c3491b10df
3	1	2026-12-26 21:19:03.95509+00	{[1,2)}	deletion_request	\\xa914965c9d30a60a3f009480d60160f37744463419bc918fc278d22ae17872ed
4	1	2026-12-26 21:19:05.056061+00	{[1,2)}	deletion_request	\\x8ce03956f9c86c893c25a5f0fe52abb73349f6166cf789599cd7ce734b06e451
6	1	2026-12-26 21:19:06.199494+00	{[1,2)}	deletion_request	\\xc3401e1e286c55ce96ea53554d0229b72789b860c291806acc2d735c99f46921
7	1	2026-12-26 21:19:07.030735+00	{[1,2)}	deletion_request	\\x8798e22ce13d4a0d9a11acc7df204cab147c42c115254cb2c02ad68e36fdb00f
\.


COPY delenda.memory_transitions (scope, number, id, at, state) FROM stdin;
\.


COPY delenda.memory_vectors (scope, number, embedding) FROM stdin;
\.


COPY delenda.migrations (version, name, applied_at) FROM stdin;
1	001_requests	2026-12-26 21:18:59.012766+00
2	002_memory	2026-12-26 21:18:59.012766+00
3	003_forgetting	2026-12-26 21:18:59.012766+00
4	004_tenancy	2026-12-26 21:18:59.012766+00
5	005_access	2026-12-26 21:18:59.012766+00
6	006_deliveries	2026-12-26 21:18:59.012766+00
7	007_journal	2026-12-26 21:18:59.012766+00
\.


COPY delenda.notes (request_id, store, name, digest, sealed) FROM stdin;
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys f57ef9ab7be6c311	\\x59dd272229defbf07787dbf5120de4c999c5a04d4d29df6f5755cf34376d7f2c	\\x01f1752d67e061883dff6a6e16946e8f07af864a08391ae5ba042fa6eaa43d6ba6765e38dba9f69edf8c46432bbe757dcaef42
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys 6cdee3c66fa3b770	\\xa66746ce6ebb1fffba927493cc5ee910c572fef53323b25ee7a98d2176ee05e5	\\x01c942039e4793e17991d6d43cc5826c6158146b140fd11a2135a4d34f0cb2038580df99638cb311d2ad811dc490c04fd52c12
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys 9b49c080972d9b6d	\\xeb3b09db2445d48faa9ff2fd13a8e2b7f1aba19008ad88fa293fd8ac84fa3d18	\\x0162fc332ee0b57668535d59a95c4b85e82dbb359fbd508547affd2f751656d678448ce156b5f53a994b8ec34ca5c466bbc5d282adfd98
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys d90fa636e35b00a4	\\x87e4954966e9764205a13c39085be8f36c3b63c5af2168da73bff36a05a6b515	\\x01d5b4c34fa4dc5306c929b5125e7a45c00ac129efca79e07976576da08196e449f3f83065c1afd2bdb1e5d9e9dab7efe0bdcec536
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys bfb44b0c2d03298d	\\xc6100e69495296d4a94d391a0e9317459c2c10b65f64d2eb5c97ad0dbb13d2a2	\\x016cbfcf6e9f89ed662d0ea864ea6cdfd041b87b9992b93c26c73bfe0c67e586e6bcf3c59ced75be4e93ea2606877e40181d6abff21524
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys 7bc905bb9c9272aa	\\xeb7f8cac71bbf26515d86a268b95a4c0f3bb9c815f8593c448d735ac951d139d	\\x011263e91e0176a677cd4533faa0f82662bbc7de23c3984355452130b014b8247cdafd0294990f4f94528b7888e7b55d960ea80755b224ea17
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys 8f95c370cf8b6d20	\\x04d9e33cdb304bae0bb7bbc8258c0082b5acf4783dc19c348becf4017638b152	\\x01ac720807684d0355f27427d958dceee59de1c382010708d18e15d076da111ba20c498c81d161e8513db2c05e25cbeada702c485f9cd7233cc8b093390888a22c8654d1dae1f10c6e
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys 0160f644b1286a1c	\\xf104d7c14a1f4f5c5c729502ea49f7da51df9fa32d07635c4e808cb4be735c03	\\x017a7e3936a04e1b541ab098db32a17562c921014fbfff38cf99f6921c1bc902da8da3d9f41a81c30f23236c71a591ab3e183ac61d4f0f366373db39ed1e950aa61263bcec7617a3bed999f4fa6870dc7d931259061a871041d02e74921113fd575a9e02c647e0e24b93523c0ff225cf8a36831e9e7e1c0a88db7718ed376cab08e98c80e199d07d506f402b995e598abe2cbca7bed826d74a2994e2238fae968d302c2f9e997b769cce99273627de94b9df4885d7f0d87614429de6246535cfd4cfed3d8f4e0eadf97f84e0ed108e4729e9321dd8ebe50093a337c6a4a432dbcc036ea043
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys cd3079eddc621624	\\x562a8dc729cf59b80e8b1c9f97e6ff2254d84d1032af12477dbc572475678270	\\x0146cc88927f9a9653eec43dbce9c89d4a0ce3be17ceca79a1dab1841bf41827bbcb1c0b63b8c73d5385ee968507a266701718bda9
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	app	keys bf09328e88a62271	\\x3969fa90276e6557932c42b393153018aae9076ae41daaab24d2fa02e35f6f57	\\x01e5cf140591cceecfdf1777b1ae2175ffe0677a7adc09621190059ef4a58537c8f68a0d7942ae04f1401ef8edc91d1187aec11777
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys f57ef9ab7be6c311	\\x8adad9b9fb9e3f520a42ddb51319edbc01d28e5ae3ea064ef5e5009046a7d13f	\\x013b75881dd5f0ee143faabe553f7e8918a8b4424e9033cab01554a1cb1db8be7140b0dd4aacf3f01a0ac832f92f388653f89f
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys 6cdee3c66fa3b770	\\x92e107c4630caccd1004e76b4ec1e53748fb54db660d8205907cc90d47ca820b	\\x01737dfd1685dfd9837175df87aa7c6bae272b5c28e4b9580f9b78cf56f806aa839ccab0ab720b2746fce3e619ef7d1aea5909
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys d90fa636e35b00a4	\\xabbf8318a72828f28763ff5b08fb72f8560016ce1a17534b7030f1ecc4fa95c9	\\x0128a2dcd9a3e7ec39e271abf7bc7b5b8842f8a5cd789a0d1d47c2e6d05f61375affae710bcffa79dcfc5d10fb32315b888cc6f05e
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys bfb44b0c2d03298d	\\x1ff41acb5d5e8ada61dc619818f30397c53005088334a9153630ec52a5b76a97	\\x014201822c79d195eead60ee49734fa3da2b2f58d7e6f97f4085b7ff6448dbc8d0fbfb085e135855406252843cd01bde56f5693b022f5b
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys 7bc905bb9c9272aa	\\x21fdbc318847f286287a646b3948e7dd695ee0253762b8c9fada04410fe04fea	\\x012d7e551a7b5d1ae411880fd57d8079850d80768da56afd7f40807d0ea2cbe08cbe6072423551c8b1fd8fffac7a2c21bed87b46b784aea6c5
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys 8f95c370cf8b6d20	\\xe90200601bc71520de0e2a344fa77f53052d0396ef759c95d3f145d1e5728aaa	\\x0114a79cce1bac0c805082f8f9efad120fef23144224173a05c78bb7f3261a391aeacf09dbf52f313c4ce2822faa44d256211c5bd8fcf8b6d64e40cd5c7bee1226aa0970c0979c9b
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys 0160f644b1286a1c	\\xc4930316fc0d972e2876fd319a9b49b2f858038ee4835bab1f2f7e5fd547a168	\\x0162dd2c0488960a5de513c4908011877d50f32ee8386d46c77c60e464bce4c630631d8d2eb5cf13333f66354b343ff65cca79668943b5f0c2c8e9fd9f22032b78e8bdb8bbfcff1f53c3ef91b5d2c477e8711888cd0e95e31cc9c14c02ec407ace9a764cabed2df5624651269f2fd72bfeb77be5da750083a56f89f96c944695aa9ab3b14ea391b03e59acc6aab642f6f6c29cf35e39c372ae10d6409059f31614d887a4286478b5d4cae6271cb8f36eae129560ce53db6bcd516db6fb520bcdc165e1544c8a490c29de36372fc71e81329097c909d8606f9a48cdadd59dc0a1f5a0f5e786
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys cd3079eddc621624	\\x56e0de6ddccfbf15517c98982aa76d5d266f32cfaf7e2b7dafb5a869667db9a7	\\x0182c0a15137a3b140b44092a780e1102f878ccd5ef3e1f675cd0c2da7c87af21b44eeb061e4325119b80dd7adff7bff242cfe7884
b5dd105f-512e-4cf8-93b1-98327f18c3f9	app	keys bf09328e88a62271	\\xf40219db7240f3d6e283600c02b715802fb2641c645c5e8f04598b9cebd7a956	\\x01c00049b11b0ee5ede046640343953c62230ed8f542f6b1369c3b1341159f903b6bd1cc5df6868bd1a71c076c5f0ddda918bfe5db
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys f57ef9ab7be6c311	\\xcc2d2523241bb0cb7727cbd3d3515f50388df61125879e760b874fd85b5a50b3	\\x01e07c4c190c530e8891efaa300bf67a9824a66668b0eb00487af6aa8dc150d629df36d11bb42e9f4f29ca9081f3d6163ae54a
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys 6cdee3c66fa3b770	\\xaa746cb173892e5d73a988eabfd6b72cd203fc57c6a89c4877eeb8c50d0974f1	\\x0123624ee6dca70ac7cdf8878c3145b3d3445010c37f35aa6beee30ad830319e8d45fbabe064bce901329d9b91a43b647284c7
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys b034a54a428eeb05	\\xcd0ee93a1c9e1ada53c883b879db8cd1aaf265933486cbaa8049556379bec090	\\x017d354e07ee04985fa52e21237177fc3ef8db04d180fe74f6eff1105bb9275dbd108545118bdb0586d0df3b3b011df87198c45fb6cdd3751f90eac9cd01d36f7803c8684389c669963546c0dd055ed7cd1e8566b15684ee76e02b186bffa7eb4de728641c1761849389ed5fea05675e0114cf81d3477236ad
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys d90fa636e35b00a4	\\xc243703680bb7ce41a657dae0174052b84639f2d39ebc8ec4d816452793f5ccb	\\x01e16a2808bfd3e56c7e44749ac646fb2a6b4cf540c53e412267a6a6813a700374ca0b52ff1dba97cbd9b895a70c46bdf1dadd0595
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys 7bc905bb9c9272aa	\\x45acefe7b072c3d35b88f513aab63a97890a73dc6f7ee563231eccd06750709d	\\x01b4cccec4247e500853b9f4b42879c37dfa3d2bdf3ae98296ccf1a52ba10a142aa2cb086b543334f3d05b2a6f5786a326c52e626850f3c7f3
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys 8f95c370cf8b6d20	\\x23756961e725b23365cd4d0a57ecf6f7652de8879af4bfd8ed3e8bf3c07dc213	\\x017e519b1f933737b877f304e65ed1faccec11eb4c7962158ec155241cc6fc82edd07eaaad04f09f0435809d1ba7054873d389c1d173f5ff72e833cae7afd9b88a69ba0939e9dc42
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys 0160f644b1286a1c	\\xf05c39cbd46a8e57761d4a5e952d9490d7af4e60ee3a5e207d396b4a92fcb917	\\x018b20d5efe46addbb7724290e0f2b141528e14b8536f551c5c6f6e85a620be71f9e381cc68dd3f4979e994f99b7a3008bca28b007da920a40e7a733a088d239b4db25ef4a257b70b679fccbb481b0a2bd536aeabdc768bc5973a4a499ca1c66cf7dcfd4695599f52e7331b5810f6f925e6c916fd8ab845e9e5b4594d2831c69fc0ccb17e7dadbe06661e417e0fc47f6d2f48dc20e986460007bb3dd130f73e9710e975159b2c163b94b7980066539259530e810946ca472f9de4fa3a3fd7cca78ce74c40be3ec9daca02078ab43adf2737c4b7cbd1e3b1ff7283c1271ea567cbd9e5a10f6
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys cd3079eddc621624	\\x007e25f506f3b134b1cf1416708d44c139f1b4203b64f2a68e985e567c5309a1	\\x019c916a67241ed48df374287772bf088578bb9de20cf5f30e251e7a81d1c95b70f4c72fa634e8b857c0a1b96d5c0d699d4d083f3d
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	app	keys bf09328e88a62271	\\x97a99bae6c9c04c29cdf5497e09b188da352faeca302ed45e2ededfba298e392	\\x01e8929a4195f57f67c111a173357f01d8e9fccab8ab45b328d48a6955ae69778f074352c1a9bd8ee2e526f05fc66e8c89507bb8a9
30e17662-532d-46d6-ad02-797f79a216f9	app	keys f57ef9ab7be6c311	\\x830dc837b8cbbe6d02a5b72b57f4bf58b0b5f852f5497aa54aebb9286fbe1bf1	\\x0166486ccf606f53d298842ccfb2e5ecc7a624fa6194f3adb11c1ab07284f4f02e7f166d4aa33605b2c8c274a15382937a4e01
30e17662-532d-46d6-ad02-797f79a216f9	app	keys 6cdee3c66fa3b770	\\x9596ab1afc94403d5114e9c249a47fad767e6cdc5b396f855e3f4126845fe6cf	\\x013e5fad7434e828fad519b84f757b804e8d028494fcf30fe98dae2646c5cc028d886b104e3f013801f1032cd2eead464b5705
30e17662-532d-46d6-ad02-797f79a216f9	app	keys 9b49c080972d9b6d	\\x4bcdaa0ebd488053b61ac10fce3a19e4a7043d8262e1cd52a442a8aa774149bf	\\x011e57c89eb7dd6d2561a8ce53d6f5b4848bb1802c4d230a472a01614cc031cc0f72ce1327366633a16c89b48be84c0c8ad04b5bf649e1
30e17662-532d-46d6-ad02-797f79a216f9	app	keys d90fa636e35b00a4	\\x088445a4451458a0f5a0d417efe86b4c92b9ede9c5a94f3ce98a10f966dc3577	\\x010263ff70a8e9f275402eb1b9a756d02d6ce8b764869c9e3a9b9af0905fff04b5bca4b44d54ae2d2fa3fd08b6e115826bfb92c646
30e17662-532d-46d6-ad02-797f79a216f9	app	keys bfb44b0c2d03298d	\\x010495f0bf5ea51fb7b66203626bb822b7f0f5e205c7ebaf0285f0f55ed98871	\\x015267447bd1c9807afb2103c9419448b5df25f00accd66ecff7f51d8cb4583912a63442a7ba27a49ed9aabb968ea8d1df2b7929c6133d
30e17662-532d-46d6-ad02-797f79a216f9	app	keys 7bc905bb9c9272aa	\\x8a705319cf0f1bfaa246bb2efcb67ab122e7854952931d260ce334fe00941a5f	\\x0117d6e680a69a3845f28dad859a1754d985bf9fdd21a3bdbabbe8eb0f4df9aeed021aae64315f4b9aa7346d89245e81d13f186d12eb8c3417
30e17662-532d-46d6-ad02-797f79a216f9	app	keys 8f95c370cf8b6d20	\\xdc9b2d75d3bc480791e3f4af7384ea40e8afd5ab25340938793848b29d38d4b1	\\x013392a137f210c3c5c947909569ca4b91da104fc5111878f7f2e3fa131aec4059e9eb2a169d48f81031f3c488513359e2602a5eeb60237d9ccb11e7bdd3e076ea9be703451b4ab3
30e17662-532d-46d6-ad02-797f79a216f9	app	keys 0160f644b1286a1c	\\x55099a0bc38c83543fdbd64dd4d66465939ff224afe15f91e9cfd693ee659ab9	\\x012b82d2db0d310b8666a0f94ba7ee8f0d5366683cc0517b34dbbcb79c13c91e0e86c879e7176a72d0a237cdcc19c1f7b6154d8e04737124e3b9326a4e98a0a980f4ebba552d1040b5aa4937b12b357c65772580b6c193c56ed3f991166d9f0b0760cc763b3a0ff67a4ace59983dcf3927a907624a80b623c1aae7a93d3140c54b9935e253cb7287588e81c77d260065a30c07ef3a07684d4b57e6abfaeca6793727703b17347d644397a11f2eea5807fa714bfc8ff3b0893877c396323c63191cc774591a1bf2654e0c71978a00ddf4ec77bb83a5ea50338cc14d2ca6f37e7c658913b2c1
30e17662-532d-46d6-ad02-797f79a216f9	app	keys cd3079eddc621624	\\x2d1efbc769546de7e2af376729a3f1d355a9e4b93df360c2b5d61f125fc446b4	\\x012dd423b867bb4cb153f417726e00499b31ceba9fb5171f910f61bc1da0693ba9c69cae8633022f4eb78c36cebd7f11acb31800fb
30e17662-532d-46d6-ad02-797f79a216f9	app	keys bf09328e88a62271	\\xcecaab6980b83911e8f970a1b0d95c62e0dc367e9194baf46af14a9dcc18d5f1	\\x01f782e3a25befd5b852223cde151490910d06b9e8ab3bf978eb89a0545f9a7e6496a33f6c0211c610a632a36b39bdac33a1492f8d
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys f57ef9ab7be6c311	\\xbc42961cd8165b8244948cde6be0ba1103d9a01c0709ae0224a5328579534dfc	\\x012fcdc6fa535ad2189c4f26b962f1f5e2b37c89c9b1e61589dff7a9c8ba8ffc7b4a882a4ec1c175b74c514bfc99ef35929749
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys 6cdee3c66fa3b770	\\x6502c9dcb856f32214bc0ec96bc14d8b40afa4273ff4a945f3b8198e3c06936c	\\x0130b9915231633e587b4ba183db0aed23d9b3488d4d159915ac89bc580e3e104d374f446aa8264de7b8d6d811d171468851b2
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys 9b49c080972d9b6d	\\x71b5ab1efc6f4e4894a941b09e0e36a1f62c794f037da8e0416aa1bad551aab0	\\x01064bab89904da8b78e8d511292e161e69ba6958cdfe0221fa8db62f7f4fc6da0653dc40005d5a3b378e61a41a3ade07655efeffde223
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys d90fa636e35b00a4	\\xe83132c5726eb3cae526d8943e61bcb99c6d26c13be14a3c775d49a4587c7d4c	\\x01af3d501a43096acb122e0ce88518aa993f50a0443967360beb360f4b711c2c0aa486cb61c1d1210d116353746845fd39d2d2b03f
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys bfb44b0c2d03298d	\\x42da5574bf678a1b2355c929ef2ab1d9e1bf972b2cfe3b650bb61d7a656fe58a	\\x01ec4f8e03693079bf6b09bb20e8250c7fc671496cc4617abf7a1af4f32ae9b01697713ae7ed78131af7ecbedc83cb993dc6599333b4c2
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys 7bc905bb9c9272aa	\\xb0f00e7bf88dbe70ef90652899d60890044626b29348433db8c5b2441ed4eb6c	\\x01dbc29a53dbe3688ef129188423c0d144997ffa61826f6902f62c52a626f97cd0951471f9f0cb757a98183f2fb598fedb0b09576960436db5
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys 8f95c370cf8b6d20	\\xf3b92b5d4921b5eaa761c9611ee89c065b6a1efaf7f853de3f2f53f13b5d402a	\\x01f803f38b8ab597b31a964ac8de356210ab084177cf224d0d3a356f4c97038062f884edebfdb516a08b4df0440ba20c863b12f69d0b93d51fbe2861c1bcc58bbcc99270b52582
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys 0160f644b1286a1c	\\x6a1b9e2138993d4cc53900b8346a89bfc62ebbca1549b94b5fc5178a84ad03c7	\\x018272ae5778a8db523abfd67739af731226f2823c1d1ab6bcfbc25dfec6863c60ef164823ab04793e9b8ad55d087adf0f7845b331ca0ec9c29f45e66af5456054f78ab1b69762cd214dbeb86921e01adbac2d7f87deebb3ed71c05fb9ffd576251386d193e94524c9de41faf5c3cf27fd4caf69cc12e5ee69b4fa6e3e7f5708f51acfdd03159ce3728291d7d3214ab8242c1d5db17e0b84043e56a33cad0e688cdb763a04e1fd09c9bbc62ecccef790dec10101a4945e89c154e481681e25d5d8c4db0ba6dc9b0cea3210033d641fba968ba728d2fb9374abcef449d79e81b9d668b068a9
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys cd3079eddc621624	\\x82961536ddc1f89c69f65aa85e3b270751c57c4c950a16d03cc517b226d6f32f	\\x0157d23e91df2654454d35ef2c3a0f2aaf40d6fff10c8776ab12d681a4ada46789ad79aeb7ae1f5f0560cfc180442d61e6cb56dd54
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	app	keys bf09328e88a62271	\\x200bb1ea3d0c4ef79330dbdfc9c80f490e593e2b30ab4275a8a6d8fc44894f35	\\x016b4fdcae95eb35efb8f86522671c5c040a14a1e05f211931eeeba5ff2ff90dc95777932ec380ca2a0ac5294cc5f30360557594fb
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys f57ef9ab7be6c311	\\xda0d0d21a9a4d0490808c5d91bc4e501c59f763bd53261fa7bbb1d56ea6256c4	\\x01ac6d0df15cf5bbb4343edf0f46f61f3a390283633b4e57ef0c8f4f0e7ae51c4c6828a972c10d886a801e1c0f82e5c3dba688
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys 6cdee3c66fa3b770	\\x6ad3189d803629121e35c05ea80616cb866bf447480025a7566bf746b795dbf1	\\x01130764c933522d37ebad8dc7f38b9395732fcb5990930872820d36db783a282e635874cf8091a9ec677f3dc22515b90a75b8
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys 9b49c080972d9b6d	\\x2776fce12f5d5add9d00e52b8fe996bc96659a7d0c31d00299edf0b603799582	\\x013f1642c58cdbaedabd9987e899dee0f56a9ffd9c576ecfb6aec36e89b3cf9316d7ed430da2f0a7f5e2fbf9e7cb4f7c3bb69496d90a16
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys d90fa636e35b00a4	\\x53eabc84fd2d64ef6bc95a0bf9f3bd33de37a5b384b991db363ab98b50db023e	\\x011b99de87dbe4d83e5f4fd0acafbe1de87368c8bf0b1bade2a18a89a02cecf6c606ede55330ef3ee865c08cf3c4e2e9a7757e6fa8
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys bfb44b0c2d03298d	\\xaaf7da1f1398972e7e60573f8a5d90c720a8751f7e750f572199adee2928ae06	\\x0127a5e0345f3bc62cc6ea390b15d3e79dd5f19301a94a6fea9f8e5627ae90ef7837f27e0dc9fcc8332be454cc4b392ded2ae29b52cc99
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys 7bc905bb9c9272aa	\\xbb05a7eb4604d8e50c25d154a65bdb80757391a4b0e78cd95e2a8dce99529401	\\x01b46b83421a564764aee118e3901f4c5009feb02d8ab94290631a06cb1615e388d323b725990a53d9672f8b2bd80376073e76f45b50979b11
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys 8f95c370cf8b6d20	\\xe5c3472e15cf650cf9f025222e851656e48f9248cf65b26facdaefaa77d00b5c	\\x01522e0ef06ee9ba85ebc43044e0ff98154a86a8f8a615c78857c1ee4b26e2d4210743f1c09ee6bbca35905d6d3e37de60d5af8ed49802f8a42990955092cb63eefdcdf317fc458b
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys 0160f644b1286a1c	\\xd18a44efdc157040be719c9cd3338620e7c3194543ec2cb92c88029c0db44e5e	\\x01f42b0a28d5aaf6d34107721db21b8f559fa921c81aa0df1c49186e0a30c6f13019fc89b062b2189a637326d7ce2a3a0bfbb31aa0b3aec73d3b3619685a490de9b55f737db2906ada849c11383e6cf6656316af5ec9d7f36630e38765706c9a267299b3f00bc14adb2e7f3eb0f922e863c10d01158a760e0c7afd54cb3eea249f86d25c00905036d5c3c89ba3ac4d2163c8cc1dec1ef17ed396d1574b26108ff6b44c359b16368b1ef0ac8cf3a8b865fefd302801ec723df92f9467abe5eca35ca1a8ba4fee4401c437bf06f95811f474114ab5f191ab395f1a347b2d15225be91e3a6413
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys cd3079eddc621624	\\xfab8e23bc8ddd76de028529f2d28d9b5a6d5467762a70897d895824adde63159	\\x0126230419d18faae732a6bbf8181396abc0b3b81dc7835a7343753502b2e529fbee3c868cf6a62a946fc03aa99d04b563f2dba403
f4b79e12-e073-400b-a92b-3b66f441cd58	app	keys bf09328e88a62271	\\xd95564ca52d680cd0d941ba57788ecbde5273c34a841c5f3b743d63a888d232b	\\x01d57bcca0a63503b686bdf3823e72b7c487168037621aeaefbd9b5832028567dd928298c9b8e37a864ea139b223e85b4e7088c048
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys f57ef9ab7be6c311	\\x7484ead2821ba5fbeecdf6cfbded5b86c29060a3fdc6e6622f462fd52f818f62	\\x01bce434b77c450d093cb81d04a40cab22f8eb2bc5ba489b51cb902c4715ad5bd4d7e6d3b5101a0e636e5760d1e8f65b9f587a6586
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys 6cdee3c66fa3b770	\\x1a0d11a59d54c3ca3592980294dca16a25608601544624e9783916876b9619c9	\\x0179f10859c34fafe8fb688ab468cd1aef81a47dbf5a73a60680e7e465e1e2bdd95ab532c0a5e81946b0bcc3333403fab875abe251
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys 9b49c080972d9b6d	\\xfcf50ccd83f95d801d7f02662c72bb9706faba2fc034d298892e4681c72688ef	\\x0144f091bf6e8ecc8d10ac8946fea58553761267f9a7a03e5b0a05f6f42d7883d271b615061c4f541c139c62d1934d66e2ce0ceddbe4bea934
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys d90fa636e35b00a4	\\x271ce9831f7ef256764e4865d1260024a0070d03f272a3561c1c4ae9f969cec0	\\x016496f78ef6c47e320505fcfd9fbf4c53940ba088373bd2fcadf2caf4711e5336b1dc2da7e7da943e90f39cbef1cc2210eddb22a0069b
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys bfb44b0c2d03298d	\\x263d7ad8ed4a39ccfa5ad8f46b2f1dbd68892adea6acf6c87fdcf64462da7685	\\x010cf36e22e089b614d5f2be0d35ddd406e03c0cf7500614a3bb4b4229dc1dea55e1d381e02dd4c86072af354444fa30274da4490c14ba
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys 7bc905bb9c9272aa	\\x8e66f05e7c0ed1d76d82cbbe62269f21e59b06268bb696789c6203badcb461f1	\\x0151ac7e910dae98f810197fafeb316ab47c1f3aa00e1973e322780cde73415e4d932c2e007cee15b73f282089992de31f8f04562ba02208b3001b
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys 8f95c370cf8b6d20	\\x04ad46b52f52ee25aea373433f16739ac383dc78d244c8ee6b2b5dcede5953db	\\x0146d67620c73f40319738f3fccb947e7816420ab85030533f7cd021289d06f002f672fe994fe0964a3195e18bb1aac77865a943900a428770f7c64c373fc6ff13bd503181dcd35e8c74
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys 0160f644b1286a1c	\\xfe7513fc374d6aa054fbaf459afb35067013d2e6c2512836a25f627e82794e76	\\x012941a98e3806c2612cc5a2ebade493b87f106a6958b4b3e681852d8a61943658a7154b3b84ca634ce46826e4563dccb84470c75ff371c61a883e55ea2df69cbfd7936bb66f980b58f366d3d61d85facbcc19d0261238a61a278f40f3ed7ae5567c431aed0843b46cbf8d6e0ac38b539acf1069ab84ee9a2372e1342c813f71f89c062d2f295c97284b32588d4d41367f4646a96904171680aa0331063793607305d35086c573d9ad8a866ef8a2949e3ed49c34d99279bf24c2132008f7bee6942588a422d89290a4df6f8e8cf7d8735e6f9c02dcbb2d8b48b1d81850095e20362cc9aeb9
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys cd3079eddc621624	\\x37b93c9f3171c4c3d17d1b12c131cd61af00b004d0f27ec911294ba82f3003b9	\\x01c6c2e4c27b5825333c9a3c6679a499cdba480f691657107a6f19ef399d6465a265a51d219cf1c97fc7ae81685d06e9af41265f8adcac
131b796d-a427-4328-8be7-cc5600d4f75e	app	keys bf09328e88a62271	\\xfc14f756544cd70d54e2338f4a027eca67b7a5a10d3a1c005c94ca041a07daf5	\\x01482dc1816312f9d63355454c4861f789a4a37973020e410f0bd5e875f6a95a70eeb49fbae07db9ab98c53878064641a2a7f0570db9e5
\.


COPY delenda.receipts (request_id, run, jws) FROM stdin;
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiYWFnSHBLZ2pmVzNYZ0dEcEljdnROUl9XS3RQVkhlRzVFWEUzSFgyc3ZHVSIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJjb21wbGV0ZWQiLCJudW1iZXIiOjEsImNhdXNlIjoicmVxdWVzdCIsImZpcnN0X3JlY2VpcHQiOm51bGwsInRhcmdldF9raW5kIjoidXNlciIsInNjb3BlX2ZpbmdlcnByaW50IjoiYjFmNmFkNTNiYWJjN2Q1NDk4OWQ0YTM2NGIzNDM0NDZhMzEyMWY3ZmVjYmVkNzdhNjFiOWZkYTZlOGRmZGI3ZCIsImdlbmVyYXRpb24iOjEsIm91dGNvbWUiOiJlcmFzZWQiLCJyZW9wZW5lZCI6ZmFsc2UsInN0ZXBzIjp7InJlY2VpdmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowMS4wNzM1MTlaIiwiYWNjZXB0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjAxLjA3MzUxOVoiLCJmZW5jZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjAxLjc1NzY4NFoiLCJkcmFpbmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowMi4xMDM4NjVaIiwicHVyZ2Vfc3RhcnRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDIuMTI1MjE1WiIsInB1cmdlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDIuNDkzNTUzWiIsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDMuMTY2NTc3WiJ9LCJzdG9yZXMiOlt7Im5hbWUiOiJsZWRnZXIiLCJraW5kIjoibGVkZ2VyIiwic3RhdGUiOiJjb21wbGV0ZWQiLCJmZW5jZSI6ImVuZm9yY2VkIiwiZXZpZGVuY2UiOiJyZWFkYmFjayIsInJvdW5kcyI6MSwiZGVsZXRlZCI6MSwiY291bnRzIjp7InJlY29yZHMiOjEsInNvdXJjZXMiOjB9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDMuMTE0MDE5WiIsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fSx7Im5hbWUiOiJhcHAiLCJraW5kIjoicG9zdGdyZXMiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoyNCwiY291bnRzIjp7ImNoYXRzIjoxLCJwaW5ncyI6MSwidXNlcnMiOjEsInZpc2l0cyI6MSwiYnlfY2hhciI6MSwiYnlfZW51bSI6MSwiYnlfdXVpZCI6MCwiZGV2aWNlcyI6MSwiY29sbGF0ZWQiOjEsImJ5X2JpZ2ludCI6MSwiYnlfY2l0ZXh0IjoxLCJieV9kb21haW4iOjEsImJ5X251bWVyaWMiOjEsInVuZGVyX2NoYXIiOjEsInVuZGVyX2VudW0iOjEsImJ5X3NtYWxsaW50IjoxLCJ1bmRlcl92aXNpdCI6MSwidW5kZXJfY2l0ZXh0IjoxLCJ1bmRlcl9pbnRlZ2VyIjoxLCJ1bmRlcl9udW1lcmljIjoxLCJhZ2VudF9tZXNzYWdlcyI6MSwiYWdlbnRfc2Vzc2lvbnMiOjEsImJ5X2pzb25fbnVtYmVyIjoxLCJjb2xsYXRlZF9jaGlsZCI6MSwidW5kZXJfdXVpZF9hc190ZXh0IjowLCJ1bmRlcl9pbnRlZ2VyX2FzX3RleHQiOjF9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDMuMTE0MDAxWiIsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fSx7Im5hbWUiOiJhcmNoaXZlIiwia2luZCI6Im1hbnVhbCIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJub25lIiwiZXZpZGVuY2UiOiJhdHRlc3RlZCIsInJvdW5kcyI6MSwiZGVsZXRlZCI6MiwiY291bnRzIjp7ImFyY2hpdmUiOjJ9LCJyZW1haW5pbmciOm51bGwsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDIuNTE2OTI3WiIsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6eyJieSI6Im9wZXJhdG9yIiwiYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjAyLjUxNjg5N1oifSwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fV0sIm5vdF9wcm9taXNlZCI6WyJlcmFzdXJlIGZyb20gV0FMLCBkZWFkIHR1cGxlcywgcmVwbGljYXMsIHNuYXBzaG90cywgYmFja3VwcywgbG9ncyBvciBkaXNrcyIsImNvcGllcyB0aGF0IG1vZGVsIHByb3ZpZGVycyBvciBwZW9wbGUncyBzY3JlZW5zIGhvbGQiLCJzdG9yZXMgdGhhdCBhcmUgbm90IGNvbmZpZ3VyZWQiXX0.BG-UcImA8zT9yJ1p43bTKdM0dFg0p4xzoNobUUn0QLBEqxmKigE1-SdFWbt01NapBbwUxbQlU4IphUjFShkeBQ
b5dd105f-512e-4cf8-93b1-98327f18c3f9	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiYWFnSHBLZ2pmVzNYZ0dEcEljdnROUl9XS3RQVkhlRzVFWEUzSFgyc3ZHVSIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJuYW1lZCIsIm51bWJlciI6MSwiY2F1c2UiOiJyZXF1ZXN0IiwiZmlyc3RfcmVjZWlwdCI6bnVsbCwidGFyZ2V0X2tpbmQiOiJ1c2VyIiwic2NvcGVfZmluZ2VycHJpbnQiOiJhOGZjMWQyMmViM2E4M2ZkODA5YjllM2I4MzJhYzQyOWI0ODA3NGI5NGZkOWNhNjRhOTE5YjI1YjNkODUwYTMzIiwiZ2VuZXJhdGlvbiI6MSwib3V0Y29tZSI6ImVyYXNlZCIsInJlb3BlbmVkIjpmYWxzZSwic3RlcHMiOnsicmVjZWl2ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjAzLjIzMzUyOFoiLCJhY2NlcHRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDMuMjMzNTI4WiIsImZlbmNlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDMuMzUzNDUxWiIsImRyYWluZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjAzLjczMDY3MFoiLCJwdXJnZV9zdGFydGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowMy43NjI1ODRaIiwicHVyZ2VkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNC4wMjE5NDZaIiwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNC4zMDE1ODlaIn0sInN0b3JlcyI6W3sibmFtZSI6ImxlZGdlciIsImtpbmQiOiJsZWRnZXIiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoxLCJjb3VudHMiOnsicmVjb3JkcyI6MSwic291cmNlcyI6MH0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNC4yODAzODhaIiwia2VwdCI6e30sIm5vdF9hcHBsaWNhYmxlIjpbXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319LHsibmFtZSI6ImFwcCIsImtpbmQiOiJwb3N0Z3JlcyIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJlbmZvcmNlZCIsImV2aWRlbmNlIjoicmVhZGJhY2siLCJyb3VuZHMiOjEsImRlbGV0ZWQiOjE5LCJjb3VudHMiOnsiY2hhdHMiOjEsInBpbmdzIjoxLCJ1c2VycyI6MSwidmlzaXRzIjoxLCJieV9jaGFyIjoxLCJieV9lbnVtIjoxLCJieV91dWlkIjowLCJkZXZpY2VzIjoxLCJjb2xsYXRlZCI6MSwiYnlfYmlnaW50IjowLCJieV9jaXRleHQiOjEsImJ5X2RvbWFpbiI6MSwiYnlfbnVtZXJpYyI6MCwidW5kZXJfY2hhciI6MSwidW5kZXJfZW51bSI6MSwiYnlfc21hbGxpbnQiOjAsInVuZGVyX3Zpc2l0IjoxLCJ1bmRlcl9jaXRleHQiOjEsInVuZGVyX2ludGVnZXIiOjEsInVuZGVyX251bWVyaWMiOjAsImFnZW50X21lc3NhZ2VzIjoxLCJhZ2VudF9zZXNzaW9ucyI6MSwiYnlfanNvbl9udW1iZXIiOjAsImNvbGxhdGVkX2NoaWxkIjoxLCJ1bmRlcl91dWlkX2FzX3RleHQiOjAsInVuZGVyX2ludGVnZXJfYXNfdGV4dCI6MX0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNC4yODAzNjdaIiwia2VwdCI6e30sIm5vdF9hcHBsaWNhYmxlIjpbXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319LHsibmFtZSI6ImFyY2hpdmUiLCJraW5kIjoibWFudWFsIiwic3RhdGUiOiJjb21wbGV0ZWQiLCJmZW5jZSI6Im5vbmUiLCJldmlkZW5jZSI6ImF0dGVzdGVkIiwicm91bmRzIjoxLCJkZWxldGVkIjoyLCJjb3VudHMiOnsiYXJjaGl2ZSI6Mn0sInJlbWFpbmluZyI6bnVsbCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNC4wNTk5OTlaIiwia2VwdCI6e30sIm5vdF9hcHBsaWNhYmxlIjpbXSwiYWNrbm93bGVkZ2VkIjp7ImJ5Ijoib3BlcmF0b3IiLCJhdCI6IjIwMjYtMTItMjZUMjE6MTk6MDQuMDU5OTUwWiJ9LCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319XSwibm90X3Byb21pc2VkIjpbImVyYXN1cmUgZnJvbSBXQUwsIGRlYWQgdHVwbGVzLCByZXBsaWNhcywgc25hcHNob3RzLCBiYWNrdXBzLCBsb2dzIG9yIGRpc2tzIiwiY29waWVzIHRoYXQgbW9kZWwgcHJvdmlkZXJzIG9yIHBlb3BsZSdzIHNjcmVlbnMgaG9sZCIsInN0b3JlcyB0aGF0IGFyZSBub3QgY29uZmlndXJlZCJdfQ.cIdvkV6YGscBv2_OY19JwGvTeejZ9ZlrUSYZxJTXn7hUMYxl7xDWQXblGM08n8zHmPy7bFPI-hQuPhpuuh9vAA
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiYWFnSHBLZ2pmVzNYZ0dEcEljdnROUl9XS3RQVkhlRzVFWEUzSFgyc3ZHVSIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJ1dWlkIiwibnVtYmVyIjoxLCJjYXVzZSI6InJlcXVlc3QiLCJmaXJzdF9yZWNlaXB0IjpudWxsLCJ0YXJnZXRfa2luZCI6InVzZXIiLCJzY29wZV9maW5nZXJwcmludCI6IjYxMjYzY2M2NDhiMDZmMDg5MTEwNDMwM2Y5MDIzOWI3MGEwMjJlMDVhNDE1NzNkM2UyOGU1M2UyNjlhZWM1YzUiLCJnZW5lcmF0aW9uIjoxLCJvdXRjb21lIjoiZXJhc2VkIiwicmVvcGVuZWQiOmZhbHNlLCJzdGVwcyI6eyJyZWNlaXZlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDQuMzczOTg2WiIsImFjY2VwdGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNC4zNzM5ODZaIiwiZmVuY2VkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNC42MDM2ODNaIiwiZHJhaW5lZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDQuOTM0NDc1WiIsInB1cmdlX3N0YXJ0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjA0Ljk1NzI1NFoiLCJwdXJnZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjA1LjE0Mzg5MFoiLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjA1LjQ1MTQxNVoifSwic3RvcmVzIjpbeyJuYW1lIjoibGVkZ2VyIiwia2luZCI6ImxlZGdlciIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJlbmZvcmNlZCIsImV2aWRlbmNlIjoicmVhZGJhY2siLCJyb3VuZHMiOjEsImRlbGV0ZWQiOjEsImNvdW50cyI6eyJyZWNvcmRzIjoxLCJzb3VyY2VzIjowfSwicmVtYWluaW5nIjowLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjA1LjM5MzkxM1oiLCJrZXB0Ijp7fSwibm90X2FwcGxpY2FibGUiOltdLCJhY2tub3dsZWRnZWQiOm51bGwsIndhaXZlZCI6bnVsbCwid2FpdmVkX21hcHBpbmdzIjp7fX0seyJuYW1lIjoiYXBwIiwia2luZCI6InBvc3RncmVzIiwic3RhdGUiOiJjb21wbGV0ZWQiLCJmZW5jZSI6ImVuZm9yY2VkIiwiZXZpZGVuY2UiOiJyZWFkYmFjayIsInJvdW5kcyI6MSwiZGVsZXRlZCI6MTksImNvdW50cyI6eyJjaGF0cyI6MSwicGluZ3MiOjEsInVzZXJzIjoxLCJ2aXNpdHMiOjEsImJ5X2NoYXIiOjEsImJ5X2VudW0iOjAsImJ5X3V1aWQiOjEsImRldmljZXMiOjEsImNvbGxhdGVkIjoxLCJieV9iaWdpbnQiOjAsImJ5X2NpdGV4dCI6MSwiYnlfZG9tYWluIjoxLCJieV9udW1lcmljIjowLCJ1bmRlcl9jaGFyIjoxLCJ1bmRlcl9lbnVtIjowLCJieV9zbWFsbGludCI6MCwidW5kZXJfdmlzaXQiOjEsInVuZGVyX2NpdGV4dCI6MSwidW5kZXJfaW50ZWdlciI6MSwidW5kZXJfbnVtZXJpYyI6MCwiYWdlbnRfbWVzc2FnZXMiOjEsImFnZW50X3Nlc3Npb25zIjoxLCJieV9qc29uX251bWJlciI6MCwiY29sbGF0ZWRfY2hpbGQiOjEsInVuZGVyX3V1aWRfYXNfdGV4dCI6MSwidW5kZXJfaW50ZWdlcl9hc190ZXh0IjoxfSwicmVtYWluaW5nIjowLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjA1LjM5Mzg5M1oiLCJrZXB0Ijp7fSwibm90X2FwcGxpY2FibGUiOltdLCJhY2tub3dsZWRnZWQiOm51bGwsIndhaXZlZCI6bnVsbCwid2FpdmVkX21hcHBpbmdzIjp7fX0seyJuYW1lIjoiYXJjaGl2ZSIsImtpbmQiOiJtYW51YWwiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoibm9uZSIsImV2aWRlbmNlIjoiYXR0ZXN0ZWQiLCJyb3VuZHMiOjEsImRlbGV0ZWQiOjIsImNvdW50cyI6eyJhcmNoaXZlIjoyfSwicmVtYWluaW5nIjpudWxsLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjA1LjI0ODM1MFoiLCJrZXB0Ijp7fSwibm90X2FwcGxpY2FibGUiOltdLCJhY2tub3dsZWRnZWQiOnsiYnkiOiJvcGVyYXRvciIsImF0IjoiMjAyNi0xMi0yNlQyMToxOTowNS4yNDgzMjNaIn0sIndhaXZlZCI6bnVsbCwid2FpdmVkX21hcHBpbmdzIjp7fX1dLCJub3RfcHJvbWlzZWQiOlsiZXJhc3VyZSBmcm9tIFdBTCwgZGVhZCB0dXBsZXMsIHJlcGxpY2FzLCBzbmFwc2hvdHMsIGJhY2t1cHMsIGxvZ3Mgb3IgZGlza3MiLCJjb3BpZXMgdGhhdCBtb2RlbCBwcm92aWRlcnMgb3IgcGVvcGxlJ3Mgc2NyZWVucyBob2xkIiwic3RvcmVzIHRoYXQgYXJlIG5vdCBjb25maWd1cmVkIl19.ERqfhktzuYuInv8iLL1eaMd3rCq6oTtVkK2C2CKJktUFQeZ-8pv2S-WfK3EzHUD_pT_dNXcdTsyLHywZMywwBA
30e17662-532d-46d6-ad02-797f79a216f9	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiYWFnSHBLZ2pmVzNYZ0dEcEljdnROUl9XS3RQVkhlRzVFWEUzSFgyc3ZHVSIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJ3YWl2ZWQiLCJudW1iZXIiOjEsImNhdXNlIjoicmVxdWVzdCIsImZpcnN0X3JlY2VpcHQiOm51bGwsInRhcmdldF9raW5kIjoidXNlciIsInNjb3BlX2ZpbmdlcnByaW50IjoiZTM5ZTljNDVjZGJmNjc1MzZhNzYzOTdiNmI2NmZkZTQ1NzkzYjczYTBlNTc1NTRlYjdjNjdjYjU5YjE2ZmY5YSIsImdlbmVyYXRpb24iOjEsIm91dGNvbWUiOiJlcmFzZWQiLCJyZW9wZW5lZCI6ZmFsc2UsInN0ZXBzIjp7InJlY2VpdmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNS40OTI1NDZaIiwiYWNjZXB0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjA1LjQ5MjU0NloiLCJmZW5jZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE5OjA1LjY2OTQ4NFoiLCJkcmFpbmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxOTowNi4wNzQ4ODlaIiwicHVyZ2Vfc3RhcnRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDYuMTA5MjU4WiIsInB1cmdlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDYuMjkyMjcwWiIsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDcuNjQzNDYxWiJ9LCJzdG9yZXMiOlt7Im5hbWUiOiJsZWRnZXIiLCJraW5kIjoibGVkZ2VyIiwic3RhdGUiOiJjb21wbGV0ZWQiLCJmZW5jZSI6ImVuZm9yY2VkIiwiZXZpZGVuY2UiOiJyZWFkYmFjayIsInJvdW5kcyI6MSwiZGVsZXRlZCI6MSwiY291bnRzIjp7InJlY29yZHMiOjEsInNvdXJjZXMiOjB9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDcuNjE1MjY1WiIsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fSx7Im5hbWUiOiJhcHAiLCJraW5kIjoicG9zdGdyZXMiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoyNCwiY291bnRzIjp7ImNoYXRzIjoxLCJwaW5ncyI6MSwidXNlcnMiOjEsInZpc2l0cyI6MSwiYnlfY2hhciI6MSwiYnlfZW51bSI6MSwiYnlfdXVpZCI6MCwiZGV2aWNlcyI6MSwiY29sbGF0ZWQiOjEsImJ5X2JpZ2ludCI6MSwiYnlfY2l0ZXh0IjoxLCJieV9kb21haW4iOjEsImJ5X251bWVyaWMiOjEsInVuZGVyX2NoYXIiOjEsInVuZGVyX2VudW0iOjEsImJ5X3NtYWxsaW50IjoxLCJ1bmRlcl92aXNpdCI6MSwidW5kZXJfY2l0ZXh0IjoxLCJ1bmRlcl9pbnRlZ2VyIjoxLCJ1bmRlcl9udW1lcmljIjoxLCJhZ2VudF9tZXNzYWdlcyI6MSwiYWdlbnRfc2Vzc2lvbnMiOjEsImJ5X2pzb25fbnVtYmVyIjoxLCJjb2xsYXRlZF9jaGlsZCI6MSwidW5kZXJfdXVpZF9hc190ZXh0IjowLCJ1bmRlcl9pbnRlZ2VyX2FzX3RleHQiOjF9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTk6MDcuNjE1MjQ3WiIsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fSx7Im5hbWUiOiJhcmNoaXZlIiwia2luZCI6Im1hbnVhbCIsInN0YXRlIjoid2FpdmVkIiwiZmVuY2UiOiJub25lIiwiZXZpZGVuY2UiOiJub3RfYXBwbGljYWJsZSIsInJvdW5kcyI6MCwiZGVsZXRlZCI6MCwiY291bnRzIjp7fSwicmVtYWluaW5nIjpudWxsLCJjb21wbGV0ZWRfYXQiOm51bGwsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjp7ImJ5Ijoib3BlcmF0b3IiLCJhdCI6IjIwMjYtMTItMjZUMjE6MTk6MDcuMzI1NzY5WiJ9LCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fV0sIm5vdF9wcm9taXNlZCI6WyJlcmFzdXJlIGZyb20gV0FMLCBkZWFkIHR1cGxlcywgcmVwbGljYXMsIHNuYXBzaG90cywgYmFja3VwcywgbG9ncyBvciBkaXNrcyIsImNvcGllcyB0aGF0IG1vZGVsIHByb3ZpZGVycyBvciBwZW9wbGUncyBzY3JlZW5zIGhvbGQiLCJzdG9yZXMgdGhhdCBhcmUgbm90IGNvbmZpZ3VyZWQiXX0.z2ectT3GxlhGnByV4VcA0y7fvDr7iM2Ajnhh496torhCfEpRL9bN9vU_8imam41ZQlgH3iIDPyo0vsc8Exo_AA
\.


COPY delenda.requests (id, number, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen, not_before, created_at, received_at, due_at, generation, revision, state, blocked, stores, run, cause, fenced_at, drained_at, purge_started_at, purged_at, completed_at, outcome, next_generation, reopened_at, lifting, sweep_at) FROM stdin;
1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	1	completed	1d87ac0d-9850-4c5e-97b0-200bb5d9ed22	\\x4b3fd35cb48a99a3628dadce59e56aa49fe691abb1e7868ad0129af64fe4fd6d	user	e9db1a756aa5319b934f23d890e52a0f/7d95f4955d70701c9c31d9f72d85258c/	b1f6ad53babc7d54989d4a364b343446a3121f7fecbed77a61b9fda6e8dfdb7d	\\x011284a5663fd2c588f965df682089d19dbfd7b1df532ac8af95c6babee4527b856eb20ccca8253ddb0743543b8f42118483c8a27f6eb76bbccfec88f0fca7c6ea4e	f	\N	2026-12-26 21:19:01.073519+00	2026-12-26 21:19:01.073519+00	2027-01-25 21:19:01.073519+00	0	9	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "b0ee55a410969d9429bac097", "deleted": {"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 1, "by_uuid": 0, "devices": 1, "collated": 1, "by_bigint": 1, "by_citext": 1, "by_domain": 1, "by_numeric": 1, "under_char": 1, "under_enum": 1, "by_smallint": 1, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 1, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 1, "collated_child": 1, "under_uuid_as_text": 0, "under_integer_as_text": 1}, "evidence": "readback", "had_data": true, "mappings": ["agent_messages", "agent_sessions", "by_bigint", "by_char", "by_citext", "by_domain", "by_enum", "by_json_number", "by_numeric", "by_smallint", "by_uuid", "chats", "collated", "collated_child", "devices", "pings", "under_char", "under_citext", "under_enum", "under_integer", "under_integer_as_text", "under_numeric", "under_uuid_as_text", "under_visit", "users", "visits"], "remaining": 0, "completed_at": "2026-12-26T21:19:03.114001Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "a815c677a3e0bbec44fb3461", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:19:03.114019Z"}, "archive": {"kind": "manual", "fence": "none", "stage": "completed", "digest": "2e5ef79a03383dd6502b1c5b", "deleted": {"archive": 2}, "evidence": "attested", "had_data": true, "acknowledged": {"at": "2026-12-26T21:19:02.516897Z", "by": "operator"}, "completed_at": "2026-12-26T21:19:02.516927Z", "instructions": "Shred the paper file."}}	1	request	2026-12-26 21:19:01.757684+00	2026-12-26 21:19:02.103865+00	2026-12-26 21:19:02.125215+00	2026-12-26 21:19:02.493553+00	2026-12-26 21:19:03.166577+00	erased	1	\N	f	\N
b5dd105f-512e-4cf8-93b1-98327f18c3f9	2	named	b5dd105f-512e-4cf8-93b1-98327f18c3f9	\\x4be94463a1d05b706ebccd99fd8043239ce4343945be31f5bfa359b734f6acfd	user	e9db1a756aa5319b934f23d890e52a0f/2ca5c8e42fac15bcac38cf9df53b3149/	a8fc1d22eb3a83fd809b9e3b832ac429b48074b94fd9ca64a919b25b3d850a33	\\x012d1bf54469092d4d04bb0a69ed849f658ecde9a916a3de9fef08defdf34b42551151fbadb5a1efd64d03b717e85081ee274a6e4785ea23b83969ba46350e110c97	f	\N	2026-12-26 21:19:03.233528+00	2026-12-26 21:19:03.233528+00	2027-01-25 21:19:03.233528+00	0	7	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "b0ee55a410969d9429bac097", "deleted": {"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 1, "by_uuid": 0, "devices": 1, "collated": 1, "by_bigint": 0, "by_citext": 1, "by_domain": 1, "by_numeric": 0, "under_char": 1, "under_enum": 1, "by_smallint": 0, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 0, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 0, "collated_child": 1, "under_uuid_as_text": 0, "under_integer_as_text": 1}, "evidence": "readback", "had_data": true, "mappings": ["agent_messages", "agent_sessions", "by_bigint", "by_char", "by_citext", "by_domain", "by_enum", "by_json_number", "by_numeric", "by_smallint", "by_uuid", "chats", "collated", "collated_child", "devices", "pings", "under_char", "under_citext", "under_enum", "under_integer", "under_integer_as_text", "under_numeric", "under_uuid_as_text", "under_visit", "users", "visits"], "remaining": 0, "completed_at": "2026-12-26T21:19:04.280367Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "a815c677a3e0bbec44fb3461", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:19:04.280388Z"}, "archive": {"kind": "manual", "fence": "none", "stage": "completed", "digest": "2e5ef79a03383dd6502b1c5b", "deleted": {"archive": 2}, "evidence": "attested", "had_data": true, "acknowledged": {"at": "2026-12-26T21:19:04.059950Z", "by": "operator"}, "completed_at": "2026-12-26T21:19:04.059999Z", "instructions": "Shred the paper file."}}	1	request	2026-12-26 21:19:03.353451+00	2026-12-26 21:19:03.73067+00	2026-12-26 21:19:03.762584+00	2026-12-26 21:19:04.021946+00	2026-12-26 21:19:04.301589+00	erased	1	\N	f	\N
ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	3	uuid	ac85e45d-8ad6-47d7-b2e5-f5eb00bd6003	\\x71ea2e33368e7c68e3a1116093cddcc6c5649f46c6092a288feea936592d6b7f	user	e9db1a756aa5319b934f23d890e52a0f/7733506f0b5557427141d3e324e68315/	61263cc648b06f0891104303f90239b70a022e05a41573d3e28e53e269aec5c5	\\x0193c908ddabfcf78bd2cfc1587ed3abd5bf51860b5dc6467f270939d32059f5ffaa470855a2056ebeee2fc1c341dbcb014619d0252c9396cbf4bbd224efee66e24dd006b4b91119478e413dc597f3749210fd68ba8522d640c3fa68ce9b776a369abe	f	\N	2026-12-26 21:19:04.373986+00	2026-12-26 21:19:04.373986+00	2027-01-25 21:19:04.373986+00	0	7	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "b0ee55a410969d9429bac097", "deleted": {"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 0, "by_uuid": 1, "devices": 1, "collated": 1, "by_bigint": 0, "by_citext": 1, "by_domain": 1, "by_numeric": 0, "under_char": 1, "under_enum": 0, "by_smallint": 0, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 0, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 0, "collated_child": 1, "under_uuid_as_text": 1, "under_integer_as_text": 1}, "evidence": "readback", "had_data": true, "mappings": ["agent_messages", "agent_sessions", "by_bigint", "by_char", "by_citext", "by_domain", "by_enum", "by_json_number", "by_numeric", "by_smallint", "by_uuid", "chats", "collated", "collated_child", "devices", "pings", "under_char", "under_citext", "under_enum", "under_integer", "under_integer_as_text", "under_numeric", "under_uuid_as_text", "under_visit", "users", "visits"], "remaining": 0, "completed_at": "2026-12-26T21:19:05.393893Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "a815c677a3e0bbec44fb3461", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:19:05.393913Z"}, "archive": {"kind": "manual", "fence": "none", "stage": "completed", "digest": "2e5ef79a03383dd6502b1c5b", "deleted": {"archive": 2}, "evidence": "attested", "had_data": true, "acknowledged": {"at": "2026-12-26T21:19:05.248323Z", "by": "operator"}, "completed_at": "2026-12-26T21:19:05.248350Z", "instructions": "Shred the paper file."}}	1	request	2026-12-26 21:19:04.603683+00	2026-12-26 21:19:04.934475+00	2026-12-26 21:19:04.957254+00	2026-12-26 21:19:05.14389+00	2026-12-26 21:19:05.451415+00	erased	1	\N	f	\N
30e17662-532d-46d6-ad02-797f79a216f9	4	waived	30e17662-532d-46d6-ad02-797f79a216f9	\\xb63e70e5ac1bfb1e7dad729273a186c5d372933574264485b22eef9730bc553b	user	e9db1a756aa5319b934f23d890e52a0f/0e711cbb189cd0af4a4cf54dc3dc5c5d/	e39e9c45cdbf67536a76397b6b66fde45793b73a0e57554eb7c67cb59b16ff9a	\\x01e7e27dfeb0b067b1d30a3b7133b01a7549fe681b274d5852cba8e5631978fd30842492ea0d12ecefbf79a870a0224bfe78a2367e592af4214faf77dd60acc6238f	f	\N	2026-12-26 21:19:05.492546+00	2026-12-26 21:19:05.492546+00	2027-01-25 21:19:05.492546+00	0	10	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "b0ee55a410969d9429bac097", "deleted": {"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 1, "by_uuid": 0, "devices": 1, "collated": 1, "by_bigint": 1, "by_citext": 1, "by_domain": 1, "by_numeric": 1, "under_char": 1, "under_enum": 1, "by_smallint": 1, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 1, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 1, "collated_child": 1, "under_uuid_as_text": 0, "under_integer_as_text": 1}, "evidence": "readback", "had_data": true, "mappings": ["agent_messages", "agent_sessions", "by_bigint", "by_char", "by_citext", "by_domain", "by_enum", "by_json_number", "by_numeric", "by_smallint", "by_uuid", "chats", "collated", "collated_child", "devices", "pings", "under_char", "under_citext", "under_enum", "under_integer", "under_integer_as_text", "under_numeric", "under_uuid_as_text", "under_visit", "users", "visits"], "remaining": 0, "completed_at": "2026-12-26T21:19:07.615247Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "a815c677a3e0bbec44fb3461", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:19:07.615265Z"}, "archive": {"kind": "manual", "fence": "none", "stage": "waived", "digest": "2e5ef79a03383dd6502b1c5b", "waived": {"at": "2026-12-26T21:19:07.325769Z", "by": "operator"}, "evidence": "attested", "had_data": true, "instructions": "Shred the paper file.", "deleting_since": "2026-12-26T21:19:06.292220Z"}}	1	request	2026-12-26 21:19:05.669484+00	2026-12-26 21:19:06.074889+00	2026-12-26 21:19:06.109258+00	2026-12-26 21:19:06.29227+00	2026-12-26 21:19:07.643461+00	erased	1	\N	f	\N
f4b79e12-e073-400b-a92b-3b66f441cd58	6	grace-over	f4b79e12-e073-400b-a92b-3b66f441cd58	\\xc9bd6918dde29c1c712fc4473071bd56f5997e92e7639d4e8b2608e4892c8579	user	e9db1a756aa5319b934f23d890e52a0f/d6bb401fbf3fc4e1dcad3377105a0f6b/	46d5f58a2b2aeefffd4d07e785eaeb10befe0d2e5aeffc029fbf2978d44a78fb	\\x01ff696888adfc8054ddf1bf6a807a07772a15e36cd90dd2e2159b5b20ebe263ad946a30add5c50e81b02124f350f3dd8ff4342562829e128f7858dc3cf94e5a7647	f	2999-01-01 00:00:00+00	2026-12-26 21:19:07.673955+00	2026-12-26 21:19:07.673955+00	2027-01-25 21:19:07.673955+00	0	5	draining	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "drained", "digest": "b0ee55a410969d9429bac097", "evidence": "readback", "mappings": ["agent_messages", "agent_sessions", "by_bigint", "by_char", "by_citext", "by_domain", "by_enum", "by_json_number", "by_numeric", "by_smallint", "by_uuid", "chats", "collated", "collated_child", "devices", "pings", "under_char", "under_citext", "under_enum", "under_integer", "under_integer_as_text", "under_numeric", "under_uuid_as_text", "under_visit", "users", "visits"]}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "drained", "digest": "a815c677a3e0bbec44fb3461", "evidence": "readback"}, "archive": {"kind": "manual", "fence": "none", "stage": "drained", "digest": "2e5ef79a03383dd6502b1c5b", "evidence": "attested", "instructions": "Shred the paper file."}}	1	request	2026-12-26 21:19:07.881601+00	2026-12-26 21:19:08.230116+00	\N	\N	\N	\N	\N	\N	f	2026-12-26 22:19:16.32169+00
131b796d-a427-4328-8be7-cc5600d4f75e	7	held	131b796d-a427-4328-8be7-cc5600d4f75e	\\xbbacbdb45a0606da6f561a410fe743f77087cbc484fedd729e645aecf765dc57	user	e9db1a756aa5319b934f23d890e52a0f/cb0de6cbb7cdd02112513c8277fd7e9e/	4c43760243943ca092ad3e80eba7dcad4563397bd18964c42bc756dd7b406043	\\x01f3484b97d7479127709955bfb5c2ccaf66033c19e6dbd2f9674fd5c74cf3ebc8060f907736adcb25c9d43578613131c247bf76a358556c92465d037e839c38d38d	f	\N	2026-12-26 21:19:08.687624+00	2026-12-26 21:19:08.687624+00	2027-01-25 21:19:08.687624+00	0	5	held	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "drained", "digest": "b0ee55a410969d9429bac097", "evidence": "readback", "mappings": ["agent_messages", "agent_sessions", "by_bigint", "by_char", "by_citext", "by_domain", "by_enum", "by_json_number", "by_numeric", "by_smallint", "by_uuid", "chats", "collated", "collated_child", "devices", "pings", "under_char", "under_citext", "under_enum", "under_integer", "under_integer_as_text", "under_numeric", "under_uuid_as_text", "under_visit", "users", "visits"]}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "drained", "digest": "a815c677a3e0bbec44fb3461", "evidence": "readback"}, "archive": {"kind": "manual", "fence": "none", "stage": "drained", "digest": "2e5ef79a03383dd6502b1c5b", "evidence": "attested", "instructions": "Shred the paper file."}}	1	request	2026-12-26 21:19:08.809914+00	2026-12-26 21:19:09.216133+00	\N	\N	\N	\N	\N	\N	f	2026-12-26 22:19:17.278704+00
1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	5	waiting	1e6b45b4-9d7f-400f-9f6a-d90a03aee89f	\\x708585e8d813d11a08ca7faeff09f0b42dcc214a294cafa778e74dc14dcab956	user	e9db1a756aa5319b934f23d890e52a0f/001bf4fb273677f1c2f45dc37bd9b0c4/	9254744e99b125625a10f27ba1f95b9749612a079105ec7995a11632d3f2c3b1	\\x016db4ef75a8d6ab417b4bce842d9623ca3bc5b1cbc88c4850a11940e64e5ed16ab66e0d936b8f8552ff50e91d08508fad969b8c254587dad47c1982cc74cd10a2a9	f	\N	2026-12-26 21:19:06.443031+00	2026-12-26 21:19:06.443031+00	2027-01-25 21:19:06.443031+00	0	11	reconciling	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "b0ee55a410969d9429bac097", "deleted": {"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 1, "by_uuid": 0, "devices": 1, "collated": 1, "by_bigint": 1, "by_citext": 1, "by_domain": 1, "by_numeric": 1, "under_char": 1, "under_enum": 1, "by_smallint": 1, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 1, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 1, "collated_child": 1, "under_uuid_as_text": 0, "under_integer_as_text": 1}, "evidence": "readback", "had_data": true, "mappings": ["agent_messages", "agent_sessions", "by_bigint", "by_char", "by_citext", "by_domain", "by_enum", "by_json_number", "by_numeric", "by_smallint", "by_uuid", "chats", "collated", "collated_child", "devices", "pings", "under_char", "under_citext", "under_enum", "under_integer", "under_integer_as_text", "under_numeric", "under_uuid_as_text", "under_visit", "users", "visits"], "remaining": 0, "completed_at": "2026-12-26T21:19:07.281545Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "a815c677a3e0bbec44fb3461", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:19:07.281562Z"}, "archive": {"kind": "manual", "fence": "none", "stage": "purged", "digest": "2e5ef79a03383dd6502b1c5b", "evidence": "attested", "had_data": true, "instructions": "Shred the paper file.", "deleting_since": "2026-12-26T21:19:07.119244Z"}}	1	request	2026-12-26 21:19:06.535884+00	2026-12-26 21:19:06.86722+00	2026-12-26 21:19:06.887337+00	2026-12-26 21:19:07.119348+00	\N	\N	\N	\N	f	2026-12-26 21:19:18.778227+00
\.


COPY delenda_guard.claims (id, released, waiting_for, waiting_at) FROM stdin;
34b68d84-b59e-5e5a-98e8-38e7f6f13145	f	\N	\N
864c95d2-37fa-5e68-9be4-f939ca765ec1	f	\N	\N
e638b698-f17d-5663-b114-3f4070bff6dd	f	\N	\N
eeef38fb-e37d-52eb-8325-0b0d2702764e	f	\N	\N
88c6af2b-cafa-506f-8fbf-8f81e932da14	f	\N	\N
2737050b-e403-57d6-89d6-035e40738932	f	\N	\N
7b01291c-c14f-5f61-a9c7-9cd5470332d2	f	\N	\N
\.


COPY delenda_guard.fences (key, claims) FROM stdin;
\\xef3fb66d5615f778ba358c546974aa522745555d76d0f4dfe790a84f8859339b	{34b68d84-b59e-5e5a-98e8-38e7f6f13145}
\\x499447a17c959fc833ca39e194dc03224a095a9e4c411ba7054ef7b319e5c28b	{864c95d2-37fa-5e68-9be4-f939ca765ec1}
\\x7b430822a93039b468e40c731fc337b8cc936e3a2613cd676ac215bb52e4866c	{e638b698-f17d-5663-b114-3f4070bff6dd}
\\x58c9aa2cede61d3c843fcfe8d05b1b9e339e53c0df757729288758fea8859a4b	{eeef38fb-e37d-52eb-8325-0b0d2702764e}
\\xdeb63d188d8b7b0dc1883843c33afcc4de8a87c3678d94203b8418090e2454ca	{88c6af2b-cafa-506f-8fbf-8f81e932da14}
\\x63334cd1e88b8eb2c5fbda3e573c7639a7dc82a0cd10cb82fec2ed6577c27074	{2737050b-e403-57d6-89d6-035e40738932}
\\x04e12b0e81933e0d2bc5b6d805c46285e088d61d102bd2a2f01d048fe2970a0d	{7b01291c-c14f-5f61-a9c7-9cd5470332d2}
\.


COPY delenda_guard.migrations (version, name, applied_at) FROM stdin;
1	001_guard	2026-12-26 21:18:59.012766+00
2	002_first_rows	2026-12-26 21:18:59.012766+00
\.


COPY delenda_guard.passes (transaction_id) FROM stdin;
\.


COPY delenda_guard.purges (claim, round, counts) FROM stdin;
34b68d84-b59e-5e5a-98e8-38e7f6f13145	1	{"records": 1, "sources": 0}
864c95d2-37fa-5e68-9be4-f939ca765ec1	1	{"records": 1, "sources": 0}
e638b698-f17d-5663-b114-3f4070bff6dd	1	{"records": 1, "sources": 0}
eeef38fb-e37d-52eb-8325-0b0d2702764e	1	{"records": 1, "sources": 0}
88c6af2b-cafa-506f-8fbf-8f81e932da14	1	{"records": 1, "sources": 0}
\.


COPY delenda_guard.secret (only_row, value) FROM stdin;
t	\\x23767f4780950e43dbf9c08ff22900b2f59661e15bbeb87a4b62c6a716b3508b
\.


SELECT pg_catalog.setval('delenda.events_id_seq', 22, true);


SELECT pg_catalog.setval('delenda.memory_scopes_id_seq', 9, true);


SELECT pg_catalog.setval('delenda.memory_transitions_id_seq', 1, false);


SELECT pg_catalog.setval('delenda.requests_number_seq', 7, true);


ALTER TABLE ONLY delenda.api_keys
    ADD CONSTRAINT api_keys_digest_key UNIQUE (digest);


ALTER TABLE ONLY delenda.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);


ALTER TABLE ONLY delenda.application_roles
    ADD CONSTRAINT application_roles_pkey PRIMARY KEY (role_name);


ALTER TABLE ONLY delenda.console_sessions
    ADD CONSTRAINT console_sessions_pkey PRIMARY KEY (digest);


ALTER TABLE ONLY delenda.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (request_id, run);


ALTER TABLE ONLY delenda.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);


ALTER TABLE ONLY delenda.generations
    ADD CONSTRAINT generations_pkey PRIMARY KEY (path);


ALTER TABLE ONLY delenda.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (id);


ALTER TABLE ONLY delenda.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY delenda.journal_head
    ADD CONSTRAINT journal_head_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY delenda.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (id);


ALTER TABLE ONLY delenda.memory_aliases
    ADD CONSTRAINT memory_aliases_pkey PRIMARY KEY (scope, source_key);


ALTER TABLE ONLY delenda.memory_captured
    ADD CONSTRAINT memory_captured_pkey PRIMARY KEY (scope, span_key);


ALTER TABLE ONLY delenda.memory_citations
    ADD CONSTRAINT memory_citations_pkey PRIMARY KEY (scope, number, source_key);


ALTER TABLE ONLY delenda.memory_closed_epochs
    ADD CONSTRAINT memory_closed_epochs_pkey PRIMARY KEY (scope, epoch);


ALTER TABLE ONLY delenda.memory_jobs
    ADD CONSTRAINT memory_jobs_content_key_key UNIQUE (content_key);


ALTER TABLE ONLY delenda.memory_jobs
    ADD CONSTRAINT memory_jobs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY delenda.memory_jobs
    ADD CONSTRAINT memory_jobs_scope_source_key_key UNIQUE (scope, source_key);


ALTER TABLE ONLY delenda.memory_payloads
    ADD CONSTRAINT memory_payloads_pkey PRIMARY KEY (scope, number);


ALTER TABLE ONLY delenda.memory_purges
    ADD CONSTRAINT memory_purges_pkey PRIMARY KEY (scope, operation_key);


ALTER TABLE ONLY delenda.memory_records
    ADD CONSTRAINT memory_records_id_key UNIQUE (id);


ALTER TABLE ONLY delenda.memory_records
    ADD CONSTRAINT memory_records_pkey PRIMARY KEY (scope, number);


ALTER TABLE ONLY delenda.memory_relations
    ADD CONSTRAINT memory_relations_pkey PRIMARY KEY (scope, number, other, kind);


ALTER TABLE ONLY delenda.memory_scopes
    ADD CONSTRAINT memory_scopes_path_key UNIQUE (path);


ALTER TABLE ONLY delenda.memory_scopes
    ADD CONSTRAINT memory_scopes_pkey PRIMARY KEY (id);


ALTER TABLE ONLY delenda.memory_sources
    ADD CONSTRAINT memory_sources_pkey PRIMARY KEY (scope, source_key);


ALTER TABLE ONLY delenda.memory_tombstones
    ADD CONSTRAINT memory_tombstones_pkey PRIMARY KEY (scope, total);


ALTER TABLE ONLY delenda.memory_transitions
    ADD CONSTRAINT memory_transitions_pkey PRIMARY KEY (scope, number, id);


ALTER TABLE ONLY delenda.memory_vectors
    ADD CONSTRAINT memory_vectors_pkey PRIMARY KEY (scope, number);


ALTER TABLE ONLY delenda.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


ALTER TABLE ONLY delenda.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (request_id, store, name, digest);


ALTER TABLE ONLY delenda.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (request_id, run);


ALTER TABLE ONLY delenda.requests
    ADD CONSTRAINT requests_number_key UNIQUE (number);


ALTER TABLE ONLY delenda.requests
    ADD CONSTRAINT requests_operation_id_key UNIQUE (operation_id);


ALTER TABLE ONLY delenda.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);


ALTER TABLE ONLY delenda_guard.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (id);


ALTER TABLE ONLY delenda_guard.fences
    ADD CONSTRAINT fences_pkey PRIMARY KEY (key);


ALTER TABLE ONLY delenda_guard.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


ALTER TABLE ONLY delenda_guard.passes
    ADD CONSTRAINT passes_pkey PRIMARY KEY (transaction_id);


ALTER TABLE ONLY delenda_guard.purges
    ADD CONSTRAINT purges_pkey PRIMARY KEY (claim, round);


ALTER TABLE ONLY delenda_guard.secret
    ADD CONSTRAINT secret_pkey PRIMARY KEY (only_row);


CREATE UNIQUE INDEX api_keys_by_name ON delenda.api_keys USING btree (name) WHERE (revoked_at IS NULL);


CREATE INDEX api_keys_by_path ON delenda.api_keys USING btree (path) WHERE (revoked_at IS NULL);


CREATE INDEX console_sessions_by_expiry ON delenda.console_sessions USING btree (expires_at);


CREATE INDEX deliveries_by_due ON delenda.deliveries USING btree (due_at);


CREATE INDEX events_by_hold ON delenda.events USING btree (hold_id) WHERE (hold_id IS NOT NULL);


CREATE INDEX events_by_request ON delenda.events USING btree (request_id);


CREATE INDEX events_to_journal ON delenda.events USING btree (id) WHERE (NOT journaled);


CREATE INDEX holds_in_force ON delenda.holds USING btree (path) WHERE (released_at IS NULL);


CREATE INDEX leases_by_path ON delenda.leases USING btree (path);


CREATE INDEX memory_aliases_by_first ON delenda.memory_aliases USING btree (delenda.memory_key(scope, first_key));


CREATE INDEX memory_citations_by_source ON delenda.memory_citations USING btree (delenda.memory_key(scope, source_key));


CREATE INDEX memory_jobs_dead ON delenda.memory_jobs USING btree (created_at) WHERE (state = 'dead'::text);


CREATE INDEX memory_jobs_to_sweep ON delenda.memory_jobs USING btree (sweep_at) WHERE (state = 'queued'::text);


CREATE INDEX memory_jobs_unfinished ON delenda.memory_jobs USING btree (scope) WHERE (state = ANY (ARRAY['queued'::text, 'parked'::text]));


CREATE INDEX memory_payloads_by_source ON delenda.memory_payloads USING btree (delenda.memory_key(scope, source_key));


CREATE INDEX memory_payloads_by_term ON delenda.memory_payloads USING gin (terms) WITH (gin_pending_list_limit='256');


CREATE INDEX memory_relations_by_other ON delenda.memory_relations USING btree (delenda.memory_key(scope, other));


CREATE INDEX memory_scopes_with_retention ON delenda.memory_scopes USING btree (id) WHERE (retention IS NOT NULL);


CREATE INDEX requests_by_completion ON delenda.requests USING btree (completed_at) WHERE (completed_at IS NOT NULL);


CREATE INDEX requests_by_path ON delenda.requests USING btree (path);


CREATE INDEX requests_to_sweep ON delenda.requests USING btree (sweep_at) WHERE (sweep_at IS NOT NULL);


CREATE INDEX requests_with_work ON delenda.requests USING btree (batch_id) WHERE (sweep_at IS NOT NULL);


CREATE INDEX fences_by_claim ON delenda_guard.fences USING gin (claims) WITH (fastupdate=off) WHERE (claims <> '{}'::uuid[]);


CREATE TRIGGER delenda_07aa1786784f8907_update AFTER UPDATE ON delenda.memory_captured REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_07aa1786784f8907();

ALTER TABLE delenda.memory_captured ENABLE ALWAYS TRIGGER delenda_07aa1786784f8907_update;


CREATE TRIGGER delenda_07aa1786784f8907_write AFTER INSERT ON delenda.memory_captured REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_07aa1786784f8907();

ALTER TABLE delenda.memory_captured ENABLE ALWAYS TRIGGER delenda_07aa1786784f8907_write;


CREATE TRIGGER delenda_2c8308459fdf9e57_update AFTER UPDATE ON delenda.memory_relations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_2c8308459fdf9e57();

ALTER TABLE delenda.memory_relations ENABLE ALWAYS TRIGGER delenda_2c8308459fdf9e57_update;


CREATE TRIGGER delenda_2c8308459fdf9e57_write AFTER INSERT ON delenda.memory_relations REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_2c8308459fdf9e57();

ALTER TABLE delenda.memory_relations ENABLE ALWAYS TRIGGER delenda_2c8308459fdf9e57_write;


CREATE TRIGGER delenda_3a3566ea64d6315c_update AFTER UPDATE ON delenda.memory_vectors REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_3a3566ea64d6315c();

ALTER TABLE delenda.memory_vectors ENABLE ALWAYS TRIGGER delenda_3a3566ea64d6315c_update;


CREATE TRIGGER delenda_3a3566ea64d6315c_write AFTER INSERT ON delenda.memory_vectors REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_3a3566ea64d6315c();

ALTER TABLE delenda.memory_vectors ENABLE ALWAYS TRIGGER delenda_3a3566ea64d6315c_write;


CREATE TRIGGER delenda_5900767e5aae1d02_update AFTER UPDATE ON delenda.memory_sources REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_5900767e5aae1d02();

ALTER TABLE delenda.memory_sources ENABLE ALWAYS TRIGGER delenda_5900767e5aae1d02_update;


CREATE TRIGGER delenda_5900767e5aae1d02_write AFTER INSERT ON delenda.memory_sources REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_5900767e5aae1d02();

ALTER TABLE delenda.memory_sources ENABLE ALWAYS TRIGGER delenda_5900767e5aae1d02_write;


CREATE TRIGGER delenda_7161a46404990950_update AFTER UPDATE ON delenda.memory_citations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_7161a46404990950();

ALTER TABLE delenda.memory_citations ENABLE ALWAYS TRIGGER delenda_7161a46404990950_update;


CREATE TRIGGER delenda_7161a46404990950_write AFTER INSERT ON delenda.memory_citations REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_7161a46404990950();

ALTER TABLE delenda.memory_citations ENABLE ALWAYS TRIGGER delenda_7161a46404990950_write;


CREATE TRIGGER delenda_e7c668297c642ae3_update AFTER UPDATE ON delenda.memory_payloads REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_e7c668297c642ae3();

ALTER TABLE delenda.memory_payloads ENABLE ALWAYS TRIGGER delenda_e7c668297c642ae3_update;


CREATE TRIGGER delenda_e7c668297c642ae3_write AFTER INSERT ON delenda.memory_payloads REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_e7c668297c642ae3();

ALTER TABLE delenda.memory_payloads ENABLE ALWAYS TRIGGER delenda_e7c668297c642ae3_write;


CREATE TRIGGER queue_deliveries AFTER INSERT ON delenda.receipts REFERENCING NEW TABLE AS issued FOR EACH STATEMENT EXECUTE FUNCTION delenda.queue_deliveries();


ALTER TABLE ONLY delenda.console_sessions
    ADD CONSTRAINT console_sessions_key_id_fkey FOREIGN KEY (key_id) REFERENCES delenda.api_keys(id);


ALTER TABLE ONLY delenda.deliveries
    ADD CONSTRAINT deliveries_request_id_run_fkey FOREIGN KEY (request_id, run) REFERENCES delenda.receipts(request_id, run) ON DELETE CASCADE;


ALTER TABLE ONLY delenda.events
    ADD CONSTRAINT events_hold_id_fkey FOREIGN KEY (hold_id) REFERENCES delenda.holds(id);


ALTER TABLE ONLY delenda.events
    ADD CONSTRAINT events_request_id_fkey FOREIGN KEY (request_id) REFERENCES delenda.requests(id);


ALTER TABLE ONLY delenda.notes
    ADD CONSTRAINT notes_request_id_fkey FOREIGN KEY (request_id) REFERENCES delenda.requests(id);


ALTER TABLE ONLY delenda.receipts
    ADD CONSTRAINT receipts_request_id_fkey FOREIGN KEY (request_id) REFERENCES delenda.requests(id);


ALTER TABLE delenda.api_keys ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.application_roles ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.console_sessions ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.events ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.generations ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.holds ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.leases ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_aliases ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_captured ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_citations ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_closed_epochs ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_jobs ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_payloads ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_purges ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_records ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_relations ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_scopes ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_sources ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_tombstones ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_transitions ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.memory_vectors ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.notes ENABLE ROW LEVEL SECURITY;

CREATE POLICY own_roles ON delenda.application_roles FOR SELECT USING ((EXISTS ( SELECT
   FROM pg_roles
  WHERE ((pg_roles.rolname = application_roles.role_name) AND pg_has_role(pg_roles.oid, 'USAGE'::text)))));


CREATE POLICY own_tenant ON delenda.events USING (((EXISTS ( SELECT
   FROM delenda.requests r
  WHERE (r.id = events.request_id))) OR (EXISTS ( SELECT
   FROM delenda.holds h
  WHERE (h.id = events.hold_id)))));


CREATE POLICY own_tenant ON delenda.generations USING (starts_with(path, ( SELECT delenda.visible_path() AS visible_path)));


CREATE POLICY own_tenant ON delenda.holds USING (starts_with(path, ( SELECT delenda.visible_path() AS visible_path)));


CREATE POLICY own_tenant ON delenda.leases USING (starts_with(path, ( SELECT delenda.visible_path() AS visible_path)));


CREATE POLICY own_tenant ON delenda.memory_aliases USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_aliases.scope))));


CREATE POLICY own_tenant ON delenda.memory_captured USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_captured.scope))));


CREATE POLICY own_tenant ON delenda.memory_citations USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_citations.scope))));


CREATE POLICY own_tenant ON delenda.memory_closed_epochs USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_closed_epochs.scope))));


CREATE POLICY own_tenant ON delenda.memory_jobs USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_jobs.scope))));


CREATE POLICY own_tenant ON delenda.memory_payloads USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_payloads.scope))));


CREATE POLICY own_tenant ON delenda.memory_purges USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_purges.scope))));


CREATE POLICY own_tenant ON delenda.memory_records USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_records.scope))));


CREATE POLICY own_tenant ON delenda.memory_relations USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_relations.scope))));


CREATE POLICY own_tenant ON delenda.memory_scopes USING (starts_with(path, ( SELECT delenda.visible_path() AS visible_path)));


CREATE POLICY own_tenant ON delenda.memory_sources USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_sources.scope))));


CREATE POLICY own_tenant ON delenda.memory_tombstones USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_tombstones.scope))));


CREATE POLICY own_tenant ON delenda.memory_transitions USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_transitions.scope))));


CREATE POLICY own_tenant ON delenda.memory_vectors USING ((EXISTS ( SELECT
   FROM delenda.memory_scopes s
  WHERE (s.id = memory_vectors.scope))));


CREATE POLICY own_tenant ON delenda.notes USING ((EXISTS ( SELECT
   FROM delenda.requests r
  WHERE (r.id = notes.request_id))));


CREATE POLICY own_tenant ON delenda.receipts USING ((EXISTS ( SELECT
   FROM delenda.requests r
  WHERE (r.id = receipts.request_id))));


CREATE POLICY own_tenant ON delenda.requests USING (starts_with(path, ( SELECT delenda.visible_path() AS visible_path)));


ALTER TABLE delenda.receipts ENABLE ROW LEVEL SECURITY;

ALTER TABLE delenda.requests ENABLE ROW LEVEL SECURITY;

REVOKE ALL ON FUNCTION delenda.admit(tenant_key text, user_key text, thread_key text, expected bigint, source_keys text[]) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda.grant_application_role(role_name text, tenant_key text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda.queue_deliveries() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda.refuse_if_held(of_path text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.announce_another(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.lock_entry(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.announce(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.constant_secret() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.fence_key(secret bytea, name text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.key_of(name text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.covering(tenant text, member text, thread text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.first_bytes(key bytea) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_07aa1786784f8907() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_2c8308459fdf9e57() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_3a3566ea64d6315c() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_5900767e5aae1d02() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_7161a46404990950() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_e7c668297c642ae3() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.is_fenced(keys bytea[]) FROM PUBLIC;


REVOKE ALL ON PROCEDURE delenda_guard.make_slots() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.refuse() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.retire(name text, keys bytea[], must_commit boolean) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.was_refused(name text) FROM PUBLIC;


--
-- PostgreSQL database dump complete
--
