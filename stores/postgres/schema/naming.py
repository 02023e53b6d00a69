"""What the names of columns say about them, by the conventions of common frameworks."""

from __future__ import annotations

import re

from delenda.stores.postgres.schema.catalog import Table


def plain(name: str) -> str:
    """The name without case or word breaks, so that `user_id` and `userId` compare equal."""
    return re.sub("[_ -]", "", name).lower()


def type_beside(table: Table, column: str) -> str | None:
    """The column that says which table this one refers to, as Rails and Django name the pair."""
    if any(column in key.on for key in table.references):
        return None
    stem = re.fullmatch("(.+)(id|pk)", plain(column))
    names = [f"{stem[1]}type", f"{stem[1]}typeid"] if stem else []
    names += ["contenttypeid"] if stem and stem[1] == "object" else []
    return next((name for name in table.columns if plain(name) in names), None)
