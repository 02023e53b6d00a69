"""Setting up: migrations, first keys and guards. Safe to repeat."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import aclosing
from pathlib import Path
from typing import Any, TypeVar

from delenda.database.guard.schema import GUARD_SCHEMA
from delenda.engine import carry_over
from delenda.engine.carry_over import OldKeys
from delenda.engine.config_changes import setup_digests
from delenda.engine.runtime import Runtime
from delenda.ledger.journal.storage import Folder, NoHardLinks
from delenda.ledger.ledger import set_up_ledger
from delenda.ledger.memory.guards import GUARDS
from delenda.ledger.schema import LEDGER_SCHEMA
from delenda.ledger.setups import record_setup, setup_histories
from delenda.model.config_file import LEDGER
from delenda.model.environment import Environment
from delenda.model.errors import ConfigError, Unavailable
from delenda.stores.base import Store, StoreBlocked, as_store_error
from delenda.stores.registry import LoadedConfig, Registry

T = TypeVar("T")

log = logging.getLogger("delenda.setup")


async def set_up(environment: Environment, old_keys: OldKeys | None = None) -> dict[str, list[str]]:
    """By store, what is guarded. A wrong configuration is found before anything is changed."""
    async with aclosing(Registry(environment)) as registry:
        for store in registry.current().stores.values():
            await _in(store, store.validate_setup())
        await asyncio.to_thread(_try_journal, registry.current())
    guarded = {LEDGER: await set_up_ledger_alone(environment)}
    async with aclosing(await Runtime.open(environment)) as runtime:
        configuration, keys = runtime.registry.current(), runtime.ledger.keys
        digests = {}
        async with runtime.ledger.database.connection() as connection:
            histories = await setup_histories(connection)
        carrying = {
            name: await _in(store, carry_over.plan(runtime, store, histories, old_keys))
            for name, store in configuration.stores.items()
        }
        for name, store in configuration.stores.items():
            work = carrying[name]
            guarded[name] = await _in(store, work.set_up() if work else store.setup())
            place = keys.digest("place", await _in(store, store.place()))[:8].hex()
            digests[name] = (
                *setup_digests(keys, configuration, name),
                place,
                work.layout if work else {},
            )
        if configuration.exists:
            await record_setup(runtime.ledger, digests)
    return guarded


async def set_up_ledger_alone(environment: Environment) -> list[str]:
    await set_up_ledger(environment)
    async with aclosing(await Runtime.open(environment)) as runtime:
        guarded = await _in(runtime.ledger_store, runtime.ledger_store.setup())
        await _in(runtime.ledger_store, carry_over.mark_ledgers_fences(runtime))
        return guarded


async def set_up_sql(environment: Environment) -> dict[str, str]:
    """By store, the SQL that `set_up` would run in that store's database."""
    scripts = {LEDGER: GUARD_SCHEMA.script() + LEDGER_SCHEMA.script()}
    scripts[LEDGER] += "".join(guard.script() for guard in GUARDS)
    async with aclosing(Registry(environment)) as registry:
        for name, store in registry.current().stores.items():
            scripts[name] = await _in(store, store.setup_sql())
    return {name: script for name, script in scripts.items() if script}


async def begin_new_journal(environment: Environment) -> None:
    async with aclosing(await Runtime.open(environment)) as runtime:
        journal = runtime.journal(runtime.registry.current())
        if journal is None:
            raise ConfigError("no journal is configured; set `journal` first")
        await journal.start_again()


async def remove_guards(environment: Environment) -> dict[str, list[str]]:
    async with aclosing(Registry(environment)) as registry:
        stores = registry.current().stores
        return {name: await _in(store, store.remove_guards()) for name, store in stores.items()}


def _try_journal(configuration: LoadedConfig) -> None:
    journal = configuration.config.journal
    if journal is None or journal.url.startswith("s3://"):
        return
    try:
        Folder(configuration.base_dir / Path(journal.url).expanduser()).try_write()
    except NoHardLinks:
        raise ConfigError(
            "the journal's volume has no hard links, as an SMB share has none; "
            "use NFS, a local disk or a bucket"
        ) from None
    except OSError as error:
        # Not fatal: the workers may have a mount or rights that this process lacks.
        log.warning("the journal cannot be written from here (%s)", error.strerror)


async def _in(store: Store[Any], work: Awaitable[T]) -> T:
    try:
        return await work
    except Exception as raised:
        error = as_store_error(raised)
        kind = ConfigError if isinstance(error, StoreBlocked) else Unavailable
        raise kind(f"store {store.name}: {error.hint}") from None
