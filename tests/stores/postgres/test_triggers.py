"""The host's own triggers, rules and policies, where they could hide a row from the readback."""

import re
from dataclasses import replace

import pytest

NOTES = """
CREATE TABLE accounts (id text);
CREATE TABLE notes (id int, usr text, body text);
INSERT INTO accounts VALUES ('u1'), ('u2');
INSERT INTO notes VALUES (1, 'u1', 'private'), (2, 'u2', 'other');
"""
DELETED = 'tables.accounts.user = "id"\ntables.notes.user = "usr"'
CLEARED = 'tables.notes = { user = "usr", clear = ["usr", "body"] }'


def trigger(when, body):
    return f"""
        CREATE FUNCTION host() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; END $$;
        CREATE TRIGGER host {when} FOR EACH ROW EXECUTE FUNCTION host();"""


@pytest.mark.parametrize(
    ("logic", "mapped"),
    [
        (
            trigger(
                "BEFORE DELETE ON notes",
                "UPDATE notes SET usr = NULL WHERE id = OLD.id; RETURN NULL",
            ),
            DELETED,
        ),
        (
            "CREATE RULE soft AS ON DELETE TO notes DO INSTEAD "
            "UPDATE notes SET usr = NULL WHERE id = OLD.id RETURNING notes.*",
            DELETED,
        ),
        (trigger("BEFORE UPDATE ON notes", "NEW.body := OLD.body; RETURN NEW"), CLEARED),
    ],
    ids=["trigger", "rule", "clear"],
)
async def test_a_row_that_would_lose_its_owner_and_keep_its_content_blocks(host, logic, mapped):
    app = await host(NOTES + logic, mapped)
    trouble = await app.blocked("u1")
    assert re.match("a (trigger|rule) .*on notes", trouble.hint)
    assert await app.values("SELECT usr FROM notes") == ["u1", "u2"]


async def test_rows_go_before_a_trigger_elsewhere_can_take_their_owner_away(host):
    disown = "UPDATE notes SET usr = NULL WHERE usr = OLD.id; RETURN OLD"
    app = await host(NOTES + trigger("BEFORE DELETE ON accounts", disown), DELETED)
    assert await app.delete("u1") == {"accounts": 1, "notes": 1}
    assert await app.values("SELECT body FROM notes") == ["other"]


async def test_a_trigger_that_lets_rows_go_does_not_block_two_requests_for_one_user(host):
    app = await host(NOTES + trigger("BEFORE DELETE ON notes", "RETURN OLD"), DELETED)
    jobs = [await app.drained("u1") for _ in range(2)]
    assert sum(each.counts["notes"] for each in await app.store.purge_many(jobs)) == 1
    assert await app.values("SELECT body FROM notes") == ["other"]


async def test_the_next_round_takes_what_a_trigger_copied_to_a_mapped_table(host):
    copy = trigger("AFTER DELETE ON notes", "INSERT INTO history SELECT OLD.*; RETURN NULL")
    app = await host(
        f"{NOTES} CREATE TABLE history AS TABLE notes; {copy}",
        DELETED + '\ntables.history.user = "usr"',
    )
    job = await app.drained("u1")
    await app.store.purge(job)
    assert (await app.store.readback(job))["history"] == 1
    assert await app.delete(replace(job, round=2)) == {"history": 1}
    assert await app.values("SELECT usr FROM history") == ["u2"]
