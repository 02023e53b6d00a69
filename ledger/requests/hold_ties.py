"""Which holds cover which requests, so that an operator can see what a release would start."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import asyncpg

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import holds
from delenda.ledger.requests.actions import Operator
from delenda.ledger.requests.search import Clue
from delenda.model.status import Hold

SQL = queries(__file__)


async def in_force(operator: Operator, *, any_tenant: bool) -> list[Hold]:
    """The holds in force, each with the open requests that it covers."""
    found = await holds.in_force(operator)
    if not found:
        return []
    ties = defaultdict(list)
    for row in await _fetch(operator.ledger, "open_ties", any_tenant, operator.within):
        ties[str(row["hold"])].append(row)
    return [_tied(hold, ties[hold.hold_id]) for hold in found]


async def over(
    operator: Operator, path: str, identifier_keys: Sequence[str], *, any_tenant: bool
) -> list[Hold]:
    """Those of the holds in force that cover a request with this path and these identifiers."""
    rows = await covering(operator.ledger, path, identifier_keys, any_tenant=any_tenant)
    ids = {str(row["id"]) for row in rows if row["released_at"] is None}
    found = await in_force(operator, any_tenant=any_tenant) if ids else []
    return [hold for hold in found if hold.hold_id in ids]


async def covering(
    ledger: Ledger, path: str, identifier_keys: Sequence[str], *, any_tenant: bool
) -> list[asyncpg.Record]:
    """The holds of every tenant that cover such a request, or did until their release."""
    return await _fetch(ledger, "covering", any_tenant, path, identifier_keys)


async def fitting(ledger: Ledger, clue: Clue) -> set[str]:
    """The IDs of the holds on the person whom the clue names."""
    rows = await _fetch(ledger, "fitting", clue.user_keys, clue.identifier_keys)
    return {str(row["id"]) for row in rows}


def as_in(tied: Sequence[Hold], hold: Hold) -> Hold:
    """A hold that was just placed or released, with the requests that it keeps in that list."""
    same = next((other for other in tied if other.hold_id == hold.hold_id), hold)
    return hold.model_copy(update={"keeps": same.keeps, "release_starts": same.release_starts})


async def _fetch(ledger: Ledger, query: str, *arguments: object) -> list[asyncpg.Record]:
    async with ledger.database.connection() as connection:
        return await connection.fetch(SQL[query].replace("{covers}", SQL["covers"]), *arguments)


def _tied(hold: Hold, ties: Sequence[asyncpg.Record]) -> Hold:
    kept = [tie for tie in ties if not tie["too_late"]]
    return hold.model_copy(
        update={
            "too_late": [tie["operation_id"] for tie in ties if tie["too_late"]],
            "keeps": [tie["operation_id"] for tie in kept],
            "release_starts": [tie["operation_id"] for tie in kept if tie["alone"]],
        }
    )
