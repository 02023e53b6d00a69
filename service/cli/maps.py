"""`map`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delenda.model.environment import DEFAULT_CONFIG
from delenda.model.errors import InvalidInput
from delenda.service.cli.common import USAGE, Json, emit, fail, run, say


def draw_map(
    html: Annotated[bool, typer.Option("--html", help="Print one self-contained page.")] = False,
    config: Annotated[
        Path, typer.Option(metavar="FILE", envvar="DELENDA_CONFIG", help="The file to draw.")
    ] = DEFAULT_CONFIG,
    as_json: Json = False,
) -> None:
    """Draw how each table is reached and what becomes of it, as Mermaid or HTML."""
    from delenda.engine.data_map import map_of_file
    from delenda.service.maps.mermaid import mermaid
    from delenda.service.maps.page import page

    if html and as_json:
        fail(InvalidInput("give --html or --json, not both"), as_json, USAGE)
    stores = run(map_of_file(config), as_json)
    if as_json:
        emit({"stores": stores})
    else:
        say((page if html else mermaid)(stores).strip())
