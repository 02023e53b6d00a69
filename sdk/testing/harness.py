"""What the conformance suite needs from the author of a store."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager
from typing import Any

from delenda.model.target import MemoryScope, Target
from delenda.stores.base import Store


class StoreHarness(ABC):
    """A store over an empty backend, and a way into that backend that does not use the store."""

    store: Store[Any]

    page_size: int = 100
    """How many items the store handles at a time. The suite writes more than twice as many."""

    deletes_at_once: bool = False
    """One call deletes everything, so `job.confirm` cannot be awaited again between pages."""

    @abstractmethod
    async def write(self, scope: MemoryScope, n: int) -> None:
        """Add n items at exactly this scope, as the host would."""

    @abstractmethod
    async def count(self, scope: MemoryScope) -> int:
        """How many of the items written at exactly this scope still exist.

        Do not share the store's filter: remember what was written, or read all and compare here.
        """

    @abstractmethod
    def outage(self) -> AbstractAsyncContextManager[object]:
        """Inside this context the store cannot reach its backend. The items outlast it."""

    @property
    def fields(self) -> Collection[str]:
        """Which of `tenant`, `user` and `thread` the backend records.

        Without `tenant`, the suite uses only the tenant `default`. Without `thread`, it writes to
        no thread.
        """
        mapped = {field for owners in self.store.mappings().values() for field in owners.fields}
        return mapped or {"tenant", "user", "thread"}

    def may_refuse(self, target: Target) -> bool:
        """Whether the store may answer this look-alike with TargetRefused or StoreBlocked."""
        return False

    def can_hold(self, scope: MemoryScope) -> bool:
        """False for a look-alike that the backend, or the store's stated terms, rule out."""
        return True
