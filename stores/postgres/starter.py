"""A first configuration, guessed from a database. A doubtful guess is written as a comment."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from delenda.ledger.database import Database
from delenda.stores.postgres.errors import translated
from delenda.stores.postgres.guesses import Entry, Guesses
from delenda.stores.postgres.mapping import Place
from delenda.stores.postgres.survey import take_survey

_HEAD = """\
# Where people's data is, as `delenda init` guessed it from names and foreign keys.
# Read every mapping: a deletion takes the rows that it gives to the target.
# Then run `delenda setup`, `delenda check` and `delenda preview --user ID`.
#
# To keep a table's rows but blank some columns, add:  clear = ["user_id", "email"]
# To leave a table alone, give the reason instead:     keep = "retained under tax law"

# To delete again after a restore, keep a journal, apart from the databases' backups:
# journal = "./journal"
"""


@dataclass(frozen=True)
class Starter:
    text: str
    mapped: list[str]
    presets: list[str]
    unplaced: list[str]


async def write_starter(url: str, written_url: str, store: str = "app") -> Starter:
    database = Database(url, label="the database", size=1)
    try:
        with translated():
            async with database.connection() as connection:
                survey = await take_survey(connection)
    finally:
        await database.close()
    guesses = Guesses(survey)
    sections = [
        _HEAD,
        _section(f"stores.{store}", Entry({"kind": "postgres", "url": written_url})),
    ]
    entries = {f"tables.{_key(name)}": (name, entry) for name, entry in guesses.tables.items()}
    entries |= {f"presets.{name}": (name, entry) for name, entry in guesses.presets.items()}
    for doubted in (False, True):
        found = [
            (key, entry) for key, (_, entry) in entries.items() if bool(entry.doubt) == doubted
        ]
        if doubted and found:
            sections.append(
                "# ---- Not placed. Only ON DELETE CASCADE reaches these until you map them.\n"
            )
        sections += [_section(f"stores.{store}.{key}", entry) for key, entry in found]
    return Starter(
        "\n".join(sections),
        mapped=[name for name, entry in guesses.tables.items() if not entry.doubt],
        presets=[name for name, entry in guesses.presets.items() if not entry.doubt],
        unplaced=[name for name, entry in entries.values() if entry.doubt],
    )


def _section(header: str, entry: Entry) -> str:
    lines = [f"[{header}]", *(f"{name} = {_toml(value)}" for name, value in entry.values.items())]
    if entry.doubt:
        lines = [f"# {line}" for line in lines]
    comments = [f"# {' '.join(text.split())}" for text in (entry.doubt, entry.remark) if text]
    return "".join(f"{line}\n" for line in (*comments, *lines))


def _toml(value: object) -> str:
    if isinstance(value, Place):
        value = {"column": value.column, "key": value.key[0]} if value.key else value.column
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_toml(each)}' for key, each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _toml(name)
