"""Finding requests for an operator."""

from __future__ import annotations

from typing import get_args

from delenda.ledger import requests
from delenda.ledger.handle import Ledger
from delenda.ledger.request import Request
from delenda.model.errors import InvalidInput
from delenda.model.scope import check_id
from delenda.model.status import RequestState

MAX_PAGE = 1000
STATES = (*get_args(RequestState), "open")

IS_OPEN = "sweep_at IS NOT NULL AND state NOT IN ('completed', 'cancelled')"


async def search(
    ledger: Ledger,
    within: str,
    *,
    state: str | None,
    tenant: str | None,
    user: str | None,
    store: str | None,
    overdue: bool,
    after: str | None,
    limit: int,
) -> list[Request]:
    """Newest first. Only the conditions in use are sent, so that each can use its index."""
    if state is not None and state not in STATES:
        raise InvalidInput(f"the state must be one of {', '.join(STATES)}")
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"the limit must be from 1 to {MAX_PAGE}")
    conditions: list[str] = []
    arguments: list[object] = []

    def where(condition: str, argument: object) -> None:
        arguments.append(argument)
        conditions.append(condition.replace("$", f"${len(arguments)}"))

    if overdue or state not in (None, "completed", "cancelled"):
        conditions.append(IS_OPEN)
    if overdue:
        conditions.append("due_at < now() AND completed_at IS NULL")
    if state not in (None, "open"):
        where("state = $", state)
    if within:
        where("delenda.within(path, $)", within)
    user_key = None if user is None else ledger.keys.blind("user", check_id("user ID", user))
    if tenant is not None:
        path = ledger.keys.blind("tenant", check_id("tenant", tenant)) + "/"
        where("delenda.within(path, $)", f"{path}{user_key}/" if user_key else path)
    elif user_key:
        where("split_part(path, '/', 2) = $", user_key)
    if store is not None:
        where("stores -> $::text ? 'trouble'", check_id("store", store))
    async with ledger.database.connection() as connection:
        if after is not None:
            last = await requests.find(connection, after, within)
            where("number < (SELECT number FROM delenda.requests WHERE id = $)", last.id)
        clauses = f"WHERE {' AND '.join(conditions) or 'true'} ORDER BY number DESC"
        return await requests.select(
            connection, f"{clauses} LIMIT ${len(arguments) + 1}", *arguments, limit
        )
