"""The whole product for one test: a ledger, a worker on real Temporal, a client and the CLI."""

import json
import os
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from delenda import Delenda, verify_receipt
from delenda.engine.dispatch import connect_temporal, workflow_id
from delenda.engine.setup import set_up
from delenda.service.worker.startup import running_worker
from support.forked import Forked
from support.servers import eventually


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class System:
    def __init__(self, settings):
        self.settings = settings
        self.folder = settings.config_path.parent
        self.url = settings.database_url
        self._exits = AsyncExitStack()
        self._worker = AsyncExitStack()
        self._processes = []

    async def __aenter__(self):
        await self.configure("")
        self.client = await self._exits.enter_async_context(
            Delenda.connect(
                database_url=self.url,
                keys_dir=self.settings.keys_dir,
                config=self.settings.config_path,
                temporal_address=self.settings.temporal_address,
                actor="tester",
            )
        )
        return self

    async def __aexit__(self, *_):
        for process in self._processes:
            if process.returncode is None:
                process.kill()
                await process.wait()
        await self.stop_worker()
        await self._exits.aclose()

    async def configure(self, toml, *, setup=True):
        """Replace delenda.toml, which the worker reads afresh for each step."""
        draft = self.folder / "delenda.toml.new"
        draft.write_text(toml)
        draft.replace(self.settings.config_path)
        if setup:
            await set_up(self.settings)

    async def start_worker(self):
        """A worker in this process."""
        await self._worker.enter_async_context(running_worker(self.settings, shutdown_seconds=0))

    async def stop_worker(self):
        await self._worker.aclose()

    async def spawn_worker(self, *, die_at=None):
        """A worker in a process of its own, which can SIGKILL itself at a fault point."""
        log = self.folder / "worker.log"
        return self._fork(["worker"], stdout=log, stderr=log, die_at=die_at)

    def _fork(self, arguments, env=None, **options):
        environment = self.environment() | (env or {})
        self._processes.append(Forked(arguments, env=environment, cwd=self.folder, **options))
        return self._processes[-1]

    def environment(self):
        return os.environ | {
            "DELENDA_DATABASE_URL": self.url,
            "DELENDA_KEYS_DIR": str(self.settings.keys_dir),
            "TEMPORAL_ADDRESS": self.settings.temporal_address,
        }

    async def cli(self, *arguments, env=None):
        """Run `delenda` in the system's folder."""
        with TemporaryDirectory() as folder:
            out, err = Path(folder, "out"), Path(folder, "err")
            code = await self._fork(arguments, env, stdout=out, stderr=err).wait()
            return Result(code, out.read_bytes().decode(), err.read_bytes().decode())

    async def delete(self, target, **options):
        """Delete, and wait until the request is completed, blocked or held."""
        status = await self.client.delete(target, **options)
        return await self.client.wait(status.operation_id, timeout=60)

    async def until(self, operation_id, wanted):
        """Wait for a state, given by name, or for a condition on the status."""
        latest = None

        async def reached():
            nonlocal latest
            latest = await self.client.status(operation_id)
            return latest.state == wanted if isinstance(wanted, str) else wanted(latest)

        try:
            await eventually(reached, timeout=60)
        except AssertionError:
            raise AssertionError(f"never reached {wanted}: {latest!r}") from None
        return latest

    async def workflow(self, operation_id):
        """Temporal's handle on the request's workflow."""
        request, queue = await self.client._find(operation_id), self.client._ledger.task_queue
        temporal = await connect_temporal(self.settings)
        return temporal.get_workflow_handle(workflow_id(queue, request.batch_id))

    async def receipt(self, operation_id):
        """What the first receipt says, once its signature has been checked."""
        return verify_receipt(await self.client.receipt(operation_id), self.client.jwks())


@pytest.fixture
async def idle_system(ledger_settings, temporal):
    """With no worker yet."""
    async with System(replace(ledger_settings, temporal_address=temporal.address)) as system:
        yield system


@pytest.fixture
async def system(idle_system):
    await idle_system.start_worker()
    return idle_system
