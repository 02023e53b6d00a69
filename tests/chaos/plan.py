"""What a run will do. All of it follows from the seed; only the interleaving does not."""

import itertools
import random
from dataclasses import dataclass, field

# A short run has each fault once. A longer one goes on to draw from these, by weight.
FAULTS = {
    "freeze a worker": 2,
    "kill a worker": 3,
    "kill a worker at a commit": 3,
    "lose a commit's reply": 3,
    "cut connections": 3,
    "restart the ledger": 1,
    "crash the ledger": 1,
    "fail the ledger over": 1,
    "restart the application's database": 1,
    "crash the application's database": 1,
    "fail the application's database over": 1,
    "restore and replay": 1,
    "crash the pooler": 1,
    "crash Temporal": 1,
    "crash Redis": 1,
    "crash the third store": 1,
    "hang a store": 2,
    "edit a mapping": 4,
}
FEWEST_REQUESTS = 30

# Past Temporal's 5 s for a workflow task and 8 s for a heartbeat, so the work is handed on.
_LONG = (10, 14)
_SECONDS = {
    "freeze a worker": _LONG,
    "hang a store": _LONG,
    "kill a worker at a commit": _LONG,
    "lose a commit's reply": _LONG,
    "restore and replay": (3, 6),
}
"""The faults that go on beside the next waves, each with how long it lasts or lies in wait."""
_OUTAGE_SECONDS = (0, 1.5)
_SINGLES_A_FAULT = 9
_SINGLE_SHARE = 0.7
_MOST_SINGLES = 200
_LARGEST_IMPORT = 750
_EARLY_SHARE = 0.1
_MOST_EARLY_SINGLES = 20


@dataclass(frozen=True)
class Request:
    """A scenario's subclass adds `target`, `scope` and `covers(owner)`."""

    operation_id: str
    reopen: bool = field(default=False, kw_only=True)
    meddling: str | None = field(default=None, kw_only=True)
    """`hold first`, `hold`, `cancel in grace` or `cancel`. Those of one word race the purge."""


MEDDLINGS = ("hold first", "hold", "cancel in grace", "cancel")


@dataclass(frozen=True, eq=False)
class Case:
    """One person, their look-alikes, and the requests about them. No two cases share an owner."""

    owners: tuple
    requests: tuple[Request, ...]
    newcomers: list = field(default_factory=list)
    """Those who have signed up with a deleted person's address, during the run."""

    @property
    def targets(self):
        return [owner for owner in self.owners if self.covering(owner)]

    def covering(self, owner):
        return [request for request in self.requests if request.covers(owner)]


@dataclass(frozen=True)
class Straddle:
    """A write that is under way when the request is sent, and ends `seconds` after it."""

    place: str
    seconds: float


@dataclass(frozen=True, eq=False)
class Order:
    """Cases that are sent together: one alone, or many as an import."""

    cases: tuple[Case, ...]
    delay: float = 0
    imported: bool = False
    resubmitted: bool = False
    straddle: Straddle | None = None

    @property
    def requests(self):
        return [request for case in self.cases for request in case.requests]

    @property
    def busy_cases(self):
        """The cases that get the costly writes and looks, which a large import could not afford."""
        return self.cases[:10]


@dataclass(frozen=True)
class Fault:
    name: str
    delay: float
    """From the acceptance of its wave's first order."""
    seconds: float
    overlaps: bool
    """Whether the next wave begins before this is over."""


@dataclass(frozen=True)
class Wave:
    orders: list[Order]
    fault: Fault | None = None


@dataclass(frozen=True)
class Plan:
    seed: int
    waves: list[Wave]
    early: list[Order] = field(default_factory=list)
    """Orders that the release takes first. The first wave sends them again, after the upgrade."""

    @property
    def orders(self):
        return [order for wave in self.waves for order in wave.orders]

    @property
    def cases(self):
        return [case for order in self.orders for case in order.cases]


def make_plan(scenario, seed, requests, *, faults=FAULTS, upgrade=False):
    dice, numbers = random.Random(seed), itertools.count(seed * 1_000_000)

    def cases(requests, *, meddled=True):
        weights = {s: w for s, w in scenario.SHAPES.items() if meddled or s not in MEDDLINGS}
        # Each shape comes once before any is drawn, so that a short run meets them all.
        shapes = dice.sample(list(weights), len(weights))
        while requests:
            shape = shapes.pop() if shapes else dice.choices(list(weights), weights.values())[0]
            case = scenario.make_case(next(numbers), shape, dice)
            if len(case.requests) <= requests:
                requests -= len(case.requests)
                yield case

    def straddle(places, shortest):
        return Straddle(dice.choice(places), dice.uniform(shortest, 2.5))

    early = []
    if upgrade:
        size = int(requests * _EARLY_SHARE)
        requests -= size
        alone = min(size * 2 // 3, _MOST_EARLY_SINGLES)
        early = [Order((case,), resubmitted=True) for case in cases(alone, meddled=False)]
        rest = tuple(cases(size - alone, meddled=False))
        early.append(Order(rest, imported=True, resubmitted=True))

    singles = min(int(requests * _SINGLE_SHARE), _MOST_SINGLES)
    alone = list(cases(singles))
    count = min(len(alone), max(len(faults), singles // _SINGLES_A_FAULT))
    waves = [Wave([], fault) for fault in _faults(dice, faults, count)]
    for number, case in enumerate(alone):
        orders = waves[number % len(waves)].orders
        across = None
        if not orders:  # This keeps a request open for the wave's fault to land on.
            across = straddle(scenario.AWAITED, 1)
        elif dice.random() < 0.3:
            across = straddle(scenario.STRADDLED, 0.05)
        delay = dice.uniform(0, 0.6) if orders else 0
        orders.append(Order((case,), delay, resubmitted=dice.random() < 0.25, straddle=across))

    left = requests - singles
    sizes = [min(left // 4, _LARGEST_IMPORT)]
    while left := left - sizes[-1]:
        sizes.append(min(left, _LARGEST_IMPORT))
    for number, size in enumerate(filter(None, sizes)):
        # In a long run few are meddled with, as each takes several calls of its own.
        order = Order(
            tuple(cases(size, meddled=number < 2)),
            imported=True,
            resubmitted=number == 0,
            straddle=straddle(scenario.STRADDLED, 0.5),
        )
        waves[number * len(waves) * 5 // 6 // len(sizes)].orders.append(order)
    return Plan(seed, [Wave(early), *waves] if early else waves, early)


def _faults(dice, weights, count):
    names = dice.sample(list(weights), len(weights))
    names += dice.choices(list(weights), weights.values(), k=max(0, count - len(names)))
    for name in names[:count]:
        seconds = dice.uniform(*_SECONDS.get(name, _OUTAGE_SECONDS))
        overlaps = name in _SECONDS or dice.random() < 0.3
        yield Fault(name, dice.uniform(0, 0.5), seconds, overlaps)
