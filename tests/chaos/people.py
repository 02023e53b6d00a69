"""The scenario `people`: accounts and guests who mention each other, under every kind of rule."""

import asyncio
import time
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import NamedTuple

from botocore.exceptions import BotoCoreError, ClientError

from chaos import plan, writers
from chaos.people_schema import (
    ARGUMENTS,
    BACKED_UP,
    CONFIG,
    EDITS,
    HAND_OVER,
    LOOKS,
    PLACES,
    SCHEMA,
)
from chaos.writers import DRIVER_ERRORS
from delenda import MemoryScope, Target
from support.store_servers import MinioServer

__all__ = ["BACKED_UP", "CONFIG", "EDITS", "LOOKS", "SCHEMA"]

SHAPES = {"user": 8, "email": 8, "guest": 4, "couple": 4, **dict.fromkeys(plan.MEDDLINGS, 1)}
AWAITED = ("posts", "followed", "invitations", "edits")
STRADDLED = tuple(
    name for name, p in PLACES.items() if p.statements and p.writers in ("accounts", "everyone")
)

_BUCKET = "files"
_GUESTS = ("invitations", "logs")
_REFRESH = "REFRESH MATERIALIZED VIEW CONCURRENTLY directory"


class Person(NamedTuple):
    user: int | None
    """None for a guest."""
    email: str


@dataclass(frozen=True)
class Request(plan.Request):
    scope: Person
    by_email: bool

    def covers(self, owner):
        return owner == self.scope

    @property
    def target(self):
        if self.by_email:
            return Target.for_identifier("email", self.scope.email.capitalize())
        return Target.for_user(str(self.scope.user))


def make_case(number, shape, dice):
    """The last two owners are bystanders. The very last one's ID and email contain the target's."""
    id = 10**8 + number * 10
    targets = [Person(None if shape == "guest" else id, f"ann{number}@example.test")]
    if shape == "couple":
        targets.append(Person(id + 1, f"bob{number}@example.test"))
    meddling = shape if shape in plan.MEDDLINGS else None
    requests = [
        Request(
            f"p{number}.{n}",
            person,
            by_email=shape in ("email", "guest") or (shape != "user" and dice.random() < 0.5),
            meddling=meddling,
        )
        for n, person in enumerate(targets, 1)
    ]
    friend = Person(id + 2, f"eve{number}@example.test")
    return plan.Case((*targets, friend, Person(id * 10, f"jo{targets[0].email}")), tuple(requests))


class ThirdStore(MinioServer):
    """The bucket whose objects only rows name."""

    def __init__(self, folder):
        super().__init__(folder / "bucket")
        self._client = None

    def start(self):
        super().start()
        if not self._client:
            self._client = self.client()
            self._client.create_bucket(Bucket=_BUCKET)
        return self

    def put(self, id):
        self._client.put_object(Bucket=_BUCKET, Key=id, Body=b"")

    def present(self, ids):
        with closing(self.client()) as client:
            pages = client.get_paginator("list_objects_v2").paginate(Bucket=_BUCKET)
            return {item["Key"] for page in pages for item in page.get("Contents", ())} & set(ids)


class Host(writers.Host):
    def places(self, owner):
        case = self._cases[owner]
        if owner.user is None:
            return ["invitations"]
        allowed = {"accounts", "everyone"}
        if not case.covering(owner) and case.owners[0].user:
            allowed.add("bystanders")
        return [name for name, p in PLACES.items() if p.statements and p.writers in allowed]

    async def fill(self, orders):
        cases = [case for order in orders for case in order.cases]
        self._cases = {owner: case for case in cases for owner in case.owners}
        await self._fill_accounts(cases)
        for name, place in PLACES.items():
            rows = []
            for owner in self._cases:
                if self._begins_with(name, owner):
                    write = self.filled(name, owner)
                    rows.append(self._prepare(write, other := self._bystander(owner)))
                    self._bring(write, other)
            for statement in place.statements if rows else ():
                await self._app.executemany(ARGUMENTS + statement, rows)
            for id, *_ in rows if name == "files" else ():
                await asyncio.to_thread(self._stack.third.put, id)
        digests = [self.filled("redis", o, value=f"digest:{o.email}") for o in self._cases]
        await self._cache.mset({write.value: write.id for write in digests})
        await self._app.execute(f"{_REFRESH}; ANALYZE")

    async def _fill_accounts(self, cases):
        """The targets of a case share a home."""
        rows = defaultdict(list)
        for case in cases:
            if home := case.owners[0].user:
                rows["homes"].append((home, id := f"{self._prefix}h{home % 10**7}"))
                for target in case.targets:
                    self._flag(self.filled("homes", target, id=id))
            for owner in (owner for owner in case.owners if owner.user):
                id = self.filled("users", owner).id
                self.filled("addresses", owner, id=id)
                self.filled("directory", owner, id=id)
                rows["addresses"].append((id,))
                rows["users"].append((id, *owner, id, home if case.covering(owner) else None))
        for table in ("homes", "addresses", "users"):
            await self._app.copy_records_to_table(table, records=rows[table])

    def _begins_with(self, name, owner):
        place = PLACES[name]
        if name == "logs" or owner.user is None:
            return name in _GUESTS
        if name in ("clubs", "lodgers") and self._dice.random() < 0.75:
            return False
        if name == "files" and owner == self._cases[owner].owners[-2]:
            return False
        return name in self.places(owner) and "rewrite" not in place.flags

    async def after(self, case, *, cancelled):
        """The address signs up again, as a new person."""
        old = case.owners[0]
        if not cancelled:
            new = Person(case.owners[-2].user + 1, old.email)
            self._cases[new] = case
            case.newcomers.append(new)
            if (await self.write("users", new)).outcome == "accepted":
                await self.write("invitations", new)
        await self.write_for(case)

    async def write_for(self, case):
        if self._dice.random() < 0.01:
            with suppress(*DRIVER_ERRORS):
                async with self.gate.passing():
                    await self._app.execute(_REFRESH)
        await super().write_for(case)

    async def attend(self, case, status):
        if HAND_OVER not in status.blocked.hint:
            return False
        (request,) = (r for r in case.requests if r.operation_id == status.operation_id)
        statement = "UPDATE clubs SET owner_id = $1 WHERE owner_id = $2"
        try:
            await self._app.execute(statement, case.owners[-2].user, request.scope.user)
        except DRIVER_ERRORS as error:
            if getattr(error, "sqlstate", None) == "DL001":
                self.record("clubs", case.owners[-2], outcome="refused")
        return True

    async def generation(self, owner):
        if owner.user:
            return (await self.client.writer(MemoryScope(user=str(owner.user)))).generation
        return None

    def _bystander(self, owner):
        *_, friend, look_alike = self._cases[owner].owners
        return friend if owner == look_alike else look_alike

    def _flag(self, write):
        for flag in PLACES[write.place].flags:
            setattr(write, flag, True)

    def _prepare(self, write, other):
        """Say how the write will be found, and return its statements' arguments."""
        place, owner = PLACES[write.place], write.owner
        target, parent = self._cases[owner].owners[0], None
        if place.parent and place.writers == "bystanders":
            parent = next(w.id for w in self.writes[target] if w.place == place.parent)
        elif place.parent:
            parent = self._latest(place.parent, owner)
        write.value = parent if place.shows == "parent" else str(getattr(owner, place.shows))
        self._flag(write)
        return write.id, *owner, other.user, self._bystander(owner).email, target.user, parent

    def _bring(self, write, other):
        owners = {"own": write.owner, "other": other, "bystander": self._bystander(write.owner)}
        for name, whose in PLACES[write.place].brings:
            shows = PLACES[name].shows if name in PLACES else "user"
            brought = self.record(name, owners[whose], id=write.id, outcome="accepted")
            brought.value = str(getattr(owners[whose], shows))
            brought.sent, brought.ended = write.sent, write.ended

    async def _write(self, write, linger):
        async def run(db):
            arguments = self._prepare(write, other)
            for statement in PLACES[write.place].statements:
                await db.execute(ARGUMENTS + statement, *arguments)

        case, other = self._cases[write.owner], self._bystander(write.owner)
        if len(case.targets) == 2 and write.owner in case.targets and self._dice.random() < 0.5:
            (other,) = set(case.targets) - {write.owner}
        if write.place == "files":
            try:
                await asyncio.to_thread(self._stack.third.put, write.id)
            except (BotoCoreError, ClientError):
                return
        await self._commit(write, linger, run)
        if write.outcome == "accepted":
            write.ended = time.time()
            self._bring(write, other)
