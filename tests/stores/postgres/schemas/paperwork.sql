-- Papers in teams' folders, whose bulk is in the rows that they point to.
CREATE TABLE users (id int PRIMARY KEY, email text);
CREATE TABLE teams (id int PRIMARY KEY, name text, customer_id text);
CREATE TABLE folders (
    id int PRIMARY KEY, team_id int NOT NULL REFERENCES teams, name text,
    user_id int NOT NULL REFERENCES users ON DELETE CASCADE, parent_id int REFERENCES folders ON DELETE CASCADE);
CREATE TABLE paper_data (id int PRIMARY KEY, bytes text);
CREATE TABLE papers (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, data_id int NOT NULL UNIQUE REFERENCES paper_data);
CREATE TABLE recipients (id int PRIMARY KEY, company text);
CREATE TABLE delivery_logs (id int PRIMARY KEY, data jsonb);

INSERT INTO users VALUES (1, 'gone-ann@example.test'), (2, 'stay-bob@example.test');
INSERT INTO teams VALUES (1, 'stay-team', 'stay-cus');
INSERT INTO folders VALUES (1, 1, 'stay-her-folder', 1, NULL), (2, 1, 'stay-his-folder', 2, 1), (3, 1, 'gone-folder', 1, NULL);
INSERT INTO paper_data VALUES (1, 'stay-bytes'), (2, 'gone-bytes');
INSERT INTO papers VALUES (1, 1, 2), (2, 2, 1);
INSERT INTO recipients VALUES (1, 'stay-firm'), (2, 'stay-other-firm');
INSERT INTO delivery_logs VALUES (1, '{"recipientId": 1, "note": "stay-delivered"}');
