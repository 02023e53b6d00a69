import asyncio
import re
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from delenda.model.errors import ConfigError
from delenda.model.target import Target
from support.servers import eventually

TABLES = """
CREATE TABLE chats (id int PRIMARY KEY, usr text);
CREATE TABLE messages (chat int REFERENCES chats ON DELETE CASCADE);
CREATE TABLE invoices (usr text, email text);
INSERT INTO chats VALUES (1, 'u1'), (2, 'u2');
INSERT INTO messages VALUES (1), (2);
INSERT INTO invoices VALUES ('u1', 'one@example.com'), ('u2', 'two@example.com');
"""
CHATS = """
tables.chats.user = "usr"
tables.messages.via = { table = "chats", on = { chat = "id" } }
"""
MAPPED = CHATS + 'tables.invoices = { user = "usr", clear = ["usr", "email"] }'
GUARDED = "SELECT DISTINCT tgrelid::regclass::text FROM pg_trigger WHERE tgname LIKE 'delenda%'"
MANUAL = Path(__file__).parents[3] / "docs" / "postgres-roles.md"


async def new_role(app):
    """A role that may only log in, and the URL to do so."""
    role, parts = f"role_{uuid4().hex}", urlsplit(app.url)
    await app.admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'secret'")
    return role, parts._replace(netloc=f"{role}:secret@{parts.hostname}:{parts.port}").geturl()


async def as_worker(app):
    role, url = await new_role(app)
    (grants,) = re.findall(r"```sql\n(GRANT .*?)```", MANUAL.read_text(), flags=re.DOTALL)
    await app.admin.execute(
        grants.replace("delenda_worker", role)
        .replace("conversations", "chats")
        .replace("user_id", "usr")
    )
    await app.configure(MAPPED, url=url, setup=False)
    return role


@pytest.mark.parametrize("version", ["postgres", "postgres15"])
async def test_the_documented_grants_are_enough(host, connect, version, request):
    app = await host(TABLES, server=request.getfixturevalue(version))
    owner, owners_url = await new_role(app)
    database = await app.admin.fetchval("SELECT current_database()")
    await app.admin.execute(f"GRANT CREATE ON DATABASE {database} TO {owner}")
    for table in ("chats", "messages", "invoices"):
        await app.admin.execute(f"ALTER TABLE {table} OWNER TO {owner}")
    await app.configure(MAPPED, url=owners_url)
    await as_worker(app)
    assert [f for f in await app.store.check() if f.level == "error"] == []
    await app.store.validate_setup()
    await app.store.setup()
    job = app.job("u1")
    assert await app.delete(job) == {"chats": 1, "messages": 1, "invoices": 1}

    writer, writers_url = await new_role(app)
    await app.admin.execute(f"GRANT INSERT ON chats TO {writer}")
    application = await connect(writers_url)
    await application.execute("INSERT INTO chats VALUES (3, 'u2')")
    with pytest.raises(Exception, match="fenced"):
        await application.execute("INSERT INTO chats VALUES (4, 'u1')")
    await app.store.lift(job)
    await application.execute("INSERT INTO chats VALUES (4, 'u1')")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ("ALTER TABLE messages ENABLE ROW LEVEL SECURITY", "ROWS_HIDDEN"),
        ("REVOKE DELETE ON messages FROM {}", "PRIVILEGE_MISSING"),
        ("REVOKE UPDATE (email) ON invoices FROM {}", "PRIVILEGE_MISSING"),
        ("REVOKE USAGE ON SCHEMA delenda_guard FROM {}", "PRIVILEGE_MISSING"),
    ],
)
async def test_a_role_that_cannot_see_or_delete_blocks_at_the_fence(host, change, code):
    app = await host(TABLES, MAPPED)
    await app.admin.execute(change.format(await as_worker(app)))
    job = app.job("u1")
    for step in (app.store.fence_many, app.store.readback_many):
        assert (await step([job]))[0].reason == code
    assert {f.code for f in await app.store.check() if f.level == "error"} == {code}


async def test_the_printed_sql_serves_a_role_that_may_not_set_up(host):
    app = await host(TABLES)
    await app.configure(MAPPED, url=(await new_role(app))[1], setup=False)
    with pytest.raises(ConfigError, match="setup --sql"):
        await app.store.validate_setup()
    script = await app.store.setup_sql()
    for _ in range(2):
        await app.admin.execute(script)
    await as_worker(app)
    assert (await app.delete("u1"))["messages"] == 1


async def test_setup_takes_away_only_its_own_unwanted_guards(host):
    app = await host(TABLES + "CREATE TABLE theirs (usr text)")
    await app.configure('tables.theirs.user = "usr"', name="other")
    await app.configure(MAPPED)
    await app.delete("u1")
    await app.configure(CHATS, setup=False)
    assert "GUARD_STALE" in [finding.code for finding in await app.store.check()]
    assert await app.store.setup() == ["chats", "messages"]
    assert await app.values(GUARDED) == ["chats", "messages", "theirs"]
    await app.admin.execute("ALTER TABLE messages RENAME TO renamed")
    assert await app.store.remove_guards() == ["chats", "renamed"]
    assert await app.values(GUARDED) == ["theirs"]
    assert not await app.refuses("INSERT INTO chats VALUES (1, 'u1')")


async def test_setup_steps_back_from_a_busy_table(host, connect):
    app = await host(TABLES, MAPPED, setup=False)
    busy = await connect(app.url)
    await busy.execute("BEGIN; INSERT INTO chats VALUES (3, 'u3')")
    setup = asyncio.create_task(app.store.setup())
    await eventually(lambda: app.admin.fetchval("SELECT bool_or(NOT granted) FROM pg_locks"))
    await app.admin.execute("INSERT INTO chats VALUES (4, 'u4')")
    assert not setup.done()
    await busy.execute("COMMIT")
    await setup
    assert (await app.store.preview(Target.for_user("u3"))).blocked is None


async def test_no_guard_is_installed_that_a_policy_would_make_fail_every_write(host, connect):
    mapped = """tables.projects.tenant = "org"
        tables.posts = { user = "usr", via = { table = "projects", on = { project = "id" } } }"""
    app = await host()
    owner, url = await new_role(app)
    await app.admin.execute(f"""
        GRANT CREATE ON DATABASE {urlsplit(url).path[1:]} TO {owner};
        CREATE TABLE projects (id int, org text); CREATE TABLE posts (project int, usr text);
        ALTER TABLE projects OWNER TO {owner}, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        ALTER TABLE posts OWNER TO {owner}
    """)
    await app.configure(mapped, url=url, setup=False)
    for step in (app.store.validate_setup, app.store.setup):
        with pytest.raises(ConfigError, match=r"projects.*BYPASSRLS"):
            await step()
    with pytest.raises(Exception, match=r"projects.*BYPASSRLS"):
        await (await connect(url)).execute(await app.store.setup_sql())
    assert await app.values(GUARDED) == []

    await app.admin.execute(f"ALTER ROLE {owner} BYPASSRLS")
    await app.store.setup()
    await app.admin.execute("INSERT INTO posts VALUES (1, 'u2')")
    await app.admin.execute(f"ALTER ROLE {owner} NOBYPASSRLS")
    await app.configure(mapped, setup=False)
    assert "GUARD_BLIND" in [finding.code for finding in await app.store.check()]


async def test_setup_does_not_pass_over_the_rows_of_a_table_that_was_swapped_out(host):
    app = await host(TABLES, MAPPED)
    job = await app.drained("u1")
    await app.admin.execute("ALTER TABLE invoices RENAME TO old; CREATE TABLE invoices (LIKE old)")
    for step in (app.store.validate_setup, app.store.setup, app.store.setup_sql):
        with pytest.raises(ConfigError, match="invoices was renamed to old"):
            await step()
    assert (await app.blocked(job)).reason == "GUARD_MISSING"
    await app.configure(MAPPED + '\ntables.old.user = "usr"')
    assert (await app.delete(job))["old"] == 1
    triggers = "SELECT count(*) FROM pg_trigger WHERE tgrelid = 'old'::regclass"
    assert await app.admin.fetchval(triggers) == 2

    await app.admin.execute("""
        ALTER TABLE messages DROP CONSTRAINT messages_chat_fkey;
        ALTER TABLE messages RENAME TO early;
        CREATE TABLE messages (LIKE early) PARTITION BY LIST (chat);
        ALTER TABLE messages ATTACH PARTITION early DEFAULT
    """)
    await app.store.setup()
    assert await app.refuses("INSERT INTO early VALUES (1)")
    assert (await app.delete("u2"))["messages"] == 1


async def test_a_tables_owner_can_add_a_partition_after_another_role_has_set_up(host, connect):
    app = await host("CREATE TABLE events (usr text, month int) PARTITION BY LIST (month)")
    owner, url = await new_role(app)
    await app.admin.execute(
        f"ALTER TABLE events OWNER TO {owner}; GRANT CREATE ON SCHEMA public TO {owner}"
    )
    await app.configure('tables.events.user = "usr"')
    await app.delete("u1")
    await (await connect(url)).execute("""
        CREATE TABLE january PARTITION OF events FOR VALUES IN (1);
        INSERT INTO events VALUES ('u2', 1)
    """)
    assert await app.refuses("INSERT INTO january VALUES ('u1', 1)")


async def test_a_schema_only_copy_says_how_to_mend_it(host):
    app = await host(TABLES, MAPPED)
    await app.admin.execute("TRUNCATE delenda_guard.secret, delenda_guard.migrations")
    remedy = "DROP SCHEMA delenda_guard CASCADE"
    await app.admin.execute("INSERT INTO chats VALUES (3, 'u2')")
    assert (await app.blocked("u1")).reason == "GUARD_MISSING"
    with pytest.raises(ConfigError, match=remedy):
        await app.configure(MAPPED)
    await app.admin.execute(remedy)
    await app.configure(MAPPED)
    await app.delete("u1")
    assert await app.values("SELECT usr FROM chats") == ["u2", "u2"]


async def test_a_preview_passes_over_a_cascade_that_the_worker_may_not_read(host):
    chain = """;
        CREATE TABLE hidden (id int PRIMARY KEY, chat int REFERENCES chats ON DELETE CASCADE);
        CREATE TABLE lower (id int PRIMARY KEY, up int REFERENCES hidden ON DELETE CASCADE);
        CREATE TABLE lowest (up int REFERENCES lower ON DELETE CASCADE)"""
    app = await host(TABLES + chain, MAPPED)
    role = await as_worker(app)
    await app.admin.execute(f"GRANT SELECT ON lower, lowest TO {role}")
    assert (await app.store.preview(Target.for_user("u1"))).blocked is None
