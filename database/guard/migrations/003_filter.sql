-- A filter in front of the fences, so that most writes need no more than one cheap query.
--
-- Each fence has a mark, a 32-bit hash of its tenant, user or parent key. The filter lists the marks
-- in a fixed number of rows, and raising a fence always updates its row. So a writer that does not
-- find its mark, in a row whose xmax is zero, knows that no such fence has begun to be raised,
-- however old its snapshot is.

-- NULL for a fence of an earlier release, until `setup` has named it. While there is one, the filter
-- rules out nothing.
ALTER TABLE delenda_guard.fences ADD mark integer;
CREATE INDEX fences_by_mark ON delenda_guard.fences (mark) WHERE claims <> '{}';

CREATE TABLE delenda_guard.filter (
    bucket integer PRIMARY KEY,
    -- NULL: any mark may be here.
    marks integer[]
) WITH (fillfactor = 70);
ALTER TABLE delenda_guard.filter ALTER marks SET STORAGE PLAIN;
INSERT INTO delenda_guard.filter
SELECT generate_series(0, 2047),
       CASE WHEN NOT EXISTS (SELECT FROM delenda_guard.fences) THEN '{}'::integer[] END;

-- The fences of the last week that were lifted, for writers that were already running then.
CREATE TABLE delenda_guard.lifted (
    key bytea PRIMARY KEY,
    lifted_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX lifted_by_age ON delenda_guard.lifted (lifted_at);

CREATE FUNCTION delenda_guard.bucket(mark integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN mark & 2047;

-- A row of the filter must fit in a page.
CREATE FUNCTION delenda_guard.capped(marks integer[]) RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN cardinality(marks) <= 2000 THEN marks END;

CREATE PROCEDURE delenda_guard.rebuild_filter() LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM delenda_guard.fences WHERE mark IS NULL AND claims <> '{}') THEN
        UPDATE delenda_guard.filter SET marks = NULL WHERE marks IS NOT NULL;
    ELSE
        UPDATE delenda_guard.filter AS f SET marks = delenda_guard.capped(coalesce(m.marks, '{}'))
        FROM generate_series(0, 2047) AS b LEFT JOIN (
            SELECT delenda_guard.bucket(mark), array_agg(DISTINCT mark)
            FROM delenda_guard.fences GROUP BY 1
        ) AS m (bucket, marks) ON m.bucket = b
        WHERE f.bucket = b;
    END IF;
END $$;

-- Keep the filter and `lifted` in step with the fences, whoever changes those.
-- Its SQL is dynamic, because a plan that was made for one fence does not suit a million.
CREATE FUNCTION delenda_guard.follow_fences() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET row_security = off SET jit = off AS $$
DECLARE
    -- Whether an unmarked fence has come, gone or been marked. NULL: the filter needs no change.
    unmarked boolean;
BEGIN
    IF TG_OP = 'INSERT' THEN
        SELECT bool_or(mark IS NULL) INTO unmarked FROM added WHERE claims <> '{}';
    ELSIF TG_OP = 'DELETE' THEN
        SELECT bool_or(mark IS NULL) INTO unmarked FROM removed;
    ELSIF EXISTS (SELECT FROM added) THEN
        EXECUTE 'SELECT bool_or(r.mark IS NULL) FROM removed AS r JOIN added AS a USING (key)
                 WHERE a.mark IS DISTINCT FROM r.mark' INTO unmarked;
    END IF;
    IF unmarked IS NULL THEN
        RETURN NULL;
    END IF;
    IF TG_OP = 'DELETE' THEN
        EXECUTE 'DELETE FROM delenda_guard.lifted WHERE key IN (SELECT key FROM removed)';
        INSERT INTO delenda_guard.lifted (key) SELECT key FROM removed ORDER BY key;
        DELETE FROM delenda_guard.lifted WHERE key = ANY (ARRAY(
            SELECT key FROM delenda_guard.lifted WHERE lifted_at < now() - interval '7 days'
            FOR UPDATE SKIP LOCKED
        ));
    END IF;
    -- One at a time. An UPDATE that had to wait for a row would leave xmax set on the new version.
    PERFORM pg_advisory_xact_lock(hashtextextended('delenda_guard.filter', 0));
    IF unmarked AND TG_OP = 'INSERT' THEN
        UPDATE delenda_guard.filter SET marks = NULL;
    ELSIF unmarked THEN
        CALL delenda_guard.rebuild_filter();
    ELSIF TG_OP = 'DELETE' THEN
        EXECUTE $sql$
            UPDATE delenda_guard.filter AS f
            SET marks = ARRAY(SELECT unnest(f.marks) EXCEPT SELECT unnest(m.marks))
            FROM (
                SELECT delenda_guard.bucket(mark), array_agg(mark) FROM removed AS r
                WHERE NOT EXISTS (
                    SELECT FROM delenda_guard.fences WHERE mark = r.mark AND claims <> '{}'
                ) GROUP BY 1
            ) AS m (bucket, marks) WHERE f.bucket = m.bucket AND f.marks IS NOT NULL $sql$;
    ELSE
        EXECUTE $sql$
            UPDATE delenda_guard.filter AS f SET marks = CASE
                WHEN f.marks IS NULL OR f.marks @> m.marks THEN f.marks
                ELSE delenda_guard.capped(f.marks || m.marks)
            END
            FROM (
                SELECT delenda_guard.bucket(mark), array_agg(DISTINCT mark) FROM added GROUP BY 1
            ) AS m (bucket, marks) WHERE f.bucket = m.bucket $sql$;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER follow_raised AFTER INSERT ON delenda_guard.fences
REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.follow_fences();
CREATE TRIGGER follow_marked AFTER UPDATE ON delenda_guard.fences
REFERENCING OLD TABLE AS removed NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.follow_fences();
CREATE TRIGGER follow_lifted AFTER DELETE ON delenda_guard.fences
REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.follow_fences();
ALTER TABLE delenda_guard.fences ENABLE ALWAYS TRIGGER follow_raised,
    ENABLE ALWAYS TRIGGER follow_marked, ENABLE ALWAYS TRIGGER follow_lifted;

-- Put those triggers back if they were disabled, and make up for the fences that they missed.
CREATE PROCEDURE delenda_guard.mend_filter() LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM pg_trigger WHERE tgrelid = 'delenda_guard.fences'::regclass
          AND tgname LIKE 'follow\_%' AND tgenabled <> 'A'
    ) THEN
        ALTER TABLE delenda_guard.fences ENABLE ALWAYS TRIGGER follow_raised,
            ENABLE ALWAYS TRIGGER follow_marked, ENABLE ALWAYS TRIGGER follow_lifted;
        CALL delenda_guard.rebuild_filter();
    END IF;
END $$;

-- Raise the error that a guard would swallow, if this query of its cannot be run.
CREATE PROCEDURE delenda_guard.compile(query text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE 'PREPARE delenda_compiled AS ' || query || '; DEALLOCATE delenda_compiled';
END $$;

-- The names that each guard's columns had, by number, when it was installed.
CREATE TABLE delenda_guard.columns (
    guard text PRIMARY KEY,
    relation oid NOT NULL,
    names text[] NOT NULL
);

CREATE PROCEDURE delenda_guard.note_columns(noted text, noted_relation oid)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    DELETE FROM delenda_guard.columns
    WHERE guard = noted OR to_regproc('delenda_guard.' || guard) IS NULL;
    INSERT INTO delenda_guard.columns
    SELECT noted, noted_relation, array_agg(attname::text ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = noted_relation AND attnum > 0;
$$;

-- More of a select list, which gives renamed columns those names again: ", r.owner AS usr".
-- It is empty in a database that was restored from a dump, where columns may have other numbers.
CREATE FUNCTION delenda_guard.old_names(noted text) RETURNS text LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    RETURN (
        WITH present AS MATERIALIZED (
            -- These two functions see a migration that is newer than the snapshot.
            SELECT c.names[attnum] AS was,
                   (pg_identify_object_as_address('pg_class'::regclass, c.relation, attnum))
                       .object_names[3] AS name
            FROM delenda_guard.columns AS c JOIN pg_attribute ON attrelid = c.relation
            WHERE c.guard = noted AND attnum > 0
              AND has_column_privilege(c.relation, attnum, 'SELECT') IS NOT NULL
              AND EXISTS (
                  SELECT FROM pg_trigger
                  WHERE tgrelid = c.relation AND tgfoid = to_regproc('delenda_guard.' || noted)
              )
        )
        SELECT coalesce(string_agg(format(', r.%I AS %I', name, was), ''), '') FROM present
        WHERE was NOT IN (SELECT name FROM present)
    );
END $$;

-- The first half of an advisory lock's key. The constant spells "dele", and keeps our locks apart
-- from an application's own pg_advisory_lock(hashtext(tenant), hashtext(user)).
CREATE FUNCTION delenda_guard.lock_space(space text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtext(space COLLATE "C") # 1684368485;

-- A lock as the setting delenda_guard.held lists it: 9 characters.
CREATE FUNCTION delenda_guard.entry(first integer, second integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN lpad(to_hex(first # second), 9, ',');

-- Past 16 owners in a transaction, one overflow lock stands for all the rest.
-- A client that tampers with the setting changes which lock it takes, never whether it takes one.
CREATE FUNCTION delenda_guard.hold_another(first integer, second integer) RETURNS boolean
LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    held text COLLATE "C" := coalesce(current_setting('delenda_guard.held', true), '');
    entry text COLLATE "C" := delenda_guard.entry(first, second);
BEGIN
    IF held <> 'all' AND strpos(held, entry) = 0 THEN
        held := set_config('delenda_guard.held', CASE
            WHEN octet_length(held) < 16 * 9 THEN held || entry ELSE 'all'
        END, true);
    END IF;
    IF held = 'all' THEN
        first := hashtext('delenda_guard.overflow');
        second := 0;
    END IF;
    IF NOT pg_try_advisory_xact_lock_shared(first, second) THEN
        PERFORM pg_advisory_xact_lock_shared(first, second);
    END IF;
    RETURN held = 'all';
END $$;

-- Show the drain that this transaction writes for one owner. Returns whether it took the overflow
-- lock, which shows it to every drain. Most transactions have one owner, and make no call.
CREATE FUNCTION delenda_guard.hold(first integer, second integer) RETURNS boolean
LANGUAGE sql VOLATILE
RETURN CASE
    WHEN (current_setting('delenda_guard.held', true) <> '') IS NOT TRUE
        AND pg_try_advisory_xact_lock_shared(first, second)
    THEN set_config('delenda_guard.held', delenda_guard.entry(first, second), true) IS NULL
    ELSE delenda_guard.hold_another(first, second)
END;

CREATE FUNCTION delenda_guard.holds_all() RETURNS boolean
LANGUAGE sql VOLATILE
RETURN CASE WHEN current_setting('delenda_guard.held', true) = 'all'
    THEN delenda_guard.hold_another(0, 0) ELSE false END;

CREATE FUNCTION delenda_guard.sees_latest() RETURNS boolean
LANGUAGE sql STABLE
RETURN current_setting('transaction_isolation') IN ('read committed', 'read uncommitted');

-- The keys of those among the named fences that stand now, whatever the age of the snapshot. If
-- the snapshot hides one, it is among those returned. The caller holds its owners' locks.
CREATE FUNCTION delenda_guard.standing(marks integer[], names text[]) RETURNS bytea[]
LANGUAGE plpgsql VOLATILE SET row_security = off
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    secret bytea := (SELECT value FROM delenda_guard.secret WHERE only_row);
    probed text := coalesce(current_setting('delenda_guard.probed', true), '');
    keys bytea[];
    hidden bytea[];
    violated text;
BEGIN
    IF secret IS NULL THEN
        IF EXISTS (SELECT FROM pg_class WHERE oid = 'delenda_guard.secret'::regclass) THEN
            RETURN '{}';  -- A schema-only copy, in which no request can raise a fence.
        END IF;
        RAISE serialization_failure
            USING MESSAGE = 'this transaction began before Delenda''s guard was installed';
    END IF;
    keys := ARRAY(SELECT delenda_guard.fence_key(secret, name) FROM unnest(names) AS name);
    hidden := ARRAY(SELECT key FROM delenda_guard.fences WHERE key = ANY (keys));
    IF hidden <> '{}' OR delenda_guard.sees_latest() THEN
        RETURN hidden;
    END IF;
    -- A snapshot can hide only a fence whose row of the filter has changed since. One that was
    -- probed for earlier in this transaction is raised under our lock, so its drain waits for us.
    hidden := ARRAY(
        SELECT DISTINCT key FROM unnest(marks, keys) AS named (mark, key)
        WHERE strpos(probed, encode(key, 'base64')) = 0 AND (
            SELECT f.xmax = '0' FROM delenda_guard.filter AS f
            WHERE f.bucket = delenda_guard.bucket(mark)
        ) IS NOT TRUE
        ORDER BY key  -- so that two probes cannot deadlock
    );
    IF hidden = '{}' THEN
        RETURN hidden;
    END IF;
    -- A unique index sees every committed row.
    BEGIN
        INSERT INTO delenda_guard.fences (key) SELECT unnest(hidden);
        INSERT INTO delenda_guard.lifted (key) SELECT probe FROM unnest(hidden) AS probe
        WHERE (SELECT xmax = '0' FROM delenda_guard.lifted WHERE key = probe) IS NOT TRUE;
        RAISE SQLSTATE 'DL000';
    EXCEPTION
        WHEN SQLSTATE 'DL000' THEN NULL;
        WHEN unique_violation THEN
            GET STACKED DIAGNOSTICS violated = TABLE_NAME;
            IF violated = 'fences' THEN
                RETURN hidden;
            END IF;
            RAISE serialization_failure USING
                MESSAGE = 'Delenda fenced and reopened this scope since this transaction began',
                HINT = 'Its snapshot may still show deleted data. Run the transaction again.';
    END;
    probed := (SELECT string_agg(encode(key, 'base64'), '') FROM unnest(hidden[:64]) AS key) || probed;
    probed := set_config('delenda_guard.probed', left(probed, 256 * 44), true);
    RETURN '{}';
END $$;

-- Whether this transaction's writes pass every fence: a purge's do, and so do those that logical
-- replication applies. Refusing one of those would halt the subscription, with the deletion in it.
CREATE FUNCTION delenda_guard.is_exempt() RETURNS boolean
LANGUAGE plpgsql VOLATILE SET row_security = off AS $$
BEGIN
    IF current_setting('session_replication_role') = 'replica' THEN
        IF EXISTS (SELECT FROM pg_stat_subscription WHERE pid = pg_backend_pid()) THEN
            RETURN true;
        END IF;
    END IF;
    RETURN EXISTS (
        SELECT FROM delenda_guard.passes WHERE transaction_id = pg_current_xact_id_if_assigned()
    );
END $$;

CREATE FUNCTION delenda_guard.refuse(schema_name text, table_name text) RETURNS void
LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    RAISE SQLSTATE 'DL001' USING
        MESSAGE = format(
            'this scope is fenced: its data is being deleted, or has been (table %I.%I)',
            schema_name, table_name
        ),
        HINT = 'Writes are accepted again after `delenda reopen`.',
        SCHEMA = schema_name, TABLE = table_name;
END $$;

-- As before, and with the fence on a person in every tenant.
CREATE OR REPLACE FUNCTION delenda_guard.covering(tenant text, member text, thread text)
RETURNS bytea[] LANGUAGE sql STABLE
RETURN ARRAY[
    delenda_guard.key_of('tenant' || chr(31) || tenant),
    delenda_guard.key_of('person' || chr(31) || member),
    delenda_guard.key_of('user' || chr(31) || tenant || chr(31) || member),
    delenda_guard.key_of('scope' || chr(31) || tenant || chr(31) || member || chr(31) || thread)
];

-- For the application, once it is granted: whether a request has fenced this user or thread.
CREATE FUNCTION delenda_guard.fenced(
    user_id text, tenant text DEFAULT 'default', thread text DEFAULT ''
) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off
RETURN EXISTS (
    SELECT FROM delenda_guard.fences WHERE key = ANY (ARRAY(
        SELECT delenda_guard.fence_key(secret.value, name)
        FROM delenda_guard.secret, unnest(ARRAY[tenant, chr(30)]) AS space, unnest(ARRAY[
            'tenant' || chr(31) || space,
            'person' || chr(31) || user_id,
            'user' || chr(31) || space || chr(31) || user_id,
            'scope' || chr(31) || space || chr(31) || user_id || chr(31) || coalesce(thread, '')
        ]) AS name
    ))
);

-- When the fence of this name was last lifted, if that was within the week.
CREATE FUNCTION delenda_guard.lifted_at(name text) RETURNS timestamptz
LANGUAGE plpgsql VOLATILE SET enable_seqscan = off AS $$
BEGIN
    RETURN (
        SELECT l.lifted_at FROM delenda_guard.lifted AS l
        WHERE l.key = delenda_guard.fence_key(
            (SELECT value FROM delenda_guard.secret WHERE only_row), name
        )
    );
END $$;

-- As `retire` of the migration before, which guards of that time call, but with the fence's mark.
CREATE FUNCTION delenda_guard.retire(name text, mark integer, keys bytea[], must_commit boolean)
RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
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
    INSERT INTO delenda_guard.fences (key, claims, mark) VALUES (retired, owners, retire.mark)
    ON CONFLICT DO NOTHING;
    RETURN true;
END $$;

REVOKE ALL ON FUNCTION delenda_guard.follow_fences, delenda_guard.hold_another, delenda_guard.hold,
    delenda_guard.holds_all, delenda_guard.standing, delenda_guard.is_exempt,
    delenda_guard.refuse(text, text), delenda_guard.fenced, delenda_guard.lifted_at,
    delenda_guard.old_names,
    delenda_guard.retire(text, integer, bytea[], boolean)
    FROM PUBLIC;
REVOKE ALL ON PROCEDURE delenda_guard.rebuild_filter, delenda_guard.mend_filter,
    delenda_guard.compile, delenda_guard.note_columns FROM PUBLIC;
-- Workers need this one, whatever the database's default privileges are.
GRANT EXECUTE ON FUNCTION delenda_guard.lock_space TO PUBLIC;
