"""Setting up: migrations, first keys and guards. Safe to repeat."""

from __future__ import annotations

from collections.abc import Awaitable
from contextlib import aclosing
from typing import Any, TypeVar

from delenda.activities.runtime import Runtime
from delenda.ledger.handle import record_stores, set_up_ledger
from delenda.ledger.memory.guards import GUARDS
from delenda.ledger.migrate import GUARD_SCHEMA, LEDGER_SCHEMA
from delenda.model.config import LEDGER
from delenda.model.errors import ConfigError, Unavailable
from delenda.model.settings import Settings
from delenda.stores.base import Store, StoreBlocked, as_store_error
from delenda.stores.registry import Registry

T = TypeVar("T")


async def set_up(settings: Settings) -> dict[str, list[str]]:
    """By store, what is guarded. A wrong configuration is found before anything is changed."""
    async with aclosing(Registry(settings)) as registry:
        for store in registry.current().stores.values():
            await _in(store, store.validate_setup())
    guarded = {LEDGER: await set_up_ledger_alone(settings)}
    async with aclosing(await Runtime.open(settings)) as runtime:
        configuration = runtime.registry.current()
        for name, store in configuration.stores.items():
            guarded[name] = await _in(store, store.setup())
        if configuration.exists:
            await record_stores(runtime.ledger, list(configuration.stores))
    return guarded


async def set_up_ledger_alone(settings: Settings) -> list[str]:
    await set_up_ledger(settings)
    async with aclosing(await Runtime.open(settings)) as runtime:
        return await _in(runtime.ledger_store, runtime.ledger_store.setup())


async def set_up_sql(settings: Settings) -> dict[str, str]:
    """By store, the SQL that `set_up` would run in that store's database."""
    scripts = {LEDGER: GUARD_SCHEMA.script() + LEDGER_SCHEMA.script()}
    scripts[LEDGER] += "".join(guard.script() for guard in GUARDS)
    async with aclosing(Registry(settings)) as registry:
        for name, store in registry.current().stores.items():
            scripts[name] = await _in(store, store.setup_sql())
    return {name: script for name, script in scripts.items() if script}


async def begin_new_journal(settings: Settings) -> None:
    async with aclosing(await Runtime.open(settings)) as runtime:
        journal = runtime.journal(runtime.registry.current())
        if journal is None:
            raise ConfigError("no journal is configured; set `journal` first")
        await journal.start_again()


async def remove_guards(settings: Settings) -> dict[str, list[str]]:
    async with aclosing(Registry(settings)) as registry:
        stores = registry.current().stores
        return {name: await _in(store, store.remove_guards()) for name, store in stores.items()}


async def _in(store: Store[Any], work: Awaitable[T]) -> T:
    try:
        return await work
    except Exception as raised:
        error = as_store_error(raised)
        kind = ConfigError if isinstance(error, StoreBlocked) else Unavailable
        raise kind(f"store {store.name}: {error.hint}") from None
