"""Gates: the ways in which a written row can be someone's, and the SQL that checks them.

Every rule of a table becomes a `Gate`, and a guard checks all of them in two passes.

1. `screen` runs for every write. It takes a shared advisory lock for each owner, which is what a
   drain waits for, and then asks the filter of migration 003 whether any may be fenced.
2. `examine` runs only if one may. It names the fences that this write would cross, and looks them
   up. For an UPDATE that depends on what changed: see `Gate.on_update`.

The lock comes first, so a write either sees a fence or is seen by its drain.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from delenda.database.guard.fences import ANY_TENANT
from delenda.database.sql import literal
from delenda.model.owners import OwnerField

OnUpdate = Literal["frozen", "stays", "may_leave"]

_FEW = 17
"""From this many owners on, the whole filter is read, in place of a look-up for each."""
_PAGE = 1000
_NO_TENANT = "\x1d"
"""Stands in for a NULL tenant, whose rows obey only a fence that spans tenants."""
_HOLD = "delenda_guard.hold(o.first, o.second)"


@dataclass(frozen=True)
class Gate:
    """One way to read a written row's owner, as SQL expressions over the row `r`.

    `space` and `member` are a tenant and a user, or a key space and a parent key. A row with NULL
    for either belongs to nobody, and passes.
    """

    space: str
    member: str
    narrowing: tuple[str, ...] = ()
    """Each names a narrower fence within the one before. None is NULL."""
    joins: str = ""
    """Further rows that the expressions may read. They may give a row several owners."""
    of_owner: bool = False
    """The fences are named as `owner_fence` names them, not after a parent's key."""
    has_tenant: bool = True
    """False where no request can fence the whole of `space`, which saves a look-up."""
    folding: str = ""
    """Keeps a folded ID apart from a literal one, in the fence that spans tenants."""
    where: tuple[str, ...] = ()
    """The gate sees only the rows that meet these conditions."""
    on_update: OnUpdate = "frozen"
    """What an UPDATE may do to a fenced owner's row. `frozen`: nothing. `stays`: anything but take
    it from that owner. `may_leave`: that too. It may never give that owner a row."""
    traits: tuple[str, ...] = ()
    """Texts that an UPDATE of a fenced owner's row must leave as they are, or turn to NULL."""
    drops: bool = False
    """A fenced owner's new row is discarded, and its statement goes on."""

    @property
    def _seed(self) -> str:
        """What keeps the marks of one key space apart from another's, as in `Fence.mark`."""
        return "0" if self.of_owner else f"delenda_guard.lock_space({self.space})"

    def _rows(self, source: str, columns: Sequence[str]) -> str:
        where = f" WHERE {' AND '.join(self.where)}" if self.where else ""
        return f"SELECT {', '.join(columns)} FROM {source} AS r{self.joins}{where}"

    def locks(self, source: str) -> str:
        """Build a query of the rows' locks: `SELECT <r.tenant hashed> AS first, … AS second, …`."""
        first = f"delenda_guard.lock_space({self.space}) AS first"
        second = f'hashtext(({self.member}) COLLATE "C") AS second'
        return self._rows(source, [first, second, f"{self._seed} AS seed"])

    def fences(self, source: str, *, paired: bool = False) -> str:
        """Build a query of the fences that would cover the rows, less those that the filter lacks.

            SELECT f.mark, f.name FROM (<owners>) AS o, LATERAL (VALUES
                (<the tenant's mark>, 'tenant' || chr(31) || o.f0),
                (<the user's mark>, 'user' || chr(31) || o.f0 || chr(31) || o.f1), …
            ) AS f (mark, name) WHERE …

        If `paired`, a fence comes once for each of the row's traits, with the row's position.
        """
        texts = [self.space, self.member, *self.narrowing]
        columns = [f'({text}) COLLATE "C" AS f{n}' for n, text in enumerate(texts)]
        parts = [f"o.f{n}" for n in range(len(texts))]
        names = [parts[:length] for length in range(2, len(parts) + 1)]
        own, wide = f"(hashtext(o.f1) # {self._seed})", "delenda_guard.lock_space(o.f0)"
        marks = [own]
        if self.of_owner:
            labels = ("'user'", "'scope'", "'source'")
            names = [[label, *name] for label, name in zip(labels, names, strict=False)]
            names.append([literal(f"person{self.folding}"), "o.f1"])
        values = [f"({own}, {' || chr(31) || '.join(name)})" for name in names]
        if self.of_owner and self.has_tenant:
            values.append(f"({wide}, 'tenant' || chr(31) || o.f0)")
            marks.append(wide)
        # Where the snapshot is fresh, only it decides. Both sides of an UPDATE then get one answer.
        settled = "(delenda_guard.sees_latest() OR f.xmax = '0')"
        clear = " AND ".join(_is_clear(mark, settled) for mark in marks)
        selected, traits = "f.mark, f.name", ""
        if paired:
            # The two transition tables list an UPDATE's rows in the same order.
            source = f'(SELECT row_number() OVER () AS "delenda row", * FROM {source} AS r)'
            texts = ["''", *(f"'{n}:' || ({text})" for n, text in enumerate(self.traits))]
            columns += [
                'r."delenda row" AS place',
                f'ARRAY[{", ".join(texts)}] COLLATE "C" AS traits',
            ]
            selected += ", o.place, trait"
            traits = ", unnest(o.traits) AS trait WHERE trait IS NOT NULL"
        return f"""SELECT {selected} FROM (
        SELECT * FROM ({self._rows(source, columns)} OFFSET 0) AS o
        WHERE o.f0 IS NOT NULL AND o.f1 IS NOT NULL AND NOT ({clear}) OFFSET 0
    ) AS o, LATERAL (VALUES {", ".join(values)}) AS f (mark, name){traits}"""

    def crossed(self, new: str, old: str | None) -> str:
        """Build a query of the fences that a write would cross. `old` is None for an INSERT."""
        if old is None:
            return self.fences(new)
        if self.on_update == "frozen":
            return f"{self.fences(old)}\n    UNION ALL {self.fences(new)}"
        leaves = " OR trait = '' AND NOT bool_or(is_new)" if self.on_update == "stays" else ""
        return f"""SELECT mark, name FROM (
    SELECT false AS is_new, * FROM ({self.fences(old, paired=True)}) AS side
    UNION ALL SELECT true, * FROM ({self.fences(new, paired=True)}) AS side
    ) AS sides GROUP BY place, mark, name, trait HAVING bool_and(is_new){leaves}"""


def owner_gate(
    fields: Mapping[OwnerField, str], *, any_tenant: bool = False, joins: str = ""
) -> Gate:
    """Build the gate for a row that names its owner, from each field's text expression over `r`.

    A table with no tenant is in the tenant `default`, or with `any_tenant` in every tenant.
    """

    def text(field: OwnerField) -> str:
        return f"""coalesce(({fields[field]}) COLLATE "C", '')""" if field in fields else "''"

    if "tenant" in fields:
        named = f"""nullif(({fields["tenant"]}) COLLATE "C", {literal(ANY_TENANT)})"""
        tenant = f"coalesce({named}, {literal(_NO_TENANT)})"
    else:
        tenant = literal(ANY_TENANT if any_tenant else "default")
    narrowing = (text("thread"), text("source")) if "source" in fields else (text("thread"),)
    return Gate(
        tenant, text("user"), narrowing, joins, of_owner=True, has_tenant="tenant" in fields
    )


def screen(gates: Sequence[Gate], sources: Sequence[str], *, one_row: bool) -> str:
    """Build PL/pgSQL that locks the rows' owners, and sets `doubts` to 0 if none can be fenced.

    In short, for one row:

        PERFORM FROM (<locks>) AS o WHERE NOT <take the lock, then: the filter lacks the marks>;
        GET DIAGNOSTICS doubts = ROW_COUNT;

    A statement's first 17 owners are checked in the same way. If it has that many, the rest are
    locked, and all their marks are joined to the filter.
    """
    locks = "\n    UNION ALL ".join(
        dict.fromkeys(gate.locks(source) for source in sources for gate in gates)
    )
    marks = ["(o.second # o.seed)" if any(not gate.of_owner for gate in gates) else "o.second"]
    all_marks = f"SELECT {marks[0]} AS mark FROM ({locks}) AS o"
    if any(gate.of_owner and gate.has_tenant for gate in gates):
        marks.append("o.first")
        all_marks += f"\n    UNION ALL SELECT DISTINCT o.first FROM ({locks}) AS o"
    clear = " AND ".join(_is_clear(mark, "f.xmax = '0'") for mark in marks)
    nobodys = "o.first IS NULL OR o.second IS NULL"
    clear = f"CASE WHEN {nobodys} THEN true WHEN {_HOLD} IS NOT NULL THEN {clear} END"
    counted = "GET DIAGNOSTICS doubts = ROW_COUNT"
    if one_row:
        return f"PERFORM FROM ({locks} OFFSET 0) AS o WHERE NOT {clear};\n{counted};\n"
    # An aggregate takes longer to start than the rest of this query, so the row count carries both
    # numbers: each owner adds 1 to it, and each doubt 18 more.
    return f"""PERFORM generate_series(0, CASE WHEN {clear} THEN 0 ELSE {_FEW + 1} END)
FROM ({locks} LIMIT {_FEW}) AS o;
{counted};
IF doubts < {_FEW} THEN
    doubts := 0;
ELSIF doubts % {_FEW + 1} < {_FEW} THEN
    doubts := doubts / {_FEW + 1};
ELSE
    IF NOT delenda_guard.holds_all() THEN
        PERFORM FROM (SELECT DISTINCT first, second FROM ({locks}) AS o) AS o
        WHERE CASE WHEN {nobodys} THEN false ELSE {_HOLD} END LIMIT 1;
    END IF;
    SELECT count(*) INTO doubts FROM ({all_marks} OFFSET 0) AS m
    LEFT JOIN (SELECT f.* FROM delenda_guard.filter AS f WHERE f.xmax = '0' OFFSET 0) AS f
        ON f.bucket = delenda_guard.bucket(m.mark)
    WHERE m.mark IS NOT NULL AND (m.mark <> ALL (f.marks)) IS NOT TRUE;
END IF;
"""


def examine(gates: Sequence[Gate], new: str, old: str | None) -> str:
    """Build a query whose first row, if any, has keys of standing fences that the write crosses.

    The names are looked up a page at a time, so that memory does not grow with the rows.
    """
    crossed = "\n    UNION ALL ".join(f"({gate.crossed(new, old)})" for gate in gates)
    return f"""SELECT pages.met FROM (
    SELECT delenda_guard.standing(array_agg(mark), array_agg(name)) AS met FROM (
    SELECT mark, name, row_number() OVER () / {_PAGE} AS page
    FROM (SELECT DISTINCT mark, name FROM ({crossed}) AS crossed) AS crossed ORDER BY page
    ) AS crossed GROUP BY page
) AS pages WHERE pages.met <> '{{}}'"""


def _is_clear(mark: str, settled: str) -> str:
    # A scalar subquery, which no plan runs before the lock is taken. A missing row is not clear.
    return (
        f"(SELECT {settled} AND {mark} <> ALL (f.marks) "
        f"FROM delenda_guard.filter AS f WHERE f.bucket = delenda_guard.bucket({mark})) IS TRUE"
    )
