"""What `setup` asks of a store whose fences are named after its mappings, or after the store.

Editing such a mapping, or renaming the store, would leave earlier requests' fences and notes under
names that nothing looks for any more. `engine.carry_over` moves them, with the store's help.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable
from uuid import UUID

from delenda.stores.base import Job

Layout = dict[str, Any]
"""How a store names its fences and notes. It is kept as JSON, and holds nobody's data."""


@dataclass(frozen=True)
class NoteChange:
    """Notes whose name has changed with a mapping."""

    old: str
    new: str | None
    """None if they cannot be carried over; or, without a doubt, if nothing needs them any more."""
    doubt: str | None = None
    """What changed, if the notes might now mean someone else."""
    subjects: tuple[str, ...] = ()
    """What the notes led to, if that is known."""


def carried(name: str) -> str:
    """Name the note which says that those of this name live on under another, or are not needed."""
    return f"carried {name}"


def dropped(name: str) -> str:
    """Name the note which says that those of this name were given up. It lists their subjects."""
    return f"dropped {name}"


class Carrier(Protocol):
    async def layout(self) -> Layout: ...

    def has_outgrown(self, earlier: Layout) -> bool:
        """Say whether the mappings now name some notes differently. No I/O."""

    async def changes(self, earlier: Layout, store: str) -> list[NoteChange]:
        """Compare the notes' names with those of the last setup, which knew it as `store`."""

    async def prepare(self) -> bool:
        """Make ready for `refence`, and say whether an earlier release's fences need it."""

    async def refence(self, jobs: Sequence[Job], noted: Mapping[UUID, Collection[str]]) -> None:
        """Raise, under their present names, the fences of those jobs that have any standing."""

    async def was_called(self, name: str, jobs: Sequence[Job]) -> bool:
        """Say whether a store of that name was here: it left guards, or these jobs' fences."""

    async def take_over(self, name: str, jobs: Sequence[Job]) -> None:
        """Make these jobs' fences and counts under that name this store's."""

    async def remove_guards_of(self, name: str) -> None: ...


@runtime_checkable
class _Carries(Protocol):
    def carrier(self) -> Carrier: ...


def carrier_of(store: object) -> Carrier | None:
    return store.carrier() if isinstance(store, _Carries) else None
