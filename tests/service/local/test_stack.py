import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys

import asyncpg
import psutil
import pytest
from temporalio.client import Client, WorkflowExecutionStatus

from delenda.model.errors import LocalStackError
from delenda.service.local.process import LOOPBACK, is_alive
from delenda.service.local.stack import LocalStack
from support.servers import eventually

HOLD_A_STACK = """
import sys, time
from delenda.service.local.stack import LocalStack
with LocalStack(sys.argv[1]):
    print("ready", flush=True)
    time.sleep(170)
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    home.chmod(0o700)
    with LocalStack(home / "my project's 資料" / ".delenda", ui=True) as stack:
        yield stack


@pytest.fixture
def directory(tmp_path):
    yield tmp_path / ".delenda"
    shutil.rmtree(tmp_path / ".delenda" / "postgres" / "data", ignore_errors=True)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def processes(stack):
    leaders = [psutil.Process(stack.postgres.pid), psutil.Process(stack.temporal.pid)]
    return leaders + [child for leader in leaders for child in leader.children(recursive=True)]


async def query(url, sql):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()


async def remember(stack, word):
    await query(stack.database_url, f"CREATE TABLE {word} AS SELECT 1")
    client = await Client.connect(stack.temporal.address)
    await client.start_workflow("Unserved", id=word, task_queue="unserved")


async def assert_remembers(stack, *words):
    client = await Client.connect(stack.temporal.address)
    for word in words:
        assert await query(stack.database_url, f"TABLE {word}") == 1
        workflow = await client.get_workflow_handle(word).describe()
        assert workflow.status == WorkflowExecutionStatus.RUNNING


def test_every_listener_is_on_loopback(running):
    listeners = {
        connection.laddr
        for pid in (running.postgres.pid, running.temporal.pid)
        for connection in psutil.Process(pid).net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert {address.ip for address in listeners} == {LOOPBACK}
    known = {running.postgres.port, running.temporal.port, running.temporal.ui_port}
    assert known <= {address.port for address in listeners}


async def test_the_database_needs_its_password(running):
    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(running.database_url, password="wrong")


async def test_postgres_runs_unprivileged_under_a_private_home(running):
    assert 0 not in psutil.Process(running.postgres.pid).uids()
    assert mode(running.directory.parents[1]) == 0o700
    assert await query(running.database_url, "SELECT lower('ÉЖ')") == "éж"
    assert await query(running.database_url, "SHOW fsync") == "on"


async def test_a_failed_statement_leaves_no_value_in_the_log(running):
    with pytest.raises(asyncpg.DataError, match="marker"):
        await query(running.database_url, "SELECT 'marker'::int")
    log = running.postgres.log.read_text()
    assert "ready to accept connections" in log
    assert "marker" not in log


def test_the_directory_is_private_ignored_by_git_and_describes_the_stack(running):
    description = running.directory / "stack.json"
    assert (mode(running.directory), mode(description)) == (0o700, 0o600)
    assert (running.directory / ".gitignore").read_text() == "*\n"
    environment = running.environment()
    assert json.loads(description.read_text()) == {
        "database_url": environment["DELENDA_DATABASE_URL"],
        "keys_dir": environment["DELENDA_KEYS_DIR"],
        "temporal_address": environment["TEMPORAL_ADDRESS"],
        "temporal_ui_url": f"http://{LOOPBACK}:{running.temporal.ui_port}",
    }
    assert not running.keys_dir.exists()


def test_a_second_stack_is_refused_and_leaves_the_first_alone(running):
    description = (running.directory / "stack.json").read_bytes()
    with pytest.raises(LocalStackError, match="already running"), LocalStack(running.directory):
        pass
    assert running.failed() is None
    assert (running.directory / "stack.json").read_bytes() == description


async def test_state_survives_a_stop_a_crash_and_the_loss_of_a_port(directory):
    with LocalStack(directory) as stack:
        await remember(stack, "stopped")
        environment, started = stack.environment(), processes(stack)
    assert not any(map(is_alive, started))

    with LocalStack(directory) as stack:
        assert stack.environment() == environment
        await remember(stack, "crashed")
        started = processes(stack)
        stack.temporal.kill()
        assert stack.failed() == "Temporal"
        stack.postgres.kill()
        assert stack.failed() == "PostgreSQL"
        assert not any(map(is_alive, started))

    with socket.create_server((LOOPBACK, stack.postgres.port)), LocalStack(directory) as moved:
        assert moved.postgres.port != stack.postgres.port
        assert moved.temporal.port == stack.temporal.port
        assert "automatic recovery" in moved.postgres.log.read_text()
        await assert_remembers(moved, "stopped", "crashed")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "sigkill"])
async def test_no_server_outlives_its_parent(directory, ending):
    # A test run in the background inherits SIGINT as ignored.
    script = f"import signal; signal.signal(2, signal.default_int_handler)\n{HOLD_A_STACK}"
    with subprocess.Popen(
        [sys.executable, "-c", script, directory], stdout=subprocess.PIPE, start_new_session=True
    ) as parent:
        try:
            assert parent.stdout.readline() == b"ready\n"
            servers = psutil.Process(parent.pid).children()
            family = psutil.Process(parent.pid).children(recursive=True)
            assert len(servers) == 2
            assert all(os.getpgid(server.pid) != parent.pid for server in servers)
            os.killpg(parent.pid, ending)  # A terminal signals the whole group.
            parent.wait(60)
        finally:
            parent.kill()
    await eventually(lambda: not any(map(is_alive, family)))
    orderly = "fast shutdown" in (directory / "postgres" / "postgres.log").read_text()
    assert orderly == (ending == signal.SIGINT)


def test_a_start_that_fails_half_way_stops_the_rest_and_names_the_log(directory):
    (directory / "temporal").mkdir(parents=True)
    (directory / "temporal" / "temporal.db").write_text("not a database " * 100)
    stack = LocalStack(directory)
    for _ in range(2):  # The second try shows that the lock was released.
        with pytest.raises(LocalStackError, match=r"^Temporal .* see \S+temporal\.log$"), stack:
            pass
        assert stack.postgres.pid is None
    assert "database system is shut down" in stack.postgres.log.read_text()
    assert not (directory / "stack.json").exists()


def test_a_file_in_place_of_the_directory_is_refused(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(LocalStackError, match="cannot use"), LocalStack(tmp_path / "taken"):
        pass
    assert (tmp_path / "taken").read_text() == "mine"
