"""Looking at every store without changing anything: `preview` and `check`."""

from __future__ import annotations

import asyncio
from typing import Any

from delenda.activities.runtime import Runtime
from delenda.model.scope import Target
from delenda.model.status import Blocked, Finding, StorePreview
from delenda.stores.base import Store, as_store_error

_SECONDS = 300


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

    stores = runtime.stores(runtime.registry.current()).values()
    return [finding for found in await asyncio.gather(*map(look, stores)) for finding in found]
