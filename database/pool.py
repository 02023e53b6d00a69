"""Connections to PostgreSQL, for the ledger and for hosts' databases alike."""

from __future__ import annotations

import asyncio
import re
import ssl
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TypeAlias

import asyncpg

from delenda.database.sessions import Connector
from delenda.database.url import for_driver, require_scheme
from delenda.model.errors import ConfigError, Unavailable

if TYPE_CHECKING:
    Connection: TypeAlias = (
        asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
    )
else:
    Connection = asyncpg.Connection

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
    are Python values in both directions. The URL may be a transaction pooler's, so a statement
    must leave nothing in the session: use SET LOCAL, transaction locks and ON COMMIT DROP.
    """

    def __init__(self, url: str, *, label: str, size: int = 10, advice: str = "") -> None:
        require_scheme(url, label)
        self._url = url
        self._parameters: Collection[str] = ()
        self._label = label
        self._size = size
        self._advice = advice or "check its URL and that the server is running"
        self._pool: asyncpg.Pool[asyncpg.Record] | None = None
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        pool = self._pool or await self._open()
        connection = await self._acquire(pool)
        read_only = False
        try:
            yield connection
        except asyncio.CancelledError:
            # A polite release would wait for a server that may never answer.
            if not _is_gone(connection):
                connection.terminate()
            raise
        except Exception as error:
            read_only = isinstance(error, asyncpg.ReadOnlySQLTransactionError)
            if (isinstance(error, _DRIVER_ERRORS) and _is_gone(connection)) or (
                isinstance(error, _OUTAGES) and isinstance(error, asyncpg.PostgresError)
            ):
                raise self._unavailable(error) from None
            raise
        finally:
            if read_only or _is_read_only(connection):
                # After a failover the old primary keeps its connections. Only a new one moves.
                await pool.expire_connections()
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
                url = for_driver(self._url, self._label)
                self._parameters = url.parameters
                self._pool = await asyncpg.create_pool(
                    min_size=0,
                    max_size=self._size,
                    connect=Connector(url, self._label),
                    reset=_keep_session,
                )
            return self._pool

    async def _acquire(
        self, pool: asyncpg.Pool[asyncpg.Record]
    ) -> asyncpg.pool.PoolConnectionProxy[asyncpg.Record]:
        try:
            return await pool.acquire()
        except (*_DRIVER_ERRORS, asyncpg.PostgresError, ValueError, OverflowError) as error:
            if cause := self._lasting_cause(error):
                raise ConfigError(cause) from None
            raise self._unavailable(error) from None

    def _lasting_cause(self, error: Exception) -> str | None:
        """Say why a connection failed, if trying again would not help."""
        label, text = self._label, str(error)
        match error:
            case ssl.SSLCertVerificationError():
                return (
                    f"the certificate of {label} is not trusted ({error.verify_message}); "
                    "check the host and sslrootcert in its URL"
                )
            case ssl.SSLError() if error.reason is None or error.library in ("X509", "PEM"):
                if type(error) is ssl.SSLError:  # Its subclasses are for a connection that broke.
                    return f"the URL of {label} has an unusable sslrootcert, sslcert or sslkey"
            case ConnectionError() if "rejected SSL upgrade" in text:
                return f"{label} does not offer TLS, which the sslmode in its URL demands"
            case asyncpg.InvalidAuthorizationSpecificationError() if "pg_hba.conf" in text:
                return f"{label} admits no such connection; check sslmode, and its pg_hba.conf"
            case asyncpg.InvalidAuthorizationSpecificationError() if "certificate" in text:
                return f"{label} wants a client certificate; check sslcert and sslkey in its URL"
            case asyncpg.InvalidAuthorizationSpecificationError():
                return f"{label} refused the user or password in its URL"
            case asyncpg.InvalidCatalogNameError():
                return f"the URL of {label} names no existing database"
            case asyncpg.InsufficientPrivilegeError():
                return f"{label} does not let this role connect"
            case asyncpg.UndefinedObjectError() | asyncpg.InvalidParameterValueError():
                return self._refused_parameter(text)
            # PgBouncer gives every refusal this one code.
            case asyncpg.ProtocolViolationError() if "startup parameter" in text:
                return self._refused_parameter(text)
            case asyncpg.PostgresConnectionError() if (
                "statement pooling" in f"{text} {error.__cause__}"
            ):
                return f"{label} is behind a pooler in statement mode; use its transaction mode"
            case ValueError() | OverflowError():
                return f"the URL of {label} is malformed"
        return None

    def _refused_parameter(self, text: str) -> str:
        words = re.findall(r"[\w.]+", text)
        name = next((name for name in self._parameters if name in words), "options")
        return (
            f"the URL of {self._label} has a parameter that the server refuses, {name}; remove it"
        )

    def _unavailable(self, error: Exception) -> Unavailable:
        return Unavailable(f"cannot reach {self._label} ({type(error).__name__}); {self._advice}")


def _is_gone(connection: Connection) -> bool:
    try:
        return connection.is_closed()
    except asyncpg.InterfaceError:  # the pool has already taken a dead connection back
        return True


def _is_read_only(connection: Connection) -> bool:
    """Read what the server last announced, which takes no round trip."""
    if _is_gone(connection):
        return False
    settings = connection.get_settings()
    names = ("in_hot_standby", "default_transaction_read_only")
    return any(getattr(settings, name, None) == "on" for name in names)


async def _keep_session(connection: asyncpg.Connection[asyncpg.Record]) -> None:
    """Users of the pool change settings only with SET LOCAL, so there is nothing to reset."""
