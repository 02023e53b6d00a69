import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from temporalio.client import Client

from delenda.model.errors import LocalStackError
from delenda.service.local.postgres import PostgresServer
from delenda.service.local.process import LOOPBACK, Child
from delenda.service.local.programs import postgres_major
from delenda.service.local.temporal import TemporalServer

SLEEPER = [sys.executable, "-c", "import time; time.sleep(170)"]


def test_existing_data_keeps_its_major_version_even_after_a_reboot(tmp_path):
    with PostgresServer(tmp_path, major=15, settings={"fsync": "off"}) as server:
        server.kill()
    with pytest.raises(LocalStackError, match="belongs to PostgreSQL 15, not 18"):
        PostgresServer(tmp_path, major=18).start()

    with Child("Sleeper", SLEEPER, log=tmp_path / "sleeper.log", unprivileged=True) as other:
        lock = tmp_path / "data" / "postmaster.pid"
        lock.write_text(f"{other.pid}\n" + lock.read_text().partition("\n")[2])
        with PostgresServer(tmp_path, settings={"fsync": "off"}) as server:
            assert postgres_major(server.bin) == 15
        assert other.running


def test_a_running_postgres_keeps_its_directory(postgres):
    with pytest.raises(LocalStackError, match="PostgreSQL ended as it started"):
        PostgresServer(postgres.directory).start()
    lock = postgres.directory / "data" / "postmaster.pid"
    assert lock.read_text().startswith(f"{postgres.pid}\n")


async def test_temporal_recovers_from_a_first_start_cut_short(tmp_path):
    (tmp_path / "unfinished").touch()
    (tmp_path / "temporal.db").write_text("half written " * 100)
    with TemporalServer(tmp_path) as server:
        client = await Client.connect(server.address)
        started = await client.start_workflow("Unserved", id="first", task_queue="unserved")
        assert (await started.describe()).id == "first"
        server.kill()


@pytest.mark.parametrize("kind", [PostgresServer, TemporalServer])
def test_a_port_in_use_is_named(tmp_path, kind):
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(LocalStackError, match=f"cannot listen on port {port}"):
            kind(tmp_path, port=port).start()


def test_a_child_that_is_never_ready_is_ended(tmp_path):
    child = Child("Sleeper", SLEEPER, log=tmp_path / "sleeper.log")
    with pytest.raises(LocalStackError, match=r"Sleeper was not ready .*sleeper\.log"):
        child.start(lambda: False, timeout=0.1)
    assert not child.running


def test_a_missing_program_is_explained_in_the_log(tmp_path):
    child = Child("Absent", [tmp_path / "absent"], log=tmp_path / "absent.log")
    with pytest.raises(LocalStackError, match=r"Absent failed; see .*absent\.log"):
        child.run()
    assert "No such file" in child.log.read_text()


def test_a_child_outlives_the_thread_that_started_it(tmp_path):
    script = "import pathlib, time\nprint('up', flush=True)\n"
    script += "while not pathlib.Path('go').exists(): time.sleep(0.01)\nprint('went on')"
    child = Child("Waiter", [sys.executable, "-c", script], log=tmp_path / "log", cwd=tmp_path)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(child.start, child.log.read_text).result()
    (tmp_path / "go").touch()
    child.wait_until(lambda: not child.running)
    assert child.log.read_text() == "up\nwent on\n"
