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


CREATE COLLATION public.caseless (provider = icu, deterministic = false, locale = 'und-u-ks-level2');


CREATE EXTENSION IF NOT EXISTS citext WITH SCHEMA public;


COMMENT ON EXTENSION citext IS 'data type for case-insensitive character strings';


CREATE DOMAIN public.handle AS character varying(40);


CREATE TYPE public.seat AS ENUM (
    '101',
    '102',
    'Ada',
    '107',
    '108',
    '109',
    '110'
);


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


CREATE FUNCTION delenda_guard.guard_148ca60acf298481() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::"pg_catalog"."varchar"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::"pg_catalog"."varchar"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::"pg_catalog"."varchar"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::"pg_catalog"."varchar"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_148ca60acf298481() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_1e118d45f576f1c2() RETURNS trigger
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
    SELECT (E'keys b034a54a428eeb05') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys b034a54a428eeb05') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys b034a54a428eeb05') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys b034a54a428eeb05') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_1e118d45f576f1c2() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_2be89895d244fe01() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_2be89895d244fe01() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_31d022006917cb4c() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."id"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_31d022006917cb4c() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_3475653113c14568() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_3475653113c14568() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_52d89c6bbde1ce41() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
    SELECT (nullif((E'922fda98516a4e26' || '') COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((hashtextextended(nullif((r."owner"::text COLLATE "C"), '') COLLATE public.caseless, 0)::text) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((E'922fda98516a4e26' || '') COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((hashtextextended(nullif((r."owner"::text COLLATE "C"), '') COLLATE public.caseless, 0)::text) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    FOR owner IN
        SELECT DISTINCT (nullif((E'922fda98516a4e26' || '') COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((hashtextextended(nullif((r."owner"::text COLLATE "C"), '') COLLATE public.caseless, 0)::text) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((E'922fda98516a4e26' || '') COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((hashtextextended(nullif((r."owner"::text COLLATE "C"), '') COLLATE public.caseless, 0)::text) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_52d89c6bbde1ce41() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_5b166b9a82a6f5a3() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((trim_scale(r."owner")::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((trim_scale(r."owner")::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((trim_scale(r."owner")::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((trim_scale(r."owner")::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_5b166b9a82a6f5a3() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_5efbebaf35e0691f() RETURNS trigger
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
    SELECT (E'') COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'') COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'') COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'') COLLATE "C" AS f0, (coalesce(((r."login"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_5efbebaf35e0691f() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_6257ff08fa38f9e6() RETURNS trigger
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
    SELECT (E'keys 6cdee3c66fa3b770') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 6cdee3c66fa3b770') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys 6cdee3c66fa3b770') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 6cdee3c66fa3b770') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_6257ff08fa38f9e6() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_6e37a1369bc4a3bf() RETURNS trigger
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
    SELECT (E'keys f57ef9ab7be6c311') COLLATE "C" AS f0, ((replace((r."device_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys f57ef9ab7be6c311') COLLATE "C" AS f0, ((replace((r."device_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys f57ef9ab7be6c311') COLLATE "C" AS f0, ((replace((r."device_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys f57ef9ab7be6c311') COLLATE "C" AS f0, ((replace((r."device_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_6e37a1369bc4a3bf() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_7295a0585a9567cb() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_7295a0585a9567cb() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_7a7dc233022086e3() RETURNS trigger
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
    SELECT (E'keys 6cdee3c66fa3b770') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 6cdee3c66fa3b770') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys 6cdee3c66fa3b770') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 6cdee3c66fa3b770') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_7a7dc233022086e3() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_7ab5f149d3134079() RETURNS trigger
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
    SELECT (E'keys 7bc905bb9c9272aa') COLLATE "C" AS f0, ((replace(lower((r."parent"::text COLLATE "C") COLLATE "default") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 7bc905bb9c9272aa') COLLATE "C" AS f0, ((replace(lower((r."parent"::text COLLATE "C") COLLATE "default") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys 7bc905bb9c9272aa') COLLATE "C" AS f0, ((replace(lower((r."parent"::text COLLATE "C") COLLATE "default") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 7bc905bb9c9272aa') COLLATE "C" AS f0, ((replace(lower((r."parent"::text COLLATE "C") COLLATE "default") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_7ab5f149d3134079() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_93f8a80ce24d25c4() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_93f8a80ce24d25c4() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_947c3340292dbb67() RETURNS trigger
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
    SELECT (E'keys cd3079eddc621624') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys cd3079eddc621624') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys cd3079eddc621624') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys cd3079eddc621624') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_947c3340292dbb67() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_a2b8bb373b5d25fc() RETURNS trigger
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
    SELECT (E'keys 9b49c080972d9b6d') COLLATE "C" AS f0, ((replace((trim_scale(r."parent")::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 9b49c080972d9b6d') COLLATE "C" AS f0, ((replace((trim_scale(r."parent")::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys 9b49c080972d9b6d') COLLATE "C" AS f0, ((replace((trim_scale(r."parent")::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 9b49c080972d9b6d') COLLATE "C" AS f0, ((replace((trim_scale(r."parent")::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_a2b8bb373b5d25fc() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_a5cf1cdc235d48b4() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_a5cf1cdc235d48b4() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_bb8a4eadde43dbe7() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
    SELECT (nullif((E'ad2ac340c5266748' || '') COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((lower(nullif((r."owner"::text COLLATE "C"), '') COLLATE "default")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (nullif((E'ad2ac340c5266748' || '') COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((lower(nullif((r."owner"::text COLLATE "C"), '') COLLATE "default")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
    LOOP
        CONTINUE WHEN owner.f0 IS NULL OR owner.f1 IS NULL;
        announced := delenda_guard.announce(owner.f0, owner.f1);
        keys := keys || delenda_guard.key_of('tenant' || chr(31) || owner.f0);
        keys := keys || delenda_guard.key_of('user' || chr(31) || owner.f0 || chr(31) || owner.f1);
        keys := keys || delenda_guard.key_of('scope' || chr(31) || owner.f0 || chr(31) || owner.f1 || chr(31) || owner.f2);
    END LOOP;
    FOR owner IN
        SELECT DISTINCT (nullif((E'ad2ac340c5266748' || '') COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((lower(nullif((r."owner"::text COLLATE "C"), '') COLLATE "default")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (nullif((E'ad2ac340c5266748' || '') COLLATE "C", E'')) COLLATE "C" AS f0, (coalesce((lower(nullif((r."owner"::text COLLATE "C"), '') COLLATE "default")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_bb8a4eadde43dbe7() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_cb0f1ecd303d9cd7() RETURNS trigger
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
    SELECT (E'keys bfb44b0c2d03298d') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys bfb44b0c2d03298d') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys bfb44b0c2d03298d') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys bfb44b0c2d03298d') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_cb0f1ecd303d9cd7() IS 'A guard of the Delenda store app';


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
    SELECT (E'keys bf09328e88a62271') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys bf09328e88a62271') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys bf09328e88a62271') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys bf09328e88a62271') COLLATE "C" AS f0, ((replace((r."session_id"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


CREATE FUNCTION delenda_guard.guard_dd1e9ec834d82251() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_dd1e9ec834d82251() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_e1f07b8cad4bd389() RETURNS trigger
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
    SELECT (E'keys d90fa636e35b00a4') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys d90fa636e35b00a4') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys d90fa636e35b00a4') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys d90fa636e35b00a4') COLLATE "C" AS f0, ((replace((r."parent"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_e1f07b8cad4bd389() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_ec6cf07eee684427() RETURNS trigger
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
    SELECT (E'keys 0160f644b1286a1c') COLLATE "C" AS f0, ((replace(((to_json(r."at") #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(((to_json(r."day") #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace((r."flag"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(((to_json(r."moment" AT TIME ZONE 'UTC') #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace((encode(r."raw", 'hex') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 0160f644b1286a1c') COLLATE "C" AS f0, ((replace(((to_json(r."at") #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(((to_json(r."day") #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace((r."flag"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(((to_json(r."moment" AT TIME ZONE 'UTC') #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace((encode(r."raw", 'hex') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys 0160f644b1286a1c') COLLATE "C" AS f0, ((replace(((to_json(r."at") #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(((to_json(r."day") #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace((r."flag"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(((to_json(r."moment" AT TIME ZONE 'UTC') #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace((encode(r."raw", 'hex') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 0160f644b1286a1c') COLLATE "C" AS f0, ((replace(((to_json(r."at") #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(((to_json(r."day") #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace((r."flag"::text COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(((to_json(r."moment" AT TIME ZONE 'UTC') #>> '{}') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace((encode(r."raw", 'hex') COLLATE "C") COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_ec6cf07eee684427() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_ed82e0be96f25ec9() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."doc" -> E'user')) WHEN 'string' THEN (r."doc" ->> E'user') WHEN 'boolean' THEN (r."doc" ->> E'user') WHEN 'number' THEN regexp_replace((r."doc" ->> E'user'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."doc" -> E'user')) WHEN 'string' THEN (r."doc" ->> E'user') WHEN 'boolean' THEN (r."doc" ->> E'user') WHEN 'number' THEN regexp_replace((r."doc" ->> E'user'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."doc" -> E'user')) WHEN 'string' THEN (r."doc" ->> E'user') WHEN 'boolean' THEN (r."doc" ->> E'user') WHEN 'number' THEN regexp_replace((r."doc" ->> E'user'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce((((CASE jsonb_typeof((r."doc" -> E'user')) WHEN 'string' THEN (r."doc" ->> E'user') WHEN 'boolean' THEN (r."doc" ->> E'user') WHEN 'number' THEN regexp_replace((r."doc" ->> E'user'), E'\\.0{1,6}$', '') END) COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_ed82e0be96f25ec9() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_eeac504bcb4007ff() RETURNS trigger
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
    SELECT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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
        SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM old_rows AS r
        UNION SELECT DISTINCT (E'default') COLLATE "C" AS f0, (coalesce(((r."owner"::text COLLATE "C")) COLLATE "C", '')) COLLATE "C" AS f1, ('') COLLATE "C" AS f2 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_eeac504bcb4007ff() IS 'A guard of the Delenda store app';


CREATE FUNCTION delenda_guard.guard_f2e3c516fd08d628() RETURNS trigger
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
    SELECT (E'keys 8f95c370cf8b6d20') COLLATE "C" AS f0, ((replace(hashtextextended((r."parent"::text COLLATE "C") COLLATE public.caseless, 0)::text COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1, EXISTS (SELECT FROM new_rows AS r OFFSET 1) AS more
    INTO owner FROM new_rows AS r;
    IF owner.more THEN
    FOR owner IN
        SELECT DISTINCT (E'keys 8f95c370cf8b6d20') COLLATE "C" AS f0, ((replace(hashtextextended((r."parent"::text COLLATE "C") COLLATE public.caseless, 0)::text COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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
        SELECT DISTINCT (E'keys 8f95c370cf8b6d20') COLLATE "C" AS f0, ((replace(hashtextextended((r."parent"::text COLLATE "C") COLLATE public.caseless, 0)::text COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM old_rows AS r
        UNION SELECT DISTINCT (E'keys 8f95c370cf8b6d20') COLLATE "C" AS f0, ((replace(hashtextextended((r."parent"::text COLLATE "C") COLLATE public.caseless, 0)::text COLLATE "C", chr(31), chr(30) || chr(31)))) COLLATE "C" AS f1 FROM new_rows AS r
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


COMMENT ON FUNCTION delenda_guard.guard_f2e3c516fd08d628() IS 'A guard of the Delenda store app';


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


CREATE TABLE delenda_guard.secret (
    only_row boolean DEFAULT true NOT NULL,
    value bytea NOT NULL,
    CONSTRAINT secret_has_one_row CHECK (only_row)
);


CREATE TABLE public.agent_messages (
    persona text,
    session_id text
);


CREATE TABLE public.agent_sessions (
    persona text,
    session_id text
);


CREATE TABLE public.by_bigint (
    persona text,
    owner bigint
);


CREATE TABLE public.by_char (
    persona text,
    owner character(40),
    id character(8)
);


CREATE TABLE public.by_citext (
    persona text,
    owner public.citext,
    id public.citext
);


CREATE TABLE public.by_domain (
    persona text,
    owner public.handle
);


CREATE TABLE public.by_enum (
    persona text,
    owner public.seat
);


CREATE TABLE public.by_json_number (
    persona text,
    doc jsonb
);


CREATE TABLE public.by_numeric (
    persona text,
    owner numeric(12,2),
    id numeric(8,2)
);


CREATE TABLE public.by_smallint (
    persona text,
    owner smallint
);


CREATE TABLE public.by_uuid (
    persona text,
    owner uuid
);


CREATE TABLE public.chats (
    persona text,
    owner text,
    id text
);


CREATE TABLE public.collated (
    persona text,
    owner text COLLATE public.caseless,
    id text COLLATE public.caseless
);


CREATE TABLE public.collated_child (
    persona text,
    parent text COLLATE public.caseless
);


CREATE TABLE public.devices (
    persona text,
    login text,
    id bigint
);


CREATE TABLE public.pings (
    persona text,
    device_id bigint
);


CREATE TABLE public.under_char (
    persona text,
    parent character(12)
);


CREATE TABLE public.under_citext (
    persona text,
    parent public.citext
);


CREATE TABLE public.under_enum (
    persona text,
    parent public.seat
);


CREATE TABLE public.under_integer (
    persona text,
    parent integer
);


CREATE TABLE public.under_integer_as_text (
    persona text,
    parent text
);


CREATE TABLE public.under_numeric (
    persona text,
    parent numeric
);


CREATE TABLE public.under_uuid_as_text (
    persona text,
    parent text
);


CREATE TABLE public.under_visit (
    persona text,
    day date,
    flag boolean,
    raw bytea,
    at timestamp without time zone,
    moment timestamp with time zone
);


CREATE TABLE public.users (
    persona text,
    id text,
    number bigint
);


CREATE TABLE public.visits (
    persona text,
    owner text,
    day date,
    flag boolean,
    raw bytea,
    at timestamp without time zone,
    moment timestamp with time zone
);


COPY delenda_guard.claims (id, released, waiting_for, waiting_at) FROM stdin;
6b11843e-cfdc-55f2-8fe9-891c2f78330f	f	\N	\N
834db7ae-0261-5935-a480-fcf879309699	f	\N	\N
8e1f968e-938e-5c9e-9510-77dda6b3ba81	f	\N	\N
08a631e2-90ae-5378-8435-ccf027593b18	f	\N	\N
9b81850c-b3f4-5fcf-aabe-803f67a6aa31	f	\N	\N
cacf0b60-696e-5ad6-abde-cc1498f4e78e	f	\N	\N
6b2df027-4682-5ceb-88cc-e1c3985d9645	f	\N	\N
\.


COPY delenda_guard.fences (key, claims) FROM stdin;
\\x426c925de36c26d70d4c01d56c7be35e351485e2212449b4c0a4b6aae0cccfab	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x6a81d15dfdb5969496eeb439c3a69b1a6a87b9edb9b2038ab44e2c66777e522a	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\xa44b37ca5fba4b4ad16c98eb6ea84249f280579e100ea292d9f1f2e433b2892b	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\xff8fe2a253a82b705e819df30de6616ddabe2e42d80d29fcc8c2e0b490b9e6b6	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\xd8532aadb5193c98ceb76dec3b7128f5d992b9b20966fb60260542f60352213f	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x7c5f72c2efedb05a699bd5a90757a01402d33870ccb4df70702e723a8959fef5	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x1079bec34a6a2faee7d754db93201169b1dafdbb52b000215cbed9cbdb58607f	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x21a9ae7ee159e37e14bc5a90c46993aa9250c5d52624e5165b0906746a8c4e40	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x0a85d20319dd842a511f64568ac98c2934819de6c20535d546270eb654c60467	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x09b2a37cd574a022bf1dde13ca92eaa2f804aeac6cccb35a1e22d60a2cbbdf5d	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\xe571718dfc663e6b5690b95a977876a613abbb9beac60286efad69d51465d05f	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\xe19fea1ca981ed0b227cb84a9d0fcbf28ebc9c87182e841574157caa089b3fc7	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x9c784c3b1166dc32010dbf8243fe35b5ded568de163b39c1960d04a1a12192e7	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x46d8ef191172f9e6442c973fc62e577491f3e8e0187ebab1c11dbf450ee4f5da	{6b11843e-cfdc-55f2-8fe9-891c2f78330f}
\\x2f15edaf6dad01a4fec339e1ba7c2d51c758d80e370781be5b83d78bbcdb805a	{834db7ae-0261-5935-a480-fcf879309699}
\\x582214ad583aa3a6acb815d32e61a73e3f4b46f4e0b05dd423b92ef4430c6ed0	{834db7ae-0261-5935-a480-fcf879309699}
\\x7aac6a70600dac5c36300344f6e49287f1277e52a81953da7b47889d9c0e1582	{834db7ae-0261-5935-a480-fcf879309699}
\\x96c017c94ee540baa8609911735c5bb26762f02b74233f21597d894ca1915bb6	{834db7ae-0261-5935-a480-fcf879309699}
\\xe3578cfe074a091d2a1da7065b8bd4f864b3e9bfa5f7ffee7ad2f97571cd0d15	{834db7ae-0261-5935-a480-fcf879309699}
\\xf0a3ebc6fa2f6f738c28269a25e54c5297dc402577b02a226144b9e0839cd7b2	{834db7ae-0261-5935-a480-fcf879309699}
\\x5515088eb646e782ac6e96933b603353663193e577e0ae94afeb52fefc7d9f9b	{834db7ae-0261-5935-a480-fcf879309699}
\\x079350f85a061b408d7a71e39c347d6af36213e0dcf23ead40fda6d9748d7825	{834db7ae-0261-5935-a480-fcf879309699}
\\x8c243ac96d90a08bbe536e00d36d160136ec25845eaa874db56d9ee0443513d7	{834db7ae-0261-5935-a480-fcf879309699}
\\x0c876e30a1e0520b1ded61917c92c8127beb6ddf39ecd2f8e68a2235086e17f8	{834db7ae-0261-5935-a480-fcf879309699}
\\x38e0ce62c8a22ee088a6a43e5857a9d4b069600b8468ca1cefdf3bf1158bc95d	{834db7ae-0261-5935-a480-fcf879309699}
\\x9a1bdfee8a7b64f2f790d048214ec5596dfc7818d490b4312737cfbdad88a444	{834db7ae-0261-5935-a480-fcf879309699}
\\x3374926fca24b4461ed3f861d96afe32ca076946b972b2866e785546127382cf	{834db7ae-0261-5935-a480-fcf879309699}
\\x1094376fc5fcfa50858d862595a86f980d3365b1ff0c01d5757919257e304d17	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x47e4932163314681fea5bec3c7d8010393378d0b08611cfc629683d9dcc196b2	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x67e0af0ae139ae0ab56e5e0b9937dc393a5dc2334a270cf6b973da2b2f7dcf99	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\xc6ac6ae6d660fa20ad2c0fdf0ce8b7d1db6075b53bd2c26399752930c9942364	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\xf24cd3745cee43bac301aac046848aeb58c23140a3a9e7ae233a173db4bd8b86	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x0dfb3695214d1fc8dca2bd3406531d5642ec327f26fa7ca5e706c8b9c00faa75	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x1cc9cf49f02f4e8f39803c3c6b96efb4c3e6b6505530ccf91f4e5f77217dde2d	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\xa2bf5695800836f07dcf417a8f3af81e78a174b783725d41a455e9df1b7d617e	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x5fe7affa61eae59e47896a380654a842e8c41c2dfe1a154e17b84203df583423	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\xdaff1f3a548de99904012cf7e2f81507d7de5d8f180e591c6467b7f5e5c5c66f	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x5c431eb5d551f528363c0936bcb9a1639fffa71cdac61f530571470acd1618ee	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x844122cdb7152548e612ce0707f1b090fa539a1659f83cdf47bd028149f9dffe	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x509fdac5adde2e523de18a317d58cdc2d51d305cb5b7532224787c547fe4bc77	{8e1f968e-938e-5c9e-9510-77dda6b3ba81}
\\x299f6d3e506d49fc0ca9615abac3f97ea7de28dd52073a9210421738426e567b	{08a631e2-90ae-5378-8435-ccf027593b18}
\\x4e0b8024f0a43432853fb64492739119a63f870f7a6a1948d2e18c0ffad84c02	{08a631e2-90ae-5378-8435-ccf027593b18}
\\x52457e74d33dd2ad8aef437aae5ecc90494a40e46e9e093cb3d5e8972edfc794	{08a631e2-90ae-5378-8435-ccf027593b18}
\\xeb59782be05a80e30a09f3128a98738cdb7bc39cd40c1249212fef9cd9663aa2	{08a631e2-90ae-5378-8435-ccf027593b18}
\\xca37e188c8bd167d54b0a433c958c9f4b07d0180fea24993ae842e5f79768fa1	{08a631e2-90ae-5378-8435-ccf027593b18}
\\xef73a121d7d6ce13fc99a4ff15801e5234f2d4a27b0b6288fc5362ae727efec4	{08a631e2-90ae-5378-8435-ccf027593b18}
\\xe64daaf1f09857ab698a3eaab8ad3374a3c22bf00a52af6f849b3e5477c7cb06	{08a631e2-90ae-5378-8435-ccf027593b18}
\\x68661b9624787de647a97b954ac77a320ed1fd7c4783a1e404fafd53419386e0	{08a631e2-90ae-5378-8435-ccf027593b18}
\\x0bf28c4df743512d8d8601b95cbe18bbad2e19b4905f46a285fcd9d2823218a9	{08a631e2-90ae-5378-8435-ccf027593b18}
\\x62afb0ab0131d43070c3a0057b622b028bea7a5c055039e17b424b3a6e17ce37	{08a631e2-90ae-5378-8435-ccf027593b18}
\\x70e0228a3aa85bc480b6c82952544b5f332a32279860b082af36d5570a88ba05	{08a631e2-90ae-5378-8435-ccf027593b18}
\\xa808805cc03799e6a261b42c9b7a63dff6d58111767e6c352950d101b2d51f87	{08a631e2-90ae-5378-8435-ccf027593b18}
\\xe7565934a2549dcc04edcfd66400e09e46ba9647d6c9d8ebf96dd2d2a8ef324d	{08a631e2-90ae-5378-8435-ccf027593b18}
\\x1b043b40969e892736d477b39ffd865167c134721f7d5369cda68f8506e0caf7	{08a631e2-90ae-5378-8435-ccf027593b18}
\\x16bfdba483193566d2603cea91088d49cde423b5292168e22131c53919b33f19	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\x485256887695e91314c6afef3d15c471862241e1ec463e7e2e855bb16ec23d28	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\xccdc508bf9d2ec5df0051a1e148411ab20e9e65a1095d738879ca3b2862c32a2	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\xd24b75f653d41504f343b9c48a03ddf22e1085daa7c6f3ec3a26a66ce365ac2c	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\x5be423258a6c8956f6bdc4ad3fa2aea15f00c4fed29aa353bc1874523ef0220d	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\xf98134d1cb6bc9368744ccd3e19b09c471b7c6a75762a3444bd8fde11fa7fbe3	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\xd733eb18095c2001a133395223b781dcd6f6ea421c78e8587d8c28104290c7cd	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\x82c505c9e9b30a3b3dd9e5c47725e5e7241417aae7cce0a5dc28d5407d62ff74	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\x8956c84c4acefcc2e9bc569ec9e827db59014a5297d9ac7baef9087042f17197	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\x5d93340fd2f72aaf5dddb4dac2d031e504f1b290603af1b03107182d8d8aabf4	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\x2f76a257ed2668706d98a68339455a973671608c0c366d862fad30fc9927dec1	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\x99ea0180485fe4124b59ea66cf973ef5408d07412add884bd0c986ab01417274	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\xc88ab99017ce35465804009954444e8077d0d777cc1e14d3990d0961760e7c90	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\xdd8cf0044d2133726cd4be2e1ee2a5688ea3ea02edbaa08b4d9a68ea3989deac	{9b81850c-b3f4-5fcf-aabe-803f67a6aa31}
\\x4878371460bc3470659ee94d6b7908deca2c8b81bf7c5a33f7206dd142ccdde7	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\xd88801ee1d67e43832f2868909bd34af671063c601be3e6c103a756a53d96387	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\xe386fa420f4c4277f461470e53e405b4518a84ee339f66156827fdb79f60cd96	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\xf7c5a8c3290c289bf20ac8c5feb72f9050389bbdd9044ef00f7dcf927bd0e945	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x3f5d9c8f49801bb33b1a3a98c3addd609653b839d0ef227cd328a20f101873e0	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x4153d808fe69e975fa491402d5abf8d73cca5a952026def90f3c41cda8d10532	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\xadf1bef67ded8501df82269e6a2daf977c28859ac25f0a5eb890d03c570974df	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x44a9264860c796aca6d67e4eb79da8ff8d29968f9d733cc4d213afd69830bced	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x7d851dfb8d5eee9034c58bb7f63deafeca98c5148c741eb322b97eb3c4815dbe	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x46dc728c38f20e50238b0aad2592887a298c100da0c5088ff7dd50545da4e895	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x95a339696d1ea9e3268b35a96a733ebad2d4d407cc2bc78621789a98daffc34d	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x48803c73399d3f628c2af369edcfdd46c86521990ef416deb51d9fd7b1ccf479	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\xc28b4bef6886be78dceae185287f5a517389c2b62e0da1de473e7429c6553e69	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x9e17e5d7e0925217882e557bc6fb5ab09bdb1901e7fecb76d846f3ea23f9b05d	{cacf0b60-696e-5ad6-abde-cc1498f4e78e}
\\x200ec696ccde0df48c92be73eb1fcec11f622493fe807bbd2b082d0547c450a7	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x45367836f4f56773945bcda37f217b260cf15f3dbdf3518cf028aedb882c3684	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\xe46540e80da96b52a87bd28563ed3130fc279b7cab31147a8cc7d41d1f9e5e21	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\xfd0dc3e089028da5c9a50e7599bf4a9b008bcc51a88152b887fc64a4313898ac	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x3f3435a17786acbf9ff9413576b213135d506e9846437d3b2cfdf9c733a452e6	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\xe6bce0fe2b5a2a2e613b57703f652c73a9e4f530493b7aef3aa0f683a288dbcb	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x2b9cb12460d2cbfb930d78d16e85ae07b606d2d676512e276fe26d3032bc9077	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x6df560e047a0cf203f76059a1fa4f174df3f9787b0de42e9b2025f34ba76832f	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x70ee958efcf7283cfe9041bb1feb64eb6b2def36f1447b26b3684e1e5d2ae486	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x1fe6e189bc5a0170e134f7d18f4a6ca902f7fdd884b98adbfecb51fce8075833	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x856f5459f8d0152d9b7042c2cd8a7d8070114bf20de0d179ad292f2bac2879b4	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x4235a8082f5f64bc1c2ec3e6cb38a1436f0b16a09341ad2cd1e2ac927853a3ff	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\x999be59ad34bec0e05e077ffa4f84a6d63895c528f69460257a421774a8a8d38	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\\xb9e2d473d581ff73dce08bbf2aec4fa05054586f57cb1c4bc65f2040a13e8710	{6b2df027-4682-5ceb-88cc-e1c3985d9645}
\.


COPY delenda_guard.migrations (version, name, applied_at) FROM stdin;
1	001_guard	2026-12-26 21:18:59.896478+00
2	002_first_rows	2026-12-26 21:18:59.896478+00
\.


COPY delenda_guard.passes (transaction_id) FROM stdin;
\.


COPY delenda_guard.purges (claim, round, counts) FROM stdin;
6b11843e-cfdc-55f2-8fe9-891c2f78330f	1	{"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 1, "by_uuid": 0, "devices": 1, "collated": 1, "by_bigint": 1, "by_citext": 1, "by_domain": 1, "by_numeric": 1, "under_char": 1, "under_enum": 1, "by_smallint": 1, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 1, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 1, "collated_child": 1, "under_uuid_as_text": 0, "under_integer_as_text": 1}
834db7ae-0261-5935-a480-fcf879309699	1	{"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 1, "by_uuid": 0, "devices": 1, "collated": 1, "by_bigint": 0, "by_citext": 1, "by_domain": 1, "by_numeric": 0, "under_char": 1, "under_enum": 1, "by_smallint": 0, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 0, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 0, "collated_child": 1, "under_uuid_as_text": 0, "under_integer_as_text": 1}
8e1f968e-938e-5c9e-9510-77dda6b3ba81	1	{"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 0, "by_uuid": 1, "devices": 1, "collated": 1, "by_bigint": 0, "by_citext": 1, "by_domain": 1, "by_numeric": 0, "under_char": 1, "under_enum": 0, "by_smallint": 0, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 0, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 0, "collated_child": 1, "under_uuid_as_text": 1, "under_integer_as_text": 1}
08a631e2-90ae-5378-8435-ccf027593b18	1	{"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 1, "by_uuid": 0, "devices": 1, "collated": 1, "by_bigint": 1, "by_citext": 1, "by_domain": 1, "by_numeric": 1, "under_char": 1, "under_enum": 1, "by_smallint": 1, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 1, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 1, "collated_child": 1, "under_uuid_as_text": 0, "under_integer_as_text": 1}
9b81850c-b3f4-5fcf-aabe-803f67a6aa31	1	{"chats": 1, "pings": 1, "users": 1, "visits": 1, "by_char": 1, "by_enum": 1, "by_uuid": 0, "devices": 1, "collated": 1, "by_bigint": 1, "by_citext": 1, "by_domain": 1, "by_numeric": 1, "under_char": 1, "under_enum": 1, "by_smallint": 1, "under_visit": 1, "under_citext": 1, "under_integer": 1, "under_numeric": 1, "agent_messages": 1, "agent_sessions": 1, "by_json_number": 1, "collated_child": 1, "under_uuid_as_text": 0, "under_integer_as_text": 1}
\.


COPY delenda_guard.secret (only_row, value) FROM stdin;
t	\\xc6b00f77e3d73e047f4ab64bc9f5f6112984de9b79dcf8ee4805b9aedeff0592
\.


COPY public.agent_messages (persona, session_id) FROM stdin;
bystander	t1
uuid-bystander	t6
grace-over	t9
held	t10
\.


COPY public.agent_sessions (persona, session_id) FROM stdin;
bystander	t1
uuid-bystander	t6
grace-over	t9
held	t10
\.


COPY public.by_bigint (persona, owner) FROM stdin;
bystander	101
grace-over	109
held	110
\.


COPY public.by_char (persona, owner, id) FROM stdin;
bystander	101                                     	k1      
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da    	k6      
\.


COPY public.by_citext (persona, owner, id) FROM stdin;
bystander	101	Key1
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da	Key6
\.


COPY public.by_domain (persona, owner) FROM stdin;
bystander	101
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da
grace-over	109
held	110
\.


COPY public.by_enum (persona, owner) FROM stdin;
bystander	101
\.


COPY public.by_json_number (persona, doc) FROM stdin;
bystander	{"user": 101.0}
grace-over	{"user": 109.0}
held	{"user": 110.0}
\.


COPY public.by_numeric (persona, owner, id) FROM stdin;
bystander	101.00	1.50
\.


COPY public.by_smallint (persona, owner) FROM stdin;
bystander	101
grace-over	109
held	110
\.


COPY public.by_uuid (persona, owner) FROM stdin;
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da
\.


COPY public.chats (persona, owner, id) FROM stdin;
bystander	101	t1
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da	t6
\.


COPY public.collated (persona, owner, id) FROM stdin;
bystander	101	Key1
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da	Key6
grace-over	109	Key9
held	110	Key10
\.


COPY public.collated_child (persona, parent) FROM stdin;
bystander	KEY1
uuid-bystander	KEY6
grace-over	KEY9
held	KEY10
\.


COPY public.devices (persona, login, id) FROM stdin;
bystander	101	1
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da	6
\.


COPY public.pings (persona, device_id) FROM stdin;
bystander	1
uuid-bystander	6
grace-over	9
held	10
\.


COPY public.under_char (persona, parent) FROM stdin;
bystander	k1          
uuid-bystander	k6          
grace-over	k9          
held	k10         
\.


COPY public.under_citext (persona, parent) FROM stdin;
bystander	KEY1
uuid-bystander	KEY6
grace-over	KEY9
held	KEY10
\.


COPY public.under_enum (persona, parent) FROM stdin;
bystander	101
grace-over	109
held	110
\.


COPY public.under_integer (persona, parent) FROM stdin;
bystander	1
uuid-bystander	6
grace-over	9
held	10
\.


COPY public.under_integer_as_text (persona, parent) FROM stdin;
bystander	1
uuid-bystander	6
grace-over	9
held	10
\.


COPY public.under_numeric (persona, parent) FROM stdin;
bystander	1.500
named	3.500
uuid	5.500
uuid-bystander	6.500
grace-over	9.500
held	10.500
\.


COPY public.under_uuid_as_text (persona, parent) FROM stdin;
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da
\.


COPY public.under_visit (persona, day, flag, raw, at, moment) FROM stdin;
bystander	2020-01-02	t	\\x00000001	2020-01-01 10:00:00.5	2020-01-01 04:30:00+00
uuid-bystander	2020-01-07	t	\\x00000006	2020-01-01 10:00:00.5	2020-01-01 04:30:00+00
grace-over	2020-01-10	t	\\x00000009	2020-01-01 10:00:00.5	2020-01-01 04:30:00+00
held	2020-01-11	t	\\x0000000a	2020-01-01 10:00:00.5	2020-01-01 04:30:00+00
\.


COPY public.users (persona, id, number) FROM stdin;
bystander	101	1
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da	6
\.


COPY public.visits (persona, owner, day, flag, raw, at, moment) FROM stdin;
bystander	101	2020-01-02	t	\\x00000001	2020-01-01 10:00:00.5	2020-01-01 04:30:00+00
uuid-bystander	16fd2706-8baf-433b-82eb-8c7fada847da	2020-01-07	t	\\x00000006	2020-01-01 10:00:00.5	2020-01-01 04:30:00+00
\.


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


CREATE INDEX fences_by_claim ON delenda_guard.fences USING gin (claims) WITH (fastupdate=off) WHERE (claims <> '{}'::uuid[]);


CREATE TRIGGER delenda_148ca60acf298481_update AFTER UPDATE ON public.by_domain REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_148ca60acf298481();

ALTER TABLE public.by_domain ENABLE ALWAYS TRIGGER delenda_148ca60acf298481_update;


CREATE TRIGGER delenda_148ca60acf298481_write AFTER INSERT ON public.by_domain REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_148ca60acf298481();

ALTER TABLE public.by_domain ENABLE ALWAYS TRIGGER delenda_148ca60acf298481_write;


CREATE TRIGGER delenda_1e118d45f576f1c2_update AFTER UPDATE ON public.under_uuid_as_text REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_1e118d45f576f1c2();

ALTER TABLE public.under_uuid_as_text ENABLE ALWAYS TRIGGER delenda_1e118d45f576f1c2_update;


CREATE TRIGGER delenda_1e118d45f576f1c2_write AFTER INSERT ON public.under_uuid_as_text REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_1e118d45f576f1c2();

ALTER TABLE public.under_uuid_as_text ENABLE ALWAYS TRIGGER delenda_1e118d45f576f1c2_write;


CREATE TRIGGER delenda_2be89895d244fe01_update AFTER UPDATE ON public.chats REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_2be89895d244fe01();

ALTER TABLE public.chats ENABLE ALWAYS TRIGGER delenda_2be89895d244fe01_update;


CREATE TRIGGER delenda_2be89895d244fe01_write AFTER INSERT ON public.chats REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_2be89895d244fe01();

ALTER TABLE public.chats ENABLE ALWAYS TRIGGER delenda_2be89895d244fe01_write;


CREATE TRIGGER delenda_31d022006917cb4c_update AFTER UPDATE ON public.users REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_31d022006917cb4c();

ALTER TABLE public.users ENABLE ALWAYS TRIGGER delenda_31d022006917cb4c_update;


CREATE TRIGGER delenda_31d022006917cb4c_write AFTER INSERT ON public.users REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_31d022006917cb4c();

ALTER TABLE public.users ENABLE ALWAYS TRIGGER delenda_31d022006917cb4c_write;


CREATE TRIGGER delenda_3475653113c14568_update AFTER UPDATE ON public.by_smallint REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_3475653113c14568();

ALTER TABLE public.by_smallint ENABLE ALWAYS TRIGGER delenda_3475653113c14568_update;


CREATE TRIGGER delenda_3475653113c14568_write AFTER INSERT ON public.by_smallint REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_3475653113c14568();

ALTER TABLE public.by_smallint ENABLE ALWAYS TRIGGER delenda_3475653113c14568_write;


CREATE TRIGGER delenda_52d89c6bbde1ce41_update AFTER UPDATE ON public.collated REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_52d89c6bbde1ce41();

ALTER TABLE public.collated ENABLE ALWAYS TRIGGER delenda_52d89c6bbde1ce41_update;


CREATE TRIGGER delenda_52d89c6bbde1ce41_write AFTER INSERT ON public.collated REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_52d89c6bbde1ce41();

ALTER TABLE public.collated ENABLE ALWAYS TRIGGER delenda_52d89c6bbde1ce41_write;


CREATE TRIGGER delenda_5b166b9a82a6f5a3_update AFTER UPDATE ON public.by_numeric REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_5b166b9a82a6f5a3();

ALTER TABLE public.by_numeric ENABLE ALWAYS TRIGGER delenda_5b166b9a82a6f5a3_update;


CREATE TRIGGER delenda_5b166b9a82a6f5a3_write AFTER INSERT ON public.by_numeric REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_5b166b9a82a6f5a3();

ALTER TABLE public.by_numeric ENABLE ALWAYS TRIGGER delenda_5b166b9a82a6f5a3_write;


CREATE TRIGGER delenda_5efbebaf35e0691f_update AFTER UPDATE ON public.devices REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_5efbebaf35e0691f();

ALTER TABLE public.devices ENABLE ALWAYS TRIGGER delenda_5efbebaf35e0691f_update;


CREATE TRIGGER delenda_5efbebaf35e0691f_write AFTER INSERT ON public.devices REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_5efbebaf35e0691f();

ALTER TABLE public.devices ENABLE ALWAYS TRIGGER delenda_5efbebaf35e0691f_write;


CREATE TRIGGER delenda_6257ff08fa38f9e6_update AFTER UPDATE ON public.under_integer_as_text REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_6257ff08fa38f9e6();

ALTER TABLE public.under_integer_as_text ENABLE ALWAYS TRIGGER delenda_6257ff08fa38f9e6_update;


CREATE TRIGGER delenda_6257ff08fa38f9e6_write AFTER INSERT ON public.under_integer_as_text REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_6257ff08fa38f9e6();

ALTER TABLE public.under_integer_as_text ENABLE ALWAYS TRIGGER delenda_6257ff08fa38f9e6_write;


CREATE TRIGGER delenda_6e37a1369bc4a3bf_update AFTER UPDATE ON public.pings REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_6e37a1369bc4a3bf();

ALTER TABLE public.pings ENABLE ALWAYS TRIGGER delenda_6e37a1369bc4a3bf_update;


CREATE TRIGGER delenda_6e37a1369bc4a3bf_write AFTER INSERT ON public.pings REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_6e37a1369bc4a3bf();

ALTER TABLE public.pings ENABLE ALWAYS TRIGGER delenda_6e37a1369bc4a3bf_write;


CREATE TRIGGER delenda_7295a0585a9567cb_update AFTER UPDATE ON public.by_enum REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_7295a0585a9567cb();

ALTER TABLE public.by_enum ENABLE ALWAYS TRIGGER delenda_7295a0585a9567cb_update;


CREATE TRIGGER delenda_7295a0585a9567cb_write AFTER INSERT ON public.by_enum REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_7295a0585a9567cb();

ALTER TABLE public.by_enum ENABLE ALWAYS TRIGGER delenda_7295a0585a9567cb_write;


CREATE TRIGGER delenda_7a7dc233022086e3_update AFTER UPDATE ON public.under_integer REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_7a7dc233022086e3();

ALTER TABLE public.under_integer ENABLE ALWAYS TRIGGER delenda_7a7dc233022086e3_update;


CREATE TRIGGER delenda_7a7dc233022086e3_write AFTER INSERT ON public.under_integer REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_7a7dc233022086e3();

ALTER TABLE public.under_integer ENABLE ALWAYS TRIGGER delenda_7a7dc233022086e3_write;


CREATE TRIGGER delenda_7ab5f149d3134079_update AFTER UPDATE ON public.under_citext REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_7ab5f149d3134079();

ALTER TABLE public.under_citext ENABLE ALWAYS TRIGGER delenda_7ab5f149d3134079_update;


CREATE TRIGGER delenda_7ab5f149d3134079_write AFTER INSERT ON public.under_citext REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_7ab5f149d3134079();

ALTER TABLE public.under_citext ENABLE ALWAYS TRIGGER delenda_7ab5f149d3134079_write;


CREATE TRIGGER delenda_93f8a80ce24d25c4_update AFTER UPDATE ON public.visits REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_93f8a80ce24d25c4();

ALTER TABLE public.visits ENABLE ALWAYS TRIGGER delenda_93f8a80ce24d25c4_update;


CREATE TRIGGER delenda_93f8a80ce24d25c4_write AFTER INSERT ON public.visits REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_93f8a80ce24d25c4();

ALTER TABLE public.visits ENABLE ALWAYS TRIGGER delenda_93f8a80ce24d25c4_write;


CREATE TRIGGER delenda_947c3340292dbb67_update AFTER UPDATE ON public.agent_sessions REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_947c3340292dbb67();

ALTER TABLE public.agent_sessions ENABLE ALWAYS TRIGGER delenda_947c3340292dbb67_update;


CREATE TRIGGER delenda_947c3340292dbb67_write AFTER INSERT ON public.agent_sessions REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_947c3340292dbb67();

ALTER TABLE public.agent_sessions ENABLE ALWAYS TRIGGER delenda_947c3340292dbb67_write;


CREATE TRIGGER delenda_a2b8bb373b5d25fc_update AFTER UPDATE ON public.under_numeric REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_a2b8bb373b5d25fc();

ALTER TABLE public.under_numeric ENABLE ALWAYS TRIGGER delenda_a2b8bb373b5d25fc_update;


CREATE TRIGGER delenda_a2b8bb373b5d25fc_write AFTER INSERT ON public.under_numeric REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_a2b8bb373b5d25fc();

ALTER TABLE public.under_numeric ENABLE ALWAYS TRIGGER delenda_a2b8bb373b5d25fc_write;


CREATE TRIGGER delenda_a5cf1cdc235d48b4_update AFTER UPDATE ON public.by_uuid REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_a5cf1cdc235d48b4();

ALTER TABLE public.by_uuid ENABLE ALWAYS TRIGGER delenda_a5cf1cdc235d48b4_update;


CREATE TRIGGER delenda_a5cf1cdc235d48b4_write AFTER INSERT ON public.by_uuid REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_a5cf1cdc235d48b4();

ALTER TABLE public.by_uuid ENABLE ALWAYS TRIGGER delenda_a5cf1cdc235d48b4_write;


CREATE TRIGGER delenda_bb8a4eadde43dbe7_update AFTER UPDATE ON public.by_citext REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_bb8a4eadde43dbe7();

ALTER TABLE public.by_citext ENABLE ALWAYS TRIGGER delenda_bb8a4eadde43dbe7_update;


CREATE TRIGGER delenda_bb8a4eadde43dbe7_write AFTER INSERT ON public.by_citext REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_bb8a4eadde43dbe7();

ALTER TABLE public.by_citext ENABLE ALWAYS TRIGGER delenda_bb8a4eadde43dbe7_write;


CREATE TRIGGER delenda_cb0f1ecd303d9cd7_update AFTER UPDATE ON public.under_enum REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_cb0f1ecd303d9cd7();

ALTER TABLE public.under_enum ENABLE ALWAYS TRIGGER delenda_cb0f1ecd303d9cd7_update;


CREATE TRIGGER delenda_cb0f1ecd303d9cd7_write AFTER INSERT ON public.under_enum REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_cb0f1ecd303d9cd7();

ALTER TABLE public.under_enum ENABLE ALWAYS TRIGGER delenda_cb0f1ecd303d9cd7_write;


CREATE TRIGGER delenda_d4cf10fd04c7efb4_update AFTER UPDATE ON public.agent_messages REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_d4cf10fd04c7efb4();

ALTER TABLE public.agent_messages ENABLE ALWAYS TRIGGER delenda_d4cf10fd04c7efb4_update;


CREATE TRIGGER delenda_d4cf10fd04c7efb4_write AFTER INSERT ON public.agent_messages REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_d4cf10fd04c7efb4();

ALTER TABLE public.agent_messages ENABLE ALWAYS TRIGGER delenda_d4cf10fd04c7efb4_write;


CREATE TRIGGER delenda_dd1e9ec834d82251_update AFTER UPDATE ON public.by_bigint REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_dd1e9ec834d82251();

ALTER TABLE public.by_bigint ENABLE ALWAYS TRIGGER delenda_dd1e9ec834d82251_update;


CREATE TRIGGER delenda_dd1e9ec834d82251_write AFTER INSERT ON public.by_bigint REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_dd1e9ec834d82251();

ALTER TABLE public.by_bigint ENABLE ALWAYS TRIGGER delenda_dd1e9ec834d82251_write;


CREATE TRIGGER delenda_e1f07b8cad4bd389_update AFTER UPDATE ON public.under_char REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_e1f07b8cad4bd389();

ALTER TABLE public.under_char ENABLE ALWAYS TRIGGER delenda_e1f07b8cad4bd389_update;


CREATE TRIGGER delenda_e1f07b8cad4bd389_write AFTER INSERT ON public.under_char REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_e1f07b8cad4bd389();

ALTER TABLE public.under_char ENABLE ALWAYS TRIGGER delenda_e1f07b8cad4bd389_write;


CREATE TRIGGER delenda_ec6cf07eee684427_update AFTER UPDATE ON public.under_visit REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_ec6cf07eee684427();

ALTER TABLE public.under_visit ENABLE ALWAYS TRIGGER delenda_ec6cf07eee684427_update;


CREATE TRIGGER delenda_ec6cf07eee684427_write AFTER INSERT ON public.under_visit REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_ec6cf07eee684427();

ALTER TABLE public.under_visit ENABLE ALWAYS TRIGGER delenda_ec6cf07eee684427_write;


CREATE TRIGGER delenda_ed82e0be96f25ec9_update AFTER UPDATE ON public.by_json_number REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_ed82e0be96f25ec9();

ALTER TABLE public.by_json_number ENABLE ALWAYS TRIGGER delenda_ed82e0be96f25ec9_update;


CREATE TRIGGER delenda_ed82e0be96f25ec9_write AFTER INSERT ON public.by_json_number REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_ed82e0be96f25ec9();

ALTER TABLE public.by_json_number ENABLE ALWAYS TRIGGER delenda_ed82e0be96f25ec9_write;


CREATE TRIGGER delenda_eeac504bcb4007ff_update AFTER UPDATE ON public.by_char REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_eeac504bcb4007ff();

ALTER TABLE public.by_char ENABLE ALWAYS TRIGGER delenda_eeac504bcb4007ff_update;


CREATE TRIGGER delenda_eeac504bcb4007ff_write AFTER INSERT ON public.by_char REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_eeac504bcb4007ff();

ALTER TABLE public.by_char ENABLE ALWAYS TRIGGER delenda_eeac504bcb4007ff_write;


CREATE TRIGGER delenda_f2e3c516fd08d628_update AFTER UPDATE ON public.collated_child REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_f2e3c516fd08d628();

ALTER TABLE public.collated_child ENABLE ALWAYS TRIGGER delenda_f2e3c516fd08d628_update;


CREATE TRIGGER delenda_f2e3c516fd08d628_write AFTER INSERT ON public.collated_child REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION delenda_guard.guard_f2e3c516fd08d628();

ALTER TABLE public.collated_child ENABLE ALWAYS TRIGGER delenda_f2e3c516fd08d628_write;


REVOKE ALL ON FUNCTION delenda_guard.announce_another(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.lock_entry(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.announce(space text, member text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.constant_secret() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.fence_key(secret bytea, name text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.key_of(name text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.covering(tenant text, member text, thread text) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.first_bytes(key bytea) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_148ca60acf298481() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_1e118d45f576f1c2() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_2be89895d244fe01() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_31d022006917cb4c() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_3475653113c14568() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_52d89c6bbde1ce41() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_5b166b9a82a6f5a3() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_5efbebaf35e0691f() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_6257ff08fa38f9e6() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_6e37a1369bc4a3bf() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_7295a0585a9567cb() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_7a7dc233022086e3() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_7ab5f149d3134079() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_93f8a80ce24d25c4() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_947c3340292dbb67() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_a2b8bb373b5d25fc() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_a5cf1cdc235d48b4() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_bb8a4eadde43dbe7() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_cb0f1ecd303d9cd7() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_d4cf10fd04c7efb4() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_dd1e9ec834d82251() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_e1f07b8cad4bd389() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_ec6cf07eee684427() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_ed82e0be96f25ec9() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_eeac504bcb4007ff() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.guard_f2e3c516fd08d628() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.is_fenced(keys bytea[]) FROM PUBLIC;


REVOKE ALL ON PROCEDURE delenda_guard.make_slots() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.refuse() FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.retire(name text, keys bytea[], must_commit boolean) FROM PUBLIC;


REVOKE ALL ON FUNCTION delenda_guard.was_refused(name text) FROM PUBLIC;


--
-- PostgreSQL database dump complete
--
