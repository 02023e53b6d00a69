"""The journal: what the ledger must not forget, kept where its backups are not.

The ledger's events are a transactional outbox. An event commits there first, and a flush copies the
waiting ones into the next numbered, sealed segment. Each segment holds the hash of the one before.
The ledger's head row has the last one's number and hash, and a flush locks it, so all workers write
one chain.

The segment is written before the head commits. So a segment past the head has two causes:

- A flush died between the two. The ledger has all of the segment's events, and adopts it.
- The ledger was restored from a backup. It lacks some, and LedgerWentBack is raised until `delenda
  replay` has put them back.

The ledger is *level* with the journal when no segment lies past its head.
"""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import ClassVar, TypeVar, get_args

import asyncpg
from pydantic import ValidationError

from delenda.database.pool import Connection
from delenda.database.sql import queries
from delenda.ledger.journal.storage import JournalStorage, last_number, segment_name
from delenda.ledger.ledger import Ledger
from delenda.model.codes import Code
from delenda.model.errors import ConfigError, DelendaError, WrongState
from delenda.model.failpoints import failpoint
from delenda.model.journal import (
    EntryKind,
    JournalEntry,
    Segment,
)

SQL = queries(__file__)

T = TypeVar("T")

EVENTS_PER_SEGMENT = 1000


class JournalError(DelendaError):
    code: ClassVar[str] = Code.JOURNAL_UNAVAILABLE


class JournalDamaged(JournalError):
    code = Code.JOURNAL_DAMAGED


class LedgerWentBack(JournalError):
    code = Code.LEDGER_WENT_BACK

    def __init__(self, advice: str = "run `delenda replay`") -> None:
        super().__init__(
            f"the journal has entries that the ledger has forgotten, as after a restore; {advice}"
        )


class Journal:
    def __init__(self, ledger: Ledger, storage: JournalStorage) -> None:
        self._ledger = ledger
        self._storage = storage
        # One flush serves all who queued behind it, and only one of them holds a connection.
        self._turn = asyncio.Lock()
        self._last_seen: int | None = None

    async def flush(self) -> None:
        """Write the waiting events. On return, all that had committed are durable."""
        async with self._turn:
            while not await self._is_level(and_flushed=True):
                async with self._locked() as (connection, number, digest):
                    if await self._append(connection, number, digest):
                        return

    async def require_level(self) -> None:
        """Raise LedgerWentBack if the journal knows something that the ledger does not."""
        if not await self._is_level(and_flushed=False):
            await self.flush()

    async def verify(self, latest: int | None = None) -> int:
        """Check the hash chain of all segments, or the latest few, and return the last number."""
        async with self._ledger.database.connection() as connection:
            head, head_digest, _ = await _head(connection)
        last = max(head, await self._io(last_number, self._storage))
        first = 1 if latest is None else max(1, last - latest + 1)
        expected = "" if first == 1 else None
        for number in range(first, last + 1):
            segment, digest = await self.read(number)
            if expected not in (None, segment.previous) or (
                number == head and digest != head_digest
            ):
                raise _damaged(number, "belongs to another journal")
            expected = digest
        return last

    async def inspect(self, latest: int) -> None:
        """Verify the latest segments, and that the ledger knows of them all. Changes nothing."""
        await self.verify(latest)
        await self.require_known()

    async def require_known(self) -> None:
        """Raise LedgerWentBack as `require_level` does, but without writing anything."""
        async with self._ledger.database.connection() as connection:
            number, _, _ = await _head(connection)
            while await self._goes_past(number):
                number += 1
                if await unknown(connection, (await self.read(number))[0]):
                    raise LedgerWentBack

    async def read(self, number: int) -> tuple[Segment, str]:
        """Return a segment and its hash, or raise JournalDamaged."""
        data = await self._io(self._storage.read, segment_name(number))
        if data is None:
            raise _damaged(number, "is missing")
        try:
            plain = self._ledger.keys.unseal(data, f"journal/{number}")
        except ConfigError:
            raise _damaged(number, "is torn or altered, or sealed with other keys") from None
        try:
            return Segment.model_validate_json(plain), hashlib.sha256(data).hexdigest()
        except ValidationError:
            raise _damaged(number, "was written by a newer release") from None

    async def start_again(self) -> None:
        """Write the ledger's whole history to an empty place."""
        async with self._locked() as (connection, _, _):
            if await self._io(last_number, self._storage):
                raise WrongState("the journal is not empty; configure a new place for it first")
            await connection.execute(SQL["start_again"])
        await self.flush()

    async def _is_level(self, *, and_flushed: bool) -> bool:
        async with self._ledger.database.connection() as connection:
            number, _, waiting = await _head(connection)
        if and_flushed and waiting:
            return False
        return not await self._goes_past(number)

    async def _goes_past(self, number: int) -> bool:
        """Say whether a segment follows this one. Raises JournalDamaged at a gap."""
        if await self._io(self._storage.read, segment_name(number + 1)) is not None:
            return True
        # A gap looks like the end. Listing is slow, so look only at first and after a restore.
        in_doubt = self._last_seen is None or number < self._last_seen
        if in_doubt and await self._io(last_number, self._storage) > number:
            await self.read(number + 1)  # missing, unless it has just been written
            return True
        self._last_seen = number
        return False

    async def _append(self, connection: Connection, number: int, digest: str) -> bool:
        """Write or adopt one segment, and say whether that took all the waiting events."""
        if await self._goes_past(number):
            # A flush that died before its commit left it, or else the ledger has been restored.
            segment, found = await self.read(number + 1)
            if segment.previous != digest or await unknown(connection, segment):
                raise LedgerWentBack
            await adopt(connection, number + 1, segment, found)
            return False
        if number and (await self.read(number))[1] != digest:
            raise _damaged(number, "belongs to another journal")
        rows = await connection.fetch(SQL["take_waiting"], get_args(EntryKind), EVENTS_PER_SEGMENT)
        # Asked before the slow write, or a steady stream of new events would never let this end.
        _, _, more = await _head(connection)
        if rows:
            segment = Segment(previous=digest, entries=[JournalEntry(**row) for row in rows])
            plain = segment.model_dump_json().encode()
            data = self._ledger.keys.seal(plain, f"journal/{number + 1}")
            await self._io(self._storage.write, segment_name(number + 1), data)
            await connection.execute(SQL["move_head"], number + 1, hashlib.sha256(data).hexdigest())
            failpoint("journal:before_commit")
        return not more

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[tuple[Connection, int, str]]:
        """Open a transaction that locks the head, and yield it with the head's number and hash."""
        try:
            async with self._ledger.database.transaction() as connection:
                await connection.execute("SET LOCAL lock_timeout = '10s'")
                (head,) = await connection.fetch(SQL["lock_head"])
                yield connection, head["number"], head["digest"]
        except asyncpg.LockNotAvailableError:
            raise JournalError("a stalled worker or a replay has the journal locked") from None

    async def _io(self, call: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.to_thread(call, *arguments)
        except OSError as error:
            cause = error.strerror or type(error).__name__
            raise JournalError(f"cannot use the journal ({cause}); check its place") from None


async def unknown(connection: Connection, segment: Segment) -> list[JournalEntry]:
    """Return the segment's entries for which the ledger has no event."""
    rows = await connection.fetch(SQL["unknown"], *_identities(segment))
    return [segment.entries[row["position"] - 1] for row in rows]


async def adopt(connection: Connection, number: int, segment: Segment, digest: str) -> None:
    """Move the head to an existing segment, and mark its events as journaled."""
    await connection.execute(SQL["mark_journaled"], *_identities(segment))
    await connection.execute(SQL["move_head"], number, digest)


def _identities(segment: Segment) -> list[list[object]]:
    entries = segment.entries
    return [[e.subject for e in entries], [e.kind for e in entries], [e.at for e in entries]]


async def _head(connection: Connection) -> tuple[int, str, bool]:
    (row,) = await connection.fetch(SQL["head"])
    return row["number"], row["digest"], row["waiting"]


def _damaged(number: int, what: str) -> JournalDamaged:
    return JournalDamaged(
        f"the journal's segment {segment_name(number)} {what}; restore it or correct the journal's "
        "place, or if the ledger is whole, begin a new journal with `delenda setup --new-journal`"
    )
