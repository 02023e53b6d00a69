"""From the configuration file to stores, as the file now is."""

from __future__ import annotations

import asyncio
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from delenda.model.config_file import ConfigFile, parse_config, read_config
from delenda.model.environment import Environment
from delenda.model.errors import ConfigError, TargetRefused, describe
from delenda.model.owners import Owners, check_target, check_tenancy
from delenda.model.target import Target, names_tenant
from delenda.stores.base import Store, StoreContext, require_expressible
from delenda.stores.kit.directory import Directory
from delenda.stores.kit.guard_claims import recall_claims

ENTRY_POINTS = "delenda.stores"


@dataclass(frozen=True)
class LoadedConfig:
    """One reading of the file. The ledger is not among its stores."""

    config: ConfigFile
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
            name: self._digest(name, json.dumps(raw, sort_keys=True, default=str))
            for name, raw in self.config.stores.items()
        }

    @cached_property
    def rules_and_addresses(self) -> dict[str, tuple[str, str]]:
        """By store, `Store.rules` and `Store.address`. Key them before storing them."""
        return {
            name: (self._digest(name, store.rules()), store.address())
            for name, store in self.stores.items()
        }

    @cached_property
    def any_tenant(self) -> bool:
        return any(owners.any_tenant for owners in self.mappings.values())

    @cached_property
    def identifiers_in_any_tenant(self) -> set[str]:
        """The identifiers that some mapping matches whatever the tenant."""
        return {name for o in self.mappings.values() if o.any_tenant for name in o.identifiers}

    @cached_property
    def directory(self) -> Directory | None:
        person = self.config.person
        return self.stores[person.store].directory() if person else None

    def widen(self, target: Target) -> Target:
        """Where accounts have no tenant, a person named without one is meant in every tenant."""
        unnamed = target.is_person and not names_tenant(target)
        if unnamed and self.directory and self.directory.any_tenant:
            return replace(target, every_tenant=True)
        return target

    def kind(self, name: str) -> str:
        return str(self.config.stores[name]["kind"])

    def check_target(self, target: Target) -> None:
        declared = self.config.person.identifiers if self.config.person else {}
        if target.kind == "identifier" and any(i.name not in declared for i in target.identifiers):
            known = f"it has {', '.join(declared)}" if declared else "see docs/people.md"
            raise TargetRefused(f"[person] declares no identifier of that name; {known}")
        check_target(target, self.mappings)
        for store in self.stores.values():
            try:
                require_expressible(store, target)
            except TargetRefused as refusal:
                raise TargetRefused(f"the store {store.name} refuses this: {refusal}") from None

    async def close(self) -> None:
        await asyncio.gather(*(s.close() for s in self.stores.values()), return_exceptions=True)

    def _digest(self, store: str, text: str) -> str:
        """`[person]` counts as part of its store's section."""
        person = self.config.person
        text += person.model_dump_json() if person and person.store == store else ""
        return hashlib.sha256(text.encode()).hexdigest()


def load(data: bytes | None, base_dir: Path) -> LoadedConfig:
    config = parse_config(data or b"")
    stores: dict[str, Store[Any]] = {}
    for name, section in config.stores.items():
        stores[name] = build_store(name, section, StoreContext(base_dir, stores, config.person))
    for store in stores.values():
        for other in store.follows():
            if other not in stores or stores[other].follows():
                raise ConfigError(f"stores.{store.name} cannot read from the store {other!r}")
    configuration = LoadedConfig(config, stores, base_dir, exists=data is not None)
    check_tenancy(configuration.mappings)
    _check_person(configuration)
    return configuration


def _check_person(configuration: LoadedConfig) -> None:
    """Refuse a `[person]` with no store, and a mapping by an identifier that it lacks."""
    person = configuration.config.person
    if person and person.store not in configuration.stores:
        raise ConfigError(f"person.store names {person.store!r}, which is not a configured store")
    if person and configuration.directory is None:
        raise ConfigError(f"person.store: {person.store} has no tables; name a postgres store")
    for name, owners in configuration.mappings.items():
        if unknown := sorted(owners.identifiers.difference(person.identifiers if person else ())):
            raise ConfigError(
                f"{name} goes by {unknown[0]}, which is not tenant, user, thread or "
                "source, nor an identifier of [person]; correct it, or declare it there"
            )


def build_store(name: str, section: Mapping[str, Any], context: StoreContext) -> Store[Any]:
    kind = section.get("kind")
    if str(kind) not in _kinds():
        _kinds.cache_clear()  # Its package may have been installed since.
    kinds = _kinds()
    if not isinstance(kind, str) or kind not in kinds:
        raise ConfigError(f"stores.{name}.kind must be one of {', '.join(sorted(kinds))}")
    store_class = _import(kinds[kind])
    try:
        settings = store_class.Settings.model_validate(
            {key: value for key, value in section.items() if key != "kind"}
        )
    except ValidationError as error:
        raise ConfigError(describe(error, "stores", name)) from None
    return _with_recall(store_class(name, settings, context))


@cache
def _kinds() -> dict[str, EntryPoint]:
    """Finding these reads the metadata of every installed package."""
    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def _with_recall(store: Store[Any]) -> Store[Any]:
    """Give `recall` to a plug-in that defines `guarded_database`, which it replaced."""
    if database := store.guarded_database():
        store.remembers_requests = True
        store.recall = partial(recall_claims, database, store.name)  # type: ignore[method-assign]
    return store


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

    def __init__(self, environment: Environment) -> None:
        self._path = environment.config_path
        self._required = environment.config_required
        self._data: bytes | None = None
        self._readings: list[LoadedConfig] = []

    def current(self) -> LoadedConfig:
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
