-- For a table whose rows may arrive before their parent's first row, as LangGraph's do. If that
-- first row is refused, its key must be refused too; but the refusal rolls back whatever would
-- record it. Sequences do not roll back, so a few of them remember the latest refused keys.

-- A slot is two sequences: the key's hash with the minute, and the start of the fence's key.
CREATE PROCEDURE delenda_guard.make_slots() LANGUAGE plpgsql AS $$
BEGIN
    IF to_regclass('delenda_guard.refused_key_1') IS NULL THEN
        FOR slot IN 1..32 LOOP
            EXECUTE format(
                'CREATE SEQUENCE delenda_guard.refused_key_%1$s MINVALUE %2$s;'
                'CREATE SEQUENCE delenda_guard.refused_by_%1$s MINVALUE %2$s',
                slot, '-9223372036854775808');
        END LOOP;
    END IF;
END $$;

CREATE FUNCTION delenda_guard.first_bytes(key bytea) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ('x' || encode(substr(key, 1, 8), 'hex'))::bit(64)::bigint;

-- Whether this key's first row was lately refused, by a fence that still stands.
CREATE FUNCTION delenda_guard.was_refused(name text) RETURNS boolean
LANGUAGE plpgsql VOLATILE AS $$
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

-- Extend the fences among `keys` to the key `name`. False: a slot holds it, so go on and refuse
-- the write. True: it took a fence of its own, so the transaction must commit. That is needed
-- when the caller has rows to remove, or when every slot is less than an hour old.
CREATE FUNCTION delenda_guard.retire(name text, keys bytea[], must_commit boolean) RETURNS boolean
LANGUAGE plpgsql VOLATILE AS $$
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

REVOKE ALL ON PROCEDURE delenda_guard.make_slots FROM PUBLIC;
REVOKE ALL ON FUNCTION delenda_guard.first_bytes, delenda_guard.was_refused, delenda_guard.retire
    FROM PUBLIC;
