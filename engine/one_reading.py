"""Giving one operation one reading of the configuration file.

The file may be replaced at any moment. An operation that read it twice could be allowed by one
version and carried out under another.
"""

from __future__ import annotations

from copy import copy

from delenda.engine.runtime import Runtime
from delenda.model.errors import ConfigError
from delenda.stores.registry import LoadedConfig, Registry


def with_one_reading(runtime: Runtime) -> Runtime:
    """The same connections, with a registry that reads the file when first asked, and no more.

    An operation that never asks works while the file is broken.
    """
    pinned = copy(runtime)
    pinned.registry = _ReadOnce(runtime.registry)
    return pinned


class _ReadOnce(Registry):
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._reading: LoadedConfig | ConfigError | None = None

    def current(self) -> LoadedConfig:
        if self._reading is None:
            try:
                self._reading = self._registry.current()
            except ConfigError as error:
                self._reading = error
        if isinstance(self._reading, ConfigError):
            raise self._reading
        return self._reading
