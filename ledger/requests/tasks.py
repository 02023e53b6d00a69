"""Showing a manual task: whom it is for, which is recorded, and any hold that forbids it."""

from __future__ import annotations

from collections.abc import Callable

from delenda.database.sql import queries
from delenda.ledger.requests import hold_ties, identifiers
from delenda.ledger.requests.actions import Operator
from delenda.ledger.requests.sealing import target_of
from delenda.model.errors import WrongState
from delenda.model.request import Request
from delenda.model.status import DeletionStatus
from delenda.model.target import Target, with_identifiers
from delenda.model.tasks import open_tasks, with_tasks_filled, with_tasks_held

SQL = queries(__file__)


async def shown(
    operator: Operator, request: Request, *, any_tenant: Callable[[], bool]
) -> DeletionStatus:
    """The status for someone who looks at this one request: a task in it may name the person.

    Callers poll this, so the timeline has only the first time that each was shown the name,
    and `any_tenant`, which reads the configuration, is asked only if a task is open.
    """
    status = request.status()
    if not open_tasks(status):
        return status
    if request.sealed_identifiers is not None:
        filled = with_tasks_filled(status, _person(operator, request))
        if filled != status:
            await _record(operator, request, again=False)
        status = filled
    held = await are_held(operator, request, any_tenant=any_tenant())
    return with_tasks_held(status) if held else status


async def are_held(operator: Operator, request: Request, *, any_tenant: bool) -> bool:
    """Whether a hold forbids the request's tasks, even one that this operator may not see."""
    covering = await hold_ties.covering(
        operator.ledger, request.path, request.identifier_keys, any_tenant=any_tenant
    )
    return any(hold["released_at"] is None for hold in covering)


async def reveal(operator: Operator, request: Request) -> Target:
    """Record that the operator asked whom an open task is for, and then answer."""
    if not open_tasks(request.status()):
        raise WrongState(f"{request.operation_id!r} has no task open, so nobody is revealed")
    await _record(operator, request, again=True)
    return _person(operator, request)


def _person(operator: Operator, request: Request) -> Target:
    keys = operator.ledger.keys
    return with_identifiers(target_of(keys, request), identifiers.noted(keys, request))


async def _record(operator: Operator, request: Request, *, again: bool) -> None:
    async with operator.ledger.database.connection() as connection:
        await connection.execute(SQL["record"], request.id, request.run, operator.actor, again)
