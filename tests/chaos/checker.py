"""The verdict, from the stores themselves, the writers' records and the signed receipts.

Items are looked up by the IDs that the writers gave them, so nothing here depends on how
Delenda finds a target's data.
"""

import asyncio
import json
from collections import defaultdict
from dataclasses import dataclass, field

from chaos import service
from chaos.plan import TABLES, Owner
from chaos.writers import DRIVER_ERRORS
from delenda import InvalidReceipt, verify_receipt

COUNTS = (
    "false successes",
    "late writes",
    "bystander rows lost",
    "bystander writes refused",
    "requests lost",
    "double advances",
)


@dataclass
class History:
    """What the host saw of one request."""

    acceptances: list = field(default_factory=list)
    """The `created_at` of each answer to its operation ID."""
    vanished: bool = False
    state: str = "not sent"
    ended: bool = False
    first_receipt: str | None = None
    present_at_completion: set = field(default_factory=set)
    last_receipts: list = field(default_factory=list)


class Reader:
    def __init__(self, stack, ledger, app, cache):
        self._stack, self._ledger, self._app, self._cache = stack, ledger, app, cache

    async def present(self, writes):
        """Those of the writes whose item is in its store. An outage is waited out."""
        by_place = defaultdict(list)
        for write in writes:
            by_place[write.place].append(write)
        found = await asyncio.gather(*(self._patiently(*entry) for entry in by_place.items()))
        ids = set().union(*found)
        return {write for write in writes if write.id in ids}

    async def _patiently(self, place, writes):
        while True:
            try:
                return await self._read(place, writes)
            except DRIVER_ERRORS as error:
                if str(getattr(error, "sqlstate", "")).startswith("42"):  # Our SQL is wrong.
                    raise
                await asyncio.sleep(0.1)

    async def _read(self, place, writes):
        ids = [write.id for write in writes]
        if place == "redis":
            values = await self._cache.mget([write.redis_key for write in writes])
            return {value.decode() for value in values if value}
        if place in TABLES:
            rows = await self._app.fetch(f"SELECT id FROM {place} WHERE id = ANY ($1)", ids)
        elif place == "memory":
            query = "SELECT content FROM delenda.memory_payloads JOIN unnest($1::text[]) AS ours"
            rows = await self._ledger.fetch(f"{query} ON content = ours", ids)
        else:
            rows = await asyncio.to_thread(self._items, ids)
        return {row[0] for row in rows}

    def _items(self, ids):
        with service.connect(self._stack.http.database) as db:
            query = "SELECT id FROM items WHERE id IN (SELECT value FROM json_each(?))"
            return db.execute(query, [json.dumps(ids)]).fetchall()


class Verdict:
    """`findings` has a line for each thing counted, under the name of its count."""

    def __init__(self, cases, histories, writes, present, generations, jwks):
        self.findings = {name: [] for name in COUNTS}
        self.raced = defaultdict(int)
        """By outcome, the writes for a target that ended while its request was open."""
        self.kept = 0
        self._histories, self._writes, self._present = histories, writes, present
        self._receipts = {}
        for case in cases:
            for request in case.requests:
                self._judge_request(case, request, jwks)
            for owner in case.owners:
                self._judge_generation(case, owner, generations[owner])
                for write in writes[owner]:
                    self._judge_write(write, case.covering(owner))

    def open_at(self, moment):
        """How many requests were open then, by their receipts."""
        return sum(
            _time(receipt, "accepted") < moment < _time(receipt, "completed")
            for receipt in self._receipts.values()
        )

    def _count(self, name, line):
        self.findings[name].append(line)

    def _judge_request(self, case, request, jwks):
        history, id = self._histories[request], request.operation_id
        if history.vanished or len(set(history.acceptances)) > 1:
            self._count("requests lost", f"{id} was accepted, and then unknown to the ledger")
        elif history.acceptances and not history.ended:
            self._count("requests lost", f"{id} never ended: {history.state}")
        if history.first_receipt is None:
            return
        try:
            receipt = verify_receipt(history.first_receipt, jwks)
        except InvalidReceipt:
            receipt = None
        if receipt is None or receipt.operation_id != id:
            self._count("false successes", f"{id} completed without a valid receipt")
            return
        self._receipts[request] = receipt

        left = [
            f"{write.id} in {write.place}"
            for owner in filter(request.covers, case.owners)
            for write in self._writes[owner]
            if write in self._present or write in history.present_at_completion
            if not request.reopen or _ended_before(write, _time(receipt, "completed"))
        ]
        if left:
            self._count("false successes", f"{id} completed, but left {', '.join(left)}")

        most = len(case.covering(Owner(request.tenant, request.user, request.thread)))
        if history.last_receipts != [history.first_receipt]:
            count = len(history.last_receipts)
            self._count("double advances", f"{id} now has {count} receipts, not just its first")
        elif not 1 <= receipt.generation <= most:
            self._count("double advances", f"{id} signed generation {receipt.generation}")

    def _judge_generation(self, case, owner, generation):
        covering = case.covering(owner)
        completed = sum(request in self._receipts for request in covering)
        if not completed <= generation <= len(covering):
            line = f"{owner} is at generation {generation} after {completed} deletions"
            self._count("double advances", line)

    def _judge_write(self, write, requests):
        name = f"{write.id} in {write.place}, for {write.owner},"
        must_stay = not requests
        if not requests and write.outcome == "refused":
            self._count("bystander writes refused", f"{name} was refused")
        took_effect = write.outcome == "accepted" or write in self._present
        late = raced = False
        for request in requests:
            if not (receipt := self._receipts.get(request)):
                continue
            completed = _time(receipt, "completed")
            # With `reopen` the fence lifts at some moment after completion, and data is new again.
            fenced = not request.reopen or _ended_before(write, completed)
            late |= took_effect and fenced and (write.sent or 0) > _time(receipt, "drained")
            must_stay |= request.reopen and (write.sent or 0) > completed
            raced |= _time(receipt, "accepted") < (write.ended or 0) < completed
        self.raced[write.outcome] += raced
        if late:
            self._count("late writes", f"{name} took effect after the drain")
        if must_stay and write.outcome == "accepted":
            if write in self._present:
                self.kept += 1
            else:
                self._count("bystander rows lost", f"{name} is gone")


def _time(receipt, step):
    return getattr(receipt.steps, f"{step}_at").timestamp()


def _ended_before(write, moment):
    return write.ended is not None and write.ended < moment
