"""Looking at every store without changing anything: `preview` and `check`."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from delenda.activities.alignment import STORE_REMOVED
from delenda.activities.runtime import Runtime
from delenda.activities.verdicts import UNDONE, examine
from delenda.ledger import requests
from delenda.ledger.handle import recorded_stores
from delenda.ledger.journal import Journal, JournalError, LedgerWentBack
from delenda.ledger.request import Request
from delenda.model.errors import ConfigError, WrongState
from delenda.model.scope import Target
from delenda.model.status import Blocked, Finding, StorePreview
from delenda.stores.base import Store, as_store_error

_SECONDS = 300
_LATEST = 50
_SEGMENTS = 200
_NO_SIGN = (None, "unreadable")


async def preview(runtime: Runtime, target: Target) -> list[StorePreview]:
    configuration = runtime.registry.current()
    configuration.check_target(target)

    async def look(store: Store[Any]) -> StorePreview:
        try:
            async with asyncio.timeout(_SECONDS):
                return await store.preview(target)
        except Exception as raised:
            error = as_store_error(raised)
            blocked = Blocked(code=error.reason, store=store.name, hint=error.hint)
            return StorePreview(name=store.name, blocked=blocked)

    # As for a deletion: with no file at all, the recorded stores block rather than being skipped.
    unseen = {} if configuration.stores else await unconfigured(runtime)
    return list(await asyncio.gather(*map(look, runtime.stores(configuration).values()))) + [
        StorePreview(name=name, blocked=Blocked(code=STORE_REMOVED, store=name, hint=hint))
        for name, hint in unseen.items()
    ]


async def check(runtime: Runtime) -> list[Finding]:
    async def look(store: Store[Any]) -> list[Finding]:
        try:
            async with asyncio.timeout(_SECONDS):
                return await store.check()
        except Exception as raised:
            error = as_store_error(raised)
            return [Finding(level="error", code=error.reason, store=store.name, message=error.hint)]

    configuration = runtime.registry.current()
    stores = runtime.stores(configuration)
    findings = [f for found in await asyncio.gather(*map(look, stores.values())) for f in found]
    findings += [
        Finding(level="error", code=STORE_REMOVED, store=name, message=hint)
        for name, hint in (await unconfigured(runtime)).items()
    ]
    failing = {finding.store for finding in findings if finding.level == "error"}
    sound = {name: store for name, store in stores.items() if name not in failing}
    findings += await _stores_gone_back(runtime, sound)
    return findings + await _journal_findings(runtime.journal(configuration))


async def unconfigured(runtime: Runtime) -> dict[str, str]:
    """The stores that the last setup knew and this configuration lacks, each with a hint."""
    configured = runtime.registry.current().stores
    return {
        name: "it is not in this configuration; check DELENDA_CONFIG and the current folder, or "
        "run `delenda setup` if the store is gone for good"
        for name in await recorded_stores(runtime.ledger)
        if name not in configured
    }


async def require_ledger_current(runtime: Runtime) -> None:
    """Raise LedgerWentBack after a restore. A journal that cannot be read stops nothing here."""
    try:
        if journal := runtime.journal(runtime.registry.current()):
            await journal.require_known()
    except (JournalError, ConfigError) as error:
        if isinstance(error, LedgerWentBack):
            raise


async def require_intact(runtime: Runtime, target: Target) -> None:
    """Refuse to reopen over restored data: from then on it would pass for new."""
    stores = runtime.stores(runtime.registry.current())
    async with runtime.ledger.database.connection() as connection:
        standing = await requests.select(
            connection,
            "WHERE path = $1 AND state = 'completed' AND reopened_at IS NULL",
            runtime.ledger.path(target),
        )
    guarded = {name: store for name, store in stores.items() if store.guarded_database()}
    verdicts, _ = await examine(runtime, guarded, standing)
    for request, by_store in verdicts.items():
        for name, verdict in by_store.items():
            if verdict in UNDONE:
                raise WrongState(
                    f"{request.operation_id!r} no longer holds in {name}, as after a restore; "
                    "run `delenda replay --wait`, then reopen"
                )


async def _stores_gone_back(runtime: Runtime, stores: Mapping[str, Store[Any]]) -> list[Finding]:
    """A restore undoes the latest requests first, so those are the ones to look at."""

    async def select(clauses: str, *arguments: object) -> list[Request]:
        async with runtime.ledger.database.connection() as connection:
            return await requests.select(connection, clauses, *arguments)

    # Apart, so that a pile of open requests does not hide the completed ones.
    latest = [
        request
        for state in ("state = 'completed'", "state <> 'completed'")
        for request in await select(
            f"WHERE {state} AND NOT lifting ORDER BY number DESC LIMIT {_LATEST}"
        )
    ]
    findings = []
    for name, store in stores.items():
        # Without a guard's records, a reopened target's new data looks just like old data.
        sample = [
            request
            for request in latest
            if name in request.stores
            and not request.stores[name].exempt
            and (store.guarded_database() or not request.reopened_at)
        ]
        verdicts, _ = await examine(runtime, {name: store}, sample, {r.path for r in sample})
        read = {r.id: r.revision for r in sample if verdicts[r].get(name) not in _NO_SIGN}
        # What was read of a request that has moved meanwhile is stale.
        again = await select("WHERE id = ANY ($1::uuid[])", list(read))
        if undone := [request for request in again if request.revision == read[request.id]]:
            message = (
                f"{len(undone)} of the latest requests no longer hold here, as after a restore; "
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
