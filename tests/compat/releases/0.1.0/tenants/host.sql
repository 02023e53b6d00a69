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

CREATE SCHEMA delenda_guard;


CREATE SCHEMA search;


CREATE EXTENSION IF NOT EXISTS citext WITH SCHEMA public;


COMMENT ON EXTENSION citext IS 'data type for case-insensitive character strings';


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


CREATE FUNCTION delenda_guard.guard_02761b461f28e349() RETURNS trigger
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
IF TG_WHEN = 'BEFORE' THEN
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM (SELECT OLD.*) AS r OFFSET 1) AS more
    INTO owner FROM (SELECT OLD.*) AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM (SELECT OLD.*) AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM (SELECT NEW.*) AS r OFFSET 1) AS more
    INTO owner FROM (SELECT NEW.*) AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM (SELECT NEW.*) AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_02761b461f28e349() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_166473de636a6317() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    SELECT (nullif((((CASE jsonb_typeof((r."payload" -> E'tenant')) WHEN 'string' THEN (r."payload" ->> E'tenant') WHEN 'boolean' THEN (r."payload" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."payload" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."payload" -> E'user_id')) WHEN 'string' THEN (r."payload" ->> E'user_id') WHEN 'boolean' THEN (r."payload" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."payload" -> E'run_id')) WHEN 'string' THEN (r."payload" ->> E'run_id') WHEN 'boolean' THEN (r."payload" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."payload" -> E'tenant')) WHEN 'string' THEN (r."payload" ->> E'tenant') WHEN 'boolean' THEN (r."payload" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."payload" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."payload" -> E'user_id')) WHEN 'string' THEN (r."payload" ->> E'user_id') WHEN 'boolean' THEN (r."payload" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."payload" -> E'run_id')) WHEN 'string' THEN (r."payload" ->> E'run_id') WHEN 'boolean' THEN (r."payload" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."payload" -> E'tenant')) WHEN 'string' THEN (r."payload" ->> E'tenant') WHEN 'boolean' THEN (r."payload" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."payload" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."payload" -> E'user_id')) WHEN 'string' THEN (r."payload" ->> E'user_id') WHEN 'boolean' THEN (r."payload" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."payload" -> E'run_id')) WHEN 'string' THEN (r."payload" ->> E'run_id') WHEN 'boolean' THEN (r."payload" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."payload" -> E'tenant')) WHEN 'string' THEN (r."payload" ->> E'tenant') WHEN 'boolean' THEN (r."payload" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."payload" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."payload" -> E'user_id')) WHEN 'string' THEN (r."payload" ->> E'user_id') WHEN 'boolean' THEN (r."payload" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."payload" -> E'run_id')) WHEN 'string' THEN (r."payload" ->> E'run_id') WHEN 'boolean' THEN (r."payload" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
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
$_$;


COMMENT ON FUNCTION delenda_guard.guard_166473de636a6317() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_20f118d5486c990d() RETURNS trigger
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
    SELECT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
IF TG_OP = 'INSERT' THEN
IF EXISTS (
    SELECT FROM new_rows AS r
    WHERE CASE WHEN NOT EXISTS (
        SELECT FROM "public"."checkpoints" AS p WHERE r."thread_id" = p."thread_id"
    ) THEN delenda_guard.was_refused(E'keys 7ccd185acaba1384' || chr(31) || (replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) END
) THEN
    RAISE SQLSTATE 'DL001' USING MESSAGE = 'this thread was begun in a fenced scope';
END IF;
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_20f118d5486c990d() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_3867adcad3bfb793() RETURNS trigger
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
    SELECT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
IF TG_OP = 'INSERT' THEN
IF EXISTS (
    SELECT FROM new_rows AS r
    WHERE CASE WHEN NOT EXISTS (
        SELECT FROM "public"."checkpoints" AS p WHERE r."thread_id" = p."thread_id"
    ) THEN delenda_guard.was_refused(E'keys 7ccd185acaba1384' || chr(31) || (replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) END
) THEN
    RAISE SQLSTATE 'DL001' USING MESSAGE = 'this thread was begun in a fenced scope';
END IF;
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_3867adcad3bfb793() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_439e5ba7114d2f7a() RETURNS trigger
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
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_439e5ba7114d2f7a() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_4f9c17eff5bb74fa() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    SELECT (nullif((((CASE jsonb_typeof((r."payload" -> E'tenant')) WHEN 'string' THEN (r."payload" ->> E'tenant') WHEN 'boolean' THEN (r."payload" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."payload" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."payload" -> E'user_id')) WHEN 'string' THEN (r."payload" ->> E'user_id') WHEN 'boolean' THEN (r."payload" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."payload" -> E'run_id')) WHEN 'string' THEN (r."payload" ->> E'run_id') WHEN 'boolean' THEN (r."payload" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."payload" -> E'tenant')) WHEN 'string' THEN (r."payload" ->> E'tenant') WHEN 'boolean' THEN (r."payload" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."payload" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."payload" -> E'user_id')) WHEN 'string' THEN (r."payload" ->> E'user_id') WHEN 'boolean' THEN (r."payload" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."payload" -> E'run_id')) WHEN 'string' THEN (r."payload" ->> E'run_id') WHEN 'boolean' THEN (r."payload" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."payload" -> E'tenant')) WHEN 'string' THEN (r."payload" ->> E'tenant') WHEN 'boolean' THEN (r."payload" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."payload" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."payload" -> E'user_id')) WHEN 'string' THEN (r."payload" ->> E'user_id') WHEN 'boolean' THEN (r."payload" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."payload" -> E'run_id')) WHEN 'string' THEN (r."payload" ->> E'run_id') WHEN 'boolean' THEN (r."payload" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."payload" -> E'tenant')) WHEN 'string' THEN (r."payload" ->> E'tenant') WHEN 'boolean' THEN (r."payload" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."payload" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."payload" -> E'user_id')) WHEN 'string' THEN (r."payload" ->> E'user_id') WHEN 'boolean' THEN (r."payload" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."payload" -> E'run_id')) WHEN 'string' THEN (r."payload" ->> E'run_id') WHEN 'boolean' THEN (r."payload" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."payload" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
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
$_$;


COMMENT ON FUNCTION delenda_guard.guard_4f9c17eff5bb74fa() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_54fe3d046352eb0e() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    SELECT (nullif((((CASE json_typeof(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) -> E'tenant')) WHEN 'string' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant') WHEN 'boolean' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant') WHEN 'number' THEN regexp_replace(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE json_typeof(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) -> E'user_id')) WHEN 'string' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id') WHEN 'boolean' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id') WHEN 'number' THEN regexp_replace(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE json_typeof(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) -> E'tenant')) WHEN 'string' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant') WHEN 'boolean' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant') WHEN 'number' THEN regexp_replace(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE json_typeof(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) -> E'user_id')) WHEN 'string' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id') WHEN 'boolean' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id') WHEN 'number' THEN regexp_replace(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE json_typeof(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) -> E'tenant')) WHEN 'string' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant') WHEN 'boolean' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant') WHEN 'number' THEN regexp_replace(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE json_typeof(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) -> E'user_id')) WHEN 'string' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id') WHEN 'boolean' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id') WHEN 'number' THEN regexp_replace(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((((CASE json_typeof(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) -> E'tenant')) WHEN 'string' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant') WHEN 'boolean' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant') WHEN 'number' THEN regexp_replace(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE json_typeof(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) -> E'user_id')) WHEN 'string' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id') WHEN 'boolean' THEN ((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id') WHEN 'number' THEN regexp_replace(((CASE WHEN strpos(r."metadata_"::text, E'\\u') = 0 THEN r."metadata_" ELSE translate(replace(regexp_replace(r."metadata_"::text, E'(\\\\\\\\|\\\\ud[89ab][0-9a-f]{2}\\\\ud[c-f][0-9a-f]{2})|\\\\u0000|\\\\ud[89ab][0-9a-f]{2}|\\\\ud[c-f][0-9a-f]{2}', E'\x01\\1\x02', 'gi'), E'\x01\x02', E'\\u0001'), E'\x01\x02', '')::json END) ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
$_$;


COMMENT ON FUNCTION delenda_guard.guard_54fe3d046352eb0e() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_59fc36dc269c00ed() RETURNS trigger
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
    SELECT (E'keys ea39a8c550dfddbe') COLLATE "C" AS f0, ((replace((r."record_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys ea39a8c550dfddbe') COLLATE "C" AS f0, ((replace((r."record_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
    FOR owner IN
        SELECT DISTINCT (nullif(((rp."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((rp."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r JOIN "public"."tax_records" AS rp ON r."record_id" = rp."id"
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (E'keys ea39a8c550dfddbe') COLLATE "C" AS f0, ((replace((r."record_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys ea39a8c550dfddbe') COLLATE "C" AS f0, ((replace((r."record_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    FOR owner IN
        SELECT DISTINCT (nullif(((rp."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((rp."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r JOIN "public"."tax_records" AS rp ON r."record_id" = rp."id"
        UNION SELECT DISTINCT (nullif(((rp."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((rp."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r JOIN "public"."tax_records" AS rp ON r."record_id" = rp."id"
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


COMMENT ON FUNCTION delenda_guard.guard_59fc36dc269c00ed() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_77689199318979fd() RETURNS trigger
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
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_77689199318979fd() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_817c4a659ceb5fb9() RETURNS trigger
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
    SELECT (E'keys 56ae188b7015167f') COLLATE "C" AS f0, ((replace((r."conversation_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, (coalesce((r."file"::text COLLATE "C"), '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 56ae188b7015167f') COLLATE "C" AS f0, ((replace((r."conversation_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, (coalesce((r."file"::text COLLATE "C"), '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1), delenda_guard.key_of(owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
    FOR owner IN
        SELECT DISTINCT (nullif(((rp."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((rp."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((rp."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce(((r."file"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM new_rows AS r JOIN "public"."conversations" AS rp ON r."conversation_id" = rp."id"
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
        SELECT DISTINCT (E'keys 56ae188b7015167f') COLLATE "C" AS f0, ((replace((r."conversation_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, (coalesce((r."file"::text COLLATE "C"), '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 56ae188b7015167f') COLLATE "C" AS f0, ((replace((r."conversation_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, (coalesce((r."file"::text COLLATE "C"), '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    FOR owner IN
        SELECT DISTINCT (nullif(((rp."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((rp."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((rp."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce(((r."file"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM old_rows AS r JOIN "public"."conversations" AS rp ON r."conversation_id" = rp."id"
        UNION SELECT DISTINCT (nullif(((rp."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((rp."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((rp."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce(((r."file"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM new_rows AS r JOIN "public"."conversations" AS rp ON r."conversation_id" = rp."id"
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


COMMENT ON FUNCTION delenda_guard.guard_817c4a659ceb5fb9() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_894c4b27144a6361() RETURNS trigger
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
    SELECT (E'keys 0663762736213bcc') COLLATE "C" AS f0, ((replace((r."message_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 0663762736213bcc') COLLATE "C" AS f0, ((replace((r."message_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 0663762736213bcc') COLLATE "C" AS f0, ((replace((r."message_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 0663762736213bcc') COLLATE "C" AS f0, ((replace((r."message_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_894c4b27144a6361() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_8d5c53a704d2aff1() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    SELECT (nullif((((CASE jsonb_typeof((r."meta" -> E'tenant')) WHEN 'string' THEN (r."meta" ->> E'tenant') WHEN 'boolean' THEN (r."meta" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."meta" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."meta" -> E'owner' -> E'id')) WHEN 'string' THEN (r."meta" -> E'owner' ->> E'id') WHEN 'boolean' THEN (r."meta" -> E'owner' ->> E'id') WHEN 'number' THEN regexp_replace((r."meta" -> E'owner' ->> E'id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."meta" -> E'tenant')) WHEN 'string' THEN (r."meta" ->> E'tenant') WHEN 'boolean' THEN (r."meta" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."meta" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."meta" -> E'owner' -> E'id')) WHEN 'string' THEN (r."meta" -> E'owner' ->> E'id') WHEN 'boolean' THEN (r."meta" -> E'owner' ->> E'id') WHEN 'number' THEN regexp_replace((r."meta" -> E'owner' ->> E'id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."meta" -> E'tenant')) WHEN 'string' THEN (r."meta" ->> E'tenant') WHEN 'boolean' THEN (r."meta" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."meta" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."meta" -> E'owner' -> E'id')) WHEN 'string' THEN (r."meta" -> E'owner' ->> E'id') WHEN 'boolean' THEN (r."meta" -> E'owner' ->> E'id') WHEN 'number' THEN regexp_replace((r."meta" -> E'owner' ->> E'id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."meta" -> E'tenant')) WHEN 'string' THEN (r."meta" ->> E'tenant') WHEN 'boolean' THEN (r."meta" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."meta" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."meta" -> E'owner' -> E'id')) WHEN 'string' THEN (r."meta" -> E'owner' ->> E'id') WHEN 'boolean' THEN (r."meta" -> E'owner' ->> E'id') WHEN 'number' THEN regexp_replace((r."meta" -> E'owner' ->> E'id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
$_$;


COMMENT ON FUNCTION delenda_guard.guard_8d5c53a704d2aff1() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_90dd4c46933b05a7() RETURNS trigger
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
    SELECT (E'keys 9357eb920b4f64fd') COLLATE "C" AS f0, ((replace((r."embedding_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 9357eb920b4f64fd') COLLATE "C" AS f0, ((replace((r."embedding_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 9357eb920b4f64fd') COLLATE "C" AS f0, ((replace((r."embedding_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 9357eb920b4f64fd') COLLATE "C" AS f0, ((replace((r."embedding_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_90dd4c46933b05a7() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_947c3340292dbb67() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    SELECT (nullif(((substring(r."session_id"::text COLLATE "C" FROM E'^([^\\:]+)\\:[^\\:]+\\:[^\\:]+$') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."session_id"::text COLLATE "C" FROM E'^[^\\:]+\\:([^\\:]+)\\:[^\\:]+$') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((substring(r."session_id"::text COLLATE "C" FROM E'^[^\\:]+\\:[^\\:]+\\:([^\\:]+)$') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((substring(r."session_id"::text COLLATE "C" FROM E'^([^\\:]+)\\:[^\\:]+\\:[^\\:]+$') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."session_id"::text COLLATE "C" FROM E'^[^\\:]+\\:([^\\:]+)\\:[^\\:]+$') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((substring(r."session_id"::text COLLATE "C" FROM E'^[^\\:]+\\:[^\\:]+\\:([^\\:]+)$') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((substring(r."session_id"::text COLLATE "C" FROM E'^([^\\:]+)\\:[^\\:]+\\:[^\\:]+$') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."session_id"::text COLLATE "C" FROM E'^[^\\:]+\\:([^\\:]+)\\:[^\\:]+$') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((substring(r."session_id"::text COLLATE "C" FROM E'^[^\\:]+\\:[^\\:]+\\:([^\\:]+)$') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((substring(r."session_id"::text COLLATE "C" FROM E'^([^\\:]+)\\:[^\\:]+\\:[^\\:]+$') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."session_id"::text COLLATE "C" FROM E'^[^\\:]+\\:([^\\:]+)\\:[^\\:]+$') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((substring(r."session_id"::text COLLATE "C" FROM E'^[^\\:]+\\:[^\\:]+\\:([^\\:]+)$') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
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
$_$;


COMMENT ON FUNCTION delenda_guard.guard_947c3340292dbb67() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_9de2d1169257b257() RETURNS trigger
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
    SELECT (E'keys 63195c33b128d287') COLLATE "C" AS f0, ((replace((r."conversation_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 63195c33b128d287') COLLATE "C" AS f0, ((replace((r."conversation_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 63195c33b128d287') COLLATE "C" AS f0, ((replace((r."conversation_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 63195c33b128d287') COLLATE "C" AS f0, ((replace((r."conversation_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_9de2d1169257b257() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_9df122a999b8a9c7() RETURNS trigger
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
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, ('') COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, ('') COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, ('') COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, ('') COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_9df122a999b8a9c7() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_a35cc5a3f251b436() RETURNS trigger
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
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_a35cc5a3f251b436() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_a62c9a53be22f4aa() RETURNS trigger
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
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_a62c9a53be22f4aa() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_ab28116109e709c1() RETURNS trigger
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
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
    SELECT (nullif((E'ad122557a1f0ba69' || (lower(nullif((r."org"::text COLLATE "C"), '') COLLATE "default"))) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((lower(nullif((r."login"::text COLLATE "C"), '') COLLATE "default")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((E'ad122557a1f0ba69' || (lower(nullif((r."org"::text COLLATE "C"), '') COLLATE "default"))) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((lower(nullif((r."login"::text COLLATE "C"), '') COLLATE "default")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    FOR owner IN
        SELECT DISTINCT (nullif((E'ad122557a1f0ba69' || (lower(nullif((r."org"::text COLLATE "C"), '') COLLATE "default"))) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((lower(nullif((r."login"::text COLLATE "C"), '') COLLATE "default")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((E'ad122557a1f0ba69' || (lower(nullif((r."org"::text COLLATE "C"), '') COLLATE "default"))) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((lower(nullif((r."login"::text COLLATE "C"), '') COLLATE "default")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_ab28116109e709c1() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_af3c1f2da09a6493() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    SELECT (nullif((((CASE jsonb_typeof((r."cmetadata" -> E'tenant')) WHEN 'string' THEN (r."cmetadata" ->> E'tenant') WHEN 'boolean' THEN (r."cmetadata" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'user_id')) WHEN 'string' THEN (r."cmetadata" ->> E'user_id') WHEN 'boolean' THEN (r."cmetadata" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'run_id')) WHEN 'string' THEN (r."cmetadata" ->> E'run_id') WHEN 'boolean' THEN (r."cmetadata" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'source')) WHEN 'string' THEN (r."cmetadata" ->> E'source') WHEN 'boolean' THEN (r."cmetadata" ->> E'source') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'source'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."cmetadata" -> E'tenant')) WHEN 'string' THEN (r."cmetadata" ->> E'tenant') WHEN 'boolean' THEN (r."cmetadata" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'user_id')) WHEN 'string' THEN (r."cmetadata" ->> E'user_id') WHEN 'boolean' THEN (r."cmetadata" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'run_id')) WHEN 'string' THEN (r."cmetadata" ->> E'run_id') WHEN 'boolean' THEN (r."cmetadata" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'source')) WHEN 'string' THEN (r."cmetadata" ->> E'source') WHEN 'boolean' THEN (r."cmetadata" ->> E'source') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'source'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
        keys := keys || delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2), delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."cmetadata" -> E'tenant')) WHEN 'string' THEN (r."cmetadata" ->> E'tenant') WHEN 'boolean' THEN (r."cmetadata" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'user_id')) WHEN 'string' THEN (r."cmetadata" ->> E'user_id') WHEN 'boolean' THEN (r."cmetadata" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'run_id')) WHEN 'string' THEN (r."cmetadata" ->> E'run_id') WHEN 'boolean' THEN (r."cmetadata" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'source')) WHEN 'string' THEN (r."cmetadata" ->> E'source') WHEN 'boolean' THEN (r."cmetadata" ->> E'source') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'source'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."cmetadata" -> E'tenant')) WHEN 'string' THEN (r."cmetadata" ->> E'tenant') WHEN 'boolean' THEN (r."cmetadata" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'user_id')) WHEN 'string' THEN (r."cmetadata" ->> E'user_id') WHEN 'boolean' THEN (r."cmetadata" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'run_id')) WHEN 'string' THEN (r."cmetadata" ->> E'run_id') WHEN 'boolean' THEN (r."cmetadata" ->> E'run_id') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'run_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce((((CASE jsonb_typeof((r."cmetadata" -> E'source')) WHEN 'string' THEN (r."cmetadata" ->> E'source') WHEN 'boolean' THEN (r."cmetadata" ->> E'source') WHEN 'number' THEN regexp_replace((r."cmetadata" ->> E'source'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM new_rows AS r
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
$_$;


COMMENT ON FUNCTION delenda_guard.guard_af3c1f2da09a6493() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_c3aa1dcb1f3ecdf8() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    SELECT (nullif(((substring(r."prefix"::text COLLATE "C" FROM E'^memories\\.([^\\.]+)(?:\\.[^\\.]+)?(?:\\.|$)') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."prefix"::text COLLATE "C" FROM E'^memories\\.[^\\.]+(?:\\.([^\\.]+))?(?:\\.|$)') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((substring(r."prefix"::text COLLATE "C" FROM E'^memories\\.([^\\.]+)(?:\\.[^\\.]+)?(?:\\.|$)') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."prefix"::text COLLATE "C" FROM E'^memories\\.[^\\.]+(?:\\.([^\\.]+))?(?:\\.|$)') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
    SELECT (nullif(((substring(r."prefix"::text COLLATE "C" FROM E'^agents\\.[^\\.]+\\.([^\\.]+)(?:\\.[^\\.]+)?(?:\\.|$)') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."prefix"::text COLLATE "C" FROM E'^agents\\.[^\\.]+\\.[^\\.]+(?:\\.([^\\.]+))?(?:\\.|$)') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((substring(r."prefix"::text COLLATE "C" FROM E'^agents\\.[^\\.]+\\.([^\\.]+)(?:\\.[^\\.]+)?(?:\\.|$)') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."prefix"::text COLLATE "C" FROM E'^agents\\.[^\\.]+\\.[^\\.]+(?:\\.([^\\.]+))?(?:\\.|$)') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((substring(r."prefix"::text COLLATE "C" FROM E'^memories\\.([^\\.]+)(?:\\.[^\\.]+)?(?:\\.|$)') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."prefix"::text COLLATE "C" FROM E'^memories\\.[^\\.]+(?:\\.([^\\.]+))?(?:\\.|$)') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((substring(r."prefix"::text COLLATE "C" FROM E'^memories\\.([^\\.]+)(?:\\.[^\\.]+)?(?:\\.|$)') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."prefix"::text COLLATE "C" FROM E'^memories\\.[^\\.]+(?:\\.([^\\.]+))?(?:\\.|$)') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    FOR owner IN
        SELECT DISTINCT (nullif(((substring(r."prefix"::text COLLATE "C" FROM E'^agents\\.[^\\.]+\\.([^\\.]+)(?:\\.[^\\.]+)?(?:\\.|$)') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."prefix"::text COLLATE "C" FROM E'^agents\\.[^\\.]+\\.[^\\.]+(?:\\.([^\\.]+))?(?:\\.|$)') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((substring(r."prefix"::text COLLATE "C" FROM E'^agents\\.[^\\.]+\\.([^\\.]+)(?:\\.[^\\.]+)?(?:\\.|$)') COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((substring(r."prefix"::text COLLATE "C" FROM E'^agents\\.[^\\.]+\\.[^\\.]+(?:\\.([^\\.]+))?(?:\\.|$)') COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
$_$;


COMMENT ON FUNCTION delenda_guard.guard_c3aa1dcb1f3ecdf8() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_cb871e2cd868064f() RETURNS trigger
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
    SELECT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce(((r."file"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce(((r."file"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
        keys := keys || delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2), delenda_guard.key_of('source' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2 || chr(31) || owner.f3)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce(((r."file"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif(((r."org"::text COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, (coalesce(((r."file"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f3 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_cb871e2cd868064f() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_ce739bab9e2a0b3b() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    owner record;
    keys bytea[] := '{}';
    name text;
    announced boolean;
BEGIN
IF TG_OP = 'INSERT' THEN
    SELECT (nullif((((CASE jsonb_typeof((r."metadata" -> E'tenant')) WHEN 'string' THEN (r."metadata" ->> E'tenant') WHEN 'boolean' THEN (r."metadata" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."metadata" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."metadata" -> E'user_id')) WHEN 'string' THEN (r."metadata" ->> E'user_id') WHEN 'boolean' THEN (r."metadata" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."metadata" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread_id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."metadata" -> E'tenant')) WHEN 'string' THEN (r."metadata" ->> E'tenant') WHEN 'boolean' THEN (r."metadata" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."metadata" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."metadata" -> E'user_id')) WHEN 'string' THEN (r."metadata" ->> E'user_id') WHEN 'boolean' THEN (r."metadata" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."metadata" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread_id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of('tenant' || chr(31) || owner.f0), delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1), delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2)];
    END IF;
    SELECT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."metadata" -> E'tenant')) WHEN 'string' THEN (r."metadata" ->> E'tenant') WHEN 'boolean' THEN (r."metadata" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."metadata" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."metadata" -> E'user_id')) WHEN 'string' THEN (r."metadata" ->> E'user_id') WHEN 'boolean' THEN (r."metadata" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."metadata" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread_id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((((CASE jsonb_typeof((r."metadata" -> E'tenant')) WHEN 'string' THEN (r."metadata" ->> E'tenant') WHEN 'boolean' THEN (r."metadata" ->> E'tenant') WHEN 'number' THEN regexp_replace((r."metadata" ->> E'tenant'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."metadata" -> E'user_id')) WHEN 'string' THEN (r."metadata" ->> E'user_id') WHEN 'boolean' THEN (r."metadata" ->> E'user_id') WHEN 'number' THEN regexp_replace((r."metadata" ->> E'user_id'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."thread_id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    FOR owner IN
        SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 7ccd185acaba1384') COLLATE "C" AS f0, ((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
IF TG_OP = 'INSERT' THEN
SELECT count(*) AS total, min((replace((r."thread_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) AS member
INTO owner FROM new_rows AS r;
name := E'keys 7ccd185acaba1384' || chr(31) || owner.member;
IF owner.total = 1 AND NOT delenda_guard.is_fenced(ARRAY[delenda_guard.key_of(name)]) THEN
    -- Waits for the children in flight under this one key.
    PERFORM pg_advisory_xact_lock(hashtext(E'keys 7ccd185acaba1384' COLLATE "C"), hashtext(owner.member));
    IF (CASE WHEN (SELECT count(*) FROM new_rows AS r, "public"."checkpoints" AS c WHERE c."thread_id" = r."thread_id") = 1
        THEN delenda_guard.retire(name, keys, EXISTS (SELECT FROM new_rows AS r, "public"."checkpoint_blobs" AS c WHERE c."thread_id" = r."thread_id" AND NOT c.xmin = pg_current_xact_id()::xid) OR EXISTS (SELECT FROM new_rows AS r, "public"."checkpoint_writes" AS c WHERE c."thread_id" = r."thread_id" AND NOT c.xmin = pg_current_xact_id()::xid)) END)
    THEN
        DELETE FROM "public"."checkpoint_blobs" AS c USING new_rows AS r WHERE c."thread_id" = r."thread_id";
        DELETE FROM "public"."checkpoint_writes" AS c USING new_rows AS r WHERE c."thread_id" = r."thread_id";
        DELETE FROM "public"."checkpoints" AS c USING new_rows AS r WHERE c."thread_id" = r."thread_id";
        RETURN NULL;
    END IF;
END IF;
END IF;
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$_$;


COMMENT ON FUNCTION delenda_guard.guard_ce739bab9e2a0b3b() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_d4cf10fd04c7efb4() RETURNS trigger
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
    SELECT (E'keys 09029963d06348d6') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 09029963d06348d6') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 09029963d06348d6') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 09029963d06348d6') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_d4cf10fd04c7efb4() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_e662e3ed27016263() RETURNS trigger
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
    SELECT (E'keys a89d4ebacc580708') COLLATE "C" AS f0, ((replace((r."attachment_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys a89d4ebacc580708') COLLATE "C" AS f0, ((replace((r."attachment_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
    ELSIF owner.f0 IS NOT NULL AND owner.f1 IS NOT NULL THEN
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || ARRAY[delenda_guard.key_of(owner.f0 || chr(31) || owner.f1)];
    END IF;
ELSIF true THEN
    FOR owner IN
        SELECT DISTINCT (E'keys a89d4ebacc580708') COLLATE "C" AS f0, ((replace((r."attachment_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys a89d4ebacc580708') COLLATE "C" AS f0, ((replace((r."attachment_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of(owner.f0 || chr(31) || owner.f1);
    END LOOP;
END IF;
IF delenda_guard.is_fenced(keys) THEN
PERFORM delenda_guard.refuse();
END IF;
RETURN NEW;
END
$$;


COMMENT ON FUNCTION delenda_guard.guard_e662e3ed27016263() IS 'A guard of the Delenda store app';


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


SET default_tablespace = '';

SET default_table_access_method = heap;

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


CREATE SEQUENCE delenda_guard.refused_by_1
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_10
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_11
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_12
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_13
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_14
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_15
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_16
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_17
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_18
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_19
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_2
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_20
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_21
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_22
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_23
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_24
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_25
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_26
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_27
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_28
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_29
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_3
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_30
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_31
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_32
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_4
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_5
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_6
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_7
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_8
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_by_9
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_1
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_10
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_11
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_12
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_13
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_14
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_15
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_16
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_17
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_18
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_19
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_2
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_20
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_21
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_22
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_23
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_24
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_25
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_26
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_27
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_28
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_29
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_3
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_30
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_31
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_32
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_4
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_5
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_6
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_7
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_8
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE SEQUENCE delenda_guard.refused_key_9
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1;


CREATE TABLE delenda_guard.secret (
    only_row boolean DEFAULT true NOT NULL,
    value bytea NOT NULL,
    CONSTRAINT secret_has_one_row CHECK (only_row)
);


CREATE TABLE public.accounts (
    persona text,
    org text,
    login text,
    id bigint
);


CREATE TABLE public.agent_messages (
    persona text,
    session_id text
);


CREATE TABLE public.agent_sessions (
    persona text,
    session_id text
);


CREATE TABLE public.attachments (
    persona text,
    conversation_id text,
    file text,
    id integer
);


CREATE TABLE public.branding (
    persona text,
    org text
);


CREATE TABLE public.checkpoint_blobs (
    persona text,
    thread_id text
);


CREATE TABLE public.checkpoint_writes (
    persona text,
    thread_id text
);


CREATE TABLE public.checkpoints (
    persona text,
    thread_id text,
    metadata jsonb
);


CREATE TABLE public.chunks (
    persona text,
    org text,
    login text,
    thread text,
    file text
);


CREATE TABLE public.conversations (
    persona text,
    org text,
    login text,
    id text
);


CREATE TABLE public.data_notes (
    persona text,
    metadata_ json
);


CREATE TABLE public.disputes (
    order_id integer
);


CREATE TABLE public.events (
    persona text,
    org text,
    login text,
    n integer
)
PARTITION BY RANGE (n);


CREATE TABLE public.events_early (
    persona text,
    org text,
    login text,
    n integer
);


CREATE TABLE public.events_late (
    persona text,
    org text,
    login text,
    n integer
);


CREATE TABLE public.invoices (
    persona text,
    org text,
    login text,
    email text
);


CREATE TABLE public.langchain_pg_embedding (
    persona text,
    cmetadata jsonb
);


CREATE TABLE public.mem0 (
    persona text,
    payload jsonb
);


CREATE TABLE public.mem0_entities (
    persona text,
    payload jsonb
);


CREATE TABLE public.messages (
    persona text,
    conversation_id text,
    id uuid
);


CREATE TABLE public.nicknames (
    persona text,
    org public.citext,
    login public.citext,
    thread text
);


CREATE TABLE public.orders (
    persona text,
    org text,
    login text,
    id integer NOT NULL
);


CREATE SEQUENCE public.orders_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.orders_id_seq OWNED BY public.orders.id;


CREATE TABLE public.reactions (
    persona text,
    message_id uuid
);


CREATE TABLE public.store (
    persona text,
    prefix text
);


CREATE TABLE public.tax_drafts (
    persona text,
    record_id bigint
);


CREATE TABLE public.tax_records (
    persona text,
    org text,
    login text,
    id bigint
);


CREATE TABLE public.thumbnails (
    persona text,
    attachment_id integer
);


CREATE TABLE search.embeddings (
    persona text,
    meta jsonb,
    id bigint
);


CREATE TABLE search.hits (
    persona text,
    embedding_id bigint
);


ALTER TABLE ONLY public.events ATTACH PARTITION public.events_early FOR VALUES FROM (0) TO (8);


ALTER TABLE ONLY public.events ATTACH PARTITION public.events_late DEFAULT;


ALTER TABLE ONLY public.orders ALTER COLUMN id SET DEFAULT nextval('public.orders_id_seq'::regclass);


COPY delenda_guard.claims (id, released, waiting_for, waiting_at) FROM stdin;
18d6f3a8-6a13-5e28-8368-c248c8d8d4bc	f	\N	\N
fa652251-0008-56a8-abfb-9190fb99155d	f	\N	\N
97ed743a-4c19-57b3-a67c-95ad83f4d4eb	f	\N	\N
c4ffe34b-030d-571c-bfbc-bed067e8553a	f	\N	\N
abf4f073-b16d-5c79-8f62-afa2bf8cd84a	f	\N	\N
6998ebf8-12d8-59cc-99a1-a71275387815	t	\N	\N
98929a3f-c836-5313-8257-139bdafe4040	f	\N	\N
2d93da7a-74f6-56c4-aed3-a4af31ddf447	f	\N	\N
cb52bee6-d3e4-58a7-bffa-619283c99126	t	\N	\N
2d9a1e7d-ead4-5760-b52d-686e854f48f0	f	\N	\N
25d9fcac-93fb-5fc4-99e3-17fa4abc85dd	f	\N	\N
f13c4614-6054-5e62-baf9-ff386fadbb00	f	\N	\N
0f210e11-aadc-5763-8d91-d84f2ac87ef3	f	\N	\N
\.


COPY delenda_guard.fences (key, claims) FROM stdin;
\\x5adf61502ba2993e944d7ca1883a2ef56580daba730524de4dce7c96db182bf6	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\xfb8e94ecc2357ab4fb5830f95a7d036a54af54b82c2ffa20f384a3a26e44f913	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\x2eed9394d21efe1cc5a5af176e17bf8155053a1b3a21bc95d538832649296682	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\x223954c852b60255df210011b5c9b476e703fed1d2bf5739104c6fd36e58244d	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\x72209cdfb616877cde5326fa916a766203c8839a0dc5a6af5c81b91bdf6f710a	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\xf44b7b61c2fdf4bdc44828fbf7e8aa7b9eab658213fcfc9dd85b74c83ea8e753	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\x8d2e831ee4578086b1c9c312866a8eb30b458af2496361cba73be621bae71b5a	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\x196890fe66ad327cf5cf35be68969d0ed6b0e7b3876b3f9c5a1634e69aaeaf84	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\x5139aa2bfe6e553503f97343f9755b09a2ca5ce9350d5561230bc79f5b1da25a	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\x24ee2d3600fae629653996b08bd59818fc07e981673d04439ca91d612c5d4efd	{18d6f3a8-6a13-5e28-8368-c248c8d8d4bc}
\\x50c09b69eac14e9dbbf77916db20a23160e00124bc36572329bcbe4b664c511d	{fa652251-0008-56a8-abfb-9190fb99155d}
\\xf1d8f6ca218dcf00593bd9b540b01bc4eebc73604db7906dc54e9664de365c9f	{fa652251-0008-56a8-abfb-9190fb99155d}
\\xcf29a35478d318484fc4bece59548ad024ad46abc64345e4649a0fee2c2e279f	{fa652251-0008-56a8-abfb-9190fb99155d}
\\x917f7d01469131cddcab47f43682099b53313e0e324c96e5981e01e3a856768e	{fa652251-0008-56a8-abfb-9190fb99155d}
\\xeec1dd7b66a19e33ea14d81193117904aaa65f603ffbb581efa8f77d0225072f	{fa652251-0008-56a8-abfb-9190fb99155d}
\\x69d5549be8b746618b3c91a736cc6a6ec8c9d3a69468e685c91a54749e489839	{fa652251-0008-56a8-abfb-9190fb99155d}
\\xf99e6e1b703f6e8946117e62d5b7f3aa388b08a0814d40291a034e2566e1a492	{fa652251-0008-56a8-abfb-9190fb99155d}
\\x67b7defc4ec32c6e6c08b8a28828458e7077ca124019d30564bcc7447679b25d	{fa652251-0008-56a8-abfb-9190fb99155d}
\\x14d9233e8bfba85ddf8729a37e090e1241aed5b68046a75feb39bf8314a64956	{97ed743a-4c19-57b3-a67c-95ad83f4d4eb}
\\x7e673e34b5a53a5b350cadc7f81d87516ffc02a37848b5f0bf0e8af9447c473c	{97ed743a-4c19-57b3-a67c-95ad83f4d4eb}
\\xc848461e8ad8373a2412341f158f0e448ac5cb8b490c4bdcf5153131aa9660b0	{97ed743a-4c19-57b3-a67c-95ad83f4d4eb}
\\x4df3f7de2aee4c5f3dea46ec14fdb894cd0d1bd24fa2a1d7a92c3b9f8031447c	{97ed743a-4c19-57b3-a67c-95ad83f4d4eb}
\\x7c7a73761264ff93050edf1718653df9cdc8ee197bb342321960ef600f0b7530	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\x9a0608115b7c0b86e359296ec3f7a374d5aebc2b828edbf8fd66276363a244e3	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\xe8b395b040061b65b80d4374dffeebfcd9d71473d2864c148db9ba91b60451d7	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\x818e2a6f316661185105a01da2455d849066b8a4e8e77d9bd199bf2914e42647	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\xc468a792412afa1d763ce83cac23aadfaa0b6a3cbd8b87d8d33dc36fcdbfebce	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\x9e2d266ef36afaca35b4bed6602aa061f0f141777fe8bcd4d34f2a5f2a6cbf54	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\x7405d3b801bc9dcc7b99f1ae67ac5d6cbcc085e6ddb9ef6eb43714db2cc93679	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\xe2e0d042a08c7b9d90622ff09b0f08f261f00b9c18d465b7591116d8389b90a5	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\xe779bcd7bc9921f72c62d60e08ff3ab40db4d25a8d81ad38320de9a834adba4b	{c4ffe34b-030d-571c-bfbc-bed067e8553a}
\\x17c312e87279078b8bcae75ae678d4fcea8ce7b6ea9e70d43bfbd246a0d177e9	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x4de846c7c8a6c41e2ba3b17ff15a7c4f16c4f7285647c356f5419472280b61ee	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x9e943b359f8e534efaa66c8d06f6586aa20f3de7275894cdb749dec8e4732208	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x303fe04f008487fbc15b06faefa09fcd9c712ed0b81d5dc638e36d40749b017f	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x9294bd8c823ac22e397be54c21aeeec81cd10e9684b21deeb7d7abeaba46dab7	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\xff277bb933b2598d20bcaa0488f5d4d9009650a05d74c89da0b08d3870522199	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x60b8e798fb7265c4a457228d9369524396468b42ab280b43d8573838fb444836	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x918539a6aca53ae6318da562575d0bf43911968d6de9b914a490e1950560a47c	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x1c9d1c58b05138232bed7758f109865e03e8af6a67f848c6cf62be0cc9104229	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x3da5017bd235780fc767ede270892a91b87975eaa5970b317f51c4b9a1d28c9e	{abf4f073-b16d-5c79-8f62-afa2bf8cd84a}
\\x0d9218f16888c8a016737258dce1e1a1e9c0bf20e91361a3845057e1a2804786	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\xdb2bceaadcd88a8667b50de55826971f5064a58c80f4f0d476a1ec51c6dbf6a1	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\x6504b7ee1b57e32d51436df1f5b629b855b76e7b7a7bd01bec24c9e6dec71af7	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\xfae87ea16c3f007e13d6eb63cd47da69be7764cff2d2b97b8dafac906066655a	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\x7c79cb2182e5f79072d576f2b08fb9be2e4299eb8a23799b7890177f67947905	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\x9fd62eed0b6059cb3d08edb338e117c5f671aeef865361ccd24fc58010909e7d	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\x7f81a1953d1bcfe7ab146c14dda2cd5e836504de387b0be171242c9acb92f59d	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\xe4aa0ffa77219d43cddf04212117aa57f27796794e67cd25bff97ef79c401040	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\x4ae5d9f4180600e379046d0bdd18f320920b7983eedc9d878195fc819b5b5656	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\xb43eb67cd033eb96dedc40909fb70a102c60bdb8ef4236b5e653f7ab06c29e62	{2d93da7a-74f6-56c4-aed3-a4af31ddf447}
\\x019cf2ea9198b41e5718fa6305081701ebe2605894e8c65560b19ad53abb1d63	{98929a3f-c836-5313-8257-139bdafe4040}
\\xe932fb928a9ac7ee43640c80449d0099e7949d34b9acadff63d3ebd589bc06b6	{98929a3f-c836-5313-8257-139bdafe4040}
\\x5aa7d68f0692f6e44e30caf9417ef696fa5c9074167c87dd847ca0cf8af0bd8b	{98929a3f-c836-5313-8257-139bdafe4040}
\\x77eeaf2fd562ede1dc29b3066ef16eb4d64ab657037dfd9e726ab2880bc2cd45	{98929a3f-c836-5313-8257-139bdafe4040}
\\x9a14729e63eca6e375c1a9bd06f98b1f527a43b6abd6aeb0732a82c4bf457de2	{98929a3f-c836-5313-8257-139bdafe4040}
\\xdf2097d3286caf736d45386362cf88ddaf06cd28fb43a122b8f962033c7555a6	{98929a3f-c836-5313-8257-139bdafe4040}
\\xa94f5311e79f96e1b5477f58deca1005124dbffbd42cfde3925f218bc4fa8acc	{98929a3f-c836-5313-8257-139bdafe4040}
\\x1577212e25e4a5a109a9eaab7baf845ca3241a809f7a4bd875da2f435d395dfb	{98929a3f-c836-5313-8257-139bdafe4040}
\\x8659012e98ab980354e25c20d4883f001e4b7cfc17c6e4e8de8ed976631a297a	{98929a3f-c836-5313-8257-139bdafe4040}
\\x9b4b298eb61fc9124975af01953777b93bb1b8a635202ff429f4f2838ed851ab	{98929a3f-c836-5313-8257-139bdafe4040}
\\x411ac53283254392d5c02486a41904cdb77d51cfb9f2353cd32c205407fc1ecf	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\x910715ecd6ffd518c2860dd4f478a7401fed710e54be69f488859419c97ae628	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\xfa1d9ce5928a758f8906d89a0718c9c7a21751e324b8aa582c87484151f2adbf	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\xcc489015d42cf988b701decda6f54f4be02ba672cc2852d5a35909d83e795e00	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\xdd603e437a166d10fb043740a41ee79a363ef2ec92da725ce49d40232b548b56	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\x1521fa22b97b38b412f2ca6dd791b76ea1196b12107e2205cd9ee8ed5827b315	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\xa6126d90ef2888e13e01c8a97f0bd77c8c3e0b04ecd1c6fddad3a190ccc167bc	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\x979e40cfd74c65b2ad73ab98e18d3bfef778ac0cdbad806b7a58d7183d8fe502	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\xf6b573d18ffe79d5b28ece3561f4d16844023c2dcb52417cd83552995b16a9d4	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\xe7e75be89850a7d117632bc4e3a76c48cffefd8173b55efc02f483121e92fc2c	{2d9a1e7d-ead4-5760-b52d-686e854f48f0}
\\xbd959bb0cdf5134c8d9000815f2f815d074bfe635eb24be9343da28873083062	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\xfbd7244698121c21d3ecf99ad9d3ab522ac624bdf791c75ff5ceb84518869888	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\x74be4db22d200799f77e6bdb702db0b4cffd8368811de8d4b0bb9811026300a6	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\xd800c8d5ec76ebb2583e323d2e464fb307d6a8379f152aee5ef4c0b731dbd320	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\xcb3cb2308da12d674efd2591345ca43b02c62a4b16d6b4a9aaf855a703cce3a7	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\xac97c825b422df6f2d1d68d3620a873edb498e04f0287a550611f5b76680c773	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\xd75d5e96ef4d4b4b94b8a03a59a668a183b3b40d15656a9a5b42964b54a62d69	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\x88dbcab1ebe4d12f2da00d2c102718ba0ae0568a6749dcd405e0ee8126bc92d8	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\xfa35dec03aee25dd38795eabba40aeca24d8ccd8d488469cc062f9b6d59c62d4	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\x68afa53eecc9751ff9cee836143cf2419d42079d184116f2c227c76c57fc3046	{25d9fcac-93fb-5fc4-99e3-17fa4abc85dd}
\\xa9c1fda5211d8c039ac6093333d21153aefbda72e88387e748d1f1d3b9d8292a	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\xd571d95ca6ade129c07aa6bdf4183b302695f6b453f9b10b9f6aee550c974c9e	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\x24958e42146b91c90f06a842558b99694c944cb5e6dcbcbe5d5ddd04c3b5778a	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\xd70a288738e2196f40d91449cc5386e2497d50bd475fe5b1d85eefd879df234e	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\xcc28b86f4fd3ee491ebadcbae0128fccf1450b58206a4ba069efc8f8f07b7247	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\xecc74398e4aa62b233529e502c04792fa8074d70a924099d5b041e68be7a10ea	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\x02b0c6c25079d575b65a67235dc8497ab15594f84f17fb43e26cff10ff596051	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\xa74337ef8bd59480f3a80406ca43f48fb4aa3997bc6d52a04e5236d06af1e3b6	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\xaa328e95ee2e61b2567a8628f45ec62c2b8cee259d165a78daafe7828fe5643e	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\x45d8f92acfd5445801d389990d453ab221f41e47a9858bc07aca4a5271c03717	{f13c4614-6054-5e62-baf9-ff386fadbb00}
\\x4ba6d41015266fb4d45b887fba41aaa6ddea536663b97272bdc41ebc481a2a58	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\xc17f2a30c69ad6ddd6809ddb9902378a4ec60da86833b8f0a2a1e9d689e4081b	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\x39e5caf90250c239eb3dfa0b1b3a1093836efd151c165b89cc0297b2dabe2672	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\x1d022115ce5687f16e23d1516bf6102e6cb24a54882fd24aa8325096907317f4	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\xe9b5a6e3cc4a88a0e6e34c1d6db6987352ab1dde6010f27ec66f887c837e125a	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\x3e639d17b148dc9281c19f670b695c6f69d6552f10636ba6ca9baeb055d4b33a	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\x6e068f1797ecb769062fea3e8abb06acd1187394597164781df3fc8db7d1a59a	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\x318fcca270a03331befd4a0865e59070cb44770f551a572e45ca4f91e9f53126	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\x67b97acf3e7109c5cb8d7e62cd5f448b0f11c464f013310b85de9f917cff012b	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\\x98040f30342c0d64a8aaea67a1e67b7ebc9650a9126763025d82a1a89e953c42	{0f210e11-aadc-5763-8d91-d84f2ac87ef3}
\.


COPY delenda_guard.migrations (version, name, applied_at) FROM stdin;
1	001_guard	2026-12-26 21:18:42.476561+00
2	002_first_rows	2026-12-26 21:18:42.476561+00
\.


COPY delenda_guard.passes (transaction_id) FROM stdin;
\.


COPY delenda_guard.purges (claim, round, counts) FROM stdin;
18d6f3a8-6a13-5e28-8368-c248c8d8d4bc	1	{"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}
fa652251-0008-56a8-abfb-9190fb99155d	1	{"mem0": 1, "chunks": 1, "messages": 1, "nicknames": 1, "reactions": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "langchain_pg_embedding": 1}
97ed743a-4c19-57b3-a67c-95ad83f4d4eb	1	{"chunks": 1, "thumbnails": 1, "attachments": 1, "langchain_pg_embedding": 1}
c4ffe34b-030d-571c-bfbc-bed067e8553a	1	{"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 0, "agent_sessions": 0, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}
abf4f073-b16d-5c79-8f62-afa2bf8cd84a	1	{"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "branding": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}
2d93da7a-74f6-56c4-aed3-a4af31ddf447	1	{"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}
6998ebf8-12d8-59cc-99a1-a71275387815	1	{"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}
98929a3f-c836-5313-8257-139bdafe4040	1	{"mem0": 1, "chunks": 1, "events": 1, "orders": 1, "accounts": 1, "invoices": 1, "messages": 1, "nicknames": 1, "reactions": 1, "data_notes": 1, "tax_drafts": 1, "thumbnails": 1, "attachments": 1, "checkpoints": 1, "search.hits": 1, "conversations": 1, "mem0_entities": 1, "agent_messages": 1, "agent_sessions": 1, "checkpoint_blobs": 1, "checkpoint_writes": 1, "search.embeddings": 1, "langchain_pg_embedding": 1, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 1}
2d93da7a-74f6-56c4-aed3-a4af31ddf447	2	{"mem0": 0, "chunks": 0, "events": 0, "orders": 0, "accounts": 1, "invoices": 0, "messages": 0, "nicknames": 0, "reactions": 0, "data_notes": 0, "tax_drafts": 0, "thumbnails": 0, "attachments": 0, "checkpoints": 0, "search.hits": 0, "conversations": 0, "mem0_entities": 0, "agent_messages": 0, "agent_sessions": 0, "checkpoint_blobs": 0, "checkpoint_writes": 0, "search.embeddings": 0, "langchain_pg_embedding": 0, "store agents.*.{tenant}.{user}": 0, "store memories.{tenant}.{user}": 0}
\.


COPY delenda_guard.secret (only_row, value) FROM stdin;
t	\\xcade1fe0d4222cb182e75c989850ce6f712813d6e60a20a71caab246fe6922f9
\.


COPY public.accounts (persona, org, login, id) FROM stdin;
bystander	acme	101	1
namesake	globex	Zoë	5
thread	acme	chatty	6
other-thread	acme	chatty	7
source	acme	reader	8
other-source	acme	reader	9
cancelled	acme	115	15
in-grace	acme	116	16
grace-over	acme	117	17
held	acme	118	18
blocked	acme	119	19
accepted	acme	120	20
\.


COPY public.agent_messages (persona, session_id) FROM stdin;
bystander	acme:101:t1
namesake	globex:Zoë:t5
other-thread	acme:chatty:t7
source	acme:reader:library
other-source	acme:reader:library
cancelled	acme:115:t15
in-grace	acme:116:t16
grace-over	acme:117:t17
held	acme:118:t18
blocked	acme:119:t19
accepted	acme:120:t20
\.


COPY public.agent_sessions (persona, session_id) FROM stdin;
bystander	acme:101:t1
namesake	globex:Zoë:t5
other-thread	acme:chatty:t7
source	acme:reader:library
other-source	acme:reader:library
cancelled	acme:115:t15
in-grace	acme:116:t16
accepted	acme:120:t20
\.


COPY public.attachments (persona, conversation_id, file, id) FROM stdin;
bystander	t1	s1	1
namesake	t5	s5	5
other-thread	t7	s7	7
other-source	library	s9	9
cancelled	t15	s15	15
in-grace	t16	s16	16
grace-over	t17	s17	17
held	t18	s18	18
blocked	t19	s19	19
accepted	t20	s20	20
\.


COPY public.branding (persona, org) FROM stdin;
bystander	acme
completed	acme
namesake	globex
thread	acme
other-thread	acme
source	acme
other-source	acme
scope	acme
reopened	acme
rechecked	acme
imported	acme
cancelled	acme
in-grace	acme
grace-over	acme
held	acme
blocked	acme
accepted	acme
\.


COPY public.checkpoint_blobs (persona, thread_id) FROM stdin;
bystander	t1
namesake	t5
other-thread	t7
source	library
other-source	library
cancelled	t15
in-grace	t16
grace-over	t17
held	t18
blocked	t19
accepted	t20
\.


COPY public.checkpoint_writes (persona, thread_id) FROM stdin;
bystander	t1
namesake	t5
other-thread	t7
source	library
other-source	library
cancelled	t15
in-grace	t16
grace-over	t17
held	t18
blocked	t19
accepted	t20
\.


COPY public.checkpoints (persona, thread_id, metadata) FROM stdin;
bystander	t1	{"run_id": "t1", "source": "s1", "tenant": "acme", "user_id": "101"}
namesake	t5	{"run_id": "t5", "source": "s5", "tenant": "globex", "user_id": "Zoë"}
other-thread	t7	{"run_id": "t7", "source": "s7", "tenant": "acme", "user_id": "chatty"}
source	library	{"run_id": "library", "source": "s8", "tenant": "acme", "user_id": "reader"}
other-source	library	{"run_id": "library", "source": "s9", "tenant": "acme", "user_id": "reader"}
cancelled	t15	{"run_id": "t15", "source": "s15", "tenant": "acme", "user_id": "115"}
in-grace	t16	{"run_id": "t16", "source": "s16", "tenant": "acme", "user_id": "116"}
grace-over	t17	{"run_id": "t17", "source": "s17", "tenant": "acme", "user_id": "117"}
held	t18	{"run_id": "t18", "source": "s18", "tenant": "acme", "user_id": "118"}
blocked	t19	{"run_id": "t19", "source": "s19", "tenant": "acme", "user_id": "119"}
accepted	t20	{"run_id": "t20", "source": "s20", "tenant": "acme", "user_id": "120"}
\.


COPY public.chunks (persona, org, login, thread, file) FROM stdin;
bystander	acme	101	t1	s1
namesake	globex	Zoë	t5	s5
other-thread	acme	chatty	t7	s7
other-source	acme	reader	library	s9
cancelled	acme	115	t15	s15
in-grace	acme	116	t16	s16
grace-over	acme	117	t17	s17
held	acme	118	t18	s18
blocked	acme	119	t19	s19
accepted	acme	120	t20	s20
\.


COPY public.conversations (persona, org, login, id) FROM stdin;
bystander	acme	101	t1
namesake	globex	Zoë	t5
other-thread	acme	chatty	t7
source	acme	reader	library
other-source	acme	reader	library
cancelled	acme	115	t15
in-grace	acme	116	t16
accepted	acme	120	t20
\.


COPY public.data_notes (persona, metadata_) FROM stdin;
bystander	{"tenant": "acme", "user_id": "101", "run_id": "t1", "source": "s1"}
namesake	{"tenant": "globex", "user_id": "Zoë", "run_id": "t5", "source": "s5"}
thread	{"tenant": "acme", "user_id": "chatty", "run_id": "t6", "source": "s6"}
other-thread	{"tenant": "acme", "user_id": "chatty", "run_id": "t7", "source": "s7"}
source	{"tenant": "acme", "user_id": "reader", "run_id": "library", "source": "s8"}
other-source	{"tenant": "acme", "user_id": "reader", "run_id": "library", "source": "s9"}
cancelled	{"tenant": "acme", "user_id": "115", "run_id": "t15", "source": "s15"}
in-grace	{"tenant": "acme", "user_id": "116", "run_id": "t16", "source": "s16"}
grace-over	{"tenant": "acme", "user_id": "117", "run_id": "t17", "source": "s17"}
held	{"tenant": "acme", "user_id": "118", "run_id": "t18", "source": "s18"}
blocked	{"tenant": "acme", "user_id": "119", "run_id": "t19", "source": "s19"}
accepted	{"tenant": "acme", "user_id": "120", "run_id": "t20", "source": "s20"}
\.


COPY public.disputes (order_id) FROM stdin;
17
\.


COPY public.events_early (persona, org, login, n) FROM stdin;
bystander	acme	101	1
namesake	globex	Zoë	5
thread	acme	chatty	6
other-thread	acme	chatty	7
\.


COPY public.events_late (persona, org, login, n) FROM stdin;
source	acme	reader	8
other-source	acme	reader	9
cancelled	acme	115	15
in-grace	acme	116	16
grace-over	acme	117	17
held	acme	118	18
blocked	acme	119	19
accepted	acme	120	20
\.


COPY public.invoices (persona, org, login, email) FROM stdin;
bystander	acme	101	a@example.com
namesake	globex	Zoë	a@example.com
thread	acme	chatty	a@example.com
other-thread	acme	chatty	a@example.com
source	acme	reader	a@example.com
other-source	acme	reader	a@example.com
cancelled	acme	115	a@example.com
in-grace	acme	116	a@example.com
grace-over	acme	117	a@example.com
held	acme	118	a@example.com
blocked	acme	119	a@example.com
accepted	acme	120	a@example.com
completed	acme	\N	\N
scope	acme	\N	\N
tenant	initech	\N	\N
rechecked	acme	\N	\N
reopened	acme	\N	\N
imported	acme	\N	\N
\.


COPY public.langchain_pg_embedding (persona, cmetadata) FROM stdin;
bystander	{"run_id": "t1", "source": "s1", "tenant": "acme", "user_id": "101"}
namesake	{"run_id": "t5", "source": "s5", "tenant": "globex", "user_id": "Zoë"}
other-thread	{"run_id": "t7", "source": "s7", "tenant": "acme", "user_id": "chatty"}
other-source	{"run_id": "library", "source": "s9", "tenant": "acme", "user_id": "reader"}
cancelled	{"run_id": "t15", "source": "s15", "tenant": "acme", "user_id": "115"}
in-grace	{"run_id": "t16", "source": "s16", "tenant": "acme", "user_id": "116"}
grace-over	{"run_id": "t17", "source": "s17", "tenant": "acme", "user_id": "117"}
held	{"run_id": "t18", "source": "s18", "tenant": "acme", "user_id": "118"}
blocked	{"run_id": "t19", "source": "s19", "tenant": "acme", "user_id": "119"}
accepted	{"run_id": "t20", "source": "s20", "tenant": "acme", "user_id": "120"}
\.


COPY public.mem0 (persona, payload) FROM stdin;
bystander	{"run_id": "t1", "source": "s1", "tenant": "acme", "user_id": "101"}
namesake	{"run_id": "t5", "source": "s5", "tenant": "globex", "user_id": "Zoë"}
other-thread	{"run_id": "t7", "source": "s7", "tenant": "acme", "user_id": "chatty"}
source	{"run_id": "library", "source": "s8", "tenant": "acme", "user_id": "reader"}
other-source	{"run_id": "library", "source": "s9", "tenant": "acme", "user_id": "reader"}
cancelled	{"run_id": "t15", "source": "s15", "tenant": "acme", "user_id": "115"}
in-grace	{"run_id": "t16", "source": "s16", "tenant": "acme", "user_id": "116"}
grace-over	{"run_id": "t17", "source": "s17", "tenant": "acme", "user_id": "117"}
held	{"run_id": "t18", "source": "s18", "tenant": "acme", "user_id": "118"}
blocked	{"run_id": "t19", "source": "s19", "tenant": "acme", "user_id": "119"}
accepted	{"run_id": "t20", "source": "s20", "tenant": "acme", "user_id": "120"}
\.


COPY public.mem0_entities (persona, payload) FROM stdin;
bystander	{"run_id": "t1", "source": "s1", "tenant": "acme", "user_id": "101"}
namesake	{"run_id": "t5", "source": "s5", "tenant": "globex", "user_id": "Zoë"}
other-thread	{"run_id": "t7", "source": "s7", "tenant": "acme", "user_id": "chatty"}
source	{"run_id": "library", "source": "s8", "tenant": "acme", "user_id": "reader"}
other-source	{"run_id": "library", "source": "s9", "tenant": "acme", "user_id": "reader"}
cancelled	{"run_id": "t15", "source": "s15", "tenant": "acme", "user_id": "115"}
in-grace	{"run_id": "t16", "source": "s16", "tenant": "acme", "user_id": "116"}
grace-over	{"run_id": "t17", "source": "s17", "tenant": "acme", "user_id": "117"}
held	{"run_id": "t18", "source": "s18", "tenant": "acme", "user_id": "118"}
blocked	{"run_id": "t19", "source": "s19", "tenant": "acme", "user_id": "119"}
accepted	{"run_id": "t20", "source": "s20", "tenant": "acme", "user_id": "120"}
\.


COPY public.messages (persona, conversation_id, id) FROM stdin;
bystander	t1	c4ca4238-a0b9-2382-0dcc-509a6f75849b
namesake	t5	e4da3b7f-bbce-2345-d777-2b0674a318d5
other-thread	t7	8f14e45f-ceea-167a-5a36-dedd4bea2543
source	library	c9f0f895-fb98-ab91-59f5-1fd0297e236d
other-source	library	45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26
cancelled	t15	9bf31c7f-f062-936a-96d3-c8bd1f8f2ff3
in-grace	t16	c74d97b0-1eae-257e-44aa-9d5bade97baf
accepted	t20	98f13708-2101-94c4-7568-7be6106a3b84
\.


COPY public.nicknames (persona, org, login, thread) FROM stdin;
bystander	acme	101	t1
namesake	globex	Zoë	t5
other-thread	acme	chatty	t7
source	acme	reader	library
other-source	acme	reader	library
cancelled	acme	115	t15
in-grace	acme	116	t16
grace-over	acme	117	t17
held	acme	118	t18
blocked	acme	119	t19
accepted	acme	120	t20
\.


COPY public.orders (persona, org, login, id) FROM stdin;
bystander	acme	101	1
namesake	globex	Zoë	3
thread	acme	chatty	4
other-thread	acme	chatty	5
source	acme	reader	6
other-source	acme	reader	7
cancelled	acme	115	13
in-grace	acme	116	14
grace-over	acme	117	15
held	acme	118	16
blocked	acme	119	17
accepted	acme	120	18
\.


COPY public.reactions (persona, message_id) FROM stdin;
bystander	c4ca4238-a0b9-2382-0dcc-509a6f75849b
namesake	e4da3b7f-bbce-2345-d777-2b0674a318d5
other-thread	8f14e45f-ceea-167a-5a36-dedd4bea2543
source	c9f0f895-fb98-ab91-59f5-1fd0297e236d
other-source	45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26
cancelled	9bf31c7f-f062-936a-96d3-c8bd1f8f2ff3
in-grace	c74d97b0-1eae-257e-44aa-9d5bade97baf
grace-over	70efdf2e-c9b0-8607-9795-c442636b55fb
held	6f4922f4-5568-161a-8cdf-4ad2299f6d23
blocked	1f0e3dad-9990-8345-f743-9f8ffabdffc4
accepted	98f13708-2101-94c4-7568-7be6106a3b84
\.


COPY public.store (persona, prefix) FROM stdin;
bystander	memories.acme.101.facts
namesake	memories.globex.Zoë.facts
thread	memories.acme.chatty.facts
other-thread	memories.acme.chatty.facts
source	memories.acme.reader.facts
other-source	memories.acme.reader.facts
cancelled	memories.acme.115.facts
in-grace	memories.acme.116.facts
grace-over	memories.acme.117.facts
held	memories.acme.118.facts
blocked	memories.acme.119.facts
accepted	memories.acme.120.facts
\.


COPY public.tax_drafts (persona, record_id) FROM stdin;
bystander	1
namesake	5
thread	6
other-thread	7
source	8
other-source	9
cancelled	15
in-grace	16
grace-over	17
held	18
blocked	19
accepted	20
\.


COPY public.tax_records (persona, org, login, id) FROM stdin;
bystander	acme	101	1
completed	acme	Zoë	2
namesake	globex	Zoë	5
thread	acme	chatty	6
other-thread	acme	chatty	7
source	acme	reader	8
other-source	acme	reader	9
scope	acme	110	10
tenant	initech	111	11
reopened	acme	112	12
rechecked	acme	113	13
imported	acme	114	14
cancelled	acme	115	15
in-grace	acme	116	16
grace-over	acme	117	17
held	acme	118	18
blocked	acme	119	19
accepted	acme	120	20
\.


COPY public.thumbnails (persona, attachment_id) FROM stdin;
bystander	1
namesake	5
other-thread	7
other-source	9
cancelled	15
in-grace	16
grace-over	17
held	18
blocked	19
accepted	20
\.


COPY search.embeddings (persona, meta, id) FROM stdin;
bystander	{"owner": {"id": "101"}, "tenant": "acme"}	1
namesake	{"owner": {"id": "Zoë"}, "tenant": "globex"}	5
thread	{"owner": {"id": "chatty"}, "tenant": "acme"}	6
other-thread	{"owner": {"id": "chatty"}, "tenant": "acme"}	7
source	{"owner": {"id": "reader"}, "tenant": "acme"}	8
other-source	{"owner": {"id": "reader"}, "tenant": "acme"}	9
cancelled	{"owner": {"id": "115"}, "tenant": "acme"}	15
in-grace	{"owner": {"id": "116"}, "tenant": "acme"}	16
accepted	{"owner": {"id": "120"}, "tenant": "acme"}	20
\.


COPY search.hits (persona, embedding_id) FROM stdin;
bystander	1
namesake	5
thread	6
other-thread	7
source	8
other-source	9
cancelled	15
in-grace	16
grace-over	17
held	18
blocked	19
accepted	20
\.


SELECT pg_catalog.setval('delenda_guard.refused_by_1', 6548059380177344830, true);


SELECT pg_catalog.setval('delenda_guard.refused_by_10', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_11', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_12', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_13', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_14', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_15', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_16', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_17', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_18', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_19', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_2', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_20', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_21', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_22', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_23', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_24', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_25', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_26', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_27', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_28', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_29', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_3', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_30', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_31', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_32', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_4', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_5', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_6', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_7', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_8', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_by_9', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_1', -6931412145688455649, true);


SELECT pg_catalog.setval('delenda_guard.refused_key_10', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_11', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_12', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_13', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_14', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_15', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_16', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_17', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_18', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_19', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_2', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_20', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_21', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_22', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_23', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_24', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_25', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_26', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_27', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_28', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_29', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_3', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_30', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_31', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_32', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_4', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_5', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_6', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_7', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_8', -9223372036854775808, false);


SELECT pg_catalog.setval('delenda_guard.refused_key_9', -9223372036854775808, false);


SELECT pg_catalog.setval('public.orders_id_seq', 58, true);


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


ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_id_key UNIQUE (id);


CREATE INDEX fences_by_claim ON delenda_guard.fences USING gin (claims) WITH (fastupdate=off) WHERE (claims <> '{}'::uuid[]);


CREATE TRIGGER delenda_02761b461f28e349_update BEFORE UPDATE ON public.events FOR EACH ROW EXECUTE FUNCTION delenda_guard.guard_02761b461f28e349();

ALTER TABLE public.events ENABLE ALWAYS TRIGGER delenda_02761b461f28e349_update;


CREATE TRIGGER delenda_02761b461f28e349_write AFTER INSERT OR UPDATE ON public.events FOR EACH ROW EXECUTE FUNCTION delenda_guard.guard_02761b461f28e349();

ALTER TABLE public.events ENABLE ALWAYS TRIGGER delenda_02761b461f28e349_write;


CREATE TRIGGER delenda_166473de636a6317_update AFTER UPDATE ON public.mem0 REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_166473de636a6317();

ALTER TABLE public.mem0 ENABLE ALWAYS TRIGGER delenda_166473de636a6317_update;


CREATE TRIGGER delenda_166473de636a6317_write AFTER INSERT ON public.mem0 REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_166473de636a6317();

ALTER TABLE public.mem0 ENABLE ALWAYS TRIGGER delenda_166473de636a6317_write;


CREATE TRIGGER delenda_20f118d5486c990d_update AFTER UPDATE ON public.checkpoint_writes REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_20f118d5486c990d();

ALTER TABLE public.checkpoint_writes ENABLE ALWAYS TRIGGER delenda_20f118d5486c990d_update;


CREATE TRIGGER delenda_20f118d5486c990d_write AFTER INSERT ON public.checkpoint_writes REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_20f118d5486c990d();

ALTER TABLE public.checkpoint_writes ENABLE ALWAYS TRIGGER delenda_20f118d5486c990d_write;


CREATE TRIGGER delenda_3867adcad3bfb793_update AFTER UPDATE ON public.checkpoint_blobs REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_3867adcad3bfb793();

ALTER TABLE public.checkpoint_blobs ENABLE ALWAYS TRIGGER delenda_3867adcad3bfb793_update;


CREATE TRIGGER delenda_3867adcad3bfb793_write AFTER INSERT ON public.checkpoint_blobs REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_3867adcad3bfb793();

ALTER TABLE public.checkpoint_blobs ENABLE ALWAYS TRIGGER delenda_3867adcad3bfb793_write;


CREATE TRIGGER delenda_439e5ba7114d2f7a_update AFTER UPDATE ON public.invoices REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_439e5ba7114d2f7a();

ALTER TABLE public.invoices ENABLE ALWAYS TRIGGER delenda_439e5ba7114d2f7a_update;


CREATE TRIGGER delenda_439e5ba7114d2f7a_write AFTER INSERT ON public.invoices REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_439e5ba7114d2f7a();

ALTER TABLE public.invoices ENABLE ALWAYS TRIGGER delenda_439e5ba7114d2f7a_write;


CREATE TRIGGER delenda_4f9c17eff5bb74fa_update AFTER UPDATE ON public.mem0_entities REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_4f9c17eff5bb74fa();

ALTER TABLE public.mem0_entities ENABLE ALWAYS TRIGGER delenda_4f9c17eff5bb74fa_update;


CREATE TRIGGER delenda_4f9c17eff5bb74fa_write AFTER INSERT ON public.mem0_entities REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_4f9c17eff5bb74fa();

ALTER TABLE public.mem0_entities ENABLE ALWAYS TRIGGER delenda_4f9c17eff5bb74fa_write;


CREATE TRIGGER delenda_54fe3d046352eb0e_update AFTER UPDATE ON public.data_notes REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_54fe3d046352eb0e();

ALTER TABLE public.data_notes ENABLE ALWAYS TRIGGER delenda_54fe3d046352eb0e_update;


CREATE TRIGGER delenda_54fe3d046352eb0e_write AFTER INSERT ON public.data_notes REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_54fe3d046352eb0e();

ALTER TABLE public.data_notes ENABLE ALWAYS TRIGGER delenda_54fe3d046352eb0e_write;


CREATE TRIGGER delenda_59fc36dc269c00ed_update AFTER UPDATE ON public.tax_drafts REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_59fc36dc269c00ed();

ALTER TABLE public.tax_drafts ENABLE ALWAYS TRIGGER delenda_59fc36dc269c00ed_update;


CREATE TRIGGER delenda_59fc36dc269c00ed_write AFTER INSERT ON public.tax_drafts REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_59fc36dc269c00ed();

ALTER TABLE public.tax_drafts ENABLE ALWAYS TRIGGER delenda_59fc36dc269c00ed_write;


CREATE TRIGGER delenda_77689199318979fd_update AFTER UPDATE ON public.accounts REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_77689199318979fd();

ALTER TABLE public.accounts ENABLE ALWAYS TRIGGER delenda_77689199318979fd_update;


CREATE TRIGGER delenda_77689199318979fd_write AFTER INSERT ON public.accounts REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_77689199318979fd();

ALTER TABLE public.accounts ENABLE ALWAYS TRIGGER delenda_77689199318979fd_write;


CREATE TRIGGER delenda_817c4a659ceb5fb9_update AFTER UPDATE ON public.attachments REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_817c4a659ceb5fb9();

ALTER TABLE public.attachments ENABLE ALWAYS TRIGGER delenda_817c4a659ceb5fb9_update;


CREATE TRIGGER delenda_817c4a659ceb5fb9_write AFTER INSERT ON public.attachments REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_817c4a659ceb5fb9();

ALTER TABLE public.attachments ENABLE ALWAYS TRIGGER delenda_817c4a659ceb5fb9_write;


CREATE TRIGGER delenda_894c4b27144a6361_update AFTER UPDATE ON public.reactions REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_894c4b27144a6361();

ALTER TABLE public.reactions ENABLE ALWAYS TRIGGER delenda_894c4b27144a6361_update;


CREATE TRIGGER delenda_894c4b27144a6361_write AFTER INSERT ON public.reactions REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_894c4b27144a6361();

ALTER TABLE public.reactions ENABLE ALWAYS TRIGGER delenda_894c4b27144a6361_write;


CREATE TRIGGER delenda_947c3340292dbb67_update AFTER UPDATE ON public.agent_sessions REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_947c3340292dbb67();

ALTER TABLE public.agent_sessions ENABLE ALWAYS TRIGGER delenda_947c3340292dbb67_update;


CREATE TRIGGER delenda_947c3340292dbb67_write AFTER INSERT ON public.agent_sessions REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_947c3340292dbb67();

ALTER TABLE public.agent_sessions ENABLE ALWAYS TRIGGER delenda_947c3340292dbb67_write;


CREATE TRIGGER delenda_9de2d1169257b257_update AFTER UPDATE ON public.messages REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_9de2d1169257b257();

ALTER TABLE public.messages ENABLE ALWAYS TRIGGER delenda_9de2d1169257b257_update;


CREATE TRIGGER delenda_9de2d1169257b257_write AFTER INSERT ON public.messages REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_9de2d1169257b257();

ALTER TABLE public.messages ENABLE ALWAYS TRIGGER delenda_9de2d1169257b257_write;


CREATE TRIGGER delenda_9df122a999b8a9c7_update AFTER UPDATE ON public.branding REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_9df122a999b8a9c7();

ALTER TABLE public.branding ENABLE ALWAYS TRIGGER delenda_9df122a999b8a9c7_update;


CREATE TRIGGER delenda_9df122a999b8a9c7_write AFTER INSERT ON public.branding REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_9df122a999b8a9c7();

ALTER TABLE public.branding ENABLE ALWAYS TRIGGER delenda_9df122a999b8a9c7_write;


CREATE TRIGGER delenda_a35cc5a3f251b436_update AFTER UPDATE ON public.conversations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_a35cc5a3f251b436();

ALTER TABLE public.conversations ENABLE ALWAYS TRIGGER delenda_a35cc5a3f251b436_update;


CREATE TRIGGER delenda_a35cc5a3f251b436_write AFTER INSERT ON public.conversations REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_a35cc5a3f251b436();

ALTER TABLE public.conversations ENABLE ALWAYS TRIGGER delenda_a35cc5a3f251b436_write;


CREATE TRIGGER delenda_a62c9a53be22f4aa_update AFTER UPDATE ON public.orders REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_a62c9a53be22f4aa();

ALTER TABLE public.orders ENABLE ALWAYS TRIGGER delenda_a62c9a53be22f4aa_update;


CREATE TRIGGER delenda_a62c9a53be22f4aa_write AFTER INSERT ON public.orders REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_a62c9a53be22f4aa();

ALTER TABLE public.orders ENABLE ALWAYS TRIGGER delenda_a62c9a53be22f4aa_write;


CREATE TRIGGER delenda_ab28116109e709c1_update AFTER UPDATE ON public.nicknames REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_ab28116109e709c1();

ALTER TABLE public.nicknames ENABLE ALWAYS TRIGGER delenda_ab28116109e709c1_update;


CREATE TRIGGER delenda_ab28116109e709c1_write AFTER INSERT ON public.nicknames REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_ab28116109e709c1();

ALTER TABLE public.nicknames ENABLE ALWAYS TRIGGER delenda_ab28116109e709c1_write;


CREATE TRIGGER delenda_af3c1f2da09a6493_update AFTER UPDATE ON public.langchain_pg_embedding REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_af3c1f2da09a6493();

ALTER TABLE public.langchain_pg_embedding ENABLE ALWAYS TRIGGER delenda_af3c1f2da09a6493_update;


CREATE TRIGGER delenda_af3c1f2da09a6493_write AFTER INSERT ON public.langchain_pg_embedding REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_af3c1f2da09a6493();

ALTER TABLE public.langchain_pg_embedding ENABLE ALWAYS TRIGGER delenda_af3c1f2da09a6493_write;


CREATE TRIGGER delenda_c3aa1dcb1f3ecdf8_update AFTER UPDATE ON public.store REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_c3aa1dcb1f3ecdf8();

ALTER TABLE public.store ENABLE ALWAYS TRIGGER delenda_c3aa1dcb1f3ecdf8_update;


CREATE TRIGGER delenda_c3aa1dcb1f3ecdf8_write AFTER INSERT ON public.store REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_c3aa1dcb1f3ecdf8();

ALTER TABLE public.store ENABLE ALWAYS TRIGGER delenda_c3aa1dcb1f3ecdf8_write;


CREATE TRIGGER delenda_cb871e2cd868064f_update AFTER UPDATE ON public.chunks REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_cb871e2cd868064f();

ALTER TABLE public.chunks ENABLE ALWAYS TRIGGER delenda_cb871e2cd868064f_update;


CREATE TRIGGER delenda_cb871e2cd868064f_write AFTER INSERT ON public.chunks REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_cb871e2cd868064f();

ALTER TABLE public.chunks ENABLE ALWAYS TRIGGER delenda_cb871e2cd868064f_write;


CREATE TRIGGER delenda_ce739bab9e2a0b3b_update AFTER UPDATE ON public.checkpoints REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_ce739bab9e2a0b3b();

ALTER TABLE public.checkpoints ENABLE ALWAYS TRIGGER delenda_ce739bab9e2a0b3b_update;


CREATE TRIGGER delenda_ce739bab9e2a0b3b_write AFTER INSERT ON public.checkpoints REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_ce739bab9e2a0b3b();

ALTER TABLE public.checkpoints ENABLE ALWAYS TRIGGER delenda_ce739bab9e2a0b3b_write;


CREATE TRIGGER delenda_d4cf10fd04c7efb4_update AFTER UPDATE ON public.agent_messages REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_d4cf10fd04c7efb4();

ALTER TABLE public.agent_messages ENABLE ALWAYS TRIGGER delenda_d4cf10fd04c7efb4_update;


CREATE TRIGGER delenda_d4cf10fd04c7efb4_write AFTER INSERT ON public.agent_messages REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_d4cf10fd04c7efb4();

ALTER TABLE public.agent_messages ENABLE ALWAYS TRIGGER delenda_d4cf10fd04c7efb4_write;


CREATE TRIGGER delenda_e662e3ed27016263_update AFTER UPDATE ON public.thumbnails REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_e662e3ed27016263();

ALTER TABLE public.thumbnails ENABLE ALWAYS TRIGGER delenda_e662e3ed27016263_update;


CREATE TRIGGER delenda_e662e3ed27016263_write AFTER INSERT ON public.thumbnails REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_e662e3ed27016263();

ALTER TABLE public.thumbnails ENABLE ALWAYS TRIGGER delenda_e662e3ed27016263_write;


CREATE TRIGGER delenda_8d5c53a704d2aff1_update AFTER UPDATE ON search.embeddings REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_8d5c53a704d2aff1();

ALTER TABLE search.embeddings ENABLE ALWAYS TRIGGER delenda_8d5c53a704d2aff1_update;


CREATE TRIGGER delenda_8d5c53a704d2aff1_write AFTER INSERT ON search.embeddings REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_8d5c53a704d2aff1();

ALTER TABLE search.embeddings ENABLE ALWAYS TRIGGER delenda_8d5c53a704d2aff1_write;


CREATE TRIGGER delenda_90dd4c46933b05a7_update AFTER UPDATE ON search.hits REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_90dd4c46933b05a7();

ALTER TABLE search.hits ENABLE ALWAYS TRIGGER delenda_90dd4c46933b05a7_update;


CREATE TRIGGER delenda_90dd4c46933b05a7_write AFTER INSERT ON search.hits REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_90dd4c46933b05a7();

ALTER TABLE search.hits ENABLE ALWAYS TRIGGER delenda_90dd4c46933b05a7_write;


ALTER TABLE ONLY public.disputes
    ADD CONSTRAINT disputes_order_id_fkey FOREIGN KEY (order_id) REFERENCES public.orders(id);


REVOKE ALL ON FUNCTION delenda_guard.announce_another(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.lock_entry(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.announce(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.constant_secret() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.fence_key(secret bytea, name text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.key_of(name text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.covering(tenant text, member text, thread text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.first_bytes(key bytea) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_02761b461f28e349() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_166473de636a6317() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_20f118d5486c990d() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_3867adcad3bfb793() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_439e5ba7114d2f7a() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_4f9c17eff5bb74fa() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_54fe3d046352eb0e() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_59fc36dc269c00ed() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_77689199318979fd() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_817c4a659ceb5fb9() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_894c4b27144a6361() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_8d5c53a704d2aff1() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_90dd4c46933b05a7() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_947c3340292dbb67() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_9de2d1169257b257() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_9df122a999b8a9c7() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_a35cc5a3f251b436() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_a62c9a53be22f4aa() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_ab28116109e709c1() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_af3c1f2da09a6493() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_c3aa1dcb1f3ecdf8() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_cb871e2cd868064f() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_ce739bab9e2a0b3b() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_d4cf10fd04c7efb4() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_e662e3ed27016263() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.is_fenced(keys bytea[]) FROM PUBLIC;


REVOKE ALL ON PROCEDURE delenda_guard.make_slots() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.refuse() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.retire(name text, keys bytea[], must_commit boolean) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.was_refused(name text) FROM PUBLIC;


--
-- PostgreSQL database dump complete
--
