"""Keeping earlier requests' fences and notes in force when `setup` meets a changed configuration.

Fences and notes are named after a store's mappings, and claimed under the store's name. So around
the store's own setup, this:

1. moves the requests of a store that has left the file to a new one in the same database;
2. copies notes to their new names, unless they might now mean someone else: then it refuses,
   or if told to drop them, notes that for the receipt;
3. raises the standing fences under their new names, before the new guards look for them;
4. does 2 and 3 again for the requests that workers with the old file were still working on.

Each part is safe to repeat, and the new layout is recorded last, so a run can be interrupted.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

from delenda.database.guard import fences, handover
from delenda.engine.runtime import Runtime
from delenda.ledger.requests import by_store
from delenda.ledger.requests.notes import SealedNotes
from delenda.ledger.requests.sealing import target_of
from delenda.ledger.setups import SetupHistory
from delenda.model.config_file import LEDGER
from delenda.model.deletion import now
from delenda.model.errors import ConfigError
from delenda.model.request import Request
from delenda.stores.base import Job, Store
from delenda.stores.kit.carrying import Carrier, Layout, NoteChange, carried, carrier_of, dropped

OldKeys = Literal["keep", "drop"]

_CLOCK_SKEW = timedelta(minutes=5)


@dataclass
class CarryOver:
    """What one store's setup must carry over. `plan` finds that out, and changes nothing."""

    runtime: Runtime
    store: Store[Any]
    carrier: Carrier
    former_name: str
    earlier: Layout
    layout: Layout
    changes: list[NoteChange] = field(default_factory=list)
    given_up: list[NoteChange] = field(default_factory=list)

    async def set_up(self) -> list[str]:
        """Run the store's setup, with no moment at which a standing fence is not obeyed."""
        began, renamed = now() - _CLOCK_SKEW, self.former_name != self.store.name
        due = await self.carrier.prepare() or self.layout != self.earlier
        if renamed:
            await self._take_over()
        if due:
            await self._refence(None)
        guarded = await self.store.setup()
        if renamed:
            await self.carrier.remove_guards_of(self.former_name)
            await self._take_over()
        if due:
            await self._refence(began)
        return guarded

    async def _take_over(self) -> None:
        ledger, old, new = self.runtime.ledger, self.former_name, self.store.name
        async for requests in by_store.pages(ledger, old):
            await self.carrier.take_over(old, _jobs(self.runtime, requests, old))
            for id, names in (await by_store.note_names(ledger, old, requests)).items():
                for name in names:
                    async for page in SealedNotes(ledger, id, old).pages(name):
                        await SealedNotes(ledger, id, new).add(name, page)
            await by_store.rename(ledger, requests, old, new)

    async def _refence(self, since: datetime | None) -> None:
        ledger, name = self.runtime.ledger, self.store.name
        async for requests in by_store.pages(ledger, name, open_since=since):
            noted = await by_store.note_names(ledger, name, requests)
            for id, names in noted.items():
                notes = SealedNotes(ledger, id, name)
                for change in self.given_up:
                    if change.old in names:
                        await notes.add(dropped(change.old), change.subjects)
                for change in [change for change in self.changes if change.old in names]:
                    if change.new:
                        async for page in notes.pages(change.old):
                            await notes.add(change.new, page)
                        names.add(change.new)
                    await notes.add(carried(change.old), [])
            await self.carrier.refence(_jobs(self.runtime, requests, name), noted)


async def plan(
    runtime: Runtime,
    store: Store[Any],
    histories: Mapping[str, SetupHistory],
    old_keys: OldKeys | None,
) -> CarryOver | None:
    """Find what the store's setup must carry over. Raises ConfigError if only a person can tell."""
    if (carrier := carrier_of(store)) is None:
        return None
    former = await _former_name(runtime, store.name, carrier, histories)
    earlier = histories[former].layout if former in histories else {}
    work = CarryOver(runtime, store, carrier, former, earlier, await carrier.layout())
    changes = await carrier.changes(earlier, former)
    doubtful = [change.old for change in changes if change.doubt]
    in_use = await by_store.names_in_use(runtime.ledger, former, doubtful) if doubtful else set()
    for change in changes:
        if not change.doubt or (old_keys == "keep" and change.new):
            work.changes.append(change)
        elif change.old in in_use and old_keys != "drop":
            raise ConfigError(
                f"stores.{store.name}: {change.doubt}, and requests have noted keys by the earlier "
                f"mapping; if that found the right people, {_how_to_keep(change)}. Otherwise use "
                "--old-keys drop, and those requests end as partial"
            )
        else:
            work.given_up.append(change)
    return work


async def mark_ledgers_fences(runtime: Runtime) -> None:
    """Raise the ledger's own fences again if an earlier release raised some, which marks them."""
    async with runtime.ledger.database.connection() as connection:
        if not await handover.has_unmarked(connection):
            return
    async for requests in by_store.pages(runtime.ledger, LEDGER):
        jobs = {fences.claim_id(j.request_id, LEDGER): j for j in _jobs(runtime, requests, LEDGER)}
        standing = await handover.unreleased(runtime.ledger.database, jobs)
        for error in await runtime.ledger_store.fence_many([jobs[id] for id in standing]):
            if error:
                raise error


def _how_to_keep(change: NoteChange) -> str:
    if change.new:
        return "use --old-keys keep"
    if change.subjects:
        return "go back to it, as they cannot be carried over"
    return "first run `delenda setup` with it"


async def _former_name(
    runtime: Runtime, name: str, carrier: Carrier, histories: Mapping[str, SetupHistory]
) -> str:
    """Return the name under which the last setup knew this store, or its own if it is new."""
    present = runtime.registry.current().stores
    for former in () if name in histories else sorted(histories.keys() - present.keys()):
        async with aclosing(by_store.pages(runtime.ledger, former)) as pages:
            some: list[Request] = await anext(pages, [])
        if await carrier.was_called(former, _jobs(runtime, some, former)):
            return former
    return name


def _jobs(runtime: Runtime, requests: Sequence[Request], store: str) -> list[Job]:
    return [runtime.job(r, target_of(runtime.ledger.keys, r), store) for r in requests]
