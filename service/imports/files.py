"""CSV and JSON Lines, read into cells by column. Nothing that could be a request is passed over."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from delenda.engine.accept import MAX_AT_ONCE
from delenda.model.errors import InvalidInput
from delenda.model.imports import RowProblem

TARGET_COLUMNS = ("user", "tenant", "thread")
COLUMNS = (*TARGET_COLUMNS, "operation_id", "received_at")

IDENTIFIER_PREFIX = "identifier."

MAX_BYTES = 50_000_000
MAX_ROWS = MAX_AT_ONCE
# A spreadsheet may save every one of its 1,048,576 rows, however few are filled.
MAX_LINES = 1_100_000
MAX_COLUMNS = 1000

_EMAIL_COLUMN = re.compile(r"e_?mail(?:_?address)?")
_HEADER_WITHIN = 50
_DELIMITERS = ",;\t|"
_EXACT_IN_JAVASCRIPT = 2**53


@dataclass
class CellTable:
    columns: set[str] = field(default_factory=set)
    rows: list[tuple[int, dict[str, str]]] = field(default_factory=list)
    problems: list[RowProblem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, line: int, cells: dict[str, str]) -> None:
        self.rows.append((line, cells))
        self._limit()

    def refuse(self, line: int, message: str) -> None:
        self.problems.append(RowProblem(line, message))
        self._limit()

    def _limit(self) -> None:
        if len(self.rows) + len(self.problems) > MAX_ROWS:
            raise InvalidInput(f"the file has more than {MAX_ROWS:,} rows; split it")


def read_table(
    path: Path, *, encoding: str, ignore: Collection[str], skip_lines: int, trim: bool
) -> CellTable:
    """Raises InvalidInput if the file as a whole cannot be read. Bad lines are in `problems`."""
    ignored = {_name(column) for column in ignore}
    if ignored & set(TARGET_COLUMNS):
        raise InvalidInput("user, tenant and thread say whose data goes, so none can be ignored")
    every_line = io.StringIO(_text(path, encoding), newline="")
    lines = list(islice(every_line, MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise InvalidInput(f"the file has more than {MAX_LINES:,} lines; split it")
    first = next((line.lstrip() for line in lines[skip_lines:] if line.strip()), None)
    if first is None:
        raise InvalidInput("the file is empty; give a header and a row for each request")
    if re.match(r"\[\s*(\{|$)", first):
        raise InvalidInput("the file is a JSON array; give one object to a line (`jq -c '.[]'`)")
    if first.startswith("{"):
        return _json_lines(lines, skip_lines, ignored)
    return _csv(lines, skip_lines, ignored, trim)


def _text(path: Path, encoding: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InvalidInput(f"the file is larger than {MAX_BYTES:,} bytes; split it")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InvalidInput(f"{encoding!r} is not an encoding; try cp1252 or utf-16") from None
    except UnicodeError:
        raise InvalidInput(
            f"the file is not {encoding} text; save it as CSV UTF-8, or pass --encoding"
        ) from None


def _name(column: str) -> str:
    return re.sub(r"[\s-]+", "_", column.strip().lower())


def identifier_in(column: str) -> str | None:
    """The identifier that a column holds: `email`, or NAME for `identifier.NAME`."""
    if _EMAIL_COLUMN.fullmatch(column):
        return "email"
    return column.removeprefix(IDENTIFIER_PREFIX) if column.startswith(IDENTIFIER_PREFIX) else None


def _columns(given: Sequence[str], ignored: Collection[str]) -> dict[str, int]:
    """The position of each column that is read. One that is not might have narrowed the target."""
    if len(given) > MAX_COLUMNS:
        raise InvalidInput(f"there are more than {MAX_COLUMNS:,} columns; drop those not needed")
    positions: dict[str, int] = {}
    for position, column in enumerate(given):
        name = _name(column)
        if name in ignored:
            continue
        if name in positions:
            raise InvalidInput(f"{name} is given twice; keep one")
        if name not in COLUMNS and not identifier_in(name):
            raise InvalidInput(
                f"the column {column[:40]!r} is unknown; rename it to one of {', '.join(COLUMNS)}, "
                "email or identifier.NAME, or name it with --ignore-column if it has no bearing on "
                "what is deleted"
            )
        positions[name] = position
    if len(people := [name for name in positions if name == "user" or identifier_in(name)]) > 1:
        raise InvalidInput(
            f"{' and '.join(people)} each name a person; keep one, and name the rest with "
            "--ignore-column"
        )
    return positions


def _csv(lines: list[str], skip: int, ignored: set[str], trim: bool) -> CellTable:
    at, delimiter, header = _find_header(lines, skip, ignored)
    table = CellTable()
    while not header[-1].strip():
        header.pop()
    try:
        positions = _columns(header, {"", *ignored})
    except InvalidInput as error:
        raise InvalidInput(f"line {at + 1}: {error}") from None
    table.columns = set(positions)
    for number in range(skip, at):
        filled = sum(bool(cell.strip()) for cell in _cells(lines[number], delimiter))
        if not filled or re.fullmatch(r'"?sep=."?\s*', lines[number]):
            continue
        # Sorting a sheet moves its header down among the rows.
        if filled >= sum(c in TARGET_COLUMNS or bool(identifier_in(c)) for c in table.columns):
            raise InvalidInput(
                f"line {number + 1} is above the header; move the header to the top, "
                f"or pass --skip-lines {at} if what is above it is a title"
            )
        table.notes.append(f"line {number + 1}, above the header, was taken for a title")
    names = [_name(column) for column in header]
    unnamed = [] if "" in ignored else [i for i, name in enumerate(names) if not name]
    for line, cells in _records(lines, at + 1, delimiter, trim, table):
        if len(cells) < len(header) or "".join(cells[len(header) :]).strip():
            table.refuse(
                line,
                f"it has {len(cells)} cells where the header has {len(header)}; "
                f"fill each column, and quote any cell that holds {delimiter!r}",
            )
        elif any(cells[position].strip() for position in unnamed):
            table.refuse(line, "a value's column has no name; name it, or pass --ignore-column ''")
        elif all(_name(cells[i].lstrip("\ufeff")) == name for name, i in positions.items()):
            table.refuse(line, "it repeats the header; remove it")
        else:
            table.add(line, {name: cells[position] for name, position in positions.items()})
    return table


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]


def _find_header(lines: list[str], skip: int, ignored: set[str]) -> tuple[int, str, list[str]]:
    """The first line with a cell named user, or else an identifier. That settles the delimiter."""

    def is_identifier(name: str) -> bool:
        return bool(identifier_in(name)) and name not in ignored and not set(name) & {*_DELIMITERS}

    for names_person in ("user".__eq__, is_identifier):
        for at, line in enumerate(lines[skip : skip + _HEADER_WITHIN], skip):
            # A line with an address is a row, though one of its cells may be the role "user".
            if "@" not in line and re.search("user|mail|identifier", line, re.IGNORECASE):
                for delimiter in _DELIMITERS:
                    if any(names_person(_name(cell)) for cell in _cells(line, delimiter)):
                        return at, delimiter, _cells(line, delimiter)
    raise InvalidInput(
        "no header has a column named user, or email; begin the file with one such as tenant,user "
        "(not user_id), or with a JSON object"
    )


def _records(
    lines: list[str], start: int, delimiter: str, trim: bool, table: CellTable
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=trim, strict=True)
    while True:
        line = start + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            table.refuse(line, "a quote is misplaced or never closed, or a cell is far too long")
            continue
        if "".join(cells).strip():
            yield line, cells


def _json_lines(lines: list[str], skip: int, ignored: set[str]) -> CellTable:
    table, layouts = CellTable(), dict[tuple[str, ...], dict[str, int]]()
    for line, text in enumerate(lines[skip:], skip + 1):
        if not text.strip():
            continue
        try:
            pairs = _pairs(text)
            keys = tuple(key for key, _ in pairs)
            if keys not in layouts:
                layouts[keys] = _columns(keys, ignored)
                table.columns.update(layouts[keys])
            cells = {name: _as_text(name, pairs[i][1]) for name, i in layouts[keys].items()}
        except InvalidInput as error:
            table.refuse(line, str(error))
        else:
            table.add(line, cells)
    return table


def _pairs(text: str) -> tuple[tuple[str, object], ...]:
    try:
        # Objects become tuples of pairs, so that a key given twice is seen.
        document = json.loads(text, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, tuple):
        raise InvalidInput('it is not one JSON object; write each line as {"user": "u1"}')
    return document


def _as_text(name: str, value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    # Any other number may have been rounded by whatever wrote it.
    if type(value) is int and 0 <= value < _EXACT_IN_JAVASCRIPT:
        return str(value)
    raise InvalidInput(f"{name} is neither text nor a small whole number; write it in quotes")
