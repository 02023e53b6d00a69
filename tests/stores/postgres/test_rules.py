"""Each selector and each action, on a table of its usual shape, beside a bystander."""

import asyncio
import json
import re
from dataclasses import replace
from uuid import UUID

import pytest

from delenda.model.errors import ConfigError
from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked
from support.servers import eventually

USERS = """
CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE NOT NULL, name varchar(30) NOT NULL);
INSERT INTO users VALUES (1, 'ann@example.test', 'Ann'), (2, 'bob@example.test', 'Bob'),
    (10, 'joann@example.test', 'Joann');
"""
PEOPLE = 'tables.users.user = "id"\n'
ANONYMISED = """
tables.users = { user = "id", set = { email = "{unique}@deleted.invalid", name = "Deleted" } }
"""


def person(id, tenant="default", **identifiers):
    found = (Identifier(name, value) for name, value in identifiers.items())
    return with_identifiers(Target.for_user(id, tenant), found)


ANN = person("1", email="ann@example.test", username="annie")
BOB = person("2", email="bob@example.test")


def said(job, kind):
    return {each.subject: each.count for each in job.statements if each.kind == kind}


async def rows(app, query):
    return sorted(map(tuple, await app.admin.fetch(query)), key=str)


async def test_any_of_several_columns_selects_a_row_and_its_children_once(host):
    app = await host(
        USERS
        + """CREATE TABLE follows (id int UNIQUE, a int REFERENCES users, b int REFERENCES users);
        CREATE TABLE pings (follow int REFERENCES follows (id));
        INSERT INTO follows VALUES (1, 1, 2), (2, 2, 1), (3, 1, 1), (4, 2, 10);
        INSERT INTO pings SELECT id FROM follows""",
        PEOPLE
        + """tables.follows.user = ["a", "b"]
        tables.pings.via = { table = "follows", on = { follow = "id" } }""",
    )
    expected = {"users": 1, "follows": 3, "pings": 3}
    assert (await app.store.preview(ANN)).counts == expected == await app.delete(ANN)
    assert await app.values("TABLE pings") == [4]


async def test_an_email_matches_in_any_case_and_a_username_exactly(host):
    app = await host(
        """CREATE TABLE invites (id int, sent_to varchar(99), meta jsonb, login text);
        INSERT INTO invites VALUES (1, 'Ann@Example.TEST'), (2, 'joann@example.test'), (3, '');
        INSERT INTO invites VALUES (4, NULL, '{"cc": "ANN@example.test"}', NULL),
            (5, NULL, NULL, 'annie'), (6, NULL, NULL, 'Annie'), (7, '1', NULL, '1')""",
        """tables.invites.user = [
            { column = "sent_to", as = "email" },
            { column = "meta", key = "cc", as = "email" },
            { column = "login", as = "username" },
        ]""",
    )
    assert await app.delete("1") == {}
    assert await app.delete(ANN) == {"invites": 3}
    assert await app.values("SELECT id FROM invites") == [2, 3, 6, 7]


async def test_a_guest_loses_only_what_their_identifier_names(host):
    app = await host(
        USERS
        + """CREATE TABLE orders (id int PRIMARY KEY, usr int, email text);
        CREATE TABLE items (ord int REFERENCES orders);
        INSERT INTO orders VALUES (1, NULL, 'guest@example.test'), (2, NULL, NULL), (3, 2, NULL);
        INSERT INTO items SELECT id FROM orders""",
        PEOPLE
        + """tables.orders.user = ["usr", { column = "email", as = "email" }]
        tables.items.via = { table = "orders", on = { ord = "id" } }""",
    )
    guest = Target.for_identifier("email", "Guest@example.test")
    assert app.store.not_applicable(guest) == ["users"]
    assert await app.delete(guest) == {"orders": 1, "items": 1}
    assert await app.values("TABLE items") == [2, 3]


@pytest.mark.parametrize(
    ("kind", "place", "before", "other", "after"),
    [
        ("bigint[]", "", "{2,1,NULL,10,1}", "{10,11}", "{2,NULL,10}"),
        ("int[]", "", "{1}", "{{2},{10}}", "{}"),
        ("varchar(9)[]", "", "{1,01}", "{10}", "{01}"),
        ("jsonb", "", '[2, 1, "1", 1.0, [1]]', '{"a": 1}', "[2, [1]]"),
        ("json", ', key = "id"', '[{"id":1}, {"id":2}]', '[{"no":1}, 1]', '[{"id":2}]'),
        ("jsonb", ', key = "ids"', '{"n": 1, "ids": [1, 2]}', '{"n": 1}', '{"n": 1, "ids": [2]}'),
        ("text[]", ', as = "email"', "{ANN@example.test,x}", "{joann@example.test,1}", "{x}"),
    ],
)
async def test_a_person_is_taken_out_of_a_list(host, kind, place, before, other, after):
    app = await host(
        f"""CREATE TABLE teams (id int, ids {kind});
        INSERT INTO teams VALUES (1, '{before}'), (2, '{other}'), (3, NULL)""",
        f'tables.teams = {{ user = {{ column = "ids", each = true{place} }}, remove = ["ids"] }}',
    )
    assert (await app.store.preview(ANN)).anonymised == {"teams": 1}
    assert await app.delete(ANN) == {"teams": 1}
    assert await rows(app, "SELECT id, ids::text FROM teams") == [(1, after), (2, other), (3, None)]


async def test_one_batch_takes_several_people_out_of_one_row(host):
    app = await host(
        """CREATE TABLE teams (ids int[], note text);
        INSERT INTO teams VALUES ('{1,2,10}', 'ann@example.test bob@example.test cy@x.test')""",
        'tables.teams.also = [{ remove = ["ids"] }, { redact = ["note"] }]',
    )
    jobs = [await app.drained(target) for target in (ANN, BOB)]
    for purged in await app.store.purge_many(jobs):
        assert (purged.counts, purged.anonymised) == ({}, {"teams (ids)": 1, "teams (note)": 1})
    assert await rows(app, "TABLE teams") == [([10], "[deleted] [deleted] cy@x.test")]


async def test_where_takes_one_type_of_a_polymorphic_key(host):
    app = await host(
        """CREATE TABLE posts (id int, usr int);
        CREATE TABLE versions (item_type text, item_id int);
        INSERT INTO posts VALUES (7, 1), (1, 2);
        INSERT INTO versions SELECT t, n
        FROM unnest(ARRAY['User', 'Post', 'Page']) t, unnest(ARRAY[1, 7]) n""",
        """tables.posts.user = "usr"
        [tables.versions]
        user = "item_id"
        where = { item_type = "User" }
        [[tables.versions.also]]
        via = { table = "posts", on = { item_id = "id" } }
        where = { item_type = ["Post", "Draft"] }""",
    )
    also = "versions (item_id, item_type = Post|Draft)"
    assert await app.delete(ANN) == {"posts": 1, "versions": 1, also: 1}
    assert await rows(app, "TABLE versions") == [("Page", 1), ("Page", 7), ("Post", 1), ("User", 7)]


ADDRESSES = (
    USERS
    + """CREATE TABLE addresses (id int PRIMARY KEY, street text NOT NULL);
CREATE TABLE depots (address int REFERENCES addresses ON DELETE CASCADE);
CREATE TABLE gates (address int REFERENCES addresses);
ALTER TABLE users ADD address int REFERENCES addresses;
INSERT INTO addresses VALUES (1, 'home'), (2, 'depot'), (3, 'unused');
INSERT INTO gates SELECT id FROM addresses;
INSERT INTO depots VALUES (2);
UPDATE users SET address = CASE id WHEN 10 THEN 2 ELSE 1 END;
"""
)
POINTED_TO = """tables.gates.via = { table = "addresses", on = { address = "id" } }
[tables.addresses]
via = { table = "users", on = { id = "address" } }
"""


@pytest.mark.parametrize(
    ("people", "action", "left"),
    [(PEOPLE, "", []), (ANONYMISED, 'set = { street = "-" }', ["-"])],
    ids=["deleted", "anonymised"],
)
async def test_a_shared_row_goes_with_the_last_who_points_to_it(host, people, action, left):
    app = await host(ADDRESSES, f'{people}{POINTED_TO}shared = "keep"\n{action}')
    job = app.job(ANN)
    assert await app.delete(job) == await app.delete("10") == {"users": 1}
    assert said(job, "kept") == {"addresses": 1}
    await app.admin.execute("UPDATE addresses SET street = street")
    assert await app.delete(BOB) == {"users": 1, "addresses": 1, "gates": 1}
    assert await app.values("SELECT street FROM addresses") == [*left, "depot", "unused"]
    assert await app.values("TABLE depots") == [2]


async def test_two_who_share_a_row_lose_it_although_they_are_deleted_at_once(host):
    app = await host(ADDRESSES, f'{PEOPLE}{POINTED_TO}shared = "keep"')
    jobs = [await app.drained(target) for target in (ANN, BOB)]
    await app.store.purge_many(jobs)
    assert await app.store.readback_many(jobs[:1]) != [dict.fromkeys(app.store.mappings(), 0)]
    assert await app.delete(replace(jobs[0], round=2)) == {"addresses": 1, "gates": 1}
    assert await app.values("SELECT id FROM addresses") == [2, 3]


async def test_of_a_persons_rows_only_those_that_others_use_stay(host):
    app = await host(
        USERS
        + """CREATE TABLE boards (id int PRIMARY KEY, owner int REFERENCES users);
        CREATE TABLE cards (board int REFERENCES boards ON DELETE CASCADE, usr int);
        INSERT INTO boards VALUES (1, 1), (2, 1), (3, 2);
        INSERT INTO cards VALUES (1, 1), (2, 1), (2, 2)""",
        PEOPLE
        + """tables.cards.user = "usr"
        [tables.boards]
        via = { table = "users", on = { owner = "id" } }
        shared = "keep"
        also = [{ user = "owner", clear = ["owner"] }]""",
    )
    assert await app.delete(ANN) == {"users": 1, "cards": 2, "boards": 1, "boards (owner)": 1}
    assert await rows(app, "TABLE boards") == [(2, None), (3, 2)]
    assert await rows(app, "TABLE cards") == [(2, 2)]


async def test_a_row_that_someone_points_to_during_the_purge_stays(host, connect):
    app = await host(
        ADDRESSES + "DROP TABLE gates; DELETE FROM users WHERE id = 2",
        PEOPLE + POINTED_TO.partition("\n")[2] + 'shared = "keep"',
    )
    job = await app.drained(ANN)
    bystander = await connect(app.url)
    await bystander.execute("BEGIN; INSERT INTO depots VALUES (1)")
    purge = asyncio.create_task(app.store.purge(job))
    await eventually(lambda: app.admin.fetchval("SELECT bool_or(NOT granted) FROM pg_locks"))
    await bystander.execute("COMMIT")
    assert (await purge).counts == {"users": 1, "addresses": 0}
    assert await app.values("TABLE depots") == [1, 2]


@pytest.mark.parametrize("user", ["1", "10"])
async def test_a_row_that_others_point_to_blocks_unless_it_may_stay(host, user):
    app = await host(ADDRESSES, f'{ANONYMISED}{POINTED_TO}set = {{ street = "-" }}')
    trouble = await app.blocked(user)
    assert (trouble.reason, 'shared = "keep"' in trouble.hint) == ("KEY_SHARED", True)


async def test_set_gives_each_row_a_value_of_its_own_and_is_done_once(host):
    app = await host(
        """CREATE DOMAIN handle AS varchar(22);
        CREATE TABLE t (usr int, key handle UNIQUE, id uuid UNIQUE, n numeric(5, 2), doc json,
                        tags text[], born date, ok bool, phone text);
        INSERT INTO t (usr, key, id, phone)
        SELECT u, 'k-' || left(md5(n::text), 20), gen_random_uuid(), '555'
        FROM unnest(ARRAY[1, 1, 1, 2]) WITH ORDINALITY AS x (u, n)""",
        """[tables.t]
        user = "usr"
        clear = ["phone"]
        reason = "tax law"
        until = 2040-01-31
        [tables.t.set]
        key = "k-{unique}"
        id = "{unique}"
        n = 0
        doc = { a = "it's" }
        tags = ['a"b']
        born = 1970-01-01
        ok = false""",
    )
    before = await rows(app, "TABLE t")
    job = await app.drained(ANN)
    purged = await app.store.purge(job)
    assert (purged.counts, purged.anonymised) == ({}, {"t": 3})
    after = await rows(app, "TABLE t")
    assert await app.delete(replace(job, round=2)) == {}
    assert await rows(app, "TABLE t") == after
    assert after[3] == before[3]
    assert not {row[n] for row in after[:3] for n in (1, 2)} & {v for r in before for v in r}
    for _, key, id, n, doc, *rest in after[:3]:
        assert re.fullmatch("k-[0-9a-f]{20}", key)
        assert (UUID(str(id)).version, n, json.loads(doc)) == (4, 0, {"a": "it's"})
        assert list(map(str, rest)) == ["['a\"b']", "1970-01-01", "False", "None"]
    assert app.store.kept() == {"t": "tax law (until 2040-01-31)"}


async def test_a_value_that_only_looks_like_a_token_is_replaced(host):
    app = await host(
        "CREATE TABLE t (usr int, key text); INSERT INTO t VALUES (1, repeat('a', 20)), (2, 'b')",
        'tables.t = { user = "usr", set = { key = "{unique}" } }',
    )
    assert await app.delete(ANN) == {"t": 1}
    assert await app.values("SELECT key FROM t WHERE key ~ '^(a+|b)$'") == ["b"]


COMMENTS = (
    USERS
    + """CREATE TABLE comments (
    id int PRIMARY KEY, author int REFERENCES users, editor int REFERENCES users ON DELETE CASCADE,
    editor_name text, parent int REFERENCES comments
);
CREATE TABLE likes (comment int REFERENCES comments);
INSERT INTO comments VALUES (1, 1, 1, 'Ann', NULL), (2, 2, 1, 'Ann', 1), (3, 10, 2, 'Bob', 2),
    (4, 1, NULL, NULL, 1);
INSERT INTO likes SELECT id FROM comments;
"""
)
MENTIONS = (
    PEOPLE
    + """tables.likes.via = { table = "comments", on = { comment = "id" } }
[tables.comments]
user = "author"
also = [
    { user = "editor", clear = ["editor"] },
    { user = "editor", set = { editor_name = "someone" } },
    { via = { table = "comments", on = { parent = "id" } }, clear = ["parent"] },
]
"""
)


async def test_mentions_are_cleared_and_deleting_wins(host):
    app = await host(COMMENTS, MENTIONS)
    preview = await app.store.preview(ANN)
    purged = await app.store.purge(await app.drained(ANN))
    assert preview.counts == purged.counts == {"users": 1, "comments": 2, "likes": 2}
    names = ["comments (editor)", "comments (editor) 2", "comments (parent)"]
    assert preview.anonymised == purged.anonymised == dict.fromkeys(names, 1)
    assert await rows(app, "TABLE comments") == [
        (2, 2, None, "someone", None),
        (3, 10, 2, "Bob", 2),
    ]
    assert await app.values("TABLE likes") == [2, 3]


async def test_a_mention_that_changes_during_the_purge_keeps_its_new_value(host, connect):
    app = await host(COMMENTS, MENTIONS)
    job = await app.drained(ANN)
    bystander = await connect(app.url)
    await bystander.execute(
        "BEGIN; UPDATE comments SET editor = 10, editor_name = 'Joann', parent = 3 WHERE id = 2"
    )
    purge = asyncio.create_task(app.store.purge(job))
    await eventually(lambda: app.admin.fetchval("SELECT bool_or(NOT granted) FROM pg_locks"))
    await bystander.execute("COMMIT")
    assert not any((await purge).anonymised.values())
    assert await rows(app, "SELECT * FROM comments WHERE id = 2") == [(2, 2, 10, "Joann", 3)]


async def test_a_mention_stays_in_its_tenant_and_a_tenants_deletion_passes_it_over(host):
    app = await host(
        """CREATE TABLE users (org text, id int); CREATE TABLE books (org text, editor int);
        INSERT INTO users VALUES ('a', 1), ('b', 1);
        INSERT INTO books VALUES ('a', 1), ('a', 2), ('b', 1)""",
        """tables.users = { tenant = "org", user = "id" }
        tables.books = { tenant = "org", keep = "the law", also = [{ user = "editor" }] }""",
    )
    assert await app.delete(person("1", "a")) == {"users": 1, "books (editor)": 1}
    assert app.store.not_applicable(Target.for_tenant("b")) == ["books (editor)"]
    assert await app.delete(Target.for_tenant("b")) == {"users": 1}
    assert await rows(app, "TABLE books") == [("a", 2), ("b", 1)]


async def test_an_address_that_another_tenants_account_has_blocks_where_rows_have_no_tenant(host):
    app = await host(
        "CREATE TABLE mails (addr text); INSERT INTO mails VALUES ('ann@example.test')",
        'tables.mails = { user = { column = "addr", as = "email" }, any_tenant = true }',
    )
    twice = Identifier("email", "ann@example.test", in_other_tenant=True)
    assert (await app.blocked(with_identifiers(person("1", "a"), [twice]))).reason == "ID_AMBIGUOUS"


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("text", "<Ann@Example.test>, joann@example.test", "<[deleted]>, joann@example.test"),
        ("varchar(99)", "@annie and annie_b, user 1", "@[deleted] and annie_b, user 1"),
        ("text[]", "{ann@example.test,NULL,annies}", "{[deleted],NULL,annies}"),
        ("jsonb", '{"annie": "to:\\nannie", "n": 1}', '{"n": 1, "annie": "to:\\n[deleted]"}'),
        ("json", '{ "ann@example.test":1, "z":"\\u0000"}', '{ "[deleted]":1, "z":"\\u0000"}'),
        (
            "jsonb",
            '["\\nick", "nick", 5550100, "5550100"]',
            '["\\nick", "[deleted]", 5550100, "[deleted]"]',
        ),
    ],
)
async def test_redact_replaces_whole_tokens_and_nothing_else(host, kind, before, after):
    other = '{"x"}' if kind.endswith("[]") else '"joann@example.test"'
    app = await host(
        f"""CREATE TABLE log (id int, payload {kind});
        INSERT INTO log VALUES (1, '{before}'), (2, '{other}'), (3, NULL)""",
        'tables.log = { redact = ["payload"], distinctive_only = false }',
    )
    untouched = await rows(app, "SELECT id, xmin::text FROM log WHERE id > 1")
    target = person("1", email="ann@example.test", username="annie", nick="nick", code="5550100")
    assert await app.delete(target) == {"log": 1}
    assert await app.values("SELECT payload::text FROM log WHERE id = 1") == [after]
    assert await rows(app, "SELECT id, xmin::text FROM log WHERE id > 1") == untouched


async def test_redact_takes_an_id_that_could_be_nothing_else_and_says_when_it_has_nothing(host):
    id = "aaaaaaaa-0000-4000-8000-000000000001"
    app = await host(
        f"CREATE TABLE log (line text); INSERT INTO log VALUES ('user_{id} did 7 things')",
        'tables.log.redact = ["line"]',
    )
    job = app.job("7")
    assert await app.delete(job) == {}
    assert said(job, "weaker") == {"log": None}
    assert await app.delete(id) == {"log": 1}
    assert await app.values("TABLE log") == ["user_[deleted] did 7 things"]


async def test_redact_with_a_selector_takes_a_short_name_from_the_selected_rows(host):
    app = await host(
        """CREATE TABLE log (usr int, line text);
        INSERT INTO log VALUES (1, 'will signed in'), (2, 'bob will call')""",
        'tables.log = { user = "usr", redact = ["line"] }',
    )
    assert await app.delete(person("1", username="will")) == {"log": 1}
    assert await app.values("SELECT line FROM log") == ["[deleted] signed in", "bob will call"]


async def test_redact_with_no_selector_leaves_a_name_that_is_also_a_word(host):
    app = await host(
        "CREATE TABLE log (line text); INSERT INTO log VALUES ('will@example.test will call')",
        'tables.log.redact = ["line"]',
    )
    job = app.job(person("1", email="will@example.test", username="will"))
    assert await app.delete(job) == {"log": 1}
    assert await app.values("TABLE log") == ["[deleted] will call"]
    assert any("short identifiers" in statement.text for statement in job.statements)


async def test_block_waits_before_any_fence_until_the_row_is_handed_over(host):
    app = await host(
        USERS
        + "CREATE TABLE teams (owner int REFERENCES users); INSERT INTO teams VALUES (1), (2)",
        PEOPLE + 'tables.teams = { user = "owner", block = "Hand the team over first." }',
    )
    assert app.store.screens
    job = app.job(ANN)
    for step in (app.store.screen, app.drained):
        with pytest.raises(
            StoreBlocked, match=r"^Hand the team over first. \(teams.owner: 1 row\)$"
        ):
            await step(job)
    assert (await app.store.preview(ANN)).blocked.code == "ACTION_NEEDED"
    await app.admin.execute("UPDATE teams SET owner = 10 WHERE owner = 1")
    await app.store.screen(job)
    assert await app.delete(job) == {"users": 1}
    assert await app.values("TABLE teams") == [10, 2]


async def test_views_are_refreshed_in_order_and_read_back(host):
    app = await host(
        USERS
        + """CREATE MATERIALIZED VIEW z AS TABLE users; CREATE VIEW between_them AS TABLE z;
        CREATE MATERIALIZED VIEW a AS TABLE between_them; CREATE UNIQUE INDEX ON a (id);
        CREATE MATERIALIZED VIEW unused AS TABLE users WITH NO DATA""",
        PEOPLE
        + """tables.a = { user = "id", refresh = true }
        tables.z.refresh = true
        tables.unused = { user = "id", refresh = true }""",
    )
    job = await app.drained(ANN)
    assert (await app.store.readback(job))["a"] == 1
    assert await app.delete(job) == {"users": 1}
    assert await app.values("SELECT name FROM a") == ["Bob", "Joann"]
    assert said(job, "weaker") == {"z": None}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('clear = ["name"]', "cannot be set to NULL; use set"),
        ('set = { email = "gone" }', "is unique"),
        ('set = { name = "{unique}@deleted.invalid" }', "holds 30 characters"),
        ('set = { id = "{unique}" }', "needs text or a UUID"),
        ('remove = ["name"]', "a list needs JSON"),
        ('redact = ["id"]', "redact needs text"),
        ('where = { id = "User" }', "must be an integer"),
        ('where = { kind = "User" }', "no column kind"),
        ('objects = { column = "name" }', "name the store"),
        ('clear = ["name"], set = { name = "x" }', "under two of"),
        ('block = "Wait.", clear = ["name"]', "block changes nothing"),
        ('reason = "why"', "this rule deletes them"),
        ('shared = "keep"', "shared goes with a via"),
        ('also = [{ clear = ["name"] }]', "give user or via"),
        ('also = [{ user = { column = "name", like = 1 } }]', "unknown key .*like"),
        ('thread = { column = "name", each = true }', "only user takes"),
    ],
)
async def test_a_rule_that_cannot_work_is_refused_at_setup(host, rule, cause):
    app = await host(USERS)
    with pytest.raises((ConfigError, StoreBlocked), match=cause):
        await app.configure(f'tables.users = {{ user = "id", {rule} }}')
