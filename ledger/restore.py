"""Telling a restored ledger what it has forgotten. Where the two differ, the journal is right."""

from __future__ import annotations

from collections.abc import Sequence
from uuid import UUID

from joserfc import jws

from delenda.ledger import api_keys, completion, holds, journal, requests
from delenda.ledger.database import Connection
from delenda.ledger.handle import Ledger
from delenda.ledger.journal import Journal
from delenda.ledger.receipts import ReceiptRegistry
from delenda.ledger.request import NewEvent, Request
from delenda.ledger.sql import queries
from delenda.model.journal import Entry
from delenda.model.progress import StoreProgress
from delenda.model.receipt import Receipt

SQL = queries(__file__)


async def restore(ledger: Ledger, source: Journal) -> int:
    """Apply, in one commit, the entries that the ledger lacks; return how many there were."""
    last, applied = await source.verify(), 0
    async with ledger.database.transaction() as connection:
        (head,) = await connection.fetch(journal.SQL["lock_head"])
        for number in range(head["number"] + 1, last + 1):
            segment, digest = await source.read(number)
            for entry in await journal.unknown(connection, segment):
                await _apply(ledger, connection, entry)
                applied += 1
            await journal.adopt(connection, number, segment, digest)
    return applied


async def drop_notes(connection: Connection, stores: Sequence[tuple[UUID, str]]) -> None:
    """A store that went back to before a fence may hand the noted parent keys to someone else."""
    await connection.execute(
        SQL["drop_notes"], [id for id, _ in stores], [name for _, name in stores]
    )


async def _apply(ledger: Ledger, connection: Connection, entry: Entry) -> None:
    subjects: tuple[UUID | None, UUID | None] = (entry.subject, None)
    if entry.kind == "hold_placed":
        subjects = (None, entry.subject)
        await connection.execute(SQL["insert_hold"], entry.facts)
    elif entry.kind == "hold_released":
        subjects = (None, entry.subject)
        await connection.execute(SQL["release_hold"], entry.subject, entry.at)
    elif entry.kind == "accepted":
        await _accept(ledger, connection, entry)
    else:
        request = await _locked(connection, entry.subject)
        await _advance(connection, request, entry)
        clear_troubles(request)
        await requests.save(connection, ledger.keys, [request])
    await connection.execute(
        SQL["record_event"],
        *subjects,
        entry.kind,
        entry.run,
        entry.at,
        entry.actor,
        entry.sealed_note,
    )


def clear_troubles(request: Request) -> None:
    """Whatever stopped it may be gone, such as the ledger's being behind."""
    for store in request.stores.values():
        store.trouble = None


async def _accept(ledger: Ledger, connection: Connection, entry: Entry) -> None:
    assert entry.facts is not None
    later_id = await connection.fetchval(
        SQL["step_aside"], entry.facts["operation_id"], entry.subject
    )
    await connection.execute(SQL["insert_request"], entry.facts)
    if later_id:
        first, later = await _locked(connection, entry.subject), await _locked(connection, later_id)
        if later.command == first.command and not later.purge_started_at:
            later.state, later.blocked, later.lifting = "cancelled", None, True
            clear_troubles(later)
            later.events.append(NewEvent("cancelled", note="a repeat of a restored request"))
            await requests.save(connection, ledger.keys, [later])


async def _advance(connection: Connection, request: Request, entry: Entry) -> None:
    # No fence is lifted from here: replay first asks each store whether it has been purged.
    if entry.kind == "cancelled":
        request.state, request.blocked, request.purge_started_at = "cancelled", None, None
    elif entry.kind == "reopened":
        request.reopened_at, request.lifting = entry.at, False
        if request.is_open:  # a recheck, begun in ignorance of the reopen
            request.state, request.blocked = "completed", None
    elif entry.kind == "purge_started" and entry.run == 1:
        await connection.execute(SQL["overrule_cancel"], request.id)
        request.lifting = False
        # A hold in force here was placed since the restore, and was not told that it came too late.
        if not await holds.held(connection, [request.path], any_tenant=True):
            request.purge_started_at = entry.at
        if request.completed_at is None:
            request.resume()
    elif entry.kind == "completed":
        assert entry.facts is not None
        await _complete(connection, request, entry.facts["jws"])


async def _complete(connection: Connection, request: Request, signed: str) -> None:
    payload = jws.extract_compact(signed.encode(), registry=ReceiptRegistry()).payload
    receipt = Receipt.model_validate_json(payload)
    await connection.execute(SQL["insert_receipt"], request.id, receipt.number, signed)
    advancing = await completion.advance(connection, [request])
    await api_keys.revoke_deleted_tenants(connection, advancing)
    if receipt.reopened:  # its own entry may have been the first of a segment never written
        request.reopened_at = request.reopened_at or receipt.steps.completed_at
    if receipt.number == 1:
        request.completed_at, request.outcome = receipt.steps.completed_at, receipt.outcome
        request.next_generation = receipt.generation
    request.state, request.blocked = "completed", None
    request.run, request.cause = receipt.number, receipt.cause
    request.fenced_at, request.drained_at = receipt.steps.fenced_at, receipt.steps.drained_at
    request.purge_started_at = receipt.steps.purge_started_at
    request.purged_at = receipt.steps.purged_at
    earlier = request.stores
    request.stores = {
        store.name: StoreProgress(
            stage=store.state,
            round=max(store.rounds, earlier.get(store.name, StoreProgress()).round),
            kind=store.kind,
            fence=store.fence,
            evidence=store.evidence,
            deleted=store.counts,
            remaining=store.remaining,
            completed_at=store.completed_at,
            acknowledged=store.acknowledged,
            waived=store.waived,
            waived_mappings=store.waived_mappings,
        )
        for store in receipt.stores
    }


async def _locked(connection: Connection, request_id: UUID) -> Request:
    (request,) = await requests.select(connection, "WHERE id = $1 FOR NO KEY UPDATE", request_id)
    return request
