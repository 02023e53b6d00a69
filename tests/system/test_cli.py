"""The command line, as a user meets it: output, exit codes and one-line errors."""

import asyncio
import json

from delenda import Target
from delenda.ledger.keys import Keys
from delenda.service.local.process import free_port
from support.chat import BYSTANDERS, OWNERS, section

U1_FLAGS = ("--tenant", "acme", "--user", "u1")


async def test_delete_times_out_without_a_worker_and_completes_with_one(idle_chat):
    system, delete = idle_chat.system, ("delete", *U1_FLAGS, "--operation-id", "[red]op")
    preview = await system.cli("preview", *U1_FLAGS, "--json")
    assert [sum(store["counts"].values()) for store in preview.json["stores"]][1] == 3
    result = await system.cli(*delete, "--wait", "--timeout", "0.1", "--json")
    assert (result.code, result.json["state"]) == (3, "accepted")
    assert "is a worker running?" in result.err
    await system.start_worker()
    result = await system.cli(*delete, "--wait")
    assert (result.code, result.out.splitlines()[0]) == (
        0,
        "[red]op: completed (erased; generation 1)",
    )
    listed = await system.cli("list", "--state", "completed", "--json")
    assert [status["operation_id"] for status in listed.json] == ["[red]op"]
    assert (await system.cli("cancel", "[red]op")).code == 1
    assert (await system.cli("reopen", *U1_FLAGS)).code == 0
    assert not await idle_chat.is_fenced("acme", "u1")
    assert await idle_chat.survivors() == BYSTANDERS


async def test_bad_input_gives_a_one_line_cause_and_changes_nothing(idle_chat, tmp_path):
    system, toml = idle_chat.system, idle_chat.toml
    await idle_chat.client.delete(Target.for_user("u10", tenant="acme"), operation_id="taken")
    Keys.create(tmp_path / "other-keys")
    closed = f"postgresql://someone:hunter2@127.0.0.1:{free_port()}/ledger"

    def config(name, text):
        (tmp_path / name).write_text(text)
        return {"DELENDA_CONFIG": str(tmp_path / name)}

    delete = ("delete", *U1_FLAGS)
    cases = [
        (("delete", "--tenant", "acme", "--user", " "), {}, 1, "user ID is blank"),
        ((*delete, "--thread", ""), {}, 1, "thread ID is blank"),
        ((*delete, "--user", "u2"), {}, 2, "--user once"),
        (("delete", "--tenant", "acme"), {}, 2, "--whole-tenant"),
        ((*delete, "--not-before", "2031-01-01"), {}, 1, "time zone"),
        ((*delete, "--operation-id", "taken"), {}, 1, "another command"),
        (("setup",), config("a", section(system.url, tables=["nope"])), 1, "nope"),
        (("setup",), config("b", toml.replace("thread_id", "typo")), 1, "typo"),
        (delete, config("c", toml.replace("user =", "usr =")), 1, "unknown key"),
        (delete, {"DELENDA_CONFIG": "absent.toml"}, 1, "cannot read"),
        (delete, {"DELENDA_KEYS_DIR": str(tmp_path / "other-keys")}, 1, "not this ledger's"),
        (("setup",), {"DELENDA_KEYS_DIR": str(tmp_path / "no-keys")}, 1, "no keys"),
        (delete, {"DELENDA_DATABASE_URL": closed}, 1, "cannot reach the ledger"),
        (("worker",), {"TEMPORAL_ADDRESS": f"127.0.0.1:{free_port()}"}, 1, "cannot reach Temporal"),
    ]
    for arguments, env, code, cause in cases:
        result = await system.cli(*arguments, env=env)
        assert (result.code, result.out, result.err.count("\n")) == (code, "", 1), result
        assert cause in result.err
        assert "hunter2" not in result.err
    assert not (tmp_path / "no-keys").exists()
    assert len(await idle_chat.client.list()) == 1
    assert [f for f in await idle_chat.client.check() if f.level == "error"] == []
    assert await idle_chat.survivors() == OWNERS


async def test_setup_is_safe_at_once_and_its_sql_does_the_same(
    idle_chat, new_database, connect, tmp_path
):
    system, (first, second) = idle_chat.system, [await new_database(), await new_database()]
    env = {"DELENDA_DATABASE_URL": first, "DELENDA_KEYS_DIR": str(tmp_path / "fresh")}
    results = await asyncio.gather(*(system.cli("setup", "--json", env=env) for _ in range(3)))
    assert len({(result.code, json.dumps(result.json)) for result in results}) == 1
    assert results[0].code == 0
    by_hand = await connect(second)
    script = (await system.cli("setup", "--sql", "--store", "ledger")).out
    for _ in range(2):
        await by_hand.execute(script)
    triggers = "SELECT array_agg(tgname ORDER BY tgname) FROM pg_trigger WHERE NOT tgisinternal"
    assert await by_hand.fetchval(triggers) == await (await connect(first)).fetchval(triggers)
