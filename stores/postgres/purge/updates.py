"""The UPDATE that clears, sets, removes and redacts, for all of a table's rules at once.

One statement, because one rule may clear the column by which another selects, and because a row
can mention several of the jobs. It first lists each row with the jobs that each rule has for it,
and then writes every column of that row once. Rows that a rule deletes are left out.
"""

from __future__ import annotations

from collections.abc import Sequence

from delenda.database.sql import identifier
from delenda.stores.postgres.schema import redaction
from delenda.stores.postgres.schema.plan import BoundTable
from delenda.stores.postgres.schema.rows import Query


def rules_of(tables: Sequence[BoundTable]) -> list[BoundTable]:
    """Return one mapping of each rule. The others of its name do the same to their rows."""
    return list({bound.name: bound for bound in tables}.values())


def update_sql(query: Query, tables: Sequence[BoundTable]) -> str:
    """Build the statement for one table's mappings.

        WITH hits AS (
            SELECT relation, place, version, array_agg(job) FILTER (WHERE rule = 0) AS jobs0
            FROM (SELECT r.tableoid, r.ctid, r.xmin, 0, rj.job FROM comments AS r, …) … GROUP BY …
        ), changed AS (
            UPDATE comments AS r
            SET edited_by = CASE WHEN h.jobs0 IS NOT NULL THEN NULL ELSE r.edited_by END
            FROM hits AS h WHERE r.ctid = h.place AND … RETURNING h.jobs0, <not done> AS undone0
        ) SELECT 0, job, count(*), bool_or(undone0) FROM changed, unnest(jobs0) AS job GROUP BY 2

    Its last row, of the rule -1, counts the rows that were listed and not written.
    """
    rules = rules_of(tables)
    numbers = {rule.name: n for n, rule in enumerate(rules)}
    found = " UNION ALL ".join(
        f"SELECT r.tableoid, r.ctid, r.xmin::text, {numbers[bound.name]}, {rows.job} "
        f"FROM {rows.sql(f'{bound.sql} AS r')}"
        for bound in tables
        for rows in [query.pending(bound, "r", once=True)]
    )
    jobs = ", ".join(
        f"array_agg(DISTINCT job) FILTER (WHERE rule = {n}) AS jobs{n}" for n in numbers.values()
    )
    columns = dict.fromkeys(name for rule in rules for name in rule.mapping.changed)
    values = ", ".join(f"{identifier(name)} = {_value(query, rules, name)}" for name in columns)
    returned = ", ".join(
        f"h.jobs{n}, EXISTS (SELECT FROM unnest(h.jobs{n}) AS j (job) "
        f"WHERE {' AND '.join(query.unfinished(rule, 'r', 'j.job'))}) AS undone{n}"
        for n, rule in enumerate(rules)
    )
    counts = "".join(
        f"SELECT {n}, job, count(*), bool_or(undone{n}) "
        f"FROM changed, unnest(jobs{n}) AS job GROUP BY 2 UNION ALL "
        for n in numbers.values()
    )
    # Some releases of PostgreSQL do not compare `ctid` again after waiting for a row, hence `xmin`.
    return f"""WITH hits AS (
        SELECT relation, place, version, {jobs}
        FROM ({found}) AS f (relation, place, version, rule, job) GROUP BY 1, 2, 3
    ), changed AS (
        UPDATE {tables[0].sql} AS r SET {values} FROM hits AS h
        WHERE r.tableoid = h.relation AND r.ctid = h.place AND r.xmin::text = h.version
        RETURNING {returned}
    ) {counts}
    SELECT -1, 0, (SELECT count(*) FROM hits) - (SELECT count(*) FROM changed), false"""


def _redacted(query: Query, rule: BoundTable, job: str) -> str:
    """Build the regular expression for what goes of a job from the row `r`.

    Their name goes if one of the rule's columns holds a token. A first or last name alone could be
    a relative's or anyone's, so it goes only if those columns hold nobody else's address.
    """
    tokens = query.tokens(rule, job)
    cells = [(rule.table.columns[name], f"r.{identifier(name)}") for name in rule.mapping.redact]
    found = " OR ".join(redaction.occurs(*cell, tokens) for cell in cells)
    rest = ", ".join(f"{redaction.redacted(*cell, tokens)}::text" for cell in cells)
    parts = f"CASE WHEN strpos(concat({rest}), '@') = 0 THEN {query.name_parts(job)} END"
    return f"CASE WHEN {found} THEN concat_ws('|', {tokens}, {query.names(job)}, {parts}) END"


def _value(query: Query, rules: Sequence[BoundTable], name: str) -> str:
    """Build a column's new value. `clear` wins over `set`, and that over editing the old value."""
    column, value = rules[0].table.columns[name], f"r.{identifier(name)}"
    cleared, replaced = [], []
    for n, rule in enumerate(rules):
        jobs, chosen = f"unnest(h.jobs{n}) AS j (job)", f"h.jobs{n} IS NOT NULL"
        edits = [
            reader.without(
                "v.old",
                lambda id, kind=kind, jobs=jobs: (  # type: ignore[misc]
                    f"EXISTS (SELECT FROM {jobs} WHERE {query.is_named(id, kind, 'j.job')})"
                ),
            )
            for reader, kind in rule.lists
            if reader.name == name
        ]
        if name in rule.mapping.redact:
            pattern = f"(SELECT string_agg({_redacted(query, rule, 'j.job')}, '|') FROM {jobs})"
            edits.append(
                f"CASE WHEN {redaction.occurs(column, 'v.old', pattern)} "
                f"THEN {redaction.redacted(column, 'v.old', pattern)}::{column.base} ELSE v.old END"
            )
        for edit in edits:
            old = f"(SELECT {value}::{column.base} AS old OFFSET 0) AS v"
            value = f"(SELECT CASE WHEN {chosen} THEN {edit} ELSE v.old END FROM {old})"
        cleared += [f"WHEN {chosen} THEN NULL"] if name in rule.mapping.clear else []
        replaced += [
            f"WHEN {chosen} THEN {each.written()}"
            for each in rule.replacements
            if each.name == name
        ]
    branches = " ".join([*cleared, *replaced])
    return f"CASE {branches} ELSE {value} END" if branches else value
