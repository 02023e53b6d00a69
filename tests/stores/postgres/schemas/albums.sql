-- Albums have members, a team has equipment, guests leave an address, and prints are sold.
CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE);
CREATE TABLE albums (id int PRIMARY KEY, owner_id int NOT NULL REFERENCES users ON DELETE CASCADE, name text,
                     parent_id int REFERENCES albums ON DELETE CASCADE);
CREATE TABLE album_members (album_id int NOT NULL REFERENCES albums ON DELETE CASCADE, user_id int REFERENCES users, note text);
CREATE TABLE prints (id int PRIMARY KEY, album_id int NOT NULL REFERENCES albums ON DELETE CASCADE, created_by int REFERENCES users, caption text);
CREATE TABLE crops (print_id int NOT NULL REFERENCES prints ON DELETE CASCADE, user_id int NOT NULL REFERENCES users, name text);
CREATE TABLE teams (id int PRIMARY KEY);
CREATE TABLE printers (team_id int NOT NULL REFERENCES teams, user_id int REFERENCES users ON DELETE SET NULL, address text);
CREATE TABLE stock_alerts (user_id int REFERENCES users, email text, article text);
CREATE TABLE contacts (user_id int REFERENCES users, email text, circle text);
CREATE TABLE shop_orders (id int PRIMARY KEY, user_id int REFERENCES users, number text, greeting text);
CREATE TABLE shop_positions (order_id int NOT NULL REFERENCES shop_orders, unit_price numeric, status text, engraving text);
CREATE TABLE shop_likes (order_id int NOT NULL REFERENCES shop_orders, user_id int NOT NULL REFERENCES users, emoji text);

INSERT INTO users VALUES (1, 'gone-ann@example.test'), (2, 'stay-bob@example.test');
INSERT INTO albums VALUES (1, 1, 'gone-album', NULL), (2, 1, 'stay-shared-album', NULL), (3, 2, 'stay-his-album', NULL), (4, 1, 'gone-inner-album', 1);
INSERT INTO album_members VALUES (2, 2, 'stay-member'), (3, 1, 'gone-member'), (1, 1, 'gone-own-membership');
INSERT INTO prints VALUES (1, 1, 1, 'gone-print'), (2, 2, 2, 'stay-his-print-in-hers'), (3, 3, 1, 'stay-her-print-in-his'), (4, 4, 1, 'gone-inner-print');
INSERT INTO crops VALUES (1, 1, 'gone-crop'), (3, 1, 'gone-crop-in-his'), (2, 2, 'stay-crop');
INSERT INTO teams VALUES (1);
INSERT INTO printers VALUES (1, 1, 'stay-printer');
INSERT INTO stock_alerts VALUES (1, NULL, 'gone-alert'), (NULL, 'gone-ann@example.test', 'gone-guest-alert'), (2, 'stay-bob@example.test', 'stay-alert');
INSERT INTO contacts VALUES (2, 'gone-ann@example.test', 'stay-his-contact'), (NULL, 'stay-carl@example.test', NULL);
INSERT INTO shop_orders VALUES (1, 1, 'stay-number', 'gone-greeting'), (2, 2, 'stay-his-number', 'stay-greeting');
INSERT INTO shop_positions VALUES (1, 10, 'stay-sold', 'gone-engraving'), (2, 10, 'stay-his-sold', 'stay-engraving');
INSERT INTO shop_likes VALUES (1, 2, 'stay-like');
