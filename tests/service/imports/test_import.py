import asyncio
import os
import pty
import sys
from contextlib import aclosing
from datetime import datetime

import pytest
from typer.testing import CliRunner

from delenda import Target
from delenda.engine.import_plan import derived_id, follow, make_plan
from delenda.engine.runtime import Runtime
from delenda.ledger.keys import Keys
from delenda.service.cli import app
from delenda.service.imports.rows import Options, read_sheet
from support.chat import BYSTANDERS, OWNERS, U1, Chat
from support.system import Result


@pytest.fixture
async def chat(idle_system, connect):
    return await Chat.create(idle_system, await connect(idle_system.url))


@pytest.fixture
async def runtime(idle_system):
    async with aclosing(await Runtime.open(idle_system.settings)) as runtime:
        yield runtime


@pytest.fixture
def plan(runtime, tmp_path):
    def plan(text):
        return make_plan(runtime, read_sheet(write(tmp_path, text), Options()))

    return plan


async def cli(system, *arguments):
    """`delenda import` in this process."""
    env = system.environment() | {"DELENDA_CONFIG": str(system.settings.config_path)}
    done = await asyncio.to_thread(
        CliRunner().invoke, app, ["import", *map(str, arguments)], env=env, catch_exceptions=False
    )
    return Result(done.exit_code, done.stdout, done.stderr)


def write(folder, text):
    (folder / "requests").write_text(text)
    return folder / "requests"


def refusals(plan):
    return {problem.line: problem.message for problem in plan.problems}


async def test_a_file_is_deleted_and_importing_it_again_adds_nothing(chat):
    system = chat.system
    await system.start_worker()
    file = write(
        system.folder,
        "tenant,user,received_at\nacme,u1,2025-01-31T09:00:00Z\nacme,typo,\n"
        "acme,u1,2025-01-31T10:00:00+01:00\n",
    )
    first = await cli(system, file, "--wait", "--json")
    assert first.code == 0, first.err
    assert (first.json["new"], first.json["duplicates"]) == (2, 1)
    assert first.json["outcomes"] == {"erased": 1, "not_found": 1}
    assert "deleting: " in first.err
    operation_id = first.json["requests"][0]["operation_id"]
    await chat.assert_deleted_once(operation_id)
    assert (
        await chat.client.status(operation_id)
    ).due_at.isoformat() == "2025-03-02T09:00:00+00:00"

    resaved = "\ufeffUser;Tenant;Received at\r\ntypo;acme;\r\nu1;acme;31.01.2025 10:00\r\n"
    file = write(system.folder, resaved)
    again = await cli(system, file, "--timezone", "Europe/Paris", "--wait")
    assert again.code == 0, again.err
    assert "Accepted: 0. Already known: 2." in again.out
    assert len(await chat.client.list()) == 2
    assert await chat.survivors() == BYSTANDERS


async def test_one_bad_line_stops_every_row_and_a_dry_run_finds_the_same(chat):
    await chat.client.delete(Target.for_user("other", tenant="acme"), operation_id="taken")
    file = write(
        chat.system.folder,
        "tenant,user,operation_id,received_at\nacme,u1,a,\nacme,u2,a,\n,u3,b,\nacme,u4,taken,\n"
        "acme,u5,c,2999-01-01\n",
    )
    dry = await cli(chat.system, file, "--dry-run", "--json")
    real = await cli(chat.system, file, "--json")
    assert (real.code, dry.code, dry.json) == (1, 1, real.json)
    assert [problem["line"] for problem in real.json["error"]["problems"]] == [3, 4, 5, 6]
    assert "line 3: line 2 has the same operation ID" in real.err
    assert [status.operation_id for status in await chat.client.list()] == ["taken"]


async def test_exit_codes_tell_checked_from_running_from_not_done(chat):
    system, file = chat.system, write(chat.system.folder, '{"tenant": "acme", "user": "u1"}\n')
    dry = await cli(system, file, "--dry-run", "--wait")
    assert (dry.code, await chat.client.list()) == (0, [])
    assert "Would accept: 1." in dry.out

    running = await cli(system, file, "--timeout", "0", "--json")
    assert (running.code, running.json["states"]) == (3, {"accepted": 1})
    assert "is a worker running?" in running.err

    await chat.client.cancel(running.json["requests"][0]["operation_id"])
    cancelled = await cli(system, file, "--wait")
    assert cancelled.code == 1
    assert "1 cancelled (first on line 1)" in cancelled.err
    assert await chat.survivors() == OWNERS


@pytest.mark.parametrize(("answer", "code", "accepted"), [(b"n\n", 1, 0), (b"y\n", 0, 1)])
async def test_at_a_terminal_it_asks_first(idle_system, answer, code, accepted):
    ours, theirs = pty.openpty()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "delenda", "import", write(idle_system.folder, "user\nu1\n")),
        env=idle_system.environment(),
        cwd=idle_system.folder,
        stdin=theirs,
        stderr=theirs,
        stdout=asyncio.subprocess.DEVNULL,
    )
    os.write(ours, answer)
    assert await process.wait() == code
    assert b"Delete 1 whole user(s)" in os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert len(await idle_system.client.list()) == accepted


async def test_a_target_that_the_configuration_refuses_is_named_by_line(chat, plan):
    assert "must name its tenant" in refusals(await plan("user\nu1\n"))[2]


async def test_a_reopened_target_needs_a_time_or_an_operation_id(chat, plan):
    await chat.system.start_worker()
    await chat.system.delete(U1, operation_id="by-hand")
    assert refusals(await plan("tenant,user\nacme,u1\n")) == {}
    await chat.client.reopen(U1)

    users = await plan(
        "tenant,user,operation_id,received_at\n"
        "acme,u1,,\nacme,u1,new,\nacme,u1,,2025-01-01\nacme,u10,,\nglobex,u1,,\n"
    )
    assert list(refusals(users)) == [2]
    assert "reopened after 'by-hand'" in refusals(users)[2]
    assert "first on line 4" in users.notes[0]
    assert list(refusals(await plan("tenant,user,thread\nacme,u1,t1\n"))) == [2]


async def test_an_old_file_never_deletes_what_was_written_after_a_reopen(chat, plan):
    await chat.system.start_worker()
    row = "tenant,user,received_at\nacme,u1,{}\n".format
    exact = row("2025-01-31T09:15:42.5Z")
    cut_short = [row(f"2025-01-31{time}") for time in ("T09:15:42Z", "T09:15Z", "")]
    (status,) = await chat.client.delete_many((await plan(exact)).new)
    await chat.system.until(status.operation_id, "completed")
    for text in cut_short:
        assert list((await plan(text)).entries) == [status.operation_id]

    await chat.client.reopen(U1)

    again = await plan(exact)
    assert (again.new, again.problems) == ([], [])
    for text in cut_short:
        assert "cut short" in refusals(await plan(text))[2]
    assert len((await plan(row("2025-01-31T09:16Z"))).new) == 1


async def test_a_repeated_row_is_due_from_the_earlier_time(plan):
    made = await plan("user,operation_id,received_at\nu1,a,2025-03-01\nu1,a,2025-02-01\nu1,a,\n")
    assert ([deletion.received_at.month for deletion in made.new], made.duplicates) == ([2], 2)


async def test_waiting_ends_when_the_rest_need_a_person(chat, plan, runtime):
    await chat.system.start_worker()
    await chat.client.hold(U1)
    made = await plan("tenant,user\nacme,u1\nacme,nobody\n")
    await chat.client.delete_many(made.new)
    assert await follow(runtime.ledger, made, 90, lambda: None)
    assert made.states() == {"held": 1, "completed": 1}


def test_derived_ids_are_keyed_and_never_change(tmp_path):
    (tmp_path / "secret.key").write_text("00" * 32)
    keys, at = Keys(tmp_path), datetime.fromisoformat("2025-01-31T10:00+01:00")
    assert derived_id(keys, U1, at) == "import-f33490323ae5c2aeb9d7d946912c4299"
    assert derived_id(Keys.create(tmp_path / "other"), U1, at) != derived_id(keys, U1, at)
