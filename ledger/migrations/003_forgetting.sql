-- Every way in which memory is forgotten. Callers hold the locks of the scopes.
--
-- Whatever counts or deletes sets row_security off: a role that policies apply to then gets an
-- error, and never a false "empty".

CREATE FUNCTION delenda.memory_link_hash(
    previous bytea, scope bigint, total bigint, at timestamptz, numbers int8multirange, reason text
) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
RETURN sha256(
    previous || int8send(scope) || int8send(total) || timestamptz_send(at)
    || convert_to(numbers::text || reason, 'UTF8')
);

-- Add one link to the chain of each scope.
CREATE FUNCTION delenda.memory_link(
    scopes bigint[], gone int8multirange[], counts bigint[], reason text
) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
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

-- What whole scopes hold. `other` counts rows that only serve the records and sources.
CREATE FUNCTION delenda.memory_held(
    scopes bigint[], OUT records bigint, OUT sources bigint, OUT other bigint
) LANGUAGE plpgsql STABLE SET row_security = off SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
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

-- A large purge at full speed fills the disk's queue with WAL, and every other tenant's commit
-- waits behind it. So it rests now and then, as VACUUM does.
CREATE FUNCTION delenda.memory_rest(number bigint) RETURNS boolean
LANGUAGE sql VOLATILE
RETURN CASE WHEN number % 1024 = 0 THEN pg_sleep(0.005) IS NOT NULL END;

-- Forget all that these scopes hold, then read them back. A scope may get several rows, to be summed.
CREATE FUNCTION delenda.memory_clear(scopes bigint[], reason text)
RETURNS TABLE (of_scope bigint, records bigint, sources bigint, source_refs bigint, relations bigint)
LANGUAGE plpgsql SET row_security = off SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan SET work_mem = '64MB' AS $$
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

-- Forget some records of a scope, and some ingested sources with their jobs. Of the `traced`
-- records it is kept what they were derived from, and what was derived from them.
CREATE FUNCTION delenda.memory_drop(
    in_scope bigint, doomed bigint[], traced bigint[], keys text[], reason text,
    OUT records bigint, OUT sources bigint
) LANGUAGE plpgsql SET row_security = off SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_custom_plan AS $$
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

-- The records of these sources, and all that were derived from them, by a relation or by citing
-- their source. The way may lead through forgotten records, whose numbers are returned too.
CREATE FUNCTION delenda.memory_descendants(in_scope bigint, keys text[]) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET row_security = off SET enable_seqscan = off SET jit = off AS $$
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

-- Whether two paths are sources of one scope, and the deletion of either would take some of what
-- the other covers: its text under another name, or a record that was derived from both.
CREATE FUNCTION delenda.memory_shared(one text, other text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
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

-- What each target still has. A source's path has a fourth part.
CREATE FUNCTION delenda.memory_readback(paths text[])
RETURNS TABLE (of_path text, records bigint, sources bigint, other bigint)
LANGUAGE plpgsql STABLE SET row_security = off SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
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

-- The purge of a batch of requests. Where targets overlap, the narrowest counts what they share.
CREATE FUNCTION delenda.memory_purge_targets(paths text[])
RETURNS TABLE (place bigint, records bigint, sources bigint)
LANGUAGE plpgsql SET row_security = off SET enable_seqscan = off SET jit = off
SET enable_mergejoin = off SET plan_cache_mode = force_generic_plan AS $$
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

-- The start of every deletion outside a request. A fence does not stop one, but a hold does.
-- The generation is read under the scope's lock, which a newer generation's first write needs too.
CREATE FUNCTION delenda.memory_may_forget(of_path text, expected bigint)
RETURNS delenda.memory_scopes
LANGUAGE plpgsql SET row_security = off AS $$
DECLARE
    s delenda.memory_scopes := delenda.memory_lock(of_path, 0);
BEGIN
    IF delenda.generation(of_path) <> expected THEN
        RAISE SQLSTATE 'DL002' USING MESSAGE = 'this scope was deleted since that generation';
    END IF;
    PERFORM delenda.refuse_if_held(of_path);
    RETURN s;
END $$;

-- Forget records while those derived from them stay. A trace of numbers and source keys stays too,
-- or a later deletion of a source could not find its way to the survivors.
CREATE FUNCTION delenda.memory_forget(in_scope bigint, doomed bigint[], keys text[], reason text)
RETURNS bigint
LANGUAGE plpgsql SET row_security = off SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_custom_plan AS $$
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

CREATE FUNCTION delenda.memory_forget_record(
    of_path text, expected bigint, record_id uuid, reason text, erasing boolean
) RETURNS void
LANGUAGE plpgsql AS $$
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

-- Forget what was written or ingested in some epochs, or before a time. Extracted records go with
-- their source, even where its job finished later.
CREATE FUNCTION delenda.memory_forget_period(
    in_scope bigint, epochs integer[], before timestamptz, reason text
) RETURNS bigint
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_custom_plan AS $$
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

CREATE FUNCTION delenda.memory_purge_payloads(
    of_path text, expected bigint, operation bytea, reason text
) RETURNS delenda.memory_purges
LANGUAGE plpgsql SET row_security = off AS $$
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

-- What recall and read tokens may not reach. NULL: the whole scope, because it is fenced or was
-- deleted since. Otherwise the records that open source requests will take.
CREATE FUNCTION delenda.memory_withheld(of_path text, expected bigint) RETURNS bigint[]
LANGUAGE plpgsql SET row_security = off AS $$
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
