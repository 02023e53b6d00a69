"""`delenda worker`, except that each request takes each step alone. A baseline for deletions.py."""

import sys

from delenda.engine.coalescing import SharedStep
from delenda.model.steps import StepResult
from delenda.service.cli import main


async def take_alone(self, batch_id):
    return (await self._work([batch_id])).get(batch_id, StepResult(cut_short=True))


if __name__ == "__main__":
    SharedStep.take = take_alone
    sys.argv[1:] = ["worker"]
    main()
