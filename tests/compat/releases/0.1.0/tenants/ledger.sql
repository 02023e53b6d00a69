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
fa3fb513-3c12-405e-bced-d0600730baad	reader	\\x848490332dc896be6bbb3871fab985daeeeb2aced3e12a51386cf8a890bc9e25	read-only	\N		\N	2026-12-26 21:18:44.372576+00	operator	\N	\N
aafb2c64-4656-41de-be64-7b8e1c49ca26	bound	\\xd5fc4eea08c7170f4dba298c0fd1df3a771df4ce002f7783444f8a5d2b33dbcb	operator	\N	0569ab3bc831549a277afab97b104589/	\\x01a2cf2dd479f00343ecb4faed8e0e4b360af7cee30b41905f3bdffb8ab7668ed0b782976b	2026-12-26 21:18:44.50226+00	operator	\N	\N
9692579f-23c7-41b3-8dfb-f5a153a3d550	courier	\\x39117f2b8fdba28232d05b9d15b0df64767a608ab8da600a6c79fd8f9708dc6e	acknowledger	app		\N	2026-12-26 21:18:44.643118+00	operator	\N	\N
8454db1b-8e46-481b-861f-001fb44289a1	revoked	\\x0c0327954350e53c859eafd9d0ea83b6e232b530d8dbbe2a02ad0f7917ecc60e	host	\N		\N	2026-12-26 21:18:44.731941+00	operator	2026-12-26 21:18:44.949202+00	operator
1368d0e7-93ea-4f2b-8c56-46e5c3f6de02	ended	\\xcf5f6858f26750306c5063428ce0f4c102c2981eef050ba475702eb397008940	host	\N	b1d10205a66aa3cc4b802295d1f6cfea/	\N	2026-12-26 21:18:44.821568+00	operator	2026-12-26 21:18:48.982276+00	\N
\.


COPY delenda.application_roles (role_name, tenant_key) FROM stdin;
\.


COPY delenda.console_sessions (digest, key_id, expires_at) FROM stdin;
\.


COPY delenda.deliveries (request_id, run, queued_at, due_at, attempts) FROM stdin;
a190a4cc-f004-46a7-bb1f-05460270831e	1	2026-12-26 21:18:47.160379+00	\N	0
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	1	2026-12-26 21:18:47.824001+00	\N	0
8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	1	2026-12-26 21:18:48.10185+00	\N	0
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	1	2026-12-26 21:18:48.623528+00	\N	0
6a9c6190-97f3-4ce2-8530-ed801102a841	1	2026-12-26 21:18:48.980953+00	\N	0
c49b7db2-79f6-4058-856f-e87ccfe04ce3	1	2026-12-26 21:18:49.331089+00	\N	0
0e712931-2072-4eeb-8b14-2b1daa8acb32	1	2026-12-26 21:18:49.792303+00	\N	0
a921abee-680f-430f-bab8-733d883fe664	1	2026-12-26 21:18:50.243231+00	\N	0
c49b7db2-79f6-4058-856f-e87ccfe04ce3	2	2026-12-26 21:18:51.651171+00	\N	0
\.


COPY delenda.events (id, request_id, hold_id, run, at, kind, actor, store, sealed_note, journaled) FROM stdin;
1	a190a4cc-f004-46a7-bb1f-05460270831e	\N	1	2026-12-26 21:18:46.305406+00	accepted	operator	\N	\\x01da129885ab259fdc9d1bc6b23abc01e65918b10117da924d8f8000618727b26eb3d457899c67a8dd0d537ad656b5aedd53e8c4	t
2	a190a4cc-f004-46a7-bb1f-05460270831e	\N	1	2026-12-26 21:18:46.840132+00	purge_started	\N	\N	\N	t
3	a190a4cc-f004-46a7-bb1f-05460270831e	\N	1	2026-12-26 21:18:47.168518+00	completed	\N	\N	\N	t
4	2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	\N	1	2026-12-26 21:18:47.314875+00	accepted	operator	\N	\N	t
5	2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	\N	1	2026-12-26 21:18:47.611368+00	purge_started	\N	\N	\N	t
6	2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	\N	1	2026-12-26 21:18:47.829024+00	completed	\N	\N	\N	t
7	8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	\N	1	2026-12-26 21:18:47.842086+00	accepted	operator	\N	\N	t
8	8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	\N	1	2026-12-26 21:18:47.991815+00	purge_started	\N	\N	\N	t
9	8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	\N	1	2026-12-26 21:18:48.103556+00	completed	\N	\N	\N	t
10	4e5c4d01-2f81-4bde-8013-a7d5be60b72a	\N	1	2026-12-26 21:18:48.142061+00	accepted	operator	\N	\N	t
11	4e5c4d01-2f81-4bde-8013-a7d5be60b72a	\N	1	2026-12-26 21:18:48.377591+00	purge_started	\N	\N	\N	t
12	4e5c4d01-2f81-4bde-8013-a7d5be60b72a	\N	1	2026-12-26 21:18:48.635124+00	completed	\N	\N	\N	t
13	6a9c6190-97f3-4ce2-8530-ed801102a841	\N	1	2026-12-26 21:18:48.651426+00	accepted	operator	\N	\N	t
14	6a9c6190-97f3-4ce2-8530-ed801102a841	\N	1	2026-12-26 21:18:48.821658+00	purge_started	\N	\N	\N	t
15	6a9c6190-97f3-4ce2-8530-ed801102a841	\N	1	2026-12-26 21:18:48.984807+00	completed	\N	\N	\N	t
16	c49b7db2-79f6-4058-856f-e87ccfe04ce3	\N	1	2026-12-26 21:18:48.991453+00	accepted	operator	\N	\N	t
17	c49b7db2-79f6-4058-856f-e87ccfe04ce3	\N	1	2026-12-26 21:18:49.1893+00	purge_started	\N	\N	\N	t
18	c49b7db2-79f6-4058-856f-e87ccfe04ce3	\N	1	2026-12-26 21:18:49.333404+00	completed	\N	\N	\N	t
19	0e712931-2072-4eeb-8b14-2b1daa8acb32	\N	1	2026-12-26 21:18:49.390801+00	accepted	operator	\N	\N	t
20	0e712931-2072-4eeb-8b14-2b1daa8acb32	\N	1	2026-12-26 21:18:49.673514+00	purge_started	\N	\N	\N	t
21	0e712931-2072-4eeb-8b14-2b1daa8acb32	\N	1	2026-12-26 21:18:49.793442+00	completed	\N	\N	\N	t
22	0e712931-2072-4eeb-8b14-2b1daa8acb32	\N	1	2026-12-26 21:18:49.793474+00	reopened	\N	\N	\N	t
23	a921abee-680f-430f-bab8-733d883fe664	\N	1	2026-12-26 21:18:49.808666+00	accepted	operator	\N	\N	t
24	a921abee-680f-430f-bab8-733d883fe664	\N	1	2026-12-26 21:18:50.098361+00	purge_started	\N	\N	\N	t
25	a921abee-680f-430f-bab8-733d883fe664	\N	1	2026-12-26 21:18:50.244498+00	completed	\N	\N	\N	t
26	c49b7db2-79f6-4058-856f-e87ccfe04ce3	\N	2	2026-12-26 21:18:51.002712+00	recheck	operator	\N	\N	t
27	c49b7db2-79f6-4058-856f-e87ccfe04ce3	\N	2	2026-12-26 21:18:51.388507+00	purge_started	\N	\N	\N	t
28	c49b7db2-79f6-4058-856f-e87ccfe04ce3	\N	2	2026-12-26 21:18:51.652234+00	completed	\N	\N	\N	t
29	2e6355ea-7cdf-469a-b446-b920d6df7e1f	\N	1	2026-12-26 21:18:51.701178+00	accepted	operator	\N	\N	t
30	2e6355ea-7cdf-469a-b446-b920d6df7e1f	\N	1	2026-12-26 21:18:52.007637+00	cancelled	operator	\N	\N	t
31	8a36c28f-f6a1-448d-8088-aee0031e5ed1	\N	1	2026-12-26 21:18:52.133785+00	accepted	operator	\N	\N	t
32	\N	a65212cb-9e71-4f5b-a6df-7c9868f1fc71	\N	2026-12-26 21:18:52.534796+00	hold_placed	operator	\N	\N	t
33	\N	a65212cb-9e71-4f5b-a6df-7c9868f1fc71	\N	2026-12-26 21:18:52.55271+00	hold_released	operator	\N	\N	t
34	cb36c550-306c-46b7-a698-b54f72d59d36	\N	1	2026-12-26 21:18:52.562249+00	accepted	operator	\N	\N	t
35	\N	6bea1069-886b-4964-b919-3a99e9be57bf	\N	2026-12-26 21:18:53.050129+00	hold_placed	operator	\N	\N	t
36	12d5bbd8-557f-41a3-a1e2-9f971ed3f879	\N	1	2026-12-26 21:18:53.054064+00	accepted	operator	\N	\\x01631fbd0dc254189c126e47d33cae922a29f08a942ac4119277f728068d7ea1c146858bc38310eef80eca859227206ebf	t
37	12d5bbd8-557f-41a3-a1e2-9f971ed3f879	\N	1	2026-12-26 21:18:53.2969+00	held	\N	\N	\N	t
38	a4c0baaa-2ec3-4540-a821-b021b145acfb	\N	1	2026-12-26 21:18:53.437828+00	accepted	operator	\N	\N	t
39	a4c0baaa-2ec3-4540-a821-b021b145acfb	\N	1	2026-12-26 21:18:53.842178+00	purge_started	\N	\N	\N	t
40	a4c0baaa-2ec3-4540-a821-b021b145acfb	\N	1	2026-12-26 21:18:53.926321+00	blocked	\N	app	\\x01fad90eb606e5004aa5cca94d80f56df80b362c33fd0c4684056a6f377179ec27453fb1bee24cd779381eec	t
41	9d580576-1604-4060-a813-afc56f5469c6	\N	1	2026-12-26 21:18:54.178728+00	accepted	operator	\N	\N	f
\.


COPY delenda.generations (path, deletions) FROM stdin;
0569ab3bc831549a277afab97b104589/aa0decbc50aeba128bb27fd2e882fce7/	1
0569ab3bc831549a277afab97b104589/ad4dc8f279005cc76905561816210fbd/27dd4be8d67b069d28310593936c921f/	1
0569ab3bc831549a277afab97b104589/15e46946b7cc8dcda40c9442e212bb05//	1
b1d10205a66aa3cc4b802295d1f6cfea/	1
0569ab3bc831549a277afab97b104589/89e124e1e8518c771a98e2acd7f17ec4/	1
0569ab3bc831549a277afab97b104589/1de396160bbcbd4ea87adf1c72f91285/	1
0569ab3bc831549a277afab97b104589/b3d73f0c50c1c9e5e19398c0e067b535/	1
\.


COPY delenda.holds (id, kind, path, fingerprint, sealed_target, sealed_note, placed_at, placed_by, released_at) FROM stdin;
a65212cb-9e71-4f5b-a6df-7c9868f1fc71	user	0569ab3bc831549a277afab97b104589/6178b047348b9019d8fcf2994f9f453e/	c848b4531303b392a337c606f6aa1e9031806e0df1f9d783ed9eb1c8869f7877	\\x01d078e4065d980b8ec6c065b61d186cb67ce4982aafd23f8b7c6e20e7e455e331d1b86621aafba6f4bfa2d1406f608822ddf15689ab719e4f60b58b04d6ae2c852d1e02	\N	2026-12-26 21:18:52.534451+00	operator	2026-12-26 21:18:52.552664+00
6bea1069-886b-4964-b919-3a99e9be57bf	user	0569ab3bc831549a277afab97b104589/2d6a448e5a7552b1f1217516d32cb1aa/	ea55e43659b5cd85246ec46d52acaa68edec536e6e2163820250c8b94dac3d15	\\x01f116721dc75a3e68f159ea3afaf95fab242cc3429598d08179aabea73a3e69850412952ded8f5550ace7ae24795e4792d497f6d70cdcc8f653763940c9b4297de2695d	\\x0111b653422b23f9834d9a391d56f7bca944b5875bc9b289d63d2648166033cc4f2c85b7a5077e19e06646821e00d7dd4d2a3fb74126bb68f8cf0c	2026-12-26 21:18:53.050077+00	operator	\N
\.


COPY delenda.installation (only_row, id, key_check, stores) FROM stdin;
t	7b035e3e-33a4-4dcf-bce9-9e0fabaa9cc6	\\x13af55e96c519dab07130262898aa4083253ead9ba34c72f0fbabc5de60a0168	{app}
\.


COPY delenda.journal_head (only_row, number, digest) FROM stdin;
t	17	1225efd160400d1fd5754155f27d3c5f6c91ef0ea2e0e6a55b1974444eb1d194
\.


COPY delenda.leases (id, path, expires_at) FROM stdin;
\.


COPY delenda.memory_aliases (scope, source_key, first_key) FROM stdin;
\.


COPY delenda.memory_captured (scope, span_key, refused_key) FROM stdin;
1	\\x59cdfca19d3db0c38490a6503bda85c8fa8cbd7eb871a5ee90c5c9fd669fe363	\N
1	\\x925a2655f9059b24d7186d555c020e5fb2301de8c31bb64cbf8ac534c5c04d94	\N
\.


COPY delenda.memory_citations (scope, number, source_key, own_until) FROM stdin;
1	3	1c35a71aed197f5d7865e9eb679d53ea	\N
\.


COPY delenda.memory_closed_epochs (scope, epoch, last_number) FROM stdin;
\.


COPY delenda.memory_jobs (id, scope, source_key, alias_keys, content_key, generation, epoch, created_at, state, attempts, error_code, sweep_at) FROM stdin;
3ea92b71-0d5f-49f2-83bf-1d6c911c9ca4	1	f68a134ebc0fe639bdbb2a04d80e58fb	{}	\\x0925b0dfd06f5621356f0d6fc24c842b2807c7c041829f2cfabf38685de67277	0	1	2026-12-26 21:18:45.980789+00	done	1	\N	2026-12-26 21:18:48.977527+00
1b3dde86-af8a-461f-afd6-4ae6785ce729	1	ffb54f2ba18ecf363b0c8aee0cead8d4	{}	\\x30f7a2ea6187d9c51dfd6ce77359844d31af90e953198733f2cf9b874f57e638	0	1	2026-12-26 21:18:46.019642+00	done	1	\N	2026-12-26 21:18:49.01337+00
cc89fd98-5366-4e80-93c0-636309cbf433	1	8270ad26311c8ec7c2b88bf5ef00c7d4	{}	\\xe6628f650d69381159019dfd67aacd72f7339fae854f18f94dab0701331e5242	0	1	2026-12-26 21:18:54.23304+00	queued	0	\N	2026-12-26 21:18:57.226244+00
\.


COPY delenda.memory_payloads (scope, number, id, created_at, generation, likeness, epoch, span_start, span_end, recallable, state, origin, source_key, sealed_refs, signature, terms, content) FROM stdin;
1	1	523951e0-b883-4ec8-af0e-3ad7b499864e	2026-12-26 21:18:43.206562+00	0	-1727079969583390648	1	\N	\N	t	active	observed	14f8afad070592c101671de6db1eaadb	\\x015c896009ea60c2508b21c41c0c2b121fc35572ca44f308e0408bd8884301cc5b04b2eb12ad6c	\\xab3519039281d43e1f5b1e574a2af93785f0fa56fa645d51d5d1fd771643b49a	{1:1,1:take,1:tea}	Takes tea at 1
3	1	4ec063e5-7082-41d5-9566-ca61b88e873b	2026-12-26 21:18:43.384785+00	0	818908456945850122	1	\N	\N	t	active	observed	d9ad5e6dfb9ad58c4fa9edf6f693c61e	\\x011669619b11c82e6c921b50ac5eefc0fba5a22c515b7db0b4f7575b565d4035bf36400257c8f4	\\xe15af9885fef5159dec52c072b2b78b315adba0675b3a87d28601b7dc2b662bd	{3:5,3:take,3:tea}	Takes tea at 5
6	2	c36c8e2a-0c99-41e7-84ec-ccde5dc3e1a4	2026-12-26 21:18:43.567825+00	0	-3183473721771400697	1	\N	\N	t	active	observed	28a2f8af48d86f261d8347a3426d5cdf	\\x01f9802235e1b6b27cba30305acc1d9fef03f6d26db5e7890e0c870ea9cbe5f4fa3d5e1d17bdff	\\xdab2dc53313f4ff9c3f4dd12986fe83e2cccb1d83f107aaa7496aa4d8dd5fefb	{6:9,6:take,6:tea}	Takes tea at 9
12	1	f9bb8b9f-098d-4dec-ba58-ee848a7f0731	2026-12-26 21:18:43.869677+00	0	1439573899579251497	1	\N	\N	t	active	observed	f7abbd68af98b64a8a835eb9430010e8	\\x01d925507cb47fe5dadb0fe7694ceaa81f552941f2f0c7ad0de1fa142f86c5a12faca1d70d7c190c	\\xea6ac6b706569f8490ea5ac5a3993b1a1b5a8f226518f21e02cb5bd8595925f8	{12:15,12:take,12:tea}	Takes tea at 15
13	1	357b27d2-42f1-4f14-9314-62a45ad306ed	2026-12-26 21:18:43.972454+00	0	7514161524274223733	1	\N	\N	t	active	observed	0b608dcba5e56e438165c4250bcc2925	\\x011a10a8e559473ff6c742ff86ec263adcb17faa92b9dc281a40e340886ed637338fccebd9c73587	\\xed98c6a411356eb9a3de2eb2c31ce4be477eb7280204e60058e8c9888c67145d	{13:16,13:take,13:tea}	Takes tea at 16
14	1	5673995e-596c-40f2-a6a7-ce706058e6dd	2026-12-26 21:18:44.014079+00	0	2749617493588160966	1	\N	\N	t	active	observed	0407ae1d8bf468f46f31e496c9ca6e7e	\\x01d70ddfcb2d6f2a66ac1239c22ad20d9f06b3f2431144934e40fa434b65fd2235a7ba82ab368ed5	\\xda877f098d628665299a9854a847783ce39e3b710cf4779951405467cf225605	{14:17,14:take,14:tea}	Takes tea at 17
15	1	5a908e48-aee5-4a64-b4c5-f90c440f376d	2026-12-26 21:18:44.118608+00	0	-8110924529058250218	1	\N	\N	t	active	observed	b91b6faf8381d4b2e714590f7858854b	\\x01cdb6a0aa1d60e270d0e98fcdc18993a7e6053830de2e6939005b3811adec874f75094bf455839d	\\xc731e2cdee7f0e60ff737927f56eeb20016535e704e90e07b7fd626f44460371	{15:18,15:take,15:tea}	Takes tea at 18
17	1	6c870d86-26da-4e5e-a0b3-b3e36df172bc	2026-12-26 21:18:44.263134+00	0	-1318960839045183437	1	\N	\N	t	active	observed	1e085adb907d0ac02135a0d5aa037369	\\x0116edea8d07245254979cb1d36c023e10af3549c49d6bed6ff81d5d6b102a1282d3b725a70db44e	\\xbe10de46d5d7221a565d7b39aea6b341ce95017b1ea151d16ca2d76541ef9ca1	{17:20,17:take,17:tea}	Takes tea at 20
1	3	df5de64a-2bfa-4a3b-bff0-487e2417b2b7	2026-12-26 21:18:45.86828+00	0	-6062395612806142089	1	\N	\N	t	active	observed	7d2f41dce66f12c4cb2ccb1f724ea1a8	\\x012d0c3206f1d03c7d224e58160b03c013260d65c2f95c9487bc47e562968ce02c13cc07dcb97865455b9b2e3af50d3136304cf64c	\\xef926ec890cb73ecbfc8de1522cf783f4472894a0c6ba6bed8f2d6e0b8be313d	{1:live,1:lyon}	Lives in Lyon
1	2	7d84a8c4-b065-49e0-b154-fe2a56e10df3	2026-12-26 21:18:45.841935+00	0	-5899076117995845632	1	\N	\N	t	superseded	observed	1c35a71aed197f5d7865e9eb679d53ea	\\x016e136eee007ba661ccf6b9b14cc02759013e07dbde27049cceb183adf5ec1da695787bda8b0b1c60dfa5	\\x59d203529a2c6d4e1bec35d01dd82ff12aac38871a4cb8178abeff18b2b99235	{1:live,1:pari}	Lives in Paris
1	6	46053c5a-31c5-45a2-b568-fa4527ec864f	2026-12-26 21:18:46.167027+00	0	5512014465129249806	1	0	20	t	active	observed	f68a134ebc0fe639bdbb2a04d80e58fb	\\x0174f0f3600dca35476716a8a12c7536da4203d671284eb60d1da441fc593b49f39eede03c9ecc97036f	\\xc7672f3525efd17c49da0030b47aff8502270c075789c0bcd824db6aeb55b977	{1:bee,1:keep,1:lyon}	I keep bees in Lyon.
1	7	6aefc991-3488-40e4-ab91-83e324b74444	2026-12-26 21:18:46.199755+00	0	-7797992628274294880	1	0	17	t	active	user	ffb54f2ba18ecf363b0c8aee0cead8d4	\\x01ca2aa72b2ee3e7fae17bbc57fd8e20ff6efcf25bc6b1d65cd838c353facb68f6af8f8c7b1c438f453cae0a87da5d5c53aeb9412dc324be8f29d6f09f79b7154799a637220a474190	\\x80669f564fb3c331ed91c8a8f2432c46fe175b27e57029549fc1d0cbdbbe0fbe	{1:row,1:sunday}	I row on Sundays.
1	8	9eb46a8c-d8ea-41ee-81d2-5de723145b1b	2026-12-26 21:18:46.199755+00	0	2771957215331749168	1	19	35	t	active	assistant	ffb54f2ba18ecf363b0c8aee0cead8d4	\\x01b46c7eda95a6ee36002c686823238053bb74d3dcbbed7b8aa108c588e2b706d843d3c4cddf780fc22faeeff034be021bb7ef9cc656db3483227b5b9ae99d5f314526f48d9bbec144	\\xcc4798c74e08845ef56a3eb6e2545e037bfb4da6b4cd6b2b4965faea5573eb7e	{1:enjoy,1:river}	Enjoy the river.
\.


COPY delenda.memory_purges (scope, operation_key, reason_code, records, sources, source_refs, relations) FROM stdin;
5	\\x273689116eea115a88e912e9139b0636140735e3a67564634f97a21832f1c1ae	scope_payload_purged	1	0	1	0
\.


COPY delenda.memory_records (scope, number, id, created_at, epoch, first_state) FROM stdin;
1	1	523951e0-b883-4ec8-af0e-3ad7b499864e	2026-12-26 21:18:43.206562+00	1	active
2	1	c338d876-4913-44ce-883c-06ed27e93872	2026-12-26 21:18:43.331271+00	1	active
3	1	4ec063e5-7082-41d5-9566-ca61b88e873b	2026-12-26 21:18:43.384785+00	1	active
4	1	8888d90e-f7c2-4f25-afe3-7112063b3f40	2026-12-26 21:18:43.462076+00	1	active
5	1	2b59263d-8f49-40d4-b4df-21a3841994c3	2026-12-26 21:18:43.515714+00	1	active
6	1	eb7934c5-f25a-4b7f-bfe0-feb691545eb0	2026-12-26 21:18:43.545892+00	1	active
6	2	c36c8e2a-0c99-41e7-84ec-ccde5dc3e1a4	2026-12-26 21:18:43.567825+00	1	active
7	1	d4ff13a5-0eea-40b3-b725-bbebccf32897	2026-12-26 21:18:43.587016+00	1	active
8	1	7a3672e4-4ec0-4294-94ab-52a327046fbc	2026-12-26 21:18:43.609299+00	1	active
9	1	8eb02be4-8642-4371-b21d-c16f5dd54fb3	2026-12-26 21:18:43.631097+00	1	active
10	1	c06f054f-dbfa-4f4c-8379-05ceb1d826e1	2026-12-26 21:18:43.726775+00	1	active
11	1	c677dabe-ebbb-41d1-a6f8-084b6d43febb	2026-12-26 21:18:43.786386+00	1	active
12	1	f9bb8b9f-098d-4dec-ba58-ee848a7f0731	2026-12-26 21:18:43.869677+00	1	active
13	1	357b27d2-42f1-4f14-9314-62a45ad306ed	2026-12-26 21:18:43.972454+00	1	active
14	1	5673995e-596c-40f2-a6a7-ce706058e6dd	2026-12-26 21:18:44.014079+00	1	active
15	1	5a908e48-aee5-4a64-b4c5-f90c440f376d	2026-12-26 21:18:44.118608+00	1	active
16	1	7afa761c-b960-49a1-a606-638b9e174480	2026-12-26 21:18:44.173349+00	1	active
17	1	6c870d86-26da-4e5e-a0b3-b3e36df172bc	2026-12-26 21:18:44.263134+00	1	active
1	2	7d84a8c4-b065-49e0-b154-fe2a56e10df3	2026-12-26 21:18:45.841935+00	1	active
1	3	df5de64a-2bfa-4a3b-bff0-487e2417b2b7	2026-12-26 21:18:45.86828+00	1	active
1	4	fa644f6f-8770-4bcf-b9e7-55c0c8257e01	2026-12-26 21:18:45.925718+00	1	active
1	6	46053c5a-31c5-45a2-b568-fa4527ec864f	2026-12-26 21:18:46.167027+00	1	active
1	7	6aefc991-3488-40e4-ab91-83e324b74444	2026-12-26 21:18:46.199755+00	1	active
1	8	9eb46a8c-d8ea-41ee-81d2-5de723145b1b	2026-12-26 21:18:46.199755+00	1	active
\.


COPY delenda.memory_relations (scope, number, other, kind) FROM stdin;
1	3	2	supersedes
\.


COPY delenda.memory_scopes (id, path, epoch, written, forgotten, chain_head, has_aliases, retention) FROM stdin;
3	98c92f3117f504906c6675c44c3c1149/aa0decbc50aeba128bb27fd2e882fce7/442dae61681d947dd9651af8969d4850/	1	1	0	\\x	f	\N
12	0569ab3bc831549a277afab97b104589/698b2a0574d39914056ee12ed0e6bf3f/16ef46b3783b24e7b85700357f6c9071/	1	1	0	\\x	f	\N
13	0569ab3bc831549a277afab97b104589/5e26e343877952d73ba756dbe331b5ab/d5c1372be501ccb31ceb237b32fddacf/	1	1	0	\\x	f	\N
14	0569ab3bc831549a277afab97b104589/55cc5c6915eb3a24e86dde96d451dad5/cae0fe435cb4c5f898208672579c037e/	1	1	0	\\x	f	\N
15	0569ab3bc831549a277afab97b104589/2d6a448e5a7552b1f1217516d32cb1aa/1139621cd0bbafdcda30f843f60af859/	1	1	0	\\x	f	\N
17	0569ab3bc831549a277afab97b104589/30777772fcf337597d023032d1a8b68b/6189f01b395193b4fc24c3423752a98e/	1	1	0	\\x	f	\N
5	0569ab3bc831549a277afab97b104589/ad4dc8f279005cc76905561816210fbd/dd11ec5a06e822139dbd732f3265bd20/	1	1	1	\\xd072b7c818e81eacc5eb927f84b73a2d9b4bca8dbdd0512d65ee67df9658fb10	f	\N
2	0569ab3bc831549a277afab97b104589/aa0decbc50aeba128bb27fd2e882fce7/a17256d881a1005322c73470e7ef95fc/	1	1	1	\\x4ed03aacf60d2c008b17e4312128a64e7841e517327ba20140e29f08c6e4e8a3	f	\N
4	0569ab3bc831549a277afab97b104589/ad4dc8f279005cc76905561816210fbd/27dd4be8d67b069d28310593936c921f/	1	1	1	\\xd49462fccc6b9e33e999b614c70f8af280a0037add4007b256150f89f6a1bf03	f	\N
6	0569ab3bc831549a277afab97b104589/0c7e936e34e04849aa501cc1f7291c1c/a81f1e40a12083176f32aed628b683d0/	1	2	1	\\xe6321ef10bc5c20b83bbc918c1285a441a8a2f7bdcc8fd87626f5d364f520472	f	\N
7	0569ab3bc831549a277afab97b104589/15e46946b7cc8dcda40c9442e212bb05//	1	1	1	\\x661a5dffe2fcc6470629b50a49c55ff84b3ec6d565ce3b21774482012af190ea	f	\N
8	b1d10205a66aa3cc4b802295d1f6cfea/3c26db69f1f7747c856289a97566579b/2a612c9c943e5aea63718b8fd6a3cd9d/	1	1	1	\\x361ef8934e6e9d39677b1d09fe1b7259de2b8922398a17a32675f0e0d61cf580	f	\N
10	0569ab3bc831549a277afab97b104589/89e124e1e8518c771a98e2acd7f17ec4/74e91ea55755301f9f3deb048f2668f8/	1	1	1	\\xf715cb2383f554aca42b21f7ee2d908dc3d3b89d17cff7f6362affa2a22fd396	f	\N
9	0569ab3bc831549a277afab97b104589/1de396160bbcbd4ea87adf1c72f91285/845695edeb1a547a6d4259c2399090ed/	1	1	1	\\x08101b234151cfdf9ad4b18ec0a23c88b9f229e78134c48aaae38d3b07a93e18	f	\N
11	0569ab3bc831549a277afab97b104589/b3d73f0c50c1c9e5e19398c0e067b535/ced4766c1a7200c7d53298a8f48ad7a9/	1	1	1	\\xed419963a253898ac03d56a526114a5555178e90ded56bef2edc40c079f39256	f	\N
16	0569ab3bc831549a277afab97b104589/1a3b602dda63d8f67c09b3288403fc98/34dc46ca1fcd6c75e62b07d02c879be7/	1	1	1	\\xf915263157a9a2624807c6887d4c1febb54ea9edc720ac2b0e64e54757dfc3ed	f	\N
1	0569ab3bc831549a277afab97b104589/6178b047348b9019d8fcf2994f9f453e/2a8dfa80cf3cd11a13e871f76e2e116f/	1	8	2	\\x6ff8d964579e151089ac29e3de1d93eeb9d7983ea2359f26ac2afbbc5fafbb62	f	\N
\.


COPY delenda.memory_sources (scope, source_key, sealed_id, spans) FROM stdin;
1	f68a134ebc0fe639bdbb2a04d80e58fb	\\x015baf31014e1908172447e4bee9539c4c8f22da2c54085caf32410781495657c09fb4f81377	[["observed", "I keep bees in Lyon."]]
1	ffb54f2ba18ecf363b0c8aee0cead8d4	\\x015c5eb5c22bf293dff6d04e39c3bba282ca3ea7d461f5a16236f3e639528d5406cb37bc6b33c920bc37b26b03bf9dfd6117abbef12e7f734040ec31839daf6e14e5ad34d5	[["user", "I row on Sundays."], ["assistant", "Enjoy the river."]]
1	8270ad26311c8ec7c2b88bf5ef00c7d4	\\x018177d99a2ae99eb01ffde8b5ec61b3dbc17aee13bd16566b0b2799166278f5c5df97a95ae0b85c7bd879b972bacc03de7b8cc1e2430b30ce4dbcba479de84aced5521280	[["observed", "I play the oboe."]]
\.


COPY delenda.memory_tombstones (scope, total, at, numbers, reason_code, hash) FROM stdin;
1	1	2026-12-26 21:18:45.936548+00	{[4,5)}	forgotten	\\x6f499fc5b7209f0c6890e03a63224f7fec29900b3721ebcd30a71efaa3ccc07f
1	2	2026-12-26 21:18:45.956116+00	{[5,6)}	erased	\\x6ff8d964579e151089ac29e3de1d93eeb9d7983ea2359f26ac2afbbc5fafbb62
5	1	2026-12-26 21:18:46.243269+00	{[1,2)}	scope_payload_purged	\\xd072b7c818e81eacc5eb927f84b73a2d9b4bca8dbdd0512d65ee67df9658fb10
2	1	2026-12-26 21:18:46.903896+00	{[1,2)}	deletion_request	\\x4ed03aacf60d2c008b17e4312128a64e7841e517327ba20140e29f08c6e4e8a3
4	1	2026-12-26 21:18:47.639421+00	{[1,2)}	deletion_request	\\xd49462fccc6b9e33e999b614c70f8af280a0037add4007b256150f89f6a1bf03
6	1	2026-12-26 21:18:48.044916+00	{[1,2)}	source_deleted	\\xe6321ef10bc5c20b83bbc918c1285a441a8a2f7bdcc8fd87626f5d364f520472
7	1	2026-12-26 21:18:48.406413+00	{[1,2)}	deletion_request	\\x661a5dffe2fcc6470629b50a49c55ff84b3ec6d565ce3b21774482012af190ea
8	1	2026-12-26 21:18:48.839828+00	{[1,2)}	deletion_request	\\x361ef8934e6e9d39677b1d09fe1b7259de2b8922398a17a32675f0e0d61cf580
10	1	2026-12-26 21:18:49.207735+00	{[1,2)}	deletion_request	\\xf715cb2383f554aca42b21f7ee2d908dc3d3b89d17cff7f6362affa2a22fd396
9	1	2026-12-26 21:18:49.686964+00	{[1,2)}	deletion_request	\\x08101b234151cfdf9ad4b18ec0a23c88b9f229e78134c48aaae38d3b07a93e18
11	1	2026-12-26 21:18:50.130587+00	{[1,2)}	deletion_request	\\xed419963a253898ac03d56a526114a5555178e90ded56bef2edc40c079f39256
16	1	2026-12-26 21:18:53.865812+00	{[1,2)}	deletion_request	\\xf915263157a9a2624807c6887d4c1febb54ea9edc720ac2b0e64e54757dfc3ed
\.


COPY delenda.memory_transitions (scope, number, id, at, state) FROM stdin;
1	2	1	2026-12-26 21:18:45.92207+00	superseded
\.


COPY delenda.memory_vectors (scope, number, embedding) FROM stdin;
1	3	{0.9950372,0.09950372,0}
\.


COPY delenda.migrations (version, name, applied_at) FROM stdin;
1	001_requests	2026-12-26 21:18:41.523902+00
2	002_memory	2026-12-26 21:18:41.523902+00
3	003_forgetting	2026-12-26 21:18:41.523902+00
4	004_tenancy	2026-12-26 21:18:41.523902+00
5	005_access	2026-12-26 21:18:41.523902+00
6	006_deliveries	2026-12-26 21:18:41.523902+00
7	007_journal	2026-12-26 21:18:41.523902+00
\.


COPY delenda.notes (request_id, store, name, digest, sealed) FROM stdin;
a190a4cc-f004-46a7-bb1f-05460270831e	app	keys 63195c33b128d287	\\xa022cd6559942766c3a14d58a879dbdb13b7093409e2874c50346ce162837cd0	\\x016616b0895612487477eb437d6463f8a1635f124d4f11bcad93f667e546c034b34ca8d2ff510d8b531c22621a90275a9f6a1a45bb
a190a4cc-f004-46a7-bb1f-05460270831e	app	keys 56ae188b7015167f	\\x7fb59ac690e3acbe5a40b451d8303bb70ddd3e2dde9d5ac200663e0f729acdf3	\\x016afc6d64e53a6db92779c545b489d4da93a6be4a586786d8c71e0b700332fab99f7488c22ef127a97595f771e10f79254509fbe5
a190a4cc-f004-46a7-bb1f-05460270831e	app	keys 9357eb920b4f64fd	\\x1e62a92943ff492395d910537ab103286de4cafcb362b1accdd8ccf26a092bd4	\\x01828831bc56fc59f0ffaffbe83f6d39ec3738ec9c9ba7b710edfcc50d77ccd8306e9019c04c4819440de934005f8043722193
a190a4cc-f004-46a7-bb1f-05460270831e	app	keys ea39a8c550dfddbe	\\xf7a59a8e97438b126ecfcaac0c9e4ba3fa488aeb8a0f7b3fc7cc1fe7dd43af1d	\\x014bf60e76ba1afe7d78dd934ccbf105ca559414fcde049dda9634225eca9a582992e4d0bc3323e3f3855a930ab0eadcf60e79
a190a4cc-f004-46a7-bb1f-05460270831e	app	keys 7ccd185acaba1384	\\xa3570d589c8f95e3298acc4741a8b3b12f6fc275d1cbdd5cd7aa49ae809eac6e	\\x01d077c80114a00bf4a3fca2d13a07bbe56aadd8148f3c3dfb1296b6c7083b114cbdcd8ec362283b1038aeaf8ce942ecf60d83d284
a190a4cc-f004-46a7-bb1f-05460270831e	app	keys 09029963d06348d6	\\xa550676a0cb682e6288f20cbf81df70b587f585604bca9291a1f88d852aec7e9	\\x017718df1ebbc54a6e7f9b0b68006632f3112df48e6644e185f99878c88d3cedd2779922c7a85d3b96cf65b4b758fb0e19dc09093e960a7eb4cd859201f4736eeb19b9b49da082cebd38c7fda100c273ff79a2
a190a4cc-f004-46a7-bb1f-05460270831e	app	keys 0663762736213bcc	\\x0a3bef0bfe76a5da4e541587eeba657c8465ed69722567cd0c0df3f575ae7892	\\x01a1fe95a8e528b6ba4080bd01af9d41eb40aeb4457ad9a006e39cd5186bd64c60616928f383491ff9f17eb52b78ea435bae53e98ef9f25484c10e600506d5fdc99fc62677090672bd3a253164ec9dbacf16a795f7914f4f8b83db1f6003ad82abe028678acd3666fc4c5c0d6a029f1d80359de039c722cbe3
a190a4cc-f004-46a7-bb1f-05460270831e	app	keys a89d4ebacc580708	\\x0f4d55fdfb4a177bef4c58b70ee5b472bfa3a1018a640c950ae0bb5765337e3a	\\x013e4a76eebc72e6adce90f9924c9b5815220cfd45f54475a269682a49268ccaa7747d6a51146a903993f644261239059bf38f
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	app	keys 63195c33b128d287	\\xf531519ca0faa29e7fff97b37570645bc3a79c3b725825ae44e48e8b8f7bbdec	\\x01f2c70b7b262d97be93c092239caeeaf227d18b68650d3ef2b048d285d1b7ceb9492e5b63c757a6f4c03de31b57d242bc19230169
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	app	keys 56ae188b7015167f	\\xe826b1e1c14abe66e21c95400e130072a6551c8d0b57f4985feecdd8f06a24d9	\\x0128bda77a7c74284bd8bf7234e48ba02cc647347eda3bf83588e47b7d150d101fc69cf0a8d571848c4fc591e95a7ccff3000c3453
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	app	keys 7ccd185acaba1384	\\x1bdc1eb90549ee4b6788d4989854e7030c57705e93414314c40e3b988fc3e308	\\x01b30bb1bd8db0e8b917ea13fea1c027589063fcc30b17596d8529a68aede6331fcfc58cdd5343cdbfc8af25f0e56e4495b1612769
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	app	keys 09029963d06348d6	\\x1dc053f0be30d0604dc33ed9ad2c001900475a232fc76e72542c42d013d756ce	\\x01e4c8034f7c6ca6ab27ec274d3e79387761b7ef5fffe3c28ad5127f8557c968bd72bdc0fe16ffcbc6d6f5e80f5ac65bdb6231e000a7ca39a2dadc15278a39d4c426163e8bb5197fd8343e6752
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	app	keys 0663762736213bcc	\\x986fbe08fb92468661156c9479f42a29c3fd2d202568ebfa0442c4da4d391e70	\\x01a3253ac5f792aaee7a6c29e65fcd8554a325decba19c01ecd975643144dacc0253e820b66d436ca78b66b0ebb0289c8d94bb7be5bd0cfd289e68b59b0872ff5b59dff78ac45976430d7c7f80dae75e70c2e00df3acde965888dc26f126779faf18a639c106c545a9cef0a7ca4f73d05e46ee2bced45d7126
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	app	keys a89d4ebacc580708	\\xc918ef5b941bf82fe67b41ca25e88073e7384f666f1b0045f3cece7c20e23ee4	\\x014416c1fc661b1889b0e1665dd6fb72864a7d5b91b13af7e701b1e8e225660e25575b7d691687959e2cafd6d80fd70274fa27
8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	app	keys 56ae188b7015167f	\\x0cf55fcb8512c48408c968712261be16f61911aec6b8c75617e9337c57765084	\\x01bc9a6e71cc1e303bb5f8e2267779cbcb2bb0dfd8659457c1fb115abeebcbc770cc452d3139df1296c60d2e936356fc31479cf6a317ec4d909fe35a4b7dfe
8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	app	keys a89d4ebacc580708	\\xdd5546165fd50207400082091848b0ca1539efb33de770a095ddd705253f5692	\\x01f61d2f304ab7bbe3c2da11fa033a7e92a98aed47710734abd423af27915cb4f1a1f987ee9f7597994fcdfe89bbc771e5620f
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	app	keys 63195c33b128d287	\\x9a6eb9209e4ba3dfba6e0ffd8614847a49f1a23ea1e93b43fc3c16ce0e4111fe	\\x015a4530e9b8c8a57b814256ca9b797c59a0caa10a0e2825863e589efad3ad459ec6ac12b65f5d50df51175475253a64ec
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	app	keys 56ae188b7015167f	\\x0f7e07a8ec78a1fd108a09f61a222a9fd911c4249de5c6897834a4850aaf31c6	\\x0137c620d537824cc53ba19e89f28f4a2251087aef4f16236120c495a725a3ad592a27ce0b04aefd0d1735a3d2ffe2e023
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	app	keys 9357eb920b4f64fd	\\x7d59385327aba07747653b69b00bc68c29e83c1cabf724e2a2f70e37eb38b82b	\\x011d7e392c6089eea08eb01e8bc278821a3d07fa7f1152261e16b6149a6b8fd90328d827f8073010c692da377a3d41b8264053dcf6
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	app	keys ea39a8c550dfddbe	\\xad98f5aac45a05b47d0e33ea56720a3d45c1781d96ce81f65b716282e5000e55	\\x01d0dc368fde8eade299961e9be911637a14a286ab69228ff760c17935983fb73f9aee4dd878ae07f3338e26b65043f7c9360fff4a
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	app	keys 7ccd185acaba1384	\\xf47e87cb8b6c96513abc92e9b2060040752981f6752b0463464970e45dd60d57	\\x016025c295eb2625022b13ff40021a108b175878d34173c35b5f64cc299b051709782772aaf582179c5ff14f1c9f97c717
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	app	keys 0663762736213bcc	\\xa9174cdaeafe60c4534a733f9972788eb3806ff08a4a7944676978ea50b11d99	\\x01935893ac886a7d13038f5a54e0e2c435d32f2a2beb3570e562efdb6c980e0ad3d990699a91af488e03f12bf1ee61468d7144aeb88ff9a00b52dbfc0f15059fa24e35de2418a7759e3356465540054bfee98f1ccb55820554daa4c4498f4e57153e21aaafcde478082981e5f2390e885c7abc352a3e7f11d1
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	app	keys a89d4ebacc580708	\\x169279ace6d895860e9a1a17cbf44a1d75810aabe3c16cd0bb25776c6704e024	\\x01de46d90b46e84517d02fb5b822541e5248e0d4496f0bd6e71e1653f7e300747f3c7bad7dc08389b4991a6f9d96a21d98d16444a6
6a9c6190-97f3-4ce2-8530-ed801102a841	app	keys 63195c33b128d287	\\x60729b555e8a9f15aad7f2472351ab1c807f03279981bf71ac2f2db32f10bb48	\\x01b8041ee3f95aabeb6a4a72a0fed1a5e333ff7b28e86b36b4e4718d23a33208b1414253796ac1ca62076dde10e89e0b1f2adeb9a2a914
6a9c6190-97f3-4ce2-8530-ed801102a841	app	keys 56ae188b7015167f	\\x1d9f8b1116474059dae34b6f302e7bacf0e53c9e0b77aa3e0439f5df49677256	\\x01deb9c104ff51c64fbe5b5a1541cc0f4074588ab86e2f5a351d7a03b26dfd04a3ac9e3819a0c6399ea13d288ce137e8bec11ced7eae5c
6a9c6190-97f3-4ce2-8530-ed801102a841	app	keys 9357eb920b4f64fd	\\x5f58b9a20c23e1a04a6b58e2a7190420544edbf48e521f9b63a60916e0e68539	\\x01cdd90e432a3ae4f2280a32cd2cec58f24b81ef6761b835c98a20796867dcc023879dd28d1b1dac6dbd760e3efe64c919f6c9eeb8
6a9c6190-97f3-4ce2-8530-ed801102a841	app	keys ea39a8c550dfddbe	\\x6c649e7b3dcb1800e5e8199d9415efd41e52efa2d4af9a2d88ce9d05666d4c3d	\\x01542f829bfc7778be2dc76a4cfc7336b4d789a5a0e0601d811c348cda2ebfe1b24ea1ccfb7da6b735999f29b85e6b82832e6a24ff
6a9c6190-97f3-4ce2-8530-ed801102a841	app	keys 7ccd185acaba1384	\\x541a4d58ab1aef019214ea8fba5c4da2a9880e0eaefdcc059032665b7958ac76	\\x011a3e898e9d40dab1f0063e648d00bf60edef00012b08963e0d187c61137e4d612307df55c2724a4cf1285dae767fa270ba73cafa8943
6a9c6190-97f3-4ce2-8530-ed801102a841	app	keys 09029963d06348d6	\\x9758e3623ac3f46a48339ef65b680873feb6bf782d2d73987c2a6d2675f9179a	\\x01dd38b9f3823b7834a92b886856f26e9576c82580a7bf5a0ee58bd693263cb2b59df0de9288572fcfbbc1667b598749f64e09a4035b4025c795dc856f98b2164b1d675005eb24008eca1871700fbc
6a9c6190-97f3-4ce2-8530-ed801102a841	app	keys 0663762736213bcc	\\xf970670168dd7d410dbdf7eae2ad610f53ba91ce8359ea3c2511ce6a409c48ff	\\x014211cacaf036e91e6b7c86f976feb27797b39086630a1142bd27f1d9bbbb317e9e113ee18eed6ad7d59df278a39708215c3d88dbfa56dbeed309ec3beccb96dd341c80f1e6e9a77f1d63e02055b372643a50cbf0383a715bb8a5a1b2f804c99b314ce144ee11263804784e9bfa4e4c319536bcadfabc4555
6a9c6190-97f3-4ce2-8530-ed801102a841	app	keys a89d4ebacc580708	\\xfbad19e005caf516410dda4f9705940157b2db23945345b19025a5562be06f98	\\x01bc5460a406d967ef936c277168cf73a9eb2266d4e1ecdcc2275e0df8aab0e2f390bb930ba33950bca90b8c53e101924510b029e8
c49b7db2-79f6-4058-856f-e87ccfe04ce3	app	keys 63195c33b128d287	\\xf07a80a4e59e70f25748ce4b6f69c9bd29e20990c264b9a3b30874f437db707f	\\x01e77f601d84cdfdb2f6a9a4b8d49a3dff37796d83b1852a388685ca7cf63044e058dec773da0197680c93e2601d972b16c1e21f6c9329
c49b7db2-79f6-4058-856f-e87ccfe04ce3	app	keys 56ae188b7015167f	\\x87282e5e9859913f858a9054a384167ca5f69282382e666a0101ef15d2669f2e	\\x01a8e13ba684593bfd03b93e4988d872ce30d8c201c1e509206033e43974a072ab2db419b88a216dd6a73f794bc07bf5889754ef5dd301
c49b7db2-79f6-4058-856f-e87ccfe04ce3	app	keys 9357eb920b4f64fd	\\x0dc7917f3844e7756baec787b6164cc82cc8782bb24cf7f7873d87f2fd8ad394	\\x016ca0c64d311d05d936b152605d2490459ac68a5ae066f20acc72fbb41865d7ebf10c2cef0359076f0069247039e401f0062b4e10
c49b7db2-79f6-4058-856f-e87ccfe04ce3	app	keys ea39a8c550dfddbe	\\xfa9d90ae38fa20b7db6b414d9fd0813c2f1e327149fb6b0fc6458a62e782154c	\\x013424042c73f81a95ce3f5b78568f5490573eb854f94ee0b4820c4497adcb6089c9ce9b472050be16e788775bbb5157f7c64f8392
c49b7db2-79f6-4058-856f-e87ccfe04ce3	app	keys 7ccd185acaba1384	\\xcd035732f42701a42ada6dfb37f24154f0469d451e32d91591c92b8db3a1d6bf	\\x01ba05f7deb969199fea5edc4f6b1fb9a9011e901210dee08405fa8555e232d47cab2de983c28519852add5e54518dae47fa3e1906fe49
c49b7db2-79f6-4058-856f-e87ccfe04ce3	app	keys 09029963d06348d6	\\x77614d389a9f70a0f174009bc04298e08afb13c5707605eb67952f5a9d2b7b06	\\x01debde9a53a2dedccad8f325faa91462c3a310e9995d333df24dd59f9de389b93ec35bfece3a850376566caf595fce94e3ae887adddf63e2bb90689749da292f1aa8bf7ec8c5f518c
c49b7db2-79f6-4058-856f-e87ccfe04ce3	app	keys 0663762736213bcc	\\x2016467c2b6498f4e67fc811eb4e097404871e1da044144afdd0e023cae93241	\\x0195c0789d8b63061608cb68dd1b06528d9c299a42108490720b6962ad8d08ad80159a9c1495a5681668e706f54a7655d42439cc108ca5d9409229f029dc099edb327db25543eaa9df64ea1e9b39d7df7e0db9dedfcb28a2c1d7467a49df2dda31be9e97ffa94d93edef856018eda3b8c89066147d6ee865a5
c49b7db2-79f6-4058-856f-e87ccfe04ce3	app	keys a89d4ebacc580708	\\xce9d16859b9b3ec662d16438c28afcd63b38dd1d5afc9902a1a6a914bc4659cf	\\x019d8c211dc2b74edec3c18e46722ec068781672886bf57aa6a65436d8e925e48a281341e07d21e5b447ea6e7f891118f003379afa
a921abee-680f-430f-bab8-733d883fe664	app	keys 63195c33b128d287	\\x61915caffecc6386510788eff5d46f6e11bfd8f9c2c76b6abba8f4d1badebc9d	\\x019113dbaa91c767c72aed2145615a953c13544695f48f31d48f8d75635d36205372972830851a2244253dc310bb1689ecb879f02bc6dc
a921abee-680f-430f-bab8-733d883fe664	app	keys 56ae188b7015167f	\\x3b50d6777e26788a58bc72900c788dbfc7e52a7013c93afb66ab22cdc3066c0c	\\x0159b2953a4fb045d8e0f343b377e814a73cbe0e7bdfb317ee5ca1df1bcf3cfebc895ec967694cf3c7ccf44400be357460bf6597c98311
a921abee-680f-430f-bab8-733d883fe664	app	keys 9357eb920b4f64fd	\\x6725613c1e1840da4c3388ac926aee4992da1b3ab719103568d0fec2522462b2	\\x01df42383f62b05e264bce2de60dad30e5336292e81feae6197c3cb53a72cd1860d109245812a85abe3f4820e630d95ae09e8d0305
a921abee-680f-430f-bab8-733d883fe664	app	keys ea39a8c550dfddbe	\\x675c1d3788cd5f8f8adfa59dee5036166e6ecf500107acf8aad2ec8603eeae40	\\x01ba145bbcb5849ac6502b0306247734eeb0d52e80dcd53598adb6c85ec122b542971dd1069908817f6535cd56c24ea1a2634c3443
a921abee-680f-430f-bab8-733d883fe664	app	keys 7ccd185acaba1384	\\xc3032240280521d66e7f60b1e0291e15da3d2c7b1b24526dc806eea41851e181	\\x019f45010eff24a48780b5811a76a359827aba43b9b0e4a67e36fd0269e9e4a34a2f7e695d0d967eb45089c23dccd7d539667a9654638f
a921abee-680f-430f-bab8-733d883fe664	app	keys 09029963d06348d6	\\xe2739c7c91a08b07a1d1c7435bcfa9f38fc293da5dae4f6d92e91eb665e2dea9	\\x01416a327dd738855f1157b29a26ab9f470551d61b4496318a668a67388d98023aa9ed050554c8769b158e08168024d0e7fe6ca6feaa42447aa7845972c0c16dcf1d145765f35ea6f4
a921abee-680f-430f-bab8-733d883fe664	app	keys 0663762736213bcc	\\xf6367451c93e65853f1ac63e742ba1dd3ccb1c9854633c2afdfb3ec9347683ab	\\x01742c8fe88652f6ecdf55ab016166a698aa83554e132614d1b3f37b8b7785bb8292d22b52a167c8946320f6857fdf6737f81a34dc4a15b57d694a6e131467ad1b527714dad14078c936fc202bc1f20b9c99c5b6741db74127ff661f9cf2750c11f2ee59d1d15386046356f36220b53e701d6c63026ee15f88
a921abee-680f-430f-bab8-733d883fe664	app	keys a89d4ebacc580708	\\x658dbd3e6d45009fd95740ca646744d5e80e65c3f19d5e15408fb8b4a926728d	\\x019983b2da9063ee166fde81179211108909e247b7492b3e87229986d8d7c374aeedae361ae70b4b9ec764043aae7ce1d98fc12e8a
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	app	keys 63195c33b128d287	\\x48c3bd094a5fa9e6db67bbabf98fde1278b03f6f9353a1d26af3b5cc0a10431b	\\x01543d4322f06d4d84bea6704a356cedf39220065a64159648a1fb1611ddc9bfeab302fd6c174b4fa8cbc4faad559ad91eaea7c40afa30
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	app	keys 56ae188b7015167f	\\xa02c31daeeb829ef7012b20cac81f577caa585e0682f258f251b12a5f594655d	\\x0198e007cef9119553a581b1521c599686d4c36e839134b2c471a770575a2ca8e556d1e3ab17f9020e218b016fe3c6688197e8ff05d326
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	app	keys 9357eb920b4f64fd	\\x439dfa2b812e69f4849337fcc01283109dde9a5b67b993314b488e11bc2288bf	\\x01df4bc7050dc1081c37c396101a8d321dcc3159750286c496b52e64ef08d2331f62257fb578e9537dfd23e4d410ca5f796f8dd2e6
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	app	keys ea39a8c550dfddbe	\\xb30ec67f23b8ea8b6e2cbb2df97b4e481c4a8ec121097c6140e55f1bb8d7374d	\\x013e9b96b6ff62d68bbdcbdb91ac5f17d039e70f21db92fa79500b9c85ba34076acaf6770e4918e13690dbe9bbbb42a43492045603
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	app	keys 7ccd185acaba1384	\\x052043fc434ed4290916cc7102e0f5ec0facf7292f265a5ef7802310430f5277	\\x015ef8fd22fa4fe1431da38b688bae6edad4f3c2ee4fa71c697508089fbb0355acf15bd05afed24c7fd8afcf34d9683d18c98de8088318
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	app	keys 09029963d06348d6	\\x900efca4189fd0924036de7b272f6636ce92766b33de0d9b096810a34a736f9b	\\x015e0ec6f3ba5542b6bd02f99677bbe74a9301eb4c09c45f47e4322d657ea779726f48ffc7f200a65b8a7a681cf3911c83b4ee8ffd3d9aafe786110690a004e2322eb98f2c12cc843a
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	app	keys 0663762736213bcc	\\x99ff887ae90e585802bde08842db907cc4dd0f98ee395858ba9bed87659efa7d	\\x01056aa113e770d7861d37ce10e45c0c6d2acfa2d5d438c65811d017a4be8a6d23103d1e4b918a09cd4c835702e20d5a9feb82326782ba0be062c8b86f233a1c84ec325b7afe312767708f14528f396fdfce182c35b7978f7ac07bbebdf2d816116ac98246da925673d0659a873f3eb36de1cbeea617ed4820
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	app	keys a89d4ebacc580708	\\xffa11c43162f04f312d4ba66cfc7a91ceec4eed5e5f3255d19f0bb14652c3dce	\\x01db5f84094c791576d4f870513134bc2ad5e048603a74ddbdba53b96e7e2201d8e8722f9380b255d3a5f8a9ec1efc823d67ddf410
8a36c28f-f6a1-448d-8088-aee0031e5ed1	app	keys 63195c33b128d287	\\x7c24a7e54579ba59323d146c70973dc782e4d7764eb803aad9e2f09796267c7b	\\x0171a3ee7a9ccfd220a8fd822dd8074ccabab5b01714c49358780571477f49e23106bd19db07d5eea2abb41bc751373d40758b63023aff
8a36c28f-f6a1-448d-8088-aee0031e5ed1	app	keys 56ae188b7015167f	\\x3237756c4da199675e95f8bc2b55910e17f8c4f4867c20452efa96c9b14f889b	\\x0176d03546d6873bd87da5c2a2cb4c15e2676c4582b14512467abec962d3be8f49b38bb8cede783e1c995ee8c566425e2beb4da1a13b98
8a36c28f-f6a1-448d-8088-aee0031e5ed1	app	keys 9357eb920b4f64fd	\\x72c34eb4cb38180d0edf9d96a78ce2d84ba5948980429d30467a028864761320	\\x011f5743d952862c6353d398780a3b1dab6e2f83d013593bd1046d468d223645c091354399ca4e9a2d766c6df86ed2ba7476e5b472
8a36c28f-f6a1-448d-8088-aee0031e5ed1	app	keys ea39a8c550dfddbe	\\x9c898be7d4ff9ca2866750c08259e6f5ba7971df81a3079ad9ed05430c4777e4	\\x0198b64901bdd3a6b8e129d018ed8705183c5ce0ea69ba0af1b25637050960d9b3327ee8b4e47b010c92dff2867690c9c0c29a5e50
8a36c28f-f6a1-448d-8088-aee0031e5ed1	app	keys 7ccd185acaba1384	\\x6a16cc07a3ff7380143db8db2a948ed00c2a4ac15d3685834f0f0359c87e49d6	\\x01c867bfb4fc239ac2cca24f14b50915449db1ea80c4e86cd254bf40047b3ab1d93fd3b0faf5008529e2d6317a09b963ab64d76fbd008e
8a36c28f-f6a1-448d-8088-aee0031e5ed1	app	keys 09029963d06348d6	\\x1041cc200306f496e398796dc9882407144086edf8855507dfc83acecaa2e79f	\\x0166757f07a0639ae8d4be3badb9d634efab4303b372f64305bbb83cfc784bcda2f84e7d035059246d173db0f67ee3856f13922bea5c6fe18389e8e7178874ebe734cf84af0f3c01e7
8a36c28f-f6a1-448d-8088-aee0031e5ed1	app	keys 0663762736213bcc	\\xbc162abd5015e11c7af073e23ed21af49446c165c24697b9e2cd4deb5faf7a8c	\\x017c503448e44b51fad27ce5e4e8aea8e750e93e884477c8842a7ae8ba50c9ed8b41741ddf2a0881471d23c0bd2f13308d1a338a7f05820c03e60b3e3f6e5fe86e12138420f27df7d680dc3e2130d291878722f811f1be799b5bb59e5e9575cfc6ac3da29350b67d985e1cbfed8386232c33ffdce275de4886
8a36c28f-f6a1-448d-8088-aee0031e5ed1	app	keys a89d4ebacc580708	\\xe2e45c2560b4b4311c3db2f8dc9e8b5a70f28c3434dc26ec5e7bc49aaa26d283	\\x01d56d9a0414319fa0340d2a5e23bc56105305f9b5e74a3b33e9a43a07e09563e0e7a893a1c51961c8ec059111db8da244037d6f4e
cb36c550-306c-46b7-a698-b54f72d59d36	app	keys 63195c33b128d287	\\x7f1819e3cd501ce1027ad4ad91a0cea9c22cbdc4f5844460681ae97fe6ffa556	\\x01c4f9475ee4ed55c05b07a55550353d7fd5bf86a86224fbdaf142e03c6cfc163bda9ce8ec7e359492d29675ba1e9f65a08a10a3d99ea8
cb36c550-306c-46b7-a698-b54f72d59d36	app	keys 56ae188b7015167f	\\x47361708d4a3e6336538022060ab89a0b65cb6a3b49453596ffb2ed418054353	\\x017af578ac63dae69316efe3cbe38a669c43d728935ed8d4d9c7fb2c5da44fae3f8b387d061cb46ac9b4c23ba9cca36d78009efb876806
cb36c550-306c-46b7-a698-b54f72d59d36	app	keys 9357eb920b4f64fd	\\xdfd3d70f8864c959f04bd562f50b706fb095bf4a8d2c950bdf02634ec27b61dd	\\x01f14e1534a45c680a3b4ea61203e1aef5cb46b6287b12002b3344beb5631f8849764b269508f3e8a4c04cafe1c7a463bf34e7313e
cb36c550-306c-46b7-a698-b54f72d59d36	app	keys ea39a8c550dfddbe	\\xd07096d5d5166a3876f164f4158e5485cb487248f744ec17a823bfbe9977d6de	\\x01430423fdba122102770822d2594e6f529c9a73ac249f846e4c5c85fb737d354a240c4530c7a52727dd0e18b151909ac9c0d0823e
cb36c550-306c-46b7-a698-b54f72d59d36	app	keys 7ccd185acaba1384	\\x0e899cbcf14a621001dc7f8977fab02fc657c7bb6b549bc7d4d74c04cdfd9eb0	\\x01ea8ed7845dc5d2c9a740265df5356a2ca2ed2958d93b2637277b34d6c83ea7f0c949b8c0137829b2921019a5ea0fc4f4e5b7b64dadde
cb36c550-306c-46b7-a698-b54f72d59d36	app	keys 09029963d06348d6	\\x5edb62ab5c6c9c60b15b0156bb1c52d1df47c4f3ab38c207640de5b0cc2a0974	\\x011dee2d60895a538dbdd54203dd23b55cd5a411ebb8d97891a00cb51468a9d767dc57cc6b327c0f5106cfa218f4a7ba8481fe0781dca139c3556514df8e1f50b67fd98935bf80091a
cb36c550-306c-46b7-a698-b54f72d59d36	app	keys 0663762736213bcc	\\x1549bc9bc9772b0fba6d5383fffbbf3fd8f045730e887beec24fd54b7826b7cc	\\x0134f077d875f7439024689c590b4417a5a2b35901ca4a2a1522b8e4245b4440901bc3333ff71954a41ebb6a96a0f57ce3b35dd122f781404c4a6982543a77652025099f77952a9147623b8bf54780daccf3b015e9ba3d16d7cbb0fc14655491a5f63b022b3654cbe027f74a5ea988954415d8a5d623acb858
cb36c550-306c-46b7-a698-b54f72d59d36	app	keys a89d4ebacc580708	\\xfd26862ecf04c8c8088489a49732445c1db7458185c48b255cf18b94f3ef34e6	\\x01876b9999ccd4e36fc28bc5a08a95299dc9f50351ccde9c5eef429194b30a72e9586933491c3d2f89bb6fe4d9318c17b1242d078a
a4c0baaa-2ec3-4540-a821-b021b145acfb	app	keys 63195c33b128d287	\\x45a500e641d49c06d51480e2138c62a8ba7c1fa2ea2004c4624fa47a3bcc0c2e	\\x015e1a77926173a44845e4dd798fa4c752906d6c1ec800a4a4197a7b26ea0f0e2022ec3bde0544d1fe96926e4ed61978791087a774209c
a4c0baaa-2ec3-4540-a821-b021b145acfb	app	keys 56ae188b7015167f	\\xeb6bcec1fde0143c570cf5a3f6add327d62aee55ba53172cbef8033db5e7c62d	\\x01c9ad5b7f695292e618deee62e6f01981d9f4e8bc69a5395f3c6c928361c3694cb22618982b60dcc200b89c2bffa9b7caa2b1e184fad8
a4c0baaa-2ec3-4540-a821-b021b145acfb	app	keys 9357eb920b4f64fd	\\x6d1bf45a68f56f4de01c3c7c3e7ef17898d22a67e0131a90991dc5ca5425e28d	\\x016e3bca179f303f192dd811e048b560f5769cb43d8f560beaf3f347a7b1023b9b3b9c2a7566372a99d19cd15aa61c4c95d9c823c1
a4c0baaa-2ec3-4540-a821-b021b145acfb	app	keys ea39a8c550dfddbe	\\x1d9f8f976f7c83855c6de93e6969cd7aa3fe9f33383a58402e2f171a45d18948	\\x0178bd0d95bcce1112a47653f88f568236065af59a92c62f180b1f762563f87b1d907fce062ffafcd6b9fcc0b5e0f05b79726b3a72
a4c0baaa-2ec3-4540-a821-b021b145acfb	app	keys 7ccd185acaba1384	\\x944f5f104ebc023a9444a73ad104b43a6c8dd94d62c0608455bdcb080b284e00	\\x01e5c695a9adad5eb8c9ab6e6cc1a6e5155c394d4f0fc495a696000057fc0a55af573be73e449721ca4b91e312ee8b039623126640a6d3
a4c0baaa-2ec3-4540-a821-b021b145acfb	app	keys 09029963d06348d6	\\x2b7659bdff58d3fb0869a31893893cb7dd908fbc9f96e63bddc5a7fe051e6ce2	\\x01f80e0116c2633d11c49ed30bb6abb6f3074ba274c928ea34ba5c332a5be41c7c178da05fef1a5fd1becb2c80c6145cbe8991be66247c3cd6dfcda6861f54ecaf98c8f11ce99e2298
a4c0baaa-2ec3-4540-a821-b021b145acfb	app	keys 0663762736213bcc	\\x50cd28c9446d71437d5bc5186b87e6ebd4bc6ecbd1733351b66b8a5df7c19450	\\x011a1aa94342735244e5fed7a32af0661f016442621515a3295e2aaffe1aeafe7563d199919db0ff3e111d6caa21086327a9fbd634ced1b20059e15da907911f757318b7759d630ea0b4d5ab2e885620972b58702fd4711a84b9d96e1268afcc52c0ee79fa764881f8c946412eec81455ca0d85ab036694f1c
a4c0baaa-2ec3-4540-a821-b021b145acfb	app	keys a89d4ebacc580708	\\xe4aa8425181b7874ac9a729f02e2de08295c24ee04cf2bc80d02ce45738c4b0a	\\x0115ef331214e5fb48b58b1bf3ba27eb2b9e0ee54824da9b3f64d3e45b1faf5a517744ed98f6f99e568f53d16f9b4a0874d5013276
\.


COPY delenda.receipts (request_id, run, jws) FROM stdin;
a190a4cc-f004-46a7-bb1f-05460270831e	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiTnpLYk4tQ2lmbUZIMXlHS0NuYmVIR2xxT2pQTzVHUnR3WGZyeDJYc3d0RSIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJjb21wbGV0ZWQiLCJudW1iZXIiOjEsImNhdXNlIjoicmVxdWVzdCIsImZpcnN0X3JlY2VpcHQiOm51bGwsInRhcmdldF9raW5kIjoidXNlciIsInNjb3BlX2ZpbmdlcnByaW50IjoiYWQ1MWI5NTExNzRmNGExZDNkZWZhMjQ5NDRhNTBlMmEwZmM3NTQyMzM1MGFhNjU5YzkzOGViMjZmNjcyOWRjOSIsImdlbmVyYXRpb24iOjEsIm91dGNvbWUiOiJlcmFzZWQiLCJyZW9wZW5lZCI6ZmFsc2UsInN0ZXBzIjp7InJlY2VpdmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0Ni4zMDU0MDZaIiwiYWNjZXB0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ2LjMwNTQwNloiLCJmZW5jZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ2LjUzNTQ1N1oiLCJkcmFpbmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0Ni43OTU5MTdaIiwicHVyZ2Vfc3RhcnRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDYuODM5MTUwWiIsInB1cmdlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDcuMDMyMTYzWiIsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDcuMTU3ODUzWiJ9LCJzdG9yZXMiOlt7Im5hbWUiOiJsZWRnZXIiLCJraW5kIjoibGVkZ2VyIiwic3RhdGUiOiJjb21wbGV0ZWQiLCJmZW5jZSI6ImVuZm9yY2VkIiwiZXZpZGVuY2UiOiJyZWFkYmFjayIsInJvdW5kcyI6MSwiZGVsZXRlZCI6MSwiY291bnRzIjp7InJlY29yZHMiOjEsInNvdXJjZXMiOjB9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDcuMTQ1NDE4WiIsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fSx7Im5hbWUiOiJhcHAiLCJraW5kIjoicG9zdGdyZXMiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoyNCwiY291bnRzIjp7Im1lbTAiOjEsImNodW5rcyI6MSwiZXZlbnRzIjoxLCJvcmRlcnMiOjEsImFjY291bnRzIjoxLCJpbnZvaWNlcyI6MSwibWVzc2FnZXMiOjEsIm5pY2tuYW1lcyI6MSwicmVhY3Rpb25zIjoxLCJkYXRhX25vdGVzIjoxLCJ0YXhfZHJhZnRzIjoxLCJ0aHVtYm5haWxzIjoxLCJhdHRhY2htZW50cyI6MSwiY2hlY2twb2ludHMiOjEsInNlYXJjaC5oaXRzIjoxLCJjb252ZXJzYXRpb25zIjoxLCJtZW0wX2VudGl0aWVzIjoxLCJhZ2VudF9tZXNzYWdlcyI6MSwiYWdlbnRfc2Vzc2lvbnMiOjEsImNoZWNrcG9pbnRfYmxvYnMiOjEsImNoZWNrcG9pbnRfd3JpdGVzIjoxLCJzZWFyY2guZW1iZWRkaW5ncyI6MSwibGFuZ2NoYWluX3BnX2VtYmVkZGluZyI6MSwic3RvcmUgYWdlbnRzLioue3RlbmFudH0ue3VzZXJ9IjowLCJzdG9yZSBtZW1vcmllcy57dGVuYW50fS57dXNlcn0iOjF9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDcuMTQ1Mzk5WiIsImtlcHQiOnsiaW52b2ljZXMiOiJyb3dzIGtlcHQsIHdpdGggbG9naW4sIGVtYWlsIGNsZWFyZWQiLCJ0YXhfcmVjb3JkcyI6InJldGFpbmVkIHVuZGVyIHRheCBsYXciLCJkaXNwdXRlcyI6InRoZSBiYW5rJ3MifSwibm90X2FwcGxpY2FibGUiOlsiYnJhbmRpbmciXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319XSwibm90X3Byb21pc2VkIjpbImVyYXN1cmUgZnJvbSBXQUwsIGRlYWQgdHVwbGVzLCByZXBsaWNhcywgc25hcHNob3RzLCBiYWNrdXBzLCBsb2dzIG9yIGRpc2tzIiwiY29waWVzIHRoYXQgbW9kZWwgcHJvdmlkZXJzIG9yIHBlb3BsZSdzIHNjcmVlbnMgaG9sZCIsInN0b3JlcyB0aGF0IGFyZSBub3QgY29uZmlndXJlZCJdfQ.aAjAch15yq-pOZebaxYJCEtxmdM9vK8Kftc2nNhmn79hDuDKK-LbdFTmyZIqO0biG-vA-zynpNbiZaceUsAvCg
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiUTU2djdqOGpoYzVud1k5ZzFWLWdVS2xNTnE0QmVJUWV6WlFBZG1PYzlUbyIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJ0aHJlYWQiLCJudW1iZXIiOjEsImNhdXNlIjoicmVxdWVzdCIsImZpcnN0X3JlY2VpcHQiOm51bGwsInRhcmdldF9raW5kIjoidGhyZWFkIiwic2NvcGVfZmluZ2VycHJpbnQiOiJiNDgzMWUyNTUwOWUyNTFmYzViNzBlNTdlMThjYzY5NWE1ZTUwNDMwMDAyMjc5NTIxYTUyNzNhYTJjNGQ5NTA2IiwiZ2VuZXJhdGlvbiI6MSwib3V0Y29tZSI6ImVyYXNlZCIsInJlb3BlbmVkIjpmYWxzZSwic3RlcHMiOnsicmVjZWl2ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ3LjMxNDg3NVoiLCJhY2NlcHRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDcuMzE0ODc1WiIsImZlbmNlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDcuNDA1MDI0WiIsImRyYWluZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ3LjU5MTU5NloiLCJwdXJnZV9zdGFydGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0Ny42MTA3NjZaIiwicHVyZ2VkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0Ny43MDg2OTNaIiwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0Ny44MjI0MjRaIn0sInN0b3JlcyI6W3sibmFtZSI6ImxlZGdlciIsImtpbmQiOiJsZWRnZXIiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoxLCJjb3VudHMiOnsicmVjb3JkcyI6MSwic291cmNlcyI6MH0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0Ny44MDM3MzJaIiwia2VwdCI6e30sIm5vdF9hcHBsaWNhYmxlIjpbXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319LHsibmFtZSI6ImFwcCIsImtpbmQiOiJwb3N0Z3JlcyIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJlbmZvcmNlZCIsImV2aWRlbmNlIjoicmVhZGJhY2siLCJyb3VuZHMiOjEsImRlbGV0ZWQiOjE1LCJjb3VudHMiOnsibWVtMCI6MSwiY2h1bmtzIjoxLCJtZXNzYWdlcyI6MSwibmlja25hbWVzIjoxLCJyZWFjdGlvbnMiOjEsInRodW1ibmFpbHMiOjEsImF0dGFjaG1lbnRzIjoxLCJjaGVja3BvaW50cyI6MSwiY29udmVyc2F0aW9ucyI6MSwibWVtMF9lbnRpdGllcyI6MSwiYWdlbnRfbWVzc2FnZXMiOjEsImFnZW50X3Nlc3Npb25zIjoxLCJjaGVja3BvaW50X2Jsb2JzIjoxLCJjaGVja3BvaW50X3dyaXRlcyI6MSwibGFuZ2NoYWluX3BnX2VtYmVkZGluZyI6MX0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0Ny44MDM3NTFaIiwia2VwdCI6eyJpbnZvaWNlcyI6InJvd3Mga2VwdCwgd2l0aCBsb2dpbiwgZW1haWwgY2xlYXJlZCIsInRheF9yZWNvcmRzIjoicmV0YWluZWQgdW5kZXIgdGF4IGxhdyIsImRpc3B1dGVzIjoidGhlIGJhbmsncyJ9LCJub3RfYXBwbGljYWJsZSI6WyJhY2NvdW50cyIsImJyYW5kaW5nIiwic2VhcmNoLmhpdHMiLCJldmVudHMiLCJpbnZvaWNlcyIsInRheF9kcmFmdHMiLCJvcmRlcnMiLCJzZWFyY2guZW1iZWRkaW5ncyIsInN0b3JlIG1lbW9yaWVzLnt0ZW5hbnR9Lnt1c2VyfSIsInN0b3JlIGFnZW50cy4qLnt0ZW5hbnR9Lnt1c2VyfSIsImRhdGFfbm90ZXMiXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319XSwibm90X3Byb21pc2VkIjpbImVyYXN1cmUgZnJvbSBXQUwsIGRlYWQgdHVwbGVzLCByZXBsaWNhcywgc25hcHNob3RzLCBiYWNrdXBzLCBsb2dzIG9yIGRpc2tzIiwiY29waWVzIHRoYXQgbW9kZWwgcHJvdmlkZXJzIG9yIHBlb3BsZSdzIHNjcmVlbnMgaG9sZCIsInN0b3JlcyB0aGF0IGFyZSBub3QgY29uZmlndXJlZCJdfQ.vYTKs4hv_2JtD24qfTfChURq87OEEQ595F0Zwuft0Yt8HW0yNMa775Cj0gKQNSSNmsX2h3kFolojYEPpLnveBw
8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiUTU2djdqOGpoYzVud1k5ZzFWLWdVS2xNTnE0QmVJUWV6WlFBZG1PYzlUbyIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJzb3VyY2UiLCJudW1iZXIiOjEsImNhdXNlIjoicmVxdWVzdCIsImZpcnN0X3JlY2VpcHQiOm51bGwsInRhcmdldF9raW5kIjoic291cmNlIiwic2NvcGVfZmluZ2VycHJpbnQiOiJiMDgzMzY0ODc4MDJjYjVlMWVjMDVjZDAzYzQ3N2RlODVkZjFjOWIxOTRmNjZjNDFjYTc4MDEyN2RlZGQyNGMwIiwiZ2VuZXJhdGlvbiI6MCwib3V0Y29tZSI6ImVyYXNlZCIsInJlb3BlbmVkIjpmYWxzZSwic3RlcHMiOnsicmVjZWl2ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ3Ljg0MjA4NloiLCJhY2NlcHRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDcuODQyMDg2WiIsImZlbmNlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDcuOTEwMTM3WiIsImRyYWluZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ3Ljk2NTgzNVoiLCJwdXJnZV9zdGFydGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0Ny45OTA5MDBaIiwicHVyZ2VkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC4wNTQyNjZaIiwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC4xMDAzMTZaIn0sInN0b3JlcyI6W3sibmFtZSI6ImxlZGdlciIsImtpbmQiOiJsZWRnZXIiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoxLCJjb3VudHMiOnsicmVjb3JkcyI6MSwic291cmNlcyI6MH0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC4wOTYwODRaIiwia2VwdCI6e30sIm5vdF9hcHBsaWNhYmxlIjpbXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319LHsibmFtZSI6ImFwcCIsImtpbmQiOiJwb3N0Z3JlcyIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJlbmZvcmNlZCIsImV2aWRlbmNlIjoicmVhZGJhY2siLCJyb3VuZHMiOjEsImRlbGV0ZWQiOjQsImNvdW50cyI6eyJjaHVua3MiOjEsInRodW1ibmFpbHMiOjEsImF0dGFjaG1lbnRzIjoxLCJsYW5nY2hhaW5fcGdfZW1iZWRkaW5nIjoxfSwicmVtYWluaW5nIjowLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ4LjA5NjA2NVoiLCJrZXB0Ijp7Imludm9pY2VzIjoicm93cyBrZXB0LCB3aXRoIGxvZ2luLCBlbWFpbCBjbGVhcmVkIiwidGF4X3JlY29yZHMiOiJyZXRhaW5lZCB1bmRlciB0YXggbGF3IiwiZGlzcHV0ZXMiOiJ0aGUgYmFuaydzIn0sIm5vdF9hcHBsaWNhYmxlIjpbImFjY291bnRzIiwiY29udmVyc2F0aW9ucyIsIm1lc3NhZ2VzIiwicmVhY3Rpb25zIiwibmlja25hbWVzIiwiYnJhbmRpbmciLCJzZWFyY2guaGl0cyIsImV2ZW50cyIsImludm9pY2VzIiwidGF4X2RyYWZ0cyIsIm9yZGVycyIsInNlYXJjaC5lbWJlZGRpbmdzIiwiY2hlY2twb2ludHMiLCJjaGVja3BvaW50X2Jsb2JzIiwiY2hlY2twb2ludF93cml0ZXMiLCJzdG9yZSBtZW1vcmllcy57dGVuYW50fS57dXNlcn0iLCJzdG9yZSBhZ2VudHMuKi57dGVuYW50fS57dXNlcn0iLCJtZW0wIiwibWVtMF9lbnRpdGllcyIsImRhdGFfbm90ZXMiLCJhZ2VudF9zZXNzaW9ucyIsImFnZW50X21lc3NhZ2VzIl0sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fV0sIm5vdF9wcm9taXNlZCI6WyJlcmFzdXJlIGZyb20gV0FMLCBkZWFkIHR1cGxlcywgcmVwbGljYXMsIHNuYXBzaG90cywgYmFja3VwcywgbG9ncyBvciBkaXNrcyIsImNvcGllcyB0aGF0IG1vZGVsIHByb3ZpZGVycyBvciBwZW9wbGUncyBzY3JlZW5zIGhvbGQiLCJzdG9yZXMgdGhhdCBhcmUgbm90IGNvbmZpZ3VyZWQiXX0.cgKRpOcj759lFUpuJFeApxfwIcV59jXwk_fMSxDMJONizzvi_WN07oSHz8_xTwCv8gphHUL7jdI8_3c9B184CQ
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiUTU2djdqOGpoYzVud1k5ZzFWLWdVS2xNTnE0QmVJUWV6WlFBZG1PYzlUbyIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJzY29wZSIsIm51bWJlciI6MSwiY2F1c2UiOiJyZXF1ZXN0IiwiZmlyc3RfcmVjZWlwdCI6bnVsbCwidGFyZ2V0X2tpbmQiOiJzY29wZSIsInNjb3BlX2ZpbmdlcnByaW50IjoiZDNiZTMyNDA0ZTMwOGVmNmViYjlmNjZmMzFjNzU2YjBkYjk5NDZhOWFjMmZhZWNiMTc2MDkxZDcyMTI3YzYyMiIsImdlbmVyYXRpb24iOjEsIm91dGNvbWUiOiJlcmFzZWQiLCJyZW9wZW5lZCI6ZmFsc2UsInN0ZXBzIjp7InJlY2VpdmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC4xNDIwNjFaIiwiYWNjZXB0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ4LjE0MjA2MVoiLCJmZW5jZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ4LjIwMzM4MloiLCJkcmFpbmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC4zNTY5MTNaIiwicHVyZ2Vfc3RhcnRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguMzc1NDg0WiIsInB1cmdlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguNDg0NzI2WiIsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguNjIwMzY0WiJ9LCJzdG9yZXMiOlt7Im5hbWUiOiJsZWRnZXIiLCJraW5kIjoibGVkZ2VyIiwic3RhdGUiOiJjb21wbGV0ZWQiLCJmZW5jZSI6ImVuZm9yY2VkIiwiZXZpZGVuY2UiOiJyZWFkYmFjayIsInJvdW5kcyI6MSwiZGVsZXRlZCI6MSwiY291bnRzIjp7InJlY29yZHMiOjEsInNvdXJjZXMiOjB9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguNTY0ODI0WiIsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fSx7Im5hbWUiOiJhcHAiLCJraW5kIjoicG9zdGdyZXMiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoyMiwiY291bnRzIjp7Im1lbTAiOjEsImNodW5rcyI6MSwiZXZlbnRzIjoxLCJvcmRlcnMiOjEsImFjY291bnRzIjoxLCJpbnZvaWNlcyI6MSwibWVzc2FnZXMiOjEsIm5pY2tuYW1lcyI6MSwicmVhY3Rpb25zIjoxLCJkYXRhX25vdGVzIjoxLCJ0YXhfZHJhZnRzIjoxLCJ0aHVtYm5haWxzIjoxLCJhdHRhY2htZW50cyI6MSwiY2hlY2twb2ludHMiOjEsInNlYXJjaC5oaXRzIjoxLCJjb252ZXJzYXRpb25zIjoxLCJtZW0wX2VudGl0aWVzIjoxLCJhZ2VudF9tZXNzYWdlcyI6MCwiYWdlbnRfc2Vzc2lvbnMiOjAsImNoZWNrcG9pbnRfYmxvYnMiOjEsImNoZWNrcG9pbnRfd3JpdGVzIjoxLCJzZWFyY2guZW1iZWRkaW5ncyI6MSwibGFuZ2NoYWluX3BnX2VtYmVkZGluZyI6MSwic3RvcmUgYWdlbnRzLioue3RlbmFudH0ue3VzZXJ9IjowLCJzdG9yZSBtZW1vcmllcy57dGVuYW50fS57dXNlcn0iOjF9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguNTY0ODAyWiIsImtlcHQiOnsiaW52b2ljZXMiOiJyb3dzIGtlcHQsIHdpdGggbG9naW4sIGVtYWlsIGNsZWFyZWQiLCJ0YXhfcmVjb3JkcyI6InJldGFpbmVkIHVuZGVyIHRheCBsYXciLCJkaXNwdXRlcyI6InRoZSBiYW5rJ3MifSwibm90X2FwcGxpY2FibGUiOlsiYnJhbmRpbmciXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319XSwibm90X3Byb21pc2VkIjpbImVyYXN1cmUgZnJvbSBXQUwsIGRlYWQgdHVwbGVzLCByZXBsaWNhcywgc25hcHNob3RzLCBiYWNrdXBzLCBsb2dzIG9yIGRpc2tzIiwiY29waWVzIHRoYXQgbW9kZWwgcHJvdmlkZXJzIG9yIHBlb3BsZSdzIHNjcmVlbnMgaG9sZCIsInN0b3JlcyB0aGF0IGFyZSBub3QgY29uZmlndXJlZCJdfQ.89pJY1gga51TA1gvV9RWB192z4aCVb7z9RpadACzV3YvnoHeyXuioNaN_d4f0Qv_cbRqBFOw3o6BRuXHXz6ICg
6a9c6190-97f3-4ce2-8530-ed801102a841	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiUTU2djdqOGpoYzVud1k5ZzFWLWdVS2xNTnE0QmVJUWV6WlFBZG1PYzlUbyIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJ0ZW5hbnQiLCJudW1iZXIiOjEsImNhdXNlIjoicmVxdWVzdCIsImZpcnN0X3JlY2VpcHQiOm51bGwsInRhcmdldF9raW5kIjoidGVuYW50Iiwic2NvcGVfZmluZ2VycHJpbnQiOiIzM2Q5NDUzZGU0NGZhZjYyM2Q0ZGFmN2FhODllY2Q2ODUzZDBmMWRlYjI0MjI5NmIyMTJkMTM1Y2RiNDMwOTY1IiwiZ2VuZXJhdGlvbiI6MSwib3V0Y29tZSI6ImVyYXNlZCIsInJlb3BlbmVkIjpmYWxzZSwic3RlcHMiOnsicmVjZWl2ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ4LjY1MTQyNloiLCJhY2NlcHRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguNjUxNDI2WiIsImZlbmNlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguNzA1NjE5WiIsImRyYWluZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ4LjgxMTU0NloiLCJwdXJnZV9zdGFydGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC44MjA0ODVaIiwicHVyZ2VkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC44ODYxODVaIiwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC45Nzg4ODVaIn0sInN0b3JlcyI6W3sibmFtZSI6ImxlZGdlciIsImtpbmQiOiJsZWRnZXIiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoxLCJjb3VudHMiOnsicmVjb3JkcyI6MSwic291cmNlcyI6MH0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC45NTc5NjhaIiwia2VwdCI6e30sIm5vdF9hcHBsaWNhYmxlIjpbXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319LHsibmFtZSI6ImFwcCIsImtpbmQiOiJwb3N0Z3JlcyIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJlbmZvcmNlZCIsImV2aWRlbmNlIjoicmVhZGJhY2siLCJyb3VuZHMiOjEsImRlbGV0ZWQiOjI1LCJjb3VudHMiOnsibWVtMCI6MSwiY2h1bmtzIjoxLCJldmVudHMiOjEsIm9yZGVycyI6MSwiYWNjb3VudHMiOjEsImJyYW5kaW5nIjoxLCJpbnZvaWNlcyI6MSwibWVzc2FnZXMiOjEsIm5pY2tuYW1lcyI6MSwicmVhY3Rpb25zIjoxLCJkYXRhX25vdGVzIjoxLCJ0YXhfZHJhZnRzIjoxLCJ0aHVtYm5haWxzIjoxLCJhdHRhY2htZW50cyI6MSwiY2hlY2twb2ludHMiOjEsInNlYXJjaC5oaXRzIjoxLCJjb252ZXJzYXRpb25zIjoxLCJtZW0wX2VudGl0aWVzIjoxLCJhZ2VudF9tZXNzYWdlcyI6MSwiYWdlbnRfc2Vzc2lvbnMiOjEsImNoZWNrcG9pbnRfYmxvYnMiOjEsImNoZWNrcG9pbnRfd3JpdGVzIjoxLCJzZWFyY2guZW1iZWRkaW5ncyI6MSwibGFuZ2NoYWluX3BnX2VtYmVkZGluZyI6MSwic3RvcmUgYWdlbnRzLioue3RlbmFudH0ue3VzZXJ9IjowLCJzdG9yZSBtZW1vcmllcy57dGVuYW50fS57dXNlcn0iOjF9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguOTU3OTg1WiIsImtlcHQiOnsiaW52b2ljZXMiOiJyb3dzIGtlcHQsIHdpdGggbG9naW4sIGVtYWlsIGNsZWFyZWQiLCJ0YXhfcmVjb3JkcyI6InJldGFpbmVkIHVuZGVyIHRheCBsYXciLCJkaXNwdXRlcyI6InRoZSBiYW5rJ3MifSwibm90X2FwcGxpY2FibGUiOltdLCJhY2tub3dsZWRnZWQiOm51bGwsIndhaXZlZCI6bnVsbCwid2FpdmVkX21hcHBpbmdzIjp7fX1dLCJub3RfcHJvbWlzZWQiOlsiZXJhc3VyZSBmcm9tIFdBTCwgZGVhZCB0dXBsZXMsIHJlcGxpY2FzLCBzbmFwc2hvdHMsIGJhY2t1cHMsIGxvZ3Mgb3IgZGlza3MiLCJjb3BpZXMgdGhhdCBtb2RlbCBwcm92aWRlcnMgb3IgcGVvcGxlJ3Mgc2NyZWVucyBob2xkIiwic3RvcmVzIHRoYXQgYXJlIG5vdCBjb25maWd1cmVkIl19.A3oMX3mhgtJYkQ4Ru1gY5tUThhXHoZmR4kz9QgmKVIfrrfi26a4fnbflX0jW1fgISbdfEx4aBPMCqCTlWDqvDw
c49b7db2-79f6-4058-856f-e87ccfe04ce3	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiUTU2djdqOGpoYzVud1k5ZzFWLWdVS2xNTnE0QmVJUWV6WlFBZG1PYzlUbyIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJyZWNoZWNrZWQiLCJudW1iZXIiOjEsImNhdXNlIjoicmVxdWVzdCIsImZpcnN0X3JlY2VpcHQiOm51bGwsInRhcmdldF9raW5kIjoidXNlciIsInNjb3BlX2ZpbmdlcnByaW50IjoiYzdlZGQ3N2QwMTEyYzZlYmMyNzJlN2M2MmE2ZjY2MWZiNjcyZWFiZTlkYWMyNDkzZWRmMDU4MzJjOGRjNDc1ZSIsImdlbmVyYXRpb24iOjEsIm91dGNvbWUiOiJlcmFzZWQiLCJyZW9wZW5lZCI6ZmFsc2UsInN0ZXBzIjp7InJlY2VpdmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OC45OTE0NTNaIiwiYWNjZXB0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ4Ljk5MTQ1M1oiLCJmZW5jZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ5LjA0MDI0N1oiLCJkcmFpbmVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OS4xNzg5NTdaIiwicHVyZ2Vfc3RhcnRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuMTg4NTIwWiIsInB1cmdlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuMjYwMzY0WiIsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuMzMwMzA1WiJ9LCJzdG9yZXMiOlt7Im5hbWUiOiJsZWRnZXIiLCJraW5kIjoibGVkZ2VyIiwic3RhdGUiOiJjb21wbGV0ZWQiLCJmZW5jZSI6ImVuZm9yY2VkIiwiZXZpZGVuY2UiOiJyZWFkYmFjayIsInJvdW5kcyI6MSwiZGVsZXRlZCI6MSwiY291bnRzIjp7InJlY29yZHMiOjEsInNvdXJjZXMiOjB9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuMzI3NDk3WiIsImtlcHQiOnt9LCJub3RfYXBwbGljYWJsZSI6W10sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fSx7Im5hbWUiOiJhcHAiLCJraW5kIjoicG9zdGdyZXMiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoyNCwiY291bnRzIjp7Im1lbTAiOjEsImNodW5rcyI6MSwiZXZlbnRzIjoxLCJvcmRlcnMiOjEsImFjY291bnRzIjoxLCJpbnZvaWNlcyI6MSwibWVzc2FnZXMiOjEsIm5pY2tuYW1lcyI6MSwicmVhY3Rpb25zIjoxLCJkYXRhX25vdGVzIjoxLCJ0YXhfZHJhZnRzIjoxLCJ0aHVtYm5haWxzIjoxLCJhdHRhY2htZW50cyI6MSwiY2hlY2twb2ludHMiOjEsInNlYXJjaC5oaXRzIjoxLCJjb252ZXJzYXRpb25zIjoxLCJtZW0wX2VudGl0aWVzIjoxLCJhZ2VudF9tZXNzYWdlcyI6MSwiYWdlbnRfc2Vzc2lvbnMiOjEsImNoZWNrcG9pbnRfYmxvYnMiOjEsImNoZWNrcG9pbnRfd3JpdGVzIjoxLCJzZWFyY2guZW1iZWRkaW5ncyI6MSwibGFuZ2NoYWluX3BnX2VtYmVkZGluZyI6MSwic3RvcmUgYWdlbnRzLioue3RlbmFudH0ue3VzZXJ9IjowLCJzdG9yZSBtZW1vcmllcy57dGVuYW50fS57dXNlcn0iOjF9LCJyZW1haW5pbmciOjAsImNvbXBsZXRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuMzI3NDc2WiIsImtlcHQiOnsiaW52b2ljZXMiOiJyb3dzIGtlcHQsIHdpdGggbG9naW4sIGVtYWlsIGNsZWFyZWQiLCJ0YXhfcmVjb3JkcyI6InJldGFpbmVkIHVuZGVyIHRheCBsYXciLCJkaXNwdXRlcyI6InRoZSBiYW5rJ3MifSwibm90X2FwcGxpY2FibGUiOlsiYnJhbmRpbmciXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319XSwibm90X3Byb21pc2VkIjpbImVyYXN1cmUgZnJvbSBXQUwsIGRlYWQgdHVwbGVzLCByZXBsaWNhcywgc25hcHNob3RzLCBiYWNrdXBzLCBsb2dzIG9yIGRpc2tzIiwiY29waWVzIHRoYXQgbW9kZWwgcHJvdmlkZXJzIG9yIHBlb3BsZSdzIHNjcmVlbnMgaG9sZCIsInN0b3JlcyB0aGF0IGFyZSBub3QgY29uZmlndXJlZCJdfQ.HxdbcrmFT58Hx-9aei7OqN5XZw3W6q2MWR-z6RZ6s70L1vDy7MU0bsaasNlI53X3oC1ELZh17XipV5TqZqEvDw
0e712931-2072-4eeb-8b14-2b1daa8acb32	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiUTU2djdqOGpoYzVud1k5ZzFWLWdVS2xNTnE0QmVJUWV6WlFBZG1PYzlUbyIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJyZW9wZW5lZCIsIm51bWJlciI6MSwiY2F1c2UiOiJyZXF1ZXN0IiwiZmlyc3RfcmVjZWlwdCI6bnVsbCwidGFyZ2V0X2tpbmQiOiJ1c2VyIiwic2NvcGVfZmluZ2VycHJpbnQiOiIzNWYzNzFjNjM1M2JlZDRhMmRkM2NhOWUzNjhkMDhlMTVhNTNjMGY1MWE3YmU2ODExMDA3MGRmOTUyMTE0OThiIiwiZ2VuZXJhdGlvbiI6MSwib3V0Y29tZSI6ImVyYXNlZCIsInJlb3BlbmVkIjp0cnVlLCJzdGVwcyI6eyJyZWNlaXZlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuMzkwODAxWiIsImFjY2VwdGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OS4zOTA4MDFaIiwiZmVuY2VkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo0OS40ODU1NDRaIiwiZHJhaW5lZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuNjYwNzE0WiIsInB1cmdlX3N0YXJ0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ5LjY3MjY2M1oiLCJwdXJnZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ5LjczNDk4MVoiLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ5Ljc5MTMyNloifSwic3RvcmVzIjpbeyJuYW1lIjoibGVkZ2VyIiwia2luZCI6ImxlZGdlciIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJlbmZvcmNlZCIsImV2aWRlbmNlIjoicmVhZGJhY2siLCJyb3VuZHMiOjEsImRlbGV0ZWQiOjEsImNvdW50cyI6eyJyZWNvcmRzIjoxLCJzb3VyY2VzIjowfSwicmVtYWluaW5nIjowLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ5Ljc4OTMzMloiLCJrZXB0Ijp7fSwibm90X2FwcGxpY2FibGUiOltdLCJhY2tub3dsZWRnZWQiOm51bGwsIndhaXZlZCI6bnVsbCwid2FpdmVkX21hcHBpbmdzIjp7fX0seyJuYW1lIjoiYXBwIiwia2luZCI6InBvc3RncmVzIiwic3RhdGUiOiJjb21wbGV0ZWQiLCJmZW5jZSI6ImVuZm9yY2VkIiwiZXZpZGVuY2UiOiJyZWFkYmFjayIsInJvdW5kcyI6MSwiZGVsZXRlZCI6MjQsImNvdW50cyI6eyJtZW0wIjoxLCJjaHVua3MiOjEsImV2ZW50cyI6MSwib3JkZXJzIjoxLCJhY2NvdW50cyI6MSwiaW52b2ljZXMiOjEsIm1lc3NhZ2VzIjoxLCJuaWNrbmFtZXMiOjEsInJlYWN0aW9ucyI6MSwiZGF0YV9ub3RlcyI6MSwidGF4X2RyYWZ0cyI6MSwidGh1bWJuYWlscyI6MSwiYXR0YWNobWVudHMiOjEsImNoZWNrcG9pbnRzIjoxLCJzZWFyY2guaGl0cyI6MSwiY29udmVyc2F0aW9ucyI6MSwibWVtMF9lbnRpdGllcyI6MSwiYWdlbnRfbWVzc2FnZXMiOjEsImFnZW50X3Nlc3Npb25zIjoxLCJjaGVja3BvaW50X2Jsb2JzIjoxLCJjaGVja3BvaW50X3dyaXRlcyI6MSwic2VhcmNoLmVtYmVkZGluZ3MiOjEsImxhbmdjaGFpbl9wZ19lbWJlZGRpbmciOjEsInN0b3JlIGFnZW50cy4qLnt0ZW5hbnR9Lnt1c2VyfSI6MCwic3RvcmUgbWVtb3JpZXMue3RlbmFudH0ue3VzZXJ9IjoxfSwicmVtYWluaW5nIjowLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ5Ljc4OTM1MloiLCJrZXB0Ijp7Imludm9pY2VzIjoicm93cyBrZXB0LCB3aXRoIGxvZ2luLCBlbWFpbCBjbGVhcmVkIiwidGF4X3JlY29yZHMiOiJyZXRhaW5lZCB1bmRlciB0YXggbGF3IiwiZGlzcHV0ZXMiOiJ0aGUgYmFuaydzIn0sIm5vdF9hcHBsaWNhYmxlIjpbImJyYW5kaW5nIl0sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fV0sIm5vdF9wcm9taXNlZCI6WyJlcmFzdXJlIGZyb20gV0FMLCBkZWFkIHR1cGxlcywgcmVwbGljYXMsIHNuYXBzaG90cywgYmFja3VwcywgbG9ncyBvciBkaXNrcyIsImNvcGllcyB0aGF0IG1vZGVsIHByb3ZpZGVycyBvciBwZW9wbGUncyBzY3JlZW5zIGhvbGQiLCJzdG9yZXMgdGhhdCBhcmUgbm90IGNvbmZpZ3VyZWQiXX0.KUSIzcs4H6yCR3kSQjnsue2-NOM615JCJFsprVl2nyZQCq0Rfxb7ZkFKgahurRuWtmBC_rulIdzqmebFOgBrBg
a921abee-680f-430f-bab8-733d883fe664	1	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiUTU2djdqOGpoYzVud1k5ZzFWLWdVS2xNTnE0QmVJUWV6WlFBZG1PYzlUbyIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJpbXBvcnRlZCIsIm51bWJlciI6MSwiY2F1c2UiOiJyZXF1ZXN0IiwiZmlyc3RfcmVjZWlwdCI6bnVsbCwidGFyZ2V0X2tpbmQiOiJ1c2VyIiwic2NvcGVfZmluZ2VycHJpbnQiOiIxOGZkMDM4YTdhYzUzN2JjNGJlNDE1ZTFiZTE4N2RmZTIzZTZiOWEzYjY4Mjg5YjI4OGQ3MGJlMzAzMDc4NWNmIiwiZ2VuZXJhdGlvbiI6MSwib3V0Y29tZSI6ImVyYXNlZCIsInJlb3BlbmVkIjpmYWxzZSwic3RlcHMiOnsicmVjZWl2ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ5LjgwODY2NloiLCJhY2NlcHRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuODA4NjY2WiIsImZlbmNlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDkuODk3MTAyWiIsImRyYWluZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjUwLjA1OTkxMFoiLCJwdXJnZV9zdGFydGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MC4wOTczMzBaIiwicHVyZ2VkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MC4xNjM5NjdaIiwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MC4yNDIxNzlaIn0sInN0b3JlcyI6W3sibmFtZSI6ImxlZGdlciIsImtpbmQiOiJsZWRnZXIiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoxLCJkZWxldGVkIjoxLCJjb3VudHMiOnsicmVjb3JkcyI6MSwic291cmNlcyI6MH0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MC4yMzkzMDFaIiwia2VwdCI6e30sIm5vdF9hcHBsaWNhYmxlIjpbXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319LHsibmFtZSI6ImFwcCIsImtpbmQiOiJwb3N0Z3JlcyIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJlbmZvcmNlZCIsImV2aWRlbmNlIjoicmVhZGJhY2siLCJyb3VuZHMiOjEsImRlbGV0ZWQiOjI0LCJjb3VudHMiOnsibWVtMCI6MSwiY2h1bmtzIjoxLCJldmVudHMiOjEsIm9yZGVycyI6MSwiYWNjb3VudHMiOjEsImludm9pY2VzIjoxLCJtZXNzYWdlcyI6MSwibmlja25hbWVzIjoxLCJyZWFjdGlvbnMiOjEsImRhdGFfbm90ZXMiOjEsInRheF9kcmFmdHMiOjEsInRodW1ibmFpbHMiOjEsImF0dGFjaG1lbnRzIjoxLCJjaGVja3BvaW50cyI6MSwic2VhcmNoLmhpdHMiOjEsImNvbnZlcnNhdGlvbnMiOjEsIm1lbTBfZW50aXRpZXMiOjEsImFnZW50X21lc3NhZ2VzIjoxLCJhZ2VudF9zZXNzaW9ucyI6MSwiY2hlY2twb2ludF9ibG9icyI6MSwiY2hlY2twb2ludF93cml0ZXMiOjEsInNlYXJjaC5lbWJlZGRpbmdzIjoxLCJsYW5nY2hhaW5fcGdfZW1iZWRkaW5nIjoxLCJzdG9yZSBhZ2VudHMuKi57dGVuYW50fS57dXNlcn0iOjAsInN0b3JlIG1lbW9yaWVzLnt0ZW5hbnR9Lnt1c2VyfSI6MX0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MC4yMzkzMjNaIiwia2VwdCI6eyJpbnZvaWNlcyI6InJvd3Mga2VwdCwgd2l0aCBsb2dpbiwgZW1haWwgY2xlYXJlZCIsInRheF9yZWNvcmRzIjoicmV0YWluZWQgdW5kZXIgdGF4IGxhdyIsImRpc3B1dGVzIjoidGhlIGJhbmsncyJ9LCJub3RfYXBwbGljYWJsZSI6WyJicmFuZGluZyJdLCJhY2tub3dsZWRnZWQiOm51bGwsIndhaXZlZCI6bnVsbCwid2FpdmVkX21hcHBpbmdzIjp7fX1dLCJub3RfcHJvbWlzZWQiOlsiZXJhc3VyZSBmcm9tIFdBTCwgZGVhZCB0dXBsZXMsIHJlcGxpY2FzLCBzbmFwc2hvdHMsIGJhY2t1cHMsIGxvZ3Mgb3IgZGlza3MiLCJjb3BpZXMgdGhhdCBtb2RlbCBwcm92aWRlcnMgb3IgcGVvcGxlJ3Mgc2NyZWVucyBob2xkIiwic3RvcmVzIHRoYXQgYXJlIG5vdCBjb25maWd1cmVkIl19.IrK43v2o_2ESpstsYyPyqYkLg7HZzUvoNVVoENIBkzCaZBHxWHXZjT0Uquahr2EKdlx91S0_NlSh0fuxyyrSCA
c49b7db2-79f6-4058-856f-e87ccfe04ce3	2	eyJhbGciOiJFZDI1NTE5Iiwia2lkIjoiUTU2djdqOGpoYzVud1k5ZzFWLWdVS2xNTnE0QmVJUWV6WlFBZG1PYzlUbyIsInR5cCI6ImRlbGVuZGEtcmVjZWlwdCtqd3MifQ.eyJ2ZXJzaW9uIjoxLCJvcGVyYXRpb25faWQiOiJyZWNoZWNrZWQiLCJudW1iZXIiOjIsImNhdXNlIjoicmVjaGVjayIsImZpcnN0X3JlY2VpcHQiOiI5ZGY3OGZjYThkZmU1NDA1NmVhMDQzMjZmZWI0ZWE0ZGQyNWYzY2Y3OTQ0MDA0MTVkMWYzMjA3MDZmMjMyOWFlIiwidGFyZ2V0X2tpbmQiOiJ1c2VyIiwic2NvcGVfZmluZ2VycHJpbnQiOiJjN2VkZDc3ZDAxMTJjNmViYzI3MmU3YzYyYTZmNjYxZmI2NzJlYWJlOWRhYzI0OTNlZGYwNTgzMmM4ZGM0NzVlIiwiZ2VuZXJhdGlvbiI6MSwib3V0Y29tZSI6ImVyYXNlZCIsInJlb3BlbmVkIjpmYWxzZSwic3RlcHMiOnsicmVjZWl2ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjQ4Ljk5MTQ1M1oiLCJhY2NlcHRlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NDguOTkxNDUzWiIsImZlbmNlZF9hdCI6IjIwMjYtMTItMjZUMjE6MTg6NTEuMTYzMTgzWiIsImRyYWluZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjUxLjMwNTI4MFoiLCJwdXJnZV9zdGFydGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MS4zODc1ODZaIiwicHVyZ2VkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MS40ODczOTlaIiwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MS42NTAyNDdaIn0sInN0b3JlcyI6W3sibmFtZSI6ImxlZGdlciIsImtpbmQiOiJsZWRnZXIiLCJzdGF0ZSI6ImNvbXBsZXRlZCIsImZlbmNlIjoiZW5mb3JjZWQiLCJldmlkZW5jZSI6InJlYWRiYWNrIiwicm91bmRzIjoyLCJkZWxldGVkIjowLCJjb3VudHMiOnsicmVjb3JkcyI6MCwic291cmNlcyI6MH0sInJlbWFpbmluZyI6MCwiY29tcGxldGVkX2F0IjoiMjAyNi0xMi0yNlQyMToxODo1MS42NDMzMDVaIiwia2VwdCI6e30sIm5vdF9hcHBsaWNhYmxlIjpbXSwiYWNrbm93bGVkZ2VkIjpudWxsLCJ3YWl2ZWQiOm51bGwsIndhaXZlZF9tYXBwaW5ncyI6e319LHsibmFtZSI6ImFwcCIsImtpbmQiOiJwb3N0Z3JlcyIsInN0YXRlIjoiY29tcGxldGVkIiwiZmVuY2UiOiJlbmZvcmNlZCIsImV2aWRlbmNlIjoicmVhZGJhY2siLCJyb3VuZHMiOjIsImRlbGV0ZWQiOjEsImNvdW50cyI6eyJtZW0wIjowLCJjaHVua3MiOjAsImV2ZW50cyI6MCwib3JkZXJzIjowLCJhY2NvdW50cyI6MSwiaW52b2ljZXMiOjAsIm1lc3NhZ2VzIjowLCJuaWNrbmFtZXMiOjAsInJlYWN0aW9ucyI6MCwiZGF0YV9ub3RlcyI6MCwidGF4X2RyYWZ0cyI6MCwidGh1bWJuYWlscyI6MCwiYXR0YWNobWVudHMiOjAsImNoZWNrcG9pbnRzIjowLCJzZWFyY2guaGl0cyI6MCwiY29udmVyc2F0aW9ucyI6MCwibWVtMF9lbnRpdGllcyI6MCwiYWdlbnRfbWVzc2FnZXMiOjAsImFnZW50X3Nlc3Npb25zIjowLCJjaGVja3BvaW50X2Jsb2JzIjowLCJjaGVja3BvaW50X3dyaXRlcyI6MCwic2VhcmNoLmVtYmVkZGluZ3MiOjAsImxhbmdjaGFpbl9wZ19lbWJlZGRpbmciOjAsInN0b3JlIGFnZW50cy4qLnt0ZW5hbnR9Lnt1c2VyfSI6MCwic3RvcmUgbWVtb3JpZXMue3RlbmFudH0ue3VzZXJ9IjowfSwicmVtYWluaW5nIjowLCJjb21wbGV0ZWRfYXQiOiIyMDI2LTEyLTI2VDIxOjE4OjUxLjY0MzMyM1oiLCJrZXB0Ijp7Imludm9pY2VzIjoicm93cyBrZXB0LCB3aXRoIGxvZ2luLCBlbWFpbCBjbGVhcmVkIiwidGF4X3JlY29yZHMiOiJyZXRhaW5lZCB1bmRlciB0YXggbGF3IiwiZGlzcHV0ZXMiOiJ0aGUgYmFuaydzIn0sIm5vdF9hcHBsaWNhYmxlIjpbImJyYW5kaW5nIl0sImFja25vd2xlZGdlZCI6bnVsbCwid2FpdmVkIjpudWxsLCJ3YWl2ZWRfbWFwcGluZ3MiOnt9fV0sIm5vdF9wcm9taXNlZCI6WyJlcmFzdXJlIGZyb20gV0FMLCBkZWFkIHR1cGxlcywgcmVwbGljYXMsIHNuYXBzaG90cywgYmFja3VwcywgbG9ncyBvciBkaXNrcyIsImNvcGllcyB0aGF0IG1vZGVsIHByb3ZpZGVycyBvciBwZW9wbGUncyBzY3JlZW5zIGhvbGQiLCJzdG9yZXMgdGhhdCBhcmUgbm90IGNvbmZpZ3VyZWQiXX0.r9BusnHy4dLmmT_OkCQaCocV0Ncr8r-Lw-20k1sP1UF6R87UuBxo9b3ftcr-Ste-5WbA8Nt-ObJ42H5FngRyBg
\.


COPY delenda.requests (id, number, operation_id, batch_id, command, kind, path, fingerprint, sealed_target, reopen, not_before, created_at, received_at, due_at, generation, revision, state, blocked, stores, run, cause, fenced_at, drained_at, purge_started_at, purged_at, completed_at, outcome, next_generation, reopened_at, lifting, sweep_at) FROM stdin;
a190a4cc-f004-46a7-bb1f-05460270831e	1	completed	a190a4cc-f004-46a7-bb1f-05460270831e	\\xab96b2c54a9c63ddfa07b3d597d5c2c8fcc9fd2c0a5e0b34a792e292949d6f7f	user	0569ab3bc831549a277afab97b104589/aa0decbc50aeba128bb27fd2e882fce7/	ad51b951174f4a1d3defa24944a50e2a0fc75423350aa659c938eb26f6729dc9	\\x01e95fe7898840f30070ad80b71ea62f346334dfe1cc8c5d66c4d2162acd42050415775f68e76b0dc2a2045009bbe9bee2cebb1d940c2339863604c3466c6008fd4e8948b43a4bf4c8	f	\N	2026-12-26 21:18:46.305406+00	2026-12-26 21:18:46.305406+00	2027-01-25 21:18:46.305406+00	0	5	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "329ed852dfb466611f0934d8", "deleted": {"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}, "evidence": "readback", "had_data": true, "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"], "remaining": 0, "completed_at": "2026-12-26T21:18:47.145399Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:18:47.145418Z"}}	1	request	2026-12-26 21:18:46.535457+00	2026-12-26 21:18:46.795917+00	2026-12-26 21:18:46.83915+00	2026-12-26 21:18:47.032163+00	2026-12-26 21:18:47.157853+00	erased	1	\N	f	\N
2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	2	thread	2060e7af-4d26-4ff1-9b5c-6f84ac21fa7b	\\xacdec7a6d9244c40f240202f338a5b80476021c8ed233adaec858014bef222d2	thread	0569ab3bc831549a277afab97b104589/ad4dc8f279005cc76905561816210fbd/27dd4be8d67b069d28310593936c921f/	b4831e25509e251fc5b70e57e18cc695a5e50430002279521a5273aa2c4d9506	\\x015f9a7c4b181bd1b7d0c6f7c169eb99d5534b4abef0a02678e1de3f2f48a2eae0a58d5f1ee3f05e3af0757662dc1e19856153967361938ffa18c415a520487af2a212c453e3394238	f	\N	2026-12-26 21:18:47.314875+00	2026-12-26 21:18:47.314875+00	2027-01-25 21:18:47.314875+00	0	5	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "329ed852dfb466611f0934d8", "deleted": {"mem0": 1, "chunks": 1, "messages": 1, "nicknames": 1, "reactions": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "langchain_pg_embedding": 1}, "evidence": "readback", "had_data": true, "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"], "remaining": 0, "completed_at": "2026-12-26T21:18:47.803751Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:18:47.803732Z"}}	1	request	2026-12-26 21:18:47.405024+00	2026-12-26 21:18:47.591596+00	2026-12-26 21:18:47.610766+00	2026-12-26 21:18:47.708693+00	2026-12-26 21:18:47.822424+00	erased	1	\N	f	\N
4e5c4d01-2f81-4bde-8013-a7d5be60b72a	4	scope	4e5c4d01-2f81-4bde-8013-a7d5be60b72a	\\x35e4b2ec6d620d11c1a7e6f64e3a94f7a24071303b293d7bc2e825548b751343	scope	0569ab3bc831549a277afab97b104589/15e46946b7cc8dcda40c9442e212bb05//	d3be32404e308ef6ebb9f66f31c756b0db9946a9ac2faecb176091d72127c622	\\x01c3940689ebf9e1cc14c0c9609bad71db6368cf60d8a9e088d0b7683c9e3f36162a6e166e31e9d7590ac66849da553e78bbd4746e172fddadf2c49825f0b5a85014ec8c5f	f	\N	2026-12-26 21:18:48.142061+00	2026-12-26 21:18:48.142061+00	2027-01-25 21:18:48.142061+00	0	5	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "329ed852dfb466611f0934d8", "deleted": {"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 0, "agent_sessions": 0, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}, "evidence": "readback", "had_data": true, "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"], "remaining": 0, "completed_at": "2026-12-26T21:18:48.564802Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:18:48.564824Z"}}	1	request	2026-12-26 21:18:48.203382+00	2026-12-26 21:18:48.356913+00	2026-12-26 21:18:48.375484+00	2026-12-26 21:18:48.484726+00	2026-12-26 21:18:48.620364+00	erased	1	\N	f	\N
8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	3	source	8bfa2e64-4f9b-4921-822a-5b0d0ac0fdff	\\x4050e006c2f6e41dcea263cb0ce3bbba35d06283644c15376be7505906798c04	source	0569ab3bc831549a277afab97b104589/0c7e936e34e04849aa501cc1f7291c1c/a81f1e40a12083176f32aed628b683d0/4fece256f11fe7a8dea25827fe14b527/	b08336487802cb5e1ec05cd03c477de85df1c9b194f66c41ca780127dedd24c0	\\x01249f8c4598ae29bf069ff6443f270615120d041c5afb6f121e14cf5cb7659c7cf43e79d82e8b510e2e012b2c67cdbfff924553facdb4ea29a8f216da6fbd192adb3ceb896109c4bd675eea7a65	f	\N	2026-12-26 21:18:47.842086+00	2026-12-26 21:18:47.842086+00	2027-01-25 21:18:47.842086+00	0	5	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "329ed852dfb466611f0934d8", "deleted": {"chunks": 1, "thumbnails": 1, "attachments": 1, "langchain_pg_embedding": 1}, "evidence": "readback", "had_data": true, "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"], "remaining": 0, "completed_at": "2026-12-26T21:18:48.096065Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:18:48.096084Z"}}	1	request	2026-12-26 21:18:47.910137+00	2026-12-26 21:18:47.965835+00	2026-12-26 21:18:47.9909+00	2026-12-26 21:18:48.054266+00	2026-12-26 21:18:48.100316+00	erased	0	\N	f	\N
6a9c6190-97f3-4ce2-8530-ed801102a841	5	tenant	6a9c6190-97f3-4ce2-8530-ed801102a841	\\xd139eebbd8af515b2e361a99466aa27d3bc6a4d64f53fbcc834877b83118d06d	tenant	b1d10205a66aa3cc4b802295d1f6cfea/	33d9453de44faf623d4daf7aa89ecd6853d0f1deb242296b212d135cdb430965	\\x012951b59391f20da5a9aa25b6075ba9f1c68af3490c6765082b406228ab74774a27397c734621c740c71917b97cfb6fe4b0250fd6ce3ac2dc90276858101bc65280d3f2c6b5f8d6	f	\N	2026-12-26 21:18:48.651426+00	2026-12-26 21:18:48.651426+00	2027-01-25 21:18:48.651426+00	0	5	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "329ed852dfb466611f0934d8", "deleted": {"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "branding": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}, "evidence": "readback", "had_data": true, "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"], "remaining": 0, "completed_at": "2026-12-26T21:18:48.957985Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:18:48.957968Z"}}	1	request	2026-12-26 21:18:48.705619+00	2026-12-26 21:18:48.811546+00	2026-12-26 21:18:48.820485+00	2026-12-26 21:18:48.886185+00	2026-12-26 21:18:48.978885+00	erased	1	\N	f	\N
2e6355ea-7cdf-469a-b446-b920d6df7e1f	9	cancelled	2e6355ea-7cdf-469a-b446-b920d6df7e1f	\\xf9701c4a7694a064dcbe345a3047dbafe4e68a04e213458639093f44fc16d0e2	user	0569ab3bc831549a277afab97b104589/698b2a0574d39914056ee12ed0e6bf3f/	a461cc09694630c23454ff5f583feb79a7db243ef35b4ca5aec4ca325618642a	\\x015ace08f6b62ee3e09b7e0a9f260698788d0318feaff0e7dec60c131a39cc3e7178dd0ffc3f77e73a1e202a20fbe9d087f4461addb0369223bd9c8f5a3bc11dd2d21d70	f	2999-01-01 00:00:00+00	2026-12-26 21:18:51.701178+00	2026-12-26 21:18:51.701178+00	2027-01-25 21:18:51.701178+00	0	6	cancelled	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "drained", "digest": "329ed852dfb466611f0934d8", "lifted": true, "evidence": "readback", "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"]}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "drained", "digest": "aa8f58c128a3f2ddcf0789e9", "lifted": true, "evidence": "readback"}}	1	request	2026-12-26 21:18:51.779075+00	2026-12-26 21:18:51.94752+00	\N	\N	\N	\N	\N	\N	f	\N
8a36c28f-f6a1-448d-8088-aee0031e5ed1	10	in-grace	8a36c28f-f6a1-448d-8088-aee0031e5ed1	\\xf6a6dcb6a1f994ab4068231cb9f3a20d17cba35650c8c9c038cd9133d9a4ee11	user	0569ab3bc831549a277afab97b104589/5e26e343877952d73ba756dbe331b5ab/	794cc398511980d8e18454843c493337d449610a0a13c9b84e84de604282c939	\\x0183b4e8e6f14c50d2fbe62f3cdf2b616c700514ab85ccb87681a457cf56d323f2ad33104c276c635a27d32a0c166e323eeafb2cc50cf9da2eabcb57a36d576aa3de33fe	f	2999-01-01 00:00:00+00	2026-12-26 21:18:52.133785+00	2026-12-26 21:18:52.133785+00	2027-01-25 21:18:52.133785+00	0	5	draining	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "drained", "digest": "329ed852dfb466611f0934d8", "evidence": "readback", "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"]}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "drained", "digest": "aa8f58c128a3f2ddcf0789e9", "evidence": "readback"}}	1	request	2026-12-26 21:18:52.193168+00	2026-12-26 21:18:52.507856+00	\N	\N	\N	\N	\N	\N	f	2026-12-26 22:19:00.552117+00
cb36c550-306c-46b7-a698-b54f72d59d36	11	grace-over	cb36c550-306c-46b7-a698-b54f72d59d36	\\x35bb6256c03ca8761e5049b73d7c91e1c48e8b25c8f8ae13471b3d9346224690	user	0569ab3bc831549a277afab97b104589/55cc5c6915eb3a24e86dde96d451dad5/	ed004a2e2e3c5ad3a6acd0905549ffc9fe79f2d82c54c3de6b77bb8cc7d9a7de	\\x0185845ed65c9d7254aaeea7b516c3c33e63c87d229f4bf908ad97614727ed37d4106e916ec63ca7c7439e9017a816258041e40b671c8e3a71f39b713dde58e7dff2a5be	f	2999-01-01 00:00:00+00	2026-12-26 21:18:52.562249+00	2026-12-26 21:18:52.562249+00	2027-01-25 21:18:52.562249+00	0	4	draining	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "drained", "digest": "329ed852dfb466611f0934d8", "evidence": "readback", "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"]}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "drained", "digest": "aa8f58c128a3f2ddcf0789e9", "evidence": "readback"}}	1	request	2026-12-26 21:18:52.655836+00	2026-12-26 21:18:52.906226+00	\N	\N	\N	\N	\N	\N	f	2026-12-26 22:19:00.954511+00
12d5bbd8-557f-41a3-a1e2-9f971ed3f879	12	held	12d5bbd8-557f-41a3-a1e2-9f971ed3f879	\\xacee769466f97039585bae76111f68ee03b277ba199fa007bc06a19d85cf4e81	user	0569ab3bc831549a277afab97b104589/2d6a448e5a7552b1f1217516d32cb1aa/	ea55e43659b5cd85246ec46d52acaa68edec536e6e2163820250c8b94dac3d15	\\x011bd5cd43e1774ea3517c757c07b11ac7f3b058787cff3bab57f2542d124fc6da19a11403577125495d7b5421a799b925ba02108214f5625a8c752dc6a1613ec86e4889	f	\N	2026-12-26 21:18:53.054064+00	2026-12-26 21:18:53.054064+00	2027-01-25 21:18:53.054064+00	0	4	held	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "drained", "digest": "329ed852dfb466611f0934d8", "evidence": "readback", "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"]}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "drained", "digest": "aa8f58c128a3f2ddcf0789e9", "evidence": "readback"}}	1	request	2026-12-26 21:18:53.123514+00	2026-12-26 21:18:53.287061+00	\N	\N	\N	\N	\N	\N	f	2026-12-26 22:19:01.303454+00
c49b7db2-79f6-4058-856f-e87ccfe04ce3	6	rechecked	8a1569fe-ee3e-49bf-827f-175950f2cdf3	\\xe550d146350d482dee2aaa05cfd16b852fcd32e024f83c2053ecdbe927eb6b9e	user	0569ab3bc831549a277afab97b104589/89e124e1e8518c771a98e2acd7f17ec4/	c7edd77d0112c6ebc272e7c62a6f661fb672eabe9dac2493edf05832c8dc475e	\\x01f8f819e65b9824a513c26c4478c0af38165707192a532b48e9db6d01c76f0aef27ac1b074b0be5dd1f71d4f8e1bf81ea089db61615d91e1acc000f1aebd4894fdf2645	f	\N	2026-12-26 21:18:48.991453+00	2026-12-26 21:18:48.991453+00	2027-01-25 21:18:48.991453+00	0	11	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "round": 2, "stage": "completed", "digest": "329ed852dfb466611f0934d8", "deleted": {"mem0": 0, "chunks": 0, "events": 0, "orders": 0, "accounts": 1, "invoices": 0, "messages": 0, "nicknames": 0, "reactions": 0, "data_notes": 0, "tax_drafts": 0, "thumbnails": 0, "attachments": 0, "checkpoints": 0, "search.hits": 0, "conversations": 0, "mem0_entities": 0, "agent_messages": 0, "agent_sessions": 0, "checkpoint_blobs": 0, "checkpoint_writes": 0, "search.embeddings": 0, "langchain_pg_embedding": 0, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 0}, "evidence": "readback", "had_data": true, "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"], "remaining": 0, "completed_at": "2026-12-26T21:18:51.643323Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "round": 2, "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "deleted": {"records": 0, "sources": 0}, "evidence": "readback", "remaining": 0, "completed_at": "2026-12-26T21:18:51.643305Z"}}	2	recheck	2026-12-26 21:18:51.163183+00	2026-12-26 21:18:51.30528+00	2026-12-26 21:18:51.387586+00	2026-12-26 21:18:51.487399+00	2026-12-26 21:18:49.330305+00	erased	1	\N	f	\N
a4c0baaa-2ec3-4540-a821-b021b145acfb	13	blocked	a4c0baaa-2ec3-4540-a821-b021b145acfb	\\xb0492caaf57599b0c941a750612a2eee56f9dd7a78af2c385e1082cbf52337af	user	0569ab3bc831549a277afab97b104589/1a3b602dda63d8f67c09b3288403fc98/	0060bd8c295c2c39711dca4bb508699c19121e3ad81b9c549bdc9a59182a4482	\\x01d9c597d6012bfe624ab09172d5de674d08001cec16feab405e7f1921fab77f46266311a9cd363625bb6c4c0a673c0cdd34759e965516eb6c10ffcf15519ffd28b559e6	f	\N	2026-12-26 21:18:53.437828+00	2026-12-26 21:18:53.437828+00	2027-01-25 21:18:53.437828+00	0	7	blocked	{"code": "FOREIGN_KEY", "hint": "the foreign key disputes_order_id_fkey of disputes stops the delete; map that table, clear its column, or change the key's ON DELETE", "store": "app"}	{"app": {"kind": "postgres", "fence": "enforced", "stage": "drained", "digest": "329ed852dfb466611f0934d8", "trouble": {"code": "FOREIGN_KEY", "hint": "the foreign key disputes_order_id_fkey of disputes stops the delete; map that table, clear its column, or change the key's ON DELETE", "kind": "fault", "since": "2026-12-26T21:18:53.925263Z"}, "evidence": "readback", "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"]}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:18:53.941535Z"}}	1	request	2026-12-26 21:18:53.509524+00	2026-12-26 21:18:53.825591+00	2026-12-26 21:18:53.840952+00	\N	\N	\N	\N	\N	f	2026-12-26 21:19:02.201034+00
0e712931-2072-4eeb-8b14-2b1daa8acb32	7	reopened	0e712931-2072-4eeb-8b14-2b1daa8acb32	\\x1097559c93bd51f36b912e0235cc78b1617976abb9e00ed90ac4751ae431fb84	user	0569ab3bc831549a277afab97b104589/1de396160bbcbd4ea87adf1c72f91285/	35f371c6353bed4a2dd3ca9e368d08e15a53c0f51a7be68110070df95211498b	\\x01b76c025b38bf7a989a96f41b79433b0fa8bf6fe6a87d31a53471eab5dfafb07057c6766423591dffcd9461fc574e016c3ae401ad88fcb16eb4ab1480abbaa248fd7601	t	\N	2026-12-26 21:18:49.390801+00	2026-12-26 21:18:49.390801+00	2027-01-25 21:18:49.390801+00	0	6	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "329ed852dfb466611f0934d8", "lifted": true, "deleted": {"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}, "evidence": "readback", "had_data": true, "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"], "remaining": 0, "completed_at": "2026-12-26T21:18:49.789352Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "lifted": true, "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:18:49.789332Z"}}	1	request	2026-12-26 21:18:49.485544+00	2026-12-26 21:18:49.660714+00	2026-12-26 21:18:49.672663+00	2026-12-26 21:18:49.734981+00	2026-12-26 21:18:49.791326+00	erased	1	2026-12-26 21:18:49.791348+00	f	\N
a921abee-680f-430f-bab8-733d883fe664	8	imported	8f7adfbc-f912-48c7-852a-3347f5289543	\\x039219f77e3f41c8eb7e4bb96dd9d26a545e878b2741440aa57d6e978bf55d42	user	0569ab3bc831549a277afab97b104589/b3d73f0c50c1c9e5e19398c0e067b535/	18fd038a7ac537bc4be415e1be187dfe23e6b9a3b68289b288d70be3030785cf	\\x01c5260a9b5c680d9106bffbc11f9920ff9a851828bf2717c90aa4142316bf4687c99a852b86b458df99b4f269b5f8526a2299daf56416558ed31d9e571ada8bedb2e16c	f	\N	2026-12-26 21:18:49.808666+00	2026-12-26 21:18:49.808666+00	2027-01-25 21:18:49.808666+00	0	5	completed	\N	{"app": {"kind": "postgres", "fence": "enforced", "stage": "completed", "digest": "329ed852dfb466611f0934d8", "deleted": {"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}, "evidence": "readback", "had_data": true, "mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"], "remaining": 0, "completed_at": "2026-12-26T21:18:50.239323Z"}, "ledger": {"kind": "ledger", "fence": "enforced", "stage": "completed", "digest": "aa8f58c128a3f2ddcf0789e9", "deleted": {"records": 1, "sources": 0}, "evidence": "readback", "had_data": true, "remaining": 0, "completed_at": "2026-12-26T21:18:50.239301Z"}}	1	request	2026-12-26 21:18:49.897102+00	2026-12-26 21:18:50.05991+00	2026-12-26 21:18:50.09733+00	2026-12-26 21:18:50.163967+00	2026-12-26 21:18:50.242179+00	erased	1	\N	f	\N
9d580576-1604-4060-a813-afc56f5469c6	14	accepted	9d580576-1604-4060-a813-afc56f5469c6	\\x47566f02cf2e3e175772c643a310790ab5019197681fac5e08bf840b14ae3cf2	user	0569ab3bc831549a277afab97b104589/30777772fcf337597d023032d1a8b68b/	45c618e73c560bc6b2c9d0c097dad1f138dea7e3b2e5d1f77b5b888d04d398a5	\\x01cf67f492ae97489d29e28635c44c08f2abc72d5f658ef6d0ff108c877a9376724512ccfe89c722c1a93b44ace9e63ad1c0ec1f2786f87f861a84ea9869c524808abbcb	f	\N	2026-12-26 21:18:54.178728+00	2026-12-26 21:18:54.178728+00	2027-01-25 21:18:54.178728+00	0	0	accepted	\N	{"app": {"mappings": ["accounts", "agent_messages", "agent_sessions", "attachments", "branding", "checkpoint_blobs", "checkpoint_writes", "checkpoints", "chunks", "conversations", "data_notes", "events", "invoices", "langchain_pg_embedding", "mem0", "mem0_entities", "messages", "nicknames", "orders", "reactions", "search.embeddings", "search.hits", "store agents.*.{tenant}.{user}", "store memories.{tenant}.{user}", "tax_drafts", "thumbnails"]}, "ledger": {}}	1	request	\N	\N	\N	\N	\N	\N	\N	\N	f	2026-12-26 21:19:02.17906+00
\.


COPY delenda_guard.claims (id, released, waiting_for, waiting_at) FROM stdin;
8209a9da-250a-5592-8d44-dff7e33c5e2c	f	\N	\N
706e3fc5-55c5-5aa4-8dc4-39820ce0b5b7	f	\N	\N
98841799-e301-5b04-a2a4-63a7a288116f	f	\N	\N
ad1eb349-e9f4-52e9-bc0d-87e8ec6c5cee	f	\N	\N
924654b3-003f-5085-b925-65a8a96b4e25	f	\N	\N
91891756-87c8-5139-8c38-97b22ced7289	t	\N	\N
bf0d6799-545c-5f3a-809a-65316eed45fe	f	\N	\N
7ba692c1-40dc-57f0-9386-696d34d8218d	f	\N	\N
70b32c73-b057-5799-9939-e285942648b8	t	\N	\N
35d15d8e-869c-5b5c-9715-4cd26766ee67	f	\N	\N
6829713a-e359-5744-9ada-4b9acc3efcb1	f	\N	\N
c81f4a0d-410e-5f7f-90fc-0fc6a089bec6	f	\N	\N
779bf80a-2aba-5e85-b382-7c53435d8e9c	f	\N	\N
\.


COPY delenda_guard.fences (key, claims) FROM stdin;
\\x831083309148bf4efff994b451e4bac702c6d975ef6589f86dbdb98c62797060	{8209a9da-250a-5592-8d44-dff7e33c5e2c}
\\xde3e419077011f0611a16df6e1559d7789b1bccf87254f8c961056d84f8ef359	{706e3fc5-55c5-5aa4-8dc4-39820ce0b5b7}
\\xe18474b56e198a7a8181a8092665ff04990007ec0fa9643d45b4aae41b954175	{98841799-e301-5b04-a2a4-63a7a288116f}
\\xdde790df0c29bfb365bd8922a7c3e664b8304a1046c61ee87df80a4485b7f4c3	{ad1eb349-e9f4-52e9-bc0d-87e8ec6c5cee}
\\xdc1ebcd08231774a1f8ce1478fb6ea82b135fad91e3eb858b93ae0d261cd6217	{924654b3-003f-5085-b925-65a8a96b4e25}
\\x1346189afb22b761d0a283cbdde6408d9edb6dae147b26c865d6609cd76278cb	{7ba692c1-40dc-57f0-9386-696d34d8218d}
\\x3c3cc6f9684c304716d397ced5a2170f96277eeda0a8d469a57d7ad62eca18a3	{bf0d6799-545c-5f3a-809a-65316eed45fe}
\\x77631aabaa838589a8efdcfda0945b659b2142fe419d6b3dd8edaa50c72811a1	{35d15d8e-869c-5b5c-9715-4cd26766ee67}
\\xa0b722077ea2a120b56a3e8857b1b80b673745a9da30b765356245426dd6720d	{6829713a-e359-5744-9ada-4b9acc3efcb1}
\\x5ac42ca4e768a6f8939cbaeb2e8b0a265c470342c7783a14976344769ab0c0ea	{c81f4a0d-410e-5f7f-90fc-0fc6a089bec6}
\\x9d520b97b7cfe7287b4161a272b5ce4a8dd1cd29b95cfe7a1de70e69d4cfd21a	{779bf80a-2aba-5e85-b382-7c53435d8e9c}
\.


COPY delenda_guard.migrations (version, name, applied_at) FROM stdin;
1	001_guard	2026-12-26 21:18:41.523902+00
2	002_first_rows	2026-12-26 21:18:41.523902+00
\.


COPY delenda_guard.passes (transaction_id) FROM stdin;
\.


COPY delenda_guard.purges (claim, round, counts) FROM stdin;
8209a9da-250a-5592-8d44-dff7e33c5e2c	1	{"records": 1, "sources": 0}
706e3fc5-55c5-5aa4-8dc4-39820ce0b5b7	1	{"records": 1, "sources": 0}
98841799-e301-5b04-a2a4-63a7a288116f	1	{"records": 1, "sources": 0}
ad1eb349-e9f4-52e9-bc0d-87e8ec6c5cee	1	{"records": 1, "sources": 0}
924654b3-003f-5085-b925-65a8a96b4e25	1	{"records": 1, "sources": 0}
7ba692c1-40dc-57f0-9386-696d34d8218d	1	{"records": 1, "sources": 0}
91891756-87c8-5139-8c38-97b22ced7289	1	{"records": 1, "sources": 0}
bf0d6799-545c-5f3a-809a-65316eed45fe	1	{"records": 1, "sources": 0}
7ba692c1-40dc-57f0-9386-696d34d8218d	2	{"records": 0, "sources": 0}
779bf80a-2aba-5e85-b382-7c53435d8e9c	1	{"records": 1, "sources": 0}
\.


COPY delenda_guard.secret (only_row, value) FROM stdin;
t	\\x4d0036666c856ffaa3dcdc4704bcbfb4fdbdd4034d384d854f97bdda9e7c28f0
\.


SELECT pg_catalog.setval('delenda.events_id_seq', 41, true);


SELECT pg_catalog.setval('delenda.memory_scopes_id_seq', 17, true);


SELECT pg_catalog.setval('delenda.memory_transitions_id_seq', 1, true);


SELECT pg_catalog.setval('delenda.requests_number_seq', 14, true);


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
