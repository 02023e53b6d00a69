"""The recipes of the docs, all in one file, against a schema that has each shape."""

import asyncio
import re
import sys
from pathlib import Path

from delenda import Target

ROOT = Path(__file__).parents[2]
ANN, JOANN = "ann@example.test", "joann@example.test"

SCHEMA = f"""
CREATE TABLE addresses (id int PRIMARY KEY);
CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE, address_id int REFERENCES addresses);
CREATE TABLE posts (id int PRIMARY KEY, author_id int NOT NULL REFERENCES users);
CREATE TABLE drafts (post_id int NOT NULL REFERENCES posts);
CREATE TABLE follows (follower_id int REFERENCES users, followee_id int REFERENCES users);
CREATE TABLE invitations (sent_to text);
CREATE TABLE versions (item_type text, item_id int);
CREATE TABLE uploads (user_id int REFERENCES users, content oid);
CREATE TABLE orders (buyer_id int REFERENCES users, name text NOT NULL, contact text UNIQUE);
CREATE TABLE invoices (email text);
CREATE TABLE comments (
    id int PRIMARY KEY, author_id int REFERENCES users, edited_by int REFERENCES users,
    parent_id int REFERENCES comments
);
CREATE TABLE projects (manager_ids int[]);
CREATE TABLE audit_log (payload jsonb);
CREATE TABLE teams (owner_id int NOT NULL REFERENCES users);

INSERT INTO addresses VALUES (1), (2);
INSERT INTO users VALUES (1, '{ANN}', 1), (2, '{JOANN}', 2);
INSERT INTO posts VALUES (2, 1), (1, 2);
INSERT INTO drafts VALUES (1), (2);
INSERT INTO follows VALUES (1, 2), (2, 1), (2, 2);
INSERT INTO invitations VALUES ('{ANN.upper()}'), ('{JOANN}');
INSERT INTO versions VALUES ('User', 1), ('User', 2), ('Post', 1), ('Post', 2);
INSERT INTO uploads VALUES (1, lo_from_bytea(101, 'a')), (2, lo_from_bytea(102, 'b'));
INSERT INTO orders VALUES (1, 'Ann', '{ANN}'), (2, 'Joann', '{JOANN}');
INSERT INTO invoices VALUES ('{ANN}');
INSERT INTO comments VALUES (1, 1, NULL, NULL), (2, 2, 1, 1);
INSERT INTO projects VALUES ('{{1,2}}');
INSERT INTO audit_log VALUES ('["{ANN}", "{JOANN}"]');
INSERT INTO teams VALUES (1);
CREATE MATERIALIZED VIEW top_authors AS SELECT email FROM users;
"""
LEFT = {
    "TABLE addresses": [(2,)],
    "SELECT id FROM users": [(2,)],
    "TABLE posts": [(1, 2)],
    "TABLE drafts": [(1,)],
    "TABLE follows": [(2, 2)],
    "TABLE invitations": [(JOANN,)],
    "TABLE versions ORDER BY 1": [("Post", 1), ("User", 2)],
    "SELECT oid FROM pg_largeobject_metadata": [(102,)],
    "SELECT buyer_id, name, split_part(contact, '@', 2) FROM orders ORDER BY 1": [
        (2, "Joann", "example.test"),
        (None, "Deleted", "deleted.invalid"),
    ],
    "TABLE invoices": [(ANN,)],
    "TABLE comments": [(2, 2, None, None)],
    "TABLE projects": [([2],)],
    f"SELECT payload ? '{ANN}', payload ? '{JOANN}' FROM audit_log": [(False, True)],
    "TABLE top_authors": [(JOANN,)],
}


async def test_recipes_do_what_they_say(system, database_url, connect, monkeypatch):
    monkeypatch.setenv("APP_DATABASE_URL", database_url)
    app = await connect(database_url)
    await app.execute(SCHEMA)
    recipes = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL)
    await system.configure("\n".join(recipes))
    assert [finding for finding in await system.client.check() if finding.level == "error"] == []

    status = await system.delete(Target.for_identifier("email", ANN), operation_id="op")
    assert "Hand the team to another member first." in status.blocked.hint
    await app.execute("UPDATE teams SET owner_id = 2")
    await system.client.retry("op")
    await system.until("op", "completed")

    assert {query: list(map(tuple, await app.fetch(query))) for query in LEFT} == LEFT


async def test_django_example_closes_an_account_and_spares_the_other_user():
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, ROOT / "examples/django/run.py"),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    out = (await process.communicate())[0].decode()
    assert process.returncode == 0, out
    assert "completed, erased" in out
