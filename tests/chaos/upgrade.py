"""Beginning a run on the release, and upgrading while its requests are open."""

import asyncio
import json
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

from chaos.stack import Worker

RELEASE = "ccebaed"
"""The commit of release 0.1.0."""

_RACERS = 3


def install(folder):
    """Build the release from this repository's history, and return the folder to import it from."""
    source, target = folder / "release-source", folder / "release"
    source.mkdir()
    root = Path(__file__).parents[2]
    archive = subprocess.check_output(["git", "-C", root, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
    subprocess.run([*command, source], check=True)
    return target


async def upgrade(stack, orders, host, operator, histories, dice):
    """Let the release take the orders, then upgrade as the docs say. Returns when that began.

    Half of the single orders complete first. The third store is then down until the last old worker
    has gone, so the others are open throughout, at whatever step they have come to.
    """
    cases = [case for order in orders for case in order.cases]

    async def race():
        while True:
            await host.write_for(dice.choice(dice.choice([cases, *(o.cases for o in orders)])))
            await asyncio.sleep(0.05)

    async def submit(orders, *, wait):
        requests = {request.operation_id: request for o in orders for request in o.requests}
        owners = [owner for order in orders for case in order.busy_cases for owner in case.owners]
        task = {
            "memories": [(host.filled("memory", owner).id, owner) for owner in owners],
            "orders": [
                (order.imported, [(r.operation_id, r.scope, r.reopen) for r in order.requests])
                for order in orders
            ],
            "wait": wait,
        }
        program = Path(__file__).with_stem("released_host")
        answer = await stack.python("-P", program, input=json.dumps(task))
        for id, created_at in json.loads(answer).items():
            histories[requests[id]].acceptances.append(datetime.fromisoformat(created_at))

    async with asyncio.TaskGroup() as group:
        racers = [group.create_task(race()) for _ in range(_RACERS)]
        half = len(orders) // 2
        await submit(orders[:half], wait=True)
        with stack.third.down():
            await submit(orders[half:], wait=False)
            await asyncio.sleep(dice.uniform(0, 2))
            began, stack.release = time.time(), None
            await operator.set_up()
            for index, old in enumerate(list(stack.workers)):
                stack.workers[index] = new = Worker(stack, index + 1)
                await asyncio.gather(asyncio.to_thread(old.stop), asyncio.to_thread(new.start))
        stack.reconfigure(stack.app.url(), stack.pooler.url)
        await operator.set_up()
        for racer in racers:
            racer.cancel()
    return began
