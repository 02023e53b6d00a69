"""An import file's rows, as targets. This needs no ledger."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from delenda.model.errors import InvalidInput
from delenda.model.imports import Row, RowProblem, Sheet
from delenda.model.person import ignores_case
from delenda.model.target import check_id, choose_target
from delenda.service.imports.cells import DateOrder, doubt_about, parse_time
from delenda.service.imports.files import TARGET_COLUMNS, CellTable, identifier_in, read_table

_ID_COLUMNS = (*TARGET_COLUMNS, "operation_id")
_SPREADSHEET_DIGITS = 15
_NUMBER = re.compile(r"[0-9]+")


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read what the file itself leaves open."""

    encoding: str = "utf-8"
    ignore: Collection[str] = ()
    skip_lines: int = 0
    trim: bool = False
    literal_ids: bool = False
    date_order: DateOrder | None = None
    zone: tzinfo | None = None


def read_sheet(path: Path, options: Options) -> Sheet:
    table = read_table(
        path,
        encoding=options.encoding,
        ignore=options.ignore,
        skip_lines=options.skip_lines,
        trim=options.trim,
    )
    if not table.rows and not table.problems:
        raise InvalidInput("the file has a header but no rows; add one for each request")
    if options.trim:
        for _, cells in table.rows:
            cells.update({name: cell.strip() for name, cell in cells.items()})
    rows, problems, notes = [], list(table.problems), list(table.notes)
    for line, cells in table.rows:
        try:
            rows.append(_row(line, cells, table.columns, options))
        except InvalidInput as error:
            problems.append(RowProblem(line, str(error)))
    if not options.literal_ids:
        problems += _respelled_tenants(rows)
        for column in (*_ID_COLUMNS, *filter(identifier_in, sorted(table.columns))):
            problems += _rounded(column, _numbers(table, column))
            notes += _unpadded(column, _numbers(table, column))
    return Sheet(rows, problems, notes, options.zone)


def _row(line: int, cells: Mapping[str, str], columns: Collection[str], options: Options) -> Row:
    ids = {}
    person = next(filter(identifier_in, cells), "user")
    for column in (person, *_ID_COLUMNS[1:]):
        value = cells.get(column, "")
        if ignores_case(identifier_in(column) or ""):
            value = value.strip()  # No address has spaces of its own.
        if value.strip():
            ids[column] = check_id(column, value)
            if not options.literal_ids and (doubt := doubt_about(value)):
                raise InvalidInput(f"the {column} {doubt}")
        elif column == person or (column in columns and column in TARGET_COLUMNS):
            # In JSON Lines too, where many writers leave a null out.
            other = "; list whole users in a file with no thread column" * (column == "thread")
            raise InvalidInput(f"the {column} is blank or missing; fill it in{other}")
    operation_id, when = ids.pop("operation_id", None), cells.get("received_at", "").strip()
    name = identifier_in(person)
    target = choose_target(
        user=ids.get("user"),
        tenant=ids.get("tenant"),
        thread=ids.get("thread"),
        identifier=(name, ids[person]) if name else None,
    )
    return Row(
        line,
        target,
        operation_id,
        parse_time(when, options.date_order, options.zone) if when else None,
    )


def _respelled_tenants(rows: Iterable[Row]) -> Iterator[RowProblem]:
    """Tenants repeat, so the other rows can show that one was capitalised or given a full stop."""
    first: dict[str, Row] = {}
    for row in rows:
        other = first.setdefault(row.target.tenant.casefold().rstrip("."), row)
        if other.target.tenant != row.target.tenant:
            yield RowProblem(
                row.line,
                f"the tenant differs from line {other.line}'s only in case or a full stop; "
                "correct one, or pass --literal-ids if they really are two tenants",
            )


def _numbers(table: CellTable, column: str) -> dict[int, str]:
    return {n: row[column] for n, row in table.rows if _NUMBER.fullmatch(row.get(column, ""))}


def _rounded(column: str, numbers: Mapping[int, str]) -> Iterator[RowProblem]:
    """One long ID may end in zeros by chance, but not all of them."""
    long = {line: text for line, text in numbers.items() if len(text) > _SPREADSHEET_DIGITS}
    if not any(text[_SPREADSHEET_DIGITS:].strip("0") for text in long.values()):
        for line in long:
            yield RowProblem(
                line,
                f"the {column} has only zeros after its 15th digit, as a spreadsheet leaves it; "
                "export the column as text, or pass --literal-ids if the ID really is so",
            )


def _unpadded(column: str, numbers: Mapping[int, str]) -> Iterator[str]:
    """Lost zeros leave no trace in the file, so this can only be a caution."""
    if numbers and not any(text.startswith("0") for text in numbers.values()):
        yield (
            f"the {column} column holds plain numbers; if its IDs can begin with 0, "
            "make sure that no spreadsheet has turned 007 into 7"
        )
