-- The shape of Supabase Auth's and Storage's tables, cut down to what a deletion meets.
CREATE SCHEMA auth;
CREATE SCHEMA storage;
CREATE TABLE auth.users (
    id uuid PRIMARY KEY, role varchar(255), email varchar(255), phone text UNIQUE, encrypted_password varchar(255),
    recovery_token varchar(255), email_change varchar(255), raw_user_meta_data jsonb, banned_until timestamptz);
CREATE TABLE auth.identities (
    user_id uuid NOT NULL REFERENCES auth.users ON DELETE CASCADE, identity_data jsonb NOT NULL,
    email text GENERATED ALWAYS AS (lower(identity_data ->> 'email')) STORED);
CREATE TABLE auth.refresh_tokens (id bigserial PRIMARY KEY, user_id varchar(255), token varchar(255));
CREATE TABLE auth.audit_log_entries (payload json, ip_address varchar(64) NOT NULL DEFAULT '');
CREATE TABLE storage.objects (id int PRIMARY KEY, name text, owner uuid, owner_id text);
CREATE TABLE profiles (id uuid PRIMARY KEY REFERENCES auth.users ON DELETE CASCADE, username text UNIQUE CHECK (char_length(username) >= 3));
CREATE TABLE channels (id int PRIMARY KEY, slug text, created_by uuid NOT NULL REFERENCES profiles);

INSERT INTO auth.users VALUES
    ('aaaaaaaa-0000-4000-8000-000000000001', 'authenticated', 'gone-ann@example.test', NULL, 'gone-hash', 'gone-recovery', '', '{"name": "gone-name"}', NULL),
    ('aaaaaaaa-0000-4000-8000-000000000002', 'authenticated', 'stay-bob@example.test', NULL, 'stay-hash', '', '', '{}', NULL);
INSERT INTO auth.identities SELECT id, jsonb_build_object('email', email) FROM auth.users;
INSERT INTO auth.refresh_tokens (user_id, token) SELECT id, left(email, 5) || 'refresh' FROM auth.users;
INSERT INTO profiles SELECT id, left(email, 5) || 'username' FROM auth.users;
INSERT INTO channels VALUES (1, 'stay-channel', 'aaaaaaaa-0000-4000-8000-000000000001');
INSERT INTO storage.objects VALUES (1, 'stay-file', 'aaaaaaaa-0000-4000-8000-000000000002', NULL);
