"""One scope of the ledger at one generation, and the way to its database."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace

import asyncpg

from delenda.database.pool import Connection
from delenda.ledger.ledger import Ledger, refusals
from delenda.model.errors import (
    ConfigError,
    DelendaError,
    InvalidInput,
    NotFound,
    OperationConflict,
    Unavailable,
    WrongState,
)

SURVIVORS = "DL013"

# Raised by the functions of the memory migrations, with messages that quote nothing.
_ERRORS: dict[str | None, type[DelendaError]] = {
    "DL010": NotFound,
    "DL011": WrongState,
    "DL012": OperationConflict,
    SURVIVORS: ConfigError,
    "DL014": InvalidInput,
}


@dataclass(frozen=True, slots=True)
class PinnedScope:
    ledger: Ledger
    path: str
    generation: int
    sealed_thread: bytes | None = None
    """The thread's ID, for writes to leave with the scope."""

    def naming_thread(self, thread: str) -> PinnedScope:
        sealed = self.ledger.keys.seal(thread.encode(), f"thread/{self.path}")
        return replace(self, sealed_thread=sealed)

    def unseal_thread(self, sealed: bytes) -> str:
        return self.ledger.keys.unseal(sealed, f"thread/{self.path}").decode()

    def digest(self, purpose: str, *parts: str | None) -> bytes:
        """A keyed hash that means nothing in any other scope or generation."""
        return self.ledger.keys.digest(purpose, self.path, str(self.generation), *parts)

    def source_key(self, source_id: str) -> str:
        return self.ledger.keys.blind("source", source_id)


@asynccontextmanager
async def connection(ledger: Ledger) -> AsyncIterator[Connection]:
    with _our_errors():
        async with ledger.database.connection() as opened:
            yield opened


@asynccontextmanager
async def transaction(ledger: Ledger) -> AsyncIterator[Connection]:
    with _our_errors():
        async with ledger.database.transaction() as opened:
            yield opened


@contextmanager
def _our_errors() -> Iterator[None]:
    try:
        with refusals():
            yield
    except asyncpg.InsufficientPrivilegeError:
        raise ConfigError(
            "this role may not use all of the ledger; connect as its owner, or a member of it"
        ) from None
    except asyncpg.PostgresError as error:
        if error.sqlstate in _ERRORS:
            raise _ERRORS[error.sqlstate](error.args[0]) from None
        # The driver's text may quote a row.
        raise Unavailable(
            f"the ledger raised {type(error).__name__}; try again, or see the server's log"
        ) from None
