"""The one commit that completes a request: its generation, its receipt and its state."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from delenda.ledger import api_keys, requests
from delenda.ledger.database import Connection
from delenda.ledger.handle import Ledger
from delenda.ledger.keys import sign
from delenda.ledger.request import NewEvent, Request
from delenda.ledger.sql import queries
from delenda.model.command import now
from delenda.model.faults import reach
from delenda.model.receipt import MEDIA_TYPE, NOT_PROMISED, Receipt, StepTimes, StoreReceipt

SQL = queries(__file__)

Describe = Callable[[Request], list[StoreReceipt]]


async def complete(ledger: Ledger, ready: Sequence[Request], describe: Describe) -> None:
    """Complete each request that nobody has changed since its stores were read back."""
    signer = ledger.keys.signer()
    async with ledger.database.transaction() as connection:
        locked = await connection.fetch(
            SQL["lock"], [r.id for r in ready], [r.path for r in ready if r.kind == "source"]
        )
        revisions = {row["id"]: row["revision"] for row in locked}
        ready = [request for request in ready if revisions.get(request.id) == request.revision]
        advancing = await advance(connection, ready)
        ids, runs = [request.id for request in ready], [request.run for request in ready]
        rows = await connection.fetch(SQL["facts"], ids, [r.path for r in ready], runs)
        facts = {row["id"]: row for row in rows}
        signed = []
        for request in ready:
            _, generation, first_receipt = facts[request.id]
            receipt = _finish(request, generation, first_receipt, describe(request))
            signed.append(sign(receipt.model_dump(mode="json"), signer, MEDIA_TYPE))
        await connection.execute(SQL["store_receipts"], ids, runs, signed)
        await api_keys.revoke_deleted_tenants(connection, advancing)
        sources = await _release_sources(connection, advancing)
        await requests.save(connection, ledger.keys, [*ready, *sources])
        reach("complete:before_commit")
    reach("complete:after_commit")


async def advance(connection: Connection, completing: Sequence[Request]) -> list[Request]:
    """Advance the generation for each request's first completion, and return those requests."""
    advancing = [r for r in completing if r.completed_at is None and r.kind != "source"]
    await connection.execute(SQL["advance"], [request.path for request in advancing])
    return advancing


async def drop_notes(connection: Connection, lifted: Sequence[Request]) -> None:
    """Once the fence is down, stored keys may come to name new data."""
    await connection.execute(SQL["drop_notes"], [request.id for request in lifted])


def _finish(
    request: Request, generation: int, first_receipt: str | None, stores: list[StoreReceipt]
) -> Receipt:
    moment = now()
    had_data = any(store.had_data for store in request.stores.values())
    if request.completed_at is None:
        request.completed_at, request.next_generation = moment, generation
        request.outcome = "erased" if had_data else "not_found"
    request.state, request.blocked = "completed", None
    request.events.append(NewEvent("completed"))
    outdated_source = request.kind == "source" and generation != request.generation
    if request.reopen or request.reopened_at or outdated_source:
        request.release_fence(None)
    assert request.fenced_at and request.drained_at
    assert request.purge_started_at and request.purged_at
    assert request.next_generation is not None
    return Receipt(
        version=1,
        operation_id=request.operation_id,
        number=request.run,
        cause=request.cause,
        first_receipt=first_receipt,
        target_kind=request.kind,
        scope_fingerprint=request.fingerprint,
        generation=request.next_generation,
        outcome="erased" if had_data else "not_found",
        reopened=request.lifting,
        steps=StepTimes(
            received_at=request.received_at,
            accepted_at=request.created_at,
            fenced_at=request.fenced_at,
            drained_at=request.drained_at,
            purge_started_at=request.purge_started_at,
            purged_at=request.purged_at,
            completed_at=moment,
        ),
        stores=stores,
        not_promised=list(NOT_PROMISED),
    )


async def _release_sources(connection: Connection, advancing: Sequence[Request]) -> list[Request]:
    """A new generation may use its deleted sources' IDs again, so their fences are released."""
    rows = await connection.fetch(
        SQL["covered_sources"], [r.path for r in advancing], [r.batch_id for r in advancing]
    )
    if not rows:
        return []
    batches = {row["id"]: row["batch_id"] for row in rows}
    sources = await requests.select(
        connection,
        """WHERE id = ANY ($1::uuid[]) AND state = 'completed' AND reopened_at IS NULL
           ORDER BY id FOR NO KEY UPDATE""",
        list(batches),
    )
    for source in sources:
        source.release_fence(None)
        # In the covering request's batch, they lift no later than its own fence does.
        source.batch_id = batches[source.id]
    return sources
