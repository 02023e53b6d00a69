"""protoprompt's memory ledger, purged through its own writer, one exact scope at a time."""

from __future__ import annotations

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self, TypeVar

from protoprompt.api import (
    LedgerConflictError,
    LedgerError,
    LedgerNotReadyError,
    MemoryScope,
    MemoryWriter,
    PostgresMemoryLedger,
    SqliteMemoryLedger,
)
from pydantic import Field, SecretStr, model_validator

from delenda.database.sql import identifier
from delenda.database.url import CONNECT_SECONDS
from delenda.model.codes import Code
from delenda.model.errors import ConfigError
from delenda.model.owners import OwnerField, Owners
from delenda.model.status import Finding
from delenda.model.target import DEFAULT_TENANT, Target
from delenda.stores.base import (
    Counts,
    Job,
    Purged,
    Store,
    StoreBlocked,
    StoreContext,
    StoreSettings,
    StoreUnavailable,
)
from delenda.stores.kit import sqlite_file

T = TypeVar("T")

MAPPING = "payloads"
# The actor is part of protoprompt's command: under another, a retry would be a conflict.
ACTOR = "delenda"

# protoprompt cannot list its scopes, so this is the one thing that is read from its tables.
_SCOPES = "SELECT scope_json FROM {0}memory_payloads UNION SELECT scope_json FROM {0}memory_sources"
_PROBE = MemoryScope(kind="delenda-check")


class ProtopromptSettings(StoreSettings):
    path: str | None = Field(default=None, min_length=1)
    url: SecretStr | None = None
    in_schema: str = Field(
        default="protoprompt_ledger", alias="schema", pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,62}$"
    )
    tenants: bool = True
    """False for a host that leaves the tenant out of its scopes."""
    any_tenant: bool = False

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("give either path, for SQLite, or url, for PostgreSQL")
        if self.path and "in_schema" in self.model_fields_set:
            raise ValueError("schema goes with url; SQLite has none")
        if self.url and not self.url.get_secret_value().startswith(("postgresql:", "postgres:")):
            raise ValueError("url must begin with postgresql://")
        return self


class ProtopromptStore(Store[ProtopromptSettings]):
    Settings = ProtopromptSettings

    def __init__(
        self, name: str, settings: ProtopromptSettings, context: StoreContext | None = None
    ) -> None:
        super().__init__(name, settings, context)
        fields: list[OwnerField] = ["user", "thread"]
        if settings.tenants and not settings.any_tenant:
            fields.append("tenant")
        self._owners = Owners.of(fields, any_tenant=settings.any_tenant)
        self._backend: _Sqlite | _Postgres
        if settings.url is None:
            self._backend = _Sqlite(self.context.base_dir / Path(settings.path or "").expanduser())
        elif find_spec("psycopg"):
            self._backend = _Postgres(settings.url.get_secret_value(), settings.in_schema)
        else:
            raise ConfigError(f"stores.{name} needs psycopg; install protoprompt[postgres]")

    def mappings(self) -> Mapping[str, Owners]:
        return {MAPPING: self._owners}

    def kept(self) -> Mapping[str, str]:
        return {"lifecycle": "protoprompt keeps content-free events under the scope's IDs"}

    async def fence(self, job: Job) -> None:
        await self._count([_PROBE])

    async def purge(self, job: Job) -> Purged:
        # Hashed, as protoprompt takes only short keys without spaces.
        key = f"delenda:{hashlib.sha256(job.operation_id.encode()).hexdigest()}:{job.round}"
        deleted = 0
        for scope in await self._scopes(job.target):
            await job.confirm()
            deleted += await self._purge(scope, key)
        return Purged({MAPPING: deleted})

    async def readback(self, job: Job) -> Counts:
        # Listed afresh: a repeated key gets its first receipt back, whatever was written since.
        return {MAPPING: await self._count(await self._scopes(job.target))}

    async def check(self) -> list[Finding]:
        await self._count([_PROBE])
        named = "tenant" in self._owners.fields

        def misfits(scope: MemoryScope) -> bool:
            return not scope.tenant if named else scope.tenant not in ("", DEFAULT_TENANT)

        if self._owners.any_tenant:
            return []
        count = await self._call(lambda: len(self._scopes_now(misfits)))
        if not count:
            return []
        message = (
            f"{count:,} scopes have no tenant, and are deleted only under the tenant 'default'; "
            "if the host names none, set tenants = false"
            if named
            else f"{count:,} scopes have a tenant and would be missed; remove tenants = false"
        )
        return [
            Finding(
                level="warning" if named else "error",
                code=Code.PROTOPROMPT_TENANCY,
                store=self.name,
                message=message,
            )
        ]

    async def _scopes(self, target: Target) -> list[MemoryScope]:
        """The target's exact scopes that hold anything, of every `kind`."""
        wanted = self._owners.select(target)
        if wanted is None:
            return []

        def find() -> list[MemoryScope]:
            # protoprompt checks its schema here, and rejects row-level security that hides rows.
            self._count_now(_PROBE)
            return self._scopes_now(matches)

        def matches(scope: MemoryScope) -> bool:
            has = {
                "tenant": scope.tenant or DEFAULT_TENANT,
                "user": scope.user or None,
                "thread": scope.thread or None,
            }
            if any(has[field] != value for field, value in wanted.items()):
                return False
            if has["tenant"] != target.tenant and not self._owners.any_tenant:
                raise StoreBlocked(
                    Code.PROTOPROMPT_TENANCY,
                    "this user ID also has scopes in a tenant, and may be someone else there; "
                    "remove tenants = false, or set any_tenant = true",
                )
            return True

        return await self._call(find)

    def _scopes_now(self, wanted: Callable[[MemoryScope], bool]) -> list[MemoryScope]:
        # Compared here and not in SQL, where each database would read the JSON in its own way.
        with self._backend.scope_rows() as rows:
            return list(filter(wanted, (MemoryScope(**json.loads(text)) for (text,) in rows)))

    async def _purge(self, scope: MemoryScope, key: str) -> int:
        def purge() -> int:
            with closing(self._backend.ledger()) as ledger:
                receipt = MemoryWriter(ledger, scope=scope, actor=ACTOR).purge_payloads(key)
            return receipt.payload_rows_deleted

        return await self._call(purge)

    async def _count(self, scopes: list[MemoryScope]) -> int:
        # A call for each, so that a cancelled step leaves little running in its thread.
        total = 0
        for scope in scopes:
            total += await self._call(partial(self._count_now, scope))
        return total

    def _count_now(self, scope: MemoryScope) -> int:
        with closing(self._backend.ledger()) as ledger:
            writer = MemoryWriter(ledger, scope=scope, actor=ACTOR)
            return writer.payload_readback().payload_record_count

    async def _call(self, work: Callable[[], T]) -> T:
        def blocking() -> T:
            try:
                with self._backend.translated():
                    return work()
            except LedgerNotReadyError:
                raise StoreBlocked(
                    Code.PROTOPROMPT_NOT_SET_UP,
                    "there is no protoprompt ledger here; check path, or url and schema",
                ) from None
            except LedgerConflictError:
                raise StoreUnavailable("protoprompt's ledger is busy with other writers") from None
            except (LedgerError, ValueError, TypeError):
                raise StoreBlocked(
                    Code.PROTOPROMPT_REJECTED,
                    "protoprompt rejects its schema or these rows; its dry_run_setup() and "
                    "payload_readback() say why",
                ) from None

        return await asyncio.to_thread(blocking)


class _Sqlite:
    translated = staticmethod(sqlite_file.translated)

    def __init__(self, path: Path) -> None:
        self._path = path

    def ledger(self) -> SqliteMemoryLedger:
        sqlite_file.require_file(self._path)
        ledger = SqliteMemoryLedger(str(self._path.absolute()))
        # The setting belongs to the connection, which protoprompt has no public way to reach.
        sqlite_file.overwrite_deleted(ledger._conn)
        return ledger

    @contextmanager
    def scope_rows(self) -> Iterator[Iterator[Any]]:
        # The cursor is closed too: left half read, it would keep the host from writing.
        with (
            closing(sqlite_file.connect(self._path)) as connection,
            closing(connection.execute(_SCOPES.format(""))) as rows,
        ):
            yield rows


class _Postgres:
    """psycopg is protoprompt's own driver, and is installed only by hosts that use PostgreSQL."""

    def __init__(self, url: str, schema: str) -> None:
        self._url = url
        self._schema = schema

    def ledger(self) -> PostgresMemoryLedger:
        return PostgresMemoryLedger(self._conninfo(), schema=self._schema)

    @contextmanager
    def scope_rows(self) -> Iterator[Iterator[Any]]:
        import psycopg

        with psycopg.connect(self._conninfo()) as connection, connection.cursor("scopes") as rows:
            connection.execute("SET LOCAL row_security = off")
            rows.itersize = 5000
            yield rows.execute(_SCOPES.format(f"{identifier(self._schema)}."))

    @contextmanager
    def translated(self) -> Iterator[None]:
        import psycopg

        try:
            yield
        except psycopg.errors.InsufficientPrivilege:
            raise StoreBlocked(
                Code.ACCESS_DENIED, "give the role in url the rights that the host's own role has"
            ) from None
        except (psycopg.OperationalError, psycopg.InterfaceError) as error:
            raise StoreUnavailable(
                f"cannot reach protoprompt's database ({type(error).__name__}); "
                "check url and that the server is running"
            ) from None

    def _conninfo(self) -> str:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict, make_conninfo

        try:
            timeout = conninfo_to_dict(self._url).get("connect_timeout", CONNECT_SECONDS)
        except ProgrammingError:
            raise ConfigError("the url of protoprompt's database is malformed") from None
        return make_conninfo(self._url, connect_timeout=timeout)
