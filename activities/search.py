"""The search before the signature: one pass over a store answers every request that waits for it.

A request queues in the ledger once all of its stores have read back empty. Whichever workflow then
gets the store's lease searches for everyone in the queue, and leaves each one's answer there. The
others wait, and collect theirs.

An answer holds only for the rules and the rounds that the request queued with, so any later purge
or change of rules means another search. An answer that blocks is repeated for some hours without
one, unless an operator retries: a stuck request must not have the database read every minute.
"""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from delenda.engine.batch import RequestBatch
from delenda.engine.parking import rules_digest
from delenda.ledger.requests import repository
from delenda.ledger.requests.sealing import target_of
from delenda.ledger.requests.search_queue import Answer, NextPass, Queued, SearchQueue
from delenda.model.failpoints import failpoint
from delenda.model.request import Request
from delenda.model.statement import Statement
from delenda.stores.base import Job, Results, Store, StoreBlocked, StoreUnavailable

REPEAT_SECONDS = 6 * 3600

_SOONEST, _LATEST = 0.25, 60
_TOO_SLOW = "the search outlasted retry.store_timeout_seconds; raise that for a large database"
_REOPENED = Statement(
    kind="not_searched",
    subject="the database",
    text="the target was reopened, so what it has written since may rightly be anywhere",
)


class NeedsFullAttempt(Exception):
    """A pass is due, and a quick attempt would cut it short."""


class Searches:
    """Make it before the readback, which clears the troubles that the last answers caused."""

    def __init__(self, batch: RequestBatch) -> None:
        self._batch = batch
        self._troubles = {(r, n): s.trouble for r in batch.open for n, s in r.stores.items()}
        self._failures: dict[str, Exception] = {}
        self._expecting = {
            (r, n) for r in batch.open for n, s in r.stores.items() if s.trouble or s.awaits_search
        }

    async def run_passes(self) -> bool:
        """Queue the requests that lack only a search, and run the passes that are due.

        Returns whether any ran, since the stores' readbacks are then no longer fresh.
        """
        due = []
        for name, requests in self._wanting().items():
            queue = self._queue(name)
            entries = await queue.entries([request.id for request in requests])
            anew = [r for r in requests if not self._holds(queue, r, name, entries.get(r.id))]
            if anew:
                await queue.join({request.id: _progress(request) for request in anew})
                self._expecting.update((request, name) for request in anew)
            unanswered = anew or any(entry.answer is None for entry in entries.values())
            if unanswered and await queue.next_pass() == NextPass():
                due.append(name)
        if due and self._batch.quick:
            raise NeedsFullAttempt
        return any(await asyncio.gather(*map(self._run_pass, due)))

    async def collect(self) -> None:
        """Record each request's answers. One that still lacks any can then not complete."""
        batch, answered = self._batch, dict[str, list[Request]]()
        answers: dict[tuple[str, UUID], Answer] = {}
        waiting: set[Request] = set()
        for name, requests in self._wanting().items():
            queue = self._queue(name)
            entries = await queue.entries([request.id for request in requests])
            pause = None
            for request in requests:
                entry, progress = entries.get(request.id), request.stores[name]
                if entry and entry.answer and self._holds(queue, request, name, entry):
                    answers[name, request.id] = entry.answer
                elif name not in self._failures:
                    pause = pause or _pause(await queue.next_pass())
                    progress.await_search(pause)
                    waiting.add(request)
                    continue
                # So that a trouble which goes on is known to have lasted.
                progress.trouble = self._troubles.get((request, name))
                answered.setdefault(name, []).append(request)

        async def results(store: Store[Any], jobs: list[Job]) -> Results[None]:
            return [self._result(store.name, job, answers) for job in jobs]

        await batch.run(
            "search", answered, results, lambda r, name, _: r.stores[name].advance("completed")
        )
        await batch.save("search", among=list(waiting))

    def _result(
        self, name: str, job: Job, answers: Mapping[tuple[str, UUID], Answer]
    ) -> Exception | None:
        answer = answers.get((name, job.request_id))
        if answer is None:
            return self._failures[name]
        job.statements.extend(answer.statements)
        return StoreBlocked(answer.code, answer.hint) if answer.code else None

    def _wanting(self) -> dict[str, list[Request]]:
        """By store, the requests that could be signed but for its search."""
        batch, wanting = self._batch, dict[str, list[Request]]()
        if batch.configuration.config.person is None:
            return wanting
        for request in (request for request in batch.open if request.may_complete):
            for name, progress in request.stores.items():
                if progress.exempt or name not in batch.stores:
                    continue
                target = batch.runtime.job(request, batch.targets[request], name).target
                searches = batch.stores[name].searches(target)
                if searches and not request.reopened_at:
                    wanting.setdefault(name, []).append(request)
                else:
                    progress.declare("search", [_REOPENED] if searches else [])
        return wanting

    def _queue(self, name: str) -> SearchQueue:
        batch = self._batch
        rules = rules_digest(batch.ledger.keys, batch.configuration)
        every = batch.stores[name].search_every_seconds
        return SearchQueue(batch.ledger.database, name, rules, every)

    def _holds(self, queue: SearchQueue, request: Request, name: str, entry: Queued | None) -> bool:
        """Say whether the request's place in the queue, or its answer, is still good."""
        if entry is None or (entry.rules, entry.progress) != (queue.rules, _progress(request)):
            return False
        if entry.answer is None or entry.answer.code is None:
            return True
        # Neither blocked nor waiting: an operator has retried.
        return (request, name) in self._expecting and (entry.age or 0) < REPEAT_SECONDS

    async def _run_pass(self, name: str) -> bool:
        """Search for everyone in a store's queue, unless another worker has taken the turn."""
        batch, queue = self._batch, self._queue(name)
        async with queue.turn() as turn:
            if turn is None:
                return False
            tickets = await queue.waiting()
            async with batch.ledger.database.connection() as connection:
                requests = await repository.with_ids(connection, list(tickets))
            jobs = [batch.runtime.job(r, target_of(batch.ledger.keys, r), name) for r in requests]
            if not jobs:
                return False
            try:
                async with asyncio.timeout(batch.retry.store_timeout_seconds) as limit:
                    results = await batch.stores[name].search_many(jobs)
            except Exception as error:
                self._failures[name] = StoreUnavailable(_TOO_SLOW) if limit.expired() else error
                return True
            failpoint("search:before_commit")
            answers = {
                job.request_id: Answer(code=result.reason, hint=result.hint)
                if result
                else Answer(statements=tuple(job.statements))
                for job, result in zip(jobs, results, strict=True)
            }
            await queue.answer(tickets, answers)
            turn.finished = True
        return True


def _progress(request: Request) -> str:
    """A text that changes whenever any store may have been purged again."""
    rounds = ",".join(str(request.stores[name].round) for name in request.store_names)
    return f"{request.run}:{rounds}"


def _pause(coming: NextPass) -> float:
    """A pass that has run for long is likely to run for longer."""
    if coming.running_for is None:
        return max(coming.due_in, _SOONEST)
    return min(max(coming.running_for / 4, _SOONEST), _LATEST)
