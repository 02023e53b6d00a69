"""API keys, and the console sessions that they open. Only keyed hashes of either are stored."""

from __future__ import annotations

import hmac
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, get_args
from uuid import UUID, uuid4

import asyncpg
from pydantic import Field

from delenda.ledger.database import Connection
from delenda.ledger.handle import Ledger
from delenda.ledger.keys import Keys
from delenda.ledger.request import Request
from delenda.ledger.sql import queries
from delenda.model.errors import InvalidInput, NotFound
from delenda.model.scope import Target, check_id
from delenda.model.status import Value

SQL = queries(__file__)

Role = Literal["host", "operator", "read-only", "acknowledger"]
ROLES: tuple[Role, ...] = get_args(Role)

SESSION_LASTS = timedelta(hours=12)

_KEY = "delenda_key_"
_SESSION = "delenda_session_"
_CHECK_LENGTH = 16


class ApiKey(Value):
    id: UUID
    name: str
    """The actor that is recorded for whatever the key does."""
    role: Role
    store: str | None
    tenant: str | None = Field(repr=False)
    created_at: datetime
    created_by: str


async def create(
    ledger: Ledger,
    name: str,
    role: str,
    *,
    by: str,
    tenant: str | None = None,
    store: str | None = None,
) -> tuple[ApiKey, str]:
    """The key, and its secret, which cannot be shown again."""
    check_id("key's name", name)
    check_id("actor", by)
    if role not in ROLES:
        raise InvalidInput(f"the role must be one of {', '.join(ROLES)}")
    if (role == "acknowledger") != (store is not None):
        raise InvalidInput("an acknowledger's key needs a store, and no other key takes one")
    if store is not None:
        check_id("store", store)
    keys, key_id = ledger.keys, uuid4()
    path, sealed = "", None
    if tenant is not None:
        path = ledger.path(Target.for_tenant(tenant))
        sealed = keys.seal(tenant.encode(), f"api key/{key_id}")
    secret = _mint(keys, _KEY)
    async with ledger.database.connection() as connection:
        row = await connection.fetchrow(
            SQL["create"], key_id, name, _digest(keys, secret), role, store, path, sealed, by
        )
    if row is None:
        raise InvalidInput("a key has that name already; revoke it, or choose another name")
    return _key(keys, row), secret


async def in_force(ledger: Ledger) -> list[ApiKey]:
    async with ledger.database.connection() as connection:
        return [_key(ledger.keys, row) for row in await connection.fetch(SQL["in_force"])]


async def find(ledger: Ledger, secret: str) -> ApiKey | None:
    return await _look_up(ledger, "find", secret)


async def revoke(ledger: Ledger, name: str, *, by: str) -> None:
    async with ledger.database.connection() as connection:
        if not await connection.fetchval(
            SQL["revoke"], check_id("key's name", name), check_id("actor", by)
        ):
            raise NotFound("no key in force has that name; see `delenda api-keys list`")


async def revoke_deleted_tenants(connection: Connection, completed: Sequence[Request]) -> None:
    if paths := [request.path for request in completed if request.kind == "tenant"]:
        await connection.execute(SQL["revoke_tenants"], paths)


async def open_session(ledger: Ledger, key: ApiKey) -> str:
    secret = _mint(ledger.keys, _SESSION)
    async with ledger.database.connection() as connection:
        await connection.execute(
            SQL["open_session"], _digest(ledger.keys, secret), key.id, SESSION_LASTS
        )
    return secret


async def find_session(ledger: Ledger, secret: str) -> ApiKey | None:
    """The key behind a session, as long as both are in force."""
    return await _look_up(ledger, "find_session", secret)


async def close_session(ledger: Ledger, secret: str) -> None:
    async with ledger.database.connection() as connection:
        await connection.execute(SQL["close_session"], _digest(ledger.keys, secret))


async def _look_up(ledger: Ledger, query: str, secret: str) -> ApiKey | None:
    body = secret[:-_CHECK_LENGTH]
    if not (secret.isascii() and hmac.compare_digest(secret, _with_check(ledger.keys, body))):
        return None
    async with ledger.database.connection() as connection:
        row = await connection.fetchrow(SQL[query], _digest(ledger.keys, secret))
    return None if row is None else _key(ledger.keys, row)


def _mint(keys: Keys, prefix: str) -> str:
    return _with_check(keys, prefix + secrets.token_hex(24))


def _with_check(keys: Keys, body: str) -> str:
    """A secret ends in a keyed check, so that a flood of guesses costs the ledger nothing."""
    return body + keys.digest("access check", body).hex()[:_CHECK_LENGTH]


def _digest(keys: Keys, secret: str) -> bytes:
    return keys.digest("access", secret)


def _key(keys: Keys, row: asyncpg.Record) -> ApiKey:
    tenant = None
    if row["path"]:
        tenant = keys.unseal(row["sealed_tenant"], f"api key/{row['id']}").decode()
    return ApiKey(
        id=UUID(int=row["id"].int),
        name=row["name"],
        role=row["role"],
        store=row["store"],
        tenant=tenant,
        created_at=row["created_at"],
        created_by=row["created_by"],
    )
