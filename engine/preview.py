"""`preview`: what a deletion would take from every store. It changes nothing."""

from __future__ import annotations

import asyncio
from typing import Any

from delenda.engine import unknown_ids
from delenda.engine.recovery.preconditions import unconfigured
from delenda.engine.resolve import resolve_one
from delenda.engine.runtime import Runtime
from delenda.engine.sole_use import identified
from delenda.model.codes import MENDED_BY_SETUP, Code
from delenda.model.errors import ConfigError, InvalidInput, TargetRefused
from delenda.model.status import Blocked, StorePreview
from delenda.model.target import Target, with_identifiers
from delenda.model.traces import Trace, traces_hint
from delenda.stores.base import Job, Store, as_store_error


async def preview(runtime: Runtime, named: Target, *, search: bool = False) -> list[StorePreview]:
    configuration = runtime.registry.current()
    if search and configuration.config.person is None:
        raise ConfigError("a search needs [person], which says what to look for; add it")
    target = await resolve_one(runtime, named)
    if search and not target.is_person:
        raise InvalidInput("only a whole user or a guest can be searched for")
    (refusal,) = await unknown_ids.refusals(runtime, [target])
    if refusal:
        raise TargetRefused(refusal.why)
    target, objection = await _identified(runtime, target)

    async def look(store: Store[Any]) -> StorePreview:
        try:
            async with asyncio.timeout(runtime.look_seconds(configuration)):
                job = Job(target=target, operation_id="preview", round=0, held=runtime.held)
                seen = await store.preview_job(job)
            if objection and objection.store == store.name:
                return seen.model_copy(update={"blocked": objection})
            if search:
                async with asyncio.timeout(configuration.config.retry.store_timeout_seconds):
                    (traces,) = await store.preview_search([target])
                return _with_traces(seen, traces)
            return seen
        except Exception as raised:
            error = as_store_error(raised)
            blocked = Blocked(code=error.reason, store=store.name, hint=error.hint)
            return StorePreview(name=store.name, blocked=blocked)

    # As for a deletion: a store of the last setup that the file lacks blocks, and is not skipped.
    unseen = await unconfigured(runtime)
    return list(await asyncio.gather(*map(look, runtime.stores(configuration).values()))) + [
        StorePreview(name=name, blocked=Blocked(code=Code.STORE_REMOVED, store=name, hint=hint))
        for name, hint in unseen.items()
    ]


def _with_traces(seen: StorePreview, traces: list[Trace]) -> StorePreview:
    """A trace comes before a missing guard, which every draft has until its `setup`."""
    blocked, hint = seen.blocked, traces_hint(traces)
    if hint and (blocked is None or blocked.code in MENDED_BY_SETUP):
        blocked = Blocked(code=Code.TRACES_FOUND, store=seen.name, hint=hint)
    return seen.model_copy(update={"traces": traces, "blocked": blocked})


async def _identified(runtime: Runtime, target: Target) -> tuple[Target, Blocked | None]:
    """The target with its identifiers; or without them, and what a request would block on."""
    configuration = runtime.registry.current()
    if (person := configuration.config.person) is None:
        return target, None
    try:
        async with asyncio.timeout(runtime.look_seconds(configuration)):
            return await identified(configuration, target), None
    except Exception as raised:
        error = as_store_error(raised)
        blocked = Blocked(code=error.reason, store=person.store, hint=error.hint)
        return with_identifiers(target, ()), blocked
