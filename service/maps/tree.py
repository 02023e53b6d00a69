"""A store's tables as a tree, each under the one through which it is first reached.

A graph of 150 tables cannot be read. In a tree each table appears once, and its other rules are
written beside it.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import get_args

from delenda.model.data_map import Fate, MapTable, StoreMap

FATES: tuple[Fate, ...] = get_args(Fate)


@dataclass
class Branch:
    table: MapTable
    children: list[Branch] = field(default_factory=list)


def branches(store: StoreMap) -> list[Branch]:
    """The tables that name the person, the people's first, each with those reached through it."""
    tables = {table.name: table for table in store.tables if table.rules}
    below: dict[str | None, list[MapTable]] = defaultdict(list)
    for table in tables.values():
        below[_parent(table, tables)].append(table)

    def grow(parent: str | None) -> list[Branch]:
        ordered = sorted(
            below[parent], key=lambda t: (t.name != store.people, FATES.index(t.fate), t.name)
        )
        return [Branch(table, grow(table.name)) for table in ordered]

    return grow(None)


def _parent(table: MapTable, tables: dict[str, MapTable]) -> str | None:
    """The table of its first rule; or None if that is missing, or leads round to this one."""
    first = above = table.rules[0].parent
    seen = set()
    while above in tables and above not in seen:
        seen.add(above)
        above = tables[above].rules[0].parent
    return first if first in tables and table.name not in seen else None
