"""What becomes of noted parent keys when the way to them changes."""

import pytest

TABLES = """
CREATE TABLE chats (id int, usr text, editor text); CREATE TABLE posts (id int, usr text);
CREATE TABLE messages (chat int, topic text); CREATE TABLE files (chat int);
CREATE TABLE likes (chat int);
INSERT INTO chats VALUES (1, 'u1'), (2, 'u2'); INSERT INTO messages VALUES (1), (2)
"""
FILE = """
tables.chats.user = "usr"
tables.posts.user = "usr"
tables.likes.via = { table = "posts", on = { chat = "id" } }
tables.messages.via = { table = "chats", on = { chat = "id" } }
"""
FILES = 'tables.files.via = { table = "chats", on = { chat = "id" } }\n'
RETYPE = "ALTER TABLE chats ALTER id TYPE {0}; ALTER TABLE messages ALTER chat TYPE {0}"
DIRECT = FILE[: FILE.index("tables.messages")] + 'tables.messages.user = "topic"'
TWO_OWNERS = FILE.replace('chats.user = "usr"', 'chats.user = ["usr", "editor"]')
THREAD = 'tables.chats.thread = "id"'


@pytest.mark.parametrize(
    ("before", "migration", "after", "expected"),
    [
        (FILE + FILES, "", FILE + FILES + 'tables.messages.thread = "topic"', ["carried"]),
        (FILE, RETYPE.format("text"), FILE, ["carried"]),
        (TWO_OWNERS, "", TWO_OWNERS + THREAD, ["carried", "carried"]),
        (FILE, RETYPE.format("uuid USING gen_random_uuid()"), FILE, ["asked"]),
        (FILE, "", FILE.replace('"chats", on', '"posts", on'), ["asked"]),
        (FILE, "", DIRECT, ["needless"]),
        (FILE, "", FILE + FILES, []),
    ],
    ids=["sibling", "to text", "two owners", "to uuid", "other parent", "no via", "new child"],
)
async def test_no_edit_loses_keys_in_silence(host, before, migration, after, expected):
    app = await host(TABLES, before, setup=False)
    earlier = await app.store.carrier().layout()
    await app.admin.execute(migration or "SELECT")
    await app.configure(after, setup=False)
    changes = await app.store.carrier().changes(earlier, "app")
    verdicts = {(True, False): "carried", (False, True): "asked", (False, False): "needless"}
    assert [verdicts[bool(c.new), bool(c.doubt)] for c in changes] == expected
    assert all(change.subjects == ("messages",) for change in changes if change.new or change.doubt)


async def test_keys_that_were_left_behind_without_setup_are_stated(host):
    app = await host(TABLES, FILE)
    job, other = await app.drained("u1"), await app.drained("u3")
    await app.admin.execute(f"DELETE FROM chats WHERE id = 1; {RETYPE.format('text')}")
    await app.admin.execute(await app.store.setup_sql())
    assert await app.delete(job) == await app.delete(other) == {}
    assert await app.values("SELECT chat FROM messages") == ["1", "2"]
    assert [[s.kind for s in j.statements].count("dropped") for j in (job, other)] == [1, 0]
