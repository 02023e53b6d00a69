"""Temporal's dev server, keeping its state in SQLite in one directory."""

import asyncio
import os
from functools import cached_property
from pathlib import Path
from typing import Self

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from delenda.service.local.process import (
    LOOPBACK,
    Child,
    free_port,
    port_is_open,
    require_free_port,
    run_blocking,
)
from delenda.service.local.programs import temporal_program

_DATABASE = "temporal.db"
_PROBE = "delenda-readiness-probe"


class TemporalServer:
    """Listens on loopback only. It can be stopped or killed, and started again on the same port.

    Without `fsync`, its data outlives a kill of the server, but not a crash of the machine.
    """

    def __init__(
        self,
        directory: str | Path,
        *,
        port: int | None = None,
        ui: bool = False,
        ui_port: int | None = None,
        fsync: bool = True,
    ) -> None:
        self.directory = Path(directory).resolve()
        self.port = port or free_port()
        self.ui_port = (ui_port or free_port()) if ui else None
        self.log = self.directory / "temporal.log"
        self._fsync = fsync
        self._child: Child | None = None

    @cached_property
    def program(self) -> Path:
        return temporal_program()

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    @property
    def ui_url(self) -> str | None:
        return f"http://{LOOPBACK}:{self.ui_port}" if self.ui_port else None

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    def start(self) -> Self:
        """Start the server, and return once the namespace `default` serves workflows."""
        if self.pid:
            return self
        require_free_port("Temporal", self.port)
        if self.ui_port:
            require_free_port("Temporal's UI", self.ui_port)
        self.directory.mkdir(parents=True, exist_ok=True)
        # Temporal makes its tables only in a new file, so a first start cut short must be undone.
        unfinished = self.directory / "unfinished"
        if unfinished.exists() or not (self.directory / _DATABASE).exists():
            unfinished.touch()
            for leftover in self.directory.glob(f"{_DATABASE}*"):
                leftover.unlink()
        # The user's TEMPORAL_* settings describe some other server.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TEMPORAL_")}
        self._child = Child(
            "Temporal",
            [self.program, "server", "start-dev", *self._options()],
            log=self.log,
            env={**inherited, "TEMPORAL_VERSION_CHECK_DISABLED": "1"},
            cwd=self.directory,
        )
        self._child.start(self._ready)
        unfinished.unlink(missing_ok=True)
        return self

    def stop(self) -> None:
        if self._child:
            self._child.stop()

    def kill(self) -> None:
        if self._child:
            self._child.kill()

    def _options(self) -> list[str]:
        ui = [f"--ui-ip={LOOPBACK}", f"--ui-port={self.ui_port}"]
        return [
            f"--ip={LOOPBACK}",
            f"--port={self.port}",
            f"--db-filename={_DATABASE}",
            # As durable as the default journal, with fewer writes to a commit.
            "--sqlite-pragma=journal_mode=WAL",
            f"--sqlite-pragma=synchronous={'FULL' if self._fsync else 'OFF'}",
            "--log-level=warn",
            "--dynamic-config-value=frontend.enableServerVersionCheck=false",
            *(ui if self.ui_port else ["--headless"]),
        ]

    def _ready(self) -> bool:
        ports = [self.port, self.ui_port] if self.ui_port else [self.port]
        return all(map(port_is_open, ports)) and run_blocking(self._serves_workflows())

    async def _serves_workflows(self) -> bool:
        """The frontend answers before the matching and history services do, so ask those."""
        queue = DescribeTaskQueueRequest(
            namespace="default",
            task_queue=TaskQueue(name=_PROBE),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        try:
            async with asyncio.timeout(5):
                client = await Client.connect(self.address)
                await client.workflow_service.describe_task_queue(queue)
                try:
                    await client.get_workflow_handle(_PROBE).describe()
                except RPCError as error:
                    return error.status == RPCStatusCode.NOT_FOUND
        except (RuntimeError, RPCError, TimeoutError):
            return False
        return True

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
