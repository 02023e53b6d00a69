"""SQL that finds the rows of several targets at once. IDs and keys are always parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from delenda.ledger.sql import identifier, literal
from delenda.model.owners import OwnerField, Selection
from delenda.model.scope import Target
from delenda.stores.postgres.plan import Bound
from delenda.stores.postgres.spelling import Reader

NAMED_BY: Mapping[str, tuple[OwnerField, ...]] = {
    "tenant": ("tenant",),
    "user": ("tenant", "user"),
    "thread": ("tenant", "user", "thread"),
    "scope": ("tenant", "user", "thread"),
    "source": ("tenant", "user", "thread", "source"),
}


def shape(target: Target) -> object:
    """Targets of one shape differ only in their IDs, so one statement serves them all."""
    return target.kind, target.user is None, target.thread is None


def applies(bound: Bound, target: Target) -> bool:
    return bound.mapping.action != "keep" and bound.mapping.owners.select(target) is not None


def selection(bound: Bound, target: Target) -> Selection:
    """What the table's own fields must be, leaving the rest to its parents and children."""
    return {name: getattr(target, name) for name in NAMED_BY[target.kind] if name in bound.fields}


def key_member(readers: Sequence[Reader], row: str) -> str:
    """One text for a whole key: the same for equal keys, and NULL if any part is."""
    parts = [r.type.fold(r.text(row)) if r.type.fold else r.text(row) for r in readers]
    escaped = (f"""replace({part} COLLATE "C", chr(31), chr(30) || chr(31))""" for part in parts)
    return "(" + " || '.' || chr(31) || ".join(escaped) + ")"


def joined(bound: Bound, row: str, parent_row: str) -> str:
    """The condition under which `row` is a child of `parent_row`."""
    conditions = []
    for own, other in bound.link:
        if own.type.family == other.type.family and own.column.collation == other.column.collation:
            conditions.append(f"{own.value(row)} {own.type.equals} {other.value(parent_row)}")
        else:
            # Once for each table's index.
            conditions.append(own.near(row, other.text(parent_row)))
            conditions.append(other.near(parent_row, own.text(row)))
    return " AND ".join(conditions)


class KeySource(Protocol):
    def relation(self, query: Query, bound: Bound) -> str:
        """A subquery with the columns job, member, and part0, part1… of each stored key."""


@dataclass(frozen=True)
class Rows:
    """Joined with these `sources` under these `conditions`, a row belongs to target `job`."""

    job: str
    sources: list[str]
    conditions: list[str]

    def where(self, *more: str) -> Rows:
        return Rows(self.job, self.sources, [*self.conditions, *more])

    def sql(self, *tables: str) -> str:
        return f"{', '.join([*tables, *self.sources])} WHERE {' AND '.join(self.conditions)}"


class Query:
    """Collects the parameters of one statement about targets of one shape, numbered from 1.

    Without `keys`, a table's parents are followed as they now are.
    """

    def __init__(self, targets: Sequence[Target], keys: KeySource | None = None) -> None:
        self.targets = targets
        self.target = targets[0]
        self.keys = keys
        self.arguments: list[object] = []
        self._numbers: dict[object, int] = {}

    def parameter(self, name: object, value: object, type_name: str) -> str:
        if name not in self._numbers:
            self.arguments.append(value)
            self._numbers[name] = len(self.arguments)
        return f"${self._numbers[name]}::{type_name}"

    def jobs(self, name: str) -> str:
        count = self.parameter("count", len(self.targets), "integer")
        return f"generate_series(1, {count}) AS {name} (job)"

    def wanted(self, field: OwnerField, job: str) -> str:
        values = [getattr(target, field) for target in self.targets]
        return f"({self.parameter(field, values, 'text[]')})[{job}]"

    def owned(self, bound: Bound, row: str, *, literally: bool = True) -> Rows:
        """The targets' rows. Not `literally`, also those that the column's type calls equal."""
        if bound.parent is None:
            job = f"{row}j.job"
            rows = Rows(job, [self.jobs(f"{row}j")], self.prefix(bound, row, job))
        elif self.keys and applies(bound, self.target):
            keys = f"{self.keys.relation(self, bound)} AS {row}k"
            rows = Rows(f"{row}k.job", [keys], self.has_key(bound, row, f"{row}k"))
        else:
            above = self.owned(bound.parent, f"{row}p")
            sources = [f"{bound.parent.sql} AS {row}p", *above.sources]
            rows = Rows(above.job, sources, [*above.conditions, joined(bound, row, f"{row}p")])
        return rows.where(*self.matches(bound, row, rows.job, literally=literally))

    def pending(self, bound: Bound, row: str) -> Rows:
        """The rows that a purge has yet to delete or clear."""
        return self.owned(bound, row).where(*uncleared(bound, row))

    def matches(
        self,
        bound: Bound,
        row: str,
        job: str,
        *,
        literally: bool = True,
        ignoring: Sequence[str] = (),
    ) -> list[str]:
        conditions = []
        for field, value in selection(bound, self.target).items():
            if field in ignoring:
                continue
            reader = bound.fields[field]
            if value is None:
                conditions.append(f"coalesce({reader.text(row)}, '') = ''")
                continue
            conditions.append(reader.near(row, self.wanted(field, job)))
            if literally and not reader.exact:
                conditions.append(f"{reader.text(row)} = {self.wanted(field, job)}")
        return conditions

    def has_key(self, bound: Bound, row: str, key: str, *, as_parent: bool = False) -> list[str]:
        readers = [other if as_parent else own for own, other in bound.link]
        return [reader.near(row, f"{key}.part{n}") for n, reader in enumerate(readers)]

    def foreign(self, bound: Bound, row: str, job: str, *, or_nobodys: bool = False) -> str:
        """Whether the configuration gives the row to someone other than the target."""
        reasons = []
        for field, value in selection(bound, self.target).items():
            text = f"coalesce({bound.fields[field].text(row)}, '')"
            wanted = "''" if value is None else self.wanted(field, job)
            reasons.append(f"{text} <> {wanted}" if or_nobodys else f"{text} NOT IN ({wanted}, '')")
        if bound.parent:
            if or_nobodys:
                reasons += [f"{own.value(row)} IS NULL" for own, _ in bound.link]
            above = f"{row}p"
            foreign = self.foreign(bound.parent, above, job, or_nobodys=or_nobodys)
            reasons.append(
                f"EXISTS (SELECT FROM {bound.parent.sql} AS {above} "
                f"WHERE {joined(bound, row, above)} AND {foreign})"
            )
        return f"({' OR '.join(reasons) or 'false'})"

    def prefix(self, bound: Bound, row: str, job: str) -> list[str]:
        """What a pattern's value must begin with, as a text_pattern_ops index serves it."""
        pattern = bound.mapping.pattern
        if pattern is None:
            return []
        wanted, parts = selection(bound, self.target), [literal(pattern.literals[0])]
        for slot, following in zip(pattern.slots, pattern.literals[1:], strict=True):
            if slot is None or wanted.get(slot) is None:
                break
            parts += [self.wanted(slot, job), literal(following)]
        if len(parts) == 1 and not pattern.literals[0]:
            return []
        if pattern.namespace and parts[-1] == literal("."):
            parts.pop()  # The namespace may end before it.
        value, start = next(iter(bound.fields.values())).value(row), f"({' || '.join(parts)})"
        # U+10FFFF is no character, and sorts after all that are.
        return [f"{value} ~>=~ {start}", f"{value} ~<~ ({start} || chr(1114111))"]


def uncleared(bound: Bound, row: str) -> list[str]:
    columns = ", ".join(f"{row}.{identifier(name)}" for name in bound.mapping.clear)
    return [f"num_nonnulls({columns}) > 0"] if columns else []
