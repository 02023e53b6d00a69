"""An import file, once it has been read."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from delenda.model.target import Target


@dataclass(frozen=True, slots=True, order=True)
class RowProblem:
    line: int
    message: str


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    target: Target = field(repr=False)
    operation_id: str | None
    received_at: datetime | None


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    problems: list[RowProblem]
    notes: list[str]
    zone: tzinfo | None
