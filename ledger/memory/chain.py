"""Reads that tell "forgotten" from "never known", and the tombstone chain that proves which.

A scope numbers its records from 1. Forgetting appends a link to the scope's hash chain: the ranges
of numbers that went, the running total, and a hash of those with the previous link's. One link thus
stands for any number of tombstones.

An agent that finds a scope empty might derive its records again. So given `expected_epoch`,
`read_scope` signs a receipt only if the chain is whole and covers every write through that epoch. A
record that vanished without a tombstone raises TombstoneChainIncomplete.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import asyncpg

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.keys import sign
from delenda.ledger.memory import records
from delenda.ledger.memory.pinned_scope import PinnedScope
from delenda.ledger.requests.receipts import verified_payload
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
    place: PinnedScope,
    fingerprint: str,
    expected_epoch: int | None,
    *,
    state: RecordState,
    cursor: int,
    limit: int,
) -> ScopeRead:
    """Return a page of a scope's records, and whether it is live, forgotten or never populated.

    Call it first in a transaction of its own: one snapshot makes the parts of the answer agree.
    """
    await connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    head = await connection.fetchrow(SQL["head"], place.path)
    rows: list[asyncpg.Record] = []
    receipt = None
    if head and head["live"]:
        scope_state = ScopeState.LIVE
        if expected_epoch is not None and not cursor:
            await _require_none_lost(connection, head, expected_epoch)
        rows = await connection.fetch(SQL["page"], head["id"], state, cursor, limit + 1)
    elif head and (head["written"] or head["linked"]):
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


def verify_tombstone_receipt(receipt: str, jwks: Mapping[str, Any]) -> TombstoneReceipt:
    """Check a tombstone receipt's `jws` against the public keys, offline. Returns what it says."""
    claims = json.loads(verified_payload(receipt, jwks, RECEIPT_TYPE))
    return TombstoneReceipt.model_validate({**claims, "jws": receipt.strip()})


async def tombstones(
    connection: Connection, place: PinnedScope, after: int, limit: int | None
) -> list[Tombstone]:
    """Return the scope's tombstones past the position `after`, one for each forgotten record."""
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
    """Yield each tombstone past `after`: its position, its record's number and its link."""
    for link in links:
        runs = [range(run.lower, run.upper) for run in link["numbers"]]
        position = link["total"] - sum(map(len, runs))
        for run in runs:
            for number in run[max(after - position, 0) :]:
                yield position + number - run.start + 1, number, link
            position += len(run)


async def _account_for(connection: Connection, head: asyncpg.Record, epoch: int) -> None:
    """Raise TombstoneChainIncomplete unless all that was written through `epoch` is forgotten.

    The links must hash to the scope's head and cover each record's number, and no ingested source
    may remain, since its job could write the records again.
    """
    last_write = await _last_write(connection, head, epoch)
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
            if whole or not (head["forgotten"] or head["linked"])
            else "a link of this scope's tombstone chain is missing or was altered"
        )
    raise TombstoneChainIncomplete(f"{problem}; {_RECONCILE}")


async def _require_none_lost(connection: Connection, head: asyncpg.Record, epoch: int) -> None:
    """Raise TombstoneChainIncomplete unless each write through `epoch` is there or forgotten."""
    last_write = await _last_write(connection, head, epoch)
    if (
        last_write
        and await connection.fetchval(SQL["accounted"], head["id"], last_write) < last_write
    ):
        raise TombstoneChainIncomplete(
            f"a write through epoch {epoch} is gone without a tombstone; {_RECONCILE}"
        )


async def _last_write(connection: Connection, head: asyncpg.Record, epoch: int) -> int | None:
    if epoch == head["epoch"]:
        return int(head["written"])
    closed: int | None = await connection.fetchval(SQL["last_write"], head["id"], epoch)
    return closed
