"""What a store offers another whose rows name its objects by key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from delenda.stores.base import Job


@runtime_checkable
class NamedObjects(Protocol):
    """A key is exact, never a prefix. The caller answers for whose it is."""

    async def delete_named(self, keys: Sequence[str], job: Job) -> int:
        """Delete all that is kept under these keys, and return how many of them had anything."""

    async def count_named(self, keys: Sequence[str]) -> int:
        """Count afresh the keys that have anything. With none, it shows that the store answers."""
