"""Withdrawing a request that should never have been made, after its purge has begun."""

from __future__ import annotations

import hashlib

from delenda.ledger.keys import sign
from delenda.ledger.requests import completion, receipts, repository
from delenda.ledger.requests.actions import Operator
from delenda.model.deletion import now
from delenda.model.errors import WrongState
from delenda.model.progress import Decision
from delenda.model.receipt import MEDIA_TYPE, Receipt, StepTimes
from delenda.model.request import Request
from delenda.model.target import check_id

_NOT_PROMISED = [
    "that the target's data is or stays deleted, whatever an earlier receipt says",
    "that what was deleted has been brought back",
]


async def withdraw(
    operator: Operator, operation_id: str, reason: str
) -> tuple[Request, list[Request]]:
    """Withdraw the request and sign for that, in one commit. Safe to repeat.

    Also returns the overlapping requests that still stand, since they would delete again.
    """
    check_id("reason", reason)
    keys = operator.ledger.keys
    async with operator.ledger.database.transaction() as connection:
        request = await repository.find(connection, operation_id, operator.within, lock=True)
        if request.withdrawn_at is None:
            purged = request.completed_at or await repository.purge_has_begun(connection, request)
            if request.is_open and not purged:
                raise WrongState(
                    f"the purge of {operation_id!r} has not begun; use `delenda cancel` instead"
                )
            decision = Decision(by=operator.actor, at=now())
            request.withdraw(decision.at, by=decision.by, note=reason)
            earlier = await receipts.stored(connection, request)
            payload = _receipt(request, decision, earlier).model_dump(mode="json")
            signed = sign(payload, keys.signer(), MEDIA_TYPE)
            await connection.execute(
                completion.SQL["store_receipts"], [request.id], [request.run], [signed]
            )
            await repository.save(connection, keys, [request])
        return request, await repository.still_fencing(connection, request)


def _receipt(request: Request, decision: Decision, earlier: list[str]) -> Receipt:
    """It lists no store and has an outcome of its own, so it cannot pass for proof of erasure."""
    return Receipt(
        version=1,
        operation_id=request.operation_id,
        number=request.run,
        cause="withdrawal",
        first_receipt=hashlib.sha256(earlier[0].encode()).hexdigest() if earlier else None,
        target_kind=request.kind,
        scope_fingerprint=request.fingerprint,
        generation=request.status().generation,
        outcome="withdrawn",
        reopened=True,
        steps=StepTimes(
            received_at=request.received_at,
            accepted_at=request.created_at,
            fenced_at=None,
            drained_at=None,
            purge_started_at=None,
            purged_at=None,
            completed_at=decision.at,
        ),
        stores=[],
        not_promised=_NOT_PROMISED,
        withdrawn=decision,
    )
