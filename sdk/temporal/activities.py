"""The host worker's side: the activity, and the watcher that completes it."""

from __future__ import annotations

import asyncio
import logging
from datetime import datetime
from typing import Self

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from delenda.admin.waiters import Waiter, Waiters
from delenda.client import Delenda
from delenda.model.errors import (
    DelendaError,
    Forbidden,
    InvalidInput,
    OperationConflict,
    TargetRefused,
)
from delenda.model.status import DeletionStatus
from delenda.temporal.call import ACTIVITY, DeletionResult, Order

log = logging.getLogger("delenda.temporal")

_REFUSALS = (Forbidden, InvalidInput, OperationConflict, TargetRefused)
_LOOK_EVERY_SECONDS = 1


class DeletionActivities:
    """Give a worker its `delete_and_wait`, and keep it open with `async with` meanwhile.

    `temporal` is the host's client. It need not be on the cluster that Delenda's workers use.
    """

    def __init__(self, delenda: Delenda, temporal: Client) -> None:
        self._delenda = delenda
        self._temporal = temporal
        self._waiters = Waiters(delenda, temporal.namespace)
        self._watcher: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        self._watcher = asyncio.create_task(self._watch())
        return self

    async def __aexit__(self, *_: object) -> None:
        if watcher := self._watcher:
            self._watcher = None
            watcher.cancel()
            await asyncio.wait([watcher])

    @activity.defn(name=ACTIVITY)
    async def delete_and_wait(self, order: Order) -> DeletionResult:
        if self._watcher is None:
            raise ApplicationError("enter DeletionActivities with `async with` before the worker")
        try:
            status = await self._delenda.delete(
                self._waiters.open_target(order.sealed_target),
                operation_id=order.operation_id,
                reason=order.reason,
                reopen=order.reopen,
                not_before=_time(order.not_before),
                received_at=_time(order.received_at),
            )
            if status.state not in ("completed", "cancelled"):
                info = activity.info()
                caller = f"{info.workflow_run_id}/{info.activity_id}"
                await self._waiters.add(order.operation_id, caller, info.task_token)
                activity.raise_complete_async()
        except DelendaError as error:
            refused = isinstance(error, _REFUSALS)
            raise ApplicationError(str(error), type=error.code, non_retryable=refused) from None
        return _result(status)

    async def _watch(self) -> None:
        while True:
            try:
                while ended := await self._waiters.ended():
                    for waiter in ended:
                        await self._complete(waiter)
            except Exception as error:
                log.warning("cannot report ended deletions for now: %s", type(error).__name__)
            await asyncio.sleep(_LOOK_EVERY_SECONDS)

    async def _complete(self, waiter: Waiter) -> None:
        handle = self._temporal.get_async_activity_handle(task_token=waiter.token)
        try:
            try:
                await handle.complete(_result(waiter.status))
            except ApplicationError as cancelled:
                await handle.fail(cancelled)
        except RPCError as error:
            # Another worker was first, the workflow has ended, or a retry will ask again.
            if error.status not in (RPCStatusCode.NOT_FOUND, RPCStatusCode.INVALID_ARGUMENT):
                raise
        await self._waiters.remove(waiter)


def _result(status: DeletionStatus) -> DeletionResult:
    if status.outcome is None or status.state != "completed" or status.withdrawn_at:
        raise ApplicationError(
            "an operator cancelled or withdrew this request", type="CANCELLED", non_retryable=True
        )
    return DeletionResult(status.operation_id, status.outcome)


def _time(text: str | None) -> datetime | None:
    return None if text is None else datetime.fromisoformat(text)
