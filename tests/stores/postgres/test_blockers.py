"""All that would stop a purge is named before it begins, others' legal holds included."""

import re
from dataclasses import replace

import pytest

from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked

FORUM = """
CREATE TABLE users (id int PRIMARY KEY);
CREATE TABLE comments (
    id int PRIMARY KEY, usr int NOT NULL REFERENCES users, parent int REFERENCES comments,
    quotes int REFERENCES comments ON DELETE CASCADE
);
CREATE TABLE "Diary pages" (usr int REFERENCES users, body text);
CREATE TABLE follows (a int NOT NULL REFERENCES users, b int NOT NULL REFERENCES users);
CREATE TABLE prices (updated_by int REFERENCES users ON DELETE RESTRICT);
CREATE TABLE teams (owner_id int NOT NULL REFERENCES users ON DELETE SET NULL);
INSERT INTO users VALUES (1), (2), (3);
INSERT INTO comments VALUES (1, 1, NULL, NULL), (2, 2, 1, 1), (3, 3, 1, NULL), (4, 1, 1, NULL),
    (5, 3, 2, 2);
INSERT INTO "Diary pages" VALUES (1, 'hers'), (2, 'his');
INSERT INTO follows VALUES (1, 2), (2, 1), (2, 3);
INSERT INTO prices VALUES (1);
INSERT INTO teams VALUES (1);
"""
MAPPED = 'tables.users.user = "id"\n[tables.comments]\nuser = "usr"\n'


async def test_every_blocker_is_named_at_once_with_a_rule_that_works(host):
    app = await host(FORUM, MAPPED)
    job = app.job("1")
    with pytest.raises(StoreBlocked) as caught:
        await app.drained(job)
    hint = caught.value.hint
    assert (await app.store.preview(job.target)).blocked.hint == hint
    assert dict(re.findall(r"\(([\w .]+): (\d+) rows?\)", hint)) == {
        "comments.parent": "2",
        "comments.quotes": "1",
        "Diary pages.usr": "1",
        "follows.a": "1",
        "follows.b": "1",
        "prices.updated_by": "1",
        "teams.owner_id": "1",
    }
    rules = "\n".join(part.partition("\n")[2] for part in hint.split("\n\n"))
    await app.configure(MAPPED + rules.replace("stores.app.", ""))
    assert (await app.blocked(job)).reason == "ACTION_NEEDED"
    await app.admin.execute("UPDATE teams SET owner_id = 2")
    await app.delete(job)
    assert await app.values("SELECT id FROM comments") == [2, 3, 5]
    assert await app.values('SELECT body FROM "Diary pages"') == ["his"]
    assert await app.values("SELECT b FROM follows") == [3]
    assert await app.values("SELECT count(*) FROM prices, teams") == [1]


async def test_a_key_beyond_a_cascade_is_found_unless_its_row_goes_too(host):
    app = await host(
        """CREATE TABLE users (id int PRIMARY KEY);
        CREATE TABLE cars (id int PRIMARY KEY, usr int REFERENCES users ON DELETE CASCADE);
        CREATE TABLE fines (
            car int REFERENCES cars INITIALLY DEFERRED, usr int REFERENCES users ON DELETE CASCADE
        );
        INSERT INTO users VALUES (1), (2), (3); INSERT INTO cars VALUES (1, 1), (2, 2);
        INSERT INTO fines VALUES (1, 1), (2, 3)""",
        'tables.users.user = "id"',
    )
    with pytest.raises(StoreBlocked, match=r"fines.car: 1 row\); give cars a rule"):
        await app.drained("2")
    assert await app.delete("1") == {"users": 1}
    assert await app.values("SELECT car FROM fines") == [2]


async def test_a_key_whose_rows_a_trigger_deletes_first_is_no_blocker(host):
    app = await host(
        """CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE cars (usr int REFERENCES users);
        INSERT INTO users VALUES (1), (2); INSERT INTO cars TABLE users;
        CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN DELETE FROM cars WHERE usr = OLD.id; RETURN OLD; END $$;
        CREATE TRIGGER tidy BEFORE DELETE ON users FOR EACH ROW EXECUTE FUNCTION tidy()""",
        'tables.users.user = "id"',
    )
    assert await app.delete("1") == {"users": 1}
    assert await app.values("TABLE cars") == [2]


async def test_deleting_a_mention_leaves_nobodys_children_without_an_owner(host):
    app = await host(
        """CREATE TABLE notes (id int, usr int, about int); CREATE TABLE files (note int);
        INSERT INTO notes VALUES (1, 2, 1), (2, 2, 3); INSERT INTO files VALUES (1)""",
        """tables.notes = { user = "usr", also = [{ user = "about" }] }
        tables.files.via = { table = "notes", on = { note = "id" } }""",
    )
    assert "would lose their owner" in (await app.blocked("1")).hint
    assert await app.delete("3") == {"notes (about)": 1}


def holding(job, *targets):
    async def held():
        return targets

    return replace(job, held=held)


ANN = with_identifiers(Target.for_user("1"), [Identifier("email", "ann@example.test")])
BOB = with_identifiers(Target.for_user("2"), [Identifier("email", "bob@example.test")])
OWN = 'user = "usr"\n'


@pytest.mark.parametrize(
    ("column", "value", "rule"),
    [
        ("int REFERENCES users ON DELETE CASCADE", "1", OWN + "allow_cascade = true"),
        ("int REFERENCES users ON DELETE SET NULL", "1", OWN),
        ("int", "1", 'user = ["usr", "other"]'),
        ("int", "1", OWN + 'also = [{ user = "other" }]'),
        ("int", "1", OWN + 'also = [{ user = "other", clear = ["other"] }]'),
        ("int", "1", OWN + 'keep = "why"\nalso = [{ user = "other", set = { other = 0 } }]'),
        ("int[]", "'{1}'", OWN + 'also = [{ remove = ["other"] }]'),
        ("int[]", "'{1,2}'", 'user = { column = "other", each = true }'),
        ("text", "'ann@example.test'", OWN + 'also = [{ redact = ["other"] }]'),
        (
            "text DEFAULT 'x'",
            "'bob@example.test'",
            'user = ["by", { column = "other", as = "email" }]',
        ),
    ],
)
async def test_a_hold_protects_its_rows_from_anothers_purge(host, column, value, rule):
    app = await host(
        f"""CREATE TABLE users (id int PRIMARY KEY); INSERT INTO users VALUES (1), (2);
        CREATE TABLE notes (usr int, other {column}, by int DEFAULT 1);
        INSERT INTO notes VALUES (2, {value})""",
        f'tables.users.user = "id"\n[tables.notes]\n{rule}',
    )
    notes = "SELECT notes::text FROM notes"
    before = await app.values(notes)
    job = app.job(ANN)
    held = holding(job, Target.for_user("3"), BOB)
    assert (await app.store.preview_job(held)).blocked.code == "ROWS_HELD"
    assert (await app.blocked(held)).reason == "ROWS_HELD"
    # A hold that is placed after the drain.
    await app.drained(job)
    with pytest.raises(StoreBlocked, match="legal hold"):
        await app.store.purge(held)
    assert await app.values(notes) == before
    # Neither a stranger's hold, nor one that came too late for the target's own purge.
    await app.delete(holding(job, Target.for_user("3"), ANN))
    assert await app.values(notes) != before
