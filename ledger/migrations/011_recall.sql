-- Words in any script, text that is said again, and recall across a user's threads.

ALTER TABLE delenda.memory_payloads ADD said_again_at timestamptz;
-- Recall names the thread of a hit, so that its source can be deleted. A purge clears it.
ALTER TABLE delenda.memory_scopes ADD sealed_thread bytea, ALTER sealed_thread SET STATISTICS 0;
-- Content that was forgotten may be ingested again, beside the job that is left of it.
ALTER TABLE delenda.memory_jobs DROP CONSTRAINT memory_jobs_content_key_key;
CREATE INDEX memory_jobs_by_content ON delenda.memory_jobs (content_key);

-- A text's distinct words. Latin words are stemmed as English and Cyrillic ones as Russian, both
-- without accents. Chinese and Japanese have no spaces, so each character and each pair is a word.
CREATE FUNCTION delenda.memory_words(content text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    unspaced constant text := '[\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff]+';
    -- Pronouns, particles and question words, which are to Chinese what stop words are to English.
    particles constant text := '什么|怎么|哪里|[我你您他她它们的了是在吗呢吧啊和这那哪谁]';
BEGIN
    IF octet_length(content) = length(content) THEN
        RETURN tsvector_to_array(to_tsvector('pg_catalog.english', content));
    END IF;
    -- The breve of й makes another letter, not an accent. lower() knows only the database's locale.
    content := normalize(
        regexp_replace(normalize(content, NFKD), '[\u0300-\u0305\u0307-\u036f]|(?<![иИ])\u0306', '', 'g'),
        NFC
    );
    content := translate(
        replace(content, 'ß', 'ss'),
        'АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯØøŁłĐđı’', 'абвгдежзийклмнопрстуфхцчшщъыьэюяoollddi'''
    );
    content := regexp_replace(content, particles, ' ', 'g');
    RETURN ARRAY(
        SELECT unnest(tsvector_to_array(
            to_tsvector('pg_catalog.russian', regexp_replace(content, unspaced, ' ', 'g'))
        ))
        UNION
        SELECT word FROM regexp_matches(content, unspaced, 'g') AS found (run), LATERAL (
            SELECT letter, letter || lead(letter) OVER (ORDER BY place) AS pair
            FROM string_to_table(run[1], NULL) WITH ORDINALITY AS letters (letter, place)
        ) AS split, unnest(ARRAY[letter, pair]) AS word
        WHERE word IS NOT NULL
    );
END $$;

CREATE OR REPLACE FUNCTION delenda.memory_terms(scope bigint, content text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN string_to_array(
    scope::text || ':' || nullif(
        array_to_string(delenda.memory_words(content), chr(31) || scope::text || ':'), ''
    ),
    chr(31)
);

-- The pass lets the new terms into scopes that are fenced.
INSERT INTO delenda_guard.passes DEFAULT VALUES;
UPDATE delenda.memory_payloads SET terms = coalesce(delenda.memory_terms(scope, content), '{}')
WHERE octet_length(content) <> length(content);
DELETE FROM delenda_guard.passes WHERE transaction_id = pg_current_xact_id();

ALTER FUNCTION delenda.memory_clear RENAME TO memory_clear_rows;
CREATE FUNCTION delenda.memory_clear(scopes bigint[], reason text)
RETURNS TABLE (of_scope bigint, records bigint, sources bigint, source_refs bigint, relations bigint)
LANGUAGE plpgsql SET row_security = off SET enable_seqscan = off AS $$
BEGIN
    UPDATE delenda.memory_scopes SET sealed_thread = NULL
    WHERE id = ANY (scopes) AND sealed_thread IS NOT NULL;
    RETURN QUERY SELECT * FROM delenda.memory_clear_rows(scopes, reason);
END $$;

-- A vector can be compared only with those of its length, so one that fits none is a mistake.
CREATE FUNCTION delenda.memory_require_length(scopes bigint[], length integer) RETURNS void
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
DECLARE
    stored integer := (
        SELECT cardinality(embedding) FROM delenda.memory_vectors WHERE scope = ANY (scopes) LIMIT 1
    );
BEGIN
    IF stored <> length THEN
        PERFORM FROM delenda.memory_vectors
        WHERE scope = ANY (scopes) AND cardinality(embedding) = length LIMIT 1;
        IF NOT FOUND THEN
            RAISE SQLSTATE 'DL014' USING MESSAGE = format(
                'the embedding has %s numbers, and this memory''s have %s; use the same model',
                length, stored
            );
        END IF;
    END IF;
END $$;

-- Add records, whose vectors have `length` numbers, and keep the name of their thread.
CREATE FUNCTION delenda.memory_add(
    of_path text, expected bigint, source_keys text[], new_state text, records jsonb,
    citations jsonb, vectors jsonb, length integer, thread bytea,
    OUT in_epoch integer, OUT written_at timestamptz
) LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    IF length IS NOT NULL THEN
        PERFORM delenda.memory_require_length(
            ARRAY[(delenda.memory_enter(of_path, expected, source_keys)).id], length
        );
    END IF;
    SELECT * INTO in_epoch, written_at FROM delenda.memory_write(
        of_path, expected, source_keys, new_state, records, citations, vectors
    );
    IF thread IS NOT NULL THEN
        UPDATE delenda.memory_scopes SET sealed_thread = thread
        WHERE path = of_path AND sealed_thread IS NULL;
    END IF;
END $$;

-- Whether all that a source said is still there to be recalled, or will be.
CREATE FUNCTION delenda.memory_stands(in_scope bigint, key text) RETURNS boolean
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
    RETURN EXISTS (SELECT FROM delenda.memory_sources WHERE scope = in_scope AND source_key = key)
        AND NOT EXISTS (
            SELECT FROM delenda.memory_payloads
            WHERE delenda.memory_key(scope, source_key) = delenda.memory_key(in_scope, key)
              AND state <> 'active'
        );
END $$;

-- Queue a source for extraction. With `span_keys`, the spans captured before are left out, and any
-- further keys count as captured too. Returns no row if that leaves nothing.
--
-- Content that still stands is not stored twice: under a new ID it counts as said again. Under its
-- own ID, `on_repeat` decides: 'ignore' it as a retry, 'refresh' it if it stands, or 'store' it anew
-- if it does not.
CREATE FUNCTION delenda.memory_queue(
    of_path text, expected bigint, new_source text, new_sealed_id bytea, new_content bytea,
    new_spans jsonb, span_keys bytea[], on_repeat text, thread bytea, grace interval
) RETURNS TABLE (job delenda.memory_jobs, duplicate boolean)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    s delenda.memory_scopes := delenda.memory_enter(of_path, expected, ARRAY[new_source]);
    first text := coalesce((
        SELECT first_key FROM delenda.memory_aliases WHERE scope = s.id AND source_key = new_source
    ), new_source);
    known boolean;
BEGIN
    IF thread IS NOT NULL AND s.sealed_thread IS NULL THEN
        UPDATE delenda.memory_scopes SET sealed_thread = thread WHERE id = s.id;
    END IF;
    SELECT * INTO job FROM delenda.memory_jobs WHERE scope = s.id AND source_key = first;
    known := FOUND;
    IF known AND job.content_key <> new_content THEN
        RAISE SQLSTATE 'DL012' USING
            MESSAGE = 'this source ID already holds other content; use another source ID';
    ELSIF known AND on_repeat = 'store' AND NOT delenda.memory_stands(s.id, first) THEN
        known := false;
        DELETE FROM delenda.memory_jobs WHERE scope = s.id AND source_key = new_source;
        DELETE FROM delenda.memory_sources WHERE scope = s.id AND source_key = new_source;
    END IF;
    duplicate := known;
    IF NOT known THEN
        SELECT * INTO job FROM delenda.memory_jobs
        WHERE content_key = new_content AND delenda.memory_stands(scope, source_key);
        duplicate := FOUND;
    END IF;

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
        FROM unnest(span_keys) WITH ORDINALITY AS sent (span_key, place) JOIN fresh USING (span_key)
        WHERE place <= jsonb_array_length(new_spans);
        IF new_spans IS NULL THEN
            RETURN;
        END IF;
    END IF;
    -- An ID that is used again, after its content was forgotten, names only the new content.
    IF s.has_aliases AND NOT known THEN
        DELETE FROM delenda.memory_aliases WHERE scope = s.id AND source_key = new_source;
        DELETE FROM delenda.memory_aliases
        WHERE delenda.memory_key(scope, first_key) = delenda.memory_key(s.id, new_source);
    END IF;

    IF NOT duplicate THEN
        INSERT INTO delenda.memory_sources (scope, source_key, sealed_id, spans)
        VALUES (s.id, new_source, new_sealed_id, new_spans);
        INSERT INTO delenda.memory_jobs (
            id, scope, source_key, content_key, generation, epoch, sweep_at
        )
        VALUES (gen_random_uuid(), s.id, new_source, new_content, expected, s.epoch, now() + grace)
        RETURNING * INTO job;
    ELSIF NOT known OR on_repeat <> 'ignore' THEN
        PERFORM delenda.memory_enter(of_path, expected, ARRAY[job.source_key]);
        UPDATE delenda.memory_payloads SET said_again_at = clock_timestamp()
        WHERE delenda.memory_key(scope, source_key) = delenda.memory_key(s.id, job.source_key)
          AND span_start IS NOT NULL;
        IF NOT known THEN
            INSERT INTO delenda.memory_aliases VALUES (s.id, new_source, job.source_key);
            UPDATE delenda.memory_scopes SET has_aliases = true WHERE id = s.id;
            UPDATE delenda.memory_jobs SET alias_keys = alias_keys || new_source WHERE id = job.id;
        END IF;
    END IF;
    RETURN NEXT;
END $$;
