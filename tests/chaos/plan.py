"""What a run will do. All of it follows from the seed; only the interleaving does not."""

import random
from dataclasses import dataclass
from typing import NamedTuple

TABLES = ("conversations", "messages", "attachments")
LEASED = ("redis", "http")
PLACES = (*TABLES, "memory", *LEASED)

# A short run has each fault once. A longer one goes on to draw from these, by weight.
FAULTS = {
    "freeze a worker": 3,
    "kill a worker": 4,
    "cut connections": 3,
    "restart the ledger": 1,
    "crash the ledger": 1,
    "restart the application's database": 1,
    "crash the application's database": 1,
    "crash Temporal": 1,
    "crash Redis": 1,
    "crash the HTTP service": 1,
}
FEWEST_REQUESTS = 3 * len(FAULTS)

# Past Temporal's 5 s for a workflow task and 8 s for a heartbeat, so the work is handed on.
_FREEZE_SECONDS = (10, 14)
_OUTAGE_SECONDS = (0, 1.5)
_REQUESTS_A_FAULT = 20
_IMPORTED_SHARE = 0.4
_SHAPES = {"user": 5, "thread": 2, "reopen": 2, "user twice": 1, "user and thread": 1}


class Owner(NamedTuple):
    tenant: str
    user: str
    thread: str


@dataclass(frozen=True)
class Request:
    operation_id: str
    tenant: str
    user: str
    thread: str | None = None
    reopen: bool = False

    def covers(self, owner):
        same_user = (self.tenant, self.user) == (owner.tenant, owner.user)
        return same_user and self.thread in (None, owner.thread)


@dataclass(frozen=True, eq=False)
class Case:
    """One person, their look-alikes, and the requests about them. No two cases share an owner."""

    owners: tuple[Owner, ...]
    requests: tuple[Request, ...]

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

    @property
    def orders(self):
        return [order for wave in self.waves for order in wave.orders]

    @property
    def cases(self):
        return [case for order in self.orders for case in order.cases]


def make_plan(seed, requests):
    dice = random.Random(seed)
    imported = int(requests * _IMPORTED_SHARE)
    waves = [Wave([], fault) for fault in _faults(dice, requests // _REQUESTS_A_FAULT)]
    for number, case in enumerate(_cases(dice, f"s{seed}", requests - imported)):
        orders = waves[number % len(waves)].orders
        straddle = None
        if not orders:  # This keeps a request open for the wave's fault to land on.
            straddle = Straddle(dice.choice(LEASED), dice.uniform(1, 2.5))
        elif dice.random() < 0.3:
            straddle = Straddle(dice.choice(TABLES + LEASED), dice.uniform(0.05, 2.5))
        delay = dice.uniform(0, 0.6) if orders else 0
        orders.append(Order((case,), delay, resubmitted=dice.random() < 0.25, straddle=straddle))
    # In a full run the larger import fills more than one batch.
    for name, size in (("a", imported // 4), ("b", imported - imported // 4)):
        cases = tuple(_cases(dice, f"{name}{seed}", size))
        straddle = Straddle(dice.choice(TABLES + LEASED), dice.uniform(0.5, 2.5))
        order = Order(cases, imported=True, resubmitted=name == "a", straddle=straddle)
        dice.choice(waves[: len(waves) * 2 // 3]).orders.append(order)
    return Plan(seed, waves)


def make_case(name, shape, tail=""):
    """Each look-alike is what one sloppy comparison would take for the target."""
    tenant, user = "acme", f"{name}{tail}"
    owners = (
        Owner(tenant, user, "t1"),
        Owner(tenant, user, "t10"),
        Owner(tenant, f"{user}x", "t1"),
        Owner(tenant, user.upper(), "t1"),
        Owner("acme2", user, "t1"),
    )
    options = {
        "user": [{}],
        "thread": [{"thread": "t1"}],
        "reopen": [{"reopen": True}],
        "user twice": [{}, {}],
        "user and thread": [{}, {"thread": "t1"}],
    }[shape]
    requests = (Request(f"{name}.{n}", tenant, user, **o) for n, o in enumerate(options, 1))
    return Case(owners, tuple(requests))


def _cases(dice, prefix, requests):
    while requests:
        (shape,) = dice.choices(list(_SHAPES), list(_SHAPES.values()))
        case = make_case(f"{prefix}-{requests}", shape, dice.choice(["", "*", "%", "'", "é"]))
        if len(case.requests) <= requests:
            requests -= len(case.requests)
            yield case


def _faults(dice, count):
    names = dice.sample(list(FAULTS), len(FAULTS))
    names += dice.choices(list(FAULTS), list(FAULTS.values()), k=max(0, count - len(names)))
    for name in names:
        frozen = name == "freeze a worker"
        seconds = dice.uniform(*(_FREEZE_SECONDS if frozen else _OUTAGE_SECONDS))
        yield Fault(name, dice.uniform(0, 0.5), seconds, overlaps=frozen or dice.random() < 0.3)
