"""A store's tables as a deletion sees them: how each is reached, and what becomes of it."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

Fate = Literal["undecided", "blocks", "deleted", "anonymised", "refreshed", "kept", "unrelated"]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class MapRule(_Value):
    """One way in which a table's rows concern a person."""

    fate: Fate
    parent: str | None = None
    """The table through which the rows are reached, or None if they name the person themselves."""
    by: str = ""
    """The columns that select the rows."""
    detail: str = ""
    mention: bool = False
    """The rows are someone else's, and only mention the person."""


class MapTable(_Value):
    name: str
    rules: list[MapRule]
    """Its owner's rule first. None if nothing shows that the table refers to people."""

    @property
    def fate(self) -> Fate:
        """What a drawing shows: undecided if any part is, or else what its first rule does."""
        fates = [rule.fate for rule in self.rules]
        return "undecided" if "undecided" in fates else fates[0] if fates else "unrelated"


class StoreMap(_Value):
    name: str
    people: str | None = None
    """The table of `[person]`, if it is in this store."""
    tables: list[MapTable]
