"""What a store's step says on the receipt, besides its counts."""

from __future__ import annotations

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

StatementKind = Literal[
    "kept", "allowed", "searched", "not_searched", "uncovered", "weaker", "dropped"
]


class Statement(BaseModel):
    """One thing that a reader must know in order not to be misled. It quotes nobody's data."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    kind: StatementKind
    """`kept`: data stays on purpose. `allowed`: a trace stays, by an allowance. `searched` and
    `not_searched`: where traces were looked for, or were not. `uncovered`: it may hold the target's
    data, and no rule decides it. `weaker`: a promise holds less firmly here than elsewhere.
    `dropped`: a way to the target's data was given up, which makes the outcome `partial`."""
    subject: str
    """What it is about: a table, a column, a mapping or a feature."""
    text: str
    """The reason or the detail, as a phrase that can be shown as it is."""
    count: int | None = None
    at: datetime | None = None
    """When it was found to be so."""
    until: date | None = None
    """When what is kept is due to go."""
