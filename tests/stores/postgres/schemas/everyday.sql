-- A chat with a machine, a blog with guests, a shop with staff and a help desk. Bob is the staff.
CREATE TABLE places_address (id int PRIMARY KEY, street text);
CREATE TABLE users (id int PRIMARY KEY, email text, places_address_id int);
CREATE TABLE chats (id uuid PRIMARY KEY, user_id int NOT NULL REFERENCES users, title text);
CREATE TABLE messages (id int PRIMARY KEY, chat_id uuid NOT NULL REFERENCES chats, user_id int REFERENCES users, parent_id int REFERENCES messages, role text, content text);
CREATE TABLE feedback (message_id int NOT NULL REFERENCES messages, user_id int NOT NULL REFERENCES users, comment text);
CREATE TABLE sketches (id uuid PRIMARY KEY, user_id text, share_id uuid UNIQUE, title text);
CREATE TABLE groups (user_id int, member_ids int[], name text);
CREATE TABLE posts (id int PRIMARY KEY, author_id int NOT NULL REFERENCES users, body text);
CREATE TABLE comments (post_id int NOT NULL REFERENCES posts, user_id int REFERENCES users, body text);
CREATE TABLE orders (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, places_address_id int);
CREATE TABLE shipments (order_id int NOT NULL REFERENCES orders, created_by int REFERENCES users, street text);
CREATE TABLE refunds (order_id int NOT NULL REFERENCES orders, processed_by int REFERENCES users, note text);
CREATE TABLE tickets (id int PRIMARY KEY, requester_id int REFERENCES users, subject text);
CREATE TABLE ticket_attachments (ticket_id int NOT NULL REFERENCES tickets, user_id int NOT NULL REFERENCES users, name text);

INSERT INTO places_address VALUES (1, 'gone-street'), (2, 'stay-street-of-both');
INSERT INTO users VALUES (1, 'gone-ann@example.test', 1), (2, 'stay-bob@example.test', 2);
INSERT INTO chats VALUES ('aaaaaaaa-0000-4000-8000-000000000001', 1, 'gone-chat'), ('aaaaaaaa-0000-4000-8000-000000000002', 2, 'stay-chat');
INSERT INTO messages VALUES
    (1, 'aaaaaaaa-0000-4000-8000-000000000001', 1, NULL, 'user', 'gone-question'), (2, 'aaaaaaaa-0000-4000-8000-000000000001', NULL, 1, 'assistant', 'gone-answer'),
    (3, 'aaaaaaaa-0000-4000-8000-000000000001', NULL, 2, 'tool', 'gone-result'), (4, 'aaaaaaaa-0000-4000-8000-000000000002', NULL, NULL, 'assistant', 'stay-answer');
INSERT INTO feedback VALUES (2, 1, 'gone-feedback'), (4, 2, 'stay-feedback');
INSERT INTO sketches VALUES
    ('aaaaaaaa-0000-4000-8000-000000000003', '1', 'aaaaaaaa-0000-4000-8000-000000000004', 'gone-sketch'), ('aaaaaaaa-0000-4000-8000-000000000004', 'shared-aaaaaaaa-0000-4000-8000-000000000003', NULL, 'gone-copy'),
    ('aaaaaaaa-0000-4000-8000-000000000005', '2', 'aaaaaaaa-0000-4000-8000-000000000006', 'stay-sketch'), ('aaaaaaaa-0000-4000-8000-000000000006', 'shared-aaaaaaaa-0000-4000-8000-000000000005', NULL, 'stay-copy');
INSERT INTO groups VALUES (1, '{1, 2}', 'stay-group');
INSERT INTO posts VALUES (1, 1, 'gone-post');
INSERT INTO comments VALUES (1, 1, 'gone-comment'), (1, NULL, 'stay-guests-comment');
INSERT INTO orders VALUES (1, 1, 2), (2, 2, 2);
INSERT INTO shipments VALUES (1, 2, 'gone-destination'), (2, 2, 'stay-destination');
INSERT INTO refunds VALUES (1, 2, 'gone-reason'), (2, 2, 'stay-reason');
INSERT INTO tickets VALUES (1, 1, 'stay-ticket');
INSERT INTO ticket_attachments VALUES (1, 1, 'gone-passport'), (1, 2, 'stay-manual');
