"""`[stores.NAME.allow]`: where a person may still show after their deletion, and why."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from delenda.stores.rules.mapping import TableName
from delenda.stores.rules.sections import Name, Reason

AllowSection = dict[Name, Reason | dict[Name, Reason]]
"""By table: the reason for all of it, or a reason for each of some columns."""


class Allowances:
    def __init__(self, *sections: Mapping[str, str | Mapping[str, str]]) -> None:
        self._reasons = {
            (TableName.parse(table), column): reason
            for section in sections
            for table, given in section.items()
            for column, reason in ([(None, given)] if isinstance(given, str) else given.items())
        }

    def reason(self, table: TableName, column: str | None = None) -> str | None:
        """The reason that covers this column, or without one the whole table."""
        return self._reasons.get((table, column)) or self._reasons.get((table, None))

    def __iter__(self) -> Iterator[tuple[TableName, str | None, str]]:
        return ((table, column, reason) for (table, column), reason in self._reasons.items())


def place_name(table: TableName, column: str | None) -> str:
    return f"{table}.{column}" if column else str(table)
