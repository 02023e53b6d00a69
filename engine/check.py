"""`check`: what would stop a deletion, or make it miss something. It changes nothing."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from delenda.engine.recovery.preconditions import (
    unconfigured,
)
from delenda.engine.recovery.restore_detection import examine
from delenda.engine.runtime import Runtime
from delenda.engine.temporal_client import temporal_findings
from delenda.ledger.journal.segments import Journal, JournalError
from delenda.ledger.requests import repository
from delenda.model.codes import Code
from delenda.model.status import Finding
from delenda.stores.base import Store, as_store_error
from delenda.stores.kit.signed_http import secret_findings
from delenda.stores.registry import LoadedConfig

_LATEST = 50
_SEGMENTS = 200
_NO_SIGN = (None, "unreadable")


async def check(runtime: Runtime) -> list[Finding]:
    configuration = runtime.registry.current()
    seconds = runtime.look_seconds(configuration)

    async def look(store: Store[Any]) -> list[Finding]:
        try:
            async with asyncio.timeout(seconds):
                return await store.check()
        except Exception as raised:
            error = as_store_error(raised)
            return [Finding(level="error", code=error.reason, store=store.name, message=error.hint)]

    stores = runtime.stores(configuration)
    findings = [f for found in await asyncio.gather(*map(look, stores.values())) for f in found]
    findings += [
        Finding(level="error", code=Code.STORE_REMOVED, store=name, message=hint)
        for name, hint in (await unconfigured(runtime)).items()
    ]
    findings += await _people_findings(configuration, seconds, findings)
    failing = {finding.store for finding in findings if finding.level == "error"}
    sound = {name: store for name, store in stores.items() if name not in failing}
    findings += await _stores_gone_back(runtime, sound, seconds)
    if webhook := configuration.config.webhook:
        findings += secret_findings(webhook.secret, None)
    findings += await temporal_findings(runtime.environment)
    return findings + await _journal_findings(runtime.journal(configuration))


async def _people_findings(
    configuration: LoadedConfig, seconds: float, known: list[Finding]
) -> list[Finding]:
    """Report what keeps the columns of `[person]` from being read, unless it is `known`."""
    person, directory = configuration.config.person, configuration.directory
    try:
        async with asyncio.timeout(seconds):
            if directory:
                await directory.identifiers([])
    except Exception as raised:
        error, store = as_store_error(raised), person.store if person else None
        finding = Finding(level="error", code=error.reason, store=store, message=error.hint)
        return [] if finding in known else [finding]
    return []


async def _stores_gone_back(
    runtime: Runtime, stores: Mapping[str, Store[Any]], seconds: float
) -> list[Finding]:
    """A restore undoes the latest requests first, so those are the ones to look at."""
    async with runtime.ledger.database.connection() as connection:
        latest = await repository.latest(connection, _LATEST)
    findings = []
    for name, store in stores.items():
        # Without a store's own records, a reopened target's new data looks just like old data.
        sample = [
            request
            for request in latest
            if name in request.stores
            and not request.stores[name].exempt
            and (store.remembers_requests or not request.reopened_at)
        ]
        covered = {request.path for request in sample}
        verdicts, unchecked = await examine(
            runtime, {name: store}, sample, covered, seconds=seconds
        )
        if name in unchecked:
            message = f"the latest requests could not be read back: {unchecked[name]}"
            findings.append(
                Finding(level="warning", code="NOT_READ_BACK", store=name, message=message)
            )
        read = {r.id: r.revision for r in sample if verdicts[r].get(name) not in _NO_SIGN}
        # What was read of a request that has moved meanwhile is stale.
        async with runtime.ledger.database.connection() as connection:
            again = await repository.with_ids(connection, list(read))
        if undone := [request for request in again if request.revision == read[request.id]]:
            message = (
                f"{len(undone)} of the latest requests no longer hold here, as after a restore; "
                "run `delenda replay`"
            )
            findings.append(
                Finding(level="error", code=Code.STORE_WENT_BACK, store=name, message=message)
            )
    return findings


async def _journal_findings(journal: Journal | None) -> list[Finding]:
    if journal is None:
        message = "without a journal, a restored ledger forgets requests and holds; set `journal`"
        return [Finding(level="warning", code="NO_JOURNAL", store=None, message=message)]
    try:
        await journal.inspect(_SEGMENTS)
    except JournalError as error:
        return [Finding(level="error", code=error.code, store=None, message=str(error))]
    return []
