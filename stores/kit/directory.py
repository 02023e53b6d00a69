"""The people's table, as the engine asks it: who has an identifier, and which a person has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from delenda.model.person import Identifier
from delenda.model.target import Target


class Account(NamedTuple):
    tenant: str | None
    """None where the people's table has no tenant."""
    user: str

    def is_in_tenant_of(self, target: Target) -> bool:
        return self.tenant in (None, target.tenant)


class Directory(Protocol):
    """What the store that `[person]` names must offer."""

    @property
    def any_tenant(self) -> bool:
        """Whether an account belongs to no one tenant, although other data does."""

    async def identifiers(self, users: Sequence[Target]) -> list[set[Identifier] | None]:
        """Each user's identifiers, less the blank ones; or None if there is no such account."""

    async def accounts(self, identifiers: Sequence[Identifier]) -> list[set[Account]]:
        """The accounts, in any tenant, that have each identifier."""
