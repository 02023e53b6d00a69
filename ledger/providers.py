"""The model providers that the hosted proxy may call, each with a sealed key."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from uuid import UUID, uuid4

from delenda.database.sql import queries
from delenda.ledger import api_keys
from delenda.ledger.api_keys import ApiKey, Role
from delenda.ledger.ledger import Ledger
from delenda.model.errors import InvalidInput, NotFound
from delenda.model.providers import Provider, Upstream, check_base_url, check_secret
from delenda.model.target import check_id

SQL = queries(__file__)

_ADMIT = SQL["admit"].format(key=api_keys.SQL["find"])
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True, slots=True)
class Admission:
    """All that the proxy must know before it forwards a call."""

    key_id: UUID
    role: Role
    key: Callable[[], ApiKey]
    """Unsealing the rest of the key can wait until after the reply."""
    upstream: Upstream | None
    """None if no provider in force has that name."""
    at: datetime
    """By the ledger's clock."""


async def add(ledger: Ledger, name: str, url: str, key: str, *, by: str) -> Provider:
    if not _NAME.fullmatch(name):
        raise InvalidInput("name the provider with up to 64 letters, digits, - and _")
    provider_id, url = uuid4(), check_base_url("the provider's URL", url)
    plain = check_secret("the provider's key", key).encode()
    sealed = ledger.keys.seal(plain, _context(provider_id, url))
    async with ledger.database.connection() as connection:
        row = await connection.fetchrow(
            SQL["add"], provider_id, name, url, sealed, check_id("actor", by)
        )
    if row is None:
        raise InvalidInput("a provider has that name already; revoke it, or choose another name")
    return Provider(**row)


async def in_force(ledger: Ledger) -> list[Provider]:
    async with ledger.database.connection() as connection:
        return [Provider(**row) for row in await connection.fetch(SQL["in_force"])]


async def revoke(ledger: Ledger, name: str, *, by: str) -> None:
    async with ledger.database.connection() as connection:
        if not await connection.fetchval(
            SQL["revoke"], check_id("provider's name", name), check_id("actor", by)
        ):
            raise NotFound("no provider has that name; see `delenda providers list`")


async def admit(ledger: Ledger, secret: str, name: str) -> Admission | None:
    """Find an API key and a provider in one round trip. None: the key is not in force."""
    row = await api_keys.row_for(ledger, _ADMIT, secret, name)
    if row is None:
        return None
    upstream = None
    if row["provider_id"]:
        key = ledger.keys.unseal(row["sealed_key"], _context(row["provider_id"], row["url"]))
        upstream = Upstream(row["url"], key.decode())
    rest = partial(api_keys.decode, ledger.keys, row)
    return Admission(row["id"], row["role"], rest, upstream, row["at"])


def _context(provider_id: UUID, url: str) -> str:
    return f"provider/{provider_id}/{url}"
