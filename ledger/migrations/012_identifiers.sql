-- An identifier, such as an email, can pass to someone else. So its value is kept, sealed, only
-- while a request is open or a hold is in force. Its keyed hash, its "key", is kept for good.
-- A guest's path has that key in the place of a user's.
ALTER TABLE delenda.requests
    ADD COLUMN sealed_identifiers bytea,
    ADD COLUMN identifier_keys text[] NOT NULL DEFAULT '{}',
    ADD CONSTRAINT identifiers_end_with_request CHECK (
        sealed_identifiers IS NULL OR state NOT IN ('completed', 'cancelled')
    ),
    DROP CONSTRAINT known_kind,
    ADD CONSTRAINT known_kind CHECK (
        kind IN ('tenant', 'user', 'thread', 'scope', 'source', 'identifier')
    ),
    DROP CONSTRAINT known_outcome,
    ADD CONSTRAINT known_outcome CHECK (outcome IN ('erased', 'not_found', 'partial'));
CREATE INDEX requests_by_identifier ON delenda.requests USING gin (identifier_keys)
WHERE identifier_keys <> '{}';

ALTER TABLE delenda.holds
    ADD COLUMN sealed_identifiers bytea,
    ADD COLUMN identifier_keys text[] NOT NULL DEFAULT '{}',
    ADD CONSTRAINT identifiers_end_with_hold CHECK (
        sealed_identifiers IS NULL OR released_at IS NULL
    );

-- Whether a hold and a request have an identifier in common, in a tenant that both may reach.
CREATE FUNCTION delenda.share_identifier(
    path text, keys text[], other text, other_keys text[], any_tenant boolean
) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN keys && other_keys AND (any_tenant OR split_part(path, '/', 1) = split_part(other, '/', 1));

-- A person in every tenant has the path */user/, which covers that user's paths in each tenant.
CREATE OR REPLACE FUNCTION delenda.covering_paths(path text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY[
    substring(path FROM '^[^/]*/'),
    substring(path FROM '^[^/]*/[^/]*/'),
    substring(path FROM '^[^/]*/[^/]*/[^/]*/'),
    '*' || substring(path FROM '^[^/*]*(/[^/]+/)')
];

-- Nothing says which tenants such a person is in, so they may be in any that is named whole.
CREATE OR REPLACE FUNCTION delenda.overlap_in_any_tenant(path text, other text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN split_part(path, '/', 2) <> '' AND split_part(other, '/', 2) <> '' AND delenda.overlap(
    substr(path, strpos(path, '/')), substr(other, strpos(other, '/'))
) OR starts_with(path, '*') AND other ~ '^[^/]*/$' OR starts_with(other, '*') AND path ~ '^[^/]*/$';

CREATE INDEX memory_scopes_by_user ON delenda.memory_scopes (split_part(path, '/', 2));
