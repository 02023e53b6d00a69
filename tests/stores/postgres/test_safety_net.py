"""Coverage before the purge and the search after it catch what the rules miss."""

import random
import tomllib

import pytest

from delenda.model.config_file import PersonSettings
from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked, StoreContext
from delenda.stores.registry import build_store

ANN, BOB = "5f0c9a1e-7b2d-4c3e-9a41-0d5e6f7a8b9c", "0a1b2c3d-7b2d-4c3e-9a41-0d5e6f7a8b9c"
EMAIL = "ann@example.test"
PERSON = PersonSettings(store="app", table="users", identifiers={"email": "email"})
USERS = f"""
CREATE TABLE users (id uuid PRIMARY KEY, email text, name text);
INSERT INTO users VALUES ('{ANN}', '{EMAIL}', 'Ann Quill'), ('{BOB}', 'jo{EMAIL}', 'Jo Marsh');
"""
RULES = '[tables.users]\nuser = "id"\n'


def ann(target=None, **options):
    return with_identifiers(target or Target.for_user(ANN), [Identifier("email", EMAIL, **options)])


async def configure(app, toml, *, person=PERSON, url=None, setup=True):
    if app.store:
        await app.store.close()
    section = {"kind": "postgres", "url": url or app.url, **tomllib.loads(toml)}
    app.store = build_store("app", section, StoreContext(person=person))
    if setup:
        await app.store.setup()


async def purged(app, target=None):
    job = app.job(target or ann())
    await app.store.screen(job)
    await app.store.purge(await app.drained(job))
    assert not any((await app.store.readback(job)).values())
    return job


async def searched(app, job):
    """The receipt's statements, as {(kind, subject): count}. Raises what blocks it."""
    (blocked,) = await app.store.search_many([job])
    if blocked:
        raise blocked
    return {(s.kind, s.subject): s.count for s in job.statements}


async def refusal(work):
    with pytest.raises(StoreBlocked) as caught:
        await work
    return caught.value


async def test_an_undecided_table_or_column_blocks_before_a_set_null_can_cut_its_link(host):
    app = await host(f"""{USERS}
        CREATE TABLE chats (
            id int PRIMARY KEY, user_id uuid REFERENCES users, sort_by text, "closedBy" uuid,
            checker uuid REFERENCES users, github_user_id bigint
        );
        CREATE TABLE feedback (chat int REFERENCES chats ON DELETE SET NULL, body text);
        CREATE TABLE lines (chat int NOT NULL REFERENCES chats ON DELETE CASCADE, body text);
        CREATE TABLE plans (org_id int, price int);
        INSERT INTO chats (id, user_id) VALUES (1, '{ANN}'), (2, '{BOB}');
        INSERT INTO feedback VALUES (1, 'hers'), (2, 'his');
    """)
    rules = RULES + '[tables.chats]\nuser = "user_id"\n'
    await configure(app, rules)

    blocked = await refusal(purged(app))

    assert blocked.reason == "COVERAGE_INCOMPLETE"
    named = [name.split()[-1] for name in blocked.hint.split(" (")[:-1]]
    assert sorted(named) == ["chats.checker", "chats.closedBy", "feedback"]
    assert await app.values("SELECT chat FROM feedback") == [1, 2]
    assert (await app.store.preview(ann())).blocked.code == "COVERAGE_INCOMPLETE"
    assert sum(finding.level == "error" for finding in await app.store.check()) == 3

    rules += """
        [[tables.chats.also]]
        user = "checker"
        clear = ["checker"]
        [tables.feedback]
        via = { table = "chats", on = { chat = "id" } }
        [allow]
        chats.closedBy = "the ID of a bot"
    """
    await configure(app, rules)
    job = await purged(app)
    assert await app.values("SELECT body FROM feedback") == ["his"]
    assert ("allowed", "chats.closedBy") in await searched(app, job)


async def test_large_objects_that_would_outlive_their_rows_need_a_rule(host):
    app = await host(f"{USERS} ALTER TABLE users ADD passport oid")
    await configure(app, RULES)
    assert "users.passport (may name large objects" in (await refusal(purged(app))).hint
    await configure(app, RULES + 'objects = { column = "passport" }')
    await purged(app)
    assert await app.values("SELECT name FROM users") == ["Jo Marsh"]


async def test_an_address_that_the_person_points_to_needs_a_rule(host):
    app = await host(f"""{USERS}
        CREATE TABLE addresses (id int PRIMARY KEY, street text);
        CREATE TABLE countries (id int PRIMARY KEY);
        ALTER TABLE users ADD home int REFERENCES addresses, ADD country int REFERENCES countries;
        INSERT INTO addresses VALUES (1, 'hers'), (2, 'his');
        UPDATE users SET home = CASE id WHEN '{ANN}' THEN 1 ELSE 2 END
    """)
    await configure(app, RULES)
    hint = (await refusal(purged(app))).hint
    assert "addresses (holds what users.home points to)" in hint and "countries" not in hint
    await configure(
        app, RULES + '[tables.addresses]\nvia = { table = "users", on = { id = "home" } }'
    )
    await purged(app)
    assert await app.values("SELECT street FROM addresses") == ["his"]


async def test_a_polymorphic_type_that_is_new_or_names_no_table_needs_a_rule(host):
    app = await host(f"""{USERS}
        CREATE TABLE posts (id int PRIMARY KEY, user_id uuid); CREATE TABLE plans (id int);
        CREATE TABLE labels (item_type text, item_id text, word text);
        INSERT INTO posts VALUES (1, '{ANN}'), (2, '{BOB}');
        INSERT INTO labels SELECT 'Plan', '1', 'cheap' FROM generate_series(1, 5000);
        INSERT INTO labels VALUES ('Blog::Post', '1', 'hers'), ('Blog::Post', '2', 'his'),
                                  ('Entry', '1', 'hers too')
    """)
    rules = f"""{RULES}[tables.posts]\nuser = "user_id"
        [tables.labels]\nuser = "item_id"\nwhere.item_type = "User"\n"""
    await configure(app, rules)
    hint = (await refusal(purged(app))).hint
    assert "labels.item_type (has rows of the type Blog::Post and Entry)" in hint
    rules += """[[tables.labels.also]]\nwhere.item_type = ["Blog::Post", "Entry"]
        via = { table = "posts", on = { item_id = "id" } }"""
    await configure(app, rules)
    await purged(app)
    assert await app.values("SELECT DISTINCT word FROM labels") == ["cheap", "his"]


async def test_the_receipt_names_files_and_encoded_sessions_that_nothing_reaches(host):
    app = await host(f"""{USERS} ALTER TABLE users ADD avatar_url text, ADD api_key text;
        CREATE TABLE uploads (user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE, path text);
        CREATE TABLE banners (image_url text); CREATE TABLE sessions (session_id text, data text)
    """)
    unreached = {"users.avatar_url", "uploads.path", "sessions.data"}
    await configure(app, RULES)
    job = await purged(app)
    assert {what for kind, what in await searched(app, job) if kind == "uncovered"} == unreached
    assert any("short ID" in said.text for said in job.statements if said.kind == "searched")
    assert await app.values("SELECT name FROM users") == ["Jo Marsh"]


async def test_a_table_made_after_the_drain_blocks_the_purge(host):
    app = await host(USERS)
    await configure(app, RULES)
    await app.store.screen(app.job(ann()))
    job = await app.drained(ann())
    await app.admin.execute("CREATE TABLE notes (user_id uuid)")
    assert (await refusal(app.store.purge(job))).reason == "COVERAGE_INCOMPLETE"
    assert len(await app.values("SELECT id FROM users")) == 2


async def test_without_person_a_request_completes_and_lists_what_is_uncovered(host):
    app = await host(f"{USERS} CREATE TABLE notes (user_id uuid)")
    await configure(app, RULES, person=None)
    job = await purged(app, ANN)
    assert not app.store.searches(job.target)
    assert [(s.kind, s.subject) for s in job.statements] == [
        ("uncovered", "notes"),
        ("not_searched", "the database"),
    ]
    assert await app.values("SELECT name FROM users") == ["Jo Marsh"]


@pytest.mark.parametrize("timing", ["", "DEFERRABLE INITIALLY DEFERRED"])
async def test_a_trigger_that_copies_the_deleted_row_is_noticed(host, timing):
    app = await host(f"""{USERS}
        CREATE EXTENSION hstore; CREATE TABLE history (old hstore); CREATE TABLE totals (n int);
        INSERT INTO totals VALUES (2);
        CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO history VALUES (hstore(OLD)); UPDATE totals SET n = n - 1; RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER audit AFTER DELETE ON users {timing}
        FOR EACH ROW EXECUTE FUNCTION audit();
    """)
    await configure(app, RULES)
    blocked = await refusal(purged(app))
    assert blocked.reason == "COVERAGE_INCOMPLETE"
    assert "inserts into history during" in blocked.hint
    assert await app.values("SELECT count(*) FROM history") == [0]

    await configure(app, RULES, person=None)
    job = await purged(app, ANN)
    assert [s.subject for s in job.statements if s.kind == "uncovered"] == ["history", "totals"]
    assert await app.values("SELECT name FROM users") == ["Jo Marsh"]

    await app.admin.execute("ALTER TABLE history ADD actor uuid")
    await configure(app, RULES + '[tables.history]\nuser = "actor"', person=None)
    job = await purged(app, BOB)
    assert ("weaker", "history") in [(s.kind, s.subject) for s in job.statements]


async def test_a_trace_blocks_until_it_is_allowed_and_kept_ones_are_counted(host):
    app = await host(f"""{USERS}
        CREATE TABLE jobs (arguments jsonb); CREATE TABLE invoices (billed text);
        INSERT INTO jobs VALUES ('["ANN@example.test", "{ANN}"]'), ('["{ANN}"]'), ('["{BOB}"]');
        INSERT INTO invoices VALUES ('{EMAIL}'), ('{EMAIL}'), ('jo{EMAIL}');
    """)
    rules = RULES + '[tables.invoices]\nkeep = "tax law"\n'
    await configure(app, rules)
    job = await purged(app)

    blocked = await refusal(searched(app, job))

    assert blocked.reason == "TRACES_FOUND"
    assert "in jobs.arguments (ID, email: 2 rows);" in blocked.hint
    await configure(app, rules + '[allow]\njobs.arguments = "gone in a week"\njobz = "a typo"')
    statements = await searched(app, job)
    assert statements == {
        ("searched", "the database"): None,
        ("kept", "invoices.billed"): 2,
        ("allowed", "jobs.arguments"): 2,
    }
    assert EMAIL not in repr(job.statements) + blocked.hint
    assert "ALLOWANCE_UNKNOWN" in [finding.code for finding in await app.store.check()]


async def test_an_id_that_leads_only_to_an_anonymised_row_is_no_trace(host):
    app = await host(f"""{USERS}
        CREATE TABLE log (line text); INSERT INTO log VALUES ('GET /users/{ANN}');
    """)
    await configure(app, RULES + 'clear = ["email", "name"]')
    job = await purged(app)
    assert ("not_searched", "the person's ID") in await searched(app, job)
    await app.admin.execute(f"INSERT INTO log VALUES ('mail to {EMAIL}')")
    assert "log.line (email: 1 row)" in (await refusal(searched(app, job))).hint


async def test_what_another_tenant_s_account_also_has_is_not_the_target_s_trace(host):
    app = await host(f"""
        CREATE TABLE users (org text, id uuid, email text);
        INSERT INTO users VALUES ('a', '{ANN}', '{EMAIL}'), ('b', '{ANN}', '{EMAIL}');
    """)
    await configure(app, RULES + 'tenant = "org"')
    job = await purged(app, ann(Target.for_user(ANN, "a"), in_other_tenant=True))
    assert set(await searched(app, job)) == {
        ("not_searched", "the person's ID"),
        ("not_searched", "the person's email"),
    }
    assert await app.values("SELECT org FROM users") == ["b"]


async def test_statistics_that_hold_a_trace_are_refreshed(host):
    app = await host(f"""{USERS}
        INSERT INTO users SELECT gen_random_uuid(), n || '@b.test' FROM generate_series(1, 9) n;
        CREATE INDEX ON users (upper(email));
        CREATE TABLE mail (user_id uuid, sent_to text);
        INSERT INTO mail VALUES ('{ANN}', '{EMAIL}'), ('{ANN}', '{EMAIL}'); ANALYZE;
    """)
    sampled = r"SELECT DISTINCT tablename FROM pg_stats s WHERE s::text ~* '\mann@example'"
    await configure(app, RULES + '[tables.mail]\nuser = "user_id"')
    job = await purged(app)
    assert await app.values(sampled) == ["mail", "users", "users_upper_idx"]
    assert set(await searched(app, job)) == {("searched", "the database")}
    assert await app.values(sampled) == []


async def test_an_allowed_column_of_a_partitioned_table_is_allowed_in_its_statistics(host):
    app = await host(f"""{USERS}
        CREATE TABLE log (day int, line text) PARTITION BY LIST (day);
        CREATE TABLE log_1 PARTITION OF log DEFAULT;
        INSERT INTO log VALUES (1, '{EMAIL}'), (1, '{EMAIL}'); ANALYZE log;
    """)
    await configure(app, RULES + '[allow]\nlog.line = "rotated weekly"')
    assert (await searched(app, await purged(app)))["allowed", "log.line"] == 2


async def test_what_the_role_cannot_read_or_analyse_blocks_unless_it_is_allowed(host):
    role = f"worker_{random.getrandbits(60)}"
    app = await host(f"""{USERS} ANALYZE users; CREATE TABLE vault (secret text);
        CREATE ROLE {role} LOGIN PASSWORD 'p'; GRANT SELECT ON users TO {role};
        DELETE FROM users WHERE id = '{ANN}';
    """)
    url = f"postgresql://{role}:p@{app.url.rpartition('@')[2]}"
    await configure(app, RULES, url=url, setup=False)
    blocked = await refusal(searched(app, app.job(ann())))
    assert (blocked.reason, "all of vault;" in blocked.hint) == ("PRIVILEGE_MISSING", True)

    rules = RULES + '[allow]\nvault = "only keys"\n'
    await configure(app, rules, url=url, setup=False)
    blocked = await refusal(searched(app, app.job(ann())))
    assert (blocked.reason, "pg_stats.users" in blocked.hint) == ("TRACES_FOUND", True)

    await configure(app, rules + 'pg_stats = "analysed nightly"', url=url, setup=False)
    statements = await searched(app, app.job(ann()))
    assert {("not_searched", "vault"), ("allowed", "pg_stats.users")} <= set(statements)


async def test_a_name_is_redacted_only_in_rows_that_are_shown_to_be_about_the_person(host):
    gone = "[deleted]"
    cases = [
        ((None, EMAIL, "Dear ANN QUILL"), (gone, f"Dear {gone}")),
        ((None, f"Quill, Ann <{EMAIL}>", "Ann"), (f"{gone} <{gone}>", gone)),
        ((None, EMAIL, "Ann will call"), (gone, "Ann will call")),
        ((None, f"{EMAIL}, tom@example.test", "Quill"), (f"{gone}, tom@example.test", "Quill")),
        ((None, "namesake@example.test", "Ann Quill"), ("namesake@example.test", "Ann Quill")),
        ((ANN, "", "Ann Quill agreed"), ("", f"{gone} agreed")),
        ((BOB, "", "Ann Quill agreed"), ("", "Ann Quill agreed")),
    ]
    app = await host(f"""{USERS}
        CREATE TABLE mail (n serial, closer uuid, sent_to text, body text);
        CREATE TABLE log (data jsonb);
        INSERT INTO log VALUES ('{{"to": "{EMAIL}", "first": "Ann", "Quill": "Ann said"}}')
    """)
    insert = "INSERT INTO mail (closer, sent_to, body) VALUES ($1, $2, $3)"
    await app.admin.executemany(insert, [before for before, _ in cases])
    rules = """
        tables.users.user = "id"
        tables.log.redact = ["data"]
        tables.mail.also = [
            { redact = ["sent_to", "body"] }, { user = "closer", redact = ["body"] }
        ]
    """
    await configure(app, rules)

    job = await purged(app)

    left = await app.admin.fetch("SELECT sent_to, body FROM mail ORDER BY n")
    assert [tuple(row) for row in left] == [after for _, after in cases]
    assert await app.values("SELECT data::text FROM log") == [
        f'{{"to": "{gone}", "Quill": "Ann said", "first": "{gone}"}}'
    ]
    assert any("only beside an identifier" in statement.text for statement in job.statements)


async def test_a_preview_finds_just_what_the_purge_then_leaves(host):
    app = await host(f"""{USERS}
        CREATE TABLE posts (id int PRIMARY KEY, user_id uuid, title text, body text);
        CREATE TABLE drafts (post int NOT NULL REFERENCES posts ON DELETE CASCADE, body text);
        CREATE TABLE orders (user_id uuid, contact text, note text);
        CREATE TABLE audit (payload jsonb, agent text);
        CREATE TABLE files (user_id uuid, content oid);
        INSERT INTO posts VALUES (1, '{ANN}', '', '{EMAIL}'), (2, '{BOB}', 'Ann Quill', '{EMAIL}');
        INSERT INTO drafts VALUES (1, '{EMAIL}'), (1, '{EMAIL}'), (2, '{EMAIL}');
        INSERT INTO orders VALUES ('{ANN}', '{EMAIL}', 'call {EMAIL}'), ('{BOB}', 'jo{EMAIL}', '');
        INSERT INTO audit VALUES ('["{EMAIL}"]', '{EMAIL}');
        INSERT INTO files VALUES ('{ANN}', lo_from_bytea(0, '{EMAIL}')),
                                 ('{BOB}', lo_from_bytea(0, 'cc {EMAIL}'));
        CREATE MATERIALIZED VIEW board AS SELECT email FROM users;
    """)
    rules = """
        tables.users.user = "id"
        tables.posts.user = "user_id"
        tables.orders = { user = "user_id", clear = ["contact"] }
        tables.audit.redact = ["payload"]
        tables.files = { user = "user_id", objects = { column = "content" } }
        tables.board.refresh = true
    """
    await configure(app, rules, setup=False)

    (before,) = await app.store.preview_search([ann()])

    assert {(t.place, t.rows, t.verdict) for t in before} == {
        ("audit.agent", 1, "blocks"),
        ("drafts.body", 1, "blocks"),
        ("orders.note", 1, "blocks"),
        ("orders.user_id", 1, "kept"),
        ("pg_largeobject.data", 1, "blocks"),
        ("posts.body", 1, "blocks"),
        ("posts.title", 1, "possible"),
    }
    await app.store.setup()
    hint = (await refusal(searched(app, await purged(app)))).hint
    await app.admin.execute("SELECT lo_unlink(oid) FROM pg_largeobject_metadata")
    places = (f"{t.place} (email: 1 row)" for t in before if t.verdict == "blocks")
    assert f"person in {', '.join(places)};" in hint
