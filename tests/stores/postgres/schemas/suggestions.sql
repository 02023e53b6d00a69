-- Rows with two people's words, copies of a name or of a row, and keys that only their values show.
CREATE TABLE users (id int PRIMARY KEY, email text, name text);
CREATE TABLE ideas (id int PRIMARY KEY, user_id int REFERENCES users ON DELETE SET NULL, body text, response text, responded_by int REFERENCES users);
CREATE TABLE tasks (id int PRIMARY KEY, assignee_id int REFERENCES users, summary text);
CREATE TABLE verifications (id int PRIMARY KEY, user_id int REFERENCES users, email text, code text);
CREATE TABLE audit_logs (id int PRIMARY KEY, user_id int REFERENCES users, user_data jsonb, params jsonb);
CREATE TABLE letters (id int PRIMARY KEY, header text, greeting text);
CREATE TABLE mailings (id int PRIMARY KEY, last_user_id int, max_user_id int, title text GENERATED ALWAYS AS (CASE WHEN last_user_id > 0 THEN 'stay-position' END) STORED);
CREATE TABLE counters (id uuid PRIMARY KEY, user_id int NOT NULL REFERENCES users);
CREATE TABLE gauges (id uuid PRIMARY KEY, user_id int NOT NULL REFERENCES users);
CREATE TABLE embeds (id int PRIMARY KEY, entity_id uuid NOT NULL, slug text);
CREATE TABLE blobs (id int PRIMARY KEY, key text UNIQUE, bytes text);
CREATE TABLE profiles (user_id int PRIMARY KEY REFERENCES users, avatar_ref text NOT NULL);

INSERT INTO users VALUES (1, 'gone-ann@example.test', 'Ann gone-quill'), (2, 'stay-bob@example.test', 'Bob stay-marsh');
INSERT INTO ideas VALUES (1, 1, 'gone-idea', 'stay-response', 2);
INSERT INTO tasks VALUES (1, 1, 'stay-task for Ann gone-quill');
INSERT INTO verifications VALUES (1, NULL, 'gone-ann@example.test', 'gone-code'), (2, 2, 'stay-bob@example.test', 'stay-code');
INSERT INTO audit_logs VALUES
    (1, 1, '{"handle": "gone-handle"}', '{}'),
    (2, 2, '{"handle": "stay-handle"}', '{"team": {"name": "stay-added-her"}, "user": {"id": 1, "name": "Ann gone-quill"}}');
INSERT INTO letters VALUES (1, 'To: gone-ann@example.test', 'stay-dear Ann gone-quill');
INSERT INTO mailings VALUES (1, 1, 2);
INSERT INTO counters VALUES (md5('a')::uuid, 1), (md5('b')::uuid, 2);
INSERT INTO gauges VALUES (md5('c')::uuid, 1);
INSERT INTO embeds VALUES (1, md5('a')::uuid, 'gone-counter'), (2, md5('b')::uuid, 'stay-counter'), (3, md5('c')::uuid, 'gone-gauge');
INSERT INTO blobs VALUES (1, 'avatars/1.png', 'gone-picture'), (2, 'avatars/2.png', 'stay-picture');
INSERT INTO profiles VALUES (1, 'avatars/1.png'), (2, 'avatars/2.png');
