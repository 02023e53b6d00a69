-- Projects have members. A task's owner is only who is to do it, and IP addresses have a table.
CREATE TABLE users (id int PRIMARY KEY, username text);
CREATE TABLE integrations (user_id int PRIMARY KEY REFERENCES users, wiki_username text);
CREATE TABLE newsletter (email text, topic text);
CREATE TABLE projects (id int PRIMARY KEY, owner_id int, name text);
CREATE TABLE project_users (project_id int NOT NULL REFERENCES projects, user_id int NOT NULL REFERENCES users);
CREATE TABLE filters (project_id int NOT NULL, user_id int NOT NULL, name text);
CREATE TABLE lanes (id int PRIMARY KEY, project_id int NOT NULL REFERENCES projects, name text);
CREATE TABLE lane_limits (lane_id int NOT NULL REFERENCES lanes, project_id int NOT NULL REFERENCES projects, name text);
CREATE TABLE tasks (id int PRIMARY KEY, project_id int NOT NULL REFERENCES projects, owner_id int, creator_id int, title text);
CREATE TABLE subtasks (task_id int NOT NULL REFERENCES tasks, user_id int, title text);
CREATE TABLE task_files (task_id int NOT NULL REFERENCES tasks, user_id int NOT NULL, name text);
CREATE TABLE ip_addresses (id int PRIMARY KEY, address text);
CREATE TABLE user_events (user_id int NOT NULL REFERENCES users, ip_address_id int REFERENCES ip_addresses);

INSERT INTO users VALUES (1, 'gone-ann'), (2, 'stay-bob');
INSERT INTO integrations VALUES (1, 'family@example.test');
INSERT INTO newsletter VALUES ('family@example.test', 'stay-topic');
INSERT INTO projects VALUES (1, 1, 'stay-team-project'), (2, 1, 'gone-project'), (3, 2, 'stay-his-project');
INSERT INTO project_users VALUES (1, 1), (1, 2), (2, 1), (3, 2);
INSERT INTO filters VALUES (1, 1, 'gone-filter'), (1, 2, 'stay-filter');
INSERT INTO lanes VALUES (1, 1, 'stay-lane'), (2, 2, 'gone-lane');
INSERT INTO lane_limits VALUES (1, 1, 'stay-limit'), (2, 2, 'gone-limit');
INSERT INTO tasks VALUES (1, 1, 1, 2, 'stay-task-for-her'), (2, 2, 1, 1, 'gone-task'), (3, 3, 0, 2, 'stay-unassigned'), (4, 1, 2, 2, 'stay-task');
INSERT INTO subtasks VALUES (4, 1, 'stay-subtask-for-her'), (2, 1, 'gone-subtask'), (4, 2, 'stay-subtask');
INSERT INTO task_files VALUES (4, 1, 'stay-her-file'), (2, 1, 'gone-file');
INSERT INTO ip_addresses VALUES (1, 'gone-ip'), (2, 'stay-ip-of-both');
INSERT INTO user_events VALUES (1, 1), (1, 2), (2, 2);
