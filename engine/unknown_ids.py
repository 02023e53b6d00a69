"""Refusing a user ID that a store says cannot be anyone's, unless some store has data under it."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from delenda.engine.briefly import briefly
from delenda.engine.runtime import Runtime
from delenda.ledger.requests import repository
from delenda.model.errors import TargetRefused
from delenda.model.target import Target
from delenda.stores.base import Store

_PROOFS = 20
"""After so many of a batch have proved empty, its other doubtful IDs are refused unseen."""


class Refusal(NamedTuple):
    store: str
    why: str


async def refusals(
    runtime: Runtime, targets: Sequence[Target], *, insist: bool = False
) -> list[Refusal | None]:
    """For each target, why it is refused, or None. A store that does not answer has no say."""
    if not any(target.user for target in targets):
        return [None] * len(targets)
    configuration = runtime.registry.current()
    person = configuration.config.person
    asked = [s for s in configuration.stores.values() if not person or s.name == person.store]

    async def ask(store: Store[Any]) -> list[str | None]:
        answer = await briefly(runtime, store.name, lambda: store.doubts(targets), insist=insist)
        return answer or [None] * len(targets)

    answers, proofs = await asyncio.gather(*map(ask, asked)), 0
    found: list[Refusal | None] = []
    for n, target in enumerate(targets):
        doubts = zip(asked, (answer[n] for answer in answers), strict=True)
        doubt = next((Refusal(store.name, why) for store, why in doubts if why), None)
        if doubt and proofs < _PROOFS:
            doubt = None if await _is_known(runtime, target) else doubt
            proofs += doubt is not None
        found.append(doubt)
    return found


async def require_possible(runtime: Runtime, target: Target) -> None:
    """Refuse a user ID that cannot be anyone's, since a hold on it would keep nobody's data."""
    if target.identifiers:  # It has an account, or is a guest.
        return
    (refusal,) = await refusals(runtime, [target])
    if refusal:
        raise TargetRefused(refusal.why)


async def _is_known(runtime: Runtime, target: Target) -> bool:
    """Whether any store has data of the target's, or had. Stores may name users differently."""
    configuration = runtime.registry.current()
    async with runtime.ledger.database.connection() as connection:
        if await repository.was_erased(connection, runtime.ledger.path(target)):
            return True

    async def look(store: Store[Any]) -> bool:
        with suppress(Exception):
            async with asyncio.timeout(runtime.look_seconds(configuration)):
                preview = await store.preview(target)
                return any(preview.counts.values()) or any(preview.anonymised.values())
        return False

    return any(await asyncio.gather(*map(look, runtime.stores(configuration).values())))
