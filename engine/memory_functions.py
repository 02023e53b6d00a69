"""The functions that the configuration names for extracting and embedding memory."""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from delenda.model.errors import ConfigError
from delenda.stores.registry import LoadedConfig, Registry

Function = Callable[..., Any]

_LOCAL_MODEL = "delenda.ledger.memory.embeddings:embed"


def extractor(configuration: LoadedConfig) -> Function | None:
    return _resolve("ingest.extract", configuration.config.ingest.extract, configuration)


def ingest_embedder(configuration: LoadedConfig) -> Function | None:
    own = _resolve("ingest.embed", configuration.config.ingest.embed, configuration)
    return own or _resolve("memory.embed", configuration.config.memory.embed, configuration)


def writer_embedder(registry: Registry) -> Function | None:
    """What embeds a writer's records and queries. It imports its function when first called."""
    with suppress(ConfigError):  # a broken file must not stop the host's writes
        configuration = registry.current()
        if name := configuration.config.memory.embed:
            return lambda texts: _import("memory.embed", name, configuration)(texts)
    return None


def _resolve(key: str, name: str | None, configuration: LoadedConfig) -> Function | None:
    return None if name is None else _import(key, name, configuration)


def _import(key: str, name: str, configuration: LoadedConfig) -> Function:
    """The host's module may lie beside the configuration file."""
    if name == "local":
        name, remedy = _LOCAL_MODEL, "install Delenda with its [embeddings] extra"
    else:
        remedy = "give module:function"
        if str(configuration.base_dir) not in sys.path:
            sys.path.append(str(configuration.base_dir))
    with suppress(ImportError, AttributeError, ValueError):
        function: object = pkgutil.resolve_name(name)
        if callable(function):
            return function
    raise ConfigError(f"{key} names no function that can be imported; {remedy}")
