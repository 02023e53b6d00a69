"""Close an account in a workflow of your own, which waits for the deletion and then goes on.

python close_account.py USER
"""

import asyncio
import os
import sys
from datetime import timedelta
from uuid import uuid4

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import Worker

with workflow.unsafe.imports_passed_through():
    from delenda import Delenda, Target
    from delenda.temporal import DeletionActivities, delete_and_wait

QUEUE = "accounts"


@activity.defn
async def record(line: str) -> None:
    print(line, flush=True)


@workflow.defn
class CloseAccount:
    @workflow.run
    async def run(self, sealed_target: str) -> str:
        ticket, soon = workflow.info().workflow_id, timedelta(seconds=10)
        await workflow.execute_activity(record, f"{ticket}: closing", start_to_close_timeout=soon)
        deleted = await delete_and_wait(sealed_target, operation_id=ticket)
        line = f"{ticket}: {deleted.outcome}"
        await workflow.execute_activity(record, line, start_to_close_timeout=soon)
        return deleted.outcome


async def main(user: str) -> None:
    temporal = await Client.connect(os.environ["TEMPORAL_ADDRESS"])
    async with (
        Delenda.connect() as delenda,
        DeletionActivities(delenda, temporal) as deletions,
        Worker(
            temporal,
            task_queue=QUEUE,
            workflows=[CloseAccount],
            activities=[record, deletions.delete_and_wait],
        ),
    ):
        # Neither the workflow's ID nor its input names the user.
        sealed = delenda.seal(Target.for_user(user))
        await temporal.execute_workflow(
            CloseAccount.run, sealed, id=f"close-{uuid4().hex[:12]}", task_queue=QUEUE
        )


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
