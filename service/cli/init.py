"""`init`."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delenda.model.errors import ConfigError, InvalidInput
from delenda.service.cli.common import USAGE, Json, emit, fail, run, say

if TYPE_CHECKING:
    from delenda.stores.postgres.discovery.config_draft import ConfigDraft

_VARIABLES = ("APP_DATABASE_URL", "DATABASE_URL", "DELENDA_DATABASE_URL")
_URL_HELP = f"The database to read. Default: the first of {', '.join(_VARIABLES)} that is set."


def init(
    database: Annotated[str | None, typer.Argument(metavar="[URL]", help=_URL_HELP)] = None,
    url: Annotated[str | None, typer.Option(help="The same as the argument.")] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", envvar="DELENDA_CONFIG", help="The file to write.")
    ] = Path("delenda.toml"),
    people: Annotated[
        str | None,
        typer.Option(metavar="TABLE", help="The table with a row for each person. Default: found."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Append to the file what it does not yet decide.")
    ] = False,
    store: Annotated[
        str | None,
        typer.Option(help="The store's name. Default: app; with --update, that of [person]."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Read a PostgreSQL database, write the rules for it, and try them on sampled people."""
    if database is not None and url is not None:
        fail(InvalidInput("give the database's URL once"), as_json, USAGE)
    url = database if url is None else url
    if update and (force or url is not None):
        usage = "--update reads the database that the file names, so it takes no URL or --force"
        fail(InvalidInput(usage), as_json, USAGE)
    variable = None
    if update:
        draft = run(_update(output, store, people), as_json)
    else:
        known = {name: value for name in _VARIABLES if (value := os.environ.get(name))}
        if (url := next(iter(known.values()), None) if url is None else url) is None:
            fail(InvalidInput("give your database's URL, or set APP_DATABASE_URL"), as_json, USAGE)
        variable = next((name for name, value in known.items() if value == url), None)
        # The file is meant to be committed, so a password stays in the environment.
        if ":" in url.partition("//")[2].rpartition("@")[0] or "password" in url:
            variable = variable or _VARIABLES[0]
        draft = run(_create(output, url, variable, store or "app", people, force), as_json)
    found = {"mapped": draft.mapped, "presets": draft.presets, "unplaced": draft.unplaced}
    person = draft.inference.people and str(draft.inference.people.table.relation)
    if as_json:
        more = {"people": person, "frameworks": draft.inference.draft.frameworks}
        more |= {"tried": draft.tried, "questions": draft.questions}  # type: ignore[dict-item]
        emit({"path": str(output), "url_variable": variable, **found, **more})
        return
    changed = any(found.values())
    say(f"Wrote {output}." if changed or not update else f"{output} has nothing new to decide.")
    shown = {"people": [person] if person else [], "frameworks": draft.inference.draft.frameworks}
    for title, names in (shown | found).items():
        if names:
            say(f"  {title}: {', '.join(names)}")
    _say_what_is_left(draft, has_people=bool(person))
    if variable and os.environ.get(variable) != url:
        say(f"Set {variable} to the URL: its password was left out of the file.")
    if changed or not update:
        acts = update or draft.inference.draft.acts
        first = "Read it" if acts else "No owner was found. Map a table"
        say(f"{first}, then run `delenda setup` and `delenda check`.")


def _say_what_is_left(draft: ConfigDraft, *, has_people: bool) -> None:
    if not has_people:
        say("No table of people was found, so nothing is searched for. Name one with --people.")
    elif draft.tried:
        say(f"Tried the rules on {draft.tried} sampled people, at the start of each table.")
    else:
        say("The rules were tried on nobody. Rows show much that a schema does not: run this on a")
        say("database that has some, or run `delenda init --update` once this one does.")
    if draft.questions:
        say("Left to decide:")
        for question in draft.questions:
            say(f"  - {question}")


async def _create(
    output: Path, url: str, variable: str | None, store: str, people: str | None, force: bool
) -> ConfigDraft:
    from delenda.model.config_file import ConfigFile
    from delenda.stores.postgres.discovery.config_draft import write_starter

    try:
        ConfigFile(stores={store: {}})
    except ValueError:
        raise InvalidInput("give --store letters, digits, - and _, other than ledger") from None
    exists = f"{output} exists; give --update to add to it, --force to replace it, or --output"
    if output.exists() and not force:
        raise InvalidInput(exists)
    draft = await write_starter(url, f"${{{variable}}}" if variable else url, store, people=people)
    _write(output, draft.text.encode(), "wb" if force else "xb", exists)
    return draft


async def _update(output: Path, store: str | None, people: str | None) -> ConfigDraft:
    from delenda.model.config_file import read_config
    from delenda.stores.postgres.discovery.config_update import update_config
    from delenda.stores.postgres.settings import PostgresSettings
    from delenda.stores.registry import load

    loaded = load(data := read_config(output), output.parent)
    stores = {
        name: each.settings
        for name, each in loaded.stores.items()
        if isinstance(each.settings, PostgresSettings)
    }
    person = loaded.config.person
    store = store or (next(iter(stores)) if len(stores) == 1 else None)
    store = store or (person.store if person else None)
    if store is None or store not in stores:
        names = ", ".join(stores) or "it has none"
        raise InvalidInput(f"give --store the name of a postgres store in {output}: {names}")
    if person and person.store == store:
        if people not in (None, person.table):
            raise InvalidInput(f"the people of {output} are in {person.table}; leave out --people")
        people = person.table

    def loads(text: str) -> bool:
        try:
            return bool(load(text.encode(), output.parent))
        except ConfigError:
            return False

    text = data.decode("utf-8-sig")
    draft = await update_config(
        text, store, stores[store], people, has_person=person is not None, loads=loads
    )
    if read_config(output) != data:
        raise InvalidInput(f"{output} was changed meanwhile, and is left as it is; run this again")
    if addition := draft.text.removeprefix(text):
        _replace(output, data + addition.encode())
    return draft


def _write(path: Path, data: bytes, mode: str, exists: str = "") -> None:
    try:
        with path.open(mode) as file:
            file.write(data)
    except FileExistsError:
        raise InvalidInput(exists) from None
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None


def _replace(path: Path, data: bytes) -> None:
    """In one step, since a worker may read the file at any moment."""
    path = path.resolve()
    _write(draft := path.with_name(f"{path.name}.new"), b"", "wb")
    shutil.copymode(path, draft)
    _write(draft, data, "wb")
    draft.replace(path)
