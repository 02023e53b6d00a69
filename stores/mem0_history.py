"""mem0's SQLite file: `history`, tied to people only through their vectors, and `messages`."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, closing
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import unquote

from pydantic import Field

from delenda.database.sql import queries
from delenda.model.codes import Code
from delenda.model.errors import ConfigError
from delenda.model.owners import OwnerField, Owners
from delenda.model.status import Finding
from delenda.stores.base import Counts, Job, Listing, Purged, Store, StoreBlocked, StoreSettings
from delenda.stores.kit.sqlite_file import Session

SQL = queries(__file__)

HISTORY, MESSAGES = "history", "messages"

_NOTE = "memory_ids"
_SESSION_KEYS = ("agent_id", "run_id", "user_id")
_NEXT_KEY = re.compile(f"&(?=(?:{'|'.join(_SESSION_KEYS)})=)")
_UNESCAPED = re.compile(r"[&=]|%(?!25|26|3D)")


class Mem0HistorySettings(StoreSettings):
    path: str = Field(min_length=1)
    vectors: str
    any_tenant: bool = False
    """For `messages`, which has no place for a tenant that the host keeps in metadata."""


class Mem0HistoryStore(Store[Mem0HistorySettings]):
    Settings = Mem0HistorySettings
    page_size = 1000

    def follows(self) -> Collection[str]:
        return (self.settings.vectors,)

    def mappings(self) -> Mapping[str, Owners]:
        vectors = self._memories.owners
        any_tenant = self.settings.any_tenant or vectors.any_tenant
        messages = Owners.of(self._keys, any_tenant=any_tenant and "tenant" not in self._keys)
        return {HISTORY: vectors, MESSAGES: messages}

    def kept(self) -> Mapping[str, str]:
        return {
            "history without a vector": "mem0 does not record whose it is, so the history of "
            "memories that were deleted before this request is not reached"
        }

    async def fence(self, job: Job) -> None:
        async with self._session():
            return

    async def drain(self, job: Job) -> None:
        await self._note_memories(job)

    async def purge(self, job: Job) -> Purged:
        async with self._session() as session:
            counts = dict.fromkeys(await self._find(session, job), 0)
            for mapping in counts:
                after = ""
                while ids := await session.run(partial(self._page, mapping, after)):
                    await job.confirm()
                    counts[mapping] += await session.run(partial(_delete, mapping, ids))
                    after = ids[-1]
        return Purged(counts)

    async def readback(self, job: Job) -> Counts:
        # A memory written since the drain is a leftover among the vectors, and their next round
        # would take the only link to its history.
        await self._note_memories(job)
        async with self._session() as session:
            return await self._find(session, job)

    async def check(self) -> list[Finding]:
        async with self._session() as session:
            (count,) = await session.run(lambda db: db.execute(SQL["unlinked"]).fetchone())
        if not count:
            return []
        message = (
            f"{count:,} history rows hold the text of memories that were deleted through mem0; "
            "nothing says whose they are, so no request reaches them: delete them yourself"
        )
        return [
            Finding(level="warning", code="MEM0_UNLINKED_HISTORY", store=self.name, message=message)
        ]

    @cached_property
    def _listings(self) -> Mapping[str, Listing]:
        vectors = self.context.peers.get(self.settings.vectors)
        return vectors.listings() if vectors else {}

    @cached_property
    def _memories(self) -> Listing:
        """One of the collections of memories, which must all record their owners alike."""
        found = [each for name, each in self._listings.items() if not name.endswith("_entities")]
        if not found or any((f.owners, f.keys) != (found[0].owners, found[0].keys) for f in found):
            raise ConfigError(
                f"stores.{self.name}.vectors must name a postgres store with the mem0 preset, "
                "or a qdrant store whose collections are mapped alike"
            )
        return found[0]

    @cached_property
    def _keys(self) -> dict[OwnerField, str]:
        """The key of `session_scope` for each owner field.

        They are taken from the vectors' mapping, so that the two cannot mean different people.
        """
        mapped = self._memories.keys
        keys = {field: key for field, key in mapped.items() if key in _SESSION_KEYS}
        if not keys or ("user" in mapped and "user" not in keys):
            raise ConfigError(
                f"stores.{self.name} cannot tell whose messages are; in stores."
                f"{self.settings.vectors}, map the user to one of {', '.join(_SESSION_KEYS)}"
            )
        return keys

    async def _note_memories(self, job: Job) -> None:
        if self.mappings()[HISTORY].select(job.target):
            for listing in self._listings.values():
                async for ids in listing.ids(job.target):
                    await job.notes.add(_NOTE, ids)

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[Session]:
        path = self.context.base_dir / Path(self.settings.path).expanduser()
        with closing(Session(path)) as session:
            await session.run(_prepare)
            yield session

    async def _find(self, session: Session, job: Job) -> Counts:
        """List the target's rows in the session's own table, so that memory stays bounded."""
        counts = {}
        mappings = self.mappings()
        if mappings[HISTORY].select(job.target):
            async for ids in job.notes.pages(_NOTE):
                await session.run(partial(_add_memories, ids))
            counts[HISTORY] = await session.run(_find_history)
        if selection := mappings[MESSAGES].select(job.target):
            wanted = {self._keys[field]: value for field, value in selection.items()}
            counts[MESSAGES] = await session.run(partial(_find_messages, wanted))
        return counts

    def _page(self, mapping: str, after: str, db: sqlite3.Connection) -> list[str]:
        return [id_ for (id_,) in db.execute(SQL["page"], (mapping, after, self.page_size))]


def _prepare(db: sqlite3.Connection) -> None:
    if db.execute(SQL["tables"]).fetchone() != (2,):
        raise StoreBlocked(
            Code.MEM0_TABLES_MISSING,
            "the file lacks mem0's history or messages table; set path to its history_db_path",
        )
    db.executescript(SQL["prepare"])


def _add_memories(ids: list[str], db: sqlite3.Connection) -> None:
    db.execute(SQL["add_memories"], (json.dumps(ids),))


def _find_history(db: sqlite3.Connection) -> int:
    return db.execute(SQL["find_history"]).rowcount


def _find_messages(wanted: Mapping[str, str | None], db: sqlite3.Connection) -> int:
    def is_wanted(session_scope: str) -> bool:
        has = _read_scope(session_scope)
        return all(has.get(key) == value for key, value in wanted.items())

    db.create_function("is_wanted", 1, is_wanted)
    # Only a quick first cut; `is_wanted` decides.
    plain = max(filter(None, wanted.values()), key=len)
    escaped = plain.replace("%", "%25").replace("&", "%26").replace("=", "%3D")
    return db.execute(SQL["find_messages"], {"plain": plain, "escaped": escaped}).rowcount


def _read_scope(session_scope: str) -> dict[str, str]:
    """`run_id=r&user_id=u`, with `%`, `&` and `=` escaped in each value."""
    pairs = (part.partition("=") for part in _NEXT_KEY.split(session_scope))
    # A value that cannot be the result of escaping is read as it stands.
    return {key: value if _UNESCAPED.search(value) else unquote(value) for key, _, value in pairs}


def _delete(mapping: str, ids: list[str], db: sqlite3.Connection) -> int:
    return db.execute(SQL[f"delete_{mapping}"], (json.dumps(ids),)).rowcount
