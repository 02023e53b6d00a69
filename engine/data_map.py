"""`map`: what a deletion reaches in every store. It changes nothing, and needs no ledger."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

from delenda.model.config_file import read_config
from delenda.model.data_map import StoreMap
from delenda.model.errors import ConfigError
from delenda.stores.base import Store, StoreError, as_store_error
from delenda.stores.registry import LoadedConfig, load

_LOOK_SECONDS = 300


async def data_map(configuration: LoadedConfig) -> list[StoreMap]:
    """Raises StoreError if a store cannot be read: a partial map would look complete."""

    async def look(store: Store[Any]) -> StoreMap:
        try:
            async with asyncio.timeout(_LOOK_SECONDS):
                return await store.map()
        except Exception as raised:
            error = as_store_error(raised)
            raise StoreError(error.reason, f"cannot map {store.name}: {error.hint}") from None

    return [await look(store) for store in configuration.stores.values()]


async def map_of_file(path: Path) -> list[StoreMap]:
    data = read_config(path)
    try:
        configuration = load(data, path.parent)
    except ConfigError as error:
        raise ConfigError(f"{path.name}: {error}") from None
    try:
        return await data_map(configuration)
    finally:
        await configuration.close()
