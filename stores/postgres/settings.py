"""A `postgres` store's section of the configuration."""

from __future__ import annotations

from typing import Self

from pydantic import SecretStr, model_validator

from delenda.stores.base import StoreSettings
from delenda.stores.postgres.mapping import Name, TableMapping, TableSettings, map_tables
from delenda.stores.postgres.presets import Presets

OUR_SCHEMAS = ("delenda", "delenda_guard")


class PostgresSettings(StoreSettings):
    url: SecretStr
    tables: dict[Name, TableSettings] = {}  # noqa: RUF012 - pydantic copies it
    presets: Presets = Presets()

    def mappings(self) -> list[TableMapping]:
        tables = map_tables(self.tables)
        return [*tables.values(), *self.presets.mappings(tables)]

    @model_validator(mode="after")
    def _deletes_something(self) -> Self:
        mappings = self.mappings()
        if not any(mapping.purged for mapping in mappings):
            raise ValueError("no table is deleted from; map one, or let `delenda init` find them")
        for mapping in mappings:
            if mapping.relation.schema in OUR_SCHEMAS:
                raise ValueError(f"{mapping.relation} is Delenda's own table; remove its mapping")
        return self
