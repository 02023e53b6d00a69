"""Namespaces whose labels have dots, which makes them look like deeper namespaces.

LangGraph joins a namespace's labels with dots. It forbids a dot within one, but `batch()` let it
through before langgraph-checkpoint-postgres 3.2. So `memories.jane.doe@x.test` may belong to
`jane.doe@x.test`, although it reads as `jane`'s.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from delenda.database.sql import literal
from delenda.model.owners import OwnerField
from delenda.model.statement import Statement
from delenda.model.target import Target
from delenda.stores.postgres.schema.plan import BoundTable
from delenda.stores.postgres.schema.rows import Query, Rows, selection

_NO_DOTS = ("integer", "uuid")
_CLOSED_ID = re.compile(r"(?i)[0-9]+|[0-9a-f-]{32,36}")


def doubts(query: Query, bound: BoundTable, tables: Sequence[BoundTable]) -> Iterator[str]:
    """Yield, for each sign of such a label, a query for the jobs whose rows show it.

    r.prefix || '.' ~ '^memories\\.jane\\.doe\\.'     -- the target's ID has a dot
    r.prefix ~ '^memories\\.jane\\..*@.*\\.'          -- an address may go on after the target's
    users.id IN ('jane.doe', 'jane.doe.facts')        -- one of `tables` knows a longer ID
    """
    pattern = bound.mapping.pattern
    if pattern is None or not (named := _named(bound, query.target)):
        return
    parts, last = ["'^'", _quoted(literal(pattern.literals[0]))], pattern.slots.index(named[-1])
    for number, slot in enumerate(pattern.slots[: last + 1]):
        following = pattern.literals[number + 1]
        if number == last:
            following = following.partition(".")[0] + "."
        parts.append(_quoted(query.wanted(slot, "j.job")) if slot in named else "'[^.]*'")
        parts.append(_quoted(literal(following)))
    start, value = " || ".join(parts), next(iter(bound.fields.values())).value("r")

    def jobs(*conditions: str, sources: Sequence[str] = ()) -> str:
        rows = Rows("j.job", [query.jobs("j"), *sources], query.prefix(bound, "r", "j.job"))
        return f"SELECT j.job FROM {rows.where(*conditions).sql(f'{bound.sql} AS r')}"

    if any("." in getattr(target, slot) for target in query.targets for slot in named):
        ids = " || ".join(query.wanted(slot, "j.job") for slot in named)
        yield jobs(f"strpos({ids}, '.') > 0", f"({value} || '.') ~ ({start})")
    if named[-1] == "user":
        is_no_address = f"strpos({query.wanted('user', 'j.job')}, '@') = 0"
        yield jobs(is_no_address, f"{value} ~ ({start} || '.*@.*[.]')")
    if pattern.literals[last + 1].partition(".")[0]:
        return  # Fixed text marks where the ID ends.
    labels = f"string_to_array(regexp_replace({value}, {start}, ''), '.')"
    longer = (
        f"LATERAL (SELECT {query.wanted(named[-1], 'j.job')} || '.' || "
        f"array_to_string(labels[1:n], '.') FROM {labels} AS labels, "
        "generate_series(1, cardinality(labels)) AS n) AS longer (id)"
    )
    taken = [f"{value} ~ ({start})", *query.matches(bound, "r", "j.job")]
    for other in tables:
        reader = other.fields.get(named[-1])
        if reader is None or other.table is bound.table or reader.type.family in _NO_DOTS:
            continue
        has = reader.near("o", "longer.id")
        if not reader.exact:
            has += f" AND {reader.text('o')} = longer.id"  # Without an index, this can be hashed.
        known = f"EXISTS (SELECT FROM {other.sql} AS o WHERE {has})"
        yield jobs(*taken, known, sources=[longer])


def statements(tables: Sequence[BoundTable], target: Target) -> Iterator[Statement]:
    """Say what no sign can rule out, unless the ID is a number or a UUID, which none extends."""
    text = (
        "all namespaces beneath the ID were taken for its own; an item that an old LangGraph "
        "stored under a longer ID with a dot is told apart only if a mapped table knows that ID"
    )
    for bound in tables:
        for field in _named(bound, target)[-1:]:
            if not _CLOSED_ID.fullmatch(getattr(target, field)):
                yield Statement(kind="weaker", subject=bound.name, text=text)


def _named(bound: BoundTable, target: Target) -> list[OwnerField]:
    """List the placeholders of a namespace that the target fills."""
    pattern = bound.mapping.pattern
    if pattern is None or not pattern.namespace:
        return []
    wanted = selection(bound, target)
    return [slot for slot in pattern.fields if wanted.get(slot)]


def _quoted(text: str) -> str:
    """Build an expression that escapes `text` for a regular expression."""
    marks = literal(r"([!-/:-@\[-`{-~])")
    return f"regexp_replace({text}, {marks}, {literal(chr(92) * 3 + '1')}, 'g')"
