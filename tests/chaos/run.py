"""One run, from the first write to the report."""

import asyncio
import random
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from chaos.checker import Reader, Verdict
from chaos.faults import Saboteur
from chaos.operating import Operator
from chaos.plan import Plan
from chaos.traffic import Traffic, each
from chaos.upgrade import upgrade
from chaos.writers import connections

_CHECK_SECONDS = 900
_SHOWN = 10


@dataclass
class Report:
    plan: Plan
    verdict: Verdict
    histories: list
    injected: Counter
    landed: Counter
    """The faults that came while a request was open."""
    writes: Counter
    surprises: Counter
    seconds: float

    @property
    def accepted(self):
        return sum(bool(history.acceptances) for history in self.histories)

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
            f"({imported:,} imported, {again:,} resubmitted, {pairs:,} overlapping pairs)",
            "",
            _row("Faults", "injected", "landed"),
            *(_row(f"  {n}", self.injected[n], self.landed[n]) for n in sorted(self.injected)),
            _row("Writes", *outcomes),
            _row("  all", *(self.writes[outcome] for outcome in outcomes)),
            _row("  for a target with an open request", *(raced[outcome] for outcome in outcomes)),
            _row("  found where they had to stay", self.verdict.kept),
            _row("  gone where they had to go", self.verdict.gone),
            "Requests",
            _row("  cancelled", sum(history.cancelled for history in self.histories)),
            _row("  looked at under a hold", sum(bool(h.held_items) for h in self.histories)),
            _row("  deleted again by a replay", self.verdict.replayed),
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
    dice = random.Random(plan.seed)
    async with AsyncExitStack() as exits:
        _, app, cache = await exits.enter_async_context(connections(stack, pool_size=40))
        reader = Reader(stack, *await exits.enter_async_context(connections(stack, pool_size=4)))
        host = stack.scenario.Host(stack, app, cache, dice)
        operator = Operator(stack, host, reader, plan.cases, dice)
        saboteur = Saboteur(stack, operator, dice)
        traffic = Traffic(host, reader, operator, saboteur, dice)
        histories, generations = traffic.histories, {}

        await host.fill(plan.orders)
        began = time.monotonic()
        if plan.early:
            upgrading = upgrade(stack, plan.early, host, operator, histories, dice)
            moment = await asyncio.wait_for(upgrading, deadline)
            saboteur.injected.append(("upgrade from the release", moment))
        host.client = await exits.enter_async_context(stack.client())
        with suppress(TimeoutError):
            await asyncio.wait_for(traffic.play(plan.waves), began + deadline - time.monotonic())
        seconds = time.monotonic() - began

        async def read_receipts(request):
            histories[request].last_receipts = await operator.receipts(request.operation_id)

        async def read_generation(owner):
            generations[owner] = await operator.patiently("asking", lambda: host.generation(owner))

        writes = [write for own in host.writes.values() for write in own]
        owners = {case.owners[0] for case in plan.cases}
        owners.update(o for order in plan.orders for case in order.busy_cases for o in case.owners)
        async with asyncio.timeout(_CHECK_SECONDS):
            await each(list(histories), read_receipts)
            await each(owners, read_generation)
            present = await reader.present(writes)
        jwks, restores = host.client.jwks(), saboteur.restores
    verdict = Verdict(plan.cases, histories, host.writes, present, generations, jwks, restores)
    return Report(
        plan,
        verdict,
        histories=list(histories.values()),
        injected=Counter(name for name, _ in saboteur.injected),
        landed=Counter(name for name, moment in saboteur.injected if verdict.open_at(moment)),
        writes=Counter(write.outcome for write in writes),
        surprises=host.surprises,
        seconds=seconds,
    )


def _row(label, *cells):
    return f"{label:<40}" + "".join(
        f"{cell:>10,}" if isinstance(cell, int) else f"{cell:>10}" for cell in cells
    )
