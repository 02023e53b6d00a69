"""What a search for a person's values finds. None of it quotes anyone's data."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict

TraceVerdict = Literal["blocks", "kept", "allowed", "possible"]

_NAMED_IN_A_HINT = 8


class Trace(BaseModel):
    """Rows that show a person in one column, although the rules have been, or would be, applied."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    table: str
    column: str
    rows: int
    found: tuple[str, ...]
    """The names of what they hold: `ID`, `full name`, or an identifier's."""
    verdict: TraceVerdict
    """`blocks`: no receipt is signed over it. `kept` and `allowed`: it is counted on the receipt.
    `possible`: a name or a small number, which may be another's, so only a preview shows it."""
    reason: str | None = None
    """Why it is kept or allowed."""

    @property
    def place(self) -> str:
        return f"{self.table}.{self.column}"


def traces_hint(traces: Iterable[Trace]) -> str | None:
    """Say which of the traces block, and what to do; or None if none does."""
    found = [trace for trace in traces if trace.verdict == "blocks"]
    if not found:
        return None
    places = listed(f"{t.place} ({', '.join(t.found)}: {counted(t.rows, 'row')})" for t in found)
    remedy = "add a rule and run `delenda setup`"
    if all(trace.table == "pg_stats" for trace in found):
        remedy = "run ANALYZE there as the table's owner and use `delenda retry`"
    return f"the rules leave the person in {places}; {remedy}, or give a reason under allow"


def listed(names: Iterable[str]) -> str:
    """Join the first few of some names, and count the rest."""
    every = list(names)
    more = f" and {len(every) - _NAMED_IN_A_HINT} more" * (len(every) > _NAMED_IN_A_HINT)
    return ", ".join(every[:_NAMED_IN_A_HINT]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
