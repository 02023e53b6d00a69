-- Ann moderates, and is moderated. An entry is about its subject, whichever column is user_id.
CREATE TABLE users (id int PRIMARY KEY, email text);
CREATE TABLE posts (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, body text);
CREATE TABLE moderations (id int PRIMARY KEY, moderator_user_id int REFERENCES users, user_id int REFERENCES users, reason text);
CREATE TABLE mod_activities (item_type text NOT NULL, item_id int NOT NULL, token text);
CREATE TABLE mod_notes (author_id int NOT NULL REFERENCES users, user_id int NOT NULL REFERENCES users, note text);
CREATE TABLE bans (user_id int NOT NULL REFERENCES users, banned_user_id int NOT NULL REFERENCES users, reason text);
CREATE TABLE mod_actions (user_id int NOT NULL REFERENCES users, target_user_id int REFERENCES users, reason text);
CREATE TABLE moderation_comments (author_id int REFERENCES users, user_id int REFERENCES users, body text);
CREATE TABLE mod_locks (moderator_id int NOT NULL REFERENCES users, post_id int NOT NULL REFERENCES posts, at date);
CREATE TABLE warnings (user_id int NOT NULL REFERENCES users, reason text);
CREATE TABLE moderator_preferences (user_id int NOT NULL REFERENCES users, signature text);

INSERT INTO users VALUES (1, 'gone-ann@example.test'), (2, 'stay-bob@example.test');
INSERT INTO posts VALUES (1, 1, 'gone-post'), (2, 2, 'stay-post');
INSERT INTO moderations VALUES (1, 1, 2, 'stay-by-her'), (2, 2, 1, 'gone-about-her'), (3, 1, NULL, 'stay-about-nobody');
INSERT INTO mod_activities VALUES ('Moderation', 1, 'stay-activity'), ('Moderation', 2, 'gone-activity'), ('Moderation', 3, 'stay-other-activity');
INSERT INTO mod_notes VALUES (1, 2, 'stay-note'), (2, 1, 'gone-note');
INSERT INTO bans VALUES (1, 2, 'stay-ban'), (2, 1, 'gone-ban');
INSERT INTO mod_actions VALUES (1, 2, 'stay-action'), (2, 1, 'gone-action'), (1, NULL, 'stay-other-action');
INSERT INTO moderation_comments VALUES (1, 2, 'stay-remark'), (2, 1, 'gone-remark');
INSERT INTO mod_locks VALUES (1, 2, '2026-01-01');
INSERT INTO warnings VALUES (1, 'gone-warning'), (2, 'stay-warning');
INSERT INTO moderator_preferences VALUES (1, 'gone-signature');
