-- No foreign keys, and names that run together.
CREATE TABLE users (id varchar(26) PRIMARY KEY, username varchar(64) UNIQUE, email varchar(128) UNIQUE, firstname varchar(64), password varchar(128));
CREATE TABLE channels (id varchar(26) PRIMARY KEY, creatorid varchar(26), displayname varchar(64));
CREATE TABLE channelmembers (channelid varchar(26), userid varchar(26), notifyprops jsonb, PRIMARY KEY (channelid, userid));
CREATE TABLE posts (id varchar(26) PRIMARY KEY, userid varchar(26), channelid varchar(26), message text);
CREATE TABLE fileinfo (id varchar(26) PRIMARY KEY, creatorid varchar(26), postid varchar(26), name varchar(256));
CREATE TABLE reactions (userid varchar(26), postid varchar(26), emojiname varchar(64), PRIMARY KEY (postid, userid, emojiname));
CREATE TABLE conversations (id int PRIMARY KEY, userid varchar(26) NOT NULL, title text);
CREATE TABLE messages (conversationid int NOT NULL, userid varchar(26), content text);
CREATE TABLE audits (userid varchar(26), action text, extrainfo text, ipaddress text);
CREATE TABLE loginattempts (username text, agent text);
CREATE TABLE tokens (token varchar(64) PRIMARY KEY, type text, extra text);
CREATE TABLE session (sid text PRIMARY KEY, sess json);
CREATE TABLE imports (id int PRIMARY KEY, slack_user_id text, note text);

INSERT INTO users VALUES ('1', 'gone-username', 'gone-ann@example.test', 'gone-name', 'x'), ('2', 'stay-username', 'stay-bob@example.test', 'stay-name', 'y');
INSERT INTO channels VALUES ('c', '1', 'stay-channel');
INSERT INTO channelmembers VALUES ('c', '1', '{"a": "gone-setting"}'), ('c', '2', '{"a": "stay-setting"}');
INSERT INTO posts VALUES ('a', '1', 'c', 'gone-post'), ('b', '2', 'c', 'stay-post for gone-ann@example.test');
INSERT INTO fileinfo VALUES ('a', '1', 'a', 'gone-file'), ('b', '2', 'b', 'stay-file');
INSERT INTO reactions VALUES ('2', 'a', 'stay-emoji'), ('1', 'b', 'gone-emoji');
INSERT INTO conversations VALUES (1, '2', 'stay-conversation'), (2, '1', 'gone-conversation');
INSERT INTO messages VALUES (2, '1', 'gone-question'), (2, NULL, 'gone-answer'), (1, '2', 'stay-question'), (1, NULL, 'stay-answer');
INSERT INTO audits VALUES ('1', 'stay-action', 'as gone-ann@example.test', 'gone-ip'), ('2', 'login', NULL, 'stay-ip');
INSERT INTO loginattempts VALUES ('gone-username', 'gone-browser'), ('stay-username', 'stay-browser');
INSERT INTO tokens VALUES ('stay-token', 'verify', '{"Email": "gone-ann@example.test"}');
INSERT INTO session VALUES ('gone-sid', '{"passport": {"user": "1"}}'), ('stay-sid', '{"passport": {"user": "2"}}');
INSERT INTO imports VALUES (1, 'U024', 'stay-import');
