"""What each kind of rule refuses once its person is fenced, and what it lets everyone else do."""

import asyncio
import random
from dataclasses import replace

import asyncpg
import pytest

from delenda.model.config_file import PersonSettings
from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StillDraining, StoreContext
from delenda.stores.registry import build_store

LEVELS = ["read_committed", "repeatable_read", "serializable"]
SHAPES = {
    "plain": "CREATE TABLE t ({})",
    "partitioned": "CREATE TABLE t ({}) PARTITION BY LIST (id); "
    "CREATE TABLE t_all PARTITION OF t DEFAULT",
}
USERS = """
CREATE TABLE users (id int, email text, address int);
INSERT INTO users SELECT n, 'p' || n || '@x.test', n FROM generate_series(1, 99) AS n;
"""
COLUMNS = "id int, a int, b int, kind text, name text, phone text, ids int[], doc jsonb"
VIA = 'via = { table = "users", on = { %s } }'

# Each rule, with the columns and values of a row that names the person number $1.
RULES = {
    "several columns": ('user = ["a", "b"]', "a, b", "99, $1"),
    "identifier": (
        'user = { column = "name", as = "email" }',
        "name",
        "'P' || $1::int || '@X.test'",
    ),
    "array": ('user = { column = "ids", each = true }', "ids", "ARRAY[99, $1]"),
    "json list": (
        'user = { column = "doc", key = "id", each = true }',
        "doc",
        "jsonb_build_array('{\"id\": 99}'::jsonb, jsonb_build_object('id', $1::int))",
    ),
    "where": ('user = "a"\nwhere = { kind = "User" }', "a, kind", "$1, 'User'"),
    "where and via": (VIA % 'a = "id"' + '\nwhere = { kind = "User" }', "a, kind", "$1, 'User'"),
    "pointed to": (VIA % 'id = "address"', "id", "$1"),
    "mention": ('user = "a"\nalso = [{ user = "b", clear = ["b"] }]', "a, b", "99, $1"),
    "mention by via": (
        'user = "a"\nalso = [{ %s, clear = ["b"] }]' % (VIA % 'b = "id"'),
        "a, b",
        "99, $1",
    ),
    "removal": ('user = "a"\nalso = [{ remove = ["ids"] }]', "a, ids", "99, ARRAY[$1::int]"),
    "dropped": ('user = "a"\nlate_rows = "drop"', "a", "$1"),
}


def person(number):
    return with_identifiers(
        Target.for_user(str(number)), [Identifier("email", f"p{number}@x.test")]
    )


@pytest.fixture
def site(host):
    async def build(rule, rows="", *, shape="plain", store=""):
        sql = f"{USERS}{SHAPES[shape].format(COLUMNS)}; {rows}"
        return await host(sql, f'{store}\ntables.users.user = "id"\n[tables.t]\n{rule}')

    return build


async def verdicts(app, *statements):
    """Whether each statement is refused. None is kept."""
    found = []
    for statement in statements:
        await app.admin.execute("BEGIN")
        found.append(await app.refuses(statement))
        await app.admin.execute("ROLLBACK")
    return found


@pytest.mark.parametrize("name", RULES)
async def test_no_write_that_names_the_person_outlasts_their_deletion(site, connect, name):
    rule, columns, values = RULES[name]
    app = await site(rule)
    insert = f"INSERT INTO t ({columns}) VALUES ({values})"
    current, done, written = 1, False, set()

    async def keep_writing(seed):
        rng, connection = random.Random(seed), await connect(app.url)
        while not done:
            number = rng.choice([current, current, 98])
            try:
                async with connection.transaction(isolation=rng.choice(LEVELS)):
                    await connection.execute("SELECT pg_sleep($1)", rng.random() * 0.01)
                    await connection.execute(insert, number)
                    await connection.execute("SELECT pg_sleep($1)", rng.random() * 0.1)
                written.add(number)
            except asyncpg.PostgresError as error:
                assert error.sqlstate == "40001" or (error.sqlstate, number < 98) == ("DL001", True)

    writers, jobs = [asyncio.create_task(keep_writing(seed)) for seed in range(6)], []
    for current in range(1, 5):
        while not {current, 98} <= written:
            await asyncio.sleep(0.005)
        jobs.append(job := app.job(person(current)))
        await app.store.fence(job)
        while isinstance((await app.store.drain_many([job]))[0], StillDraining):
            pass
        assert (
            sum((purged := await app.store.purge(job)).counts.values())
            + sum(purged.anonymised.values())
            > 1
        )
    done = True
    await asyncio.gather(*writers)
    for job in jobs:
        assert not any((await app.store.readback(job)).values())
    assert (
        sum((await app.store.preview(person(98))).counts.values())
        + sum((await app.store.preview(person(98))).anonymised.values())
        > 1
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", sorted(RULES.keys() - {"dropped"}))
async def test_each_rule_refuses_the_person_and_waits_for_their_writer(
    site, connect, impatient, name, shape
):
    rule, columns, values = RULES[name]
    app = await site(rule, shape=shape)
    insert = f"INSERT INTO t ({columns}) VALUES ({values})"
    writer, job = await connect(app.url), app.job(person(1))
    await writer.execute("BEGIN")
    await writer.execute(insert, 1)
    await app.drained(person(2))
    await app.store.fence(job)
    with pytest.raises(StillDraining):
        await app.store.drain(job)
    await writer.execute("COMMIT; DELETE FROM t")
    await app.store.drain(job)
    assert await app.refuses(insert, 1)
    assert not await app.refuses(insert, 10)
    assert await app.refuses(f"UPDATE t SET ({columns}) = ROW({values})", 1)
    await app.store.lift(job)
    assert not await app.refuses(insert, 1)


@pytest.mark.parametrize("name", ["where", "where and via"])
async def test_another_types_row_with_the_same_key_passes(site, name):
    app = await site(RULES[name][0], "INSERT INTO t (a, kind) VALUES (1, 'Post')")
    await app.drained(person(1))
    assert await verdicts(
        app,
        "INSERT INTO t (a, kind) VALUES (1, 'Post'), (1, NULL)",
        "UPDATE t SET name = 'x'",
        "UPDATE t SET kind = 'User'",
    ) == [False, False, True]


@pytest.mark.parametrize("shape", SHAPES)
async def test_a_mention_refuses_only_new_mentions(site, shape):
    rule = 'user = "a"\nalso = [{ user = "b", clear = ["b"] }, { remove = ["ids"] }]'
    rows = "INSERT INTO t (id, a, b, ids) VALUES (1, 2, 1, '{1, 2}'), (2, 2, 3, '{2}')"
    app = await site(rule, rows, shape=shape)
    await app.drained(person(1))
    assert await verdicts(
        app,
        "UPDATE t SET name = 'edited', ids = 5 || ids",
        "UPDATE t SET b = 2, ids = '{}'",
        "UPDATE t SET b = 4 - b",
        "UPDATE t SET ids = '{1}'",
    ) == [False, False, True, True]


@pytest.mark.parametrize("shape", SHAPES)
async def test_a_row_that_stays_is_writable_but_what_was_erased_cannot_return(site, shape):
    rule = 'user = "a"\nclear = ["phone"]\nset = { name = "{unique}@deleted.invalid" }'
    rows = "INSERT INTO t (id, a, name, phone) VALUES (1, 1, 'Ann', '1'), (2, 2, 'Bo', '2')"
    app = await site(rule, rows, shape=shape)
    await app.delete(person(1))
    assert await verdicts(
        app,
        "UPDATE t SET kind = 'shipped', name = name",
        "UPDATE t SET name = 'Ann', phone = '1' WHERE a = 2",
        "UPDATE t SET name = 'Ann'",
        "UPDATE t SET phone = '1'",
        "UPDATE t SET a = 3 - a",
        "INSERT INTO t (a) VALUES (1)",
    ) == [False, False, True, True, True, True]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("store", "table", "allowed"),
    [
        ("", "", False),
        ("allow_updates = true", "", True),
        ("", "allow_updates = true", True),
        ("allow_updates = true", "allow_updates = false", False),
    ],
)
async def test_allow_updates_passes_all_but_a_move(site, shape, store, table, allowed):
    rows = "INSERT INTO t (id, a, b, kind) SELECT n, n, n, 'new' FROM generate_series(1, 40) AS n"
    app = await site(f'user = "a"\nthread = "b"\n{table}', rows, shape=shape, store=store)
    await app.drained(person(1))
    claim = "SELECT id FROM t ORDER BY id LIMIT 5 FOR UPDATE SKIP LOCKED"
    assert await verdicts(
        app,
        f"UPDATE t SET kind = 'claimed' WHERE id IN ({claim})",
        "UPDATE t SET b = NULL",
        "UPDATE t SET a = 2 WHERE id = 1",
        "UPDATE t SET a = 1 WHERE id = 2",
        "UPDATE t SET a = 41 - a",
        "UPDATE t SET a = a + 1 WHERE id > 1",
    ) == [not allowed, not allowed, True, True, True, False]


async def test_allow_updates_lets_a_bystander_like_and_delete_but_changes_no_fenced_key(host):
    app = await host(
        """
        CREATE TABLE posts (id int PRIMARY KEY, usr text, likes int, quote int, phone text);
        ALTER TABLE posts ADD FOREIGN KEY (quote) REFERENCES posts ON DELETE SET NULL;
        CREATE TABLE likes (post int, usr text);
        CREATE TABLE files (post int, seen bool);
        CREATE FUNCTION counted() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN UPDATE posts SET likes = likes + 1 WHERE id = NEW.post; RETURN NULL; END';
        CREATE TRIGGER counted AFTER INSERT ON likes FOR EACH ROW EXECUTE FUNCTION counted();
        INSERT INTO posts VALUES (2, 'u2', 0, NULL), (1, 'u1', 0, 2);
        INSERT INTO files VALUES (1), (2)
        """,
        """allow_updates = true
        tables.posts.user = "usr"
        tables.likes.user = "usr"
        tables.files.via = { table = "posts", on = { post = "id" } }""",
    )
    await app.drained("u1")
    assert await verdicts(
        app,
        "INSERT INTO likes VALUES (1, 'u2')",
        "DELETE FROM posts WHERE usr = 'u2'",
        "UPDATE files SET seen = true",
        "UPDATE files SET post = 2",
        "UPDATE posts SET id = 3 WHERE usr = 'u1'",
    ) == [False, False, False, True, True]


async def test_an_address_is_fenced_only_until_completion_and_the_id_for_good(site):
    app = await site(RULES["identifier"][0])
    people = PersonSettings(store="app", table="users", identifiers={"email": "email"})
    settings = {
        "kind": "postgres",
        **app.store.settings.model_dump(exclude_unset=True, by_alias=True),
    }
    await app.store.close()
    app.store = build_store("app", {**settings, "url": app.url}, StoreContext(person=people))
    await app.store.setup()
    job = await app.drained(person(1))
    writes = [
        "INSERT INTO t (name) VALUES ('P1@x.TEST')",
        "INSERT INTO users VALUES (100, 'p1@X.test')",
        "INSERT INTO users VALUES (1)",
        "INSERT INTO t (name) VALUES ('xp1@x.test'), (''), (NULL), ('1')",
    ]
    assert await verdicts(app, *writes) == [True, True, True, False]
    await app.store.purge(job)
    await app.store.lift_identifiers(replace(job, target=Target.for_user("1")))
    await app.store.fence(job)  # A stalled worker's.
    assert await verdicts(app, *writes) == [False, False, True, False]


@pytest.mark.parametrize("shape", SHAPES)
async def test_late_rows_are_dropped_and_the_rest_of_their_batch_is_kept(site, shape):
    rule = 'user = "a"\nlate_rows = "drop"\nalso = [{ user = "b", clear = ["b"] }]'
    keyed = (
        "ALTER TABLE users ADD UNIQUE (id); ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES users (id)"
    )
    app = await site(rule, keyed, shape=shape)
    await app.delete(person(7))
    batch = "INSERT INTO t (a) SELECT generate_series(1, 9) RETURNING a"
    assert await app.values(batch) == [1, 2, 3, 4, 5, 6, 8, 9]
    await app.admin.copy_records_to_table("t", records=[(7,), (10,)], columns=["a"])
    # Someone else's row is never dropped for a mention.
    assert await app.refuses("INSERT INTO t (a, b) VALUES (1, 7)")
    # An owner that only a later trigger writes is seen too.
    await app.admin.execute("""
        ALTER TABLE t DROP CONSTRAINT t_a_fkey;
        CREATE FUNCTION seven() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.a := NEW.a - 4; RETURN NEW; END';
        CREATE TRIGGER zzz BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION seven();
        INSERT INTO t (a) VALUES (11), (15)
    """)
    assert set(await app.values("SELECT a FROM t")) == set(range(1, 12)) - {7}


async def test_a_row_that_moves_between_partitions_is_not_dropped_as_late(site):
    rows = (
        "CREATE TABLE t_two PARTITION OF t FOR VALUES IN (2); INSERT INTO t (id, a) VALUES (1, 1)"
    )
    app = await site(
        'user = "a"\nlate_rows = "drop"\nallow_updates = true', rows, shape="partitioned"
    )
    await app.drained(person(1))
    assert await app.refuses("UPDATE t SET id = 2")
    assert await app.values("SELECT id FROM t") == [1]
