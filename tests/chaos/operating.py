"""What an operator does during a run: holds, cancels, `setup`, and a replay after a restore."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress

from chaos.checker import present_in
from chaos.writers import pool, stop_if_cancelled
from delenda import NotFound, TooLate, Unavailable, WrongState
from delenda.engine.setup import set_up


class Operator:
    def __init__(self, stack, host, reader, cases, dice):
        self._stack, self._host, self._reader, self._dice = stack, host, reader, dice
        self._cases = {r.operation_id: case for case in cases for r in case.requests}
        self._attending = set()

    @property
    def client(self):
        return self._host.client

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
                self._host.surprised(doing, error)
            stop_if_cancelled()
            await asyncio.sleep(0.2)

    async def status(self, id):
        return await self.patiently("reading a status", lambda: self.client.status(id))

    async def receipts(self, id):
        with suppress(NotFound, WrongState):
            return await self.patiently("reading receipts", lambda: self.client.receipts(id))
        return []

    async def set_up(self, old_keys=None):
        await self.patiently("setting up", lambda: set_up(self._stack.settings, old_keys))

    async def attend(self, status):
        """Let the host do what a blocked request asks of it, and then wake the request."""
        id = status.operation_id
        if status.blocked and id in self._cases and id not in self._attending:
            self._attending.add(id)
            if await self._host.attend(self._cases[id], status):
                with suppress(WrongState):
                    await self.patiently("retrying", lambda: self.client.retry(id))
            await asyncio.sleep(1)
            self._attending.remove(id)

    async def hold(self, request, history):
        hold = await self.patiently("holding", lambda: self.client.hold(request.target))
        if request.operation_id not in hold.too_late:
            history.held_from = time.time()
        return hold

    async def release(self, hold, request, history):
        """Look at the held data once the request has come to the hold, and then let it go on."""
        while history.state.partition(",")[0] not in ("held", "completed") and not history.ended:
            await asyncio.sleep(0.2)
        if history.held_from and not history.state.startswith("completed"):
            await asyncio.sleep(self._dice.uniform(0, 2))
            owners = filter(request.covers, self._cases[request.operation_id].owners)
            writes = [w for o in owners for w in self._host.writes[o] if w.outcome == "accepted"]
            present = await self._reader.present(writes)
            history.held_items = len(present)
            history.lost_under_hold = [
                w for w in writes if w not in present and not (w.undone or w.may_go)
            ]
        history.held_until = time.time()
        # A hold whose answer was lost has been placed twice.
        for each in await self.patiently("listing holds", self.client.holds):
            if each.scope_fingerprint == hold.scope_fingerprint:
                with suppress(WrongState):
                    await self.patiently("releasing", lambda e=each: self.client.release(e.hold_id))
        history.released = time.time()

    async def cancel(self, request, history):
        id = request.operation_id
        with suppress(TooLate):
            await self.patiently("cancelling", lambda: self.client.cancel(id))
            history.cancelled = True

    @asynccontextmanager
    async def application_stopped(self, backup, since):
        """Stop the host's writes and the checker's looks, and note which writes the backup lacks.

        One that had ended before the backup began is never excused.
        """
        async with self._host.gate.closed(), self._reader.gate.closed():
            looks = self._stack.scenario.BACKED_UP
            recent = [
                write
                for own in self._host.writes.values()
                for write in own
                if write.place in looks and write.sent and (write.ended or since) >= since
            ]
            database = await pool(backup, 1)
            try:
                for place, look in looks.items():
                    writes = [write for write in recent if write.place == place]
                    for write in set(writes) - await present_in(database, look, writes):
                        write.undone = True
            finally:
                database.terminate()
            yield

    async def replay(self):
        """`delenda replay --store app --wait`, until it has nothing left to ask.

        The application has not written since the restore, so what may be old or new is old.
        """
        while True:
            report = await self.patiently("replaying", lambda: self.client.replay(stores=["app"]))
            for id in report.undecided:
                with suppress(WrongState):
                    await self.patiently(
                        "deciding", lambda id=id: self.client.decide_replay(id, delete=True)
                    )
            for id in (*report.deleting_again, *report.resumed, *report.undecided):
                await self._settled(id)
            if not report.unchecked:
                return

    async def _settled(self, id):
        while True:
            status = await self.status(id)
            if status.state in ("completed", "cancelled", "held") and not status.lifting:
                return
            if status.blocked and status.blocked.code == "REPLAY_AMBIGUOUS":
                with suppress(WrongState):
                    decide = self.client.decide_replay
                    await self.patiently("deciding", lambda call=decide: call(id, delete=True))
            await self.attend(status)
            await asyncio.sleep(0.2)
