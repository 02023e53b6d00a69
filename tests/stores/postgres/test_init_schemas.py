"""`init`, `setup` and a deletion with nothing edited, judged by a dump.

In each schema, what starts with `gone-` is one person's, and `stay-` marks everyone else's.
"""

import asyncio
import json
import re
import sys
from pathlib import Path

import pytest

from delenda.model.target import Target
from delenda.stores.postgres.discovery.config_draft import write_starter

HERE = Path(__file__).parent
ANN, BOB = (f"aaaaaaaa-0000-4000-8000-00000000000{n}" for n in (1, 2))


@pytest.fixture
def marks(postgres):
    """`await marks(app)`: the marked values in a dump, large objects and materialised views."""

    async def read(app):
        dump = await asyncio.create_subprocess_exec(
            postgres.bin / "pg_dump", "--data-only", app.url, stdout=asyncio.subprocess.PIPE
        )
        texts = [(await dump.communicate())[0].decode()]
        texts += await app.values("SELECT encode(data, 'escape') FROM pg_largeobject")
        for view in await app.values("SELECT matviewname FROM pg_matviews"):
            texts += await app.values(f"SELECT {view}::text FROM {view}")
        return set(re.findall("(?:gone|stay)-[a-z-]+", "\n".join(texts).lower()))

    return read


@pytest.fixture
def erase(system, marks):
    async def run(app, user, draft=None):
        before = await marks(app)
        assert any(mark.startswith("gone") for mark in before)
        await system.configure((draft or await write_starter(app.url, app.url)).text)
        status = await system.delete(Target.for_user(user))
        assert status.state == "completed", status.blocked
        assert await marks(app) == {mark for mark in before if mark.startswith("stay")}

    return run


def schema(name):
    return (HERE / "schemas" / f"{name}.sql").read_text()


@pytest.mark.parametrize(
    "name",
    [
        "rails",
        "prisma",
        "federated",
        "keyless",
        "shop",
        "atlas",
        "paperwork",
        "suggestions",
        "albums",
        "moderation",
        "tracker",
        "everyday",
        "workspaces",
    ],
)
async def test_the_person_goes_and_everyone_else_stays(host, erase, name):
    # Where the sign-in and the public half are two tables, the half that others refer to has 2.
    await erase(await host(schema(name)), "2" if name == "federated" else "1")


async def test_others_rows_are_spared_although_the_sample_had_none(host, erase, system):
    app = await host(schema("unforeseen"))
    draft = await write_starter(app.url, app.url)
    assert draft.questions == []
    await app.admin.execute("""
        INSERT INTO prints VALUES (1, 2, 'stay-former-members-print');
        INSERT INTO stickers VALUES (1, 2, 'stay-former-members-sticker');
        INSERT INTO messages VALUES (1, 2, 'stay-his-message');
        INSERT INTO servings VALUES (1, 2, 'stay-his-serving');
        INSERT INTO tracings VALUES (1, 2, 'stay-his-tracing')
    """)
    await system.configure(draft.text)
    stopped = await system.delete(Target.for_user("1"))
    assert "rows of prints that are not the target's" in stopped.blocked.hint
    await system.client.cancel(stopped.operation_id)

    await app.admin.execute("UPDATE prints SET album_id = 2 WHERE created_by = 2")
    await erase(app, "1", draft)
    dangling = """
        SELECT chat_id FROM messages WHERE chat_id NOT IN (SELECT id FROM chats) UNION ALL
        SELECT recipe_id FROM servings WHERE recipe_id NOT IN (SELECT id FROM recipes) UNION ALL
        SELECT drawing_id FROM tracings WHERE drawing_id IS NOT NULL"""
    assert await app.values(dangling) == []


async def test_the_only_member_of_an_organisation_waits_for_an_answer(host, system):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, email text);
        CREATE TABLE teams (id int PRIMARY KEY, name text);
        CREATE TABLE members (team_id int REFERENCES teams, user_id int, role text);
        CREATE TABLE contacts (team_id int NOT NULL REFERENCES teams, name text);
        INSERT INTO users VALUES (1), (2), (3); INSERT INTO teams VALUES (1), (2), (3);
        INSERT INTO members VALUES (1, 1, 'owner'), (2, 2, 'owner'), (2, 1, 'owner');
        INSERT INTO members VALUES (3, 3, 'guest');
        INSERT INTO contacts VALUES (1, 'a customer'), (2, 'another');
        ALTER TABLE members ADD id serial PRIMARY KEY;
        ALTER TABLE contacts ADD updated_by int DEFAULT 1 REFERENCES members
    """)
    await system.configure((await write_starter(app.url, app.url)).text)
    assert "its only member" in (await system.delete(Target.for_user("1"))).blocked.hint
    for user in "23":
        assert (await system.delete(Target.for_user(user))).state == "completed"
    assert await app.values("SELECT count(*) FROM contacts") == [2]


def teams_with(mark):
    return f"""
        CREATE TABLE users (id int PRIMARY KEY, email text);
        CREATE TABLE teams (id int PRIMARY KEY, {mark});
        CREATE TABLE members (team_id int REFERENCES teams, user_id int REFERENCES users);
    """


@pytest.mark.parametrize(
    ("mark", "personal", "common"),
    [
        ("is_personal bool", "true", "false"),
        ("kind text", "'personal'", "'company'"),
        ("seats int", "1", "5"),  # Nothing shows whose a team is, or who runs it.
    ],
)
async def test_a_team_of_one_waits_if_it_has_no_roles_or_is_not_marked_as_personal(
    host, system, mark, personal, common
):
    app = await host(f"""
        {teams_with(mark)}
        CREATE TABLE contacts (team_id int NOT NULL REFERENCES teams, name text);
        INSERT INTO users VALUES (1), (2), (3), (4);
        INSERT INTO teams VALUES (1, {common}), (2, {common}), (3, {personal});
        INSERT INTO members VALUES (1, 1), (2, 2), (2, 3), (3, 4);
        INSERT INTO contacts VALUES (1, 'of a team of one'), (2, 'of a team of two')
    """)
    await system.configure((await write_starter(app.url, app.url)).text)
    assert "its only member" in (await system.delete(Target.for_user("1"))).blocked.hint
    assert (await system.delete(Target.for_user("2"))).state == "completed"
    assert await app.values("SELECT user_id FROM members ORDER BY 1") == [1, 3, 4]
    is_marked = not mark.startswith("seats")
    status = await system.delete(Target.for_user("4"))
    assert status.state == ("completed" if is_marked else "blocked")
    assert await app.values("SELECT id FROM teams ORDER BY 1") == [1, 2] + [3] * (not is_marked)
    assert await app.values("SELECT count(*) FROM contacts") == [2]


@pytest.mark.parametrize(
    ("mark", "personal", "other"),
    [
        ("is_personal bool", "true", "NULL"),
        ("kind text", "'personal'", "'company'"),
        ("n int", 1, 1),
    ],
)
async def test_a_team_of_one_waits_if_the_sample_misses_it_or_its_text_lies_deep(
    host, system, mark, personal, other
):
    app = await host(f"""
        {teams_with(mark)}
        CREATE TABLE boards (id int PRIMARY KEY, team_id int NOT NULL REFERENCES teams);
        CREATE TABLE cards (board_id int NOT NULL REFERENCES boards, body jsonb);
        INSERT INTO users SELECT generate_series(1, 300);
        INSERT INTO teams SELECT id, CASE id WHEN 150 THEN {other} ELSE {personal} END FROM users;
        INSERT INTO members SELECT id, id FROM users;
        INSERT INTO boards SELECT id, id FROM teams;
        INSERT INTO cards SELECT id, '{{}}' FROM boards
    """)
    await system.configure((await write_starter(app.url, app.url)).text)
    assert "its only member" in (await system.delete(Target.for_user("150"))).blocked.hint
    assert await app.values("SELECT count(*) FROM cards") == [300]


async def test_supabase_auth_can_still_read_the_account_and_files_are_not_orphaned(
    host, erase, system
):
    app = await host(schema("supabase"))
    draft = await write_starter(app.url, app.url)
    # The log was empty when the rules were written.
    for payload, address in (
        ({"actor_id": ANN, "actor_name": "gone-actor"}, "gone-address"),
        ({"actor_id": "0", "traits": {"user_id": ANN, "user_phone": "gone-phone"}}, ""),
        ({"actor_id": BOB}, "stay-address"),
    ):
        await app.admin.execute(
            "INSERT INTO auth.audit_log_entries VALUES ($1, $2)", json.dumps(payload), address
        )
    await erase(app, ANN, draft)
    usable = "SELECT recovery_token || email_change = '' FROM auth.users WHERE banned_until > now()"
    assert await app.values(usable) == [True]
    refused = await system.delete(Target.for_user(BOB))
    assert "Storage API" in refused.blocked.hint


async def test_django_and_its_packages(host, erase):
    app = await host()
    site = await asyncio.create_subprocess_exec(
        *(sys.executable, HERE / "django_site" / "run.py", app.url),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert json.loads(await site.stdout.readline())["signed_in"] == ["1", "2"]
        draft = await write_starter(app.url, app.url)
        assert (draft.inference.draft.frameworks, draft.questions) == (["Django"], [])
        # The file is used on another database, where the user's and the room's types are swapped.
        await app.admin.execute("""
            CREATE TEMP TABLE swap AS SELECT a.id AS old, b.id AS new
            FROM django_content_type a, django_content_type b
            WHERE (a.model, b.model) IN (('user', 'room'), ('room', 'user'));
            UPDATE django_content_type SET id = -new FROM swap WHERE id = old;
            UPDATE django_content_type SET id = -id WHERE id < 0;
            UPDATE forum_flag SET content_type_id = new FROM swap WHERE content_type_id = old;
            UPDATE django_admin_log SET content_type_id = new FROM swap WHERE content_type_id = old
        """)
        await erase(app, "1", draft)
    finally:
        out, _ = await site.communicate(b"\n")
    assert json.loads(out) == {"signed_in": [None, "2"], "can_sign_in": False}
