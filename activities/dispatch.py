"""Starting and waking workflows. The ledger has the request, so a failure here only delays it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from delenda.ledger.request import Request
from delenda.model.errors import ConfigError, Unavailable
from delenda.model.settings import Settings
from delenda.model.steps import DELETION_WORKFLOW, WAKE_SIGNAL, Order

log = logging.getLogger("delenda.dispatch")

DEFAULT_ADDRESS = "127.0.0.1:7233"

# Also how long a request waits after its worker dies in a local activity.
_TASK_TIMEOUT = timedelta(seconds=5)
_CALL_SECONDS = 4
_CALLS_AT_ONCE = 16


async def connect_temporal(settings: Settings, **options: Any) -> Client:
    try:
        config: dict[str, Any] = dict(ClientConfig.load_client_connect_config())
    except (RuntimeError, ValueError, OSError):
        raise ConfigError("Temporal's settings cannot be read; check TEMPORAL_*") from None
    if settings.local:
        config = {}
    address = settings.temporal_address or config.get("target_host") or DEFAULT_ADDRESS
    try:
        async with asyncio.timeout(_CALL_SECONDS):
            return await Client.connect(**{**config, "target_host": address, **options})
    except (RuntimeError, ValueError, TimeoutError):
        advice = "start `delenda dev`" if settings.local else "check TEMPORAL_ADDRESS"
        raise Unavailable(f"cannot reach Temporal at {address}; {advice}") from None


def workflow_id(task_queue: str, batch_id: object) -> str:
    """A ledger rebuilt from the journal has the same batches, but must not wake the old runs."""
    return f"{task_queue}-{batch_id}"


def orders_for(requests: Iterable[Request]) -> list[Order]:
    return list({Order(str(r.batch_id), r.is_bulk) for r in requests if r.is_open or r.lifting})


class Dispatcher:
    def __init__(self, settings: Settings, task_queue: str, client: Client | None = None) -> None:
        self._settings = settings
        self._task_queue = task_queue
        self._client = client

    async def client(self) -> Client:
        if self._client is None:
            self._client = await connect_temporal(self._settings)
        return self._client

    async def wake(self, orders: Iterable[Order]) -> None:
        """Start each batch's workflow, or wake it if it is running."""
        waiting = iter(orders)

        async def work() -> None:
            # After one failure the rest are left to the sweeper, rather than each timing out.
            for order in waiting:
                id = workflow_id(self._task_queue, order.batch_id)
                if not await self.start(DELETION_WORKFLOW, order, id, WAKE_SIGNAL):
                    return

        await asyncio.gather(*(work() for _ in range(_CALLS_AT_ONCE)))

    async def start(
        self, workflow: str, argument: object, id: str, signal: str | None = None
    ) -> bool:
        try:
            async with asyncio.timeout(_CALL_SECONDS):
                await (await self.client()).start_workflow(
                    workflow,
                    argument,
                    id=id,
                    task_queue=self._task_queue,
                    task_timeout=_TASK_TIMEOUT,
                    start_signal=signal,
                )
        except WorkflowAlreadyStartedError:
            pass
        except (RPCError, Unavailable, ConfigError, TimeoutError):
            log.warning("Temporal did not answer; a worker will start this when it does")
            return False
        return True
