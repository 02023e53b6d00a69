"""Sending a plan's requests, racing them with writes, and watching them end."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from chaos.checker import History
from chaos.plan import PLACES
from delenda import Deletion, NotFound, Target, Unavailable, WrongState

_ORDERS_AT_ONCE = 48
_RACERS_OF_AN_IMPORT = 6
_WRITERS_AT_FIRST = 8
_PAGE = 1000


class Traffic:
    def __init__(self, client, writers, reader, saboteur, dice):
        self.histories = defaultdict(History)
        """By request."""
        self._client, self._writers, self._reader = client, writers, reader
        self._saboteur, self._dice = saboteur, dice
        self._slots = asyncio.Semaphore(_ORDERS_AT_ONCE)
        self._watched = {}
        self._ended = defaultdict(asyncio.Event)
        self._past_cases = []

    async def fill(self, cases):
        """Give every owner an item in every place."""
        owners = iter([owner for case in cases for owner in case.owners])

        async def work():
            for owner in owners:
                for place in PLACES:
                    if (await self._writers.write(place, owner)).outcome != "accepted":
                        surprises = list(self._writers.surprises)
                        raise RuntimeError(f"cannot write to {place}, before any fault {surprises}")

        async with asyncio.TaskGroup() as group:
            for _ in range(_WRITERS_AT_FIRST):
                group.create_task(work())

    async def play(self, waves):
        """Returns when every request has ended and every fault is over."""
        async with asyncio.TaskGroup() as self._background:
            chores = [self._background.create_task(c) for c in (self._watch(), self._haunt())]
            async with asyncio.TaskGroup() as group:
                for wave in waves:
                    await self._wave(wave, group)
            for chore in chores:
                chore.cancel()

    async def patiently(self, doing, call):
        """As a host should: repeat the call until the ledger answers."""
        while True:
            try:
                return await call()
            except (NotFound, WrongState):
                raise
            except Unavailable:
                pass
            except Exception as error:
                self._writers.surprised(doing, error)
            await asyncio.sleep(0.2)

    async def receipts(self, request):
        with suppress(NotFound, WrongState):
            id = request.operation_id
            return await self.patiently("reading receipts", lambda: self._client.receipts(id))
        return []

    async def _wave(self, wave, group):
        accepted = [asyncio.Event() for _ in wave.orders]
        for _ in wave.orders:
            await self._slots.acquire()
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
        async with asyncio.TaskGroup() as group:
            if order.straddle:
                under_way = asyncio.Event()
                group.create_task(self._straddle(order, under_way, accepted))
                await under_way.wait()
            for _ in range(_RACERS_OF_AN_IMPORT if order.imported else 1):
                group.create_task(self._race(order))
            if order.resubmitted:
                group.create_task(self._submit(order))
            await self._submit(order)
            accepted.set()
            await self._end_of(order)
        self._slots.release()
        if order.resubmitted:
            await self._submit(order)
        for case in order.cases:
            await self._writers.write(self._dice.choice(PLACES), self._dice.choice(case.targets))
            for owner in case.owners:
                await self._writers.write("conversations", owner)
        self._past_cases += order.cases

    async def _end_of(self, order):
        for request in order.requests:
            await self._ended[request].wait()

    async def _submit(self, order):
        def arguments(request):
            target = Target.for_user(request.user, tenant=request.tenant)
            if request.thread:
                target = Target.for_thread(request.user, request.thread, tenant=request.tenant)
            return {
                "target": target,
                "operation_id": request.operation_id,
                "reopen": request.reopen,
            }

        def note(request, status):
            history = self.histories[request]
            if not history.acceptances:
                self._watched[request] = cases[request]
            history.acceptances.append(status.created_at)

        async def one(request):
            call = self._client.delete
            note(request, await self.patiently("deleting", lambda: call(**arguments(request))))

        cases = {request: case for case in order.cases for request in case.requests}
        if order.imported:
            deletions = [Deletion(**arguments(request)) for request in cases]
            statuses = await self.patiently(
                "importing", lambda: self._client.delete_many(deletions)
            )
            for request, status in zip(cases, statuses, strict=True):
                note(request, status)
        else:
            await asyncio.gather(*map(one, cases))

    async def _straddle(self, order, under_way, accepted):
        async def linger():
            under_way.set()
            await accepted.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._end_of(order), order.straddle.seconds)

        await self._writers.write(order.straddle.place, order.cases[0].targets[0], linger)
        under_way.set()

    async def _race(self, order):
        """Hardest at first, while the fences go up."""
        pause = 0.005
        while cases := [
            case for case in order.cases if not all(self._ended[r].is_set() for r in case.requests)
        ]:
            await self._write_for(self._dice.choice(cases))
            await asyncio.sleep(pause)
            pause = min(pause * 1.2, 0.1 if order.imported else 0.5)

    async def _haunt(self):
        """Go on writing for those who were deleted: their fences must outlast every fault."""
        while True:
            await asyncio.sleep(0.05)
            if self._past_cases:
                await self._write_for(self._dice.choice(self._past_cases))

    async def _write_for(self, case):
        owner = self._dice.choice(case.targets if self._dice.random() < 0.6 else case.owners)
        await self._writers.write(self._dice.choice(PLACES), owner)

    async def _watch(self):
        while True:
            await asyncio.sleep(0.1)
            watched = list(self._watched)
            # The list only saves calls: whatever is not on it is asked about by name.
            listed = await self.patiently("listing", lambda: self._client.list("open", limit=_PAGE))
            still_open = {status.operation_id: status for status in listed}
            for request in watched:
                if status := still_open.get(request.operation_id):
                    self.histories[request].state = _describe(status)
                else:
                    self._background.create_task(self._follow(request, self._watched.pop(request)))

    async def _follow(self, request, case):
        history, id = self.histories[request], request.operation_id
        while not history.ended:
            try:
                status = await self.patiently("reading a status", lambda: self._client.status(id))
            except NotFound:
                history.vanished = True
                break
            history.state = _describe(status)
            if status.state == "completed" and history.first_receipt is None:
                owners = filter(request.covers, case.owners)
                writes = [write for owner in owners for write in self._writers.writes[owner]]
                history.present_at_completion = await self._reader.present(writes)
                history.first_receipt = next(iter(await self.receipts(request)), "")
            history.ended = status.state == "completed" and not status.lifting
            if not history.ended:
                await asyncio.sleep(0.2)
        self._ended[request].set()


def _describe(status):
    troubles = [f"{store.name} has {store.code}" for store in status.stores if store.code]
    return ", ".join([f"{status.state}{', lifting' if status.lifting else ''}", *troubles])
