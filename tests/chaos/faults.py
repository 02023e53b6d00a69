"""Breaking things, and mending them again."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from contextlib import AsyncExitStack, suppress

import psutil

from chaos import copies
from chaos.stack import execute

log = logging.getLogger("chaos")

_CUT = """
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
"""
_COMMITS = ("begin", "fence", "drain", "store_purge", "purge", "reconcile", "complete")


class Saboteur:
    def __init__(self, stack, operator, dice):
        self.injected = []
        """The name and time of each fault, once it has taken effect."""
        self.restores = []
        """For each, when its backup began and when its replay had ended."""
        self._stack, self._operator, self._dice = stack, operator, dice
        self._turns = defaultdict(asyncio.Lock)

    async def inject(self, fault):
        """Returns when the fault is over."""
        stack = self._stack
        await {
            "freeze a worker": lambda: self._freeze(fault),
            "kill a worker": lambda: self._kill(fault),
            "kill a worker at a commit": lambda: self._trap(fault, "kill", "before", "after"),
            "lose a commit's reply": lambda: self._trap(fault, "lose", "after"),
            "cut connections": lambda: self._cut(fault),
            "restart the ledger": lambda: self._outage(fault, stack.ledger, "stop"),
            "crash the ledger": lambda: self._outage(fault, stack.ledger, "kill"),
            "fail the ledger over": lambda: self._fail_over(fault, stack.ledger),
            "restart the application's database": lambda: self._outage(fault, stack.app, "stop"),
            "crash the application's database": lambda: self._outage(fault, stack.app, "kill"),
            "fail the application's database over": lambda: self._fail_over(fault, stack.app),
            "restore and replay": lambda: self._restore(fault),
            "crash the pooler": lambda: self._outage(fault, stack.pooler, "kill"),
            "crash Temporal": lambda: self._outage(fault, stack.temporal, "kill"),
            "crash Redis": lambda: self._outage(fault, stack.redis, "kill"),
            "crash the third store": lambda: self._outage(fault, stack.third, "kill"),
            "hang a store": lambda: self._hang(fault),
            "edit a mapping": lambda: self._edit(fault),
        }[fault.name]()
        log.info("over: %s", fault.name)

    def _note(self, fault):
        log.info("injected: %s", fault.name)
        self.injected.append((fault.name, time.time()))

    async def _outage(self, fault, server, how):
        async def down_and_up():
            async with self._turns[server]:
                await asyncio.to_thread(getattr(server, how))
                self._note(fault)
                await asyncio.sleep(fault.seconds)
                await asyncio.to_thread(server.start)

        await _to_the_end(down_and_up())

    async def _fail_over(self, fault, server):
        async def replace():
            async with self._turns["copies"], self._turns[server]:
                async with copies.copy_of(server, standby=True) as standby:
                    self._note(fault)
                    await copies.take_over(server, standby)
                await asyncio.sleep(fault.seconds)
                await copies.promote(server)

        await _to_the_end(replace())

    async def _restore(self, fault):
        """Back the application's database up, let deletions go on, and then do as the docs say."""
        stack, turns = self._stack, self._turns
        async with turns["copies"], AsyncExitStack() as exits:
            began = time.time()
            async with turns[stack.app]:
                backup = await exits.enter_async_context(copies.copy_of(stack.app))
            await asyncio.sleep(fault.seconds)
            async with self._operator.application_stopped(backup, began):
                async with turns[stack.app]:
                    self._note(fault)
                    await _to_the_end(copies.take_over(stack.app, backup))
                self.restores.append(window := [began, math.inf])
                await self._operator.replay()
                window[1] = time.time()

    async def _edit(self, fault):
        stack, turns = self._stack, self._turns
        # A backup from before a change of schema would need that change made again.
        async with turns["copies"]:
            old, new, statement = next(stack.edits)
            async with turns[stack.app]:
                if statement:
                    await execute(stack.app, statement)
            stack.reconfigure(old, new)
            self._note(fault)
            await self._operator.set_up(old_keys="keep")

    async def _hang(self, fault):
        """To Delenda a frozen pooler is a hanging database, to which the host still writes."""
        server = self._dice.choice([self._stack.pooler, self._stack.redis, self._stack.third])
        async with self._turns[server]:
            with server.frozen():
                self._note(fault)
                await asyncio.sleep(fault.seconds)

    async def _trap(self, fault, action, *sides):
        """Wait for any worker to come to the commit of one step. See `worker.py`."""
        step, side = self._dice.choice(_COMMITS), self._dice.choice(sides)
        trap = self._stack.traps / action
        async with self._turns[action]:
            trap.write_text(f"{step}:{side}_commit")
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(fault.seconds):
                        while trap.exists():
                            await asyncio.sleep(0.02)
            finally:
                try:
                    trap.unlink()
                except FileNotFoundError:
                    self._note(fault)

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


async def _to_the_end(work):
    """Even at the deadline a server must come back, for the checker to read it."""
    task = asyncio.create_task(work)
    try:
        await asyncio.shield(task)
    finally:
        await task
