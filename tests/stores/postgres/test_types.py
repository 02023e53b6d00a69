import json

import pytest

from delenda.model.errors import ConfigError
from delenda.model.target import MemoryScope, Target

TYPES = """
CREATE SCHEMA kinds;
CREATE EXTENSION citext SCHEMA kinds;
CREATE COLLATION kinds.loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
CREATE TYPE kinds.person AS ENUM ('ann', 'Ann');
CREATE DOMAIN kinds.named AS kinds.person;
CREATE DOMAIN kinds.positive AS integer CHECK (VALUE > 0);
CREATE DOMAIN kinds.small AS kinds.positive CHECK (VALUE < 100);
"""
ONE, TWO = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
LOOSE = "text COLLATE kinds.loose"

# The type, the target's ID, what else the type reads as that ID, a bystander, and absent IDs.
CASES = [
    ("smallint", "7", ["007", "+7", " 7"], "70", ["seven", "99999", "9" * 30, "7.0"]),
    ("bigint", "-9007199254740993", ["-09007199254740993"], "-9007199254740992", ["1e3"]),
    ("uuid", ONE, [ONE.upper(), ONE.replace("-", ""), f"{{{ONE}}}"], TWO, ["7", ONE[:-1]]),
    ("numeric", "7.5", ["7.50", "07.5", "75e-1"], "7.05", ["abc", "7,5"]),
    ("numeric(6, 2)", "7", ["7.00"], "70", ["7.001"]),
    ("varchar(3)", "abc", [], "ABC", ["abcd", "abc "]),
    ("char(5)", "abc", ["abc "], "abcd", ["abcdef", " abc"]),
    ('text COLLATE "und-x-icu"', "é", [], "e\u0301", ["É"]),
    ("kinds.citext", "Ann", ["ANN", "ann"], "Anne", ["An"]),
    (LOOSE, "José", ["JOSE", "jose"], "Josh", ["Jo"]),
    ("kinds.named", "ann", [], "Ann", ["ANN"]),
    ("kinds.small", "7", ["007"], "8", ["-1", "100"]),
]


@pytest.mark.parametrize(("kind", "user", "respelled", "other", "absent"), CASES)
async def test_every_step_agrees_on_who_is_meant(host, kind, user, respelled, other, absent):
    app = await host(
        f"{TYPES} CREATE TABLE t (usr {kind} PRIMARY KEY); CREATE TABLE c (usr {kind})",
        'tables.t.user = "usr"\ntables.c.via = { table = "t", on = { usr = "usr" } }',
    )
    await app.admin.execute(f"INSERT INTO t VALUES ('{user}'), ('{other}')")
    await app.admin.execute(f"INSERT INTO c VALUES ('{[user, *respelled][-1]}'), ('{other}')")
    # A hold on the ID would not cover another spelling, so that must not reach the rows.
    for spelling in respelled:
        trouble = await app.blocked(spelling)
        assert trouble.reason == "ID_RESPELLED"
        assert spelling not in trouble.hint
    for nobody in absent:
        assert await app.delete(nobody) == {}
    assert not await app.refuses("UPDATE t SET usr = usr")
    assert await app.delete(user) == {"t": 1, "c": 1}
    for table in "tc":
        for spelling in (user, *respelled):
            assert await app.refuses(f"INSERT INTO {table} VALUES ('{spelling}')")
        assert await app.admin.execute(f"UPDATE {table} SET usr = usr") == "UPDATE 1"


async def test_other_spellings_are_fenced_only_within_the_target(host):
    app = await host(
        f"{TYPES} CREATE TABLE t (org kinds.citext, usr {LOOSE}, thread text)",
        'tables.t = { tenant = "org", user = "usr", thread = "thread" }',
    )
    await app.delete(Target.for_thread("Ann", "h", "Acme"))
    await app.delete(Target.for_tenant("Gone"))
    assert await app.refuses("INSERT INTO t VALUES ('ACME', 'ánn', 'h')")
    assert await app.refuses("INSERT INTO t VALUES ('gone', NULL, NULL)")
    assert not await app.refuses("INSERT INTO t VALUES ('ACME', 'ann', 'H'), ('b', 'Ann', 'h')")


@pytest.mark.parametrize("kind", ["json", "jsonb"])
async def test_a_json_string_and_number_are_one_id(host, kind):
    app = await host(
        f"CREATE TABLE t (meta {kind})", 'tables.t.user = { column = "meta", key = ["a", "it\'s"] }'
    )
    own, others = ['"7"', "7", "7.0"], ['"007"', '"7.0"', "70", "7.5", "[7]", "null", '{"7": 7}']
    write = f"""INSERT INTO t VALUES (('{{"a": {{"it''s": ' || $1 || '}}}}')::{kind})"""
    for value in (*own, *others):
        await app.admin.execute(write, value)
    await app.admin.execute("INSERT INTO t VALUES ('7'), ('[]'), (NULL)")
    assert (await app.blocked("7.0")).reason == "ID_RESPELLED"
    assert await app.delete("7") == {"t": 3}
    assert [value for value in (*own, *others) if await app.refuses(write, value)] == own
    assert await app.delete("007") == {"t": 2}


async def test_escapes_that_json_operators_refuse_fail_nobody(host):
    app = await host("CREATE TABLE t (meta json)", 'tables.t.user = { column = "meta", key = "u" }')
    user = "\\u0000é😀"
    for owner in (user, "u2"):
        await app.admin.execute(
            "INSERT INTO t VALUES ($1)", json.dumps({"x": "\0\ud83d", "u": owner})
        )
    assert await app.delete(user) == {"t": 1}
    assert await app.refuses("INSERT INTO t VALUES ($1)", json.dumps({"x": "\0", "u": user}))


@pytest.mark.parametrize(
    "kind",
    ["float8", "timestamptz", "text[]", "jsonb", "money", "text GENERATED ALWAYS AS ('x') VIRTUAL"],
)
async def test_a_type_with_no_one_spelling_is_refused(host, kind):
    app = await host(f"CREATE TABLE t (usr {kind})", 'tables.t.user = "usr"', setup=False)
    with pytest.raises(ConfigError, match=r"t\.usr is"):
        await app.store.validate_setup()
    assert (await app.blocked("u1")).reason == "TYPE_UNSUPPORTED"


@pytest.mark.parametrize(
    ("column", "index", "place"),
    [
        ("integer", "(usr)", '"usr"'),
        ('varchar(9) COLLATE "und-x-icu"', "(usr)", '"usr"'),
        ("char(9)", "(usr)", '"usr"'),
        ("kinds.citext", "(usr)", '"usr"'),
        ("json", "((usr ->> 'u'))", '{ column = "usr", key = "u" }'),
        ("jsonb", "((usr ->> 'u'))", '{ column = "usr", key = "u" }'),
        ("jsonb", "USING gin (usr jsonb_path_ops)", '{ column = "usr", key = "u" }'),
    ],
)
async def test_a_deletion_reads_only_the_targets_rows_through_the_hosts_index(
    host, column, index, place
):
    value = "json_build_object('u', n)" if "json" in column else "n"
    app = await host(
        f"""{TYPES} CREATE TABLE t (id int, usr {column}); CREATE TABLE c (t int);
        INSERT INTO t SELECT n, {value} FROM generate_series(1, 4000) n;
        INSERT INTO c SELECT id FROM t;
        CREATE INDEX ON t {index}; CREATE INDEX ON t (id); CREATE INDEX ON c (t); ANALYZE""",
        f'tables.t.user = {place}\ntables.c.via = {{ table = "t", on = {{ t = "id" }} }}',
    )
    # An ID in the middle, so that a scan which stops early shows too.
    assert await app.rows_read(app.delete("2007")) < 400
    assert "INDEX_MISSING" not in [finding.code for finding in await app.store.check()]


@pytest.mark.parametrize("kind", ["text", "citext"])
async def test_a_tenants_own_scope_leaves_ownerless_rows_of_any_tenant_open(host, kind):
    app = await host(
        f"CREATE EXTENSION citext; CREATE TABLE visits (usr {kind})",
        'tables.visits = { user = "usr", any_tenant = true }',
    )
    assert await app.delete(Target.for_scope(MemoryScope(tenant="acme"))) == {}
    assert not await app.refuses("INSERT INTO visits VALUES (NULL)")
