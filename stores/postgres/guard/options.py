"""What the configuration says about a store's guards, besides its mappings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from delenda.model.config_file import PersonSettings
from delenda.stores.postgres.settings import PostgresSettings
from delenda.stores.rules.mapping import TableName, TableSettings


@dataclass(frozen=True)
class GuardOptions:
    allow_updates: bool = False
    tables: Mapping[TableName, TableSettings] = field(default_factory=dict)
    identifiers: tuple[tuple[str, TableName, str], ...] = ()
    """Where accounts keep their identifiers in this store: each name, table and column."""
    allow_publications: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, store: str, settings: PostgresSettings, person: PersonSettings | None
    ) -> GuardOptions:
        places = person.columns if person and person.store == store else []
        return cls(
            settings.allow_updates,
            {TableName.parse(name): table for name, table in settings.tables.items()},
            tuple((name, TableName.parse(table), column) for name, table, column in places),
            settings.allow_publications,
        )

    def allows_updates(self, relation: TableName) -> bool:
        own = self.tables[relation].allow_updates if relation in self.tables else None
        return self.allow_updates if own is None else own

    def drops_late_rows(self, relation: TableName) -> bool:
        return relation in self.tables and self.tables[relation].late_rows == "drop"
