"""The verdict, from the stores themselves, the writers' records and the signed receipts.

Items are looked up by the IDs that the writers gave them, so nothing here depends on how
Delenda finds a target's data.
"""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from botocore.exceptions import BotoCoreError, ClientError

from chaos.writers import DRIVER_ERRORS, Gate
from delenda import InvalidReceipt, verify_receipt

COUNTS = (
    "false successes",
    "late writes",
    "bystander rows lost",
    "bystander writes refused",
    "holds broken",
    "requests lost",
    "double advances",
)

_MEMORY = "w.id IN (SELECT content FROM delenda.memory_payloads)"


@dataclass
class History:
    """What the host saw of one request."""

    acceptances: list = field(default_factory=list)
    """The `created_at` of each answer to its operation ID."""
    vanished: bool = False
    state: str = "not sent"
    ended: float | None = None
    """When it was first seen completed or cancelled, with no fence left to lift."""
    cancelled: bool = False
    held_from: float | None = None
    """When a hold was confirmed, unless that came too late."""
    held_until: float | None = None
    released: float | None = None
    """When its last hold was known to be gone."""
    held_items: int = 0
    lost_under_hold: list = field(default_factory=list)
    first_receipt: str | None = None
    present_at_completion: set = field(default_factory=set)
    last_receipts: list = field(default_factory=list)


async def present_in(database, look, writes):
    """Those of the writes for which the condition holds. It names each as `w (id, value)`."""
    listed = "unnest($1::text[], $2::text[]) WITH ORDINALITY AS w (id, value, n)"
    rows = await database.fetch(
        f"SELECT n FROM {listed} WHERE {look}",
        [write.id for write in writes],
        [write.value or None for write in writes],
    )
    return {writes[n - 1] for (n,) in rows}


class Reader:
    def __init__(self, stack, ledger, app, cache):
        self.gate = Gate()
        self._stack, self._ledger, self._app, self._cache = stack, ledger, app, cache

    async def present(self, writes):
        """Those of the writes whose item is in its store. An outage is waited out."""
        by_place = defaultdict(list)
        for write in writes:
            by_place[write.place].append(write)
        async with self.gate.passing():
            found = await asyncio.gather(*(self._patiently(*entry) for entry in by_place.items()))
        return set().union(*found)

    async def _patiently(self, place, writes):
        while True:
            try:
                return await self._read(place, writes)
            except (*DRIVER_ERRORS, BotoCoreError, ClientError) as error:
                if str(getattr(error, "sqlstate", "")).startswith(
                    ("22", "42")
                ):  # Our SQL is wrong.
                    raise
                await asyncio.sleep(0.1)

    async def _read(self, place, writes):
        if look := self._stack.scenario.LOOKS.get(place):
            return await present_in(self._app, look, writes)
        if place == "memory":
            return await present_in(self._ledger, _MEMORY, writes)
        if place == "redis":
            values = await self._cache.mget([write.value for write in writes])
            ids = {value.decode() for value in values if value}
        else:
            ids = await asyncio.to_thread(self._stack.third.present, [w.id for w in writes])
        return {write for write in writes if write.id in ids}


class Verdict:
    """`findings` has a line for each thing counted, under the name of its count."""

    def __init__(self, cases, histories, writes, present, generations, jwks, restores):
        self.findings = {name: [] for name in COUNTS}
        self.raced = Counter()
        """By outcome, the writes for a target that ended while its request was open."""
        self.kept = self.gone = self.replayed = 0
        self._histories, self._writes, self._present = histories, writes, present
        self._jwks, self._restores = jwks, restores
        self._receipts = {}
        for case in cases:
            for request in case.requests:
                self._judge_request(case, request)
            for owner in (*case.owners, *case.newcomers):
                if generations.get(owner) is not None:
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

    def _verified(self, jws, request):
        try:
            receipt = verify_receipt(jws, self._jwks)
        except InvalidReceipt:
            return None
        return receipt if receipt.operation_id == request.operation_id else None

    def _judge_request(self, case, request):
        history, id = self._histories[request], request.operation_id
        if history.vanished or len(set(history.acceptances)) > 1:
            self._count("requests lost", f"{id} was accepted, and then unknown to the ledger")
        elif history.acceptances and not history.ended:
            self._count("requests lost", f"{id} never ended: {history.state}")
        elif history.state == "cancelled" and not history.cancelled:
            self._count("requests lost", f"{id} is cancelled, though no cancel was confirmed")
        if history.cancelled and history.last_receipts:
            self._count("double advances", f"{id} was cancelled, and has a receipt too")
        if lost := history.lost_under_hold:
            self._count("holds broken", f"{id} was held, but lost {_named(lost)}")
        if history.first_receipt is None:
            return
        if not (receipt := self._verified(history.first_receipt, request)):
            self._count("false successes", f"{id} completed without a valid receipt")
            return
        self._receipts[request] = receipt
        completed = _time(receipt, "completed")

        held = history.held_from and history.held_until and not history.lost_under_hold
        if held and history.held_from < _time(receipt, "purge_started") < history.held_until:
            self._count("holds broken", f"{id} began its purge under a hold")

        judged = [
            write
            for owner in filter(request.covers, case.owners)
            for write in self._writes[owner]
            if not write.undone and _fenced(write, request, completed)
        ]
        left = [w for w in judged if w in self._present or w in history.present_at_completion]
        if left:
            self._count("false successes", f"{id} completed, but left {_named(left)}")
        self.gone += sum(write.outcome == "accepted" for write in judged) - len(left)

        first, *later = history.last_receipts or [None]
        replays = sum(self._is_due(self._verified(jws, request), receipt, history) for jws in later)
        self.replayed += replays
        if first != history.first_receipt or replays != len(later):
            count = len(history.last_receipts)
            self._count("double advances", f"{id} now has {count} receipts, not just its first")
        elif not 1 <= receipt.generation <= len(case.covering(request.scope)):
            self._count("double advances", f"{id} signed generation {receipt.generation}")

    def _is_due(self, later, first, history):
        """Whether a restore can account for this further receipt.

        A replay that cannot read the store yet runs every request again. One that had completed
        before the backup must then find nothing. A replay does not wait for one under a hold.
        """
        return bool(
            later
            and (later.cause, later.generation) == ("replay", first.generation)
            and any(
                max(began, _time(first, "completed")) < _time(later, "completed")
                and (_time(later, "completed") < ended or began < (history.released or 0))
                and (began < _time(first, "completed") or later.outcome == "not_found")
                for began, ended in self._restores
            )
        )

    def _judge_generation(self, case, owner, generation):
        covering = [r for r in case.covering(owner) if not self._histories[r].cancelled]
        completed = sum(request in self._receipts for request in covering)
        if not completed <= generation <= len(covering):
            line = f"{owner} is at generation {generation} after {completed} deletions"
            self._count("double advances", line)

    def _judge_write(self, write, requests):
        """A cancelled request's target is a bystander, but may be refused until its fence lifts."""
        name = f"{write.id} in {write.place}, for {write.owner},"
        histories = [self._histories[request] for request in requests]
        must_stay = all(history.cancelled for history in histories)
        unfenced = must_stay and all(h.ended and h.ended < write.began for h in histories)
        if unfenced and write.outcome == "refused":
            self._count("bystander writes refused", f"{name} was refused")
        took_effect = write.outcome == "accepted" or write in self._present
        late = raced = False
        for request in requests:
            if not (receipt := self._receipts.get(request)):
                continue
            completed = _time(receipt, "completed")
            fenced = _fenced(write, request, completed)
            late |= took_effect and fenced and (write.sent or 0) > _time(receipt, "drained")
            must_stay |= not fenced and (write.sent or 0) > completed
            raced |= _time(receipt, "accepted") < (write.ended or 0) < completed
        self.raced[write.outcome] += raced
        if late and not write.rewrite:
            self._count("late writes", f"{name} took effect after the drain")
        if must_stay and write.outcome == "accepted" and not (write.undone or write.may_go):
            if write in self._present:
                self.kept += 1
            else:
                self._count("bystander rows lost", f"{name} is gone")


def _fenced(write, request, completed):
    """Some fences lift at some moment after completion, and from then on data is new again."""
    if request.reopen or write.by_identifier:
        return write.ended is not None and write.ended < completed
    return True


def _time(receipt, step):
    return getattr(receipt.steps, f"{step}_at").timestamp()


def _named(writes):
    return ", ".join(f"{write.id} in {write.place}" for write in writes)
