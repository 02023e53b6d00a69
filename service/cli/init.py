"""`init`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from delenda.model.errors import InvalidInput
from delenda.service.cli.common import USAGE, Json, emit, fail, run, say

_VARIABLES = ("APP_DATABASE_URL", "DATABASE_URL", "DELENDA_DATABASE_URL")
_URL_HELP = f"The database to read. Default: the first of {', '.join(_VARIABLES)} that is set."


def init(
    database: Annotated[str | None, typer.Argument(metavar="[URL]", help=_URL_HELP)] = None,
    url: Annotated[str | None, typer.Option(help="The same as the argument.")] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", envvar="DELENDA_CONFIG", help="The file to write.")
    ] = Path("delenda.toml"),
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Read a PostgreSQL database, and write a starter configuration for it."""
    from delenda.stores.postgres.starter import write_starter

    known = {name: value for name in _VARIABLES if (value := os.environ.get(name))}
    if database is not None and url is not None:
        fail(InvalidInput("give the database's URL once"), as_json, USAGE)
    url = next((each for each in (database, url, *known.values()) if each is not None), None)
    if url is None:
        fail(InvalidInput("give your database's URL, or set APP_DATABASE_URL"), as_json, USAGE)
    exists = InvalidInput(f"{output} exists; give --force to replace it, or another --output")
    if output.exists() and not force:
        fail(exists, as_json)
    variable = next((name for name, value in known.items() if value == url), None)
    # The file is meant to be committed, so a password stays in the environment.
    unset = variable is None and (
        ":" in url.partition("//")[2].rpartition("@")[0] or "password" in url
    )
    variable = _VARIABLES[0] if unset else variable
    starter = run(write_starter(url, f"${{{variable}}}" if variable else url), as_json)
    try:
        with output.open("w" if force else "x", encoding="utf-8") as file:
            file.write(starter.text)
    except FileExistsError:
        fail(exists, as_json)
    except OSError as error:
        fail(InvalidInput(f"cannot write {output}: {error.strerror}"), as_json)
    found = {"mapped": starter.mapped, "presets": starter.presets, "unplaced": starter.unplaced}
    if as_json:
        emit({"path": str(output), "url_variable": variable, **found})
        return
    say(f"Wrote {output}.")
    for title, names in found.items():
        if names:
            say(f"  {title}: {', '.join(names)}")
    if unset:
        say(f"Set {variable} to the URL: its password was left out of the file.")
    first = "Read it" if starter.mapped or starter.presets else "No owner was found. Map a table"
    say(f"{first}, then run `delenda setup` and `delenda check`.")
