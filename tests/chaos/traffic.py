"""Sending a plan's requests, racing them with writes, and watching them end."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

from chaos.checker import History
from delenda import Deletion, NotFound

_ORDERS_AT_ONCE = 48
_IMPORTS_AT_ONCE = 2
_RACERS_OF_AN_IMPORT = 4
_CALLS_AT_ONCE = 4
_PAGE = 1000
_NEVER = datetime(2999, 1, 1, tzinfo=UTC)


class Traffic:
    def __init__(self, host, reader, operator, saboteur, dice):
        self.histories = defaultdict(History)
        """By request."""
        self._host, self._reader, self._operator = host, reader, operator
        self._saboteur, self._dice = saboteur, dice
        self._slots = asyncio.Semaphore(_ORDERS_AT_ONCE)
        self._imports = asyncio.Semaphore(_IMPORTS_AT_ONCE)
        self._watched = {}
        self._seen_completed = set()
        self._ended = defaultdict(asyncio.Event)
        self._past_cases = []

    async def play(self, waves):
        """Returns when every request has ended and every fault is over."""
        async with asyncio.TaskGroup() as self._background:
            chores = [self._background.create_task(c) for c in (self._watch(), self._haunt())]
            async with asyncio.TaskGroup() as group:
                for wave in waves:
                    await self._wave(wave, group)
            for chore in chores:
                chore.cancel()

    async def _wave(self, wave, group):
        accepted = [asyncio.Event() for _ in wave.orders]
        for order in wave.orders:
            await (self._imports if order.imported else self._slots).acquire()
        for order, event in zip(wave.orders, accepted, strict=True):
            group.create_task(self._order(order, event))
        if fault := wave.fault:
            await accepted[0].wait()
            await asyncio.sleep(fault.delay)
            injection = group.create_task(self._saboteur.inject(fault))
            await asyncio.wait([injection], timeout=0.5 if fault.overlaps else None)
            # Leave room for progress, or the next fault would find nothing under way.
            await asyncio.wait([group.create_task(self._end_of(wave.orders[0]))], timeout=1)

    async def _order(self, order, accepted):
        await asyncio.sleep(order.delay)
        for case in order.busy_cases:
            await self._host.before(case)
        holds = {
            request: await self._operator.hold(request, self.histories[request])
            for request in order.requests
            if request.meddling == "hold first"
        }
        async with asyncio.TaskGroup() as group:
            if order.straddle:
                under_way = asyncio.Event()
                group.create_task(self._straddle(order, under_way, accepted))
                await under_way.wait()
            count = _RACERS_OF_AN_IMPORT if order.imported else 1
            over = asyncio.Event()
            for _ in range(count):
                group.create_task(self._race(order, over))
            if order.resubmitted:
                group.create_task(self._submit(order))
            await self._submit(order)
            accepted.set()
            for request in order.requests:
                if request.meddling:
                    group.create_task(self._meddle(request, holds.get(request)))
            await self._end_of(order)
            over.set()
        (self._imports if order.imported else self._slots).release()
        for case in order.busy_cases:
            await self._host.after(case, cancelled=self.histories[case.requests[0]].cancelled)
        if order.resubmitted:
            await self._submit(order)
        self._past_cases += order.cases

    async def _meddle(self, request, hold):
        history = self.histories[request]
        await asyncio.sleep(self._dice.uniform(0, 3 if request.meddling.endswith("grace") else 1))
        if request.meddling.startswith("cancel"):
            await self._operator.cancel(request, history)
        else:
            hold = hold or await self._operator.hold(request, history)
            await self._operator.release(hold, request, history)

    async def _end_of(self, order):
        for request in order.requests:
            await self._ended[request].wait()

    async def _submit(self, order):
        def arguments(request):
            return {
                "target": request.target,
                "operation_id": request.operation_id,
                "reopen": request.reopen,
                "not_before": _NEVER if request.meddling == "cancel in grace" else None,
            }

        def note(request, status):
            history = self.histories[request]
            history.acceptances.append(status.created_at)
            if not self._ended[request].is_set():
                self._watched[request] = cases[request]

        async def one(request):
            note(request, await patiently("deleting", lambda: client.delete(**arguments(request))))

        client, patiently = self._host.client, self._operator.patiently
        cases = {request: case for case in order.cases for request in case.requests}
        if order.imported:
            deletions = [Deletion(**arguments(request)) for request in cases]
            statuses = await patiently("importing", lambda: client.delete_many(deletions))
            for request, status in zip(cases, statuses, strict=True):
                note(request, status)
        else:
            await asyncio.gather(*map(one, cases))

    async def _straddle(self, order, under_way, accepted):
        async def linger():
            under_way.set()
            # Not for ever: a change of schema that waits for this write may hold the request up.
            with suppress(TimeoutError):
                await asyncio.wait_for(accepted.wait(), 10)
                await asyncio.wait_for(self._end_of(order), order.straddle.seconds)

        owner = order.cases[0].targets[0]
        places = self._host.places(owner)
        place = order.straddle.place if order.straddle.place in places else places[0]
        await self._host.write(place, owner, linger)
        under_way.set()

    async def _race(self, order, over):
        """Hardest at first, while the fences go up."""
        pause = 0.005
        while not over.is_set():
            await self._host.write_for(self._dice.choice(order.cases))
            await asyncio.sleep(pause)
            pause = min(pause * 1.2, 0.2 if order.imported else 1.5)

    async def _haunt(self):
        """Go on writing for those who were deleted: their fences must outlast every fault."""
        while True:
            await asyncio.sleep(0.05)
            if self._past_cases:
                await self._host.write_for(self._dice.choice(self._past_cases))

    async def _watch(self):
        while True:
            began, watched = time.monotonic(), dict(self._watched)
            # The list only saves calls: whatever is not on it is asked about by name.
            still_open = await self._open()
            pause = min(2, max(0.1, 4 * (time.monotonic() - began)))
            for request in list(watched):
                if status := still_open.get(request.operation_id):
                    self.histories[request].state = _describe(status)
                    if status.blocked:
                        self._background.create_task(self._operator.attend(status))
                    del watched[request]
            await each(watched, self._ask)
            completed = {}
            for request, case in watched.items():
                history = self.histories[request]
                if history.state.startswith("completed") and request not in self._seen_completed:
                    self._seen_completed.add(request)
                    completed[request] = case
                self._end(request)
            if completed:  # Apart, since a look waits out a restore, and holds must go on.
                self._background.create_task(self._look(completed))
            await asyncio.sleep(pause)

    async def _open(self):
        found, after = {}, None
        while True:
            page = await self._operator.patiently(
                "listing", lambda a=after: self._host.client.list("open", limit=_PAGE, after=a)
            )
            found |= {status.operation_id: status for status in page}
            if len(page) < _PAGE:
                return found
            after = page[-1].operation_id

    async def _ask(self, request):
        history = self.histories[request]
        try:
            status = await self._operator.status(request.operation_id)
        except NotFound:
            history.vanished, history.ended = True, time.time()
            return
        history.state = _describe(status)
        if status.state in ("completed", "cancelled") and not status.lifting:
            history.ended = history.ended or time.time()

    async def _look(self, completed):
        """Note what is left of these requests' targets, and their receipts."""
        writes = {
            request: [w for o in filter(request.covers, case.owners) for w in self._host.writes[o]]
            for request, case in completed.items()
        }

        async def note(request):
            history = self.histories[request]
            history.present_at_completion = present.intersection(writes[request])
            receipts = await self._operator.receipts(request.operation_id)
            history.first_receipt = next(iter(receipts), "")
            self._end(request)

        present = await self._reader.present([w for own in writes.values() for w in own])
        await each(completed, note)

    def _end(self, request):
        history = self.histories[request]
        looked = request not in self._seen_completed or history.first_receipt is not None
        if history.ended and looked:
            self._watched.pop(request, None)
            self._ended[request].set()


async def each(items, call):
    """Call it for every item, a few at a time."""
    left = iter(items)

    async def work():
        for item in left:
            await call(item)

    await asyncio.gather(*(work() for _ in range(_CALLS_AT_ONCE)))


def _describe(status):
    troubles = [f"{store.name} has {store.code}" for store in status.stores if store.code]
    if status.blocked:
        troubles.append(f"{status.blocked.code}: {status.blocked.hint}")
    return ", ".join([f"{status.state}{', lifting' if status.lifting else ''}", *troubles])
