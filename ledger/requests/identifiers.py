"""A request's or a hold's identifiers: sealed while they are needed, and keyed hashes for good."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from uuid import UUID

from delenda.ledger.keys import Keys
from delenda.model.person import Identifier
from delenda.model.request import Request


def seal(keys: Keys, identifiers: Iterable[Identifier], owner: UUID) -> bytes:
    rows = [[each.name, each.value, each.in_other_tenant] for each in sorted(identifiers)]
    return keys.seal(json.dumps(rows).encode(), f"identifiers/{owner}")


def unseal(keys: Keys, sealed: bytes | None, owner: UUID) -> set[Identifier]:
    rows = json.loads(keys.unseal(sealed, f"identifiers/{owner}")) if sealed else []
    return {Identifier(*row) for row in rows}


def hashes(keys: Keys, identifiers: Iterable[Identifier]) -> set[str]:
    return set(map(keys.blind_identifier, identifiers))


def noted(keys: Keys, request: Request) -> set[Identifier]:
    return unseal(keys, request.sealed_identifiers, request.id)


def note(keys: Keys, request: Request, identifiers: Collection[Identifier]) -> None:
    """Put these in the place of those noted. The hashes only grow. The caller saves the request."""
    request.sealed_identifiers = seal(keys, identifiers, request.id)
    request.identifier_keys = sorted({*request.identifier_keys, *hashes(keys, identifiers)})


def lost(keys: Keys, request: Request) -> set[str]:
    """The hashes whose values the request lacks. The journal restores only the hashes."""
    return set(request.identifier_keys) - hashes(keys, noted(keys, request))
