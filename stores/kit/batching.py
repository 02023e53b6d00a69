"""Taking a step for many jobs in one call, while each job's trouble stays its own.

When a call fails as a whole, its jobs are bisected until the trouble is one job's. Locks need more
care, since every failure costs a wait, and all jobs get their results together:

- A call is told to give up on a lock at once, so a locked row costs a few quick failures.
- A run of those may be a locked table, or rows locked here and there. Single jobs from all over the
  batch are tried to tell which. If they fail too, the search ends with everyone busy.
- A call waits in full only when that delays nobody: for a lone job, or once all have met a lock.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Literal, TypeVar

from delenda.stores.base import Job, Results

T = TypeVar("T")

Blame = Literal["a_job", "a_lock", "the_store"]
"""What may have failed a call: one of its jobs, someone else's lock, or what all jobs share."""

_LOCKED_BEFORE_SAMPLING = 7
_MOST_LOCKED_IN_A_ROW = 15


async def bisecting(
    jobs: Sequence[Job],
    step: Callable[[Sequence[Job], bool], Awaitable[Results[T]]],
    blame: Callable[[Exception], Blame],
    *,
    alike: Callable[[Job], Hashable] = lambda job: None,
) -> Results[T]:
    """Call `step(jobs, patient)` once for the jobs that are `alike`, and bisect a call that raises.

    `patient` says whether the call may wait for a lock.
    """
    groups: dict[Hashable, list[int]] = {}
    for position, job in enumerate(jobs):
        groups.setdefault(alike(job), []).append(position)
    results: dict[int, T | Exception] = {}

    async def attempt(positions: list[int], *, patient: bool) -> Blame | None:
        """Note the call's results, which a later call for some of its jobs may replace."""
        try:
            found, cause = await step([jobs[position] for position in positions], patient), None
        except Exception as error:
            found, cause = [error] * len(positions), blame(error)
        results.update(zip(positions, found, strict=True))
        return cause

    # Breadth first, so that a run of failures speaks for the whole batch and not for one corner.
    waiting = deque(groups.values())
    locked_in_a_row, only_locks = 0, True
    while waiting and locked_in_a_row < _MOST_LOCKED_IN_A_ROW:
        positions = waiting.popleft()
        if locked_in_a_row >= _LOCKED_BEFORE_SAMPLING and len(positions) > 1:
            waiting.append(positions[1:])
            positions = positions[:1]
        cause = await attempt(positions, patient=len(jobs) == 1)
        locked_in_a_row = locked_in_a_row + 1 if cause == "a_lock" else 0
        only_locks = only_locks and cause == "a_lock"
        if cause in ("a_job", "a_lock") and (half := len(positions) // 2):
            waiting += [positions[:half], positions[half:]]
    for untried in waiting:
        results.update(dict.fromkeys(untried, results[positions[0]]))
    if only_locks and len(jobs) > 1:
        for positions in groups.values():
            locked = {position: results[position] for position in positions}
            if await attempt(positions, patient=True):
                results.update(locked)
                break
    return [results[position] for position in range(len(jobs))]
