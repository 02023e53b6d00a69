"""Sealing what names a person: a request's or a hold's target, and the notes that people type.

Each value is bound to its row's ID, so that it cannot be moved to another row.
"""

from __future__ import annotations

import base64
import json
from functools import lru_cache
from uuid import UUID

from pydantic import TypeAdapter

from delenda.ledger.keys import Keys
from delenda.model.errors import ConfigError, InvalidInput
from delenda.model.request import Request
from delenda.model.target import DEFAULT_TENANT, MemoryScope, Target, names_tenant

_TARGET = TypeAdapter(Target)


def target_of(keys: Keys, request: Request) -> Target:
    return open_target(keys, request.sealed_target, request.id)


def seal_target(keys: Keys, target: Target, owner: UUID) -> bytes:
    """Seal the IDs. Identifiers are left out, since this is kept for good."""
    tenant = target.tenant if names_tenant(target) else None
    parts: list[object] = [target.kind, tenant, target.user, target.thread, target.source]
    parts += [True] if target.every_tenant else []
    return keys.seal(json.dumps(parts).encode(), f"target/{owner}")


@lru_cache(maxsize=1024)  # each step of a batch opens them all
def open_target(keys: Keys, sealed: bytes, owner: UUID) -> Target:
    kind, tenant, user, thread, source, *more = json.loads(keys.unseal(sealed, f"target/{owner}"))
    scope = MemoryScope(tenant or DEFAULT_TENANT, user, thread)
    return Target(kind, scope, source, every_tenant=any(more))


def seal_travelling_target(keys: Keys, target: Target) -> str:
    """A whole target as text, for a host to carry to where it makes the request."""
    return base64.urlsafe_b64encode(keys.seal(_TARGET.dump_json(target), "travelling")).decode()


def open_travelling_target(keys: Keys, sealed: str) -> Target:
    try:
        return _TARGET.validate_json(keys.unseal(base64.urlsafe_b64decode(sealed), "travelling"))
    except (ConfigError, ValueError):
        raise InvalidInput("that is no target that this ledger sealed; use `seal`") from None


def seal_note(keys: Keys, note: str | None, owner: UUID) -> bytes | None:
    """What people type may name the person, so it is sealed like the target."""
    return None if note is None else keys.seal(note.encode(), f"remark/{owner}")


def open_note(keys: Keys, sealed: bytes | None, owner: UUID) -> str | None:
    return None if sealed is None else keys.unseal(sealed, f"remark/{owner}").decode()
