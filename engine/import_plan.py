"""Importing: which rows are new requests, which the ledger has, and which must be refused."""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo

import asyncpg

from delenda.database.sql import queries
from delenda.engine.accept import accept_many, meant
from delenda.engine.resolve import resolve
from delenda.engine.runtime import Runtime
from delenda.ledger.keys import Keys
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests.repository import command_digest
from delenda.model.deletion import Deletion
from delenda.model.errors import InvalidInput, TargetRefused, Unavailable
from delenda.model.imports import Row, RowProblem, Sheet
from delenda.model.request import Request
from delenda.model.status import Blocked, Outcome, RequestState
from delenda.model.steps import DeletionInput
from delenda.model.target import Target

SQL = queries(__file__)

_ENDED = ("completed", "cancelled")
_SETTLED = (*_ENDED, "blocked", "held")
_SHORTEST_PAUSE = 0.2
_REST_PER_SECOND_POLLED = 10


@dataclass(slots=True)
class ImportEntry:
    """One request of the file, and where it was last seen."""

    line: int
    deletion: Deletion
    new: bool = True
    state: RequestState | None = None
    outcome: Outcome | None = None
    blocked: Blocked | None = None


@dataclass
class ImportPlan:
    entries: dict[str, ImportEntry] = field(default_factory=dict)
    """By operation ID."""
    not_before: datetime | None = None
    import_id: str | None = None
    """Once new requests have been accepted."""
    duplicates: int = 0
    problems: list[RowProblem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def new(self) -> list[Deletion]:
        return [entry.deletion for entry in self.entries.values() if entry.new]

    def states(self) -> Counter[str]:
        return Counter(entry.state for entry in self.entries.values() if entry.state)


def derived_id(keys: Keys, target: Target, received_at: datetime | None) -> str:
    """Kept for good: a change here would make every file that is imported again new."""
    when = received_at.astimezone(UTC).isoformat() if received_at else None
    return "import-" + keys.digest("import", keys.fingerprint(target), when)[:16].hex()


async def make_plan(
    runtime: Runtime, sheet: Sheet, not_before: datetime | None = None
) -> ImportPlan:
    """Check every row against the configuration and the ledger. Changes nothing."""
    ledger, configuration = runtime.ledger, runtime.registry.current()
    plan = ImportPlan(not_before=not_before, problems=list(sheet.problems), notes=list(sheet.notes))
    unnamed = [row for row in sheet.rows if row.operation_id is None]
    paths = {row.line: ledger.path(configuration.widen(row.target)) for row in unnamed}
    earlier = defaultdict[str, list[asyncpg.Record]](list)
    async with ledger.database.connection() as connection:
        for record in await connection.fetch(SQL["earlier"], list(set(paths.values()))):
            earlier[record["wanted"]].append(record)
    asked_before_reopen = []
    for row in sheet.rows:
        history = earlier.get(paths.get(row.line, ""), [])
        try:
            configuration.check_target(configuration.widen(row.target))
            operation_id = row.operation_id or _operation_id(ledger.keys, row, history, sheet.zone)
            _enter(ledger.keys, plan, row, operation_id)
        except (InvalidInput, TargetRefused) as error:
            plan.problems.append(RowProblem(row.line, str(error)))
            continue
        reopenings = (past["reopened_at"] for past in history if past["reopened_at"])
        if row.received_at and any(row.received_at < moment for moment in reopenings):
            asked_before_reopen.append(plan.entries[operation_id])
    await _find_known(ledger, plan)
    new = [entry for entry in plan.entries.values() if entry.new]
    for entry, target in zip(new, await meant(runtime, plan.new), strict=True):
        if isinstance(target, TargetRefused):
            plan.problems.append(RowProblem(entry.line, str(target)))
    await _find_returned(runtime, plan, {row.line for row in unnamed if not row.received_at})
    if lines := [entry.line for entry in asked_before_reopen if entry.new]:
        plan.notes.append(
            f"{len(lines):,} of the requests (first on line {lines[0]}) were received before their "
            "target was reopened, and will also delete what was written since"
        )
    plan.problems.sort()
    return plan


def _operation_id(
    keys: Keys, row: Row, history: Sequence[asyncpg.Record], zone: tzinfo | None
) -> str:
    own = derived_id(keys, row.target, row.received_at)
    if row.received_at is None:
        for past in history:
            if past["reopened_at"]:
                raise InvalidInput(
                    f"this target was reopened after {past['operation_id']!r}, so the row may be "
                    "that old request; remove it, or give a new one its received_at or operation_id"
                )
        return own
    if any(past["operation_id"] == own for past in history):
        return own
    # A spreadsheet saves a time as it shows it: without its seconds, or as its date alone.
    for past in history:
        operation_id: str = past["operation_id"]
        shortened = row.received_at in _shortenings(past["received_at"], zone)
        if shortened and operation_id == derived_id(keys, row.target, past["received_at"]):
            if past["reopened_at"] or past["state"] == "cancelled":
                raise InvalidInput(
                    f"received_at is that of {operation_id!r} cut short, so the row may be that "
                    "old request; remove it, or give a new one its exact time or an operation_id"
                )
            return operation_id
    return own


def _shortenings(moment: datetime, zone: tzinfo | None) -> list[datetime]:
    second = moment.replace(microsecond=0)
    day = second.astimezone(zone or UTC).replace(hour=0, minute=0, second=0)
    return [second, second.replace(second=0), day]


def _enter(keys: Keys, plan: ImportPlan, row: Row, operation_id: str) -> None:
    deletion = Deletion(
        target=row.target,
        operation_id=operation_id,
        not_before=plan.not_before,
        received_at=row.received_at,
    )
    first = plan.entries.setdefault(operation_id, ImportEntry(row.line, deletion))
    if first.line == row.line:
        return
    if keys.fingerprint(first.deletion.target) != keys.fingerprint(row.target):
        raise InvalidInput(
            f"line {first.line} has the same operation ID and another target; give each its own"
        )
    plan.duplicates += 1
    # The due date counts from the first time that the person asked.
    times = [time for time in (first.deletion.received_at, row.received_at) if time]
    first.deletion = replace(first.deletion, received_at=min(times, default=None))


async def _find_known(ledger: Ledger, plan: ImportPlan) -> None:
    async with ledger.database.connection() as connection:
        known = await connection.fetch(SQL["named"], list(plan.entries))
    retimed = 0
    for record in known:
        entry = plan.entries[record["operation_id"]]
        entry.new = False
        retimed += plan.not_before not in (None, record["not_before"])
        # The time is the command's and not the file's, so it does not make a row another request.
        as_accepted = replace(entry.deletion, not_before=record["not_before"])
        if record["command"] != command_digest(ledger.keys, as_accepted):
            message = "an earlier, different request has this operation ID; choose a new one"
            plan.problems.append(RowProblem(entry.line, message))
    if retimed:
        plan.notes.append(
            f"{retimed:,} of the requests were already known, and --not-before does not move their "
            "purge; to stop them, use `delenda cancel --import` or `delenda pause`"
        )
    await _refresh(ledger, {id: entry for id, entry in plan.entries.items() if not entry.new})


async def _find_returned(runtime: Runtime, plan: ImportPlan, undated: set[int]) -> None:
    """An undated row passes for the old request, though its address may have come back since."""
    done = [
        entry
        for entry in plan.entries.values()
        if entry.line in undated
        and entry.state == "completed"
        and entry.deletion.target.identifiers
    ]
    remedy = "give a new request its received_at or operation_id"
    owners = await resolve(runtime, [entry.deletion.target for entry in done])
    for entry, owner in zip(done, owners, strict=True):
        if isinstance(owner, TargetRefused) or owner.user:
            message = f"this was deleted, and an account has it again; remove the row, or {remedy}"
            plan.problems.append(RowProblem(entry.line, message))
    if done:
        plan.notes.append(
            f"{len(done):,} of the identifiers (first on line {done[0].line}) were deleted before, "
            f"and are not deleted again; {remedy}"
        )


async def accept(
    runtime: Runtime, plan: ImportPlan, actor: str, on_progress: Callable[[int], None]
) -> set[DeletionInput]:
    """Accept the plan's new requests, and return the batches whose workflows must start."""
    done = 0

    def note(batch: Sequence[Request]) -> None:
        nonlocal done
        for request in batch:
            entry = plan.entries[request.operation_id]
            entry.state, entry.outcome = request.state, request.outcome
            entry.blocked, plan.import_id = request.blocked, request.import_id
        done += len(batch)
        on_progress(done)

    return await accept_many(runtime, plan.new, actor, note)


async def follow(
    ledger: Ledger, plan: ImportPlan, timeout: float | None, on_progress: Callable[[], None]
) -> bool:
    """Wait until no request is running, and say whether that came in time.

    Each poll fetches only what changed, and the rest after it grows with what it cost.
    """
    clock, watched = asyncio.get_running_loop().time, plan.entries
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            while not _settled(watched):
                started = clock()
                with suppress(Unavailable):
                    await _refresh(ledger, watched)
                watched = {id: entry for id, entry in watched.items() if entry.state not in _ENDED}
                on_progress()
                if not _settled(watched):
                    rest = (clock() - started) * _REST_PER_SECOND_POLLED
                    await asyncio.sleep(min(max(_SHORTEST_PAUSE, rest), 10))
    return _settled(watched)


def _settled(entries: Mapping[str, ImportEntry]) -> bool:
    return all(entry.state in _SETTLED for entry in entries.values())


async def _refresh(ledger: Ledger, entries: Mapping[str, ImportEntry]) -> None:
    async with ledger.database.connection() as connection:
        seen = [entry.state for entry in entries.values()]
        changed = await connection.fetch(SQL["changed"], list(entries), seen)
    for record in changed:
        entry = entries[record["operation_id"]]
        entry.state, entry.outcome = record["state"], record["outcome"]
        entry.blocked = record["blocked"] and Blocked.model_validate(record["blocked"])
