"""SQL that finds the rows of several targets at once. IDs and keys are always parameters.

A statement's targets are numbered from 1, as *jobs*. Each field's IDs are passed as one array,
indexed by the job, so the text is the same for two targets or 250. Without quotes and collations:

    FROM conversations AS r, generate_series(1, $1::integer) AS rj (job)
    WHERE r.user_id = ($2::text[])[rj.job]

A `via` table is joined to the parent keys that the drain noted, so its rows are found even after
their parent has gone. Before there are notes, as in a preview, it is joined to the parent itself.

The purge, the readback and the safety checks all start from `Query.owned`. Examples in this package
leave out quotes and collations as above.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, Protocol

from delenda.database.sql import identifier, literal
from delenda.model.owners import OwnerField, Selection
from delenda.model.person import ignores_case, values_of
from delenda.model.target import Target
from delenda.stores.postgres.schema import redaction
from delenda.stores.postgres.schema.id_types import Reader
from delenda.stores.postgres.schema.lists import ListReader
from delenda.stores.postgres.schema.plan import BoundTable, Pointer
from delenda.stores.postgres.schema.plan import joined as joined
from delenda.stores.rules.tokens import Token

NAMED_BY: Mapping[str, tuple[OwnerField, ...]] = {
    "tenant": ("tenant",),
    "user": ("tenant", "user"),
    "identifier": ("tenant",),
    "thread": ("tenant", "user", "thread"),
    "scope": ("tenant", "user", "thread"),
    "source": ("tenant", "user", "thread", "source"),
}

Sharing = Literal["look up", "ignore"] | Mapping[BoundTable, list[str]]
"""How a query learns which rows nobody else points to. A mapping lists their `row_place`s."""


def shape(target: Target) -> object:
    """Return what targets must have in common for one statement to serve them all."""
    return target.kind, target.user is None, target.thread is None, target.every_tenant


def applies(bound: BoundTable, target: Target) -> bool:
    """Say whether the target has anything to purge here: the table is not kept, nor too wide."""
    return bound.mapping.applies(target)


def selection(bound: BoundTable, target: Target) -> Selection:
    """Return the IDs that the table's own fields must hold, or None for an absent field.

    The target's other fields are left to the table's parents and children. A column that holds an
    identifier is left out, and so is the tenant of a person who is meant in all of them.
    """
    ignored = ["tenant"] * target.every_tenant + ["user"] * bool(bound.mapping.identifier)
    named = (name for name in NAMED_BY[target.kind] if name not in ignored)
    return {name: getattr(target, name) for name in named if name in bound.fields}


def key_member(readers: Sequence[Reader], row: str) -> str:
    """Build one text for a whole key: the same for equal keys, and NULL if any part is.

        (replace(r.a::text, chr(31), chr(30) || chr(31)) || '.' || chr(31) || replace(r.b::text, …))

    The separator is escaped inside each part, so that two keys cannot run together.
    """
    parts = [r.type.fold(r.text(row)) if r.type.fold else r.text(row) for r in readers]
    escaped = (f"""replace({part} COLLATE "C", chr(31), chr(30) || chr(31))""" for part in parts)
    return "(" + " || '.' || chr(31) || ".join(escaped) + ")"


def _reach(bound: BoundTable) -> tuple[bool, bool]:
    """Say whether a rule redacts only distinctive identifiers, and whether it looks for names."""
    return bound.mapping.distinctive_only, not bound.mapping.everywhere


def row_place(row: str, job: str) -> str:
    """Build one text for a job and a version of a row: `1 16384 (0,7)`."""
    return f"concat_ws(' ', {job}, {row}.tableoid, {row}.ctid)"


class KeySource(Protocol):
    def relation(self, query: Query, bound: BoundTable) -> str:
        """A subquery with the columns job, member, and part0, part1… of each stored key."""

    def has(self, bound: BoundTable) -> bool:
        """Say whether any job has a key for this table."""


@dataclass(frozen=True)
class Rows:
    """The FROM items and conditions that pick some targets' rows, and the SQL for a row's job."""

    job: str
    sources: list[str]
    conditions: list[str]

    def where(self, *more: str) -> Rows:
        return Rows(self.job, self.sources, [*self.conditions, *more])

    def sql(self, *tables: str) -> str:
        """Build what follows FROM or USING: `<tables>, <sources> WHERE <conditions>`."""
        return f"{', '.join([*tables, *self.sources])} WHERE {_all(self.conditions)}"


class Query:
    """Collects the parameters of one statement about targets of one shape, numbered from 1.

    Without `keys`, a table's parents are followed as they now are.
    """

    def __init__(
        self,
        targets: Sequence[Target],
        keys: KeySource | None = None,
        sharing: Sharing = "look up",
    ) -> None:
        self.targets = targets
        self.target = targets[0]
        self.keys = keys
        self.sharing = sharing
        self.arguments: list[object] = []
        self._numbers: dict[object, int] = {}
        self._about: object = None
        self._found: dict[tuple[bool, bool], list[list[Token]]] = {}

    def about(self, name: object, targets: Sequence[Target]) -> Query:
        """Return a query about other targets, for use within this one's statement."""
        other = Query(targets)
        other.arguments, other._numbers, other._about = self.arguments, self._numbers, name
        return other

    def parameter(self, name: object, value: object, type_name: str) -> str:
        """Bind a value, once for each name, and return its placeholder: `$2::text[]`."""
        name = (self._about, name)
        if name not in self._numbers:
            self.arguments.append(value)
            self._numbers[name] = len(self.arguments)
        return f"${self._numbers[name]}::{type_name}"

    def jobs(self, name: str) -> str:
        """Build a FROM item with a row for each target: `generate_series(1, $1) AS j (job)`.

        For one target the planner gets a constant, and so knows the IDs themselves.
        """
        if len(self.targets) == 1:
            return f"(SELECT 1) AS {name} (job)"
        count = self.parameter("count", len(self.targets), "integer")
        return f"generate_series(1, {count}) AS {name} (job)"

    def wanted(self, field: OwnerField, job: str) -> str:
        """Build a job's ID for one field: `($2::text[])[j.job]`."""
        values = [getattr(target, field) for target in self.targets]
        return f"({self.parameter(field, values, 'text[]')})[{job}]"

    def is_named(self, text: str, kind: str | None, job: str) -> str:
        """Build the condition that `text` is the job's user ID, or its identifier of that kind."""
        if kind is None:
            return f"{text} = {self.wanted('user', job)}"
        if ignores_case(kind):
            return self._has_identifier(kind, job, f'lower({text} COLLATE "default") = lower(i.id)')
        return self._has_identifier(kind, job, f"{text} = i.id")

    def tokens(self, bound: BoundTable, job: str) -> str:
        """Build the regular expression for what is redacted of a job, or NULL if nothing is."""
        return f"({self._patterns(bound)[0]})[{job}]"

    def names(self, job: str) -> str:
        """Build the regular expression for a job's full names, or NULL if none is known."""
        patterns = [redaction.exact_pattern(redaction.full_names(t)) for t in self.targets]
        return f"({self.parameter('names', patterns, 'text[]')})[{job}]"

    def name_parts(self, job: str) -> str:
        """Build the same for a first or last name that stands alone."""
        patterns = list(map(redaction.name_parts_pattern, self.targets))
        return f"({self.parameter('name parts', patterns, 'text[]')})[{job}]"

    def owned(
        self, bound: BoundTable, row: str, *, literally: bool = True, prefix: str = ""
    ) -> Rows:
        """Select the targets' rows of a table, under the alias `row`.

            r.user_id = ($2::text[])[rj.job]           -- by its own columns
            r.chat_id = rk.part0                       -- by noted parent keys
            rp.user_id = … AND r.chat_id = rp.id       -- by its parent, without notes

        Unless `literally`, this includes other spellings that the column's type calls equal. The
        aliases that it adds start with `prefix`, or else with `row`.
        """
        name = prefix or row
        if bound.parent is None:
            job = f"{name}j.job"
            rows = Rows(job, [self.jobs(f"{name}j")], self.prefix(bound, row, job))
        elif self.keys and applies(bound, self.target):
            keys = f"{self.keys.relation(self, bound)} AS {name}k"
            rows = Rows(f"{name}k.job", [keys], self.has_key(bound, row, f"{name}k"))
        else:
            above = self.owned(bound.parent, f"{name}p")
            sources = [f"{bound.parent.sql} AS {name}p", *above.sources]
            rows = Rows(above.job, sources, [*above.conditions, joined(bound, row, f"{name}p")])
        return rows.where(*self.matches(bound, row, rows.job, literally=literally))

    def pending(self, bound: BoundTable, row: str, *, once: bool = False) -> Rows:
        """Select the targets' rows that a purge has yet to delete or change.

        With `once`, leave out those that another mapping gets.
        """
        rows = self.owned(bound, row)
        rows = rows.where(*self.unfinished(bound, row, rows.job))
        for rival in bound.rivals if once else ():
            if applies(rival, self.target):
                other = self.owned(rival, row, prefix=f"{row}x")
                if rival.mapping.action != "delete":
                    other = other.where(f"{other.job} = {rows.job}")
                rows = rows.where(f"NOT EXISTS (SELECT FROM {other.sql()})")
        return rows

    def selects(self, bound: BoundTable, row: str, job: str, *, noted: bool = True) -> str:
        """Build the condition, never NULL, that the mapping selects a given row for a given job.

        The row's parent is looked up first, as that is quicker than searching the noted keys.
        """
        conditions = self.matches(bound, row, job)
        if bound.parent:
            above, key = f"{row}p", f"{row}k"
            parent = self.selects(bound.parent, above, job, noted=False)
            ways = [f"{bound.parent.sql} AS {above} WHERE {joined(bound, row, above)} AND {parent}"]
            if noted and self.keys and applies(bound, self.target):
                has_key = _all([f"{key}.job = {job}", *self.has_key(bound, row, key)])
                ways.append(f"{self.keys.relation(self, bound)} AS {key} WHERE {has_key}")
            conditions.append(_any([f"EXISTS (SELECT FROM {way})" for way in ways]))
        return f"(({_all(conditions)}) IS TRUE)"

    def unfinished(self, bound: BoundTable, row: str, job: str) -> list[str]:
        """Build the conditions under which a selected row has yet to be changed for a job.

        (NOT (r.phone IS NULL AND r.name = '-') OR <r.ids has the user> OR <r.body has a token>)
        """
        reasons, quick = uncleared(bound, row), []
        for reader, kind in bound.lists:
            reasons.append(reader.any(row, partial(self.is_named, kind=kind, job=job)))
        for name in bound.mapping.redact:
            column, value = bound.table.columns[name], f"{row}.{identifier(name)}"
            text, like = redaction.lowered(column, value), self._patterns(bound)[1]
            reasons.append(
                f"CASE WHEN {text} LIKE ANY (({like})[{job}]::text[]) "
                f"THEN {redaction.occurs(column, value, self.tokens(bound, job))} ELSE false END"
            )
            if bound.mapping.changed == bound.mapping.redact:
                # This part names no job, so the table is read once for all of them.
                quick.append(f"{text} ~ {self._rough_pattern(bound)}")
        return [_any(each) for each in (quick, reasons) if each]

    def unshared(self, bound: BoundTable, row: str, job: str) -> list[str]:
        """Build the conditions that no row points to `row` but the job's own.

        NOT EXISTS (SELECT FROM users AS ro WHERE ro.address_id = r.id AND NOT <ro is the job's>)
        """
        other = f"{row}o"
        return [
            f"NOT EXISTS (SELECT FROM {pointer.table.sql} AS {other} "
            f"WHERE {pointer.joined(other, row)} AND NOT {self._harmless(pointer, other, job)})"
            for pointer in bound.pointers
        ]

    def matches(
        self,
        bound: BoundTable,
        row: str,
        job: str,
        *,
        literally: bool = True,
        ignoring: Sequence[str] = (),
    ) -> list[str]:
        """Build the conditions on the table's own columns.

        r.user_id = ($2::text[])[j.job]
        coalesce(r.thread_id::text, '') = ''       -- an exact scope with no thread
        """
        conditions = bound.filters(row)
        for field, value in selection(bound, self.target).items():
            if field in ignoring:
                continue
            reader = bound.fields[field]
            if value is None:
                conditions.append(_is_blank(reader, row))
                continue
            conditions.append(reader.near(row, self.wanted(field, job)))
            if literally and not reader.exact:
                conditions.append(f"{reader.text(row)} = {self.wanted(field, job)}")
        if self._goes_by_identifier(bound):
            conditions.append(self._identified(bound, row, job))
        if bound.mapping.keep_shared and self.sharing == "look up":
            conditions += self.unshared(bound, row, job)
        elif bound.mapping.keep_shared and not isinstance(self.sharing, str):
            places = self.parameter(("unshared", bound), self.sharing.get(bound, []), "text[]")
            conditions.append(f"{row_place(row, job)} = ANY ({places})")
        return conditions

    def has_key(
        self, bound: BoundTable, row: str, key: str, *, as_parent: bool = False
    ) -> list[str]:
        """Build the conditions that a child, or a parent, has a key: `r.chat_id = k.part0`."""
        return [
            reader.is_key(row, f"{key}.part{n}", other.type)
            for n, (own, other) in enumerate(bound.link)
            for reader in [other if as_parent else own]
        ]

    def foreign(self, bound: BoundTable, row: str, job: str, *, or_nobodys: bool = False) -> str:
        """Build the condition that a row is someone else's, or with `or_nobodys` not the target's.

            (coalesce(c.user_id::text, '') NOT IN (($2::text[])[d.job], ''))

        A `via` row is judged by its parents too, in an EXISTS.
        """
        reasons = [f"({condition}) IS NOT TRUE" for condition in bound.filters(row)]
        wanted = {
            field: "''" if value is None else self.wanted(field, job)
            for field, value in selection(bound, self.target).items()
        }
        own = {
            field: reader.near(row, id)
            if isinstance(reader := bound.fields[field], ListReader)
            else f"coalesce({reader.text(row)}, '') = {id}"
            for field, id in wanted.items()
        }
        if self._goes_by_identifier(bound):
            own["user"] = self._identified(bound, row, job)
        for field, condition in own.items():
            excuses = (
                [condition] if or_nobodys else [condition, _is_blank(bound.fields[field], row)]
            )
            reasons.append(f"{_any(excuses)} IS NOT TRUE")
        if bound.mapping.keep_shared:
            return _any([*reasons, f"NOT ({_all(self.unshared(bound, row, job))})"])
        if bound.parent:
            if or_nobodys:
                reasons += [f"{own.value(row)} IS NULL" for own, _ in bound.link]
            above = f"{row}p"
            foreign = self.foreign(bound.parent, above, job, or_nobodys=or_nobodys)
            reasons.append(
                f"EXISTS (SELECT FROM {bound.parent.sql} AS {above} "
                f"WHERE {joined(bound, row, above)} AND {foreign})"
            )
        return _any(reasons)

    def prefix(self, bound: BoundTable, row: str, job: str) -> list[str]:
        """Build a range on a pattern's column, which a text_pattern_ops index can serve.

        For the user `u1` under `{user}:{thread}`, in effect:

            r.session_id ~>=~ 'u1:' AND r.session_id ~<~ ('u1:' || chr(1114111))
        """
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

    def _tokens(self, bound: BoundTable) -> list[list[Token]]:
        only, named = reach = _reach(bound)
        if reach not in self._found:
            self._found[reach] = [
                redaction.tokens_of(t, distinctive_only=only, named=named) for t in self.targets
            ]
        return self._found[reach]

    def _patterns(self, bound: BoundTable) -> tuple[str, str]:
        """Bind two arrays, with each job's regular expression and each job's patterns for LIKE."""
        key, tokens = _reach(bound), self._tokens(bound)
        return (
            self.parameter(("exact", key), list(map(redaction.exact_pattern, tokens)), "text[]"),
            self.parameter(("like", key), list(map(redaction.like_patterns, tokens)), "text[]"),
        )

    def _rough_pattern(self, bound: BoundTable) -> str:
        pattern = redaction.rough_pattern([token for own in self._tokens(bound) for token in own])
        return self.parameter(("rough", _reach(bound)), pattern, "text")

    def _goes_by_identifier(self, bound: BoundTable) -> bool:
        """Say whether the table's `user` is to be compared with identifiers. A guest has no ID."""
        by_identifier = bound.mapping.identifier or self.target.kind == "identifier"
        return "user" in bound.fields and bool(by_identifier) and self.target.kind != "tenant"

    def _identified(self, bound: BoundTable, row: str, job: str) -> str:
        """Build the condition that the row's `user` is one of the job's identifiers.

        EXISTS (SELECT FROM unnest($2, $3) AS i (job, id) WHERE … lower(r.sent_to) = lower(i.id))
        """
        reader, kind = bound.fields["user"], bound.mapping.identifier
        if kind is None:
            return "false"
        if isinstance(reader, ListReader):
            return reader.any(row, partial(self.is_named, kind=kind, job=job))
        if not ignores_case(kind) or reader.type.family == "citext":
            return self._has_identifier(kind, job, reader.near(row, "i.id"))
        if reader.column.collation == 'pg_catalog."default"':
            # As an index on lower() has it.
            return self._has_identifier(kind, job, f"lower({reader.value(row)}) = lower(i.id)")
        return self.is_named(reader.text(row), kind, job)

    def _has_identifier(self, kind: str, job: str, condition: str) -> str:
        pairs = [
            (number, value)
            for number, target in enumerate(self.targets, 1)
            for value in values_of(target.identifiers, kind)
            if value.strip()
        ]
        jobs = self.parameter((kind, "job"), [number for number, _ in pairs], "integer[]")
        ids = self.parameter((kind, "id"), [value for _, value in pairs], "text[]")
        known = f"unnest({jobs}, {ids}) AS i (job, id)"
        return f"EXISTS (SELECT FROM {known} WHERE i.job = {job} AND {condition})"

    def _harmless(self, pointer: Pointer, row: str, job: str) -> str:
        """Build the condition that a pointing row is the job's, or is of someone already erased.

        Only `{unique}` proves that: any other value could be the host's own.
        """
        owners = [bound for bound in pointer.owners if bound.mapping.selects(self.target)]
        erased = [bound for bound in pointer.owners if any(r.unique for r in bound.replacements)]
        return _any(
            [
                *(self.selects(bound, row, job) for bound in owners),
                *(f"({_all(bound.erased(row))})" for bound in erased if not bound.mapping.mention),
            ]
        )


def uncleared(bound: BoundTable, row: str) -> list[str]:
    """Build the condition that `clear` or `set` has work left: `NOT (r.email IS NULL AND …)`."""
    return [f"NOT ({_all(erased)})"] if (erased := bound.erased(row)) else []


def _is_blank(reader: Reader, row: str) -> str:
    if isinstance(reader, ListReader):
        return "NOT " + reader.any(row, lambda id: f"{id} <> ''")
    return f"coalesce({reader.text(row)}, '') = ''"


def _all(conditions: Sequence[str]) -> str:
    return " AND ".join(conditions) or "true"


def _any(conditions: Sequence[str]) -> str:
    return f"({' OR '.join(conditions) or 'false'})"
