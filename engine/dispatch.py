"""Starting and waking workflows. The ledger has the request, so a failure here only delays it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Iterable
from datetime import timedelta

from temporalio.client import Client
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from delenda.engine.temporal_client import connect_temporal
from delenda.model.environment import Environment
from delenda.model.errors import ConfigError, Unavailable
from delenda.model.request import Request
from delenda.model.steps import DELETION_WORKFLOW, WAKE_SIGNAL, DeletionInput

log = logging.getLogger("delenda.dispatch")

# Also how long a request waits after its worker dies in a local activity.
_TASK_TIMEOUT = timedelta(seconds=5)
_CALL_SECONDS = 4
_CALLS_AT_ONCE = 16


def workflow_id(task_queue: str, batch_id: object) -> str:
    """A ledger rebuilt from the journal has the same batches, but must not wake the old runs."""
    return f"{task_queue}-{batch_id}"


def inputs_for(requests: Iterable[Request]) -> list[DeletionInput]:
    """The workflows to wake for these requests. One that was just parked is left to a probe."""
    waking = (r for r in requests if (r.is_open or r.lifting) and r.probe_at is None)
    return list({DeletionInput(str(request.batch_id), request.is_bulk) for request in waking})


class Dispatcher:
    def __init__(
        self, environment: Environment, task_queue: str, client: Client | None = None
    ) -> None:
        self._environment = environment
        self._task_queue = task_queue
        self._client = client

    async def client(self) -> Client:
        if self._client is None:
            self._client = await connect_temporal(self._environment)
        return self._client

    async def wake(self, orders: Iterable[DeletionInput]) -> None:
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
        except ConfigError as error:
            log.warning("a worker will start this, as we cannot: %s", error)
            return False
        except (RPCError, Unavailable, TimeoutError):
            log.warning("Temporal did not answer; a worker will start this when it does")
            return False
        return True
