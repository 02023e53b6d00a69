"""The one commit that completes a request: its generation, its receipt and its state."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger import api_keys
from delenda.ledger.keys import sign
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import repository
from delenda.model.deletion import now
from delenda.model.failpoints import failpoint
from delenda.model.person import FULL_NAME
from delenda.model.receipt import MEDIA_TYPE, NOT_PROMISED, Receipt, StepTimes, StoreReceipt
from delenda.model.request import Request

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
        await connection.execute(SQL["drop_note"], ids, FULL_NAME)
        await api_keys.revoke_deleted_tenants(connection, advancing)
        sources = await _release_sources(connection, advancing)
        await repository.save(connection, ledger.keys, [*ready, *sources])
        failpoint("complete:before_commit")
    failpoint("complete:after_commit")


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
    request.complete(moment, generation)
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
        outcome=request.run_outcome,
        reopened=request.reopened_at is not None,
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
    locked = await repository.lock_with_ids(connection, list(batches))
    sources = [source for source in locked if source.is_standing]
    for source in sources:
        source.release_fence(by=None)
        # In the covering request's batch, they lift no later than its own fence does.
        source.batch_id = batches[source.id]
    return sources
