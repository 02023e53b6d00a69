"""Accepting deletions: check them against the configuration, then commit them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from uuid import uuid4

import asyncpg

from delenda.activities.runtime import Runtime
from delenda.ledger import requests
from delenda.ledger.database import Connection
from delenda.ledger.handle import recorded_stores
from delenda.ledger.request import Request
from delenda.model.command import Deletion
from delenda.model.config import LEDGER
from delenda.model.errors import ConfigError, InvalidInput
from delenda.model.faults import reach

BATCH_SIZE = 250
MAX_AT_ONCE = 100_000


async def accept_one(
    runtime: Runtime, deletion: Deletion, actor: str, own: Connection | None
) -> Request:
    ledger = runtime.ledger
    stores, due_days = await _terms(runtime, [deletion])
    drafts = [(requests.draft(ledger, deletion, stores, due_days), deletion.reason)]
    if own is not None:
        await _require_ledger(runtime, own)
        (request,) = await requests.accept(own, ledger.keys, drafts, actor, sweep_now=True)
        return request
    async with ledger.database.connection() as connection:
        (request,) = await requests.accept(connection, ledger.keys, drafts, actor)
    reach("accept:after_commit")
    return request


async def accept_many(
    runtime: Runtime,
    deletions: Sequence[Deletion],
    actor: str,
    on_progress: Callable[[int], None] | None,
) -> list[Request]:
    """All or none, in batches that share a workflow."""
    if len(deletions) > MAX_AT_ONCE:
        raise InvalidInput(f"at most {MAX_AT_ONCE:,} deletions are accepted at once")
    ledger, accepted = runtime.ledger, list[Request]()
    stores, due_days = await _terms(runtime, deletions)
    async with ledger.database.transaction() as connection:
        # Two imports with the same rows in another order would otherwise deadlock.
        await connection.execute(
            "SELECT pg_advisory_xact_lock(hashtextextended('delenda.bulk', 0))"
        )
        for start in range(0, len(deletions), BATCH_SIZE):
            batch_id = uuid4()
            drafts = [
                (requests.draft(ledger, deletion, stores, due_days, batch_id), deletion.reason)
                for deletion in deletions[start : start + BATCH_SIZE]
            ]
            accepted += await requests.accept(connection, ledger.keys, drafts, actor)
            if on_progress:
                on_progress(len(accepted))
    return accepted


async def _terms(
    runtime: Runtime, deletions: Sequence[Deletion]
) -> tuple[dict[str, Collection[str]], float]:
    configuration = runtime.registry.current()
    for deletion in deletions:
        configuration.check_target(deletion.target)
    stores: dict[str, Collection[str]] = {LEDGER: ()}
    if configuration.stores:
        stores |= {name: store.mappings() for name, store in configuration.stores.items()}
    else:
        # If the worker's file is missing or empty too, these block rather than being skipped.
        stores |= dict.fromkeys(await recorded_stores(runtime.ledger), ())
    return stores, configuration.config.due_days


async def _require_ledger(runtime: Runtime, connection: Connection) -> None:
    """A request committed anywhere else would never be seen again."""
    if not isinstance(connection, asyncpg.Connection):
        raise InvalidInput("the connection must be an asyncpg connection")
    if not (
        await connection.fetchval("SELECT to_regclass('delenda.installation') IS NOT NULL")
        and await connection.fetchval("SELECT id FROM delenda.installation")
        == runtime.ledger.installation
    ):
        raise ConfigError("that connection is not to the ledger's database; leave it out")
