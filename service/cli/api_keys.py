"""`api-keys`: who may use the HTTP API and the console."""

from __future__ import annotations

from typing import Annotated

import typer

from delenda.service.cli import display
from delenda.service.cli.common import By, Json, emit, say, warn, with_client

app = typer.Typer(help="Keys for the HTTP API and the console.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Recorded as the actor of whatever the key does.")]


@app.command()
def create(
    name: Name,
    role: Annotated[str, typer.Option(help="host, operator, read-only, acknowledger or memory.")],
    tenant: Annotated[str | None, typer.Option(help="Confine the key to this tenant.")] = None,
    store: Annotated[str | None, typer.Option(help="An acknowledger's one store.")] = None,
    user: Annotated[str | None, typer.Option(help="A memory key's one user.")] = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Make a key and print it, this once."""
    from delenda.admin.api_keys import ApiKeys

    key, secret = with_client(
        lambda client: ApiKeys(client).create(name, role, tenant=tenant, store=store, user=user),
        as_json,
        actor=by,
    )
    if as_json:
        emit(key.model_dump() | {"key": secret})
    else:
        say(secret)
        warn("Keep this key now: only its hash is stored.")


@app.command("list")
def list_keys(as_json: Json = False) -> None:
    """Show the keys in force."""
    from delenda.admin.api_keys import ApiKeys

    keys = with_client(lambda client: ApiKeys(client).in_force(), as_json)
    if as_json:
        emit(keys)
    elif keys:
        rows = [
            (k.name, k.role, k.tenant, k.user, k.store, display.moment(k.created_at), k.created_by)
            for k in keys
        ]
        display.show(
            display.table(("name", "role", "tenant", "user", "store", "created", "by"), rows)
        )
    else:
        say("No key is in force. Make one with `delenda api-keys create`.")


@app.command()
def revoke(name: Annotated[str, typer.Argument()], by: By = None, as_json: Json = False) -> None:
    """End a key and its console sessions, from their next call on."""
    from delenda.admin.api_keys import ApiKeys

    with_client(lambda client: ApiKeys(client).revoke(name), as_json, actor=by)
    if as_json:
        emit({"revoked": name})
    else:
        say(f"Revoked {name}.")
