"""No receipt is signed over a trace, and one search serves every request that waits for it."""

import signal

import pytest

from delenda import Target
from delenda.stores.postgres.store import PostgresStore
from support.servers import eventually

SCHEMA = """
CREATE TABLE users (id int PRIMARY KEY, email text, name text);
CREATE TABLE jobs (arguments jsonb);
INSERT INTO users SELECT n, 'p' || n || '@example.test', 'Person ' || n
FROM generate_series(1, 5) n;
INSERT INTO jobs VALUES ('["p1@example.test", "Person 1"]'), ('["p5@example.test", "Person 1"]');
"""


def toml(url, more=""):
    return f"""
        [person]
        store = "app"
        table = "users"
        identifiers = {{ email = "email" }}
        [retry]
        max_backoff_seconds = 0.3
        [stores.app]
        kind = "postgres"
        url = "{url}"
        tables.users.user = "id"
        {more}
    """


@pytest.fixture
async def db(idle_system, connect):
    connection = await connect(idle_system.url)
    await connection.execute(SCHEMA)
    await idle_system.configure(toml(idle_system.url))
    return connection


@pytest.fixture
def passes(monkeypatch):
    """The number of requests in each pass."""
    sizes, search = [], PostgresStore.search_many

    async def counted(store, jobs):
        sizes.append(len(jobs))
        return await search(store, jobs)

    monkeypatch.setattr(PostgresStore, "search_many", counted)
    return sizes


async def statements(system, operation_id):
    return {
        (s.kind, s.subject): s for s in (await system.receipt(operation_id)).stores[1].statements
    }


async def test_a_trace_blocks_without_rescans_until_a_retry_or_a_new_rule(db, system, passes):
    status = await system.delete(Target.for_user("1"), operation_id="first")
    assert status.blocked.code == "TRACES_FOUND"
    assert "jobs.arguments (email: 1 row)" in status.blocked.hint
    revision = "SELECT revision FROM delenda.requests"
    start = await db.fetchval(revision)
    await eventually(lambda: db.fetchval(f"SELECT ({revision}) > {start} + 4"))
    assert passes == [1]

    await system.client.retry("first")
    await eventually(lambda: passes == [1, 1])
    await system.until("first", "blocked")

    await system.configure(toml(system.url, 'tables.jobs.redact = ["arguments"]'))
    await system.until("first", "completed")
    receipt = await system.receipt("first")
    searched = (await statements(system, "first"))["searched", "the database"]
    assert receipt.steps.purge_started_at < searched.at < receipt.steps.completed_at
    assert "email, in 3 columns of 2 tables" in searched.text
    left = await db.fetchval("SELECT string_agg(a::text, '' ORDER BY a->>0 ~ '@') FROM jobs j (a)")
    # The account had gone before the rule came. The name is a namesake's where it stands alone.
    assert left == '["[deleted]", "[deleted]"]["p5@example.test", "Person 1"]'
    assert await db.fetchval("SELECT count(*) FROM delenda.notes") == 0
    assert await db.fetchval("SELECT count(*) FROM users") == 4


async def test_requests_wait_for_the_next_pass_and_share_it(db, system, passes):
    await system.configure(toml(system.url, "search_every_hours = 6"))
    assert (await system.delete(Target.for_user("2"))).state == "completed"
    for user in "345":
        await system.client.delete(Target.for_user(user), operation_id=user)
    for user in "345":
        status = await system.until(user, lambda s: s.stores[1].code == "AWAITING_SEARCH")
        assert status.state == "reconciling"
    await system.client.retry("3")
    await system.until("3", lambda s: s.stores[1].code == "AWAITING_SEARCH")
    assert passes == [1]

    await db.execute("UPDATE delenda.search_passes SET last_started_at = now() - interval '7h'")
    for user in "345":
        await system.client.retry(user)

    await system.until("3", "completed")
    await system.until("4", "completed")
    assert (await system.until("5", "blocked")).blocked.code == "TRACES_FOUND"
    assert passes == [1, 3]
    assert await db.fetchval("SELECT array_agg(id) FROM users") == [1]


async def test_a_wait_for_the_search_does_not_keep_another_store_from_its_fence(db, system):
    file = toml(system.url, "search_every_hours = 6")
    await system.configure(file)
    assert (await system.delete(Target.for_user("2"))).state == "completed"
    await system.client.delete(Target.for_user("3"), operation_id="op")
    await system.until("op", lambda s: s.stores[1].code == "AWAITING_SEARCH")
    await system.configure(file + '[stores.paper]\nkind = "manual"\n', setup=False)
    await system.until("op", lambda s: s.stores[-1].code == "AWAITING_ACKNOWLEDGEMENT")
    assert await db.fetchval("SELECT array_agg(id ORDER BY id) FROM users") == [1, 4, 5]


async def test_a_worker_killed_in_a_pass_leaves_it_to_another(db, idle_system):
    system = idle_system
    worker = await system.spawn_worker(die_at="search:before_commit")
    await system.client.delete(Target.for_user("1"), operation_id="op")
    assert await worker.wait() == -signal.SIGKILL
    await db.execute("UPDATE delenda.search_passes SET running_until = now()")
    await system.start_worker()
    assert (await system.until("op", "blocked")).blocked.code == "TRACES_FOUND"


async def test_a_draft_is_previewed_with_a_search_and_changes_nothing(db, idle_system):
    system = idle_system
    result = await system.cli("preview", "--user", "1", "--search")
    assert (result.code, "TRACES_FOUND" in result.err) == (1, True)
    assert "jobs.arguments" in result.out
    assert "p1@" not in result.out + result.err

    (system.folder / "draft.toml").write_text(
        toml(system.url, 'tables.jobs.redact = ["arguments"]')
    )
    result = await system.cli(
        "preview", "--user", "1", "--search", "--draft", "draft.toml", "--json"
    )
    assert result.code == 0, result.err
    assert {trace["verdict"] for trace in result.json["stores"][1]["traces"]} == {"possible"}
    assert await db.fetchval("SELECT count(*) FROM jobs WHERE arguments ? 'p1@example.test'") == 1


@pytest.mark.parametrize("stand_in", ["{unique}@deleted.invalid", "gone@deleted.invalid"])
async def test_what_anonymised_an_account_is_not_taken_for_its_address(system, db, stand_in):
    rule = f'tables.users.set = {{ email = "{stand_in}", name = "" }}'
    await system.configure(toml(system.url, rule))
    for user in "223":
        assert (await system.delete(Target.for_user(user))).state == "completed"
    emails = "SELECT array_agg(id ORDER BY id) FROM users WHERE email LIKE '%@example.test'"
    assert await db.fetchval(emails) == [1, 4, 5]
