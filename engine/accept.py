"""Accepting deletions: check them against the configuration, then commit them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from uuid import uuid4

import asyncpg

from delenda.database.pool import Connection
from delenda.engine import unknown_ids
from delenda.engine.briefly import briefly
from delenda.engine.dispatch import inputs_for
from delenda.engine.resolve import resolve
from delenda.engine.runtime import Runtime
from delenda.engine.sole_use import identified
from delenda.ledger.requests import identifiers, imports, repository
from delenda.ledger.setups import recorded_stores
from delenda.model.config_file import LEDGER
from delenda.model.deletion import Deletion
from delenda.model.errors import ConfigError, InvalidInput, TargetRefused
from delenda.model.failpoints import failpoint
from delenda.model.request import Request
from delenda.model.steps import DeletionInput
from delenda.model.target import Target

BATCH_SIZE = 250
MAX_AT_ONCE = 100_000


async def accept_one(
    runtime: Runtime, deletion: Deletion, actor: str, own: Connection | None
) -> Request:
    ledger = runtime.ledger
    (target,) = await _targets(runtime, [deletion])
    target = await _with_identifiers(runtime, target)
    stores, due_days = await _terms(runtime)
    await _give_back_identifiers(runtime, [deletion], actor)
    drafts = [
        (repository.draft(ledger, deletion, stores, due_days, target=target), deletion.reason)
    ]
    if own is not None:
        await _require_ledger(runtime, own)
        (request,) = await repository.accept(own, ledger.keys, drafts, actor, sweep_now=True)
        return request
    async with ledger.database.connection() as connection:
        (request,) = await repository.accept(connection, ledger.keys, drafts, actor)
    failpoint("accept:after_commit")
    return request


async def accept_many(
    runtime: Runtime,
    deletions: Sequence[Deletion],
    actor: str,
    on_batch: Callable[[list[Request]], None],
) -> set[DeletionInput]:
    """Accept all or none, as one import, and return the batches whose workflows must start.

    Each batch is shown to `on_batch` before the commit, and then dropped to save memory.
    """
    if len(deletions) > MAX_AT_ONCE:
        raise InvalidInput(f"at most {MAX_AT_ONCE:,} deletions are accepted at once")
    ledger, import_id, starting = runtime.ledger, imports.new_id(), set[DeletionInput]()
    wanted = list(zip(deletions, await _targets(runtime, deletions), strict=True))
    stores, due_days = await _terms(runtime)
    await _give_back_identifiers(runtime, deletions, actor)
    async with ledger.database.transaction() as connection:
        # Two imports with the same rows in another order would otherwise deadlock.
        await connection.execute(
            "SELECT pg_advisory_xact_lock(hashtextextended('delenda.bulk', 0))"
        )
        for start in range(0, len(deletions), BATCH_SIZE):
            terms = stores, due_days, uuid4(), import_id
            drafts = [
                (repository.draft(ledger, each, *terms, target=target), each.reason)
                for each, target in wanted[start : start + BATCH_SIZE]
            ]
            accepted = await repository.accept(connection, ledger.keys, drafts, actor)
            starting.update(inputs_for(r for r in accepted if r.state == "accepted"))
            on_batch(accepted)
    return starting


async def meant(runtime: Runtime, deletions: Sequence[Deletion]) -> list[Target | TargetRefused]:
    """Whom each deletion means, or why it is refused. A repeat is not resolved again."""
    by_identifier = [each for each in deletions if each.target.kind == "identifier"]
    repeats = await _repeats(runtime, by_identifier)
    new = [n for n, each in enumerate(deletions) if each.operation_id not in repeats]
    targets: list[Target | TargetRefused] = [each.target for each in deletions]
    for n, target in zip(
        new, await resolve(runtime, [deletions[n].target for n in new]), strict=True
    ):
        targets[n] = target
    by_id = {n: t for n in new if isinstance(t := targets[n], Target) and not t.identifiers}
    answers = await unknown_ids.refusals(runtime, list(by_id.values()))
    refused = {n: refusal for n, refusal in zip(by_id, answers, strict=True) if refusal}
    repeats = await _repeats(runtime, [deletions[n] for n in refused])
    for n, refusal in refused.items():
        if deletions[n].operation_id not in repeats:
            targets[n] = TargetRefused(refusal.why)
    return targets


async def _targets(runtime: Runtime, deletions: Sequence[Deletion]) -> list[Target]:
    targets = []
    for target in await meant(runtime, deletions):
        if isinstance(target, TargetRefused):
            raise target
        targets.append(target)
    return targets


async def _with_identifiers(runtime: Runtime, target: Target) -> Target:
    """Note them now if that is quick: the caller may be about to delete the account's row."""
    configuration = runtime.registry.current()
    if not (configuration.config.person and target.kind == "user"):
        return target
    store = configuration.config.person.store
    return await briefly(runtime, store, lambda: identified(configuration, target)) or target


async def _repeats(runtime: Runtime, deletions: Sequence[Deletion]) -> set[str]:
    if not deletions:
        return set()
    async with runtime.ledger.database.connection() as connection:
        return await repository.existing(connection, [each.operation_id for each in deletions])


async def _give_back_identifiers(
    runtime: Runtime, deletions: Sequence[Deletion], actor: str
) -> None:
    """Give these identifiers to open requests that a restore left with only their hashes."""
    keys = runtime.ledger.keys
    given = {keys.blind_identifier(i): i for each in deletions for i in each.target.identifiers}
    if not given:
        return
    async with runtime.ledger.database.transaction() as connection:
        mended = []
        for request in await repository.lock_open_with_identifiers(connection, list(given)):
            if found := {given[key] for key in identifiers.lost(keys, request) if key in given}:
                identifiers.note(keys, request, identifiers.noted(keys, request) | found)
                unpurged = [
                    n for n, s in request.stores.items() if not (s.exempt or s.acknowledged)
                ]
                request.fence_again(unpurged)
                request.retry(by=actor)
                mended.append(request)
        await repository.save(connection, keys, mended)


async def _terms(runtime: Runtime) -> tuple[dict[str, Collection[str]], float]:
    configuration = runtime.registry.current()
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
