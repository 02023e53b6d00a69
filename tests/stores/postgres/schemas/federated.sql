-- What a person signs in with is in one table, and their public half in another.
CREATE TABLE person (id int PRIMARY KEY, name text NOT NULL UNIQUE, display_name text, bio text);
CREATE TABLE local_user (id int PRIMARY KEY, person_id int NOT NULL UNIQUE REFERENCES person ON DELETE CASCADE, email text UNIQUE, password_encrypted text NOT NULL);
CREATE TABLE login_token (token text PRIMARY KEY, user_id int NOT NULL REFERENCES local_user ON DELETE CASCADE);
CREATE TABLE community (id int PRIMARY KEY, title text NOT NULL);
CREATE TABLE community_moderator (community_id int NOT NULL REFERENCES community, person_id int NOT NULL REFERENCES person);
CREATE TABLE post (id int PRIMARY KEY, creator_id int NOT NULL REFERENCES person ON DELETE CASCADE, community_id int NOT NULL REFERENCES community, name varchar(200) NOT NULL, body text);
CREATE TABLE comment (id int PRIMARY KEY, creator_id int NOT NULL REFERENCES person ON DELETE CASCADE, post_id int NOT NULL REFERENCES post ON DELETE CASCADE, content text NOT NULL);
CREATE TABLE person_block (person_id int NOT NULL REFERENCES person, target_id int NOT NULL REFERENCES person);
CREATE TABLE private_message (id int PRIMARY KEY, creator_id int NOT NULL REFERENCES person ON DELETE CASCADE, recipient_id int NOT NULL REFERENCES person ON DELETE CASCADE, content text NOT NULL);
CREATE TABLE warning (id int PRIMARY KEY, mod_person_id int NOT NULL REFERENCES person ON DELETE CASCADE, other_person_id int NOT NULL REFERENCES person ON DELETE CASCADE, reason text);
CREATE MATERIALIZED VIEW authors AS SELECT display_name FROM person;

INSERT INTO person VALUES (2, 'gone-handle', 'gone-name', 'gone-bio'), (1, 'stay-handle', 'stay-name', NULL);
INSERT INTO local_user VALUES (1, 2, 'gone-ann@example.test', 'gone-hash'), (2, 1, 'stay-bob@example.test', 'stay-hash');
INSERT INTO login_token VALUES ('gone-token', 1), ('stay-token', 2);
INSERT INTO community VALUES (1, 'stay-community');
INSERT INTO community_moderator VALUES (1, 1), (1, 2);
INSERT INTO post VALUES (1, 2, 1, 'gone-title', 'gone-body'), (2, 1, 1, 'stay-title', NULL);
INSERT INTO comment VALUES (1, 1, 1, 'stay-comment'), (2, 2, 2, 'gone-comment');
INSERT INTO person_block VALUES (1, 2);
INSERT INTO private_message VALUES (1, 2, 1, 'gone-message'), (2, 1, 2, 'stay-message');
INSERT INTO warning VALUES (1, 2, 1, 'stay-warning'), (2, 1, 2, 'gone-warning');
REFRESH MATERIALIZED VIEW authors;
