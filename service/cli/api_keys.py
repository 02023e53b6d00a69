"""`api-keys`: who may use the HTTP API and the console."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from delenda.model.errors import InvalidInput
from delenda.service.cli import display
from delenda.service.cli.common import By, Json, emit, run, say, warn

if TYPE_CHECKING:
    from delenda.activities.runtime import Runtime

T = TypeVar("T")

app = typer.Typer(help="Keys for the HTTP API and the console.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Recorded as the actor of whatever the key does.")]


@app.command()
def create(
    name: Name,
    role: Annotated[str, typer.Option(help="host, operator, read-only or acknowledger.")],
    tenant: Annotated[str | None, typer.Option(help="Confine the key to this tenant.")] = None,
    store: Annotated[str | None, typer.Option(help="An acknowledger's one store.")] = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Make a key and print it, this once."""
    from delenda.ledger import api_keys
    from delenda.ledger.handle import recorded_stores

    async def work(runtime: Runtime) -> tuple[api_keys.ApiKey, str]:
        if store is not None:
            known = {*runtime.registry.current().stores, *await recorded_stores(runtime.ledger)}
            if store not in known:
                names = ", ".join(sorted(known)) or "none"
                raise InvalidInput(f"no store has that name; the configuration has {names}")
        return await api_keys.create(
            runtime.ledger, name, role, by=_actor(by), tenant=tenant, store=store
        )

    key, secret = _with_runtime(work, as_json)
    if as_json:
        emit(key.model_dump() | {"key": secret})
    else:
        say(secret)
        warn("Keep this key now: only its hash is stored.")


@app.command("list")
def list_keys(as_json: Json = False) -> None:
    """Show the keys in force."""
    from delenda.ledger import api_keys

    keys = _with_runtime(lambda runtime: api_keys.in_force(runtime.ledger), as_json)
    if as_json:
        emit(keys)
    elif keys:
        rows = [
            (k.name, k.role, k.tenant, k.store, display.moment(k.created_at), k.created_by)
            for k in keys
        ]
        display.show(display.table(("name", "role", "tenant", "store", "created", "by"), rows))
    else:
        say("No key is in force. Make one with `delenda api-keys create`.")


@app.command()
def revoke(name: Annotated[str, typer.Argument()], by: By = None, as_json: Json = False) -> None:
    """End a key and its console sessions, from their next call on."""
    from delenda.ledger import api_keys

    _with_runtime(lambda runtime: api_keys.revoke(runtime.ledger, name, by=_actor(by)), as_json)
    if as_json:
        emit({"revoked": name})
    else:
        say(f"Revoked {name}.")


def _actor(by: str | None) -> str:
    from delenda.client import _login

    return by or _login()


def _with_runtime(work: Callable[[Runtime], Awaitable[T]], as_json: bool) -> T:
    from delenda.activities.runtime import Runtime
    from delenda.model.settings import find_settings

    async def opened() -> T:
        async with aclosing(await Runtime.open(find_settings())) as runtime:
            return await work(runtime)

    return run(opened(), as_json)
