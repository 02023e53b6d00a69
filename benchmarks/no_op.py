"""The baseline for requests: a worker whose workflow runs six activities that do nothing."""

import asyncio
import sys
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

QUEUE = "no-op"


@activity.defn
async def nothing() -> None:
    pass


@workflow.defn(name="six")
class Six:
    @workflow.run
    async def run(self) -> None:
        for _ in range(6):
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(minutes=1))


async def main(address):
    await Worker(
        await Client.connect(address),
        task_queue=QUEUE,
        workflows=[Six],
        activities=[nothing],
        workflow_runner=UnsandboxedWorkflowRunner(),
    ).run()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
