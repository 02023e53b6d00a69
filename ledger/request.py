"""One request, as the ledger holds it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import asyncpg
from pydantic import TypeAdapter

from delenda.ledger.keys import Keys
from delenda.model.command import now
from delenda.model.config import LEDGER
from delenda.model.progress import StoreProgress
from delenda.model.scope import DEFAULT_TENANT, MemoryScope, Target, TargetKind, names_tenant
from delenda.model.status import Blocked, Cause, DeletionStatus, Outcome, RequestState

STORES = TypeAdapter(dict[str, StoreProgress])

SWEEP_GRACE = timedelta(seconds=8)
"""How long past its expected next move a request is left before the sweeper wakes it."""


@dataclass(frozen=True, slots=True)
class NewEvent:
    kind: str
    actor: str | None = None
    store: str | None = None
    note: str | None = None


@dataclass(kw_only=True, eq=False)
class Request:
    id: UUID
    operation_id: str
    batch_id: UUID
    command: bytes
    kind: TargetKind
    path: str
    fingerprint: str
    sealed_target: bytes
    reopen: bool
    not_before: datetime | None
    created_at: datetime
    received_at: datetime
    due_at: datetime
    generation: int
    stores: dict[str, StoreProgress]
    revision: int = 0
    state: RequestState = "accepted"
    blocked: Blocked | None = None
    run: int = 1
    cause: Cause = "request"
    fenced_at: datetime | None = None
    drained_at: datetime | None = None
    purge_started_at: datetime | None = None
    purged_at: datetime | None = None
    completed_at: datetime | None = None
    outcome: Outcome | None = None
    next_generation: int | None = None
    reopened_at: datetime | None = None
    lifting: bool = False

    pause: float = 0
    """Seconds until the workflow is expected to look at this request again. Not stored."""
    events: list[NewEvent] = field(default_factory=list)
    """To be recorded by the next save."""

    @classmethod
    def from_row(cls, row: asyncpg.Record) -> Request:
        values: dict[str, Any] = dict(row)
        values["stores"] = STORES.validate_json(row["stores"])
        values["blocked"] = row["blocked"] and Blocked.model_validate_json(row["blocked"])
        return cls(**values)

    @property
    def is_open(self) -> bool:
        return self.state not in ("completed", "cancelled")

    @property
    def is_bulk(self) -> bool:
        return self.batch_id != self.id

    @property
    def undecided(self) -> list[str]:
        """The stores in which an operator must say whether a replay may delete."""
        return [name for name, s in self.stores.items() if s.undecided and not s.waived]

    @property
    def sweep_at(self) -> datetime | None:
        if self.is_open or self.lifting:
            return now() + timedelta(seconds=self.pause) + SWEEP_GRACE
        return None

    @property
    def step(self) -> RequestState:
        """The step that an open request is in, blocked or not."""
        stores = self.stores.values()
        if self.purge_started_at:
            return "reconciling" if all(store.past_purge for store in stores) else "purging"
        return "fencing" if any(store.stage == "pending" for store in stores) else "draining"

    def has_drained(self, *stores: str) -> bool:
        """A store that is not among the request's own is not waited for."""
        return all(self.stores[name].past_drain for name in stores if name in self.stores)

    def target(self, keys: Keys) -> Target:
        return open_target(keys, self.sealed_target, self.id)

    def block(self, blocked: Blocked) -> None:
        if self.blocked is None or self.blocked.code != blocked.code:
            self.events.append(NewEvent("blocked", store=blocked.store, note=blocked.code))
        self.state, self.blocked = "blocked", blocked

    def resume(self) -> None:
        self.state, self.blocked = self.step, None

    def release_fence(self, actor: str | None) -> None:
        self.lifting = True
        if self.reopened_at is None:
            self.reopened_at = now()
            self.events.append(NewEvent("reopened", actor))

    def status(self) -> DeletionStatus:
        names = sorted(self.stores, key=lambda name: (name != LEDGER, name))
        return DeletionStatus(
            operation_id=self.operation_id,
            state=self.state,
            outcome=self.outcome,
            target_kind=self.kind,
            scope_fingerprint=self.fingerprint,
            generation=self.generation if self.next_generation is None else self.next_generation,
            created_at=self.created_at,
            received_at=self.received_at,
            not_before=self.not_before,
            due_at=self.due_at,
            overdue=self.is_open and not self.completed_at and self.due_at < now(),
            completed_at=self.completed_at,
            reopened_at=self.reopened_at,
            lifting=self.lifting,
            cause=self.cause,
            blocked=self.blocked,
            stores=[self.stores[name].status(name) for name in names],
        )


def seal_target(keys: Keys, target: Target, owner: UUID) -> bytes:
    tenant = target.tenant if names_tenant(target) else None
    parts = [target.kind, tenant, target.user, target.thread, target.source]
    return keys.seal(json.dumps(parts).encode(), f"target/{owner}")


def open_target(keys: Keys, sealed: bytes, owner: UUID) -> Target:
    kind, tenant, user, thread, source = json.loads(keys.unseal(sealed, f"target/{owner}"))
    return Target(kind, MemoryScope(tenant or DEFAULT_TENANT, user, thread), source)


def seal_note(keys: Keys, note: str | None, owner: UUID) -> bytes | None:
    """What people type may name the person, so it is sealed like the target."""
    return None if note is None else keys.seal(note.encode(), f"remark/{owner}")


def open_note(keys: Keys, sealed: bytes | None, owner: UUID) -> str | None:
    return None if sealed is None else keys.unseal(sealed, f"remark/{owner}").decode()
