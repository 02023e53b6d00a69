"""Telling a restored ledger what it has forgotten. Where the two differ, the journal is right."""

from __future__ import annotations

from collections.abc import Sequence
from uuid import UUID

from joserfc import jws

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger import api_keys
from delenda.ledger.journal import segments
from delenda.ledger.journal.segments import Journal
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import completion, holds, repository
from delenda.ledger.requests.receipts import ReceiptRegistry
from delenda.model.journal import ALL_PURGES, JournalEntry
from delenda.model.receipt import Receipt
from delenda.model.request import Request

SQL = queries(__file__)


async def restore(ledger: Ledger, source: Journal) -> int:
    """Apply, in one commit, the entries that the ledger lacks; return how many there were."""
    last, applied = await source.verify(), 0
    async with ledger.database.transaction() as connection:
        (head,) = await connection.fetch(segments.SQL["lock_head"])
        numbers = range(head["number"] + 1, last + 1)
        await _lock_subjects(connection, source, numbers)
        for number in numbers:
            segment, digest = await source.read(number)
            for entry in await segments.unknown(connection, segment):
                await _apply(ledger, connection, entry)
                applied += 1
            await segments.adopt(connection, number, segment, digest)
    return applied


async def drop_notes(connection: Connection, stores: Sequence[tuple[UUID, str]]) -> None:
    """A store that went back to before a fence may hand the noted parent keys to someone else."""
    await connection.execute(
        SQL["drop_notes"], [id for id, _ in stores], [name for _, name in stores]
    )


async def _lock_subjects(connection: Connection, source: Journal, numbers: range) -> None:
    """Lock what these segments change, as operators do: holds, then requests, each by ID.

    Locking in the journal's order would deadlock with them.
    """
    subjects: set[UUID] = set()
    operation_ids: list[str] = []
    for number in numbers:
        for entry in (await source.read(number))[0].entries:
            subjects.add(entry.subject)
            if entry.kind == "accepted" and entry.facts:
                operation_ids.append(entry.facts["operation_id"])
    await connection.execute(SQL["lock_holds"], subjects)
    await connection.execute(SQL["lock_requests"], subjects, operation_ids)


async def _apply(ledger: Ledger, connection: Connection, entry: JournalEntry) -> None:
    subjects: tuple[UUID | None, UUID | None] = (entry.subject, None)
    if entry.subject == ALL_PURGES:
        subjects = (None, None)
    elif entry.kind == "hold_placed":
        subjects = (None, entry.subject)
        await connection.execute(SQL["insert_hold"], entry.facts)
    elif entry.kind == "hold_released":
        subjects = (None, entry.subject)
        await connection.execute(SQL["release_hold"], entry.subject, entry.at)
    elif entry.kind == "accepted":
        await _accept(ledger, connection, entry)
    else:
        request = await _locked(connection, entry.subject)
        hashes = (entry.facts or {}).get("identifier_keys", ())
        request.identifier_keys = sorted({*request.identifier_keys, *hashes})
        await _advance(connection, request, entry)
        request.clear_troubles()  # such as the ledger's being behind
        await repository.save(connection, ledger.keys, [request])
    await connection.execute(
        SQL["record_event"],
        *subjects,
        entry.kind,
        entry.run,
        entry.at,
        entry.actor,
        entry.sealed_note,
    )


async def _accept(ledger: Ledger, connection: Connection, entry: JournalEntry) -> None:
    assert entry.facts is not None
    later_id = await connection.fetchval(
        SQL["step_aside"], entry.facts["operation_id"], entry.subject
    )
    await connection.execute(SQL["insert_request"], entry.facts)
    if later_id:
        first, later = await _locked(connection, entry.subject), await _locked(connection, later_id)
        if later.command == first.command and later.may_cancel:
            later.cancel(by=None, note="a repeat of a restored request")
            await repository.save(connection, ledger.keys, [later])


async def _advance(connection: Connection, request: Request, entry: JournalEntry) -> None:
    if entry.kind == "cancelled":
        request.restore_cancel()
    elif entry.kind == "reopened":
        request.restore_reopen(entry.at)
    elif entry.kind == "purge_started" and entry.run == 1:
        await connection.execute(SQL["overrule_cancel"], request.id)
        held = await holds.held(connection, [request.path], any_tenant=True)
        request.restore_purge_start(entry.at, held=bool(held))
    elif entry.kind in ("completed", "withdrawn"):
        assert entry.facts is not None
        await _take_receipt(connection, request, entry.facts["jws"])


async def _take_receipt(connection: Connection, request: Request, signed: str) -> None:
    payload = jws.extract_compact(signed.encode(), registry=ReceiptRegistry()).payload
    receipt = Receipt.model_validate_json(payload)
    await connection.execute(SQL["insert_receipt"], request.id, receipt.number, signed)
    if receipt.withdrawn:
        request.restore_withdrawal(receipt)
        return
    advancing = await completion.advance(connection, [request])
    await api_keys.revoke_deleted_tenants(connection, advancing)
    request.restore_completion(receipt)


async def _locked(connection: Connection, request_id: UUID) -> Request:
    (request,) = await repository.lock_with_ids(connection, [request_id])
    return request
