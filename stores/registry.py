"""From the configuration file to stores, as the file now is."""

from __future__ import annotations

import asyncio
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from delenda.model.config import Config, parse_config, read_config
from delenda.model.errors import ConfigError, TargetRefused, describe
from delenda.model.owners import Owners, check_target, check_tenancy
from delenda.model.scope import Target
from delenda.model.settings import Settings
from delenda.stores.base import Store, StoreContext

ENTRY_POINTS = "delenda.stores"


@dataclass(frozen=True)
class Configuration:
    """One reading of the file. The ledger is not among its stores."""

    config: Config
    stores: Mapping[str, Store[Any]]
    base_dir: Path
    exists: bool

    @cached_property
    def mappings(self) -> dict[str, Owners]:
        return {
            f"{store.name}/{name}": owners
            for store in self.stores.values()
            for name, owners in store.mappings().items()
        }

    @cached_property
    def digests(self) -> dict[str, str]:
        """Changes when a store's section does. It hashes secrets, so key it before storing it."""
        return {
            name: hashlib.sha256(json.dumps(raw, sort_keys=True, default=str).encode()).hexdigest()
            for name, raw in self.config.stores.items()
        }

    @cached_property
    def any_tenant(self) -> bool:
        return any(owners.any_tenant for owners in self.mappings.values())

    def kind(self, name: str) -> str:
        return str(self.config.stores[name]["kind"])

    def check_target(self, target: Target) -> None:
        check_target(target, self.mappings)
        for store in self.stores.values():
            try:
                store.validate(target)
            except TargetRefused as refusal:
                raise TargetRefused(f"the store {store.name} refuses this: {refusal}") from None

    async def close(self) -> None:
        await asyncio.gather(*(s.close() for s in self.stores.values()), return_exceptions=True)


def load(data: bytes | None, base_dir: Path) -> Configuration:
    config = parse_config(data or b"")
    stores: dict[str, Store[Any]] = {}
    for name, section in config.stores.items():
        stores[name] = build_store(name, section, StoreContext(base_dir, stores))
    for store in stores.values():
        for other in store.follows():
            if other not in stores or stores[other].follows():
                raise ConfigError(f"stores.{store.name} cannot read from the store {other!r}")
    configuration = Configuration(config, stores, base_dir, exists=data is not None)
    check_tenancy(configuration.mappings)
    return configuration


def build_store(name: str, section: Mapping[str, Any], context: StoreContext) -> Store[Any]:
    kinds = {point.name: point for point in entry_points(group=ENTRY_POINTS)}
    kind = section.get("kind")
    if not isinstance(kind, str) or kind not in kinds:
        raise ConfigError(f"stores.{name}.kind must be one of {', '.join(sorted(kinds))}")
    store_class = _import(kinds[kind])
    try:
        settings = store_class.Settings.model_validate(
            {key: value for key, value in section.items() if key != "kind"}
        )
    except ValidationError as error:
        raise ConfigError(describe(error, "stores", name)) from None
    return store_class(name, settings, context)


def _import(point: EntryPoint) -> type[Store[Any]]:
    try:
        store_class: type[Store[Any]] = point.load()
    except ModuleNotFoundError as error:
        ours = point.module.startswith("delenda.")
        remedy = f"install Delenda with its [{point.name}] extra" if ours else "install it"
        raise ConfigError(f"a {point.name} store needs {error.name}; {remedy}") from None
    return store_class


class Registry:
    """Follows the configuration file, so that a correction needs no restart."""

    def __init__(self, settings: Settings) -> None:
        self._path = settings.config_path
        self._required = settings.config_required
        self._data: bytes | None = None
        self._readings: list[Configuration] = []

    def current(self) -> Configuration:
        data = read_config(self._path) if self._required or self._path.exists() else None
        if not self._readings or data != self._data:
            try:
                self._readings.append(load(data, self._path.parent))
            except ConfigError as error:
                raise ConfigError(f"{self._path.name}: {error}") from None
            self._data = data
            # A file that vanishes is a fault, not a wish to delete from the ledger alone.
            self._required = self._required or data is not None
        return self._readings[-1]

    async def aclose(self) -> None:
        # Earlier readings stay open until now, since a purge may still be using them.
        await asyncio.gather(*(reading.close() for reading in self._readings))
