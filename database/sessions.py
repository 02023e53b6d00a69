"""Opening one connection, with our settings in force and nobody else's changed.

Our statements need a few settings, whatever the server's defaults are. On a direct connection the
session is ours alone, so they are set once. A pooler in transaction mode lends the same session to
the host's own clients, so there nothing may outlast a transaction: each one sets them with
`SET LOCAL`, a lone statement gets a transaction of its own, and no prepared statement has a name.

A pooler is recognised by its greeting. It cannot give the process ID of a backend that it has yet
to choose, so it makes one up. Any such proxy is taken for a transaction pooler, which is safe.
"""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import asyncpg

from delenda.database.url import DriverUrl
from delenda.model.errors import ConfigError

if TYPE_CHECKING:
    DirectConnection = asyncpg.Connection[asyncpg.Record]
else:
    DirectConnection = asyncpg.Connection

OLDEST_VERSION = 15

# A commit must survive a crash, and a frozen worker must not keep its locks for ever.
# Compiling a query takes longer than running ours.
_SETTINGS = ("synchronous_commit = on", "idle_in_transaction_session_timeout = '60s'", "jit = off")
_FOR_TRANSACTION = "".join(f" SET LOCAL {setting};" for setting in _SETTINGS)
# Stop a dead worker's statement, rather than let it run to its end. Not every OS can.
_WATCH_CLIENT = "client_connection_check_interval = '500ms'"
# Each statement must see what committed before it.
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
_FOR_SESSION = f"""{"".join(f"SET {setting};" for setting in _SETTINGS)}
SET default_transaction_isolation = 'read committed';
DO $$ BEGIN SET {_WATCH_CLIENT}; EXCEPTION WHEN invalid_parameter_value THEN END $$;
"""


def _in_transaction(method: Callable[..., Awaitable[Any]]) -> Any:
    """Give a statement a transaction of its own, unless it is in one."""

    async def run(self: PooledConnection, *arguments: Any, **options: Any) -> Any:
        if self.is_in_transaction():
            return await method(self, *arguments, **options)
        try:
            await DirectConnection.execute(self, f"{_BEGIN};{self.opening}")
            result = await method(self, *arguments, **options)
            await DirectConnection.execute(self, "COMMIT")
        except asyncpg.PostgresError:
            if not self.is_closed() and self.is_in_transaction():
                await DirectConnection.execute(self, "ROLLBACK")
            raise
        except BaseException:
            # The transaction may be open, and a later statement in it would never be committed.
            self.terminate()
            raise
        return result

    return run


class PooledConnection(DirectConnection):
    """A connection whose server session is shared with other clients between transactions."""

    opening = _FOR_TRANSACTION
    """The statements that follow each BEGIN."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # Or asyncpg would turn JIT off for the session while it looks up a type.
        self._server_caps: Any = self._server_caps._replace(jit=False)

    _run = _in_transaction(DirectConnection.execute)
    executemany = _in_transaction(DirectConnection.executemany)
    fetch = _in_transaction(DirectConnection.fetch)
    fetchmany = _in_transaction(DirectConnection.fetchmany)
    fetchrow = _in_transaction(DirectConnection.fetchrow)
    fetchval = _in_transaction(DirectConnection.fetchval)
    copy_from_query = _in_transaction(DirectConnection.copy_from_query)
    copy_records_to_table = _in_transaction(DirectConnection.copy_records_to_table)

    async def execute(self, query: str, *arguments: Any, **options: Any) -> str:
        if query.startswith("BEGIN"):
            begin = query if "ISOLATION" in query else query.replace("BEGIN", _BEGIN, 1)
            return await super().execute(f"{begin};{self.opening}")
        status: str = await self._run(query, *arguments, **options)
        return status

    async def _get_statement(self, *arguments: Any, named: object = False, **options: Any) -> Any:
        """Prepare even a cursor's statement without a name, which would stay in the session."""
        prepare = super()._get_statement  # type: ignore[misc]
        if named:  # Looking up its types replaces the unnamed statement, so get that over with.
            await prepare(*arguments, **options)
        return await prepare(*arguments, **options)


class Connector:
    """Opens the connections of one pool. Raises the driver's errors, or ConfigError."""

    def __init__(self, url: DriverUrl, label: str) -> None:
        self._url = url
        self._label = label
        self._pooled = False

    async def __call__(self, *_: Any, **__: Any) -> DirectConnection:
        connection = await asyncpg.connect(
            self._url.dsn,
            timeout=self._url.connect_seconds,
            server_settings={"application_name": "delenda"},
            connection_class=PooledConnection if self._pooled else DirectConnection,
            statement_cache_size=0 if self._pooled else 100,
        )
        try:
            if await self._prepare(connection):
                return connection
        except BaseException:
            connection.terminate()
            raise
        await connection.close()
        self._pooled = True
        return await self()

    async def _prepare(self, connection: DirectConnection) -> bool:
        """Make it ready. False if it was opened as a direct connection, and is none."""
        if type(connection) is PooledConnection:  # asyncpg's isinstance accepts any.
            # A pooler in statement mode refuses this, before any work has begun.
            found = await connection.fetchval("SELECT current_setting('server_version_num')::int")
            version = found // 10000
        else:
            # With no arguments this is a simple query, which prepares nothing.
            own = f"SELECT WHERE pg_catalog.pg_backend_pid() = {connection.get_server_pid():d}"
            if await connection.execute(own) != "SELECT 1":
                return False
            version = connection.get_server_version().major
        if version < OLDEST_VERSION:
            raise ConfigError(
                f"{self._label} is PostgreSQL {version}; Delenda needs {OLDEST_VERSION} or later"
            )
        if type(connection) is PooledConnection:
            with suppress(asyncpg.InvalidParameterValueError):
                await connection.execute(f"SET LOCAL {_WATCH_CLIENT}")
                connection.opening += f" SET LOCAL {_WATCH_CLIENT};"
        else:
            await connection.execute(_FOR_SESSION)
        await connection.set_type_codec(
            "jsonb", schema="pg_catalog", encoder=json.dumps, decoder=json.loads
        )
        return True
