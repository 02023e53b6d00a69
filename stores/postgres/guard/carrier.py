"""Carrying fences and noted keys over an edit of the mappings, or a new name for the store.

A key space is named after the way from its keys to their owner, so it changes with that way. The
layout lists each space's way as *slots*, such as the user's column in the first parent. Noted keys
surely mean the same owner if every slot is as it was, or its old column no longer exists, as after
a rename. If a slot has moved to another column, the old one may have been a mistake, and its keys
someone else's: only an operator can tell.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from delenda.database.guard import fences, handover, triggers
from delenda.database.guard.fences import Fence
from delenda.model.errors import TargetRefused
from delenda.stores.base import Job
from delenda.stores.kit.carrying import Layout, NoteChange
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.guard import install
from delenda.stores.postgres.guard.tables import key_fences, owner_fences, owner_namings
from delenda.stores.postgres.plan_cache import CachedPlan, PlanCache
from delenda.stores.postgres.purge.inspection import Inspection
from delenda.stores.postgres.schema.rows import shape
from delenda.stores.postgres.steps import reading
from delenda.stores.rules.mapping import TableMapping

_FENCES_AT_ONCE = 10_000

Slots = dict[str, list[str]]
"""By the slot's name: a schema, a table, a column, and how the column is read."""


class PostgresCarrier:
    def __init__(self, plans: PlanCache) -> None:
        self._plans = plans
        self._database = plans.database

    async def layout(self) -> Layout:
        with translated():
            plan = (await self._plans.current()).plan
        spaces: dict[str, dict[str, Any]] = {}
        for bound in plan.tables:
            if bound.parent and bound.mapping.action != "keep":
                families = [other.type.family for _, other in bound.link]
                way = {"slots": _slots(bound.mapping), "types": families, "children": []}
                spaces.setdefault(bound.key_space, way)["children"].append(
                    str(bound.table.relation)
                )
        return {"owners": owner_namings(plan), "keys": spaces, "ways": self._ways()}

    def has_outgrown(self, earlier: Layout) -> bool:
        return not set(earlier.get("ways", ())) <= set(self._ways())

    async def changes(self, earlier: Layout, store: str) -> list[NoteChange]:
        before, now = earlier.get("keys", {}), (await self.layout())["keys"]
        columns = {(s, t, c) for way in before.values() for s, t, c, _ in way["slots"].values()}
        with translated():
            async with self._database.connection() as connection:
                gone = await handover.missing_columns(connection, columns)
                # The release recorded no layout, but its guards spell out their key spaces.
                unknown = [] if earlier else await handover.key_spaces(connection, store)
        doubt = "a parent's mapping is not the one that the guards were installed with"
        return [NoteChange(space, None, doubt) for space in unknown if space not in now] + [
            change for space in before for change in _moves(space, before, now, gone)
        ]

    async def prepare(self) -> bool:
        await install.migrate(self._plans)
        with translated():
            async with self._database.connection() as connection:
                return await handover.has_unmarked(connection)

    async def refence(self, jobs: Sequence[Job], noted: Mapping[UUID, Collection[str]]) -> None:
        by_claim = {fences.claim_id(job.request_id, self._plans.store): job for job in jobs}
        with translated():
            now = await self._plans.current()
            standing = await handover.unreleased(self._database, by_claim)
            shapes: dict[object, dict[UUID, Job]] = defaultdict(dict)
            for id in standing:
                shapes[shape(by_claim[id].target)][id] = by_claim[id]
            for alike in shapes.values():
                await fences.raise_fences(self._database, await self._owner_fences(now, alike))
            spaces = {
                bound.key_space: bound
                for bound in now.plan.tables
                if bound.parent and bound.mapping.action != "keep" and not bound.mapping.keep_shared
            }
            held: dict[UUID, list[Fence]] = defaultdict(list)
            for id in standing:
                job = by_claim[id]
                for space in spaces.keys() & noted.get(job.request_id, ()):
                    async for page in job.notes.pages(space):
                        members = (json.loads(key)[0] for key in page)
                        held[id] += key_fences(spaces[space], job.target, members)
                        if sum(map(len, held.values())) >= _FENCES_AT_ONCE:
                            await fences.raise_fences(self._database, held)
                            held.clear()
            await fences.raise_fences(self._database, held)
            # A request that came back from the journal has no notes, and so cannot name its keys.
            named = [id for id in standing if by_claim[id].request_id in noted]
            await handover.mark_the_rest(self._database, named)

    async def was_called(self, name: str, jobs: Sequence[Job]) -> bool:
        claims = {fences.claim_id(job.request_id, name): job.round for job in jobs}
        with translated():
            async with self._database.connection() as connection:
                guards = await triggers.installed(connection, name)
            return bool(guards or await fences.stages(self._database, claims))

    async def take_over(self, name: str, jobs: Sequence[Job]) -> None:
        def claims(store: str) -> list[UUID]:
            return [id for job in jobs for id in fences.claim_ids(job.request_id, store, job.run)]

        with translated():
            await handover.move_claims(self._database, claims(name), claims(self._plans.store))

    async def remove_guards_of(self, name: str) -> None:
        await install.remove(self._plans, name)

    def _ways(self) -> list[str]:
        mappings = (m for m in self._plans.mappings if m.parent and m.action != "keep")
        return sorted({json.dumps([str(m.relation), _slots(m)], sort_keys=True) for m in mappings})

    async def _owner_fences(self, now: CachedPlan, jobs: Mapping[UUID, Job]) -> fences.Claims:
        """Name the jobs' owner fences, without the folded ones where someone has that spelling."""
        targets = [job.target for job in jobs.values()]
        async with reading(self._database) as connection:
            literal = await owner_fences(connection, now.plan, targets, folded=False)
            found = await owner_fences(connection, now.plan, targets)
            if found != literal:
                try:
                    inspection = Inspection(now.plan, now.cascades(targets[0]), targets)
                    for number, _ in await inspection.look_alikes(connection):
                        found[number - 1] = literal[number - 1]
                except TargetRefused:
                    found = literal
        return dict(zip(jobs, found, strict=True))


def _slots(mapping: TableMapping) -> Slots:
    """List all that decides whose a `via` rule's keys are, from its own fields to the top."""
    slots: Slots = {}
    for level, each in enumerate(mapping.lineage):
        table = [each.relation.schema, each.relation.table]
        pattern = each.pattern and (each.pattern.literals, each.pattern.slots)
        for name, place in each.places.items():
            how = repr((place.key, place.identifier, place.each, pattern))
            slots[f"{level} {name}"] = [*table, place.column, how]
        for n, (own, other) in enumerate(sorted(each.on.items(), key=lambda pair: pair[::-1])):
            assert each.parent is not None
            above = each.parent.relation
            slots[f"{level} key {n}"] = [above.schema, above.table, other, repr(each.keep_shared)]
            if level:
                slots[f"{level} link {n}"] = [*table, own, ""]
        for n, (column, values) in enumerate(sorted(each.where.items()) if level else ()):
            slots[f"{level} where {n}"] = [*table, column, repr(values)]
    return slots


def _moves(
    space: str, before: Layout, now: Layout, gone: Collection[tuple[str, ...]]
) -> Iterator[NoteChange]:
    """Say what becomes of a key space's notes, for the tables that no longer look there."""
    old = before[space]
    left = set(old["children"]) - set(now[space]["children"] if space in now else ())
    sure, doubtful = [], []
    for name, new in now.items() if left else ():
        heirs = tuple(sorted(left.intersection(new["children"])))
        same_parent = old["slots"]["0 key 0"] == new["slots"]["0 key 0"]
        if (heirs or (same_parent and name not in before)) and _fits(old["types"], new["types"]):
            change = NoteChange(space, name, _doubt(old, new, gone), heirs or (*new["children"],))
            if not change.doubt:
                sure.append(change)
            elif name not in before:  # Or the keys would also select another parent's children.
                doubtful.append(change)
    left -= {table for change in sure for table in change.subjects}
    moves = sure + [change for change in doubtful if not sure or left & set(change.subjects)]
    yield from moves
    left -= {table for change in moves for table in change.subjects}
    if stranded := sorted(left & {table for new in now.values() for table in new["children"]}):
        doubt = f"{', '.join(stranded)} no longer follows the parent key that it did"
        yield NoteChange(space, None, doubt, tuple(stranded))
    elif not moves and space not in now:
        yield NoteChange(space, None)


def _fits(old: Sequence[str], new: Sequence[str]) -> bool:
    """Say whether keys of the old types are spelled in the same way by the new ones."""
    return len(old) == len(new) and all(
        was == now or (now == "text" and was in ("integer", "numeric", "uuid"))
        for was, now in zip(old, new, strict=True)
    )


def _doubt(
    old: Mapping[str, Any], new: Mapping[str, Any], gone: Collection[tuple[str, ...]]
) -> str | None:
    """Say what has changed, unless the noted keys surely mean the same owner."""
    for name in sorted(old["slots"].keys() | new["slots"].keys()):
        was, now = old["slots"].get(name), new["slots"].get(name)
        renamed = was and now and tuple(was[:3]) in gone and was[3] == now[3]
        # A new thread or source divides an owner's rows, and any_tenant leaves them that owner's.
        divided = was is None and name.endswith(("thread", "source"))
        widened = now is None and name.endswith("tenant")
        if not (was == now or renamed or divided or widened):
            place = ".".join((was or now)[1:3])
            return f"{', '.join(new['children'])} no longer finds its owner by {place} as it did"
    return None
