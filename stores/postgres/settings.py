"""A `postgres` store's section of the configuration."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import Field, SecretStr, StrictBool, model_validator

from delenda.stores.base import StoreSettings
from delenda.stores.rules.allowances import AllowSection
from delenda.stores.rules.mapping import Name, TableMapping, TableSettings, map_tables
from delenda.stores.rules.presets import Presets

OUR_SCHEMAS = ("delenda", "delenda_guard")


class PostgresSettings(StoreSettings):
    url: SecretStr
    allow: AllowSection = {}  # noqa: RUF012 - pydantic copies it
    search_every_hours: Annotated[float, Field(ge=0, le=720)] = 0
    tables: dict[Name, TableSettings] = {}  # noqa: RUF012 - pydantic copies it
    presets: Presets = Presets()
    allow_updates: StrictBool = False
    """A fenced owner's rows may be updated, in the tables that do not say otherwise."""
    allow_publications: tuple[Name, ...] = ()
    """Publications that take in the guard's schema, and whose subscribers have its tables."""

    def mappings(self) -> list[TableMapping]:
        tables = map_tables(self.tables)
        # Of a table's mappings, the first is its owner's.
        presets = self.presets.mappings({table.relation: table for table in reversed(tables)})
        for parent in {mapping.parent for mapping in presets if mapping.parent}:
            if sum(table.name == parent.name for table in tables) > 1:
                raise ValueError(
                    f"a preset's parent needs one owner, but {parent.name} has several"
                )
        return [*tables, *presets]

    @model_validator(mode="after")
    def _deletes_something(self) -> Self:
        mappings = self.mappings()
        if not any(mapping.purged for mapping in mappings):
            raise ValueError("no table is deleted from; map one, or let `delenda init` find them")
        for mapping in mappings:
            if mapping.relation.schema in OUR_SCHEMAS:
                raise ValueError(f"{mapping.relation} is Delenda's own table; remove its mapping")
        return self
