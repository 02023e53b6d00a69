-- Each account has a team of its own, and what lies in a team names no user.
CREATE TABLE stored_objects (id int PRIMARY KEY, digest text);
CREATE TABLE users (uid int PRIMARY KEY, email text, photo_id int REFERENCES stored_objects);
CREATE TABLE teams (id int PRIMARY KEY, is_personal bool NOT NULL, name text);
CREATE TABLE team_user_rel (team_id int NOT NULL REFERENCES teams, "userUid" int NOT NULL REFERENCES users, is_owner bool);
CREATE TABLE projects (id int PRIMARY KEY, team_id int NOT NULL REFERENCES teams, name text);
CREATE TABLE drawings (project_id int NOT NULL REFERENCES projects, created_by int REFERENCES users, name text);
CREATE TABLE invoices (team_id int NOT NULL REFERENCES teams ON DELETE CASCADE, number text);
CREATE TABLE docs (workspace_type text NOT NULL, workspace_id int NOT NULL, title text);
CREATE TABLE allowed_domains (admin_uid int NOT NULL REFERENCES users ON DELETE CASCADE, name text);

INSERT INTO stored_objects VALUES (1, 'gone-photo'), (2, 'stay-photo');
INSERT INTO users VALUES (1, 'gone-ann@example.test', 1), (2, 'stay-bob@example.test', 2);
INSERT INTO teams VALUES (1, true, 'gone-team'), (2, true, 'stay-his-team'), (3, false, 'stay-team'), (4, true, 'stay-team-he-joined');
INSERT INTO team_user_rel VALUES (1, 1, true), (2, 2, true), (3, 1, true), (3, 2, false), (4, 1, true), (4, 2, false);
INSERT INTO projects VALUES (1, 1, 'gone-project'), (2, 2, 'stay-his-project'), (3, 3, 'stay-project'), (4, 4, 'stay-joint-project');
INSERT INTO drawings VALUES (1, 1, 'gone-drawing'), (3, 1, 'stay-her-drawing'), (4, 2, 'stay-his-drawing');
INSERT INTO invoices VALUES (1, 'stay-invoice');
INSERT INTO docs VALUES ('User', 1, 'gone-doc'), ('Team', 3, 'stay-doc'), ('User', 2, 'stay-his-doc');
INSERT INTO allowed_domains VALUES (1, 'stay-domain');
