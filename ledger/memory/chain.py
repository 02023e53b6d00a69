"""The tombstone chain, and the reads that say why a scope is empty."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

import asyncpg

from delenda.ledger.database import Connection
from delenda.ledger.keys import sign
from delenda.ledger.memory import records
from delenda.ledger.memory.place import Place
from delenda.ledger.sql import queries
from delenda.model.errors import TombstoneChainIncomplete
from delenda.model.memory import RecordState, ScopeRead, ScopeState, Tombstone, TombstoneReceipt

SQL = queries(__file__)

RECEIPT_TYPE = "delenda-tombstones+jwt"

_RECONCILE = (
    "do not derive the records again yet: restore the ledger and run `delenda replay`, or settle "
    "from your own log what was forgotten and read again without expected_epoch"
)


async def read_scope(
    connection: Connection,
    place: Place,
    fingerprint: str,
    expected_epoch: int | None,
    *,
    state: RecordState,
    cursor: int,
    limit: int,
) -> ScopeRead:
    """Needs a transaction of its own, whose one snapshot makes the parts of the answer agree."""
    await connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    head = await connection.fetchrow(SQL["head"], place.path)
    rows: list[asyncpg.Record] = []
    receipt = None
    if head and head["live"]:
        scope_state = ScopeState.LIVE
        rows = await connection.fetch(SQL["page"], head["id"], state, cursor, limit + 1)
    elif head and (head["forgotten"] or head["linked"]):
        scope_state = ScopeState.TOMBSTONE_ONLY
        if expected_epoch is not None:
            await _account_for(connection, head, expected_epoch)
            claims = {
                "scope_fingerprint": fingerprint,
                "through_epoch": expected_epoch,
                "tombstone_count": head["forgotten"],
                "chain_head": head["chain_head"].hex(),
            }
            jws = sign(claims, place.ledger.keys.signer(), RECEIPT_TYPE)
            receipt = TombstoneReceipt.model_validate({**claims, "jws": jws})
    else:
        scope_state = ScopeState.NEVER_POPULATED
    return ScopeRead(
        records=[records.decode(place, row) for row in rows[:limit]],
        scope_state=scope_state,
        tombstone_count=head["forgotten"] if head else 0,
        tombstone_receipt=receipt,
        epoch=head["epoch"] if head else 1,
        next_cursor=rows[limit - 1]["number"] if len(rows) > limit else None,
    )


async def tombstones(
    connection: Connection, place: Place, after: int, limit: int | None
) -> list[Tombstone]:
    links = await connection.fetch(SQL["links"], place.path, after, limit)
    page = list(islice(_expand(links, after), limit))
    if not page:
        return []
    numbers = [number for _, number, _ in page]
    named = {
        number: (str(record_id), epoch)
        for number, record_id, epoch in await connection.fetch(
            SQL["named"], links[0]["scope"], numbers
        )
    }
    return [
        Tombstone(
            position=position,
            record_id=named[number][0] if number in named else None,
            epoch=named[number][1] if number in named else None,
            reason_code=link["reason_code"],
            forgotten_at=link["at"],
            link_hash=link["hash"].hex(),
        )
        for position, number, link in page
    ]


def _expand(
    links: Sequence[asyncpg.Record], after: int
) -> Iterator[tuple[int, int, asyncpg.Record]]:
    """Each tombstone past `after`: its position, its record's number and its link."""
    for link in links:
        runs = [range(run.lower, run.upper) for run in link["numbers"]]
        position = link["total"] - sum(map(len, runs))
        for run in runs:
            for number in run[max(after - position, 0) :]:
                yield position + number - run.start + 1, number, link
            position += len(run)


async def _account_for(connection: Connection, head: asyncpg.Record, epoch: int) -> None:
    last_write = (
        head["written"]
        if epoch == head["epoch"]
        else await connection.fetchval(SQL["last_write"], head["id"], epoch)
    )
    if last_write is None:
        problem = f"this scope is in epoch {head['epoch']}, and has no record of epoch {epoch}"
    else:
        ((whole, covered),) = await connection.fetch(
            SQL["verify"], head["id"], head["forgotten"], head["chain_head"], last_write
        )
        if whole and covered:
            if await connection.fetchval(SQL["keeps_text"], head["id"], epoch):
                raise TombstoneChainIncomplete(
                    f"a source that was ingested through epoch {epoch} has not been forgotten; "
                    "wait for its job, or forget it with forget_epochs"
                )
            return
        problem = (
            f"a write through epoch {epoch} is gone without a tombstone"
            if whole
            else "a link of this scope's tombstone chain is missing or was altered"
        )
    raise TombstoneChainIncomplete(f"{problem}; {_RECONCILE}")
