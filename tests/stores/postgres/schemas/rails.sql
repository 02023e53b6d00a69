-- Rails' conventions: polymorphic pairs, PaperTrail, Audited, Active Storage, and few foreign keys.
CREATE TABLE accounts (id bigint PRIMARY KEY, name varchar NOT NULL, support_email varchar);
CREATE TABLE users (
    id bigint PRIMARY KEY, email varchar NOT NULL DEFAULT '' UNIQUE, name varchar,
    encrypted_password varchar NOT NULL DEFAULT '', last_sign_in_ip inet, date_of_birth date,
    role varchar NOT NULL CHECK (role IN ('agent', 'admin')), invited_by_type varchar, invited_by_id bigint);
CREATE TABLE account_users (id bigint PRIMARY KEY, account_id bigint, user_id bigint, inviter_id bigint, title varchar);
CREATE TABLE tickets (
    id bigint PRIMARY KEY, account_id bigint NOT NULL, author_id bigint NOT NULL, assignee_id bigint,
    subject varchar, description text);
CREATE TABLE articles (id bigint PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, title varchar NOT NULL, body text);
CREATE TABLE comments (id bigint PRIMARY KEY, commentable_type varchar NOT NULL, commentable_id bigint NOT NULL, user_id bigint, body text);
CREATE TABLE access_tokens (id bigint PRIMARY KEY, owner_type varchar, owner_id bigint, token varchar);
CREATE TABLE bots (id bigint PRIMARY KEY, name varchar);
CREATE TABLE notifications (id bigint PRIMARY KEY, recipient_type varchar NOT NULL, recipient_id bigint NOT NULL, actor_id bigint, title text);
CREATE TABLE versions (id bigint PRIMARY KEY, item_type varchar NOT NULL, item_id bigint NOT NULL, event varchar NOT NULL, whodunnit varchar, object text);
CREATE TABLE audits (
    id bigint PRIMARY KEY, auditable_type varchar, auditable_id bigint, user_type varchar, user_id bigint,
    username varchar, audited_changes jsonb, remote_address varchar);
CREATE TABLE active_storage_blobs (id bigint PRIMARY KEY, key varchar NOT NULL UNIQUE, filename varchar NOT NULL);
CREATE TABLE active_storage_attachments (
    id bigint PRIMARY KEY, name varchar NOT NULL, record_type varchar NOT NULL, record_id bigint NOT NULL,
    blob_id bigint NOT NULL REFERENCES active_storage_blobs);
CREATE TABLE active_storage_variant_records (
    id bigint PRIMARY KEY, blob_id bigint NOT NULL REFERENCES active_storage_blobs, variation_digest varchar NOT NULL);
CREATE TABLE delayed_jobs (id bigint PRIMARY KEY, handler text NOT NULL, locked_by varchar);

INSERT INTO accounts VALUES (1, 'stay-account', 'stay-support@example.test');
INSERT INTO users VALUES
    (1, 'gone-ann@example.test', 'gone-name', 'gone-hash', '192.0.2.1', '1990-02-03', 'agent', NULL, NULL),
    (2, 'stay-bob@example.test', 'stay-name', 'stay-hash', '192.0.2.2', NULL, 'admin', 'User', 1);
INSERT INTO account_users VALUES (1, 1, 2, 1, 'stay-title'), (2, 1, 1, NULL, 'gone-title');
INSERT INTO tickets VALUES (1, 1, 1, 2, 'stay-her-ticket', NULL), (2, 1, 2, 1, 'stay-his-ticket', 'Ask gone-ann@example.test');
INSERT INTO articles VALUES (1, 2, 'stay-article', NULL), (2, 1, 'gone-article', 'gone-body');
INSERT INTO comments VALUES (1, 'Article', 2, 2, 'stay-answer'), (2, 'Article', 1, 1, 'gone-comment'), (3, 'Ticket', 2, 2, 'stay-comment');
INSERT INTO bots VALUES (1, 'stay-bot');
INSERT INTO access_tokens VALUES (1, 'User', 1, 'gone-token'), (2, 'Bot', 1, 'stay-bot-token'), (3, 'User', 2, 'stay-token');
INSERT INTO notifications VALUES (1, 'User', 1, 2, 'gone-notice'), (2, 'User', 2, 1, 'stay-notice');
INSERT INTO versions VALUES
    (1, 'User', 1, 'update', '2', 'name: gone-old-name'), (2, 'User', 2, 'update', '1', 'name: stay-old-name'),
    (3, 'Article', 2, 'update', '2', 'gone-draft'), (4, 'Article', 1, 'update', '1', 'stay-draft'),
    (5, 'Ticket', 1, 'update', '1', 'stay-ticket-version');
INSERT INTO audits VALUES
    (1, 'Ticket', 1, 'User', 1, 'gone-username', '{"subject": "stay-change"}', 'gone-address'),
    (2, 'User', 1, 'User', 2, NULL, '{"name": "gone-change"}', NULL);
INSERT INTO active_storage_blobs VALUES (1, 'a', 'gone-avatar'), (2, 'b', 'stay-avatar'), (3, 'c', 'gone-picture'), (4, 'd', 'stay-both-use');
INSERT INTO active_storage_attachments VALUES
    (1, 'avatar', 'User', 1, 1), (2, 'avatar', 'User', 2, 2), (3, 'cover', 'Article', 2, 3),
    (4, 'logo', 'Article', 2, 4), (5, 'logo', 'Account', 1, 4);
INSERT INTO active_storage_variant_records VALUES (1, 1, 'gone-variant'), (2, 2, 'stay-variant');
INSERT INTO delayed_jobs VALUES (1, 'stay-job to: gone-ann@example.test', 'host:a pid:1');
