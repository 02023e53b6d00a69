"""Connections to PostgreSQL, for the ledger and for hosts' databases alike."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TypeAlias

import asyncpg

from delenda.model.errors import ConfigError, Unavailable

if TYPE_CHECKING:
    Connection: TypeAlias = (
        asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
    )
else:
    Connection = asyncpg.Connection

CONNECT_SECONDS = 10

# Whatever the server's defaults are: a commit must survive a crash, each statement must see
# what committed before it, and a frozen worker must not keep its locks for ever.
# Compiling a query takes longer than running ours.
_SESSION = """
SET synchronous_commit = on;
SET jit = off;
SET default_transaction_isolation = 'read committed';
SET idle_in_transaction_session_timeout = '60s';
DO $$ BEGIN
    -- Stop a dead worker's statement, rather than let it run to its end. Not every OS can.
    SET client_connection_check_interval = '500ms';
EXCEPTION WHEN invalid_parameter_value THEN END $$;
"""

_DRIVER_ERRORS = (OSError, asyncpg.InterfaceError, asyncpg.InternalClientError)
_OUTAGES = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.AdminShutdownError,
    asyncpg.CrashShutdownError,
    asyncpg.CannotConnectNowError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TargetServerAttributeNotMatched,
)


class Database:
    """A pool that connects on first use, and reports trouble without the driver's text.

    Raises Unavailable for an outage, and ConfigError for what a person must fix. jsonb values
    are Python values in both directions.
    """

    def __init__(self, url: str, *, label: str, size: int = 10, advice: str = "") -> None:
        if not url.startswith(("postgresql://", "postgres://")):
            raise ConfigError(f"the URL of {label} must begin with postgresql://")
        self._url = url
        self._label = label
        self._size = size
        self._advice = advice or "check its URL and that the server is running"
        self._pool: asyncpg.Pool[asyncpg.Record] | None = None
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        pool = self._pool or await self._open()
        connection = await self._acquire(pool)
        try:
            yield connection
        except asyncio.CancelledError:
            # A polite release would wait for a server that may never answer.
            if not _is_gone(connection):
                connection.terminate()
            raise
        except Exception as error:
            if (isinstance(error, _DRIVER_ERRORS) and _is_gone(connection)) or (
                isinstance(error, _OUTAGES) and isinstance(error, asyncpg.PostgresError)
            ):
                raise self._unavailable(error) from None
            raise
        finally:
            await pool.release(connection)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self.connection() as connection:
            transaction = connection.transaction()
            await transaction.start()
            try:
                yield connection
            except Exception:
                if not _is_gone(connection):
                    await transaction.rollback()
                raise
            await transaction.commit()

    async def close(self) -> None:
        if self._pool is not None:
            pool, self._pool = self._pool, None
            try:
                async with asyncio.timeout(5):
                    await pool.close()
            except TimeoutError:
                pool.terminate()

    async def _open(self) -> asyncpg.Pool[asyncpg.Record]:
        async with self._opening:
            if self._pool is None:
                self._pool = await asyncpg.create_pool(
                    self._url,
                    min_size=0,
                    max_size=self._size,
                    timeout=CONNECT_SECONDS,
                    init=_prepare,
                    reset=_keep_session,
                    server_settings={"application_name": "delenda"},
                )
            return self._pool

    async def _acquire(
        self, pool: asyncpg.Pool[asyncpg.Record]
    ) -> asyncpg.pool.PoolConnectionProxy[asyncpg.Record]:
        try:
            return await pool.acquire()
        except asyncpg.InvalidAuthorizationSpecificationError:
            raise ConfigError(f"{self._label} refused the user or password in its URL") from None
        except asyncpg.InvalidCatalogNameError:
            raise ConfigError(f"the URL of {self._label} names no existing database") from None
        except asyncpg.InsufficientPrivilegeError:
            raise ConfigError(f"{self._label} does not let this role connect") from None
        except (asyncpg.UndefinedObjectError, asyncpg.InvalidParameterValueError):
            raise ConfigError(
                f"the URL of {self._label} has a parameter that PostgreSQL does not accept, such "
                "as Prisma's ?schema=; remove it"
            ) from None
        except _OUTAGES as error:
            raise self._unavailable(error) from None
        except (ValueError, OverflowError):
            raise ConfigError(f"the URL of {self._label} is malformed") from None
        except (*_DRIVER_ERRORS, asyncpg.PostgresError) as error:
            raise self._unavailable(error) from None

    def _unavailable(self, error: Exception) -> Unavailable:
        return Unavailable(f"cannot reach {self._label} ({type(error).__name__}); {self._advice}")


def _is_gone(connection: Connection) -> bool:
    try:
        return connection.is_closed()
    except asyncpg.InterfaceError:  # the pool has already taken a dead connection back
        return True


async def _prepare(connection: asyncpg.Connection[asyncpg.Record]) -> None:
    await connection.execute(_SESSION)
    await connection.set_type_codec(
        "jsonb", schema="pg_catalog", encoder=json.dumps, decoder=json.loads
    )


async def _keep_session(connection: asyncpg.Connection[asyncpg.Record]) -> None:
    """Users of the pool change settings only with SET LOCAL, so there is nothing to reset."""
