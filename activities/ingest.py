"""One attempt at an ingest job, as a Temporal activity."""

from __future__ import annotations

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from temporalio import activity

from delenda.activities.heartbeat import heartbeating
from delenda.engine import memory_functions
from delenda.engine.redaction import describe_failure, error_code
from delenda.ledger.ledger import Ledger
from delenda.ledger.memory import jobs
from delenda.ledger.memory.extraction import Extractor, pieces
from delenda.model import ingest
from delenda.model.backoff import Backoff
from delenda.model.errors import ConfigError
from delenda.model.ingest import AttemptResult
from delenda.stores.registry import LoadedConfig, Registry

log = logging.getLogger("delenda.ingest")

# Deletions share the worker. Slow extraction may take neither its threads nor its activity slots.
_RUNNING = 8
_ADMITTED = 32
_LONGEST_BACKOFF_SECONDS = 3600


class IngestActivities:
    def __init__(self, ledger: Ledger, registry: Registry) -> None:
        self._ledger = ledger
        self._registry = registry
        self._threads = ThreadPoolExecutor(_RUNNING, thread_name_prefix="delenda-ingest")
        self._running = asyncio.Semaphore(_RUNNING)
        self._admitted = asyncio.Semaphore(_ADMITTED)

    @activity.defn(name=ingest.INGEST_ATTEMPT)
    async def attempt(self, job_id: str) -> AttemptResult:
        if self._admitted.locked():
            return AttemptResult(busy=True)
        async with self._admitted, heartbeating(), self._running:
            return await self._attempt(UUID(job_id), self._registry.current())

    async def _attempt(self, job_id: UUID, configuration: LoadedConfig) -> AttemptResult:
        settings = configuration.config.ingest
        attempt = await jobs.begin(self._ledger, job_id, settings.max_attempts)
        if attempt is None:
            return AttemptResult()
        try:
            async with asyncio.timeout(ingest.ATTEMPT_SECONDS):
                extractor = await asyncio.get_running_loop().run_in_executor(
                    self._threads, self._extractor, configuration
                )
                batches = await extractor.batches(attempt)
            try:
                await jobs.finish(attempt, batches)
            except jobs.REFUSALS:
                # The next attempt parks the job, or finds it gone.
                await jobs.give_back(attempt)
                return AttemptResult(pause_seconds=0)
        except Exception as error:
            details = {"job_id": str(job_id), **describe_failure(error)}
            log.warning("an ingest attempt failed", extra=details)
            last = attempt.number >= settings.max_attempts
            await jobs.fail(attempt, error_code(error), last=last)
            first = settings.backoff_seconds
            backoff = Backoff(first, longest=max(first, _LONGEST_BACKOFF_SECONDS))
            return AttemptResult(pause_seconds=None if last else backoff.after(attempt.number))
        return AttemptResult()

    def _extractor(self, configuration: LoadedConfig) -> Extractor:
        try:
            extract = memory_functions.extractor(configuration)
            embed = memory_functions.ingest_embedder(configuration)
        except ConfigError as error:
            log.error(str(error))
            raise
        return Extractor(self._threads, extract or pieces, embed)
