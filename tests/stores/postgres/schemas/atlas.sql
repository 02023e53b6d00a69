-- People add to one common work, moderate each other, and upload what is theirs alone.
CREATE TABLE users (id int PRIMARY KEY, name text NOT NULL, display_name text, email text, uri text NOT NULL UNIQUE);
CREATE TABLE schema_migrations (version text PRIMARY KEY);
CREATE TABLE edits (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users);
CREATE TABLE places (id int PRIMARY KEY, edit_id int NOT NULL REFERENCES edits, caption text);
CREATE TABLE routes (id int PRIMARY KEY, edit_id int NOT NULL REFERENCES edits, caption text);
CREATE TABLE route_stops (route_id int NOT NULL REFERENCES routes, place_id int NOT NULL REFERENCES places);
CREATE TABLE sketches (sketch_id int, version int, user_id int NOT NULL REFERENCES users, PRIMARY KEY (sketch_id, version));
CREATE TABLE sketch_lines (sketch_id int NOT NULL, version int NOT NULL, line text, FOREIGN KEY (sketch_id, version) REFERENCES sketches);
CREATE TABLE user_blocks (user_id int NOT NULL REFERENCES users, creator_id int NOT NULL REFERENCES users, lifter_id int REFERENCES users, reason text);
CREATE TABLE track_files (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, name text);
CREATE TABLE waypoints (track_id int NOT NULL REFERENCES track_files, position text);
CREATE TABLE pins (id int PRIMARY KEY, user_id int REFERENCES users, description text);
CREATE TABLE pin_comments (pin_id int NOT NULL REFERENCES pins, author_id int REFERENCES users, body text);
CREATE TABLE issues (id int PRIMARY KEY, reportable_type text NOT NULL, reportable_id int NOT NULL);
CREATE TABLE reports (issue_id int NOT NULL REFERENCES issues, user_id int NOT NULL REFERENCES users, details text);
CREATE TABLE sent_activities (id int PRIMARY KEY, actor_uri text, data json);

INSERT INTO users VALUES
    (1, 'gone-ann_1990', 'gone-name', 'gone-ann@example.test', 'https://example.test/u/gone-ann_1990'),
    (2, 'stay-bob_1990', 'stay-name', 'stay-bob@example.test', 'https://example.test/u/stay-bob_1990');
INSERT INTO edits VALUES (1, 1), (2, 2), (3, 1);
INSERT INTO places VALUES (1, 1, 'stay-her-place'), (2, 2, 'stay-his-place');
INSERT INTO routes VALUES (1, 2, 'stay-his-route'), (2, 3, 'stay-her-route');
INSERT INTO route_stops VALUES (1, 1), (1, 2), (2, 1);
INSERT INTO sketches VALUES (1, 1, 1), (2, 1, 2);
INSERT INTO sketch_lines VALUES (1, 1, 'gone-line'), (2, 1, 'stay-line');
INSERT INTO user_blocks VALUES (2, 2, 1, 'stay-block-she-lifted'), (1, 2, NULL, 'gone-block');
INSERT INTO track_files VALUES (1, 1, 'gone-track'), (2, 2, 'stay-track');
INSERT INTO waypoints VALUES (1, 'gone-position'), (2, 'stay-position');
INSERT INTO pins VALUES (1, 1, 'gone-pin'), (2, 2, 'stay-pin');
INSERT INTO pin_comments VALUES (1, 2, 'stay-thanks @gone-ann_1990@example.test');
INSERT INTO issues VALUES (1, 'Pin', 1), (2, 'Pin', 2);
INSERT INTO reports VALUES (1, 2, 'stay-complaint'), (2, 1, 'gone-complaint');
INSERT INTO sent_activities SELECT id, uri, json_build_object('text', display_name || '-sent') FROM users;
