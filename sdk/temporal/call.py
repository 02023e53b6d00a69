"""The workflow's side."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

ACTIVITY = "delenda.delete_and_wait"

# An attempt is lost only if its worker dies before the token is saved, or the ledger is restored.
_ATTEMPT = timedelta(hours=1)
_WITHOUT_END = RetryPolicy(maximum_interval=timedelta(minutes=1))


@dataclass(frozen=True)
class Order:
    sealed_target: str
    operation_id: str
    reason: str | None
    reopen: bool
    not_before: str | None
    received_at: str | None


@dataclass(frozen=True)
class DeletionResult:
    """A request that has completed. `client.receipt(operation_id)` has its receipt."""

    operation_id: str
    outcome: str
    """`erased`, `not_found`, or `partial` if something was waived."""


async def delete_and_wait(
    sealed_target: str,
    *,
    operation_id: str | None = None,
    reason: str | None = None,
    reopen: bool = False,
    not_before: datetime | None = None,
    received_at: datetime | None = None,
    task_queue: str | None = None,
) -> DeletionResult:
    """Start a deletion, and return once it has completed, through any hold, block or outage.

    `sealed_target` is from `client.seal(target)`, which keeps the person out of the history.
    Raises ActivityError if the request is refused, cancelled or withdrawn: its cause's `type` is
    the error's code, or CANCELLED. Cancelling the workflow does not cancel the deletion.
    """
    order = Order(
        sealed_target,
        str(workflow.uuid4()) if operation_id is None else operation_id,
        reason,
        reopen,
        not_before.isoformat() if not_before else None,
        received_at.isoformat() if received_at else None,
    )
    result: DeletionResult = await workflow.execute_activity(
        ACTIVITY,
        order,
        result_type=DeletionResult,
        task_queue=task_queue,
        start_to_close_timeout=_ATTEMPT,
        retry_policy=_WITHOUT_END,
        summary=f"Delenda request {order.operation_id}"[:100],
    )
    return result
