"""What deploy/ assumes of the product. `.ci/deploy` validates the files themselves."""

import asyncio
import os
import re
import secrets
import subprocess
from pathlib import Path

import asyncpg
import pytest

import delenda.service.proxy.captures  # noqa: F401  (registers its counter, as `serve` does)
from delenda import Target
from delenda.ledger.keys import Keys
from delenda.model.config_file import parse_config
from delenda.model.environment import Environment
from delenda.service.local.postgres import PostgresServer
from delenda.service.telemetry.metrics import exposition
from support.servers import SETTINGS
from support.system import System

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


async def test_alerts_and_the_manual_name_only_metrics_that_exist(ledger):
    text = (await exposition(ledger, journal=True)).decode()
    kinds = dict(re.findall(r"^# TYPE (delenda_\w+) (\w+)", text, re.MULTILINE))
    series = {*kinds, *(f"{name}_count" for name, kind in kinds.items() if kind == "histogram")}
    alerted = set(re.findall(r"delenda_\w+", (DEPLOY / "prometheus/alerts.yaml").read_text()))
    documented = set(re.findall(r"delenda_\w+", (ROOT / "docs/monitoring.md").read_text()))
    assert alerted and alerted <= series
    assert documented == {name for name in kinds if not name.endswith("_created")}


@pytest.mark.parametrize("path", ["compose/config/delenda.toml", "kubernetes/delenda.toml"])
def test_the_shipped_configuration_keeps_its_journal_on_the_volume(path):
    assert parse_config((DEPLOY / path).read_bytes()).journal.url == "/var/lib/delenda/journal"


def mount_as_secret(made, mount):
    """As the kubelet lays out the items of pod.yaml: read-only files behind links."""
    items = re.findall(r"key: (\S+), path: (\S+) }", (DEPLOY / "kubernetes/pod.yaml").read_text())
    for key, path in items:
        file = mount / "..data" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(next(made.rglob(key)).read_bytes())
        file.chmod(0o440)
    for entry in (mount / "..data").iterdir():
        (mount / entry.name).symlink_to(entry)


def changed_at(folder):
    return {path: path.stat().st_ctime_ns for path in [folder, *folder.rglob("*")]}


async def test_it_runs_as_the_deployed_role_and_never_writes_to_its_keys(tmp_path, temporal):
    made, mount = tmp_path / "made", tmp_path / "mount"
    made.mkdir()
    (made / "secret.key").write_text(secrets.token_hex(32) + "\n")
    Keys(made).rotate()
    mount_as_secret(made, mount)
    before, password = changed_at(mount), secrets.token_hex(8)

    with PostgresServer(tmp_path / "postgres", settings=SETTINGS) as server:
        script = ["-X", "-v", "ON_ERROR_STOP=1", "-f", DEPLOY / "compose/databases.sql"]
        await asyncio.to_thread(
            subprocess.run,
            [server.bin / "psql", *script, server.url()],
            env=os.environ | {"LEDGER_PASSWORD": password, "TEMPORAL_PASSWORD": "it's"},
            check=True,
        )
        url = f"postgresql://delenda:{password}@127.0.0.1:{server.port}/delenda"
        settings = Environment(
            url, mount, tmp_path / "delenda.toml", temporal_address=temporal.address
        )
        async with System(settings) as system:
            await system.start_worker()
            await system.delete(Target.for_user("u1"), operation_id="op")
            assert (await system.receipt("op")).operation_id == "op"
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            await asyncpg.connect(url, user="temporal", password="it's")

    assert changed_at(mount) == before
