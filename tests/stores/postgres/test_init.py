import asyncio
import json
import tomllib

import pytest
import typer
from typer.testing import CliRunner

from delenda.model.errors import InvalidInput
from delenda.model.target import Target
from delenda.service.cli.init import init
from delenda.stores.postgres.discovery.config_draft import write_starter
from delenda.stores.postgres.discovery.schema_survey import briefly_each
from delenda.stores.registry import load

SAAS = """
CREATE TABLE organizations (id text PRIMARY KEY);
CREATE TABLE users (id int PRIMARY KEY, org_id text REFERENCES organizations);
CREATE TABLE conversations (id int PRIMARY KEY, org_id text, user_id int REFERENCES users);
CREATE TABLE messages (id int PRIMARY KEY, conversation_id int REFERENCES conversations);
CREATE TABLE "Message ""Parts" (m int REFERENCES messages);
CREATE TABLE summaries (conversation_id int);
CREATE TABLE profiles (user_id int REFERENCES users);
CREATE TABLE embeddings (meta jsonb);
CREATE TABLE settings (org_id text);
CREATE TABLE approvals (approved_by int REFERENCES users ON DELETE SET NULL);
CREATE TABLE clicks (user_id int);
CREATE TABLE countries (code text);
INSERT INTO organizations VALUES ('a');
INSERT INTO users VALUES (1, 'a'), (2, 'a');
INSERT INTO conversations SELECT id, org_id, id FROM users;
INSERT INTO messages SELECT id, id FROM conversations;
INSERT INTO "Message ""Parts" SELECT id FROM messages;
INSERT INTO summaries SELECT id FROM conversations;
INSERT INTO profiles SELECT id FROM users;
INSERT INTO clicks SELECT id FROM users;
INSERT INTO approvals SELECT id FROM users;
INSERT INTO embeddings
SELECT jsonb_build_object('org_id', org_id, 'user_id', id, 'text', 'private') FROM users;
"""
OWNED = {"users", "conversations", "messages", 'Message "Parts', "summaries"}
OWNED |= {"profiles", "embeddings", "clicks"}


async def run_init(*arguments, **env):
    command = typer.Typer()
    command.command()(init)
    return await asyncio.to_thread(CliRunner().invoke, command, arguments, env=env)


async def accept_starter(app, **options):
    """Use the file's rules, with no `[person]`."""
    starter = await write_starter(app.url, "", **options)
    tables = starter.text[starter.text.index("[stores.app.tables") :]
    await app.configure(tables.replace("stores.app.", ""))
    return starter


def tables_of(text):
    return tomllib.loads(text)["stores"]["app"]["tables"]


def asked_about(starter):
    """The tables that have a `block` rule."""
    tables = tables_of(starter.text)
    return {name for name, t in tables.items() if any("block" in r for r in t.get("also", ()))}


async def test_each_table_is_placed_and_no_value_reaches_the_file(host, tmp_path):
    app = await host(SAAS)
    starter = await write_starter(app.url, "postgresql://")
    assert set(starter.mapped) == OWNED | {"organizations", "settings", "approvals"}
    assert (starter.unplaced, starter.questions, starter.tried) == ([], [], 2)
    assert "private" not in starter.text and "no personal data" not in starter.text
    assert starter.text.endswith("countries\n")
    tables = tables_of(starter.text)
    assert tables["conversations"] == {"tenant": "org_id", "user": "user_id", "thread": "id"}
    assert tables["profiles"] == {"via": {"table": "users", "on": {"user_id": "id"}}}
    assert [rule["clear"] for rule in tables["approvals"]["also"]] == [["approved_by"]]
    assert load(starter.text.encode(), tmp_path).config.person.table == "users"


async def test_a_table_that_cannot_be_read_costs_no_other_its_sample(host):
    app = await host("CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS SELECT 2 AS n")
    found = await briefly_each(app.admin, ["TABLE a", "SELECT 1 / 0", "TABLE b"] * 7)
    assert [[row["n"] for row in rows] for rows in found] == [[1], [], [2]] * 7


async def test_an_id_of_something_else_is_not_taken_for_the_users(host):
    app = await host("""
        CREATE TABLE customers (id int PRIMARY KEY); CREATE TABLE files (uid int PRIMARY KEY);
        CREATE TABLE orders (customer_id int REFERENCES customers); CREATE TABLE notes (user_id int)
    """)
    assert (await write_starter(app.url, "")).mapped == ["notes"]
    await app.admin.execute("DROP TABLE notes, files")
    assert (await write_starter(app.url, "")).mapped == ["customers", "orders"]


async def test_two_likely_tables_of_people_are_a_question(host, tmp_path):
    app = await host("""
        CREATE TABLE patients (id int PRIMARY KEY, email text);
        CREATE TABLE students (id int PRIMARY KEY, email text); CREATE TABLE keyless (email text)
    """)
    output = ("--output", str(file := tmp_path / "delenda.toml"))
    for arguments, said in (((), "--people"), (("--people", "keyless"), "such as patients")):
        refused = await run_init(app.url, *output, *arguments)
        assert (refused.exit_code, said in refused.stderr, file.exists()) == (1, True, False)
    assert (await run_init(app.url, *output, "--people", "students")).exit_code == 0
    assert tomllib.loads(file.read_text())["person"]["table"] == "students"


async def test_users_who_have_no_rows_may_be_the_staff(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, email text, password text);
        CREATE TABLE subscribers (id int PRIMARY KEY, email text);
        CREATE TABLE bounces (subscriber_id int REFERENCES subscribers);
        CREATE TABLE sessions (data jsonb);
        INSERT INTO users VALUES (1, 'staff@example.test');
        INSERT INTO subscribers VALUES (1, 'ann@example.test');
        INSERT INTO sessions VALUES ('{"user_id": 1}')
    """)
    with pytest.raises(InvalidInput, match="in users or in subscribers"):
        await write_starter(app.url, "")
    chosen = await write_starter(app.url, "", people="subscribers")
    assert "user" not in tables_of(chosen.text)["sessions"]
    await app.admin.execute("CREATE TABLE notes (user_id int, body text)")
    assert "notes" in (await write_starter(app.url, "")).mapped


async def test_a_grant_between_two_people_is_a_question_and_a_padded_id_is_none(host):
    app = await host("""
        CREATE TABLE users (id varchar(40) PRIMARY KEY, email text);
        CREATE TABLE notes (user_id char(36), body text);
        CREATE TABLE vault_access (
            grantor_id varchar REFERENCES users, grantee_id varchar REFERENCES users, secret text
        )
    """)
    tables = tables_of((await write_starter(app.url, "")).text)
    assert tables["notes"] == {"user": "user_id"}
    asked = [rule["user"] for rule in tables["vault_access"]["also"] if "block" in rule]
    assert sorted(asked) == ["grantee_id", "grantor_id"]


async def test_rows_that_may_be_the_persons_or_others_are_questions(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, email text);
        CREATE TABLE folders (id int PRIMARY KEY, owner_id int NOT NULL REFERENCES users);
        CREATE TABLE links (folder_id int NOT NULL REFERENCES folders, url text,
                            created_by int REFERENCES users);
        CREATE TABLE orders (id int PRIMARY KEY, user_id int REFERENCES users, total numeric);
        CREATE TABLE order_notes (order_id int NOT NULL REFERENCES orders, message text,
                                  user_id int REFERENCES users);
        CREATE TABLE queues (id int PRIMARY KEY, email text, title text);
        CREATE TABLE tickets (queue_id int NOT NULL REFERENCES queues, title text);
        INSERT INTO users VALUES (1, 'ann@example.test'), (2, 'bob@example.test');
        INSERT INTO folders VALUES (1, 1), (2, 1);
        INSERT INTO links VALUES (1, 'hers alone', 1), (2, 'his, with no membership', 2);
        INSERT INTO orders VALUES (1, 1, 10); INSERT INTO order_notes VALUES (1, 'rang', 2);
        INSERT INTO queues VALUES (1, 'ann@example.test', 'Help'); INSERT INTO tickets VALUES (1)
    """)
    tables = tables_of((starter := await write_starter(app.url, "")).text)
    assert asked_about(starter) == {"links", "order_notes", "queues"}
    assert tables["links"].keys() == tables["queues"].keys() == {"also"}


async def test_what_no_rule_can_tell_apart_is_a_question_even_with_no_such_row(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, email text);
        CREATE TABLE sheets (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users);
        CREATE TABLE sheet_shares (sheet_id int NOT NULL REFERENCES sheets, email text, role text);
        CREATE TABLE sheet_cells (id int PRIMARY KEY, sheet_id int NOT NULL REFERENCES sheets,
            created_by int REFERENCES users, copy_of int REFERENCES sheet_cells, formula text);
        CREATE TABLE sheet_scans (sheet_id int REFERENCES sheets, creator_email text, n int);
        CREATE TABLE maps (id int PRIMARY KEY, user_id int NOT NULL);
        CREATE TABLE map_members (map_id int NOT NULL, user_id int NOT NULL);
        CREATE TABLE moderations (user_id int REFERENCES users, reason text);
        CREATE TABLE ip_bans (user_id int REFERENCES users, ip text);
        CREATE TABLE rooms (id int PRIMARY KEY);
        CREATE TABLE moderation_logs (user_id int, room_id int REFERENCES rooms, flagged_text text);
        CREATE TABLE claims (id int PRIMARY KEY, user_id int NOT NULL);
        CREATE TABLE claim_forms (claim_id int NOT NULL, scanned_by int, iban text)
    """)
    assert asked_about(await write_starter(app.url, "")) == {
        "sheet_shares",
        "sheet_cells",
        "sheet_scans",
        "map_members",
        "moderations",
        "ip_bans",
        "moderation_logs",
        "claim_forms",
    }


async def test_a_chat_with_a_machine_is_deleted_and_a_prefix_hides_no_key(host):
    app = await host("""
        CREATE TABLE shop_users (id int PRIMARY KEY, email text, bill_address_id int);
        CREATE TABLE shop_addresses (id int PRIMARY KEY, street text);
        CREATE TABLE shop_flags (item_type text, item_id int);
        CREATE TABLE chats (id int PRIMARY KEY, user_id int NOT NULL);
        CREATE TABLE messages (chat_id int NOT NULL, user_id int NOT NULL, role text);
        INSERT INTO shop_users VALUES (1, 'ann@example.test'); INSERT INTO chats VALUES (1, 1);
        INSERT INTO messages VALUES (1, 1, 'user'), (1, 1, 'assistant')
    """)
    tables = tables_of((await write_starter(app.url, "")).text)
    assert tables["chats"] == {"user": "user_id", "thread": "id"}
    assert tables["shop_addresses"]["via"]["on"] == {"id": "bill_address_id"}
    assert {"ShopUser", "Shop::User"} < set(tables["shop_flags"]["where"]["item_type"])


async def test_a_log_that_would_keep_a_short_username_or_their_words_is_a_question(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, username text);
        CREATE TABLE comments (user_id int REFERENCES users, body text);
        CREATE TABLE activities (creator_id int REFERENCES users, data text);
        INSERT INTO users VALUES (1, 'ann'), (2, 'admin');
        INSERT INTO comments VALUES (1, 'What Ann said');
        INSERT INTO activities VALUES (2, '{"role": "admin"}')
    """)
    assert asked_about(await write_starter(app.url, "")) == set()
    await app.admin.execute("""
        INSERT INTO activities VALUES (2, '{"assignee": "ann"}'), (1, '{"body": "What Ann said"}')
    """)
    assert asked_about(await write_starter(app.url, "")) == {"users", "activities"}


async def test_what_the_data_leave_open_stops_a_request_with_its_question(host, system):
    app = await host("""
        CREATE TABLE users (id text PRIMARY KEY); CREATE TABLE teams (id int PRIMARY KEY);
        CREATE TABLE boards (team_id int NOT NULL REFERENCES teams, user_id text REFERENCES users,
                             title text);
        CREATE TABLE profiles (user_id text, bio text);
        INSERT INTO users VALUES ('@a:x'), ('@b:x'); INSERT INTO teams VALUES (1);
        INSERT INTO boards VALUES (1, '@a:x', 'plans'); INSERT INTO profiles VALUES ('a', 'hello')
    """)
    starter = await write_starter(app.url, app.url)
    assert (starter.unplaced, len(starter.questions)) == (["profiles"], 2)
    await system.configure(starter.text)
    stopped = await system.delete(Target.for_user("@b:x"))
    assert (stopped.blocked.code, "profiles" in stopped.blocked.hint) == (
        "COVERAGE_INCOMPLETE",
        True,
    )
    await system.client.cancel(stopped.operation_id)

    await app.admin.execute("DROP TABLE profiles")
    assert "belong to the person" in (await system.delete(Target.for_user("@a:x"))).blocked.hint
    assert (await system.delete(Target.for_user("@b:x"))).state == "completed"
    assert await app.values("SELECT title FROM boards") == ["plans"]


async def test_the_trial_mends_what_it_can_and_reports_the_rest(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, email text, name text);
        CREATE TABLE banners (line text, scan bytea, credit text);
        INSERT INTO users VALUES (1, 'ann@example.test', 'Ann Quill');
        INSERT INTO banners SELECT 'plain' FROM generate_series(1, 150);
        INSERT INTO banners VALUES ('by ann@example.test', 'ann@example.test', 'by Ann Quill')
    """)
    starter = await write_starter(app.url, "")
    assert [rule["redact"] for rule in tables_of(starter.text)["banners"]["also"]] == [["line"]]
    assert [question.split()[0] for question in starter.questions] == [
        "banners.scan",
        "banners.credit",
    ]
    assert (
        "ann"
        not in (starter.text + "".join(starter.questions)).replace("banner", "").lower().split()
    )
    assert await app.values("SELECT count(*) FROM pg_namespace WHERE nspname ~ 'delenda'") == [0]


async def test_a_row_that_only_mentions_a_users_row_is_not_given_to_them(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY);
        CREATE TABLE posts (id int PRIMARY KEY, user_id int REFERENCES users);
        CREATE TABLE likes (post int REFERENCES posts, liked_by int REFERENCES users);
        CREATE TABLE replies (post int REFERENCES posts, sender_id int);
        CREATE TABLE sections (id int PRIMARY KEY, best int REFERENCES posts ON DELETE SET NULL);
        CREATE TABLE banners (section int REFERENCES sections);
        INSERT INTO users VALUES (1), (2); INSERT INTO posts VALUES (1, 1), (2, 2);
        INSERT INTO likes VALUES (1, 2), (2, 1); INSERT INTO replies VALUES (1, 2), (2, 1);
        INSERT INTO sections VALUES (1, 1); INSERT INTO banners VALUES (1)
    """)
    await accept_starter(app)
    await app.delete("1")
    assert await app.values("SELECT id FROM users") == [2]
    assert await app.values(
        "SELECT liked_by FROM likes UNION ALL SELECT sender_id FROM replies"
    ) == [2, 2]
    assert await app.values("SELECT id FROM sections JOIN banners ON section = id") == [1]


async def test_an_update_adds_what_is_new_and_leaves_the_rest_as_it_is(host, tmp_path):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, email text);
        CREATE TABLE notes (id int PRIMARY KEY, user_id int REFERENCES users);
        CREATE TABLE contracts (id int PRIMARY KEY, user_id int REFERENCES users);
        CREATE TABLE sheets (user_id int REFERENCES users, edited_by int)
    """)
    mine = (
        f'\ufeff# Mine.\r\n[stores.app]\r\nkind = "postgres"\r\nurl = "{app.url}"\r\n'
        'tables.users.user = "id"  # and this\r\ntables.sheets = { user = "user_id" }\r\n'
        '[stores.app.tables.notes]\r\nuser = "user_id"\r\n'
        '[stores.app.tables.contracts]\r\nuser = "user_id"\r\nkeep = "the law"'
    ).encode()
    (file := tmp_path / "delenda.toml").write_bytes(mine)
    await app.admin.execute("""
        ALTER TABLE notes ADD updated_by int REFERENCES users;
        CREATE TABLE note_parts (note_id int NOT NULL REFERENCES notes, body text);
        CREATE TABLE contract_pages (contract_id int NOT NULL REFERENCES contracts, body text)
    """)
    found = json.loads((await run_init("--update", "--json", "-o", str(file))).stdout)
    assert set(found["mapped"]) == {"[person]", "notes", "note_parts"}
    assert set(found["unplaced"]) == {"contract_pages", "sheets"}
    updated = file.read_bytes()
    assert updated.startswith(mine)
    tables = tables_of(updated.decode("utf-8-sig"))
    assert tables["notes"]["also"] == [{"user": "updated_by", "clear": ["updated_by"]}]
    assert "contract_pages" not in tables
    assert "nothing new" in (await run_init("--update", "-o", str(file))).stdout
    assert file.read_bytes() == updated


async def test_an_update_asks_about_a_new_column_of_an_anonymised_table(host, tmp_path):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, email text);
        CREATE TABLE teams (owner_id int NOT NULL REFERENCES users, name text)
    """)
    (file := tmp_path / "delenda.toml").write_text((await write_starter(app.url, app.url)).text)
    assert "nothing new" in (await run_init("--update", "-o", str(file))).stdout
    await app.admin.execute("ALTER TABLE users ADD nickname text")
    assert "nothing erases nickname" in (await run_init("--update", "-o", str(file))).stdout


async def test_a_rule_that_cannot_run_is_a_question_and_the_rest_is_written(host, tmp_path):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY);
        CREATE TABLE albums (id numeric PRIMARY KEY, user_id int REFERENCES users);
        CREATE TABLE album_pages (id int PRIMARY KEY, album_id int NOT NULL REFERENCES albums,
                                  updated_by int REFERENCES users);
        CREATE TABLE album_page_notes (album_page_id int NOT NULL REFERENCES album_pages, body text)
    """)
    starter = await write_starter(app.url, app.url)
    assert starter.unplaced == ["album_page_notes", "album_pages"]
    assert set(load(starter.text.encode(), tmp_path).stores["app"].mappings()) == {
        "users",
        "albums",
    }


async def test_odd_names_and_labels_stay_text(host, tmp_path):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, "e'mail"" --" text);
        CREATE TABLE "x""; DROP TABLE users; --" ("user id" int REFERENCES users, "%s {0}" text);
        CREATE TABLE tags (item_type text, item_id int, meta jsonb);
        INSERT INTO users VALUES (1, 'ann@example.test');
        INSERT INTO tags VALUES ('${HOME}.User', 1, '{"${HOME}_user_id": 1, "\\n": {"": 1}}')
    """)
    starter = await write_starter(app.url, app.url)
    assert "${" not in starter.text
    assert load(starter.text.encode(), tmp_path).config.person.columns == [
        ("email", "users", "e'mail\" --")
    ]


async def test_one_kind_of_id_names_the_user_in_every_table(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, code text UNIQUE);
        CREATE TABLE profiles (id int PRIMARY KEY, user_id int REFERENCES users);
        CREATE TABLE posts (user_id int REFERENCES profiles);
        CREATE TABLE notes (user_id text REFERENCES users (code));
        INSERT INTO users VALUES (1, 'ann'), (2, 'bob'); INSERT INTO profiles VALUES (2, 1), (1, 2);
        INSERT INTO posts VALUES (1), (2); INSERT INTO notes VALUES ('ann'), ('bob')
    """)
    await accept_starter(app)
    assert "OWNER_MISMATCH" not in [finding.code for finding in await app.store.check()]
    assert await app.delete("1") == {"users": 1, "profiles": 1, "posts": 1, "notes": 1}
    assert await app.values("TABLE posts") == [1]

    await app.configure('tables.profiles.user = "user_id"\ntables.posts.user = "user_id"')
    assert "OWNER_MISMATCH" in [finding.code for finding in await app.store.check()]

    await app.admin.execute("""
        DROP TABLE posts, notes, profiles; ALTER TABLE users RENAME code TO user_id;
        CREATE TABLE notes (user_id text)
    """)
    with pytest.raises(InvalidInput, match=r"users\.id or users\.user_id"):
        await write_starter(app.url, "")
    await app.admin.execute("INSERT INTO notes VALUES ('bob')")
    assert tables_of((await write_starter(app.url, "")).text)["users"] == {"user": "user_id"}


async def test_another_kind_of_user_with_the_same_number_keeps_their_rows(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE admins (id int PRIMARY KEY);
        CREATE TABLE chats (user_id int PRIMARY KEY REFERENCES users);
        CREATE TABLE logins (user_id int REFERENCES admins);
        CREATE TABLE audits (user_id int, user_type text);
        CREATE SCHEMA shop; CREATE TABLE shop.users (id int PRIMARY KEY);
        CREATE TABLE shop.carts (user_id int REFERENCES shop.users);
        CREATE TABLE shop.visits (user_id int);
        INSERT INTO users VALUES (7); INSERT INTO chats VALUES (7);
        INSERT INTO admins VALUES (7); INSERT INTO logins VALUES (7);
        INSERT INTO audits VALUES (7, 'Admin'); INSERT INTO shop.users VALUES (7);
        INSERT INTO shop.carts VALUES (7); INSERT INTO shop.visits VALUES (7)
    """)
    await accept_starter(app)
    assert await app.delete("7") == {"users": 1, "chats": 1}


async def test_the_tables_of_users_and_tenants_are_known_by_the_keys_to_them(host):
    app = await host("""
        CREATE TABLE companies (id int PRIMARY KEY);
        CREATE TABLE organizations (id int PRIMARY KEY, tenant_id int REFERENCES companies);
        CREATE TABLE accounts (id int PRIMARY KEY, tenant_id int REFERENCES companies);
        CREATE TABLE messages (tenant_id int, user_id int REFERENCES accounts, chat_id int);
        INSERT INTO companies VALUES (1), (2); INSERT INTO organizations VALUES (1, 2), (2, 1);
        INSERT INTO accounts VALUES (7, 2), (8, 2); INSERT INTO messages VALUES (2, 7), (2, 8)
    """)
    await accept_starter(app)
    assert await app.delete(Target.for_user("7", "2")) == {"accounts": 1, "messages": 1}
    assert await app.delete(Target.for_tenant("1")) == {"companies": 1, "organizations": 1}
    assert await app.values("SELECT tenant_id FROM organizations") == [2]


async def test_a_deep_web_of_composite_keys_is_followed_once(host):
    key = "FOREIGN KEY (org_id, id) REFERENCES"
    app = await host(
        """CREATE TABLE orgs (id int PRIMARY KEY); CREATE TABLE firms (id int PRIMARY KEY);
        CREATE TABLE t0 (org_id int REFERENCES firms, id int, PRIMARY KEY (org_id, id));"""
        + "".join(
            f"CREATE TABLE t{n + 1} (LIKE t0 INCLUDING ALL, {key} t{n}, {key} t{n});"
            for n in range(40)
        )
    )
    assert set((await write_starter(app.url, "")).mapped) == {
        "firms",
        *(f"t{n}" for n in range(41)),
    }


async def test_a_url_leads_to_a_receipt(host, system):
    app = await host(SAAS)
    output = ("--output", str(system.settings.config_path))
    assert (await run_init(app.url, *output)).exit_code == 1
    written = await run_init("--force", "--json", *output, APP_DATABASE_URL=app.url)
    assert json.loads(written.stdout)["url_variable"] == "APP_DATABASE_URL"
    text = system.settings.config_path.read_text()
    assert app.url not in text

    second = await host("CREATE TABLE t (usr text); INSERT INTO t VALUES ('1'), ('2')")
    await system.configure(
        text.replace("${APP_DATABASE_URL}", app.url)
        + f"""[stores.second]\nkind = "postgres"\nurl = "{second.url}"
        tables.t = {{ user = "usr", any_tenant = true }}"""
    )
    assert [f.message for f in await system.client.check() if f.level == "error"] == []

    refused = await system.delete(Target.for_user("01", "a"))
    assert (refused.state, refused.blocked.code) == ("blocked", "ID_RESPELLED")
    status = await system.delete(Target.for_user("1", "a"))
    deleted = {store.name: store.deleted for store in status.stores}
    assert (status.state, deleted) == ("completed", {"ledger": 0, "app": len(OWNED), "second": 1})
    assert (await system.receipt(status.operation_id)).outcome == "erased"
    assert await app.values("SELECT conversation_id FROM messages") == [2]
    assert await app.refuses("INSERT INTO users VALUES (1, 'a')")
    assert await second.values("SELECT usr FROM t") == ["2"]
