"""Looking at every store without changing anything: `preview` and `check`."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from delenda.activities.runtime import Runtime
from delenda.activities.verdicts import examine
from delenda.ledger import requests
from delenda.ledger.journal import Journal, JournalError
from delenda.model.scope import Target
from delenda.model.status import Blocked, Finding, StorePreview
from delenda.stores.base import Store, as_store_error

_SECONDS = 300
_LATEST = 50
_SEGMENTS = 200


async def preview(runtime: Runtime, target: Target) -> list[StorePreview]:
    configuration = runtime.registry.current()
    configuration.check_target(target)

    async def look(store: Store[Any]) -> StorePreview:
        try:
            return await asyncio.wait_for(store.preview(target), _SECONDS)
        except Exception as raised:
            error = as_store_error(raised)
            blocked = Blocked(code=error.reason, store=store.name, hint=error.hint)
            return StorePreview(name=store.name, blocked=blocked)

    return list(await asyncio.gather(*map(look, runtime.stores(configuration).values())))


async def check(runtime: Runtime) -> list[Finding]:
    async def look(store: Store[Any]) -> list[Finding]:
        try:
            return await asyncio.wait_for(store.check(), _SECONDS)
        except Exception as raised:
            error = as_store_error(raised)
            return [Finding(level="error", code=error.reason, store=store.name, message=error.hint)]

    configuration = runtime.registry.current()
    stores = runtime.stores(configuration)
    findings = [f for found in await asyncio.gather(*map(look, stores.values())) for f in found]
    failing = {finding.store for finding in findings if finding.level == "error"}
    sound = {name: store for name, store in stores.items() if name not in failing}
    findings += await _stores_gone_back(runtime, sound)
    return findings + await _journal_findings(runtime.journal(configuration))


async def _stores_gone_back(runtime: Runtime, stores: Mapping[str, Store[Any]]) -> list[Finding]:
    """A restore undoes the latest deletions first, so those are the ones to look at."""
    async with runtime.ledger.database.connection() as connection:
        latest = await requests.select(
            connection,
            f"WHERE state = 'completed' AND NOT lifting ORDER BY number DESC LIMIT {_LATEST}",
        )
    findings = []
    for name, store in stores.items():
        # Without a guard's records, a reopened target's new data looks just like old data.
        sample = [
            request
            for request in latest
            if name in request.stores
            and request.stores[name].stage == "completed"
            and (store.guarded_database() or not request.reopened_at)
        ]
        verdicts, _ = await examine(runtime, {name: store}, sample, {r.path for r in sample})
        undone = [r for r in sample if verdicts[r].get(name) not in (None, "unreadable")]
        if undone:
            message = (
                f"{len(undone)} of the latest deletions no longer hold here, as after a restore; "
                "run `delenda replay`"
            )
            findings.append(
                Finding(level="error", code="STORE_WENT_BACK", store=name, message=message)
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
