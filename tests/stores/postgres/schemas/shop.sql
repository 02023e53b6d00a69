-- The people are customers. Staff count from 1 too, and the books are kept.
CREATE TABLE address (id int PRIMARY KEY, street text NOT NULL, phone text);
CREATE TABLE staff (id int PRIMARY KEY, email text, password text, address_id int REFERENCES address);
CREATE TABLE customer (id int PRIMARY KEY, email text NOT NULL UNIQUE, last_name text NOT NULL, address_id int NOT NULL REFERENCES address);
CREATE TABLE product (id int PRIMARY KEY, name text, created_by int REFERENCES staff);
CREATE TABLE orders (
    id int PRIMARY KEY, number text UNIQUE, customer_id int REFERENCES customer, staff_id int REFERENCES staff,
    email text NOT NULL, note text, total numeric, shipping_address_id int REFERENCES address);
CREATE TABLE order_line (order_id int NOT NULL REFERENCES orders, product_id int REFERENCES product, sku text, engraving text);
CREATE TABLE review (customer_id int NOT NULL REFERENCES customer, product_id int REFERENCES product, body text, scan oid);
CREATE TABLE newsletter (email text PRIMARY KEY, source text);
CREATE TABLE customer_history (id int, email text, last_name text, address_id int, changed_by int REFERENCES staff);
CREATE TABLE wishlist (id int PRIMARY KEY, title text, member_ids int[] NOT NULL);
CREATE TABLE login_log (customer_id int, detail text);
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION 'append only'; END $$;
CREATE TRIGGER refuse BEFORE DELETE ON login_log FOR EACH ROW EXECUTE FUNCTION refuse();

INSERT INTO address VALUES (1, 'stay-staff-street', NULL), (2, 'gone-street', 'gone-phone'), (3, 'stay-street', NULL), (4, 'gone-delivery', NULL);
INSERT INTO staff VALUES (1, 'stay-staff@example.test', 'x', 1);
INSERT INTO customer VALUES (1, 'gone-ann@example.test', 'gone-name', 2), (2, 'stay-bob@example.test', 'stay-name', 3);
INSERT INTO product VALUES (1, 'stay-product', 1);
INSERT INTO orders VALUES
    (1, 'stay-number', 1, 1, 'gone-ann@example.test', 'gone-note', 10, 4),
    (2, 'stay-guest-number', NULL, 1, 'gone-ann@example.test', 'gone-guest-note', 10, 3),
    (3, 'stay-his-number', 2, 1, 'stay-bob@example.test', 'stay-note', 10, 3);
INSERT INTO order_line VALUES (1, 1, 'stay-sku', 'gone-engraving'), (3, 1, 'x', 'stay-engraving');
INSERT INTO review VALUES (1, 1, 'gone-review', lo_from_bytea(0, 'gone-scan')), (2, 1, 'stay-review', lo_from_bytea(0, 'stay-scan'));
INSERT INTO newsletter VALUES ('gone-ann@example.test', 'gone-source'), ('stay-reader@example.test', NULL);
INSERT INTO customer_history VALUES (1, 'gone-old@example.test', 'gone-maiden', 2, 1), (2, 'stay-old@example.test', NULL, 3, 1);
INSERT INTO wishlist VALUES (1, 'stay-wishlist', '{1,2}');
INSERT INTO login_log VALUES (1, 'gone-login'), (2, 'stay-login');
