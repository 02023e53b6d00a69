"""What a newcomer runs, as the README gives it."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import takewhile

import asyncpg
import httpx
import psutil
import pytest

DELENDA = (sys.executable, "-m", "delenda")


def test_demo_holds_every_check_and_leaves_nothing_behind(tmp_path):
    done = subprocess.run(
        [*DELENDA, "demo", "--json"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert [check["ok"] for check in json.loads(done.stdout)["checks"]] == [True] * 6
    assert list(tmp_path.iterdir()) == []


async def test_dev_deletes_from_ones_own_table_and_keeps_its_state(tmp_path, database_url, connect):
    app = await connect(database_url)
    await app.execute("CREATE TABLE notes (user_id text); INSERT INTO notes VALUES ('u1'), ('u10')")
    options = {"cwd": tmp_path, "env": os.environ | {"APP_DATABASE_URL": database_url}}

    def delenda(*arguments):
        return subprocess.check_output([*DELENDA, *arguments], text=True, **options)

    @contextmanager
    def dev():
        command = [*DELENDA, "dev", "--json", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
            try:
                printed = "".join(takewhile(lambda line: line != "}\n", process.stdout))
                servers = psutil.Process(process.pid).children(recursive=True)
                yield json.loads(printed + "}")
            finally:
                process.send_signal(signal.SIGINT)
        assert process.returncode == 0
        assert servers and psutil.wait_procs(servers, timeout=30)[1] == []

    delenda("init")
    with dev():
        delenda("delete", "--user", "u1", "--operation-id", "dsr-1", "--wait")
        receipt = delenda("receipt", "dsr-1").strip()
    assert await app.fetchval("SELECT array_agg(user_id) FROM notes") == ["u10"]
    with pytest.raises(asyncpg.PostgresError, match="fenced"):
        await app.execute("INSERT INTO notes VALUES ('u1')")
    with dev() as places:
        key = (tmp_path / places["api_key_file"]).read_text().strip()
        reply = httpx.get(
            f"{places['console']}/v1/deletions/dsr-1/receipt",
            headers={"Authorization": f"Bearer {key}"},
        )
    assert receipt in reply.text
