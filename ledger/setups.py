"""What `delenda setup` has been run with, so that a worker with an older file can be told.

Such a worker would sign for less than is now asked, or for a database that is no longer in use.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from delenda.database.pool import Connection
from delenda.ledger.ledger import Ledger


@dataclass(frozen=True)
class SetupHistory:
    """One store's setups. Every value but the layout is a digest."""

    rules: list[str] = field(default_factory=list)
    """The latest last."""
    places: dict[str, str] = field(default_factory=dict)
    """For each address, the place that it led to."""
    place: str = ""
    """The place of the latest setup."""
    layout: dict[str, Any] = field(default_factory=dict)
    """How the store named its fences and notes at the latest setup."""

    def then(self, rules: str, address: str, place: str, layout: dict[str, Any]) -> SetupHistory:
        earlier = [other for other in self.rules if other != rules]
        return SetupHistory([*earlier, rules], {**self.places, address: place}, place, layout)

    def outdates(self, rules: str, address: str) -> bool:
        """Whether a later setup replaced these rules, or the store has moved away from there.

        Once a store has moved, an address that no setup has tried may lead to the old place.
        """
        moved = len(set(self.places.values())) > 1
        return rules in self.rules[:-1] or (moved and self.places.get(address) != self.place)


async def record_setup(
    ledger: Ledger, stores: Mapping[str, tuple[str, str, str, dict[str, Any]]]
) -> None:
    """Note the stores that were set up, each with its rules, address, place and layout."""
    async with ledger.database.transaction() as connection:
        known = await connection.fetchval("SELECT rules FROM delenda.installation FOR UPDATE")
        for name, digests in stores.items():
            known[name] = asdict(SetupHistory(**known.get(name, {})).then(*digests))
        await connection.execute(
            "UPDATE delenda.installation SET stores = $1, rules = $2", list(stores), known
        )


async def setup_histories(connection: Connection) -> dict[str, SetupHistory]:
    """The history of each store of the last setup."""
    (row,) = await connection.fetch("SELECT stores, rules FROM delenda.installation")
    return {name: SetupHistory(**row["rules"].get(name, {})) for name in row["stores"]}


async def recorded_stores(ledger: Ledger) -> list[str]:
    async with ledger.database.connection() as connection:
        return list(await setup_histories(connection))
