"""Letting many requests wait at no cost.

At the end of its pass a request gets a *cause*: the troubles that it has, and the rules in force.

- With no trouble, only a person or a set time can move it, and nothing polls it.
- While few share a trouble, each retries on its own backoff.
- Once a crowd does, they are *parked*: their workflows sleep, and a worker's `Prober` wakes one at
  each backoff to try for them all. That is a circuit breaker's half-open state. Each that gets
  through lets two more go, as in TCP's slow start, and each that does not slows the rest.

The one that has waited longest goes first, so a request with a trouble of its own holds up no
other. A change of rules changes every cause, so all are then taken through a pass, at that pace.
"""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID

from delenda.engine import backoff
from delenda.engine.dispatch import Dispatcher
from delenda.engine.runtime import Runtime
from delenda.ledger.keys import Keys
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import waits
from delenda.model.config_file import RetrySettings
from delenda.model.deletion import now
from delenda.model.errors import ConfigError
from delenda.model.request import Request
from delenda.model.steps import DeletionInput
from delenda.stores.registry import LoadedConfig

CROWD = 5
"""The number of requests with one cause at which they are parked."""

NO_RULES = "*"

_WIDEST_WINDOW = 500
_PROBE_SECONDS = 300
"""A pass that takes longer may be one large purge, which says nothing of the others."""
_BUSY_TICK_SECONDS = 0.2
_BUSY_TICKS = 25


def rules_digest(keys: Keys, configuration: LoadedConfig) -> str:
    """It changes with what is deleted, but not with an address, which workers may spell apart."""
    rules = sorted((name, own) for name, (own, _) in configuration.rules_and_addresses.items())
    return keys.digest("waits", repr((rules, configuration.config.person)))[:6].hex()


async def park(
    ledger: Ledger,
    requests: Sequence[Request],
    rules: str,
    read_at: datetime,
    in_crowd: Callable[[Request], float],
) -> None:
    """Give each request that pauses its cause, and park the crowds. The caller saves them.

    `read_at` is when the `rules` were read: a change since then must still wake the requests.
    `in_crowd` gives the pause of a request that leaves its retries to a probe.
    """
    causes = {r: " ".join([rules, *backoff.troubles(r)]) for r in requests if r.pause}
    sharing = Counter(cause for cause in causes.values() if cause != rules)
    if sharing:
        async with ledger.database.connection() as connection:
            ids = [request.id for request in requests]
            sharing.update(await waits.waiting(connection, sharing, CROWD, but=ids))
    moment = now()
    for request, cause in causes.items():
        request.waits_on = cause
        if cause == rules:
            request.probe_at = read_at
        elif sharing[cause] >= CROWD:
            request.probe_at = moment + timedelta(seconds=request.pause)
            request.pause = in_crowd(request)


@dataclass
class _Crowd:
    stuck_since: float = field(default_factory=time.monotonic)
    next_try: float = 0
    window: int = 1
    """How many requests may be trying at once."""
    trying: dict[UUID, tuple[UUID, float]] = field(default_factory=dict)
    """By request, its batch and when it was woken."""

    def learn(self, through: int, stuck: int, wait: Callable[[float], float]) -> None:
        if through:
            self.stuck_since, self.next_try = time.monotonic(), 0
            self.window = min(max(1, self.window + through - stuck), _WIDEST_WINDOW)
        elif stuck:
            self.window = 1
            self.next_try = time.monotonic() + wait(time.monotonic() - self.stuck_since)


class Prober:
    """One worker's probes. They are only in memory, since losing them costs only a few tries."""

    def __init__(self, runtime: Runtime, dispatcher: Dispatcher) -> None:
        self._runtime = runtime
        self._dispatcher = dispatcher
        self._crowds: dict[str, _Crowd] = {}
        self._retry = RetrySettings()
        self._rules: str | None = None
        self._rules_since = now()

    async def run(self) -> None:
        """Wake whoever is next. While requests are getting through, keep at it for some seconds."""
        for _ in range(_BUSY_TICKS):
            self._read_configuration()
            await self._tick()
            if not any(crowd.trying and crowd.window > 1 for crowd in self._crowds.values()):
                return
            await asyncio.sleep(_BUSY_TICK_SECONDS)

    def _read_configuration(self) -> None:
        with suppress(ConfigError):  # requests that are parked on that must still be probed
            configuration = self._runtime.registry.current()
            self._retry = configuration.config.retry
            rules = rules_digest(self._runtime.ledger.keys, configuration)
            if rules != self._rules:
                self._rules, self._rules_since = rules, now()

    async def _tick(self) -> None:
        woken: dict[UUID, UUID] = {}
        async with self._runtime.ledger.database.connection() as connection:
            trying = [id for crowd in self._crowds.values() for id in crowd.trying]
            ended = await waits.at_rest(connection, trying) if trying else {}
            causes = {*await waits.causes(connection)}
            causes.update(cause for cause, crowd in self._crowds.items() if crowd.trying)
            self._crowds = {cause: self._crowds.get(cause) or _Crowd() for cause in causes}
            for cause, crowd in self._crowds.items():
                self._judge(cause, crowd, ended)
                requests = crowd.window - len(crowd.trying)
                batches = waits.WORKFLOWS_AT_ONCE - len({b for b, _ in crowd.trying.values()})
                before = self._parked_before(cause)
                if before and min(requests, batches) > 0 and crowd.next_try <= time.monotonic():
                    found = await waits.unpark(
                        connection, cause, before, requests=requests, batches=batches
                    )
                    crowd.trying |= {id: (batch, time.monotonic()) for id, batch in found.items()}
                    woken |= found
        await self._dispatcher.wake({DeletionInput(str(b), id != b) for id, b in woken.items()})

    def _judge(self, cause: str, crowd: _Crowd, ended: dict[UUID, str | None]) -> None:
        outcomes = [ended[id] == cause for id in crowd.trying if id in ended]
        recently = time.monotonic() - _PROBE_SECONDS
        crowd.trying = {
            id: woken
            for id, woken in crowd.trying.items()
            if id not in ended and woken[1] > recently
        }
        crowd.learn(
            through=outcomes.count(False),
            stuck=outcomes.count(True),
            wait=lambda age: backoff.after_lasting(age, self._retry, draining="draining" in cause),
        )

    def _parked_before(self, cause: str) -> datetime | None:
        """Which of a cause's requests are worth waking, if any.

        Those with no trouble are, only if they last ran before this worker's rules came in. So two
        workers whose files differ do not wake them in turn for ever.
        """
        if " " in cause:
            return now()
        return None if self._rules in (None, cause) else self._rules_since
