"""What a scope holds: its sources, its state, and the deletions that have touched it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import asyncpg

from delenda.database.sql import queries
from delenda.ledger.ledger import Ledger
from delenda.ledger.memory import checks
from delenda.ledger.memory.pinned_scope import connection
from delenda.model.errors import InvalidInput
from delenda.model.inventory import EXCERPT_CHARS, MemoryState, Source, SourcePage
from delenda.model.memory import MAX_PAGE, ScopeState
from delenda.model.target import MemoryScope, Target

SQL = queries(__file__)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_CURSOR = re.compile(r"([0-9]{1,17})-([0-9a-f]{32})")


@dataclass(frozen=True)
class SourceHistory:
    present: bool
    """Whether a deletion of the source would find something in the ledger."""
    requests: int
    open: str | None
    completed: str | None
    """The operation IDs of an open request for it, and of the last completed one."""


async def state(ledger: Ledger, scope: MemoryScope) -> MemoryState:
    path = covering = ledger.path(Target.for_scope(scope))
    if scope.user is not None and scope.thread is None:
        covering = ledger.path(Target("user", scope))
    async with connection(ledger) as db:
        (row,) = await db.fetch(SQL["state"], path, covering)
    scope_state = ScopeState.NEVER_POPULATED
    if row["records"] or row["forgotten"]:
        scope_state = ScopeState.LIVE if row["records"] else ScopeState.TOMBSTONE_ONLY
    return MemoryState(scope_state=scope_state, **row)


async def sources(ledger: Ledger, scope: MemoryScope, cursor: str | None, limit: int) -> SourcePage:
    """A page of the sources of exactly this scope, newest first."""
    checks.whole("limit", limit, 1, MAX_PAGE)
    before = key = None
    if cursor is not None:
        if not (match := _CURSOR.fullmatch(cursor)):
            raise InvalidInput("the cursor is not the next_cursor of any page")
        before, key = _EPOCH + int(match[1]) * _TICK, match[2]
    path = ledger.path(Target.for_scope(scope))
    async with connection(ledger) as db:
        rows = await db.fetch(SQL["sources"], path, before, key, limit + 1, EXCERPT_CHARS)
    cursor = None
    if len(rows) > limit:
        last = rows[limit - 1]
        cursor = f"{(last['created_at'] - _EPOCH) // _TICK}-{last['source_key']}"
    items = [Source(source_id=_source_id(ledger, path, row), **row) for row in rows[:limit]]
    return SourcePage(items=items, next_cursor=cursor)


async def source_history(ledger: Ledger, source: Target) -> SourceHistory:
    async with connection(ledger) as db:
        (row,) = await db.fetch(SQL["source_history"], ledger.path(source))
    return SourceHistory(**row)


async def deleted_since(ledger: Ledger, scope: MemoryScope, moment: datetime) -> bool:
    """Whether any of the user's memory was forgotten, or asked to be deleted, from then on.

    All of their threads count, since an agent in one can recall from the others.
    """
    whose = Target.for_user(scope.user, scope.tenant) if scope.user else Target.for_scope(scope)
    async with connection(ledger) as db:
        return bool(await db.fetchval(SQL["deleted_since"], ledger.path(whose), moment))


def _source_id(ledger: Ledger, path: str, row: asyncpg.Record) -> str:
    if row["sealed_id"]:
        return ledger.keys.unseal(row["sealed_id"], f"source/{path}").decode()
    return str(json.loads(ledger.keys.unseal(row["sealed_refs"], f"record/{row['record_id']}"))[0])
