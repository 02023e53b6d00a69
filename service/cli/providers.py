"""`providers`: the model providers that the hosted proxy may call."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from delenda.service.cli import display
from delenda.service.cli.common import By, Json, emit, say, with_client

app = typer.Typer(help="Model providers for the hosted proxy.", no_args_is_help=True)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="Callers reach it at /proxy/NAME.")],
    url: Annotated[str, typer.Option(help="The provider's base URL.")],
    by: By = None,
    as_json: Json = False,
) -> None:
    """Add a provider. Its key is asked for, or read from standard input, and stored sealed."""
    from delenda.admin.providers import Providers

    if sys.stdin.isatty():
        key = typer.prompt("The provider's key", hide_input=True, err=True)
    else:
        key = sys.stdin.buffer.read(8192).decode(errors="replace")
    added = with_client(lambda client: Providers(client).add(name, url, key), as_json, actor=by)
    if as_json:
        emit(added)
    else:
        say(f"Added {name}. Memory keys reach it at /proxy/{name}.")


@app.command("list")
def list_providers(as_json: Json = False) -> None:
    """Show the providers in force, without their keys."""
    from delenda.admin.providers import Providers

    found = with_client(lambda client: Providers(client).in_force(), as_json)
    if as_json:
        emit(found)
    elif found:
        rows = [(p.name, p.url, display.moment(p.created_at), p.created_by) for p in found]
        display.show(display.table(("name", "url", "created", "by"), rows))
    else:
        say("There is no provider. Add one with `delenda providers add`.")


@app.command()
def revoke(name: Annotated[str, typer.Argument()], by: By = None, as_json: Json = False) -> None:
    """Erase a provider's key, and refuse calls to it from now on."""
    from delenda.admin.providers import Providers

    with_client(lambda client: Providers(client).revoke(name), as_json, actor=by)
    if as_json:
        emit({"revoked": name})
    else:
        say(f"Revoked {name}.")
