import pytest

from delenda.model.errors import ConfigError, Unavailable
from delenda.stores.registry import load

CLEAN = """
CREATE TABLE chats (id int PRIMARY KEY, usr text, title text NOT NULL DEFAULT '');
CREATE TABLE messages (chat int REFERENCES chats);
CREATE TABLE stars (chat_id int NOT NULL REFERENCES chats ON DELETE CASCADE);
CREATE TABLE countries (code text, name text);
CREATE INDEX by_user ON chats (usr); CREATE INDEX by_chat ON messages (chat);
INSERT INTO chats VALUES (1, 'u1'); INSERT INTO messages VALUES (1);
"""
MAPPED = """
tables.chats.user = "usr"
tables.messages.via = { table = "chats", on = { chat = "id" } }
"""


async def found(app):
    return {(f.level, f.code, f.message) for f in await app.store.check()}


async def test_each_fault_is_found_and_named(host):
    app = await host(CLEAN, MAPPED)
    assert await found(app) == set()
    faults = [
        ("CREATE TABLE fresh (user_id text)", "TABLE_UNMAPPED", "fresh has user_id"),
        ('CREATE SCHEMA s; CREATE TABLE s.t ("userId" int)', "TABLE_UNMAPPED", "s.t has userId"),
        ("""CREATE TABLE j AS SELECT '{"usr": 1}'::jsonb m""", "TABLE_UNMAPPED", "j has m.usr"),
        ("CREATE TABLE pins (p int REFERENCES chats)", "TABLE_UNMAPPED", "pins refers to chats"),
        (
            "CREATE VIEW v AS TABLE chats; CREATE MATERIALIZED VIEW m AS SELECT title FROM v",
            "TABLE_UNMAPPED",
            "view m is made from chats",
        ),
        (
            "CREATE TABLE accounts (id text PRIMARY KEY); INSERT INTO accounts VALUES ('u1'), ('');"
            "ALTER TABLE chats ADD FOREIGN KEY (usr) REFERENCES accounts",
            "TABLE_UNMAPPED",
            "accounts holds the users that chats.usr",
        ),
        ("INSERT INTO chats VALUES (2, NULL), (3, '')", "ROWS_UNOWNED", "no owner (2)"),
        ("INSERT INTO messages VALUES (NULL)", "ROWS_UNOWNED", "messages has"),
        ("ALTER TABLE chats DISABLE TRIGGER USER", "GUARD_MISSING", "chats"),
        ("DROP INDEX by_chat", "INDEX_MISSING", "messages"),
    ]
    before = set()
    for change, code, words in faults:
        await app.admin.execute(change)
        ((level, new_code, message),) = (now := await found(app)) - before
        assert (new_code, words in message) == (code, True), message
        assert level == ("warning" if code in ("ROWS_UNOWNED", "INDEX_MISSING") else "error")
        before = now


async def test_a_database_that_takes_no_writes_is_an_error(host):
    app = await host(CLEAN, MAPPED)
    await app.configure(MAPPED, url=f"{app.url}?default_transaction_read_only=on", setup=False)
    assert [finding.code for finding in await app.store.check()] == ["STORE_READ_ONLY"]
    with pytest.raises(Unavailable, match="primary"):
        await app.delete("u1")


async def test_a_misspelled_json_key_is_an_error(host):
    app = await host(
        """CREATE TABLE t AS SELECT '{"user_id": 1}'::jsonb meta""",
        'tables.t.user = { column = "meta", key = "userid" }',
    )
    assert [f.code for f in await app.store.check() if f.level == "error"] == ["ROWS_UNOWNED"]


async def test_the_suggested_indexes_run_and_satisfy_it(host):
    app = await host(
        """CREATE TABLE "A b" (org text, "Usr" text); CREATE INDEX ON "A b" (org);
        CREATE TABLE j ("Meta" jsonb); CREATE TABLE p (org text, u text) PARTITION BY LIST (org);
        CREATE TABLE p0 PARTITION OF p DEFAULT""",
        """tables."A b" = { tenant = "org", user = "Usr" }
        tables.p = { tenant = "org", user = "u" }
        tables.j = { any_tenant = true, user = { column = "Meta", key = ["a", "it's (b)"] } }""",
    )
    findings = await app.store.check()
    assert [finding.code for finding in findings] == ["INDEX_MISSING"] * 3
    for finding in findings:
        await app.admin.execute(finding.message.partition("run: ")[2])
    assert await found(app) == set()


@pytest.mark.parametrize(
    ("mapping", "code"),
    [
        ('tables.nowhere.user = "usr"', "TABLE_UNKNOWN"),
        ('tables.countries.user = "Usr"', "COLUMN_UNKNOWN"),
        ('tables.countries.via = { table = "chats", on = { code = "no" } }', "COLUMN_UNKNOWN"),
        ('tables.stars = { user = "chat_id", clear = ["chat_id"] }', "MAPPING_INVALID"),
        ('tables.stars.via = { table = "chats", on = { chat_id = "usr" } }', "TYPE_UNSUPPORTED"),
        ('tables."pg_catalog.pg_roles".user = "rolname"', "MAPPING_INVALID"),
    ],
)
async def test_a_mapping_that_does_not_fit_is_refused_and_changes_nothing(host, mapping, code):
    app = await host(CLEAN, MAPPED + mapping, setup=False)
    for step in (app.store.validate_setup, app.store.setup):
        with pytest.raises(ConfigError, match=r"^stores\.app: [^\n]+$"):
            await step()
    assert await app.admin.fetchval("SELECT to_regnamespace('delenda_guard')") is None
    assert (await app.blocked("u1")).reason == code
    assert [finding.code for finding in await app.store.check()] == [code]


async def test_an_unreachable_database_is_an_outage_and_not_a_clean_bill(host):
    app = await host()
    await app.configure(MAPPED, url="postgresql:///none?host=/nonexistent", setup=False)
    with pytest.raises(Unavailable):
        await app.store.check()


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("", "no table is deleted from"),
        ('tables.t.keep = "law"', "no table is deleted from"),
        ("tables.t = {}", "map a user or a tenant"),
        ('tables.t.usr = "u"', "unknown key stores.app.tables.t.usr"),
        ('tables.t.user = ""', "blank"),
        ('tables.t.user = ["a", 1]', "give a column's name"),
        ('tables.t.thread = "h"', "map the user too"),
        ('tables.t = { user = "u", tenant = "u" }', "the same column"),
        ('tables.t = { user = "u", clear = [] }', "clear"),
        ('tables.t = { user = "u", keep = false }', "keep"),
        ('tables.t = { user = "u", keep = "law", clear = ["u"] }', "takes no clear"),
        ('tables.t.user = "u"\ntables."public.t".user = "v"', "the same table"),
        ('tables.t.via = { table = "p", on = { a = "b" } }', "not mapped"),
        ('tables.t.via = { table = "t", on = { a = "b" } }', "circle"),
        (MAPPED + 'tables.messages.user = "u"', "its user comes from chats"),
        ('tables."delenda.requests".user = "u"', "Delenda's own"),
        ("presets.langgraph = {}", "give the user's key"),
        ('presets.langgraph.namespaces = ["{user}", "memories.{user}"]', "two owners"),
        ('presets.langgraph.namespaces = ["memories.{user_id}"]', "placeholders are"),
        ('presets.openai_agents.session_id = "{user}{thread}"', "separator"),
        ('presets.mem0 = {}\ntables.mem0.user = "u"', "mapped twice"),
    ],
)
def test_a_doubtful_section_is_refused_with_its_cause(toml, cause, tmp_path):
    text = f'[stores.app]\nkind = "postgres"\nurl = "postgresql://"\n{toml}'
    with pytest.raises(ConfigError, match=cause):
        load(text.encode(), tmp_path)
