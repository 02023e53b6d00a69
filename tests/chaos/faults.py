"""Breaking things, and mending them again."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress

import psutil

from chaos.stack import execute

_CUT = """
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
"""


class Saboteur:
    def __init__(self, stack):
        self.injected = []
        """The name and time of each fault, once it has taken effect."""
        self._stack = stack
        self._turns = defaultdict(asyncio.Lock)

    async def inject(self, fault):
        """Returns when the fault is over."""
        stack = self._stack
        await {
            "freeze a worker": lambda: self._freeze(fault),
            "kill a worker": lambda: self._kill(fault),
            "cut connections": lambda: self._cut(fault),
            "restart the ledger": lambda: self._outage(fault, stack.ledger, "stop"),
            "crash the ledger": lambda: self._outage(fault, stack.ledger, "kill"),
            "restart the application's database": lambda: self._outage(fault, stack.app, "stop"),
            "crash the application's database": lambda: self._outage(fault, stack.app, "kill"),
            "crash Temporal": lambda: self._outage(fault, stack.temporal, "kill"),
            "crash Redis": lambda: self._outage(fault, stack.redis, "kill"),
            "crash the HTTP service": lambda: self._outage(fault, stack.http, "kill"),
        }[fault.name]()

    def _note(self, fault):
        self.injected.append((fault.name, time.time()))

    async def _outage(self, fault, server, how):
        async def down_and_up():
            async with self._turns[server]:
                await asyncio.to_thread(getattr(server, how))
                self._note(fault)
                await asyncio.sleep(fault.seconds)
                await asyncio.to_thread(server.start)

        # Even at the deadline the server must come back, for the checker to read it.
        task = asyncio.create_task(down_and_up())
        try:
            await asyncio.shield(task)
        finally:
            await task

    async def _cut(self, fault):
        """Several times over, since most connections are idle at any one moment."""
        stack, turns = self._stack, self._turns

        def cut_redis():
            with stack.redis.client() as redis:
                redis.client_kill_filter(_type="normal", skipme=True)

        async with turns[stack.ledger], turns[stack.app], turns[stack.redis]:
            for burst in range(4):
                await asyncio.gather(
                    execute(stack.ledger, _CUT),
                    execute(stack.app, _CUT),
                    asyncio.to_thread(cut_redis),
                )
                if not burst:
                    self._note(fault)
                await asyncio.sleep(fault.seconds / 4)

    async def _kill(self, fault):
        (await self._busiest_worker()).kill()
        self._note(fault)

    async def _freeze(self, fault):
        worker = await self._busiest_worker()
        with worker.frozen():
            worker.frozen_now = True
            self._note(fault)
            try:
                await asyncio.sleep(fault.seconds)
            finally:
                worker.frozen_now = False

    async def _busiest_worker(self):
        """An idle worker has nothing to lose. This waits while none is running."""

        def used():
            seconds = {}
            for worker in self._stack.workers:
                with suppress(psutil.NoSuchProcess):
                    if (pid := worker.child.pid) and worker.ready():
                        seconds[worker] = sum(psutil.Process(pid).cpu_times()[:2])
            return seconds

        while True:
            before = used()
            await asyncio.sleep(0.05)
            if spent := {w: now - before[w] for w, now in used().items() if w in before}:
                return max(spent, key=spent.get)
