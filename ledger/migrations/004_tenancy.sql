-- Row-level security by tenant. It binds every role but the ledger's owner, as which Delenda runs.

CREATE TABLE delenda.application_roles (
    role_name text PRIMARY KEY,
    -- NULL: each connection names its tenant in the setting delenda.tenant_key.
    tenant_key text
);
ALTER TABLE delenda.application_roles ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_roles ON delenda.application_roles FOR SELECT USING (
    EXISTS (SELECT FROM pg_roles WHERE rolname = role_name AND pg_has_role(oid, 'USAGE'))
);

-- The path of the tenant that the caller may see. A role's binding outranks the setting, and
-- a role that has inherited two bindings sees nothing.
CREATE FUNCTION delenda.visible_path() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT CASE count(DISTINCT tenant_key)
        WHEN 0 THEN current_setting('delenda.tenant_key', true)
        WHEN 1 THEN min(tenant_key)
    END || '/'
    FROM delenda.application_roles
);

DO $$
DECLARE
    name text;
    rule text;
BEGIN
    FOR name, rule IN
        SELECT unnest(ARRAY['requests', 'generations', 'holds', 'leases', 'memory_scopes']),
               'starts_with(path, (SELECT delenda.visible_path()))'
        UNION ALL
        SELECT unnest(ARRAY['receipts', 'notes']),
               'EXISTS (SELECT FROM delenda.requests r WHERE r.id = request_id)'
        UNION ALL
        SELECT 'events',
               'EXISTS (SELECT FROM delenda.requests r WHERE r.id = request_id)'
               ' OR EXISTS (SELECT FROM delenda.holds h WHERE h.id = hold_id)'
        UNION ALL
        SELECT 'memory_' || unnest(ARRAY[
                   'closed_epochs', 'records', 'transitions', 'tombstones', 'purges', 'payloads',
                   'vectors', 'citations', 'relations', 'sources', 'jobs', 'aliases', 'captured'
               ]),
               'EXISTS (SELECT FROM delenda.memory_scopes s WHERE s.id = scope)'
    LOOP
        EXECUTE format('ALTER TABLE delenda.%I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY own_tenant ON delenda.%I USING (%s)', name, rule);
    END LOOP;
END $$;

-- Let an existing role read one tenant's rows, in every table that has the policy.
CREATE FUNCTION delenda.grant_application_role(role_name text, tenant_key text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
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

REVOKE ALL ON FUNCTION delenda.grant_application_role FROM PUBLIC;
