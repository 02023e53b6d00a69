"""Identifiers in a recheck or a replay, when only their hashes are left.

An address can sign up again, so a request that runs again matches no identifier, with one
exception. A store that was restored to before its purge holds the person's old rows and not a later
account's. There the values are found again by their hashes, and used unless an account has them.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from delenda.engine.batch import RequestBatch
from delenda.engine.runtime import Runtime
from delenda.ledger.requests import identifiers
from delenda.ledger.requests.sealing import target_of
from delenda.model.config_file import LEDGER
from delenda.model.person import Identifier
from delenda.model.progress import StoreProgress
from delenda.model.request import Request
from delenda.model.statement import Statement
from delenda.stores.base import Job, Results, Store, as_store_error, only


def was_restored(request: Request) -> bool:
    return any(store.restored for store in request.stores.values())


async def find_restored(
    batch: RequestBatch, requests: Sequence[Request]
) -> set[tuple[Request, str]]:
    """Mark the stores that have forgotten their purge, and return those that did not answer."""

    def in_doubt(request: Request, name: str, store: StoreProgress) -> bool:
        remembers = (
            name != LEDGER and name in batch.stores and batch.stores[name].remembers_requests
        )
        return remembers and store.purged_before and store.stage == "pending" and not store.restored

    async def recall(store: Store[Any], jobs: list[Job]) -> Results[bool]:
        stages = await store.recall([replace(job, round=1) for job in jobs])
        return [stage in (None, "fenced") for stage in stages]

    def mark(request: Request, name: str, restored: bool) -> None:
        request.stores[name].restored = restored
        silent.remove((request, name))

    silent = {(r, n) for r in requests for n, store in r.stores.items() if in_doubt(r, n, store)}
    await batch.run("recall", batch.due(in_doubt, requests, held_up=True), recall, mark)
    return silent


async def recognise(batch: RequestBatch, known: Mapping[Request, set[Identifier]]) -> None:
    """Add to `known` the values, in each restored store, that have a request's missing hashes."""
    keys = batch.ledger.keys
    for name, store in batch.stores.items():
        wanted = defaultdict(list)
        for request, own in known.items():
            progress = request.stores.get(name)
            if progress and progress.restored and not request.purge_started_at:
                for key in set(request.identifier_keys) - identifiers.hashes(keys, own):
                    wanted[key].append(request)
        if wanted:
            async for page in store.identifiers_in_use():
                for identifier in page:
                    for request in wanted.get(keys.blind_identifier(identifier), ()):
                        known[request].add(identifier)


async def lift_restored_fences(
    runtime: Runtime, stores: Mapping[str, Store[Any]], page: Sequence[Request]
) -> dict[str, str]:
    """Lift any fence on an identifier that a restore has brought back; say where that failed."""
    done = [request for request in page if request.is_standing and request.identifier_keys]
    seconds = runtime.look_seconds(runtime.registry.current())
    failed = {}
    for name, store in stores.items():
        own = [r for r in done if name in r.stores and r.stores[name].fence == "enforced"]
        jobs = [runtime.job(r, target_of(runtime.ledger.keys, r), name) for r in own]
        try:
            async with asyncio.timeout(seconds):
                for result in await store.lift_identifiers_many(jobs) if jobs else ():
                    only([result])
        except Exception as error:
            failed[name] = as_store_error(error).hint
    return failed


def passed_on(shared: Iterable[Identifier]) -> list[Statement]:
    """Say that these were not used, since they are now another account's."""
    text = "another account now has it, so nothing was deleted by it"
    names = sorted({identifier.name for identifier in shared})
    return [Statement(kind="not_searched", subject=name, text=text) for name in names]


def unused(request: Request, store: Store[Any]) -> list[Statement]:
    """Say which identifiers a later run did not match in a store that goes by them."""
    if request.run == 1 or not request.identifier_keys or request.stores[store.name].restored:
        return []
    text = "it may since have passed to someone else, so nothing was looked up by it again"
    names = sorted({name for owners in store.mappings().values() for name in owners.identifiers})
    return [Statement(kind="not_searched", subject=name, text=text) for name in names]
