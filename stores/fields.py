"""A mapping for stores whose items carry their owner in named fields."""

from __future__ import annotations

from collections.abc import Collection
from typing import Annotated, Self

from pydantic import Field, model_validator

from delenda.model.config import Section
from delenda.model.owners import OWNER_FIELDS, OwnerField, Owners
from delenda.model.scope import Target
from delenda.stores.base import StoreBlocked

FieldPath = Annotated[str, Field(pattern=r"^[\w@-]+(\.[\w@-]+)*$")]

Wanted = dict[str, str | None]
"""The value that each field must have, by its path. None: it must be absent or empty."""


class OwnerFields(Section):
    tenant: FieldPath | None = None
    user: FieldPath | None = None
    thread: FieldPath | None = None
    source: FieldPath | None = None
    any_tenant: bool = False

    @model_validator(mode="after")
    def _name_someone(self) -> Self:
        if len(set(self.paths.values())) < len(self.owners.fields):
            raise ValueError("give the tenant, user, thread and source a field each")
        return self

    @property
    def paths(self) -> dict[OwnerField, str]:
        return {field: path for field in OWNER_FIELDS if (path := getattr(self, field))}

    @property
    def owners(self) -> Owners:
        return Owners.of(self.paths, any_tenant=self.any_tenant)

    def wanted(self, target: Target) -> Wanted | None:
        """Never empty; None where the target is narrower than the mapping."""
        selection = self.owners.select(target)
        if selection is None:
            return None
        return {self.paths[field]: value for field, value in selection.items()}


def require_sole_owner(mapping: str, path: str, found: Collection[object], id_: str | None) -> None:
    """A filter matches a list if any member does, but such an item is also the others'."""
    if {str(value) for value in found if value not in (None, "")} - {id_}:
        raise StoreBlocked(
            "SHARED_ITEM",
            f"an item in {mapping} also names someone else in {path}; "
            "take the target out of that list, or delete the item yourself",
        )
