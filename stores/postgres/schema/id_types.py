"""How each type of column spells an ID, so that the guard and every query mean the same rows.

An ID is literal text, but a column has a type, whose equality may be wider: an integer reads `007`
as 7, and citext calls `Ann` and `ann` equal. Trusting it could delete a bystander's rows. So each
value has one *spelling*, text that no session setting changes, and a `Reader` builds SQL in both
directions:

- `text` goes from the column to its spelling. Fences are named by it.
- `near` goes from a spelling to the rows that the type calls equal, in a form that the host's
  indexes serve. Where those may include other spellings, the reader is not `exact`, and its callers
  compare `text` too.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from delenda.database.sql import identifier, literal
from delenda.model.owners import OwnerField
from delenda.stores.postgres.schema.catalog import Column
from delenda.stores.rules.id_patterns import IdPattern

Sql = Callable[[str], str]

_NUMBER = r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?"
_UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_MAX_ZEROS = 6


def _never(value: str) -> bool:
    return False


def _cast_if(pattern: str, type_name: str) -> Sql:
    """Make a cast that gives NULL, never an error: `CASE WHEN v ~ '^(…)$' THEN v::uuid END`."""
    return lambda v: f"CASE WHEN {v} ~ {literal(f'^({pattern})$')} THEN {v}::{type_name} END"


def _as_integer(v: str) -> str:
    """Build a cast to bigint that gives NULL for `007`, `abc` or a number out of range."""
    fits = f"CASE WHEN {v}::numeric BETWEEN {-(2**63)} AND {2**63 - 1} THEN {v}::bigint END"
    return f"CASE WHEN {v} ~ '^(0|-?[1-9][0-9]*)$' THEN {fits} END"


def _respells(accepted: str, canonical: str) -> Callable[[str], bool]:
    """Make a test for IDs that a type accepts as input, but would print differently."""
    return lambda value: bool(
        re.fullmatch(accepted, value.strip(), re.IGNORECASE)
        and (value == "-0" or not re.fullmatch(canonical, value))
    )


def _iso(x: str) -> str:
    return f"(to_json({x}) #>> '{{}}')"


@dataclass(frozen=True)
class Type:
    """How a column's type turns a spelling into a value, and back. Types of a `family` compare."""

    family: str
    parse: Sql
    """From a spelling to a value; NULL for text that no value is spelled as."""
    spell: Sql = lambda x: f"{x}::text"
    respells: Callable[[str], bool] = _never
    """Whether the column would take this ID, and give it back as another."""
    advice: str = ""
    fold: Sql | None = None
    """For a type that ignores case or accents: text that is the same for all equal spellings."""
    equals: str = "="
    owns: bool = True
    """False for what may be part of a key, but is no ID."""


_BASED = "0x[0-9a-f_]+|0o[0-7_]+|0b[01_]+"
_INTEGER = Type(
    "integer",
    _as_integer,
    respells=_respells(f"[+-]?([0-9][0-9_]*|{_BASED})", "0|-?[1-9][0-9]*"),
    advice="an integer: digits, with no leading zero, plus sign or space",
)
_TEXT = Type("text", lambda v: v)
_BUILT_IN = {
    "text": _TEXT,
    "varchar": _TEXT,
    "int2": _INTEGER,
    "int4": _INTEGER,
    "int8": _INTEGER,
    "bpchar": Type(
        "char",
        lambda v: f"{v}::bpchar",
        respells=lambda value: value.endswith(" "),
        advice="char(n), which drops spaces at the end",
    ),
    "uuid": Type(
        "uuid",
        _cast_if(_UUID, "uuid"),
        respells=_respells(r"\{?([0-9a-f]-?){32}\}?", _UUID),
        advice="a UUID: lower case, with its four hyphens and no braces",
    ),
    "numeric": Type(
        "numeric",
        _cast_if(f"{_NUMBER}|NaN|-?Infinity", "numeric"),
        spell=lambda x: f"trim_scale({x})::text",
        respells=_respells(rf"[+-]?(\.?[0-9][0-9_.]*(e[+-]?[0-9]{{1,6}})?|{_BASED})", _NUMBER),
        advice="a number: no leading zero, no zeros after its last decimal, and no exponent",
    ),
    "bool": Type("bool", lambda v: f"{v}::boolean", owns=False),
    "bytea": Type(
        "bytea", lambda v: f"decode({v}, 'hex')", lambda x: f"encode({x}, 'hex')", owns=False
    ),
    "date": Type("date", lambda v: f"{v}::date", _iso, owns=False),
    "timestamp": Type("timestamp", lambda v: f"{v}::timestamp", _iso, owns=False),
    "timestamptz": Type(
        "timestamptz",
        lambda v: f"({v}::timestamp AT TIME ZONE 'UTC')",
        lambda x: _iso(f"{x} AT TIME ZONE 'UTC'"),
        owns=False,
    ),
}


def type_of(column: Column) -> Type | None:
    """Return the column's `Type`, or None if its values have no one spelling."""
    name = identifier(column.type_schema, column.type)
    if column.is_enum:
        labels = f"unnest(enum_range(NULL::{name})) AS label"
        return Type(name, lambda v: f"(SELECT label FROM {labels} WHERE label::text = {v})")
    if column.type == "citext":
        return Type(
            "citext",
            lambda v: f"{v}::{name}",
            fold=lambda v: f'lower({v} COLLATE "default")',
            equals=f"OPERATOR({identifier(column.type_schema)}.=)",
        )
    known = _BUILT_IN.get(column.type) if column.type_schema == "pg_catalog" else None
    if column.deterministic:
        return known
    if known is not _TEXT:
        return None
    # The hash is of the collation's sort key, which is all that its equality looks at.
    return Type(
        f"text {column.collation}",
        _TEXT.parse,
        fold=lambda v: f"hashtextextended({v} COLLATE {column.collation}, 0)::text",
    )


class Reader:
    """Builds SQL that reads an ID, or part of a key, from a plain column of the alias `row`."""

    def __init__(self, name: str, column: Column, type_: Type = _TEXT) -> None:
        self.name = name
        self.column = column
        self.type = type_
        self.exact = type_.fold is None

    def value(self, row: str) -> str:
        """Build the column's value, with a domain cast to the type beneath it: `r."user_id"`."""
        value = f"{row}.{identifier(self.name)}"
        if self.column.is_domain:
            return f"{value}::{identifier(self.column.type_schema, self.column.type)}"
        return value

    def text(self, row: str) -> str:
        """Build the value's spelling, compared byte by byte: `(r."user_id"::text COLLATE "C")`."""
        return f'({self._spell(row)} COLLATE "C")'

    def guard_text(self, row: str) -> str:
        """Build the spelling for a guard, which must fail on no row, nor depend on indexes."""
        return self.text(row)

    def has_twins(self, value: str) -> bool:
        """Say whether `near` can find rows with another spelling, which are not this ID's."""
        return not self.exact

    def near(self, row: str, text: str) -> str:
        """Build an indexable condition that the column equals the spelling `text`.

        r."user_id" = ((CASE WHEN <text> ~ E'^(…)$' THEN <text>::uuid END))
        """
        collate = f" COLLATE {self.column.collation}" if self.column.collation else ""
        return f"{self.value(row)} {self.type.equals} (({self.type.parse(text)}){collate})"

    def is_key(self, row: str, text: str, spelled_by: Type) -> str:
        """Build `near` for a noted key. One that the same type spelled needs no checking."""
        if spelled_by is self.type and self.type.family in ("integer", "uuid"):
            return f"{self.value(row)} = {text}::{'bigint' if spelled_by is _INTEGER else 'uuid'}"
        return self.near(row, text)

    def _spell(self, row: str) -> str:
        return self.type.spell(self.value(row))


class JsonReader(Reader):
    """Reads an ID from a key inside a JSON column.

    The string "7" and the numbers 7 and 7.0 are one ID. An object or an array is none.
    """

    def __init__(self, name: str, column: Column, path: tuple[str, ...]) -> None:
        super().__init__(name, column)
        self.path = path
        self.exact = False

    def guard_text(self, row: str) -> str:
        return f'({self._spelling(self.readable(row))} COLLATE "C")'

    def has_twins(self, value: str) -> bool:
        return value.rstrip("0").endswith(".")

    def near(self, row: str, text: str) -> str:
        """Build a condition that an index on the key serves, or for jsonb a GIN index.

        (r."meta" ->> E'user') = ANY (ARRAY[<text>, <text> || '.0', …]) AND …
        AND r."meta" @> ANY (ARRAY[jsonb_build_object(E'user', to_jsonb(<text>)), …])
        """
        document = self._document(row)
        found = self.extract(document)
        padded = ", ".join(f"{text} || '.{'0' * n}'" for n in range(1, _MAX_ZEROS + 1))
        condition = (
            f"{found} = ANY (ARRAY[{text}, {padded}]) "
            f"AND ({found} = {text} OR {self._kind(document)} = 'number')"
        )
        if self.column.type == "json":
            return condition
        # The same again, as a GIN index on the whole column serves it.
        scalar = _cast_if(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?|true|false", "jsonb")(text)
        values = [f"to_jsonb({text})", f"coalesce({scalar}, to_jsonb({text}))"]
        for key in reversed(self.path):
            values = [f"jsonb_build_object({literal(key)}, {value})" for value in values]
        return f"{condition} AND {document} @> ANY (ARRAY[{', '.join(values)}])"

    def extract(self, document: str, last: str = "->>") -> str:
        """Build the path into a document: `(r."meta" -> E'owner' ->> E'id')`."""
        steps = "".join(f" -> {literal(key)}" for key in self.path[:-1])
        return f"({document}{steps} {last} {literal(self.path[-1])})"

    def _spell(self, row: str) -> str:
        return self._spelling(self._document(row))

    def _spelling(self, document: str) -> str:
        found, zeros = self.extract(document), literal(rf"\.0{{1,{_MAX_ZEROS}}}$")
        return (
            f"(CASE {self._kind(document)} WHEN 'string' THEN {found} WHEN 'boolean' THEN {found} "
            f"WHEN 'number' THEN regexp_replace({found}, {zeros}, '') END)"
        )

    def _kind(self, document: str) -> str:
        return f"{self.column.type}_typeof({self.extract(document, '->')})"

    def _document(self, row: str) -> str:
        return self.value(row) if self.column.in_expression_index else self.readable(row)

    def readable(self, row: str) -> str:
        """Build the document, with each escape that would raise an error replaced."""
        # `json` stores escapes that its operators then refuse, wherever in the document they are.
        # An index on one of its keys keeps such rows out.
        value = self.value(row)
        if self.column.type == "jsonb":
            return value
        high, low = r"\\ud[89ab][0-9a-f]{2}", r"\\ud[c-f][0-9a-f]{2}"
        unreadable = literal(rf"(\\\\|{high}{low})|\\u0000|{high}|{low}")
        # Escapes that are fine are kept by the first pass, which marks where the others stood.
        marked = f"regexp_replace({value}::text, {unreadable}, E'\\x01\\\\1\\x02', 'gi')"
        repaired = f"translate(replace({marked}, E'\\x01\\x02', E'\\\\u0001'), E'\\x01\\x02', '')"
        plain = f"strpos({value}::text, E'\\\\u') = 0"
        return f"(CASE WHEN {plain} THEN {value} ELSE {repaired}::json END)"


class PatternReader(Reader):
    """Reads one field of a longer ID, as `substring(r."session_id"… FROM <regex>)`.

    A value that does not fit the pattern gives NULL, and so has no owner.
    """

    def __init__(self, name: str, column: Column, pattern: IdPattern, field: OwnerField) -> None:
        super().__init__(name, column)
        self._regex = _regex(pattern, field)

    def near(self, row: str, text: str) -> str:
        return f"{self.text(row)} = {text}"

    def _spell(self, row: str) -> str:
        return f'substring({self.value(row)}::text COLLATE "C" FROM {literal(self._regex)})'


def _regex(pattern: IdPattern, capture: OwnerField) -> str:
    r"""A PostgreSQL regular expression that matches a whole value, and captures one field.

    For the user of `{user}:{thread}`: `^([^\:]+)\:[^\:]+$`.
    """
    anything = f"[^{_escape(pattern.separators)}]+" if pattern.separators else ".+"
    body, closing = "", ""
    for n, slot in enumerate(pattern.slots):
        if pattern.may_end_before(n):
            body, closing = f"{body}(?:", f"{closing})?"
        body += _escape(pattern.literals[n]) + (f"({anything})" if slot == capture else anything)
    end = r"(?:\.|$)" if pattern.namespace else "$"
    return f"^{body}{_escape(pattern.literals[-1])}{closing}{end}"


def _escape(text: str) -> str:
    return "".join(c if c.isalnum() or not c.isascii() else f"\\{c}" for c in text)
