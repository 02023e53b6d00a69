import asyncio

import pytest

from delenda.model.target import MemoryScope, Target
from delenda.stores.base import StoreBlocked
from support.servers import eventually

FORUM = """
CREATE TABLE posts (id int PRIMARY KEY, usr text);
CREATE TABLE sections (id int PRIMARY KEY, post int REFERENCES posts ON DELETE CASCADE);
CREATE TABLE comments (
    id int PRIMARY KEY, usr text,
    section int CONSTRAINT on_section REFERENCES sections ON DELETE CASCADE,
    reply_to int CONSTRAINT in_reply REFERENCES comments ON DELETE CASCADE
);
INSERT INTO posts VALUES (1, 'u1'), (2, 'u2');
INSERT INTO sections VALUES (1, 1), (2, 2);
INSERT INTO comments VALUES (1, 'u1', 1, NULL), (2, 'u1', 2, NULL), (3, 'u2', 2, NULL);
"""
MAPPED = 'tables.posts.user = "usr"\ntables.comments.user = "usr"\n'
U1 = Target.for_user("u1")


@pytest.mark.parametrize(
    "action",
    ["", "ON DELETE RESTRICT", "ON DELETE CASCADE", "ON DELETE SET NULL", "INITIALLY DEFERRED"],
)
async def test_chains_cycles_and_self_references_are_all_counted(host, action):
    app = await host(
        f"""
        CREATE TABLE a (usr text PRIMARY KEY, best int);
        CREATE TABLE b (id int PRIMARY KEY, usr text REFERENCES a {action});
        CREATE TABLE c (id int PRIMARY KEY, b int REFERENCES b {action},
                        up int REFERENCES c {action});
        CREATE TABLE d (usr text REFERENCES a {action});
        INSERT INTO a VALUES ('u1', 1), ('u2', 2);
        INSERT INTO b VALUES (1, 'u1'), (2, 'u2');
        INSERT INTO c VALUES (1, 1, 3), (2, 2, NULL), (3, 1, 1);
        INSERT INTO d VALUES ('u1'), ('u2');
        """,
    )
    await app.admin.execute(f"ALTER TABLE a ADD FOREIGN KEY (best) REFERENCES b {action}")
    await app.configure("""
        tables.a.user = "usr"
        tables.b.user = "usr"
        tables.c.via = { table = "b", on = { b = "id" } }
        tables.d.user = "usr"
    """)
    assert await app.delete("u1") == {"a": 1, "b": 1, "c": 2, "d": 1}
    assert await app.delete("u2") == {"a": 1, "b": 1, "c": 1, "d": 1}


async def test_an_unmapped_childs_key_blocks_by_name_and_nothing_goes(host):
    app = await host(
        FORUM + "CREATE TABLE pins (post int CONSTRAINT pinned REFERENCES posts);"
        "INSERT INTO pins VALUES (1)",
        MAPPED,
    )
    trouble = await app.blocked("u1")
    assert trouble.reason == "FOREIGN_KEY"
    assert "pinned of pins" in trouble.hint
    assert "=(1)" not in trouble.hint
    assert await app.values("SELECT id FROM comments") == [1, 2, 3]


async def test_a_cascade_may_take_rows_that_are_nobodys(host):
    app = await host(FORUM + "INSERT INTO comments VALUES (4, NULL, 1, NULL)", MAPPED)
    preview = await app.store.preview(U1)
    assert (preview.cascades, preview.blocked) == ({"sections": 1, "comments": 1}, None)
    assert await app.delete("u1") == {"posts": 1, "comments": 2}
    assert await app.values("SELECT id FROM comments") == [3]


@pytest.mark.parametrize(
    ("rows", "key"),
    [("(4, 'u2', 1, NULL)", "on_section"), ("(5, NULL, 2, 2), (4, 'u2', 2, 5)", "in_reply")],
)
async def test_a_cascade_onto_another_user_needs_the_mappings_consent(host, rows, key):
    app = await host(f"{FORUM} INSERT INTO comments VALUES {rows}", MAPPED)
    preview = await app.store.preview(U1)
    assert preview.cascades["comments"] == rows.count("(")
    assert preview.blocked.code == "CASCADE_FORBIDDEN"
    job = app.job("u1")
    with pytest.raises(StoreBlocked, match=key):
        await app.drained(job)
    await app.configure(MAPPED + "tables.comments.allow_cascade = true")
    assert await app.delete(job) == {"posts": 1, "comments": 2}
    assert await app.values("SELECT id FROM comments") == [3]


async def test_a_comment_that_commits_during_the_purge_is_not_lost(host, connect):
    app = await host(FORUM, MAPPED)
    job = await app.drained("u1")
    bystander = await connect(app.url)
    await bystander.execute("BEGIN; INSERT INTO comments VALUES (4, 'u2', 1, NULL)")
    purge = asyncio.create_task(app.store.purge(job))
    await eventually(lambda: app.admin.fetchval("SELECT bool_or(NOT granted) FROM pg_locks"))
    await bystander.execute("COMMIT")
    with pytest.raises(StoreBlocked, match="on_section"):
        await purge
    assert await app.values("SELECT id FROM comments") == [1, 2, 3, 4]


async def test_a_foreign_key_added_after_the_drain_is_seen(host):
    app = await host(FORUM + "ALTER TABLE comments ADD quotes int", MAPPED)
    job = await app.drained("u1")
    await app.admin.execute("""
        UPDATE comments SET quotes = 1 WHERE id = 3;
        ALTER TABLE comments ADD FOREIGN KEY (quotes) REFERENCES posts ON DELETE CASCADE
    """)
    with pytest.raises(StoreBlocked, match="comments_quotes_fkey"):
        await app.store.purge(job)


async def test_a_cascade_between_partitions_is_followed(host):
    app = await host(
        """
        CREATE TABLE posts (id int PRIMARY KEY, usr text) PARTITION BY HASH (id);
        CREATE TABLE p0 PARTITION OF posts FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        CREATE TABLE comments (post int, usr text) PARTITION BY LIST (usr);
        CREATE TABLE c0 PARTITION OF comments DEFAULT;
        ALTER TABLE c0 ADD FOREIGN KEY (post) REFERENCES posts ON DELETE CASCADE;
        INSERT INTO posts VALUES (1, 'u1'), (2, 'u2');
        INSERT INTO comments VALUES (1, 'u2'), (2, 'u2');
        """,
        MAPPED,
    )
    assert (await app.blocked("u1")).reason == "CASCADE_FORBIDDEN"
    assert await app.delete("u2") == {"posts": 1, "comments": 2}


async def test_a_cascade_into_another_stores_table_blocks(host):
    app = await host(FORUM + "INSERT INTO comments VALUES (4, 'u2', 1, NULL)")
    await app.configure('tables.comments.user = "usr"', name="other")
    await app.configure('tables.posts.user = "usr"')
    assert "another store" in (await app.blocked("u1")).hint


async def test_a_key_may_not_take_the_owner_off_another_stores_row(host):
    app = await host("""
        CREATE TABLE d (id text PRIMARY KEY);
        CREATE TABLE notes (usr text REFERENCES d ON DELETE SET NULL);
        INSERT INTO d VALUES ('u1'), ('u2'), ('u3'); INSERT INTO notes VALUES ('u1'), ('u2')
    """)
    await app.configure('tables.notes.user = "usr"', name="other")
    await app.configure('tables.d.user = "id"')
    assert "another store" in (await app.blocked("u1")).hint
    assert await app.delete("u3") == {"d": 1}
    assert await app.values("TABLE notes") == ["u1", "u2"]


BILLING = """
CREATE TABLE users (id text PRIMARY KEY);
CREATE TABLE invoices (usr text REFERENCES users ON DELETE CASCADE, email text, total int);
INSERT INTO users VALUES ('u1'), ('u2');
INSERT INTO invoices VALUES ('u1', 'one@example.com', 1), ('u2', 'two@example.com', 2);
"""


async def test_cleared_rows_stay_although_their_key_cascades(host):
    app = await host(
        BILLING,
        'tables.users.user = "id"\ntables.invoices = { user = "usr", clear = ["usr", "email"] }',
    )
    assert await app.delete("u1") == {"users": 1, "invoices": 1}
    rows = await app.admin.fetch("SELECT * FROM invoices ORDER BY total")
    assert list(map(tuple, rows)) == [(None, None, 1), ("u2", "two@example.com", 2)]
    assert list(app.store.kept()) == ["invoices"]


async def test_a_cleared_row_that_keeps_its_owner_reads_back_empty_and_stays_fenced(host):
    app = await host(BILLING, 'tables.invoices = { user = "usr", clear = ["email"] }')
    assert await app.delete("u1") == {"invoices": 1}
    assert await app.refuses("UPDATE invoices SET email = 'back' WHERE usr = 'u1'")


@pytest.mark.parametrize("kept", ['{ keep = "tax law" }', '{ user = "usr", clear = ["email"] }'])
async def test_a_cascade_never_takes_what_the_receipt_calls_kept(host, kept):
    app = await host(BILLING, f'tables.users.user = "id"\ntables.invoices = {kept}')
    assert (await app.blocked("u1")).reason == "CASCADE_FORBIDDEN"
    assert await app.values("SELECT total FROM invoices") == [1, 2]


@pytest.mark.parametrize("action", ["CASCADE", "NO ACTION"])
async def test_rows_go_before_the_key_that_owns_them_is_cleared(host, action):
    app = await host(
        f"""
        CREATE TABLE users (id text, email text UNIQUE);
        CREATE TABLE letters (email text REFERENCES users (email) ON UPDATE {action}, body text);
        INSERT INTO users VALUES ('u1', 'one@example.com'), ('u2', 'two@example.com');
        INSERT INTO letters SELECT email, id FROM users;
        """,
        """tables.users = { user = "id", clear = ["email"] }
        tables.letters.via = { table = "users", on = { email = "email" } }""",
    )
    assert await app.delete("u1") == {"users": 1, "letters": 1}
    assert await app.values("SELECT body FROM letters") == ["u2"]


async def test_a_users_deletion_does_not_cascade_into_what_the_whole_tenant_owns(host):
    mapped = 'tables.users = { tenant = "org", user = "id" }\ntables.wikis.tenant = "org"\n'
    app = await host(
        """
        CREATE TABLE users (org text, id text PRIMARY KEY);
        CREATE TABLE wikis (org text, creator text REFERENCES users ON DELETE CASCADE);
        INSERT INTO users VALUES ('a', 'u1'), ('a', 'u2'), ('a', 'u3'), ('b', 'u4');
        INSERT INTO wikis SELECT * FROM users WHERE id <> 'u3';
        """,
        mapped,
    )
    job = app.job(Target.for_user("u1", "a"))
    assert (await app.blocked(job)).reason == "CASCADE_FORBIDDEN"
    assert await app.delete(Target.for_user("u3", "a")) == {"users": 1}
    assert await app.delete(Target.for_tenant("b")) == {"users": 1, "wikis": 1}
    await app.configure(mapped + "tables.wikis.allow_cascade = true")
    assert await app.delete(job) == {"users": 1}
    assert await app.values("SELECT creator FROM wikis") == ["u2"]


async def test_a_cascade_leaves_no_child_that_a_later_deletion_could_not_find(host):
    app = await host(
        """
        CREATE TABLE chats (id int PRIMARY KEY, usr text);
        CREATE TABLE files (id int, usr text, chat int REFERENCES chats ON DELETE CASCADE);
        CREATE TABLE chunks (file int);
        INSERT INTO chats VALUES (1, 'u1'), (2, 'u1'), (3, 'u2');
        INSERT INTO files SELECT id, usr, id FROM chats;
        INSERT INTO chunks VALUES (1), (3);
        """,
        """tables.chats = { user = "usr", thread = "id" }
        tables.files.user = "usr"
        tables.chunks.via = { table = "files", on = { file = "id" } }""",
    )
    trouble = await app.blocked(Target.for_thread("u1", "1"))
    assert (trouble.reason, "chunks" in trouble.hint) == ("CASCADE_FORBIDDEN", True)
    assert await app.delete(Target.for_thread("u1", "2")) == {"chats": 1}
    assert await app.delete("u1") == {"chats": 1, "files": 1, "chunks": 1}
    assert await app.values("SELECT file FROM chunks") == [3]


@pytest.mark.parametrize(
    ("key", "owner"),
    [
        ("", 'via = { table = "users", on = { usr = "id" } }'),
        ("REFERENCES users ON DELETE SET NULL", 'user = "usr"'),
    ],
)
async def test_an_exact_scope_does_not_take_the_owner_off_the_rows_under_it(host, key, owner):
    app = await host(
        f"""CREATE TABLE users (id text PRIMARY KEY); CREATE TABLE notes (usr text {key}, chat int);
        INSERT INTO users VALUES ('u1'), ('u2'), ('u3');
        INSERT INTO notes VALUES ('u1', 1), ('u2', NULL), ('u3', 3)""",
        f'tables.users.user = "id"\ntables.notes = {{ thread = "chat", {owner} }}',
    )
    first, second = (Target.for_scope(MemoryScope(user=user)) for user in ("u1", "u2"))
    assert (await app.blocked(first)).reason == "FOREIGN_KEY"
    assert (await app.store.preview(first)).blocked.code == "FOREIGN_KEY"
    assert await app.delete(second) == await app.delete("u1") == {"users": 1, "notes": 1}
    assert await app.values("SELECT usr FROM notes") == ["u3"]


async def test_set_null_does_not_take_the_user_off_their_rows_in_another_tenant(host):
    app = await host(
        """CREATE TABLE users (id text PRIMARY KEY);
        CREATE TABLE notes (org text, usr text REFERENCES users ON DELETE SET NULL);
        INSERT INTO users VALUES ('u1'), ('u2');
        INSERT INTO notes VALUES ('a', 'u1'), ('b', 'u1'), ('a', 'u2')""",
        """tables.users = { user = "id", any_tenant = true }
        tables.notes = { tenant = "org", user = "usr" }""",
    )
    assert (await app.blocked(Target.for_user("u1", "a"))).reason == "FOREIGN_KEY"
    assert await app.delete(Target.for_user("u2", "a")) == {"users": 1, "notes": 1}
    assert await app.values("SELECT usr FROM notes") == ["u1", "u1"]


async def test_set_null_on_a_composite_key_must_leave_a_bystanders_tenant(host):
    key = "ADD CONSTRAINT k FOREIGN KEY (org, reply) REFERENCES posts (org, id) ON DELETE SET NULL"
    app = await host(
        f"""CREATE TABLE posts (org text, id int, usr text, reply int, UNIQUE (org, id));
        ALTER TABLE posts {key};
        INSERT INTO posts VALUES ('a', 1, 'u1', NULL), ('a', 2, 'u2', 1)""",
        'tables.posts = { tenant = "org", user = "usr" }',
    )
    job = app.job(Target.for_user("u1", "a"))
    assert (await app.blocked(job)).reason == "FOREIGN_KEY"
    await app.admin.execute(f"ALTER TABLE posts DROP CONSTRAINT k, {key} (reply)")
    assert await app.delete(job) == {"posts": 1}
    assert await app.values("SELECT org || usr FROM posts") == ["au2"]


async def test_set_null_beyond_a_cascade_does_not_take_the_owner_off_a_row(host):
    app = await host(
        """CREATE TABLE users (id text PRIMARY KEY);
        CREATE TABLE profiles (id text PRIMARY KEY REFERENCES users ON DELETE CASCADE);
        CREATE TABLE notes (
            id int PRIMARY KEY, org text, usr text REFERENCES profiles ON DELETE SET NULL,
            reply int REFERENCES notes ON DELETE CASCADE
        );
        INSERT INTO users VALUES ('u1'), ('u2'); INSERT INTO profiles TABLE users;
        INSERT INTO notes VALUES (1, 'a', 'u1'), (2, 'b', 'u1'), (3, 'a', 'u2');
        INSERT INTO notes VALUES (4, 'b', 'u1', 2)""",
        """tables.users = { user = "id", any_tenant = true }
        tables.notes = { tenant = "org", user = "usr" }""",
    )
    target = Target.for_user("u1", "a")
    assert (await app.blocked(target)).reason == "FOREIGN_KEY"
    assert (await app.store.preview(target)).blocked.code == "FOREIGN_KEY"
    assert await app.delete(Target.for_user("u2", "a")) == {"users": 1, "notes": 1}
    assert await app.values("SELECT usr FROM notes") == ["u1"] * 3
