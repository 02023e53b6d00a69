"""One run, from the first write to the report."""

import asyncio
import random
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from chaos.checker import Reader, Verdict
from chaos.faults import Saboteur
from chaos.plan import Plan
from chaos.traffic import Traffic
from chaos.writers import Writers, connections
from delenda import MemoryScope

_CHECK_SECONDS = 300
_SHOWN = 10


@dataclass
class Report:
    plan: Plan
    verdict: Verdict
    accepted: int
    injected: Counter
    landed: Counter
    """The faults that came while a request was open."""
    writes: Counter
    surprises: Counter
    seconds: float

    @property
    def counts(self):
        return {name: len(lines) for name, lines in self.verdict.findings.items()}

    @property
    def gaps(self):
        """Why counts of zero would prove nothing."""
        unsent = sum(len(order.requests) for order in self.plan.orders) - self.accepted
        reasons = {
            f"{unsent:,} requests were not accepted before the deadline": unsent,
            "no fault landed while a request was open": not self.landed,
            "no racing write was accepted": not self.verdict.raced["accepted"],
            "no racing write was refused": not self.verdict.raced["refused"],
        }
        return [reason for reason, holds in reasons.items() if holds]

    @property
    def passed(self):
        return not any(self.counts.values()) and not self.gaps

    def __str__(self):
        orders, raced = self.plan.orders, self.verdict.raced
        imported = sum(len(order.requests) for order in orders if order.imported)
        again = sum(len(order.requests) for order in orders if order.resubmitted)
        pairs = sum(len(case.requests) == 2 for case in self.plan.cases)
        outcomes = ("accepted", "refused", "unknown")
        lines = [
            f"Seed {self.plan.seed}: {self.accepted:,} requests in {self.seconds:.0f} s "
            f"({imported:,} imported, {again:,} resubmitted, {pairs:,} pairs for one user)",
            "",
            _row("Faults", "injected", "landed"),
            *(_row(f"  {n}", self.injected[n], self.landed[n]) for n in sorted(self.injected)),
            _row("Writes", *outcomes),
            _row("  all", *(self.writes[outcome] for outcome in outcomes)),
            _row("  for a target with an open request", *(raced[outcome] for outcome in outcomes)),
            _row("  found where they had to stay", self.verdict.kept),
            "",
        ]
        for name, findings in self.verdict.findings.items():
            lines += [
                _row(name.capitalize(), len(findings)),
                *(f"  {f}" for f in findings[:_SHOWN]),
            ]
        lines += [f"Unexpected error, {n:,} times, {e}" for e, n in self.surprises.items()]
        lines += [f"Incomplete: {gap}" for gap in self.gaps]
        return "\n".join([*lines, "", "Passed" if self.passed else "FAILED"])


async def run(stack, plan, deadline):
    """Play the plan on a stack that has workers. `deadline` counts from the first request."""
    dice, saboteur = random.Random(plan.seed), Saboteur(stack)
    async with (
        stack.client() as client,
        connections(stack, pool_size=40) as (_, app, cache),
        connections(stack, pool_size=4) as checkers_own,
    ):
        writers, reader = Writers(stack, client, app, cache, dice), Reader(stack, *checkers_own)
        traffic = Traffic(client, writers, reader, saboteur, dice)
        await traffic.fill(plan.cases)
        began = time.monotonic()
        with suppress(TimeoutError):
            await asyncio.wait_for(traffic.play(plan.waves), deadline)
        seconds = time.monotonic() - began

        writes = [write for own in writers.writes.values() for write in own]
        histories, generations = traffic.histories, {}
        async with asyncio.timeout(_CHECK_SECONDS):
            for request, history in histories.items():
                history.last_receipts = await traffic.receipts(request)
            for owner in writers.writes:
                generations[owner] = await _generation(traffic, client, owner)
            present = await reader.present(writes)
        verdict = Verdict(
            plan.cases, histories, writers.writes, present, generations, client.jwks()
        )
    return Report(
        plan,
        verdict,
        accepted=sum(bool(history.acceptances) for history in histories.values()),
        injected=Counter(name for name, _ in saboteur.injected),
        landed=Counter(name for name, moment in saboteur.injected if verdict.open_at(moment)),
        writes=Counter(write.outcome for write in writes),
        surprises=writers.surprises,
        seconds=seconds,
    )


async def _generation(traffic, client, owner):
    scope = MemoryScope(*owner)
    return (await traffic.patiently("opening a writer", lambda: client.writer(scope))).generation


def _row(label, *cells):
    return f"{label:<40}" + "".join(
        f"{cell:>10,}" if isinstance(cell, int) else f"{cell:>10}" for cell in cells
    )
