"""A mapping for stores whose items carry their owner in named fields."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import cache
from typing import Annotated, Self

from pydantic import Field, model_validator

from delenda.model.codes import Code
from delenda.model.config_file import IdentifierName, Section
from delenda.model.errors import TargetRefused
from delenda.model.owners import OWNER_FIELDS, OwnerField, Owners, Selection
from delenda.model.person import ignores_case
from delenda.model.target import Target, overlaps
from delenda.stores.base import Job, StoreBlocked

FieldPath = Annotated[str, Field(pattern=r"^[\w@-]+(\.[\w@-]+)*$")]

_DOTTED_I = "İ".lower()
"""The one letter whose lower case is two characters."""

Wanted = dict[str, str | None]
"""The value that each field must have, by its path. None: it must be absent or empty."""


class AnyCase(str):
    """A wanted value that matches in any letter case."""

    __slots__ = ()

    def letters(self) -> list[list[str]]:
        """List the spellings of each character, with its lower case first."""
        characters = re.findall(f"{_DOTTED_I}|.", self.lower(), re.DOTALL)
        return [[each, *_capitals().get(each, ())] for each in characters]


@cache
def _capitals() -> dict[str, list[str]]:
    """By each small letter, the characters that `lower` turns into it."""
    found = {"\N{GREEK SMALL LETTER FINAL SIGMA}": ["\N{GREEK CAPITAL LETTER SIGMA}"]}
    for character in map(chr, range(0x20000)):
        if character.lower() != character:
            found.setdefault(character.lower(), []).append(character)
    return found


def matches(value: object, wanted: str | None) -> bool:
    if isinstance(wanted, AnyCase):
        return str(value).lower() == wanted.lower()
    return str(value) == wanted


class OwnerFields(Section):
    tenant: FieldPath | None = None
    user: FieldPath | None = None
    thread: FieldPath | None = None
    source: FieldPath | None = None
    identifiers: dict[IdentifierName, FieldPath] = {}  # noqa: RUF012 - pydantic copies it
    """An item is also the person's if one of these fields has that identifier of theirs."""
    any_tenant: bool = False

    @model_validator(mode="after")
    def _name_someone(self) -> Self:
        paths = [*self.paths.values(), *self.identifiers.values()]
        if len(set(paths)) < len(self.owners.fields) + len(self.identifiers):
            raise ValueError("give the tenant, user, thread and source a field each")
        return self

    @property
    def paths(self) -> dict[OwnerField, str]:
        return {field: path for field in OWNER_FIELDS if (path := getattr(self, field))}

    @property
    def owners(self) -> Owners:
        return Owners.of(self.paths, any_tenant=self.any_tenant, identifiers=self.identifiers)

    def wanted(self, target: Target) -> list[Wanted]:
        """Each way in which an item is the target's. None of them is empty."""
        ways = [self._by_path(selection)] if (selection := self.owners.select(target)) else []
        distinct = {(i.name, i.folded): (i, t) for i, t in self.owners.select_by_identifier(target)}
        for identifier, tenant in distinct.values():
            value = AnyCase(identifier.value) if ignores_case(identifier.name) else identifier.value
            ways.append({**self._by_path(tenant), self.identifiers[identifier.name]: value})
        return ways

    def _by_path(self, selection: Selection) -> Wanted:
        return {self.paths[field]: value for field, value in selection.items()}


async def require_not_held(
    mapping: str, fields: OwnerFields, job: Job, count: Callable[[Wanted], Awaitable[int]]
) -> None:
    """Block if an item is the target's by one field, and a held target's by another."""
    ways = fields.wanted(job.target)
    for held in await job.held() if fields.identifiers and ways else ():
        theirs: list[Wanted] = []
        with suppress(TargetRefused):
            theirs = [] if overlaps(held, job.target) else fields.wanted(held)
        for own, other in ((own, other) for own in ways for other in theirs):
            agree = all(own[path] == other[path] for path in own.keys() & other.keys())
            if agree and await count(own | other):
                raise StoreBlocked(
                    Code.ROWS_HELD,
                    f"an item in {mapping} is also under a legal hold on someone else; the request "
                    "goes on once it is released",
                )


def require_sole_owner(mapping: str, path: str, found: Collection[object], id_: str | None) -> None:
    """A filter matches a list if any member does, but such an item is also the others'."""
    if not all(matches(value, id_) for value in found if value not in (None, "")):
        raise StoreBlocked(
            Code.SHARED_ITEM,
            f"an item in {mapping} also names someone else in {path}; "
            "take the target out of that list, or delete the item yourself",
        )
