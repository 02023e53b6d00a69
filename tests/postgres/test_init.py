import asyncio
import json
import tomllib

import typer
from typer.testing import CliRunner

from delenda.model.scope import Target
from delenda.service.cli.init import init
from delenda.stores.postgres.starter import write_starter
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
INSERT INTO approvals SELECT id FROM users;
INSERT INTO embeddings
SELECT jsonb_build_object('org_id', org_id, 'user_id', id, 'text', 'private') FROM users;
"""
OWNED = {*("users", "conversations", "messages", 'Message "Parts', "profiles", "embeddings")}


async def run_init(*arguments, **env):
    command = typer.Typer()
    command.command()(init)
    return await asyncio.to_thread(CliRunner().invoke, command, arguments, env=env)


async def accept_starter(app):
    starter = await write_starter(app.url, "")
    tables = starter.text[starter.text.index("[stores.app.tables") :]
    await app.configure(tables.replace("stores.app.", ""))
    return starter


async def test_doubtful_tables_are_left_as_comments_and_the_rest_is_placed(host, tmp_path):
    app = await host(SAAS)
    starter = await write_starter(app.url, "postgresql://")
    assert set(starter.mapped) == OWNED | {"organizations", "settings"}
    assert starter.unplaced == ["approvals", "clicks", "countries", "summaries"]
    assert "private" not in starter.text
    tables = tomllib.loads(starter.text)["stores"]["app"]["tables"]
    assert tables["conversations"] == {"tenant": "org_id", "user": "user_id", "thread": "id"}
    assert tables["profiles"] == {"via": {"table": "users", "on": {"user_id": "id"}}}
    head, _, comments = starter.text.partition("until you map them.\n")
    settled = [line[2:] for line in comments.splitlines() if line[2:3] == "[" or " = " in line]
    accepted = tomllib.loads(head + "\n" + "\n".join(settled))
    assert accepted["stores"]["app"]["tables"]["clicks"] == {"user": "user_id", "any_tenant": True}
    assert set(load(starter.text.encode(), tmp_path).stores["app"].mappings()) == set(
        starter.mapped
    )


async def test_an_id_of_something_else_is_not_taken_for_the_users(host):
    app = await host("""
        CREATE TABLE customers (id int PRIMARY KEY); CREATE TABLE files (uid int PRIMARY KEY);
        CREATE TABLE orders (customer_id int REFERENCES customers); CREATE TABLE notes (user_id int)
    """)
    assert (await write_starter(app.url, "")).mapped == ["notes"]
    await app.admin.execute("DROP TABLE notes, files")
    assert (await write_starter(app.url, "")).mapped == ["customers", "orders"]


async def test_a_row_that_only_mentions_a_users_row_is_not_given_to_them(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY);
        CREATE TABLE posts (id int PRIMARY KEY, user_id int REFERENCES users);
        CREATE TABLE likes (post int REFERENCES posts, liked_by int REFERENCES users);
        CREATE TABLE replies (post int REFERENCES posts, sender_id int);
        CREATE TABLE sections (id int PRIMARY KEY, best int REFERENCES posts ON DELETE SET NULL);
        CREATE TABLE banners (section int REFERENCES sections);
        CREATE TABLE profiles (id int PRIMARY KEY REFERENCES users)
    """)
    starter = await write_starter(app.url, "")
    assert starter.mapped == ["posts", "profiles", "users"]
    assert "no personal data" not in starter.text


async def test_one_kind_of_id_names_the_user_in_every_table(host):
    app = await host("""
        CREATE TABLE users (id int PRIMARY KEY, login text UNIQUE);
        CREATE TABLE profiles (id int PRIMARY KEY, user_id int REFERENCES users);
        CREATE TABLE posts (user_id int REFERENCES profiles);
        CREATE TABLE notes (user_id text REFERENCES users (login));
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
        DROP TABLE posts, notes, profiles; ALTER TABLE users RENAME login TO user_id;
        CREATE TABLE notes (user_id text)
    """)
    assert (await write_starter(app.url, "")).unplaced == ["users"]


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
    assert "an assistant's" in (await accept_starter(app)).text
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
    assert (await write_starter(app.url, "")).mapped == ["orgs"]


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
    errors = [f.message.split()[0] for f in await system.client.check() if f.level == "error"]
    assert errors == ["approvals", "clicks", "summaries"]

    refused = await system.delete(Target.for_user("01", "a"))
    assert (refused.state, refused.blocked.code) == ("blocked", "ID_RESPELLED")
    status = await system.delete(Target.for_user("1", "a"))
    deleted = {store.name: store.deleted for store in status.stores}
    assert (status.state, deleted) == ("completed", {"ledger": 0, "app": len(OWNED), "second": 1})
    assert (await system.receipt(status.operation_id)).outcome == "erased"
    assert await app.values("SELECT conversation_id FROM messages") == [2]
    assert await app.refuses("INSERT INTO users VALUES (1, 'a')")
    assert await second.values("SELECT usr FROM t") == ["2"]
