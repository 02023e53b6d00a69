from dataclasses import replace

import pytest

from delenda.model.target import MemoryScope, Target
from delenda.stores.base import FenceLost, StillDraining, StoreBlocked

# No foreign keys, so nothing but the guard stands between a late row and its table.
CHAT = """
CREATE SCHEMA "Other Schema";
CREATE TABLE chats (id integer, usr text);
CREATE TABLE messages (chat bigint, seq integer, src text);
CREATE TABLE "Other Schema"."Chunks" (chat integer, "the ""seq" integer, usr text);
INSERT INTO chats VALUES (1, 'u1'), (2, 'u1'), (3, 'u2');
INSERT INTO messages SELECT id, n, 's' || n FROM chats, generate_series(1, 2) n;
INSERT INTO "Other Schema"."Chunks" SELECT chat, seq FROM messages, generate_series(1, 2);
"""
MAPPED = """
tables.chats = { user = "usr", thread = "id" }
tables.messages = { source = "src", via = { table = "chats", on = { chat = "id" } } }
[tables."Other Schema.Chunks"]
via = { table = "messages", on = { chat = "chat", 'the "seq' = "seq" } }
"""
CHUNKS = "Other Schema.Chunks"
CHUNK = 'INSERT INTO "Other Schema"."Chunks" VALUES ($1, $2)'
MESSAGE = "INSERT INTO messages VALUES ($1, $2, $3)"


@pytest.fixture(params=["in memory", "in a temporary table"])
async def app(request, host, monkeypatch):
    if request.param != "in memory":
        monkeypatch.setattr("delenda.stores.postgres.purge.parent_keys.IN_MEMORY", 1)
        monkeypatch.setattr("delenda.stores.postgres.purge.parent_keys.PAGE", 3)
    return await host(CHAT, MAPPED)


async def test_rows_go_at_any_depth_and_late_children_are_refused(app):
    expected = {"chats": 2, "messages": 4, CHUNKS: 8}
    assert (await app.store.preview(Target.for_user("u1"))).counts == expected
    job = app.job("u1")
    assert await app.delete(job) == expected
    assert await app.values('SELECT chat FROM "Other Schema"."Chunks"') == [3] * 4
    assert await app.refuses(MESSAGE, 1, 9, "s9")
    assert await app.refuses(CHUNK, 2, 1)
    assert await app.refuses("UPDATE messages SET chat = 1")
    assert not await app.refuses(CHUNK, 3, 1)
    await app.store.lift(job)
    assert not await app.refuses(CHUNK, 2, 1)


async def test_a_source_takes_what_was_derived_from_it_and_leaves_its_thread_open(app):
    target = Target.for_source(MemoryScope(user="u1", thread="1"), "s1")
    assert await app.delete(target) == {"messages": 1, CHUNKS: 2}
    assert await app.refuses(MESSAGE, 1, 7, "s1")
    assert not await app.refuses(MESSAGE, 1, 7, "s2")
    assert not await app.refuses(MESSAGE, 2, 7, "s1")
    assert not await app.refuses(CHUNK, 1, 2)


async def test_a_child_is_fenced_under_a_parent_that_comes_later(host):
    app = await host(
        "CREATE TABLE projects (id int, org text); CREATE TABLE posts (project int, usr text);"
        "INSERT INTO projects VALUES (1, 'a'), (2, 'b');"
        "INSERT INTO posts VALUES (1, 'u1'), (1, 'u2'), (2, 'u1')",
        """tables.projects.tenant = "org"
        tables.posts = { user = "usr", via = { table = "projects", on = { project = "id" } } }""",
    )
    assert await app.delete(Target.for_user("u1", "a")) == {"posts": 1}
    await app.admin.execute("INSERT INTO projects VALUES (3, 'a')")
    assert await app.refuses("INSERT INTO posts VALUES (3, 'u1')")
    assert not await app.refuses("INSERT INTO posts VALUES (3, 'u2'), (1, 'u2'), (2, 'u1')")


async def test_children_keep_their_owner_when_the_host_deletes_the_parent(app):
    job = await app.drained("u1")
    await app.admin.execute(
        "DELETE FROM chats WHERE usr = 'u1'; DELETE FROM messages WHERE chat = 1"
    )
    assert await app.delete(job) == {"messages": 2, CHUNKS: 8}


@pytest.mark.usefixtures("impatient")
async def test_the_drain_waits_at_each_level(app, connect):
    first, second = await connect(app.url), await connect(app.url)
    await first.execute("BEGIN; INSERT INTO messages VALUES (1, 7, 's7')")
    await second.execute("BEGIN")
    await second.execute(CHUNK, 1, 7)
    job = app.job("u1")
    for writer in (first, second):
        with pytest.raises(StillDraining, match=str(writer.get_server_pid())):
            await app.drained(job)
        await writer.execute("COMMIT")
    assert await app.delete(job) == {"chats": 2, "messages": 5, CHUNKS: 9}


async def test_a_key_that_two_users_share_blocks_and_is_not_fenced(app):
    await app.admin.execute("INSERT INTO chats VALUES (1, 'u2')")
    assert (await app.store.preview(Target.for_user("u1"))).blocked.code == "KEY_SHARED"
    job = app.job("u1")
    assert (await app.blocked(job)).reason == "KEY_SHARED"
    assert not await app.refuses(CHUNK, 1, 1)
    await app.admin.execute("DELETE FROM chats WHERE (id, usr) = (1, 'u2')")
    assert (await app.delete(job))[CHUNKS] == 9


async def test_a_noted_key_that_passes_to_another_user_costs_them_nothing(app):
    job = await app.drained("u1")
    await app.admin.execute("DELETE FROM chats WHERE id = 1; INSERT INTO chats VALUES (1, 'u2')")
    with pytest.raises(StoreBlocked) as caught:
        await app.store.purge(job)
    assert caught.value.reason == "KEY_SHARED"
    assert len(await app.values("SELECT chat FROM messages")) == 6


async def test_a_recheck_passes_a_reused_key_that_has_no_rows_under_it(app):
    job = app.job("u1")
    await app.delete(job)
    await app.admin.execute("INSERT INTO chats VALUES (1, 'u2')")
    assert await app.delete(replace(job, round=2)) == {}


async def test_a_parent_that_got_past_the_guard_is_not_deleted_before_its_key_is_noted(app):
    job = app.job("u1")
    await app.delete(job)
    await app.admin.execute("""
        ALTER TABLE chats DISABLE TRIGGER USER; ALTER TABLE messages DISABLE TRIGGER USER;
        INSERT INTO chats VALUES (4, 'u1'); INSERT INTO messages VALUES (4, 1)
    """)
    await app.store.setup()
    job = replace(job, round=2)
    for step in (app.store.readback, app.store.purge):
        with pytest.raises(FenceLost):
            await step(job)
    assert await app.delete(job) == {"chats": 1, "messages": 1}


async def test_keys_found_by_a_mistaken_mapping_are_not_purged_after_its_correction(host):
    mapped = 'tables.c.user = "%s"\ntables.m.via = { table = "c", on = { c = "id" } }'
    app = await host(
        "CREATE TABLE c (id int, usr text, agent text); CREATE TABLE m (c int);"
        "INSERT INTO c VALUES (1, 'u1', 'u2'), (2, 'u2', 'u1'); INSERT INTO m VALUES (1), (2)",
        mapped % "agent",
    )
    job = await app.drained("u1")
    await app.configure(mapped % "usr")
    await app.delete(job)
    assert await app.values("SELECT c FROM m") == [2]


async def test_a_batch_gives_each_job_its_own_children(app):
    jobs = [app.job(user) for user in ("u2", "nobody", "u1")]
    assert await app.store.fence_many(jobs) == await app.store.drain_many(jobs) == [None] * 3
    assert [p.counts[CHUNKS] for p in await app.store.purge_many(jobs)] == [4, 0, 8]
    assert [sum(counts.values()) for counts in await app.store.readback_many(jobs)] == [0] * 3


async def test_a_kept_parent_names_the_owner_and_stays(host):
    app = await host(
        "CREATE TABLE orders (id int, usr text); CREATE TABLE notes (ord int);"
        "INSERT INTO orders VALUES (1, 'u1'), (2, 'u2'); INSERT INTO notes VALUES (1), (2)",
        """tables.orders = { user = "usr", keep = "§\u00a0147 AO" }
        tables.notes.via = { table = "orders", on = { ord = "id" } }""",
    )
    assert await app.delete("u1") == {"notes": 1}
    assert (app.store.kept(), list(app.store.mappings())) == (
        {"orders": "§\u00a0147 AO"},
        ["notes"],
    )
    await app.admin.execute("INSERT INTO orders VALUES (3, 'u1')")
    assert await app.values("SELECT id FROM orders") == [1, 2, 3]
    assert await app.refuses("INSERT INTO notes VALUES (3)")


async def test_partitions_and_heirs_are_purged_and_guarded(host):
    app = await host(
        """
        CREATE TABLE events (id int, at timestamptz, usr text) PARTITION BY RANGE (at);
        CREATE TABLE early PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
        CREATE TABLE details (event int, at timestamptz);
        CREATE TABLE old_details () INHERITS (details);
        INSERT INTO events VALUES (1, '2019-02-03 04:05:06.789Z', 'u1'), (1, '2019-03-02', 'u2');
        INSERT INTO old_details SELECT id, at FROM events;
        """,
        """tables.events.user = "usr"
        tables.details.via = { table = "events", on = { event = "id", at = "at" } }""",
    )
    await app.admin.execute("CREATE TABLE late PARTITION OF events DEFAULT")
    assert await app.delete("u1") == {"events": 1, "details": 1}
    await app.admin.execute("SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Kolkata'")
    assert await app.refuses("INSERT INTO late VALUES (2, '2030-01-01', 'u1')")
    assert await app.refuses("INSERT INTO old_details VALUES (1, '2019-02-03 04:05:06.789Z')")
    assert not await app.refuses("INSERT INTO details SELECT id, at FROM events")


async def test_a_key_that_a_row_with_no_parent_shares_blocks(host):
    app = await host(
        """
        CREATE TABLE chats (id int, usr text); CREATE TABLE blobs (id int);
        CREATE TABLE attachments (chat int, post int, blob int);
        INSERT INTO chats VALUES (1, 'u1'), (2, 'u2'); INSERT INTO blobs VALUES (1), (2);
        INSERT INTO attachments VALUES (1, NULL, 1), (2, NULL, 2), (NULL, 9, 1);
        """,
        """tables.chats.user = "usr"
        tables.attachments.via = { table = "chats", on = { chat = "id" } }
        tables.blobs.via = { table = "attachments", on = { id = "blob" } }""",
    )
    assert (await app.blocked("u1")).reason == "KEY_SHARED"
    assert await app.delete("u2") == {"chats": 1, "attachments": 1, "blobs": 1}
    assert await app.values("TABLE blobs") == [1]


@pytest.mark.parametrize(
    ("key", "kind"),
    [("record_id", "record_type"), ("itemId", "itemType"), ("object_id", "content_type_id")],
)
async def test_a_polymorphic_key_blocks_until_it_is_narrowed_to_one_type(host, key, kind):
    mapped = 'tables.posts.user = "usr"\ntables.files.via = { table = "posts", on = { %s = "id" } }'
    app = await host(
        f"""CREATE TABLE posts (id int, usr text); CREATE TABLE files ("{key}" int, "{kind}" text);
        INSERT INTO posts VALUES (1, 'u1'); INSERT INTO files VALUES (1, 'Post'), (1, 'Team')""",
        mapped % key,
    )
    assert kind in (await app.blocked("u1")).hint
    assert "MAPPING_INVALID" in [finding.code for finding in await app.store.check()]
    await app.admin.execute(f"""ALTER TABLE files ADD post_id int
        GENERATED ALWAYS AS (CASE WHEN "{kind}" = 'Post' THEN "{key}" END) STORED""")
    await app.configure(mapped % "post_id")
    assert await app.delete("u1") == {"posts": 1, "files": 1}
    assert await app.values(f'SELECT "{kind}" FROM files') == ["Team"]


@pytest.mark.parametrize("key", ["int REFERENCES posts", "uuid"])
async def test_a_type_beside_a_key_that_has_one_parent_is_only_a_column(host, key):
    app = await host(
        f"CREATE TABLE posts (id {key.split()[0]} PRIMARY KEY, usr text);"
        f"CREATE TABLE files (post_id {key}, post_type text)",
        """tables.posts.user = "usr"
        tables.files.via = { table = "posts", on = { post_id = "id" } }""",
    )
    assert await app.delete("u1") == {}


async def test_check_warns_of_a_polymorphic_owner(host):
    app = await host(
        "CREATE TABLE keys (owner_id int PRIMARY KEY, owner_type text)",
        'tables.keys.user = "owner_id"',
    )
    assert [(f.level, f.code) for f in await app.store.check()] == [("warning", "OWNER_MISMATCH")]


@pytest.mark.parametrize("order", [1, -1])
async def test_keys_of_one_name_at_two_levels_are_kept_apart(host, order):
    mapped = [
        'tables.chats.user = "usr"',
        'tables.files = { source = "src", via = { table = "chats", on = { chat = "id" } } }',
        'tables.chunks.via = { table = "files", on = { file = "id" } }',
    ]
    app = await host(
        """CREATE TABLE chats (id int, usr text); CREATE TABLE files (id int, chat int, src text);
        CREATE TABLE chunks (file int, body text);
        INSERT INTO chats VALUES (1, 'u1'), (2, 'u2'); INSERT INTO files VALUES (2, 1), (1, 2);
        INSERT INTO chunks VALUES (2, 'u1'), (1, 'u2')""",
        "\n".join(mapped[::order]),
    )
    assert await app.delete("u1") == {"chats": 1, "files": 1, "chunks": 1}
    assert await app.values("SELECT body FROM chunks") == ["u2"]
    assert not await app.refuses("INSERT INTO files VALUES (3, 2); INSERT INTO chunks VALUES (1)")


async def test_a_key_of_a_cleared_table_that_an_ownerless_row_shares_blocks(host):
    app = await host(
        """
        CREATE TABLE orders (usr text, parcel int); CREATE TABLE labels (parcel int);
        INSERT INTO orders VALUES ('u1', 1), (NULL, 1), ('u2', 2), ('u2', 2);
        INSERT INTO labels VALUES (1), (2);
        """,
        """tables.orders = { user = "usr", clear = ["usr"] }
        tables.labels.via = { table = "orders", on = { parcel = "parcel" } }""",
    )
    assert (await app.blocked("u1")).reason == "KEY_SHARED"
    assert await app.delete("u2") == {"orders": 2, "labels": 1}
    assert await app.values("TABLE labels") == [1]
