"""A guard that cannot refuse something never passes for one that can."""

import asyncpg
import pytest

from delenda.database.guard.gates import owner_gate
from delenda.database.guard.triggers import TableGuard, install

NOTES = "CREATE TABLE notes (usr text); INSERT INTO notes VALUES ('u1'), ('u2')"


@pytest.mark.parametrize(
    ("kind", "gone", "live"),
    [("state", "gone", "live"), ("label", "gone", "live"), ("state[]", "{gone}", "{live}")],
)
async def test_a_value_of_the_hosts_own_type_cannot_be_put_back(host, kind, gone, live):
    app = await host(
        f"""CREATE TYPE state AS ENUM ('live', 'gone'); CREATE DOMAIN label AS varchar(9);
        CREATE TABLE t (usr text, state {kind});
        INSERT INTO t VALUES ('u1', '{live}'), ('u2', '{live}')""",
        f'tables.t = {{ user = "usr", set = {{ state = "{gone}" }} }}',
    )
    assert await app.delete("u1") == {"t": 1}
    assert await app.refuses(f"UPDATE t SET state = '{live}'")
    assert await app.refuses("UPDATE t SET usr = 'u1'")
    assert not await app.refuses("UPDATE t SET state = state")


async def test_a_guard_that_could_never_run_is_not_installed(host):
    app = await host(f"{NOTES}; CREATE DOMAIN label AS text", 'tables.notes.user = "usr"')
    gate = owner_gate({"user": "r.usr::label"})
    with pytest.raises(asyncpg.UndefinedObjectError):
        await install(app.admin, [TableGuard("other", "public", "notes", (gate,))])


async def test_requests_block_until_setup_has_mended_a_filter_that_missed_fences(host):
    app = await host(NOTES, 'tables.notes.user = "usr"')
    await app.delete("u1")
    await app.admin.execute("""
        ALTER TABLE delenda_guard.fences DISABLE TRIGGER USER;
        UPDATE delenda_guard.filter SET marks = '{}'
    """)
    assert (await app.blocked("u3")).reason == "GUARD_MISSING"
    await app.store.setup()
    await app.delete("u3")
    write = "INSERT INTO notes VALUES ($1)"
    assert [await app.refuses(write, user) for user in ("u1", "u2", "u3")] == [True, False, True]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ('redact = ["body"]', "no guard reads body"),
        ('user = "a", redact = ["body"]', "no guard reads body"),
        ('user = "a", clear = ["a", "body"]', "body could be written again"),
        ('via = { table = "users", on = { a = "address" } }, shared = "keep"', "not fenced"),
        ('user = "a", clear = ["a"]', None),
        ('user = "a", clear = ["body"]', None),
    ],
)
async def test_the_receipt_names_what_could_be_written_again(host, rule, said):
    app = await host(
        "CREATE TABLE users (id text, address text); CREATE TABLE t (a text, body text)",
        f'tables.users.user = "id"\ntables.t = {{ {rule} }}',
    )
    job = app.job("aaaaaaaa-0000-4000-8000-000000000001")
    await app.delete(job)
    weaker = [(s.subject, said in s.text) for s in job.statements if s.kind == "weaker"]
    assert weaker == [("t", True)] * bool(said)
