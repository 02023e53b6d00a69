"""A host's SQLite file, used from a thread, and never created by looking for it."""

from __future__ import annotations

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from delenda.model.codes import Code
from delenda.stores.base import StoreBlocked, StoreUnavailable

T = TypeVar("T")

_BUSY_SECONDS = 5
_PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)
_DENIED = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)


def require_file(path: Path) -> None:
    if not path.is_file():
        raise StoreBlocked(
            Code.SQLITE_FILE_MISSING,
            "path names no file on the worker's machine; correct or mount it",
        )


def connect(path: Path) -> sqlite3.Connection:
    """In autocommit mode, so that the host is never locked out between two statements."""
    require_file(path)
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS, isolation_level=None
    )
    overwrite_deleted(connection)
    return connection


def overwrite_deleted(connection: sqlite3.Connection) -> None:
    """Most builds of SQLite would leave deleted text in the file's free pages."""
    connection.execute("PRAGMA secure_delete = ON")


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        name = getattr(error, "sqlite_errorname", type(error).__name__)
        if code in _PASSING:
            raise StoreUnavailable(f"the file is locked, or its disk is failing ({name})") from None
        if code in _DENIED:
            raise StoreBlocked(
                Code.ACCESS_DENIED, "let the worker write to the file and to its folder"
            ) from None
        raise StoreBlocked(
            Code.SQLITE_FILE_UNUSABLE,
            f"the file is damaged or is something else ({name}); check path",
        ) from None


class Session:
    """One connection, on a thread of its own so that its calls run in order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "delenda-sqlite")
        self._connection: sqlite3.Connection | None = None

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def blocking() -> T:
            with translated():
                self._connection = self._connection or connect(self._path)
                return work(self._connection)

        return await asyncio.wrap_future(self._thread.submit(blocking))

    def close(self) -> None:
        """Stops the statement that is running, and does not wait for it."""
        if self._connection:
            self._connection.interrupt()
        self._thread.submit(self._disconnect)
        self._thread.shutdown(wait=False)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
