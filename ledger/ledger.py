"""An open ledger: its database, with the keys that belong to it."""

from __future__ import annotations

import hmac
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

import asyncpg

from delenda.database.guard import triggers
from delenda.database.guard.schema import GUARD_SCHEMA
from delenda.database.pool import Connection, Database
from delenda.ledger.keys import Keys
from delenda.ledger.schema import LEDGER_SCHEMA
from delenda.model.environment import Environment
from delenda.model.errors import (
    ConfigError,
    DelendaError,
    OnHold,
    ScopeFenced,
    SourceIdPurged,
    StaleGeneration,
)
from delenda.model.target import MemoryScope, Target

EVERY_TENANT = "*"
"""In a path, in the place of the tenant's key."""

_REFUSALS: dict[str | None, tuple[type[DelendaError], str]] = {
    "DL001": (ScopeFenced, "this scope is fenced by a deletion; it takes writes after `reopen`"),
    "DL002": (StaleGeneration, "this scope was deleted meanwhile; drop what was read before"),
    "DL003": (SourceIdPurged, "this source was deleted from the scope; use another source ID"),
    "DL004": (OnHold, "a legal hold covers this scope; nothing is deleted until its release"),
}


@dataclass(frozen=True)
class Ledger:
    database: Database
    keys: Keys
    installation: UUID

    @classmethod
    async def open(cls, environment: Environment, *, size: int = 10) -> Ledger:
        database = ledger_database(environment, size)
        try:
            async with database.connection() as connection:
                for schema in (GUARD_SCHEMA, LEDGER_SCHEMA):
                    await schema.require(connection, "the ledger")
                keys = Keys(environment.keys_dir)
                return cls(database, keys, await _check_keys(connection, keys))
        except BaseException as error:
            await database.close()
            if isinstance(error, asyncpg.InsufficientPrivilegeError):
                raise ConfigError("this role may not use the ledger; grant it access") from None
            raise

    @property
    def task_queue(self) -> str:
        return f"delenda-{self.installation.hex[:12]}"

    def path(self, target: Target) -> str:
        """The target's keys, such that a covering target's path is a prefix of this one."""
        blind = self.keys.blind_target(target)
        tenant = EVERY_TENANT if target.every_tenant else blind.tenant
        if target.kind == "identifier":
            return f"{tenant}/{self.keys.blind_identifier(target.identifiers[0])}/"
        parts = [tenant, blind.user or "", blind.thread or "", blind.source or ""]
        depth = {"tenant": 1, "user": 2, "thread": 3, "scope": 3, "source": 4}[target.kind]
        return "".join(f"{part}/" for part in parts[:depth])

    def scope_keys(self, scope: MemoryScope) -> tuple[str, str, str]:
        blind = self.keys.blind_scope(scope)
        return blind.tenant, blind.user or "", blind.thread or ""

    async def close(self) -> None:
        await self.database.close()


def ledger_database(environment: Environment, size: int = 10) -> Database:
    advice = (
        "start `delenda dev` in this folder"
        if environment.local
        else "check DELENDA_DATABASE_URL and that the server is running"
    )
    return Database(environment.database_url, label="the ledger", size=size, advice=advice)


async def set_up_ledger(environment: Environment) -> None:
    """Migrate, and make the first keys. Keys that are not this ledger's change nothing."""
    database = ledger_database(environment)
    try:
        async with database.transaction() as connection:
            await triggers.migrate(connection)
            await connection.execute("SET LOCAL lock_timeout TO DEFAULT")
            await LEDGER_SCHEMA.migrate(connection)
            if await connection.fetchval("SELECT id FROM delenda.installation"):
                await _check_keys(connection, Keys(environment.keys_dir))
            await connection.execute(
                "INSERT INTO delenda.installation (key_check) VALUES ($1) ON CONFLICT DO NOTHING",
                Keys.create(environment.keys_dir).digest("key check"),
            )
    except asyncpg.InsufficientPrivilegeError:
        raise ConfigError(
            "this role may not create the ledger's schemas; run `delenda setup` as the database's "
            "owner, or have the output of `delenda setup --sql` applied first"
        ) from None
    finally:
        await database.close()


@contextmanager
def refusals() -> Iterator[None]:
    """Raise the ledger's own SQLSTATEs as the SDK's errors."""
    try:
        yield
    except asyncpg.PostgresError as error:
        if error.sqlstate not in _REFUSALS:
            raise
        kind, message = _REFUSALS[error.sqlstate]
        raise kind(message) from None


async def _check_keys(connection: Connection, keys: Keys) -> UUID:
    row = await connection.fetchrow("SELECT id, key_check FROM delenda.installation")
    if row is None:
        raise ConfigError("the ledger has no keys yet; run `delenda setup`")
    if not hmac.compare_digest(row["key_check"], keys.digest("key check")):
        raise ConfigError(
            f"the keys in {keys.directory} are not this ledger's; point DELENDA_KEYS_DIR at the "
            "folder that it was set up with"
        )
    return UUID(int=row["id"].int)
