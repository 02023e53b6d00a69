"""API keys, and the console sessions that they open. Only keyed hashes of either are stored.

A `memory` key belongs to one user. It is out of force while that user is deleted and not reopened.
Its name is apt to be the user's, so that is sealed with their ID, and found by a keyed hash.
"""

from __future__ import annotations

import hmac
import json
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, get_args
from uuid import UUID, uuid4

import asyncpg
from pydantic import Field

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.keys import Keys
from delenda.ledger.ledger import Ledger
from delenda.model.errors import InvalidInput, NotFound, ScopeFenced
from delenda.model.request import Request
from delenda.model.status import Value
from delenda.model.target import Target, check_id

SQL = queries(__file__)

Role = Literal["host", "operator", "read-only", "acknowledger", "memory"]
ROLES: tuple[Role, ...] = get_args(Role)

SESSION_LASTS = timedelta(hours=12)

_KEY = "delenda_key_"
_SESSION = "delenda_session_"
_CHECK_LENGTH = 16


class ApiKey(Value):
    id: UUID
    name: str
    role: Role
    store: str | None
    tenant: str | None = Field(repr=False)
    user: str | None = Field(repr=False)
    """Whose memory a `memory` key opens."""
    created_at: datetime
    created_by: str

    @property
    def actor(self) -> str:
        """What timelines record for whatever the key does."""
        return self.name if self.user is None else f"memory key {self.id.hex[:8]}"


async def create(
    ledger: Ledger,
    name: str,
    role: str,
    *,
    by: str,
    tenant: str | None = None,
    store: str | None = None,
    user: str | None = None,
) -> tuple[ApiKey, str]:
    """The key, and its secret, which cannot be shown again."""
    check_id("key's name", name)
    check_id("actor", by)
    if role not in ROLES:
        raise InvalidInput(f"the role must be one of {', '.join(ROLES)}")
    if (role == "acknowledger") != (store is not None):
        raise InvalidInput("an acknowledger's key needs a store, and no other key takes one")
    if (role == "memory") != (user is not None):
        raise InvalidInput("a memory key needs a user, and no other key takes one")
    if store is not None:
        check_id("store", store)
    keys, key_id = ledger.keys, uuid4()
    path, sealed = "", None
    if tenant is not None:
        path = ledger.path(Target.for_tenant(tenant))
        sealed = keys.seal(tenant.encode(), f"api key/{key_id}")
    spellings = _spellings(keys, name)
    user_path = sealed_user = None
    if user is not None:
        user_path = ledger.path(Target.for_user(user, "default" if tenant is None else tenant))
        sealed_user = keys.seal(json.dumps([name, user]).encode(), f"api key's user/{key_id}")
    secret = _mint(keys, _KEY)
    async with ledger.database.connection() as connection:
        if user_path and await connection.fetchval(SQL["user_is_deleted"], user_path):
            raise ScopeFenced("this user was deleted, so the key would be dead; `reopen` first")
        row = await connection.fetchrow(
            SQL["create"],
            *(key_id, spellings[user is not None], _digest(keys, secret), role, store),
            *(path, sealed, user_path, sealed_user, by, spellings),
        )
    if row is None:
        raise InvalidInput("a key has that name already; revoke it, or choose another name")
    return decode(keys, row), secret


async def in_force(ledger: Ledger) -> list[ApiKey]:
    async with ledger.database.connection() as connection:
        return [decode(ledger.keys, row) for row in await connection.fetch(SQL["in_force"])]


async def find(ledger: Ledger, secret: str) -> ApiKey | None:
    return await _look_up(ledger, "find", secret)


async def revoke(ledger: Ledger, name: str, *, by: str) -> None:
    async with ledger.database.connection() as connection:
        spellings = _spellings(ledger.keys, check_id("key's name", name))
        if not await connection.fetchval(SQL["revoke"], spellings, check_id("actor", by)):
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


async def row_for(ledger: Ledger, query: str, secret: str, *more: object) -> asyncpg.Record | None:
    """Run a query whose first argument is the secret's hash, unless we never made that secret."""
    body = secret[:-_CHECK_LENGTH]
    if not (secret.isascii() and hmac.compare_digest(secret, _with_check(ledger.keys, body))):
        return None
    async with ledger.database.connection() as connection:
        return await connection.fetchrow(query, _digest(ledger.keys, secret), *more)


async def _look_up(ledger: Ledger, query: str, secret: str) -> ApiKey | None:
    row = await row_for(ledger, SQL[query], secret)
    return None if row is None else decode(ledger.keys, row)


def _spellings(keys: Keys, name: str) -> list[str]:
    """How a name is stored: as it is, or for a memory key as a keyed hash."""
    return [name, keys.blind("key's name", name)]


def _mint(keys: Keys, prefix: str) -> str:
    return _with_check(keys, prefix + secrets.token_hex(24))


def _with_check(keys: Keys, body: str) -> str:
    """A secret ends in a keyed check, so that a flood of guesses costs the ledger nothing."""
    return body + keys.digest("access check", body).hex()[:_CHECK_LENGTH]


def _digest(keys: Keys, secret: str) -> bytes:
    return keys.digest("access", secret)


def decode(keys: Keys, row: asyncpg.Record) -> ApiKey:
    name, tenant, user = row["name"], None, None
    if row["user_path"]:
        name, user = json.loads(keys.unseal(row["sealed_user"], f"api key's user/{row['id']}"))
    if row["path"]:
        tenant = keys.unseal(row["sealed_tenant"], f"api key/{row['id']}").decode()
    return ApiKey(
        id=UUID(int=row["id"].int),
        name=name,
        role=row["role"],
        store=row["store"],
        tenant=tenant,
        user=user,
        created_at=row["created_at"],
        created_by=row["created_by"],
    )
